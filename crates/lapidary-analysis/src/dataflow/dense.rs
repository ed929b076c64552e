//! The dense solver: one state for each point between ops, carried forward or backward along
//! edges, through regions and across calls. A function has one state for all its callers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lapidary_ir::{Body, Op};

use super::flow_graph::FlowGraph;
use super::{Crossing, Lattice, Program};

/// The way that facts travel.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    /// As the program runs.
    Forward,
    /// Against it.
    Backward,
}

/// An analysis that keeps a state for each point of the program. Its functions must be monotone.
pub trait DenseAnalysis {
    /// What is known at one point.
    type State: Lattice;

    /// The way that states travel.
    const DIRECTION: Direction;

    /// The state where control comes in from unknown code, or going backward, leaves for it.
    fn boundary(&self, _body: &Body) -> Self::State {
        Self::State::top()
    }

    /// Takes a state across an op: for one with regions, across what it does before they run.
    /// A call that is followed does not come here.
    fn transfer(&self, body: &Body, op: Op, state: &mut Self::State);

    /// Takes a state across a step between ops. For a call, `body` is the caller's.
    fn cross(&self, _body: &Body, _crossing: Crossing, _state: &mut Self::State) {}
}

/// The least states that a [`DenseAnalysis`] allows.
pub struct DenseSolution<'a, A: DenseAnalysis> {
    analysis: &'a A,
    program: &'a Program<'a>,
    graph: FlowGraph,
    /// The state that comes into each run; none where nothing does.
    states: Vec<Option<A::State>>,
}

/// The position of each node in a reverse postorder that starts from `roots`.
fn ranks(onward: &[Vec<(usize, usize)>], roots: &[usize]) -> Vec<usize> {
    let (mut ranks, mut next) = (vec![0; onward.len()], onward.len());
    let mut seen = vec![false; onward.len()];
    let starts = (0..onward.len()).chain(roots.iter().copied());
    let mut stack: Vec<_> = starts.map(|node| (node, false)).collect();
    while let Some((node, is_leaving)) = stack.pop() {
        if is_leaving {
            next -= 1;
            ranks[node] = next;
        } else if !std::mem::replace(&mut seen[node], true) {
            stack.push((node, true));
            stack.extend(onward[node].iter().map(|&(to, _)| (to, false)));
        }
    }
    ranks
}

impl<'a, A: DenseAnalysis> DenseSolution<'a, A> {
    const FORWARD: bool = matches!(A::DIRECTION, Direction::Forward);

    /// Runs an analysis until no state changes.
    pub fn new(analysis: &'a A, program: &'a Program<'a>) -> Self {
        let graph = FlowGraph::new(program);
        let mut onward = vec![Vec::new(); graph.runs.len()];
        for (index, arc) in graph.arcs.iter().enumerate() {
            let (from, to) = if Self::FORWARD { (arc.from, arc.to) } else { (arc.to, arc.from) };
            onward[from].push((to, index));
        }
        let roots = if Self::FORWARD { &graph.entries } else { &graph.exits };
        let ranks = ranks(&onward, roots);
        // A loop that never ends is reached from no exit, so backward every run has a state.
        let mut states = vec![(!Self::FORWARD).then(A::State::default); graph.runs.len()];
        for &root in roots {
            states[root] = Some(analysis.boundary(program.bodies()[graph.runs[root].function]));
        }
        let mut queued: Vec<bool> = states.iter().map(Option::is_some).collect();
        let waiting = (0..states.len()).filter(|&run| queued[run]);
        // A run that is queued again waits for the next round, which bounds the visits in loops.
        let mut queue: BinaryHeap<_> = waiting.map(|run| Reverse((0, ranks[run], run))).collect();
        let mut solution = Self { analysis, program, graph, states };
        while let Some(Reverse((round, rank, run))) = queue.pop() {
            queued[run] = false;
            let Some(leaving) = solution.replay(run, |_, _| {}) else { continue };
            for &(to, arc) in &onward[run] {
                let mut state = leaving.clone();
                if let Some((function, crossing)) = solution.graph.arcs[arc].crossing {
                    analysis.cross(program.bodies()[function], crossing, &mut state);
                }
                let grew = match &mut solution.states[to] {
                    Some(known) => known.absorb(&state),
                    unknown => unknown.replace(state).is_none(),
                };
                if grew && !std::mem::replace(&mut queued[to], true) {
                    queue.push(Reverse((round + usize::from(ranks[to] <= rank), ranks[to], to)));
                }
            }
        }
        solution
    }

    /// Takes a run's state across its ops, showing what it is just before each.
    fn replay(&self, run: usize, mut show: impl FnMut(Op, &A::State)) -> Option<A::State> {
        let mut state = self.states[run].clone()?;
        let function = self.graph.runs[run].function;
        let transfer = |op, state: &mut A::State| {
            if self.program.callee(function, op).is_none() {
                self.analysis.transfer(self.program.bodies()[function], op, state);
            }
        };
        let ops = &self.graph.ops[self.graph.runs[run].ops.clone()];
        if Self::FORWARD {
            for &op in ops {
                show(op, &state);
                transfer(op, &mut state);
            }
        } else {
            for &op in ops.iter().rev() {
                transfer(op, &mut state);
                show(op, &state);
            }
        }
        Some(state)
    }

    /// The state just before an op. Going forward there is none where control never comes.
    pub fn before(&self, function: usize, op: Op) -> Option<A::State> {
        let mut found = None;
        self.replay(self.graph.homes[function][op], |shown, state| {
            if shown == op {
                found = Some(state.clone());
            }
        });
        found
    }

    /// Shows the state before each op that has one, with the number of the op's function.
    pub fn for_each(&self, mut show: impl FnMut(usize, Op, &A::State)) {
        for (index, run) in self.graph.runs.iter().enumerate() {
            self.replay(index, |op, state| show(run.function, op, state));
        }
    }
}
