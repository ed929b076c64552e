//! The machine as a Lapidary target: its limits, its legal ops and its pipeline.

use lapidary::ir::{Body, OP_COST, Op, Opcode, Symbols, Target, Type};
use lapidary::pass::Property;
use lapidary::{Plugin, TargetPipeline, Toolbox};

use crate::dialect::{self, Accel};
use crate::{intrinsics, lower, prepare};

pub const PLUGIN: Plugin = Plugin::new(NAME, register);
pub const NAME: &str = "accelerator";

/// How deeply hardware loops nest.
pub const LOOP_LEVELS: usize = 4;

/// A launch is refused unless each integer argument is from 0 to this.
pub const MAX_ARGUMENT: i128 = 16_383;

/// Every function is a kernel, and open to optimization.
pub const KERNELS: Property = Property::new("accel-kernels");
/// Loops are made of blocks, and addresses are computed.
pub const UNLOWERED: Property = Property::initial("accel-unlowered");
/// Loops and accesses are the dialect's ops.
pub const LOWERED: Property = Property::new("accel-lowered");

/// The same at every level: the lowering needs all that stands before it.
const PIPELINE: &str = "\
    accel-prepare,\
    inliner<threshold=1000000>(sroa,cse,instcombine,simplifycfg<join-branches>),globaldce,\
    loop(loop-rotate,licm),cse,instcombine,simplifycfg,dce,\
    accel-lower,\
    mem2reg,licm,cse,dse,dce";

const ARITHMETIC: [Opcode; 18] = {
    use Opcode as O;
    [
        O::FADD,
        O::FSUB,
        O::FMUL,
        O::FDIV,
        O::FNEG,
        O::FABS,
        O::SQRT,
        O::FMA,
        O::MINNUM,
        O::MAXNUM,
        O::FPEXT,
        O::FPTRUNC,
        O::FCMP,
        O::SELECT,
        O::AND,
        O::OR,
        O::XOR,
        O::RET,
    ]
};

/// Whether a register holds values of a type. A flag is an `i1`.
pub fn is_data(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64 | Type::I1)
}

struct Accelerator;

impl Target for Accelerator {
    fn name(&self) -> &str {
        NAME
    }

    fn cost(&self, body: &Body, _: &Symbols, op: Op) -> u32 {
        match body.opcode(op) {
            Opcode::FDIV | Opcode::SQRT => 2 * OP_COST,
            // Counters and address generators do for nothing what integers are there for.
            _ => OP_COST * u32::from(is_data(body.result_type(op))),
        }
    }

    fn is_legal(&self, body: &Body, _: &Symbols, op: Op) -> bool {
        let mut values = body.operands(op).iter().copied().chain(body.results(op));
        Accel::of(body, op).is_some()
            || ARITHMETIC.contains(&body.opcode(op)) && values.all(|it| is_data(body.ty(it)))
    }
}

pub fn register(toolbox: &mut Toolbox) {
    dialect::register(&mut toolbox.registry);
    toolbox.passes.add(prepare::Prepare::default);
    toolbox.passes.add(lower::Lower::default);
    toolbox.passes.add(intrinsics::ToIntrinsics::default);
    toolbox.add_target(Accelerator, TargetPipeline::Own(PIPELINE));
}
