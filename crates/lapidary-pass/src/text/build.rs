//! From the elements of pipeline text to passes, nested and with their options set.

use std::any::TypeId;

use lapidary_ir::{Body, Module};

use super::expand::{MLIR_MODULE, MODULE_ANCHORS};
use super::syntax::{Element, Piece};
use super::table::{Entry, Maker, position_of};
use super::{Passes, PipelineError, suggestion};
use crate::option::{NAME_KIND, PIPELINE_KIND};
use crate::{Declared, OptionInfo, OptionValue, Pipeline, Unit};

/// How deeply pipelines may nest.
const MAX_DEPTH: usize = 64;

/// The longest text of a pipeline, in KiB. That of `-O3`, written out, takes two.
const MAX_LENGTH: usize = 64;

/// The value of an option, as written.
pub struct OptionText<'a> {
    piece: Piece<'a>,
    /// The passes of a nest that was not written, which need not stand together in any text.
    elements: Option<Vec<Element<'a>>>,
    builder: Builder<'a>,
}

impl<'a> OptionText<'a> {
    /// The text, without the quotes or braces around it.
    pub fn as_str(&self) -> &str {
        self.piece.text
    }

    /// The text read as a pipeline.
    pub fn as_pipeline<U: Unit>(&self) -> Result<Pipeline<U>, PipelineError> {
        let builder = self.builder.deeper(self.piece)?;
        match &self.elements {
            Some(elements) => builder.pipeline_of(elements.clone()),
            None => builder.pipeline(self.piece),
        }
    }

    /// The one of `choices` that the text names. `kind` is what an error calls them.
    pub fn choose<T: Clone>(&self, kind: &str, choices: &[(&str, T)]) -> Result<T, PipelineError> {
        let index = position_of(kind, self.as_str(), choices).map_err(|why| self.error(why))?;
        Ok(choices[index].1.clone())
    }

    /// An error that points at the value.
    pub fn error(&self, message: impl Into<String>) -> PipelineError {
        self.piece.error(message)
    }

    pub(crate) fn items(&self) -> Result<Vec<Self>, PipelineError> {
        let item = |piece: Piece<'a>| Ok(self.builder.option_text(piece.unquoted()?));
        self.piece.items()?.into_iter().map(item).collect()
    }

    pub(crate) fn passes(&self) -> &'a Passes {
        self.builder.passes
    }
}

/// What a pass can ask while it [initializes](crate::Pass::initialize).
pub struct Setup<'a>(Builder<'a>);

impl<'a> Setup<'a> {
    pub(super) fn new(builder: Builder<'a>) -> Self {
        Self(builder)
    }

    /// What the user gave to a plugin with `-X plugin:argument`, in order.
    pub fn arguments(&self, plugin: &str) -> &'a [String] {
        let known = self.0.passes.plugins.iter().find(|known| known.0 == plugin);
        known.map_or(&[], |known| &known.1)
    }

    /// Reads the text of a pipeline for the pass to run itself.
    pub fn pipeline<U: Unit>(&self, text: &str) -> Result<Pipeline<U>, PipelineError> {
        let piece = Piece::given(text);
        self.0.deeper(piece)?.pipeline(piece)
    }

    pub(crate) fn passes(&self) -> &'a Passes {
        self.0.passes
    }
}

#[derive(Clone, Copy)]
pub(super) struct Builder<'a> {
    pub(super) passes: &'a Passes,
    depth: usize,
}

fn is_module<U: Unit>() -> bool {
    TypeId::of::<U>() == TypeId::of::<Module>()
}

fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

impl<'a> Builder<'a> {
    pub(super) fn new(passes: &'a Passes) -> Self {
        Self { passes, depth: 0 }
    }

