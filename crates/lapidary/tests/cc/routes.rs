//! Every way of building gives the objects that `lapidary cc` gives when it is run by hand.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};

use crate::sandbox::{LAPIDARY, Sandbox, assert_has, eventually};

const FLAGS: &str = "-O3 -Xlapidary --disable-pass=inliner";

const MAKEFILE: &str = "all: scale.o sum.o\n\
                        %.o: %.c\n\t+$(CC) $(FLAGS) -c $< -o $@\n\
                        %.o: %.cpp\n\t+$(CXX) $(FLAGS) -c $< -o $@\n";

/// Sources, their objects under `direct/`, and the one-word drivers under `bin/`.
fn project() -> Sandbox {
    let dir = Sandbox::with(&[
        ("Makefile", MAKEFILE),
        ("factor.h", "#define FACTOR 3\n"),
        (
            "scale.c",
            "#include \"factor.h\"\n\
             static int times(int x) { return FACTOR * x; }\n\
             void scale(int n, int a[][64]) {\n\
               for (int j = 0; j < 64; j++) for (int i = 0; i < n; i++) a[i][j] = times(a[i][j]);\n\
             }\n",
        ),
        (
            "sum.cpp",
            "template <class T> T sum(T *a, int n) { T s{}; while (n--) s += *a++; return s; }\n\
             int start();\n\
             static int offset = start();\n\
             int total(int *a, int n) { if (n < 0) throw n; return offset + sum(a, n); }\n",
        ),
    ]);
    // A copy, since `distccd` gives up root's rights and may then not reach the original.
    dir.ok(&format!(
        "mkdir bin direct && cp '{LAPIDARY}' bin/lapidary-cc && ln -s lapidary-cc bin/lapidary-c++ \
         && chmod -R a+rX . && lapidary cc {FLAGS} -c scale.c -o direct/scale.o \
         && lapidary c++ {FLAGS} -c sum.cpp -o direct/sum.o"
    ));
    dir
}

/// Builds afresh with `launcher` before the compilers.
fn make(dir: &Sandbox, environment: &str, launcher: &str) {
    dir.ok(&format!(
        "rm -f *.o; PATH=$PWD/bin:$PATH {environment} make -j2 FLAGS='{FLAGS}' \
         CC='{launcher} lapidary-cc' CXX='{launcher} lapidary-c++'"
    ));
    dir.ok("cmp scale.o direct/scale.o && cmp sum.o direct/sum.o");
}

#[test]
fn parallel_make() {
    let dir = project();
    make(&dir, "", "");
    // Or else the comparisons would not show that our flags, and so our passes, were in effect.
    dir.run("lapidary cc -O3 -c scale.c && cmp -s scale.o direct/scale.o").exits(1);
}

#[test]
fn cmake_with_ninja() {
    let dir = project();
    dir.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(p C CXX)\nadd_library(p scale.c sum.cpp)\n",
    );
    dir.ok(&format!(
        "CC='lapidary cc' CXX='lapidary c++' CFLAGS='{FLAGS} -Xlapidary -j1' CXXFLAGS='{FLAGS}' \
         cmake -G Ninja -B build && ninja -C build"
    ));
    dir.ok("cmp build/CMakeFiles/p.dir/scale.c.o direct/scale.o");
    dir.ok("cmp build/CMakeFiles/p.dir/sum.cpp.o direct/sum.o");
    assert_has(&dir.ok("ninja -C build"), "no work to do");
    assert_has(&dir.ok("ninja -C build -t deps"), "factor.h");
}

#[test]
fn ccache() {
    let dir = project();
    let environment = "CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=/dev/null CCACHE_COMPILERTYPE=clang";
    let count = |name: &str| -> u32 {
        let statistics = dir.ok(&format!("{environment} ccache --print-stats"));
        let counts = statistics.lines().filter_map(|line| line.split_once('\t'));
        counts.filter(|it| it.0.ends_with(name)).map(|it| it.1.parse::<u32>().unwrap()).sum()
    };
    make(&dir, environment, "ccache");
    assert_eq!(count("cache_hit"), 0);
    make(&dir, environment, "ccache");
    assert_eq!(count("cache_hit"), 2);
    dir.ok(&format!("{environment} ccache bin/lapidary-cc -O3 -Xlapidary -O1 -c scale.c"));
    assert_eq!(count("cache_hit"), 2, "another pipeline is another object");
}

#[test]
fn a_cache_that_poses_as_clang_is_passed_over() {
    let dir = Sandbox::with(&[]);
    dir.ok("mkdir posing && ln -s \"$(command -v ccache)\" posing/clang-22");
    let version = "LAPIDARY_LLVM_BIN= PATH=$PWD/posing:$PATH lapidary --version";
    assert_eq!(dir.ok(version), dir.ok("LAPIDARY_LLVM_BIN= lapidary --version"));
}

/// A `distccd` on the loopback address that runs nothing but our two drivers.
struct Server(Child, u16);

impl Server {
    fn start(dir: &Sandbox) -> Server {
        let drivers = ["bin/lapidary-cc", "bin/lapidary-c++"].map(|name| dir.path(name));
        dir.write("commands", &format!("{}\n{}\n", drivers[0].display(), drivers[1].display()));
        dir.ok("chmod a+r commands");
        let port =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        let process = Command::new("distccd")
            .args(["--daemon", "--no-detach", "--jobs=2", "--log-stderr", "--log-level=info"])
            .args(["--listen=127.0.0.1", "--allow=127.0.0.1/32", &format!("--port={port}")])
            .env("DISTCC_CMDLIST", dir.path("commands"))
            .current_dir(dir.path(""))
            .stdin(Stdio::null())
            .stderr(fs::File::create(dir.path("log")).unwrap())
            .spawn()
            .unwrap();
        let mut server = Server(process, port);
        eventually("distccd listens", || {
            assert!(server.0.try_wait().unwrap().is_none(), "{}", dir.read("log"));
            dir.read("log").contains(&format!("listening on 127.0.0.1:{port}"))
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process};

        // Asked rather than killed, so that it takes its workers along.
        if self.0.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
            let _ = self.0.wait();
        }
    }
}

#[test]
fn distcc() {
    let dir = project();
    let server = Server::start(&dir);
    let environment =
        format!("DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:{}/2 DISTCC_FALLBACK=0", server.1);
    make(&dir, &environment, "distcc");
    eventually("the server has compiled both", || {
        dir.read("log").matches("COMPILE_OK").count() == 2
    });
}
