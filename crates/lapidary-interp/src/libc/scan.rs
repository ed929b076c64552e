//! Reading numbers from text: `strtol`, `strtod` and the formats of `scanf`.

use lapidary_ir::{Int, Type};

use super::print::{Source, take, take_number};
use crate::machine::Machine;
use crate::stop::{Step, unsupported};

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Takes an integer off the front of `text`. Base 0 means that its prefix decides.
pub(super) fn take_integer(text: &mut &[u8], base: u32) -> Option<i128> {
    let mut rest = *text;
    take(&mut rest, is_space);
    let is_negative = rest.starts_with(b"-");
    rest = rest.strip_prefix(b"-").or(rest.strip_prefix(b"+")).unwrap_or(rest);
    let base = match (base, rest) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => {
            rest = &rest[2..];
            16
        }
        (0, [b'0', ..]) => 8,
        (0, _) => 10,
        (2..=36, _) => base,
        _ => return None,
    };
    let digits = take(&mut rest, |&byte| char::from(byte).is_digit(base));
    let values = digits.iter().filter_map(|&byte| char::from(byte).to_digit(base)).map(i128::from);
    let magnitude =
        values.reduce(|sum, digit| sum.saturating_mul(base.into()).saturating_add(digit))?;
    *text = rest;
    Some(if is_negative { -magnitude } else { magnitude })
}

/// Takes a decimal float off the front of `text`, rounded once to the type `ty`.
pub(super) fn take_float(text: &mut &[u8], ty: Type) -> Option<f64> {
    let mut rest = *text;
    take(&mut rest, is_space);
    let longest = take(&mut { rest }, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte));
    (1..=longest.len()).rev().find_map(|len| {
        let word = str::from_utf8(&longest[..len]).ok()?;
        let number =
            if ty == Type::F32 { word.parse::<f32>().ok()?.into() } else { word.parse().ok()? };
        *text = &rest[len..];
        Some(number)
    })
}

/// The text that `scanf` reads.
pub(super) struct Scanned {
    /// What is not yet consumed, the next byte last.
    pub(super) pending: Vec<u8>,
    /// Whether more can be had from standard input.
    pub(super) from_stdin: bool,
}

impl Machine<'_> {
    /// Takes the bytes that `wanted` accepts, up to `limit` of them.
    fn scan_run(
        &mut self,
        input: &mut Scanned,
        limit: usize,
        wanted: impl Fn(&u8) -> bool,
    ) -> Step<Vec<u8>> {
        let mut run = Vec::new();
        while run.len() < limit {
            if input.pending.is_empty() && input.from_stdin {
                input.pending.extend(self.read_byte()?);
            }
            let Some(byte) = input.pending.pop_if(|byte| wanted(byte)) else { break };
            run.push(byte);
        }
        Ok(run)
    }

    /// Gives the number of values stored, or -1 if the input ended before the first.
    pub(super) fn scan(
        &mut self,
        input: &mut Scanned,
        mut format: &[u8],
        mut source: Source,
    ) -> Step<i32> {
        let mut stored = 0;
        while let Some(&letter) = format.split_off_first() {
            let matched = if is_space(&letter) {
                self.scan_run(input, usize::MAX, is_space).map(|_| true)?
            } else if letter != b'%' || take(&mut format, |&byte| byte == b'%').len() == 1 {
                !self.scan_run(input, 1, |&byte| byte == letter)?.is_empty()
            } else {
                let keeps = take(&mut format, |&byte| byte == b'*').is_empty();
                let matched = self.scan_field(input, &mut format, keeps.then_some(&mut source))?;
                stored += i32::from(matched && keeps);
                matched
            };
            if !matched {
                return Ok(if stored == 0 && input.pending.is_empty() { -1 } else { stored });
            }
        }
        Ok(stored)
    }

    fn scan_field(
        &mut self,
        input: &mut Scanned,
        format: &mut &[u8],
        source: Option<&mut Source>,
    ) -> Step<bool> {
        let limit = take_number(format);
        let width = self.take_length(format);
        let conversion = *format.split_off_first().unwrap_or(&b'%');
        if conversion != b'c' {
            self.scan_run(input, usize::MAX, is_space)?;
        }
        let limit = limit.unwrap_or(if conversion == b'c' { 1 } else { usize::MAX });
        let word = self.scan_run(input, limit, |byte| conversion == b'c' || !is_space(byte))?;
        let mut rest = &word[..];
        let (float, integer) =
            (if width == 32 { Type::F32 } else { Type::F64 }, self.cx.int_type(width));
        let mut int = |base| {
            take_integer(&mut rest, base)
                .map(|number| (integer, Int::from_signed(width, number).into()))
        };
        let number = match conversion {
            b'd' | b'u' => int(10),
            b'i' => int(0),
            b'o' => int(8),
            b'x' | b'X' => int(16),
            b'f' | b'e' | b'g' => {
                let number =
                    take_float(&mut rest, float).map(|number| self.float_of(float, number));
                number.transpose()?.map(|number| (float, number))
            }
            b's' | b'c' => {
                rest = &[];
                None
            }
            other => {
                return Err(unsupported(format_args!(
                    "the conversion `%{}`",
                    other.escape_ascii()
                )));
            }
        };
        input.pending.extend(rest.iter().rev());
        let matched = rest.len() < word.len();
        if let Some(source) = source.filter(|_| matched) {
            let (place, _) = self.next_value(source, Type::PTR)?;
            let place = self.demand(&place, "a pointer argument")?;
            match number {
                Some((ty, number)) => self.store(place, ty, &number)?,
                None if conversion == b's' => self.put_string(place, &word)?,
                None => self.put_bytes(place, &word)?,
            }
        }
        Ok(matched)
    }
}
