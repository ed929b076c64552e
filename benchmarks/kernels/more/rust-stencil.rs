//! Jacobi's iteration over slices, with a bounds check on every access.

#[path = "../harness/harness.rs"]
pub mod harness;

#[unsafe(no_mangle)]
#[inline(never)]
fn kernel(n: usize, a: &mut [f64], b: &mut [f64]) {
    let sweep = |to: &mut [f64], from: &[f64]| {
        for i in 1..n.saturating_sub(1) {
            for j in 1..n - 1 {
                let at = i * n + j;
                to[at] = 0.25 * (from[at - n] + from[at - 1] + from[at + 1] + from[at + n]);
            }
        }
    };
    for _ in 0..n / 4 {
        sweep(b, a);
        sweep(a, b);
    }
}

#[unsafe(no_mangle)]
extern "C" fn prepare() {
    let n = harness::size(800);
    harness::output(c"a", n * n);
    harness::output(c"b", n * n);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn call(a: &harness::Arguments) {
    let n = a.size;
    unsafe { kernel(n, a.array(0, n * n), a.array(1, n * n)) }
}
