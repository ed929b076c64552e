//! Makes room for new loops beside the old ones. Values leave both through stack slots, which `sroa`
//! then promotes.

use lapidary_analysis::{LoopHints, underlying_object};
use lapidary_ir::{
    Attr, Block, Body, Intrinsic, Name, NamedAttr, NewOp, Op, Opcode, Point, Symbols, Type, Value,
};
use lapidary_transforms::edit::cfg::{append_jump, split_edge};
use lapidary_transforms::edit::intrinsics::Aligned;

use super::emit::write_test;
use super::{FALLBACK_HINT, Last};
use crate::codegen::code::Code;
use crate::detect::{Region, Stretch};
use crate::program::Program;
use crate::unit::Versioned;
use crate::{ScopContext, ScopUnit};

impl ScopUnit {
    /// Puts the entry test before the old loops, and makes room for new ones. The test also fails
    /// unless the program pays. After an error the body is as it was.
    pub(crate) fn version(
        &mut self,
        cx: &mut ScopContext,
        program: &Program,
    ) -> Result<Versioned, String> {
        let (symbols, Region::Blocks(region)) = (cx.symbols(), &self.region) else {
            return Err("it has no blocks".to_owned());
        };
        let escaping = region.uses_after(&self.body);
        if escaping.iter().any(|it| self.body.cx().layout(self.body.ty(it.0)).is_none()) {
            return Err("a value without a size is used after it".to_owned());
        }
        let mut body = self.body.take();
        erase_lifetimes(&mut body, symbols, region);
        mark_loops(&mut body, region, program.leaves_tiny);
        let mut branch = body.edge_op(region.entries[0]);
        if body.edges(branch).len() > region.entries.len() || body.opcode(branch) == Opcode::INVOKE
        {
            let block = split_edge(&mut body, region.entries[0]);
            branch = body.last_op(block).unwrap_or(branch);
        }
        let head = body.block_of(branch);
        let (fallback, rejoin) = (body.insert_block_after(head), body.insert_block_after(head));
        body.move_op(branch, Point::End(fallback));
        let end = append_jump(&mut body, head, self.anchor, rejoin, &[]);
        let mut code = Code::before(body, symbols, branch);
        if self.entry.aborts {
            code.call("abort", Type::VOID, &[]);
        }
        code.go_before(end);
        let (_, invariants) =
            write_test(&mut code, &self.entry, program.pays_if.as_ref(), Some(fallback));

        let (mut results, mut passed) = (Vec::new(), Vec::new());
        for ((value, users), &last) in std::iter::zip(escaping, &self.entry.escaping) {
            let slot = code.slots(code.body.ty(value), 1);
            demote(&mut code, value, &users, slot);
            code.end = end;
            match last {
                Last::Scalar(scalar) => results.push((scalar, slot.address)),
                Last::Invariant(id) => code.store(invariants[id.0], slot),
            }
        }
        code.end = code.body.insert(
            Point::End(rejoin),
            NewOp::new(Opcode::JUMP, Type::VOID, &[]).located_like(&code.body, end),
        );
        for &scalar in &self.entry.results {
            let ty = self.scop()[scalar].element;
            let slot = code.slots(ty, 1);
            passed.push(code.load(ty, slot));
            results.push((scalar, slot.address));
        }
        code.body.add_edge(code.end, region.exit, &passed);
        self.body = code.body;
        Ok(Versioned { end, invariants, fallback, results })
    }
}

/// Stores a value where it is defined, and has some users load it.
fn demote(code: &mut Code, value: Value, users: &[Op], slot: Aligned) {
    let body = &code.body;
    let next = body
        .defining_op(value)
        .map_or_else(|| body.first_op(body.defining_block(value)?), |op| body.next_op(op));
    code.end = next.expect("the blocks of a region end in branches");
    code.store(value, slot);
    for &user in users {
        let uses: Vec<_> =
            code.body.input_slots(user).filter(|&it| code.body.used_value(it) == value).collect();
        if !uses.is_empty() {
            code.end = user;
            let loaded = code.load(code.body.ty(value), slot);
            uses.into_iter().for_each(|it| code.body.set_use(it, loaded));
        }
    }
}

/// The new loops have no lifetime markers, so a slot that has any in the region must lose them all.
fn erase_lifetimes(body: &mut Body, symbols: &Symbols, region: &Stretch) {
    let marked = |op| {
        let is_marker = matches!(
            body.intrinsic(symbols, op)?,
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd
        );
        Some(underlying_object(body, *body.operands(op).last().filter(|_| is_marker)?))
    };
    let slots: Vec<Value> =
        region.blocks.iter().flat_map(|&it| body.ops(it)).filter_map(marked).collect();
    if !slots.is_empty() {
        let markers: Vec<Op> =
            body.all_ops().filter(|&op| marked(op).is_some_and(|it| slots.contains(&it))).collect();
        markers.into_iter().for_each(|op| body.erase(op));
    }
}

/// Unrolling loops that are left only tiny sizes would cost more to set up than it saves.
fn mark_loops(body: &mut Body, region: &Stretch, are_tiny: bool) {
    let mut added = vec![(FALLBACK_HINT, None)];
    added.extend(are_tiny.then_some(("unroll.runtime.disable", None)));
    for (position, &block) in region.blocks.iter().enumerate() {
        let is_earlier = |next: Block| region.blocks[..=position].contains(&next);
        let Some(latch) = body.last_op(block).filter(|_| body.successors(block).any(is_earlier))
        else {
            continue;
        };
        let cx = body.cx();
        let hints = LoopHints::on(body, latch).edited(cx, &[], &added);
        let notes = hints.0.map(|it| {
            cx.with_entry(body.notes(latch), NamedAttr::new(Name::LOOP, Attr::Metadata(it)))
        });
        notes.into_iter().for_each(|notes| body.set_notes(latch, notes));
    }
}
