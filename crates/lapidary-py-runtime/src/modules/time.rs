//! `time`, on the C library's clocks and calendar.

use std::ffi::CString;
use std::time::Duration;

use super::{Module, native_module, record};
use crate::class::name;
use crate::prelude::*;
use crate::types::tuple;

pub fn fill(module: Ref<Module>) {
    module.add_functions(FUNCTIONS);
    let fields = "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst";
    module
        .add("struct_time", record::structure("time", "struct_time", fields).ok().map(Ref::value));
}

fn nanoseconds(clock: libc::clockid_t) -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only fills the structure.
    unsafe { libc::clock_gettime(clock, &mut now) };
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}

fn seconds(clock: libc::clockid_t) -> Outcome {
    ok(nanoseconds(clock) as f64 / 1e9)
}

fn blank() -> libc::tm {
    // SAFETY: its fields are numbers, and a pointer that may be null.
    unsafe { std::mem::zeroed() }
}

/// The date of a moment, or of this one.
fn date_of(moment: Option<Value>, is_local: bool) -> Outcome {
    let moment = moment.map_or_else(|| seconds(libc::CLOCK_REALTIME), Ok)?.to_float()?.floor();
    let (convert, mut it) = (if is_local { libc::localtime_r } else { libc::gmtime_r }, blank());
    // SAFETY: it only fills the structure.
    if moment.is_nan() || unsafe { convert(&(moment as libc::time_t), &mut it) }.is_null() {
        return fail!(OverflowError, "timestamp out of range for platform time_t");
    }
    let (year, weekday) = (it.tm_year.saturating_add(1900), (it.tm_wday + 6) % 7);
    let day = [year, it.tm_mon + 1, it.tm_mday, it.tm_hour, it.tm_min, it.tm_sec, weekday];
    let fields = day.into_iter().chain([it.tm_yday + 1, it.tm_isdst]).map(Value::from);
    let class = get_attribute(native_module(name!("time")).value(), name!("struct_time"))?;
    let class = class.as_class().filter(|it| it.instances.kind == Type::Tuple);
    Ok(tuple::instance(class.unwrap_or(Type::Tuple.class()), &Vec::from_iter(fields)))
}

fn to_fields(date: Value) -> Outcome<libc::tm> {
    let Some(items) = date.items().filter(|it| it.len() == 9 && date.kind() == Type::Tuple) else {
        return fail!(TypeError, "Tuple or struct_time argument required");
    };
    let mut it = blank();
    let day = [&mut it.tm_year, &mut it.tm_mon, &mut it.tm_mday, &mut it.tm_hour, &mut it.tm_min];
    let rest = [&mut it.tm_sec, &mut it.tm_wday, &mut it.tm_yday, &mut it.tm_isdst];
    let origins = [1900, 1, 0, 0, 0, 0, -1, 1, 0];
    for ((field, item), origin) in day.into_iter().chain(rest).zip(items).zip(origins) {
        let Ok(number) = item.index()?.saturating_sub(origin).try_into() else {
            return fail!(OverflowError, "signed integer is greater than maximum");
        };
        *field = number;
    }
    it.tm_wday = it.tm_wday.rem_euclid(7);
    Ok(it)
}

fn format(template: &str, date: Option<Value>) -> Outcome {
    if template.contains("%z") || template.contains("%Z") {
        return unsupported(format_args!("formatting a time zone"));
    }
    let mut it = to_fields(date.map_or_else(|| date_of(None, true), Ok)?)?;
    // A zero stands for the first month or day.
    it.tm_mon += i32::from(it.tm_mon == -1);
    it.tm_mday += i32::from(it.tm_mday == 0);
    it.tm_yday += i32::from(it.tm_yday == -1);
    let limits = [
        ("month", it.tm_mon, 11),
        ("day of month", it.tm_mday, 31),
        ("hour", it.tm_hour, 23),
        ("minute", it.tm_min, 59),
        ("seconds", it.tm_sec, 61),
        ("day of year", it.tm_yday, 365),
    ];
    if let Some((what, ..)) = limits.iter().find(|limit| !(0..=limit.2).contains(&limit.1)) {
        return fail!(ValueError, "{what} out of range");
    }
    let mut made = vec![0u8; 64 * template.len() + 1];
    let Ok(template) = CString::new(template) else {
        return fail!(ValueError, "embedded null character");
    };
    // SAFETY: it writes no more than there is room for, and the fields are in range.
    let size =
        unsafe { libc::strftime(made.as_mut_ptr().cast(), made.len(), template.as_ptr(), &it) };
    ok(&*String::from_utf8_lossy(&made[..size]))
}

const FUNCTIONS: Methods = &[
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
    ("gmtime _?", |a| date_of(a.given(0), false)),
    ("localtime _?", |a| date_of(a.given(0), true)),
    ("strftime _ _?", |a| format(a[0].expect_str("strftime() argument 1")?, a.get(1))),
    ("asctime _?", |a| format("%c", a.get(0))),
    ("ctime _?", |a| format("%c", Some(date_of(a.given(0), true)?))),
    // SAFETY: it only normalizes the structure.
    ("mktime _", |a| ok(unsafe { libc::mktime(&mut to_fields(a[0])?) } as f64)),
];
