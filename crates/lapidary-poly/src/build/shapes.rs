//! Recovers the dimensions of arrays from the bytes that accesses lie past a pointer.
//!
//! What multiplies the counters suggests strides, first symbolic and then constant ones. Any guess
//! gives the right addresses. That different subscripts give different elements is tested.

use lapidary_analysis::affine::{Atom, Polynomial};
use lapidary_ir::dialects::ShapedType;
use lapidary_ir::{Op, Type};
use lapidary_isl::{Dim, Set};

use super::assumptions::TYPICAL_SIZE;
use super::names::source_name;
use super::numbers::Point;
use super::{Builder, Built, refuse};
use crate::guard::Recipe;
use crate::model::{Array, InvariantId, Storage, Stride};
use crate::program::gcd;
use crate::survey::{Base, Touch};

/// A row is believed without proof if it has room for this many steps of each counter in it.
const LEAST_LIKELY_ROW: i128 = 8;

/// One dimension of an array.
#[derive(Clone)]
pub(super) struct Dimension {
    /// In bytes.
    pub(super) stride: Polynomial,
    /// That of each touch.
    pub(super) subscripts: Vec<Polynomial>,
}

/// The accesses of one type to one base. It has the position of its array.
pub(super) struct Group {
    pub(super) base: Base,
    pub(super) ty: Type,
    pub(super) touches: Vec<Touch>,
    /// The bytes from the base to the element or the row 0.
    pub(super) origin: Polynomial,
    /// Outermost first. With rows, the first is that of the table.
    pub(super) dimensions: Vec<Dimension>,
}

impl Group {
    pub(super) fn writer(&self) -> Option<Op> {
        self.touches.iter().find(|it| it.is_write).map(|it| it.op)
    }

    /// The dimensions within one block of memory.
    pub(super) fn strided(&self) -> &[Dimension] {
        &self.dimensions[usize::from(matches!(self.base, Base::Rows(_)))..]
    }

    /// The length of each of those but the first, where its strides give an affine one.
    pub(super) fn row_lengths(&self) -> impl Iterator<Item = Option<Polynomial>> {
        self.strided().windows(2).map(|pair| {
            let length = pair[0].stride.divide_exactly(&pair[1].stride);
            length.filter(|it| it.terms().all(|it| it.0.len() < 2))
        })
    }
}

/// What multiplies each counter or function in some numbers.
fn coefficients(numbers: &[Polynomial]) -> impl Iterator<Item = Polynomial> {
    numbers.iter().flat_map(|number| {
        number.atoms().filter(|it| !it.is_invariant()).map(|it| number.coefficient(it))
    })
}

/// The symbolic strides that explain some offsets, largest first.
fn symbolic_strides(offsets: &[Polynomial]) -> Vec<Polynomial> {
    let top = |it: &Polynomial| {
        it.terms().map(|(atoms, factor)| (atoms.len(), atoms.to_vec(), factor)).max()
    };
    // Each without the factor that all its multiples have, and with that.
    let mut candidates: Vec<(Polynomial, i128)> = Vec::new();
    for coefficient in coefficients(offsets).filter(|it| it.as_number().is_none()) {
        let content = gcd(coefficient.terms().map(|it| it.1));
        let signed = content * top(&coefficient).map_or(1, |it| it.2.signum());
        let primitive = coefficient.divide(&signed.into()).0;
        match candidates.iter_mut().find(|it| it.0 == primitive) {
            Some(known) => known.1 = gcd([known.1, content]),
            None => candidates.push((primitive, content)),
        }
    }
    candidates
        .sort_by_key(|(it, _)| (top(it).map(|it| it.0), it.terms().count(), it.constant().abs()));
    let mut strides: Vec<Polynomial> = Vec::new();
    for (primitive, content) in candidates {
        let candidate = primitive * content;
        let rest =
            strides.iter().fold(candidate.clone(), |rest, stride| match rest.divide(stride) {
                (quotient, left) if quotient.as_number().is_some() => left,
                _ => rest,
            });
        if rest.as_number().is_none() {
            strides.insert(0, candidate);
        }
    }
    strides
}

