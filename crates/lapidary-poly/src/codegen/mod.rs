//! Writes a program as IR.

pub(crate) mod code;
