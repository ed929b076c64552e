//! Turns isl's functions and sets over a statement's counters into plain expressions.

use lapidary_isl::{AstBuild, Dim, Expr, Id, PwAff, Result, Set};

use super::{Leaf, Linear, Reference, Run, Temporary};
use crate::model::{Access, ArrayId, Node, Scop, Storage};

/// What stands for a counter until an iterator takes its place. No parameter can be called so.
pub(crate) fn counter_name(depth: usize) -> String {
    format!("#{depth}")
}

/// The set, with its dimensions as further parameters.
fn over_names(set: &Set) -> Result<Set> {
    let (count, parameters) = (set.dim(Dim::SET)?, set.dim(Dim::Param)?);
    let named =
        (0..count).fold(set.clone(), |set, it| set.set_dim_name(Dim::SET, it, &counter_name(it)));
    Ok(named.move_dims(Dim::Param, parameters, Dim::SET, 0, count).params())
}

/// The function as a sum, if it is one.
fn plain_sum(function: &PwAff) -> Result<Option<Linear>> {
    let pieces = function.pieces()?;
    let [(_, piece)] = &pieces[..] else { return Ok(None) };
    if piece.involves_dims(Dim::Div, 0, piece.dim(Dim::Div)?)?
        || piece.get_denominator_val().to_i128()? != Some(1)
    {
        return Ok(None);
    }
    let Some(constant) = piece.get_constant_val().to_i128()? else { return Ok(None) };
    let (mut sum, space) = (Linear::from(constant), piece.get_domain_space());
    for kind in [Dim::Param, Dim::In] {
        for position in 0..piece.dim(kind)? {
            let factor = piece.get_coefficient_val(kind, position as i32).to_i64()?;
            let name = match kind {
                Dim::Param => space.get_dim_name(kind, position).unwrap_or_default(),
                _ => counter_name(position),
            };
            sum = sum + Linear::name(&name) * factor.into();
        }
    }
    Ok(Some(sum))
}

/// A function, where only the points of `domain` matter.
fn form_of(function: &PwAff, domain: &Set) -> Result<Linear> {
    if let Some(sum) = plain_sum(function)? {
        return Ok(sum);
    }
    let function = function.gist(domain).coalesce();
    let (count, parameters) = (function.dim(Dim::In)?, function.dim(Dim::Param)?);
    let named = (0..count).fold(function, |function, it| {
        function.set_dim_id(Dim::In, it, &Id::new(domain.ctx(), &counter_name(it)))
    });
    let moved = named.move_dims(Dim::Param, parameters, Dim::In, 0, count);
    let build = AstBuild::from_context(&over_names(domain)?);
    Ok(Linear::from(&build.expr_from_pw_aff(&moved.project_domain_on_params()).to_expr()?))
}

impl Run {
    /// A statement in terms of its [counters](counter_name).
    pub(crate) fn of(scop: &Scop, position: usize) -> Result<Self> {
        let statement = &scop.statements[position];
        let form = |function| form_of(function, &statement.domain);
        let reference = |access: &'_ Access| -> Result<_> {
            let each = access.subscripts.iter().map(|it| form_of(it, &statement.domain));
            Ok(Reference { array: access.array, subscripts: each.collect::<Result<_>>()? })
        };
        let leaves = statement.nodes.iter().map(|node| match node {
            Node::Read(access) => reference(access).map(Leaf::Read),
            Node::Index(function, _) => form(function).map(Leaf::Index),
            _ => Ok(Leaf::None),
        });
        let leaves = leaves.collect::<Result<_>>()?;
        let (guard, value, write) =
            (statement.guard, statement.value, reference(&statement.write)?);
        Ok(Self { statement: position, leaves, guard, value, write })
    }
}

/// The temporary arrays that the statements of the model use.
pub(crate) fn temporaries_of(scop: &Scop) -> Result<Vec<Temporary>> {
    let mut found = Vec::new();
    for (position, array) in scop.arrays.iter().enumerate() {
        if !matches!(array.storage, Storage::Temporary) || array.rank() == 0 {
            continue;
        }
        let touched = scop.statements.iter().flat_map(|statement| {
            let own = statement.accesses().filter(|access| access.array.0 == position);
            own.map(|access| statement.relation(scop, access).range())
        });
        let Some(touched) = touched.reduce(|all, it| all.union(&it)) else { continue };
        let touched = touched.remove_divs().coalesce();
        // Where nothing is touched, any number will do.
        let used = touched.params().intersect(&scop.context);
        let with = |extents| Temporary { array: ArrayId(position), extents, is_per_thread: false };
        if used.is_empty()? {
            found.push(with(vec![[Expr::Int(0), Expr::Int(0)]; array.rank()]));
            continue;
        }
        let bound = |it: PwAff| AstBuild::from_context(&used).expr_from_pw_aff(&it).to_expr();
        let each = (0..array.rank() as i32)
            .map(|it| Ok([bound(touched.dim_min(it))?, bound(touched.dim_max(it))?]));
        found.push(with(each.collect::<Result<_>>()?));
    }
    Ok(found)
}
