//! Passes and analyses that misbehave, or that show what the pass manager does with them.

use lapidary::ir::{
    Body, Diagnostic, DomTree, Flags, Module, NewOp, Op, Opcode, Point, Type, Value,
};
use lapidary::pass::{
    Analysis, AnalysisContext, Details, Input, ModuleAnalysis, ModuleAnalysisContext, OpAnalysis,
    Operation, Pass, PassContext, PassResult, Pipeline, Property, Same, Setup, pass,
};
use lapidary::{Plugin, Toolbox};

pub const PLUGIN: Plugin = Plugin::new("test", register);

const SORTED: Property = Property::new("sorted");
const FRESH: Property = Property::initial("fresh");

/// Declares function passes without options, each with the code of its `run`.
macro_rules! function_passes {
    ($($pass:ident($name:literal) $([$($clause:tt)*])? |$body:pat_param, $cx:pat_param| $run:expr;)*) => {
        $(
            pass! {
                /// For tests.
                struct $pass($name) $($($clause)*)? {}
            }

            impl Pass for $pass {
                fn run(&self, $body: &mut Body, $cx: &mut PassContext) -> PassResult {
                    $run;
                    Ok(())
                }
            }
        )*

        fn register_function_passes(toolbox: &mut Toolbox) {
            $(toolbox.passes.add($pass::default);)*
        }
    };
}

function_passes! {
    Sort("test-sort") [establishes [SORTED]] |_, _| {};
    Search("test-search") [requires [SORTED]] |_, _| {};
    Shuffle("test-shuffle") [destroys [SORTED, FRESH]] |_, _| {};
    Taste("test-taste") [requires [FRESH]] |_, _| {};
    Panic("test-panic") |body, _| assert!(adds(body).is_empty(), "there is an add");
    Break("test-break") |body, _| break_adds(body);
    Trip("test-trip") |body, _| for op in adds(body) {
        assert_eq!(body.ty(body.operand(op, 1)), body.result_type(op));
    };
    Promise("test-promise") |body, _| adds(body).iter().for_each(|&op| body.set_flags(op, Flags::NSW));
    Retract("test-retract") |body, _| for op in adds(body) {
        body.set_flags(op, Flags::default());
    };
    Swap("test-swap") |body, _| for op in adds(body) {
        body.set_operands(op, &[body.operand(op, 1), body.operand(op, 0)]);
    };
    Rebuild("test-rebuild") |body, _| for op in adds(body) {
        let operands = body.operands(op).to_vec();
        let new = NewOp::new(Opcode::ADD, body.result_type(op), &operands);
        let same = body.insert_value(Point::Before(op), new);
        body.replace_op(op, same);
    };
    Grow("test-grow") |body, _| if let Some(&op) = adds(body).first() {
        let operands = body.operands(op).to_vec();
        body.insert(Point::Before(op), NewOp::new(Opcode::MUL, body.result_type(op), &operands));
    };
    Measure("test-measure") |body, cx| cx.sample("ops", || body.op_count() as u64);
    Mark("test-mark") |body, cx| mark_loops(body, cx);
    Misupdate("test-misupdate") |body, cx| cx.update_analysis(body, Size(0));
    Update("test-update") |body, cx| cx.update_analysis(body, Size(body.op_count()));
}

fn adds(body: &Body) -> Vec<Op> {
    body.all_ops().filter(|&op| body.opcode(op) == Opcode::ADD).collect()
}

