//! Containers, trait objects, unwinding and threads.
//! Prints the same on every run; the argument scales the work.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

struct Random(u128);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(0xda94_2042_e4dd_58b5);
        (self.0 >> 64) as usize % bound
    }
}

fn words(random: &mut Random) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for _ in 0..40_000 {
        let letters = ['a', 'b', 'c', 'ä', 'ß', '€'];
        let word = (0..2 + random.below(4)).map(|_| letters[random.below(letters.len())]).collect();
        *counts.entry(word).or_default() += 1;
    }
    let mut by_count: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for (word, &count) in &counts {
        by_count.entry(count).or_default().push(word);
    }
    by_count.retain(|count, _| count % 3 != 0);
    by_count.values_mut().for_each(|words| words.sort_unstable());
    let top: Vec<_> =
        by_count.iter().rev().take(3).map(|(n, w)| (n, w.join("/").to_uppercase())).collect();
    println!("words {} {} {top:?}", counts.len(), by_count.range(10..100).count());
}

fn routes(random: &mut Random) {
    const NODES: usize = 20_000;
    let graph: Vec<[(usize, usize); 4]> =
        (0..NODES).map(|_| [(); 4].map(|()| (random.below(NODES), 1 + random.below(99)))).collect();

    let mut distances = vec![None; NODES];
    let mut frontier = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((distance, node))) = frontier.pop() {
        if distances[node].is_none() {
            distances[node] = Some(distance);
            frontier.extend(
                graph[node].iter().map(|&(next, length)| Reverse((distance + length, next))),
            );
        }
    }
    let (mut seen, mut queue) = (HashSet::from([0]), VecDeque::from([0]));
    while let Some(node) = queue.pop_front() {
        queue.extend(graph[node].iter().map(|edge| edge.0).filter(|&next| seen.insert(next)));
    }
    let mut reached: Vec<f64> = distances.iter().flatten().map(|&d| (d as f64).sqrt()).collect();
    reached.sort_by(f64::total_cmp);
    assert_eq!(reached.len(), seen.len());
    println!("routes {} {} {:e}", seen.len(), reached[seen.len() / 2], reached.iter().sum::<f64>());
}

/// An instruction of a stack machine, which panics when misused.
trait Instruction: fmt::Debug {
    fn execute(&self, stack: &mut Vec<i32>);
}

#[derive(Debug)]
struct Push(i32);

#[derive(Debug)]
enum Arithmetic {
    Add,
    Multiply,
    Divide,
}

#[derive(Debug)]
struct Repeat(usize, Box<dyn Instruction>);

impl Instruction for Push {
    fn execute(&self, stack: &mut Vec<i32>) {
        stack.push(self.0);
    }
}

impl Instruction for Arithmetic {
    fn execute(&self, stack: &mut Vec<i32>) {
        let (b, a) = (stack.pop().expect("empty"), stack.pop().expect("short"));
        stack.push(match self {
            Arithmetic::Add => a.saturating_add(b),
            Arithmetic::Multiply => a.checked_mul(b).unwrap_or_else(|| panic::panic_any(a)),
            Arithmetic::Divide => a / b,
        });
    }
}

impl Instruction for Repeat {
    fn execute(&self, stack: &mut Vec<i32>) {
        (0..self.0).for_each(|_| self.1.execute(stack));
    }
}

fn instruction(random: &mut Random) -> Box<dyn Instruction> {
    match random.below(10) {
        0 => Box::new(Arithmetic::Add),
        1 => Box::new(Arithmetic::Multiply),
        2 => Box::new(Arithmetic::Divide),
        3 => Box::new(Repeat(random.below(4), instruction(random))),
        _ => Box::new(Push(random.below(2000) as i32 - 1000)),
    }
}

/// Counts the drops that unwinding makes.
struct Guard(Rc<Cell<u32>>);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.set(self.0.get() + u32::from(thread::panicking()));
    }
}

fn machines(random: &mut Random) {
    let unwound = Rc::new(Cell::new(0));
    let outcomes = RefCell::new(BTreeMap::<String, i64>::new());
    let record = |what: &str, n| *outcomes.borrow_mut().entry(what.to_owned()).or_default() += n;
    for _ in 0..2000 {
        let program: Vec<_> = (0..30).map(|_| instruction(random)).collect();
        record("listed", format!("{:?}", &program[..3]).len() as i64);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let _guard = Guard(Rc::clone(&unwound));
            let mut stack = vec![7, 11];
            program.iter().for_each(|instruction| instruction.execute(&mut stack));
            stack[5]
        }));
        match outcome.map_err(|payload| payload.downcast::<i32>()) {
            Ok(value) => record("finished", value.into()),
            Err(Ok(operand)) => record("overflowed", (*operand).into()),
            Err(Err(other)) => record(other.downcast_ref::<&str>().unwrap_or(&"formatted"), 1),
        }
    }
    println!("machines {:?} {} {}", outcomes.borrow(), unwound.get(), Rc::strong_count(&unwound));
}

fn threads() {
    thread_local!(static STEPS: Cell<u64> = const { Cell::new(0) });
    let longest = Arc::new(Mutex::new((0, 0)));
    let peak = AtomicU64::new(0);
    let (sender, receiver) = mpsc::sync_channel(2);
    let steps: u64 = thread::scope(|scope| {
        for worker in 1..=4 {
            let (sender, longest, peak) = (sender.clone(), Arc::clone(&longest), &peak);
            scope.spawn(move || {
                for start in (worker..20_000).step_by(4) {
                    let next =
                        |&n: &u64| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
                    let (length, top) = std::iter::successors(Some(start), next)
                        .fold((0, 0), |(length, top), n| (length + 1, n.max(top)));
                    STEPS.set(STEPS.get() + length);
                    peak.fetch_max(top, Ordering::Relaxed);
                    let mut longest = longest.lock().unwrap();
                    *longest = (length, start).max(*longest);
                }
                sender.send(STEPS.get()).unwrap();
            });
        }
        drop(sender);
        receiver.iter().sum()
    });
    let held = Arc::clone(&longest);
    let poisoner = thread::spawn(move || panic!("holding {:?}", held.lock().unwrap())).join();
    println!(
        "threads {steps} {peak:?} {:?} {longest:?}",
        poisoner.unwrap_err().downcast::<String>()
    );
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let rounds = std::env::args().nth(1).map_or(1, |scale| scale.parse().expect("a number"));
    let mut random = Random(0x1234_5679);
    for _ in 0..rounds {
        words(&mut random);
        routes(&mut random);
        machines(&mut random);
        threads();
    }
}
