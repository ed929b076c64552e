//! Displays of lists, tuples, sets and dictionaries.

use lapidary_ir::Value;
use lapidary_py_runtime::abi;
use ruff_python_ast::{self as ast, Expr};

use super::Front;
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;

/// A longer display is filled piece by piece, so that no op has very many operands.
const MAX_AT_ONCE: usize = 24;

fn is_short_and_plain(elements: &[Expr]) -> bool {
    elements.len() <= MAX_AT_ONCE && !elements.iter().any(Expr::is_starred_expr)
}

impl<'a> Front<'a> {
    pub(super) fn list_display(&mut self, elements: &'a [Expr]) -> Value {
        if is_short_and_plain(elements) {
            let items = self.expressions(elements);
            return self.op(Kind::MakeList, &items);
        }
        let (list, mut pending) = (self.op(Kind::MakeList, &[]), Vec::new());
        let flush = |this: &mut Self, pending: &mut Vec<Value>| {
            if !pending.is_empty() {
                let items = this.tuple(&std::mem::take(pending));
                this.run(Kind::Extend, &[list, items]);
            }
        };
        // Any number of constants can go in at once.
        let mut are_constants = true;
        for element in elements {
            let starred = element.as_starred_expr();
            let value = self.expression(starred.map_or(element, |it| &it.value));
            let is_full = pending.len() >= MAX_AT_ONCE && !(are_constants && value.is_const());
            if starred.is_some() || is_full {
                flush(self, &mut pending);
                are_constants = true;
            }
            if starred.is_some() {
                self.run(Kind::Extend, &[list, value]);
            } else {
                are_constants &= value.is_const();
                pending.push(value);
            }
        }
        flush(self, &mut pending);
        list
    }

    pub(super) fn tuple_display(&mut self, elements: &'a [Expr]) -> Value {
        let are_literals = || elements.iter().all(Expr::is_literal_expr);
        if !is_short_and_plain(elements) && !are_literals() {
            let list = self.list_display(elements);
            return self.call_value(self.class(abi::Type::Tuple), &[list]);
        }
        let items = self.expressions(elements);
        self.tuple(&items)
    }

    pub(super) fn set_display(&mut self, elements: &'a [Expr]) -> Value {
        if !is_short_and_plain(elements) {
            let list = self.list_display(elements);
            return self.call_value(self.class(abi::Type::Set), &[list]);
        }
        let items = self.expressions(elements);
        self.run(Kind::MakeSet, &items)
    }

    pub(super) fn dict_display(&mut self, items: &'a [ast::DictItem]) -> Value {
        let mut dict = None;
        let runs = items.chunk_by(|one, next| one.key.is_some() && next.key.is_some());
        for piece in runs.flat_map(|run| run.chunks(MAX_AT_ONCE)) {
            let parts = piece.iter().flat_map(|item| item.key.iter().chain([&item.value]));
            let values: Vec<_> = parts.map(|part| self.expression(part)).collect();
            let is_spread = piece[0].key.is_none();
            let more = if is_spread { values[0] } else { self.run(Kind::MakeDict, &values) };
            if dict.is_none() && !is_spread {
                dict = Some(more);
            } else {
                let dict = *dict.get_or_insert_with(|| self.run(Kind::MakeDict, &[]));
                self.run(Kind::Update, &[dict, more]);
            }
        }
        dict.unwrap_or_else(|| self.run(Kind::MakeDict, &[]))
    }
}
