//! The ops of scf and affine that have syntax of their own.

use lapidary_ir::dialects::{
    AffineExpr, AffineExprData, AffineFor, AffineParallel, AppliedMap, ScfFor, ScfParallel,
};
use lapidary_ir::{Context, Flags, Name, Type, Value};

use super::custom::Progress;
use super::ops::{Header, OpWriter};
use super::text::Binding;
use crate::syntax::ROUND;

/// Whether reading the map's results as expressions of its operands gives this very map: each
/// input must be a value of its own, and be first mentioned in its turn.
fn reads_back(cx: &Context, applied: AppliedMap<'_>) -> bool {
    let (mut next, mut in_turn) = ([0, 0], true);
    for &result in &applied.map.results {
        cx.substitute(result, &mut |leaf| {
            if let AffineExprData::Dim(position) | AffineExprData::Symbol(position) = leaf {
                let next = &mut next[usize::from(leaf == AffineExprData::Symbol(position))];
                in_turn &= position <= *next;
                *next += u32::from(position == *next);
            }
            cx.affine_expr(leaf)
        });
    }
    let distinct: rustc_hash::FxHashSet<_> = applied.operands.iter().collect();
    in_turn
        && next == [applied.map.dims, applied.map.symbols]
        && distinct.len() == applied.operands.len()
}

impl<'a> OpWriter<'a> {
    /// Whether a map can be written as expressions of its operands.
    fn can_inline(&self, applied: AppliedMap<'_>, flags: Flags) -> Option<()> {
        let (dims, symbols) = applied.operands.split_at(applied.map.dims as usize);
        let can = match flags.contains(Flags::AS_WRITTEN) {
            true => reads_back(self.body.cx(), applied),
            false => !symbols.iter().any(|symbol| dims.contains(symbol)),
        };
        (can && !self.repeats_result_group(applied)).then_some(())
    }

    /// MLIR's parser stops at the `#` of `%a#1` in a map in which it has met `%a#0` or `%a#1` before.
    fn repeats_result_group(&self, applied: AppliedMap<'_>) -> bool {
        let (body, cx) = (self.body, self.body.cx());
        let group = |&value: &Value| {
            body.defining_op(value).filter(|&op| !body.further_results(op).is_empty())
        };
        if applied.operands.iter().all(|operand| group(operand).is_none()) {
            return false;
        }
        let (mut met, mut repeats) = (rustc_hash::FxHashSet::default(), false);
        for &result in &applied.map.results {
            cx.substitute(result, &mut |leaf| {
                let position = match leaf {
                    AffineExprData::Dim(dim) => Some(dim),
                    AffineExprData::Symbol(symbol) => Some(applied.map.dims + symbol),
                    _ => None,
                };
                let op = position.and_then(|at| group(applied.operands.get(at as usize)?));
                repeats |= op.is_some_and(|op| !met.insert(op));
                cx.affine_expr(leaf)
            });
        }
        repeats
    }

    fn inlined(&mut self, applied: AppliedMap<'_>, exprs: &[AffineExpr]) {
        self.out.list(exprs, |out, &expr| {
            out.affine_expr(expr, Binding::Sum, &|out, is_symbol, position| {
                let (first, open, close) =
                    if is_symbol { (applied.map.dims, "symbol(", ")") } else { (0, "", "") };
                self.labels.value(
                    applied.operands[(first + position) as usize],
                    self.home,
                    out.put(open),
                );
                out.put(close);
            })
        });
    }

    pub(super) fn subscripts(&mut self, at: &mut Progress<'_, 'a>, key: Name) -> Option<()> {
        let applied = AppliedMap::take(self.body, at.op?, key, &mut at.rest)?;
        self.can_inline(applied, at.view.flags)?;
        self.out.put("[");
        self.inlined(applied, &applied.map.results);
        self.out.put("]");
        Some(())
    }

