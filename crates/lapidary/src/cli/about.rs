//! What the command says of itself: its version, its manual pages and completions for shells.

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;
use lapidary_toolchain::{LLVM_VERSION, find_llvm_tool, version_of};

use super::Command;
use super::failure::Failure;
use super::output::{print, write_to};

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell that will load the script
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub(crate) struct Manual {
    /// Write this page and one for each command into a directory, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
}

/// Our version, and those of what we would use.
pub(super) fn print_version() -> Result<(), Failure> {
    #[cfg(feature = "polyhedral")]
    let isl = lapidary_poly::isl_version().replacen("isl-", "", 1);
    #[cfg(not(feature = "polyhedral"))]
    let isl = "not built in";
    let clang = match find_llvm_tool("clang") {
        Ok(path) => {
            let version = version_of(&path).unwrap_or_else(|| "of unknown version".into());
            format!("{version} ({})", path.display())
        }
        Err(_) => format!("not found (cc, c++ and py need clang {LLVM_VERSION})"),
    };
    print(&format!("lapidary {}\nisl {isl}\nclang {clang}\n", env!("CARGO_PKG_VERSION")))
}

pub(super) fn print_completions(Completions { shell }: Completions) -> Result<(), Failure> {
    // In memory, since the generators panic when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "lapidary", &mut script);
    print(&String::from_utf8_lossy(&script))
}

pub(super) fn write_manual(Manual { directory }: Manual) -> Result<(), Failure> {
    let mut command = Command::command().disable_help_subcommand(true);
    command.build();
    let page = |command: &clap::Command| {
        Man::new(command.clone()).source(concat!("Lapidary ", env!("CARGO_PKG_VERSION")))
    };
    let Some(directory) = directory else {
        return write_to("-".as_ref(), |out| Ok(page(&command).render(out)?));
    };
    fs::create_dir_all(&directory)
        .map_err(|error| Failure::io(format!("create {}", directory.display()), error))?;
    let mut commands = vec![&command];
    while let Some(command) = commands.pop() {
        let page = page(command);
        write_to(&directory.join(page.get_filename()), |out| Ok(page.render(out)?))?;
        commands.extend(command.get_subcommands().filter(|it| !it.is_hide_set()));
    }
    Ok(())
}

/// Each way to write a command, a flag or a flag's value, on a line. Hidden aliases are among them.
pub(super) fn print_spellings() -> Result<(), Failure> {
    let mut root = Command::command().disable_help_subcommand(true);
    root.build();
    let (mut commands, mut text) = (vec![("lapidary".to_owned(), &root)], String::new());
    while let Some((name, command)) = commands.pop() {
        text += &format!("{name}\n");
        for flag in command.get_arguments().filter(|flag| !flag.is_positional()) {
            let longs =
                flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default());
            let short = flag.get_short().map(|letter| format!("-{letter}"));
            let takes = if flag.get_action().takes_values() { " VALUE" } else { "" };
            let spellings: Vec<_> = longs.map(|long| format!("--{long}")).chain(short).collect();
            text.extend(spellings.iter().map(|it| format!("{name} {it}{takes}\n")));
            if !flag.is_hide_possible_values_set() {
                for choice in flag.get_possible_values() {
                    let words = choice.get_name_and_aliases();
                    text.extend(words.map(|word| format!("{name} {} {word}\n", spellings[0])));
                }
            }
        }
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
        commands.extend(shown.map(|it| (format!("{name} {}", it.get_name()), it)));
    }
    print(&text)
}
