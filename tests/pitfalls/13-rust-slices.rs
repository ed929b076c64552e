//! A walk down the columns of slices, in which every access may panic.

#[path = "../../benchmarks/kernels/harness/harness.rs"]
pub mod harness;

#[unsafe(no_mangle)]
#[inline(never)]
fn kernel(n: usize, c: &mut [f64], a: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            c[j * n + i] += 2.0 * a[j * n + i];
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn prepare() {
    let n = harness::size(2000);
    harness::output(c"c", n * n);
    harness::input(n * n);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn call(a: &harness::Arguments) {
    let n = a.size;
    unsafe { kernel(n, a.array(0, n * n), a.array(1, n * n)) }
}
