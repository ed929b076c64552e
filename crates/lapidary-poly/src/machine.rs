//! What the choice of loops needs to know of the processor and its libraries.

use lapidary_ir::{Attr, Body, NamedAttr, Spelling, VectorShape};

use crate::ScopContext;

/// The bytes of a cache line.
pub(crate) const LINE: i128 = 64;

/// The bytes of the last cache that one core can count on.
pub(crate) const LAST_CACHE_SHARE: i128 = 4 << 20;

/// What code on threads calls.
const THREAD_FUNCTIONS: [&str; 5] = [
    "GOMP_parallel",
    "omp_get_max_threads",
    "omp_get_num_threads",
    "omp_get_thread_num",
    "sched_yield",
];

#[derive(Clone, Copy)]
pub(crate) struct Machine {
    /// The vectors of ordinary code.
    pub(crate) usual: Option<VectorShape>,
    /// The vectors that long loops may use, if the function does not ask for others.
    pub(crate) widest: Option<VectorShape>,
    /// The bytes of the two nearest data caches.
    pub(crate) caches: [u64; 2],
    /// Whether code may call `malloc`.
    pub(crate) is_hosted: bool,
    /// Whether it may start threads too.
    pub(crate) has_threads: bool,
}

impl Machine {
    pub(crate) fn of(cx: &ScopContext, body: &Body) -> Self {
        let (ir, attrs, target) = (cx.ir(), cx.function_attrs(), cx.target());
        let key = ir.name("prefer-vector-width");
        let wish = NamedAttr { key, quoted: true, value: Attr::String(ir.name("512")) };
        let widest = if ir.has_attr(attrs, key) { attrs } else { ir.with_entry(attrs, wish) };
        // MLIR names no processor, and leaves vectors to whatever compiles it.
        let unknown = VectorShape::new(256, 16);
        let [usual, widest] = [attrs, widest].map(|attrs| match body.spelling() {
            Spelling::Llvm => target.vector_shape(ir, attrs),
            Spelling::Mlir => Some(unknown),
        });
        // Processors with 512-bit vectors have at least a mebibyte in the second level.
        let second = if widest.is_some_and(|it| it.bits == 512) { 1024 } else { 512 };
        let cache =
            |level: usize, usual: u64| target.caches().get(level).map_or(usual << 10, |it| it.size);
        let is_barred = |key| ir.has_attr(attrs, ir.name(key));
        // A call would reach whatever the module itself has under the name.
        let symbols = cx.symbols();
        let is_taken = |name| {
            let holder = symbols.lookup(ir.name(name));
            holder.is_some_and(|it| symbols.is_defined(it) || symbols[it].as_function().is_none())
        };
        let is_hosted = body.spelling() == Spelling::Llvm
            && ir.data_layout().pointer(0).bits == 64
            && ir.data_layout().alloca_space == 0
            && !["no-builtins", "no-builtin-malloc", "no-builtin-free"].into_iter().any(is_barred)
            && !["malloc", "free"].into_iter().any(is_taken);
        let has_threads = is_hosted && !THREAD_FUNCTIONS.into_iter().any(is_taken);
        Self { usual, widest, caches: [cache(0, 32), cache(1, second)], is_hosted, has_threads }
    }
}
