//! `<stdlib.h>`, `<ctype.h>` and `<setjmp.h>`. The clock stands still and the environment is empty.

use std::collections::VecDeque;

use lapidary_ir::{Int, Type};

use super::scan::{is_space, take_float, take_integer};
use super::{Entry, entry};
use crate::data::Data;
use crate::datum::{Datum, Scalar};
use crate::machine::{Access, Call, Machine, Reply};
use crate::stop::{Step, Stop, malformed, undefined};

/// The additive generator behind glibc's `rand`, so that programs print what they do there.
pub(super) struct Random(VecDeque<u32>);

impl Random {
    pub(super) fn new(seed: u32) -> Self {
        let next = |&last: &i64| Some((last * 16807).rem_euclid(i32::MAX.into()));
        let start = std::iter::successors(Some((seed.max(1) as i32).into()), next);
        let mut random = Self(start.take(31).map(|word| word as u32).collect());
        random.0.rotate_left(3);
        (0..310).for_each(|_| _ = random.next());
        random
    }

    fn next(&mut self) -> u32 {
        self.0[0] = self.0[0].wrapping_add(self.0[28]);
        self.0.rotate_left(1);
        self.0[30] >> 1
    }
}

type Class = (&'static str, fn(&u8) -> bool);

/// The classes of characters, in the order of their bits in glibc's table.
const CLASSES: [Class; 12] = [
    ("isupper", u8::is_ascii_uppercase),
    ("islower", u8::is_ascii_lowercase),
    ("isalpha", u8::is_ascii_alphabetic),
    ("isdigit", u8::is_ascii_digit),
    ("isxdigit", u8::is_ascii_hexdigit),
    ("isspace", is_space),
    ("isprint", |byte| matches!(byte, b' '..=b'~')),
    ("isgraph", u8::is_ascii_graphic),
    ("isblank", |byte| matches!(byte, b' ' | b'\t')),
    ("iscntrl", u8::is_ascii_control),
    ("ispunct", u8::is_ascii_punctuation),
    ("isalnum", u8::is_ascii_alphanumeric),
];

fn lower(code: i128) -> i128 {
    u8::try_from(code).map_or(code, |byte| byte.to_ascii_lowercase().into())
}

fn upper(code: i128) -> i128 {
    u8::try_from(code).map_or(code, |byte| byte.to_ascii_uppercase().into())
}

fn class_bits(code: i128) -> i128 {
    let holds = |class: &Class| u8::try_from(code).is_ok_and(|byte| class.1(&byte));
    CLASSES
        .iter()
        .rev()
        .fold(0u16, |bits, class| bits << 1 | u16::from(holds(class)))
        .swap_bytes()
        .into()
}

pub(super) fn lookup(name: &str) -> Option<Entry> {
    match name {
        "exit" => {
            entry("vi", |machine, call| Err(Stop::Exit(machine.int_arg(call, 0)?.signed() as i32)))
        }
        "_exit" | "_Exit" | "quick_exit" => entry("vi", |machine, call| {
            machine.process()?.exit_handlers.clear();
            Err(Stop::Exit(machine.int_arg(call, 0)?.signed() as i32))
        }),
        "abort" => entry("v", |_, _| Err(Stop::Abort("`abort` was called".into()))),
        "__assert_fail" => entry("vp", |machine, call| {
            let condition = machine.string_arg(call, 0)?;
            Err(Stop::Abort(format!(
                "the assertion `{}` failed",
                String::from_utf8_lossy(&condition)
            )))
        }),
        "atexit" | "__cxa_atexit" => entry("ip", |machine, call| {
            let handler =
                (call.args[0].clone(), call.args.iter().skip(1).take(1).cloned().collect());
            machine.process()?.exit_handlers.push(handler);
            machine.answer(call, 0)
        }),
        "getenv" => entry("pp", |machine, _| Ok(Reply::of(machine.null()))),
        "clock" => entry("i", |machine, call| machine.answer(call, 0)),
        "time" => entry("ip", |machine, call| {
            let place = machine.pointer_arg(call, 0)?;
            if place.address() != 0 {
                machine.put_bytes(place, &vec![0; machine.pointer_bits() as usize / 8])?;
            }
            machine.answer(call, 0)
        }),
        "srand" | "srandom" => entry("vi", |machine, call| {
            machine.process()?.random = Random::new(machine.int_arg(call, 0)?.unsigned() as u32);
            Ok(Reply::NOTHING)
        }),
        "rand" | "random" => entry("i", |machine, call| {
            let number = machine.process()?.random.next();
            machine.answer(call, number)
        }),
        "__errno_location" => entry("p", |machine, _| machine.errno().map(Reply::of)),
        "atoi" | "atol" | "atoll" | "strtol" | "strtoll" => {
            entry("ip", |machine, call| machine.parse_integer(call, true))
        }
        "strtoul" | "strtoull" => entry("ip", |machine, call| machine.parse_integer(call, false)),
        "atof" | "strtod" | "strtof" => entry("fp", |machine, call| {
            let number = machine.parse(call, |text| take_float(text, call.result_type()))?;
            machine.float_of(call.result_type(), number).map(Reply::of)
        }),
        "tolower" => entry("ii", |machine, call| {
            machine.int_arg(call, 0).and_then(|code| machine.answer(call, lower(code.signed())))
        }),
        "toupper" => entry("ii", |machine, call| {
            machine.int_arg(call, 0).and_then(|code| machine.answer(call, upper(code.signed())))
        }),
        "__ctype_b_loc" => {
            entry("p", |machine, _| machine.character_table("classes", Type::I16, class_bits))
        }
        "__ctype_tolower_loc" => {
            entry("p", |machine, _| machine.character_table("lower", Type::I32, lower))
        }
        "__ctype_toupper_loc" => {
            entry("p", |machine, _| machine.character_table("upper", Type::I32, upper))
        }
        _ if CLASSES.iter().any(|class| class.0 == name) => entry("ii", |machine, call| {
            let name = machine.program.symbols.display_name(call.function.ok_or_else(malformed)?.0);
            let byte = u8::try_from(machine.int_arg(call, 0)?.signed());
            machine.answer(
                call,
                CLASSES
                    .iter()
                    .any(|class| class.0 == name && byte.is_ok_and(|byte| class.1(&byte))),
            )
        }),
        "qsort" => entry("vpiip", |machine, call| {
            let (array, compare) = (machine.array_args(call, 0)?, call.args[3].clone());
            let order = (0..array.count).collect();
            Sort { array, compare, order, merged: Vec::new(), run: 1, taken: [0; 2] }.go_on(machine)
        }),
        "bsearch" => entry("pppiip", |machine, call| {
            let array = machine.array_args(call, 1)?;
            Ok(search(machine, array, call.args[0].clone(), call.args[4].clone()))
        }),
        "setjmp" | "_setjmp" | "__sigsetjmp" => entry("ip", |machine, call| {
            let buffer = machine.pointer_arg(call, 0)?.address();
            let target = (machine.frames.len(), machine.frame()?.op, machine.stack.len());
            machine.process()?.jump_targets.insert(buffer, target);
            machine.answer(call, 0)
        }),
        "longjmp" | "_longjmp" | "siglongjmp" => {
            entry("vpi", |machine, call| machine.jump_back(call))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Array {
    start: Scalar,
    count: u64,
    size: u64,
}

impl Array {
    fn at(self, index: u64) -> Scalar {
        self.start.plus(index * self.size)
    }
}

fn sign_of(machine: &mut Machine, results: &Data) -> Step<i128> {
    Ok(machine
        .number(results.first().ok_or_else(malformed)?, "the result of a comparison")?
        .signed())
}

fn search<'a>(machine: &Machine, array: Array, key: Datum, compare: Datum) -> Reply<'a> {
    if array.count == 0 {
        return Reply::of(machine.null());
    }
    let middle = array.count / 2;
    let args = [key.clone(), array.at(middle).into()].into_iter().collect();
    let callee = compare.clone();
    let then = move |machine: &mut Machine<'a>, results: Data| {
        let rest = match sign_of(machine, &results)? {
            0 => return Ok(Reply::of(array.at(middle))),
            ..0 => Array { count: middle, ..array },
            1.. => Array { start: array.at(middle + 1), count: array.count - middle - 1, ..array },
        };
        Ok(search(machine, rest, key, compare))
    };
    Reply::Callback(callee, args, Box::new(then))
}

/// A merge sort that stops for each comparison.
struct Sort {
    array: Array,
    compare: Datum,
    /// The elements, in sorted runs of `run`.
    order: Vec<u64>,
    run: usize,
    /// The start of the next order, and how many it has taken of the two runs being merged.
    merged: Vec<u64>,
    taken: [usize; 2],
}

impl Sort {
    fn go_on<'a>(mut self, machine: &mut Machine<'a>) -> Step<Reply<'a>> {
        while self.run < self.order.len() {
            let start = self.merged.len() - self.taken[0] - self.taken[1];
            let mut runs = self.order[start..].chunks(self.run);
            let [left, right] = self.taken.map(|taken| &runs.next().unwrap_or_default()[taken..]);
            if let (Some(&a), Some(&b)) = (left.first(), right.first()) {
                let (callee, args) =
                    (self.compare.clone(), [a, b].map(|index| self.array.at(index).into()));
                let then = move |machine: &mut Machine<'a>, results: Data| {
                    let side = usize::from(sign_of(machine, &results)? > 0);
                    self.merged.push([a, b][side]);
                    self.taken[side] += 1;
                    self.go_on(machine)
                };
                return Ok(Reply::Callback(callee, args.into(), Box::new(then)));
            }
            self.merged.extend(left.iter().chain(right));
            self.taken = [0; 2];
            if self.merged.len() == self.order.len() {
                (self.order, self.run) = (std::mem::take(&mut self.merged), self.run * 2);
            }
        }
        let Array { start, count, size } = self.array;
        let copy = Array { start: machine.allocate_on_heap(count * size, 1)?, ..self.array };
        machine.copy_bytes(copy.start, start, count * size, false)?;
        for (to, from) in (0..).zip(self.order) {
            machine.copy_bytes(self.array.at(to), copy.at(from), size, false)?;
        }
        machine.free(copy.start).map(|()| Reply::NOTHING)
    }
}

