//! Whether what the second run shows is allowed by what the original showed.
//!
//! Poison allows anything, and an open bit allows either value. The two runs place their own
//! objects differently, so those are paired as their addresses are shown.

use std::collections::BTreeSet;

use lapidary_ir::{Effects, PropsData, Type};

use super::trace::{Action, Event, Showing};
use crate::datum::{Datum, Doubt, Scalar};
use crate::machine::{Access, Machine};
use crate::memory::{Byte, ByteState, Bytes, Fill, Life, Object, ObjectId, Origin, Pieces};
use crate::stop::{Step, malformed};
use crate::world::{Exposure, Shared};

/// How many unwritten bytes are compared, of objects that were filled in different ways.
const MAX_UNWRITTEN: u64 = 256;

/// The functions that a pass may call in place of one another.
const PRINTERS: [&str; 8] =
    ["printf", "fprintf", "puts", "fputs", "putchar", "putc", "fputc", "fwrite"];

/// What the original did, and what the second run did.
type Difference = (String, String);

fn allows_anything(doubt: Doubt) -> bool {
    doubt.intersects(Doubt::MAYBE_POISON | Doubt::ANY_MAGNITUDE)
}

impl Machine<'_> {
    fn is_dangling(&self, object: Option<ObjectId>) -> bool {
        object.is_some_and(|id| {
            id.is_local() && self.memory.get(id).is_none_or(|object| object.life != Life::Live)
        })
    }

    /// The outside can do nothing with the address of a dead object, so it may be anything.
    pub(super) fn unless_dangling(&self, value: &Datum) -> Datum {
        value.map_leaves(&mut |leaf| match leaf {
            Datum::Scalar(scalar) if self.is_dangling(scalar.object) => Datum::Poison,
            other => other.clone(),
        })
    }

    pub(super) fn without_dangling_pointers(&self, object: &Object) -> Object {
        let mut copy = object.clone();
        for (offset, _) in object.bytes.written().filter(|(_, byte)| self.is_dangling(byte.object))
        {
            copy.bytes.write(offset, &[Byte::POISON]);
        }
        copy
    }

    /// Whether a transformation may put another object in the place of this one.
    fn is_replaceable(&self, id: ObjectId) -> bool {
        self.world.exposure(id) == Exposure::Private
            && (id.is_local() || self.world.shared(id).writable)
    }

    /// This run's object for one of the original's, and what to add to an address in that.
    pub(super) fn counterpart(&mut self, id: ObjectId) -> Step<Option<(ObjectId, u64)>> {
        if !self.is_replaceable(id) || self.observer()?.matched.is_none() {
            return Ok(Some((id, 0)));
        }
        let observer = self.observer()?;
        observer.is_lost |= !observer.pairs.contains_key(&id);
        Ok(observer.pairs.get(&id).copied())
    }

    fn allows(&mut self, before: &Datum, after: &Datum) -> Step<bool> {
        Ok(match (before, after) {
            (Datum::Poison | Datum::Opaque, _) => true,
            (Datum::Members(members), Datum::Members(_) | Datum::Poison) => {
                let mut all =
                    matches!(after, Datum::Poison) || members.len() == after.lanes().len();
                for (member, other) in members.iter().zip(after.lanes().iter().cycle()) {
                    all &= self.allows(member, other)?;
                }
                all
            }
            (Datum::Wide(before), Datum::Wide(after)) => before.open || before.bits == after.bits,
            (Datum::Wide(before), _) => before.open,
            (Datum::Scalar(before), _) if allows_anything(before.doubt) => true,
            (&Datum::Scalar(before), &Datum::Scalar(after)) => self.allows_scalar(before, after)?,
            _ => false,
        })
    }

    fn allows_scalar(&mut self, before: Scalar, after: Scalar) -> Step<bool> {
        let undefined = if after.doubt.contains(Doubt::UNDEF) { after.open } else { 0 };
        let is_same =
            ((before.int().unsigned() ^ after.int().unsigned()) | undefined) & !before.open == 0;
        let Some(id) = before.object.filter(|&id| self.world.exposure(id) == Exposure::Private)
        else {
            return Ok(is_same);
        };
        let own = after.object.or_else(|| self.object_at(after.address()));
        if self.is_replaceable(id) {
            let Some(own) = own.filter(|_| before.open == 0) else { return Ok(before.open != 0) };
            let pair = (own, after.address().wrapping_sub(before.address()));
            return Ok(*self.observer()?.pairs.entry(id).or_insert(pair) == pair);
        }
        // A constant may have been merged with its like or laid out anew, and a block removed.
        let origin = self.world.shared(id).extent.origin;
        Ok(is_same
            || match origin {
                Origin::Global(symbol) => {
                    self.program.symbols.is_removed(symbol) || self.world.find(origin) != Some(id)
                }
                _ => true,
            })
    }

    pub(super) fn find_difference(
        &mut self,
        showing: &Showing,
        event: &Event,
    ) -> Step<Option<Difference>> {
        let types =
            |values: &[(Type, Datum)]| values.iter().map(|value| value.0).collect::<Vec<_>>();
        let is_same_kind =
            showing.action == event.action && types(&showing.values) == types(&event.values);
        let mut is_alike = is_same_kind;
        for (before, after) in event.values.iter().zip(&showing.values).filter(|_| is_same_kind) {
            is_alike &= self.allows(&before.1, &after.1)?;
        }
        let describe = |machine: &Self| {
            (
                machine.describe(event.action, &event.values),
                machine.describe(showing.action, &showing.values),
            )
        };
        if !is_alike {
            self.observer()?.is_lost |= self.may_be_translated(showing, event);
            return Ok(Some(describe(self)));
        }
        let mut unwritten = Vec::new();
        if event.untouched.contains(Effects::READ) {
            let epoch = self.observer()?.epoch;
            let as_left = |id| {
                let Shared { extent, exposure, .. } = self.world.shared(id);
                let fill =
                    Fill::Arbitrary(id, if exposure == Exposure::Public { epoch } else { 0 });
                Object {
                    id,
                    extent,
                    life: Life::Live,
                    writable: true,
                    fill,
                    bytes: Bytes::default(),
                }
            };
            unwritten.extend(self.only_touched_here(event).into_iter().map(as_left));
        }
        for seen in event.seen.iter().chain(&unwritten) {
            if let Some(memory) = self.compare_object(seen)? {
                let (before, after) = describe(self);
                return Ok(Some((
                    format!("{before}, with {}", memory.0),
                    format!("{after}, with {}", memory.1),
                )));
            }
        }
        Ok(None)
    }

    /// Whether a pass may rightly have said the same in other calls: it lowered an assertion or
    /// the arguments of a function, or it chose a simpler way to print.
    fn may_be_translated(&self, showing: &Showing, event: &Event) -> bool {
        let callee = |action, values: &[(Type, Datum)]| match (action, values.first()) {
            (Action::Call, Some(&(_, Datum::Scalar(callee)))) => self.symbol_at(callee),
            _ => None,
        };
        let (before, after) =
            (callee(event.action, &event.values), callee(showing.action, &showing.values));
        let prints = |callee: Option<_>| {
            callee.is_some_and(|symbol| {
                PRINTERS.contains(&&*self.program.symbols.display_name(symbol))
            })
        };
        let has_other_types = !event
            .values
            .iter()
            .map(|value| value.0)
            .eq(showing.values.iter().map(|value| value.0));
        (event.action == Action::Abort && after.is_some())
            || (before.is_some() && before == after && has_other_types)
            || (before != after && prints(before) && prints(after))
    }

    fn compare_object(&mut self, seen: &Object) -> Step<Option<Difference>> {
        let Some((own, shift)) = self.counterpart(seen.id)? else { return Ok(None) };
        self.touch(own)?;
        let place =
            |machine: &Self, offset| machine.describe_place(seen.id, seen.extent.base + offset);
        let Some(object) = self.memory.get(own).filter(|object| object.life == Life::Live) else {
            return Ok(Some((format!("{} live", place(self, 0)), "that object dead".into())));
        };
        let start = seen.extent.base.wrapping_add(shift).wrapping_sub(object.extent.base);
        let mut offsets: BTreeSet<u64> = seen.bytes.written().map(|(offset, _)| offset).collect();
        if !matches!(seen.fill, Fill::Undef | Fill::Poison) {
            let written = object.bytes.written().map(|(offset, _)| offset.wrapping_sub(start));
            offsets.extend(written.filter(|&offset| offset < seen.extent.size));
            if seen.fill != object.fill || start != 0 {
                offsets.extend(0..seen.extent.size.min(MAX_UNWRITTEN));
            }
        }
        for offset in offsets {
            let (before, after) = self.both_bytes(seen, own, start, offset, 1)?;
            if !self.allows_byte(seen, own, start, offset, before[0], after[0])? {
                let show = |byte: Byte| match byte.state {
                    ByteState::Number if byte.doubt.contains(Doubt::UNDEF) => {
                        format!("undef at {}", place(self, offset))
                    }
                    ByteState::Number => {
                        format!("the byte {:#04x} at {}", byte.bits, place(self, offset))
                    }
                    _ => format!("poison at {}", place(self, offset)),
                };
                return Ok(Some((show(before[0]), show(after[0]))));
            }
        }
        Ok(None)
    }

    /// The bytes at `offset` of what was seen, and of `own`, in which that lies from `start` on.
    fn both_bytes(
        &mut self,
        seen: &Object,
        own: ObjectId,
        start: u64,
        offset: u64,
        len: usize,
    ) -> Step<(Pieces, Pieces)> {
        let (mut before, mut after) =
            (Pieces::from_elem(Byte::UNWRITTEN, len), Pieces::from_elem(Byte::POISON, len));
        seen.bytes.read(offset, &mut before);
        self.complete_bytes(seen.fill, offset, &mut before, None)?;
        let extent = self.extent(own).ok_or_else(malformed)?;
        if let Some(offset) =
            extent.offset_of(extent.base.wrapping_add(start).wrapping_add(offset), len as u64)
        {
            self.read_bytes((own, offset), &mut after, None)?;
        }
        Ok((before, after))
    }

    fn allows_byte(
        &mut self,
        seen: &Object,
        own: ObjectId,
        start: u64,
        offset: u64,
        before: Byte,
        after: Byte,
    ) -> Step<bool> {
        if before.state != ByteState::Number || allows_anything(before.doubt) {
            return Ok(true);
        }
        if before.object.is_some_and(|id| self.world.exposure(id) == Exposure::Private) {
            let lead =
                if self.codec().big_endian { before.parts - 1 - before.part } else { before.part };
            let Some(first) = offset.checked_sub(lead.into()) else { return Ok(true) };
            let (mut old, mut new) =
                self.both_bytes(seen, own, start, first, before.parts.into())?;
            let width = u32::from(before.parts) * 8;
            return match self.codec().join(&mut old, width) {
                Datum::Scalar(torn) if torn.object.is_none() => Ok(true),
                whole => self.allows(&whole, &self.codec().join(&mut new, width)),
            };
        }
        // Memory that was never written may hold poison as well as `undef`.
        if after.state != ByteState::Number {
            return Ok(before.doubt.contains(Doubt::FROM_UNDEF));
        }
        let undefined = if after.doubt.contains(Doubt::UNDEF) { after.open } else { 0 };
        Ok(((before.bits ^ after.bits) | undefined) & !before.open == 0)
    }

    pub(super) fn describe_place(&self, id: ObjectId, address: u64) -> String {
        match (!id.is_local()).then(|| self.world.shared(id).extent) {
            Some(crate::memory::Extent { origin: Origin::Global(symbol), base, .. }) => {
                let name = self.program.symbols.display_name(symbol);
                if address == base {
                    format!("@{name}")
                } else {
                    format!("@{name}{:+}", address.wrapping_sub(base) as i64)
                }
            }
            _ => format!("{address:#x}"),
        }
    }

    pub(super) fn describe_values(&self, values: &[(Type, Datum)]) -> String {
        let describe = |(ty, value): &(Type, Datum)| match value {
            Datum::Scalar(scalar @ Scalar { object: Some(id), .. }) => {
                self.describe_place(*id, scalar.address())
            }
            _ => value.display(self.cx, *ty).to_string(),
        };
        values.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    fn describe(&self, action: Action, values: &[(Type, Datum)]) -> String {
        let (first, rest) = values.split_at(values.len().min(1));
        let all = self.describe_values(values);
        match action {
            Action::Call => {
                format!("calls {}({})", self.describe_values(first), self.describe_values(rest))
            }
            Action::Assembly(_) => format!("runs assembly on ({all})"),
            Action::UnknownOp(props) => match *self.cx.props_data(props) {
                PropsData::Unknown(name, _) => format!("runs {}({all})", self.cx.text(name)),
                _ => format!("runs an op on ({all})"),
            },
            Action::Volatile(Access::Read) => format!("makes a volatile read ({all})"),
            Action::Volatile(Access::Write) => format!("makes a volatile write ({all})"),
            Action::Return => format!("returns {all}").trim_end().to_owned(),
            Action::Unwind => "throws".into(),
            Action::Abort => "aborts".into(),
        }
    }

    /// What the original did next.
    pub(super) fn describe_next(&self) -> String {
        let crate::machine::Outside::Observer(observer) = &self.outside else {
            return String::new();
        };
        observer.next().map_or_else(String::new, |event| self.describe(event.action, &event.values))
    }
}
