//! What the machine cannot run gets a message at its line, and a wrong pipeline never starts.

use crate::shell::Shell;

/// The body of a kernel, in which `@` marks the line to blame, and a part of the message.
const KERNELS: &[(&str, &str)] = &[
    ("EACH\n@y[i] = i;", "the machine has no integer arithmetic"),
    ("EACH\n@k[i] += 1;", "the machine has no integer arithmetic"),
    ("EACH\n@y[i] = x[k[i]];", "no address generator makes this address: it is loaded from"),
    ("EACH\n@y[i * i] = 0;", "no address generator makes this address: it multiplies"),
    ("EACH\n@y[i / 2] = x[i];", "it divides, masks or compares a counter"),
    ("EACH\n@y[(unsigned char)i] = x[i];", "no address generator makes this address"),
    ("EACH\n@y[i - 1u] = 0;", "an integer in it may wrap around"),
    ("EACH\n@((float **)x)[i][0] = 0;", "its array is no argument or global"),
    ("EACH\n@y[i] = sinf(x[i]);", "cannot run a call of 'sinf'"),
    ("EACH\n@y[i] = __builtin_floorf(x[i]);", "cannot run `floor`"),
    ("EACH\n@report(y);", "the machine cannot call 'report'"),
    ("EACH\n@((volatile float *)y)[i] = 0;", "no volatile or atomic accesses"),
    ("EACH\n@((long double *)y)[i] = 0;", "only for `float` and `double`"),
    ("@__builtin_memcpy(y, x, n);", "cannot copy or fill a block of memory"),
    ("EACH\n@if (x[i] > 0) y[i] = 1;", "branches only on its integer arguments"),
    ("EACH\n@if (i > 2) y[i] = 1;", "this depends on the counter of a loop"),
    ("EACH\n@for (int j = 0; j <= i; j++) y[j] += x[i];", "depends on the counter of a loop"),
    (
        "EACH { int j = 0;\n@do y[j] += x[i]; while (++j < i); }",
        "its count changes with the counter",
    ),
    ("EACH\n@y[4 * n | i] = 0;", "no address generator makes this address"),
    ("@do *y++ = 0; while (*x++ > 0);", "this is no hardware loop"),
    ("@for (long i = 0; i != n; i += 2) y[i] = 0;", "its count does not follow from the arguments"),
    ("@for (int i = 0; i < n / 3; i++) y[i] = 0;", "it does more than add and multiply"),
    ("EACH {\ny[i] = 0;\n@if (x[i] > 0) break;\ny[i + 9] = 1; }", "it can be left before the end"),
    ("EACH EACH EACH EACH\n@EACH y[i] += x[i];", "only 4 can nest"),
];

#[test]
fn code_that_the_machine_cannot_run_is_refused_at_its_source_line() {
    let shell = Shell::new();
    for (body, message) in KERNELS {
        let source = format!(
            "#define EACH for (int i = 0; i < n; i++)\nfloat sinf(float), report(float *);\n\
             void kernel(int n, float *x, float *y, int *k) {{\n{body}\n}}\n"
        );
        let (line, text) = (1..).zip(source.lines()).find(|it| it.1.starts_with('@')).unwrap();
        shell.write("k.c", &source.replace('@', ""));
        let error = shell.fail("clang -g -S -emit-llvm k.c; accelerator compile k.ll");
        let mut lines = error.lines();
        let (first, shown) = (lines.next().unwrap(), lines.next());
        assert!(first.starts_with(&format!("k.c:{line}:")) && first.contains(message), "{error}");
        assert_eq!(shown, Some(&text[1..]));
    }
}

#[test]
fn each_access_that_is_refused_has_a_message() {
    let shell = Shell::new();
    shell.write(
        "k.c",
        "void f(float *y) { for (int i = 0; i < 9; i++) {\ny[i * i] = 0;\ny[i] = i; } }",
    );
    let errors = shell.fail("clang -g -S -emit-llvm k.c; accelerator compile k.ll");
    assert!(errors.contains("k.c:2:") && errors.contains("k.c:3:"), "{errors}");
}

#[test]
fn a_pipeline_in_the_wrong_order_fails_before_the_input_is_read() {
    for (passes, reason) in [
        ("sroa,accel-lower", "'accel-kernels', which no pass before it establishes"),
        ("accel-prepare,accel-to-intrinsics,accel-lower", "; 'accel-lower' establishes it"),
        ("target<O2>,accel-lower", "'accel-unlowered', which 'accel-lower' destroys before it"),
    ] {
        let error =
            Shell::new().fail(&format!("accelerator compile absent.ll --passes='{passes}'"));
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_launch_is_checked() {
    let shell = Shell::new();
    shell.run("clang -S -emit-llvm elementwise.c");
    assert!(shell.fail("accelerator simulate elementwise.ll").contains("there is no `main`"));
    for (size, message) in
        [(-1, "sizes from 0 to 16383, not -1"), (10, "write of 4 bytes at offset 36")]
    {
        let main =
            format!("int main(void) {{ float y[9], x[10] = {{0}}; reverse({size}, x, y); }}");
        shell.write("host.c", &format!("void reverse(int, float *, float *);\n{main}"));
        let error =
            shell.fail("clang -S -emit-llvm host.c; accelerator simulate elementwise.ll host.ll");
        assert!(error.contains(message) && error.contains("@reverse("), "{error}");
    }
}
