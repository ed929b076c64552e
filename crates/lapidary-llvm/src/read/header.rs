//! The items that belong to no global.

use lapidary_ir::{DataLayout, Md, MdOperand, Module, ModuleHeader, Name};
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed, fail, fault};
use super::parser::Parser;

/// What the `target` lines say.
#[derive(Default)]
pub(super) struct Target {
    pub(super) triple: Option<Vec<u8>>,
    layout: Option<DataLayout>,
}

impl Target {
    pub(super) fn parse(&mut self, mut cursor: Cursor<'_>) -> Parsed<()> {
        cursor.expect_word("target")?;
        let words = [("triple", true), ("datalayout", false)];
        let is_triple = cursor.expect_any(&words, "'triple' or 'datalayout'")?;
        cursor.expect(b'=')?;
        let (at, text) = (cursor.pos, cursor.string()?);
        if is_triple {
            self.triple = Some(text.into());
        } else {
            let layout = DataLayout::parse(&String::from_utf8_lossy(&text));
            self.layout = Some(layout.map_err(|message| fault(at, message))?);
        }
        cursor.expect_end()
    }

    /// The stated layout, or else the one that LLVM's tools infer from the triple.
    pub(super) fn layout(&self) -> DataLayout {
        let stated = self.layout.clone().filter(|layout| !layout.as_str().is_empty());
        let triple = String::from_utf8_lossy(self.triple.as_deref().unwrap_or_default());
        stated.unwrap_or_else(|| DataLayout::implied_by(&triple))
    }
}

impl Parser<'_, '_> {
    /// `$name = comdat KIND`.
    pub(super) fn comdat_definition(&mut self) -> Parsed<(Name, Name)> {
        let name = self.comdat_name()?;
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        match self.eat_listed("any exactmatch largest nodeduplicate samesize") {
            Some(kind) => Ok((name, self.cx.name(kind))),
            None => self.expected("a selection kind, such as 'any'"),
        }
    }

    /// An item of no other kind. `positions` finds named metadata in the header.
    pub(super) fn header_item(
        &mut self,
        header: &mut ModuleHeader,
        positions: &mut FxHashMap<Name, usize>,
    ) -> Parsed<()> {
        let start = self.pos;
        if self.peek() == b'!' {
            let name = self.cx.name(self.cursor.metadata_name()?);
            let position = *positions.entry(name).or_insert_with(|| {
                header.named_metadata.push((name, Vec::new()));
                header.named_metadata.len() - 1
            });
            let nodes = &mut header.named_metadata[position].1;
            self.expect(b'=')?;
            self.expect(b'!')?;
            self.list(*b"{}", |parser| parser.node().map(|node| nodes.push(node)))?;
        } else if self.peek() == b'^' {
            // Without its label, it would be written back as the tail of the item before it.
            self.expect_id(b'^', "the number of a summary entry")?;
            self.expect(b'=')?;
            let end = self.skip_item()?;
            header.verbatim.push(self.cx.name(&self.text[start..end]));
        } else if self.eat_word("source_filename") {
            self.expect(b'=')?;
            header.source_filename = Some(self.string_name()?);
        } else if self.eat_word("module") {
            self.expect_word("asm")?;
            header.assembly.push(self.string_name()?);
        } else if self.eat_listed("uselistorder uselistorder_bb").is_some() {
            self.skip_item()?;
        }
        Ok(())
    }

    /// Moves over an item whose brackets match. Returns where its last token ends.
    fn skip_item(&mut self) -> Parsed<usize> {
        let (start, mut end, mut depth) = (self.pos, self.pos, 0);
        while !self.at_end() {
            let (at, token) = (self.pos, self.token()?);
            end = at + token.len();
            depth +=
                i64::from(matches!(token, b"(" | b"{")) - i64::from(matches!(token, b")" | b"}"));
        }
        if depth == 0 { Ok(end) } else { fail(start, "the brackets of this item do not match") }
    }
}

/// Whether the module flag of that name is there and not zero.
pub(super) fn has_flag(module: &Module, flag: &str) -> bool {
    let cx = module.cx();
    let is_set = |&node: &Md| match *cx.md_operands(node) {
        [_, MdOperand::String(key), MdOperand::Const(value)] => {
            cx.bytes(key) == flag.as_bytes() && !cx.is_zero(value)
        }
        _ => false,
    };
    let lists = module.header.named_metadata.iter();
    lists
        .filter(|list| cx.bytes(list.0) == b"llvm.module.flags")
        .any(|list| list.1.iter().any(is_set))
}
