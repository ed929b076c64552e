//! The trace of what the outside sees: recorded from the original, and owed by the new function.

use lapidary_ir::{Effects, MemoryEffects, MemoryKind, Name, Props, Symbol, Symbols, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{Limit, Marks};
use super::unknown::Habits;
use crate::data::Data;
use crate::datum::{Datum, Scalar};
use crate::libc::Thrown;
use crate::machine::{Access, Machine, Outside, Reply};
use crate::memory::{Extent, Fill, Life, Object, ObjectId};
use crate::stop::{Step, Stop, malformed, undefined};
use crate::world::Exposure;

/// After this many events, the next function that need not return ends the run.
const ENOUGH_EVENTS: usize = 48;
const MAX_EVENTS: usize = 512;

/// What kind of thing the outside sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    /// A call of the first value.
    Call,
    Assembly(Value),
    UnknownOp(Props),
    Volatile(Access),
    Return,
    Unwind,
    Abort,
}

/// What the outside may do with the objects that a value points to.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub(super) access: Effects,
    pub(super) captures: bool,
    /// Whether it writes them before it reads them, by whatever way it finds them.
    pub(super) initializes: bool,
}

/// Something that the outside is shown.
pub(super) struct Showing {
    pub(super) action: Action,
    pub(super) values: Vec<(Type, Datum)>,
    /// For each value.
    pub(super) reach: Vec<Reach>,
    pub(super) effects: MemoryEffects,
    /// Whether the program may end here, so that this is owed whatever comes after.
    pub(super) may_be_last: bool,
    /// Whether it is a call that promises not to touch the caller's stack.
    pub(super) is_tail: bool,
}

impl Showing {
    pub(super) fn new(action: Action, values: Vec<(Type, Datum)>, access: Effects) -> Self {
        let reach =
            vec![Reach { access, captures: !access.is_empty(), initializes: false }; values.len()];
        Self {
            action,
            values,
            reach,
            effects: MemoryEffects::everywhere(access),
            may_be_last: true,
            is_tail: false,
        }
    }
}

/// How the outside answers.
#[derive(Clone)]
pub(super) enum Answer {
    Results(Data),
    /// With the value at that position.
    Echo(usize),
    /// With an exception: its address and its type.
    Throw(Scalar, Scalar),
    Halt,
}

pub(super) struct Event {
    pub(super) action: Action,
    pub(super) values: Vec<(Type, Datum)>,
    /// The objects that the outside read, each after one that leads to it.
    pub(super) seen: Vec<Object>,
    /// The objects that it then overwrote, each with whether an argument led to it.
    overwritten: Vec<(ObjectId, Extent, bool)>,
    /// What it did to the public objects that the original had not touched.
    pub(super) untouched: Effects,
    /// The shared objects that the original had touched, in order.
    pub(super) touched: Vec<ObjectId>,
    /// The objects whose address the outside keeps afterwards.
    escaped: Vec<ObjectId>,
    answer: Answer,
    may_be_last: bool,
    /// Whether every run of the original on this input comes here, in this way.
    is_sure: bool,
}

#[derive(Default)]
pub(crate) struct Observer {
    pub(crate) sees_whole_module: bool,
    /// The number of the last event that overwrote public memory, from 1.
    pub(crate) epoch: u32,
    pub(super) events: Vec<Event>,
    /// In the second run, how many events it has matched.
    pub(super) matched: Option<usize>,
    /// The functions that the original entered, each with the number of events before that.
    entries: FxHashMap<Symbol, usize>,
    escaped: Vec<ObjectId>,
    /// For an object of the original, its counterpart and what to add to an address in it.
    pub(super) pairs: FxHashMap<ObjectId, (ObjectId, u64)>,
    /// Whether the second run has done something that cannot be compared.
    pub(super) is_lost: bool,
    /// What the original did and what the second run did in its place.
    pub(super) difference: Option<(String, String)>,
    /// The unknown functions that the original called, and how if it left no event.
    pub(super) callees: FxHashMap<u64, Option<Habits>>,
    /// The functions that the first version lacks have handles from this one on.
    pub(super) known_symbols: usize,
    pub(super) limits: Vec<Limit>,
    pub(super) marks: Marks,
    /// How many calls of the function under test have ended.
    pub(super) calls_ended: usize,
    /// The buffers that the caller does not look at after the last of them.
    pub(super) forgotten: Vec<ObjectId>,
}

