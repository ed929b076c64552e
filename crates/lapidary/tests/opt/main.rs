//! `lapidary opt` on input that is damaged, foreign or huge.
#![cfg(unix)]

mod bad_input;
#[allow(dead_code, reason = "the rest serves the tests of `lapidary cc`")]
#[path = "../cc/sandbox.rs"]
mod sandbox;
mod scale;
