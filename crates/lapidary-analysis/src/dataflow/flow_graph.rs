//! The graph that the dense solver works on: runs of ops, and every way from one to another.
//!
//! A run ends at a terminator, at an op with regions and at a followed call, so edges, regions and
//! calls are all arcs, and going backward only turns them round.

use lapidary_ir::{Block, Body, Edge, Op, Opcode, Region, Table, Traits, Value};
use smallvec::SmallVec;

use super::Program;

/// A step of control that is no op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Crossing {
    /// Along an edge.
    Edge(Edge),
    /// Into a region, from its op or from the end of one of that op's regions.
    Enter(Region),
    /// To just after an op with regions.
    Leave(Op),
    /// From a followed call into the function.
    Call(Op),
    /// From the function back to just after that call.
    Return(Op),
}

impl Crossing {
    /// The values of `body` that get their meaning in this step.
    pub fn defined(self, body: &Body) -> impl Iterator<Item = Value> + use<> {
        let values: SmallVec<[Value; 4]> = match self {
            Self::Edge(edge) => body.block_args(body.target(edge)).into(),
            Self::Enter(region) => {
                body.entry_of(region).map_or(&[][..], |it| body.block_args(it)).into()
            }
            Self::Leave(op) | Self::Return(op) => body.results(op).collect(),
            Self::Call(_) => SmallVec::new(),
        };
        values.into_iter()
    }
}

pub(super) struct Arc {
    pub(super) from: usize,
    pub(super) to: usize,
    /// The step, with the function that it lies in or whose call it belongs to.
    pub(super) crossing: Option<(usize, Crossing)>,
}

pub(super) struct Run {
    pub(super) function: usize,
    pub(super) ops: std::ops::Range<usize>,
}

#[derive(Default)]
pub(super) struct FlowGraph {
    pub(super) ops: Vec<Op>,
    pub(super) runs: Vec<Run>,
    pub(super) arcs: Vec<Arc>,
    /// Where control comes in from outside the program.
    pub(super) entries: Vec<usize>,
    /// Where it leaves.
    pub(super) exits: Vec<usize>,
    /// The first run of each block, by function.
    starts: Vec<Table<Block, usize>>,
    /// The run that holds each op, by function. The run after a cut is the next in number.
    pub(super) homes: Vec<Table<Op, usize>>,
}

impl FlowGraph {
    /// The first runs are empty: each joins the returns of the function with its number.
    pub(super) fn new(program: &Program<'_>) -> Self {
        let mut graph = Self::default();
        let functions = 0..program.bodies().len();
        graph.runs.extend(functions.clone().map(|function| Run { function, ops: 0..0 }));
        let blocks: Vec<_> = program.bodies().iter().map(|body| body.all_blocks()).collect();
        functions.clone().for_each(|function| graph.cut(program, function, &blocks[function]));
        for function in functions {
            let body = program.bodies()[function];
            if program.is_open(function) {
                graph.entries.extend(graph.entry(program, function, Body::ROOT));
                graph.exits.push(function);
            }
            for op in blocks[function].iter().flat_map(|&block| body.ops(block)) {
                graph.connect(program, function, op);
            }
        }
        graph
    }

    fn cut(&mut self, program: &Program<'_>, function: usize, blocks: &[Block]) {
        let body = program.bodies()[function];
        let (mut starts, mut homes) = (Table::default(), Table::with_len(body.op_capacity()));
        for &block in blocks {
            starts[block] = self.runs.len();
            let mut start = self.ops.len();
            for op in body.ops(block) {
                homes[op] = self.runs.len();
                self.ops.push(op);
                let is_opaque = !body.regions(op).is_empty() && body.region_flow(op).is_none();
                if is_opaque {
                    // Its regions return to it, so it is a run by itself.
                    self.runs.push(Run { function, ops: start..self.ops.len() - 1 });
                    (start, homes[op]) = (self.ops.len() - 1, self.runs.len());
                }
                if !body.regions(op).is_empty() || program.callee(function, op).is_some() {
                    self.runs.push(Run { function, ops: start..self.ops.len() });
                    start = self.ops.len();
                }
            }
            self.runs.push(Run { function, ops: start..self.ops.len() });
        }
        self.starts.push(starts);
        self.homes.push(homes);
    }

    fn entry(&self, program: &Program<'_>, function: usize, region: Region) -> Option<usize> {
        Some(self.starts[function][program.bodies()[function].entry_of(region)?])
    }

    fn connect(&mut self, program: &Program<'_>, function: usize, op: Op) {
        let (body, mut run) = (program.bodies()[function], self.homes[function][op]);
        let step = |crossing| Some((function, crossing));
        if let Some(callee) = program.callee(function, op) {
            let entry = self.entry(program, callee, Body::ROOT);
            self.arcs.extend(entry.map(|to| Arc {
                from: run,
                to,
                crossing: step(Crossing::Call(op)),
            }));
            self.arcs.push(Arc { from: callee, to: run + 1, crossing: step(Crossing::Return(op)) });
            run += 1;
        } else if let Some(flow) = body.region_flow(op) {
            for transfer in (flow.transfers)(body, op, op) {
                self.transfer(program, function, run, op, transfer.to);
            }
            run += 1;
        } else if !body.regions(op).is_empty() {
            self.arcs.push(Arc { from: run - 1, to: run, crossing: None });
            for to in body.regions(op).iter().copied().map(Some).chain([None]) {
                self.transfer(program, function, run, op, to);
            }
            run += 1;
        }
        if body.next_op(op).is_some() {
            return;
        }
        for &edge in body.edges(op) {
            let to = self.starts[function][body.target(edge)];
            self.arcs.push(Arc { from: run, to, crossing: step(Crossing::Edge(edge)) });
        }
        match body.parent_op(op).filter(|_| body.edges(op).is_empty()) {
            _ if body.opcode(op) == Opcode::UNREACHABLE => {}
            Some(parent) => match body.region_flow(parent) {
                Some(flow) => (flow.transfers)(body, parent, op).into_iter().for_each(|transfer| {
                    self.transfer(program, function, run, parent, transfer.to)
                }),
                None => self.arcs.push(Arc {
                    from: run,
                    to: self.homes[function][parent],
                    crossing: None,
                }),
            },
            None if !body.edges(op).is_empty() => {}
            None if body.opcode(op) == Opcode::RET || !body.has_traits(op, Traits::TERMINATOR) => {
                self.arcs.push(Arc { from: run, to: function, crossing: None })
            }
            None => self.exits.push(run),
        }
    }

    fn transfer(
        &mut self,
        program: &Program<'_>,
        function: usize,
        from: usize,
        op: Op,
        to: Option<Region>,
    ) {
        let (to, crossing) = match to {
            Some(region) => (self.entry(program, function, region), Crossing::Enter(region)),
            None => (Some(self.homes[function][op] + 1), Crossing::Leave(op)),
        };
        self.arcs.extend(to.map(|to| Arc { from, to, crossing: Some((function, crossing)) }));
    }
}
