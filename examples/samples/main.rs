fn square(x: usize) -> usize {
    x * x
}

fn main() {
    let squares: Vec<_> = (1..10 + std::env::args().len()).map(square).collect();
    let thread = std::thread::spawn(|| std::panic::resume_unwind(Box::new(())));
    println!("{}, unwound: {}", squares.iter().sum::<usize>(), thread.join().is_err());
}
