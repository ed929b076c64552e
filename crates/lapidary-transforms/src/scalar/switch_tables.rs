//! Replaces a `switch` that only chooses constants by arithmetic, or by a load from a table.
//!
//! ```text
//! switch %x, other [1: join(7), 2: join(4), 3: join(9)]       %i = sub %x, 1
//!                                                       =>    br (%i <u 3), look, other
//!                                                             look: br join(table[%i])
//! ```
//!
//! The cases must be dense, and the function must not be marked `no-jump-tables`.

use lapidary_ir::{
    Block, Body, Constant, Context, Edge, Flags, Global, GlobalKind, Int, IntPredicate, Linkage,
    Module, Name, NewOp, Op, Opcode, Point, PropsData, Spelling, Symbol, Symbols, Type, TypeData,
    UnnamedAddr, Value, Variable, symbols_in,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use super::simplifycfg::loop_notes;
use crate::edit::builder::Builder;
use crate::edit::cfg::{Args, append_jump, forget_assignments};
use crate::edit::intrinsics::{Aligned, Site};

pass! {
    /// Turns switches that choose between constants into arithmetic or table lookups.
    pub struct SwitchToTable("switch-to-table") {}
    const REPLACED = "Switches replaced";
    const TABLES = "Tables made";
}

const MIN_CASES: usize = 3;

/// How many entries a table may have for each case.
const MAX_SPREAD: f64 = 2.5;

impl Pass<Module> for SwitchToTable {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let symbols = module.symbols();
        let mut plans = Vec::new();
        for (function, body) in module.bodies() {
            let forbids =
                module.cx().string_attr(symbols[function].function_attrs(), "no-jump-tables")
                    == Some(b"true");
            if !forbids
                && body.spelling() == Spelling::Llvm
                && cx.settings().may_optimize(symbols, function)
            {
                let ends = body.blocks(Body::ROOT).filter_map(|block| body.last_op(block));
                plans
                    .extend(ends.filter_map(|end| Some((function, Plan::of(body, symbols, end)?))));
            }
        }
        let mut made = 0;
        for (function, plan) in plans {
            let mut declare = |values: &Vec<Value>| {
                let formula = Formula::of(module.cx(), values);
                formula.unwrap_or_else(|| {
                    Formula::Table(add_table(module, function, values, &mut made))
                })
            };
            let formulas: Vec<Formula> = plan.columns.iter().map(&mut declare).collect();
            cx.add(TABLES, formulas.iter().filter(|it| matches!(it, Formula::Table(_))).count());
            cx.count(REPLACED);
            if let Some((body, symbols)) = module.body_mut(function) {
                plan.apply(body, symbols, &formulas);
            }
        }
        Ok(())
    }
}

/// The edge by which control arrives somewhere after `edge`, past a block that only jumps on.
fn arrival(body: &Body, edge: Edge, join: Option<Block>) -> Edge {
    let side = body.target(edge);
    let only_jumps =
        |&jump: &Op| body.opcode(jump) == Opcode::JUMP && loop_notes::pragmas(body, jump).is_none();
    let jump = body
        .first_op(side)
        .filter(only_jumps)
        .filter(|_| body.block_args(side).is_empty() && Some(side) != join);
    jump.map_or(edge, |jump| body.edges(jump)[0])
}

/// Whether a value can be in the initializer of a constant that all threads share.
fn is_static(symbols: &Symbols, value: Value) -> bool {
    let cx = symbols.cx();
    let is_plain = |symbol: Symbol| {
        symbols[symbol].thread_local.is_none() && cx.entries(symbols[symbol].details).is_empty()
    };
    cx.constant_type(value).is_some_and(|ty| cx.bit_size(ty).is_some() && !cx.is_vector(ty))
        && !matches!(cx.as_constant(value), Some(Constant::Expr(expr)) if expr.opcode != Opcode::GEP)
        && symbols_in(cx, [value].into_iter()).into_iter().all(is_plain)
}

struct Plan {
    switch: Op,
    join: Block,
    /// The case that the first entry is for.
    first: Int,
    /// Whether the selector can lie outside the table.
    needs_check: bool,
    /// For each argument of `join`, its value at each entry.
    columns: Vec<Vec<Value>>,
}

