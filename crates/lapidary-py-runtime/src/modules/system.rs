//! `sys` and `time`.

use std::time::Duration;

use super::{Module, io};
use crate::prelude::*;
use crate::start::{DEPTH, set_recursion_limit};
use crate::types::int::MAX_DIGITS;
use crate::{class, exception};

/// A tuple whose items also have names.
fn record(name: &str, fields: &[(&str, Value)]) -> Outcome {
    let class = class::define(name.into(), tuple(&[Type::Tuple.value()]), Dict::new(), 0)?;
    class.dict.set_name("__module__".into(), "sys".into());
    let record = class.adopt(crate::types::tuple::tuple_of(fields.iter().map(|field| field.1)));
    fields.iter().for_each(|&(name, value)| record.set_own_attribute(name.into(), value));
    Ok(record)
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
    let version = [
        ("major", 3.into()),
        ("minor", 11.into()),
        ("micro", 0.into()),
        ("releaselevel", "final".into()),
        ("serial", 0.into()),
    ];
    let floats = [
        ("max", f64::MAX.into()),
        ("max_exp", f64::MAX_EXP.into()),
        ("max_10_exp", f64::MAX_10_EXP.into()),
        ("min", f64::MIN_POSITIVE.into()),
        ("min_exp", f64::MIN_EXP.into()),
        ("min_10_exp", f64::MIN_10_EXP.into()),
        ("dig", 15.into()),
        ("mant_dig", 53.into()),
        ("epsilon", f64::EPSILON.into()),
        ("radix", 2.into()),
        ("rounds", 1.into()),
    ];
    module.add("version_info", record("version_info", &version).ok());
    module.add("float_info", record("float_info", &floats).ok());
}

const SYS: Methods = &[
    ("exit _?", crate::builtins::exit),
    ("intern _", |a| Ok(a[0])),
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

fn nanoseconds(clock: libc::clockid_t) -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only fills the structure.
    unsafe { libc::clock_gettime(clock, &mut now) };
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}

fn seconds(clock: libc::clockid_t) -> Outcome {
    ok(nanoseconds(clock) as f64 / 1e9)
}

pub const TIME: Methods = &[
    ("time", |_| seconds(libc::CLOCK_REALTIME)),
    ("time_ns", |_| ok(nanoseconds(libc::CLOCK_REALTIME))),
    ("monotonic", |_| seconds(libc::CLOCK_MONOTONIC)),
    ("monotonic_ns", |_| ok(nanoseconds(libc::CLOCK_MONOTONIC))),
    ("perf_counter", |_| seconds(libc::CLOCK_MONOTONIC)),
    ("perf_counter_ns", |_| ok(nanoseconds(libc::CLOCK_MONOTONIC))),
    ("process_time", |_| seconds(libc::CLOCK_PROCESS_CPUTIME_ID)),
    ("process_time_ns", |_| ok(nanoseconds(libc::CLOCK_PROCESS_CPUTIME_ID))),
    ("sleep _", |a| match Duration::try_from_secs_f64(a[0].to_float()?) {
        Ok(duration) => ok(std::thread::sleep(duration)),
        Err(_) => fail!(ValueError, "sleep length must be non-negative"),
    }),
];
