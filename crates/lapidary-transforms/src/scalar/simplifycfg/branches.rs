//! Terminators that have more edges than they need.

use lapidary_ir::{
    Block, Body, Edge, Effects, Flags, IntPredicate, Intrinsic, NewOp, Op, Opcode, Point, Props,
    Symbols, Traits, Type,
};
use lapidary_pass::PassContext;

use crate::edit::cfg::{edges_agree, invoke_to_call, keep_only_edge, retain_cases};
use crate::edit::weights;

/// Whether taking an edge is undefined behaviour at once.
fn is_dead_end(body: &Body, edge: Edge) -> bool {
    body.first_op(body.target(edge)).is_some_and(|first| body.opcode(first) == Opcode::UNREACHABLE)
}

pub(super) fn simplify(body: &mut Body, cx: &PassContext, branch: Op) -> Option<()> {
    if !body.has_traits(branch, Traits::BRANCH) || body.opcode(branch) == Opcode::JUMP {
        return None;
    }
    let edges = body.edges(branch);
    let decided =
        body.info(branch).taken_edge.and_then(|taken| taken(body, branch, body.operands(branch)));
    let only = decided.or_else(|| {
        let first = edges.iter().position(|&edge| !is_dead_end(body, edge)).unwrap_or(0);
        let is_moot = body
            .operands(branch)
            .first()
            .is_some_and(|&selector| cx.ir().is_undef_or_poison(selector));
        (is_moot
            || edges[first..]
                .iter()
                .all(|&edge| is_dead_end(body, edge) || edges_agree(body, edge, edges[first])))
        .then_some(first)
    });
    match only {
        Some(index) => keep_only_edge(body, branch, index),
        None if body.opcode(branch) == Opcode::SWITCH => {
            drop_cases(body, branch).or_else(|| switch_to_branch(body, branch))?
        }
        None => return None,
    }
    Some(())
}

/// Drops the cases that do what the default does, or cannot happen.
fn drop_cases(body: &mut Body, switch: Op) -> Option<()> {
    let (&default, cases) = body.edges(switch).split_first()?;
    let is_needless = |&edge: &Edge| edges_agree(body, edge, default) || is_dead_end(body, edge);
    cases.iter().any(is_needless).then_some(())?;
    let keep: Vec<bool> = cases.iter().map(|edge| !is_needless(edge)).collect();
    retain_cases(body, switch, &keep);
    Some(())
}

/// A switch with one case, or with two and a default that cannot happen, is a comparison.
fn switch_to_branch(body: &mut Body, switch: Op) -> Option<()> {
    let order: &[usize] = match *body.edges(switch) {
        [_, _] => &[1, 0],
        [default, _, _] if is_dead_end(body, default) => &[1, 2],
        _ => return None,
    };
    let compared = [body.operand(switch, 0), body.operand(switch, 1)];
    let is_case = NewOp::new(Opcode::ICMP, Type::I1, &compared)
        .flags(Flags::NONE.with_int_predicate(IntPredicate::Eq));
    let is_case = body.insert_value(Point::Before(switch), is_case.located_like(body, switch));
    if order[1] == 0 {
        body.swap_edges(switch, 0, 1);
    } else {
        body.remove_edge(switch, 0);
    }
    weights::reorder(body, switch, order.iter().copied());
    body.set_opcode(switch, Opcode::BR);
    body.set_props(switch, Props::NONE);
    body.set_operands(switch, &[is_case]);
    Some(())
}

/// An `invoke` of something that cannot throw, or whose handler only throws on, is a call.
pub(super) fn simplify_invoke(body: &mut Body, symbols: &Symbols, invoke: Op) -> Option<()> {
    let (Opcode::INVOKE, &[_, unwind]) = (body.opcode(invoke), body.edges(invoke)) else {
        return None;
    };
    // Funclets may be entered by faults that `nounwind` says nothing of.
    let handler = body.target(unwind);
    body.first_op(handler).filter(|&pad| body.opcode(pad) == Opcode::LANDINGPAD)?;
    let is_needless = !body.effects(symbols, invoke).contains(Effects::UNWIND)
        || only_resumes(body, symbols, handler);
    is_needless.then(|| invoke_to_call(body, invoke))
}

fn only_resumes(body: &Body, symbols: &Symbols, handler: Block) -> bool {
    let mut ops =
        body.ops(handler).filter(|&op| body.intrinsic(symbols, op) != Some(Intrinsic::LifetimeEnd));
    let (Some(pad), Some(next)) = (ops.next(), ops.next()) else { return false };
    body.operands(pad).is_empty()
        && body.opcode(next) == Opcode::RESUME
        && body.operands(next) == [body.result(pad)]
}
