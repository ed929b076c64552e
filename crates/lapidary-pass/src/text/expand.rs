//! Replaces the elements of pipeline text that only stand for others.

use std::any::TypeId;

use lapidary_ir::Module;

use super::PipelineError;
use super::build::Builder;
use super::syntax::{Element, Piece};
use super::table::position_of;
use crate::option::PIPELINE_KIND;
use crate::{Operation, Unit};

/// MLIR's name of a module. It means a nested module where it stands directly in itself.
pub(super) const MLIR_MODULE: &str = "builtin.module";

/// Names of the module itself, and of LLVM's walk over the call graph, which `inliner` does alone.
pub(super) const MODULE_ANCHORS: [&str; 3] = ["module", MLIR_MODULE, "cgscc"];

impl<'a> Builder<'a> {
    /// Appends the elements that those of a pipeline on `U` come to: with named pipelines and
    /// extension points written out, and without disabled passes and needless anchors.
    pub(super) fn expand<U: Unit>(
        self,
        elements: Vec<Element<'a>>,
        is_in_module: bool,
        into: &mut Vec<Element<'a>>,
    ) -> Result<(), PipelineError> {
        for element in elements {
            let Some(texts) = self.stands_for::<U>(&element, is_in_module)? else {
                into.push(self.spell_out_analysis(element));
                continue;
            };
            let is_in_module = is_in_module || element.name.text == MLIR_MODULE;
            for text in texts {
                self.deeper(element.name)?.expand::<U>(text.elements()?, is_in_module, into)?;
            }
        }
        Ok(())
    }

    fn stands_for<U: Unit>(
        self,
        element: &Element<'a>,
        is_in_module: bool,
    ) -> Result<Option<Vec<Piece<'a>>>, PipelineError> {
        let (passes, name) = (self.passes, element.name.text);
        if let Some(named) = passes.named.iter().find(|named| named.name == element.whole.text) {
            return Ok(Some(vec![Piece::named(named)]));
        }
        if let ("extension", [(point, None)], None) = (name, &*element.options, element.children) {
            let index = position_of("extension point", point.text, &passes.points);
            let inserted = &passes.points[index.map_err(|message| point.error(message))?].1;
            return Ok(Some(inserted.iter().map(Piece::named).collect()));
        }
        let mut entries = passes.entries_named(name);
        if let Some(entry) = entries.find(|entry| passes.disabled.contains(&entry.info.name)) {
            let pipelines = entry.info.options.iter().filter(|it| it.kind == PIPELINE_KIND);
            let given = pipelines.filter_map(|option| {
                element.options.iter().find(|(key, _)| key.text == option.name())?.1
            });
            return Ok(Some(given.chain(element.children).collect()));
        }
        let unit = TypeId::of::<U>();
        let names_module = MODULE_ANCHORS.contains(&name) && !(is_in_module && name == MLIR_MODULE);
        let restates_unit = name == "any"
            || names_module && unit == TypeId::of::<Module>()
            || passes.entries_named(name).any(|entry| entry.inner == Some(unit));
        let is_needless =
            restates_unit && element.options.is_empty() && self.find(name, unit).is_none();
        Ok(element.children.filter(|_| is_needless).map(|children| vec![children]))
    }

    /// The bare name of an analysis asks for it to be computed.
    fn spell_out_analysis(self, element: Element<'a>) -> Element<'a> {
        let name = element.name;
        if self.passes.analyses.iter().any(|analysis| analysis.name == element.whole.text)
            && self.passes.proper_name(name.text).is_none()
        {
            return Element {
                name: name.standing_for("require"),
                options: vec![(name, None)],
                ..element
            };
        }
        element
    }

    /// Whether the element nests a pipeline on an op that no pass is named after, as `scf.for(...)`.
    pub(super) fn is_op_anchor(self, element: &Element<'_>) -> bool {
        let name = element.name.text;
        // Any op may be unknown, but none is a slip of one letter away from `func.func`.
        let is_slip = |known: &str| strsim::damerau_levenshtein(name, known) == 1;
        name.contains('.')
            && element.children.is_some()
            && element.options.is_empty()
            && self.passes.proper_name(name).is_none()
            && !(name.len() < 20 && ["func.func", MLIR_MODULE].into_iter().any(is_slip))
    }

    /// Whether an op anchor in a module holds functions, rather than being an op inside of them.
    pub(super) fn holds_functions(self, anchor: &Element<'a>) -> Result<bool, PipelineError> {
        if anchor.name.text.ends_with("module") {
            return Ok(true);
        }
        let mut first = anchor.clone();
        let mut builder = self;
        while let Some(children) = first.children {
            builder = builder.deeper(first.name)?;
            let Some(child) = children.elements()?.into_iter().next() else { break };
            if self.passes.entries_named(child.name.text).any(|it| it.inner.is_some())
                && self.find(child.name.text, TypeId::of::<Module>()).is_some()
            {
                return Ok(true);
            }
            first = child;
        }
        Ok(self.find(first.name.text, TypeId::of::<Operation>()).is_none())
    }
}
