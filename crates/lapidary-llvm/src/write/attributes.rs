//! Attributes.

use lapidary_ir::{Attr, Dict, MemoryEffects, MemoryKind, Name, NamedAttr};

use super::printer::Printer;
use crate::spelling::{ACCESSES, MEMORY_KINDS, word_for};

impl Printer<'_> {
    /// Puts the attributes of a parameter or a result, and a space after each.
    #[inline]
    pub(super) fn attributes(&mut self, attrs: Dict) {
        for entry in self.text.cx.entries(attrs) {
            self.attribute(entry, false);
            self.put(" ");
        }
    }

    /// Puts ` #N`, unless there are no attributes.
    pub(super) fn group_reference(&mut self, attrs: Dict) {
        if let Some(number) = self.numbering.groups.number(attrs) {
            self.put(" #");
            self.number(number.into());
        }
    }

    pub(super) fn group_definitions(&mut self) {
        for (number, &attrs) in self.numbering.groups.order.iter().enumerate() {
            self.put(if number == 0 { "\nattributes #" } else { "attributes #" });
            self.number(number as u64);
            self.put(" = { ");
            for entry in self.text.cx.entries(attrs) {
                self.attribute(entry, true);
                self.put(" ");
            }
            self.put("}\n");
        }
    }

    fn attribute(&mut self, entry: &NamedAttr, in_group: bool) {
        let cx = self.cx;
        if entry.quoted {
            self.string(entry.key);
            if let Attr::String(value) = entry.value {
                self.put("=");
                self.string(value);
            }
            return;
        }
        self.raw(entry.key);
        match entry.value {
            Attr::Unit => return,
            Attr::Int(number) if entry.key == Name::ALIGN || in_group => {
                self.put(if in_group { "=" } else { " " });
                return self.number(number);
            }
            _ => self.put("("),
        }
        match entry.value {
            Attr::Int(number) => self.number(number),
            Attr::Type(ty) => self.ty(ty),
            Attr::Text(text) => self.raw(text),
            Attr::Memory(effects) => self.memory_effects(effects),
            Attr::List(list) if let [Attr::Const(start), Attr::Const(end)] = *cx.items(list) => {
                self.text.ty(cx.constant_type(start).unwrap_or(lapidary_ir::Type::VOID));
                self.put(" ");
                self.bound(start);
                self.put(", ");
                self.bound(end);
            }
            _ => self.unspellable(format!("the attribute '{}'", cx.text(entry.key))),
        }
        self.put(")");
    }

    /// A bound of a range, which is a number even as an `i1`.
    fn bound(&mut self, value: lapidary_ir::Value) {
        match self.cx.as_int(value) {
            Some(int) => self.signed(int.signed()),
            None => self.constant(value),
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let usual = effects.access(MemoryKind::Other);
        let word = |access| word_for(ACCESSES, access).unwrap_or_default();
        let states_usual = !usual.is_empty() || effects.any_access().is_empty();
        if states_usual {
            self.put(word(usual));
        }
        let unusual = MEMORY_KINDS.iter().filter(|&&(_, kind)| effects.access(kind) != usual);
        for (index, &(name, kind)) in unusual.enumerate() {
            self.separate(index + usize::from(states_usual));
            self.put(name);
            self.put(": ");
            self.put(word(effects.access(kind)));
        }
    }
}
