//! The instrument that prints IR around passes.

use lapidary_ir::{Body, Module, Spelling, Symbol, Symbols};
use lapidary_pass::{Instrument, Ir, Kept, Log, PassInfo, PassResult};

use super::diff;
use super::report::Selection;

/// How `--print-changed` shows a change. The aliases are LLVM's.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Changes {
    /// As a diff, coloured as --color says
    #[value(alias = "diff-quiet")]
    Diff,
    /// As a diff, always coloured
    #[value(alias = "cdiff-quiet")]
    Cdiff,
    /// As the whole of the new IR
    #[value(alias = "quiet")]
    Whole,
}

pub(super) struct PrintIr {
    pub(super) before: Selection,
    pub(super) after: Selection,
    pub(super) changes: Option<Changes>,
    /// The passes whose changes are shown.
    pub(super) changers: Selection,
    pub(super) functions: Selection,
    pub(super) is_coloured: bool,
}

pub(crate) fn function_text(body: &Body, symbols: &Symbols, symbol: Symbol) -> Vec<u8> {
    let is_mlir = body.spelling() == Spelling::Mlir;
    let text = is_mlir.then(|| lapidary_mlir::write_function(body, symbols, symbol)).flatten();
    text.unwrap_or_else(|| {
        let mut text = Vec::new();
        lapidary_llvm::write_function(body, symbols, symbol, &mut text).expect("memory takes all");
        text
    })
}

pub(super) fn module_text(module: &Module) -> Vec<u8> {
    let mut text = Vec::new();
    if module.outline().is_some() || lapidary_llvm::write(module, &mut text).is_err() {
        text.clear();
        if let Err(error) = lapidary_mlir::write(module, Default::default(), &mut text) {
            text.extend(format!("// {error}\n").bytes());
        }
    }
    text
}

/// A comment, so that a module can be cut out and read back.
fn title(event: &str, pass: &PassInfo, ir: Ir<'_>) -> String {
    let is_mlir = match ir {
        Ir::Module(module) => module.outline().is_some(),
        Ir::Function { body, .. } => body.spelling() == Spelling::Mlir,
    };
    let unit = ir.function_name().unwrap_or_else(|| "[module]".to_owned());
    format!("{} *** IR {event} {} on {unit} ***\n", if is_mlir { "//" } else { ";" }, pass.name)
}

impl PrintIr {
    /// The text of as much of `ir` as is selected.
    fn text(&self, ir: Ir<'_>) -> String {
        let if_selected = |body, symbols: &Symbols, symbol| {
            let is_selected = self.functions.has(&symbols.display_name(symbol));
            if is_selected { function_text(body, symbols, symbol) } else { Vec::new() }
        };
        let text = match (ir, &self.functions) {
            (Ir::Function { symbol, body, symbols }, _) => if_selected(body, symbols, symbol),
            (Ir::Module(module), Selection::All) => module_text(module),
            (Ir::Module(module), _) => (module.bodies())
                .flat_map(|(symbol, body)| if_selected(body, module.symbols(), symbol))
                .collect(),
        };
        String::from_utf8_lossy(&text).into_owned()
    }

    fn changes_of(&self, pass: &PassInfo) -> Option<Changes> {
        self.changes.filter(|_| self.changers.has(pass.name))
    }
}

fn print(event: &str, pass: &PassInfo, ir: Ir<'_>, text: &str, log: &mut Log) {
    if !text.is_empty() {
        log.print(&(title(event, pass, ir) + text));
    }
}

impl Instrument for PrintIr {
    fn before_pass(&self, pass: &PassInfo, ir: Ir<'_>, log: &mut Log) -> Kept {
        let is_shown = self.before.has(pass.name);
        let text = (is_shown || self.changes_of(pass).is_some()).then(|| self.text(ir))?;
        if is_shown {
            print("Dump Before", pass, ir, &text, log);
        }
        Some(Box::new(text))
    }

    fn after_pass(
        &self,
        pass: &PassInfo,
        ir: Ir<'_>,
        changed: bool,
        kept: Kept,
        log: &mut Log,
    ) -> PassResult {
        let (is_shown, changes) = (self.after.has(pass.name), self.changes_of(pass));
        let old = kept.as_ref().and_then(|kept| kept.downcast_ref::<String>()).filter(|_| changed);
        if !is_shown && changes.zip(old).is_none() {
            return Ok(());
        }
        let new = self.text(ir);
        let change = changes.zip(old).filter(|(_, old)| **old != new);
        if is_shown || change.is_some_and(|(how, _)| how == Changes::Whole) {
            print("Dump After", pass, ir, &new, log);
        }
        if let Some((how @ (Changes::Diff | Changes::Cdiff), old)) = change {
            let text = diff::between(old, &new, self.is_coloured || how == Changes::Cdiff);
            print("Changed By", pass, ir, &text, log);
        }
        Ok(())
    }
}
