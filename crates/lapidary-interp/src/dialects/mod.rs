//! The meaning of ops that belong to dialects: MLIR's, and any that a user attaches.

mod affine;
mod loops;
mod memref;
mod views;

use lapidary_ir::semantics::extended;
use lapidary_ir::{Attr, Body, Interface, Name, Op, Opcode, Region};

pub(crate) use self::memref::MemRef;
use crate::data::Data;
use crate::datum::Datum;
use crate::machine::Machine;
use crate::stop::{Step, Stop, malformed, unsupported};

/// The interface through which a dialect says how its op runs.
///
/// The function is called when the op starts, and again each time a region that it entered ends.
#[derive(Clone, Copy)]
pub struct Interpretation(pub fn(&mut Machine<'_>, &mut Visit<'_>) -> Step<Flow>);

/// One call of an [`Interpretation`].
#[non_exhaustive]
pub struct Visit<'a> {
    /// The body that holds the op.
    pub body: &'a Body,
    /// The op.
    pub op: Op,
    /// What its operands hold.
    pub operands: Data,
    /// The region that has just ended, unless the op is starting.
    pub yielded: Option<Yielded>,
    /// Whatever the op left here before it entered that region.
    pub state: Data,
}

/// The end of a run of a region.
#[non_exhaustive]
pub struct Yielded {
    /// The region.
    pub region: Region,
    /// What its terminator handed back.
    pub values: Data,
}

/// How a run goes on from an op.
#[non_exhaustive]
pub enum Flow {
    /// With the next op. These are the results.
    Done(Data),
    /// In this region, with these arguments.
    Enter(Region, Data),
    /// With the op that entered the region around this one, which is handed these values.
    Leave(Data),
}

impl Flow {
    const NOTHING: Self = Self::Done(Data::new());

    fn of(result: impl Into<Datum>) -> Self {
        Self::Done([result.into()].into())
    }
}

impl Visit<'_> {
    fn operand(&self, index: usize) -> Step<&Datum> {
        self.operands.get(index).ok_or_else(malformed)
    }

    /// Enters the op's region at `index`, unless that has no block.
    fn enter(&self, index: usize, args: Data) -> Step<Flow> {
        let region = *self.body.regions(self.op).get(index).ok_or_else(malformed)?;
        Ok(self.body.entry_of(region).map_or(Flow::NOTHING, |_| Flow::Enter(region, args)))
    }

    fn property(&self, key: Name) -> Step<Attr> {
        self.body.property(self.op, key).ok_or_else(malformed)
    }
}

/// A region that is running, with the op that waits for it.
pub(crate) struct OpenRegion {
    op: Op,
    region: Region,
    state: Data,
}

