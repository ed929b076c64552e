//! Calls and returns, in MLIR's convention.
//!
//! A memref argument is its parts, one by one. A memref result is its descriptor, and several
//! results are one structure. An unranked result points to a descriptor that the caller frees.

use lapidary_ir::{CallProps, FunctionType, Op, Opcode, Type, TypeData, Value};

use super::descriptor::Unranked;
use super::function::Translator;
use super::types::{lower_signature, lower_type, result_type};
use crate::lower::build::Values;
use crate::lower::{Lowered, required};

/// Where result `index` of `count` lies in what the function returns.
fn path(index: usize, count: usize) -> Vec<u32> {
    if count == 1 { Vec::new() } else { vec![index as u32] }
}

impl Translator<'_> {
    fn unranked(&self, value: Value) -> Option<Unranked> {
        self.memref(value).ok()?.unranked()
    }

    pub fn call(&mut self, op: Op) -> Lowered {
        let (old, cx) = (self.old, self.cx);
        let (&callee, args) = required(old.operands(op).split_first())?;
        let callee = self.single(callee)?;
        let results: Values = old.results(op).collect();
        let signature = match cx.as_symbol(callee) {
            Some(function) => self.b.symbols[function].ty,
            None => {
                let types = |values: &[Value]| values.iter().map(|&value| old.ty(value)).collect();
                let (params, results) = (types(args), types(&results));
                let signature = FunctionType { params, results, variadic: false };
                cx.intern_type(TypeData::Function(lower_signature(cx, &signature)?))
            }
        };
        let args = args.iter().map(|&arg| self.parts(arg)).collect::<Lowered<Vec<_>>>()?;
        let args: Values = args.into_iter().flatten().collect();
        let mut props = CallProps::plain(signature);
        if let Some(old_props) = cx.call_props(old.props(op)) {
            props.attrs.function = super::globals::inlining_attrs(cx, old_props.attrs.function);
        }
        let call = self.b.call(callee, props, &args);
        for (index, &result) in results.iter().enumerate() {
            let whole = self.b.extract(self.b.body.result(call), &path(index, results.len()));
            self.define_whole(result, whole);
            if let Some(on_heap) = self.unranked(result) {
                let words = self.b.word_count(on_heap.rank);
                let on_stack = self.b.alloca(Type::I64, words, None);
                self.b.copy_descriptor(on_heap, on_stack);
                self.b.free(on_heap.address);
                self.define(result, Values::from_slice(&[on_heap.rank, on_stack]));
            }
        }
        Ok(())
    }

    pub fn ret(&mut self, op: Op) -> Lowered {
        let results = self.old.operands(op);
        let types: Vec<_> = results.iter().map(|&result| self.old.ty(result)).collect();
        let mut packed = self.cx.poison(result_type(self.cx, &types)?);
        for (index, &result) in results.iter().enumerate() {
            let whole = match self.unranked(result) {
                Some(on_stack) => {
                    let words = self.b.word_count(on_stack.rank);
                    let bytes = self.b.mul(words, self.b.i64(8));
                    let on_heap = self.b.malloc(bytes);
                    self.b.copy_descriptor(on_stack, on_heap);
                    self.b.pack(lower_type(self.cx, types[index])?, &[on_stack.rank, on_heap])
                }
                None => self.whole(result)?,
            };
            packed = self.b.insert(packed, &path(index, results.len()), whole);
        }
        self.b.effect(Opcode::RET, &[packed][..results.len().min(1)]);
        Ok(())
    }
}
