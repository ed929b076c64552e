//! Building ops, for the front end and the passes alike.

use lapidary_ir::{
    Attr, Block, Body, CallProps, Context, Dict, Edge, Flags, FloatPredicate, IntPredicate, MdKind,
    MdOperand, Name, NamedAttr, NewOp, Op, Opcode, Point, PropsData, Symbols, Type, Value,
};

use lapidary_py_runtime::abi;

use crate::dialect::Kind;
use crate::objects::Objects;
use crate::types::Types;

/// A kind of storage. No two overlap, which accesses say through their `!tbaa`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Field {
    Depth,
    /// The allocator's cursors and limits.
    Run,
    /// A variable that may be unbound: a module's, or the content of a cell.
    Variable,
    Shape,
    Length,
    /// The address of a container's items.
    Items,
    Item,
    Attribute,
    Cache,
    /// What a function or a generator has captured.
    Capture,
    /// The numbers in an array, or the bytes of a string.
    Data,
    /// Any other field of a built-in object.
    Header,
}

impl Field {
    pub(crate) fn notes(self, cx: &Context) -> Dict {
        let node = |operands: &[MdOperand]| cx.md(MdKind::Tuple(operands.into()));
        let (root, zero) = (
            node(&[MdOperand::String(cx.name("Python"))]),
            MdOperand::Const(cx.uint(Type::I64, 0)),
        );
        let name = MdOperand::String(cx.name(format!("{self:?}")));
        let ty = MdOperand::Node(node(&[name, MdOperand::Node(root), zero]));
        cx.dict(&[NamedAttr::new(Name::TBAA, Attr::Metadata(node(&[ty, ty, zero])))])
    }
}

/// Where the next op goes, and what it is derived from.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub(crate) at: Point,
    pub(crate) origin: Option<u32>,
}

/// Whatever has a body and a place in it.
pub(crate) trait Emit: Objects {
    fn parts(&mut self) -> (&mut Body, &Symbols, &mut Cursor);

    fn body(&mut self) -> &mut Body {
        self.parts().0
    }

    fn block(&mut self) -> Block {
        let (body, _, cursor) = self.parts();
        match cursor.at {
            Point::Start(block) | Point::End(block) => block,
            Point::Before(op) | Point::After(op) => body.block_of(op),
        }
    }

    /// Goes on at the end of a block, and returns its argument if it has one.
    fn enter(&mut self, block: Block) -> Value {
        self.parts().2.at = Point::End(block);
        self.body().block_args(block).first().copied().unwrap_or(Value::FALSE)
    }

    fn new_block(&mut self, arguments: &[Type]) -> Block {
        let here = self.block();
        let body = self.body();
        let block = body.append_block(body.region_of(here));
        arguments.iter().for_each(|&ty| _ = body.add_block_arg(block, ty));
        block
    }

    fn insert(&mut self, new: NewOp<'_>) -> Op {
        let (body, _, cursor) = self.parts();
        body.insert(cursor.at, NewOp { origin: cursor.origin, ..new })
    }

    /// Adds an op, unless it folds.
    fn build(&mut self, new: NewOp<'_>) -> Value {
        let op = self.insert(new);
        let (body, symbols, _) = self.parts();
        let folded = body.info(op).effects.is_removable().then(|| body.fold(symbols, op)).flatten();
        folded.inspect(|_| body.erase(op)).unwrap_or(body.result(op))
    }

    fn op(&mut self, kind: Kind, operands: &[Value]) -> Value {
        self.build(NewOp::new(kind.opcode(self.table().cx()), kind.result_type(), operands))
    }

    /// A built-in op whose result has the type of its last operand.
    fn compute(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        let ty = self.body().ty(operands[operands.len() - 1]);
        self.build(NewOp::new(opcode, ty, operands))
    }

    fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        self.build(NewOp::new(opcode, ty, &[value]))
    }

    fn plus(&mut self, number: Value, amount: i64) -> Value {
        self.compute(Opcode::ADD, &[number, self.signed(amount)])
    }

    fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let flags = Flags::NONE.with_int_predicate(predicate);
        self.build(NewOp::new(Opcode::ICMP, Type::I1, &[left, right]).flags(flags))
    }

    fn same(&mut self, left: Value, right: Value) -> Value {
        self.icmp(IntPredicate::Eq, left, right)
    }

    fn differ(&mut self, left: Value, right: Value) -> Value {
        self.icmp(IntPredicate::Ne, left, right)
    }

    fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        let flags = Flags::NONE.with_float_predicate(predicate);
        self.build(NewOp::new(Opcode::FCMP, Type::I1, &[left, right]).flags(flags))
    }

    fn not(&mut self, condition: Value) -> Value {
        self.compute(Opcode::XOR, &[condition, Value::TRUE])
    }

    fn is(&mut self, value: Value, ty: Types) -> Value {
        self.op(Kind::Is, &[value, self.word(ty.0 as usize)])
    }

    fn known(&mut self, value: Value, types: Types) -> Value {
        self.op(Kind::Known, &[value, self.word(types.0 as usize)])
    }

    /// The address of the element of type `ty` at `index`.
    fn element(&mut self, base: Value, ty: Type, index: Value) -> Value {
        let props = self.table().cx().props(PropsData::Type(ty));
        self.build(NewOp::new(Opcode::GEP, Type::PTR, &[base, index]).props(props))
    }

    fn access(&mut self, new: NewOp<'_>, moved: Type, field: Option<Field>) -> Value {
        let cx = self.table().cx();
        let flags =
            Flags::NONE.with_align(cx.layout(moved).map_or(1, |layout| layout.align.min(8)));
        let notes = field.map_or(Dict::EMPTY, |field| field.notes(cx));
        self.build(NewOp { flags, notes, ..new })
    }

    fn load(&mut self, ty: Type, field: Field, base: Value, bytes: usize) -> Value {
        let address = self.element(base, Type::I8, self.word(bytes));
        self.access(NewOp::new(Opcode::LOAD, ty, &[address]), ty, Some(field))
    }

    fn store(&mut self, value: Value, field: Field, base: Value, bytes: usize) {
        let (address, ty) = (self.element(base, Type::I8, self.word(bytes)), self.body().ty(value));
        self.access(NewOp::new(Opcode::STORE, Type::VOID, &[value, address]), ty, Some(field));
    }

    /// A stack slot of the function, or of the region that will become one.
    fn slot(&mut self, ty: Type) -> Value {
        let here = self.block();
        add_slot(self.body(), here, ty)
    }

    fn read(&mut self, ty: Type, slot: Value) -> Value {
        self.access(NewOp::new(Opcode::LOAD, ty, &[slot]), ty, None)
    }

    fn write(&mut self, value: Value, slot: Value) {
        let ty = self.body().ty(value);
        self.access(NewOp::new(Opcode::STORE, Type::VOID, &[value, slot]), ty, None);
    }

    fn call(&mut self, result: Type, callee: Value, args: &[Value]) -> Value {
        let body = self.body();
        let (cx, types) = (body.cx(), args.iter().map(|&arg| body.ty(arg)).collect::<Vec<_>>());
        let mut call = CallProps::plain(cx.simple_function_type(&types, result));
        let direct = cx.as_symbol(callee).and_then(|symbol| self.table()[symbol].as_function());
        call.convention = direct.map_or(Name::EMPTY, |function| function.convention);
        let props = self.table().cx().props(PropsData::Call(call));
        let op =
            self.insert(NewOp::new(Opcode::CALL, result, &[&[callee], args].concat()).props(props));
        self.body().result(op)
    }

    /// Calls a function of the runtime's, or an intrinsic.
    fn call_external(&mut self, result: Type, name: &str, args: &[Value]) -> Value {
        let types: Vec<_> = args.iter().map(|&arg| self.body().ty(arg)).collect();
        self.call(result, self.declared(name, &types, result), args)
    }

    /// Ends the block.
    fn end(&mut self, opcode: Opcode, operands: &[Value], edges: &[(Block, &[Value])]) -> Op {
        let op = self.insert(NewOp::new(opcode, Type::VOID, operands));
        edges.iter().for_each(|&(to, args)| _ = self.body().add_edge(op, to, args));
        op
    }

    fn jump(&mut self, to: Block, args: &[Value]) {
        self.end(Opcode::JUMP, &[], &[(to, args)]);
    }

    fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.end(Opcode::BR, &[condition], &[(yes, &[]), (no, &[])]);
    }

    /// Goes to a block if the condition is `when`, and otherwise on in a new one.
    fn leave_if(&mut self, condition: Value, when: bool, to: Block, args: &[Value]) -> Option<Op> {
        if condition == Value::from(!when) {
            return None;
        }
        let here = self.block();
        let next = self.body().insert_block_after(here);
        let mut edges = [(to, args), (next, &[])];
        edges.rotate_left(usize::from(!when));
        let branch = self.end(Opcode::BR, &[condition], &edges);
        self.enter(next);
        Some(branch)
    }

    /// The same, where that is not expected to happen.
    fn escape_if(&mut self, condition: Value, when: bool, to: Block, args: &[Value]) {
        if let Some(branch) = self.leave_if(condition, when, to, args) {
            let edge = self.body().edges(branch)[usize::from(!when)];
            self.mark_unlikely(edge);
        }
    }

    /// Says that an edge is seldom taken, if its branch has two.
    fn mark_unlikely(&mut self, edge: Edge) {
        let body = self.body();
        let (cx, branch) = (body.cx(), body.edge_op(edge));
        let &[first, second] = body.edges(branch) else { return };
        let [yes, no] = [first, second]
            .map(|it| MdOperand::Const(cx.uint(Type::I32, if it == edge { 1 } else { 1000 })));
        let weights =
            cx.md(MdKind::Tuple([MdOperand::String(Name::BRANCH_WEIGHTS), yes, no].into()));
        let notes = cx.dict(&[NamedAttr::new(Name::PROF, Attr::Metadata(weights))]);
        body.set_notes(branch, notes);
    }

    /// Goes on only if the condition holds, as it is expected to.
    fn guard(&mut self, condition: Value, otherwise: Block) {
        self.escape_if(condition, false, otherwise, &[]);
    }

    /// Moves `first` and all after it to a new block, which it returns. It goes on in the old one.
    fn split_before(&mut self, first: Op) -> Block {
        let body = self.body();
        let head = body.block_of(first);
        let rest = body.insert_block_after(head);
        body.move_tail(first, rest);
        self.enter(head);
        rest
    }

    /// Counts a call as begun, unless too many are running. Returns how many were.
    fn begin_call(&mut self, too_deep: Block) -> Value {
        let [depth, limit] =
            [(self.depth(), Field::Depth), (self.external("py_depth_limit", 0), Field::Header)]
                .map(|(address, field)| self.load(Type::I64, field, address, 0));
        let has_room = self.icmp(IntPredicate::Slt, depth, limit);
        self.guard(has_room, too_deep);
        let deeper = self.plus(depth, 1);
        self.store(deeper, Field::Depth, self.depth(), 0);
        depth
    }

    fn end_call(&mut self, depth: Value) {
        self.store(depth, Field::Depth, self.depth(), 0);
    }

    /// Whether an object is exactly of one of some built-in classes that follow each other.
    fn has_shape_between(&mut self, object: Value, first: abi::Type, last: abi::Type) -> Value {
        let shape = self.load(Type::PTR, Field::Shape, object, 0);
        if first == last {
            return self.same(shape, self.shape(first));
        }
        let addresses =
            [shape, self.shape(first)].map(|it| self.cast(Opcode::PTRTOINT, it, Type::I64));
        let distance = self.compute(Opcode::SUB, &addresses);
        self.icmp(
            IntPredicate::Ule,
            distance,
            self.word((last as usize).wrapping_sub(first as usize).wrapping_mul(abi::SHAPE_STRIDE)),
        )
    }
}

