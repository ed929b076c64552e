//! Passes and analyses on static control parts: regions of loops with affine bounds and subscripts.
//!
//! A `Pass<ScopUnit>` stands inside `scop(...)` in pipeline text. It can list a region's loops and
//! statements, ask whether a loop is parallel, and give the statements a new order, which `codegen`
//! then writes. Sets and maps are text in [isl](https://libisl.sourceforge.io)'s notation.

/// The loop nest that a pass inside `scop(...)` runs on.
///
/// This pass tries to run a loop backwards, which the loop's dependence forbids.
///
/// ```
/// use lapidary::pass::{Log, Pass, PassResult, Settings, pass};
/// use lapidary::poly::{Refusal, ScopContext, ScopUnit};
///
/// pass! {
///     /// Reverses a loop around one statement.
///     struct Reverse("reverse") {}
/// }
///
/// impl Pass<ScopUnit> for Reverse {
///     fn run(&self, region: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
///         let [statement] = &region.statements()[..] else { return Ok(()) };
///         let time = format!("{{ {}[i] -> [-i] }}", statement.name);
///         if let Err(Refusal::Invalid(reason)) = region.reschedule(cx, &[time]) {
///             cx.print(&reason);
///         }
///         Ok(())
///     }
/// }
///
/// // for (i = 1; i < 100; i++) a[i] = a[i - 1];
/// let text = "
/// define void @f(ptr %a) {
/// entry:
///   br label %loop
/// loop:
///   %i = phi i64 [ 1, %entry ], [ %next, %loop ]
///   %to = getelementptr inbounds i32, ptr %a, i64 %i
///   %from = getelementptr inbounds i32, ptr %to, i64 -1
///   %x = load i32, ptr %from
///   store i32 %x, ptr %to
///   %next = add nsw i64 %i, 1
///   %more = icmp slt i64 %next, 100
///   br i1 %more, label %loop, label %done
/// done:
///   ret void
/// }";
/// let mut toolbox = lapidary::Toolbox::standard();
/// toolbox.passes.add(Reverse::default);
/// let pipeline = toolbox.passes.parse("scop<process-unprofitable>(reverse,codegen)")?;
/// let mut module = lapidary::llvm::read(text.as_bytes(), toolbox.registry.into())?;
/// let mut log = Log::default();
/// pipeline.run_on(&mut module, &Settings::default(), &mut log)?;
/// assert!(log.text().contains("it breaks the read-after-write dependence"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_poly::ScopUnit;

/// Implement it to have facts about a loop nest cached for you.
///
/// ```
/// use lapidary::pass::{Log, Pass, PassResult, Settings, pass};
/// use lapidary::poly::{Parallelism, ScopAnalysis, ScopContext, ScopUnit};
///
/// /// The counters of the loops whose iterations can run at once.
/// struct ParallelLoops(Vec<String>);
///
/// impl ScopAnalysis for ParallelLoops {
///     fn compute(region: &ScopUnit, cx: &mut ScopContext) -> Self {
///         let mut loops = region.loops();
///         loops.retain(|it| region.parallelism(cx, it) == Parallelism::Parallel);
///         Self(loops.into_iter().map(|it| it.counter).collect())
///     }
/// }
///
/// pass! {
///     /// Names the parallel loops.
///     struct PrintParallel("print-parallel") {}
/// }
///
/// impl Pass<ScopUnit> for PrintParallel {
///     fn run(&self, region: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
///         let counters = region.analysis::<ParallelLoops>(cx);
///         cx.print(&counters.0.join(" "));
///         Ok(())
///     }
/// }
///
/// let text = "
/// func.func @f(%a: memref<8x8xf32>) {
///   affine.for %i = 0 to 8 {
///     affine.for %j = 1 to 8 {
///       %x = affine.load %a[%i, %j - 1] : memref<8x8xf32>
///       affine.store %x, %a[%i, %j] : memref<8x8xf32>
///     }
///   }
///   return
/// }";
/// let mut toolbox = lapidary::Toolbox::standard();
/// toolbox.passes.add(PrintParallel::default);
/// let pipeline = toolbox.passes.parse("scop(print-parallel)")?;
/// let mut module = lapidary::mlir::read(text.as_bytes(), toolbox.registry.into())?;
/// let mut log = Log::default();
/// pipeline.run_on(&mut module, &Settings::default(), &mut log)?;
/// assert_eq!(log.text(), "i");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_poly::ScopAnalysis;

pub use lapidary_poly::{Loop, Parallelism, Refusal, ScopContext, Statement};
