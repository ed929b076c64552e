//! The objects that an address may point into.

use lapidary_ir::{
    AllocatesHeap, AllocatesSlot, Body, Def, GlobalKind, Interface, Name, Op, Opcode, Symbol,
    Value, Views,
};
use smallvec::{SmallVec, smallvec};

use super::AliasAnalysis;

/// How many offsets and views are followed back from an address.
const MAX_STEPS: usize = 16;

/// How many values a search through selects and block arguments looks at.
const MAX_CHOICES: usize = 24;

/// What is known of an address that is derived from no other.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    /// A stack slot, or the copy behind a `byval` parameter.
    Slot,
    /// An object that an op allocates.
    Fresh,
    /// A `noalias` parameter.
    Restricted,
    /// A variable or a function.
    Global(Symbol),
    /// Any other parameter.
    Parameter,
    /// It was loaded, returned or computed, so it points only to objects that have escaped.
    Foreign,
    /// Nothing.
    Unknown,
}

impl Origin {
    /// Whether other code cannot reach the object until this function lets it escape.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Slot | Self::Fresh | Self::Restricted)
    }

    /// Whether the object differs from every other of which this holds.
    fn is_identified(self) -> bool {
        self.is_local() || matches!(self, Self::Global(_))
    }
}

/// Each object that an address may point into.
pub type Origins = SmallVec<[(Value, Origin); 2]>;

/// The address from which `address` is derived by offsets and views, as far as a short search shows.
pub fn underlying_object(body: &Body, address: Value) -> Value {
    strip(body, body.cx().registry().interface(), address)
}

fn strip(body: &Body, views: Interface<'_, Views>, mut address: Value) -> Value {
    let is_derived = |op| body.opcode(op) == Opcode::GEP || views.get(body.opcode(op)).is_some();
    for _ in 0..MAX_STEPS {
        let base = match body.defining_op(address) {
            Some(op) => is_derived(op).then(|| body.operand(op, 0)),
            None => body.as_gep(address).map(|(.., operands)| operands[0]),
        };
        let Some(base) = base else { break };
        address = base;
    }
    address
}

/// Whether a value that was remembered is still defined.
pub(super) fn exists(body: &Body, value: Value) -> bool {
    match body.def(value) {
        Def::Result(op, _) => body.is_live(op),
        def => def != Def::Missing,
    }
}

/// The values that a select or a block argument chooses from, if they are few.
pub(super) fn inputs(body: &Body, choice: Value) -> Option<SmallVec<[Value; 4]>> {
    let Def::Arg(block, index) = body.def(choice) else {
        return body.operands_of(choice, Opcode::SELECT).map(|[_, yes, no]| smallvec![yes, no]);
    };
    let edges = Some(body.edges_in(block))
        .filter(|all| all.len() < MAX_CHOICES && !body.is_entry(block))?;
    let passed = |&edge| {
        let is_known = body.opcode(body.edge_op(edge)) != Opcode::UNKNOWN;
        body.edge_args(edge).get(index as usize).copied().filter(|_| is_known)
    };
    edges.iter().map(passed).collect()
}

