//! The machine that runs ops. Calls and regions use its own stacks, never the host's.

mod access;
mod address;
mod calls;
mod constants;
mod control;
mod intrinsics;
mod lanes;
mod members;
mod promises;
mod varargs;
mod wide;

use std::rc::Rc;

pub(crate) use access::Access;
pub(crate) use calls::{Call, Continuation, Reply};
use lapidary_ir::{
    Body, Context, Dict, Handle, Int, Interface, Op, Opcode, Symbol, Symbols, Traits, Type, Value,
};
pub(crate) use promises::Promises;
use rustc_hash::FxHashMap;

use crate::check::Observer;
use crate::data::Data;
use crate::datum::{Datum, Doubt, Scalar};
use crate::dialects::{Interpretation, OpenRegion, interpretation_of};
use crate::libc::{Process, Thrown};
use crate::memory::{Memory, ObjectId};
use crate::stop::{Step, Stop, malformed, undefined};
use crate::world::World;

/// The code that a run can reach.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Program<'a> {
    /// The globals.
    pub symbols: &'a Symbols,
    /// The body of each function that is to be run rather than left to the outside.
    pub bodies: &'a dyn Fn(Symbol) -> Option<&'a Body>,
}

impl<'a> Program<'a> {
    /// The program with these globals, and the bodies that `bodies` gives for them.
    pub fn new(symbols: &'a Symbols, bodies: &'a dyn Fn(Symbol) -> Option<&'a Body>) -> Self {
        Self { symbols, bodies }
    }
}

/// What stands behind the functions that the program does not define.
pub(crate) enum Outside<'a> {
    /// The C library of a process. Whatever depends on uninitialized data is an error.
    Process(Box<Process<'a>>),
    /// Made-up functions, whose calls are recorded or compared.
    Observer(Box<Observer>),
}

pub(crate) struct Frame<'a> {
    pub(crate) symbol: Symbol,
    pub(crate) body: &'a Body,
    /// The op that is running.
    pub(crate) op: Op,
    /// Where its values start among the registers.
    base: usize,
    /// Where its slots start on the stack.
    pub(crate) stack_base: usize,
    pub(crate) regions: Vec<OpenRegion>,
    /// The arguments after the fixed ones.
    varargs: Option<Scalar>,
}

