//! The standard modules that are written in Python, of which a program gets only what it mentions.

use ruff_python_ast::Stmt;

use super::{Program, Survey, Unit};

macro_rules! modules {
    ($($name:literal $file:literal)*) => {
        &[$(($name, include_str!(concat!("../../library/", $file, ".py"))),)*]
    };
}

const MODULES: &[(&str, &str)] = modules! {
    "abc" "abc" "bisect" "bisect" "collections" "collections" "collections.abc" "abstract"
    "contextlib" "contextlib" "copy" "copy" "dataclasses" "dataclasses"
    "enum" "enum" "functools" "functools" "heapq" "heapq" "random" "random" "string" "string"
    "typing" "typing"
};

/// The built-ins that reach attributes by computed names.
const REFLECTORS: [&str; 4] = ["dir", "getattr", "hasattr", "vars"];

/// The methods that the runtime calls, though no program mentions them.
const IMPLIED: [&str; 2] = ["insert", "keys"];

pub(super) fn text(name: &str) -> Option<&'static str> {
    MODULES.iter().find(|module| module.0 == name).map(|module| module.1)
}

/// Whether CPython comes with a module.
pub(super) fn is_standard(name: &str) -> bool {
    let top = name.split('.').next();
    include_str!("standard_modules.txt").split_whitespace().any(|known| Some(known) == top)
}

/// The name that a statement does nothing but define.
fn defined_name(stmt: &Stmt) -> Option<&str> {
    let name = match stmt {
        Stmt::FunctionDef(it) => it.name.as_str(),
        Stmt::ClassDef(it) => it.name.as_str(),
        Stmt::Assign(it) if it.targets.len() == 1 => it.targets[0].as_name_expr()?.id.as_str(),
        _ => return None,
    };
    (!name.starts_with("__") || name == "__all__").then_some(name)
}

/// What is left of a body for a program that mentions only some words.
fn needed(body: &[Stmt], survey: &Survey, keeps_all: bool) -> Vec<Stmt> {
    let is_needed = |name: &str| keeps_all || survey.words.contains(name);
    let definitions = body.iter().filter(|stmt| defined_name(stmt).is_none_or(is_needed));
    let mut kept: Vec<Stmt> = definitions.cloned().collect();
    kept.retain_mut(|stmt| match stmt {
        Stmt::ClassDef(class) => {
            class.body = needed(&class.body, survey, is_reflective(survey)).into();
            true
        }
        Stmt::ImportFrom(import) => {
            import.names.retain(|alias| is_needed(&alias.name));
            !import.names.is_empty()
        }
        _ => true,
    });
    kept
}

/// Whether a program may look for an attribute that it does not spell out.
fn is_reflective(survey: &Survey) -> bool {
    REFLECTORS.iter().any(|&word| survey.words.contains(word))
}

/// Drops the library's definitions that nothing can reach, which keeps building quick.
pub(super) fn prune(program: &mut Program) {
    let units = program.units.iter_mut().zip(&program.files);
    let mut library: Vec<(Vec<Stmt>, &mut Unit)> = units
        .filter(|it| it.1.is_library)
        .map(|(unit, _)| (std::mem::take(&mut unit.body), unit))
        .collect();
    let (survey, mut known) = (&mut program.survey, None);
    survey.words.extend(IMPLIED.map(str::to_owned));
    while known.replace(survey.words.len()) != Some(survey.words.len()) {
        for (whole, unit) in &mut library {
            let is_object = unit.name.split('.').all(|part| survey.words.contains(part));
            let keeps_all =
                survey.starred.contains(&unit.name) || is_object && is_reflective(survey);
            unit.body = needed(whole, survey, keeps_all);
            if let Ok((mut found, _)) = Survey::of(unit, 0, &unit.body) {
                // The library looks up and sets only what it spells out.
                found.words.retain(|word| !REFLECTORS.contains(&word.as_str()));
                survey.absorb(Survey { stores_any: false, ..found });
            }
        }
    }
}
