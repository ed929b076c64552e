//! Function attributes that the callee's code relies on, or that would change its meaning.

use std::collections::BTreeSet;

use lapidary_ir::{Attr, Context, Dict, Global, GlobalKind, Name, NamedAttr, Symbol, Symbols};

use super::legality::Summary;

const VECTOR_WIDTH: &str = "min-legal-vector-width";
const FEATURES: &str = "target-features";

/// The levels of stack protection, weakest first.
const PROTECTIONS: [&str; 3] = ["ssp", "sspstrong", "sspreq"];

/// Keywords that change how all the code of a function is compiled. A forced callee brings them along.
const MODES: [&str; 4] =
    ["noimplicitfloat", "speculative_load_hardening", "null_pointer_is_valid", "noredzone"];

/// Keywords on which an optional callee must agree with its caller, as on the modes.
const INSTRUMENTATION: [&str; 5] = ["sanitize_", "safestack", "shadowcallstack", "ssp", "nossp"];

/// Free-form attributes that say nothing about the code inside a function, or are checked apart.
const HARMLESS: [&str; 12] = [
    VECTOR_WIDTH,
    FEATURES,
    "tune-cpu",
    "frame-pointer",
    "stack-protector-buffer-size",
    "alloc-family",
    "alloc-variant-zeroed",
    "disable-tail-calls",
    "dontcall-warn",
    "dontcall-error",
    "warn-stack-size",
    "uniform-work-group-size",
];

fn key_of<'a>(cx: &'a Context, attr: &NamedAttr) -> &'a str {
    std::str::from_utf8(cx.bytes(attr.key)).unwrap_or_default()
}

/// The caller as it must be to hold the code of any of `callees`, if that differs from how it is.
pub(super) fn prepare_caller(
    symbols: &Symbols,
    caller: Symbol,
    callees: &[Symbol],
) -> Option<Global> {
    let cx = symbols.cx();
    let mut merged = symbols[caller].as_function().filter(|_| !callees.is_empty())?.clone();
    for callee in callees.iter().filter_map(|&callee| symbols[callee].as_function()) {
        merged.personality = merged.personality.or(callee.personality);
        let (ours, theirs) = (&mut merged.attrs.function, callee.attrs.function);
        if *ours == theirs {
            continue;
        }
        *ours = merge_vector_width(cx, *ours, theirs);
        *ours = cx.retain_attrs(*ours, |attr| {
            attr.key != Name::MUSTPROGRESS || cx.has_attr(theirs, Name::MUSTPROGRESS)
        });
        if cx.has_attr(theirs, Name::ALWAYSINLINE) {
            *ours = merge_forced(cx, *ours, theirs);
        }
    }
    (Some(&merged) != symbols[caller].as_function())
        .then(|| Global { kind: GlobalKind::Function(merged), ..symbols[caller].clone() })
}

/// Without the attribute a function may use vectors of any width.
fn merge_vector_width(cx: &Context, ours: Dict, theirs: Dict) -> Dict {
    let width =
        |attrs| std::str::from_utf8(cx.string_attr(attrs, VECTOR_WIDTH)?).ok()?.parse::<u64>().ok();
    match (width(ours), width(theirs)) {
        (Some(narrow), Some(wide)) if narrow < wide => cx.with_entry(
            ours,
            NamedAttr {
                key: cx.name(VECTOR_WIDTH),
                quoted: true,
                value: Attr::String(cx.name(wide.to_string())),
            },
        ),
        (Some(_), None) => cx.retain_attrs(ours, |attr| key_of(cx, attr) != VECTOR_WIDTH),
        _ => ours,
    }
}

fn merge_forced(cx: &Context, ours: Dict, theirs: Dict) -> Dict {
    let protection =
        |attrs| PROTECTIONS.iter().rposition(|&level| cx.has_attr(attrs, cx.name(level)));
    // A caller without protection has asked for none.
    let stronger =
        protection(theirs).filter(|&level| protection(ours).is_some_and(|own| own < level));
    let kept = cx.retain_attrs(ours, |attr| {
        let is_unshared_licence = attr.quoted
            && key_of(cx, attr).ends_with("-fp-math")
            && attr.value == Attr::String(cx.name("true"))
            && !cx.entries(theirs).contains(attr);
        !(is_unshared_licence || stronger.is_some() && PROTECTIONS.contains(&key_of(cx, attr)))
    });
    let brought = MODES
        .into_iter()
        .filter(|&mode| cx.has_attr(theirs, cx.name(mode)))
        .chain(stronger.map(|level| PROTECTIONS[level]));
    brought.fold(kept, |attrs, key| cx.with_entry(attrs, NamedAttr::new(cx.name(key), Attr::Unit)))
}

