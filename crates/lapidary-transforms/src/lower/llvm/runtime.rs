//! Calls of LLVM's intrinsics and of the C library. Lowered code needs no other runtime.

use lapidary_ir::{
    Attr, CallProps, Constant, Context, FloatKind, Function, Global, GlobalKind, Linkage, Module,
    Name, NamedAttr, NewOp, Op, Opcode, PropsData, SignatureAttrs, Symbol, Type, TypeData,
    UnnamedAddr, Value, Variable,
};
use rustc_hash::FxHashMap;

use super::types::array;
use crate::lower::build::{Builder, Values};

/// The global that holds the message of each `cf.assert`.
pub(super) type Messages = FxHashMap<Name, Symbol>;

/// What lowered code, or the code generator on its behalf, may call.
const C_FUNCTIONS: &str = "malloc free abort puts fflush memcpy memmove memset";

/// The same of libm, without the letters that name a precision.
const MATH_FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh \
    erf erfc exp exp10 exp2 expm1 fabs floor fma fmax fmin fmod ldexp log log10 log1p log2 pow \
    round roundeven sin sincos sinh sqrt tan tanh trunc";

/// Renames the private definitions that would capture a call meant for the C library.
pub(super) fn free_library_names(module: &mut Module) {
    let with_precisions = |stem| ["", "f", "l", "f128"].map(|suffix| format!("{stem}{suffix}"));
    let math = MATH_FUNCTIONS.split(' ').flat_map(with_precisions);
    for name in C_FUNCTIONS.split(' ').map(String::from).chain(math) {
        let symbols = module.symbols();
        let holder = symbols.lookup(module.cx().name(&name));
        if let Some(holder) = holder.filter(|&holder| symbols[holder].linkage.is_local()) {
            let fresh = unused_name(module, &format!("{name}.private"), &mut 0);
            module.symbols_mut().rename(holder, fresh);
        }
    }
}

fn unused_name(module: &Module, stem: &str, counter: &mut u32) -> Name {
    loop {
        let name = module.cx().name(format!("{stem}.{counter}"));
        *counter += 1;
        if module.symbols().lookup(name).is_none() {
            return name;
        }
    }
}

pub(super) fn define_messages(module: &mut Module) -> Messages {
    let mut texts = Vec::new();
    for (_, body) in module.bodies() {
        for op in body.all_ops().filter(|&op| body.opcode(op) == Opcode::CF_ASSERT) {
            if let Some(Attr::String(text)) = body.property(op, Name::MSG) {
                texts.push(text);
            }
        }
    }
    let (cx, mut messages, mut counter) = (module.cx().clone(), Messages::default(), 0);
    for text in texts {
        if messages.contains_key(&text) {
            continue;
        }
        let bytes = [cx.bytes(text), &[0]].concat();
        let ty = array(&cx, Type::I8, bytes.len() as u64);
        let initializer = Some(cx.constant(ty, Constant::Bytes(bytes.into())));
        let variable = Variable { initializer, constant: true, ..Variable::default() };
        let mut global = Global::new(GlobalKind::Variable(variable), ty);
        (global.linkage, global.unnamed_addr) = (Linkage::Private, UnnamedAddr::Global);
        let name = unused_name(module, "assert_msg", &mut counter);
        messages.extend(module.symbols_mut().add(Some(name), global).map(|added| (text, added)));
    }
    messages
}

/// How a type is spelled in the name of an overloaded intrinsic.
pub(super) fn mangled(cx: &Context, ty: Type) -> String {
    match *cx.type_data(ty) {
        TypeData::Ptr(space) => format!("p{space}"),
        TypeData::Float(FloatKind::BFloat) => "bf16".into(),
        TypeData::Float(kind) => format!("f{}", kind.bits()),
        TypeData::Vector { element, len, scalable } => {
            format!("{}v{len}{}", if scalable { "nx" } else { "" }, mangled(cx, element))
        }
        _ => format!("i{}", cx.int_width(ty).unwrap_or(0)),
    }
}

/// What the optimizer may assume of a function that the lowering declares.
#[derive(Clone, Copy)]
pub(super) enum Behaviour {
    /// It computes a number and does nothing else. MLIR has no `errno`.
    Pure,
    /// It returns, and may touch memory.
    Returns,
    /// It returns new memory.
    Allocates,
    Aborts,
}

