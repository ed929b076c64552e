//! A body as a region of unknown ops that has the same blocks, results and nesting.

use lapidary_ir::{
    ArgInfo, Attr, Block, Body, DebugRecordData, Dict, Flags, Md, Name, NewOp, Op, Opcode, Point,
    Props, PropsData, Region, Type, Value,
};
use rustc_hash::FxHashMap;

use super::PREFIX;
use super::codec::{Decoder, Encoder, Part, enums, structures};

/// Where an operand comes from.
enum Input {
    /// The next operand of the op in the text.
    Operand,
    Constant(Value),
    /// The value at that position in the order of definitions, for where MLIR allows no use.
    Defined(u32),
}

/// What the properties of an op in the text say.
struct OpParts {
    flags: Flags,
    props: Props,
    notes: Dict,
    location: Option<Md>,
    names: Vec<Option<Name>>,
    /// Empty if every one is an operand in the text.
    operands: Vec<Input>,
    edges: Vec<Vec<Input>>,
    records: Vec<(DebugRecordData, Vec<Input>)>,
}

pub(super) struct BlockParts {
    name: Option<Name>,
    label: Option<Name>,
    args: Vec<(Option<Name>, ArgInfo)>,
}

enums! { Input { Operand, Constant(a), Defined(a) } }
structures! {
    OpParts { flags props notes location names operands edges records }
    BlockParts { name label args }
}

/// A copy of a region's blocks, values and ops. The ops are unknown ones without operands.
#[derive(Default)]
struct Skeleton {
    ops: Vec<(Op, Op)>,
    blocks: Vec<(Block, Block)>,
    block_copies: FxHashMap<Block, Block>,
    /// The copy of each value, in the order of definitions.
    values: Vec<Value>,
    positions: FxHashMap<Value, u32>,
}

impl Skeleton {
    fn new(from: &Body, region: Region, to: &mut Body, into: Region) -> Self {
        let (mut this, mut pending) = (Self::default(), vec![(region, into)]);
        while let Some((region, into)) = pending.pop() {
            for block in from.blocks(region) {
                let copy = to.append_block(into);
                this.blocks.push((block, copy));
                this.block_copies.insert(block, copy);
                for &arg in from.block_args(block) {
                    this.define(arg, to.add_block_arg(copy, from.ty(arg)));
                }
                for op in from.ops(block) {
                    let new = to.insert(
                        Point::End(copy),
                        NewOp {
                            origin: from.origin(op),
                            ..NewOp::new(Opcode::UNKNOWN, Type::VOID, &[])
                        },
                    );
                    this.ops.push((op, new));
                    from.results(op).for_each(|result| {
                        this.define(result, to.add_result(new, from.ty(result)))
                    });
                    pending
                        .extend(from.regions(op).iter().map(|&inner| (inner, to.add_region(new))));
                }
            }
        }
        this
    }

    fn define(&mut self, value: Value, copy: Value) {
        self.positions.insert(value, self.values.len() as u32);
        self.values.push(copy);
    }

    fn copy_of(&self, value: Value) -> Option<Value> {
        Some(self.values[*self.positions.get(&value)? as usize])
    }
}

/// The properties of an unknown op of our dialect.
pub(super) fn carried(to: &mut Encoder<'_>, name: &str, parts: &impl Part) -> Props {
    let dict = if let Attr::Dict(dict) = parts.encode(to) { dict } else { Dict::EMPTY };
    to.cx.props(PropsData::Unknown(to.cx.name([PREFIX, name].concat()), dict))
}

/// The name, without our dialect's, and the properties of such an op.
pub(super) fn cargo(body: &Body, op: Op) -> Option<(&[u8], Attr)> {
    let &PropsData::Unknown(name, dict) = body.cx().props_data(body.props(op)) else { return None };
    Some((body.cx().bytes(name).strip_prefix(PREFIX.as_bytes())?, Attr::Dict(dict)))
}

