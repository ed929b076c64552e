//! What MLIR adds to the IR: its types and attributes, and the ops of builtin, func, arith, math,
//! cf, scf, memref, affine and ub that mean something other than a built-in op.
//!
//! The rest are built-in ops in a body of [`Spelling::Mlir`](crate::Spelling::Mlir):
//!
//! | MLIR | Here |
//! |---|---|
//! | `arith.addi`, `arith.cmpf`, `math.sqrt`, ... | the opcode in [`SHARED_OPS`] |
//! | `arith.constant`, `ub.poison` | `CONSTANT` |
//! | `func.call` | `CALL` of a symbol's address, with any number of results |
//! | `func.call_indirect` | `CALL` of a value of function type |
//! | `func.func` | a [`Symbol`](crate::Symbol) with a body |
//! | `memref.global` | a variable of memref type; its initializer is a tensor, or `undef` |
//!
//! A private definition has internal linkage, unless an attribute or an unknown op names it: then
//! it stays external, so that no pass removes it or changes its signature. All else that stands
//! outside functions is in the module's [outline](crate::Module::outline).

mod affine;
mod affine_scope;
mod attrs;
mod flow;
mod fold;
mod location;
mod memory;
mod ops;
mod spelling;
mod types;
mod views;

pub use self::affine::{AffineExpr, AffineExprData, AffineMap, AffineOperator, IntegerSet};
pub use self::attrs::{Alias, MlirAttr, MlirAttrId};
pub use self::location::Location;
pub use self::spelling::SHARED_OPS;
pub(crate) use self::spelling::{is_shared, is_standard};
pub(crate) use self::types::dynamic_or;
pub use self::types::{DYNAMIC, MlirType, ShapeKind, ShapedType, Strides};
pub use self::views::{
    AffineFor, AffineParallel, AppliedMap, MemRefAccess, Reduction, ScfFor, ScfParallel, Slice,
};
use crate::verify::mlir_op;
use crate::{OpInfo, Registry};

pub(crate) fn register(registry: &mut Registry) {
    for (&(name, traits, effects), number) in ops::OPS.iter().zip(ops::FIRST..) {
        let fold = fold::of_kind(crate::Opcode(number));
        registry.add_op(OpInfo {
            traits,
            effects,
            fold,
            verify: Some(mlir_op),
            ..OpInfo::new(name)
        });
    }
    flow::register(registry);
    memory::register(registry);
}
