//! Guesses which types each value has, so that only the fast paths for those are emitted.
//!
//! All attributes of one name are taken for one variable, and so are the items of all containers.
//! A wrong guess costs only time.

use std::cell::RefCell;

use lapidary_analysis::dataflow::{Lattice, Solution, SparseForward, solve_forward};
use lapidary_ir::{Body, Module, Op, Opcode, Symbol, Symbols, Value};
use lapidary_py_runtime::abi::Binary;
use rustc_hash::FxHashMap;

use super::functions::Function;
use super::results::{arithmetic, builtin, certain, of_unary, selected};
use crate::dialect::Kind;
use crate::emit::Field;
use crate::objects::Objects;
use crate::types::Types;

/// Each round takes types one call or one attribute further.
const MAX_ROUNDS: usize = 24;

/// The types that a value of unknown origin is taken to have only if some other value has them.
const RARE: Types = Types(Types::FLOAT.0 | Types::ARRAY.0);

/// Where values are mixed up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pool {
    Attribute(Value),
    Variable(Value),
    Cells,
    Items,
    Parameter(Symbol, usize),
    Result(Symbol),
    /// What the methods of a name are given, and what they return.
    Argument(Value, usize),
    Returned(Value),
    /// What the methods that stand for operators return.
    Operators,
    /// What an `__init__` is given where no call is seen to give it anything.
    Unseen,
    Unknown,
}

impl Lattice for Types {
    fn top() -> Self {
        Self::ALL
    }

    fn join(&self, other: &Self) -> Self {
        *self | *other
    }
}

/// How a function is reached, if not by direct calls.
#[derive(Clone, Copy)]
enum Reached {
    Method(Value),
    /// Through its class, by calls of which only some are followed.
    Initializer(Value),
    Operator,
    Anyhow,
}

struct Guesser<'a> {
    symbols: &'a Symbols,
    function: Symbol,
    reached: Option<Reached>,
    pools: &'a RefCell<FxHashMap<Pool, Types>>,
}

pub(super) struct Hints(FxHashMap<Symbol, Solution<Types>>);

impl Hints {
    pub(super) fn new(module: &Module) -> Self {
        let symbols = module.symbols();
        let reached = |function: Function| {
            let Some(name) = function.name(symbols).filter(|_| function.is_method(symbols)) else {
                return Reached::Anyhow;
            };
            match symbols.text_of(name).as_deref() {
                Some("__init__") => Reached::Initializer(name),
                Some(text) if text.ends_with("__") => Reached::Operator,
                _ => Reached::Method(name),
            }
        };
        let reached: FxHashMap<_, _> =
            Function::all(module).into_iter().map(|it| (it.entry, reached(it))).collect();
        let start = [
            (Pool::Unknown, Types::ANY - RARE),
            (Pool::Items, Types::OBJECTS - RARE),
            (Pool::Operators, Types::OTHER),
        ];
        let (pools, mut hints) = (RefCell::new(FxHashMap::from_iter(start)), FxHashMap::default());
        for _ in 0..MAX_ROUNDS {
            let before = pools.borrow().clone();
            for (function, body) in module.bodies() {
                let guesser = Guesser {
                    symbols,
                    function,
                    reached: reached.get(&function).copied(),
                    pools: &pools,
                };
                let solution = solve_forward(body, &guesser);
                body.all_ops().for_each(|op| guesser.feed(body, op, &solution));
                hints.insert(function, solution);
            }
            let mut pools = pools.borrow_mut();
            if *pools == before {
                // What nothing was seen to feed is fed in some way that is not followed.
                let may_be_unfed = |pool| {
                    !matches!(pool, Pool::Argument(..) | Pool::Parameter(..) | Pool::Result(_))
                };
                let unfed = pools
                    .iter_mut()
                    .filter(|(pool, types)| may_be_unfed(**pool) && **types == Types::EMPTY);
                if unfed.map(|(_, types)| *types = before[&Pool::Unknown]).count() == 0 {
                    break;
                }
            }
        }
        Self(hints)
    }

    pub(super) fn of(&self, function: Symbol, value: Value) -> Types {
        if value.is_const() { Types::ANY } else { *self.0[&function].fact(value) }
    }
}