impl Observer {
    pub(super) fn new(sees_whole_module: bool) -> Self {
        Self { sees_whole_module, ..Self::default() }
    }

    /// Turns from recording to comparing. Returns whether there is anything to compare.
    pub(super) fn start_replay(&mut self, original: &Symbols) -> bool {
        // Undefined behaviour reaches back to the last point at which the program might have ended.
        self.events.truncate(
            self.events.iter().rposition(|event| event.may_be_last).map_or(0, |last| last + 1),
        );
        if self.sees_whole_module {
            let handles =
                original.all().iter().map(|&symbol| lapidary_ir::Handle::index(symbol) + 1);
            self.known_symbols = handles.max().unwrap_or(0);
        }
        (self.matched, self.epoch, self.calls_ended) = (Some(0), 0, 0);
        self.limits.clear();
        !self.events.is_empty()
    }

    pub(super) fn next(&self) -> Option<&Event> {
        self.events.get(self.matched?)
    }

    /// Whether it is an error not to match the next event.
    pub(super) fn is_next_owed(&self) -> bool {
        let rest = &self.events[self.matched.unwrap_or(0)..];
        !self.is_lost && rest.iter().any(|event| event.may_be_last && event.is_sure)
    }

    pub(super) fn is_sure(&self) -> bool {
        self.events.last().is_some_and(|event| event.is_sure)
    }

    pub(super) fn note_entered(&mut self, function: Symbol) {
        if self.matched.is_none() {
            self.entries.entry(function).or_insert(self.events.len());
        }
    }

    pub(super) fn entered(&self) -> Vec<Symbol> {
        self.entries
            .iter()
            .filter(|entry| *entry.1 < self.events.len())
            .map(|entry| *entry.0)
            .collect()
    }

    /// The number of the event that comes next, from 1.
    pub(super) fn number(&self) -> u32 {
        self.matched.unwrap_or(self.events.len()) as u32 + 1
    }

    pub(super) fn has_seen_enough(&self) -> bool {
        self.events.len() >= ENOUGH_EVENTS
    }
}

/// The objects that a value surely points into.
pub(super) fn objects_in(value: &Datum) -> Vec<ObjectId> {
    let mut objects = Vec::new();
    value.any_leaf(&mut |leaf| {
        if let Datum::Scalar(scalar) = leaf {
            objects.extend(scalar.object.filter(|_| scalar.is_sure()));
        }
        false
    });
    objects
}

impl<'a> Machine<'a> {
    pub(super) fn observer(&mut self) -> Step<&mut Observer> {
        match &mut self.outside {
            Outside::Observer(observer) => Ok(observer),
            Outside::Process(_) => Err(malformed()),
        }
    }

    pub(super) fn observe_end(
        &mut self,
        action: Action,
        function: Symbol,
        args: &Data,
        results: Vec<(Type, Datum)>,
    ) -> Step {
        if action == Action::Abort {
            let showing = Showing::new(action, results, Effects::empty());
            return self.observe(showing, |_| Ok(Answer::Halt)).map(|_| ());
        }
        self.keep_promises_to_caller(function, args, &results, action)?;
        self.observe(Showing::new(action, results, Effects::READ), |_| {
            Ok(Answer::Results(Data::new()))
        })?;
        self.observer()?.calls_ended += 1;
        Ok(())
    }

