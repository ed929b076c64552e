//! The loop nests of a module, and what became of each.
//!
//! An op keeps its offset in the input's text when it is moved or copied. That ties a remark to a
//! nest, wherever the nest was inlined.

use std::collections::HashMap;

use lapidary_analysis::{LoopHints, Loops};
use lapidary_ir::{Block, Body, MdOperand, Module, Op, Opcode};
use lapidary_pass::{Log, Remark, Settings};

use super::places::Places;
use crate::cli::lines::Place;

const STRUCTURED_LOOPS: [Opcode; 5] = [
    Opcode::SCF_FOR,
    Opcode::SCF_WHILE,
    Opcode::SCF_PARALLEL,
    Opcode::AFFINE_FOR,
    Opcode::AFFINE_PARALLEL,
];

/// Malformed scopes may form a cycle.
const DEEPEST_SCOPE: usize = 256;

/// The title of the text that a remark has once the polyhedral optimizer has written new loops.
const NEW_LOOPS: &str = "new loops";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// The polyhedral optimizer wrote new loops.
    Optimized,
    /// The loops keep their order. The innermost may have been vectorized.
    Kept,
    /// No loop of it is left.
    Removed,
}

pub(super) struct Note<'a> {
    pub(super) place: Place,
    pub(super) remark: &'a Remark,
    /// The function that the nest was in by then.
    pub(super) function: Option<String>,
}

pub(super) struct Entry<'a> {
    pub(super) place: Place,
    pub(super) symbol: String,
    /// What the source calls that function.
    pub(super) function: String,
    pub(super) depth: u32,
    pub(super) outcome: Outcome,
    /// What explains the outcome where no pass does.
    pub(super) reason: Option<&'static str>,
    pub(super) notes: Vec<Note<'a>>,
}

struct Nest {
    symbol: String,
    location: Option<String>,
    origin: Option<u32>,
    depth: u32,
    is_off_limits: bool,
}

#[derive(Default)]
pub(super) struct Nests {
    all: Vec<Nest>,
    /// What the source calls each function, where debug information tells.
    source_names: HashMap<String, String>,
    by_origin: HashMap<u32, usize>,
    /// For ops that passes make anew. A template has one location in several nests.
    by_location: HashMap<String, Vec<usize>>,
}

/// An outermost loop of a function.
struct Found {
    /// The structured loop, or the branch that closes one.
    op: Op,
    blocks: Vec<Block>,
    depth: u32,
}

fn outermost_loops(body: &Body) -> Vec<Found> {
    let (loops, mut found) = (Loops::new(body), Vec::<Found>::new());
    let mut positions = HashMap::new();
    for block in body.all_blocks() {
        let (mut outermost, mut depth) = (None, 0);
        let parent =
            |&block: &Block| Some(body.block_of(body.region_parent(body.region_of(block))?));
        for around in std::iter::successors(Some(block), parent) {
            for each in std::iter::successors(loops.innermost(around), |&it| loops.parent(it)) {
                let mut edges = body.edges_in(loops.header(each)).iter().copied();
                let back = edges.rfind(|&edge| loops.contains(each, body.source(edge)));
                (outermost, depth) = (back.map(|edge| body.edge_op(edge)), depth + 1);
            }
            let op = body.region_parent(body.region_of(around));
            if op.is_some_and(|op| STRUCTURED_LOOPS.contains(&body.opcode(op))) {
                (outermost, depth) = (op, depth + 1);
            }
        }
        let Some(op) = outermost else { continue };
        let position = *positions.entry(op).or_insert_with(|| {
            found.push(Found { op, blocks: Vec::new(), depth });
            found.len() - 1
        });
        found[position].blocks.push(block);
        found[position].depth = found[position].depth.max(depth);
    }
    found
}

/// The name in the debug information of a function, which is not mangled.
fn source_name(body: &Body) -> Option<String> {
    let cx = body.cx();
    let ops = body.all_blocks().into_iter().flat_map(|block| body.ops(block));
    let mut places = ops.filter_map(|op| cx.source_location(body.location(op)?));
    let scope = places.find(|it| it.inlined_at.is_none())?.scope;
    let scopes = std::iter::successors(Some(scope), |&it| cx.md_child(it, "scope"));
    scopes.take(DEEPEST_SCOPE).find_map(|it| match cx.md_field(it, cx.name("name"))? {
        MdOperand::String(name) => Some(cx.text(name).into_owned()),
        _ => None,
    })
}

impl Found {
    fn ops<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = Op> + 'a {
        self.blocks.iter().flat_map(|&block| body.ops(block)).chain([self.op])
    }

    /// Where its keyword stands, which front ends note on the closing branch.
    fn location(&self, body: &Body) -> Option<String> {
        let cx = body.cx();
        let hints = LoopHints::on(body, self.op).0.map_or(&[][..], |node| cx.md_operands(node));
        let noted = hints.iter().filter_map(|hint| match *hint {
            MdOperand::Node(node) => Some(node),
            _ => None,
        });
        let all = noted
            .chain([self.op].into_iter().chain(self.ops(body)).filter_map(|op| body.location(op)));
        all.filter_map(|node| cx.describe_location(node)).find(|it| Place::parse(it).is_some())
    }
}

