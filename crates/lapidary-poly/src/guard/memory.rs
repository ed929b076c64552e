//! The part of the entry test that compares addresses.
//!
//! Arrays of rows are first compared by their lowest and highest row. Where rows lie in no order,
//! each is compared with each, as long as that costs no more than touching their elements.

use lapidary_ir::{IntPredicate, Opcode, Type, Value};
use lapidary_transforms::edit::intrinsics::Aligned;

use super::emit::Tester;
use super::{Extent, Recipe};

/// Where the bytes of an extent are counted from.
#[derive(Clone, Copy)]
pub(super) struct Hull {
    lowest: Value,
    highest: Value,
    /// Whether each row lies after the one before, or each before it.
    is_ordered: Value,
}

/// The pointers from which the bytes of an extent are counted.
#[derive(Clone, Copy)]
struct Table {
    /// Entry 0, or without a stride the only pointer itself.
    start: Value,
    stride: Option<i128>,
    /// The first entry and the last.
    entries: [Value; 2],
    bytes: [Value; 2],
}

impl<'t> Tester<'t, '_> {
    pub(super) fn is_distinct(&mut self, extent: &'t Extent) -> Value {
        self.bytes(extent);
        match extent.rows {
            Some(_) => {
                let is_ordered = self.hull(extent).is_ordered;
                self.or_row_by_row(is_ordered, extent, None)
            }
            None => Value::TRUE,
        }
    }

    pub(super) fn are_apart(&mut self, first: &'t Extent, second: &'t Extent) -> Value {
        let (hulls, bytes) =
            ([first, second].map(|it| self.hull(it)), [first, second].map(|it| self.bytes(it)));
        let are_apart = self.are_clear(hulls.map(|it| [it.lowest, it.highest]), bytes);
        match first.rows.as_ref().or(second.rows.as_ref()) {
            Some(_) => self.or_row_by_row(are_apart, first, Some(second)),
            None => are_apart,
        }
    }

    /// Whether one of two stretches ends before the other starts. Each has its first byte counted from
    /// one address, and its end from another.
    fn are_clear(&mut self, addresses: [[Value; 2]; 2], bytes: [[Value; 2]; 2]) -> Value {
        let sides = [(0, 1), (1, 0)].map(|(lower, upper)| {
            let gap = self.distance(addresses[lower][1], addresses[upper][0]);
            let reach = self.code.binary(Opcode::SUB, bytes[lower][1], bytes[upper][0]);
            self.code.compare(IntPredicate::Sge, gap, reach)
        });
        self.code.op(Opcode::OR, Type::I1, &sides)
    }

    /// The bounds of an extent, which span less than half of the address space.
    fn bytes(&mut self, extent: &Extent) -> [Value; 2] {
        let base = self.source(extent.base);
        if let Some(memref) = self.code.cx.as_memref(self.code.body.ty(base)) {
            let size = self.code.cx.layout(memref.element).map_or(1, |it| it.size);
            let bytes =
                (0..memref.dims.len()).fold(self.code.number(size.into()), |bytes, position| {
                    let length = self.code.op(
                        Opcode::MEMREF_DIM,
                        Type::INDEX,
                        &[base, self.code.cx.index(position as i64)],
                    );
                    let length = self.code.op(Opcode::INDEX_CAST, Type::I64, &[length]);
                    self.code.binary(Opcode::MUL, bytes, length)
                });
            return [self.code.number(0), bytes];
        }
        let limit = 1 << (self.pointer_bits(base).max(4) - 3);
        extent.bytes.each_ref().map(|it| {
            let number = self.number(it);
            self.limited(number, limit).value
        })
    }

    fn pointer_bits(&self, pointer: Value) -> u32 {
        let cx = self.code.cx;
        cx.data_layout().pointer(cx.address_space(self.code.body.ty(pointer)).unwrap_or(0)).bits
    }

    fn address(&mut self, pointer: Value) -> Value {
        if self.code.cx.as_memref(self.code.body.ty(pointer)).is_some() {
            let address = self.code.op(
                Opcode::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                Type::INDEX,
                &[pointer],
            );
            return self.code.op(Opcode::INDEX_CAST, Type::I64, &[address]);
        }
        let ty = self.code.cx.int_type(self.pointer_bits(pointer));
        let address = self.code.op(Opcode::PTRTOINT, ty, &[pointer]);
        self.code.here().freeze(&mut self.code.body, address)
    }

    /// The signed bytes from one address to another.
    fn distance(&mut self, from: Value, to: Value) -> Value {
        let ty = self.code.body.ty(from);
        let bytes = self.code.op(Opcode::SUB, ty, &[to, from]);
        if ty == Type::I64 { bytes } else { self.code.op(Opcode::SEXT, Type::I64, &[bytes]) }
    }

    /// Tests that all is well so far, since what follows reads memory.
    fn table(&mut self, extent: &Extent) -> Table {
        let (bytes, zero) = (self.bytes(extent), self.code.number(0));
        let Some(rows) = &extent.rows else {
            return Table {
                start: self.source(extent.base),
                stride: None,
                entries: [zero; 2],
                bytes,
            };
        };
        let start = self.invariant(&Recipe::Address(extent.base, rows.origin.clone()));
        let entries = rows.subscripts.each_ref().map(|it| self.number(it).value);
        self.branch();
        Table { start, stride: Some(rows.stride), entries, bytes }
    }

    fn row(&mut self, table: Table, entry: Value) -> Value {
        let Some(stride) = table.stride else { return self.address(table.start) };
        let bytes = self.code.with_number(Opcode::MUL, entry, stride);
        let address = self.code.binary(Opcode::GEP, table.start, bytes);
        let row = self.code.load(self.code.body.ty(table.start), Aligned { address, align: 1 });
        self.address(row)
    }

    /// Writes a loop from one number up to another, which may be less.
    fn for_each(&mut self, bounds: [Value; 2], fill: impl FnOnce(&mut Self, Value)) {
        let runs = self.code.compare(IntPredicate::Sle, bounds[0], bounds[1]);
        let open_if = self.code.open_if(runs);
        let open = self.code.open_loop(bounds, self.code.number(1));
        fill(self, open.counter);
        self.code.close_loop(open, true);
        self.code.close_if(open_if);
    }

    fn hull(&mut self, extent: &'t Extent) -> Hull {
        if let Some(known) = self.hulls.iter().find(|it| it.0 == extent) {
            return known.1;
        }
        let table = self.table(extent);
        let head = self.row(table, table.entries[0]);
        let hull = match table.stride {
            Some(_) => self.scan(table, head),
            None => Hull { lowest: head, highest: head, is_ordered: Value::TRUE },
        };
        self.hulls.push((extent, hull));
        hull
    }

    fn scan(&mut self, table: Table, head: Value) -> Hull {
        let (ty, length) = (
            self.code.body.ty(head),
            self.code.binary(Opcode::SUB, table.bytes[1], table.bytes[0]),
        );
        let variables = [head, head, head, Value::TRUE, Value::TRUE]
            .map(|it| (self.code.variable(it), self.code.body.ty(it)));
        let second = self.code.with_number(Opcode::ADD, table.entries[0], 1);
        self.for_each([second, table.entries[1]], |this, entry| {
            let next = this.row(table, entry);
            let [previous, low, high, rises, falls] =
                variables.map(|(slot, ty)| this.code.load(ty, slot));
            let [rises, falls] =
                [(rises, previous, next), (falls, next, previous)].map(|(so_far, from, to)| {
                    let gap = this.distance(from, to);
                    let is_clear = this.code.compare(IntPredicate::Sge, gap, length);
                    this.code.op(Opcode::AND, Type::I1, &[so_far, is_clear])
                });
            let (low, high) = (
                this.code.op(Opcode::UMIN, ty, &[low, next]),
                this.code.op(Opcode::UMAX, ty, &[high, next]),
            );
            std::iter::zip([next, low, high, rises, falls], variables)
                .for_each(|(value, (slot, _))| this.code.store(value, slot));
        });
        let [_, lowest, highest, rises, falls] =
            variables.map(|(slot, ty)| self.code.load(ty, slot));
        // Distances are signed, so the rows must lie within a small part of the address space.
        let limit = self.code.number(1 << (self.pointer_bits(table.start).max(4) - 3));
        let span = self.distance(lowest, highest);
        let is_close = self.code.compare(IntPredicate::Ule, span, limit);
        self.require(is_close);
        Hull { lowest, highest, is_ordered: self.code.op(Opcode::OR, Type::I1, &[rises, falls]) }
    }

    /// Whether a quick test has passed, or else each row is clear of each of another extent, or of
    /// each other one of its own.
    fn or_row_by_row(&mut self, quick: Value, own: &Extent, other: Option<&Extent>) -> Value {
        let tables = [own, other.unwrap_or(own)].map(|it| self.table(it));
        let [counts, lengths] = [tables.map(|it| it.entries), tables.map(|it| it.bytes)]
            .map(|both| both.map(|[from, to]| self.code.binary(Opcode::SUB, to, from)));
        let (fewer, longer) = (
            self.code.binary(Opcode::SMIN, counts[0], counts[1]),
            self.code.binary(Opcode::SMAX, lengths[0], lengths[1]),
        );
        let affordable = self.code.with_number(Opcode::ASHR, longer, 2);
        let is_cheap = self.code.compare(IntPredicate::Sle, fewer, affordable);
        let (holds, is_needed) =
            (self.code.variable(quick), self.code.select(quick, Value::FALSE, is_cheap));
        let open = self.code.open_if(is_needed);
        self.code.store(Value::TRUE, holds);
        self.for_each(tables[0].entries, |this, entry| {
            let (row, next) =
                (this.row(tables[0], entry), this.code.with_number(Opcode::ADD, entry, 1));
            let first = if other.is_some() { tables[1].entries[0] } else { next };
            this.for_each([first, tables[1].entries[1]], |this, entry| {
                let rival = this.row(tables[1], entry);
                let are_clear = this.are_clear([[row; 2], [rival; 2]], tables.map(|it| it.bytes));
                let so_far = this.code.load(Type::I1, holds);
                let all = this.code.op(Opcode::AND, Type::I1, &[so_far, are_clear]);
                this.code.store(all, holds);
            });
        });
        self.code.close_if(open);
        self.code.load(Type::I1, holds)
    }
}
