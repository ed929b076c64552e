//! The linker: several modules become one, by LLVM's rules.
//!
//! Every name is [resolved](resolve) before anything is copied, so no definition is ever replaced
//! and no use is mended. The winners are then [imported](import) into a fresh context.

mod comdats;
mod flags;
mod import;
mod internalize;
mod resolve;

pub use self::internalize::internalize;
use crate::{Context, Diagnostic, Linkage, Module, Symbol};

const LOWER_FIRST: &str = "lower it with --emit=llvm first";

/// One of the modules to link.
#[derive(Clone, Copy)]
pub struct LinkInput<'a> {
    /// The module. All the inputs were read with the same dialects.
    pub module: &'a Module,
    /// What messages call it.
    pub name: &'a str,
    /// What is added to its offsets, so that one offset can name a byte of any input. Without it
    /// they are dropped, and messages start with the name.
    pub origin: Option<u32>,
    /// Whether it is a library of annexes: definitions that passes may call on.
    ///
    /// They yield to the program's own, and stay exported until [released](Module::release_annexes).
    pub is_annex: bool,
    /// Keeps room for more fields, as `#[non_exhaustive]` would, but lets `..` fill them in.
    #[doc(hidden)]
    pub reserved: (),
}

impl<'a> LinkInput<'a> {
    /// A module of the program, whose offsets are dropped.
    pub fn new(module: &'a Module, name: &'a str) -> Self {
        Self { module, name, origin: None, is_annex: false, reserved: () }
    }
}

/// What [`link`] makes.
#[non_exhaustive]
pub struct Linked {
    /// The one module.
    pub module: Module,
    /// Disagreements between the inputs that do not prevent linking.
    pub warnings: Vec<Diagnostic>,
}

impl LinkInput<'_> {
    fn error_at(&self, symbol: Symbol, message: String) -> Diagnostic {
        let offset = self.module.symbols()[symbol].origin.unwrap_or(0);
        let error = self.error(message);
        Diagnostic { origin: error.origin.and_then(|start| start.checked_add(offset)), ..error }
    }

    fn error(&self, message: String) -> Diagnostic {
        match self.origin {
            Some(_) => Diagnostic::new(self.origin, message),
            None => Diagnostic::new(None, format!("in {}, {message}", self.name)),
        }
    }

    fn not_llvm(&self) -> Diagnostic {
        self.error("only LLVM IR can be linked".into()).with_help(LOWER_FIRST)
    }

    fn triple(&self) -> Option<&[u8]> {
        Some(self.module.cx().bytes(self.module.header.triple?)).filter(|text| !text.is_empty())
    }

    fn layout(&self) -> Option<&[u8]> {
        Some(self.module.cx().data_layout().as_str().as_bytes()).filter(|text| !text.is_empty())
    }
}

/// The first input that states something. Each that disagrees with it gets a warning.
fn first_stating<'a, 'm>(
    inputs: &'a [LinkInput<'m>],
    what: &str,
    stated: impl Fn(&'a LinkInput<'m>) -> Option<&'a [u8]>,
    warnings: &mut Vec<Diagnostic>,
) -> Option<&'a LinkInput<'m>> {
    let mut stating = inputs.iter().filter_map(|input| Some((input, stated(input)?)));
    let (first, ours) = stating.next()?;
    for (other, theirs) in stating.filter(|other| other.1 != ours) {
        let ([ours, theirs], name) = ([ours, theirs].map(String::from_utf8_lossy), first.name);
        warnings.push(other.error(format!("the {what} '{theirs}' yields to '{ours}' of {name}")));
    }
    Some(first)
}

/// Joins modules into a new one.
pub fn link(inputs: &[LinkInput<'_>]) -> Result<Linked, Diagnostic> {
    let first = inputs.first().ok_or_else(|| Diagnostic::new(None, "there is nothing to link"))?;
    let op_names = |input: &LinkInput<'_>| -> Vec<_> {
        let registry = input.module.cx().registry();
        registry.opcodes().map(|opcode| registry.info(opcode).name).collect()
    };
    for input in inputs {
        if input.module.outline().is_some() {
            return Err(input.not_llvm());
        } else if op_names(input) != op_names(first) {
            return Err(input.error(format!("it was read with other dialects than {}", first.name)));
        }
    }
    let mut warnings = Vec::new();
    let targeted = first_stating(inputs, "target triple", LinkInput::triple, &mut warnings);
    let laid_out = first_stating(inputs, "data layout", LinkInput::layout, &mut warnings);
    let model = laid_out.or(targeted).unwrap_or(first).module.cx();
    let cx = Context::new(model.registry.clone(), model.data_layout().clone());
    let mut module = Module::new(cx.clone());
    let name_of = |input: &LinkInput<'_>, name| cx.name(input.module.cx().bytes(name));
    module.header.triple = targeted.and_then(|it| Some(name_of(it, it.module.header.triple?)));
    module.header.source_filename =
        first.module.header.source_filename.map(|it| name_of(first, it));
    let interposes = inputs.iter().any(|input| input.module.symbols().semantic_interposition);
    module.symbols_mut().set_semantic_interposition(interposes);

    let comdats = comdats::choose(inputs)?;
    let resolution = resolve::resolve(inputs, &comdats, &mut module)?;
    warnings.extend(import::import(inputs, &comdats, &resolution, &mut module)?);
    Ok(Linked { module, warnings })
}

impl Module {
    /// Makes the annexes ordinary definitions, which go when unused and which the system's linker
    /// merges with their copies in other objects.
    pub fn release_annexes(&mut self) {
        for annex in std::mem::take(&mut self.header.annexes) {
            let mut global = self.symbols()[annex].clone();
            global.linkage = match global.linkage {
                Linkage::External | Linkage::WeakOdr => Linkage::LinkOnceOdr,
                Linkage::Weak => Linkage::LinkOnce,
                other => other,
            };
            self.symbols_mut().set(annex, global);
        }
    }
}
