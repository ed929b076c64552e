//! The sizes and alignments that LLVM's tools assume for a module with a triple but no data layout.

/// A layout string with all that matters to passes; empty for an architecture that is not known.
pub(crate) fn implied_layout(triple: &str) -> &'static str {
    let arch = triple.split('-').next().unwrap_or_default();
    let names = |systems: &[&str]| systems.iter().any(|system| triple.contains(system));
    let is_apple = names(&["darwin", "macos", "-ios", "tvos", "watchos"]);
    let is_windows = names(&["windows", "win32", "mingw", "cygwin"]);
    let is_arm = arch.starts_with("arm") || arch.starts_with("thumb");
    match arch {
        "x86_64" | "x86_64h" | "amd64" if names(&["x32"]) => {
            "e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64"
        }
        "x86_64" | "x86_64h" | "amd64" => {
            "e-p270:32:32-p271:32:32-i64:64-i128:128-f80:128-n8:16:32:64"
        }
        "i386" | "i486" | "i586" | "i686" => match (is_windows, is_apple) {
            (true, _) => "e-p:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32-a:0:32",
            (_, true) => "e-p:32:32-p272:64:64-i128:128-f64:32:64-f80:128-n8:16:32",
            _ => "e-p:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32",
        },
        "aarch64" | "arm64" | "arm64e" | "arm64ec" if is_apple || is_windows => {
            "e-p270:32:32-p271:32:32-i64:64-i128:128-n32:64"
        }
        "aarch64" | "arm64" | "arm64e" => {
            "e-p270:32:32-p271:32:32-i8:8:32-i16:16:32-i64:64-i128:128-n32:64"
        }
        "aarch64_be" | "mips64" => "E-i8:8:32-i16:16:32-i64:64-i128:128-n32:64",
        "mips64el" => "e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64",
        "mips" => "E-p:32:32-i8:8:32-i16:16:32-i64:64-n32",
        "mipsel" => "e-p:32:32-i8:8:32-i16:16:32-i64:64-n32",
        "arm64_32" | "wasm32" => "e-p:32:32-i64:64-i128:128-n32:64",
        "riscv64" | "loongarch64" | "powerpc64le" | "ppc64le" | "wasm64" | "bpf" | "bpfel" => {
            "e-i64:64-i128:128-n32:64"
        }
        "powerpc64" | "ppc64" | "sparcv9" | "sparc64" | "bpfeb" => "E-i64:64-i128:128-n32:64",
        "riscv32" | "loongarch32" => "e-p:32:32-i64:64-n32",
        "powerpc" | "ppc" | "ppc32" => "E-p:32:32-i64:64-n32",
        "sparc" => "E-p:32:32-i64:64-i128:128-f128:64-n32",
        "s390x" | "systemz" => "E-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
        "nvptx64" => "e-p6:32:32-i64:64-i128:128-i256:256-n16:32:64",
        "nvptx" => "e-p:32:32-i64:64-i128:128-i256:256-n16:32:64",
        "amdgcn" => {
            "e-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48\
             -p9:192:256:256:32-i64:64-n32:64-A5-G1-ni:7:8:9"
        }
        "hexagon" => "e-p:32:32-a:0-i64:64-n16:32",
        "avr" => "e-P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
        "msp430" => "e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16",
        _ if is_arm && is_apple && !arch.ends_with(['m', 'k']) => {
            "e-p:32:32-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32"
        }
        _ if is_arm && arch.contains("eb") => "E-p:32:32-i64:64-v128:64:128-a:0:32-n32",
        _ if is_arm => "e-p:32:32-i64:64-v128:64:128-a:0:32-n32",
        _ => "",
    }
}
