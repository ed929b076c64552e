//! Translates a program's syntax to `pyHIR`.
//!
//! Each module becomes one function, in which functions and classes are still nested regions. Locals
//! are stack slots, or cells where a closure needs them.

mod calls;
mod definitions;
mod displays;
mod expressions;
mod fusion;
mod handlers;
mod imports;
mod loops;
mod names;
mod patterns;
mod scopes;
mod statements;

use std::sync::Arc;

use lapidary_ir::{
    Block, Body, Context, DataLayout, Diagnostic, Module, Opcode, Point, Registry, Spelling,
    Symbols, Type, Value,
};
use lapidary_py_runtime::abi;
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use self::handlers::{Control, Handler};
use self::imports::Compiled;
use self::names::Storage;
use self::scopes::{Scope, Scopes};
use crate::TARGET;
use crate::dialect::Kind;
use crate::emit::{Cursor, Emit};
use crate::objects::{Objects, define_text, define_tuple};
use crate::source::{Program, unsupported};

/// The most ops in a module. A `finally` is copied for each way out, so nested ones multiply.
const MAX_OPS: usize = 4 << 20;

/// What belongs to the function, class or module whose code is being emitted.
struct Frame<'a> {
    /// The tuple that describes it.
    code: Value,
    /// Its first argument: the function or the generator itself.
    this: Value,
    handler: Handler,
    controls: Vec<Control<'a>>,
    /// The block that returns its argument.
    exit: Option<Block>,
    /// The dictionary that a class's body fills.
    namespace: Option<Value>,
    /// Whether the code at hand runs at most once in the program's life.
    runs_once: bool,
    /// For a generator that is inlined, its loop.
    consumer: Option<Box<fusion::Consumer<'a>>>,
}

struct Front<'a> {
    program: &'a Program,
    compiled: &'a [Compiled],
    module: Module,
    body: Body,
    cursor: Cursor,
    texts: FxHashMap<(bool, Vec<u8>), Value>,
    tuples: FxHashMap<Vec<Value>, Value>,
    unit: usize,
    scope: usize,
    storage: FxHashMap<(usize, String), Storage>,
    frame: Frame<'a>,
    /// The first fault. Translation goes on after it, and its result is dropped.
    error: Option<Diagnostic>,
}

impl Program {
    /// The program as a module of `pyHIR`. The error is a rendered diagnostic.
    ///
    /// This and [`Program::load`] need a stack of [`STACK_SIZE`](crate::STACK_SIZE).
    pub fn translate(&self, registry: Arc<Registry>) -> Result<Module, String> {
        translate(self, registry).map_err(|error| self.render(&error))
    }
}

fn translate(program: &Program, registry: Arc<Registry>) -> Result<Module, Diagnostic> {
    let cx = Context::new(registry, DataLayout::implied_by(TARGET));
    let mut module = Module::new(cx.clone());
    module.header.triple = Some(cx.name(TARGET));
    let compiled = imports::declare_modules(program, module.symbols_mut())?;
    let mut body = Body::new(cx, Spelling::Llvm);
    let nowhere = body.append_block(Body::ROOT);
    let mut front = Front {
        program,
        compiled: &compiled,
        frame: Frame::new(module.symbols().null(), Value::FALSE, nowhere),
        module,
        body,
        cursor: Cursor { at: Point::End(nowhere), origin: None },
        texts: FxHashMap::default(),
        tuples: FxHashMap::default(),
        unit: 0,
        scope: 0,
        storage: FxHashMap::default(),
        error: None,
    };
    (0..compiled.len()).for_each(|unit| front.define_module(unit));
    front.define_program();
    front.error.map_or(Ok(()), Err)?;
    front.module.commit_requests();
    Ok(front.module)
}

impl Frame<'_> {
    fn new(code: Value, this: Value, entry: Block) -> Self {
        let handler = Handler { traced: entry, silent: entry };
        Self {
            code,
            this,
            handler,
            controls: Vec::new(),
            exit: None,
            namespace: None,
            runs_once: false,
            consumer: None,
        }
    }
}

impl Objects for Front<'_> {
    fn table(&self) -> &Symbols {
        self.module.symbols()
    }
}

impl Emit for Front<'_> {
    fn parts(&mut self) -> (&mut Body, &Symbols, &mut Cursor) {
        (&mut self.body, self.module.symbols(), &mut self.cursor)
    }
}