#[inline]
pub(crate) fn interpretation_of(
    attached: Interface<'_, Interpretation>,
    opcode: Opcode,
) -> Option<Interpretation> {
    if let Some(&interpretation) = attached.get(opcode) {
        return Some(interpretation);
    }
    Some(Interpretation(match opcode {
        _ if opcode.is_llvm_instruction() => return None,
        Opcode::FUNC_CONSTANT => |_, visit| Ok(Flow::Done(visit.operands.clone())),
        Opcode::CF_ASSERT => assert,
        Opcode::UNFOLDED => |_, visit| {
            Err(unsupported(format_args!("this form of `{}`", visit.body.op_name(visit.op))))
        },
        Opcode::ADDUI_EXTENDED | Opcode::MULSI_EXTENDED | Opcode::MULUI_EXTENDED => both_halves,
        Opcode::MATH_SINCOS => |machine, visit| {
            let ty = visit.body.result_type(visit.op);
            let apply = |opcode| machine.apply(opcode, ty, ty, &visit.operands);
            let both = [Opcode::MATH_SIN, Opcode::MATH_COS].into_iter().map(apply);
            both.collect::<Step<_>>().map(Flow::Done)
        },
        Opcode::SCF_YIELD
        | Opcode::SCF_CONDITION
        | Opcode::SCF_REDUCE
        | Opcode::SCF_REDUCE_RETURN
        | Opcode::SCF_IN_PARALLEL
        | Opcode::AFFINE_YIELD
        | Opcode::MEMREF_ALLOCA_SCOPE_RETURN
        | Opcode::MEMREF_ATOMIC_YIELD => {
            |_, visit| Ok(Flow::Leave(std::mem::take(&mut visit.operands)))
        }
        Opcode::SCF_IF
        | Opcode::SCF_INDEX_SWITCH
        | Opcode::SCF_EXECUTE_REGION
        | Opcode::AFFINE_IF => loops::choose,
        Opcode::SCF_FOR | Opcode::AFFINE_FOR => loops::count,
        Opcode::SCF_WHILE => loops::repeat,
        Opcode::SCF_PARALLEL | Opcode::SCF_FORALL | Opcode::AFFINE_PARALLEL => loops::sweep,
        Opcode::AFFINE_APPLY | Opcode::AFFINE_MIN | Opcode::AFFINE_MAX => affine::apply,
        Opcode::AFFINE_LINEARIZE_INDEX => affine::linearize,
        Opcode::AFFINE_DELINEARIZE_INDEX => affine::delinearize,
        _ => return memref::interpretation(opcode).or_else(|| views::interpretation(opcode)),
    }))
}

fn assert(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    if machine.number(visit.operand(0)?, "the condition of an assertion")?.is_one() {
        return Ok(Flow::NOTHING);
    }
    let Attr::String(message) = visit.property(Name::MSG)? else { return Err(malformed()) };
    Err(Stop::Abort(machine.cx.text(message).into_owned()))
}

fn both_halves(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let (body, opcode) = (visit.body, visit.body.opcode(visit.op));
    let half = |(position, result)| {
        machine.map_numbers(body.ty(result), &visit.operands, &|ints| {
            let &[a, b] = ints else { return Err(malformed()) };
            let (low, high) = extended(opcode, a, b).ok_or_else(malformed)?;
            Ok(if position == 0 { low } else { high })
        })
    };
    body.results(visit.op).enumerate().map(half).collect::<Step<_>>().map(Flow::Done)
}

impl Machine<'_> {
    pub(crate) fn interpret(&mut self, mut how: Interpretation, body: &Body, op: Op) -> Step {
        let operands = self.values(body.operands(op))?;
        let mut visit = Visit { body, op, operands, yielded: None, state: Data::new() };
        loop {
            match how.0(self, &mut visit)? {
                Flow::Done(results) => return self.finish(results),
                Flow::Enter(region, args) => {
                    let Visit { op, state, .. } = visit;
                    self.frame()?.regions.push(OpenRegion { op, region, state });
                    return self.enter_block(
                        body,
                        body.entry_of(region).ok_or_else(malformed)?,
                        args,
                    );
                }
                Flow::Leave(values) => {
                    let OpenRegion { op, region, state } =
                        self.frame()?.regions.pop().ok_or_else(malformed)?;
                    self.frame()?.op = op;
                    how = interpretation_of(self.interpretations, body.opcode(op))
                        .ok_or_else(malformed)?;
                    let (operands, yielded) =
                        (self.values(body.operands(op))?, Some(Yielded { region, values }));
                    visit = Visit { body, op, operands, yielded, state };
                }
            }
        }
    }

    /// The signed value of an index on which the course of the run depends.
    fn index(&mut self, datum: &Datum, role: &str) -> Step<i64> {
        Ok(self.number(datum, role)?.signed() as i64)
    }

    fn indices(&mut self, values: &[lapidary_ir::Value], role: &str) -> Step<Indices> {
        let index = |&value| self.value(value).and_then(|datum| self.index(&datum, role));
        values.iter().map(index).collect()
    }
}

type Indices = smallvec::SmallVec<[i64; 4]>;

fn index_datum(index: i64) -> Datum {
    lapidary_ir::Int::from_signed(64, index.into()).into()
}