/// A run in progress. An [`Interpretation`] works through it.
pub struct Machine<'a> {
    pub(crate) program: Program<'a>,
    pub(crate) cx: &'a Context,
    pub(crate) world: World,
    pub(crate) memory: Memory,
    pub(crate) outside: Outside<'a>,
    pub(crate) interpretations: Interface<'a, Interpretation>,
    pub(crate) frames: Vec<Frame<'a>>,
    registers: Vec<Datum>,
    /// The stack slots of all frames.
    pub(crate) stack: Vec<ObjectId>,
    /// Library calls that wait for a callback, each with the number of frames below it.
    continuations: Vec<(usize, Continuation<'a>)>,
    /// What the next `landingpad` receives.
    exception: Option<Datum>,
    /// The exceptions that are in flight or being handled, by address.
    pub(crate) thrown: FxHashMap<u64, Thrown>,
    /// What the outermost function returned.
    returned: Option<Data>,
    constants: FxHashMap<Value, Datum>,
    promises: FxHashMap<Dict, Rc<Promises>>,
    member_totals: FxHashMap<Type, u64>,
    pub(crate) steps_left: u64,
    /// What this run chooses for each byte of `undef`.
    pub(crate) undef_byte: u8,
    /// Whether another run on the same input may behave differently, or be undefined, in a way
    /// that the open bits of values do not tell.
    pub(crate) unsure: bool,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(
        program: Program<'a>,
        world: World,
        outside: Outside<'a>,
        steps: u64,
    ) -> Self {
        let cx = program.symbols.cx();
        let mut memory = Memory::default();
        memory.keeps_dead = matches!(outside, Outside::Observer(_));
        Self {
            program,
            cx,
            world,
            memory,
            outside,
            interpretations: cx.registry().interface(),
            frames: Vec::new(),
            registers: Vec::new(),
            stack: Vec::new(),
            continuations: Vec::new(),
            exception: None,
            thrown: FxHashMap::default(),
            returned: None,
            constants: FxHashMap::default(),
            promises: FxHashMap::default(),
            member_totals: FxHashMap::default(),
            steps_left: steps,
            undef_byte: 0,
            unsure: false,
        }
    }

    /// The context that the program lives in.
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// Runs a function to its end. Frames that an earlier run left are forgotten.
    pub(crate) fn run(&mut self, callee: Datum, args: Data) -> Step<Data> {
        self.frames.clear();
        self.note_exit();
        self.continuations.clear();
        self.deliver(Reply::Call(callee, args))?;
        while let Some(&Frame { body, op, .. }) = self.frames.last() {
            self.charge(1)?;
            self.execute(body, op)?;
        }
        self.returned.take().ok_or_else(malformed)
    }

    /// The offset in the input of the innermost running op that has one.
    pub(crate) fn origin(&self) -> Option<u32> {
        self.frames.iter().rev().find_map(|frame| frame.body.origin(frame.op))
    }

    #[inline]
    pub(crate) fn charge(&mut self, steps: u64) -> Step {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Stop::OutOfSteps)?;
        Ok(())
    }

    #[inline]
    pub(crate) fn frame(&mut self) -> Step<&mut Frame<'a>> {
        self.frames.last_mut().ok_or_else(malformed)
    }

    #[inline]
    fn register(&mut self, value: Value) -> &mut Datum {
        let base = self.frames.last().map_or(0, |frame| frame.base);
        &mut self.registers[base + value.index()]
    }

    /// What a value of the running function holds.
    #[inline]
    pub fn value(&mut self, value: Value) -> Step<Datum> {
        if value.is_const() { self.constant(value) } else { Ok(self.register(value).clone()) }
    }

    pub(crate) fn values(&mut self, values: &[Value]) -> Step<Data> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// The scalar on which the course of the run depends, as `role` says.
    #[inline]
    pub(crate) fn demand(&mut self, datum: &Datum, role: &str) -> Step<Scalar> {
        match *datum {
            Datum::Scalar(scalar) if scalar.is_sure() => Ok(scalar),
            Datum::Scalar(scalar) => {
                self.forbid_undef(scalar, role)?;
                self.unsure = true;
                Ok(scalar)
            }
            Datum::Poison => Err(undefined(format_args!("{role} is poison"))),
            _ => Err(malformed()),
        }
    }

    fn forbid_undef(&mut self, scalar: Scalar, role: &str) -> Step {
        let strict = matches!(self.outside, Outside::Process(_));
        if scalar.doubt.contains(if strict { Doubt::FROM_UNDEF } else { Doubt::UNDEF }) {
            return Err(undefined(format_args!("{role} is uninitialized")));
        }
        self.unsure |= !scalar.doubt.is_empty();
        Ok(())
    }

    /// The bits of a number that must be neither poison nor `undef`. An error calls it `role`.
    #[inline]
    pub fn number(&mut self, datum: &Datum, role: &str) -> Step<Int> {
        let scalar = self.demand(datum, role)?;
        self.unsure |= scalar.local_object().is_some();
        Ok(scalar.int())
    }

    /// Gives the running op its results and goes on to the next.
    pub(crate) fn finish(&mut self, results: impl IntoIterator<Item = Datum>) -> Step {
        let &mut Frame { body, op, .. } = self.frame()?;
        let mut results = results.into_iter();
        for value in body.results(op) {
            *self.register(value) = results.next().ok_or_else(malformed)?;
        }
        match body.edges(op).first() {
            Some(&edge) => self.follow(body, edge),
            None => self.go_to(body.next_op(op)),
        }
    }

    #[inline]
    fn go_to(&mut self, op: Option<Op>) -> Step {
        self.frame()?.op = op.ok_or_else(malformed)?;
        Ok(())
    }

    fn execute(&mut self, body: &'a Body, op: Op) -> Step {
        let (opcode, ty) = (body.opcode(op), body.result_type(op));
        if let Some(interpretation) = interpretation_of(self.interpretations, opcode) {
            return self.interpret(interpretation, body, op);
        }
        let traits = body.info(op).traits;
        if traits.contains(Traits::CALL) {
            return self.execute_call(body, op);
        }
        if traits.contains(Traits::TERMINATOR)
            || matches!(opcode, Opcode::UNKNOWN | Opcode::UNREALIZED_CAST)
        {
            return self.execute_control(body, op);
        }
        let result = match opcode {
            Opcode::ALLOCA
            | Opcode::LOAD
            | Opcode::STORE
            | Opcode::FENCE
            | Opcode::CMPXCHG
            | Opcode::ATOMICRMW
            | Opcode::VA_ARG => self.execute_access(body, op)?,
            Opcode::LANDINGPAD => self.exception.take().ok_or_else(malformed)?,
            _ => {
                let operands = body.operands(op);
                let data = self.values(operands)?;
                let pure = PureOp { opcode, flags: body.flags(op), props: body.props(op), ty };
                self.compute(pure, &data, &|index| operands.get(index).map_or(ty, |&v| body.ty(v)))?
            }
        };
        if ty != Type::VOID {
            *self.register(body.result(op)) = result;
        }
        self.go_to(body.next_op(op))
    }
}

/// An op whose result depends on its operands alone, in a body or in a constant.
#[derive(Clone, Copy)]
pub(crate) struct PureOp {
    pub(crate) opcode: Opcode,
    pub(crate) flags: lapidary_ir::Flags,
    pub(crate) props: lapidary_ir::Props,
    /// The type of its result.
    pub(crate) ty: Type,
}

impl PureOp {
    pub(crate) fn plain(opcode: Opcode, ty: Type) -> Self {
        Self { opcode, flags: lapidary_ir::Flags::NONE, props: lapidary_ir::Props::NONE, ty }
    }
}
