//! What is known at the place where code is being written.

use std::collections::BTreeMap;

use lapidary_ir::{Symbol, Type, Value, VectorShape};
use lapidary_transforms::edit::intrinsics::Aligned;
use lapidary_transforms::edit::lanes;

use super::code::Code;
use super::temporaries::Buffer;
use crate::model::ArrayId;
use crate::program::{Linear, Operations, Reference, Run};

pub(super) struct Emitter<'a> {
    pub(super) code: Code<'a>,
    pub(super) operations: &'a Operations<'a>,
    /// The function of the source.
    pub(super) function: Symbol,
    pub(super) shape: Option<VectorShape>,
    pub(super) invariants: Vec<Value>,
    pub(super) buffers: BTreeMap<ArrayId, Buffer>,
    /// How many threads the buffers have room for, while no thread is started.
    pub(super) threads: Option<Value>,
    /// The work from which threads are started.
    pub(super) shared_work: i128,
    /// The elements that are kept out of their memory for now.
    pub(super) cells: BTreeMap<Reference, Cell>,
    /// What the current stretch of code has loaded or stored.
    pub(super) known: BTreeMap<Reference, Value>,
    pub(super) together: Together,
}

#[derive(Clone, Copy)]
pub(super) enum Cell {
    /// It is only read.
    Fixed(Value),
    Variable(Aligned, Type),
}

/// The iterations that run side by side.
#[derive(Clone)]
pub(super) struct Together {
    /// For each copy of the code, what it adds to the iterators.
    pub(super) copies: Vec<Vec<(String, i128)>>,
    pub(super) vector: Option<Vector>,
    /// The [entangled](crate::program::Loop::entangled) arrays of the outermost such loop.
    pub(super) entangled: Option<Vec<ArrayId>>,
}

/// Consecutive iterations in the lanes of each value that depends on their iterator.
#[derive(Clone)]
pub(super) struct Vector {
    pub(super) iterator: String,
    pub(super) lanes: u32,
    /// See [`Jam::is_brief`](crate::program::Jam::is_brief).
    pub(super) is_brief: bool,
    /// The lanes that run, unless all do.
    pub(super) mask: Option<Value>,
}

impl Default for Together {
    fn default() -> Self {
        Self { copies: vec![Vec::new()], vector: None, entangled: None }
    }
}

impl Together {
    /// With `count` copies of each copy, which are `apart` iterations of one more loop apart.
    pub(super) fn times(&self, iterator: &str, count: u32, apart: u32) -> Self {
        let each = |copy: &Vec<(String, i128)>| {
            let offsets = (0..count).map(|it| (iterator.to_owned(), i128::from(it * apart)));
            offsets.map(|offset| [&copy[..], &[offset]].concat()).collect::<Vec<_>>()
        };
        Self { copies: self.copies.iter().flat_map(each).collect(), ..self.clone() }
    }

    /// A reference as each copy spells it.
    pub(super) fn references(&self, reference: &Reference) -> Vec<Reference> {
        let each = |copy: &Vec<(String, i128)>| {
            copy.iter().fold(reference.clone(), |reference, (name, by)| {
                reference.map(|it| it.substitute(name, &(Linear::name(name) + *by)))
            })
        };
        self.copies.iter().map(each).collect()
    }

    /// The runs of one copy after another.
    pub(super) fn runs(&self, runs: &[&Run]) -> Vec<Run> {
        let each = |copy: &Vec<(String, i128)>, run: &Run| {
            let moves = copy.iter().filter(|it| it.1 != 0);
            moves.fold(run.clone(), |run, (name, by)| {
                run.substitute(name, &(Linear::name(name) + *by))
            })
        };
        self.copies.iter().flat_map(|copy| runs.iter().map(|run| each(copy, run))).collect()
    }

    pub(super) fn mask(&self) -> Option<Value> {
        self.vector.as_ref()?.mask
    }

    /// The vector, if a reference differs between its lanes.
    pub(super) fn across(&self, reference: &Reference) -> Option<&Vector> {
        self.vector.as_ref().filter(|it| reference.mentions(&it.iterator))
    }
}

impl Emitter<'_> {
    /// The type of the value that stands for a reference.
    pub(super) fn type_of(&self, reference: &Reference) -> Type {
        let element = self.operations.scop[reference.array].element;
        let vector = self.together.across(reference);
        vector.map_or(element, |it| lanes::vector_type(self.code.cx, element, it.lanes))
    }

    /// Whether a value holds one lane for each iteration.
    pub(super) fn has_lanes(&self, value: Value) -> bool {
        self.together.vector.is_some() && self.code.cx.is_vector(self.code.body.ty(value))
    }

    /// The value for each lane, if there are lanes.
    pub(super) fn spread(&mut self, value: Value) -> Value {
        match &self.together.vector {
            Some(vector) if !self.has_lanes(value) => self.code.splat(value, vector.lanes),
            _ => value,
        }
    }

    /// Writes code that runs if a condition holds.
    pub(super) fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        if condition == Value::TRUE {
            return then(self);
        }
        if condition != Value::FALSE {
            let open = self.code.open_if(condition);
            then(self);
            self.code.close_if(open);
            self.known.clear();
        }
    }
}
