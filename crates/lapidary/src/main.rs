//! The `lapidary` executable.

pub(crate) fn main() -> std::process::ExitCode {
    lapidary::cli::main()
}
