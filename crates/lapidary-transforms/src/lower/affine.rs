//! Rewrites the ops of affine with those of scf, memref and arith.
//!
//! ```text
//! affine.for %i = 0 to min #map()[%n] {        %ub = arith.minsi %n, %c64
//!   affine.load %a[%i + 1]                =>   scf.for %i = %c0 to %ub step %c1 {
//! }                                              memref.load %a[%i_plus_1]
//! ```

use lapidary_ir::dialects::{
    AffineFor, AffineMap, AffineParallel, AppliedMap, MemRefAccess, Reduction,
};
use lapidary_ir::{
    Body, Diagnostic, Dict, IntPredicate, Name, NewOp, Op, Opcode, Point, Props, PropsData,
    Symbols, Type, Value,
};
use lapidary_pass::{Pass, PassContext, PassResult, Role, pass};

use super::affine_expr::Application;
use super::build::{Builder, Rounding, Values};
use super::{Lowered, required};
use crate::structured::basis::{coordinates, inner_basis};

/// The ops of the vector dialect that stand for affine's, and that `convert-to-llvm` knows by name.
pub(super) const VECTOR_LOAD: &str = "vector.load";
pub(super) const VECTOR_STORE: &str = "vector.store";

pass! {
    /// Rewrites the ops of affine with those of scf, memref and arith.
    pub struct LowerAffine("lower-affine") {}
}

