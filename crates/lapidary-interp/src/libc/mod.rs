//! The C library and the C++ runtime, as far as common programs use them.
//!
//! A process has all of it. A check has only the functions whose meaning passes may rely on:
//! those of the heap, of strings and of mathematics.

mod exceptions;
mod heap;
mod math;
mod print;
mod scan;
mod stdio;
mod stdlib;
mod strings;

use std::io::{BufRead, Write};

pub(crate) use exceptions::{Thrown, selector_of};
use lapidary_ir::{Int, Name, Op, Symbol, Type};
use rustc_hash::FxHashMap;

use crate::data::Data;
use crate::datum::{Datum, Scalar};
use crate::machine::{Call, Machine, Outside, Reply};
use crate::memory::{Byte, ObjectId, Origin};
use crate::stop::{Step, malformed, unsupported};

type Routine = for<'a> fn(&mut Machine<'a>, &Call<'a>) -> Step<Reply<'a>>;

/// A signature and what runs. The signature has a letter for the result and each fixed parameter:
/// `i` for an integer, `p` for a pointer, `f` for a float and `v` for none.
type Entry = (&'static str, Routine);

fn entry(signature: &'static str, routine: Routine) -> Option<Entry> {
    Some((signature, routine))
}

/// The state of the library in a process.
pub(crate) struct Process<'a> {
    pub(crate) triple: String,
    pub(crate) exit_handlers: Vec<(Datum, Data)>,
    stdin: &'a mut dyn BufRead,
    /// What `ungetc` gave back, the next to be read last.
    unread: Vec<u8>,
    stdout: &'a mut dyn Write,
    stderr: &'a mut dyn Write,
    /// The library's own objects, such as `errno`, by name.
    statics: FxHashMap<&'static str, Scalar>,
    random: stdlib::Random,
    /// For each buffer of `setjmp`: the number of frames, the call, and the height of the stack.
    jump_targets: FxHashMap<u64, (usize, Op, usize)>,
    /// The exceptions whose handlers are running, the innermost last.
    caught: Vec<Scalar>,
}

impl<'a> Process<'a> {
    pub(crate) fn new(
        triple: String,
        stdin: &'a mut dyn BufRead,
        stdout: &'a mut dyn Write,
        stderr: &'a mut dyn Write,
    ) -> Self {
        let (exit_handlers, unread, statics, jump_targets, caught) = Default::default();
        let random = stdlib::Random::new(1);
        Self {
            triple,
            exit_handlers,
            stdin,
            unread,
            stdout,
            stderr,
            statics,
            random,
            jump_targets,
            caught,
        }
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn process(&mut self) -> Step<&mut Process<'a>> {
        match &mut self.outside {
            Outside::Process(process) => Ok(process),
            Outside::Observer(_) => Err(malformed()),
        }
    }

