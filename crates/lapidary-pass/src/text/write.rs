//! Writing passes as text that reads back.

use crate::Declared;
use crate::option::{LIST_KIND, NAME_KIND, PIPELINE_KIND};

/// A value as one word of pipeline text.
pub(crate) fn quote(value: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./".contains(letter);
    match value {
        _ if !value.is_empty() && value.chars().all(is_plain) => value.to_owned(),
        _ if !value.contains('"') => format!("\"{value}\""),
        _ if !value.contains('\'') => format!("'{value}'"),
        _ => format!("{{{value}}}"),
    }
}

/// A pass with its options, in LLVM's spelling. Only one that is empty, as by default, is left out.
pub(crate) fn print_pass(pass: &dyn Declared, defaults: &[String]) -> String {
    let info = pass.info();
    let (mut options, mut children) = (Vec::new(), None);
    for (index, (option, value)) in info.options.iter().zip(pass.option_values()).enumerate() {
        match option.kind {
            PIPELINE_KIND if children.is_none() => children = Some(format!("({value})")),
            _ if value.is_empty() && defaults.get(index).is_none_or(String::is_empty) => {}
            NAME_KIND if index == 0 => options.push(value),
            PIPELINE_KIND | LIST_KIND => options.push(format!("{}={{{value}}}", option.name())),
            _ => options.push(format!("{}={}", option.name(), quote(&value))),
        }
    }
    let options =
        if options.is_empty() { String::new() } else { format!("<{}>", options.join(";")) };
    format!("{}{options}{}", info.name, children.unwrap_or_default())
}
