//! The table of what pipeline text may name.

use std::any::{Any, TypeId};

use lapidary_ir::Module;

use super::build::Builder;
use super::syntax::Piece;
use super::{NamedText, PipelineError, Setup, suggestion};
use crate::builtin::{self, KnownAnalysis};
use crate::{Fixpoint, Nest, Pass, PassInfo, Pipeline, Property, Unit};

pub(super) type Maker<U> = Box<dyn Fn() -> Box<dyn Pass<U>> + Send + Sync>;

pub(super) struct Entry {
    pub(super) info: &'static PassInfo,
    pub(super) defaults: Vec<String>,
    pub(super) unit: TypeId,
    pub(super) unit_name: &'static str,
    /// The kind of unit that it leads to, if it is a nest.
    pub(super) inner: Option<TypeId>,
    /// A [`Maker`] for its kind of unit.
    pub(super) make: Box<dyn Any + Send + Sync>,
}

/// A known pass, as listed for users.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listed<'a> {
    /// Its description.
    pub info: &'static PassInfo,
    /// The default of each option.
    pub defaults: &'a [String],
    /// The kinds of unit that it runs on.
    pub units: Vec<&'static str>,
}

/// The passes, analyses, named pipelines and extension points that pipeline text may use.
pub struct Passes {
    pub(super) entries: Vec<Entry>,
    pub(crate) analyses: Vec<KnownAnalysis>,
    /// Names such as `default<O2>`, with the text that each stands for.
    pub(super) named: Vec<NamedText>,
    /// Each extension point, with what is inserted there.
    pub(super) points: Vec<(String, Vec<NamedText>)>,
    /// Each plugin, with its arguments.
    pub(super) plugins: Vec<(String, Vec<String>)>,
    pub(super) disabled: Vec<&'static str>,
    /// Passes, each with an option and the value that it has unless the text gives another.
    pub(super) defaults: Vec<(&'static str, NamedText, NamedText)>,
    prefixes: Vec<&'static str>,
}

impl Default for Passes {
    /// Only the pass manager's own passes, such as `function`, `fixpoint` and `print`.
    fn default() -> Self {
        let (entries, analyses, named, points, plugins, disabled, defaults, prefixes) =
            Default::default();
        let mut passes =
            Self { entries, analyses, named, points, plugins, disabled, defaults, prefixes };
        builtin::register(&mut passes);
        passes
    }
}

/// What is kept under `name` in a list of one `kind` of thing.
pub(super) fn position_of<T>(
    kind: &str,
    name: &str,
    list: &[(impl AsRef<str>, T)],
) -> Result<usize, String> {
    let names = || list.iter().map(|known| known.0.as_ref());
    let position = names().position(|known| known == name);
    position.ok_or_else(|| format!("unknown {kind} '{name}'{}", suggestion(name, names())))
}

impl Passes {
    /// Makes a pass known. It takes the place of one with the same name on the same kind of unit.
    pub fn add<U: Unit, P: Pass<U>>(&mut self, make: impl Fn() -> P + Send + Sync + 'static) {
        self.add_entry(make, None);
    }

    /// Makes a kind of unit known, through the pass that finds such units.
    pub fn add_nest<U: Unit, N: Nest<U>>(&mut self, make: impl Fn() -> N + Send + Sync + 'static) {
        self.add_entry(make, Some(TypeId::of::<N::Inner>()));
        self.add(Fixpoint::<N::Inner>::default);
    }

    fn add_entry<U: Unit, P: Pass<U>>(
        &mut self,
        make: impl Fn() -> P + Send + Sync + 'static,
        inner: Option<TypeId>,
    ) {
        let (example, unit) = (make(), TypeId::of::<U>());
        let (info, defaults) = (example.info(), example.option_values());
        let make: Maker<U> = Box::new(move || Box::new(make()));
        let make = Box::new(make);
        self.entries.retain(|entry| (entry.info.name, entry.unit) != (info.name, unit));
        self.entries.push(Entry { info, defaults, unit, unit_name: U::NAME, inner, make });
    }

    /// Lets `prefix` stand before any name or alias of a pass.
    #[doc(hidden)]
    pub fn add_prefix(&mut self, prefix: &'static str) {
        self.prefixes.push(prefix);
    }

    /// Lets `name`, such as `default<O2>`, stand for the pipeline `text`.
    pub fn add_pipeline(&mut self, name: &str, text: &str) {
        self.named.retain(|known| known.name != name);
        self.named.push(NamedText { name: name.to_owned(), text: text.to_owned() });
    }

    /// Lets `extension<name>` stand, in any pipeline, for what is [inserted](Self::insert) there.
    pub fn add_extension_point(&mut self, name: &str) {
        if self.points.iter().all(|point| point.0 != name) {
            self.points.push((name.to_owned(), Vec::new()));
        }
    }

    /// Inserts the pipeline `text` at an extension point, after what is there.
    ///
    /// The text is read with each pipeline that has the point.
    pub fn insert(&mut self, point: &str, text: &str) -> Result<(), PipelineError> {
        let index = position_of("extension point", point, &self.points);
        let inserted = NamedText { name: format!("extension<{point}>"), text: text.to_owned() };
        self.points[index.map_err(PipelineError::new)?].1.push(inserted);
        Ok(())
    }

