//! What only a program can see of the pass manager. The files in `tests/opt` cover the rest.

use std::sync::atomic::{AtomicUsize, Ordering};

use lapidary::Toolbox;
use lapidary::ir::{Body, Diagnostic, Module};
use lapidary::pass::{
    EachFunction, Instrument, Ir, Kept, Log, Pass, PassContext, PassError, PassInfo, PassResult,
    Pipeline, Property, Settings, Setup, pass,
};

fn module() -> Module {
    let text = "define void @f() {\n  ret void\n}\ndefine void @g() {\n  ret void\n}\n";
    lapidary::llvm::read(text.as_bytes(), Default::default()).unwrap()
}

static INITIALIZATIONS: AtomicUsize = AtomicUsize::new(0);

pass! {
    /// Refuses the function `g`.
    struct Picky("picky") {}
}

impl Pass for Picky {
    fn run(&self, _: &mut Body, cx: &mut PassContext) -> PassResult {
        let is_refused = cx.symbols().display_name(cx.function()) == "g";
        if is_refused { Err(Diagnostic::new(None, "not this one").into()) } else { Ok(()) }
    }

    fn initialize(&mut self, _: &Setup) -> Result<(), Diagnostic> {
        INITIALIZATIONS.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}

struct Diary;

fn note(log: &mut Log, event: &str, name: &str, ir: Ir<'_>) {
    log.print(&format!("{event} {name}({}); ", ir.function_name().unwrap_or_default()));
}

impl Instrument for Diary {
    fn before_pipeline(&self, owner: &'static str, ir: Ir<'_>, log: &mut Log) -> PassResult {
        note(log, "enter", owner, ir);
        Ok(())
    }

    fn after_pipeline(&self, owner: &'static str, ir: Ir<'_>, log: &mut Log) {
        note(log, "leave", owner, ir);
    }

    fn before_pass(&self, pass: &PassInfo, ir: Ir<'_>, log: &mut Log) -> Kept {
        note(log, "run", pass.name, ir);
        None
    }

    fn after_pass(
        &self,
        pass: &PassInfo,
        ir: Ir<'_>,
        _: bool,
        _: Kept,
        log: &mut Log,
    ) -> PassResult {
        note(log, "ran", pass.name, ir);
        Ok(())
    }

    fn pass_failed(&self, _: &PassInfo, error: &PassError, log: &mut Log) {
        log.print(&error.to_string());
    }

    fn before_analysis(&self, name: &'static str, ir: Ir<'_>, log: &mut Log) {
        note(log, "compute", name, ir);
    }

    fn after_analysis(&self, name: &'static str, ir: Ir<'_>, log: &mut Log) {
        note(log, "computed", name, ir);
    }
}

#[test]
fn hooks_surround_pipelines_passes_and_analyses_in_the_order_of_the_module() {
    let mut passes = Toolbox::standard().passes;
    passes.add(Picky::default);
    let pipeline = passes.parse("function(require<domtree>,picky),globaldce").unwrap();
    let (mut settings, mut log) = (Settings::default(), Log::default());
    settings.instruments.push(Box::new(Diary));
    let error = pipeline.run_on(&mut module(), &settings, &mut log).unwrap_err();
    assert!(!error.is_fault);
    assert_eq!(INITIALIZATIONS.load(Ordering::Relaxed), 1);
    assert_eq!(
        log.text(),
        "enter pipeline(); \
         enter function(f); run require(f); compute domtree(f); computed domtree(f); \
         ran require(f); run picky(f); ran picky(f); leave function(f); \
         enter function(g); run require(g); compute domtree(g); computed domtree(g); \
         ran require(g); run picky(g); pass 'picky' on function 'g' failed: not this one"
    );
}

#[test]
fn nothing_is_recorded_unless_asked_for() {
    let pipeline = Toolbox::standard().passes.parse("fixpoint(default<O2>)").unwrap();
    let mut log = Log::default();
    pipeline.run_on(&mut module(), &Settings::default(), &mut log).unwrap();
    assert!(log.text().is_empty() && log.statistics().is_empty());
    assert!(log.times().is_empty() && log.spans().is_empty());
}

pass! {
    /// Needs what nothing gives.
    struct Needy("needy") requires [Property::new("fed")] {}
}

impl Pass for Needy {
    fn run(&self, _: &mut Body, _: &mut PassContext) -> PassResult {
        panic!("it ran")
    }
}

#[test]
fn a_pipeline_built_in_code_is_checked_too() {
    let (mut nest, mut pipeline) = (EachFunction::default(), Pipeline::default());
    nest.pipeline.push(Needy::default()).unwrap();
    pipeline.push(nest).unwrap();
    assert_eq!(pipeline.to_string(), "function(needy)");
    let outcome = pipeline.run_on(&mut module(), &Settings::default(), &mut Log::default());
    assert!(outcome.unwrap_err().to_string().contains("'needy' requires the property 'fed'"));
}

#[test]
fn any_text_is_refused_with_a_place_or_prints_as_text_that_reads_back() {
    const WORDS: &[&str] = &[
        "dce",
        "dce,",
        "globaldce,",
        "function(",
        "any(",
        "builtin.module(",
        "a.b(",
        "fixpoint(",
        "inliner",
        "op<name=",
        "op(",
        "print",
        "<domtree>",
        "default<O0>",
        "extension<end>",
        ")",
        ")",
        ")",
        "),",
        ",",
        "<",
        ">",
        "{",
        "}",
        "threshold=1",
        "within=",
        "'",
        "\"",
        " ",
        "é",
        "function<within=",
        "optimization-pipeline=",
        "fixpoint{",
        "=",
        ";",
    ];
    let passes = Toolbox::standard().passes;
    let (mut state, mut accepted) = (1_u64, 0);
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for _ in 0..20_000 {
        let text: String = (0..=random(7)).map(|_| WORDS[random(WORDS.len())]).collect();
        match passes.parse::<Module>(&text) {
            Ok(pipeline) => {
                let printed = pipeline.to_string();
                let again = passes.parse::<Module>(&printed).map(|it| it.to_string());
                assert_eq!(again, Ok(printed), "{text}");
                accepted += 1;
            }
            Err(error) => assert!(error.render("text", &text).ends_with('^'), "{text}"),
        }
    }
    assert!(accepted > 200, "{accepted}");
}

#[test]
fn every_pass_reads_back_with_its_defaults() {
    let passes = Toolbox::standard().passes;
    let assumptions = passes.list().into_iter().flat_map(|pass| pass.info.requires);
    let assumed: String = assumptions.map(|it| format!("assume<{}>,", it.name())).collect();
    for name in passes.list().iter().map(|pass| pass.info.name) {
        let printed = passes.parse::<Module>(&format!("{assumed}{name}")).expect(name).to_string();
        assert_eq!(passes.parse::<Module>(&printed).expect(name).to_string(), printed);
    }
}
