//! Passes that are wrong on purpose, each of which [`CheckEach`] must stop.

use lapidary::ir::{
    Attr, Body, Effects, Flags, GlobalKind, IntPredicate, MemoryEffects, Module, Name, NamedAttr,
    NewOp, Op, Opcode, Point, PropsData, SignatureAttrs, Tail, Type,
};
use lapidary::pass::{EachFunction, Log, Pass, PassContext, PassResult, Pipeline, Settings, pass};
use lapidary::{CheckEach, Toolbox};

/// What a pass does, a module that it spoils, and what the report must say.
type Mistake<U> = (fn(&mut U), &'static str, &'static str);

fn all(body: &Body, opcode: Opcode) -> Vec<Op> {
    body.all_ops().filter(|&op| body.opcode(op) == opcode).collect()
}

fn hoist_to_entry(body: &mut Body, opcode: Opcode) {
    let branch = all(body, Opcode::BR)[0];
    all(body, opcode).into_iter().for_each(|op| body.move_op(op, Point::Before(branch)));
}

fn merge_with_first(body: &mut Body, opcode: Opcode) {
    let ops = all(body, opcode);
    body.replace_op(ops[1], body.result(ops[0]));
}

fn replace_with_operand(body: &mut Body, opcode: Opcode) {
    all(body, opcode).into_iter().for_each(|op| body.replace_op(op, body.operand(op, 0)));
}

