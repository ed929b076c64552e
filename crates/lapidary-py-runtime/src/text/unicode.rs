//! The methods of strings and of bytes that ask what kind a character is, and those of `str` alone.

use std::borrow::Cow;

use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::{bytes, escaped, format, template};
use crate::prelude::*;

#[inline(always)]
pub fn is_space(letter: char, is_text: bool) -> bool {
    match letter {
        '!'..='\x7f' => false,
        ' ' | '\t'..='\r' => true,
        _ => is_text && (matches!(letter, '\x1c'..='\x1f') || letter.is_whitespace()),
    }
}

#[inline]
fn is_letter(letter: char) -> bool {
    use Category::{
        LowercaseLetter, ModifierLetter, OtherLetter, TitlecaseLetter, UppercaseLetter,
    };
    letter.is_ascii_alphabetic()
        || !letter.is_ascii()
            && matches!(
                get_general_category(letter),
                UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
            )
}

fn is_decimal(letter: char) -> bool {
    letter.is_ascii_digit()
        || !letter.is_ascii() && get_general_category(letter) == Category::DecimalNumber
}

/// Decimal digits, and those that are raised, lowered or enclosed.
fn is_digit(letter: char) -> bool {
    is_decimal(letter)
        || matches!(u32::from(letter), 0xB2 | 0xB3 | 0xB9 | 0x1369..=0x1371 | 0x19DA | 0x2070
            | 0x2074..=0x2079 | 0x2080..=0x2089 | 0x2460..=0x2468 | 0x2474..=0x247C | 0x2488..=0x2490
            | 0x24EA | 0x24F5..=0x24FD | 0x24FF | 0x2776..=0x277E | 0x2780..=0x2788 | 0x278A..=0x2792
            | 0x10A40..=0x10A43 | 0x10E60..=0x10E68 | 0x11052..=0x1105A | 0x1F100..=0x1F10A)
}

fn is_numeric(letter: char) -> bool {
    letter.is_numeric()
        || "零一二三四五六七八九十廿卅百千万萬亿億兆壹贰貳叁參肆伍陆陸柒捌玖拾佰仟".contains(letter)
}

fn is_printable(letter: char) -> bool {
    use Category::{Control, Format, PrivateUse, Unassigned};
    matches!(letter, ' '..='~')
        || !letter.is_whitespace()
            && !matches!(get_general_category(letter), Control | Format | PrivateUse | Unassigned)
}

fn is_title(letter: char) -> bool {
    letter.is_uppercase() || get_general_category(letter) == Category::TitlecaseLetter
}

#[inline]
fn is_cased(letter: char) -> bool {
    letter.is_ascii_alphabetic()
        || !letter.is_ascii() && (letter.is_lowercase() || is_title(letter))
}

fn is_identifier(text: &str) -> bool {
    use Category::{
        ConnectorPunctuation, DecimalNumber, LetterNumber, NonspacingMark, SpacingMark,
    };
    let starts = |it: char| it == '_' || is_letter(it) || get_general_category(it) == LetterNumber;
    let goes_on = |it: char| {
        let category = get_general_category(it);
        starts(it)
            || matches!(
                category,
                DecimalNumber | NonspacingMark | SpacingMark | ConnectorPunctuation
            )
    };
    text.starts_with(starts) && text.chars().all(goes_on)
}

/// The text of a number, trimmed, with the digits of any script as ASCII ones.
pub fn ascii_number(source: Value) -> Cow<'static, str> {
    let Ok(text) = str::from_utf8(source.bytes()) else { return "?".into() };
    let text = text.trim_matches(|it| is_space(it, true));
    // Each script's digits are in order, and runs of them start at a zero.
    let ascii = |letter: char| match (0..=letter as u32)
        .rev()
        .map_while(char::from_u32)
        .take_while(|&it| is_decimal(it))
        .count()
    {
        0 => letter,
        run => char::from(b'0' + ((run - 1) % 10) as u8),
    };
    if text.is_ascii() { text.into() } else { text.chars().map(ascii).collect() }
}

/// The characters, where bytes beyond ASCII are of no kind.
fn letters(value: Value) -> impl Iterator<Item = char> + Clone {
    let (text, bytes) = value.as_str().map_or(("", value.bytes()), |text| (text, &[]));
    text.chars().chain(bytes.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '\0' }))
}

#[inline(always)]
fn all(a: Args, test: impl Fn(char) -> bool) -> Outcome {
    if let &[only @ ..128] = a[0].bytes() {
        return ok(test(only.into()));
    }
    all_of_many(a[0], test)
}

#[inline(never)]
fn all_of_many(text: Value, test: impl Fn(char) -> bool) -> Outcome {
    ok(!text.bytes().is_empty() && letters(text).all(test))
}

#[derive(Clone, Copy)]
enum Case {
    Lower,
    Upper,
    Title,
}

