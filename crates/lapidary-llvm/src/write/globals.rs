//! Globals, and the lines that head a module.

use lapidary_ir::{
    Attr, Body, Function, Global, GlobalKind, Linkage, Module, Name, Opcode, Symbol, Type, TypeData,
};
use rustc_hash::FxHashSet;

use super::body::BodyPrinter;
use super::locals::Locals;
use super::printer::Printer;
use crate::spelling::{DLL_STORAGE, LINKAGES, UNNAMED_ADDRS, VISIBILITIES, word_for};

impl Printer<'_> {
    fn line(&mut self, start: &str, text: Option<&[u8]>) {
        if let Some(text) = text {
            self.put(start);
            self.quoted(text);
            self.put("\n");
        }
    }

    /// Puts an empty line, unless nothing comes before it.
    fn paragraph(&mut self) {
        if !self.out.is_empty() {
            self.put("\n");
        }
    }

    pub(super) fn header(&mut self, module: &Module) {
        let (cx, header) = (self.cx, &module.header);
        let layout = cx.data_layout().as_str().as_bytes();
        self.line("source_filename = ", header.source_filename.map(|name| cx.bytes(name)));
        self.line("target datalayout = ", (!layout.is_empty()).then_some(layout));
        self.line("target triple = ", header.triple.map(|name| cx.bytes(name)));
        for &line in &header.assembly {
            self.line("module asm ", Some(cx.bytes(line)));
        }
        for (index, &ty) in header.named_types.iter().enumerate() {
            if index == 0 {
                self.paragraph();
            }
            self.ty(ty);
            self.put(" = type ");
            self.struct_body(ty);
            self.put("\n");
        }
        let symbols = self.symbols;
        let used: FxHashSet<Name> =
            symbols.all().iter().filter_map(|&s| symbols[s].comdat).collect();
        let comdats = header.comdats.iter().filter(|comdat| used.contains(&comdat.0));
        for (index, &(name, kind)) in comdats.enumerate() {
            if index == 0 {
                self.paragraph();
            }
            self.put("$");
            self.identifier(name);
            self.put(" = comdat ");
            self.raw(kind);
            self.put("\n");
        }
    }

    pub(super) fn named_metadata(&mut self, module: &Module) {
        for (index, (name, nodes)) in module.header.named_metadata.iter().enumerate() {
            self.put(if index == 0 { "\n" } else { "" });
            self.metadata_name(*name);
            self.put(" = !{");
            for (index, &node) in nodes.iter().enumerate() {
                self.separate(index);
                self.node(node);
            }
            self.put("}\n");
        }
    }

    pub(super) fn global(&mut self, symbol: Symbol, body: Option<&Body>) {
        let global = &self.symbols[symbol];
        match &global.kind {
            GlobalKind::Function(_) if self.undeclared_name(symbol).is_some() => {}
            GlobalKind::Function(function) => self.function(symbol, function, body),
            _ => self.data(symbol, global),
        }
        self.locate_fault(|| global.origin);
    }

    fn is_storage(&self, key: Name) -> bool {
        DLL_STORAGE.iter().any(|word| word.as_bytes() == self.cx.bytes(key))
    }

    fn linkage(&mut self, global: &Global) {
        self.word(
            word_for(LINKAGES, global.linkage).filter(|_| global.linkage != Linkage::External),
        );
        self.word(global.dso_local.then_some("dso_local"));
        self.word(word_for(VISIBILITIES, global.visibility));
        for entry in self.text.cx.entries(global.details) {
            if self.is_storage(entry.key) {
                self.raw(entry.key);
                self.put(" ");
            }
        }
    }

    /// A variable, an alias or an ifunc.
    fn data(&mut self, symbol: Symbol, global: &Global) {
        self.symbol(symbol);
        self.put(" = ");
        let is_declaration = global.constants().next().is_none();
        self.word((is_declaration && global.linkage == Linkage::External).then_some("external"));
        self.linkage(global);
        match global.thread_local {
            Some(Name::EMPTY) => self.put("thread_local "),
            Some(model) => {
                self.put("thread_local(");
                self.raw(model);
                self.put(") ");
            }
            None => {}
        }
        self.word(word_for(UNNAMED_ADDRS, global.unnamed_addr));
        match &global.kind {
            GlobalKind::Variable(variable) => {
                if global.address_space != 0 {
                    self.address_space("", global.address_space);
                    self.put(" ");
                }
                self.word(variable.externally_initialized.then_some("externally_initialized"));
                self.put(if variable.constant { "constant " } else { "global " });
                self.ty(global.ty);
                if let Some(initializer) = variable.initializer {
                    self.put(" ");
                    self.constant(initializer);
                }
            }
            kind => {
                self.put(if matches!(kind, GlobalKind::Alias(_)) { "alias " } else { "ifunc " });
                self.ty(global.ty);
                self.put(", ");
                global.constants().for_each(|target| self.typed_constant(target));
            }
        }
        self.placement(", ", symbol, global);
        self.attachments(", ", global.notes);
        self.group_reference(
            global.as_variable().map(|variable| variable.attrs).unwrap_or_default(),
        );
        self.put("\n");
    }

    fn placement(&mut self, separator: &str, symbol: Symbol, global: &Global) {
        if let Some(section) = global.section {
            self.put(separator);
            self.put("section ");
            self.string(section);
        }
        for entry in self.text.cx.entries(global.details) {
            let key = self.text.cx.bytes(entry.key);
            if key == b"partition"
                || key == b"code_model"
                || key.starts_with(b"no_sanitize_")
                || key.starts_with(b"sanitize_")
            {
                self.put(separator);
                self.raw(entry.key);
                if let Attr::String(value) = entry.value {
                    self.put(" ");
                    self.string(value);
                }
            }
        }
        if let Some(comdat) = global.comdat {
            self.put(separator);
            self.put("comdat");
            if Some(comdat) != self.symbols.name(symbol) {
                self.put("($");
                self.identifier(comdat);
                self.put(")");
            }
        }
        if let Some(align) = global.align {
            self.put(separator);
            self.put("align ");
            self.number(align);
        }
    }

    /// Puts a calling convention and a space, unless it is C's.
    #[inline]
    pub(super) fn convention(&mut self, convention: Name) {
        if convention != Name::EMPTY {
            self.raw(convention);
            self.put(" ");
        }
    }

    fn function(&mut self, symbol: Symbol, function: &Function, body: Option<&Body>) {
        let (cx, global) = (self.cx, &self.symbols[symbol]);
        let Some(signature) = cx.function_type(global.ty) else {
            return self.unspellable("a function without a signature".into());
        };
        let locals = body.map(|body| Locals::new(body, self.numbering.named_labels[symbol]));
        self.put(if body.is_some() { "\ndefine" } else { "\ndeclare" });
        if body.is_none() {
            self.attachments(" ", global.notes);
        }
        self.put(" ");
        self.linkage(global);
        self.convention(function.convention);
        self.attributes(function.attrs.result);
        self.result_type(&signature.results);
        self.put(" ");
        self.symbol(symbol);
        self.put("(");
        for (index, &ty) in signature.params.iter().enumerate() {
            self.separate(index);
            self.ty(ty);
            self.put(" ");
            self.attributes(function.attrs.param(index));
            match locals.as_ref().zip(body.and_then(|body| body.params().get(index))) {
                Some((locals, &param)) => self.local(locals.values[param]),
                None => _ = self.out.pop(),
            }
        }
        if signature.variadic {
            self.separate(signature.params.len());
            self.put("...");
        }
        self.put(")");
        self.function_tail(symbol, function);
        if let (Some(body), Some(locals)) = (body, locals) {
            self.attachments(" ", global.notes);
            self.locate_fault(|| global.origin);
            BodyPrinter { p: self, body, locals }.blocks();
        }
        self.put("\n");
    }

    fn function_tail(&mut self, symbol: Symbol, function: &Function) {
        let global = &self.symbols[symbol];
        if let Some(word) = word_for(UNNAMED_ADDRS, global.unnamed_addr) {
            self.put(" ");
            self.put(word);
        }
        if global.address_space != 0 || self.cx.data_layout().program_space != 0 {
            self.address_space(" ", global.address_space);
        }
        self.group_reference(function.attrs.function);
        self.placement(" ", symbol, global);
        if let Some(strategy) = function.gc {
            self.put(" gc ");
            self.string(strategy);
        }
        for (word, constant) in [
            (" prefix ", function.prefix),
            (" prologue ", function.prologue),
            (" personality ", function.personality),
        ] {
            if let Some(constant) = constant {
                self.put(word);
                self.typed_constant(constant);
            }
        }
    }

    /// Puts `llvm.NAME.TYPE`.
    pub(super) fn intrinsic_name(&mut self, opcode: Opcode, ty: Type) {
        let cx = self.cx;
        self.put("llvm.");
        self.put(cx.registry().info(opcode).name);
        self.put(".");
        if let TypeData::Vector { len, scalable, .. } = *cx.type_data(ty) {
            self.put(if scalable { "nxv" } else { "v" });
            self.number(len.into());
        }
        let Some(kind) = cx.float_kind(cx.scalar_type(ty)) else {
            return self.ty(cx.scalar_type(ty));
        };
        self.put(match kind {
            lapidary_ir::FloatKind::BFloat => "bf",
            lapidary_ir::FloatKind::DoubleDouble => "ppcf",
            _ => "f",
        });
        self.number(kind.bits().into());
    }

    /// Declares the intrinsic that spells an op, unless the module does.
    pub(super) fn declare_intrinsic(&mut self, opcode: Opcode, ty: Type) {
        let start = self.out.len();
        self.put("\ndeclare ");
        self.ty(ty);
        self.put(" @");
        let name_start = self.out.len();
        self.intrinsic_name(opcode, ty);
        if self.symbols.lookup(self.cx.name(&self.out[name_start..])).is_some() {
            return self.out.truncate(start);
        }
        self.put("(");
        for index in 0..opcode.intrinsic_arity() {
            self.separate(index);
            self.ty(ty);
        }
        self.put(if opcode.intrinsic_flag().is_some() { ", i1)\n" } else { ")\n" });
    }
}