/// What each level of x86-64 adds to those before it. rustc does not list these.
const LEVELS: [(&str, &str); 3] = [
    ("x86-64", "+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"),
    ("x86-64-v2", "+crc32,+cx16,+popcnt,+sse3,+sse4.1,+sse4.2,+ssse3"),
    ("x86-64-v3", "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"),
];

/// The features that a function lists, and unless it turns any off, those of its processor.
fn features(cx: &Context, attrs: Dict) -> BTreeSet<&[u8]> {
    let listed = cx.string_attr(attrs, FEATURES).unwrap_or_default();
    let cpu = cx
        .string_attr(attrs, "target-cpu")
        .filter(|_| !listed.starts_with(b"-") && !listed.windows(2).any(|pair| pair == b",-"));
    let levels =
        LEVELS.iter().position(|level| Some(level.0.as_bytes()) == cpu).map_or(0, |at| at + 1);
    let lists = LEVELS[..levels].iter().map(|level| level.1.as_bytes()).chain([listed]);
    lists.flat_map(|list| list.split(|&byte| byte == b',')).filter(|it| !it.is_empty()).collect()
}

/// Whether code with the features `theirs` can stand in a function with `ours`.
fn has_features_of(ours: &BTreeSet<&[u8]>, theirs: &BTreeSet<&[u8]>) -> bool {
    // A feature that one side turns off may be a mode of the instruction set, so both must agree on it.
    let is_extension = |own: &&[u8]| {
        own.starts_with(b"+") && !own.ends_with(b"-mode") && !own.ends_with(b"soft-float")
    };
    ours.is_superset(theirs) && ours.difference(theirs).all(is_extension)
}

pub(super) fn check(
    symbols: &Symbols,
    caller: Symbol,
    callee: Symbol,
    summary: &Summary,
    forced: bool,
) -> Result<(), &'static str> {
    let cx = symbols.cx();
    let (caller, callee) = symbols[caller]
        .as_function()
        .zip(symbols[callee].as_function())
        .ok_or("it is no function")?;
    let (ours, theirs) = (caller.attrs.function, callee.attrs.function);
    if callee.personality.is_some_and(|personality| caller.personality != Some(personality)) {
        return Err("it unwinds by another personality");
    }
    if callee.gc.is_some_and(|strategy| caller.gc != Some(strategy)) {
        return Err("it uses another garbage collector");
    }
    if cx.has_attr(ours, Name::STRICTFP) != cx.has_attr(theirs, Name::STRICTFP) {
        return Err("only one of the two is strictfp");
    }
    if cx.has_attr(theirs, Name::NULL_POINTER_IS_VALID)
        && !cx.has_attr(ours, Name::NULL_POINTER_IS_VALID)
    {
        return Err("only the callee may use null as an address");
    }
    if forced || ours == theirs {
        return Ok(());
    }
    let must_agree = |attr: &&NamedAttr| match (attr.quoted, key_of(cx, attr)) {
        (true, key) => !HARMLESS.contains(&key),
        (false, key) => {
            MODES.contains(&key) || INSTRUMENTATION.iter().any(|prefix| key.starts_with(prefix))
        }
    };
    let is_within = |part, whole| {
        cx.entries(part).iter().filter(must_agree).all(|attr| cx.entries(whole).contains(attr))
    };
    if !is_within(ours, theirs) || !is_within(theirs, ours) {
        return Err("it is compiled with other options");
    }
    let is_same = |key| cx.string_attr(ours, key) == cx.string_attr(theirs, key);
    if is_same(FEATURES) && is_same("target-cpu") {
        return Ok(());
    }
    // With more features, the callee's own calls could pass vectors in other registers.
    let (ours, theirs) = (features(cx, ours), features(cx, theirs));
    if ours == theirs || !summary.passes_vectors && has_features_of(&ours, &theirs) {
        Ok(())
    } else {
        Err("it needs other target features")
    }
}