/// A character of the basic plane in lower or upper case, if that is one character too. The answers
/// are kept, since the standard library searches a table for each.
#[inline]
fn simple_case(letter: char, case: Case) -> Option<char> {
    static KNOWN: Global<[[char; 2]; 1 << 16]> = Global::new([['\0'; 2]; 1 << 16]);
    let mut known = KNOWN.get();
    let kept = known.get_mut(letter as usize).filter(|_| letter != 'Σ')?.get_mut(case as usize)?;
    if *kept == '\0' {
        let (mut lower, mut upper) = (letter.to_lowercase(), letter.to_uppercase());
        *kept = match case {
            Case::Lower => lower.next().filter(|_| lower.len() == 0)?,
            _ => upper.next().filter(|_| upper.len() == 0)?,
        };
    }
    Some(*kept)
}

/// Gives each character the case that follows from the one before it and from itself.
fn recase(a: Args, case: impl Fn(Option<char>, char) -> Case) -> Outcome {
    if a[0].is(Type::Str) && a.this::<Text>().is_narrow() && a[0].bytes().len() > 1 {
        let (made, mut previous) = (super::new_ascii(a[0].bytes()), None);
        for index in 0..made.bytes().len() {
            let mut byte = Ref::at(made.cast::<Text>().data.wrapping_add(index));
            let is_lower =
                matches!(case(previous.replace(char::from(*byte)), char::from(*byte)), Case::Lower);
            *byte = if is_lower { byte.to_ascii_lowercase() } else { byte.to_ascii_uppercase() };
        }
        return Ok(made);
    }
    let (mut made, mut previous) = (Vec::with_capacity(a[0].bytes().len()), None);
    let mut rest = letters(a[0]);
    while let Some(letter) = rest.next() {
        let case = case(previous, letter);
        if letter.is_ascii() {
            let byte = if letter == '\0' && a[0].is_bytes_like() {
                a[0].bytes()[made.len()]
            } else {
                letter as u8
            };
            made.push(if let Case::Lower = case {
                byte.to_ascii_lowercase()
            } else {
                byte.to_ascii_uppercase()
            });
        } else if let Some(changed) = simple_case(letter, case) {
            changed.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| made.push(byte));
        } else {
            let is_final =
                || previous.is_some_and(is_cased) && !rest.clone().next().is_some_and(is_cased);
            let changed: String = match (case, u32::from(letter)) {
                (Case::Lower, 0x3A3) if is_final() => "ς".into(),
                (Case::Lower, _) => letter.to_lowercase().collect(),
                (Case::Upper, _) => letter.to_uppercase().collect(),
                (Case::Title, code @ 0x1C4..=0x1CC) => {
                    ["ǅ", "ǈ", "ǋ"][(code as usize - 0x1C4) / 3].into()
                }
                (Case::Title, 0x1F1..=0x1F3) => "ǲ".into(),
                (Case::Title, _) => {
                    let mut upper = letter.to_uppercase();
                    upper.next().into_iter().chain(upper.flat_map(char::to_lowercase)).collect()
                }
            };
            made.extend_from_slice(changed.as_bytes());
        }
        previous = Some(letter);
    }
    Ok(a[0].like(&made))
}

/// `repr` of a string, or of bytes without the prefix.
pub fn quoted(value: Value) -> String {
    let bytes = value.bytes();
    let quote = if bytes.contains(&b'\'') && !bytes.contains(&b'"') { '"' } else { '\'' };
    let (mut made, is_text) = (String::with_capacity(bytes.len() + 2), value.kind() == Type::Str);
    made.push(quote);
    let mut add = |letter: char| match letter {
        '\n' => made += "\\n",
        '\r' => made += "\\r",
        '\t' => made += "\\t",
        _ if letter == quote || letter == '\\' => made.extend(['\\', letter]),
        _ if is_printable(letter) && (is_text || letter.is_ascii()) => made.push(letter),
        _ => made += &escaped(letter),
    };
    match value.as_str() {
        Some(text) => text.chars().for_each(add),
        None => bytes.iter().for_each(|&byte| add(byte.into())),
    }
    made.push(quote);
    made
}

pub fn ascii(value: Value) -> Outcome {
    let escape = |letter: char| if letter.is_ascii() { letter.into() } else { escaped(letter) };
    ok(repr(value)?.str().chars().map(escape).collect::<String>())
}

pub fn from_code(code: Value) -> Outcome<char> {
    match code.clamped_index()? {
        0xD800..0xE000 => unsupported(format_args!("a lone surrogate")),
        code => match u32::try_from(code).ok().and_then(char::from_u32) {
            Some(letter) => Ok(letter),
            None => fail!(ValueError, "chr() arg not in range(0x110000)"),
        },
    }
}

fn code(letter: char) -> Value {
    (letter as i32).into()
}

