//! The effects of built-in ops that depend on operands, flags or attributes.

use smallvec::SmallVec;

use crate::{
    Attr, Body, Call, Context, Dict, Effects, EffectsFn, Flags, Intrinsic, Name, Op, Opcode, Props,
    Symbols, Tail, Traits, Type,
};

pub(super) fn of_kind(opcode: Opcode) -> Option<EffectsFn> {
    Some(match opcode {
        Opcode::LOAD | Opcode::STORE | Opcode::CMPXCHG | Opcode::ATOMICRMW => access,
        Opcode::UDIV | Opcode::UREM | Opcode::SDIV | Opcode::SREM => division,
        Opcode::CALL | Opcode::INVOKE => call,
        Opcode::ALLOCA => alloca,
        _ => return None,
    })
}

fn access(body: &Body, _: &Symbols, op: Op) -> Effects {
    if body.flags(op).contains(Flags::VOLATILE) {
        Effects::all().difference(Effects::UNWIND | Effects::ALLOCATE)
    } else if body.props(op) != Props::NONE {
        // An atomic access orders the others, which is as good as reading and writing them.
        Effects::READ | Effects::WRITE | Effects::PARTIAL
    } else {
        body.info(op).effects
    }
}

fn division(body: &Body, _: &Symbols, op: Op) -> Effects {
    let signed = matches!(body.opcode(op), Opcode::SDIV | Opcode::SREM);
    match body.cx().as_splat_int(body.operand(op, 1)) {
        Some(divisor) if !(divisor.is_zero() || signed && divisor.is_all_ones()) => {
            Effects::empty()
        }
        _ => Effects::PARTIAL,
    }
}

fn alloca(body: &Body, _: &Symbols, op: Op) -> Effects {
    // Outgoing arguments are found by their place on the stack.
    if body.flags(op).contains(Flags::INALLOCA) { Effects::all() } else { body.info(op).effects }
}

/// What a set of function attributes leaves a call free to do.
fn allowed_by(cx: &Context, attrs: Dict) -> (Effects, Effects) {
    let (mut allowed, mut imposed) =
        (Effects::all().difference(Effects::PINNED | Effects::ALLOCATE), Effects::empty());
    for entry in cx.entries(attrs).iter().filter(|entry| !entry.quoted) {
        match (entry.key, entry.value) {
            (Name::MEMORY, Attr::Memory(memory)) => {
                allowed -= (Effects::READ | Effects::WRITE) - memory.any_access()
            }
            (Name::READNONE, _) => allowed -= Effects::READ | Effects::WRITE,
            (Name::READONLY, _) => allowed -= Effects::WRITE,
            (Name::WRITEONLY, _) => allowed -= Effects::READ,
            (Name::NOUNWIND, _) => allowed -= Effects::UNWIND,
            (Name::WILLRETURN, _) => allowed -= Effects::DIVERGE,
            (Name::SPECULATABLE, _) => allowed -= Effects::PARTIAL,
            (Name::CONVERGENT | Name::NOMERGE | Name::NODUPLICATE, _) => imposed |= Effects::PINNED,
            (Name::STRICTFP | Name::RETURNS_TWICE, _) => {
                imposed |= Effects::all() - Effects::UNWIND
            }
            (Name::NORETURN, _) => imposed |= Effects::DIVERGE,
            _ => {}
        }
    }
    (allowed, imposed)
}

