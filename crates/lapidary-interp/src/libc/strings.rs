//! `<string.h>`.

use lapidary_ir::Int;

use super::{Entry, entry};
use crate::datum::{Datum, Doubt, Scalar};
use crate::machine::{Call, Machine, Reply};
use crate::stop::Step;

const UNLIMITED: u64 = u64::MAX;

pub(super) fn lookup(name: &str) -> Option<Entry> {
    match name {
        "memcpy" | "__memcpy_chk" => {
            entry("pppi", |machine, call| machine.copy_memory(call, false))
        }
        "memmove" | "__memmove_chk" => {
            entry("pppi", |machine, call| machine.copy_memory(call, true))
        }
        "memset" | "__memset_chk" => entry("ppii", |machine, call| {
            let (to, len) = (machine.pointer_arg(call, 0)?, machine.size_arg(call, 2)?);
            let byte = machine.int_arg(call, 1)?.resize(8);
            machine.set_bytes(to, &byte.into(), len).map(|()| Reply::of(to))
        }),
        "bzero" => entry("vpi", |machine, call| {
            let (to, len) = (machine.pointer_arg(call, 0)?, machine.size_arg(call, 1)?);
            machine.set_bytes(to, &Int::new(8, 0).into(), len).map(|()| Reply::NOTHING)
        }),
        "memcmp" | "bcmp" => {
            entry("ippi", |machine, call| machine.compare_bytes(call, false, |byte| byte))
        }
        "strcmp" | "strcoll" => {
            entry("ipp", |machine, call| machine.compare_bytes(call, true, |byte| byte))
        }
        "strncmp" => entry("ippi", |machine, call| machine.compare_bytes(call, true, |byte| byte)),
        "strcasecmp" | "strncasecmp" => entry("ipp", |machine, call| {
            machine.compare_bytes(call, true, |byte| byte.to_ascii_lowercase())
        }),
        "strlen" | "strnlen" => entry("ip", |machine, call| {
            let (string, limit) = (machine.pointer_arg(call, 0)?, machine.limit_arg(call, 1)?);
            let len = machine.string(string, limit)?.len();
            machine.answer(call, len as u64)
        }),
        "strdup" | "strndup" => entry("pp", |machine, call| {
            let (string, limit) = (machine.pointer_arg(call, 0)?, machine.limit_arg(call, 1)?);
            let text = machine.string(string, limit)?;
            machine.new_string(&text).map(Reply::of)
        }),
        "strcpy" | "__strcpy_chk" => {
            entry("ppp", |machine, call| machine.copy_string(call, 0).map(|(to, _)| Reply::of(to)))
        }
        "stpcpy" | "__stpcpy_chk" => entry("ppp", |machine, call| {
            machine.copy_string(call, 0).map(|(to, len)| Reply::of(to.plus(len)))
        }),
        "strcat" | "strncat" => entry("ppp", |machine, call| {
            let start = machine.string_arg(call, 0)?.len() as u64;
            machine.copy_string(call, start).map(|(to, _)| Reply::of(to))
        }),
        "strncpy" => entry("pppi", |machine, call| {
            let (to, from) = (machine.pointer_arg(call, 0)?, machine.pointer_arg(call, 1)?);
            let len = machine.size_arg(call, 2)?;
            let text = machine.string(from, len)?;
            machine.set_bytes(to, &Int::new(8, 0).into(), len)?;
            machine.put_bytes(to, &text).map(|()| Reply::of(to))
        }),
        "memchr" => entry("ppii", |machine, call| {
            let (start, wanted) =
                (machine.pointer_arg(call, 0)?, machine.int_arg(call, 1)?.unsigned() as u8);
            for offset in 0..machine.size_arg(call, 2)? {
                if machine.byte_at(start, offset)? == wanted {
                    return Ok(Reply::of(start.plus(offset)));
                }
            }
            Ok(Reply::of(machine.null()))
        }),
        "strchr" => entry("ppi", |machine, call| {
            let wanted = machine.int_arg(call, 1)?.unsigned() as u8;
            machine.search(call, |text| text.iter().chain(&[0]).position(|&byte| byte == wanted))
        }),
        "strrchr" => entry("ppi", |machine, call| {
            let wanted = machine.int_arg(call, 1)?.unsigned() as u8;
            machine
                .search(call, |text| [text, &[0]].concat().iter().rposition(|&byte| byte == wanted))
        }),
        "strstr" => entry("ppp", |machine, call| {
            let wanted = machine.string_arg(call, 1)?;
            machine
                .search(call, |text| (0..=text.len()).find(|&at| text[at..].starts_with(&wanted)))
        }),
        "strpbrk" => entry("ppp", |machine, call| {
            let wanted = machine.string_arg(call, 1)?;
            machine.search(call, |text| text.iter().position(|byte| wanted.contains(byte)))
        }),
        "strspn" => entry("ipp", |machine, call| machine.span(call, true)),
        "strcspn" => entry("ipp", |machine, call| machine.span(call, false)),
        _ => None,
    }
}

