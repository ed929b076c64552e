//! Appends ops, loops and conditions to a body. Values that vary go through stack slots, which
//! `sroa` then promotes.

use lapidary_analysis::LoopHints;
use lapidary_ir::{
    AtomicOrdering, AtomicProps, Attr, Block, Body, CallProps, Context, Flags, Int, IntPredicate,
    Name, NamedAttr, NewOp, Op, Opcode, Point, PropsData, Symbols, Type, Value,
};
use lapidary_isl::{Binary, Expr};
use lapidary_transforms::edit::intrinsics::{self, Aligned, Site};
use lapidary_transforms::edit::lanes;
use lapidary_transforms::loops::Expander;
use rustc_hash::FxHashMap;

use crate::program::Linear;

/// A body, and the place in it where code goes on.
pub(crate) struct Code<'a> {
    pub(crate) body: Body,
    pub(crate) symbols: &'a Symbols,
    pub(crate) cx: &'a Context,
    /// The type of counters.
    pub(crate) int: Type,
    /// The value of each parameter and iterator.
    pub(crate) names: FxHashMap<String, Value>,
    /// The terminator that new ops go before, and take their place in the source from. It moves on
    /// as blocks are added.
    pub(crate) end: Op,
    /// The integers and addresses that the current block has computed.
    computed: FxHashMap<(Opcode, Value, Value), Value>,
}

/// A loop whose body is being written.
pub(crate) struct OpenLoop {
    pub(crate) counter: Value,
    header: Block,
    last: Value,
    step: Value,
}

/// A condition whose arm is being written.
pub(crate) struct OpenIf {
    /// Where control goes when the arm is left out or ends.
    rest: Block,
}

impl<'a> Code<'a> {
    /// Writes before `end`, a terminator. It will end the last block.
    pub(crate) fn before(body: Body, symbols: &'a Symbols, end: Op) -> Self {
        let (names, computed) = Default::default();
        Self { body, symbols, cx: symbols.cx(), int: Type::I64, names, end, computed }
    }

    /// Goes on before another op.
    pub(crate) fn go_before(&mut self, end: Op) {
        self.end = end;
        self.computed.clear();
    }

    pub(crate) fn here(&self) -> Expander {
        Expander::before(self.end)
    }

    pub(crate) fn build(&mut self, new: NewOp<'_>) -> Value {
        self.here().build(&mut self.body, new)
    }

    /// Builds an op like one of the source, at its place if this function has places.
    pub(crate) fn imitate(&mut self, like: NewOp<'_>) -> Value {
        let location = like.location.filter(|_| self.body.location(self.end).is_some());
        self.body.insert_or_fold(Point::Before(self.end), NewOp { location, ..like })
    }

    /// The vector with `value` in every lane.
    pub(crate) fn splat(&mut self, value: Value, count: u32) -> Value {
        let (key, here) = ((Opcode::SHUFFLEVECTOR, value, self.number(count.into())), self.here());
        *self
            .computed
            .entry(key)
            .or_insert_with(|| lanes::splat(&mut self.body, &here, value, count))
    }

    pub(crate) fn op(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.build(NewOp::new(opcode, ty, operands))
    }

    pub(crate) fn number(&self, number: i128) -> Value {
        self.cx.int(self.int, Int::from_signed(64, number))
    }

