//! The pass manager.
//!
//! A [`Pass`] is declared with [`pass!`] and runs on a [`Unit`]: a function's body, a module, an op,
//! or a kind of your own. A [`Pipeline`] is built in code, or read from text through [`Passes`], and
//! takes functions through its passes on all cores. No pass says what it changed: the IR records
//! that, which tells when an [`Analysis`] is stale and when a pass has nothing new to look at.

/// Implement it to write a pass.
///
/// ```
/// use lapidary::ir::{Body, Opcode};
/// use lapidary::pass::{Log, Pass, PassContext, PassResult, Passes, Settings, pass};
///
/// pass! {
///     /// Turns each doubling into a sum.
///     struct Undouble("undouble") {}
///     const REPLACED = "Products replaced";
/// }
///
/// impl Pass for Undouble {
///     fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
///         for op in body.all_ops().collect::<Vec<_>>() {
///             let Some((x, factor)) = body.with_constant(body.result(op), Opcode::MUL) else { continue };
///             if factor.signed() == 2 {
///                 body.set_opcode(op, Opcode::ADD);
///                 body.set_operand(op, 1, x);
///                 cx.count(REPLACED);
///             }
///         }
///         Ok(())
///     }
/// }
///
/// let mut passes = Passes::default();
/// passes.add(Undouble::default);
/// let text = b"define i32 @f(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}";
/// let mut module = lapidary::llvm::read(text, Default::default())?;
/// let (mut settings, mut log) = (Settings::default(), Log::default());
/// settings.statistics = true;
/// passes.parse("undouble,verify")?.run_on(&mut module, &settings, &mut log)?;
/// assert_eq!(log.statistics(), [("undouble", "Products replaced", 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Pass;

/// A sequence of passes, ready to run.
///
/// ```
/// use lapidary::pass::Pipeline;
///
/// let passes = lapidary::Toolbox::standard().passes;
/// let pipeline: Pipeline = passes.parse("dce,globaldce")?;
/// assert_eq!(pipeline.to_string(), "function(dce),globaldce");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Pipeline;

/// Turns text into pipelines.
///
/// ```
/// use lapidary::pass::Pipeline;
///
/// let mut passes = lapidary::Toolbox::standard().passes;
/// passes.add_pipeline("tidy", "dce,extension<after-tidy>");
/// passes.add_extension_point("after-tidy");
/// passes.insert("after-tidy", "globaldce")?;
/// let pipeline: Pipeline = passes.parse("tidy")?;
/// assert_eq!(pipeline.to_string(), "function(dce),globaldce");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Passes;

/// Implement it to have facts about a function cached for you.
///
/// ```
/// use lapidary::ir::Body;
/// use lapidary::pass::{Analysis, AnalysisContext, Log, Passes, Printable, Settings};
///
/// struct Size(usize);
///
/// impl Analysis for Size {
///     const NAME: &'static str = "size";
///
///     fn compute(body: &Body, _: &mut AnalysisContext) -> Self {
///         Size(body.op_count())
///     }
/// }
///
/// impl Printable for Size {
///     fn print(&self, _: &Body) -> String {
///         format!("{} ops\n", self.0)
///     }
/// }
///
/// let mut passes = Passes::default();
/// passes.add_printable::<Size>();
/// let text = b"define i32 @f(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}";
/// let mut module = lapidary::llvm::read(text, Default::default())?;
/// let (settings, mut log) = (Settings::default(), Log::default());
/// passes.parse("print<size>")?.run_on(&mut module, &settings, &mut log)?;
/// assert_eq!(log.text(), "size of 'f': 2 ops\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Analysis;

/// Lets the order of passes be checked before they run.
///
/// ```
/// use lapidary::ir::{Body, Module};
/// use lapidary::pass::{Pass, PassContext, PassResult, Passes, Property, pass};
///
/// const TILED: Property = Property::new("tiled");
///
/// pass! {
///     /// Gives each tile a buffer.
///     struct Bufferize("bufferize") requires [TILED] {}
/// }
/// # impl Pass for Bufferize {
/// #     fn run(&self, _: &mut Body, _: &mut PassContext) -> PassResult { Ok(()) }
/// # }
///
/// let mut passes = Passes::default();
/// passes.add(Bufferize::default);
/// let refusal = passes.parse::<Module>("bufferize").err().ok_or("it was accepted")?;
/// assert!(refusal.message.contains("requires the property 'tiled'"));
/// passes.parse::<Module>("assume<tiled>,bufferize")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Property;

/// A peephole rule, which `instcombine` and `canonicalize` apply once it is attached to an op.
///
/// ```
/// use lapidary::ir::Opcode;
/// use lapidary::pass::{Log, Pattern, Rewrite, Settings};
///
/// let mut toolbox = lapidary::Toolbox::standard();
/// let remainder_twice = Pattern {
///     name: "frem twice",
///     apply: |rw, op| {
///         let [inner, divisor] = [rw.operand(op, 0), rw.operand(op, 1)];
///         let [_, earlier] = rw.operands_of(inner, Opcode::FREM)?;
///         (earlier == divisor).then_some(Rewrite::Replace(inner))
///     },
/// };
/// toolbox.registry.attach(Opcode::FREM, remainder_twice);
///
/// let text = b"define float @f(float %x, float %y) {
///   %once = frem float %x, %y
///   %twice = frem float %once, %y
///   ret float %twice
/// }";
/// let pipeline = toolbox.passes.parse("instcombine")?;
/// let mut module = lapidary::llvm::read(text, toolbox.registry.into())?;
/// pipeline.run_on(&mut module, &Settings::default(), &mut Log::default())?;
/// assert!(module.bodies().all(|(_, body)| body.op_count() == 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Pattern;