pub(super) fn embed_body(
    body: &Body,
    carrier: &mut Body,
    into: Region,
    to: &mut Encoder<'_>,
) -> Vec<BlockParts> {
    let skeleton = Skeleton::new(body, Body::ROOT, carrier, into);
    for &(op, copy) in &skeleton.ops {
        let mut operands = Vec::new();
        let mut inputs = |values: &[Value], is_use: bool| -> Vec<Input> {
            let input = |&value: &Value| match skeleton.positions.get(&value) {
                Some(&position) if is_use && body.defining_op(value) != Some(op) => {
                    operands.push(skeleton.values[position as usize]);
                    Input::Operand
                }
                Some(&position) => Input::Defined(position),
                None if value.is_const() => Input::Constant(value),
                None => Input::Constant(body.cx().poison(body.ty(value))),
            };
            values.iter().map(input).collect()
        };
        let NewOp { flags, props, notes, location, .. } = body.describe(op);
        let mut parts = OpParts {
            flags,
            props,
            notes,
            location,
            names: body.results(op).map(|result| body.value_name(result)).collect(),
            operands: inputs(body.operands(op), true),
            edges: body.edges(op).iter().map(|&edge| inputs(body.edge_args(edge), true)).collect(),
            records: body
                .debug_records_before(op)
                .map(|it| (body.debug_record(it), inputs(body.debug_operands(it), false)))
                .collect(),
        };
        if parts.names.iter().all(Option::is_none) {
            parts.names.clear();
        }
        if parts.edges.is_empty()
            && parts.operands.iter().all(|input| matches!(input, Input::Operand))
        {
            parts.operands.clear();
        }
        carrier.set_operands(copy, &operands);
        carrier.set_props(copy, carried(to, body.info(op).name, &parts));
        for &edge in body.edges(op) {
            carrier.add_edge(copy, skeleton.block_copies[&body.target(edge)], &[]);
        }
    }
    let parts = |&(block, _): &(Block, Block)| BlockParts {
        name: body.block_name(block),
        label: body.label(block),
        args: body
            .block_args(block)
            .iter()
            .map(|&arg| (body.value_name(arg), body.arg_info(arg)))
            .collect(),
    };
    skeleton.blocks.iter().map(parts).collect()
}

/// Fills `body`. Fails with the op that is malformed.
pub(super) fn extract_body(
    carrier: &Body,
    region: Region,
    blocks: &[BlockParts],
    body: &mut Body,
    from: &Decoder<'_>,
) -> Result<(), Op> {
    let skeleton = Skeleton::new(carrier, region, body, Body::ROOT);
    for (&(_, block), parts) in skeleton.blocks.iter().zip(blocks) {
        body.set_block_name(block, parts.name);
        parts.label.into_iter().for_each(|label| body.set_label(block, label));
        for (arg, &(name, info)) in body.block_args(block).to_vec().into_iter().zip(&parts.args) {
            body.set_value_name(arg, name);
            body.set_arg_info(arg, info);
        }
    }
    skeleton
        .ops
        .iter()
        .try_for_each(|&(op, copy)| extract_op(carrier, op, &skeleton, body, copy, from).ok_or(op))
}

fn extract_op(
    carrier: &Body,
    op: Op,
    skeleton: &Skeleton,
    body: &mut Body,
    copy: Op,
    from: &Decoder<'_>,
) -> Option<()> {
    let (name, parts) = cargo(carrier, op)?;
    let mut parts = OpParts::decode(parts, from)?;
    if parts.operands.is_empty() && parts.edges.is_empty() {
        parts.operands.resize_with(carrier.operands(op).len(), || Input::Operand);
    }
    let mut written = carrier.operands(op).iter();
    let mut values = |inputs: &[Input]| -> Option<Vec<Value>> {
        let value = |input: &Input| match *input {
            Input::Operand => skeleton.copy_of(*written.next()?),
            Input::Constant(constant) => Some(constant),
            Input::Defined(position) => skeleton.values.get(position as usize).copied(),
        };
        inputs.iter().map(value).collect()
    };
    body.set_opcode(copy, from.cx.registry().opcode(str::from_utf8(name).ok()?)?);
    body.set_operands(copy, &values(&parts.operands)?);
    body.set_flags(copy, parts.flags);
    body.set_props(copy, parts.props);
    body.set_notes(copy, parts.notes);
    body.set_location(copy, parts.location);
    for (result, &name) in body.results(copy).collect::<Vec<_>>().into_iter().zip(&parts.names) {
        body.set_value_name(result, name);
    }
    for (index, &edge) in carrier.edges(op).iter().enumerate() {
        body.add_edge(
            copy,
            *skeleton.block_copies.get(&carrier.target(edge))?,
            &values(parts.edges.get(index)?)?,
        );
    }
    for (data, inputs) in &parts.records {
        body.add_debug_record(Point::Before(copy), *data, &values(inputs)?);
    }
    written.next().is_none().then_some(())
}