/// A stack slot at the start of the region that a block is in.
pub(crate) fn add_slot(body: &mut Body, block: Block, ty: Type) -> Value {
    let cx = body.shared_cx().clone();
    let (entry, one) =
        (body.entry_of(body.region_of(block)).unwrap_or(block), [cx.uint(Type::I32, 1)]);
    let new = NewOp::new(Opcode::ALLOCA, Type::PTR, &one).props(cx.props(PropsData::Type(ty)));
    body.insert_value(Point::Start(entry), new.flags(Flags::NONE.with_align(8)))
}

/// A place in the body that a pass works on.
pub(crate) struct Builder<'a> {
    pub(crate) body: &'a mut Body,
    pub(crate) symbols: &'a Symbols,
    pub(crate) cursor: Cursor,
}

impl<'a> Builder<'a> {
    pub(crate) fn before(body: &'a mut Body, symbols: &'a Symbols, op: Op) -> Self {
        Self { cursor: Cursor { at: Point::Before(op), origin: body.origin(op) }, body, symbols }
    }

    /// Gives an empty body its entry block.
    pub(crate) fn start(body: &'a mut Body, symbols: &'a Symbols, parameters: &[Type]) -> Self {
        let entry = body.append_block(Body::ROOT);
        parameters.iter().for_each(|&ty| _ = body.add_block_arg(entry, ty));
        Self { cursor: Cursor { at: Point::End(entry), origin: None }, body, symbols }
    }
}

impl Objects for Builder<'_> {
    fn table(&self) -> &Symbols {
        self.symbols
    }
}

impl Emit for Builder<'_> {
    fn parts(&mut self) -> (&mut Body, &Symbols, &mut Cursor) {
        (self.body, self.symbols, &mut self.cursor)
    }
}
