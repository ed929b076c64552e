//! The functions `_mlir_ciface_NAME` that `llvm.emit_c_interface` asks for.
//!
//! They take each memref as the address of its descriptor, and store a result that is a structure
//! through an added first parameter. That of a defined function calls it. That of a declared one is
//! left to C, and the function gets a body that calls it.

use lapidary_ir::{
    Body, CallProps, Diagnostic, Function, Global, GlobalKind, Linkage, Module, Opcode, Point,
    Spelling, Symbol, Type, Value,
};

use super::types::{lower_type, part_types};
use crate::lower::build::{Builder, Values};
use crate::lower::{Lowered, refuse, required};

pub(super) struct CInterface {
    function: Symbol,
    /// The function's parameters in MLIR.
    params: Box<[Type]>,
}

/// The functions that ask for one. This reads the module before its globals are lowered.
pub(super) fn requested(module: &Module) -> Vec<CInterface> {
    let (cx, symbols) = (module.cx(), module.symbols());
    let key = cx.name("llvm.emit_c_interface");
    let asking = symbols
        .all()
        .iter()
        .filter(|&&symbol| super::globals::stated(cx, &symbols[symbol], key).is_some());
    let describe = |&function: &Symbol| {
        Some(CInterface {
            function,
            params: cx.function_type(symbols[function].ty)?.params.clone(),
        })
    };
    asking.filter_map(describe).collect()
}

impl CInterface {
    pub fn define(self, module: &mut Module) -> Result<(), Diagnostic> {
        self.try_define(module).map_err(|why| super::globals::refused(module, self.function, why))
    }

    fn try_define(&self, module: &mut Module) -> Lowered {
        let (cx, mut global) = (module.cx().clone(), module.symbols()[self.function].clone());
        let signature = required(cx.function_type(global.ty))?;
        if signature.variadic {
            return refuse("a function with variable arguments can have no C interface");
        }
        let stores_result = cx.struct_type(signature.result()).is_some();
        let mut params = Vec::from_iter(stores_result.then_some(Type::PTR));
        for &param in &self.params {
            params.push(cx.as_memref(param).map_or(lower_type(&cx, param), |_| Ok(Type::PTR))?);
        }
        let result = if stores_result { Type::VOID } else { signature.result() };
        let ty = cx.simple_function_type(&params, result);
        let own_name = cx.bytes(required(module.symbols().name(self.function))?);
        let name = cx.name([b"_mlir_ciface_", own_name].concat());
        let declaration = Global::new(GlobalKind::Function(Function::default()), ty);
        let Some(interface) = module.symbols_mut().add(Some(name), declaration) else {
            return refuse(format!("the name '{}' of its C interface is taken", cx.text(name)));
        };

        let is_defined = module.symbols().has_body(self.function);
        let (caller, callee) =
            if is_defined { (interface, self.function) } else { (self.function, interface) };
        let mut body = Body::new(cx.clone(), Spelling::Llvm);
        let entry = body.append_block(Body::ROOT);
        let received = if is_defined { &params[..] } else { &signature.params };
        let received: Values = received.iter().map(|&ty| body.add_block_arg(entry, ty)).collect();
        let mut b = Builder::new(&mut body, module.symbols(), Point::End(entry));
        let stored = stores_result.then_some(signature.result());
        let returned = if is_defined {
            self.call_from_c(&mut b, callee, &received, stores_result)?
        } else {
            global.linkage = Linkage::Private;
            self.call_into_c(&mut b, callee, &received, stored)?
        };
        b.effect(Opcode::RET, &[returned][..usize::from(b.ty(returned) != Type::VOID)]);
        module.symbols_mut().set(self.function, global);
        module.set_body(caller, Some(body));
        Ok(())
    }

    fn call_from_c(
        &self,
        b: &mut Builder<'_>,
        callee: Symbol,
        received: &[Value],
        stores_result: bool,
    ) -> Lowered<Value> {
        let mut args = Values::new();
        for (&param, &value) in self.params.iter().zip(&received[usize::from(stores_result)..]) {
            if b.cx.as_memref(param).is_some() {
                let descriptor = b.load(lower_type(b.cx, param)?, value);
                args.extend(b.unpack(descriptor));
            } else {
                args.push(value);
            }
        }
        let result = call(b, callee, &args);
        if !stores_result {
            return Ok(result);
        }
        let store = b.store(result, received[0]);
        Ok(b.body.result(store))
    }

    fn call_into_c(
        &self,
        b: &mut Builder<'_>,
        callee: Symbol,
        mut received: &[Value],
        stored: Option<Type>,
    ) -> Lowered<Value> {
        let mut args = Values::from_iter(stored.map(|ty| b.alloca(ty, b.i64(1), None)));
        for &param in &self.params {
            let parts = required(received.split_off(..part_types(b.cx, param)?.len()))?;
            if b.cx.as_memref(param).is_some() {
                let descriptor = b.pack(lower_type(b.cx, param)?, parts);
                let slot = b.alloca(b.ty(descriptor), b.i64(1), None);
                b.store(descriptor, slot);
                args.push(slot);
            } else {
                args.extend_from_slice(parts);
            }
        }
        let result = call(b, callee, &args);
        Ok(stored.map_or(result, |ty| b.load(ty, args[0])))
    }
}

fn call(b: &mut Builder<'_>, callee: Symbol, args: &[Value]) -> Value {
    let call = b.call(b.symbols.address(callee), CallProps::plain(b.symbols[callee].ty), args);
    b.body.result(call)
}