fn make_translation(a: Args) -> Outcome {
    let table = Dict::new();
    let Some(to) = a.get(1) else {
        let Some(given) = a[0].as_dict() else {
            return fail!(
                TypeError,
                "if you give only one argument to maketrans it must be a dict"
            );
        };
        for (key, value) in given.pairs() {
            let key = match key.as_str().map(|it| (it.chars().next(), it.chars().count())) {
                None => key.to_int()?,
                Some((Some(letter), 1)) => code(letter),
                Some(_) => {
                    return fail!(ValueError, "string keys in translate table must be of length 1");
                }
            };
            table.set(key, value)?;
        }
        return ok(table);
    };
    let (from, to) =
        (a[0].expect_str("maketrans() argument 1")?, to.expect_str("maketrans() argument 2")?);
    if from.chars().count() != to.chars().count() {
        return fail!(ValueError, "the first two maketrans arguments must have equal length");
    }
    from.chars().zip(to.chars()).try_for_each(|(from, to)| table.set(code(from), code(to)))?;
    let deleted = a.get(2).map_or(Ok(""), |it| it.expect_str("maketrans() argument 3"))?;
    deleted.chars().try_for_each(|letter| table.set(code(letter), NONE)).map(|()| table.value())
}

fn translate(a: Args) -> Outcome {
    let (mut made, mut is_kept) = (String::with_capacity(a[0].bytes().len()), [false; 128]);
    for letter in a[0].str().chars() {
        let found = match a[1].is(Type::Dict) {
            true if let Some(is_kept) = is_kept.get_mut(letter as usize) => {
                let found = if *is_kept { None } else { a[1].cast::<Dict>().get(code(letter))? };
                *is_kept = found.is_none();
                found
            }
            true => a[1].cast::<Dict>().get(code(letter))?,
            false => get_item(a[1], code(letter))
                .map(Some)
                .or_else(|_| catch(Type::LookupError).map(|_| None))?,
        };
        match found {
            None => made.push(letter),
            Some(text) if text.kind() == Type::Str => made += text.str(),
            Some(code) => made.extend(code.unless_none().map(from_code).transpose()?),
        }
    }
    ok(made)
}

pub const SHARED: Methods = &[
    ("lower", |a| recase(a, |_, _| Case::Lower)),
    ("upper", |a| recase(a, |_, _| Case::Upper)),
    ("swapcase", |a| recase(a, |_, it| if it.is_lowercase() { Case::Upper } else { Case::Lower })),
    ("capitalize", |a| recase(a, |before, _| before.map_or(Case::Title, |_| Case::Lower))),
    ("title", |a| {
        recase(a, |before, _| if before.is_some_and(is_cased) { Case::Lower } else { Case::Title })
    }),
    ("isalpha", |a| all(a, is_letter)),
    ("isdigit", |a| all(a, is_digit)),
    ("isalnum", |a| all(a, |it| is_letter(it) || it.is_numeric())),
    ("isspace", |a| all(a, |it| is_space(it, a[0].kind() == Type::Str))),
    ("isascii", |a| ok(a[0].bytes().is_ascii())),
    ("islower", |a| ok(letters(a[0]).any(char::is_lowercase) && !letters(a[0]).any(is_title))),
    ("isupper", |a| {
        let is_other = |it: char| !it.is_uppercase() && is_cased(it);
        ok(letters(a[0]).any(char::is_uppercase) && !letters(a[0]).any(is_other))
    }),
    ("istitle", |a| {
        let mut pairs = [' '].into_iter().chain(letters(a[0])).zip(letters(a[0]));
        let fits = |(before, it)| !is_cased(it) || is_title(it) != is_cased(before);
        ok(letters(a[0]).any(is_cased) && pairs.all(fits))
    }),
];

pub const STR: Methods = &[
    ("__new__ object? encoding? errors?", |a| {
        let text = match (a.get(1), a.get(2).or(a.get(3))) {
            (None, _) => "".into(),
            (Some(object), None) => to_str(object)?,
            (Some(data), _) if data.is_bytes_like() => bytes::decode(data, a.get(2), a.get(3))?,
            (Some(other), _) => {
                let found = other.type_name();
                return fail!(
                    TypeError,
                    "decoding to str: need a bytes-like object, {found} found"
                );
            }
        };
        Ok(a.class().adopt(text))
    }),
    ("__repr__", |a| ok(quoted(a[0]))),
    ("__str__", |a| Ok(if a[0].is(Type::Str) { a[0] } else { a[0].str().into() })),
    ("__format__ _", |a| format::format_str(a[0], a[1].expect_str("__format__() argument")?)),
    ("format * **", |a| template::format(a[0].str(), &a.all[1..], a.keywords.map(Ref::value))),
    ("format_map _", |a| template::format(a[0].str(), &[], Some(a[1]))),
    ("encode encoding? errors?", |a| bytes::encode(a[0], a.get(1), a.get(2))),
    ("casefold", |a| {
        let upper = a[0].str().chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
        ok(upper.flat_map(char::to_lowercase).collect::<String>())
    }),
    ("isdecimal", |a| all(a, is_decimal)),
    ("isnumeric", |a| all(a, is_numeric)),
    ("isprintable", |a| ok(letters(a[0]).all(is_printable))),
    ("isidentifier", |a| ok(is_identifier(a[0].str()))),
    ("^maketrans _ _? _?", |a| make_translation(Args { all: &a.all[1..], ..a })),
    ("translate _", translate),
];
