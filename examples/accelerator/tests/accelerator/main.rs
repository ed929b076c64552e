//! The accelerator's commands, on what clang and LLVM make of C.

mod random;
mod refusals;
mod routes;
mod shell;
