//! What is known at one point of a walk down the dominator tree.

use lapidary_ir::{
    Body, DomTree, Edge, Flags, Int, Intrinsic, Name, Op, Opcode, Symbol, Symbols, Table, Traits,
    Type, Value,
};

use super::Range;
use super::joins::Joins;
use super::order::Relation;
use crate::is_non_null;
use crate::known_bits::declared_range;

/// What is known of one value.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    pub(super) range: Option<Range>,
    /// The place in [`Facts::relations`] of the last that it is the lower side of.
    pub(super) last_relation: Option<u32>,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) undo: usize,
    relations: usize,
}

/// The facts at the point that a walk has reached.
///
/// The walk takes the blocks in the dominator tree's preorder. It [enters](Self::enter) each,
/// [passes](Self::pass) its ops and [leaves](Self::leave) it. It may edit ops, but no edge.
pub struct Facts<'a> {
    pub(super) symbols: &'a Symbols,
    function: Option<Symbol>,
    /// The null pointer, and all the others if nothing can be there.
    null: Option<Range>,
    valid: Option<Range>,
    pub(super) dominators: &'a DomTree,
    pub(super) known: Table<Value, Known>,
    pub(super) relations: Vec<Relation>,
    /// What each value was known to be before a condition said more.
    pub(super) undo: Vec<(Value, Known)>,
    /// The state before each block on the way down from the root was entered.
    pub(super) scopes: Vec<Mark>,
    pub(super) joins: Joins,
    /// The place of each edge among its terminator's.
    pub(super) positions: Table<Edge, u32>,
}

