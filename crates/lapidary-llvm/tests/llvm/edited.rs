//! The writer on what passes make, which no text spells.

use lapidary_ir::{Body, Flags, Module, NewOp, Op, Opcode, Point, Symbol, Type, Value};
use lapidary_llvm::{WriteError, write, write_function};

use crate::{FIXTURES, llvm_reading, print, valid};

fn symbol(module: &Module, name: &str) -> Symbol {
    module.symbols().lookup(module.cx().name(name)).unwrap()
}

/// Reads `text`, and lets `edit` change `@f`, given its ops.
fn edited(text: &str, edit: impl FnOnce(&mut Body, &[Op])) -> Module {
    let mut module = valid(text);
    let (body, _) = module.body_mut(symbol(&module, "f")).unwrap();
    let ops: Vec<_> = body.all_ops().collect();
    edit(body, &ops);
    module
}

#[track_caller]
fn assert_writes(module: &Module, parts: &[&str]) {
    let written = print(module);
    llvm_reading(&written).unwrap_or_else(|complaint| panic!("{written}\n{complaint}"));
    parts.iter().for_each(|part| assert!(written.contains(part), "no {part:?} in\n{written}"));
}

#[test]
fn repeated_names_are_made_unique() {
    let text = "define i8 @f(i8 %x, i8 %x.1) { b: %y = add i8 %x, %x.1 ret i8 %y }";
    let module = edited(text, |body, ops| {
        let name = body.value_name(body.params()[0]);
        body.set_value_name(body.result(ops[0]), name);
        body.set_block_name(body.block_of(ops[0]), name);
    });
    assert_writes(&module, &["x.2:\n  %x.3 = add i8 %x, %x.1\n  ret i8 %x.3"]);
}

#[test]
fn ops_are_spelled_as_intrinsics_which_are_declared_once() {
    let text = "declare i8 @llvm.smax.i8(i8, i8) define void @f(i8 %x, <2 x half> %v) { ret void }";
    let module = edited(text, |body, ops| {
        let (x, v, at) = (body.params()[0], body.params()[1], Point::Before(ops[0]));
        let five = body.cx().uint(Type::I8, 5);
        let five = body.insert_value(at, NewOp::new(Opcode::CONSTANT, Type::I8, &[five]));
        body.insert(at, NewOp::new(Opcode::SMAX, Type::I8, &[x, five]));
        body.insert(at, NewOp::new(Opcode::ABS, Type::I8, &[x]).flags(Flags::NSW));
        body.insert(at, NewOp::new(Opcode::ABS, Type::I8, &[x]));
        body.insert(at, NewOp::new(Opcode::FMA, body.ty(v), &[v, v, v]).flags(Flags::NNAN));
    });
    assert_writes(
        &module,
        &[
            "%1 = call i8 @llvm.smax.i8(i8 %x, i8 5)",
            "%2 = call i8 @llvm.abs.i8(i8 %x, i1 true)",
            "%3 = call i8 @llvm.abs.i8(i8 %x, i1 false)",
            "%4 = call nnan <2 x half> @llvm.fma.v2f16(",
            "declare i8 @llvm.abs.i8(i8, i1)",
        ],
    );
}

#[test]
fn edges_that_disagree_are_split() {
    let text = "define i1 @f(i1 %c) { br i1 %c, label %b, label %b
                b: %r = phi i1 [ false, %0 ], [ false, %0 ] ret i1 %r }";
    let module = edited(text, |body, ops| body.set_edge_arg(body.edges(ops[0])[1], 0, Value::TRUE));
    assert_writes(&module, &["br i1 %c, label %b, label %1", "phi i1 [ false, %0 ], [ true, %1 ]"]);
}

#[test]
fn what_mentions_a_removed_global_forgets_it() {
    let text =
        FIXTURES[2].replace("value: i32 -3", "value: ptr @g").replace("(ptr %slot", "(ptr @g");
    let mut module = valid(format!(
        "$g = comdat any define void @g() comdat {{ br label %b b: ret void }}
         @address = global ptr blockaddress(@g, %b) {text}"
    ));
    let doomed = symbol(&module, "g");
    module.remove_symbols(|symbol| symbol == doomed);
    assert_writes(&module, &["value: null", "#dbg_declare(ptr poison", "inttoptr (i32 1 to ptr)"]);
    assert!(!print(&module).contains("comdat"));
}

#[test]
fn a_block_that_a_later_function_addresses_gets_a_name() {
    let text = "@a = global ptr blockaddress(@g, %1) define void @g() { br label %1 ret void }
                define ptr @f() { ret ptr null }";
    let mut module = valid(text);
    let address = module.symbols()[symbol(&module, "a")].constants().next().unwrap();
    let (body, _) = module.body_mut(symbol(&module, "f")).unwrap();
    let ret = body.all_ops().next().unwrap();
    body.set_operand(ret, 0, address);
    assert_writes(&module, &["ret ptr blockaddress(@g, %label)"]);
}

#[test]
fn what_llvm_cannot_express_is_an_error_but_can_be_dumped() {
    let text = "define void @f() { ret void }";
    for (opcode, ty, name) in
        [(Opcode::SCF_IF, Type::VOID, "'scf.if'"), (Opcode::FREEZE, Type::INDEX, "'index'")]
    {
        let module = edited(text, |body, ops| {
            let operands = [body.cx().uint(Type::INDEX, 1)];
            let op = NewOp::new(opcode, ty, &operands).located_like(body, ops[0]);
            body.insert(Point::Before(ops[0]), op);
        });
        let Err(WriteError::Unspellable(error)) = write(&module, &mut Vec::new()) else { panic!() };
        assert!(error.message.contains(name), "{error}");
        assert_eq!(error.origin, text.find("ret").map(|at| at as u32));

        let (f, mut dump) = (symbol(&module, "f"), Vec::new());
        write_function(module.body(f).unwrap(), module.symbols(), f, &mut dump).unwrap();
        let dump = String::from_utf8(dump).unwrap();
        assert!(dump.starts_with("define void @f() {") && dump.contains("<unspellable>"), "{dump}");
    }
}

#[test]
fn a_full_output_is_an_error() {
    let result = write(&valid(FIXTURES[1]), &mut &mut [0u8; 100][..]);
    assert!(matches!(result, Err(WriteError::Io(_))));
}
