//! The model as text.

use std::fmt::Write;

use lapidary_ir::{Context, FloatKind, Type, TypeData};
use lapidary_isl::{Dim, Map};

use super::{Access, Array, Scop, Statement, Storage};

/// A type as LLVM spells it.
pub(crate) fn type_text(cx: &Context, ty: Type) -> String {
    match cx.type_data(ty) {
        TypeData::Int(bits) => format!("i{bits}"),
        TypeData::Index => "index".to_owned(),
        TypeData::Float(FloatKind::Half) => "half".to_owned(),
        TypeData::Float(FloatKind::Single) => "float".to_owned(),
        TypeData::Float(FloatKind::Double) => "double".to_owned(),
        TypeData::Float(kind) => format!("{kind:?}").to_lowercase(),
        TypeData::Ptr(_) => "ptr".to_owned(),
        TypeData::Vector { element, len, .. } => format!("<{len} x {}>", type_text(cx, *element)),
        _ => "aggregate".to_owned(),
    }
}

impl Array {
    /// The length of each dimension, or `*`.
    pub(crate) fn size_texts(&self) -> Vec<String> {
        let texts = self.sizes.iter().map(|size| {
            let text = size.as_ref().filter(|it| it.n_piece() == Ok(1))?.to_string();
            Some(text.split_once("[(")?.1.split_once(")]")?.0.to_owned())
        });
        texts.map(|text| text.unwrap_or_else(|| "*".to_owned())).collect()
    }
}

impl Scop {
    /// An access as a map, without what the statement's domain says anyway.
    pub(crate) fn plain_relation(&self, statement: &Statement, access: &Access) -> Map {
        let everywhere = Statement {
            domain: lapidary_isl::Set::universe(&statement.domain.get_space()),
            ..statement.clone()
        };
        let relation = everywhere.relation(self, access);
        if relation.n_basic_map() == Ok(1) {
            relation
        } else {
            relation.gist_domain(&statement.domain)
        }
    }

    /// For each statement, the map from its instances to the times at which they run.
    pub(crate) fn times(&self) -> lapidary_isl::Result<Vec<Map>> {
        let all = self.order().get_map().maps()?;
        let rank = all.first().map_or(Ok(0), |it| it.dim(Dim::Out))?;
        let time = |statement: &Statement| {
            let own =
                all.iter().find(|it| it.get_tuple_name(Dim::In).as_ref() == Some(&statement.name));
            let never = || {
                Map::empty(
                    &Map::from_domain(&statement.domain).add_dims(Dim::Out, rank).get_space(),
                )
            };
            own.map_or_else(never, |it| it.align_params(&self.context.get_space()))
        };
        Ok(self.statements.iter().map(time).collect())
    }

    /// The context, the arrays in use, and each statement's domain, times and accesses.
    pub(crate) fn text(&self, cx: &Context) -> lapidary_isl::Result<String> {
        let mut text = format!("  context: {}\n", self.context);
        for (id, array) in self.arrays.iter().enumerate() {
            if self.statements.iter().flat_map(Statement::accesses).any(|it| it.array.0 == id) {
                let kind = match array.storage {
                    Storage::Scalar { .. } => "scalar",
                    Storage::Temporary => "temporary",
                    _ => "array",
                };
                let sizes: String = array.size_texts().iter().map(|it| format!("[{it}]")).collect();
                let _ = writeln!(
                    text,
                    "  {kind}: {} {}{sizes}",
                    type_text(cx, array.element),
                    array.name
                );
            }
        }
        for (statement, time) in std::iter::zip(&self.statements, self.times()?) {
            let _ = writeln!(text, "  {}\n    domain: {}", statement.name, statement.domain);
            let _ = writeln!(text, "    schedule: {time}");
            for (_, read) in statement.reads() {
                let _ = writeln!(text, "    read: {}", self.plain_relation(statement, read));
            }
            let verb = if statement.guard.is_some() { "may write" } else { "write" };
            let _ =
                writeln!(text, "    {verb}: {}", self.plain_relation(statement, &statement.write));
        }
        Ok(text)
    }
}