/// Implement it to be called around each pass.
///
/// ```
/// use lapidary::pass::{Instrument, Ir, Kept, Log, PassInfo, Settings};
///
/// struct Announce;
///
/// impl Instrument for Announce {
///     fn before_pass(&self, pass: &PassInfo, ir: Ir, log: &mut Log) -> Kept {
///         log.print(&format!("{} on {:?}", pass.name, ir.function_name()));
///         None
///     }
/// }
///
/// let passes = lapidary::Toolbox::standard().passes;
/// let text = b"define i32 @f(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}";
/// let mut module = lapidary::llvm::read(text, Default::default())?;
/// let (mut settings, mut log) = (Settings::default(), Log::default());
/// settings.instruments.push(Box::new(Announce));
/// passes.parse("dce")?.run_on(&mut module, &settings, &mut log)?;
/// assert_eq!(log.text(), r#"dce on Some("f")"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Instrument;

/// A message from a pass to the user.
///
/// ```
/// use lapidary::ir::Module;
/// use lapidary::pass::{Log, Pass, PassContext, PassResult, Pipeline, Settings, pass};
///
/// pass! {
///     /// Tells the size of each function.
///     struct Sizes("sizes") {}
/// }
///
/// impl Pass<Module> for Sizes {
///     fn run(&self, module: &mut Module, cx: &mut PassContext<Module>) -> PassResult {
///         for (function, body) in module.bodies() {
///             cx.remark_on(module, function, || format!("it has {} ops", body.op_count()));
///         }
///         Ok(())
///     }
/// }
///
/// let mut pipeline = Pipeline::default();
/// pipeline.push(Sizes::default())?;
/// let text = b"define i32 @f(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}";
/// let mut module = lapidary::llvm::read(text, Default::default())?;
/// let (mut settings, mut log) = (Settings::default(), Log::default());
/// settings.remarks = true;
/// pipeline.run_on(&mut module, &settings, &mut log)?;
/// assert_eq!(log.text(), "remark: sizes: in 'f': it has 2 ops\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_pass::Remark;

// Declaring and writing passes.
pub use lapidary_pass::{
    Declared, Details, OptionInfo, OptionText, OptionValue, PassContext, PassError, PassInfo,
    PassResult, Role, Setup, Statistic, pass,
};

// Units, and the passes that lead from one kind to another.
pub use lapidary_pass::{
    Checked, EachFunction, EachOp, Finished, Fixpoint, FunctionScope, Ir, ModuleScope, Nest,
    Operation, Prerequisites, Unit,
};

// Analyses.
pub use lapidary_pass::{
    AnalysisContext, Input, ModuleAnalysis, ModuleAnalysisContext, OpAnalysis, Printable, Same,
    block_label,
};

// The pattern rewriter.
pub use lapidary_pass::{Rewrite, Rewriter, Stop, rewrite_greedily};

// Running pipelines, and what a run leaves.
pub use lapidary_pass::{
    Activity, Kept, Listed, Log, PipelineError, Sample, Settings, Span, Timing, VerifyEach,
    report_panics_as_errors,
};

/// Rewriting phases: jobs on a whole module that start from its roots.
///
/// One round of a [`Phase`](phase::Phase) runs its [analysis](phase::PhaseAnalysis) to a fixpoint, rewrites what the
/// annexes reach, then what the externals reach, and lets it [finalize](phase::Phase::finalize). Both
/// [forms](phase::Form) work through one [`Rewriting`](phase::Rewriting),
/// and differ only in where the results go.
///
/// ```
/// use lapidary::ir::{Module, Symbol};
/// use lapidary::pass::phase::{Form, Phase, Rewriting};
/// use lapidary::pass::{Log, Pass, PassContext, PassResult, Pipeline, Settings, pass};
///
/// pass! {
///     /// Aligns every definition that is needed, and drops the others.
///     pub struct AlignAll("align-all") {}
/// }
///
/// impl Phase for AlignAll {
///     const FORM: Form = Form::Rebuild;
///     type Analysis = ();
///     type State = ();
///
///     fn rewrite(&self, rw: &mut Rewriting<'_, '_, Self>, symbol: Symbol) -> PassResult {
///         if rw.module().symbols().is_defined(symbol) {
///             let mut global = rw.global(symbol).clone();
///             global.align = global.align.max(Some(64));
///             rw.set_global(symbol, global);
///         }
///         Ok(())
///     }
/// }
///
/// impl Pass<Module> for AlignAll {
///     fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
///         cx.run_phase(self, module)
///     }
/// }
///
/// let text = b"@kept = global i8 1\n@unused = internal global i8 2";
/// let mut module = lapidary::llvm::read(text, Default::default())?;
/// let mut pipeline = Pipeline::default();
/// pipeline.push(AlignAll::default())?;
/// pipeline.run_on(&mut module, &Settings::default(), &mut Log::default())?;
/// let symbols = module.symbols();
/// assert!(symbols.all().iter().map(|&it| symbols[it].align).eq([Some(64)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod phase {
    pub use lapidary_pass::phase::{
        Edit, Form, Phase, PhaseAnalysis, Resolved, Rewriting, Round, is_external,
    };
}
