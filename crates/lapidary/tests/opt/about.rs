//! What the command says of itself, and when it uses colour.

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

#[test]
fn the_version_names_isl_and_clang() {
    let dir = Sandbox::with(&[]);
    let version = dir.ok("lapidary --version");
    assert!(version.starts_with(concat!("lapidary ", env!("CARGO_PKG_VERSION"), "\n")));
    assert_has(&version, if cfg!(feature = "polyhedral") { "\nisl 0." } else { "\nisl not" });
    assert_has(&version, &format!("\nclang {} (/", dir.ok("clang -dumpversion").trim()));
    assert_has(&dir.ok("LAPIDARY_LLVM_BIN=. lapidary -V"), "\nclang not found");
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = r#"source <(lapidary completions bash)
        COMP_WORDS=(lapidary "$@") COMP_CWORD=$#
        _lapidary lapidary "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    let dir = Sandbox::with(&[("complete", script)]);
    assert_eq!(dir.ok("bash complete bis"), "bisect\n");
    assert_eq!(dir.ok("bash complete opt --verify-e"), "--verify-each\n");
    assert_eq!(dir.ok("bash complete opt --emit m"), "mlir\n");
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert_has(&dir.ok(&format!("lapidary completions {shell}")), "verify-each");
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let dir = Sandbox::with(&[]);
    dir.ok("lapidary man --directory man1");
    assert_eq!(dir.read("man1/lapidary.1"), dir.ok("lapidary man"));
    assert_has(&dir.read("man1/lapidary.1"), r"lapidary\-opt(1)");
    assert_has(&dir.read("man1/lapidary-opt.1"), r"\-\-verify\-each");
    assert_has(&dir.read("man1/lapidary-c++.1"), r"\-Xlapidary");
}

#[test]
fn colour_is_for_terminals_without_no_color() {
    let dir = Sandbox::with(&[
        ("bad.ll", "@a = globl i8 0\n"),
        ("bad.c", "?"),
        ("a.ll", "define i8 @f(i8 %x) {\n%y = add i8 %x, 0\nret i8 %y\n}\n"),
    ]);
    for command in ["--help", "opt bad.ll", "opt -O1 a.ll --print-changed=diff", "cc -c bad.c"] {
        let printed = |settings: &str, line: &str| {
            let clean = "env -u NO_COLOR -u CLICOLOR -u CLICOLOR_FORCE TERM=xterm";
            dir.run(&format!("{clean} {settings} {line} 2>&1 < /dev/null")).stdout
        };
        let piped = format!("lapidary {command}");
        let on_terminal = format!("script -qc '{piped}' /dev/null");
        assert_has(&printed("", &on_terminal), "\x1b[");
        assert_has(&printed("CLICOLOR_FORCE=1", &piped), "\x1b[");
        assert_lacks(&printed("", &piped), "\x1b[");
        assert_lacks(&printed("NO_COLOR=0 CLICOLOR_FORCE=1", &on_terminal), "\x1b[");
    }
}
