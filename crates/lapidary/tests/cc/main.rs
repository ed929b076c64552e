//! `lapidary cc` and `lapidary c++`, judged by running programs and inspecting objects.
#![cfg(unix)]

mod build_systems;
mod code_generation;
mod command_line;
mod delegation;
mod diagnostics;
#[cfg(target_os = "linux")]
mod jobserver;
mod optimization;
mod routes;
mod sandbox;