impl Behaviour {
    fn attrs(self, cx: &Context) -> SignatureAttrs {
        let unit = |key| NamedAttr::new(key, Attr::Unit);
        let ending = if let Self::Aborts = self { Name::NORETURN } else { Name::WILLRETURN };
        let mut function = vec![unit(Name::NOUNWIND), unit(ending)];
        let mut result = Vec::new();
        match self {
            Self::Pure => {
                let none = lapidary_ir::MemoryEffects::everywhere(lapidary_ir::Effects::empty());
                function.push(unit(Name::SPECULATABLE));
                function.push(NamedAttr::new(Name::MEMORY, Attr::Memory(none)));
            }
            Self::Allocates => result.push(unit(Name::NOALIAS)),
            Self::Returns | Self::Aborts => {}
        }
        let (function, result) = (cx.dict(&function), cx.dict(&result));
        SignatureAttrs { function, result, params: Box::default() }
    }
}

impl Builder<'_> {
    pub(super) fn call(&mut self, callee: Value, props: CallProps, args: &[Value]) -> Op {
        let ty = self.cx.function_type(props.signature).map_or(Type::VOID, |ty| ty.result());
        let operands: Values = [callee].iter().chain(args).copied().collect();
        let props = self.cx.props(PropsData::Call(props));
        self.op(NewOp::new(Opcode::CALL, ty, &operands).props(props))
    }

    /// The address of a function, which is declared unless the module has it.
    fn declare(&mut self, name: &str, behaviour: Behaviour, signature: Type) -> Value {
        self.symbols.address(self.symbols.request(self.cx.name(name), || {
            let function = Function { attrs: behaviour.attrs(self.cx), ..Function::default() };
            Global::new(GlobalKind::Function(function), signature)
        }))
    }

    pub(super) fn call_named(
        &mut self,
        name: &str,
        behaviour: Behaviour,
        result: Type,
        args: &[Value],
    ) -> Value {
        let signature = self.cx.simple_function_type(&self.types(args), result);
        let callee = self.declare(name, behaviour, signature);
        let call = self.call(callee, CallProps::plain(signature), args);
        self.body.result(call)
    }

    pub(super) fn malloc(&mut self, bytes: Value) -> Value {
        self.call_named("malloc", Behaviour::Allocates, Type::PTR, &[bytes])
    }

    pub(super) fn free(&mut self, allocated: Value) {
        let allocated = self.cast(Opcode::ADDRSPACECAST, allocated, Type::PTR);
        self.call_named("free", Behaviour::Returns, Type::VOID, &[allocated]);
    }

    pub(super) fn move_bytes(&mut self, to: Value, from: Value, bytes: Value) {
        let [to_space, from_space] = [to, from].map(|address| mangled(self.cx, self.ty(address)));
        let name = format!("llvm.memmove.{to_space}.{from_space}.i64");
        self.call_named(&name, Behaviour::Returns, Type::VOID, &[to, from, bytes, Value::FALSE]);
    }

    pub(super) fn assume_aligned(&mut self, address: Value, align: i64) {
        let signature = self.cx.simple_function_type(&[Type::I1], Type::VOID);
        let callee = self.declare("llvm.assume", Behaviour::Returns, signature);
        let props = CallProps { bundles: [(Name::ALIGN, 2)].into(), ..CallProps::plain(signature) };
        self.call(callee, props, &[Value::TRUE, address, self.i64(align)]);
    }

    /// Prints the message and ends the program, unless `condition` holds.
    pub(super) fn assert(&mut self, condition: Value, message: Symbol) {
        let (passed, failed) = (self.new_block(&[]), self.new_block(&[]));
        self.branch(condition, (passed, &[]), (failed, &[]));
        self.enter(failed);
        self.call_named("puts", Behaviour::Returns, Type::I32, &[self.symbols.address(message)]);
        // `abort` would lose the message if the output is not a terminal.
        self.call_named("fflush", Behaviour::Returns, Type::I32, &[self.cx.zero(Type::PTR)]);
        self.call_named("abort", Behaviour::Aborts, Type::VOID, &[]);
        self.effect(Opcode::UNREACHABLE, &[]);
        self.enter(passed);
    }
}
