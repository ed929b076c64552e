//! Names that people can read, and that isl and C take for identifiers.

use lapidary_analysis::affine::Counter;
use lapidary_ir::{Body, Int, MdOperand, Opcode, Symbols, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// What isl's reader does not take for a name, in any case.
const KEYWORDS: &[&str] = &[
    "and", "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infinity", "infty",
    "max", "min", "mod", "nan", "not", "or", "rat", "true",
];

/// The names that are given out.
#[derive(Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    invariants: FxHashMap<Value, String>,
}

/// What the source calls a value, or the field or variable that it is loaded from.
pub(super) fn source_name(body: &Body, symbols: &Symbols, value: Value) -> Option<String> {
    let address = || body.operands_of::<1>(value, Opcode::LOAD);
    own_name(body, symbols, value)
        .or_else(|| own_name(body, symbols, address()?[0]).filter(|it| !it.starts_with("arrayidx")))
}

fn own_name(body: &Body, symbols: &Symbols, value: Value) -> Option<String> {
    let cx = body.cx();
    let of_variable = body.debug_users(value).find_map(|record| {
        match cx.md_field(body.debug_record(record).subject, cx.name("name"))? {
            MdOperand::String(name) if name != cx.name("this") => Some(name),
            _ => None,
        }
    });
    let name =
        of_variable.or(body.value_name(value)).or_else(|| symbols.name(cx.as_symbol(value)?))?;
    let text = cx.text(name);
    let stem = text.split('.').find(|it| !it.is_empty())?;
    let word: String =
        stem.chars().take(32).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
    (!word.starts_with(|it: char| it.is_ascii_digit())).then_some(word)
}

impl Names {
    /// A new name. Those like `c1` and `i1` are left to the loops that isl makes.
    pub(super) fn fresh(&mut self, stem: &str) -> String {
        let is_reserved = |name: &str| {
            let number = name.strip_prefix(['c', 'i', 'o', 'e']).filter(|it| !it.is_empty());
            KEYWORDS.contains(&&*name.to_lowercase())
                || number.is_some_and(|it| it.bytes().all(|it| it.is_ascii_digit()))
        };
        let names = (1..).map(|it| if it == 1 { stem.to_owned() } else { format!("{stem}_{it}") });
        names
            .filter(|it| !is_reserved(it))
            .find(|it| self.taken.insert(it.clone()))
            .unwrap_or_default()
    }

    /// The name of an invariant, or the constant that it is.
    pub(super) fn of_invariant(&mut self, body: &Body, symbols: &Symbols, value: Value) -> String {
        if let Some(known) = self.invariants.get(&value) {
            return known.clone();
        }
        let cx = body.cx();
        let float = cx.float_kind(body.ty(value)).zip(cx.as_float(value));
        let float = float.and_then(|(kind, bits)| kind.to_f64(Int::new(kind.bits(), bits)));
        let name = match (cx.as_int(value), float, source_name(body, symbols, value)) {
            _ if value == Value::TRUE => "1".to_owned(),
            (Some(number), ..) => number.signed().to_string(),
            (_, Some(number), _) => format!("{number:?}"),
            (.., Some(name)) => self.fresh(&name),
            _ => self
                .fresh(&format!("p{}", self.invariants.keys().filter(|it| !it.is_const()).count())),
        };
        self.invariants.insert(value, name.clone());
        name
    }

    /// The name of a counter. Loops other than those `around` it may have that too.
    pub(super) fn of_counter(
        &self,
        body: &Body,
        symbols: &Symbols,
        counter: &Counter,
        around: &[&str],
    ) -> String {
        let usual = ["i", "j", "k", "l", "h", "g"].get(around.len()).unwrap_or(&"x").to_string();
        let name = counter.variable.and_then(|it| source_name(body, symbols, it));
        let name = name.filter(|it| it != "indvars").unwrap_or(usual);
        let name = if counter.is_negated { format!("minus_{name}") } else { name };
        // Front ends number the variables that share a name.
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit()).to_owned();
        let names = [stem].into_iter().chain((0..).map(|it| name.clone() + &"_".repeat(it)));
        { names }
            .find(|it| !self.taken.contains(it) && !around.contains(&it.as_str()))
            .unwrap_or_default()
    }
}
