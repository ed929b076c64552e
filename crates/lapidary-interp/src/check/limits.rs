//! What attributes and metadata promise about accesses to memory.
//!
//! Passes rely on these promises, so an input that breaks one proves nothing. And passes infer
//! them, so a new promise that the function breaks is an error.

use lapidary_ir::{
    Attr, Body, Context, Dict, Effects, Md, MdOperand, MemoryEffects, MemoryKind, Name, Op, Symbol,
    Type,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::trace::{Action, objects_in};
use crate::data::Data;
use crate::datum::Datum;
use crate::machine::{Access, Call, Machine, Outside, Promises};
use crate::memory::{Fill, ObjectId, Origin};
use crate::stop::{Step, malformed, undefined};

const UPDATE: Effects = Effects::READ.union(Effects::WRITE);

/// How many running functions may have their promises checked.
const MAX_LIMITS: usize = 16;

/// The longest access whose metadata is compared with that of others.
const MAX_MARKED: u64 = 256;

/// What a running function has promised.
pub(super) struct Limit {
    /// The number of frames below it.
    depth: usize,
    /// The local objects from this address on are its own.
    first_own: u64,
    effects: MemoryEffects,
    args: Vec<Argument>,
}

struct Argument {
    object: ObjectId,
    allowed: Effects,
    is_exclusive: bool,
}

/// For each byte, the metadata of the accesses to it, each with whether it wrote.
pub(super) type Marks = FxHashMap<(ObjectId, u64), SmallVec<[(Dict, Access); 2]>>;

impl Access {
    fn effect(self) -> Effects {
        if self == Self::Read { Effects::READ } else { Effects::WRITE }
    }
}

/// What `readonly` and its like leave of reading and writing.
pub(super) fn allowed_through(cx: &Context, attrs: &[Dict]) -> Effects {
    let forbids = [
        (Name::READNONE, UPDATE),
        (Name::READONLY, Effects::WRITE),
        (Name::WRITEONLY, Effects::READ),
    ];
    let stated =
        forbids.into_iter().filter(|&(key, _)| attrs.iter().any(|&dict| cx.has_attr(dict, key)));
    stated.fold(UPDATE, |allowed, (_, forbidden)| allowed - forbidden)
}

pub(super) fn captures(cx: &Context, attrs: &[Dict]) -> bool {
    !attrs
        .iter()
        .any(|&dict| cx.has_attr(dict, Name::NOCAPTURE) || cx.has_attr(dict, Name::CAPTURES))
}

pub(super) fn memory_effects(cx: &Context, attrs: &[Dict]) -> MemoryEffects {
    let only = |kinds: &[MemoryKind]| {
        kinds.iter().fold(MemoryEffects::everywhere(Effects::empty()), |effects, &kind| {
            effects.with(kind, UPDATE)
        })
    };
    let entries = attrs.iter().flat_map(|&dict| cx.entries(dict)).filter(|entry| !entry.quoted);
    entries.fold(MemoryEffects::everywhere(allowed_through(cx, attrs)), |effects, entry| {
        effects.intersect(match (cx.bytes(entry.key), entry.value) {
            (_, Attr::Memory(stated)) => stated,
            (b"argmemonly", _) => only(&[MemoryKind::Argument]),
            (b"inaccessiblememonly", _) => only(&[MemoryKind::Inaccessible]),
            (b"inaccessiblemem_or_argmemonly", _) => {
                only(&[MemoryKind::Argument, MemoryKind::Inaccessible])
            }
            _ => effects,
        })
    })
}

fn nodes_in(cx: &Context, list: Option<Md>) -> &[MdOperand] {
    list.map_or(&[], |list| cx.md_operands(list))
}

/// Whether the metadata of two accesses to one byte lets a pass take them to be independent.
fn may_be_parted(cx: &Context, first: Dict, second: Dict) -> bool {
    let typed = |notes| {
        let tag = cx.md_attr(notes, Name::TBAA)?;
        let is_char = matches!(cx.md_operands(tag), [MdOperand::Node(base), ..]
            if cx.md_operands(*base).contains(&MdOperand::String(cx.name("omnipotent char"))));
        (!is_char).then_some(tag)
    };
    // A field of a structure and a plain access of the field's type may overlap.
    let covers = |plain, field| match (cx.md_operands(plain), cx.md_operands(field)) {
        ([base, ty, ..], [_, other, ..]) => base == ty && ty == other,
        _ => false,
    };
    let excludes = |one, other| {
        let excluded = nodes_in(cx, cx.md_attr(other, Name::NOALIAS));
        nodes_in(cx, cx.md_attr(one, Name::ALIAS_SCOPE))
            .iter()
            .any(|scope| excluded.contains(scope))
    };
    typed(first).zip(typed(second)).is_some_and(|(a, b)| a != b && !covers(a, b) && !covers(b, a))
        || excludes(first, second)
        || excludes(second, first)
        || (cx.has_attr(first, Name::ACCESS_GROUP) && cx.has_attr(second, Name::ACCESS_GROUP))
}

impl Machine<'_> {
    fn limits(&self) -> &[Limit] {
        match &self.outside {
            Outside::Observer(observer) => &observer.limits,
            Outside::Process(_) => &[],
        }
    }

    /// Takes note of what a function that is about to run has promised.
    pub(crate) fn note_entry(&mut self, call: &Call, stack_base: usize) -> Step {
        let (Outside::Observer(_), Some((symbol, _))) = (&self.outside, call.function) else {
            return Ok(());
        };
        self.observer()?.note_entered(symbol);
        let effects = memory_effects(self.cx, &call.function_attrs());
        let mut args = Vec::new();
        for (index, arg) in call.args.iter().enumerate() {
            let attrs = call.param_attrs(index);
            let allowed = allowed_through(self.cx, &attrs) & effects.access(MemoryKind::Argument);
            let is_exclusive = Promises::of(self.cx, &attrs).noalias;
            args.extend(objects_in(arg).into_iter().map(|object| Argument {
                object,
                allowed,
                is_exclusive,
            }));
        }
        for arg in args.iter().filter(|arg| arg.is_exclusive) {
            let is_named = self
                .extent(arg.object)
                .is_some_and(|extent| matches!(extent.origin, Origin::Global(_)));
            self.unsure |=
                is_named || args.iter().filter(|other| other.object == arg.object).count() > 1;
        }
        let is_free = |arg: &Argument| arg.allowed == UPDATE && !arg.is_exclusive;
        if effects == MemoryEffects::everywhere(UPDATE) && args.iter().all(is_free) {
            return Ok(());
        }
        if self.limits().len() >= MAX_LIMITS {
            self.unsure = true;
            return Ok(());
        }
        let copy = self.stack.get(stack_base).and_then(|&id| self.extent(id));
        let bits = self.pointer_bits();
        let first_own = copy.map_or_else(|| self.world.place(Origin::Stack, 0, 1, bits), Ok)?.base;
        let limit = Limit { depth: self.frames.len(), first_own, effects, args };
        self.observer()?.limits.push(limit);
        Ok(())
    }

    /// Forgets the promises of the functions that have ended.
    pub(crate) fn note_exit(&mut self) {
        if let Outside::Observer(observer) = &mut self.outside {
            while observer.limits.pop_if(|limit| limit.depth >= self.frames.len()).is_some() {}
        }
    }

    /// What the running functions surely may do to an object, and what they perhaps may.
    fn permissions(&self, id: ObjectId) -> (Effects, Effects) {
        let (Outside::Observer(observer), Some(extent)) = (&self.outside, self.extent(id)) else {
            return (UPDATE, UPDATE);
        };
        let is_constant =
            !id.is_local() && self.memory.get(id).is_some_and(|object| !object.writable);
        let binding = observer
            .limits
            .iter()
            .filter(|limit| !(is_constant || id.is_local() && extent.base >= limit.first_own));
        binding.fold((UPDATE, UPDATE), |(surely, perhaps), limit| {
            let elsewhere = limit.effects.access(MemoryKind::Other);
            let through = limit.args.iter().filter(|arg| arg.object == id).map(|arg| arg.allowed);
            // Nothing but the arguments leads to a buffer that was made up for them.
            let is_only_way = limit.depth == 0 && observer.calls_ended == 0;
            match through.reduce(Effects::union) {
                Some(allowed) if is_only_way => (surely & allowed, perhaps & allowed),
                Some(allowed) => (surely & allowed, perhaps & (allowed | elsewhere)),
                None => (surely & elsewhere, perhaps & elsewhere),
            }
        })
    }

    /// What an unknown function may do to an object without breaking a promise of its callers.
    pub(super) fn permitted(&mut self, id: ObjectId) -> Step<Effects> {
        let is_forgotten = self.frames.is_empty() && self.observer()?.forgotten.contains(&id);
        Ok(if is_forgotten { Effects::empty() } else { self.permissions(id).0 })
    }

    #[inline]
    pub(crate) fn check_permission(&mut self, id: ObjectId, access: Access) -> Step {
        if self.limits().is_empty() {
            return Ok(());
        }
        let (surely, perhaps) = self.permissions(id);
        self.unsure |= !surely.contains(access.effect());
        match perhaps.contains(access.effect()) {
            true => Ok(()),
            false => Err(undefined(format_args!(
                "a {} that the function's attributes rule out",
                access.verb()
            ))),
        }
    }

    /// Checks that the running functions may call one with these effects.
    pub(super) fn require_permission(&self, effects: MemoryEffects) -> Step {
        let exceeds = |limit: &Limit| {
            let writes = |effects: MemoryEffects| {
                effects.with(MemoryKind::Argument, Effects::empty()).any_access() & Effects::WRITE
            };
            !writes(limit.effects).contains(writes(effects))
        };
        match self.limits().iter().any(exceeds) {
            true => Err(undefined("a call that writes what the function's attributes rule out")),
            false => Ok(()),
        }
    }

    /// The objects that only `noalias` arguments lead to for now. Touches all that limits name.
    pub(super) fn hidden_objects(&mut self) -> Step<Vec<ObjectId>> {
        let args = || self.limits().iter().flat_map(|limit| &limit.args);
        let hidden = args().filter(|arg| arg.is_exclusive).map(|arg| arg.object).collect();
        let all: Vec<_> = args().map(|arg| arg.object).collect();
        all.into_iter().try_for_each(|id| self.touch(id)).map(|()| hidden)
    }

    /// Checks `returned` and `captures(none)` of the function under test, which has ended.
    pub(super) fn keep_promises_to_caller(
        &mut self,
        function: Symbol,
        args: &Data,
        results: &[(Type, Datum)],
        end: Action,
    ) -> Step {
        let (cx, attrs) =
            (self.cx, &self.program.symbols[function].as_function().ok_or_else(malformed)?.attrs);
        self.observer()?.forgotten.clear();
        for (index, arg) in
            args.iter().enumerate().filter(|&(index, _)| attrs.param(index) != Dict::EMPTY)
        {
            let (attrs, &Datum::Scalar(arg)) = (attrs.param(index), arg) else { continue };
            if let [(_, Datum::Scalar(result))] = results
                && cx.has_attr(attrs, Name::RETURNED)
            {
                self.unsure |= !result.is_sure();
                if result.int() != arg.int() {
                    return Err(undefined(
                        "the result is not the argument that is marked as returned",
                    ));
                }
            }
            let Some(id) = arg.object else { continue };
            let has = |key: &str| cx.has_attr(attrs, cx.name(key));
            if ["dead_on_return", "inalloca", "preallocated"].into_iter().any(has)
                || (end == Action::Unwind && has("dead_on_unwind"))
            {
                self.observer()?.forgotten.push(id);
                self.memory.refill(id, Fill::Undef);
            }
            let is_uncaptured = has("nocapture")
                || matches!(cx.attr(attrs, Name::CAPTURES), Some(Attr::Text(how)) if cx.bytes(how) == b"none");
            let is_alone = args.iter().filter(|other| objects_in(other).contains(&id)).count() == 1;
            let mut stored = self.memory.touched_shared().flat_map(|object| object.bytes.written());
            if is_uncaptured
                && is_alone
                && (results.iter().any(|result| objects_in(&result.1).contains(&id))
                    || stored.any(|(_, byte)| byte.object == Some(id)))
            {
                return Err(undefined(
                    "an argument that is marked as not captured outlives the call",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn speaks_of_aliasing(&self, notes: Dict) -> bool {
        self.cx.entries(notes).iter().any(|entry| {
            matches!(
                entry.key,
                Name::TBAA
                    | Name::ALIAS_SCOPE
                    | Name::NOALIAS
                    | Name::ACCESS_GROUP
                    | Name::INVARIANT_LOAD
            ) || matches!(self.cx.bytes(entry.key), b"tbaa.struct" | b"invariant.group")
        })
    }

    /// Takes note of a load, a store or an atomic update.
    #[inline]
    pub(crate) fn note_access(
        &mut self,
        body: &Body,
        op: Op,
        place: (ObjectId, u64),
        len: u64,
        access: Access,
        operands: &[Datum],
    ) -> Step {
        if matches!(self.outside, Outside::Process(_)) {
            return Ok(());
        }
        if self.world.exposure(place.0) != crate::world::Exposure::Private {
            self.observe_volatile(body, op, access, operands)?;
        }
        self.mark(body.notes(op), place, len, access)
    }

    /// Takes note of the metadata on a `memcpy`, a `memmove` or a `memset` of `len` bytes.
    pub(crate) fn note_transfer(&mut self, call: &Call, len: u64) -> Step {
        let (Outside::Observer(_), Some((body, op))) = (&self.outside, call.site) else {
            return Ok(());
        };
        for (arg, access) in call.args.iter().zip([Access::Write, Access::Read]) {
            if let &Datum::Scalar(pointer) = arg
                && pointer.object.is_some()
                && pointer.int().width() > 8
            {
                let place = self.locate(pointer, len, access)?;
                self.mark(body.notes(op), place, len, access)?;
            }
        }
        Ok(())
    }

    /// Makes the run unsure if metadata parts this access from an earlier one to the same bytes.
    fn mark(
        &mut self,
        notes: Dict,
        (id, offset): (ObjectId, u64),
        len: u64,
        access: Access,
    ) -> Step {
        if self.unsure || !self.speaks_of_aliasing(notes) || self.observer()?.matched.is_some() {
            return Ok(());
        }
        let cx = self.cx;
        let is_fixed = cx.has_attr(notes, Name::INVARIANT_LOAD)
            || cx.has_attr(notes, cx.name("invariant.group"))
            || matches!(nodes_in(cx, cx.md_attr(notes, Name::TBAA)), [_, _, _, _, ..]);
        let mut is_broken = len > MAX_MARKED
            || (is_fixed && self.memory.get(id).is_some_and(|object| object.writable));
        let marks = &mut self.observer()?.marks;
        for offset in offset..offset + len.min(MAX_MARKED) {
            let earlier = marks.entry((id, offset)).or_default();
            let conflicts = |&(other, how): &(Dict, Access)| {
                [access, how].contains(&Access::Write) && may_be_parted(cx, notes, other)
            };
            if !earlier.contains(&(notes, access)) {
                is_broken |= earlier.iter().any(conflicts);
                earlier.push((notes, access));
            }
        }
        // An op in a parallel loop is parted even from itself.
        self.unsure |= is_broken || (access == Access::Write && may_be_parted(cx, notes, notes));
        Ok(())
    }
}