impl<'a> Machine<'a> {
    fn array_args(&mut self, call: &Call, first: usize) -> Step<Array> {
        let (start, size) = (self.pointer_arg(call, first)?, self.size_arg(call, first + 2)?);
        let count = if size == 0 { 0 } else { self.size_arg(call, first + 1)? };
        if count > 0 {
            self.locate(start, count.saturating_mul(size), Access::Read)?;
        }
        if count > u32::MAX.into() {
            Err(crate::stop::unsupported("so long an array"))
        } else {
            Ok(Array { start, count, size })
        }
    }

    fn errno(&mut self) -> Step<Scalar> {
        self.library_object("errno", |machine| machine.new_string(&[0; 3]))
    }

    /// Reads a number from the first argument, and stores where it ends through any second.
    fn parse<N: Default>(
        &mut self,
        call: &Call,
        take: impl FnOnce(&mut &[u8]) -> Option<N>,
    ) -> Step<N> {
        let (start, text) = (self.pointer_arg(call, 0)?, self.string_arg(call, 0)?);
        let mut rest = &text[..];
        let number = take(&mut rest).unwrap_or_default();
        if call.args.len() > 1 && self.pointer_arg(call, 1)?.address() != 0 {
            let place = self.pointer_arg(call, 1)?;
            self.store(place, Type::PTR, &start.plus((text.len() - rest.len()) as u64).into())?;
        }
        Ok(number)
    }

