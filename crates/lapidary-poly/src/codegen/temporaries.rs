//! The memory of the arrays that exist only while the new loops run.
//!
//! Each buffer, and each thread's part of one, starts a cache line.

use lapidary_ir::{Block, IntPredicate, Opcode, Type, Value};

use super::emitter::Emitter;
use crate::machine::LINE;
use crate::program::Temporary;

/// No buffer has this many bytes, nor any dimension this many elements. So sizes do not overflow.
const LIMIT: i128 = 1 << 31;

#[derive(Clone)]
pub(super) struct Buffer {
    /// Where the element is, or would be, whose subscripts are all zero.
    pub(super) origin: Value,
    pub(super) strides: Vec<Value>,
    /// The bytes from one thread's copy to the next.
    pub(super) thread_stride: Value,
}

impl Emitter<'_> {
    fn clamped(&mut self, number: Value) -> Value {
        let number = self.code.with_number(Opcode::SMAX, number, 1);
        self.code.with_number(Opcode::SMIN, number, LIMIT)
    }

    fn whole_lines(&mut self, bytes: Value) -> Value {
        let bytes = self.code.with_number(Opcode::ADD, bytes, LINE - 1);
        self.code.with_number(Opcode::AND, bytes, -LINE)
    }

    /// A buffer that starts at `start`, as an offset, and where it ends.
    fn lay_out(&mut self, temporary: &Temporary, start: Value) -> (Buffer, Value) {
        let element = self.operations.element_bytes(temporary.array);
        let (mut size, mut origin) = (self.code.number(element.into()), start);
        let mut strides = Vec::new();
        for (position, bounds) in temporary.extents.iter().rev().enumerate() {
            let [least, most] = bounds.each_ref().map(|bound| self.code.expr(bound));
            let skipped = self.code.binary(Opcode::MUL, least, size);
            origin = self.code.binary(Opcode::SUB, origin, skipped);
            strides.insert(0, size);
            let span = self.code.binary(Opcode::SUB, most, least);
            let count = self.code.with_number(Opcode::ADD, span, 1);
            let count = self.clamped(count);
            size = self.code.binary(Opcode::MUL, count, size);
            // Rows of whole vectors need no padding, which would only take room in the cache.
            let is_odd = |bytes: i128| bytes > LINE && bytes % (LINE / 2) != 0;
            if position == 0 && self.code.body.known_number(size).is_none_or(|it| is_odd(it.into()))
            {
                size = self.whole_lines(size);
            }
            size = self.clamped(size);
        }
        size = self.whole_lines(size);
        let mut thread_stride = self.code.number(0);
        if let Some(threads) = self.threads.filter(|_| temporary.is_per_thread) {
            (thread_stride, size) = (size, self.code.binary(Opcode::MUL, size, threads));
        }
        (Buffer { origin, strides, thread_stride }, self.code.binary(Opcode::ADD, start, size))
    }

    /// Gives all temporaries their place in one allocation, which it returns. If that fails,
    /// control goes to `fallback`.
    pub(super) fn allocate(&mut self, temporaries: &[Temporary], fallback: Block) -> Option<Value> {
        if temporaries.is_empty() {
            return None;
        }
        let mut total = self.code.number(0);
        for temporary in temporaries {
            let (buffer, end) = self.lay_out(temporary, total);
            self.buffers.insert(temporary.array, buffer);
            total = end;
        }
        let code = &mut self.code;
        let go_on_if = |code: &mut super::code::Code, condition| {
            let next = code.new_block();
            code.branch(Some(condition), &[(next, &[]), (fallback, &[])], next);
        };
        let fits = code.compare(IntPredicate::Slt, total, code.number(LIMIT));
        go_on_if(code, fits);
        let (padded, pointer) = (code.with_number(Opcode::ADD, total, LINE), code.cx.ptr_type(0));
        let memory = code.call("malloc", pointer, &[padded]);
        let is_there = code.compare(IntPredicate::Ne, memory, code.cx.zero(pointer));
        go_on_if(code, is_there);
        let address = code.op(Opcode::PTRTOINT, Type::I64, &[memory]);
        let negated = code.binary(Opcode::SUB, code.number(0), address);
        let slack = code.with_number(Opcode::AND, negated, LINE - 1);
        let start = code.binary(Opcode::GEP, memory, slack);
        for buffer in self.buffers.values_mut() {
            buffer.origin = code.binary(Opcode::GEP, start, buffer.origin);
        }
        Some(memory)
    }
}
