//! Separates our flags from clang's, looking inside response files.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::{fs, io};

use super::words;
use crate::cli::colour;
use crate::cli::failure::{Blame, Failure};

/// Far more than any build uses, so reaching it means that a file names itself.
const MAX_RESPONSE_FILE_DEPTH: usize = 64;

/// What the user asked for.
pub(super) struct Invocation {
    pub(super) for_clang: Vec<OsString>,
    /// The word after each `-Xlapidary`, Polly's controls, and `--parallel`.
    pub(super) for_optimizer: Vec<OsString>,
}

impl Invocation {
    pub(super) fn parse(arguments: Vec<OsString>) -> Result<Invocation, Failure> {
        let mut expanded = Vec::new();
        if arguments.iter().any(|argument| argument == "--rsp-quoting=windows") {
            expanded = arguments;
        } else {
            expand_response_files(arguments, 0, &mut expanded)?;
        }
        let mut invocation = Invocation { for_clang: Vec::new(), for_optimizer: Vec::new() };
        let mut expanded = expanded.into_iter().peekable();
        while let Some(argument) = expanded.next() {
            if argument == "-Xlapidary" {
                let missing = || Failure::new(Blame::Usage, "-Xlapidary needs a flag after it");
                invocation.for_optimizer.push(expanded.next().ok_or_else(missing)?);
            } else if let Some(control) =
                expanded.next_if(|next| argument == "-mllvm" && is_pollys(next))
            {
                invocation.for_optimizer.push(control);
            } else if let Some(control) = joined_control(&argument) {
                invocation.for_optimizer.push(control.into());
            } else if argument == "--parallel" {
                invocation.for_optimizer.push(argument);
            } else {
                invocation.for_clang.push(argument);
            }
        }
        Ok(invocation)
    }

    /// Whether generated loops may start threads.
    pub(super) fn is_parallel(&self) -> bool {
        let flags = self.for_optimizer.iter().filter_map(|flag| flag.to_str());
        let mut names = flags.filter_map(|flag| flag.trim_start_matches('-').split('=').next());
        names.any(|name| name == "parallel" || name == "polly-parallel")
    }

    pub(super) fn is_verbose(&self) -> bool {
        self.for_clang.iter().any(|argument| argument == "-v" || argument == "--verbose")
    }

    /// Clang discards the names of values to save time, but our reports read badly without them.
    pub(super) fn wants_value_names(&self) -> bool {
        !self.for_optimizer.is_empty() && !self.mentions("-fdiscard-value-names")
    }

    /// Whether clang would choose colour by itself, could it see the terminal behind our pipe.
    pub(super) fn wants_color(&self) -> bool {
        let has_chosen =
            ["-fno-color-diagnostics", "-fno-diagnostics-color", "-fdiagnostics-color=n"]
                .iter()
                .any(|flag| self.mentions(flag));
        !has_chosen && colour::suits(&io::stderr())
    }

    fn mentions(&self, prefix: &str) -> bool {
        self.for_clang.iter().any(|word| word.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }
}

fn is_pollys(flag: &OsStr) -> bool {
    ["-polly", "--polly"].iter().any(|start| flag.as_encoded_bytes().starts_with(start.as_bytes()))
}

/// The control in `-mllvm=-polly`.
fn joined_control(argument: &OsStr) -> Option<&str> {
    argument.to_str()?.strip_prefix("-mllvm=").filter(|flag| is_pollys(flag.as_ref()))
}

fn expand_response_files(
    arguments: impl IntoIterator<Item = OsString>,
    depth: usize,
    expanded: &mut Vec<OsString>,
) -> Result<(), Failure> {
    for argument in arguments {
        let Some(text) = read_response_file(&argument) else {
            expanded.push(argument);
            continue;
        };
        if depth == MAX_RESPONSE_FILE_DEPTH {
            let message = format!("response file {} includes itself", argument.display());
            return Err(Failure::new(Blame::Input, message));
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        expand_response_files(words::split(text).concat(), depth + 1, expanded)?;
    }
    Ok(())
}

/// A file that is unreadable or in UTF-16 is left for clang to deal with.
fn read_response_file(argument: &OsStr) -> Option<Vec<u8>> {
    let name = argument.as_encoded_bytes().strip_prefix(b"@")?;
    let text = fs::read(PathBuf::from(words::from_bytes(name.to_vec()))).ok()?;
    (!text.contains(&0)).then_some(text)
}
