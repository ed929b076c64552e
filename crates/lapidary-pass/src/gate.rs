//! Leaving out some executions of optimizations, to find the one that does harm.

use crate::{Ir, PassContext, PassResult, Unit};

/// Decides which executions of optimizations take place.
///
/// It is not asked about a pass that is required, establishes a property, or runs one that does. On
/// a pool of one thread the questions come in a fixed order.
pub trait Gate: Send + Sync {
    /// Whether `pass` may run on `ir`.
    fn enter(&self, pass: &'static str, ir: Ir<'_>) -> bool;

    /// Called when the innermost execution that was let in has succeeded.
    fn leave(&self, ir: Ir<'_>, changed: bool);
}

impl<U: Unit> PassContext<'_, U> {
    /// Does a part of the pass's work that may be left out, such as a module pass's on one function.
    ///
    /// It is an execution of its own to the [`Gate`], so bisection can name it.
    #[inline]
    pub fn optionally(
        &mut self,
        unit: &mut U,
        work: impl FnOnce(&mut U, &mut Self) -> PassResult,
    ) -> PassResult {
        let gate = self.settings.gate.as_deref();
        if gate.is_some_and(|gate| !gate.enter(self.pass, unit.ir(&self.scope))) {
            return Ok(());
        }
        let entered = gate.map(|gate| (gate, unit.stamp()));
        work(unit, self)?;
        if let Some((gate, before)) = entered {
            gate.leave(unit.ir(&self.scope), unit.stamp() != before);
        }
        Ok(())
    }
}