/// Takes the affine multiples of a stride out of an offset.
fn take_multiples(offset: &mut Polynomial, stride: &Polynomial) -> Polynomial {
    let mut varying: Vec<Atom> = offset.atoms().filter(|it| !it.is_invariant()).collect();
    varying.sort_unstable();
    varying.dedup();
    let fixed = offset.terms().filter(|it| it.0.iter().all(|it| it.is_invariant()));
    let mut subscript = fixed
        .map(|(atoms, factor)| Polynomial::term(factor, atoms))
        .sum::<Polynomial>()
        .divide(stride)
        .0;
    for atom in varying {
        subscript = subscript
            + Polynomial::from(atom)
                * offset.coefficient(atom).divide(stride).0.as_number().unwrap_or(0);
    }
    *offset = offset.clone() - subscript.clone() * stride.clone();
    subscript
}

/// The largest constant stride that some offsets share, and what is left of them all.
fn common_stride(offsets: &[Polynomial]) -> i128 {
    let differences = offsets.iter().map(|it| it.clone() - offsets[0].clone());
    let varying = offsets
        .iter()
        .flat_map(|it| it.terms().filter(|it| it.0.iter().any(|it| !it.is_invariant())));
    gcd(differences
        .flat_map(|it| it.terms().map(|it| it.1).collect::<Vec<_>>())
        .chain(varying.map(|it| it.1)))
}

/// The dimension of a constant stride, and the bytes by which all offsets miss its multiples.
fn with_stride(offsets: &[Polynomial], stride: i128) -> (Dimension, Polynomial) {
    let origin = offsets[0].divide(&stride.into()).1;
    let subscripts =
        offsets.iter().map(|it| (it.clone() - origin.clone()).divide(&stride.into()).0);
    (Dimension { stride: stride.into(), subscripts: subscripts.collect() }, origin)
}

impl<'a> Builder<'a> {
    pub(super) fn find_shapes(&mut self) -> Built<()> {
        let mut touches = self.survey.touches.clone();
        touches.sort_by_key(|it| self.outline.place_of(it.op));
        let mut groups: Vec<Group> = Vec::new();
        for touch in touches {
            if self.domains[touch.part].intersect_params(&self.context()).is_empty()? {
                continue;
            }
            let (base, ty) = (touch.base, touch.ty);
            match groups.iter_mut().find(|it| (it.base, it.ty) == (base, ty)) {
                Some(group) => group.touches.push(touch),
                None => groups.push(Group {
                    base,
                    ty,
                    touches: vec![touch],
                    origin: 0.into(),
                    dimensions: Vec::new(),
                }),
            }
        }
        for mut group in groups {
            let array = match self.memref_of(&group) {
                Some(memref) => self.memref_array(&mut group, memref)?,
                None => self.find_dimensions(&mut group).and_then(|()| self.array(&group))?,
            };
            self.arrays.push(array);
            self.groups.push(group);
        }
        Ok(())
    }

