//! Copying code from one body into another.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{
    ArgInfo, Block, Body, Context, DebugRecordData, Dict, Md, Name, NewOp, Op, Point, Props, Table,
    Type, Value,
};

/// How copied code, and what is attached to it, changes on the way.
pub trait Relabel {
    /// The location of the copy of something that was at `location`.
    fn location(&mut self, location: Option<Md>) -> Option<Md>;
    /// The notes of a copy.
    fn notes(&mut self, notes: Dict) -> Dict;
    /// The copy of a debug record, if it gets one.
    fn record(&mut self, record: DebugRecordData) -> Option<DebugRecordData>;

    /// What is used in place of a value. By default a constant stays and any other has its copy.
    fn substitute(&mut self, _value: Value) -> Option<Value> {
        None
    }

    /// The type of a copy.
    fn ty(&mut self, ty: Type) -> Type {
        ty
    }

    /// The properties of a copy.
    fn props(&mut self, props: Props) -> Props {
        props
    }

    /// The name of a copy.
    fn name(&self, name: Name) -> Name {
        name
    }

    /// The offset in the input of a copy.
    fn origin(&self, origin: Option<u32>) -> Option<u32> {
        origin
    }
}

impl Body {
    /// A new body in `cx` with the code of `from`, its parameters and labels included.
    #[doc(hidden)]
    pub fn copy_of(from: &Body, cx: Arc<Context>, relabel: &mut impl Relabel) -> Body {
        let mut into = Body::new(cx, from.spelling());
        let Some(entry) = from.entry_of(Body::ROOT) else { return into };
        into.reserve(from.op_count());
        into.reserve_blocks(from.blocks(Body::ROOT).count());
        let (mut copier, new_entry) =
            (Copier::new(from, &[], relabel), into.append_block(Body::ROOT));
        copier.start_block(&mut into, entry, new_entry);
        copier.copy(&mut into, Point::End(new_entry), new_entry);
        for block in from.all_blocks() {
            if let (Some(label), Some(copy)) = (from.label(block), copier.blocks[block]) {
                into.set_label(copy, copier.relabel.name(label));
            }
        }
        into
    }
}

/// Copies the whole of `from` into `into`, remembering what became of each value.
pub struct Copier<'a, R> {
    from: &'a Body,
    relabel: &'a mut R,
    /// The copy of each value, or a placeholder if it was used before its definition was copied.
    values: Table<Value, Option<Value>>,
    blocks: Table<Block, Option<Block>>,
    /// Each op of the outermost region with its copy, in order.
    pub copies: Vec<(Op, Op)>,
}

impl<'a, R: Relabel> Copier<'a, R> {
    /// Prepares a copy in which `args` stand for the parameters.
    pub fn new(from: &'a Body, args: &[Value], relabel: &'a mut R) -> Self {
        let mut values = Table::with_len(from.value_capacity());
        from.params().iter().zip(args).for_each(|(&param, &arg)| values[param] = Some(arg));
        Self {
            from,
            relabel,
            values,
            blocks: Table::default(),
            copies: Vec::with_capacity(from.op_count()),
        }
    }

    /// Puts the ops of the entry block at `entry`, and the other blocks after the block `after`.
    pub fn copy(&mut self, into: &mut Body, entry: Point, mut after: Block) {
        let from = self.from;
        let mut pending = Vec::new();
        for block in from.blocks(Body::ROOT) {
            if from.is_entry(block) {
                pending.push((block, entry));
            } else {
                after = into.insert_block_after(after);
                pending.push(self.start_block(into, block, after));
            }
        }
        let mut next = 0;
        while let Some(&(block, at)) = pending.get(next) {
            for op in from.ops(block) {
                self.copy_records(into, op, at);
                let copy = self.copy_op(into, op, at);
                self.copies.extend((from.region_of(block) == Body::ROOT).then_some((op, copy)));
                for &region in from.regions(op) {
                    let new_region = into.add_region(copy);
                    for inner in from.blocks(region) {
                        let new_block = into.append_block(new_region);
                        pending.push(self.start_block(into, inner, new_block));
                    }
                }
            }
            next += 1;
        }
    }

    fn start_block(&mut self, into: &mut Body, block: Block, copy: Block) -> (Block, Point) {
        into.set_block_name(copy, self.from.block_name(block).map(|name| self.relabel.name(name)));
        self.blocks[block] = Some(copy);
        for &arg in self.from.block_args(block) {
            let new = into.add_block_arg(copy, self.relabel.ty(self.from.ty(arg)));
            let ArgInfo { flags, location, notes } = self.from.arg_info(arg);
            let location = location.and_then(|_| self.relabel.location(location));
            into.set_arg_info(new, ArgInfo { flags, location, notes: self.relabel.notes(notes) });
            self.define(into, arg, new);
        }
        (block, Point::End(copy))
    }

    fn define(&mut self, into: &mut Body, old: Value, new: Value) {
        into.set_value_name(new, self.from.value_name(old).map(|name| self.relabel.name(name)));
        if let Some(placeholder) = self.values[old].replace(new) {
            into.replace_all_uses(placeholder, new);
        }
    }

    fn map(&mut self, into: &mut Body, values: &[Value]) -> SmallVec<[Value; 8]> {
        let map = |&value: &Value| match self.relabel.substitute(value) {
            Some(substitute) => substitute,
            None if value.is_const() => value,
            None => *self.values[value]
                .get_or_insert_with(|| into.placeholder(self.relabel.ty(self.from.ty(value)))),
        };
        values.iter().map(map).collect()
    }

    fn copy_records(&mut self, into: &mut Body, op: Op, at: Point) {
        for record in self.from.debug_records_before(op) {
            if let Some(data) = self.relabel.record(self.from.debug_record(record)) {
                let operands = self.map(into, self.from.debug_operands(record));
                into.add_debug_record(at, data, &operands);
            }
        }
    }

    fn copy_op(&mut self, into: &mut Body, op: Op, at: Point) -> Op {
        let from = self.from;
        let old = from.describe(op);
        let operands = self.map(into, old.operands);
        let new = NewOp {
            operands: &operands,
            ty: self.relabel.ty(old.ty),
            props: self.relabel.props(old.props),
            location: self.relabel.location(old.location),
            notes: self.relabel.notes(old.notes),
            origin: self.relabel.origin(old.origin),
            ..old
        };
        let copy = into.insert(at, new);
        for (position, result) in from.results(op).enumerate() {
            let new = if position == 0 {
                into.result(copy)
            } else {
                into.add_result(copy, self.relabel.ty(from.ty(result)))
            };
            self.define(into, result, new);
        }
        for &edge in from.edges(op) {
            let args = self.map(into, from.edge_args(edge));
            let target = self.blocks[from.target(edge)].expect("no edge leads to an entry block");
            into.add_edge(copy, target, &args);
        }
        copy
    }
}