impl Guesser<'_> {
    fn pool(&self, pool: Pool) -> Types {
        *self.pools.borrow_mut().entry(pool).or_default()
    }

    fn pour(&self, pool: Pool, types: Types) {
        let mut pools = self.pools.borrow_mut();
        let held = pools.entry(pool).or_default();
        *held = *held | types;
    }

    fn of_operators(&self, operands: Types) -> Types {
        self.pool(Pool::Operators).when(operands.meets(Types::OTHER))
    }

    fn items(&self, container: Types) -> Types {
        (container & Types::STR)
            | Types::SMALL.when(container.meets(Types::RANGE | Types::ARRAY))
            | Types::FLOAT.when(container.meets(Types::ARRAY))
            | self
                .pool(Pool::Items)
                .when(container.meets(Types::SEQUENCE | Types::DICT | Types::SET | Types::OTHER))
            | self.of_operators(container)
    }

    /// The variable that a load or a store is of.
    fn variable(&self, body: &Body, op: Op) -> Option<Pool> {
        let address = *body.operands(op).last()?;
        let is_cell = || body.notes(op) == Field::Variable.notes(body.cx());
        if address.is_const() {
            Some(Pool::Variable(address))
        } else {
            is_cell().then_some(Pool::Cells)
        }
    }

    fn of_call(&self, operands: &[Value], types: &[Types]) -> Types {
        match (builtin(self.symbols, operands[1]), &types[2..]) {
            (Some("int" | "hash" | "id"), _) | (Some("round"), [_]) => Types::INT,
            (Some("float" | "round"), _) => Types::FLOAT,
            (Some("str" | "repr"), _) => Types::STR,
            (Some("abs"), &[operand]) => of_unary(operand),
            (Some("min" | "max" | "sum"), &[container]) => self.items(container),
            _ if operands[0] != self.symbols.none() => Types::OTHER,
            _ => self.pool(Pool::Unknown),
        }
    }

    /// Adds what an op stores, passes or returns to the pools.
    fn feed(&self, body: &Body, op: Op, solution: &Solution<Types>) {
        let hint = |value: Value| {
            if value.is_const() { self.constant(value) } else { *solution.fact(value) }
        };
        let (operands, symbols) = (body.operands(op), self.symbols);
        let pour_items =
            |items: &[Value]| items.iter().for_each(|&item| self.pour(Pool::Items, hint(item)));
        for input in body.inputs(op).filter(|&it| body.ty(it) == lapidary_ir::Type::PTR) {
            self.pour(Pool::Unknown, hint(input) & RARE);
        }
        match (Kind::of(body, op), body.opcode(op), operands) {
            (None, Opcode::STORE, &[value, _]) => {
                self.variable(body, op).into_iter().for_each(|it| self.pour(it, hint(value)))
            }
            (None, Opcode::RET, &[value]) => {
                self.pour(Pool::Result(self.function), hint(value));
                match self.reached {
                    Some(Reached::Method(name)) => self.pour(Pool::Returned(name), hint(value)),
                    Some(Reached::Operator) => self.pour(Pool::Operators, hint(value)),
                    _ => {}
                }
            }
            (None, Opcode::CALL, [callee, args @ ..]) => {
                for (callee, (index, &arg)) in
                    symbols.cx().as_symbol(*callee).into_iter().cycle().zip(args.iter().enumerate())
                {
                    self.pour(Pool::Parameter(callee, index), hint(arg));
                }
            }
            (Some(Kind::CallMethod), _, [name, _, _, object, args @ ..]) => {
                (2..)
                    .zip(args)
                    .for_each(|(index, &arg)| self.pour(Pool::Argument(*name, index), hint(arg)));
                if hint(*object).meets(Types::LIST | Types::DICT | Types::SET)
                    && symbols.text_of(*name).is_some_and(|it| ADDERS.contains(&it.as_str()))
                {
                    pour_items(args);
                }
            }
            (Some(Kind::Call), _, &[_, callee, source])
                if matches!(
                    builtin(symbols, callee),
                    Some("list" | "tuple" | "set" | "sorted")
                ) =>
            {
                self.pour(Pool::Items, self.items(hint(source)));
            }
            (Some(Kind::Extend), _, &[_, source]) => {
                self.pour(Pool::Items, self.items(hint(source)))
            }
            (Some(Kind::SetAttribute), _, &[_, name, value, _]) => {
                self.pour(Pool::Attribute(name), hint(value))
            }
            (Some(Kind::SetItem), _, &[_, key, value]) => {
                // It may be the namespace of a class.
                let is_name = Types::of_constant(symbols, key) == Types::STR;
                is_name.then(|| self.pour(Pool::Attribute(key), hint(value)));
                pour_items(&[value]);
            }
            (Some(Kind::MakeCell), _, &[value]) => self.pour(Pool::Cells, hint(value)),
            (
                Some(
                    Kind::MakeTuple
                    | Kind::StackTuple
                    | Kind::MakeList
                    | Kind::MakeDict
                    | Kind::MakeSet
                    | Kind::Append
                    | Kind::Add
                    | Kind::Yield,
                ),
                ..,
            ) => {
                pour_items(operands);
            }
            _ => {}
        }
    }
}