impl<'a> Front<'a> {
    fn scopes(&self) -> &'a Scopes {
        &self.compiled[self.unit].scopes
    }

    fn here(&self) -> &'a Scope {
        &self.scopes().all[self.scope]
    }

    /// Emits code that is derived from a piece of syntax.
    fn at<T>(&mut self, node: impl Ranged, emit: impl FnOnce(&mut Self) -> T) -> T {
        let origin = self.program.files[self.unit].start + node.start().to_u32();
        let outer = self.cursor.origin.replace(origin);
        let result = emit(self);
        self.cursor.origin = outer;
        result
    }

    fn line(&self) -> Value {
        let starts = &self.compiled[self.unit].line_starts;
        self.word(starts.partition_point(|&start| Some(start) <= self.cursor.origin).max(1))
    }

    fn fail(&mut self, message: impl Into<String>) -> Value {
        self.error.get_or_insert(Diagnostic::new(self.cursor.origin, message));
        self.none()
    }

    fn refuse(&mut self, what: &str) -> Value {
        self.error.get_or_insert(unsupported(what, self.cursor.origin.unwrap_or(0)));
        self.none()
    }

    fn string(&mut self, text: &str) -> Value {
        let symbols = self.module.symbols_mut();
        let define = || define_text(symbols, abi::Type::Str, text.chars().count(), text.as_bytes());
        *self.texts.entry((true, text.into())).or_insert_with(define)
    }

    fn bytes(&mut self, bytes: &[u8]) -> Value {
        let define =
            || define_text(self.module.symbols_mut(), abi::Type::Bytes, bytes.len(), bytes);
        *self.texts.entry((false, bytes.into())).or_insert_with(define)
    }

    /// The string for an identifier, which may be private to a class.
    fn identifier(&mut self, name: &str) -> Value {
        self.string(&self.scopes().mangle(self.scope, name))
    }

    fn tuple(&mut self, items: &[Value]) -> Value {
        if !items.iter().all(|item| item.is_const()) {
            return self.op(Kind::MakeTuple, items);
        }
        *self
            .tuples
            .entry(items.into())
            .or_insert_with(|| define_tuple(self.module.symbols_mut(), items))
    }

    fn strings(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
        let items: Vec<_> = texts.into_iter().map(|text| self.string(text.as_ref())).collect();
        self.tuple(&items)
    }

    /// Goes to the handler if a result says that an exception is pending.
    fn check(&mut self, result: Value) -> Value {
        let raised = self.same(result, self.null());
        self.escape_if(raised, true, self.frame.handler.traced, &[self.line()]);
        result
    }

    /// An op that may raise.
    fn run(&mut self, kind: Kind, operands: &[Value]) -> Value {
        let result = self.op(kind, operands);
        self.check(result)
    }

    /// An op that gives a `bool`, as a condition.
    fn ask(&mut self, kind: Kind, operands: &[Value]) -> Value {
        let answer = self.run(kind, operands);
        self.same(answer, self.boolean(true))
    }

    /// Jumps, and goes on in a block that nothing reaches.
    fn leave(&mut self, to: Block, args: &[Value]) {
        self.jump(to, args);
        let dead = self.new_block(&[]);
        self.enter(dead);
    }

    /// An op that always raises.
    fn raise(&mut self, kind: Kind, operands: &[Value]) {
        self.op(kind, operands);
        self.leave(self.frame.handler.traced, &[self.line()]);
    }

    fn raise_new(&mut self, class: abi::Type, args: &[Value]) {
        let exception = self.call_value(self.class(class), args);
        self.raise(Kind::Raise, &[exception]);
    }

    /// Jumps to a block and goes on there.
    fn fall_into(&mut self, block: Block, args: &[Value]) -> Value {
        self.jump(block, args);
        self.enter(block)
    }

    /// Emits what runs only if a condition holds.
    fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let after = self.new_block(&[]);
        self.leave_if(condition, false, after, &[]);
        then(self);
        self.fall_into(after, &[]);
    }

    fn unreachable(&mut self) {
        self.end(Opcode::UNREACHABLE, &[], &[]);
    }

    /// A stack slot that starts with a value.
    fn variable(&mut self, initial: Value) -> Value {
        let slot = self.slot(self.body.ty(initial));
        self.write(initial, slot);
        slot
    }

    fn join_block(&mut self) -> Block {
        self.new_block(&[Type::PTR])
    }
}
