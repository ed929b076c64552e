//! Merging module flags, each by the behaviour that it states.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LinkInput;
use crate::{Context, Diagnostic, Md, MdKind, MdOperand, Name, Type};

const WARNING: u64 = 2;
const REQUIRE: u64 = 3;
const OVERRIDE: u64 = 4;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

struct Flag<'a> {
    behaviour: u64,
    key: Name,
    value: MdOperand,
    /// The first input that has it.
    source: &'a LinkInput<'a>,
    /// How many do.
    count: usize,
}

/// The flags of the inputs so far.
#[derive(Default)]
pub(super) struct ModuleFlags<'a> {
    flags: Vec<Flag<'a>>,
    positions: FxHashMap<Name, usize>,
    requirements: FxHashSet<Md>,
    /// How many inputs have any flags.
    lists: usize,
    warnings: Vec<Diagnostic>,
}

fn number(cx: &Context, operand: MdOperand) -> Option<u64> {
    let MdOperand::Const(value) = operand else { return None };
    cx.as_u64(value)
}

fn items(cx: &Context, operand: MdOperand) -> &[MdOperand] {
    if let MdOperand::Node(node) = operand { cx.md_operands(node) } else { &[] }
}

impl<'a> ModuleFlags<'a> {
    /// The named metadata that holds them.
    pub(super) const LIST: &'static [u8] = b"llvm.module.flags";

    pub(super) fn add(
        &mut self,
        cx: &Context,
        source: &'a LinkInput<'a>,
        nodes: &[Md],
    ) -> Result<(), Diagnostic> {
        self.lists += usize::from(!nodes.is_empty());
        for &node in nodes {
            let malformed =
                || source.error("a module flag needs a behaviour, a name and a value".into());
            let &[behaviour, MdOperand::String(key), value] = cx.md_operands(node) else {
                return Err(malformed());
            };
            let behaviour = number(cx, behaviour).ok_or_else(malformed)?;
            let flag = Flag { behaviour, key, value, source, count: 1 };
            if behaviour == REQUIRE {
                self.flags.extend(self.requirements.insert(node).then_some(flag));
                continue;
            }
            let position = *self.positions.entry(key).or_insert(self.flags.len());
            match self.flags.get_mut(position) {
                Some(known) => self.warnings.extend(known.merge(cx, &flag)?),
                None => self.flags.push(flag),
            }
        }
        Ok(())
    }

    /// The nodes of the merged flags, and the warnings.
    pub(super) fn finish(mut self, cx: &Context) -> Result<(Vec<Md>, Vec<Diagnostic>), Diagnostic> {
        // An input that lacks a flag whose least value counts has it at zero.
        for flag in
            self.flags.iter_mut().filter(|flag| flag.behaviour == MIN && flag.count < self.lists)
        {
            if let MdOperand::Const(value) = &mut flag.value {
                *value = cx.zero(cx.constant_type(*value).unwrap_or(Type::I32));
            }
        }
        for flag in self.flags.iter().filter(|flag| flag.behaviour == REQUIRE) {
            if let &[MdOperand::String(key), wanted] = items(cx, flag.value)
                && self.positions.get(&key).map(|&at| self.flags[at].value) != Some(wanted)
            {
                let key = cx.text(key);
                return Err(flag
                    .source
                    .error(format!("the module flag '{key}' lacks the value that is required")));
            }
        }
        let node = |flag: &Flag<'_>| {
            let behaviour = MdOperand::Const(cx.uint(Type::I32, flag.behaviour));
            cx.md(MdKind::Tuple([behaviour, MdOperand::String(flag.key), flag.value].into()))
        };
        Ok((self.flags.iter().map(node).collect(), self.warnings))
    }
}

impl Flag<'_> {
    /// Takes in what a later input says, and returns any warning.
    fn merge(&mut self, cx: &Context, later: &Self) -> Result<Option<Diagnostic>, Diagnostic> {
        let (key, earlier) = (cx.text(self.key), self.source.name);
        let conflict = |what| {
            later.source.error(format!("the module flag '{key}' has another {what} in {earlier}"))
        };
        let differs = self.value != later.value;
        let warns = differs && [self.behaviour, later.behaviour].contains(&WARNING);
        self.count += 1;
        match (self.behaviour, later.behaviour) {
            (ours, theirs) if ours == theirs => {}
            (OVERRIDE, _) => return Ok(None),
            (_, OVERRIDE) => {
                (self.behaviour, self.value) = (OVERRIDE, later.value);
                return Ok(None);
            }
            (MAX | MIN, WARNING) => {}
            (WARNING, MAX | MIN) => self.behaviour = later.behaviour,
            _ => return Err(conflict("behaviour")),
        }
        let order = number(cx, later.value).cmp(&number(cx, self.value));
        match self.behaviour {
            MAX if order.is_gt() => self.value = later.value,
            MIN if order.is_lt() => self.value = later.value,
            MAX | MIN | WARNING => {}
            APPEND | APPEND_UNIQUE => {
                let mut seen = FxHashSet::default();
                let both = items(cx, self.value).iter().chain(items(cx, later.value)).copied();
                let kept = both.filter(|&item| self.behaviour == APPEND || seen.insert(item));
                self.value = MdOperand::Node(cx.md(MdKind::Tuple(kept.collect())));
            }
            _ if differs => return Err(conflict("value")),
            _ => {}
        }
        Ok(warns.then(|| conflict("value")))
    }
}
