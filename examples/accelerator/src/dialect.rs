//! The machine's own ops, and what the standard passes need to know of them.
//!
//! Arithmetic needs none: `fadd` is `fadd`. A *size* is an `i64` that is fixed when the kernel is
//! launched, such as a count or a stride.

use lapidary::ir::{
    Access, Accesses, Body, CarriesValues, Context, Effects, Op, OpInfo, Opcode, RegionFlow,
    Registry, Symbols, Traits, Transfer, Transfers, Type, Views,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accel {
    /// `(integer)`: an argument as a size. It traps if that is out of range.
    Argument,
    /// `(a, b, c)`: the size `a * b + c`.
    Size,
    /// `(count, step, carried...)`: runs its region `count / step` times, rounded up. The region
    /// takes a counter from 0, and the carried values.
    Loop,
    /// `(size, carried...)`: runs its region once if the size is positive.
    When,
    /// `(carried...)`: ends either region.
    End,
    /// `(base, offset, counter, stride, counter, stride...)`: what an address generator gives.
    Address,
    /// `(address, displacement)`.
    Load,
    /// `(address, displacement, value)`.
    Store,
}

const NONE: Traits = Traits::empty();

const OPS: [(Accel, &str, Traits, Effects); 8] = [
    (Accel::Argument, "accel.argument", NONE, Effects::DIVERGE),
    (Accel::Size, "accel.size", NONE, Effects::empty()),
    (Accel::Loop, "accel.loop", Traits::NESTED_EFFECTS, Effects::empty()),
    (Accel::When, "accel.when", Traits::NESTED_EFFECTS, Effects::empty()),
    (Accel::End, "accel.end", Traits::TERMINATOR, Effects::empty()),
    (Accel::Address, "accel.address", NONE, Effects::empty()),
    (Accel::Load, "accel.load", NONE, Effects::READ.union(Effects::PARTIAL)),
    (Accel::Store, "accel.store", NONE, Effects::WRITE.union(Effects::PARTIAL)),
];

impl Accel {
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        body.cx().registry().interface().get(body.opcode(op)).copied()
    }

    pub fn opcode(self, cx: &Context) -> Opcode {
        cx.registry().opcode(OPS[self as usize].1).expect("the dialect is registered")
    }
}

pub fn register(registry: &mut Registry) {
    for (kind, name, traits, effects) in OPS {
        let info = OpInfo { traits, effects, verify: Some(verify), ..OpInfo::new(name) };
        let opcode = registry.add_op(info);
        registry.attach(opcode, kind);
        match kind {
            Accel::Address => registry.attach(opcode, Views),
            Accel::Load | Accel::Store => registry.attach(opcode, Accesses(access)),
            Accel::Loop | Accel::When => {
                registry.attach(opcode, FLOW);
                registry.attach(opcode, CarriesValues { into_regions: true, prepare: |_, _| {} });
            }
            Accel::Argument | Accel::Size | Accel::End => {}
        }
    }
}

fn access(body: &Body, op: Op) -> Option<Access<'_>> {
    let stored = body.operands(op).get(2).copied();
    let ty = stored.map_or(body.result_type(op), |value| body.ty(value));
    let offset = body.cx().as_u64(body.operand(op, 1));
    Some(Access { base: body.operand(op, 0), indices: &[], offset, ty, stored })
}

const FLOW: RegionFlow = RegionFlow {
    transfers,
    taken: |_, _, _, _| None,
    most_runs: |body, op, _, _| (Accel::of(body, op) == Some(Accel::When)).then_some(1),
};

/// The carried values go into the region, or else out as the results.
fn transfers(body: &Body, op: Op, from: Op) -> Transfers {
    let (end, repeats) = (body.operands(from).len(), Accel::of(body, op) == Some(Accel::Loop));
    let passed = end.saturating_sub(body.results(op).count())..end;
    let to = |to, first_receiver| Transfer { to, passed: passed.clone(), first_receiver };
    let inward = to(body.regions(op).first().copied(), usize::from(repeats));
    (repeats || from == op).then_some(inward).into_iter().chain([to(None, 0)]).collect()
}

fn verify(body: &Body, _: &Symbols, op: Op) -> Result<(), String> {
    const SIZE: Type = Type::I64;
    let types = |values: &[_]| Vec::from_iter(values.iter().map(|&value| body.ty(value)));
    let results = |op| types(&Vec::from_iter(body.results(op)));
    let args = || body.region_entry(op, 0).map(|entry| types(body.block_args(entry)));
    let is_valid = match (Accel::of(body, op), &types(body.operands(op))[..], &results(op)[..]) {
        (Some(Accel::Argument), [Type::I32 | Type::I64], [SIZE])
        | (Some(Accel::Size), [SIZE, SIZE, SIZE], [SIZE])
        | (Some(Accel::Load), [Type::PTR, SIZE], [Type::F32 | Type::F64])
        | (Some(Accel::Store), [Type::PTR, SIZE, Type::F32 | Type::F64], []) => true,
        (Some(Accel::Address), [Type::PTR, sizes @ ..], [Type::PTR]) => {
            sizes.len() % 2 == 1 && sizes.iter().all(|&ty| ty == SIZE)
        }
        (Some(Accel::Loop), [SIZE, SIZE, carried @ ..], results) => {
            carried == results && args() == Some([&[SIZE], carried].concat())
        }
        (Some(Accel::When), [SIZE, carried @ ..], results) => {
            carried == results && args().as_deref() == Some(carried)
        }
        (Some(Accel::End), carried, []) => {
            body.parent_op(op).is_some_and(|it| results(it) == carried)
        }
        _ => false,
    };
    is_valid.then_some(()).ok_or_else(|| "its operands, results or region do not fit".to_owned())
}
