//! The refinement check must accept legal transformations, also of kinds that we do not make.
//! LLVM's passes supply them.

use std::process::Command;

use lapidary::Toolbox;
use lapidary::interp::{Comparison, Program, Verdict};
use lapidary::ir::{Attr, Dict, Global, GlobalKind, Module, Name, NamedAttr};
use lapidary_toolchain::find_llvm_tool;

const PASSES: &str = "inferattrs,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    jump-threading,correlated-propagation,reassociate,tailcallelim,loop-mssa(loop-rotate,licm,simple-loop-unswitch),\
    loop(loop-idiom,indvars,loop-deletion),gvn,memcpyopt,dse,loop-vectorize,slp-vectorizer,loop-unroll,\
    instcombine<no-verify-fixpoint>,simplifycfg),function-attrs";

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("the tool starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn read(text: &[u8]) -> Module {
    lapidary::llvm::read(text, Toolbox::standard().registry.into())
        .expect("LLVM's output can be read")
}

fn twin_name(module: &Module, name: &str) -> Name {
    module.cx().name(format!("{name}.twin"))
}

/// Gives each function a twin, and lets LLVM optimize only the twins.
fn with_optimized_twins(mut module: Module) -> Module {
    let cx = module.cx().clone();
    for symbol in Vec::from_iter(module.bodies().map(|(symbol, _)| symbol)) {
        let (mut original, body) = (module.symbols()[symbol].clone(), module.body(symbol).cloned());
        let (name, twin) = (
            twin_name(&module, &module.symbols().display_name(symbol)),
            Global::new(original.kind.clone(), original.ty),
        );
        let Some(twin) =
            module.symbols_mut().add(Some(name), Global { notes: Dict::EMPTY, ..twin })
        else {
            continue;
        };
        module.set_body(twin, body);
        if let GlobalKind::Function(function) = &mut original.kind {
            let kept = cx.retain_attrs(function.attrs.function, |it| {
                ![Name::ALWAYSINLINE, Name::OPTSIZE, Name::MINSIZE].contains(&it.key)
            });
            let mark = |attrs, key| cx.with_entry(attrs, NamedAttr::new(key, Attr::Unit));
            function.attrs.function = [Name::NOINLINE, Name::OPTNONE].into_iter().fold(kept, mark);
        }
        module.symbols_mut().set(symbol, original);
    }
    let mut file = tempfile::NamedTempFile::with_suffix(".ll").unwrap();
    lapidary::llvm::write(&module, &mut file).expect("the module can be written");
    read(&output_of(
        Command::new(find_llvm_tool("opt").unwrap())
            .args(["-S", "-passes", PASSES])
            .arg(file.path()),
    ))
}

/// The verdict on what LLVM makes of each function in a module.
pub fn verdicts(text: &[u8]) -> Vec<(String, Verdict)> {
    let module = with_optimized_twins(read(text));
    let symbols = module.symbols();
    let verdict = |(function, body)| {
        let name = symbols.display_name(function);
        let twin = symbols.lookup(twin_name(&module, &name))?;
        let mut inferred = symbols.clone();
        inferred.set(
            function,
            Global { kind: symbols[twin].kind.clone(), ..symbols[function].clone() },
        );
        let [old, new] = [body, module.body(twin)?]
            .map(|body| move |symbol| (symbol == function).then_some(body));
        let (before, after) = (Program::new(symbols, &old), Program::new(&inferred, &new));
        Some((name, Comparison::new(before, after, function).on_seeded_inputs()))
    };
    module.bodies().filter_map(verdict).collect()
}

#[test]
fn what_llvm_makes_of_c_is_judged_to_refine_it() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/library/optimizable.c");
    let flags =
        ["-O2", "-Xclang", "-disable-llvm-passes", "-fexceptions", "-S", "-emit-llvm", "-o", "-"];
    let verdicts = verdicts(&output_of(
        Command::new(find_llvm_tool("clang").unwrap()).args(flags).arg(source),
    ));
    assert!(verdicts.len() >= 20);
    let others = Vec::from_iter(
        verdicts.iter().filter(|(_, verdict)| !matches!(verdict, Verdict::Refines(_))),
    );
    assert!(others.is_empty(), "{others:#?}");
}
