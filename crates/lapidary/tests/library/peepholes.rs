//! Checks the peephole rules on every input at small widths. The cases are in `peepholes.txt`.

use std::collections::BTreeSet;

use lapidary::Toolbox;
use lapidary::interp::{Comparison, Obstacle, Program, Verdict};
use lapidary::ir::{Module, Opcode, Registry, Symbol};
use lapidary::pass::{Log, Pattern, Settings};
use rayon::prelude::*;

/// Words that stand for a choice.
const SHORTHANDS: [(&str, &str); 11] = [
    ("WRAP", "{|nuw|nsw|nuw nsw}"),
    ("EXACT", "{|exact}"),
    ("DISJOINT", "{|disjoint}"),
    ("NNEG", "{|nneg}"),
    ("SAMESIGN", "{|samesign}"),
    ("FORDER", "{false|oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une|true}"),
    ("ORDER", "{eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge}"),
    ("C1", "{0|1}"),
    ("C2", "{0|1|-2|-1}"),
    ("C3", "{0|1|2|3|-4|-3|-2|-1}"),
    ("F", "{0.0|-0.0|1.0|-1.0|0x7FF0000000000000|0xFFF0000000000000|0x7FF8000000000000}"),
];

const LLVM_PRELUDE: &str = r#"
@table = constant [2 x i16] [i16 258, i16 772], align 2
@text = constant [4 x i8] c"aba\00"
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @strchr(ptr, i32)
declare i64 @strlen(ptr)
declare i32 @strncmp(ptr, ptr, i64)
"#;
const MLIR_PRELUDE: &str = "func.func private @unknown(i2) -> i2\n";

/// Every text that comes of taking one alternative of each `{a|b}`, the innermost first. Choices
/// with the same label, as in `{t=i2|i3}`, are taken alike.
fn variants(template: &str) -> BTreeSet<String> {
    let spelled = SHORTHANDS
        .iter()
        .fold(template.to_owned(), |text, (word, choice)| text.replace(word, choice));
    let (mut pending, mut done) = (BTreeSet::from([spelled]), BTreeSet::new());
    while let Some(text) = pending.pop_first() {
        let innermost = text.match_indices('{').find_map(|(start, _)| {
            let end = start + 1 + text[start + 1..].find(['{', '}'])?;
            Some(&text[start..=end]).filter(|choice| choice.ends_with('}') && choice.contains('|'))
        });
        let Some(choice) = innermost else {
            done.insert(text);
            continue;
        };
        let (list, copies) = match choice.as_bytes()[2] {
            b'=' => (&choice[3..choice.len() - 1], usize::MAX),
            _ => (&choice[1..choice.len() - 1], 1),
        };
        pending.extend(list.split('|').map(|taken| text.replacen(choice, taken, copies)));
    }
    done
}

fn is_mlir(case: &str) -> bool {
    case.starts_with("(%")
}

fn function(index: usize, variant: &str) -> String {
    let (signature, ops) = variant.split_once(" => ").expect("a case starts with its signature");
    let (params, ty) = signature.rsplit_once(" -> ").expect("a signature has a result");
    let ops = ops.replace("; ", "\n");
    match is_mlir(variant) {
        true => format!("func.func @f{index}{params} -> {ty} {{\n{ops}\nreturn %r : {ty}\n}}\n"),
        false => format!("define {ty} @f{index}{params} {{\n{ops}\nret {ty} %r\n}}\n"),
    }
}

/// Whether the rules of an op are peephole rules, and not ones about regions or memrefs.
fn is_in_scope(registry: &Registry, opcode: Opcode) -> bool {
    let name = registry.info(opcode).name;
    opcode.is_llvm_instruction()
        || opcode.is_llvm_intrinsic()
        || name.starts_with("arith.")
        || name.starts_with("math.")
}

fn fold_name(registry: &Registry, opcode: Opcode) -> String {
    format!("the fold of {}", registry.info(opcode).name)
}