impl<'a> Facts<'a> {
    /// The facts before the entry block. Without the function, its attributes are not used.
    pub fn new(symbols: &'a Symbols, function: Option<Symbol>, dominators: &'a DomTree) -> Self {
        let (known, relations, undo, scopes, joins, positions) = Default::default();
        let cx = symbols.cx();
        let null = Some(cx.data_layout().pointer(0).bits)
            .filter(|&bits| bits <= Range::MAX_WIDTH)
            .and_then(|bits| Range::of_number(Int::new(bits, 0)));
        let bars_null = function.is_some_and(|it| {
            !cx.has_attr(symbols[it].function_attrs(), Name::NULL_POINTER_IS_VALID)
        });
        let valid = null.filter(|_| bars_null).and_then(Range::complement);
        Self {
            symbols,
            function,
            null,
            valid,
            dominators,
            known,
            relations,
            undo,
            scopes,
            joins,
            positions,
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { undo: self.undo.len(), relations: self.relations.len() }
    }

    pub(super) fn go_back(&mut self, mark: Mark) {
        for (value, known) in self.undo.drain(mark.undo..).rev() {
            self.known[value] = known;
        }
        self.relations.truncate(mark.relations);
    }

    /// The range of a scalar integer or an ordinary pointer; `None` for any other value.
    pub fn range(&self, body: &Body, value: Value) -> Option<Range> {
        let (cx, ty) = (body.cx(), body.ty(value));
        if value.is_const() {
            if let Some(number) = cx.as_int(value) {
                return Range::of_number(number);
            }
        } else if let Some(range) = self.known[value].range {
            return Some(range);
        }
        if ty != Type::PTR {
            return width_of(body, ty).map(Range::full);
        }
        let null = self.null?;
        match self.function {
            _ if cx.is_zero(value) => Some(null),
            Some(function) if is_non_null(body, self.symbols, function, value) => null.complement(),
            _ => Some(Range::full(null.width())),
        }
    }

    /// The constant that a value is known to be.
    pub fn constant(&self, body: &Body, value: Value) -> Option<Value> {
        let number = Some(value).filter(|it| !it.is_const()).and_then(|it| self.known[it].range)?;
        let (cx, ty, number) = (body.cx(), body.ty(value), number.constant()?);
        match cx.int_width(ty) {
            Some(_) => Some(cx.int(ty, number)),
            None => number.is_zero().then(|| cx.zero(ty)),
        }
    }

    /// Narrows the range of a value for the current scope. Returns it, if that was news.
    pub(super) fn narrow(&mut self, body: &Body, value: Value, range: Range) -> Option<Range> {
        let old = self.range(body, value).filter(|_| !value.is_const())?;
        // Facts that contradict each other only meet where control never is.
        let new = old.intersect(range).filter(|&new| new != old)?;
        self.undo.push((value, self.known[value]));
        self.known[value].range = Some(new);
        Some(new)
    }

    /// Takes in an op: the range of its result, and what follows from its having run.
    pub fn pass(&mut self, body: &Body, op: Op) {
        if let Some(range) = self.result_range(body, op, |value| value) {
            self.known[body.result(op)].range = Some(range).filter(|range| !range.is_full());
        }
        // The regions of earlier ops are walked after this one, so they must not see what it adds.
        if body.has_nested_regions() {
            return;
        }
        let address = match body.opcode(op) {
            Opcode::LOAD => body.operand(op, 0),
            Opcode::STORE => body.operand(op, 1),
            Opcode::CALL if body.intrinsic(self.symbols, op) == Some(Intrinsic::Assume) => {
                return self.assume(body, body.operand(op, 1), true);
            }
            _ => return,
        };
        let base = in_bounds_base(body, address).unwrap_or(address);
        let is_news = |valid: &Range| {
            !base.is_const() && self.known[base].range.is_none_or(|it| !valid.covers(it))
        };
        if let Some(valid) = self.valid.filter(is_news)
            && !body.flags(op).contains(Flags::VOLATILE)
            && body.ty(base) == Type::PTR
            && !body.has_one_use(base)
        {
            self.undo.push((base, self.known[base]));
            self.known[base].range = Some(valid);
        }
    }

    /// The range of an op's result, with `see` applied to the operands of a comparison.
    fn result_range(&self, body: &Body, op: Op, see: impl Fn(Value) -> Value) -> Option<Range> {
        let (opcode, flags, result) = (body.opcode(op), body.flags(op), body.result(op));
        let range = |value| self.range(body, value);
        if opcode == Opcode::GEP {
            let base = in_bounds_base(body, result).filter(|base| !base.is_const())?;
            let known = self.known[base].range?;
            return self.valid.filter(|valid| valid.covers(known) && body.ty(result) == Type::PTR);
        }
        let width = || width_of(body, body.result_type(op));
        match (opcode, body.operands(op)) {
            (Opcode::CONSTANT, &[value]) => range(value),
            (Opcode::ICMP, &[left, right]) => {
                let holds = self.compare(body, flags.int_predicate(), see(left), see(right))?;
                Some(Range::exactly(holds.into()))
            }
            (Opcode::SELECT, &[condition, yes, no]) => match self.constant(body, condition) {
                Some(known) => range(if known == Value::TRUE { yes } else { no }),
                None => Some(range(yes)?.union(range(no)?)),
            },
            (Opcode::LOAD | Opcode::CALL | Opcode::INVOKE, _) => {
                let (start, end) = declared_range(body, op)?;
                (Some(start.width()) == width()).then(|| Range::new(start, end - end.with_bits(1)))
            }
            (Opcode::INTTOPTR, &[x]) if body.result_type(op) == Type::PTR => {
                Some(range(x)?.unary(opcode, flags, self.null?.width()))
            }
            _ if !body.has_traits(op, Traits::LANEWISE) => None,
            (_, &[x]) => Some(range(x)?.unary(opcode, flags, width()?)),
            (_, &[x, y]) if body.ty(x) == body.ty(y) && body.ty(x) == body.ty(result) => {
                Some(range(x)?.binary(opcode, flags, range(y)?))
            }
            _ => None,
        }
    }

    /// Goes on along an edge, through the ops of its target. For a visitor of [`Self::leave`].
    ///
    /// The target must not dominate the edge, or its old values would be taken for the new.
    pub fn look_ahead(&mut self, body: &Body, edge: Edge) {
        let (block, passed) = (body.target(edge), body.edge_args(edge));
        for (&arg, &value) in body.block_args(block).iter().zip(passed) {
            if let Some(range) = self.range(body, value) {
                self.narrow(body, arg, range);
            }
        }
        let see = |value| match body.def(value) {
            lapidary_ir::Def::Arg(home, index) if home == block => passed[index as usize],
            _ => value,
        };
        for op in body.ops(block) {
            if let Some(range) = self.result_range(body, op, see) {
                self.narrow(body, body.result(op), range);
            }
        }
    }
}

fn width_of(body: &Body, ty: Type) -> Option<u32> {
    body.cx().int_width(ty).filter(|width| (1..=Range::MAX_WIDTH).contains(width))
}

/// The address that `address` is an offset from within one object.
fn in_bounds_base(body: &Body, address: Value) -> Option<Value> {
    let (flags, _, operands) = body.as_gep(address)?;
    flags.contains(Flags::INBOUNDS).then(|| operands[0])
}
