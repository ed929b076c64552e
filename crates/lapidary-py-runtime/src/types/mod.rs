//! The built-in classes.

pub mod descriptors;
pub mod dict;
pub mod float;
pub mod function;
pub mod generator;
pub mod generic;
pub mod int;
pub mod iterators;
pub mod list;
pub mod object;
pub mod range;
pub mod set;
pub mod slice;
pub mod sort;
pub mod tuple;
pub mod views;

use crate::modules::{self, array, deque, functools, io, itertools, operator, random};
use crate::prelude::*;
use crate::protocols::SIZED;
use crate::text::{bytes, methods, unicode};
use crate::{exception, iteration, traceback};

/// The size of a class's instances, if others may derive from it, and its methods.
pub fn definition(ty: Type) -> (usize, &'static [Methods]) {
    const TEXT: usize = size_of::<Text>();
    const SET: usize = size_of::<set::Set>();
    match ty {
        Type::Object => (8, &[object::OBJECT, object::COMPARISONS]),
        Type::Type => (0, &[object::TYPE, generic::OPERATORS]),
        Type::Alias => (0, &[generic::SHARED, generic::OPERATORS, generic::ALIAS]),
        Type::Union => (0, &[generic::SHARED, generic::OPERATORS, generic::UNION]),
        Type::Partial => (size_of::<functools::Partial>(), &[functools::PARTIAL]),
        Type::Memo => (size_of::<functools::Memo>(), &[functools::MEMO]),
        Type::ItemGetter | Type::AttrGetter => (0, &[operator::ACCESSOR, operator::GETTER]),
        Type::MethodCaller => (0, &[operator::ACCESSOR, operator::CALLER]),
        Type::None => (0, &[object::NONE_TYPE]),
        Type::NotImplemented => (0, &[&[("__repr__", |_| ok("NotImplemented"))]]),
        Type::Ellipsis => (0, &[&[("__repr__", |_| ok("Ellipsis"))]]),
        Type::Int => (size_of::<int::Long>(), int::METHODS),
        Type::Bool => (0, int::BOOL),
        Type::Float => (16, float::METHODS),
        Type::List => (size_of::<List>(), &[SIZED, list::SHARED, list::ORDER, list::METHODS]),
        Type::Tuple => {
            (size_of::<tuple::Tuple>(), &[SIZED, list::SHARED, list::ORDER, tuple::METHODS])
        }
        Type::Str => {
            (TEXT, &[SIZED, methods::SHARED, methods::ORDER, unicode::SHARED, unicode::STR])
        }
        Type::Bytes => {
            (TEXT, &[SIZED, methods::SHARED, methods::ORDER, unicode::SHARED, bytes::BYTES])
        }
        Type::ByteArray => (
            TEXT,
            &[
                SIZED,
                methods::SHARED,
                methods::ORDER,
                unicode::SHARED,
                bytes::BYTES,
                bytes::MUTABLE,
            ],
        ),
        Type::Dict => (size_of::<Dict>(), &[SIZED, dict::METHODS]),
        Type::Set => (SET, &[SIZED, set::SHARED, set::ORDER, set::OPERATORS, set::MUTABLE]),
        Type::FrozenSet => (SET, &[SIZED, set::SHARED, set::ORDER, set::OPERATORS]),
        Type::Keys | Type::Items => {
            (0, &[views::SHARED, views::ORDER, views::OPERATORS, views::SET])
        }
        Type::Values => (0, &[views::SHARED]),
        Type::MappingProxy => (0, &[views::PROXY]),
        Type::Range => (0, &[range::METHODS]),
        Type::Slice => (0, &[slice::METHODS, slice::ORDER]),
        Type::Property => (size_of::<descriptors::Property>(), &[descriptors::PROPERTY]),
        Type::ClassMethod | Type::StaticMethod => (16, &[descriptors::WRAPPER]),
        Type::Super => (0, &[descriptors::SUPER]),
        Type::Getter => (0, &[descriptors::GETTER]),
        Type::Member => (0, &[descriptors::MEMBER]),
        Type::Method => (0, &[descriptors::METHOD]),
        Type::Native => (0, &[descriptors::NATIVE]),
        Type::Function => (std::mem::offset_of!(function::Function, dict), &[function::METHODS]),
        Type::Generator => (0, &[generator::METHODS]),
        Type::Traceback => (0, &[traceback::METHODS]),
        Type::Module => (0, &[modules::METHODS]),
        Type::Array => (0, &[SIZED, array::METHODS, array::ORDER]),
        Type::Deque => (size_of::<deque::Deque>(), &[SIZED, deque::METHODS, deque::ORDER]),
        Type::File => (size_of::<io::Stream>(), &[io::SHARED, io::FILE]),
        Type::StringIo | Type::BytesIo => (size_of::<io::Stream>(), &[io::SHARED, io::IN_MEMORY]),
        Type::Random => (size_of::<random::Twister>(), &[random::METHODS]),
        Type::BaseException => (size_of::<exception::Exception>(), &[exception::METHODS]),
        _ if ty.shape().kind == Type::BaseException => (0, exception::methods_of(ty)),
        _ => {
            let own = iterators::methods_of(ty).unwrap_or_else(|| itertools::methods_of(ty));
            (0, vec![iteration::METHODS, own].leak())
        }
    }
}

pub fn can_be_base(layout: crate::abi::Type) -> bool {
    use crate::abi::Type::*;
    matches!(layout, Object | Int | Float | List | Tuple | Str | Bytes | Dict | Set | FrozenSet)
        || matches!(layout, ByteArray | Deque | StringIo | BytesIo | Random | BaseException)
        || matches!(layout, Property | Partial)
}

/// Whether CPython's class has an attribute that ours does not.
pub fn lacks(ty: Type, name: &str) -> bool {
    let names = match ty {
        Type::Object => {
            "__annotations__ __reduce__ __reduce_ex__ __sizeof__ __getstate__ __subclasshook__"
        }
        Type::Function => "__code__ __globals__ __closure__ __annotations__ __builtins__",
        Type::Generator => "gi_frame gi_code gi_suspended gi_yieldfrom",
        Type::Type => "__annotations__ __basicsize__ __flags__",
        Type::Array => "buffer_info byteswap fromfile tofile fromunicode tounicode",
        Type::File => "detach newlines line_buffering peek raw read1 readinto",
        Type::BytesIo => "getbuffer read1 readinto",
        Type::Keys | Type::Values | Type::Items => "mapping",
        Type::AttributeError => "obj",
        Type::Native => "__doc__ __module__ __self__",
        Type::Member => "__doc__",

        Type::StringIo => "detach encoding errors fileno line_buffering newlines",
        _ if ty.shape().kind == Type::Iterator => "__length_hint__ __setstate__",
        _ => "",
    };
    names.split(' ').any(|it| it == name)
}
