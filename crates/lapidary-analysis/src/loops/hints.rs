//! What the source says about a loop: the `llvm.loop` note on the branch that closes it.

use lapidary_ir::{Body, Context, Md, MdKind, MdNode, MdOperand, Name, Op, Type};

/// The pragmas of a loop. Their names are given without `llvm.loop.`, as in `unroll.count`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct LoopHints(pub Option<Md>);

fn name_of(cx: &Context, hint: MdOperand) -> Option<(&[u8], &[MdOperand])> {
    let MdOperand::Node(node) = hint else { return None };
    let (&MdOperand::String(name), rest) = cx.md_operands(node).split_first()? else { return None };
    Some((cx.bytes(name).strip_prefix(b"llvm.loop.")?, rest))
}

impl LoopHints {
    /// Those on the branch that closes a loop.
    pub fn on(body: &Body, branch: Op) -> Self {
        Self(body.cx().md_attr(body.notes(branch), Name::LOOP))
    }

    fn entries(self, cx: &Context) -> &[MdOperand] {
        self.0.and_then(|node| cx.md_operands(node).get(1..)).unwrap_or_default()
    }

    /// The number that a hint gives, or 1 for a hint that is only a name.
    pub fn number(self, cx: &Context, name: &str) -> Option<u64> {
        let mut hints = self.entries(cx).iter().filter_map(|&hint| name_of(cx, hint));
        match hints.find(|hint| hint.0 == name.as_bytes())?.1 {
            [] => Some(1),
            &[MdOperand::Const(number)] => cx.as_u64(number),
            _ => None,
        }
    }

    /// Whether a hint is there, and is not false.
    pub fn has(self, cx: &Context, name: &str) -> bool {
        self.number(cx, name).is_some_and(|number| number != 0)
    }

    /// New hints without those whose names start with one of `dropped`, and with those of `added`,
    /// each of which may give a number.
    pub fn edited(self, cx: &Context, dropped: &[&str], added: &[(&str, Option<u64>)]) -> Self {
        let is_kept = |&hint: &MdOperand| {
            name_of(cx, hint).is_none_or(|(name, _)| {
                !dropped.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
                    && !added.iter().any(|(new, _)| name == new.as_bytes())
            })
        };
        let added = added.iter().map(|&(name, number)| {
            let name = MdOperand::String(cx.name(format!("llvm.loop.{name}")));
            let number = number.map(|number| MdOperand::Const(cx.uint(Type::I32, number)));
            MdOperand::Node(cx.md(MdKind::Tuple([name].into_iter().chain(number).collect())))
        });
        let node = cx.reserve_md();
        let kept = self.entries(cx).iter().copied().filter(is_kept);
        let operands = [MdOperand::Node(node)].into_iter().chain(kept).chain(added).collect();
        cx.define_md(node, MdNode { distinct: true, kind: MdKind::Tuple(operands) });
        Self(Some(node))
    }
}
