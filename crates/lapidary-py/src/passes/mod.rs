//! The passes that know Python, in the order in which they run. All else is left to the generic ones.

mod calls;
mod canonicalize;
mod expand;
mod functions;
mod generators;
mod hints;
mod lower;
mod memory;
mod outline;
mod propagate;
mod results;
mod site;
mod unbox;

use lapidary_analysis::Loops;
use lapidary_ir::{
    Attr, Block, Body, Context, Global, GlobalKind, Linkage, NamedAttr, Symbols, Table, Value,
};
use lapidary_pass::{PassContext, Passes};

pub(crate) use self::results::fold_arithmetic;

/// The code of the main module, until the last lowering puts C's `main` in its place.
pub(crate) const MAIN: &str = "main";
/// The constant that lists the attributes which the program may set in a module or a function.
pub(crate) const SETTABLE: &str = "py.settable";
/// The constant that says how many inline caches a shape has.
const CACHES: &str = "py.caches";
/// The attribute of the code of a module or a class.
const TOP_LEVEL: &str = "py-top-level";

/// The pass whose remarks say what stays dynamic.
pub const EXPLAINING_PASS: &str = "expand-py-dialect";

/// What it says of an operation that does not.
pub const HAS_FAST_PATH: &str = "this has a fast path";

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(passes: &mut Passes) {
    passes.add(outline::ClassBodyOutlining::default);
    passes.add(outline::FuncOutlining::default);
    passes.add(propagate::PropagateTypes::default);
    passes.add(canonicalize::Canonicalize::default);
    passes.add(calls::ResolveCalls::default);
    passes.add(calls::GuessCalls::default);
    passes.add(expand::Expand::default);
    passes.add(unbox::UnboxFloats::default);
    passes.add(generators::LowerGenerators::default);
    passes.add(memory::ConvertToPyMem::default);
    passes.add(lower::ConvertToLlvm::default);
}

pub(crate) fn add_attribute(cx: &Context, global: &mut Global, attribute: NamedAttr) {
    if let GlobalKind::Function(function) = &mut global.kind {
        function.attrs.function = cx.with_entry(function.attrs.function, attribute);
    }
}

/// Says that only the loops of a function are worth any speed.
pub(crate) fn mark_as_top_level(cx: &Context, global: &mut Global) {
    add_attribute(
        cx,
        global,
        NamedAttr { key: cx.name(TOP_LEVEL), quoted: true, value: Attr::Unit },
    );
}

/// Which blocks may run often.
fn hot_blocks(body: &Body, cx: &mut PassContext) -> Table<Block, bool> {
    let is_top_level = cx.ir().string_attr(cx.function_attrs(), TOP_LEVEL).is_some();
    let (loops, mut hot) = (is_top_level.then(|| cx.analysis::<Loops>(body)), Table::default());
    for block in body.blocks(Body::ROOT) {
        hot[block] = loops.as_ref().is_none_or(|loops| loops.innermost(block).is_some());
    }
    hot
}

/// Whether the front end made the module. In any other, a `ptr` is no Python value.
fn is_python(symbols: &Symbols) -> bool {
    setting(symbols, SETTABLE).is_some()
}

/// Defines a constant for a later pass, in a way that no pass between removes.
pub(crate) fn define_setting(symbols: &mut Symbols, name: &str, content: Value) {
    let address = crate::objects::define(symbols, name, true, |_, _| content);
    if let Some(symbol) = symbols.cx().as_symbol(address) {
        symbols.set(symbol, Global { linkage: Linkage::External, ..symbols[symbol].clone() });
    }
}

/// What the constant of this name holds.
fn setting(symbols: &Symbols, name: &str) -> Option<Value> {
    symbols[symbols.lookup(symbols.cx().name(name))?].as_variable()?.initializer
}
