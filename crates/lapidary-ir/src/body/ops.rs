//! Making, reading, changing and erasing ops.

use super::uses::Owner;
use super::{
    Body, Def, ExtraData, Op, OpData, OpSource, Point, Position, Region, RegionData, Span, Use,
};
use crate::{Dict, Flags, Handle, Md, OpInfo, Opcode, Props, Traits, Type, Value};

/// The description of an op to insert.
#[derive(Clone, Copy, Debug)]
pub struct NewOp<'a> {
    /// Its kind.
    pub opcode: Opcode,
    /// The type of its first result, or [`Type::VOID`].
    pub ty: Type,
    /// Its operands.
    pub operands: &'a [Value],
    /// Its flags.
    pub flags: Flags,
    /// Its properties.
    pub props: Props,
    /// Its metadata attachments, or MLIR's discardable attributes.
    pub notes: Dict,
    /// Its place in the source program.
    pub location: Option<Md>,
    /// Its offset in the input text.
    #[doc(hidden)]
    pub origin: Option<u32>,
}

impl<'a> NewOp<'a> {
    /// An op with nothing else stated.
    #[inline]
    pub fn new(opcode: Opcode, ty: Type, operands: &'a [Value]) -> Self {
        let (flags, props, notes) = (Flags::NONE, Props::NONE, Dict::EMPTY);
        Self { opcode, ty, operands, flags, props, notes, location: None, origin: None }
    }

    /// This op with flags.
    #[inline]
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// This op with properties.
    #[inline]
    pub fn props(self, props: Props) -> Self {
        Self { props, ..self }
    }

    /// This op at the place of `other` in the source program and in the input.
    #[inline]
    pub fn located_like(self, body: &Body, other: Op) -> Self {
        Self { location: body.location(other), origin: body.origin(other), ..self }
    }
}

impl Body {
    /// Adds an op. Edges, regions and further results are added to it afterwards.
    #[inline]
    pub fn insert(&mut self, at: Point, new: NewOp<'_>) -> Op {
        let NewOp { opcode, ty, operands, flags, props, notes, location, origin } = new;
        let (first_use, extra, span) = (None, None, Span::default());
        let op = self.ops.push(OpData {
            opcode,
            flags,
            ty,
            first_use,
            operands: span,
            props,
            notes,
            extra,
        });
        self.positions.push(Position::default());
        let origin = origin.map_or(0, |offset| offset.wrapping_add(1));
        self.sources.push(OpSource { name: None, location, origin, records: None });
        self.ops[op].operands = self.allocate_slots(Owner::op(op), operands, operands.len());
        self.place(op, at);
        self.live_ops += 1;
        op
    }

    /// Adds an op and returns its result.
    #[inline]
    pub fn insert_value(&mut self, at: Point, new: NewOp<'_>) -> Value {
        Value::first_result(self.insert(at, new))
    }

