//! Tests, conformance runs and benchmarks.

fn main() {}
