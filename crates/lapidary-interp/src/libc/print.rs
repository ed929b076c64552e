//! The formats of `printf`.

use lapidary_ir::{Int, Type};

use crate::datum::{Datum, Scalar};
use crate::machine::{Call, Machine};
use crate::stop::{Step, undefined, unsupported};

/// The widest field and the greatest precision.
const MAX_FIELD: usize = u16::MAX as usize - 8;

/// Where the values of a format come from.
pub(super) enum Source<'c, 'a> {
    /// The arguments of a call, from that position on.
    Arguments(&'c Call<'a>, usize),
    /// The cursor of a `va_list`.
    List(Scalar),
}

/// What stands between a `%` and its conversion.
#[derive(Default)]
struct Field {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
}

impl Field {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            () if is_negative => "-",
            () if self.has(b'+') => "+",
            () if self.has(b' ') => " ",
            () => "",
        }
    }

    fn pad(&self, prefix: &str, text: &[u8], may_fill_with_zeros: bool) -> Vec<u8> {
        let (prefix, gap) =
            (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + text.len()));
        match () {
            () if self.has(b'-') => [prefix, text, &vec![b' '; gap]].concat(),
            () if self.has(b'0') && may_fill_with_zeros => {
                [prefix, &vec![b'0'; gap], text].concat()
            }
            () => [&vec![b' '; gap], prefix, text].concat(),
        }
    }

    fn integer(&self, conversion: u8, int: Int) -> Vec<u8> {
        let (bits, marked) = (int.unsigned(), self.has(b'#') && !int.is_zero());
        let (prefix, digits) = match conversion {
            b'd' | b'i' => (self.sign(int.is_negative()), int.signed().unsigned_abs().to_string()),
            b'o' => ("", format!("{}{bits:o}", if marked { "0" } else { "" })),
            b'x' => (if marked { "0x" } else { "" }, format!("{bits:x}")),
            b'X' => (if marked { "0X" } else { "" }, format!("{bits:X}")),
            _ => ("", bits.to_string()),
        };
        let least = self.precision.unwrap_or(1);
        let digits = format!("{:0>least$}", if int.is_zero() { "" } else { &digits });
        self.pad(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn float(&self, conversion: u8, number: f64) -> Vec<u8> {
        let (magnitude, precision) = (number.abs(), self.precision.unwrap_or(6));
        let scientific = |precision: usize| {
            let text = format!("{magnitude:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let with_exponent =
            |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let (mut digits, suffix) = match conversion.to_ascii_lowercase() {
            _ if !number.is_finite() => (format!("{magnitude}").to_lowercase(), String::new()),
            b'f' => (format!("{magnitude:.precision$}"), String::new()),
            b'e' => with_exponent(scientific(precision)),
            b'a' => hexadecimal(magnitude),
            _ => {
                let significant = precision.max(1) as i32;
                let (mut digits, suffix) = match scientific(significant as usize - 1) {
                    (_, exponent) if (-4..significant).contains(&exponent) => (
                        format!("{magnitude:.*}", (significant - 1 - exponent) as usize),
                        String::new(),
                    ),
                    parts => with_exponent(parts),
                };
                if digits.contains('.') && !self.has(b'#') {
                    digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
                }
                (digits, suffix)
            }
        };
        if self.has(b'#') && number.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        let text = digits + &suffix;
        let text = if conversion.is_ascii_uppercase() { text.to_uppercase() } else { text };
        self.pad(self.sign(number.is_sign_negative()), text.as_bytes(), number.is_finite())
    }
}

fn hexadecimal(magnitude: f64) -> (String, String) {
    let (biased, fraction) = ((magnitude.to_bits() >> 52) as i32, magnitude.to_bits() << 12 >> 12);
    let digits = format!("0x{}.{fraction:013x}", u8::from(biased > 0));
    let exponent = if magnitude == 0.0 { 0 } else { biased.max(1) - 1023 };
    (digits.trim_end_matches('0').trim_end_matches('.').to_owned(), format!("p{exponent:+}"))
}

/// Takes the bytes that `wanted` accepts off the front of `text`.
pub(super) fn take<'t>(text: &mut &'t [u8], wanted: impl Fn(&u8) -> bool) -> &'t [u8] {
    text.split_off(..text.iter().take_while(|byte| wanted(byte)).count()).unwrap_or_default()
}

pub(super) fn take_number(text: &mut &[u8]) -> Option<usize> {
    str::from_utf8(take(text, u8::is_ascii_digit)).ok()?.parse().ok()
}

impl Machine<'_> {
    /// Takes a length modifier off a format, and gives the width of the integer that it names.
    pub(super) fn take_length(&self, format: &mut &[u8]) -> u32 {
        match take(format, |byte| b"hlLqjzt".contains(byte)) {
            b"" => 32,
            b"hh" => 8,
            b"h" => 16,
            b"l" | b"z" | b"t" => self.pointer_bits(),
            _ => 64,
        }
    }

    pub(super) fn next_value(&mut self, source: &mut Source, ty: Type) -> Step<(Datum, Type)> {
        match source {
            Source::List(cursor) => Ok((self.take_vararg(cursor, ty)?, ty)),
            Source::Arguments(call, next) => {
                *next += 1;
                Ok((call.arg(*next - 1)?.clone(), call.arg_types[*next - 1]))
            }
        }
    }

    fn next_int(&mut self, source: &mut Source, width: u32) -> Step<Int> {
        let (value, _) = self.next_value(source, self.cx.int_type(width.max(32)))?;
        Ok(self.number(&value, "a value to print")?.resize(width))
    }

    fn take_count(&mut self, format: &mut &[u8], source: &mut Source) -> Step<i128> {
        let count = match format.strip_prefix(b"*") {
            Some(rest) => {
                *format = rest;
                self.next_int(source, 32)?.signed()
            }
            None => take_number(format).unwrap_or(0) as i128,
        };
        if count.abs() > MAX_FIELD as i128 {
            Err(unsupported("so wide a field"))
        } else {
            Ok(count)
        }
    }

    pub(super) fn format(&mut self, mut format: &[u8], mut source: Source) -> Step<Vec<u8>> {
        let (mut text, source) = (Vec::new(), &mut source);
        loop {
            text.extend(take(&mut format, |&byte| byte != b'%'));
            if format.split_off_first().is_none() {
                return Ok(text);
            }
            let flags = take(&mut format, |byte| b"-+ #0'".contains(byte)).to_vec();
            let width = self.take_count(&mut format, source)?;
            let mut field = Field { flags, width: width.unsigned_abs() as usize, precision: None };
            field.flags.extend((width < 0).then_some(b'-'));
            if !take(&mut format, |&byte| byte == b'.').is_empty() {
                field.precision = self.take_count(&mut format, source)?.try_into().ok();
            }
            let is_long_double = format.starts_with(b"L");
            let width = self.take_length(&mut format);
            let conversion =
                *format.split_off_first().ok_or_else(|| undefined("a format that ends in `%`"))?;
            text.extend(match conversion {
                b'%' => vec![b'%'],
                b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                    field.integer(conversion, self.next_int(source, width)?)
                }
                b'c' => field.pad("", &[self.next_int(source, 8)?.unsigned() as u8], false),
                b's' | b'p' => {
                    let (pointer, _) = self.next_value(source, Type::PTR)?;
                    let pointer = self.demand(&pointer, "a value to print")?;
                    let shown = match (conversion, pointer.address()) {
                        (b's', _) => self.string(
                            pointer,
                            field.precision.map_or(u64::MAX, |most| most as u64),
                        )?,
                        (_, 0) => b"(nil)".to_vec(),
                        (_, address) => format!("{address:#x}").into_bytes(),
                    };
                    field.pad("", &shown, false)
                }
                _ if b"fFeEgG".contains(&conversion)
                    || b"aA".contains(&conversion) && field.precision.is_none() =>
                {
                    let extended = lapidary_ir::TypeData::Float(lapidary_ir::FloatKind::X87);
                    let ty = if is_long_double { self.cx.intern_type(extended) } else { Type::F64 };
                    let (value, ty) = self.next_value(source, ty)?;
                    let bits = self.number(&value, "a value to print")?;
                    let number = self.cx.float_kind(ty).and_then(|kind| kind.to_f64(bits));
                    field.float(
                        conversion,
                        number.ok_or_else(|| undefined("a format that does not fit its value"))?,
                    )
                }
                other => {
                    return Err(unsupported(format_args!(
                        "the conversion `%{}`",
                        other.escape_ascii()
                    )));
                }
            });
        }
    }
}
