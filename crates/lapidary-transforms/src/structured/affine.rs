//! Rules that simplify the maps and sets of affine's ops, and its index arithmetic.

use lapidary_ir::dialects::{AffineMap, AppliedMap, IntegerSet, MemRefAccess, MlirAttr};
use lapidary_ir::{Body, Name, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::affine_form::Form;
use super::basis::{coordinates, inner_basis};
use super::{Rules, replace};

const WITH_MAPS: &[Opcode] = &[
    Opcode::AFFINE_APPLY,
    Opcode::AFFINE_MIN,
    Opcode::AFFINE_MAX,
    Opcode::AFFINE_FOR,
    Opcode::AFFINE_PARALLEL,
    Opcode::AFFINE_LOAD,
    Opcode::AFFINE_STORE,
    Opcode::AFFINE_VECTOR_LOAD,
    Opcode::AFFINE_VECTOR_STORE,
    Opcode::AFFINE_PREFETCH,
];

pub(super) const RULES: Rules = &[
    ("Affine maps simplified", simplify_maps, WITH_MAPS),
    ("Extremes of one result applied", extreme_of_one, &[Opcode::AFFINE_MIN, Opcode::AFFINE_MAX]),
    ("Affine sets simplified", simplify_set, &[Opcode::AFFINE_IF]),
    ("Indices split at compile time", delinearize, &[Opcode::AFFINE_DELINEARIZE_INDEX]),
    ("Indices joined at compile time", linearize, &[Opcode::AFFINE_LINEARIZE_INDEX]),
];

type Pick = Option<fn(i64, i64) -> i64>;

/// The simplest map and operands: with the `affine.apply` ops taken in, if that stays affine.
fn simplest(
    body: &Body,
    applied: AppliedMap<'_>,
    prune: impl Fn(&mut Form),
) -> Option<(AffineMap, Vec<Value>)> {
    [true, false].into_iter().find_map(|compose| {
        let mut form = Form::read(body, applied, compose)?;
        prune(&mut form);
        form.write(body.cx())
    })
}

/// Whether a map only lists its inputs, which are all different induction variables, as most do.
fn is_plain(body: &Body, applied: AppliedMap<'_>) -> bool {
    let is_new = |(at, value): (usize, &Value)| {
        body.is_affine_induction(*value) && !applied.operands[..at].contains(value)
    };
    applied.map.symbols == 0
        && applied.operands.len() <= 8
        && applied.map.is_identity(body.cx())
        && applied.operands.iter().enumerate().all(is_new)
}

fn extreme_of_one(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let is_single = AppliedMap::of(body, op)?.map.results.len() == 1;
    is_single.then(|| body.set_opcode(op, Opcode::AFFINE_APPLY)).map(|()| Rewrite::Done)
}

fn simplify_maps(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let maps: &[(Name, Pick)] = match body.opcode(op) {
        Opcode::AFFINE_MIN => &[(Name::MAP, Some(i64::min))],
        Opcode::AFFINE_MAX => &[(Name::MAP, Some(i64::max))],
        Opcode::AFFINE_FOR => {
            &[(Name::LOWER_BOUND_MAP, Some(i64::max)), (Name::UPPER_BOUND_MAP, Some(i64::min))]
        }
        Opcode::AFFINE_PARALLEL => {
            &[(Name::LOWER_BOUNDS_MAP, None), (Name::UPPER_BOUNDS_MAP, None)]
        }
        _ => &[(Name::MAP, None)],
    };
    let mut start = MemRefAccess::of(body, op)
        .map_or(0, |access| body.operands(op).len() - access.indices.len());
    for &(key, pick) in maps {
        let applied = AppliedMap::take(body, op, key, &mut &body.operands(op)[start..])?;
        let end = start + applied.operands.len();
        let prune = |form: &mut Form| pick.into_iter().for_each(|pick| form.keep_extremes(pick));
        let is_settled = pick.is_none() && is_plain(body, applied);
        let simpler = if is_settled { None } else { simplest(body, applied, prune) };
        if let Some((map, inputs)) =
            simpler.filter(|new| (&new.0, &*new.1) != (applied.map, applied.operands))
        {
            let operands =
                [&body.operands(op)[..start], &inputs, &body.operands(op)[end..]].concat();
            let map = body.cx.mlir_attr(MlirAttr::Map(map));
            body.set_operands(op, &operands);
            body.set_property(op, key, map);
            return Some(Rewrite::Done);
        }
        start = end;
    }
    None
}

fn simplify_set(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let applied = AppliedMap::of(body, op)?;
    let is_equality = &AppliedMap::condition(body, op)?.is_equality;
    let (constraints, operands) =
        simplest(body, applied, |form| form.decide_constraints(is_equality))?;
    if (&constraints, &*operands) == (applied.map, applied.operands) {
        return None;
    }
    let is_equality = is_equality.clone();
    let set = body.cx.mlir_attr(MlirAttr::Set(IntegerSet { constraints, is_equality }));
    body.set_operands(op, &operands);
    body.set_property(op, Name::CONDITION, set);
    Some(Rewrite::Done)
}

fn delinearize(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (&index, dynamic) = body.operands(op).split_first()?;
    let basis = inner_basis(body, op, dynamic, body.results(op).count())?;
    if basis.is_empty() {
        return Some(index.into());
    }
    let joined = body.defining_op(index).filter(|&it| {
        body.opcode(it) == Opcode::AFFINE_LINEARIZE_INDEX
            && body.property(it, Name::DISJOINT).is_some()
    });
    if let Some((parts, _)) = joined.and_then(|it| coordinates(body, it)).filter(|it| it.1 == basis)
    {
        return replace(body, op, &parts);
    }
    let (mut rest, mut parts) = (body.known_number(index)?, Vec::new());
    for &size in basis.iter().rev() {
        let size = body.known_number(size).filter(|&size| size > 0)?;
        parts.push(body.cx.index(rest.rem_euclid(size)));
        rest = rest.div_euclid(size);
    }
    parts.push(body.cx.index(rest));
    parts.reverse();
    replace(body, op, &parts)
}

fn linearize(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (parts, basis) = coordinates(body, op)?;
    let (&last, leading) = parts.split_last()?;
    if leading.iter().all(|&part| body.known_number(part) == Some(0)) {
        return Some(last.into());
    }
    if let Some(split) = body.defining_op(last)
        && body.opcode(split) == Opcode::AFFINE_DELINEARIZE_INDEX
        && body.results(split).eq(parts.iter().copied())
        && inner_basis(body, split, &body.operands(split)[1..], parts.len())? == basis
    {
        return Some(body.operand(split, 0).into());
    }
    let index = parts[1..].iter().zip(&basis).try_fold(
        body.known_number(parts[0])?,
        |sum, (&part, &size)| {
            sum.checked_mul(body.known_number(size)?)?.checked_add(body.known_number(part)?)
        },
    )?;
    Some(body.cx.index(index).into())
}
