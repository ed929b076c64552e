//! A matrix product over slices, with a bounds check on every access.

#[path = "../harness/harness.rs"]
pub mod harness;

#[unsafe(no_mangle)]
#[inline(never)]
fn kernel(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn prepare() {
    let n = harness::size(600);
    harness::output(c"c", n * n);
    harness::input(n * n);
    harness::input(n * n);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn call(a: &harness::Arguments) {
    let n = a.size;
    unsafe { kernel(n, a.array(0, n * n), a.array(1, n * n), a.array(2, n * n)) }
}
