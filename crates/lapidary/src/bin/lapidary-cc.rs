//! `lapidary cc` in one word, for build systems that take no arguments in `CC`.
//!
//! Cargo allows no `+` in the name of an executable, so `lapidary-c++` is a link to `lapidary`.

#[path = "../main.rs"]
mod executable;

fn main() -> std::process::ExitCode {
    executable::main()
}