    pub(super) fn applied(&mut self, at: &mut Progress<'_, 'a>, key: Name) -> Option<()> {
        let (cx, attr) = (self.body.cx(), at.view.get(key)?);
        let map = cx.as_map(attr).or(cx.as_set(attr).map(|set| &set.constraints))?;
        self.out.space().attr(attr).put("(");
        self.values(at.take(map.dims as usize)?).put(")");
        if map.symbols > 0 {
            self.out.put("[");
            self.values(at.take(map.symbols as usize)?).put("]");
        }
        Some(())
    }

    fn bound(&mut self, at: &mut Progress<'_, 'a>, key: Name, choice: &str) -> Option<()> {
        let cx = self.body.cx();
        let map = cx.as_map(at.view.get(key)?)?;
        match (map.dims, map.symbols, map.results.len(), cx.affine_expr_data(*map.results.first()?))
        {
            (0, 0, 1, AffineExprData::Const(number)) => _ = self.out.number(number),
            (0, 1, 1, AffineExprData::Symbol(0)) => _ = self.value(at.take(1)?[0]),
            (_, _, count, _) => {
                self.out.put(if count > 1 { choice } else { "" });
                self.applied(at, key)?;
            }
        }
        Some(())
    }

    /// `lead(%a = %x, ...)`, where the values are the remaining operands.
    fn assignments(&mut self, at: &mut Progress<'_, 'a>, lead: &str, args: &[Value]) -> Option<()> {
        let inits = at.take(args.len()).filter(|_| at.rest.is_empty())?;
        for (index, (&arg, &init)) in args.iter().zip(inits).enumerate() {
            self.out.put(if index == 0 { lead } else { ", " });
            self.value(arg).put(" = ");
            self.value(init);
        }
        self.out.put(if args.is_empty() { "" } else { ")" });
        Some(())
    }

    fn loop_body(&mut self, at: &Progress<'_, 'a>) -> Option<()> {
        self.block_region(at.op?, 0, " ");
        self.attrs(at, " ");
        Some(())
    }

    pub(super) fn affine_for(&mut self, at: &mut Progress<'_, 'a>) -> Option<()> {
        let AffineFor { step, induction, carried, .. } = AffineFor::of(self.body, at.op?)?;
        self.out.space();
        self.value(induction).put(" = ");
        self.bound(at, Name::LOWER_BOUND_MAP, "max")?;
        self.out.put(" to ");
        self.bound(at, Name::UPPER_BOUND_MAP, "min")?;
        if step != 1 {
            self.out.put(" step ").number(step);
        }
        self.assignments(at, " iter_args(", carried)?;
        self.arrow(&at.view.results);
        self.loop_body(at)
    }

    pub(super) fn affine_parallel(&mut self, at: &mut Progress<'_, 'a>) -> Option<()> {
        let parallel = AffineParallel::of(self.body, at.op?)?;
        at.rest = &[];
        self.out.put(" (");
        self.values(self.body.block_args(parallel.block));
        let bounds = [
            (") = (", "max(", parallel.lower, &parallel.lower_groups),
            (") to (", "min(", parallel.upper, &parallel.upper_groups),
        ];
        for (lead, choice, applied, groups) in bounds {
            self.can_inline(applied, at.view.flags)?;
            self.out.put(lead);
            for (index, group) in groups.iter().enumerate() {
                let [open, close] = if group.len() == 1 { ["", ""] } else { [choice, ")"] };
                self.out.put(if index == 0 { "" } else { ", " }).put(open);
                self.inlined(applied, group);
                self.out.put(close);
            }
        }
        self.out.put(")");
        if parallel.steps.iter().any(|&step| step != 1) {
            self.out.put(" step (").list(parallel.steps, |out, step| out.number(step)).put(")");
        }
        if !parallel.reductions.is_empty() {
            self.out
                .put(" reduce (")
                .list(parallel.reductions, |out, kind| out.string(kind.name.as_bytes()))
                .put(")");
        }
        self.arrow(&at.view.results);
        self.loop_body(at)
    }

