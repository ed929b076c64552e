//! Pipelines as text: the table of known passes, and reading and writing.

mod build;
mod print;
mod syntax;

use std::any::{Any, TypeId};
use std::fmt;

use lapidary_ir::{Body, Module};

pub use self::build::OptionText;
pub use self::print::{Printable, block_label};
use self::syntax::Piece;
use crate::pipeline::PIPELINE_KIND;
use crate::{Declared, EachFunction, Fixpoint, Nest, Pass, PassInfo, Pipeline, Unit};

/// What is wrong with pipeline text, and where.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct PipelineError {
    /// The offset in the text.
    pub offset: usize,
    /// What is wrong.
    pub message: String,
}

impl PipelineError {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for PipelineError {}

type Maker<U> = Box<dyn Fn() -> Box<dyn Pass<U>> + Send + Sync>;

struct Entry {
    info: &'static PassInfo,
    defaults: Vec<String>,
    unit: TypeId,
    unit_name: &'static str,
    /// The kind of unit that it leads to, if it is a nest.
    inner: Option<TypeId>,
    /// A [`Maker`] for its kind of unit.
    make: Box<dyn Any + Send + Sync>,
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

/// The passes and named pipelines that pipeline text may use.
pub struct Passes {
    entries: Vec<Entry>,
    /// Names such as `default<O2>`, with the text that each stands for.
    named: Vec<(String, String)>,
    printers: Vec<print::Printer>,
}

impl Default for Passes {
    /// Only `print` and the passes that run other passes.
    fn default() -> Self {
        let mut passes = Self { entries: Vec::new(), named: Vec::new(), printers: Vec::new() };
        passes.add_nest(EachFunction::default);
        passes.add(Fixpoint::<Module>::default);
        passes.add(Fixpoint::<Body>::default);
        passes.add(print::Print::default);
        passes.add_printable::<lapidary_ir::DomTree>();
        passes
    }
}

impl Passes {
    /// Makes a pass known. It takes the place of one with the same name on the same kind of unit.
    pub fn add<U: Unit, P: Pass<U>>(&mut self, make: impl Fn() -> P + Send + Sync + 'static) {
        let (example, unit) = (make(), TypeId::of::<U>());
        let (info, defaults) = (example.info(), example.option_values());
        let make: Maker<U> = Box::new(move || Box::new(make()));
        self.entries.retain(|entry| (entry.info.name, entry.unit) != (info.name, unit));
        self.entries.push(Entry {
            info,
            defaults,
            unit,
            unit_name: U::NAME,
            inner: None,
            make: Box::new(make),
        });
    }

    /// Makes a kind of unit known, through the pass that finds such units.
    pub fn add_nest<U: Unit, N: Nest<U>>(&mut self, make: impl Fn() -> N + Send + Sync + 'static) {
        self.add(make);
        self.entries
            .iter_mut()
            .last()
            .into_iter()
            .for_each(|entry| entry.inner = Some(TypeId::of::<N::Inner>()));
    }

    /// Lets `name`, such as `default<O2>`, stand for the pipeline `text`.
    pub fn add_pipeline(&mut self, name: &str, text: &str) {
        self.named.retain(|(known, _)| known != name);
        self.named.push((name.to_owned(), text.to_owned()));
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

    /// Reads pipeline text. A pass on a smaller unit than `U` is nested as it needs.
    pub fn parse<U: Unit>(&self, text: &str) -> Result<Pipeline<U>, PipelineError> {
        build::Builder::new(self).pipeline(Piece { text, offset: 0 })
    }
}

/// A pass with all its options, in LLVM's spelling.
pub(crate) fn print_pass(pass: &dyn Declared) -> String {
    let info = pass.info();
    let (mut options, mut children) = (Vec::new(), None);
    for (option, value) in info.options.iter().zip(pass.option_values()) {
        let is_plain =
            value.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
        if option.kind == PIPELINE_KIND && children.is_none() {
            children = Some(format!("({value})"));
        } else if is_plain {
            options.push(format!("{}={value}", option.name()));
        } else {
            let (open, close) = match option.kind {
                PIPELINE_KIND => ('{', '}'),
                _ if value.contains('"') => ('\'', '\''),
                _ => ('"', '"'),
            };
            options.push(format!("{}={open}{value}{close}", option.name()));
        }
    }
    let options =
        if options.is_empty() { String::new() } else { format!("<{}>", options.join(";")) };
    format!("{}{options}{}", info.name, children.unwrap_or_default())
}
