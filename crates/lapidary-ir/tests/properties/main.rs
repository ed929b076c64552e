//! Seeded random tests of a body's storage and of dominance, each against a naive model.

mod dominance;
mod edits;

use std::sync::Arc;

use lapidary_ir::{Body, Context, DataLayout, Spelling};

fn empty_body() -> Body {
    Body::new(Context::new(Arc::default(), DataLayout::default()), Spelling::Llvm)
}
