//! A write that is cut short leaves the old file whole, and nothing else behind.
//!
//! A limit on the size of files stops a write in its middle. Its signal kills without any
//! clean-up, as `SIGKILL` does; with that ignored, the write fails as on a full disk.

use crate::sandbox::Sandbox;

const FULL_DISK: &str = "trap '' XFSZ";
const KILL: &str = "ulimit -c 0";

const NEST: &str = "void f(long n, double a[][64]) {
                      for (long i = 0; i < n; i++) for (long j = 0; j < 64; j++) a[i][j] *= a[j][i];
                    }";

/// Has the command write its files under `out/`, and then fail to replace them.
fn assert_survives(dir: &Sandbox, setting: &str, blocks: u32, command: &str) {
    let run = |limit: &str| dir.run(&format!("cd out; export TMPDIR=../tmp; {limit} {command}"));
    dir.ok("rm -rf out tmp; mkdir out tmp");
    run("").exits(0);
    let list = "find out tmp -mindepth 1 | sort; find out -type f -exec cat {} +";
    dir.ok("for file in $(find out -type f); do echo precious > $file; done");
    let before = dir.ok(list);
    assert!(before.contains("precious"), "{command} writes nothing");
    let failed = run(&format!("{setting}; ulimit -f {blocks};"));
    if setting == FULL_DISK {
        failed.exits(1).says("File too large");
    } else {
        assert!(matches!(failed.status, None | Some(153)), "{command}: {}", failed.stderr);
    }
    assert_eq!(dir.ok(list), before, "{command}");
}

#[test]
fn every_output_of_opt() {
    let dir = Sandbox::with(&[("a.c", NEST), ("a.mlir", "func.func private @f()\n")]);
    dir.ok("clang -O2 -S -emit-llvm -Xclang -disable-llvm-passes a.c");
    let mut commands = vec![
        (1, "../a.ll -o a.ll"),
        (0, "../a.mlir -o a.mlir"),
        (0, "../a.ll -O1 --stats-json stats"),
        (0, "../a.ll -O1 --trace trace"),
        (1, "../a.ll -O1 --report pages"),
        (1, "../a.ll --passes=dump-module"),
        (0, "../a.ll --passes=dot-cfg"),
    ];
    commands.extend(
        cfg!(feature = "polyhedral")
            .then_some((0, "../a.ll -O3 -polly-export -polly-optimizer=none")),
    );
    for (blocks, flags) in commands {
        assert_survives(&dir, FULL_DISK, blocks, &format!("lapidary opt {flags}"));
        if cfg!(target_os = "linux") {
            assert_survives(&dir, KILL, blocks, &format!("lapidary opt {flags}"));
        }
    }
}

#[test]
fn an_object() {
    // The first is too large as IR already, and the second only as an object.
    let long = format!("char text[] = \"{}\";", "a".repeat(100_000));
    for source in [&*long, "char zeros[100000] = {1};"] {
        let dir = Sandbox::with(&[("a.c", source)]);
        assert_survives(&dir, FULL_DISK, 40, "lapidary cc -O1 -c ../a.c");
    }
}

#[cfg(feature = "python")]
#[test]
fn a_python_program() {
    let dir = Sandbox::with(&[("a.py", "print(1)\n")]);
    assert_survives(&dir, FULL_DISK, 1, "lapidary py build -O0 ../a.py --emit=llvm -o a.ll");
    assert_survives(&dir, FULL_DISK, 1000, "lapidary py build -O0 ../a.py -o a");
}

#[cfg(feature = "python")]
#[test]
fn an_interrupted_python_build_leaves_nothing() {
    // This clang interrupts its caller, and waits for it to go.
    let clang = "#!/bin/sh\nkill $PPID\nwhile kill -0 $PPID; do sleep 0.01; done\n";
    let dir = Sandbox::with(&[("a.py", "print(1)\n"), ("a", "precious"), ("bin/clang", clang)]);
    dir.ok("chmod +x bin/clang; mkdir tmp");
    dir.run("LAPIDARY_LLVM_BIN=bin TMPDIR=tmp lapidary py build -O0 a.py -o a; exit $?").exits(143);
    assert_eq!(dir.ok("ls -A tmp; cat a"), "precious");
}
