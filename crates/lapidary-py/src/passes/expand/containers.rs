//! Lists, tuples, strings, arrays and ranges.

use lapidary_ir::{IntPredicate, Opcode, Type, Value};
use lapidary_py_runtime::abi::{self, Comparison, Singleton, offset};

use super::{Operand, Site};
use crate::dialect::Kind;
use crate::emit::{Emit, Field};
use crate::objects::Objects;
use crate::types::Types;

/// The types that keep their length after their shape.
pub(super) const SIZED: Types =
    Types(Types::SEQUENCE.0 | Types::STR.0 | Types::DICT.0 | Types::SET.0 | Types::ARRAY.0);

impl Site<'_> {
    pub(super) fn length(&mut self, container: Value) -> Value {
        self.load(Type::I64, Field::Length, container, offset::LEN)
    }

    /// The length of a built-in container. Anything else tries the next case.
    pub(super) fn length_of_any(&mut self, container: Operand) -> Value {
        if !container.is(SIZED) {
            self.only_object(container);
            let is_sized =
                self.has_shape_between(container.value, abi::Type::List, abi::Type::Deque);
            self.only_if(is_sized);
        }
        self.length(container.value)
    }

    pub(super) fn address_of_item(&mut self, container: Value, ty: Type, index: Value) -> Value {
        let items = self.load(Type::PTR, Field::Items, container, offset::ITEMS);
        self.element(items, ty, index)
    }

    fn give_item(&mut self, sequence: Value, index: Value) {
        let address = self.address_of_item(sequence, Type::PTR, index);
        let item = self.load(Type::PTR, Field::Item, address, 0);
        let item = self.known(item, Types::ANY);
        self.give(item);
    }

    /// The position that a key selects in a container of some types.
    fn position(&mut self, container: Operand, types: Types, key: Operand) -> Value {
        self.only(container, types);
        let (mut index, len) = (self.integer(key), self.length(container.value));
        if self.as_small(key.value).is_some_and(|index| index < 0) {
            index = self.compute(Opcode::ADD, &[index, len]);
        }
        self.require_that(IntPredicate::Ult, index, len);
        index
    }

    /// A byte of a string, which must be all ASCII.
    pub(super) fn letter(&mut self, text: Value, index: Value) -> Value {
        let (len, size) =
            (self.length(text), self.load(Type::I64, Field::Header, text, offset::TEXT_SIZE));
        self.require_that(IntPredicate::Eq, len, size);
        let address = self.address_of_item(text, Type::I8, index);
        let byte = self.load(Type::I8, Field::Data, address, 0);
        self.cast(Opcode::ZEXT, byte, Type::I64)
    }

    pub(super) fn give_character(&mut self, code: Value) {
        let address = self.element(self.external("py_characters", 0), Type::PTR, code);
        let character = self.load(Type::PTR, Field::Header, address, 0);
        self.give(character);
    }

    /// Emits what is done with an array of a type code, and goes on for any other.
    fn for_code(&mut self, array: Value, code: u8, emit: impl FnOnce(&mut Self)) {
        let (found, other) =
            (self.load(Type::I8, Field::Header, array, offset::ARRAY_CODE), self.new_block(&[]));
        let is_it = self.same(found, self.table().cx().uint(Type::I8, code.into()));
        self.leave_if(is_it, false, other, &[]);
        emit(self);
        self.enter(other);
    }

    pub(super) fn get_item(&mut self, container: Operand, key: Operand) {
        if !key.may_be(Types::SMALL) {
            return;
        }
        if container.may_be(Types::SEQUENCE) {
            self.case(|site| {
                let index = site.position(container, container.likely & Types::SEQUENCE, key);
                site.give_item(container.value, index);
            });
        } else if container.may_be(Types::STR) {
            self.case(|site| {
                let index = site.position(container, Types::STR, key);
                let code = site.letter(container.value, index);
                site.give_character(code);
            });
        }
        if container.may_be(Types::ARRAY) {
            self.case(|site| {
                let (array, index) = (container.value, site.position(container, Types::ARRAY, key));
                let read = |site: &mut Self, ty| {
                    let address = site.address_of_item(array, ty, index);
                    site.load(ty, Field::Data, address, 0)
                };
                site.for_code(array, b'd', |site| {
                    let number = read(site, Type::F64);
                    site.give_float(number);
                });
                site.for_code(array, b'i', |site| {
                    let number = read(site, Type::I32);
                    let number = site.cast(Opcode::SEXT, number, Type::I64);
                    site.give_boxed(Kind::BoxInt, number);
                });
                site.give_up();
            });
        }
    }

    pub(super) fn set_item(&mut self, container: Operand, key: Operand, item: Operand) {
        if key.may_be(Types::SMALL) && container.may_be(Types::LIST) {
            self.case(|site| {
                let index = site.position(container, Types::LIST, key);
                let address = site.address_of_item(container.value, Type::PTR, index);
                site.store(item.value, Field::Item, address, 0);
                site.give(site.none());
            });
        }
        if key.may_be(Types::SMALL) && container.may_be(Types::ARRAY) && item.may_be(Types::FLOAT) {
            self.case(|site| {
                let index = site.position(container, Types::ARRAY, key);
                site.for_code(container.value, b'd', |site| {
                    let number = site.op(Kind::AsFloat, &[item.value]);
                    let is_number = site.floats_are("ord", number, site.double(0.0));
                    site.require(is_number);
                    let address = site.address_of_item(container.value, Type::F64, index);
                    site.store(number, Field::Data, address, 0);
                    site.give(site.none());
                });
                site.give_up();
            });
        }
    }

    fn stop_unless_below(&mut self, index: Value, len: Value) {
        let has_ended = self.icmp(IntPredicate::Uge, index, len);
        self.give_if(has_ended, self.singleton(Singleton::Stop));
    }

    pub(super) fn advance(&mut self, source: Operand, index: Value) {
        // An iterator is an object.
        let source = Operand { possible: source.possible & Types::OBJECTS, ..source };
        if source.may_be(Types::SEQUENCE) {
            self.case(|site| {
                site.only(source, Types::SEQUENCE);
                let len = site.length(source.value);
                site.stop_unless_below(index, len);
                site.give_item(source.value, index);
            });
        } else if source.may_be(Types::STR) {
            self.case(|site| {
                site.only(source, Types::STR);
                let len = site.length(source.value);
                site.stop_unless_below(index, len);
                let code = site.letter(source.value, index);
                site.give_character(code);
            });
        } else if source.may_be(Types::RANGE) {
            self.case(|site| {
                site.only(source, Types::RANGE);
                let [start, step, count] = [0, 16, 24].map(|bytes| {
                    let field =
                        site.load(Type::PTR, Field::Header, source.value, offset::RANGE + bytes);
                    site.op(Kind::AsInt, &[field])
                });
                site.stop_unless_below(index, count);
                let distance = site.compute(Opcode::MUL, &[index, step]);
                let number = site.compute(Opcode::ADD, &[start, distance]);
                site.give_boxed(Kind::BoxInt, number);
            });
        }
    }

    pub(super) fn unpack(&mut self, source: Operand, count: Value) {
        if source.may_be(Types::SEQUENCE) {
            self.case(|site| {
                site.only(source, Types::SEQUENCE);
                let len = site.length(source.value);
                site.require_that(IntPredicate::Eq, len, count);
                site.give(source.value);
            });
        }
    }

    pub(super) fn append(&mut self, list: Operand, item: Value) {
        if list.may_be(Types::LIST) {
            self.case(|site| {
                site.only(list, Types::LIST);
                let (len, capacity) = (
                    site.length(list.value),
                    site.load(Type::I64, Field::Header, list.value, offset::CAPACITY),
                );
                site.require_that(IntPredicate::Ult, len, capacity);
                let (address, longer) =
                    (site.address_of_item(list.value, Type::PTR, len), site.plus(len, 1));
                site.store(item, Field::Item, address, 0);
                site.store(longer, Field::Length, list.value, offset::LEN);
                site.give(site.none());
            });
        }
    }

    /// Whether a string equals a constant one, where the lengths or one character decide that.
    pub(super) fn text_equality(&mut self, op: Comparison, text: Operand, constant: Operand) {
        let is_equality = matches!(op, Comparison::Eq | Comparison::Ne);
        let Some(expected) =
            self.text_of(constant.value).filter(|_| is_equality && text.may_be(Types::STR))
        else {
            return;
        };
        let [same, different] = [Comparison::Eq, Comparison::Ne].map(|it| self.boolean(op == it));
        self.case(|site| {
            let is_itself = site.same(text.value, constant.value);
            site.give_if(is_itself, same);
            site.only(text, Types::STR);
            let size = site.load(Type::I64, Field::Header, text.value, offset::TEXT_SIZE);
            let differs = site.differ(size, site.word(expected.len()));
            site.give_if(differs, different);
            let Some(first) = expected.bytes().next() else { return site.give(same) };
            let address = site.address_of_item(text.value, Type::I8, site.word(0));
            let byte = site.load(Type::I8, Field::Data, address, 0);
            let differs = site.differ(byte, site.table().cx().uint(Type::I8, first.into()));
            site.give_if(differs, different);
            if expected.len() == 1 { site.give(same) } else { site.give_up() }
        });
    }

    pub(super) fn truth(&mut self, operand: Operand) {
        let Operand { value, likely, .. } = operand;
        if operand.is(Types::BOOL) {
            return self.case(|site| {
                let is_true = site.same(value, site.boolean(true));
                site.give_truth(is_true);
            });
        }
        if likely.meets(Types::BOOL | Types::NONE) {
            self.case(|site| {
                let singletons = [
                    (Types::BOOL, Singleton::True),
                    (Types::BOOL, Singleton::False),
                    (Types::NONE, Singleton::None),
                ];
                for (_, which) in singletons.into_iter().filter(|it| likely.meets(it.0)) {
                    let is_it = site.same(value, site.singleton(which));
                    site.give_if(is_it, site.boolean(which == Singleton::True));
                }
                site.try_next();
            });
        }
        if likely.meets(Types::SMALL) {
            self.case(|site| {
                let number = site.integer(operand);
                let is_true = site.differ(number, site.word(0));
                site.give_truth(is_true);
            });
        }
        if likely.meets(SIZED) {
            self.case(|site| {
                let len = site.length_of_any(operand);
                let is_true = site.differ(len, site.word(0));
                site.give_truth(is_true);
            });
        }
    }
}