    /// The description of an op, from which a like one can be made.
    #[inline]
    pub fn describe(&self, op: Op) -> NewOp<'_> {
        let OpData { opcode, flags, ty, props, notes, .. } = self.ops[op];
        let (location, origin) = (self.location(op), self.origin(op));
        NewOp { opcode, ty, operands: self.operands(op), flags, props, notes, location, origin }
    }

    /// The kind of an op.
    #[inline]
    pub fn opcode(&self, op: Op) -> Opcode {
        self.ops[op].opcode
    }

    /// What the registry says of an op's kind.
    #[inline]
    pub fn info(&self, op: Op) -> &OpInfo {
        self.cx.registry().info(self.opcode(op))
    }

    /// Whether an op's kind has all of `traits`.
    #[inline]
    pub fn has_traits(&self, op: Op, traits: Traits) -> bool {
        self.info(op).traits.contains(traits)
    }

    /// The flags of an op.
    #[inline]
    pub fn flags(&self, op: Op) -> Flags {
        self.ops[op].flags
    }

    /// The properties of an op.
    #[inline]
    pub fn props(&self, op: Op) -> Props {
        self.ops[op].props
    }

    /// The metadata attachments of an op, or MLIR's discardable attributes.
    #[inline]
    pub fn notes(&self, op: Op) -> Dict {
        self.ops[op].notes
    }

    /// The place of an op in the source program.
    #[inline]
    pub fn location(&self, op: Op) -> Option<Md> {
        self.sources[op].location
    }

    /// The offset in the input text of an op, or of the one that it was derived from.
    #[inline]
    pub fn origin(&self, op: Op) -> Option<u32> {
        self.sources[op].origin.checked_sub(1)
    }

    /// The operands of an op, without the arguments on its edges.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.slots.values[self.ops[op].operands.range()]
    }

    /// One operand.
    #[inline]
    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.operands(op)[index]
    }

    /// The operands of an op, then the arguments on its edges.
    #[inline]
    pub fn inputs(&self, op: Op) -> impl Iterator<Item = Value> + '_ {
        let on_edges = self.edges(op).iter().flat_map(|&edge| self.edge_args(edge));
        self.operands(op).iter().chain(on_edges).copied()
    }

    /// The type of an op's first result, or [`Type::VOID`].
    #[inline]
    pub fn result_type(&self, op: Op) -> Type {
        self.ops[op].ty
    }

    /// The first result. For an op without one it is a value of type `void` that is never used.
    #[inline]
    pub fn result(&self, op: Op) -> Value {
        Value::first_result(op)
    }

    /// Every result.
    #[inline]
    pub fn results(&self, op: Op) -> impl Iterator<Item = Value> + '_ {
        let first = (self.ops[op].ty != Type::VOID).then(|| self.result(op));
        first.into_iter().chain(self.further_results(op).iter().copied())
    }

    /// The results after the first.
    #[inline]
    pub fn further_results(&self, op: Op) -> &[Value] {
        self.extra(op).map_or(&[], |extra| &extra.further_results)
    }

    /// Whether no result of an op is used.
    #[inline]
    pub fn has_no_uses(&self, op: Op) -> bool {
        self.ops[op].first_use.is_none()
            && self.further_results(op).iter().all(|&result| self.is_unused(result))
    }

    /// The regions of an op.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.extra(op).map_or(&[], |extra| &extra.regions)
    }

    #[inline]
    pub(super) fn extra(&self, op: Op) -> Option<&ExtraData> {
        self.ops[op].extra.map(|extra| &self.extras[extra])
    }

    pub(super) fn extra_mut(&mut self, op: Op) -> &mut ExtraData {
        let extra =
            *self.ops[op].extra.get_or_insert_with(|| self.extras.push(ExtraData::default()));
        &mut self.extras[extra]
    }

    /// Appends a result to an op.
    pub fn add_result(&mut self, op: Op, ty: Type) -> Value {
        self.record.touched(op);
        if self.ops[op].ty == Type::VOID {
            self.ops[op].ty = ty;
            return self.result(op);
        }
        let result = self.new_local(ty, Def::Result(op, self.further_results(op).len() as u32 + 1));
        self.extra_mut(op).further_results.push(result);
        result
    }

    /// Removes the results of an op that `doomed` picks. Their remaining uses become poison.
    ///
    /// If the first goes, the value that named it names the first that stays.
    pub fn remove_results(&mut self, op: Op, doomed: impl Fn(Value) -> bool) {
        let (gone, kept): (Vec<Value>, Vec<Value>) = self.results(op).partition(|&it| doomed(it));
        if gone.is_empty() {
            return;
        }
        for result in gone {
            self.abandon(result);
            self.set_def(result, Def::Missing);
        }
        let first = self.result(op);
        self.ops[op].ty = kept.first().map_or(Type::VOID, |&heir| self.ty(heir));
        self.sources[op].name = kept.first().and_then(|&heir| self.value_name(heir));
        self.extra_mut(op).further_results = kept.iter().skip(1).copied().collect();
        for (index, &result) in kept.iter().enumerate() {
            if index == 0 {
                self.replace_all_uses(result, first);
            }
            self.set_def(
                result,
                if index == 0 { Def::Missing } else { Def::Result(op, index as u32) },
            );
        }
        self.record.touched(op);
    }

    /// Exchanges two regions of an op.
    pub fn swap_regions(&mut self, op: Op, first: usize, second: usize) {
        self.extra_mut(op).regions.swap(first, second);
        self.record.edited_cfg();
    }

    /// Appends a region without blocks to an op.
    pub fn add_region(&mut self, op: Op) -> Region {
        let region = self.regions.push(RegionData { parent: Some(op), ..RegionData::default() });
        self.extra_mut(op).regions.push(region);
        self.record.edited_cfg();
        region
    }

    /// Changes one operand.
    #[inline]
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let span = self.ops[op].operands;
        assert!(index < span.len as usize, "the op has no operand {index}");
        self.set_use(Use::from_index(span.start as usize + index), value);
    }

    /// Changes all the operands, and perhaps their number.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        if self.operands(op) != values {
            self.ops[op].operands = self.refill_slots(Owner::op(op), self.ops[op].operands, values);
            self.record.touched(op);
        }
    }

    /// Changes the kind of an op, keeping all else.
    pub fn set_opcode(&mut self, op: Op, opcode: Opcode) {
        if self.record.assign(&mut self.ops[op].opcode, opcode) {
            self.record.touched(op);
        }
    }

    /// Changes the flags of an op.
    #[inline]
    pub fn set_flags(&mut self, op: Op, flags: Flags) {
        if self.record.assign(&mut self.ops[op].flags, flags) {
            self.record.touched(op);
        }
    }

    /// Changes the properties of an op.
    pub fn set_props(&mut self, op: Op, props: Props) {
        if self.record.assign(&mut self.ops[op].props, props) {
            self.record.touched(op);
        }
    }

    /// Changes the metadata attachments of an op.
    #[inline]
    pub fn set_notes(&mut self, op: Op, notes: Dict) {
        self.record.assign(&mut self.ops[op].notes, notes);
    }

    /// Changes the place of an op in the source program.
    #[inline]
    pub fn set_location(&mut self, op: Op, location: Option<Md>) {
        self.record.assign(&mut self.sources[op].location, location);
    }

    /// Whether an op has not been erased.
    #[inline]
    pub fn is_live(&self, op: Op) -> bool {
        self.positions[op].block.is_some()
    }

    /// Erases an op with its edges and regions. Remaining uses of its results become poison.
    pub fn erase(&mut self, op: Op) {
        if !self.regions(op).is_empty() {
            let nested: Vec<_> =
                self.regions(op).iter().flat_map(|&r| self.blocks_within(r)).collect();
            // Innermost first, so that no erasure finds regions that are still filled.
            nested.into_iter().rev().for_each(|block| self.erase_block(block));
        }
        self.unplace(op);
        let operands = std::mem::take(&mut self.ops[op].operands);
        self.release_slots(operands);
        if self.ops[op].extra.is_some() {
            while let Some(last) = self.edges(op).len().checked_sub(1) {
                self.remove_edge(op, last);
            }
            for result in self.extra_mut(op).further_results.clone() {
                self.abandon(result);
            }
        }
        self.abandon(self.result(op));
        self.live_ops -= 1;
    }

    /// Replaces the first result of an op with `value`, and erases the op.
    #[inline]
    pub fn replace_op(&mut self, op: Op, value: Value) {
        self.replace_all_uses(self.result(op), value);
        self.erase(op);
    }
}
