//! Attributes and methods, through the inline caches in shapes, and calls of functions.

use lapidary_ir::{IntPredicate, Type, Value};
use lapidary_py_runtime::abi::{MAX_DIRECT, offset};

use super::{Operand, Site};
use crate::emit::{Emit, Field};
use crate::objects::Objects;
use crate::types::Types;

impl Site<'_> {
    /// Adds the case of a cache that is filled. It is given that cache's address and first word.
    fn cached(
        &mut self,
        object: Operand,
        cache: Value,
        first: Type,
        emit: impl FnOnce(&mut Self, Value, Value),
    ) {
        let cx = self.table().cx();
        let (zero, bytes) = (cx.zero(first), cx.as_u64(cache).unwrap_or(0) as usize);
        if bytes != 0 && object.may_be(Types::OBJECTS) {
            self.case(|site| {
                site.only_object(object);
                let shape = site.load(Type::PTR, Field::Shape, object.value, 0);
                let cache = site.element(shape, Type::I8, site.word(bytes));
                let first = site.load(first, Field::Cache, cache, 0);
                site.require_that(IntPredicate::Ne, first, zero);
                emit(site, cache, first);
            });
        }
    }

    pub(super) fn get_attribute(&mut self, object: Operand, cache: Value) {
        self.cached(object, cache, Type::I64, |site, _, bytes| {
            let address = site.element(object.value, Type::I8, bytes);
            let value = site.load(Type::PTR, Field::Attribute, address, 0);
            // One of `__slots__` may be unset.
            site.require_that(IntPredicate::Ne, value, site.null());
            site.give(value);
        });
    }

    pub(super) fn set_attribute(&mut self, object: Operand, value: Value, cache: Value) {
        self.cached(object, cache, Type::I64, |site, cache, bytes| {
            let (address, shape) = (
                site.element(object.value, Type::I8, bytes),
                site.load(Type::PTR, Field::Cache, cache, 8),
            );
            site.store(value, Field::Attribute, address, 0);
            site.store(shape, Field::Shape, object.value, 0);
            site.give(site.none());
        });
    }

    pub(super) fn find_method(&mut self, object: Operand, cache: Value) {
        self.cached(object, cache, Type::PTR, |site, cache, _| site.give(cache));
    }

    pub(super) fn call_function(&mut self, callee: Operand, args: &[Operand]) {
        if callee.may_be(Types::FUNCTION) && args.len() <= MAX_DIRECT {
            self.case(|site| {
                site.only(callee, Types::FUNCTION);
                let arity = site.load(Type::I64, Field::Header, callee.value, offset::ARITY);
                site.require_that(IntPredicate::Eq, arity, site.word(args.len()));
                let entry = site.load(Type::PTR, Field::Header, callee.value, offset::ENTRY);
                let all: Vec<_> = [callee].iter().chain(args).map(|it| it.value).collect();
                let result = site.call(Type::PTR, entry, &all);
                site.give(result);
            });
        }
    }
}
