//! The `lapidary` executable.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub(crate) fn main() -> std::process::ExitCode {
    lapidary::cli::main()
}
