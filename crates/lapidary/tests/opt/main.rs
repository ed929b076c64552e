//! The command line on input that is damaged, foreign or huge, and on a system that fails.
#![cfg(unix)]

mod about;
mod bad_input;
mod limits;
mod outputs;
#[allow(dead_code, reason = "the rest serves the tests of `lapidary cc`")]
#[path = "../cc/sandbox.rs"]
mod sandbox;
mod scale;
