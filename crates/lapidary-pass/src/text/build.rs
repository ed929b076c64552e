//! From the elements of pipeline text to passes, nested and with their options set.

use std::any::TypeId;

use super::syntax::{Element, Piece};
use super::{Entry, Maker, Passes, PipelineError};
use crate::pipeline::PIPELINE_KIND;
use crate::{Declared, OptionInfo, Pass, Pipeline, Unit};

/// How deeply pipelines may nest.
const MAX_DEPTH: usize = 64;

/// Names of the module itself, and of LLVM's walk over the call graph, which `inliner` does alone.
const MODULE_ANCHORS: [&str; 3] = ["module", "builtin.module", "cgscc"];

/// The value of an option, as written.
pub struct OptionText<'a> {
    piece: Piece<'a>,
    builder: Builder<'a>,
}

impl OptionText<'_> {
    /// The text, without the quotes or braces around it.
    pub fn as_str(&self) -> &str {
        self.piece.text
    }

    /// The text read as a pipeline.
    pub fn as_pipeline<U: Unit>(&self) -> Result<Pipeline<U>, PipelineError> {
        self.builder.pipeline(self.piece)
    }

    pub(super) fn passes(&self) -> &Passes {
        self.builder.passes
    }

    /// An error that points at the value.
    pub fn error(&self, message: impl Into<String>) -> PipelineError {
        self.piece.error(message)
    }
}

/// "; did you mean ...?", if one of `known` is near `name`.
pub(super) fn suggestion<S: AsRef<str>>(name: &str, known: impl Iterator<Item = S>) -> String {
    let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(name, known.as_ref()));
    nearest.map_or_else(String::new, |nearest| format!("; did you mean '{}'?", nearest.as_ref()))
}

