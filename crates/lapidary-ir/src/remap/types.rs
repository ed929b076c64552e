//! What types become.

use super::Remap;
use crate::{FunctionType, Name, Relabel, StructType, Type, TypeData};

impl Remap<'_> {
    pub(super) fn new_type(&mut self, old: Type) -> Type {
        let given = self.newest_first().find_map(|scope| scope.types.get(&old).copied());
        let given = given.or_else(|| self.rules?.replace_type(&self.from, old));
        let new = given.unwrap_or_else(|| self.type_from_parts(old));
        self.derived.types.insert(old, new);
        new
    }

    fn types(&mut self, old: &[Type]) -> Box<[Type]> {
        old.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn members(&mut self, old: &StructType) -> StructType {
        StructType { fields: self.types(&old.fields), packed: old.packed }
    }

    fn type_from_parts(&mut self, old: Type) -> Type {
        let from = self.from.clone();
        let new = match *from.type_data(old) {
            TypeData::Array { element, len } => TypeData::Array { element: self.ty(element), len },
            TypeData::Vector { element, len, scalable } => {
                TypeData::Vector { element: self.ty(element), len, scalable }
            }
            TypeData::Struct(ref members) => TypeData::Struct(self.members(members)),
            TypeData::Function(ref function) => TypeData::Function(FunctionType {
                params: self.types(&function.params),
                results: self.types(&function.results),
                variadic: function.variadic,
            }),
            TypeData::Named { name, numbered } => {
                let members = from.struct_type(old).map(|members| self.members(members));
                return self.named_struct(self.name(name), numbered, members);
            }
            TypeData::Dialect { name, params } => {
                TypeData::Dialect { name: self.name(name), params: self.list(params) }
            }
            TypeData::Mlir(_) if !self.stays_in_context() => {
                self.met_mlir = true;
                TypeData::Void
            }
            ref leaf => leaf.clone(),
        };
        self.to.intern_type(new)
    }

    /// The first of `name`, `name.1`, `name.2`... that is free or has these members.
    ///
    /// An opaque structure never gains members: layouts may be cached, and it could close a cycle.
    fn named_struct(&mut self, name: Name, numbered: bool, members: Option<StructType>) -> Type {
        let to = &self.to;
        let mut candidate = to.intern_type(TypeData::Named { name, numbered });
        for suffix in 1u64.. {
            match to.struct_type(candidate) {
                None if self.known_structs.contains(&candidate) && members.is_some() => {}
                Some(known) if members.as_ref().is_some_and(|members| members != known) => {}
                _ => break,
            }
            let stem = if numbered { b"anon" } else { to.bytes(name) };
            let name = to.name([stem, format!(".{suffix}").as_bytes()].concat());
            candidate = to.intern_type(TypeData::Named { name, numbered: false });
        }
        if self.known_structs.insert(candidate) {
            self.new_structs.push(candidate);
            members.map(|members| to.define_struct(candidate, members));
        }
        candidate
    }
}
