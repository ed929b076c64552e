//! What memory is known to hold during the walk.
//!
//! Each write starts a new state. A state remembers the one before it and what was written, so a
//! lookup can step back over a few writes that lie elsewhere.

use lapidary_analysis::{AliasAnalysis, Iteration, Location};
use lapidary_ir::{Block, Body, Op, Table, Type, Value};
use rustc_hash::FxHashMap;

/// How many writes a lookup steps back over.
const MAX_WRITES: usize = 8;

/// The content of all memory between two writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct State(u32);

/// What a write changes.
#[derive(Clone, Copy)]
enum Change {
    Place(Location),
    /// What the attributes of this call allow.
    Call(Op),
}

pub(super) struct Memory {
    /// For each state, the one before it and the bytes in which the two differ, if that is known.
    history: Vec<Option<(State, Change)>>,
    current: State,
    at_end: Table<Block, Option<State>>,
    /// The read or write that shows what a place holds in a state.
    contents: FxHashMap<(Value, i64, Type, State), Op>,
}

impl Memory {
    pub(super) fn new(body: &Body) -> Self {
        let contents = FxHashMap::with_capacity_and_hasher(body.op_count() / 3, Default::default());
        Self {
            history: vec![None],
            current: State(0),
            at_end: Table::with_len(body.block_capacity()),
            contents,
        }
    }

    pub(super) fn state(&self) -> State {
        self.current
    }

    /// A block starts in the state that all its predecessors end in, or else in a new one.
    pub(super) fn enter(&mut self, body: &Body, block: Block) {
        if let Some(state) = self.at_end[block] {
            self.current = state;
            return;
        }
        let mut states = body.predecessors(block).map(|pred| self.at_end[pred]);
        match states.next().flatten().filter(|&first| states.all(|state| state == Some(first))) {
            Some(shared) => self.current = shared,
            None => self.write(None),
        }
    }

    /// The regions of an op that writes nothing start, and end, in the state that it does.
    pub(super) fn pass_into_regions(&mut self, body: &Body, op: Op) {
        for entry in body.regions(op).iter().filter_map(|&region| body.entry_of(region)) {
            self.at_end[entry] = Some(self.current);
        }
    }

    pub(super) fn resume(&mut self, state: State) {
        self.current = state;
    }

    pub(super) fn leave(&mut self, block: Block) {
        self.at_end[block] = Some(self.current);
    }

    /// Notes a write to `place`, or to anywhere.
    pub(super) fn write(&mut self, place: Option<Location>) {
        self.change(place.map(Change::Place));
    }

    /// Notes a call whose attributes keep it from writing just anywhere.
    pub(super) fn write_by_call(&mut self, call: Op) {
        self.change(Some(Change::Call(call)));
    }

    fn change(&mut self, change: Option<Change>) {
        self.history.push(change.map(|change| (self.current, change)));
        self.current = State(self.history.len() as u32 - 1);
    }

    pub(super) fn remember(&mut self, place: Location, ty: Type, access: Op) {
        self.contents.insert((place.base, place.start, ty, self.current), access);
    }

    /// A usable access that shows what `place` holds now.
    pub(super) fn find(
        &self,
        body: &Body,
        aliases: &AliasAnalysis<'_>,
        place: Location,
        ty: Type,
        usable: impl Fn(Op) -> bool,
    ) -> Option<Op> {
        let earlier = |state: &State| {
            let (before, change) = self.history[state.0 as usize]?;
            let is_changed = match change {
                Change::Place(written) => aliases.may_alias(body, written, place, Iteration::Same),
                Change::Call(call) => aliases.may_write(body, call, place, Iteration::Same),
            };
            (!is_changed).then_some(before)
        };
        let mut state = self.current;
        for _ in 0..MAX_WRITES {
            if let Some(&access) = self
                .contents
                .get(&(place.base, place.start, ty, state))
                .filter(|&&access| usable(access))
            {
                return Some(access);
            }
            state = earlier(&state)?;
        }
        None
    }
}
