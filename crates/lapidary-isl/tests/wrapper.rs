//! The wrapper turns isl's failures into errors, and its trees into Rust values.

use lapidary_isl::{Ast, AstBuild, Ctx, Error, Schedule, Set, Val};

const TRIANGLE: &str = r#"{ domain: "[n] -> { S[i, j] : 0 <= j <= i < n }",
    child: { schedule: "[{ S[i, j] -> [j] }, { S[i, j] -> [i] }]" } }"#;

fn generate(ctx: &Ctx) -> Result<Ast, Error> {
    let build = AstBuild::from_context(&Set::read_from_str(ctx, "[n] -> { : }"));
    build.generate(&Schedule::read_from_str(ctx, TRIANGLE))
}

#[test]
fn a_schedule_becomes_loops() {
    let Ok(Ast::For { body, .. }) = generate(&Ctx::new()) else { panic!("no outer loop") };
    let Ast::For { first, last, body, .. } = *body else { panic!("no inner loop") };
    assert_eq!(format!("{first} to {last}"), "c0 to n - 1");
    let Ast::Instance(name, counters) = *body else { panic!("no statement") };
    assert_eq!(format!("{name}({}, {})", counters[0], counters[1]), "S(c1, c0)");
}

#[test]
fn every_budget_gives_the_whole_answer_or_an_error_and_the_context_recovers() {
    let ctx = Ctx::new();
    let whole = generate(&ctx);
    let outcomes = (0..2000).map(|it| ctx.within(it * 7, || generate(&ctx)));
    let (done, failed): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
    assert!(!done.is_empty() && done.iter().all(|outcome| *outcome == whole));
    assert!(failed.contains(&Err(Error::Budget)));
}

#[test]
fn a_failure_spreads_and_is_never_read_as_false() {
    let ctx = Ctx::new();
    let broken = Set::read_from_str(&ctx, "{ [i] : i > }");
    assert!(broken.union(&Set::read_from_str(&ctx, "{ [0] }")).is_empty().is_err());
}

#[test]
fn large_numbers_are_range_checked() {
    let large = Val::int(&Ctx::new(), 1 << 70);
    assert_eq!(large.to_i128(), Ok(Some(1 << 70)));
    assert!(large.to_i64().is_err());
    assert_eq!(large.mul(&large).to_i128(), Ok(None));
}