impl<'a> Machine<'a> {
    /// The count that the bounded variant of a function takes last.
    fn limit_arg(&mut self, call: &Call, index: usize) -> Step<u64> {
        if index < call.args.len() { self.size_arg(call, index) } else { Ok(UNLIMITED) }
    }

    fn copy_memory(&mut self, call: &Call, may_overlap: bool) -> Step<Reply<'a>> {
        let (to, from) = (self.pointer_arg(call, 0)?, self.pointer_arg(call, 1)?);
        let len = self.size_arg(call, 2)?;
        self.copy_bytes(to, from, len, may_overlap).map(|()| Reply::of(to))
    }

    /// Copies a string to `start` bytes after the first argument. Gives that and the length.
    fn copy_string(&mut self, call: &Call, start: u64) -> Step<(Scalar, u64)> {
        let (to, from) = (self.pointer_arg(call, 0)?, self.pointer_arg(call, 1)?);
        let limit = self.limit_arg(call, 2)?;
        let text = self.string(from, limit)?;
        self.unsure |= to.object == from.object;
        self.put_string(to.plus(start), &text).map(|()| (to, text.len() as u64))
    }

    fn compare_bytes(
        &mut self,
        call: &Call,
        ends_at_zero: bool,
        fold: fn(u8) -> u8,
    ) -> Step<Reply<'a>> {
        let (a, b, limit) =
            (self.pointer_arg(call, 0)?, self.pointer_arg(call, 1)?, self.limit_arg(call, 2)?);
        if !ends_at_zero && limit > 0 {
            self.locate(a, limit, crate::machine::Access::Read)?;
            self.locate(b, limit, crate::machine::Access::Read)?;
        }
        for offset in 0..limit {
            let (left, right) = (fold(self.byte_at(a, offset)?), fold(self.byte_at(b, offset)?));
            if left != right {
                // The lowest bit stays closed, to say that the result is not zero.
                let width = self.scalar_width(call.result_type()).unwrap_or(32);
                let sign = Scalar::from(Int::from_signed(width, if left < right { -1 } else { 1 }));
                let open = Int::signed_max(width).unsigned() - 1;
                return Ok(Reply::of(Datum::from(sign.opened(open, Doubt::ANY_MAGNITUDE))));
            }
            if ends_at_zero && left == 0 {
                break;
            }
        }
        self.answer(call, 0)
    }

    fn search(
        &mut self,
        call: &Call,
        find: impl FnOnce(&[u8]) -> Option<usize>,
    ) -> Step<Reply<'a>> {
        let (start, text) = (self.pointer_arg(call, 0)?, self.string_arg(call, 0)?);
        Ok(Reply::of(find(&text).map_or(self.null(), |at| start.plus(at as u64).into())))
    }

    fn span(&mut self, call: &Call, of_members: bool) -> Step<Reply<'a>> {
        let (text, set) = (self.string_arg(call, 0)?, self.string_arg(call, 1)?);
        self.answer(
            call,
            text.iter().take_while(|byte| set.contains(byte) == of_members).count() as u64,
        )
    }
}
