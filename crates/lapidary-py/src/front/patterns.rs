//! The `match` statement.

use std::collections::BTreeMap;

use lapidary_ir::{Block, Type, Value};
use ruff_python_ast::{self as ast, CmpOp, Pattern};

use super::Front;
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;

/// The slots that hold what a pattern captures, until all of it has matched.
type Captures<'a> = BTreeMap<&'a str, Value>;

impl<'a> Front<'a> {
    pub(super) fn match_statement(&mut self, it: &'a ast::StmtMatch) {
        let (subject, after) = (self.expression(&it.subject), self.new_block(&[]));
        for (index, case) in it.cases.iter().enumerate() {
            if case.pattern.is_irrefutable() && case.guard.is_none() && index + 1 < it.cases.len() {
                self.at(case, |this| {
                    this.fail("this pattern makes the remaining ones unreachable")
                });
            }
            let (next, mut captures) = (self.new_block(&[]), Captures::new());
            self.pattern(&case.pattern, subject, next, &mut captures);
            for (name, slot) in captures {
                let value = self.read(Type::PTR, slot);
                self.store_name(name, value);
            }
            case.guard.iter().for_each(|guard| self.unless(guard, true, next));
            self.statements(&case.body);
            self.jump(after, &[]);
            self.enter(next);
        }
        self.fall_into(after, &[]);
    }

    fn capture(
        &mut self,
        name: &'a Option<ast::Identifier>,
        value: Value,
        captures: &mut Captures<'a>,
    ) {
        let Some(name) = name else { return };
        let slot = *captures.entry(name).or_insert_with(|| self.slot(Type::PTR));
        self.write(value, slot);
    }

    /// Goes on if a value matches, and otherwise to `fails`.
    fn pattern(
        &mut self,
        pattern: &'a Pattern,
        subject: Value,
        fails: Block,
        captures: &mut Captures<'a>,
    ) {
        let (kind, operands, parts): (_, _, Vec<&Pattern>) = match pattern {
            Pattern::MatchValue(it) => {
                let value = self.expression(&it.value);
                let answer = self.compare(Kind::Test, CmpOp::Eq, subject, value);
                return self.require_same(answer, self.boolean(true), fails);
            }
            Pattern::MatchSingleton(it) => {
                let is_true = it.value == ast::Singleton::True;
                let value = if it.value == ast::Singleton::None {
                    self.none()
                } else {
                    self.boolean(is_true)
                };
                return self.require_same(subject, value, fails);
            }
            Pattern::MatchStar(it) => return self.capture(&it.name, subject, captures),
            Pattern::MatchAs(it) => {
                it.pattern.iter().for_each(|inner| self.pattern(inner, subject, fails, captures));
                return self.capture(&it.name, subject, captures);
            }
            Pattern::MatchOr(it) => {
                return self.alternatives(&it.patterns, subject, fails, captures);
            }
            Pattern::MatchSequence(it) => {
                let star =
                    it.patterns.iter().position(Pattern::is_match_star).map_or(-1, |at| at as i64);
                (
                    Kind::MatchSequence,
                    vec![subject, self.word(it.patterns.len()), self.signed(star)],
                    it.patterns.iter().collect(),
                )
            }
            Pattern::MatchMapping(it) => {
                let operands =
                    vec![subject, self.tuple_display(&it.keys), self.word(it.rest.iter().len())];
                (Kind::MatchMapping, operands, it.patterns.iter().collect())
            }
            Pattern::MatchClass(ast::PatternMatchClass { cls, arguments, .. }) => {
                let (class, names) = (
                    self.expression(cls),
                    self.strings(arguments.keywords.iter().map(|it| it.attr.as_str())),
                );
                let parts = arguments
                    .patterns
                    .iter()
                    .chain(arguments.keywords.iter().map(|it| &it.pattern));
                (
                    Kind::MatchClass,
                    vec![subject, class, names, self.word(arguments.patterns.len())],
                    parts.collect(),
                )
            }
        };
        let found = self.at(pattern, |this| this.run(kind, &operands));
        let is_missing = self.same(found, self.none());
        self.leave_if(is_missing, true, fails, &[]);
        let rest = pattern.as_match_mapping().map_or(&None, |it| &it.rest);
        let items = self.items(found, parts.len() + rest.iter().len());
        parts
            .into_iter()
            .zip(&items)
            .for_each(|(part, &item)| self.pattern(part, item, fails, captures));
        items.last().into_iter().for_each(|&last| self.capture(rest, last, captures));
    }

    fn require_same(&mut self, left: Value, right: Value, fails: Block) {
        let is_same = self.same(left, right);
        self.leave_if(is_same, false, fails, &[]);
    }

    fn alternatives(
        &mut self,
        patterns: &'a [Pattern],
        subject: Value,
        fails: Block,
        captures: &mut Captures<'a>,
    ) {
        let (matched, mut expected) = (self.new_block(&[]), None);
        for pattern in patterns {
            let (next, mut own) = (self.new_block(&[]), Captures::new());
            self.pattern(pattern, subject, next, &mut own);
            let names: Vec<_> = own.keys().copied().collect();
            if *expected.get_or_insert_with(|| names.clone()) != names {
                self.at(pattern, |this| this.fail("alternative patterns bind different names"));
            }
            for (name, slot) in own {
                let (value, shared) = (
                    self.read(Type::PTR, slot),
                    *captures.entry(name).or_insert_with(|| self.slot(Type::PTR)),
                );
                self.write(value, shared);
            }
            self.jump(matched, &[]);
            self.enter(next);
        }
        self.jump(fails, &[]);
        self.enter(matched);
    }
}
