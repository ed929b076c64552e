//! What attributes and metadata promise of a value, and what follows when that is broken.

use std::rc::Rc;

use lapidary_ir::{Attr, Context, Dict, FloatKind, Int, MdOperand, Type};

use super::{Access, Machine};
use crate::datum::{Datum, Doubt, Scalar};
use crate::stop::{Step, undefined};

#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Promises {
    pub(crate) noundef: bool,
    pub(crate) nonnull: bool,
    pub(crate) noalias: bool,
    pub(crate) align: u64,
    /// How many bytes can be read, unless the pointer is null.
    pub(crate) dereferenceable: u64,
    /// Pairs of a first value and the one after the last. Empty for no promise.
    pub(crate) ranges: Vec<(Int, Int)>,
    /// The words of `nofpclass`.
    pub(crate) excluded_classes: Vec<String>,
}

impl Promises {
    pub(crate) const NONE: Self = Self {
        noundef: false,
        nonnull: false,
        noalias: false,
        align: 1,
        dereferenceable: 0,
        ranges: Vec::new(),
        excluded_classes: Vec::new(),
    };

    /// Reads the attributes of a parameter or result, or the metadata of a load or call.
    pub(crate) fn of(cx: &Context, dicts: &[Dict]) -> Self {
        let mut promises = Self::NONE;
        for entry in dicts.iter().flat_map(|&dict| cx.entries(dict)).filter(|entry| !entry.quoted) {
            let ints = || integers(cx, entry.value);
            let number = || ints().first().and_then(|int| int.to_u64()).unwrap_or(0);
            match (cx.bytes(entry.key), entry.value) {
                (b"noundef", _) => promises.noundef = true,
                (b"nonnull", _) => promises.nonnull = true,
                (b"noalias" | b"llvm.noalias", Attr::Unit) => promises.noalias = true,
                (b"align", _) => promises.align = promises.align.max(number()),
                (key @ (b"dereferenceable" | b"dereferenceable_or_null"), _) => {
                    promises.dereferenceable = promises.dereferenceable.max(number());
                    promises.nonnull |= key == b"dereferenceable";
                    promises.noundef = true;
                }
                (b"range", _) => {
                    promises.ranges =
                        ints().chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
                }
                (b"nofpclass", Attr::Text(words)) => {
                    promises.excluded_classes.extend(cx.text(words).split(' ').map(String::from));
                }
                _ => {}
            }
        }
        promises
    }

    /// Whether a number with these bits keeps the promises that would otherwise make it poison.
    pub(crate) fn admits(&self, kind: Option<FloatKind>, int: Int) -> bool {
        if let Some(kind) = kind {
            return !self.excluded_classes.iter().any(|class| is_of_class(class, kind, int));
        }
        let holds = |&(first, end): &(Int, Int)| {
            first.width() != int.width() || (int - first).unsigned() < (end - first).unsigned()
        };
        !(self.nonnull && int.is_zero())
            && int.unsigned().is_multiple_of(self.align.into())
            && (self.ranges.is_empty() || self.ranges.iter().any(holds))
    }

    fn restricts_bits(&self) -> bool {
        self.nonnull
            || self.align > 1
            || !self.ranges.is_empty()
            || !self.excluded_classes.is_empty()
    }
}

fn integers(cx: &Context, attr: Attr) -> Vec<Int> {
    match attr {
        Attr::Int(number) => vec![Int::new(64, number.into())],
        Attr::Const(value) => cx.as_int(value).into_iter().collect(),
        Attr::List(list) => cx.items(list).iter().flat_map(|&item| integers(cx, item)).collect(),
        Attr::Metadata(node) => (cx.md_operands(node).iter())
            .filter_map(|operand| match *operand {
                MdOperand::Const(value) => cx.as_int(value),
                _ => None,
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Whether a float is of a class that `nofpclass` names, in a word or as a mask.
fn is_of_class(class: &str, kind: FloatKind, bits: Int) -> bool {
    const WORDS: [&str; 10] =
        ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    let position = kind.class_position(bits);
    let word = WORDS[position as usize];
    class == "all"
        || class == word
        || class == &word[1..]
        || class.parse::<u32>().is_ok_and(|mask| mask >> position & 1 != 0)
}

impl Machine<'_> {
    /// What `dict` promises, if anything.
    #[inline]
    pub(crate) fn promises(&mut self, dict: Dict) -> Option<Rc<Promises>> {
        let cx = self.cx;
        let read = || Rc::new(Promises::of(cx, &[dict]));
        (dict != Dict::EMPTY).then(|| self.promises.entry(dict).or_insert_with(read).clone())
    }

    /// [Enforces](Self::enforce) what several dictionaries promise together.
    #[inline]
    pub(crate) fn enforce_all(
        &mut self,
        dicts: &[Dict],
        ty: Type,
        mut value: Datum,
        role: &str,
    ) -> Step<Datum> {
        let mut noundef = false;
        for &dict in dicts {
            if let Some(promises) = self.promises(dict) {
                noundef |= promises.noundef;
                value = self.enforce(&promises, ty, value, role)?;
            }
        }
        if noundef {
            self.require_defined(&value, role)?;
        }
        Ok(value)
    }

    /// The value, or poison if it breaks a promise; some broken promises are undefined behaviour.
    #[inline]
    pub(crate) fn enforce(
        &mut self,
        promises: &Promises,
        ty: Type,
        mut value: Datum,
        role: &str,
    ) -> Step<Datum> {
        if promises.restricts_bits() {
            let kind = self.cx.float_kind(self.cx.scalar_type(ty));
            value = value.map_leaves(&mut |leaf| match *leaf {
                Datum::Scalar(_) if self.cx.is_aggregate(ty) => leaf.blurred(Doubt::MAYBE_POISON),
                Datum::Scalar(scalar) if !promises.admits(kind, scalar.int()) => Datum::Poison,
                Datum::Scalar(scalar) if self.might_break(promises, scalar) => {
                    scalar.opened(0, Doubt::MAYBE_POISON).into()
                }
                _ => leaf.clone(),
            });
        }
        if promises.noundef {
            self.require_defined(&value, role)?;
        }
        if let Datum::Scalar(pointer) = value
            && promises.dereferenceable > 0
            && !pointer.int().is_zero()
        {
            self.unsure |= !pointer.is_sure();
            self.find_bytes(pointer, promises.dereferenceable, Access::Read).map_err(|_| {
                undefined(format_args!(
                    "{role} is not dereferenceable({})",
                    promises.dereferenceable
                ))
            })?;
        }
        Ok(value)
    }

    fn might_break(&self, promises: &Promises, scalar: Scalar) -> bool {
        scalar.open != 0
            || self.may_be_misaligned(scalar, promises.align)
            || (scalar.local_object().is_some() && !self.is_inside(scalar, 0))
    }

    fn require_defined(&mut self, value: &Datum, role: &str) -> Step {
        match value {
            Datum::Scalar(scalar) if scalar.doubt.is_empty() => Ok(()),
            Datum::Scalar(scalar) => {
                self.forbid_undef(*scalar, &format!("{role}, which is noundef,"))
            }
            Datum::Poison => Err(undefined(format_args!("{role}, which is noundef, is poison"))),
            Datum::Members(members) => {
                members.iter().try_for_each(|member| self.require_defined(member, role))
            }
            other => {
                self.unsure |= !other.is_fixed();
                Ok(())
            }
        }
    }
}