fn call(body: &Body, symbols: &Symbols, op: Op) -> Effects {
    let Some(call) = body.as_call(symbols, op) else { return Effects::all() };
    let cx = body.cx();
    let (mut effects, mut imposed) = allowed_by(cx, call.props.attrs.function);
    if let Some((symbol, function)) = call.direct {
        let (allowed, more) = allowed_by(cx, function.attrs.function);
        effects &= allowed;
        imposed |= more;
        match symbols.intrinsic(symbol) {
            Some(Intrinsic::Op(_) | Intrinsic::WithOverflow { .. } | Intrinsic::Expect) => {
                effects = Effects::empty()
            }
            Some(
                Intrinsic::Assume
                | Intrinsic::LifetimeStart
                | Intrinsic::LifetimeEnd
                | Intrinsic::NoAliasScopeDecl
                | Intrinsic::Memcpy
                | Intrinsic::Memmove
                | Intrinsic::Memset,
            ) => effects = Effects::READ | Effects::WRITE | Effects::PARTIAL,
            _ => {}
        }
    }
    let has_side_effects = call.inline_asm().is_some_and(|asm| asm.side_effects);
    if has_side_effects || !call.props.bundles.is_empty() || body.flags(op).tail() == Tail::Must {
        imposed |= Effects::all() - Effects::UNWIND;
    }
    if body.result_type(op) == Type::TOKEN {
        imposed |= Effects::PINNED;
    }
    if !effects.contains(Effects::READ | Effects::WRITE | Effects::PARTIAL) {
        imposed |= imposed_by_values(cx, &call);
    }
    effects | imposed
}

/// Attributes of arguments and results can copy memory, promise a new object, or make a call undefined.
fn imposed_by_values(cx: &Context, call: &Call<'_>) -> Effects {
    let declared = call.direct.map(|(_, function)| &function.attrs);
    let mut imposed = Effects::empty();
    for attrs in std::iter::once(&call.props.attrs).chain(declared) {
        if cx.has_attr(attrs.result, Name::NOALIAS) {
            imposed |= Effects::ALLOCATE;
        }
        for entry in attrs.params.iter().chain([&attrs.result]).flat_map(|&dict| cx.entries(dict)) {
            imposed |= match entry.key {
                Name::BYVAL | Name::INALLOCA | Name::PREALLOCATED => {
                    Effects::READ | Effects::PARTIAL
                }
                Name::IMMARG => Effects::empty(),
                _ => Effects::PARTIAL,
            };
        }
    }
    imposed
}

impl Body {
    /// What an op may do, with what the ops in its regions may.
    #[inline]
    pub fn effects(&self, symbols: &Symbols, op: Op) -> Effects {
        let own = self.own_effects(symbols, op);
        if !self.has_traits(op, Traits::NESTED_EFFECTS) {
            return own;
        }
        self.nested_effects(symbols, op, own)
    }

    /// What an op may do, apart from running its regions.
    #[inline]
    pub fn own_effects(&self, symbols: &Symbols, op: Op) -> Effects {
        let info = self.info(op);
        info.effects_of.map_or(info.effects, |effects_of| effects_of(self, symbols, op))
    }

    fn nested_effects(&self, symbols: &Symbols, op: Op, mut effects: Effects) -> Effects {
        // MLIR lets a structured loop that does nothing be taken to end, as `mustprogress` does.
        let mut open_ended = Effects::empty();
        let mut set_aside = |op, own: Effects| match self.opcode(op) {
            Opcode::SCF_WHILE => {
                open_ended = Effects::DIVERGE;
                own - Effects::DIVERGE
            }
            _ => own,
        };
        effects = set_aside(op, effects);
        let mut pending = SmallVec::<[Op; 8]>::from_elem(op, 1);
        while let Some(outer) = pending.pop() {
            for &region in self.regions(outer) {
                // Branches between blocks may form a loop that never ends.
                if self.blocks(region).nth(1).is_some() {
                    effects |= Effects::DIVERGE;
                }
                for inner in self.blocks(region).flat_map(|block| self.ops(block)) {
                    let is_terminator = self.has_traits(inner, Traits::TERMINATOR);
                    let own = set_aside(inner, self.own_effects(symbols, inner));
                    effects |= if is_terminator { own - Effects::PINNED } else { own };
                    if self.has_traits(inner, Traits::NESTED_EFFECTS) {
                        pending.push(inner);
                    }
                }
            }
        }
        if effects.contains(Effects::WRITE) { effects | open_ended } else { effects }
    }

    /// Whether an op can be erased as it stands: no result is used, and it does nothing else.
    #[inline]
    pub fn is_dead(&self, symbols: &Symbols, op: Op) -> bool {
        self.has_no_uses(op)
            && !self.has_traits(op, Traits::TERMINATOR)
            && self.effects(symbols, op).is_removable()
    }
}
