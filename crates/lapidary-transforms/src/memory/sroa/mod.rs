//! Scalar replacement of aggregates: splits stack slots into the parts that are used, and promotes them.
//!
//! ```text
//! %s = alloca { i32, i32 }
//! store i64 %x, ptr %s                      %high = lshr i64 %x, 32
//! %p = getelementptr i8, ptr %s, i64 4  =>  %y = trunc i64 %high to i32
//! %y = load i32, ptr %p
//! ```
//!
//! A slot is cut wherever an access starts or ends, so that a write never has to merge with old
//! bytes, and poison in one part cannot spread to another. It is left alone if its address escapes,
//! or if an access is volatile, atomic, out of bounds or at an offset that is not constant.

mod accesses;
mod parts;
mod rewrite;

use lapidary_ir::{Body, Op};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use self::accesses::SlotUses;
use super::promote::{MAX_ROUNDS, Variable, promote, slots};

pass! {
    /// Splits stack slots into the parts that are used, and turns those into SSA values.
    pub struct Sroa("sroa") {}
    const SPLIT = "Aggregates removed";
    const REWRITTEN = "Aggregate read/write ops removed";
    const PROMOTED = "Slots promoted";
}

impl Pass for Sroa {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let symbols = cx.symbols();
        let mut slots = slots(body);
        for round in 1..=MAX_ROUNDS {
            let (mut variables, mut rest): (_, Vec<Op>) = (Vec::new(), Vec::new());
            let mut indexed = Vec::new();
            for &slot in &slots {
                match Variable::of(body, symbols, slot) {
                    Some(variable) => variables.push(variable),
                    None if cx.ir().address_space(body.result_type(slot)).is_some() => {
                        rest.push(slot)
                    }
                    None => match Variable::elements_of(body, slot) {
                        Some(elements) => {
                            cx.count(SPLIT);
                            cx.add(REWRITTEN, body.uses(body.result(slot)).count());
                            variables.extend(elements);
                        }
                        None => indexed.push(slot),
                    },
                }
            }
            cx.add(PROMOTED, variables.len());
            let mut changed = promote(body, cx, &variables);
            slots = indexed;
            for slot in rest {
                // The parts made in the last round would never be promoted.
                let uses = SlotUses::find(body, symbols, slot).filter(|_| round < MAX_ROUNDS);
                match uses.and_then(|uses| Some((parts::plan(body, slot, &uses)?, uses))) {
                    Some((parts, uses)) => {
                        cx.count(SPLIT);
                        cx.add(REWRITTEN, uses.accesses.len());
                        slots.extend(rewrite::split(body, symbols, slot, &uses, &parts));
                        changed = true;
                    }
                    None => slots.push(slot),
                }
            }
            if !changed {
                break;
            }
        }
        Ok(())
    }
}
