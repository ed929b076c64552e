//! What a callee holds, and whether that can stand at a call.

use lapidary_analysis::slot_size;
use lapidary_ir::{
    Body, Call, Flags, Intrinsic, Name, Op, Opcode, Spelling, Symbols, Tail, Target, Traits,
};

/// The most stack that an optional callee may add to its caller's frame.
const MAX_FRAME_BYTES: u64 = 1024;

/// What is learnt from one look at a finished callee.
#[derive(Default)]
pub(super) struct Summary {
    pub(super) cost: u32,
    /// Why it can be inlined nowhere.
    obstacle: Option<&'static str>,
    frame_bytes: u64,
    /// Whether it allocates stack each time it passes some point, and not once on entry.
    pub(super) grows_stack: bool,
    /// Whether it calls anything but intrinsics.
    pub(super) makes_calls: bool,
    has_funclets: bool,
    /// Whether its affine ops rely on standing directly in a function.
    needs_affine_scope: bool,
}

/// Whether an op allocates a slot that belongs in the frame of whichever function it ends up in.
pub(super) fn is_frame_slot(body: &Body, op: Op) -> bool {
    body.opcode(op) == Opcode::ALLOCA
        && body.entry_of(Body::ROOT) == Some(body.block_of(op))
        && body.operand(op, 0).is_const()
        && !body.flags(op).contains(Flags::INALLOCA)
}

impl Summary {
    pub(super) fn of(body: &Body, symbols: &Symbols, target: &dyn Target) -> Self {
        let mut summary = Self::default();
        if body.all_blocks().into_iter().any(|block| body.label(block).is_some()) {
            summary.obstacle = Some("the address of one of its blocks is taken");
        }
        let is_applied =
            |arg| body.users(arg).any(|user| body.opcode(user) == Opcode::AFFINE_APPLY);
        let mut args = body.blocks(Body::ROOT).flat_map(|block| body.block_args(block));
        summary.needs_affine_scope = body.spelling() == Spelling::Mlir
            && args.any(|&arg| body.feeds_affine_index(arg) || is_applied(arg));
        for op in body.all_ops() {
            summary.cost = summary.cost.saturating_add(target.cost(body, symbols, op));
            let opcode = body.opcode(op);
            if is_frame_slot(body, op) {
                summary.frame_bytes =
                    summary.frame_bytes.saturating_add(slot_size(body, op).unwrap_or(0));
            } else if opcode == Opcode::ALLOCA {
                summary.grows_stack = true;
            } else if opcode == Opcode::MEMREF_ALLOCA {
                summary.obstacle = Some("its stack memory would live until its caller returns");
            }
            if body.spelling() == Spelling::Mlir && body.parent_op(op).is_none() {
                summary.needs_affine_scope =
                    summary.needs_affine_scope || body.is_bound_to_scope(op);
                if opcode == Opcode::UNKNOWN && body.next_op(op).is_none() {
                    summary.obstacle = Some("it ends a block with an op that we do not know");
                }
            }
            summary.has_funclets |=
                body.has_traits(op, Traits::EXCEPTION_PAD) && opcode != Opcode::LANDINGPAD;
            let Some(call) = body.as_call(symbols, op) else { continue };
            let intrinsic = body.intrinsic(symbols, op);
            summary.makes_calls |= intrinsic.is_none() && call.inline_asm().is_none();
            summary.obstacle = summary.obstacle.or(match intrinsic {
                Some(Intrinsic::VaStart) => Some("it reads its variable arguments"),
                Some(Intrinsic::FrameBound) => {
                    Some("it calls an intrinsic that is bound to its frame")
                }
                _ if call.has(Name::RETURNS_TWICE) => {
                    Some("it calls a function that returns twice")
                }
                _ if call.has(Name::NODUPLICATE) => {
                    Some("it holds a call that may not be duplicated")
                }
                _ if body.flags(op).tail() == Tail::Must => Some("it holds a musttail call"),
                _ => None,
            });
        }
        summary
    }
}

pub(super) fn check(
    body: &Body,
    symbols: &Symbols,
    op: Op,
    call: &Call<'_>,
    summary: &Summary,
    forced: bool,
) -> Result<(), &'static str> {
    let (callee, function) = call.direct.ok_or("the call is not direct")?;
    let passes = |key| (0..call.args.len()).any(|index| call.arg_attr(index, key).is_some());
    let unwinds_to_funclet = body
        .edges(op)
        .get(1)
        .and_then(|&edge| body.first_op(body.target(edge)))
        .is_some_and(|pad| body.opcode(pad) != Opcode::LANDINGPAD);
    let copies_well = |index| match call.arg_attr(index, Name::BYVAL) {
        Some(lapidary_ir::Attr::Type(ty)) => {
            body.cx().layout(ty).is_some_and(|layout| forced || layout.size <= MAX_FRAME_BYTES)
                && body.cx().address_space(body.ty(call.args[index]))
                    == Some(body.cx().data_layout().alloca_space)
        }
        other => other.is_none(),
    };
    let refusals = [
        (symbols.is_interposable(callee), "the linker may replace it"),
        (call.has(Name::NAKED) || call.has(Name::PRESPLITCOROUTINE), "it has no ordinary frame"),
        (call.props.convention != function.convention, "the call uses another calling convention"),
        (
            summary.needs_affine_scope && body.parent_op(op).is_some(),
            "its affine symbols would be none inside a region",
        ),
        (
            body.is_graph_region(body.region_of(body.block_of(op))),
            "the call is in an unknown region",
        ),
        (function.prologue.is_some(), "it has prologue data"),
        (
            !matches!(body.opcode(op), Opcode::CALL | Opcode::INVOKE),
            "the call is of a kind that cannot be replaced",
        ),
        (body.flags(op).tail() == Tail::Must, "the call is musttail"),
        (!call.props.bundles.is_empty(), "the call has operand bundles"),
        (
            passes(Name::INALLOCA) || passes(Name::PREALLOCATED) || passes(Name::SWIFTERROR),
            "an argument is tied to the call",
        ),
        (!(0..call.args.len()).all(copies_well), "an argument cannot be copied to the stack"),
        (
            body.opcode(op) == Opcode::INVOKE && summary.has_funclets,
            "its funclets would have to unwind to the caller's",
        ),
        (unwinds_to_funclet && summary.makes_calls, "its calls would have to unwind to a funclet"),
        (
            !forced && (summary.grows_stack || summary.frame_bytes > MAX_FRAME_BYTES),
            "it needs too much stack",
        ),
    ];
    summary
        .obstacle
        .or(refusals.iter().find(|refusal| refusal.0).map(|refusal| refusal.1))
        .map_or(Ok(()), Err)
}
