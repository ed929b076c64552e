//! The quoting of response files, which is also that of clang's log of jobs.

use std::ffi::{OsStr, OsString};

use bstr::ByteVec;

/// Splits text into lines of words. Quotes group, and a backslash escapes even inside them.
pub(super) fn split(text: &[u8]) -> Vec<Vec<OsString>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote == Some(byte) => quote = None,
            (_, None) if byte.is_ascii_whitespace() => {
                line.extend(word.take().map(from_bytes));
                if byte == b'\n' {
                    lines.push(std::mem::take(&mut line));
                }
            }
            _ => word.get_or_insert_default().push(byte),
        }
    }
    line.extend(word.map(from_bytes));
    lines.push(line);
    lines
}

/// Appends a space and `word`, quoted only if it must be, as `clang -v` does.
pub(super) fn append(text: &mut Vec<u8>, word: &OsStr) {
    let word = word.as_encoded_bytes();
    let is_special = |byte: &u8| byte.is_ascii_whitespace() || b"\"'\\$".contains(byte);
    let quote = (word.is_empty() || word.iter().any(is_special)).then_some(b'"');
    text.push(b' ');
    text.extend(quote);
    for &byte in word {
        text.extend(b"\"\\$".contains(&byte).then_some(b'\\'));
        text.push(byte);
    }
    text.extend(quote);
}

/// Exact on Unix, where a file name is any bytes.
pub(super) fn from_bytes(bytes: Vec<u8>) -> OsString {
    bytes.into_os_string().unwrap_or_else(|error| error.into_vec().into_string_lossy().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_undoes_quoting() {
        let words = ["plain", "", "a b", "-DX=\"$y\"", "it's", "back\\slash", "two\nlines"];
        let mut text = Vec::new();
        words.iter().for_each(|word| append(&mut text, word.as_ref()));
        assert_eq!(split(&text), [words]);
    }

    #[test]
    fn quotes_may_open_inside_a_word_and_need_not_close() {
        assert_eq!(split(b"-I'a b'/c d\\ e\r\n\"f\\"), [vec!["-Ia b/c", "d e"], vec!["f\\"]]);
    }
}