    pub(super) fn scf_for(&mut self, at: &mut Progress<'_, 'a>) -> Option<()> {
        let ScfFor { lower, upper, step, unsigned, induction, carried, .. } =
            ScfFor::of(self.body, at.op?)?;
        at.take(3)?;
        self.out.put(if unsigned { " unsigned " } else { " " });
        self.value(induction).put(" = ");
        self.value(lower).put(" to ");
        self.value(upper).put(" step ");
        self.value(step);
        self.assignments(at, " iter_args(", carried)?;
        self.arrow(&at.view.results);
        if self.body.ty(induction) != Type::INDEX {
            self.out.put(" : ").ty(self.body.ty(induction));
        }
        self.loop_body(at)
    }

    pub(super) fn scf_while(&mut self, at: &mut Progress<'_, 'a>) -> Option<()> {
        let (body, op) = (self.body, at.op?);
        let (args, &after) = (body.block_args(body.region_entry(op, 0)?), body.regions(op).get(1)?);
        self.assignments(at, " (", args)?;
        self.out.put(" : ").signature(args.iter().map(|&arg| body.ty(arg)), &at.view.results);
        self.block_region(op, 0, " ");
        self.out.put(" do ");
        self.region(after, Header::Nothing);
        self.attrs(at, " attributes ");
        Some(())
    }

    pub(super) fn parallel(&mut self, at: &mut Progress<'_, 'a>) -> Option<()> {
        let ScfParallel { lower, upper, steps, inits, block, .. } =
            ScfParallel::of(self.body, at.op?)?;
        at.rest = &[];
        let lists = [
            (" (", self.body.block_args(block)),
            (" = (", &lower),
            (" to (", &upper),
            (" step (", &steps),
            (" init (", inits),
        ];
        for (lead, values) in lists.into_iter().take(if inits.is_empty() { 4 } else { 5 }) {
            self.out.put(lead);
            self.values(values).put(")");
        }
        self.arrow(&at.view.results);
        self.loop_body(at)
    }

    pub(super) fn forall(&mut self, at: &mut Progress<'_, 'a>) -> Option<()> {
        let (body, cx) = (self.body, self.body.cx());
        let ScfParallel { lower, block, .. } = ScfParallel::of(body, at.op?)?;
        let (inductions, shared) = body.block_args(block).split_at_checked(lower.len())?;
        let is_all = |key, wanted| {
            Some(cx.as_ints(at.view.get(key)?)?.iter().all(|&number| number == wanted))
        };
        let lists: &[_] =
            match is_all(Name::STATIC_LOWER_BOUND, 0)? && is_all(Name::STATIC_STEP, 1)? {
                true => &[(" in ", Name::STATIC_UPPER_BOUND)],
                false => &[
                    (" = ", Name::STATIC_LOWER_BOUND),
                    (" to ", Name::STATIC_UPPER_BOUND),
                    (" step ", Name::STATIC_STEP),
                ],
            };
        self.out.put(" (");
        self.values(inductions).put(")");
        for &(lead, key) in lists {
            self.out.put(lead);
            self.mixed(at, key, ROUND)?;
        }
        self.assignments(at, " shared_outs(", shared)?;
        self.arrow(&at.view.results);
        self.loop_body(at)
    }

    pub(super) fn index_switch(&mut self, at: &mut Progress<'_, 'a>) -> Option<()> {
        let (op, cases) = (at.op?, self.body.cx().as_ints(at.view.get(Name::CASES)?)?);
        if !at.view.results.is_empty() {
            self.out.put(" -> ").types(at.view.results.iter().copied());
        }
        for index in (1..=cases.len()).chain([0]) {
            self.out.put("\n");
            self.start_line();
            match index.checked_sub(1) {
                Some(case) => self.out.put("case ").number(cases[case]),
                None => self.out.put("default"),
            };
            self.block_region(op, index, " ");
        }
        Some(())
    }
}
