//! The names that values and blocks are written with, and the constants that must become ops.

use lapidary_ir::{Block, Body, Name, Op, Opcode, Region, Table, Traits, Type, Value};
use rustc_hash::FxHashMap;

use super::text::{Text, type_text};
use super::view::{shown_edge_args, shown_operands};
use crate::syntax::{is_generated_name, is_suffix_byte};

#[derive(Clone, Copy, Default, PartialEq)]
enum Stem {
    #[default]
    Missing,
    Result(u32),
    Arg(u32),
    /// A value of the outline. Its name must differ from all in the functions that it surrounds.
    Top(u32),
    Named(Name),
}

#[derive(Clone, Copy, Default)]
struct Label {
    stem: Stem,
    /// The position among results that share the stem.
    member: Option<u32>,
}

pub(super) struct Labels<'a> {
    body: &'a Body,
    is_outline: bool,
    values: Table<Value, Label>,
    blocks: Table<Block, u32>,
    /// Every name that was given, and whether it is still in scope.
    names: FxHashMap<Name, bool>,
    in_scope: Vec<Name>,
    results: u32,
    args: u32,
    suffixes: u32,
    /// For each region that cannot rely on seeing outer values, the constants that it uses.
    constants: FxHashMap<Region, Vec<Value>>,
    constant_stems: FxHashMap<(Region, Value), Stem>,
}

/// Whether an op's regions define their own constants.
pub(super) fn may_be_isolated(body: &Body, op: Op) -> bool {
    body.opcode(op) == Opcode::UNKNOWN || body.has_traits(op, Traits::ISOLATED)
}

impl<'a> Labels<'a> {
    pub fn new(body: &'a Body, is_outline: bool) -> Self {
        let mut labels = Self {
            body,
            is_outline,
            values: Table::with_len(body.value_capacity()),
            blocks: Table::default(),
            names: FxHashMap::default(),
            in_scope: Vec::new(),
            results: 0,
            args: 0,
            suffixes: 0,
            constants: FxHashMap::default(),
            constant_stems: FxHashMap::default(),
        };
        let mut used = Vec::new();
        labels.label_region(Body::ROOT, Body::ROOT, &mut used);
        for (home, constant) in used {
            let stem = labels.constant_stem(constant);
            labels.constant_stems.insert((home, constant), stem);
            labels.constants.entry(home).or_default().push(constant);
        }
        labels
    }

    fn label_region(&mut self, region: Region, home: Region, used: &mut Vec<(Region, Value)>) {
        let (body, outer_names, mut parents) = (self.body, self.in_scope.len(), Vec::new());
        for (number, block) in body.blocks(region).enumerate() {
            self.blocks[block] = number as u32;
            for &arg in body.block_args(block) {
                self.values[arg].stem =
                    self.kept_name(arg).unwrap_or_else(|| self.next_stem(number == 0));
            }
            for op in body.ops(block) {
                self.label_results(op);
                let on_edges = body.edges(op).iter().flat_map(|&edge| shown_edge_args(body, edge));
                for &input in shown_operands(body, op).iter().chain(on_edges) {
                    if input.is_const()
                        && self.constant_stems.insert((home, input), Stem::Missing).is_none()
                    {
                        used.push((home, input));
                    }
                }
                parents.extend((!body.regions(op).is_empty()).then_some(op));
            }
        }
        for op in parents {
            for &inner in body.regions(op) {
                self.label_region(
                    inner,
                    if may_be_isolated(body, op) { inner } else { home },
                    used,
                );
            }
        }
        self.names.extend(self.in_scope.drain(outer_names..).map(|name| (name, false)));
    }

    fn label_results(&mut self, op: Op) {
        let body = self.body;
        let is_group = body
            .further_results(op)
            .first()
            .is_some_and(|&second| body.value_name(second).is_none());
        let mut stem = Stem::Missing;
        for (position, result) in body.results(op).enumerate() {
            if position == 0 || !is_group {
                stem = self.kept_name(result).unwrap_or_else(|| self.next_stem(false));
            }
            self.values[result] = Label { stem, member: is_group.then_some(position as u32) };
        }
    }

    fn next_stem(&mut self, is_entry_arg: bool) -> Stem {
        let is_arg = is_entry_arg && !self.is_outline;
        let counter = if is_arg { &mut self.args } else { &mut self.results };
        let number = std::mem::replace(counter, *counter + 1);
        match (is_arg, self.is_outline) {
            (true, _) => Stem::Arg(number),
            (_, true) => Stem::Top(number),
            _ => Stem::Result(number),
        }
    }

    fn kept_name(&mut self, value: Value) -> Option<Stem> {
        let name = self.body.value_name(value).filter(|_| !self.is_outline)?;
        let text = self.body.cx().bytes(name);
        if is_generated_name(text)
            || text[0].is_ascii_digit()
            || !text.iter().all(|&byte| is_suffix_byte(byte))
            || self.names.insert(name, true) == Some(true)
        {
            return None;
        }
        self.in_scope.push(name);
        Some(Stem::Named(name))
    }

    /// `%c4`, `%c-1_i32`, `%true`, `%cst`.
    fn constant_stem(&mut self, constant: Value) -> Stem {
        let (cx, ty) = (self.body.cx(), self.body.ty(constant));
        let wanted = match cx.as_int(constant) {
            _ if self.is_outline || cx.is_poison(constant) => return self.next_stem(false),
            Some(bit) if ty == Type::I1 => (!bit.is_zero()).to_string(),
            Some(int) if ty == Type::INDEX => format!("c{}", int.signed()),
            Some(int) => format!("c{}_{}", int.signed(), type_text(cx, ty)),
            None => "cst".into(),
        };
        let mut name = cx.name(&wanted);
        while self.names.insert(name, true).is_some() {
            name = cx.name(format!("{wanted}_{}", self.suffixes));
            self.suffixes += 1;
        }
        Stem::Named(name)
    }

    /// The constants to define at the start of a region.
    pub fn take_constants(&mut self, region: Region) -> Vec<Value> {
        self.constants.remove(&region).unwrap_or_default()
    }

    #[inline]
    fn stem(stem: Stem, out: &mut Text<'_>) {
        match stem {
            Stem::Result(number) => out.put("%").number(number),
            Stem::Arg(number) => out.put("%arg").number(number),
            Stem::Top(number) => out.put("%top").number(number),
            Stem::Named(name) => out.put("%").name(name),
            Stem::Missing => out.put("%undefined"),
        };
    }

    /// Writes a use of a value. `home` is the region that defines the constants in force.
    #[inline]
    pub fn value(&self, value: Value, home: Region, out: &mut Text<'_>) {
        if value.is_const() {
            return Self::stem(
                self.constant_stems.get(&(home, value)).copied().unwrap_or_default(),
                out,
            );
        }
        let Label { stem, member } = self.values[value];
        Self::stem(stem, out);
        if let Some(member) = member {
            out.put("#").number(member);
        }
    }

    /// Writes what an op defines, up to the `=`.
    #[inline]
    pub fn results(&self, op: Op, out: &mut Text<'_>) {
        if self.body.result_type(op) == Type::VOID {
            return;
        }
        let (first, further) = (self.values[self.body.result(op)], self.body.further_results(op));
        Self::stem(first.stem, out);
        if first.member.is_some() {
            out.put(":").number(further.len() + 1);
        } else {
            further.iter().for_each(|&result| Self::stem(self.values[result].stem, out.put(", ")));
        }
        out.put(" = ");
    }

    pub fn block(&self, block: Block, out: &mut Text<'_>) {
        out.put("^bb").number(self.blocks[block]);
    }
}