impl Nests {
    pub(super) fn of(module: &Module, settings: &Settings) -> Self {
        let mut nests = Self::default();
        for (symbol, body) in module.bodies() {
            let name = module.symbols().display_name(symbol);
            nests.source_names.extend(source_name(body).map(|it| (name.clone(), it)));
            for found in outermost_loops(body) {
                let index = nests.all.len();
                for op in found.ops(body) {
                    nests.by_origin.extend(body.origin(op).map(|origin| (origin, index)));
                    if let Some(location) =
                        body.location(op).and_then(|it| body.cx().describe_location(it))
                    {
                        let known = nests.by_location.entry(location).or_default();
                        known.extend((known.last() != Some(&index)).then_some(index));
                    }
                }
                nests.all.push(Nest {
                    symbol: name.clone(),
                    location: found.location(body),
                    origin: found.ops(body).filter_map(|op| body.origin(op)).min(),
                    depth: found.depth,
                    is_off_limits: !settings.may_optimize(module.symbols(), symbol),
                });
            }
        }
        nests
    }

    /// The nests that a remark is about.
    fn subjects(&self, remark: &Remark) -> Vec<usize> {
        let origins = remark.origin.iter().chain(&remark.details.origins);
        let mut subjects: Vec<_> =
            origins.filter_map(|it| self.by_origin.get(it)).copied().collect();
        if subjects.is_empty() {
            let location = remark.location.as_ref().filter(|it| Place::parse(it).is_some());
            subjects.extend(location.and_then(|it| self.by_location.get(it)).into_iter().flatten());
        }
        subjects.sort_unstable();
        subjects.dedup();
        subjects
    }

    /// An entry for each nest, in the order of their places.
    pub(super) fn explain<'a>(
        &self,
        optimized: &Module,
        log: &'a Log,
        places: &mut Places,
    ) -> Vec<Entry<'a>> {
        let readable = |symbol: &String| self.source_names.get(symbol).unwrap_or(symbol).clone();
        let entry = |nest: &Nest| Entry {
            place: places.find(nest.location.as_deref(), nest.origin),
            symbol: nest.symbol.clone(),
            function: readable(&nest.symbol),
            depth: nest.depth,
            outcome: Outcome::Removed,
            reason: None,
            notes: Vec::new(),
        };
        let mut entries: Vec<_> = self.all.iter().map(entry).collect();
        for (_, body) in optimized.bodies() {
            for found in outermost_loops(body) {
                let nests = found.ops(body).filter_map(|op| self.by_origin.get(&body.origin(op)?));
                nests.for_each(|&nest| entries[nest].outcome = Outcome::Kept);
            }
        }
        for remark in log.remarks().filter(|remark| is_about_loops(remark.pass)) {
            let place = places.find(remark.location.as_deref(), remark.origin);
            // A region may hold several nests. Detection points at the obstacle instead.
            let is_about_region = !remark.details.origins.is_empty() && remark.pass != "scop";
            for nest in self.subjects(remark) {
                let entry = &mut entries[nest];
                let place = if is_about_region { &entry.place } else { &place }.clone();
                entry.add(Note { place, remark, function: remark.function.as_ref().map(readable) });
            }
        }
        for (entry, nest) in entries.iter_mut().zip(&self.all) {
            entry.reason = match entry.outcome {
                _ if nest.is_off_limits => Some(
                    "its function is marked optnone, as clang does at -O0; compile with -O3 -Xclang -disable-llvm-passes, or give --ignore-optnone",
                ),
                _ if !entry.notes.is_empty() => None,
                Outcome::Removed => {
                    Some("it never runs, or runs once, or nothing calls its function")
                }
                _ => Some("no pass on loops took it up"),
            };
        }
        entries.sort_by(|first, second| first.place.cmp(&second.place));
        entries
    }
}

fn is_about_loops(pass: &str) -> bool {
    pass.starts_with("loop-") || crate::pipelines::Polyhedral::has_pass(pass)
}

impl<'a> Entry<'a> {
    fn add(&mut self, note: Note<'a>) {
        let remark = note.remark;
        let in_function = || self.notes.iter().filter(|it| it.remark.function == remark.function);
        // What then happens to the old loops, which stay as the fallback, is of no interest.
        let is_fallback =
            remark.pass.starts_with("loop-") && in_function().any(|it| it.new_loops().is_some());
        let is_repeated = |it: &Note| {
            (&it.place, &it.remark.message, it.new_loops())
                == (&note.place, &remark.message, note.new_loops())
        };
        if is_fallback || self.notes.iter().any(is_repeated) {
            return;
        }
        if note.new_loops().is_some() {
            self.outcome = Outcome::Optimized;
        }
        self.notes.push(note);
    }
}

impl Note<'_> {
    pub(super) fn new_loops(&self) -> Option<&str> {
        self.remark
            .details
            .texts
            .iter()
            .find(|text| text.0 == NEW_LOOPS)
            .map(|text| text.1.as_str())
    }
}