#[derive(Clone, Copy)]
pub(super) struct Builder<'a> {
    passes: &'a Passes,
    depth: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn new(passes: &'a Passes) -> Self {
        Self { passes, depth: 0 }
    }

    pub(super) fn pipeline<U: Unit>(self, text: Piece<'_>) -> Result<Pipeline<U>, PipelineError> {
        if self.depth == MAX_DEPTH {
            return Err(text.error(format!("pipelines nest more than {MAX_DEPTH} deep")));
        }
        let inner = Self { depth: self.depth + 1, ..self };
        let unit = TypeId::of::<U>();
        let mut pipeline = Pipeline::default();
        let mut elements = text.elements()?.into_iter().peekable();
        while let Some(element) = elements.next() {
            if let Some(entry) = self.find(element.name.text, unit) {
                pipeline.push_boxed(inner.pass(entry, &element)?);
            } else if let Some(children) =
                element.children.filter(|_| self.is_own_anchor::<U>(&element))
            {
                pipeline.append(inner.pipeline(children)?);
            } else if let Some(text) = self.named_pipeline(&element) {
                let relocate = |error: PipelineError| element.name.error(error.message);
                pipeline.append(inner.pipeline(Piece { text, offset: 0 }).map_err(relocate)?);
            } else {
                let nest = self
                    .nest_toward(element.name.text, unit)
                    .ok_or_else(|| self.unusable::<U>(&element))?;
                // Neighbours that need the same nest share it, so each unit takes them in one go.
                let shares_nest = |next: &Element<'_>| {
                    self.find(next.name.text, unit).is_none()
                        && self
                            .nest_toward(next.name.text, unit)
                            .is_some_and(|other| std::ptr::eq(other, nest))
                };
                let last = std::iter::from_fn(|| elements.next_if(shares_nest)).last();
                let last = last.map_or(element.whole, |last| last.whole);
                let run = text.slice(
                    element.whole.offset - text.offset,
                    last.offset + last.text.len() - text.offset,
                );
                pipeline.push_boxed(inner.pass(
                    nest,
                    &Element { options: Vec::new(), children: Some(run), ..element },
                )?);
            }
        }
        Ok(pipeline)
    }

    fn entries_named(self, name: &str) -> impl Iterator<Item = &'a Entry> {
        let name = name.strip_prefix("pylir-").unwrap_or(name);
        self.passes
            .entries
            .iter()
            .filter(move |entry| entry.info.name == name || entry.info.aliases.contains(&name))
    }

    fn find(self, name: &str, unit: TypeId) -> Option<&'a Entry> {
        self.entries_named(name).find(|entry| entry.unit == unit)
    }

    /// Whether the element only restates the kind of unit, as `module(...)` does at the top.
    fn is_own_anchor<U: Unit>(self, element: &Element<'_>) -> bool {
        let name = element.name.text;
        element.options.is_empty()
            && (self.entries_named(name).any(|entry| entry.inner == Some(TypeId::of::<U>()))
                || MODULE_ANCHORS.contains(&name)
                    && TypeId::of::<U>() == TypeId::of::<lapidary_ir::Module>())
    }

    fn named_pipeline(self, element: &Element<'_>) -> Option<&'a str> {
        let named = self.passes.named.iter().find(|(name, _)| name == element.whole.text);
        named.map(|(_, text)| text.as_str())
    }

    /// The nest on `unit` that starts the shortest way down to where the pass `name` runs.
    fn nest_toward(self, name: &str, unit: TypeId) -> Option<&'a Entry> {
        let nests_on = |unit| self.passes.entries.iter().filter(move |entry| entry.unit == unit);
        let mut ways: Vec<(&Entry, TypeId)> =
            nests_on(unit).filter_map(|nest| Some((nest, nest.inner?))).collect();
        let mut tried = 0;
        while let Some(&(first, reached)) = ways.get(tried) {
            if self.find(name, reached).is_some() {
                return Some(first);
            }
            for further in nests_on(reached).filter_map(|nest| nest.inner) {
                if ways.iter().all(|way| way.1 != further) {
                    ways.push((first, further));
                }
            }
            tried += 1;
        }
        None
    }

    fn unusable<U: Unit>(self, element: &Element<'_>) -> PipelineError {
        let name = element.name.text;
        let runs_on = self.entries_named(name).next().map(|entry| entry.unit_name);
        if let Some(runs_on) = runs_on.or(MODULE_ANCHORS.contains(&name).then_some("module")) {
            return element.name.error(format!(
                "'{name}' runs on a {runs_on}, so it cannot stand in a {} pipeline",
                U::NAME
            ));
        }
        let named = self.passes.named.iter().map(|(name, _)| name.as_str());
        if named.clone().any(|known| known.split('<').next() == Some(name)) {
            let text = element.whole.text;
            return element
                .name
                .error(format!("unknown pipeline '{text}'{}", suggestion(text, named)));
        }
        let known = self.passes.entries.iter().map(|entry| entry.info.name).chain(named);
        element.name.error(format!("unknown pass '{name}'{}", suggestion(name, known)))
    }

    fn pass<U: Unit>(
        self,
        entry: &Entry,
        element: &Element<'_>,
    ) -> Result<Box<dyn Pass<U>>, PipelineError> {
        let make = entry.make.downcast_ref::<Maker<U>>().expect("the entry was found by its unit");
        let mut pass = make();
        for &(key, value) in &element.options {
            self.set_option(&mut *pass, key, value)?;
        }
        if let Some(piece) = element.children {
            let index = entry.info.options.iter().position(|option| option.kind == PIPELINE_KIND);
            let index = index.ok_or_else(|| {
                element.name.error(format!("'{}' runs no other passes", entry.info.name))
            })?;
            pass.set_option(index, &OptionText { piece, builder: self })?;
        }
        Ok(pass)
    }

    /// Sets `key=value`, `flag`, `no-flag`, or a bare value for a first option that is a string.
    fn set_option(
        self,
        pass: &mut dyn Declared,
        key: Piece<'_>,
        value: Option<Piece<'_>>,
    ) -> Result<(), PipelineError> {
        let info = pass.info();
        let named = |name: &str| info.options.iter().position(|option| option.name() == name);
        let word = |text| Piece { text, offset: key.offset };
        let found = match value {
            Some(value) => named(key.text).map(|index| (index, value)),
            None => (named(key.text).map(|index| (index, word("true"))))
                .or_else(|| Some((named(key.text.strip_prefix("no-")?)?, word("false"))))
                .or_else(|| (info.options.first()?.kind == "string").then_some((0, key))),
        };
        let Some((index, piece)) = found else {
            let nearest = suggestion(key.text, info.options.iter().map(OptionInfo::name));
            return Err(key.error(format!("'{}' has no option '{}'{nearest}", info.name, key.text)));
        };
        pass.set_option(index, &OptionText { piece, builder: self })
    }
}