    /// Runs a function without a body, if the library has one of that name and signature.
    pub(crate) fn call_library(
        &mut self,
        symbol: Symbol,
        call: &Call<'a>,
    ) -> Step<Option<Reply<'a>>> {
        let symbols = self.program.symbols;
        let Some(name) = symbols.name(symbol).map(|name| self.cx.text(name)) else {
            return Ok(None);
        };
        let is_process = matches!(self.outside, Outside::Process(_));
        let is_replaced = symbols[symbol].linkage.is_local()
            || (self.find_attr(&call.function_attrs(), Name::NOBUILTIN).is_some()
                && self.find_attr(&call.function_attrs(), self.cx.name("builtin")).is_none());
        if is_replaced && !is_process {
            return Ok(None);
        }
        let name = name.trim_start_matches("__isoc99_").trim_start_matches("__isoc23_");
        let mut found =
            heap::lookup(name).or_else(|| strings::lookup(name)).or_else(|| math::lookup(name));
        if is_process {
            found = found
                .or_else(|| stdio::lookup(name))
                .or_else(|| stdlib::lookup(name))
                .or_else(|| exceptions::lookup(name));
        }
        match found {
            Some((signature, routine)) if self.has_signature(call, signature) => {
                routine(self, call).map(Some)
            }
            _ => match self.call_math(name, call)? {
                Some(result) => Ok(Some(Reply::of(result))),
                None => self.call_allocator(call),
            },
        }
    }

    fn has_signature(&self, call: &Call, signature: &str) -> bool {
        let letter = |ty| match self.cx.int_width(ty) {
            Some(8..=64) => b'i',
            _ if ty == Type::PTR => b'p',
            _ if self.cx.float_kind(ty).is_some() => b'f',
            _ => b'v',
        };
        let (result, params) = signature.as_bytes().split_at(1);
        call.result_types.iter().all(|&ty| [letter(ty)] == result)
            && call
                .arg_types
                .iter()
                .take(params.len())
                .map(|&ty| letter(ty))
                .eq(params.iter().copied())
    }

    /// The reply of a function that returns an integer.
    fn answer(&self, call: &Call, number: impl Into<i128>) -> Step<Reply<'a>> {
        match call.result_type() {
            Type::VOID => Ok(Reply::NOTHING),
            ty => self.int_of(ty, number.into() as u128).map(Reply::of),
        }
    }

    pub(crate) fn null(&self) -> Datum {
        Int::new(self.pointer_bits(), 0).into()
    }

    fn byte_at(&mut self, pointer: Scalar, offset: u64) -> Step<u8> {
        self.charge(1)?;
        let byte = self.load(pointer.plus(offset), Type::I8)?;
        Ok(self.number(&byte, "a byte of a string")?.unsigned() as u8)
    }

    /// The bytes at `pointer` before the first zero, or the first `limit` of them.
    fn string(&mut self, pointer: Scalar, limit: u64) -> Step<Vec<u8>> {
        let bytes = (0..limit).map(|offset| self.byte_at(pointer, offset));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }

    fn string_arg(&mut self, call: &Call, index: usize) -> Step<Vec<u8>> {
        let pointer = self.pointer_arg(call, index)?;
        self.string(pointer, u64::MAX)
    }

    fn put_bytes(&mut self, to: Scalar, bytes: &[u8]) -> Step {
        if bytes.is_empty() {
            return Ok(());
        }
        let (id, offset) = self.locate(to, bytes.len() as u64, crate::machine::Access::Write)?;
        self.memory.write(id, offset, &bytes.iter().copied().map(Byte::of).collect::<Vec<_>>())
    }

    fn put_string(&mut self, to: Scalar, text: &[u8]) -> Step {
        self.put_bytes(to, &[text, &[0]].concat())
    }

    pub(crate) fn new_string(&mut self, text: &[u8]) -> Step<Scalar> {
        let string = self.allocate_on_heap(text.len() as u64 + 1, 1)?;
        self.put_string(string, text).map(|()| string)
    }

    /// An object of the library's own, which `make` makes when it is first asked for.
    fn library_object(
        &mut self,
        name: &'static str,
        make: impl FnOnce(&mut Self) -> Step<Scalar>,
    ) -> Step<Scalar> {
        if let Some(&known) = self.process()?.statics.get(name) {
            return Ok(known);
        }
        let object = make(self)?;
        self.process()?.statics.insert(name, object);
        Ok(object)
    }

    /// Gives its value to a variable that the module only declares.
    pub(crate) fn initialize_library_variable(&mut self, symbol: Symbol, id: ObjectId) -> Step {
        let name = self.program.symbols.display_name(symbol);
        let Some(stream) = stdio::STREAMS.into_iter().find(|&stream| stream == name) else {
            return Err(unsupported(format_args!("the external variable `{name}`")));
        };
        let file = self.library_object(stream, |machine| {
            machine.allocate(Origin::Heap, 0, 8, machine.pointer_bits())
        })?;
        self.write_value(id, 0, Type::PTR, &file.into())
    }
}
