//! `print<name>`: shows an analysis of each function.

use std::fmt::Write;

use lapidary_ir::{Block, Body, Diagnostic, DomTree, Handle};

use super::{OptionText, Passes, PipelineError};
use crate::{Analysis, OptionValue, Pass, PassContext, PassResult, Role, pass};

/// An analysis that `print<name>` can show, once it is [registered](Passes::add_printable).
pub trait Printable: Analysis {
    /// The text that follows the function's name and a colon. It ends in a newline.
    fn print(&self, body: &Body) -> String;
}

/// Names a printable analysis, and computes its text.
#[derive(Clone, Copy)]
pub(super) struct Printer {
    name: &'static str,
    print: fn(&Body, &mut PassContext<'_>) -> String,
}

impl Passes {
    /// Makes an analysis known to `print<name>`.
    pub fn add_printable<A: Printable>(&mut self) {
        self.printers.retain(|known| known.name != A::NAME);
        let print = |body: &Body, cx: &mut PassContext<'_>| cx.analysis::<A>(body).print(body);
        self.printers.push(Printer { name: A::NAME, print });
    }
}

impl OptionValue for Option<Printer> {
    const KIND: &'static str = "string";

    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
        let (name, known) = (text.as_str(), &text.passes().printers);
        let found = known.iter().find(|printer| printer.name == name).copied();
        found.map(Some).ok_or_else(|| {
            let nearest = super::build::suggestion(name, known.iter().map(|printer| printer.name));
            text.error(format!("unknown analysis '{name}'{nearest}"))
        })
    }

    fn print(&self) -> String {
        self.map_or("", |printer| printer.name).to_owned()
    }
}

pass! {
    /// Prints an analysis of each function, as in `print<liveness>`.
    pub(super) struct Print("print") {
        /// The name of the analysis.
        analysis: Option<Printer> = None,
    }
}

impl Pass for Print {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let Some(printer) = self.analysis else {
            let message = "'print' needs the name of an analysis, as in 'print<domtree>'";
            return Err(Diagnostic::new(None, message).into());
        };
        let (text, function) =
            ((printer.print)(body, cx), cx.symbols().display_name(cx.function()));
        let gap = if text.starts_with('\n') { "" } else { " " };
        cx.print(&format!("{} of '{function}':{gap}{text}", printer.name));
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

/// How a printed analysis refers to a block: by its name, or else by a number.
pub fn block_label(body: &Body, block: Block) -> String {
    let named = |name| format!("%{}", body.cx().text(name));
    body.block_name(block).map_or_else(|| format!("#{}", block.index()), named)
}

impl Printable for DomTree {
    fn print(&self, body: &Body) -> String {
        let mut text = String::from("\n");
        for &block in self.preorder() {
            let under = self.parent(block).map(|it| format!(" under {}", block_label(body, it)));
            _ = writeln!(text, "  {}{}", block_label(body, block), under.unwrap_or_default());
        }
        text
    }
}
