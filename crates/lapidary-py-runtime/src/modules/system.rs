//! `sys`.

use super::{Module, io, record};
use crate::exception;
use crate::prelude::*;
use crate::start::{DEPTH, set_recursion_limit};
use crate::text::integers::MAX_DIGITS;
use crate::types::tuple;

fn add_structure(module: Ref<Module>, name: &str, fields: &str, items: &[Value]) {
    let class = record::structure("sys", name, fields).ok();
    module.add(name, class.map(|class| tuple::instance(class, items)));
}

pub fn fill(module: Ref<Module>) {
    module.add_functions(SYS);
    let arguments = List::new();
    std::env::args_os().for_each(|it| arguments.push(it.to_string_lossy().as_ref().into()));
    module.add("argv", arguments);
    module.add("maxsize", i64::MAX);
    module.add("maxunicode", 0x10FFFF);
    module.add("byteorder", "little");
    module.add("platform", std::env::consts::OS);
    for (descriptor, name) in (0..).zip(["stdin", "stdout", "stderr"]) {
        let stream = io::standard_stream(descriptor, name);
        module.add(name, stream);
        module.add(&format!("__{name}__"), stream);
    }
    module.add("version", "3.11.0 (Lapidary)");
    module.add("hexversion", 0x030B_00F0);
    let version = [3.into(), 11.into(), 0.into(), "final".into(), 0.into()];
    add_structure(module, "version_info", "major minor micro releaselevel serial", &version);
    let largest = [f64::MAX.into(), f64::MAX_EXP.into(), f64::MAX_10_EXP.into()];
    let least = [f64::MIN_POSITIVE.into(), f64::MIN_EXP.into(), f64::MIN_10_EXP.into()];
    let digits = [15.into(), 53.into(), f64::EPSILON.into(), 2.into(), 1.into()];
    let fields = "max max_exp max_10_exp min min_exp min_10_exp dig mant_dig epsilon radix rounds";
    add_structure(module, "float_info", fields, &[&largest[..], &least, &digits].concat());
}

const SYS: Methods = &[
    ("exit _?", crate::builtins::exit),
    ("intern _", |a| Ok(a[0])),
    ("getdefaultencoding", |_| ok("utf-8")),
    ("getrecursionlimit", |_| ok(STATE.get().recursion_limit)),
    ("setrecursionlimit _", |a| {
        let depth = *DEPTH.get();
        match a[0].index()? {
            ..1 => fail!(ValueError, "recursion limit must be greater or equal than 1"),
            limit if limit <= depth => fail!(
                RecursionError,
                "cannot set the recursion limit to {limit} at the recursion depth {depth}: the limit is too low"
            ),
            limit => ok(set_recursion_limit(limit)),
        }
    }),
    ("get_int_max_str_digits", |_| ok(*MAX_DIGITS.get())),
    ("set_int_max_str_digits maxdigits", |a| match a[0].index()? {
        limit @ (0 | 640..) => ok(*MAX_DIGITS.get() = limit as usize),
        _ => fail!(ValueError, "maxdigits must be 0 or larger than 640"),
    }),
    ("exception", |_| ok(exception::being_handled())),
    ("exc_info", |_| {
        let Some(handled) = exception::being_handled() else { return Ok(tuple(&[NONE; 3])) };
        Ok(tuple(&[
            handled.class().value(),
            handled,
            get_attribute(handled, "__traceback__".into())?,
        ]))
    }),
];