impl Pass for LowerAffine {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        Ok(lower_affine(body, cx.symbols())?)
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

pub(super) fn lower_affine(body: &mut Body, symbols: &Symbols) -> Result<(), Diagnostic> {
    let ops: Vec<_> = body.all_ops().filter_map(|op| Some((op, rule(body.opcode(op))?))).collect();
    for (op, rule) in ops {
        rule(&mut Builder::before(body, symbols, op), op).map_err(|why| why.at(body, op))?;
    }
    Ok(())
}

type Rule = fn(&mut Builder<'_>, Op) -> Lowered;

fn rule(opcode: Opcode) -> Option<Rule> {
    Some(match opcode {
        Opcode::AFFINE_APPLY | Opcode::AFFINE_MIN => |b, op| extreme(b, op, Opcode::SMIN),
        Opcode::AFFINE_MAX => |b, op| extreme(b, op, Opcode::SMAX),
        Opcode::AFFINE_FOR => sequential,
        Opcode::AFFINE_PARALLEL => parallel,
        Opcode::AFFINE_IF => conditional,
        Opcode::AFFINE_LOAD
        | Opcode::AFFINE_STORE
        | Opcode::AFFINE_PREFETCH
        | Opcode::AFFINE_VECTOR_LOAD
        | Opcode::AFFINE_VECTOR_STORE => access,
        Opcode::AFFINE_DMA_START | Opcode::AFFINE_DMA_WAIT => transfer,
        Opcode::AFFINE_DELINEARIZE_INDEX => delinearize,
        Opcode::AFFINE_LINEARIZE_INDEX => linearize,
        _ => return None,
    })
}

/// An [`AppliedMap`] that can be held while the body is edited.
struct HeldMap(AffineMap, Values);

impl HeldMap {
    fn new(applied: AppliedMap<'_>) -> Self {
        Self(applied.map.clone(), applied.operands.into())
    }

    fn results(&self, b: &mut Builder<'_>) -> Lowered<Values> {
        b.apply(Application { map: &self.0, inputs: &self.1, ty: Type::INDEX })
    }

    fn extreme(&self, b: &mut Builder<'_>, opcode: Opcode) -> Lowered<Value> {
        let results = self.results(b)?;
        b.reduce(opcode, &results)
    }
}

/// Turns an op into another with the same results and regions.
fn morph(body: &mut Body, op: Op, opcode: Opcode, operands: &[Value], props: Props) {
    body.set_opcode(op, opcode);
    body.set_operands(op, operands);
    body.set_props(op, props);
    for region in body.regions(op).to_vec() {
        let end = body.entry_of(region).and_then(|block| body.last_op(block));
        if let Some(end) = end.filter(|&end| body.opcode(end) == Opcode::AFFINE_YIELD) {
            body.set_opcode(end, Opcode::SCF_YIELD);
        }
    }
}

fn extreme(b: &mut Builder<'_>, op: Op, opcode: Opcode) -> Lowered {
    let value = HeldMap::new(required(AppliedMap::of(b.body, op))?).extreme(b, opcode)?;
    b.replace(op, &[value]);
    Ok(())
}

fn sequential(b: &mut Builder<'_>, op: Op) -> Lowered {
    let AffineFor { lower, upper, step, inits, .. } = required(AffineFor::of(b.body, op))?;
    let (lower, upper, mut operands) =
        (HeldMap::new(lower), HeldMap::new(upper), Values::from(inits));
    let (lower, upper) = (lower.extreme(b, Opcode::SMAX)?, upper.extreme(b, Opcode::SMIN)?);
    operands.insert_from_slice(0, &[lower, upper, b.number(Type::INDEX, step)]);
    morph(b.body, op, Opcode::SCF_FOR, &operands, Props::NONE);
    Ok(())
}

fn parallel(b: &mut Builder<'_>, op: Op) -> Lowered {
    let view = required(AffineParallel::of(b.body, op))?;
    let sizes = |groups: &[&[_]]| groups.iter().map(|group| group.len()).collect::<Vec<_>>();
    let bounds = [
        (HeldMap::new(view.lower), sizes(&view.lower_groups), Opcode::SMAX),
        (HeldMap::new(view.upper), sizes(&view.upper_groups), Opcode::SMIN),
    ];
    let AffineParallel { steps, reductions, block, .. } = view;
    let mut operands = Values::new();
    for (map, sizes, opcode) in bounds {
        let mut results = &map.results(b)?[..];
        for size in sizes {
            operands.push(b.reduce(opcode, required(results.split_off(..size))?)?);
        }
    }
    operands.extend(steps.iter().map(|&step| b.number(Type::INDEX, step)));
    if steps.is_empty() {
        // `scf.parallel` needs a dimension.
        operands.extend([0, 1, 1].map(|number| b.number(Type::INDEX, number)));
        b.body.add_block_arg(block, Type::INDEX);
    }
    let end = required(b.body.last_op(block))?;
    let types = b.types(b.body.operands(end));
    operands.extend(reductions.iter().zip(&types).map(|(&kind, &ty)| identity(b, kind, ty)));
    morph(b.body, op, Opcode::SCF_PARALLEL, &operands, Props::NONE);
    b.body.set_opcode(end, Opcode::SCF_REDUCE);
    for (kind, ty) in reductions.into_iter().zip(types) {
        let region = b.body.add_region(end);
        let block = b.body.append_block(region);
        let [total, next] = [ty; 2].map(|ty| b.body.add_block_arg(block, ty));
        b.at = Point::End(block);
        let combined = kind.opcode.map_or(next, |opcode| b.binary(opcode, total, next));
        b.effect(Opcode::SCF_REDUCE_RETURN, &[combined]);
    }
    Ok(())
}

/// What a reduction over no iteration gives.
fn identity(b: &mut Builder<'_>, kind: Reduction, ty: Type) -> Value {
    match kind.opcode {
        Some(Opcode::MUL) => b.number(ty, 1),
        Some(Opcode::AND | Opcode::UMIN) => b.all_ones(ty),
        Some(Opcode::SMIN) => b.signed_max(ty),
        Some(Opcode::SMAX) => b.signed_min(ty),
        Some(Opcode::FMUL) => b.float(ty, true),
        Some(Opcode::MINIMUM) => b.infinity(ty),
        Some(Opcode::MAXIMUM) => {
            let infinity = b.infinity(ty);
            b.unary(Opcode::FNEG, infinity)
        }
        Some(Opcode::MINNUM | Opcode::MAXNUM) => {
            let zero = b.float(ty, false);
            b.binary(Opcode::FDIV, zero, zero)
        }
        _ => b.cx.zero(ty),
    }
}

fn conditional(b: &mut Builder<'_>, op: Op) -> Lowered {
    let is_equality = required(AppliedMap::condition(b.body, op))?.is_equality.clone();
    let constraints = HeldMap::new(required(AppliedMap::of(b.body, op))?).results(b)?;
    let mut inside = Value::TRUE;
    for (constraint, is_equality) in constraints.into_iter().zip(is_equality) {
        let predicate = if is_equality { IntPredicate::Eq } else { IntPredicate::Sge };
        let holds = b.compare_to(predicate, constraint, 0);
        inside = b.binary(Opcode::AND, inside, holds);
    }
    morph(b.body, op, Opcode::SCF_IF, &[inside], Props::NONE);
    Ok(())
}

fn access(b: &mut Builder<'_>, op: Op) -> Lowered {
    let MemRefAccess { stored, memref, indices, map, .. } = required(MemRefAccess::of(b.body, op))?;
    let subscripts = HeldMap(required(map)?.clone(), indices.into()).results(b)?;
    let operands: Values = stored.into_iter().chain([memref]).chain(subscripts).collect();
    let cx = b.cx;
    let rest = match *cx.props_data(b.body.props(op)) {
        PropsData::Dict(dict) => cx.retain_attrs(dict, |entry| entry.key != Name::MAP),
        _ => Dict::EMPTY,
    };
    let own = if rest == Dict::EMPTY { PropsData::None } else { PropsData::Dict(rest) };
    let foreign = |name| (Opcode::UNKNOWN, PropsData::Unknown(cx.name(name), rest));
    let (opcode, props) = match b.body.opcode(op) {
        Opcode::AFFINE_LOAD => (Opcode::MEMREF_LOAD, own),
        Opcode::AFFINE_STORE => (Opcode::MEMREF_STORE, own),
        Opcode::AFFINE_PREFETCH => (Opcode::MEMREF_PREFETCH, own),
        Opcode::AFFINE_VECTOR_LOAD => foreign(VECTOR_LOAD),
        _ => foreign(VECTOR_STORE),
    };
    morph(b.body, op, opcode, &operands, cx.props(props));
    Ok(())
}

/// The two dialects order the operands differently: memref has the count before the tag of a start.
fn transfer(b: &mut Builder<'_>, op: Op) -> Lowered {
    let is_start = b.body.opcode(op) == Opcode::AFFINE_DMA_START;
    let mut rest = &Values::from(b.body.operands(op))[..];
    let mut operands = Values::new();
    let mut tag_position = 0;
    for &key in &[Name::SRC_MAP, Name::DST_MAP, Name::TAG_MAP][if is_start { 0 } else { 2 }..] {
        tag_position = operands.len();
        operands.push(*required(rest.split_off_first())?);
        let map = b.body.property(op, key).or_else(|| b.cx.attr(b.body.notes(op), key));
        let map = required(map.and_then(|map| b.cx.as_map(map)))?;
        let inputs = required(rest.split_off(..map.inputs()))?;
        operands.extend(b.apply(Application { map, inputs, ty: Type::INDEX })?);
    }
    if is_start {
        operands.insert(tag_position, *required(rest.split_off_first())?);
    }
    operands.extend_from_slice(rest);
    let opcode = if is_start { Opcode::MEMREF_DMA_START } else { Opcode::MEMREF_DMA_WAIT };
    b.op(NewOp::new(opcode, Type::VOID, &operands));
    b.replace(op, &[]);
    Ok(())
}

fn delinearize(b: &mut Builder<'_>, op: Op) -> Lowered {
    let (&(mut rest), dynamic) = required(b.body.operands(op).split_first())?;
    let basis = required(inner_basis(b.body, op, dynamic, b.body.results(op).count()))?;
    let mut digits = Values::new();
    for &size in basis.iter().rev() {
        digits.push(b.modulo(rest, size));
        rest = b.divide_by_positive(rest, size, Rounding::Down);
    }
    digits.push(rest);
    digits.reverse();
    b.replace(op, &digits);
    Ok(())
}

fn linearize(b: &mut Builder<'_>, op: Op) -> Lowered {
    let (digits, basis) = required(coordinates(b.body, op))?;
    let (&(mut total), digits) = required(digits.split_first())?;
    for (&digit, size) in digits.iter().zip(basis) {
        let scaled = b.mul(total, size);
        total = b.add(scaled, digit);
    }
    b.replace(op, &[total]);
    Ok(())
}