fn compare(before: &Module, after: &Module, function: Symbol) -> Verdict {
    let (old, new) = (|symbol| before.body(symbol), |symbol| after.body(symbol));
    let before = Program::new(before.symbols(), &old);
    let after = Program::new(after.symbols(), &new);
    let comparison = Comparison::new(before, after, function);
    comparison.on_every_input().unwrap_or_else(|| comparison.on_seeded_inputs())
}

/// The rules that a case exercises, unless one of them goes wrong on it.
fn check(case: &str) -> Result<Vec<String>, String> {
    let Toolbox { registry, passes, .. } = Toolbox::standard();
    let variants = Vec::from_iter(variants(case));
    let functions: String =
        variants.iter().enumerate().map(|(index, variant)| function(index, variant)).collect();
    let text = format!("{}{functions}", if is_mlir(case) { MLIR_PRELUDE } else { LLVM_PRELUDE });
    let read = if is_mlir(case) { lapidary::mlir::read } else { lapidary::llvm::read };
    let before = read(text.as_bytes(), registry.into())
        .map_err(|error| error.render(case, text.as_bytes()))?;
    let (mut after, mut log, mut settings) = (before.clone(), Log::default(), Settings::default());
    let stamps: Vec<_> = after.bodies().map(|(_, body)| body.stamp()).collect();
    settings.statistics = true;
    let pipeline = passes.parse::<Module>("instcombine").expect("the pass exists");
    pipeline.run_on(&mut after, &settings, &mut log).map_err(|error| format!("{case}: {error}"))?;
    lapidary::ir::verify_module(&after).map_err(|error| format!("{case}: {error}"))?;

    let (mut exercised, mut judged) =
        (Vec::from_iter(log.statistics().iter().map(|row| row.1.to_owned())), 0);
    for (((symbol, body), stamp), variant) in after.bodies().zip(stamps).zip(&variants) {
        match (body.stamp() != stamp).then(|| compare(&before, &after, symbol)) {
            None | Some(Verdict::Unjudged(Obstacle::Undefined)) => continue,
            Some(Verdict::Refines(_)) => judged += 1,
            Some(Verdict::Unjudged(obstacle)) => {
                return Err(format!("{variant}\ncannot be judged: {obstacle:?}"));
            }
            Some(Verdict::Differs(counterexample)) => {
                return Err(format!("{variant}\n{counterexample}"));
            }
        }
        let original = before.body(symbol).expect("no function is added");
        let folds = |&op: &_| {
            let operands =
                original.operands(op).iter().map(|&operand| original.see_constant(operand));
            original.fold_with(before.symbols(), op, &Vec::from_iter(operands)).is_some()
        };
        let folded = original.all_ops().filter(folds).map(|op| original.opcode(op));
        exercised.extend(folded.map(|opcode| fold_name(before.cx().registry(), opcode)));
    }
    if judged == 0 { Err(format!("{case}\nno rule applies")) } else { Ok(exercised) }
}

#[test]
fn every_rule_refines_what_it_rewrites() {
    let cases =
        Vec::from_iter(include_str!("peepholes.txt").lines().filter(|line| line.starts_with('(')));
    let outcomes: Vec<_> = cases.par_iter().map(|case| check(case)).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));

    let registry = Toolbox::standard().registry;
    let mut rules = BTreeSet::new();
    for opcode in registry.opcodes().filter(|&opcode| is_in_scope(&registry, opcode)) {
        rules.extend(
            registry
                .interface::<Pattern>()
                .all(opcode)
                .iter()
                .map(|pattern| pattern.name.to_owned()),
        );
        rules.extend(registry.info(opcode).fold.map(|_| fold_name(&registry, opcode)));
    }
    outcomes.iter().flatten().flatten().for_each(|rule| _ = rules.remove(rule));
    assert!(rules.is_empty(), "no case in peepholes.txt exercises {rules:?}");
}

#[test]
fn a_case_stands_for_every_combination_of_its_choices() {
    assert_eq!(
        variants("{a|b{1|2}} {x, y}"),
        ["a {x, y}", "b1 {x, y}", "b2 {x, y}"].map(String::from).into()
    );
    assert_eq!(variants("{t=a|b}{t=a|b}"), ["aa", "bb"].map(String::from).into());
    assert_eq!(variants("add WRAP C3").len(), 32);
}
