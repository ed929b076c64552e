//! Passes, and the units that they run on.

use std::fmt;

use lapidary_ir::{Body, Diagnostic, Module, Symbol, Symbols};

use crate::{Declared, PassContext, PassInfo, Settings, Setup};

/// A transformation of one kind of [`Unit`], by default a function's body.
///
/// It never says what it changed or preserved: the IR records that.
pub trait Pass<U: Unit = Body>: Declared {
    /// Runs on one unit. Other threads run on other units at the same time.
    fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult;

    /// Called once, with the options set, when the pass joins a pipeline. An error refuses it.
    fn initialize(&mut self, _setup: &Setup<'_>) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Whether one function may go through its nested pipeline more than once, so that the
    /// properties must allow that too.
    fn repeats(&self) -> bool {
        false
    }

    /// When it runs, and how it is reported.
    fn role(&self) -> Role {
        Role::Optimization
    }
}

/// What a pass is for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Role {
    /// It is skipped on `optnone` functions, and where it found nothing to do and nothing changed since.
    Optimization,
    /// It always runs: it lowers, checks or prints.
    Required,
    /// It only runs other passes, which are reported in its place.
    Container,
}

/// A kind of thing that passes run on: a [`Module`], a [`Body`], an
/// [`Operation`](crate::Operation), or a type of yours, such as a loop.
///
/// Pipelines reach a new kind through a [`Nest`](crate::Nest).
pub trait Unit: Sized + 'static {
    /// Its name in pipeline text.
    const NAME: &'static str;

    /// What a pass on it knows besides the unit.
    type Scope<'a>;

    /// The state of its edit record.
    type Stamp: PartialEq;

    /// That state now.
    fn stamp(&self) -> Self::Stamp;

    /// The IR that holds the unit, for printing and checking.
    fn ir<'a>(&'a self, scope: &'a Self::Scope<'_>) -> Ir<'a>;

    /// Whether a pass is one for this very unit.
    fn accepts(&self, _pass: &PassInfo) -> bool {
        true
    }

    /// Whether the optimization that `key` identifies has reason to run.
    fn wants(&self, _scope: &Self::Scope<'_>, _key: u64) -> bool {
        true
    }

    /// Learns that the optimization that `key` identifies ran and changed nothing.
    fn note_idle(&self, _scope: &mut Self::Scope<'_>, _key: u64) {}

    /// Brings what the unit knows of its IR up to date, after a pass has run on it.
    fn settle(&mut self) {}

    /// Recomputes the analyses that the scope has cached, and returns how many there are.
    fn verify_analyses(&self, _scope: &mut Self::Scope<'_>, _settings: &Settings) -> Checked {
        Ok(0)
    }
}

/// A module or one of its functions, to look at.
#[derive(Clone, Copy)]
pub enum Ir<'a> {
    /// A whole module.
    Module(&'a Module),
    /// One function.
    Function {
        /// Which one.
        symbol: Symbol,
        /// Its body.
        body: &'a Body,
        /// The module's globals.
        symbols: &'a Symbols,
    },
}

impl Ir<'_> {
    /// Runs the verifier.
    pub fn verify(self) -> Result<(), Diagnostic> {
        match self {
            Ir::Module(module) => lapidary_ir::verify_module(module),
            Ir::Function { symbol, body, symbols } => {
                lapidary_ir::verify_body(body, symbols, symbol)
            }
        }
    }

    /// The name of the function.
    pub fn function_name(self) -> Option<String> {
        match self {
            Ir::Module(_) => None,
            Ir::Function { symbol, symbols, .. } => Some(symbols.display_name(symbol)),
        }
    }
}

/// How many cached analyses were found right, or what is wrong with one.
pub type Checked = Result<usize, Box<PassError>>;

/// What a pass returns.
pub type PassResult = Result<(), Box<PassError>>;

/// Why a pipeline stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassError {
    /// What went wrong.
    pub diagnostic: Diagnostic,
    /// What else the same pass found wrong.
    pub further: Vec<Diagnostic>,
    /// Whether the pass is to blame, and not its input.
    pub is_fault: bool,
    /// The pass that was running.
    pub pass: Option<&'static str>,
    /// The function that it was running on.
    pub function: Option<String>,
}

impl PassError {
    /// The error of a pass that has a bug.
    pub fn fault(diagnostic: Diagnostic) -> Box<Self> {
        Box::new(Self { is_fault: true, ..*Box::<Self>::from(diagnostic) })
    }

    /// Stops the pipeline if anything is wrong with the input, and reports all of it.
    pub fn unless_empty(diagnostics: Vec<Diagnostic>) -> PassResult {
        let mut diagnostics = diagnostics.into_iter();
        let Some(first) = diagnostics.next() else { return Ok(()) };
        Err(Box::new(Self { further: diagnostics.collect(), ..*Box::<Self>::from(first) }))
    }

    /// All that went wrong, each with the names of the pass and the function in its message.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let all = std::iter::once(&self.diagnostic).chain(&self.further);
        all.map(|it| Diagnostic { message: self.describe(it), ..it.clone() })
    }

    fn describe(&self, diagnostic: &Diagnostic) -> String {
        let pass = self.pass.map(|pass| format!("pass '{pass}' "));
        let function = self.function.as_ref().map(|function| format!("on function '{function}' "));
        format!("{}{}failed: {diagnostic}", pass.unwrap_or_default(), function.unwrap_or_default())
    }

    pub(crate) fn in_function(mut self: Box<Self>, name: Option<String>) -> Box<Self> {
        self.function = self.function.or(name);
        self
    }
}

/// A diagnostic about the input stops the pipeline.
impl From<Diagnostic> for Box<PassError> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(PassError {
            diagnostic,
            further: Vec::new(),
            is_fault: false,
            pass: None,
            function: None,
        })
    }
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(&self.diagnostic))
    }
}

impl std::error::Error for PassError {}