    pub(super) fn deeper(self, place: Piece<'_>) -> Result<Self, PipelineError> {
        if self.depth == MAX_DEPTH {
            return Err(place.error(format!("pipelines nest more than {MAX_DEPTH} deep")));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    fn option_text(self, piece: Piece<'a>) -> OptionText<'a> {
        OptionText { piece, elements: None, builder: self }
    }

    pub(super) fn pipeline<U: Unit>(self, text: Piece<'a>) -> Result<Pipeline<U>, PipelineError> {
        if text.text.len() > MAX_LENGTH << 10 {
            return Err(text.error(format!("this pipeline is longer than {MAX_LENGTH} KiB")));
        }
        self.pipeline_of(text.elements()?)
    }

    fn pipeline_of<U: Unit>(self, written: Vec<Element<'a>>) -> Result<Pipeline<U>, PipelineError> {
        let (mut pipeline, mut elements) = (Pipeline::default(), Vec::new());
        self.expand::<U>(written, false, &mut elements)?;
        let mut elements = elements.into_iter().peekable();
        while let Some(element) = elements.next() {
            match self.placement::<U>(&element)? {
                Placement::Here(entry) => self.add(entry, &element, None, &mut pipeline)?,
                Placement::OnOps(entry) => {
                    let options = vec![(element.name.standing_for("name"), Some(element.name))];
                    self.add(entry, &Element { options, ..element }, None, &mut pipeline)?;
                }
                Placement::AroundFunctions => self.add_within(&element, "", &mut pipeline)?,
                // Neighbours that need the same nest share it, so each unit takes them in one go.
                Placement::Inside(nest) => {
                    let shares_nest = |next: &Element<'a>| {
                        let placement = self.placement::<U>(next);
                        matches!(placement, Ok(Placement::Inside(it)) if std::ptr::eq(it, nest))
                    };
                    let mut run = vec![element.clone()];
                    run.extend(std::iter::from_fn(|| elements.next_if(shares_nest)));
                    let element = Element { options: Vec::new(), children: None, ..element };
                    self.add(nest, &element, Some(run), &mut pipeline)?;
                }
            }
        }
        Ok(pipeline)
    }

    fn placement<U: Unit>(self, element: &Element<'a>) -> Result<Placement<'a>, PipelineError> {
        let (mut name, unit) = (element.name.text, TypeId::of::<U>());
        if self.is_op_anchor(element) && (is_module::<U>() || name != MLIR_MODULE) {
            if is_module::<U>() && self.holds_functions(element)? {
                return Ok(Placement::AroundFunctions);
            }
            name = "op";
            if let Some(entry) = self.find(name, unit) {
                return Ok(Placement::OnOps(entry));
            }
        }
        let here = self.find(name, unit).map(Placement::Here);
        let placement = here.or_else(|| self.nest_toward(name, unit).map(Placement::Inside));
        placement.ok_or_else(|| self.unusable::<U>(element))
    }

    /// Adds the passes of `anchor(...)`, for the functions in such ops within the ops of `path`.
    fn add_within<U: Unit>(
        self,
        anchor: &Element<'a>,
        path: &str,
        pipeline: &mut Pipeline<U>,
    ) -> Result<(), PipelineError> {
        let (builder, path) = (self.deeper(anchor.name)?, format!("{path}{}", anchor.name.text));
        let children = anchor.children.map_or(Ok(Vec::new()), Piece::elements)?;
        let is_inner = |child: &Element<'a>| {
            self.is_op_anchor(child) && self.holds_functions(child).unwrap_or(true)
        };
        for run in children.chunk_by(|first, second| !is_inner(first) && !is_inner(second)) {
            if is_inner(&run[0]) {
                builder.add_within(&run[0], &format!("{path},"), pipeline)?;
                continue;
            }
            let nests = |entry: &&Entry| entry.inner == Some(TypeId::of::<Body>());
            let nest = self.passes.entries.iter().find(nests).expect("'function' is built in");
            let name = anchor.name;
            let options = vec![(name.standing_for("within"), Some(name.standing_for(&path)))];
            let element = Element { options, children: None, ..anchor.clone() };
            builder.add(nest, &element, Some(run.to_vec()), pipeline)?;
        }
        Ok(())
    }

    pub(super) fn find(self, name: &str, unit: TypeId) -> Option<&'a Entry> {
        self.passes.entries_named(name).find(|entry| entry.unit == unit)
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
        let (name, text) = (element.name.text, element.whole.text);
        let is_anchor = name == "any" || MODULE_ANCHORS.contains(&name);
        let runs_on = self.passes.entries_named(name).next().map(|entry| entry.unit_name);
        let named = self.passes.named.iter().map(|named| named.name.as_str());
        let message = if is_anchor && (element.children.is_none() || !element.options.is_empty()) {
            format!("'{name}' takes only passes, as in '{name}(dce)'")
        } else if let Some(runs_on) = runs_on.or(is_anchor.then_some(Module::NAME)) {
            let (runs_on, here) = (with_article(runs_on), with_article(U::NAME));
            format!("'{name}' runs on {runs_on}, so it cannot stand in {here} pipeline")
        } else if named.clone().any(|known| known.split('<').next() == Some(name)) {
            format!("unknown pipeline '{text}'{}", suggestion(text, named))
        } else {
            self.passes.unknown_pass(name, named.chain(MODULE_ANCHORS))
        };
        element.name.error(message)
    }

    /// Makes a pass and appends it. `nested` are its passes, if they are not the element's children.
    fn add<U: Unit>(
        self,
        entry: &Entry,
        element: &Element<'a>,
        nested: Option<Vec<Element<'a>>>,
        pipeline: &mut Pipeline<U>,
    ) -> Result<(), PipelineError> {
        let make = entry.make.downcast_ref::<Maker<U>>().expect("the entry was found by its unit");
        let (mut pass, info) = (make(), entry.info);
        for (_, key, value) in self.passes.defaults.iter().filter(|it| it.0 == info.name) {
            self.set_option(&mut *pass, Piece::named(key), Some(Piece::named(value)))?;
        }
        for &(key, value) in &element.options {
            self.set_option(&mut *pass, key, value)?;
        }
        if element.children.is_some() || nested.is_some() {
            let index = info.options.iter().position(|option| option.kind == PIPELINE_KIND);
            let index = index.ok_or_else(|| {
                element.name.error(format!("'{}' runs no other passes", info.name))
            })?;
            let given = element.options.iter().find(|it| it.0.text == info.options[index].name());
            if let Some((key, _)) = given {
                return Err(key.error("this pipeline is given again in parentheses"));
            }
            let piece = element.children.unwrap_or(element.name);
            pass.set_option(index, &OptionText { piece, elements: nested, builder: self })?;
        }
        pass.initialize(&Setup(self)).map_err(|refusal| element.name.error(refusal.message))?;
        pipeline.push_initialized(pass, &entry.defaults, || element.name.error(""));
        Ok(())
    }

    /// Sets `key=value`, `flag`, `no-flag`, or a bare value for a first option that is a word.
    fn set_option(
        self,
        pass: &mut dyn Declared,
        key: Piece<'a>,
        value: Option<Piece<'a>>,
    ) -> Result<(), PipelineError> {
        let info = pass.info();
        let named = |name: &str| info.options.iter().position(|option| option.name() == name);
        let flag = |name: &str| named(name).filter(|&it| info.options[it].kind == bool::KIND);
        let takes_word = |first: &OptionInfo| [String::KIND, NAME_KIND].contains(&first.kind);
        let found = match value {
            Some(value) => named(key.text).map(|index| (index, value)),
            None => (flag(key.text).map(|index| (index, key.standing_for("true"))))
                .or_else(|| Some((flag(key.text.strip_prefix("no-")?)?, key.standing_for("false"))))
                .or_else(|| info.options.first().is_some_and(takes_word).then_some((0, key))),
        };
        if let Some((index, piece)) = found {
            return pass.set_option(index, &self.option_text(piece));
        }
        let (pass, option) = (info.name, key.text);
        Err(key.error(if named(option).is_some() {
            format!("the option '{option}' needs a value, as in '{option}=...'")
        } else if info.options.is_empty() {
            format!("'{pass}' has no option '{option}', nor any other")
        } else {
            let nearest = suggestion(option, info.options.iter().map(OptionInfo::name));
            format!("'{pass}' has no option '{option}'{nearest}")
        }))
    }
}

/// Where an element goes, seen from the pipeline that it is written in.
enum Placement<'a> {
    Here(&'a Entry),
    /// It names ops, for this nest to visit.
    OnOps(&'a Entry),
    /// It names ops that hold functions.
    AroundFunctions,
    /// Into this nest, which is not written.
    Inside(&'a Entry),
}