    /// An op on counters, or the address `right` bytes past `left`.
    pub(crate) fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        match (opcode, self.body.known_number(left), self.body.known_number(right)) {
            (Opcode::ADD | Opcode::SUB | Opcode::GEP, _, Some(0)) | (Opcode::MUL, _, Some(1)) => {
                return left;
            }
            (Opcode::ADD, Some(0), _) | (Opcode::MUL, Some(1), _) | (Opcode::MUL, _, Some(0)) => {
                return right;
            }
            (Opcode::MUL, Some(0), _) => return left,
            _ => {}
        }
        if let Some(&known) = self.computed.get(&(opcode, left, right)) {
            return known;
        }
        let result = match opcode {
            Opcode::GEP => self.here().advance(&mut self.body, left, right),
            _ => self.here().binary(&mut self.body, opcode, left, right),
        };
        self.computed.insert((opcode, left, right), result);
        result
    }

    pub(crate) fn with_number(&mut self, opcode: Opcode, left: Value, right: i128) -> Value {
        self.binary(opcode, left, self.number(right))
    }

    pub(crate) fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.here().compare(&mut self.body, predicate, left, right)
    }

    pub(crate) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.op(Opcode::SELECT, self.body.ty(then), &[condition, then, otherwise])
    }

    /// The value of an expression, as a counter.
    pub(crate) fn expr(&mut self, expr: &Expr) -> Value {
        let (operator, [left, right]) = match expr {
            Expr::Int(number) => return self.number(*number),
            Expr::Name(name) => return self.names[name],
            Expr::Select(parts) => {
                let condition = self.condition(&parts[0]);
                let (then, otherwise) = (self.expr(&parts[1]), self.expr(&parts[2]));
                return self.select(condition, then, otherwise);
            }
            Expr::Binary(operator, parts) => (operator, &**parts),
        };
        let opcode = match operator {
            Binary::Max => Opcode::SMAX,
            Binary::Min => Opcode::SMIN,
            Binary::Add => Opcode::ADD,
            Binary::Sub => Opcode::SUB,
            Binary::Mul => Opcode::MUL,
            Binary::Div | Binary::FloorDiv => Opcode::SDIV,
            Binary::Rem => Opcode::SREM,
            _ => {
                let holds = self.condition(expr);
                return self.select(holds, self.number(1), self.number(0));
            }
        };
        let (mut left, right) = (self.expr(left), self.expr(right));
        if *operator == Binary::FloorDiv {
            let is_negative = self.compare(IntPredicate::Slt, left, self.number(0));
            let slack = self.with_number(Opcode::SUB, right, 1);
            let lowered = self.binary(Opcode::SUB, left, slack);
            left = self.select(is_negative, lowered, left);
        }
        self.binary(opcode, left, right)
    }

    /// Whether an expression is not zero.
    pub(crate) fn condition(&mut self, expr: &Expr) -> Value {
        let (predicate, left, right) = match expr {
            Expr::Binary(operator @ (Binary::And | Binary::Or), parts) => {
                let [left, right] = parts.each_ref().map(|part| self.condition(part));
                let opcode = if *operator == Binary::And { Opcode::AND } else { Opcode::OR };
                return self.op(opcode, Type::I1, &[left, right]);
            }
            Expr::Binary(Binary::Eq, parts) => (IntPredicate::Eq, &parts[0], &parts[1]),
            Expr::Binary(Binary::Le, parts) => (IntPredicate::Sle, &parts[0], &parts[1]),
            Expr::Binary(Binary::Lt, parts) => (IntPredicate::Slt, &parts[0], &parts[1]),
            Expr::Binary(Binary::Ge, parts) => (IntPredicate::Sge, &parts[0], &parts[1]),
            Expr::Binary(Binary::Gt, parts) => (IntPredicate::Sgt, &parts[0], &parts[1]),
            _ => (IntPredicate::Ne, expr, &Expr::Int(0)),
        };
        let (left, right) = (self.expr(left), self.expr(right));
        self.compare(predicate, left, right)
    }

    /// The value of a sum without its constant.
    pub(crate) fn terms(&mut self, sum: &Linear) -> Value {
        sum.terms().iter().fold(self.number(0), |total, (atom, factor)| {
            let atom = self.expr(atom);
            let multiple = self.with_number(Opcode::MUL, atom, *factor);
            self.binary(Opcode::ADD, total, multiple)
        })
    }

    pub(crate) fn sum(&mut self, sum: &Linear) -> Value {
        let terms = self.terms(sum);
        self.with_number(Opcode::ADD, terms, sum.constant)
    }

    pub(crate) fn load(&mut self, ty: Type, from: Aligned) -> Value {
        let flags = Flags::NONE.with_align(from.align);
        self.build(NewOp::new(Opcode::LOAD, ty, &[from.address]).flags(flags))
    }

    /// Loads a pointer from a table that does not change.
    pub(crate) fn load_fixed(&mut self, ty: Type, address: Value) -> Value {
        let key = (Opcode::LOAD, address, address);
        let known = self.computed.get(&key).copied();
        let value = known.unwrap_or_else(|| self.load(ty, Aligned { address, align: 1 }));
        self.computed.insert(key, value);
        value
    }

    pub(crate) fn store(&mut self, value: Value, to: Aligned) {
        let flags = Flags::NONE.with_align(to.align);
        self.build(NewOp::new(Opcode::STORE, Type::VOID, &[value, to.address]).flags(flags));
    }

    /// Accesses eight aligned bytes.
    fn atomic(&mut self, new: NewOp<'_>, ordering: AtomicOrdering) -> Value {
        let props = AtomicProps { ordering, failure_ordering: None, scope: None, operation: None };
        let props = self.cx.props(PropsData::Atomic(props));
        self.build(new.flags(Flags::NONE.with_align(8)).props(props))
    }

    /// Reads a counter that another thread writes.
    pub(crate) fn acquire(&mut self, address: Value) -> Value {
        self.atomic(NewOp::new(Opcode::LOAD, self.int, &[address]), AtomicOrdering::Acquire)
    }

    /// Writes a counter. A thread that reads it also sees all that this one did before.
    pub(crate) fn release(&mut self, value: Value, address: Value) {
        let operands = [value, address];
        self.atomic(NewOp::new(Opcode::STORE, Type::VOID, &operands), AtomicOrdering::Release);
    }

    /// A place in the frame for `count` values of a type.
    pub(crate) fn slots(&mut self, ty: Type, count: u64) -> Aligned {
        let (cx, entry) = (self.cx, self.body.entry_of(Body::ROOT).expect("the body has blocks"));
        let align = cx.layout(ty).map_or(1, |layout| layout.align);
        let (count, pointer) = ([cx.uint(Type::I32, count)], cx.data_layout().alloca_space);
        let new = NewOp::new(Opcode::ALLOCA, cx.ptr_type(pointer), &count);
        let new = new.flags(Flags::NONE.with_align(align)).props(cx.props(PropsData::Type(ty)));
        Aligned { address: self.body.insert_value(Point::Start(entry), new), align }
    }

    /// A variable that starts as `value`.
    pub(crate) fn variable(&mut self, value: Value) -> Aligned {
        let slot = self.slots(self.body.ty(value), 1);
        self.store(value, slot);
        slot
    }

    pub(crate) fn call(&mut self, name: &str, result: Type, args: &[Value]) -> Value {
        let site = Site::before(self.end);
        intrinsics::call_external(&mut self.body, self.symbols, site, name, result, args)
    }

    /// Calls a function that returns nothing.
    pub(crate) fn call_value(&mut self, function: Value, args: &[Value]) {
        let params: Vec<Type> = args.iter().map(|&arg| self.body.ty(arg)).collect();
        let props = CallProps::plain(self.cx.simple_function_type(&params, Type::VOID));
        let (props, operands) =
            (self.cx.props(PropsData::Call(props)), [&[function], args].concat());
        self.build(NewOp::new(Opcode::CALL, Type::VOID, &operands).props(props));
    }

    pub(crate) fn new_block(&mut self) -> Block {
        self.body.insert_block_after(self.body.block_of(self.end))
    }

    /// Ends the current block with a branch, and goes on in `next`.
    pub(crate) fn branch(
        &mut self,
        condition: Option<Value>,
        edges: &[(Block, &[Value])],
        next: Block,
    ) -> Op {
        let opcode = if condition.is_some() { Opcode::BR } else { Opcode::JUMP };
        let new = NewOp::new(opcode, Type::VOID, condition.as_slice());
        let op = self.body.insert(Point::Before(self.end), new.located_like(&self.body, self.end));
        for &(target, args) in edges {
            self.body.add_edge(op, target, args);
        }
        self.body.move_op(self.end, Point::End(next));
        self.computed.clear();
        op
    }

    /// Starts code that runs if a condition holds.
    pub(crate) fn open_if(&mut self, condition: Value) -> OpenIf {
        let (rest, then) = (self.new_block(), self.new_block());
        self.branch(Some(condition), &[(then, &[]), (rest, &[])], then);
        OpenIf { rest }
    }

    /// Ends that code, and starts what runs otherwise.
    pub(crate) fn open_else(&mut self, open: OpenIf) -> OpenIf {
        let rest = self.body.insert_block_after(open.rest);
        self.branch(None, &[(rest, &[])], open.rest);
        OpenIf { rest }
    }

    pub(crate) fn close_if(&mut self, open: OpenIf) {
        self.branch(None, &[(open.rest, &[])], open.rest);
    }

    /// Starts a loop that runs at least once: `first <= last`, and `step` is positive.
    pub(crate) fn open_loop(&mut self, [first, last]: [Value; 2], step: Value) -> OpenLoop {
        let header = self.new_block();
        let counter = self.body.add_block_arg(header, self.int);
        self.branch(None, &[(header, &[first])], header);
        OpenLoop { counter, header, last, step }
    }

    /// `is_final` keeps later passes from vectorizing or unrolling the loop.
    pub(crate) fn close_loop(&mut self, open: OpenLoop, is_final: bool) {
        let operands = [open.counter, open.step];
        let next = self.build(NewOp::new(Opcode::ADD, self.int, &operands).flags(Flags::NSW));
        let (goes_on, exit) = (self.compare(IntPredicate::Sle, next, open.last), self.new_block());
        let latch = self.branch(Some(goes_on), &[(open.header, &[next]), (exit, &[])], exit);
        let mut hints = vec![("mustprogress", None)];
        if is_final {
            hints.extend([("isvectorized", Some(1)), ("unroll.disable", None)]);
        }
        let hints = LoopHints(None).edited(self.cx, &[], &hints).0;
        let note = hints.map(|hints| NamedAttr::new(Name::LOOP, Attr::Metadata(hints)));
        self.body.set_notes(latch, self.cx.dict(note.as_slice()));
    }
}
