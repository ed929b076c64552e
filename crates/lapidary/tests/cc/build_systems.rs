//! Unchanged builds accept `lapidary cc`. Each passes a flag that only we know, to prove it ran.

use std::env;

use crate::sandbox::{LAPIDARY, Sandbox, assert_has, assert_lacks};

const OUR_FLAG: &str = "-Xlapidary --verify-each";

fn project() -> Sandbox {
    Sandbox::with(&[
        ("answer.h", "#define ANSWER 41\n"),
        ("answer.c", "#include \"answer.h\"\nint answer(void) { return ANSWER; }\n"),
        (
            "main.cpp",
            r#"extern "C" int answer();
               int main() { try { throw answer(); } catch (int thrown) { return thrown; } }"#,
        ),
    ])
}

/// Builds, edits a header, and builds again, which works only with right dependency files.
fn assert_rebuilds(dir: &Sandbox, build: &str, program: &str) {
    assert_lacks(&dir.ok(build), "lapidary: note");
    dir.run(program).exits(41);
    dir.write("answer.h", "#define ANSWER 42\n");
    dir.ok(build);
    dir.run(program).exits(42);
}

#[test]
fn make() {
    let dir = project();
    let makefile = "CFLAGS += -O2 -Wall -Werror -MMD\n\
                    program: main.o answer.o\n\t$(CXX) $(CFLAGS) $^ -o $@\n\
                    -include *.d\n";
    dir.write("Makefile", makefile);
    let build = format!("CFLAGS='{OUR_FLAG}' make -j2 CC='lapidary cc' CXX='lapidary c++'");
    assert_rebuilds(&dir, &build, "./program");
}

#[test]
fn cmake() {
    let dir = project();
    dir.write(
        "CMakeLists.txt",
        r#"cmake_minimum_required(VERSION 3.16)
           project(answer C CXX)
           include(CheckCCompilerFlag)
           check_c_compiler_flag(-Wshadow GOOD_FLAG)
           check_c_compiler_flag(-Wno-such-warning BAD_FLAG)
           message(STATUS "flags: ${GOOD_FLAG}/${BAD_FLAG}/")
           message(STATUS "libraries: ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}")
           message(STATUS "includes: ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES}")
           add_library(answer SHARED answer.c)
           target_precompile_headers(answer PRIVATE <stddef.h>)
           add_executable(program main.cpp)
           target_link_libraries(program answer)"#,
    );
    let configured = dir.ok(&format!(
        "CC='lapidary cc' CXX='lapidary c++' CFLAGS='{OUR_FLAG}' \
         cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo"
    ));
    for finding in [
        "C compiler identification is Clang 22",
        "CXX compiler identification is Clang 22",
        "flags: 1//",
        "libraries: stdc++;",
        ";/usr/include",
    ] {
        assert_has(&configured, finding);
    }
    assert_rebuilds(&dir, "cmake --build build", "build/program");
}

#[test]
fn cc_crate() {
    let dir = project();
    // The crate reads `CC` from its own process, so the test runs itself again with that set.
    let driver = format!("{LAPIDARY} cc {OUR_FLAG}");
    if env::var("CC").as_ref() != Ok(&driver) {
        let tests = env::current_exe().unwrap();
        let again = format!("CC='{driver}' '{}' --exact build_systems::cc_crate", tests.display());
        return assert_has(&dir.ok(&again), "1 passed");
    }
    let host = dir.ok("rustc --print host-tuple");
    let mut build = cc::Build::new();
    build.host(host.trim()).target(host.trim()).opt_level(2).debug(true).cargo_metadata(false);
    build.out_dir(dir.path(""));
    let compiler = build.get_compiler();
    assert_eq!(compiler.path().as_os_str(), LAPIDARY);
    assert!(compiler.is_like_clang());
    assert!(build.is_flag_supported("-Wshadow").unwrap());
    assert!(!build.is_flag_supported("-fno-such-flag").unwrap());

    build.warnings_into_errors(true).file(dir.path("answer.c")).compile("answer");
    dir.ok("lapidary c++ main.cpp -L. -lanswer");
    dir.run("./a.out").exits(41);
}
