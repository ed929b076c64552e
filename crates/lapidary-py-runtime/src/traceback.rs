//! Tracebacks: recording where an exception went, and reporting one that nothing caught.

use std::fmt::Write;

use crate::abi::Code;
use crate::exception::{Exception, is_fatal, take_pending};
use crate::modules::io;
use crate::prelude::*;

#[repr(C)]
pub struct Traceback {
    shape: Ref<Shape>,
    /// The entry of the function that this one called.
    next: Option<Ref<Traceback>>,
    code: Value,
    line: usize,
}

pub const METHODS: Methods = &[
    ("@tb_next", |a| ok(a.this::<Traceback>().next.map(Ref::value))),
    ("@tb_lineno", |a| ok(a.this::<Traceback>().line)),
    ("@tb_frame", |_| unsupported(format_args!("a frame object"))),
];

/// Notes that the pending exception has reached a line of a function.
#[unsafe(no_mangle)]
extern "C" fn py_trace(code: Value, line: usize) {
    let Some(mut exception) = STATE.get().pending.map(Value::cast::<Exception>) else { return };
    let (shape, next) = (Type::Traceback.shape(), exception.traceback);
    exception.traceback = Some(Ref::new(Traceback { shape, next, code, line }));
}

/// Prints the pending exception, and returns the exit status.
pub fn report_uncaught() -> i32 {
    let exception = take_pending();
    let mut text = String::new();
    if exception.is_instance(Type::SystemExit) {
        let code = get_attribute(exception, "code".into()).unwrap_or(NONE);
        if code == NONE || code.kind() == Type::Int {
            return code.index().unwrap_or(0) as i32;
        }
        text = format!("{}\n", to_str(code).map_or("", Value::str));
    } else {
        let chain = List::from_slice(&[exception]);
        while let Some(link) = chain.slice().last().map(|it| it.cast::<Exception>())
            && let Some(earlier) = link.cause.or(link.context.filter(|_| !link.suppresses_context))
            && !chain.slice().contains(&earlier)
        {
            chain.push(earlier);
        }
        while let Some(link) = chain.pop() {
            if !text.is_empty() {
                text += match link.cast::<Exception>().cause {
                    Some(_) => {
                        "\nThe above exception was the direct cause of the following exception:\n\n"
                    }
                    None => {
                        "\nDuring handling of the above exception, another exception occurred:\n\n"
                    }
                };
            }
            describe(link, &mut text);
        }
    }
    io::flush_all();
    io::write_to_stderr(&text);
    if exception.is_instance(Type::KeyboardInterrupt) { 130 } else { 1 }
}

/// Ends the program if the exception that a handler is about to take says "unsupported".
pub fn refuse_if_fatal() {
    if STATE.get().pending.is_some_and(is_fatal) {
        std::process::exit(report_uncaught());
    }
}

fn describe(exception: Value, text: &mut String) {
    /// How often the same entry is printed in a row.
    const MAX_REPEATS: usize = 3;
    let first = exception.cast::<Exception>().traceback;
    let entries: Vec<_> = std::iter::successors(first, |entry| entry.next).collect();
    if !entries.is_empty() {
        *text += "Traceback (most recent call last):\n";
    }
    for same in entries.chunk_by(|a, b| (a.code, a.line) == (b.code, b.line)) {
        let (code, line) = (same[0].code.sequence(), same[0].line);
        let (file, name) = (code[Code::File as usize].str(), code[Code::Name as usize].str());
        let source = std::fs::read_to_string(file).unwrap_or_default();
        for _ in 0..same.len().min(MAX_REPEATS) {
            _ = writeln!(text, "  File \"{file}\", line {line}, in {name}");
            if let Some(source) = source.lines().nth(line - 1) {
                _ = writeln!(text, "    {}", source.trim());
            }
        }
        if let Some(more @ 1..) = same.len().checked_sub(MAX_REPEATS) {
            let plural = if more == 1 { "" } else { "s" };
            _ = writeln!(text, "  [Previous line repeated {more} more time{plural}]");
        }
    }
    let name = exception.class().full_name();
    *text += name.strip_prefix("__main__.").unwrap_or(&name);
    match to_str(exception).map_or("<exception str() failed>", Value::str) {
        "" => text.push('\n'),
        message => _ = writeln!(text, ": {message}"),
    }
    for &note in exception.own_attribute("__notes__".into()).and_then(Value::items).unwrap_or(&[]) {
        _ = writeln!(text, "{}", note.as_str().unwrap_or_default());
    }
}