impl AliasAnalysis<'_> {
    /// The address from which another is derived by offsets and views, as far as a short search shows.
    pub fn object(&self, body: &Body, address: Value) -> Value {
        strip(body, self.views, address)
    }

    /// What kind of address an [object](Self::object) is.
    #[doc(hidden)]
    pub fn origin(&self, body: &Body, object: Value) -> Origin {
        let cx = body.cx();
        match body.def(object) {
            Def::Result(op, index) => self.result_origin(body, op, index),
            Def::Arg(block, index) if body.entry_of(Body::ROOT) == Some(block) => {
                let attrs = self.param_attrs(index as usize);
                if cx.has_attr(attrs, Name::BYVAL) {
                    Origin::Slot
                } else if cx.has_attr(attrs, Name::NOALIAS) {
                    Origin::Restricted
                } else {
                    Origin::Parameter
                }
            }
            Def::Arg(block, _) if body.is_entry(block) => Origin::Foreign,
            Def::Const => {
                match cx.as_symbol(object).map(|symbol| (symbol, &self.symbols[symbol].kind)) {
                    Some((symbol, GlobalKind::Function(_) | GlobalKind::Variable(_))) => {
                        Origin::Global(symbol)
                    }
                    _ => Origin::Unknown,
                }
            }
            Def::Arg(..) | Def::Missing => Origin::Unknown,
        }
    }

    fn result_origin(&self, body: &Body, op: Op, index: u32) -> Origin {
        let (opcode, registry) = (body.opcode(op), body.cx().registry());
        match opcode {
            Opcode::LOAD => Origin::Foreign,
            Opcode::ALLOCA => Origin::Slot,
            Opcode::GEP | Opcode::SELECT | Opcode::CONSTANT => Origin::Unknown,
            _ if self.views.get(opcode).is_some() => Origin::Unknown,
            _ if index > 0 => Origin::Foreign,
            _ => match body.as_call(self.symbols, op) {
                Some(call) if call.result_attr(Name::NOALIAS).is_some() => Origin::Fresh,
                Some(_) => Origin::Foreign,
                None if registry.interface::<AllocatesSlot>().get(opcode).is_some() => Origin::Slot,
                None if registry.interface::<AllocatesHeap>().get(opcode).is_some() => {
                    Origin::Fresh
                }
                None => Origin::Foreign,
            },
        }
    }

    /// Each object that `address` may point into, in any iteration.
    #[doc(hidden)]
    pub fn origins(&self, body: &Body, address: Value) -> Origins {
        let object = self.object(body, address);
        let origin = self.origin(body, object);
        if origin != Origin::Unknown || object.is_const() {
            return smallvec![(object, origin)];
        }
        let mut known = self.choices.borrow_mut();
        if let Some(found) =
            known.get(&object).filter(|found| found.iter().all(|origin| exists(body, origin.0)))
        {
            return found.clone();
        }
        let found = self.choices(body, object).unwrap_or_else(|| smallvec![(object, origin)]);
        known.insert(object, found.clone());
        found
    }

    /// The objects behind a select or a block argument.
    fn choices(&self, body: &Body, choice: Value) -> Option<Origins> {
        let cx = body.cx();
        let (mut seen, mut found): (SmallVec<[Value; MAX_CHOICES]>, _) =
            (smallvec![choice], Origins::new());
        let mut next = 0;
        while let Some(&value) = seen.get(next) {
            next += 1;
            let origin = self.origin(body, value);
            if origin != Origin::Unknown {
                found.push((value, origin));
                continue;
            }
            for input in inputs(body, value)? {
                let is_nowhere = cx.is_undef_or_poison(input)
                    || cx.is_zero(input) && self.null_is_invalid(body, input);
                let object = self.object(body, input);
                if !is_nowhere && !seen.contains(&object) {
                    seen.push(object);
                }
                (seen.len() < MAX_CHOICES).then_some(())?;
            }
        }
        (!found.is_empty()).then_some(found)
    }

    fn null_is_invalid(&self, body: &Body, pointer: Value) -> bool {
        let attrs = self.symbols[self.function].function_attrs();
        body.cx().address_space(body.ty(pointer)) == Some(0)
            && !body.cx().has_attr(attrs, Name::NULL_POINTER_IS_VALID)
    }

    /// Whether addresses into these two objects never meet.
    pub(super) fn are_distinct(
        &self,
        body: &Body,
        first: (Value, Origin),
        second: (Value, Origin),
    ) -> bool {
        let is_hidden = |(object, origin): (Value, Origin), (other, kind): (Value, Origin)| {
            origin.is_local()
                && match kind {
                    Origin::Parameter => true,
                    Origin::Foreign => {
                        self.exposure(body, object, body.defining_op(other)).is_empty()
                    }
                    _ => false,
                }
        };
        first.0 != second.0
            && (first.1.is_identified() && second.1.is_identified()
                || is_hidden(first, second)
                || is_hidden(second, first))
    }
}
