//! Rewriting phases and annexes, as a user of the library sees them.

use std::sync::{Arc, Mutex};

use lapidary::Annexes;
use lapidary::ir::{
    Context, Diagnostic, Global, LinkInput, Module, Opcode, Registry, Replacements, Symbol, Table,
    Type, Value, verify_module,
};
use lapidary::pass::phase::{Form, Phase, PhaseAnalysis, Resolved, Rewriting, Round};
use lapidary::pass::{Log, Pass, PassContext, PassResult, Pipeline, Settings, Unit};
use lapidary::transforms::ipo::{GlobalDce, ReleaseAnnexes};

const PROGRAM: &str = "
@limit = internal global i32 -2

declare i32 @library(i32)

define i32 @main(i32 %x) {
  %y = call i32 @even(i32 %x)
  %z = call i32 @library(i32 %y)
  ret i32 %z
}

define internal i32 @even(i32 %x) {
  %y = call i32 @odd(i32 %x)
  ret i32 %y
}

define internal i32 @odd(i32 %x) {
  %limit = load i32, ptr @limit
  %y = call i32 @even(i32 %limit)
  %sum = add i32 %x, 1
  ret i32 %sum
}

define internal void @unused() {
  ret void
}
";

const LIBRARY: &str = "
define i32 @library(i32 %x) {
  ret i32 %x
}

define void @spare() {
  call void @helper()
  ret void
}

define internal void @helper() {
  ret void
}
";

fn read(text: &str) -> Module {
    lapidary::llvm::read(text.as_bytes(), Arc::default()).expect("the text is valid")
}

fn with_annex(program: &str, library: &'static str) -> Result<Module, Diagnostic> {
    let mut annexes = Annexes::default();
    annexes.add("library.ll", library);
    let program = read(program);
    let input = LinkInput { origin: Some(0), ..LinkInput::new(&program, "a.ll") };
    Ok(annexes.link(&[input], &Arc::new(Registry::default()))?.module)
}

fn text_of(module: &Module) -> String {
    verify_module(module).expect("the module is valid");
    let mut text = Vec::new();
    lapidary::llvm::write(module, &mut text).expect("the module can be written");
    String::from_utf8_lossy(&text).into_owned()
}

fn names(module: &Module) -> String {
    let symbols = module.symbols();
    symbols.all().iter().map(|&it| symbols.display_name(it)).collect::<Vec<_>>().join(" ")
}

fn symbol(module: &Module, name: &str) -> Symbol {
    module.symbols().lookup(module.cx().name(name)).expect("the global exists")
}

fn run_pass(pass: impl Pass<Module>, module: &mut Module) -> PassResult {
    let mut pipeline = Pipeline::default();
    pipeline.push(pass)?;
    pipeline.run_on(module, &Settings::default(), &mut Log::default())
}

/// Runs a phase as a pass.
fn run<P: Phase + Send + Sync + 'static>(phase: P, module: &mut Module) -> PassResult {
    use lapidary::pass::{Declared, OptionText, PassInfo, PipelineError};

    struct Runs<P>(P);

    impl<P: Send + Sync + 'static> Declared for Runs<P> {
        fn info(&self) -> &'static PassInfo {
            const { &PassInfo::new("phase", "Runs a phase.") }
        }

        fn set_option(&mut self, _: usize, _: &OptionText<'_>) -> Result<(), PipelineError> {
            Ok(())
        }

        fn option_values(&self) -> Vec<String> {
            Vec::new()
        }
    }

    impl<P: Phase + Send + Sync + 'static> Pass<Module> for Runs<P> {
        fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
            cx.run_phase(&self.0, module)
        }
    }

    run_pass(Runs(phase), module)
}

/// What hooks were called with, in order.
#[derive(Clone, Default)]
struct Diary(Arc<Mutex<Vec<String>>>);

impl Diary {
    fn note(&self, entry: impl Into<String>) {
        self.0.lock().expect("no hook panics").push(entry.into());
    }

    fn text(&self) -> String {
        self.0.lock().expect("no hook panics").join(" ")
    }
}