impl Plan {
    fn of(body: &Body, symbols: &Symbols, switch: Op) -> Option<Self> {
        let (Opcode::SWITCH, [default, edges @ ..]) = (body.opcode(switch), body.edges(switch))
        else {
            return None;
        };
        let join =
            body.target(arrival(body, *edges.first().filter(|_| edges.len() >= MIN_CASES)?, None));
        let row = |edge| {
            Some(arrival(body, edge, Some(join)))
                .filter(|&it| body.target(it) == join)
                .map(|it| body.edge_args(it))
        };
        let rows: Vec<&[Value]> = edges.iter().map(|&edge| row(edge)).collect::<Option<_>>()?;
        let cases: Vec<Int> = body.operands(switch)[1..]
            .iter()
            .map(|&case| body.cx().as_int(case))
            .collect::<Option<_>>()?;
        let first =
            *cases.iter().min_by_key(|case| case.signed()).filter(|case| case.width() <= 64)?;
        let len = cases.iter().map(|&case| (case - first).unsigned()).max()? + 1;
        (len as f64 <= MAX_SPREAD * cases.len() as f64 && !rows[0].is_empty()).then_some(())?;

        let cannot_happen = body
            .first_op(body.target(*default))
            .is_some_and(|op| body.opcode(op) == Opcode::UNREACHABLE);
        let filler =
            if cannot_happen || len as usize == cases.len() { rows[0] } else { row(*default)? };
        let mut columns: Vec<Vec<Value>> =
            filler.iter().map(|&value| vec![value; len as usize]).collect();
        for (&case, row) in cases.iter().zip(rows) {
            columns
                .iter_mut()
                .zip(row)
                .for_each(|(column, &value)| column[(case - first).unsigned() as usize] = value);
        }
        let is_fit = |column: &Vec<Value>| {
            column.iter().all(|&it| it == column[0])
                || column.iter().all(|&it| is_static(symbols, it))
        };
        let needs_check = !cannot_happen && len <= Int::all_ones(first.width()).unsigned();
        columns.iter().all(is_fit).then_some(Self { switch, join, first, needs_check, columns })
    }

    fn apply(&self, body: &mut Body, symbols: &Symbols, formulas: &[Formula]) {
        let (cx, switch, block) = (symbols.cx(), self.switch, body.block_of(self.switch));
        let (selector, lookup) = (body.operand(switch, 0), body.insert_block_after(block));
        let ty = body.ty(selector);
        let mut before = Builder::before(body, cx, switch);
        let index = before.op(Opcode::SUB, ty, &[selector, cx.int(ty, self.first)]);
        let bound = [index, cx.uint(ty, self.columns[0].len() as u64)];
        let is_below = NewOp::new(Opcode::ICMP, Type::I1, &bound)
            .flags(Flags::NONE.with_int_predicate(IntPredicate::Ult));
        let is_inside = if self.needs_check { before.build(is_below) } else { Value::TRUE };
        let mut inside = Builder::at(body, cx, Site { at: Point::End(lookup), like: switch });
        let args: Args =
            formulas.iter().map(|formula| formula.evaluate(&mut inside, symbols, index)).collect();
        let jump = append_jump(body, lookup, switch, self.join, &args);
        body.set_notes(jump, cx.retain_attrs(body.notes(switch), |note| note.key == Name::LOOP));
        let sides: Vec<Block> = body
            .successors(block)
            .skip(1)
            .filter(|&side| side != self.join && body.has_debug_records())
            .collect();
        sides.into_iter().for_each(|side| forget_assignments(body, side, Point::Before(jump)));

        let keep: Vec<bool> = (0..body.edges(switch).len()).map(|position| position < 2).collect();
        body.retain_edges(switch, &keep);
        body.redirect_edge(body.edges(switch)[1], lookup, &[]);
        body.swap_edges(switch, 0, 1);
        body.set_opcode(switch, Opcode::BR);
        body.set_operands(switch, &[is_inside]);
        body.set_notes(switch, cx.retain_attrs(body.notes(switch), |note| note.key != Name::PROF));
    }
}