/// The methods that put their arguments into a container.
const ADDERS: [&str; 5] = ["add", "append", "appendleft", "insert", "setdefault"];

impl SparseForward for Guesser<'_> {
    type Fact = Types;

    fn constant(&self, value: Value) -> Types {
        let types = Types::of_constant(self.symbols, value);
        if types == Types::TUPLE {
            let items = self.symbols.items_of(value).unwrap_or_default().iter();
            items.for_each(|&item| {
                self.pour(Pool::Items, Types::of_constant(self.symbols, item) & Types::NUMBER)
            });
        }
        types.when(Types::ANY.contains(types))
    }

    fn source(&self, body: &Body, value: Value) -> Types {
        let index = body.params().iter().position(|&it| it == value).unwrap_or(0);
        let direct = self.pool(Pool::Parameter(self.function, index));
        match self.reached {
            Some(Reached::Anyhow) => self.pool(Pool::Unknown),
            Some(_) if index == 1 => direct | Types::OTHER,
            Some(Reached::Initializer(name)) => {
                match direct | self.pool(Pool::Argument(name, index)) {
                    Types::EMPTY => self.pool(Pool::Unseen),
                    given => given,
                }
            }
            Some(Reached::Method(name)) => direct | self.pool(Pool::Argument(name, index)),
            Some(Reached::Operator) => self.pool(Pool::Unknown),
            None => direct,
        }
    }

    fn transfer(&self, body: &Body, op: Op, types: &[Types]) -> Types {
        let (symbols, operands, unknown) =
            (self.symbols, body.operands(op), || self.pool(Pool::Unknown));
        let Some(kind) = Kind::of(body, op) else {
            return match body.opcode(op) {
                Opcode::SELECT => types[1] | types[2],
                Opcode::LOAD => self.variable(body, op).map_or_else(unknown, |it| self.pool(it)),
                Opcode::CALL => symbols
                    .cx()
                    .as_symbol(operands[0])
                    .map_or_else(unknown, |it| self.pool(Pool::Result(it))),
                _ => Types::EMPTY,
            };
        };
        match kind {
            Kind::Known => types[0],
            Kind::Allocate => Types::OTHER,
            Kind::Binary | Kind::InPlace => {
                let Some(op) = selected(symbols, Binary::ALL, operands[0]) else {
                    return unknown();
                };
                let (left, right) = (types[1], types[2]);
                let is_integral = op == Binary::Pow && !(left | right).meets(Types::FLOAT);
                (arithmetic(op, left, right) - Types::FLOAT.when(is_integral))
                    | (left - Types::NUMBER - Types::NONE).when(!Types::FLOAT.contains(right))
                    | self
                        .of_operators(left | right)
                        .when(!Types::FLOAT.contains(left) && !Types::FLOAT.contains(right))
                    | Types::OTHER.when((left | right).meets(Types::OTHER))
            }
            Kind::Unary => of_unary(types[1]) | self.of_operators(types[1]),
            Kind::Compare => Types::BOOL,
            Kind::Index => Types::SMALL,
            Kind::Format => Types::STR,
            Kind::Iterate | Kind::GetSlice => types[0],
            Kind::Unpack => {
                (types[0] & Types::SEQUENCE)
                    | Types::LIST.when(!types[0].meets(Types::SEQUENCE) && types[0] != Types::EMPTY)
            }
            Kind::GetItem | Kind::Advance | Kind::Item => self.items(types[0]),
            Kind::GetAttribute => self.pool(Pool::Attribute(operands[1])),
            Kind::CallMethod => self.pool(Pool::Returned(operands[0])),
            Kind::Call => certain(symbols, kind, operands, types)
                .unwrap_or_else(|| self.of_call(operands, types)),
            _ if kind.may_do_anything() => {
                certain(symbols, kind, operands, types).unwrap_or_else(unknown)
            }
            _ => Some(Types::evident(body, symbols, body.result(op)))
                .filter(|&it| it != Types::ALL)
                .unwrap_or_default(),
        }
    }
}