    /// Leaves a pass out of the pipelines that are read from now on. Those nested in it stay.
    pub fn disable(&mut self, name: &str) -> Result<(), PipelineError> {
        let name = self.resolve(name)?;
        if self.entries_named(name).any(|entry| entry.inner.is_some()) {
            let message = format!("'{name}' only runs other passes; disable those instead");
            return Err(PipelineError::new(message));
        }
        self.disabled.push(name);
        Ok(())
    }

    /// Changes the default of a pass's option, in the pipelines that are read from now on.
    pub fn set_default(
        &mut self,
        pass: &str,
        option: &str,
        value: &str,
    ) -> Result<(), PipelineError> {
        let pass = self.resolve(pass)?;
        let named =
            |text: &str| NamedText { name: format!("{pass}<{option}>"), text: text.to_owned() };
        self.defaults.push((pass, named(option), named(value)));
        Ok(())
    }

    /// Makes the name of a plugin known, so that it can be [given arguments](Self::give_argument).
    pub fn add_plugin(&mut self, name: &str) {
        if self.plugins.iter().all(|plugin| plugin.0 != name) {
            self.plugins.push((name.to_owned(), Vec::new()));
        }
    }

    /// Adds to what a plugin's passes find in their [`Setup`].
    pub fn give_argument(&mut self, plugin: &str, argument: &str) -> Result<(), PipelineError> {
        let index = position_of("plugin", plugin, &self.plugins).map_err(PipelineError::new)?;
        self.plugins[index].1.push(argument.to_owned());
        Ok(())
    }

    /// The only place where aliases and prefixes are understood. A pass's own name wins over both.
    pub(super) fn proper_name(&self, name: &str) -> Option<&'static str> {
        let infos = || self.entries.iter().rev().map(|entry| entry.info);
        let bare = self.prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix));
        let info = std::iter::once(name).chain(bare).find_map(|name| {
            let by_alias = || infos().find(|info| info.aliases.contains(&name));
            infos().find(|info| info.name == name).or_else(by_alias)
        });
        info.map(|info| info.name)
    }

    /// The name under which a pass is reported, given any that it answers to.
    pub fn resolve(&self, name: &str) -> Result<&'static str, PipelineError> {
        self.proper_name(name).ok_or_else(|| PipelineError::new(self.unknown_pass(name, [])))
    }

    pub(super) fn unknown_pass<'a>(
        &'a self,
        name: &str,
        others: impl IntoIterator<Item = &'a str>,
    ) -> String {
        let infos = || self.entries.iter().map(|entry| entry.info);
        let aliases = infos().flat_map(|info| info.aliases.iter().copied());
        let known = infos().map(|info| info.name).chain(aliases).map(|it| it as &str).chain(others);
        let bare = self.prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
        format!("unknown pass '{name}'{}", suggestion(bare.unwrap_or(name), known))
    }

    pub(super) fn entries_named(&self, name: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let name = self.proper_name(name);
        self.entries.iter().filter(move |entry| Some(entry.info.name) == name)
    }

    /// The properties that any known pass deals in, with repeats.
    pub(crate) fn properties(&self) -> impl Iterator<Item = Property> {
        let infos = self.entries.iter().map(|entry| entry.info);
        infos.flat_map(|info| [info.requires, info.establishes, info.destroys]).flatten().copied()
    }

    /// The known passes, in alphabetical order.
    pub fn list(&self) -> Vec<Listed<'_>> {
        let mut listed: Vec<Listed<'_>> = Vec::new();
        for Entry { info, defaults, unit_name, .. } in &self.entries {
            match listed.iter_mut().find(|known| known.info.name == info.name) {
                Some(known) => known.units.push(unit_name),
                None => listed.push(Listed { info, defaults, units: vec![unit_name] }),
            }
        }
        listed.sort_by_key(|pass| pass.info.name);
        listed
    }

    /// The name of each known analysis and of the unit that it is about, in alphabetical order.
    pub fn list_analyses(&self) -> Vec<(&'static str, &'static str)> {
        let mut listed: Vec<_> = self.analyses.iter().map(|it| (it.name, it.unit_name())).collect();
        listed.sort_unstable();
        listed
    }

    /// The names of the named pipelines.
    pub fn list_pipelines(&self) -> impl Iterator<Item = &str> {
        self.named.iter().map(|named| named.name.as_str())
    }

    pub(crate) fn setup(&self) -> Setup<'_> {
        Setup::new(Builder::new(self))
    }

    /// Reads pipeline text. A pass on a smaller unit than `U` is nested as it needs.
    ///
    /// A pipeline on modules is refused if a pass would lack a property that it requires.
    pub fn parse<U: Unit>(&self, text: &str) -> Result<Pipeline<U>, PipelineError> {
        let pipeline: Pipeline<U> = Builder::new(self).pipeline(Piece::given(text))?;
        let is_whole = TypeId::of::<U>() == TypeId::of::<Module>();
        let Some(need) = pipeline.contract.unmet().filter(|_| is_whole) else {
            return Ok(pipeline);
        };
        let mut infos = self.entries.iter().map(|entry| entry.info);
        let remedy = match infos.find(|info| info.establishes.contains(&need.property)) {
            Some(info) if self.disabled.contains(&info.name) => {
                format!("; '{}', which establishes it, is disabled", info.name)
            }
            Some(info) => format!("; '{}' establishes it", info.name),
            None => String::new(),
        };
        Err(need.into_error(&remedy))
    }
}
