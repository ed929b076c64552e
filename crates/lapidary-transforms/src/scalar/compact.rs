//! Copies a body that has shrunk into storage of its own size.
//!
//! Erased ops leave holes, so that handles stay valid. Every table over a body is as long as its
//! storage, so later passes run faster without them, and in less memory.

use lapidary_ir::{Body, DebugRecordData, Dict, Md, Relabel};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

pass! {
    /// Frees the storage of erased ops, where they are many. The IR stays as it is.
    pub struct Compact("compact") {}
    const COMPACTED = "Functions compacted";
}

struct Unchanged;

impl Relabel for Unchanged {
    fn location(&mut self, location: Option<Md>) -> Option<Md> {
        location
    }

    fn notes(&mut self, notes: Dict) -> Dict {
        notes
    }

    fn record(&mut self, record: DebugRecordData) -> Option<DebugRecordData> {
        Some(record)
    }
}

impl Pass for Compact {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        if 2 * body.op_capacity() > 3 * body.op_count() {
            *body = Body::copy_of(body, body.shared_cx().clone(), &mut Unchanged);
            cx.count(COMPACTED);
        }
        Ok(())
    }
}
