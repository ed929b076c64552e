//! Separates the allocation of objects from their initialization.

use lapidary_ir::{Body, Type, TypeData, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Role, pass};
use lapidary_py_runtime::abi::{self, GRANULE, offset};

use crate::dialect::Kind;
use crate::emit::{Builder, Emit, Field};
use crate::objects::Objects;

pass! {
    /// Turns the making of Python's tuples, lists, cells and functions into allocations and stores.
    pub(super) struct ConvertToPyMem("convert-py-to-pymem") {}
}

/// How many items an empty list has room for.
const FIRST_CAPACITY: usize = 4;

impl Pass for ConvertToPyMem {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        for op in Vec::from_iter(body.all_ops()) {
            let Some(kind) = Kind::of(body, op).filter(|kind| !kind.may_do_anything()) else {
                continue;
            };
            let operands = body.operands(op).to_vec();
            if let Some(value) = Builder::before(body, cx.symbols(), op).spell_out(kind, &operands)
            {
                body.replace_op(op, value);
            }
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

impl Builder<'_> {
    /// A new object of a built-in class, all zero after its shape.
    pub(super) fn allocate(&mut self, class: abi::Type, size: usize) -> Value {
        let object = self.op(Kind::Allocate, &[self.word(size.next_multiple_of(GRANULE))]);
        self.store(self.shape(class), Field::Shape, object, 0);
        object
    }

    pub(super) fn store_all(
        &mut self,
        values: &[Value],
        field: Field,
        object: Value,
        start: usize,
    ) {
        values
            .iter()
            .enumerate()
            .for_each(|(index, &value)| self.store(value, field, object, start + 8 * index));
    }

    /// Fills a list or a tuple whose items lie `start` bytes into it.
    fn sequence(&mut self, object: Value, items: &[Value], start: usize) -> Value {
        let address = self.element(object, Type::I8, self.word(start));
        self.store(self.word(items.len()), Field::Length, object, offset::LEN);
        self.store(address, Field::Items, object, offset::ITEMS);
        self.store_all(items, Field::Item, object, start);
        object
    }

    fn spell_out(&mut self, kind: Kind, operands: &[Value]) -> Option<Value> {
        Some(match kind {
            Kind::MakeTuple => {
                let size = offset::TUPLE_ITEMS + 8 * operands.len();
                let tuple = self.allocate(abi::Type::Tuple, size);
                self.sequence(tuple, operands, offset::TUPLE_ITEMS)
            }
            Kind::StackTuple => {
                let len = (offset::TUPLE_ITEMS / 8 + operands.len()) as u64;
                let ty = self.table().cx().intern_type(TypeData::Array { element: Type::PTR, len });
                let tuple = self.slot(ty);
                self.store(self.shape(abi::Type::Tuple), Field::Shape, tuple, 0);
                self.sequence(tuple, operands, offset::TUPLE_ITEMS)
            }
            Kind::MakeList => {
                let capacity = if operands.is_empty() {
                    FIRST_CAPACITY
                } else {
                    operands.len().next_multiple_of(2)
                };
                let list = self.allocate(abi::Type::List, offset::CAPACITY + 8 + 8 * capacity);
                self.sequence(list, operands, offset::CAPACITY + 8);
                self.store(self.word(capacity), Field::Header, list, offset::CAPACITY);
                list
            }
            Kind::MakeCell => {
                let cell = self.allocate(abi::Type::Object, offset::CELL + 8);
                self.store(operands[0], Field::Variable, cell, offset::CELL);
                cell
            }
            Kind::MakeFunction => {
                let (header, captured) = operands.split_at(5);
                let function =
                    self.allocate(abi::Type::Function, offset::CAPTURES + 8 * captured.len());
                self.store_all(header, Field::Header, function, offset::ARITY);
                self.store_all(captured, Field::Capture, function, offset::CAPTURES);
                function
            }
            Kind::Item => {
                let items = self.load(Type::PTR, Field::Items, operands[0], offset::ITEMS);
                let address = self.element(items, Type::PTR, operands[1]);
                self.load(Type::PTR, Field::Item, address, 0)
            }
            _ => return None,
        })
    }
}
