//! Recognizes input that is not LLVM's text, in whole or in part.

use lapidary_ir::Diagnostic;

use super::cursor::Cursor;
use crate::spelling::is_name_byte;

/// What the input is instead, judging by its start, which is no LLVM item.
pub(super) fn recognize(mut start: Cursor<'_>) -> Option<Diagnostic> {
    let (at, rest) = (start.pos, start.rest());
    let starts = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| rest.starts_with(prefix));
    let holds = |marks: &[&str]| {
        marks.iter().any(|mark| memchr::memmem::find(rest, mark.as_bytes()).is_some())
    };
    const C_WORDS: &str =
        "int void char long short unsigned double float static extern const struct
        typedef enum union inline class namespace template using auto";
    let (what, remedy) = if starts(&[b"BC\xc0\xde", b"\xde\xc0\x17\x0b"]) {
        ("is LLVM bitcode, not text", "convert it with 'llvm-dis'")
    } else if starts(&[b"\xff\xfe", b"\xfe\xff"]) {
        ("is encoded as UTF-16", "save it as UTF-8")
    } else if starts(&[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<arch>"]) {
        ("is machine code, not LLVM IR", "compile its source with 'clang -S -emit-llvm'")
    } else if holds(&["func.func ", "llvm.func ", "\"builtin.module\"", "affine_map<"])
        || starts(&[b"module {", b"module @", b"module attributes", b"ML\xefR"])
    {
        ("looks like MLIR, not LLVM IR", "give it the extension '.mlir'")
    } else if starts(&[b"#include", b"#define", b"#if", b"#pragma", b"# 1", b"# 0", b"//"])
        || start.eat_listed(C_WORDS).is_some()
    {
        (
            "looks like C or C++, not LLVM IR",
            "compile it with 'lapidary cc', or make IR of it with 'clang -S -emit-llvm'",
        )
    } else {
        return None;
    };
    Some(Diagnostic::new(Some(at as u32), format!("this file {what}")).with_help(remedy))
}

/// The character that spoils the token at `at`, if it is one that only strings and comments can hold.
pub(super) fn stray_character(source: &[u8], at: usize) -> Option<Diagnostic> {
    let token = Cursor { text: source, pos: at }
        .run(0, |byte| is_name_byte(byte) || b"%@!".contains(&byte));
    Diagnostic::stray_character(source, at + token.len())
}