/// Notes each rewrite, with a star while bootstrapping, and protects the root of that name.
struct Walk<const REBUILDS: bool, const ANNEXES: bool>(Diary, &'static str);

impl<const REBUILDS: bool, const ANNEXES: bool> Phase for Walk<REBUILDS, ANNEXES> {
    const FORM: Form = if REBUILDS { Form::Rebuild } else { Form::InPlace };
    const REWRITES_ANNEXES: bool = ANNEXES;
    type Analysis = ();
    type State = ();

    fn rewrite_root(&self, rw: &mut Rewriting<'_, '_, Self>, root: Symbol) {
        if rw.module().symbols().display_name(root) == self.1 {
            rw.protect(root);
        } else {
            rw.reach(root);
        }
    }

    fn rewrite(&self, rw: &mut Rewriting<'_, '_, Self>, symbol: Symbol) -> PassResult {
        let star = if rw.is_bootstrapping() { "*" } else { "" };
        self.0.note(rw.module().symbols().display_name(symbol) + star);
        Ok(())
    }

    fn finalize(&self, _: &mut Rewriting<'_, '_, Self>) -> PassResult {
        self.0.note("finalize");
        Ok(())
    }
}

fn walk<const REBUILDS: bool, const ANNEXES: bool>(protected: &'static str) -> (String, String) {
    let (diary, mut module) = (Diary::default(), with_annex(PROGRAM, LIBRARY).unwrap());
    run(Walk::<REBUILDS, ANNEXES>(diary.clone(), protected), &mut module).unwrap();
    (diary.text(), names(&module))
}

#[test]
fn annexes_come_first_then_externals_and_only_rebuilding_drops_the_rest() {
    let (in_place, rebuilt) = (walk::<false, true>(""), walk::<true, true>(""));
    assert_eq!(rebuilt.0, "library* spare* helper* main even odd limit finalize");
    assert_eq!(in_place.0, rebuilt.0);
    assert_eq!(in_place.1, "limit main even odd unused library spare helper");
    assert_eq!(rebuilt.1, "limit main even odd library spare helper");
}

#[test]
fn annexes_that_are_opted_out_of_and_protected_roots_stay_unrewritten() {
    let (order, kept) = walk::<true, false>("main");
    assert_eq!(order, "helper even odd limit finalize");
    assert_eq!(kept, "limit main even odd library spare helper");
}

#[test]
fn rebuilding_moves_the_bodies_that_it_does_not_change() {
    let mut module = read(PROGRAM);
    let stamp = |module: &Module| module.body(symbol(module, "odd")).map(|body| body.stamp());
    let before = stamp(&module);
    run_pass(GlobalDce::default(), &mut module).unwrap();
    assert_eq!(stamp(&module), before);
    let before = Unit::stamp(&module);
    run_pass(GlobalDce::default(), &mut module).unwrap();
    assert!(Unit::stamp(&module) == before);
}

/// Makes every `i32` an `i64`, and then fails if it is told to.
struct Widen(bool);

impl Replacements for Widen {
    fn replace_type(&self, _: &Context, old: Type) -> Option<Type> {
        (old == Type::I32).then_some(Type::I64)
    }
}

impl Phase for Widen {
    const FORM: Form = Form::Rebuild;
    type Analysis = ();
    type State = ();

    fn replacements(&self) -> Option<&dyn Replacements> {
        Some(self)
    }

    fn finalize(&self, _: &mut Rewriting<'_, '_, Self>) -> PassResult {
        if self.0 { Err(Diagnostic::new(None, "refused").into()) } else { Ok(()) }
    }
}

#[test]
fn rebuilding_changes_types_throughout_or_after_an_error_nothing() {
    let mut module = read(PROGRAM);
    run(Widen(true), &mut module).unwrap_err();
    assert_eq!(text_of(&module), text_of(&read(PROGRAM)));
    run(Widen(false), &mut module).unwrap();
    let mut expected = read(&PROGRAM.replace("i32", "i64"));
    run_pass(GlobalDce::default(), &mut expected).unwrap();
    assert_eq!(text_of(&module), text_of(&expected));
}

/// Aligns each function by its stub, and notes the alignment that it sees of each callee.
struct Stubs(Diary);

impl Phase for Stubs {
    const FORM: Form = Form::Rebuild;
    type Analysis = ();
    type State = ();

    fn stub(&self, rw: &mut Rewriting<'_, '_, Self>, symbol: Symbol) -> Option<Global> {
        Some(Global { align: Some(64), ..rw.global(symbol).clone() })
    }

    fn rewrite(&self, rw: &mut Rewriting<'_, '_, Self>, symbol: Symbol) -> PassResult {
        for named in rw.module().references(symbol) {
            let (new, old) = (rw.reach(named).align, rw.module().symbols()[named].align);
            self.0.note(format!(
                "{}:{}>{}",
                rw.module().symbols().display_name(named),
                old.unwrap_or(0),
                new.unwrap_or(0)
            ));
        }
        Ok(())
    }
}

#[test]
fn the_members_of_a_cycle_see_each_others_stubs_and_the_old_module() {
    let diary = Diary::default();
    run(Stubs(diary.clone()), &mut read(PROGRAM)).unwrap();
    assert_eq!(diary.text(), "even:0>64 library:0>64 odd:0>64 limit:0>64 even:0>64");
}

/// Adds a copy of `odd` for the parameter 5, and makes each 1 a 9 for good while at it.
struct Specialize;

impl Phase for Specialize {
    const FORM: Form = Form::Rebuild;
    type Analysis = ();
    type State = ();

    fn start(&self, rw: &mut Rewriting<'_, '_, Self>) -> PassResult {
        let (cx, odd) = (rw.ir(), symbol(rw.module(), "odd"));
        let param = rw.module().body(odd).expect("it is defined").params()[0];
        let number = |value| cx.uint(Type::I32, value);
        let copy = rw.scoped(|rw| {
            rw.map.map(param, number(5));
            rw.map.map_root(number(1), number(9));
            rw.scoped(|rw| {
                rw.map.map(param, number(6));
                assert_eq!(rw.map.lookup(param), Some(number(6)));
            });
            rw.copy_body(odd)
        });
        assert_eq!(rw.map.lookup(param), None);
        rw.add(cx.name("odd.5"), rw.global(odd).clone(), copy).expect("the name is free");
        Ok(())
    }
}

#[test]
fn a_scope_forgets_its_substitutions_but_not_those_of_the_root() {
    let mut module = read(PROGRAM);
    run(Specialize, &mut module).unwrap();
    let text = text_of(&module);
    let (original, copy) = text.split_once("@odd.5").expect("the copy is there");
    assert!(original.contains("add i32 %x, 9") && copy.contains("add i32 5, 9"), "{text}");
}

/// What each function returns, where it only hands on a constant or what it is returned.
#[derive(Default)]
struct Returns {
    constants: Table<Symbol, Option<Value>>,
    calls: Table<Symbol, Option<(Value, Symbol)>>,
    round_sizes: Vec<usize>,
}

impl PhaseAnalysis for Returns {
    fn round(&mut self, module: &Module, round: &mut Round<'_>) {
        self.round_sizes.push(round.symbols().len());
        for &function in round.symbols() {
            let Some(body) = module.body(function) else { continue };
            let ret =
                body.all_ops().find(|&op| body.opcode(op) == Opcode::RET).expect("it returns");
            let value = body.operand(ret, 0);
            let call = body.defining_op(value).and_then(|op| body.as_call(module.symbols(), op));
            self.calls[function] = call.and_then(|call| Some((value, call.direct?.0)));
            let fact = self.lattice(function, value);
            if std::mem::replace(&mut self.constants[function], fact) != fact {
                let all = module.symbols().all().iter().copied();
                all.filter(|&it| module.references(it).contains(&function))
                    .for_each(|it| round.revisit(it));
            }
        }
    }

    fn lattice(&self, function: Symbol, value: Value) -> Option<Value> {
        let call = self.calls[function].filter(|call| call.0 == value);
        call.map_or(Some(value), |call| self.constants[call.1])
    }
}

struct Forward(Diary, u32);

impl Phase for Forward {
    const FORM: Form = Form::InPlace;
    type Analysis = Returns;
    type State = ();

    fn max_rounds(&self) -> u32 {
        self.1
    }

    fn rewrite(&self, rw: &mut Rewriting<'_, '_, Self>, function: Symbol) -> PassResult {
        let Some((result, _)) = rw.analysis().calls[function] else { return Ok(()) };
        match rw.abstracted(function, result) {
            Some(constant) => {
                rw.edit(function).expect("it has a body").body.replace_all_uses(result, constant)
            }
            None => assert_eq!(rw.lattice(function, result), None),
        }
        Ok(())
    }

    fn finalize(&self, rw: &mut Rewriting<'_, '_, Self>) -> PassResult {
        self.0.note(format!("{:?}", rw.analysis().round_sizes));
        Ok(())
    }
}

#[test]
fn the_analysis_settles_first_within_its_cap() {
    let calls = |name: &str, callee: &str| {
        format!("define i8 @{name}() {{\n  %r = call i8 @{callee}()\n  ret i8 %r\n}}\n")
    };
    let chain = [calls("a", "b"), calls("b", "c"), calls("endless", "endless")].concat()
        + "define i8 @c() {\n  ret i8 7\n}\n";
    let (diary, mut module) = (Diary::default(), read(&chain));
    let error = run(Forward(diary.clone(), 3), &mut module).unwrap_err();
    assert_eq!(
        error.to_string(),
        "pass 'phase' failed: its analysis reached no fixpoint in 3 rounds"
    );
    run(Forward(diary.clone(), 4), &mut module).unwrap();
    assert_eq!(diary.text(), "[4, 1, 1, 4]");
    assert_eq!(text_of(&module).matches("ret i8 7").count(), 3);
}

/// Asks for that many further rounds.
struct Again(Diary, u32);

impl Phase for Again {
    const FORM: Form = Form::InPlace;
    type Analysis = ();
    type State = usize;

    fn rewrite(&self, rw: &mut Rewriting<'_, '_, Self>, _: Symbol) -> PassResult {
        rw.state += 1;
        Ok(())
    }

    fn finalize(&self, rw: &mut Rewriting<'_, '_, Self>) -> PassResult {
        self.0.note(rw.state.to_string());
        if rw.round() < self.1 {
            rw.ask_for_another_round();
        }
        Ok(())
    }
}

#[test]
fn each_round_has_fresh_state_and_the_rounds_have_a_cap() {
    let diary = Diary::default();
    run(Again(diary.clone(), 2), &mut read(PROGRAM)).unwrap();
    assert_eq!(diary.text(), "5 5 5");
    let error = run(Again(diary, u32::MAX), &mut read(PROGRAM)).unwrap_err();
    assert!(error.is_fault && error.to_string().ends_with("no fixpoint in 1024 rounds"), "{error}");
}

/// Stands for `globaldce`, or for nothing.
struct StandIn(bool);

impl Phase for StandIn {
    const FORM: Form = Form::InPlace;
    type Analysis = ();
    type State = ();

    fn resolve(&self, _: &Module) -> Resolved {
        let mut other = Pipeline::default();
        other.push(GlobalDce::default()).expect("it needs no setup");
        if self.0 { Resolved::Other(other) } else { Resolved::Nothing }
    }

    fn start(&self, _: &mut Rewriting<'_, '_, Self>) -> PassResult {
        Err(Diagnostic::new(None, "it ran itself").into())
    }
}

#[test]
fn a_phase_resolves_to_another_or_to_nothing() {
    let mut module = read(PROGRAM);
    run(StandIn(false), &mut module).unwrap();
    assert!(names(&module).contains("unused"));
    run(StandIn(true), &mut module).unwrap();
    assert!(!names(&module).contains("unused"));
}

#[test]
fn released_annexes_stay_only_if_used_and_can_be_merged() {
    let mut module = with_annex(PROGRAM, LIBRARY).unwrap();
    run_pass(ReleaseAnnexes::default(), &mut module).unwrap();
    assert_eq!(names(&module), "limit main even odd unused library");
    assert!(text_of(&module).contains("define linkonce_odr i32 @library("));
}

#[test]
fn an_annex_yields_to_the_program_even_where_that_is_weak() {
    let program = "define weak i32 @library(i32 %x) {\n  ret i32 7\n}\n";
    let mut module = with_annex(program, LIBRARY).unwrap();
    run_pass(ReleaseAnnexes::default(), &mut module).unwrap();
    assert_eq!(text_of(&module), program);
}

#[test]
fn a_broken_annex_is_named_with_the_place() {
    let error = with_annex(PROGRAM, "\n@x = global i8 nothing").err().expect("it is refused");
    assert!(error.message.contains("\nlibrary.ll:2:16: error:"), "{error}");
}
