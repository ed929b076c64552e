//! The standard modules that are written in Python, of which a program gets only what it mentions.

use ruff_python_ast::Stmt;

use super::{Program, Survey, Unit};

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../library/", $name, ".py"))),)*] };
}

const MODULES: &[(&str, &str)] = modules!("bisect" "collections" "copy" "functools" "heapq" "operator" "random" "string" "typing");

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
    (!name.starts_with("__")).then_some(name)
}

/// What is left of a module for a program that mentions only some words.
fn needed(body: &[Stmt], survey: &Survey, is_class: bool) -> Vec<Stmt> {
    let keeps_all = survey.imports_all && !is_class
        || ["getattr", "hasattr", "dir", "vars"].iter().any(|&word| survey.words.contains(word));
    let is_needed =
        |stmt: &&Stmt| keeps_all || defined_name(stmt).is_none_or(|it| survey.words.contains(it));
    let mut kept: Vec<Stmt> = body.iter().filter(is_needed).cloned().collect();
    for class in kept.iter_mut().filter_map(Stmt::as_class_def_stmt_mut) {
        class.body = needed(&class.body, survey, true).into();
    }
    kept
}

/// Drops the library's definitions that nothing can reach, which keeps building quick.
pub(super) fn prune(program: &mut Program) {
    let units = program.units.iter_mut().zip(&program.files);
    let mut library: Vec<(Vec<Stmt>, &mut Unit)> = units
        .filter(|it| it.1.is_library)
        .map(|(unit, _)| (std::mem::take(&mut unit.body), unit))
        .collect();
    let (survey, mut known) = (&mut program.survey, None);
    while known.replace(survey.words.len()) != Some(survey.words.len()) {
        for (whole, unit) in &mut library {
            unit.body = needed(whole, survey, false);
            if let Ok((mut found, _)) = Survey::of(unit, 0, &unit.body) {
                // The library looks up and sets only what it spells out.
                found.words.retain(|word| !["getattr", "hasattr"].contains(&word.as_str()));
                survey.absorb(Survey { stores_any: false, ..found });
            }
        }
    }
}
