//! Debug records, and the calls of `llvm.dbg.*` that older producers write in their place.

use lapidary_ir::{DebugKind, DebugRecordData, Md, MdKind, MdOperand, Point, Type};

use super::attributes::Place;
use super::body::BodyParser;
use super::cursor::{Parsed, fail};
use crate::spelling::is_name_byte;

impl BodyParser<'_, '_, '_> {
    /// `#dbg_value(...)` and its like.
    pub(super) fn debug_record(&mut self) -> Parsed<()> {
        let (at, word) = (self.p.pos, self.p.run(1, is_name_byte));
        let Some(kind @ (b"value" | b"declare" | b"declare_value" | b"assign" | b"label")) =
            word.strip_prefix(b"dbg_")
        else {
            return fail(at, "expected a debug record, such as '#dbg_value'");
        };
        self.p.advance(1 + word.len());
        let mut data = self.debug_arguments(kind, false)?;
        data.location = Some(self.next_node(false)?);
        self.p.expect(b')')?;
        self.body.add_debug_record(Point::End(self.block), data, &self.operands);
        Ok(())
    }

    /// Reads the rest of a call from its callee on, if that is a debug intrinsic.
    pub(super) fn debug_intrinsic(&mut self) -> Parsed<bool> {
        const PREFIX: &[u8] = b"@llvm.dbg.";
        if !self.p.rest().starts_with(PREFIX) {
            return Ok(false);
        }
        let kind @ (b"value" | b"declare" | b"addr" | b"assign" | b"label") =
            self.p.run(PREFIX.len(), is_name_byte)
        else {
            return Ok(false);
        };
        self.p.advance(PREFIX.len() + kind.len());
        let mut data = self.debug_arguments(kind, true)?;
        self.p.expect(b')')?;
        self.p.attributes(Place::Function)?;
        (data.location, _) = self.p.instruction_attachments()?;
        if data.location.is_some() && (data.expression.is_some() || data.kind == DebugKind::Label) {
            self.body.add_debug_record(Point::End(self.block), data, &self.operands);
        }
        Ok(true)
    }

    /// Moves over the bracket or comma before an argument, and its type if it has one.
    fn enter_argument(&mut self, separator: u8, typed: bool) -> Parsed<()> {
        self.p.expect(separator)?;
        if typed { self.p.expect_word("metadata") } else { Ok(()) }
    }

    fn next_node(&mut self, typed: bool) -> Parsed<Md> {
        self.enter_argument(b',', typed)?;
        self.p.node()
    }

    /// Reads all that comes before the location. A record that LLVM would drop gets no expression.
    fn debug_arguments(&mut self, word: &[u8], typed: bool) -> Parsed<DebugRecordData> {
        self.operands.clear();
        self.enter_argument(b'(', typed)?;
        if word == b"label" {
            let (kind, subject) = (DebugKind::Label, self.p.node()?);
            let (expression, location, arg_list) = (None, None, false);
            return Ok(DebugRecordData { kind, subject, expression, location, arg_list });
        }
        let arg_list = self.p.rest().starts_with(b"!DIArgList");
        if arg_list {
            self.p.advance("!DIArgList".len());
            self.argument_list(*b"()")?;
        } else {
            self.metadata_or_value().map(|value| self.operands.push(value))?;
        }
        let has_offset = typed && self.p.eat_option("i64") && {
            let offset = self.p.constant(Type::I64)?;
            !self.p.cx.is_zero(offset)
        };
        let subject = self.next_node(typed)?;
        let mut expression = self.next_node(typed)?;
        let kind = match word {
            b"declare" => DebugKind::Declare,
            b"declare_value" => DebugKind::DeclareValue,
            b"assign" => {
                let id = self.next_node(typed)?;
                self.enter_argument(b',', typed)?;
                self.metadata_or_value().map(|address| self.operands.push(address))?;
                DebugKind::Assign { id, address_expression: self.next_node(typed)? }
            }
            b"addr" => {
                expression = self.dereferenced(expression);
                DebugKind::Value
            }
            _ => DebugKind::Value,
        };
        let expression = (!has_offset).then_some(expression);
        Ok(DebugRecordData { kind, subject, expression, location: None, arg_list })
    }

    fn dereferenced(&self, expression: Md) -> Md {
        let cx = self.p.cx;
        let mut items = cx.md_operands(expression).to_vec();
        if items.starts_with(&[MdOperand::Word(cx.name("DW_OP_plus_uconst")), MdOperand::Int(0)]) {
            items.drain(..2);
        }
        let fragment = MdOperand::Word(lapidary_ir::Name::FRAGMENT);
        let end = items.iter().position(|&item| item == fragment).unwrap_or(items.len());
        items.insert(end, MdOperand::Word(cx.name("DW_OP_deref")));
        cx.md(MdKind::Expression(items.into()))
    }
}
