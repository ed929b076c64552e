//! Starting and ending a program, and the state that it has in between.

use std::mem::MaybeUninit;

use crate::prelude::*;
use crate::types::generator::Generator;
use crate::{class, heap, modules, text, traceback, value};

/// Only the pages that are used count, so this allows deep recursion at no cost.
const STACK_SIZE: usize = 2 << 30;
/// More than the frames of one Python call and of the runtime below it take.
const FRAME_SIZE: usize = 1024;

/// The roots of the heap, apart from the stack and the program's own variables.
pub struct State {
    /// The exception that is on its way to a handler.
    pub pending: Option<Value>,
    /// The exception whose handler is running, within the innermost generator.
    pub handled: Option<Value>,
    pub generator: Option<Ref<Generator>>,
    /// The containers whose `repr` is being made.
    pub in_repr: Option<Ref<List>>,
    pub modules: Option<Ref<Dict>>,
    /// What a method's lookup found, where that could not be cached.
    pub found_method: [usize; 2],
    /// The strings whose characters have lately been looked for.
    pub indexed: [Option<Value>; crate::text::positions::RECENT],
    pub recursion_limit: i64,
    pub most_frames: i64,
    pub caches: usize,
    settable: Option<Value>,
}

// SAFETY: every field is an option of a pointer, or a number.
pub static STATE: Global<State> = Global::new(unsafe { MaybeUninit::zeroed().assume_init() });

/// How many calls are running. Each leaves it as it found it.
#[unsafe(export_name = "py_depth")]
pub static DEPTH: Global<i64> = Global::new(0);

#[unsafe(export_name = "py_depth_limit")]
pub static DEPTH_LIMIT: Global<i64> = Global::new(0);

pub fn set_recursion_limit(limit: i64) {
    let mut state = STATE.get();
    *DEPTH_LIMIT.get() = limit.min(state.most_frames);
    state.recursion_limit = limit;
}

/// Whether the compiler has allowed for an attribute of this name being set in a module or a function.
pub fn may_be_set(name: Value) -> bool {
    let names = STATE.get().settable.and_then(Value::items);
    names.is_none_or(|names| names.iter().any(|it| it.has_same_text(name)))
}

/// What the compiler says of a program.
#[repr(C)]
struct Program {
    main: extern "C" fn() -> Option<Value>,
    /// The names that the program may set in a module or a function, or `None` for all.
    settable: Value,
    caches: usize,
    root_count: usize,
    /// The start and the size of each variable.
    roots: [(usize, usize); 0],
}

#[unsafe(no_mangle)]
extern "C" fn py_main(program: *const Program) -> i32 {
    let address = program as usize;
    let start = |size: usize| {
        let thread = std::thread::Builder::new().stack_size(size);
        thread.spawn(move || run(Ref::at(address as *mut Program), size)).ok()
    };
    // SAFETY: a closed pipe is then an error of the write, as in CPython.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let thread = (0..9).find_map(|halvings| start(STACK_SIZE >> halvings));
    thread.and_then(|thread| thread.join().ok()).unwrap_or(70)
}

fn run(program: Ref<Program>, stack_size: usize) -> i32 {
    let base = 0usize;
    let is_stressed = std::env::var_os("LAPIDARY_PY_GC_STRESS").is_some_and(|it| it == "1");
    heap::initialize(&raw const base as usize, is_stressed);
    heap::add_root(STATE.get().address(), size_of::<State>());
    for index in 0..program.root_count {
        let root = program.field::<[usize; 2]>(size_of::<Program>() + 16 * index);
        heap::add_root(root[0] as *const u8, root[1]);
    }
    (STATE.get().caches, STATE.get().settable) = (program.caches, Some(program.settable));
    STATE.get().most_frames = (stack_size / FRAME_SIZE) as i64;
    set_recursion_limit(1000);
    heap::permanently(|| {
        class::initialize_shapes();
        value::initialize_singletons();
        text::initialize_characters();
        class::initialize_classes();
        crate::builtins::initialize();
    });
    std::hint::black_box(run_main as fn(Ref<Program>) -> i32)(program)
}

fn run_main(program: Ref<Program>) -> i32 {
    let status = (program.main)().map_or_else(traceback::report_uncaught, |_| 0);
    if modules::io::flush_all() { status } else { 120 }
}