/// How one column follows from the index.
enum Formula {
    Same(Value),
    Linear {
        ty: Type,
        start: Int,
        step: Int,
    },
    /// The entries side by side in one number, the first lowest.
    Packed {
        ty: Type,
        bits: u64,
    },
    Table(Symbol),
}

impl Formula {
    /// One that needs no memory.
    fn of(cx: &Context, values: &[Value]) -> Option<Self> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(Self::Same(values[0]));
        }
        let numbers: Vec<Int> =
            values.iter().map(|&value| cx.as_int(value)).collect::<Option<_>>()?;
        let (ty, start, step) = (cx.constant_type(values[0])?, numbers[0], numbers[1] - numbers[0]);
        if numbers.windows(2).all(|pair| pair[1] - pair[0] == step) {
            return Some(Self::Linear { ty, start, step });
        }
        let fits = start.width() as usize * numbers.len() <= 64
            && cx.data_layout().native_widths.contains(&64);
        fits.then(|| Self::Packed {
            ty,
            bits: numbers
                .iter()
                .rev()
                .fold(0, |bits, it| bits << start.width() | it.unsigned() as u64),
        })
    }

    /// Builds the entry at `index`.
    fn evaluate(&self, builder: &mut Builder<'_>, symbols: &Symbols, index: Value) -> Value {
        let cx = symbols.cx();
        match *self {
            Self::Same(value) => value,
            Self::Linear { ty, start, step } => {
                let index = builder.convert(index, ty);
                let scaled = builder.op(Opcode::MUL, ty, &[index, cx.int(ty, step)]);
                builder.op(Opcode::ADD, ty, &[scaled, cx.int(ty, start)])
            }
            Self::Packed { ty, bits } => {
                let width = cx.uint(Type::I64, cx.bit_size(ty).unwrap_or(0));
                let factors = [builder.convert(index, Type::I64), width];
                let count =
                    builder.build(NewOp::new(Opcode::MUL, Type::I64, &factors).flags(Flags::NUW));
                let shifted =
                    builder.op(Opcode::LSHR, Type::I64, &[cx.uint(Type::I64, bits), count]);
                builder.convert(shifted, ty)
            }
            Self::Table(table) => {
                let (base, global) = (symbols.address(table), &symbols[table]);
                let pointer = cx.ptr_type(global.address_space);
                let element = cx.member_type(global.ty, 0).expect("it is an array");
                let index = builder.convert(index, cx.offset_type(pointer).unwrap_or(Type::I64));
                let operands = [base, index];
                let step =
                    NewOp::new(Opcode::GEP, pointer, &operands).flags(Flags::INBOUNDS | Flags::NUW);
                let address = builder.build(step.props(cx.props(PropsData::Type(element))));
                builder.load(element, Aligned { address, align: global.align.unwrap_or(1) })
            }
        }
    }
}

/// `made` numbers the tables, so that a free name is found at once.
fn add_table(module: &mut Module, function: Symbol, values: &[Value], made: &mut usize) -> Symbol {
    let cx = module.cx().clone();
    let element = cx.constant_type(values[0]).expect("the entries are constants");
    let ty = cx.intern_type(TypeData::Array { len: values.len() as u64, element });
    let (initializer, attrs) = (Some(cx.aggregate(ty, values)), lapidary_ir::Dict::EMPTY);
    let variable = Variable { initializer, constant: true, externally_initialized: false, attrs };
    let table = Global {
        linkage: Linkage::Private,
        unnamed_addr: UnnamedAddr::Global,
        address_space: cx.data_layout().global_space,
        align: cx.layout(element).map(|layout| layout.align),
        ..Global::new(GlobalKind::Variable(variable), ty)
    };
    let owner = module.symbols().display_name(function);
    loop {
        *made += 1;
        if let Some(symbol) = module
            .symbols_mut()
            .add(Some(cx.name(format!("switch.table.{owner}.{made}"))), table.clone())
        {
            return symbol;
        }
    }
}
