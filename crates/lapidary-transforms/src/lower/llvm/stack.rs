//! Stack slots. One of a fixed size moves to the entry block wherever no program can tell, so that
//! a loop does not grow the stack and promotion to registers finds the slot.

use lapidary_ir::dialects::MemRefAccess;
use lapidary_ir::{Block, Body, Diagnostic, Op, Opcode, Point, Table, Type, Value};

use super::function::{Translator, has_inlined_region};
use super::runtime::Behaviour;

/// The most bytes that move from a path that may not be taken, or from a scope, into every frame.
const MAX_HOISTED_BYTES: u64 = 1 << 16;

/// How many uses are followed to show that a slot is gone by the next iteration.
const MAX_USES: usize = 256;

pub(super) struct Frame {
    entry: Block,
    last_slot: Option<Op>,
    /// The old blocks that may run more than once in a call.
    repeats: Table<Block, bool>,
}

impl Frame {
    /// Every cycle through a block has an edge that leads back over it, in any order of blocks.
    pub fn new(old: &Body, entry: Block) -> Self {
        let blocks = old.all_blocks();
        let mut positions: Table<Block, usize> = Table::default();
        blocks.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
        let mut repeats: Table<Block, bool> = Table::default();
        let mut earliest_target = usize::MAX;
        for (position, &block) in blocks.iter().enumerate().rev() {
            let targets = old.successors(block).map(|target| positions[target]);
            earliest_target = targets.fold(earliest_target, usize::min);
            repeats[block] = earliest_target <= position;
        }
        for &block in &blocks {
            if let Some(parent) = old.region_parent(old.region_of(block)) {
                let retries = old.opcode(parent) == Opcode::MEMREF_GENERIC_ATOMIC_RMW;
                repeats[block] |= retries || repeats[old.block_of(parent)];
            }
        }
        Self { entry, last_slot: None, repeats }
    }
}

/// Whether only the latest memref from `source`'s op can ever be reached: it and its views are
/// neither stored nor passed to a block or a function.
fn stays_local(body: &Body, source: Value) -> bool {
    let (mut pending, mut budget) = (vec![source], MAX_USES);
    while let Some(memref) = pending.pop() {
        for user in body.users(memref) {
            let stores = MemRefAccess::of(body, user).is_some_and(|to| to.stored == Some(memref));
            let is_memref_op = body.info(user).name.starts_with("memref.");
            let leaks = matches!(
                body.opcode(user),
                Opcode::MEMREF_ALLOCA_SCOPE_RETURN
                    | Opcode::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX
            );
            if budget == 0 || stores || leaks || !is_memref_op {
                return false;
            }
            budget -= 1;
            let views =
                body.results(user).filter(|&view| body.cx().as_memref(body.ty(view)).is_some());
            pending.extend(views.filter(|_| !has_inlined_region(body.opcode(user))));
        }
    }
    true
}

impl Translator<'_> {
    /// Reserves stack for `count` elements, for the old memref `owner` or else for one op alone.
    pub fn slot(
        &mut self,
        owner: Option<Value>,
        element: Type,
        count: Value,
        align: Option<u64>,
    ) -> Value {
        let sizes = self.cx.layout(element).zip(self.cx.as_u64(count));
        let bytes = sizes.and_then(|(layout, count)| layout.size.checked_mul(count));
        let repeats =
            |owner| self.old.defining_block(owner).is_none_or(|at| self.frame.repeats[at]);
        let hoists = bytes.is_some_and(|bytes| bytes <= MAX_HOISTED_BYTES)
            && owner.is_none_or(|owner| !repeats(owner) || stays_local(self.old, owner));
        if !hoists {
            return self.b.alloca(element, count, align);
        }
        let among_slots = self.frame.last_slot.map_or(Point::Start(self.frame.entry), Point::After);
        let here = std::mem::replace(&mut self.b.at, among_slots);
        let slot = self.b.alloca(element, count, align);
        (self.b.at, self.frame.last_slot) = (here, self.b.body.defining_op(slot));
        slot
    }

    pub fn stack_scope(&mut self, op: Op) -> Result<(), Diagnostic> {
        let top = self.b.call_named("llvm.stacksave.p0", Behaviour::Returns, Type::PTR, &[]);
        self.inline_region(op)?;
        self.b.call_named("llvm.stackrestore.p0", Behaviour::Returns, Type::VOID, &[top]);
        Ok(())
    }
}
