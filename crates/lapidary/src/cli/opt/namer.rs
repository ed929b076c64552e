//! Names for values and blocks that stay from one pass to the next.
//!
//! The text formats number what has no name, so one erased op changes every later line. Here a
//! number is given once, and a diff shows only what a pass did.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use lapidary_ir::{Block, Body, Context, Name, Spelling, Symbol, Symbols, Table, Type, Value};
use lapidary_pass::Ir;

use super::print_ir::{function_text, module_text};

/// Hands out the names within one function.
#[derive(Default)]
struct Supply {
    next: u32,
    taken: HashSet<Name>,
}

impl Supply {
    fn take(&mut self, cx: &Context, wish: Option<Name>, prefix: &str) -> Name {
        let wish = wish.filter(|&name| name != Name::EMPTY);
        if let Some(name) = wish.filter(|&name| self.taken.insert(name)) {
            return name;
        }
        let stem = wish.map_or(prefix.into(), |name| [cx.bytes(name), b"."].concat());
        loop {
            let name = cx.name([&stem, self.next.to_string().as_bytes()].concat());
            self.next += 1;
            if self.taken.insert(name) {
                return name;
            }
        }
    }
}

/// The names within one function.
#[derive(Default)]
pub(super) struct Names {
    supply: Supply,
    values: Table<Value, Option<Name>>,
    blocks: Table<Block, Option<Name>>,
    /// Those of the body that was seen last, in the order of its text.
    in_order: Vec<Name>,
    shape: u64,
    capacity: usize,
}

fn values_in(body: &Body, block: Block) -> impl Iterator<Item = Value> {
    let results = body.ops(block).flat_map(|op| body.results(op));
    let results = results.filter(|&result| body.ty(result) != Type::VOID);
    body.block_args(block).iter().copied().chain(results)
}

impl Names {
    pub(super) fn block(&mut self, body: &Body, block: Block) -> Name {
        let fresh = || self.supply.take(body.cx(), body.block_name(block), "b");
        *self.blocks[block].get_or_insert_with(fresh)
    }

    fn value(&mut self, body: &Body, value: Value) -> Name {
        let fresh = || self.supply.take(body.cx(), body.value_name(value), "v");
        *self.values[value].get_or_insert_with(fresh)
    }

    /// A body that was built anew has other handles. If its ops are the same, so are their names.
    fn follow_rebuilding(&mut self, body: &Body, blocks: &[Block]) {
        let mut hasher = DefaultHasher::new();
        for &block in blocks {
            values_in(body, block).count().hash(&mut hasher);
            body.ops(block).for_each(|op| body.opcode(op).hash(&mut hasher));
        }
        let is_alike = std::mem::replace(&mut self.shape, hasher.finish()) == self.shape;
        if std::mem::replace(&mut self.capacity, body.op_capacity()) <= self.capacity {
            return;
        }
        (self.values, self.blocks) = Default::default();
        let mut names = self.in_order.iter().copied();
        for &block in blocks.iter().filter(|_| is_alike) {
            self.blocks[block] = names.next();
            values_in(body, block).for_each(|value| self.values[value] = names.next());
        }
    }

    /// A copy of the body in which everything has its name.
    fn apply(&mut self, body: &Body) -> Body {
        let (blocks, mut named) = (body.all_blocks(), body.clone());
        self.follow_rebuilding(body, &blocks);
        // LLVM numbers the parameters before the first block.
        if let Some(entry) = body.entry_of(Body::ROOT) {
            body.block_args(entry).iter().for_each(|&param| _ = self.value(body, param));
        }
        self.in_order.clear();
        for block in blocks {
            let name = self.block(body, block);
            named.set_block_name(block, Some(name));
            self.in_order.push(name);
            for value in values_in(body, block) {
                let name = self.value(body, value);
                named.set_value_name(value, Some(name));
                self.in_order.push(name);
            }
        }
        named
    }

    /// The text of a function, with these names and without what only renumbering would change.
    pub(super) fn text(&mut self, body: &Body, symbols: &Symbols, symbol: Symbol) -> String {
        let text = function_text(&self.apply(body), symbols, symbol);
        let text = String::from_utf8_lossy(&text);
        if body.spelling() == Spelling::Mlir {
            return text.into_owned();
        }
        let mut steady = String::with_capacity(text.len());
        for line in text.lines().filter(|it| !it.is_empty() && !it.starts_with("    #dbg_")) {
            push_without_references(&mut steady, line);
        }
        steady
    }
}

/// Appends a line without its source location, and the numbers of its metadata and attributes.
fn push_without_references(text: &mut String, line: &str) {
    // Strings have no quotes in them, so every other part is one.
    for (index, part) in line.split('"').enumerate() {
        text.extend((index > 0).then_some('"'));
        let mut rest = part;
        while let Some(at) = rest.find(['!', '#']).filter(|_| index % 2 == 0) {
            let after = rest[at + 1..].trim_start_matches(|it: char| it.is_ascii_digit());
            if after.len() == rest[at + 1..].len() {
                text.push_str(&rest[..=at]);
            } else {
                text.push_str(rest[..at].trim_end());
                let location = [", !dbg", " !dbg"].iter().find(|&it| text.ends_with(it));
                text.truncate(text.len() - location.map_or(0, |it| it.len()));
            }
            rest = after;
        }
        text.push_str(rest);
    }
    text.push('\n');
}

/// The names within all functions of a module.
#[derive(Default)]
pub(crate) struct Namer(Table<Symbol, Names>);

impl Namer {
    pub(crate) fn text(&mut self, ir: Ir<'_>) -> String {
        match ir {
            Ir::Function { symbol, body, symbols } => self.0[symbol].text(body, symbols, symbol),
            Ir::Module(module) => {
                let mut named = module.clone();
                for (symbol, body) in module.bodies() {
                    named.set_body(symbol, Some(self.0[symbol].apply(body)));
                }
                String::from_utf8_lossy(&module_text(&named)).into_owned()
            }
        }
    }
}
