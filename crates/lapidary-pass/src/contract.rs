//! The properties that passes require, establish and destroy, and whether an order of passes works.
//!
//! A pipeline's contract is the sum of those of its passes, so checking is linear however deeply
//! pipelines nest and repeat.

use crate::{PassInfo, PipelineError, Role};

/// Something that holds of the IR between two passes. A pass that says nothing of it keeps it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Property {
    name: &'static str,
    holds_at_start: bool,
}

impl Property {
    /// A property that holds once a pass has established it.
    pub const fn new(name: &'static str) -> Self {
        Self { name, holds_at_start: false }
    }

    /// A property that holds of any input, until a pass destroys it.
    pub const fn initial(name: &'static str) -> Self {
        Self { name, holds_at_start: true }
    }

    /// Its name in messages and in `assume<name>`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// A pass's need of a property.
#[derive(Clone)]
pub(crate) struct Need {
    pub(crate) property: Property,
    pass: &'static str,
    /// Points at the pass.
    place: PipelineError,
    /// What is known to be wrong, as the end of a sentence.
    breach: Option<String>,
}

impl Need {
    pub(crate) fn into_error(self, remedy: &str) -> PipelineError {
        let cause = self.breach.as_deref().unwrap_or("no pass before it establishes");
        let (pass, property) = (self.pass, self.property.name);
        let message = format!("'{pass}' requires the property '{property}', which {cause}{remedy}");
        PipelineError { message, ..self.place }
    }
}

/// What a sequence of passes asks of those before it, and leaves to those after it.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Contract {
    /// The needs that it does not meet itself.
    needs: Vec<Need>,
    /// Each property that it touches, with the pass that destroys it if it ends up destroyed.
    outcomes: Vec<(Property, Option<&'static str>)>,
    /// Whether it holds a pass that may not be left out.
    pub(crate) is_required: bool,
}

impl Contract {
    pub(crate) fn of(info: &PassInfo, role: Role, place: impl Fn() -> PipelineError) -> Self {
        let need = |&property| Need { property, pass: info.name, place: place(), breach: None };
        let destroyed = info.destroys.iter().map(|&property| (property, Some(info.name)));
        let established = info.establishes.iter().map(|&property| (property, None));
        Self {
            needs: info.requires.iter().map(need).collect(),
            outcomes: established.chain(destroyed).collect(),
            is_required: role == Role::Required || !info.establishes.is_empty(),
        }
    }

    pub(crate) fn establishing(properties: impl IntoIterator<Item = Property>) -> Self {
        Self { outcomes: properties.into_iter().map(|it| (it, None)).collect(), ..Self::default() }
    }

    /// Adds what runs next.
    pub(crate) fn append(&mut self, later: Self) {
        self.join(later, "before it");
    }

    /// Adds any number of further rounds.
    pub(crate) fn repeat(&mut self) {
        self.join(self.clone(), "before its next round");
    }

    fn join(&mut self, later: Self, when: &str) {
        for mut need in later.needs {
            let outcome = self.outcomes.iter().find(|outcome| outcome.0 == need.property);
            match outcome.filter(|_| need.breach.is_none()) {
                Some((_, None)) => continue,
                Some((_, Some(pass))) => need.breach = Some(format!("'{pass}' destroys {when}")),
                None => {}
            }
            let is_known = |known: &Need| {
                known.property == need.property && known.breach.is_some() == need.breach.is_some()
            };
            if !self.needs.iter().any(is_known) {
                self.needs.push(need);
            }
        }
        self.outcomes.retain(|earlier| later.outcomes.iter().all(|it| it.0 != earlier.0));
        self.outcomes.extend(later.outcomes);
        self.is_required |= later.is_required;
    }

    /// The first need that is not met if nothing runs before.
    pub(crate) fn unmet(&self) -> Option<Need> {
        self.needs.iter().find(|it| it.breach.is_some() || !it.property.holds_at_start).cloned()
    }
}
