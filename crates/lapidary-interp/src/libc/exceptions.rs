//! Exceptions, in the Itanium ABI, and the guards of local statics.

use lapidary_ir::{Body, Constant, Flags, Int, Op, Type, TypeData};

use super::{Entry, entry};
use crate::datum::{Datum, Doubt, Scalar};
use crate::machine::{Machine, Reply};
use crate::memory::Origin;
use crate::stop::{Step, Stop, malformed, undefined};

/// How many classes are looked at for a base that a handler names.
const MAX_BASES: usize = 1 << 10;

/// What is known of an exception besides its address.
#[derive(Clone)]
pub(crate) struct Thrown {
    pub(crate) type_info: Scalar,
    destructor: Option<Scalar>,
    /// Where the base class that was last matched lies in it.
    base_offset: u64,
    /// How many handlers hold it, and one more while it is in flight.
    holders: u32,
}

impl Thrown {
    pub(crate) fn of_type(type_info: Scalar) -> Self {
        Self { type_info, destructor: None, base_offset: 0, holders: 1 }
    }
}

/// The number by which a `landingpad` says that the clause for this type matched.
pub(crate) fn selector_of(type_info: Scalar) -> u128 {
    type_info.object.map_or(1, |object| object.index() as u128 + 2)
}

pub(super) fn lookup(name: &str) -> Option<Entry> {
    match name {
        "__cxa_allocate_exception" => super::heap::lookup("malloc"),
        "__cxa_free_exception" => super::heap::lookup("free"),
        "__cxa_throw" => entry("vppp", |machine, call| {
            let (object, type_info) =
                (machine.pointer_arg(call, 0)?, machine.pointer_arg(call, 1)?);
            let destructor =
                Some(machine.pointer_arg(call, 2)?).filter(|function| function.address() != 0);
            machine
                .thrown
                .insert(object.address(), Thrown { destructor, ..Thrown::of_type(type_info) });
            Ok(Reply::Throw(object.into()))
        }),
        "__cxa_rethrow" => entry("v", |machine, _| {
            let object = machine.process()?.caught.last().copied();
            let object =
                object.ok_or_else(|| Stop::Abort("there is no exception to throw again".into()))?;
            machine.record_of(object)?.holders += 1;
            Ok(Reply::Throw(object.into()))
        }),
        "__cxa_begin_catch" => entry("pp", |machine, call| {
            let object = machine.pointer_arg(call, 0)?;
            machine.process()?.caught.push(object);
            machine.caught_value(object).map(Reply::of)
        }),
        "__cxa_get_exception_ptr" => entry("pp", |machine, call| {
            machine
                .pointer_arg(call, 0)
                .and_then(|object| machine.caught_value(object))
                .map(Reply::of)
        }),
        "__cxa_end_catch" => entry("v", |machine, _| {
            let object = machine
                .process()?
                .caught
                .pop()
                .ok_or_else(|| undefined("no handler is running"))?;
            let record = machine.record_of(object)?;
            record.holders = record.holders.saturating_sub(1);
            if record.holders > 0 {
                return Ok(Reply::NOTHING);
            }
            let destructor =
                machine.thrown.remove(&object.address()).and_then(|record| record.destructor);
            let free =
                move |machine: &mut Machine, _| machine.free(object).map(|()| Reply::NOTHING);
            match destructor {
                Some(function) => Ok(Reply::Callback(
                    function.into(),
                    [object.into()].into_iter().collect(),
                    Box::new(free),
                )),
                None => free(machine, Default::default()),
            }
        }),
        "_ZSt9terminatev" | "__cxa_pure_virtual" => {
            entry("v", |_, _| Err(Stop::Abort("`std::terminate` was called".into())))
        }
        "_ZNSt9exceptionD2Ev" | "__cxa_guard_abort" => entry("vp", |_, _| Ok(Reply::NOTHING)),
        "__cxa_guard_acquire" => entry("ip", |machine, call| {
            let is_done =
                machine.pointer_arg(call, 0).and_then(|guard| machine.byte_at(guard, 0))?;
            machine.answer(call, is_done == 0)
        }),
        "__cxa_guard_release" => entry("vp", |machine, call| {
            machine
                .pointer_arg(call, 0)
                .and_then(|guard| machine.put_bytes(guard, &[1]))
                .map(|()| Reply::NOTHING)
        }),
        _ => None,
    }
}

