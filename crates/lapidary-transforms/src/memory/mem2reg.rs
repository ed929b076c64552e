//! Promotes the stack slots that are only read and written whole.

use lapidary_ir::Body;
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use super::promote::{MAX_ROUNDS, Variable, promote, slots};

pass! {
    /// Turns stack slots that are only loaded and stored, at one type, into SSA values.
    pub struct Mem2Reg("mem2reg") {}
    const PROMOTED = "Slots promoted";
}

impl Pass for Mem2Reg {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let mut slots = slots(body);
        for _ in 0..MAX_ROUNDS {
            let variables: Vec<_> =
                slots.iter().filter_map(|&slot| Variable::of(body, cx.symbols(), slot)).collect();
            cx.add(PROMOTED, variables.len());
            if !promote(body, cx, &variables) {
                break;
            }
            slots.retain(|&slot| body.is_live(slot));
        }
        Ok(())
    }
}