    fn parse_integer(&mut self, call: &Call, signed: bool) -> Step<Reply<'a>> {
        const ERANGE: u128 = 34;
        let base = if call.args.len() > 2 { self.int_arg(call, 2)?.unsigned() as u32 } else { 10 };
        let number = self.parse(call, |text| take_integer(text, base))?;
        let limit =
            1i128 << (self.scalar_width(call.result_type()).unwrap_or(64) - u32::from(signed));
        let clamped =
            if signed || number > -limit { number.clamp(-limit, limit - 1) } else { limit - 1 };
        if clamped != number {
            let errno = self.errno()?;
            self.store(errno, Type::I32, &Int::new(32, ERANGE).into())?;
        }
        self.answer(call, clamped)
    }

    /// A pointer to a pointer into a table that has an entry for each signed or unsigned `char`.
    fn character_table(
        &mut self,
        name: &'static str,
        ty: Type,
        entry: fn(i128) -> i128,
    ) -> Step<Reply<'a>> {
        let make = |machine: &mut Self| {
            let size = machine.layout(ty)?.size;
            let (table, holder) =
                (machine.allocate_on_heap(384 * size, 1)?, machine.allocate_on_heap(16, 1)?);
            for (position, code) in (0..).zip(-128..256) {
                machine.store(
                    table.plus(position * size),
                    ty,
                    &machine.int_of(ty, entry(code) as u128)?,
                )?;
            }
            machine.store(holder, Type::PTR, &table.plus(128 * size).into()).map(|()| holder)
        };
        self.library_object(name, make).map(Reply::of)
    }

    fn jump_back(&mut self, call: &Call) -> Step<Reply<'a>> {
        let (buffer, value) = (self.pointer_arg(call, 0)?.address(), self.int_arg(call, 1)?);
        let target = self.process()?.jump_targets.get(&buffer).copied();
        let is_running = |&(depth, op, _): &(usize, lapidary_ir::Op, usize)| {
            let body = self.frames.get(depth - 1).map(|frame| frame.body);
            body.is_some_and(|body| {
                lapidary_ir::Handle::index(op) < body.op_capacity()
                    && body.is_live(op)
                    && body.result_type(op) == Type::I32
            })
        };
        let (depth, op, height) = target
            .filter(is_running)
            .ok_or_else(|| undefined("a longjmp to a function that is not running"))?;
        while self.frames.len() > depth {
            self.pop_frame();
        }
        self.abandon_callbacks(depth);
        self.shrink_stack(height);
        self.frame()?.op = op;
        Ok(Reply::of(Int::new(32, value.unsigned().max(1))))
    }
}
