//! What a callee holds, and whether that can stand at a call.

use lapidary_analysis::slot_size;
use lapidary_ir::{
    Body, Call, Flags, Intrinsic, Name, Op, Opcode, Spelling, Symbol, Symbols, Tail, Traits, Type,
};

use super::scopes::Restrictions;

/// The most stack that an optional callee may add to its caller's frame.
const MAX_FRAME_BYTES: u64 = 1024;

/// The intrinsics that run the program's own code or throw, by the start of their names.
const THROWING_INTRINSICS: [&str; 8] = [
    "llvm.coro.resume",
    "llvm.coro.destroy",
    "llvm.coro.await.suspend.",
    "llvm.experimental.gc.statepoint",
    "llvm.experimental.patchpoint",
    "llvm.objc.sync.",
    "llvm.wasm.throw",
    "llvm.wasm.rethrow",
];

/// What is learnt from one look at a finished callee.
#[derive(Default)]
pub(super) struct Summary {
    pub(super) restrictions: Restrictions,
    /// Why it can be inlined nowhere.
    obstacle: Option<&'static str>,
    frame_bytes: u64,
    /// Whether it allocates stack each time it passes some point, and not once on entry.
    pub(super) grows_stack: bool,
    /// Whether it calls anything but intrinsics.
    makes_calls: bool,
    /// Whether one of those calls may pass or return a vector.
    pub(super) passes_vectors: bool,
    has_funclets: bool,
    /// Whether it calls an intrinsic that may throw. Few of those can simply be invoked instead.
    intrinsic_throws: bool,
    /// The type that its landing pads give and its `resume` ops take.
    pub(super) exception_type: Option<Type>,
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

/// Whether an op calls an intrinsic whose name starts with one of `prefixes`.
pub(super) fn calls_one_of(body: &Body, symbols: &Symbols, op: Op, prefixes: &[&str]) -> bool {
    let name = body
        .intrinsic(symbols, op)
        .and_then(|_| symbols.name(body.as_call(symbols, op)?.direct?.0));
    name.is_some_and(|name| {
        prefixes.iter().any(|prefix| body.cx().bytes(name).starts_with(prefix.as_bytes()))
    })
}

/// The type of the exception that an op receives or throws on. A function has only one.
pub(super) fn exception_type(body: &Body, op: Op) -> Option<Type> {
    match body.opcode(op) {
        Opcode::LANDINGPAD => Some(body.result_type(op)),
        Opcode::RESUME => Some(body.ty(body.operand(op, 0))),
        _ => None,
    }
}

impl Summary {
    pub(super) fn of(body: &Body, symbols: &Symbols, function: Symbol) -> Self {
        let mut summary =
            Self { restrictions: Restrictions::of(body, symbols, function), ..Self::default() };
        if body.all_blocks().into_iter().any(|block| body.label(block).is_some()) {
            summary.obstacle = Some("the address of one of its blocks is taken");
        }
        let is_applied =
            |arg| body.users(arg).any(|user| body.opcode(user) == Opcode::AFFINE_APPLY);
        let mut args = body.blocks(Body::ROOT).flat_map(|block| body.block_args(block));
        summary.needs_affine_scope = body.spelling() == Spelling::Mlir
            && args.any(|&arg| body.feeds_affine_index(arg) || is_applied(arg));
        for op in body.all_ops() {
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
            summary.exception_type = summary.exception_type.or(exception_type(body, op));
            let Some(call) = body.as_call(symbols, op) else { continue };
            summary.intrinsic_throws |= calls_one_of(body, symbols, op, &THROWING_INTRINSICS);
            let intrinsic = body.intrinsic(symbols, op);
            summary.makes_calls |= intrinsic.is_none() && call.inline_asm().is_none();
            let is_wide = |ty| body.cx().is_vector(ty) || body.cx().is_aggregate(ty);
            let mut types = call.args.iter().map(|&arg| body.ty(arg)).chain([body.result_type(op)]);
            summary.passes_vectors |= intrinsic.is_none() && types.any(is_wide);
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
        (call.has(Name::RETURNS_TWICE), "it returns twice"),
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
        (
            body.opcode(op) == Opcode::INVOKE && summary.intrinsic_throws,
            "it calls an intrinsic that would have to unwind to the caller's handler",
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