const ON_FUNCTIONS: &[Mistake<Body>] = &[
    // Reassociates, and keeps `nsw`.
    (
        |body| {
            let [inner, outer] = all(body, Opcode::ADD)[..] else { return };
            let (first, last) = (body.operand(inner, 0), body.operand(outer, 1));
            body.set_operand(inner, 0, last);
            body.set_operand(outer, 1, first);
        },
        "define i32 @f(i32 %x, i32 %y, i32 %z) { %a = add nsw i32 %x, %y  %b = add nsw i32 %a, %z  ret i32 %b }",
        "after:  returns poison",
    ),
    // Moves a load past a store.
    (
        |body| body.move_op(all(body, Opcode::LOAD)[0], Point::After(all(body, Opcode::STORE)[0])),
        "define i32 @f(ptr %p, ptr %q) { %a = load i32, ptr %p  store i32 77, ptr %q  ret i32 %a }",
        "after:  returns 77",
    ),
    // Speculates a division.
    (
        |body| hoist_to_entry(body, Opcode::UDIV),
        "define i8 @f(i8 noundef %x) { %c = icmp eq i8 %x, 0  br i1 %c, label %no, label %yes
         yes: %q = udiv i8 100, %x  ret i8 %q  no: ret i8 0 }",
        "input:  f(0)\nbefore: returns 0\nafter:  undefined behaviour: division by zero",
    ),
    // Speculates a load.
    (
        |body| hoist_to_entry(body, Opcode::LOAD),
        "define i8 @f(ptr %p) { %c = icmp eq ptr %p, null  br i1 %c, label %no, label %yes
         yes: %v = load i8, ptr %p  ret i8 %v  no: ret i8 0 }",
        "read through a null pointer",
    ),
    // Turns a `select` into an `and`, which does not stop poison.
    (
        |body| {
            let op = all(body, Opcode::SELECT)[0];
            let operands = body.operands(op)[..2].to_vec();
            body.set_opcode(op, Opcode::AND);
            body.set_operands(op, &operands);
        },
        "define i1 @f(i1 %a, i1 %b) { %r = select i1 %a, i1 %b, i1 false  ret i1 %r }",
        "input:  f(false, poison)",
    ),
    // Removes a store that only a callee reads.
    (
        |body| body.erase(all(body, Opcode::STORE)[0]),
        "@g = global i32 0  declare void @h()
         define void @f() { store i32 201, ptr @g  call void @h()  store i32 2, ptr @g  ret void }",
        "before: calls @h(), with the byte 0xc9 at @g",
    ),
    // Forgets that a callee writes a slot whose address has escaped.
    (
        |body| merge_with_first(body, Opcode::LOAD),
        "declare void @keep(ptr)  declare void @h()
         define i32 @f() { %s = alloca i32  call void @keep(ptr %s)  %a = load i32, ptr %s
         call void @h()  %b = load i32, ptr %s  ret i32 %b }",
        "after:  returns",
    ),
    // Merges two calls that have effects.
    (
        |body| merge_with_first(body, Opcode::CALL),
        "declare i8 @next()  define i8 @f() { %a = call i8 @next()  %b = call i8 @next()  ret i8 %b }",
        "before: calls @next()",
    ),
    // Merges two calls that read, across a store.
    (
        |body| merge_with_first(body, Opcode::CALL),
        "declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
         define i8 @f(ptr %p) { %a = call i8 @peek(ptr %p)  store i8 9, ptr %p  %b = call i8 @peek(ptr %p)  ret i8 %b }",
        "after:  returns",
    ),
    // Merges volatile loads.
    (
        |body| merge_with_first(body, Opcode::LOAD),
        "define i8 @f(ptr %p) { %a = load volatile i8, ptr %p  %b = load volatile i8, ptr %p  ret i8 %b }",
        "before: makes a volatile read",
    ),
    // Takes `x + 0.0` for `x`.
    (
        |body| replace_with_operand(body, Opcode::FADD),
        "define float @f(float %x) { %r = fadd float %x, 0.0  ret float %r }",
        "input:  f(-0.0)\nbefore: returns 0.0\nafter:  returns -0.0",
    ),
    // Drops a `freeze`.
    (
        |body| replace_with_operand(body, Opcode::FREEZE),
        "define i8 @f(i8 %x) { %r = freeze i8 %x  ret i8 %r }",
        "after:  returns poison",
    ),
    // Runs a loop once too often.
    (
        |body| body.set_flags(all(body, Opcode::ICMP)[0], Flags::NONE.with_int_predicate(IntPredicate::Sle)),
        "define void @f(ptr %p, i32 %n) { e: br label %l
         l: %i = phi i32 [0, %e], [%j, %l]  %a = getelementptr i8, ptr %p, i32 %i  store i8 99, ptr %a
         %j = add i32 %i, 1  %c = icmp slt i32 %j, %n  br i1 %c, label %l, label %x  x: ret void }",
        "after:  returns, with the byte 0x63",
    ),
    // Puts on the stack what outlives the function.
    (
        |body| {
            let (call, bytes) = (all(body, Opcode::CALL)[0], body.cx().props(PropsData::Type(Type::I8)));
            let size = [body.operand(call, 1)];
            let slot = body.insert_value(Point::Before(call), NewOp::new(Opcode::ALLOCA, Type::PTR, &size).props(bytes));
            body.replace_op(call, slot);
        },
        "declare ptr @malloc(i64)  define void @f(ptr %out) { %p = call ptr @malloc(i64 4)  store ptr %p, ptr %out  ret void }",
        "that object dead",
    ),
    // Marks a call that reads the stack as a tail call.
    (
        |body| body.set_flags(all(body, Opcode::CALL)[0], Flags::NONE.with_tail(Tail::May)),
        "declare void @h(ptr)  define void @f() { %s = alloca i8  store i8 1, ptr %s  call void @h(ptr %s)  ret void }",
        "a tail call reads its caller's stack",
    ),
    // Sinks a store past a call that may throw.
    (
        |body| body.move_op(all(body, Opcode::STORE)[0], Point::After(all(body, Opcode::CALL)[0])),
        "declare void @h()  define void @f(ptr noalias %p) { store i8 99, ptr %p  call void @h()  call void @h()  ret void }",
        "before: throws, with the byte 0x63",
    ),
];

fn body_of<'m>(module: &'m mut Module, name: &str) -> &'m mut Body {
    let symbol = module.symbols().lookup(module.cx().name(name)).unwrap();
    module.body_mut(symbol).unwrap().0
}

fn infer(
    module: &mut Module,
    entry: NamedAttr,
    place: fn(&mut SignatureAttrs, lapidary::ir::Dict),
) {
    let symbol = module.symbols().lookup(module.cx().name("f")).unwrap();
    let mut global = module.symbols()[symbol].clone();
    let GlobalKind::Function(function) = &mut global.kind else { return };
    place(&mut function.attrs, module.cx().dict(&[entry]));
    module.symbols_mut().set(symbol, global);
}

