//! Allocating and freeing.

use lapidary_ir::{Attr, Type};

use super::{Entry, entry};
use crate::datum::Scalar;
use crate::machine::{Call, Machine, Outside, Reply};
use crate::memory::{Fill, Life, Origin};
use crate::stop::{Step, undefined, unsupported};

/// How `malloc` aligns what it gives.
const MALLOC_ALIGN: u64 = 16;

/// Larger requests fail, as they would on any machine.
const MAX_SIZE: u64 = 1 << 46;

pub(super) fn lookup(name: &str) -> Option<Entry> {
    match name {
        "malloc"
        | "_Znwm"
        | "_Znam"
        | "_Znwj"
        | "_Znaj"
        | "_ZnwmRKSt9nothrow_t"
        | "_ZnamRKSt9nothrow_t" => {
            entry("pi", |machine, call| machine.serve(call, &[0], None, Fill::Undef))
        }
        "calloc" => entry("pii", |machine, call| machine.serve(call, &[0, 1], None, Fill::Zero)),
        "aligned_alloc" | "memalign" => {
            entry("pii", |machine, call| machine.serve(call, &[1], Some(0), Fill::Undef))
        }
        "_ZnwmSt11align_val_t" | "_ZnamSt11align_val_t" => {
            entry("pii", |machine, call| machine.serve(call, &[0], Some(1), Fill::Undef))
        }
        "posix_memalign" => entry("ipii", |machine, call| {
            let (place, align) = (machine.pointer_arg(call, 0)?, machine.size_arg(call, 1)?);
            let size = machine.size_arg(call, 2)?;
            let block = machine.allocate_on_heap(size, align)?;
            machine.store(place, Type::PTR, &block.into())?;
            machine.answer(call, 0)
        }),
        "realloc" => entry("ppi", |machine, call| {
            let (old, size) = (machine.pointer_arg(call, 0)?, machine.size_arg(call, 1)?);
            if size > MAX_SIZE {
                return machine.refuse_allocation();
            }
            let new = machine.allocate_on_heap(size, 1)?;
            if let Some(extent) = old.object.and_then(|id| machine.extent(id)) {
                let held = (extent.base + extent.size).saturating_sub(old.address());
                machine.copy_bytes(new, old, size.min(held), false)?;
            }
            machine.free(old).map(|()| Reply::of(new))
        }),
        _ if name == "free" || name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv") => {
            entry("vp", free)
        }
        _ => None,
    }
}

fn free<'a>(machine: &mut Machine<'a>, call: &Call<'a>) -> Step<Reply<'a>> {
    let pointer = machine.pointer_arg(call, 0)?;
    machine.free(pointer).map(|()| Reply::NOTHING)
}

impl<'a> Machine<'a> {
    pub(super) fn allocate_on_heap(&mut self, size: u64, align: u64) -> Step<Scalar> {
        if !align.is_power_of_two() {
            return Err(undefined("an alignment that is not a power of two"));
        }
        self.allocate(Origin::Heap, size, align.max(MALLOC_ALIGN), self.pointer_bits())
    }

    fn refuse_allocation(&self) -> Step<Reply<'a>> {
        match self.outside {
            Outside::Process(_) => Ok(Reply::of(self.null())),
            // A pass may take it that an allocation succeeds.
            Outside::Observer(_) => Err(unsupported("an allocation that fails")),
        }
    }

    fn attribute_text(&self, call: &Call, key: &str) -> String {
        match self.find_attr(&call.function_attrs(), self.cx.name(key)) {
            Some(Attr::Text(text) | Attr::String(text)) => self.cx.text(text).into_owned(),
            Some(Attr::Int(number)) => number.to_string(),
            _ => String::new(),
        }
    }

    /// The positions of the arguments that `allocsize` names.
    pub(crate) fn size_factors(&self, call: &Call) -> Vec<usize> {
        self.attribute_text(call, "allocsize")
            .split(',')
            .filter_map(|at| at.trim().parse().ok())
            .collect()
    }

    pub(crate) fn product(&mut self, call: &Call, factors: &[usize]) -> Step<u64> {
        factors.iter().try_fold(1u64, |size, &at| Ok(size.saturating_mul(self.size_arg(call, at)?)))
    }

    /// Allocates as many bytes as the arguments at `factors` multiply to.
    fn serve(
        &mut self,
        call: &Call,
        factors: &[usize],
        align: Option<usize>,
        fill: Fill,
    ) -> Step<Reply<'a>> {
        let size = self.product(call, factors)?;
        if size > MAX_SIZE {
            return self.refuse_allocation();
        }
        let promised = crate::machine::Promises::of(self.cx, &call.result_attrs()).align;
        let align = align.map_or(Ok(promised), |at| self.size_arg(call, at))?;
        let block = self.allocate_on_heap(size, align)?;
        block.object.into_iter().for_each(|id| self.memory.refill(id, fill));
        Ok(Reply::of(block))
    }

    pub(crate) fn free(&mut self, pointer: Scalar) -> Step {
        if pointer.int().is_zero() {
            return Ok(());
        }
        let id = pointer.object.or_else(|| self.object_at(pointer.address()));
        id.map_or(Ok(()), |id| self.touch(id))?;
        let object =
            id.and_then(|id| self.memory.get(id)).filter(|object| object.life == Life::Live);
        match object.map(|object| (object.id, object.extent.origin, object.extent.base)) {
            Some((id, Origin::Heap, base)) if base == pointer.address() => self.memory.free(id),
            Some((id, Origin::Input(_), _)) => self.memory.free(id),
            None if id.is_some() => return Err(undefined("a second free of one object")),
            _ => return Err(undefined("a free of something that was not allocated")),
        }
        Ok(())
    }

    /// Runs a function that only its attributes mark as an allocator's, as Rust's are.
    pub(super) fn call_allocator(&mut self, call: &Call<'a>) -> Step<Option<Reply<'a>>> {
        let cx = self.cx;
        let marked = |key: &str| {
            (0..call.args.len())
                .find(|&at| self.find_attr(&call.param_attrs(at), cx.name(key)).is_some())
        };
        let kind = self.attribute_text(call, "allockind");
        let is = |word| kind.split([',', '"']).any(|part| part == word);
        let factors = self.size_factors(call);
        if is("alloc") && !factors.is_empty() && call.result_type() == Type::PTR {
            let fill = if is("zeroed") { Fill::Zero } else { Fill::Undef };
            return self.serve(call, &factors, marked("allocalign"), fill).map(Some);
        }
        if is("free") && marked("allocptr") == Some(0) && self.has_signature(call, "vp") {
            return free(self, call).map(Some);
        }
        // Passes may remove the call of any other allocator.
        self.unsure |= !kind.is_empty();
        Ok(None)
    }
}
