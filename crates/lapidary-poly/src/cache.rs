//! Keeps the analyses of a region until it is edited.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use lapidary_isl::Schedule;
use lapidary_pass::Unit;

use crate::dependences::Dependences;
use crate::{ScopContext, ScopUnit};

pub(crate) const DEPENDENCE_BUDGET: u64 = 1_000_000;

/// The analyses of a region, and its state when they were computed.
#[derive(Default)]
pub(crate) struct Cache(RefCell<Vec<(Stamp, Rc<dyn Any>)>>);

type Stamp = <ScopUnit as Unit>::Stamp;

impl ScopUnit {
    pub(crate) fn cached<A: Any>(&self) -> Option<Rc<A>> {
        let (mut entries, now) = (self.cache.0.borrow_mut(), self.stamp());
        entries.retain(|entry| entry.0 == now);
        entries.iter().find_map(|entry| entry.1.clone().downcast().ok())
    }

    pub(crate) fn keep<A: Any>(&self, result: Rc<A>) -> Rc<A> {
        self.cache.0.borrow_mut().push((self.stamp(), result.clone()));
        result
    }

    pub(crate) fn dependences(&self, cx: &ScopContext) -> lapidary_isl::Result<Rc<Dependences>> {
        self.dependences_within(cx, DEPENDENCE_BUDGET)
    }

    pub(crate) fn dependences_within(
        &self,
        cx: &ScopContext,
        budget: u64,
    ) -> lapidary_isl::Result<Rc<Dependences>> {
        if let Some(known) = self.cached() {
            return Ok(known);
        }
        let found = self
            .scop()
            .isl
            .within(budget, || Dependences::of(self.scop(), &self.body, cx.symbols()))?;
        Ok(self.keep(Rc::new(found)))
    }

    /// Dependences follow the order of the source, so they outlast this edit.
    pub(crate) fn set_schedule(&mut self, schedule: Schedule) {
        let dependences = self.cached::<Dependences>();
        self.edit().schedule = Some(schedule);
        if let Some(dependences) = dependences {
            self.keep(dependences);
        }
    }
}