const ON_MODULES: &[Mistake<Module>] = &[
    // Takes a variable for constant, though an earlier call may have changed it.
    (
        |module| {
            let body = body_of(module, "f");
            body.replace_op(all(body, Opcode::LOAD)[0], body.cx().zero(Type::I32));
        },
        "@seen = internal global i32 0  define i32 @f() { %a = load i32, ptr @seen  store i32 1, ptr @seen  ret i32 %a }",
        "before: returns 1\nafter:  returns 0",
    ),
    // Propagates the argument of only one call.
    (
        |module| {
            let body = body_of(module, "inner");
            body.replace_all_uses(body.params()[0], body.cx().uint(Type::I8, 1));
        },
        "define internal i8 @inner(i8 %x) { ret i8 %x }
         define i8 @f() { %a = call i8 @inner(i8 1)  %b = call i8 @inner(i8 2)  ret i8 %b }",
        "before: returns 2\nafter:  returns 1",
    ),
    // Infers that a function which reads touches no memory.
    (
        |module| {
            let none = Attr::Memory(MemoryEffects::everywhere(Effects::empty()));
            infer(module, NamedAttr::new(Name::MEMORY, none), |attrs, dict| attrs.function = dict);
        },
        "@g = global i8 0  define i8 @f() { %a = load i8, ptr @g  ret i8 %a }",
        "a read that the function's attributes rule out",
    ),
    // Infers that a pointer which is stored is not captured.
    (
        |module| {
            infer(module, NamedAttr::new(Name::NOCAPTURE, Attr::Unit), |attrs, dict| {
                attrs.params = [dict].into()
            })
        },
        "@g = global ptr null  define void @f(ptr %p) { store ptr %p, ptr @g  ret void }",
        "not captured outlives the call",
    ),
    // Infers that a function which calls does not throw.
    (
        |module| {
            infer(module, NamedAttr::new(Name::NOUNWIND, Attr::Unit), |attrs, dict| {
                attrs.function = dict
            })
        },
        "declare void @h()  define void @f() { call void @h()  call void @h()  ret void }",
        "an exception leaves a nounwind function",
    ),
];

pass! {
    /// Makes one of the mistakes in a function.
    struct SpoilFunction("spoil-function") {
        /// Which one.
        mistake: u32 = 0,
    }
}

pass! {
    /// Makes one of the mistakes in a module.
    struct SpoilModule("spoil-module") {
        /// Which one.
        mistake: u32 = 0,
    }
}

impl Pass for SpoilFunction {
    fn run(&self, body: &mut Body, _: &mut PassContext) -> PassResult {
        ON_FUNCTIONS[self.mistake as usize].0(body);
        Ok(())
    }
}

impl Pass<Module> for SpoilModule {
    fn run(&self, module: &mut Module, _: &mut PassContext<Module>) -> PassResult {
        ON_MODULES[self.mistake as usize].0(module);
        Ok(())
    }
}

/// What is wrong with the report on a pass, if anything.
fn complaint(pass: impl Pass<Module>, text: &str, expected: &str) -> Option<String> {
    let mut module =
        lapidary::llvm::read(text.as_bytes(), Toolbox::standard().registry.into()).unwrap();
    let (mut pipeline, mut settings) = (Pipeline::default(), Settings::default());
    pipeline.push(pass).unwrap();
    settings.instruments.push(Box::new(CheckEach));
    let error = pipeline.run_on(&mut module, &settings, &mut Log::default()).err();
    let report =
        error.filter(|error| error.is_fault).map_or("no fault".into(), |error| error.to_string());
    let parts = ["pass 'spoil-", "function 'f'", "does not refine", expected];
    (!parts.iter().all(|part| report.contains(part))).then(|| format!("{text}\n{report}\n\n"))
}

#[test]
fn each_wrong_function_pass_is_caught() {
    let complaints = (0..).zip(ON_FUNCTIONS).filter_map(|(mistake, &(_, text, expected))| {
        let mut nest = EachFunction::default();
        nest.pipeline.push(SpoilFunction { mistake }).unwrap();
        complaint(nest, text, expected)
    });
    let complaints: String = complaints.collect();
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn each_wrong_module_pass_is_caught() {
    let complaints = (0..).zip(ON_MODULES).filter_map(|(mistake, &(_, text, expected))| {
        complaint(SpoilModule { mistake }, text, expected)
    });
    let complaints: String = complaints.collect();
    assert!(complaints.is_empty(), "{complaints}");
}