impl Machine<'_> {
    fn record_of(&mut self, object: Scalar) -> Step<&mut Thrown> {
        self.thrown
            .get_mut(&object.address())
            .ok_or_else(|| undefined("an exception that was not thrown"))
    }

    /// What a handler is given: a thrown pointer itself, or the address of any other object.
    fn caught_value(&mut self, object: Scalar) -> Step<Datum> {
        let Thrown { type_info, base_offset, .. } = *self.record_of(object)?;
        let name =
            self.symbol_at(type_info).map(|symbol| self.program.symbols.display_name(symbol));
        match name.is_some_and(|name| name.starts_with("_ZTIP")) {
            true => self.load(object, Type::PTR),
            false => Ok(object.plus(base_offset).into()),
        }
    }

    pub(crate) fn symbol_at(&self, pointer: Scalar) -> Option<lapidary_ir::Symbol> {
        match self.extent(pointer.object?)?.origin {
            Origin::Global(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Where the class `wanted` lies in the class `thrown`, if it is that or a plain public base.
    fn offset_of_base(&self, thrown: Scalar, wanted: Scalar) -> Option<u64> {
        if thrown.address() == wanted.address() {
            return Some(0);
        }
        let (cx, wanted) = (self.cx, self.symbol_at(wanted)?);
        let mut pending = vec![(self.symbol_at(thrown)?, 0u64)];
        for _ in 0..MAX_BASES {
            let (class, offset) = pending.pop()?;
            if class == wanted {
                return Some(offset);
            }
            let description =
                self.program.symbols[class].as_variable().and_then(|variable| variable.initializer);
            match description
                .and_then(|value| cx.as_constant(value))
                .map_or(&[][..], Constant::parts)
            {
                &[_, _, base] => pending.extend(cx.as_symbol(base).map(|base| (base, offset))),
                [_, _, _, _, bases @ ..] => {
                    pending.extend(bases.chunks_exact(2).filter_map(|pair| {
                        let place = cx.as_u64(pair[1]).filter(|flags| flags & 3 == 2)? >> 8;
                        Some((cx.as_symbol(pair[0])?, offset.checked_add(place)?))
                    }))
                }
                _ => {}
            }
        }
        None
    }

    /// What a `landingpad` gives for an exception, unless it lets it pass.
    pub(crate) fn receive_exception(
        &mut self,
        body: &Body,
        pad: Op,
        exception: &Datum,
    ) -> Step<Option<Datum>> {
        let object = exception.lanes().first().cloned().unwrap_or(Datum::Poison);
        let address = if let Datum::Scalar(object) = object { object.address() } else { 0 };
        let thrown = self.thrown.get(&address).map(|record| record.type_info);
        self.unsure |= thrown.is_none();
        let thrown = thrown.unwrap_or(Int::new(64, 0).into());
        let number = |selector| Scalar::from(Int::new(32, selector));
        let mut selector = None;
        for &clause in body.operands(pad) {
            let is_filter = matches!(self.cx.type_data(body.ty(clause)), TypeData::Array { .. });
            let mut matched = None;
            for listed in self.value(clause)?.lanes() {
                let listed = self.demand(listed, "a clause")?;
                let offset = if listed.address() == 0 {
                    Some(0)
                } else {
                    self.offset_of_base(thrown, listed)
                };
                matched = matched.or(offset.map(|offset| (listed, offset)));
            }
            selector = match matched {
                None if is_filter => Some(number(u128::MAX)),
                Some((listed, offset)) if !is_filter => {
                    self.thrown.entry(address).and_modify(|record| record.base_offset = offset);
                    Some(number(selector_of(listed)))
                }
                _ => continue,
            };
            break;
        }
        // Once this function is inlined, the number is that of its caller's clause.
        let for_cleanup = number(0).opened(u128::MAX, Doubt::empty());
        let Some(selector) =
            selector.or(body.flags(pad).contains(Flags::CLEANUP).then_some(for_cleanup))
        else {
            return Ok(None);
        };
        match self.cx.struct_type(body.result_type(pad)) {
            Some(pair) if *pair.fields == [Type::PTR, Type::I32] => {
                Ok(Some([object, selector.into()].into_iter().collect()))
            }
            _ => Err(malformed()),
        }
    }
}
