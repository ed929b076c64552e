//! Replaces a read with what the last write to the same place left there.
//!
//! ```text
//! store i32 %x, ptr %p          store i32 %x, ptr %p
//! %y = load i32, ptr %p    =>   ret i32 %x
//! ret i32 %y
//! ```
//!
//! A dialect's reader is folded against that write through [`FoldsRead`], if all that it reads lies in
//! one object and the write is to that object, or made it. Volatile and atomic reads stay, and so
//! does a read that two writes can reach.

use lapidary_analysis::{Location, MemorySsa, MemoryState};
use lapidary_ir::{Body, Effects, FoldsRead, Op, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use super::content::Content;

pass! {
    /// Replaces reads by the values that the one write that reaches them left.
    pub struct LoadForwarding("load-forwarding") {}
    const REPLACED = "Load instructions replaced";
}

impl Pass for LoadForwarding {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let memory = super::memory_ssa(body, cx);
        let hooks = cx.ir().registry().interface::<FoldsRead>();
        for &block in memory.dominators.preorder() {
            let mut next = body.first_op(block);
            while let Some(op) = next {
                next = body.next_op(op);
                let folded =
                    hooks.get(body.opcode(op)).and_then(|hook| fold(body, &memory, op, hook));
                let content = folded.map(Content::Value).or_else(|| content(body, &memory, op));
                if let Some(content) = content {
                    let value = content.build(body, cx.ir(), body.result_type(op), body.notes(op));
                    body.replace_op(op, value);
                    cx.count(REPLACED);
                }
            }
        }
        Ok(())
    }
}

fn content(body: &Body, memory: &MemorySsa<'_>, op: Op) -> Option<Content> {
    let access = memory.aliases.access(body, op).filter(|access| access.stored.is_none())?;
    let location = memory.aliases.location(body, op)?;
    let state = memory.last_change(body, op, location)?;
    Content::in_state(body, &memory.aliases, state, location, access.ty)
}

fn fold(body: &Body, memory: &MemorySsa<'_>, reader: Op, hook: &FoldsRead) -> Option<Value> {
    let (aliases, read) = (&memory.aliases, memory.aliases.footprint(body, reader));
    let &(first, _) = read.places.first()?;
    let state = memory.last_change(body, reader, first)?;
    let MemoryState::Write(writer) = state else { return None };
    let is_there = |place: Location| (place.base, place.start) == (first.base, first.start);
    let sees_only_writer = read.escaped.is_empty()
        && read.places.iter().all(|&(place, _)| {
            is_there(place) && memory.last_change(body, reader, place) == Some(state)
        });
    let written = aliases.footprint(body, writer).places;
    let is_known = sees_only_writer
        && body.effects(aliases.symbols(), reader).is_removable()
        && body.further_results(reader).is_empty()
        && written
            .iter()
            .any(|&(place, access)| access.contains(Effects::WRITE) && is_there(place));
    is_known.then(|| hook.0(body, aliases.symbols(), reader, writer))?
}
