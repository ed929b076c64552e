//! What becomes of each parameter and result of one function.

use lapidary_ir::{
    Accesses, Attr, Body, Context, Dict, FunctionType, Module, Name, Op, SignatureAttrs, Symbol,
    Type, TypeData, Value,
};
use lapidary_pass::phase::PhaseAnalysis;

use super::ScalarizeArguments;
use super::usage::Usage;
use crate::edit::builder::align_at;

/// No parameter is split if that would give its function more than this many.
const MAX_PARAMETERS: usize = 64;

/// A value that the caller loads for the callee.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Piece {
    pub(super) offset: i64,
    pub(super) ty: Type,
    pub(super) align: u64,
    /// The callee's loads that it replaces.
    pub(super) loads: Vec<Op>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Fate {
    Kept(Type),
    Dropped,
    /// An aggregate value is passed member by member.
    Members(Vec<Type>),
    /// What is loaded through a pointer is passed in its place.
    Loaded(Vec<Piece>),
}

impl Fate {
    pub(super) fn is_split(&self) -> bool {
        matches!(self, Self::Members(_) | Self::Loaded(_))
    }

    /// The types of the parameters that take the place of the old one.
    pub(super) fn types(&self) -> Vec<Type> {
        match self {
            Self::Kept(ty) => vec![*ty],
            Self::Dropped => Vec::new(),
            Self::Members(types) => types.clone(),
            Self::Loaded(pieces) => pieces.iter().map(|piece| piece.ty).collect(),
        }
    }
}

pub(super) struct Plan {
    pub(super) params: Vec<Fate>,
    pub(super) is_result_dropped: Vec<bool>,
    pub(super) signature: Type,
}

impl Plan {
    /// The plan for a function, if anything changes.
    pub(super) fn new(
        options: &ScalarizeArguments,
        module: &Module,
        usage: &Usage,
        function: Symbol,
    ) -> Option<Self> {
        let needed_results = usage.needed_results(function)?;
        let (cx, global, body) = (module.cx(), &module.symbols()[function], module.body(function)?);
        let attrs = &global.as_function()?.attrs;
        // An `sret` parameter must stay the first or the second.
        let sret = attrs.params.iter().position(|&param| cx.has_attr(param, Name::SRET));
        let mut room = MAX_PARAMETERS.saturating_sub(body.params().len());
        let fate = |(index, &param): (usize, &Value)| {
            if usage.abstracted(function, param).is_some() {
                return Fate::Dropped;
            }
            let split = members(cx, body.ty(param), options.max_members)
                .or_else(|| pieces(body, param, attrs.param(index), options.max_loads))
                .filter(|split| {
                    sret.is_none_or(|at| at < index) && split.types().len() <= room + 1
                });
            room = split.as_ref().map_or(room, |split| room + 1 - split.types().len());
            split.unwrap_or(Fate::Kept(body.ty(param)))
        };
        let params: Vec<Fate> = body.params().iter().enumerate().map(fate).collect();
        if params.iter().all(|it| matches!(it, Fate::Kept(_))) && !needed_results.contains(&false) {
            return None;
        }
        let results = cx.function_type(global.ty)?.results.iter().zip(needed_results);
        let signature = cx.intern_type(TypeData::Function(FunctionType {
            params: params.iter().flat_map(Fate::types).collect(),
            results: results.filter(|it| *it.1).map(|it| *it.0).collect(),
            variadic: false,
        }));
        let is_result_dropped = needed_results.iter().map(|needed| !needed).collect();
        Some(Self { params, is_result_dropped, signature })
    }

    pub(super) fn drops_result(&self) -> bool {
        self.is_result_dropped.contains(&true)
    }

    /// What the attributes of the function, or of a call of it, become.
    pub(super) fn attrs(&self, cx: &Context, old: &SignatureAttrs) -> SignatureAttrs {
        let drops_result = self.drops_result();
        let of_param =
            |(index, fate): (usize, &Fate)| match fate {
                Fate::Kept(_) => {
                    vec![cx.retain_attrs(old.param(index), |it| {
                        !drops_result || it.key != Name::RETURNED
                    })]
                }
                _ => vec![Dict::EMPTY; fate.types().len()],
            };
        let mut params: Vec<Dict> = self.params.iter().enumerate().flat_map(of_param).collect();
        while params.pop_if(|last| *last == Dict::EMPTY).is_some() {}
        let result = if drops_result { Dict::EMPTY } else { old.result };
        SignatureAttrs { function: old.function, result, params: params.into() }
    }
}

fn members(cx: &Context, ty: Type, limit: u32) -> Option<Fate> {
    let count =
        cx.member_count(ty).filter(|&count| cx.is_aggregate(ty) && count <= limit.into())?;
    (0..count).map(|index| cx.member_type(ty, index)).collect::<Option<_>>().map(Fate::Members)
}

/// How many bytes behind a parameter can be read before the call, and will not change during it
/// unless through that parameter.
fn stable_bytes(cx: &Context, attrs: Dict) -> Option<u64> {
    match cx.attr(attrs, Name::BYVAL) {
        Some(Attr::Type(ty)) => Some(cx.layout(ty)?.size),
        _ if cx.has_attr(attrs, Name::NOALIAS) => cx.int_attr(attrs, Name::DEREFERENCEABLE),
        _ => None,
    }
}

/// Whether a type is passed in the same way whatever features caller and callee are compiled for.
fn travels_well(cx: &Context, ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64)
        || cx.address_space(ty).is_some()
        || cx.int_width(ty).is_some_and(|width| width <= 64)
}

/// The values that are loaded through a pointer, if nothing else is done with it.
fn pieces(body: &Body, param: Value, attrs: Dict, limit: u32) -> Option<Fate> {
    let cx = body.cx();
    let (size, align) = (stable_bytes(cx, attrs)?, cx.int_attr(attrs, Name::ALIGN).unwrap_or(1));
    let accesses = cx.registry().interface::<Accesses>();
    let (mut pieces, mut pending) = (Vec::<Piece>::new(), vec![(param, 0i64)]);
    while let Some((address, offset)) = pending.pop() {
        for user in body.users(address) {
            let result = body.result(user);
            if let Some((_, props, operands)) = body.as_gep(result) {
                let step = cx.gep_offset(body.ty(result), props, &operands[1..])?;
                pending.push((result, offset.checked_add(step)?));
                continue;
            }
            let access = accesses.get(body.opcode(user))?.0(body, user)?;
            let ty = access.ty;
            let is_plain =
                access.stored.is_none() && access.offset == Some(0) && travels_well(cx, ty);
            let start = u64::try_from(offset).ok().filter(|_| is_plain)?;
            if start + cx.bit_size(ty)?.div_ceil(8) > size {
                return None;
            }
            let known = pieces.iter().position(|piece| (piece.offset, piece.ty) == (offset, ty));
            match known {
                Some(position) => pieces[position].loads.push(user),
                None if pieces.len() >= limit as usize => return None,
                None => {
                    let align = align_at(align, start);
                    pieces.push(Piece { offset, ty, align, loads: vec![user] });
                }
            }
        }
    }
    pieces.sort_by_key(|piece| piece.offset);
    Some(Fate::Loaded(pieces))
}