    /// Records an event with the answer that `answer` makes up, or matches the next one.
    pub(super) fn observe(
        &mut self,
        showing: Showing,
        answer: impl FnOnce(&mut Self) -> Step<Answer>,
    ) -> Step<Reply<'a>> {
        let number = self.observer()?.number();
        if self.observer()?.matched.is_none() {
            let answer = answer(self)?;
            let event = self.record(&showing, answer)?;
            self.observer()?.events.push(event);
        }
        // The events are lent out, since matching one needs the whole machine.
        let events = std::mem::take(&mut self.observer()?.events);
        let event = events.get(number as usize - 1);
        let carried_out =
            event.ok_or(Stop::Halted).and_then(|event| self.carry_out(&showing, event, number));
        let observer = self.observer()?;
        observer.events = events;
        let answer = carried_out?;
        observer.matched = observer.matched.map(|matched| matched + 1);
        match answer {
            _ if observer.matched == Some(observer.events.len()) => Err(Stop::Halted),
            _ if observer.matched.is_none() && observer.events.len() > MAX_EVENTS => {
                Err(Stop::OutOfSteps)
            }
            Answer::Halt => Err(Stop::Halted),
            Answer::Results(results) => Ok(Reply::Results(results)),
            Answer::Echo(position) => {
                Ok(Reply::of(showing.values.get(position).ok_or_else(malformed)?.1.clone()))
            }
            Answer::Throw(object, type_info) => {
                self.thrown.insert(object.address(), Thrown::of_type(type_info));
                Ok(Reply::Throw(object.into()))
            }
        }
    }

    pub(super) fn must_return(&self) -> bool {
        let promises = |symbol| {
            self.cx.has_attr(self.program.symbols[symbol].function_attrs(), Name::WILLRETURN)
        };
        self.frames.iter().any(|frame| promises(frame.symbol))
    }

    /// Whether an object is live and can change.
    fn is_variable(&mut self, id: ObjectId) -> Step<bool> {
        if !id.is_local() && !self.world.shared(id).writable {
            return Ok(false);
        }
        self.touch(id)?;
        Ok(self.memory.get(id).is_some_and(|object| object.life == Life::Live))
    }

    fn record(&mut self, showing: &Showing, answer: Answer) -> Step<Event> {
        let everywhere = showing.effects.access(MemoryKind::Other);

        let mut escaped = std::mem::take(&mut self.observer()?.escaped);
        let (mut reached, mut done) = (Vec::new(), FxHashSet::default());
        for ((_, value), reach) in showing.values.iter().zip(&showing.reach) {
            for id in objects_in(value) {
                reached.push((id, reach.access));
                done.extend(reach.initializes.then_some((id, Effects::READ)));
                escaped.extend((reach.captures && !escaped.contains(&id)).then_some(id));
            }
        }
        let (arguments, hidden) = (reached.len(), self.hidden_objects()?);

        let is_open = |id: &ObjectId| self.is_exposed(*id, showing.action) && !hidden.contains(id);
        let public = self.memory.touched_shared().map(|object| object.id).filter(is_open);
        reached.extend(public.chain(escaped.iter().copied()).map(|id| (id, everywhere)));

        let (mut seen, mut overwritten, mut next) = (Vec::new(), Vec::new(), 0);

        while let Some(&(id, access)) = reached.get(next) {
            next += 1;
            self.charge(1)?;
            if !self.is_variable(id)? || (showing.is_tail && self.is_in_running_frame(id)) {
                continue;
            }
            let access = access & self.permitted(id)?;
            let object = self.memory.get(id).ok_or_else(malformed)?;
            if access.contains(Effects::WRITE) && done.insert((id, Effects::WRITE)) {
                overwritten.push((id, object.extent, next <= arguments));
            }
            if access.contains(Effects::READ) && done.insert((id, Effects::READ)) {
                let object = self.without_dangling_pointers(object);
                let sure = object
                    .bytes
                    .written()
                    .filter(|(_, byte)| byte.open == 0 && byte.doubt.is_empty() && byte.part == 0);
                for inner in
                    sure.filter_map(|(_, byte)| byte.object).filter(|_| !everywhere.is_empty())
                {
                    if !escaped.contains(&inner) {
                        escaped.push(inner);
                        reached.push((inner, everywhere));
                    }
                }
                self.charge(object.bytes.written().count() as u64 / 16)?;
                seen.push(object);
            }
        }
        escaped.retain(|&id| self.memory.get(id).is_some_and(|object| object.life == Life::Live));
        self.observer()?.escaped = escaped.clone();
        let values =
            showing.values.iter().map(|(ty, value)| (*ty, self.unless_dangling(value))).collect();
        let touched = self.memory.touched_shared().map(|object| object.id).collect();
        let (action, may_be_last) = (showing.action, showing.may_be_last && !self.must_return());
        Ok(Event {
            action,
            values,
            seen,
            overwritten,
            untouched: everywhere,
            touched,
            escaped,
            answer,
            may_be_last,
            is_sure: !self.unsure,
        })
    }

    fn is_in_running_frame(&self, id: ObjectId) -> bool {
        self.frames.last().is_some_and(|frame| self.stack[frame.stack_base..].contains(&id))
    }

    /// Does to this run's memory what the outside does at `event`, once the two are found alike.
    fn carry_out(&mut self, showing: &Showing, event: &Event, number: u32) -> Step<Answer> {
        if self.observer()?.matched.is_some() {
            if let Some(difference) = self.find_difference(showing, event)? {
                self.observer()?.difference = Some(difference);
                return Err(Stop::Halted);
            }
            for id in event.seen.iter().map(|object| object.id) {
                let counterpart = self.counterpart(id)?;
                if showing.is_tail
                    && counterpart.is_some_and(|(own, _)| self.is_in_running_frame(own))
                {
                    return Err(undefined("a tail call reads its caller's stack"));
                }
            }
        }
        if matches!(event.answer, Answer::Halt) && self.must_return() {
            return Err(undefined("a willreturn function does not return"));
        }
        for &(id, extent, is_argument) in &event.overwritten {
            self.overwrite(id, extent, number, is_argument)?;
        }
        if event.untouched.contains(Effects::WRITE) {
            for id in self.only_touched_here(event) {
                self.memory.refill(id, Fill::Arbitrary(id, number));
            }
            event.touched.iter().try_for_each(|&id| self.touch(id))?;
            self.observer()?.epoch = number;
        }
        self.observer()?.pairs.retain(|id, _| event.escaped.contains(id));
        Ok(event.answer.clone())
    }

    /// Whether the outside knows an object at such an event, without being given its address.
    fn is_exposed(&self, id: ObjectId, action: Action) -> bool {
        match self.world.exposure(id) {
            Exposure::Public => true,
            Exposure::Caller => matches!(action, Action::Return | Action::Unwind),
            Exposure::Private => false,
        }
    }

    /// The exposed objects that this run has touched, and the original had not.
    pub(super) fn only_touched_here(&self, event: &Event) -> Vec<ObjectId> {
        let is_new = |id: &ObjectId| {
            self.is_exposed(*id, event.action) && event.touched.binary_search(id).is_err()
        };
        self.memory.touched_shared().map(|object| object.id).filter(is_new).collect()
    }

    /// Fills the counterpart of the original's object `id`, which may be part of a larger one.
    fn overwrite(&mut self, id: ObjectId, extent: Extent, number: u32, is_argument: bool) -> Step {
        let Some((own, shift)) = self.counterpart(id)? else { return Ok(()) };
        let start = self.pointer_into(own, extent.base.wrapping_add(shift));
        let (_, offset) = self.find_bytes(start, extent.size, Access::Write)?;
        // What a function promises of a pointer does not bind those who know the address anyway.
        if is_argument {
            self.check_permission(own, Access::Write)?;
        }
        if self.extent(own).is_some_and(|whole| whole.size == extent.size) {
            self.memory.refill(own, Fill::Arbitrary(id, number));
            return Ok(());
        }
        self.charge(extent.size)?;
        let bytes = self.arbitrary_bytes((id, number), 0, extent.size as usize, None)?;
        self.memory.write(own, offset, &bytes)
    }

    pub(super) fn pointer_into(&self, id: ObjectId, address: u64) -> Scalar {
        Scalar::from(lapidary_ir::Int::new(64, address.into())).pointing_into(Some(id))
    }
}
