//! Trip counts of loops that start from constants and follow no recurrence, found by running them.

use lapidary_ir::{Def, Value};
use smallvec::SmallVec;

use super::Evolution;
use crate::Loop;

/// The most iterations that are run.
const MAX_ITERATIONS: i128 = 32;

/// How many ops may lie between an argument of the header and what is computed from it.
const MAX_DEPTH: u32 = 5;

/// The most arguments of a header that are followed.
const MAX_ARGS: usize = 8;

type Constants = SmallVec<[Option<Value>; MAX_ARGS]>;

impl Evolution<'_> {
    /// The number of the first iteration in which `condition` is not `stays`.
    pub(super) fn count_by_running(&self, of: Loop, condition: Value, stays: bool) -> Option<i128> {
        let (body, loops) = (self.body, &self.graph.loops);
        let [mut entry, mut back] = *body.edges_in(loops.header(of)) else { return None };
        if loops.contains(of, body.source(entry)) {
            (entry, back) = (back, entry);
        }
        let passed = |edge, args: &Constants| -> Constants {
            let values = body.edge_args(edge).iter().take(MAX_ARGS);
            values.map(|&value| self.evaluate(value, of, args, MAX_DEPTH)).collect()
        };
        let mut args = passed(entry, &Constants::new());
        for iteration in 0..MAX_ITERATIONS {
            let outcome = self.evaluate(condition, of, &args, MAX_DEPTH)?;
            if outcome != stays.into() {
                return (outcome == (!stays).into()).then_some(iteration);
            }
            args = passed(back, &args);
        }
        None
    }

    fn evaluate(&self, value: Value, of: Loop, args: &Constants, depth: u32) -> Option<Value> {
        let body = self.body;
        // A `freeze` of poison folds to one number here, and may give another when it runs.
        let is_defined = |it: Value| it.is_const() && !body.cx().is_undef_or_poison(it);
        match body.def(value) {
            Def::Const => Some(value).filter(|&constant| is_defined(constant)),
            Def::Arg(block, index) if block == self.graph.loops.header(of) => {
                *args.get(index as usize)?
            }
            Def::Result(op, 0) if depth > 0 && body.operands(op).len() <= 3 => {
                self.is_defined_in(value, of).then_some(())?;
                let operands = body.operands(op).iter();
                let operands = operands.map(|&it| self.evaluate(it, of, args, depth - 1));
                let operands: SmallVec<[Value; 3]> = operands.collect::<Option<_>>()?;
                body.fold_with(self.symbols, op, &operands).filter(|&folded| is_defined(folded))
            }
            _ => None,
        }
    }
}
