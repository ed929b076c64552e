//! Lowering of MLIR's dialects: affine to scf, scf to cf, and all of them to LLVM IR.

mod affine;
mod affine_expr;
mod build;
mod llvm;
mod loops;
mod scf;

use lapidary_ir::{Body, Diagnostic, Op};
use lapidary_pass::Passes;

pub use self::affine::LowerAffine;
pub use self::llvm::ConvertToLlvm;
pub use self::scf::ConvertScfToCf;

pub(crate) fn register_passes(passes: &mut Passes) {
    passes.add(LowerAffine::default);
    passes.add(ConvertScfToCf::default);
    passes.add(ConvertToLlvm::default);
}

/// Why something cannot be lowered, as the end of a sentence.
struct Refusal(String);

type Lowered<T = ()> = Result<T, Refusal>;

fn refuse<T>(reason: impl Into<String>) -> Lowered<T> {
    Err(Refusal(reason.into()))
}

/// Takes a part that every valid op of the kind has.
fn required<T>(part: Option<T>) -> Lowered<T> {
    part.map_or_else(|| refuse("it is malformed"), Ok)
}

impl Refusal {
    fn of(self, name: &str, origin: Option<u32>) -> Diagnostic {
        Diagnostic::new(origin, format!("cannot lower '{name}': {}", self.0))
    }

    fn at(self, body: &Body, op: Op) -> Diagnostic {
        self.of(&body.op_name(op), body.origin(op))
    }
}