/// Makes a remark with details on each block that branches to itself.
fn mark_loops(body: &Body, cx: &mut PassContext) {
    for op in body.all_ops() {
        let block = body.block_of(op);
        if body.edges(op).iter().any(|&edge| body.target(edge) == block) {
            let details = Details::default().with_blocks([block]).with_text("before", "for (i)");
            let details = details.with_text("after", r#"<img src=x onerror="pwned=1">"#);
            cx.detailed_remark(body, op, || ("these blocks repeat".to_owned(), details));
        }
    }
}

fn break_adds(body: &mut Body) {
    let wrong: Value = body.cx().zero(Type::I64);
    adds(body).into_iter().for_each(|op| body.set_operand(op, 1, wrong));
}

pass! {
    /// Breaks every function, and then runs a pipeline of its own.
    struct BreakAll("test-break-all") {
        /// The pipeline.
        then: Pipeline<Body> = Pipeline::default(),
    }
}

impl Pass<Module> for BreakAll {
    fn run(&self, module: &mut Module, cx: &mut PassContext<Module>) -> PassResult {
        cx.sweep(module, &Default::default(), |body, cx, _| {
            break_adds(body);
            self.then.run(body, cx)
        })
    }
}

pass! {
    /// Runs the pipeline that the first `-X test:` argument gives.
    struct Delegate("test-delegate") {
        /// Unused.
        label: String = String::new(),
        /// Unused.
        sizes: Vec<u32> = vec![4],
        let pipeline: Pipeline<Body>;
    }
}

impl Pass for Delegate {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        self.pipeline.run(body, cx)
    }

    fn initialize(&mut self, setup: &Setup) -> Result<(), Diagnostic> {
        let text = setup.arguments("test").first();
        self.pipeline =
            setup.pipeline(text.ok_or(Diagnostic::new(None, "give -X test:PASSES"))?)?;
        Ok(())
    }
}

/// How many ops there are inside an op.
struct Inside(usize);

impl OpAnalysis for Inside {
    const NAME: &'static str = "inside";

    fn compute(body: &Body, op: Op, cx: &mut AnalysisContext) -> Self {
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let ops = blocks.flat_map(|block| body.ops(block));
        Self(ops.map(|inner| 1 + cx.op_analysis::<Self>(body, inner).0).sum())
    }
}

pass! {
    /// Prints the size of a loop or conditional.
    struct Show("test-show") on ["scf.for", "scf.if"] {}
}

impl Pass<Operation> for Show {
    fn run(&self, unit: &mut Operation, cx: &mut PassContext<Operation>) -> PassResult {
        let inside = cx.op_analysis::<Inside>(&unit.body, unit.op).0;
        cx.print(&format!("{} holds {inside}\n", unit.body.op_name(unit.op)));
        Ok(())
    }
}

pass! {
    /// Erases a conditional without results.
    struct Erase("test-erase") on ["scf.if"] {}
}

impl Pass<Operation> for Erase {
    fn run(&self, unit: &mut Operation, _: &mut PassContext<Operation>) -> PassResult {
        unit.body.erase(unit.op);
        Ok(())
    }
}

/// Declares analyses that hold a number, each with the code that finds it.
macro_rules! analyses {
    ($($analysis:ident($name:literal, $input:ident, $same:expr) |$body:ident, $cx:pat_param| $number:expr;)*) => {
        $(
            #[derive(PartialEq)]
            struct $analysis(usize);

            impl Analysis for $analysis {
                const NAME: &'static str = $name;
                const INPUT: Input = Input::$input;
                const SAME: Same<Self> = $same;

                fn compute($body: &Body, $cx: &mut AnalysisContext) -> Self {
                    Self($number)
                }
            }
        )*

        fn register_analyses(toolbox: &mut Toolbox) {
            $(toolbox.passes.add_analysis::<$analysis>();)*
        }
    };
}

analyses! {
    Size("size", Body, Some(Self::eq)) |body, _| body.op_count();
    // It reads ops, yet claims to follow from the control flow.
    Liar("liar", ControlFlow, Some(Self::eq)) |body, _| body.op_count();
    Unchecked("unchecked", ControlFlow, None) |body, cx| cx.analysis::<DomTree>(body).preorder().len();
    Dependent("dependent", ControlFlow, Some(Self::eq)) |body, cx| cx.analysis::<Size>(body).0;
    Circular("circular", Body, None) |body, cx| cx.analysis::<Self>(body).0;
}

struct Total(usize);

impl ModuleAnalysis for Total {
    const NAME: &'static str = "total";

    fn compute(module: &Module, cx: &mut ModuleAnalysisContext) -> Self {
        let size = |(symbol, _)| Some(cx.function_analysis::<Size>(module, symbol)?.0);
        Self(module.bodies().filter_map(size).sum())
    }

    fn print(&self, _: &Module) -> String {
        format!("{} ops\n", self.0)
    }
}

fn register(toolbox: &mut Toolbox) {
    register_function_passes(toolbox);
    register_analyses(toolbox);
    toolbox.passes.add(BreakAll::default);
    toolbox.passes.add(Delegate::default);
    toolbox.passes.add(Erase::default);
    toolbox.passes.add(Show::default);
    toolbox.passes.add_module_analysis::<Total>();
}
