//! Writes code into a function of its own, which takes all that it needs through one pointer.

use lapidary_ir::{
    Attr, Body, Function, Global, GlobalKind, Linkage, Name, NamedAttr, NewOp, Opcode, Point, Type,
    Value, symbols_in,
};
use lapidary_transforms::edit::intrinsics::Aligned;

use super::code::Code;
use super::emitter::{Cell, Emitter};

/// The keywords of a function that say how its code is to be compiled.
const INHERITED: [&str; 9] = [
    "uwtable",
    "noredzone",
    "noimplicitfloat",
    "null_pointer_is_valid",
    "speculative_load_hardening",
    "sanitize_",
    "shadowcallstack",
    "strictfp",
    "vscale_range",
];

/// The quoted attributes that have a function report its calls. The source makes no call of a part.
const HOOKS: [&str; 2] = ["instrument-function-", "fentry-call"];

impl Emitter<'_> {
    /// Every value that code from here on may use.
    fn values(&mut self) -> Vec<&mut Value> {
        let mut names: Vec<_> = self.code.names.iter_mut().collect();
        names.sort_by_key(|it| it.0);
        let buffers = self.buffers.values_mut().flat_map(|buffer| {
            buffer.strides.iter_mut().chain([&mut buffer.origin, &mut buffer.thread_stride])
        });
        let cells = self.cells.values_mut().map(|cell| match cell {
            Cell::Fixed(value) => value,
            Cell::Variable(slot, _) => &mut slot.address,
        });
        let all = self.invariants.iter_mut().chain(names.into_iter().map(|it| it.1));
        all.chain(buffers).chain(cells).chain(&mut self.threads).collect()
    }

    fn declaration(&self) -> Global {
        let (cx, parent) = (self.code.cx, &self.code.symbols[self.function]);
        let is_inherited = |attr: &NamedAttr| {
            let starts = |it: &&str| cx.bytes(attr.key).starts_with(it.as_bytes());
            if attr.quoted { !HOOKS.iter().any(starts) } else { INHERITED.iter().any(starts) }
        };
        let mut attrs = cx.retain_attrs(parent.function_attrs(), is_inherited);
        for keyword in [Name::NOINLINE, Name::NOUNWIND] {
            attrs = cx.with_entry(attrs, NamedAttr::new(keyword, Attr::Unit));
        }
        if let Some(shape) = self.shape {
            let (key, bits) = (cx.name("min-legal-vector-width"), cx.name(shape.bits.to_string()));
            attrs =
                cx.with_entry(attrs, NamedAttr { key, quoted: true, value: Attr::String(bits) });
        }
        let mut function = Function::default();
        function.attrs.function = attrs;
        let signature = cx.simple_function_type(&[cx.ptr_type(0)], Type::VOID);
        let global = Global::new(GlobalKind::Function(function), signature);
        Global { linkage: Linkage::Internal, dso_local: true, ..global }
    }

    /// Returns the function that `fill` writes, and the argument to call it with here. `fill` gets
    /// what stands for `passed` there.
    pub(super) fn outline(
        &mut self,
        purpose: &str,
        passed: &[Value],
        fill: impl FnOnce(&mut Self, &[Value]),
    ) -> [Value; 2] {
        let cx = self.code.cx;
        let mut body = Body::new(self.code.body.shared_cx().clone(), self.code.body.spelling());
        let entry = body.append_block(Body::ROOT);
        let frame = body.add_block_arg(entry, cx.ptr_type(0));
        let end = body.insert(Point::End(entry), NewOp::new(Opcode::RET, Type::VOID, &[]));
        let mut code = Code::before(body, self.code.symbols, end);
        code.names = self.code.names.clone();
        let mut inner = Self {
            code,
            invariants: self.invariants.clone(),
            buffers: self.buffers.clone(),
            cells: self.cells.clone(),
            known: Default::default(),
            together: Default::default(),
            ..*self
        };
        let mut passed = passed.to_vec();
        let outer: Vec<Value> =
            inner.values().into_iter().map(|it| *it).chain(passed.clone()).collect();
        let (mut size, mut captured) = (0, Vec::<(Value, Value, i128)>::new());
        // The constant that names a thread-local variable means another on each thread.
        let is_local = |value: Value| {
            let named = symbols_in(cx, [value].into_iter());
            named.into_iter().any(|it| self.code.symbols[it].thread_local.is_some())
        };
        let outer: Vec<Value> =
            outer.into_iter().filter(|&it| !it.is_const() || is_local(it)).collect();
        for value in outer {
            if captured.iter().all(|it| it.0 != value) {
                let ty = self.code.body.ty(value);
                let address = inner.code.with_number(Opcode::GEP, frame, size);
                captured.push((value, inner.code.load(ty, Aligned { address, align: 8 }), size));
                size += i128::from(self.operations.bytes(ty).next_multiple_of(8));
            }
        }
        for value in inner.values().into_iter().chain(&mut passed) {
            *value = captured.iter().find(|it| it.0 == *value).map_or(*value, |it| it.1);
        }
        fill(&mut inner, &passed);
        let frame = self.code.slots(Type::I64, (size / 8).max(1) as u64).address;
        for (value, _, offset) in captured.into_iter().filter(|it| !inner.code.body.is_unused(it.1))
        {
            let address = self.code.with_number(Opcode::GEP, frame, offset);
            self.code.store(value, Aligned { address, align: 8 });
        }
        self.known.clear();
        let (symbols, global) = (self.code.symbols, inner.declaration());
        let function = symbols.request_part(self.function, purpose, global, inner.code.body);
        [symbols.address(function), frame]
    }
}
