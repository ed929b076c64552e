//! LLVM's ways of writing flags.

use std::ffi::OsString;
use std::path::Path;

use clap::CommandFactory;

/// Gives a second dash to the long flags of `opt` that have LLVM's single one, and joins
/// `--print-after sroa`, whose value is optional, into one word.
pub(crate) fn accept_llvm_habits(arguments: &[OsString]) -> Vec<OsString> {
    let command = super::Arguments::command();
    let is_long = |name: &str| {
        let names = |flag: &clap::Arg| {
            flag.get_long() == Some(name)
                || flag.get_all_aliases().is_some_and(|all| all.contains(&name))
        };
        name == "help" || is_foreign(name) || command.get_arguments().any(names)
    };
    let names_passes = |word: &str| {
        !word.starts_with('-') && !word.contains(['.', '/']) && !Path::new(word).is_file()
    };
    let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let mut accepted: Vec<OsString> = Vec::new();
    for argument in &arguments[..end] {
        let text = argument.to_str().unwrap_or("-");
        let takes_passes =
            |flag: &&mut OsString| *flag == "--print-before" || *flag == "--print-after";
        match (accepted.last_mut().filter(takes_passes), text.strip_prefix('-')) {
            (Some(flag), _) if names_passes(text) => flag.push(format!("={text}")),
            (_, Some(flag)) if is_long(flag.split('=').next().unwrap_or(flag)) => {
                accepted.push(format!("--{flag}").into());
            }
            _ => accepted.push(argument.clone()),
        }
    }
    accepted.extend_from_slice(&arguments[end..]);
    accepted
}

/// Whether a name is like those of LLVM's flags, `pass-remarks` or `opaque-pointers`. One that we
/// lack must be refused, and not be taken for `-p` with a pipeline or `-o` with a file.
fn is_foreign(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric());
    name.starts_with(['o', 'p'])
        && name.split_once('-').is_some_and(|(first, _)| first.len() > 1)
        && name.split('-').all(is_word)
}
