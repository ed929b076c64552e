//! SSA construction: replaces the reads of stack slots by the values last written.
//!
//! Blocks get arguments where a variable's values meet. One walk down the dominator tree then
//! renames all variables together.

use lapidary_analysis::slot_size;
use lapidary_ir::{
    Accesses, AllocatesSlot, Block, Body, DebugKind, DebugRecordData, DomTree, Intrinsic, Op,
    Point, Spelling, Symbols, Table, Type, Value,
};
use lapidary_pass::PassContext;
use smallvec::SmallVec;

use super::joins::{Joins, place_joins};
use super::nested;
use crate::edit::obstacles::is_unknown_branch;
use crate::edit::place::top_of;

/// Promoting a slot that held the address of another frees that one. This bounds such chains.
pub(super) const MAX_ROUNDS: usize = 16;

/// The ops that allocate slots of a fixed size.
///
/// There are none where an op that we do not know branches, since it can pass no new argument.
pub(super) fn slots(body: &Body) -> Vec<Op> {
    if body.spelling() == Spelling::Mlir && body.all_ops().any(|op| is_unknown_branch(body, op)) {
        return Vec::new();
    }
    let allocates = body.cx().registry().interface::<AllocatesSlot>();
    body.all_ops()
        .filter(|&op| allocates.get(body.opcode(op)).is_some_and(|slot| slot.0(body, op).is_some()))
        .collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
    /// The slot is allocated, or its lifetime starts or ends.
    Reset,
}

/// A slot that can live in SSA values.
#[derive(Clone)]
pub(super) struct Variable {
    pub(super) slot: Op,
    /// The one type of its accesses, if it has any.
    pub(super) ty: Option<Type>,
    pub(super) touches: Vec<(Op, Touch)>,
}

impl Variable {
    /// Views a slot as a variable, if it is only ever read and written at its start, at one type.
    pub(super) fn of(body: &Body, symbols: &Symbols, slot: Op) -> Option<Self> {
        let (address, accesses) = (body.result(slot), body.cx().registry().interface::<Accesses>());
        let mut variable = Self { slot, ty: None, touches: Vec::new() };
        for user in body.users(address) {
            let touch = match accesses.get(body.opcode(user)) {
                Some(access) => {
                    let access = access.0(body, user)
                        .filter(|access| access.base == address && access.offset == Some(0))?;
                    if access.stored == Some(address)
                        || *variable.ty.get_or_insert(access.ty) != access.ty
                    {
                        return None;
                    }
                    if access.stored.is_some() { Touch::Write } else { Touch::Read }
                }
                None => matches!(
                    body.intrinsic(symbols, user)?,
                    Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd
                )
                .then_some(Touch::Reset)?,
            };
            if body.has_nested_regions() && !nested::can_reach(body, slot, user, touch) {
                return None;
            }
            variable.touches.push((user, touch));
        }
        if !body.is_entry(body.block_of(slot)) {
            variable.touches.push((slot, Touch::Reset));
        }
        Some(variable)
    }

    /// Views each element of an indexed slot as a variable, if all subscripts are constant.
    pub(super) fn elements_of(body: &Body, slot: Op) -> Option<Vec<Self>> {
        let (object, accesses) = (body.result(slot), body.cx().registry().interface::<Accesses>());
        let mut elements = std::collections::BTreeMap::new();
        for user in body.users(object) {
            let access = accesses.get(body.opcode(user))?.0(body, user)?;
            let touch = if access.stored.is_some() { Touch::Write } else { Touch::Read };
            let blank = || Self { slot, ty: Some(access.ty), touches: vec![(slot, Touch::Reset)] };
            let element = elements.entry(access.offset?).or_insert_with(blank);
            element.touches.push((user, touch));
            if access.base != object
                || access.stored == Some(object)
                || element.ty != Some(access.ty)
                || !nested::can_reach(body, slot, user, touch)
            {
                return None;
            }
        }
        Some(elements.into_values().collect())
    }

    /// What the slot holds before it is written.
    fn initial(&self, body: &Body) -> Value {
        let ty = self.ty.unwrap_or(Type::I8);
        if body.spelling() == Spelling::Llvm { body.cx().undef(ty) } else { body.cx().poison(ty) }
    }

    /// The source variables that live in the slot, as records that give them a value.
    fn take_declarations(&self, body: &mut Body) -> SmallVec<[DebugRecordData; 1]> {
        let records: SmallVec<[_; 2]> = body.debug_users(body.result(self.slot)).collect();
        let mut declared = SmallVec::new();
        for record in records {
            let (cx, data) = (body.cx(), body.debug_record(record));
            if data.kind != DebugKind::Declare {
                continue;
            }
            let fills_slot = self.ty.and_then(|ty| cx.layout(ty)).map(|layout| layout.size)
                == slot_size(body, self.slot);
            if fills_slot
                && data
                    .expression
                    .is_some_and(|expression| cx.split_fragment(expression).0.is_empty())
            {
                declared.push(DebugRecordData { kind: DebugKind::Value, ..data });
            }
            body.erase_debug_record(record);
        }
        declared
    }
}