    /// The type of an array that is a `memref`.
    pub(super) fn memref_of(&self, group: &Group) -> Option<&'a ShapedType> {
        let (body, id) = (self.survey.body, group.base.pointer());
        body.cx().as_memref(body.ty(self.survey.affine.invariant_value(id)))
    }

    fn memref_array(&mut self, group: &mut Group, memref: &ShapedType) -> Built<Array> {
        if let Some(touch) =
            group.touches.iter().find(|it| !it.offsets.iter().all(Polynomial::is_affine))
        {
            return refuse(
                touch.op,
                "a subscript multiplies a counter by a variable; give the `memref` a dimension for each",
            );
        }
        let mut sizes = Vec::new();
        for &length in &memref.dims {
            sizes.push(
                (length >= 0)
                    .then(|| self.fixed_function(&i128::from(length).into()))
                    .transpose()?,
            );
            let subscripts =
                group.touches.iter().map(|it| it.offsets[group.dimensions.len()].clone()).collect();
            group.dimensions.push(Dimension { stride: 0.into(), subscripts });
        }
        let (memref, name) = self.named_base(group.base.pointer());
        Ok(Array { name, element: group.ty, sizes, storage: Storage::Memref(memref) })
    }

    /// The invariant through which an array is found, and a name for the array.
    fn named_base(&mut self, id: usize) -> (InvariantId, String) {
        let base = self.invariant(Recipe::Value(id));
        let stem = source_name(
            self.survey.body,
            self.survey.symbols,
            self.survey.affine.invariant_value(id),
        );
        (
            base,
            self.names.fresh(&format!(
                "MemRef_{}",
                stem.as_ref().unwrap_or(&self.invariants[base.0].name)
            )),
        )
    }

    fn find_dimensions(&mut self, group: &mut Group) -> Built<()> {
        let (size, op) = (self.survey.size_of(group.ty), group.touches[0].op);
        let parts: Vec<usize> = group.touches.iter().map(|it| it.part).collect();
        let mut offsets: Vec<Polynomial> =
            group.touches.iter().map(|it| it.offsets[0].clone()).collect();
        let mut dimensions: Vec<Dimension> = Vec::new();
        for stride in symbolic_strides(&offsets) {
            let subscripts = offsets.iter_mut().map(|it| take_multiples(it, &stride)).collect();
            dimensions.push(Dimension { stride, subscripts });
        }
        let common = common_stride(&offsets);
        if let Some(at) = offsets.iter().position(|it| !it.is_affine()) {
            return refuse(
                group.touches[at].op,
                "its subscripts multiply the counters by too many different sizes",
            );
        } else if common != 0 && common < size && group.writer().is_some() {
            return refuse(op, "the elements that it touches overlap in part");
        } else if common == 0 && !dimensions.is_empty() && offsets[0] == 0.into() {
            // The innermost stride is symbolic too, or only one column is touched.
        } else {
            let (innermost, origin) =
                with_stride(&offsets, if common % size == 0 { size } else { common });
            group.origin = origin;
            dimensions.push(innermost);
        }
        for inner in (1..dimensions.len()).rev() {
            if let [.., outer, inner] = &mut dimensions[..=inner] {
                self.carry(outer, inner, &parts)?;
            }
        }
        for dimension in dimensions {
            let split = self.split(dimension, &parts)?;
            group.dimensions.extend(split);
        }
        if let Base::Rows(_) = group.base {
            let entries: Vec<Polynomial> =
                group.touches.iter().filter_map(|it| Some(it.row.clone()?.1)).collect();
            if group.origin != 0.into() || !entries.iter().all(Polynomial::is_affine) {
                return refuse(op, "its rows are not found by one affine subscript");
            }
            let (table, origin) = with_stride(&entries, common_stride(&entries).max(1));
            group.origin = origin;
            group.dimensions.insert(0, table);
        }
        Ok(())
    }

    /// Splits a dimension at each constant that looks like the length of a row.
    fn split(&mut self, mut rest: Dimension, parts: &[usize]) -> Built<Vec<Dimension>> {
        let (mut found, mut tried) = (Vec::new(), 1);
        while let Some(length) = coefficients(&rest.subscripts)
            .map(|it| it.constant().abs())
            .filter(|&it| it > tried)
            .min()
        {
            tried = length;
            let rows = |factor: i128| {
                if factor.abs() < length - length / 8 {
                    0
                } else {
                    (2 * factor + length).div_euclid(2 * length)
                }
            };
            let outer = |it: &Polynomial| {
                it.terms().map(|(atoms, factor)| Polynomial::term(rows(factor), atoms)).sum()
            };
            let outer: Vec<Polynomial> = rest.subscripts.iter().map(outer).collect();
            let inner = std::iter::zip(&rest.subscripts, &outer)
                .map(|(all, outer)| all.clone() - outer.clone() * length);
            let mut inner = Dimension { stride: rest.stride.clone(), subscripts: inner.collect() };
            let mut outer = Dimension { stride: rest.stride.clone() * length, subscripts: outer };
            if std::iter::zip(&outer.subscripts, &inner.subscripts)
                .all(|it| it.0.is_invariant() || it.1.is_invariant())
            {
                continue;
            }
            self.carry(&mut outer, &mut inner, parts)?;
            let values = self.values(
                &std::iter::zip(parts.iter().copied(), inner.subscripts.clone())
                    .collect::<Vec<_>>(),
                usize::MAX,
            )?;
            let too_wide = self.wider_than(&values, &length.into())?;
            if too_wide.is_empty()?
                || coefficients(&inner.subscripts)
                    .all(|it| it.constant().abs() * LEAST_LIKELY_ROW <= length)
                    && !self.wider_than(&values, &(length / 2).into())?.is_subset(&too_wide)?
            {
                found.insert(0, inner);
                (rest, tried) = (outer, 1);
            }
        }
        found.insert(0, rest);
        Ok(found)
    }

    /// The parameters for which some values do not fit in a row of this length.
    pub(super) fn wider_than(&mut self, values: &Set, length: &Polynomial) -> Built<Set> {
        let [least, most] = self.ends(values);
        Ok(most.sub(&least).ge_set(&self.fixed_function(length)?))
    }

    /// Moves whole rows from the inner subscripts to the outer, so that a sample of each lies in its row.
    fn carry(
        &mut self,
        outer: &mut Dimension,
        inner: &mut Dimension,
        parts: &[usize],
    ) -> Built<()> {
        let Some(length) = outer.stride.divide_exactly(&inner.stride) else { return Ok(()) };
        let invariant = length.as_number().map_or(TYPICAL_SIZE, |it| (it / 2).max(4));
        for (position, &part) in parts.iter().enumerate() {
            let Some(counters) = self.sample(part, invariant)? else { continue };
            let at = Point {
                invariant,
                counters: std::iter::zip(self.outline.loops_around(part), counters).collect(),
            };
            let both =
                self.evaluate(&inner.subscripts[position], &at).zip(self.evaluate(&length, &at));
            let rows = both
                .and_then(|(value, length)| value.checked_div_euclid(length))
                .filter(|it| it.abs() < 1 << 20);
            outer.subscripts[position] = outer.subscripts[position].clone() + rows.unwrap_or(0);
            inner.subscripts[position] =
                inner.subscripts[position].clone() - length.clone() * rows.unwrap_or(0);
        }
        Ok(())
    }

    /// The counters of an iteration in which a part runs, if all parameters have one value.
    fn sample(&mut self, part: usize, parameters: i128) -> Built<Option<Vec<i128>>> {
        let key = (self.survey.control.leader(part), parameters);
        if !self.samples.contains_key(&key) {
            let point = self.with_parameters_at(&self.domains[part], parameters)?.sample_point();
            let counters = (0..self.outline.depth(part))
                .map(|it| point.get_coordinate_val(Dim::SET, it as i32).to_i128());
            let counters =
                if point.is_void()? { None } else { counters.collect::<Result<_, _>>()? };
            self.samples.insert(key, counters);
        }
        Ok(self.samples[&key].clone())
    }

    fn array(&mut self, group: &Group) -> Built<Array> {
        let id = group.base.pointer();
        let (pointer, name) = self.named_base(id);
        let start = match group.origin.as_number() {
            Some(0) => pointer,
            _ => {
                let bytes = self.expr(&group.origin);
                self.invariant(Recipe::Address(id, bytes))
            }
        };
        let (mut strides, mut sizes) =
            (Vec::new(), vec![None; group.dimensions.len() + 1 - group.strided().len()]);
        for dimension in &group.dimensions {
            strides.push(match dimension.stride.as_number().map(i64::try_from) {
                Some(Ok(bytes)) => Stride::Bytes(bytes),
                _ => {
                    let bytes = self.expr(&dimension.stride);
                    Stride::Invariant(self.invariant(Recipe::Number(bytes)))
                }
            });
        }
        for length in group.row_lengths() {
            sizes.push(length.map(|it| self.fixed_function(&it)).transpose()?);
        }
        let align = group.touches.iter().map(|it| it.align).min().unwrap_or(1);
        let storage = match group.base {
            Base::Direct(_) => Storage::Strided { base: start, strides, align },
            Base::Rows(_) => Storage::Rows { table: start, strides, align },
        };
        Ok(Array { name, element: group.ty, sizes, storage })
    }
}