/// The value of each variable at the place that the walk has reached.
struct Renamer {
    current: Vec<Value>,
    /// What to restore on the way back up the tree.
    undo: Vec<(u32, Value)>,
    declarations: Vec<SmallVec<[DebugRecordData; 1]>>,
}

impl Renamer {
    fn assign(&mut self, variable: u32, value: Value) {
        self.undo.push((variable, std::mem::replace(&mut self.current[variable as usize], value)));
    }

    fn tell_debugger(&self, body: &mut Body, at: Point, variable: u32) {
        for &data in self.declarations.get(variable as usize).into_iter().flatten() {
            body.add_debug_record(at, data, &[self.current[variable as usize]]);
        }
    }
}

/// Replaces the variables' slots by SSA values. Returns whether there were any.
pub(super) fn promote(body: &mut Body, cx: &mut PassContext, variables: &[Variable]) -> bool {
    if variables.is_empty() {
        return false;
    }
    let by_region = body.has_nested_regions().then(|| nested::split(body, variables));
    let variables = by_region.as_deref().unwrap_or(variables);
    let dominators = cx.analysis::<DomTree>(body);
    let joins = place_joins(body, cx, &dominators, variables);
    let initial: Vec<Value> = variables.iter().map(|variable| variable.initial(body)).collect();
    let mut touches: Table<Op, Option<(u32, Touch)>> = Table::with_len(body.op_capacity());
    for (index, variable) in (0..).zip(variables) {
        variable.touches.iter().for_each(|&(op, touch)| touches[op] = Some((index, touch)));
    }
    for &block in dominators.preorder() {
        for &index in &joins[block] {
            let arg = body.add_block_arg(block, body.ty(initial[index as usize]));
            body.set_value_name(arg, body.value_name(body.result(variables[index as usize].slot)));
        }
    }
    let declarations = match body.has_debug_records() {
        true => variables.iter().map(|variable| variable.take_declarations(body)).collect(),
        false => Vec::new(),
    };

    let accesses = cx.ir().registry().interface::<Accesses>();
    let mut renamer = Renamer { current: initial.clone(), undo: Vec::new(), declarations };
    let mut undo_marks: Vec<usize> = Vec::new();
    for &block in dominators.preorder() {
        let depth = dominators.depth(block) as usize;
        if let Some(&mark) = undo_marks.get(depth) {
            renamer
                .undo
                .drain(mark..)
                .rev()
                .for_each(|(index, value)| renamer.current[index as usize] = value);
            undo_marks.truncate(depth);
        }
        undo_marks.push(renamer.undo.len());
        let first_new = body.block_args(block).len() - joins[block].len();
        for (position, &index) in (first_new..).zip(&joins[block]) {
            renamer.assign(index, body.block_args(block)[position]);
            if let Some(at) = first_place(body, block) {
                renamer.tell_debugger(body, at, index);
            }
        }
        let mut next = body.first_op(block);
        while let Some(op) = next {
            next = body.next_op(op);
            match touches[op] {
                None => {}
                Some((index, Touch::Read)) => body.replace_op(op, renamer.current[index as usize]),
                Some((index, Touch::Reset)) => renamer.assign(index, initial[index as usize]),
                Some((index, Touch::Write)) => {
                    let stored =
                        accesses.get(body.opcode(op)).and_then(|access| access.0(body, op)?.stored);
                    renamer.assign(index, stored.expect("the op was found to write"));
                    renamer.tell_debugger(body, Point::Before(op), index);
                    body.erase(op);
                }
            }
        }
        pass_values(body, block, &joins, &renamer.current);
    }
    for block in body.all_blocks().into_iter().filter(|&block| !dominators.is_reachable(block)) {
        pass_values(body, block, &joins, &initial);
    }
    for variable in variables {
        for op in variable.touches.iter().map(|touch| touch.0).chain([variable.slot]) {
            if body.is_live(op) {
                body.erase(op);
            }
        }
    }
    true
}

/// The first place in a block where a debug record may stand.
fn first_place(body: &Body, block: Block) -> Option<Point> {
    match top_of(body, block) {
        Point::After(pad) if body.next_op(pad).is_none() => None,
        top => Some(top),
    }
}

fn pass_values(body: &mut Body, block: Block, joins: &Joins, values: &[Value]) {
    for position in 0..body.edges_out(block).len() {
        let edge = body.edges_out(block)[position];
        joins[body.target(edge)]
            .iter()
            .for_each(|&index| body.push_edge_arg(edge, values[index as usize]));
    }
}
