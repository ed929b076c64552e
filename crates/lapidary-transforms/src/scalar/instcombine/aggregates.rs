//! Members of aggregates that are chosen between, as the results of inlined calls are.

use lapidary_ir::{Def, NewOp, Op, Opcode, Point, Traits, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    ("member-of-select", &[Opcode::EXTRACTVALUE], member_of_select),
    ("member-of-block-argument", &[Opcode::EXTRACTVALUE], member_of_block_argument),
];

/// How many edges may enter the block, and how many uses the aggregate may have.
const MAX_FAN: usize = 32;

/// Whether an aggregate is only ever taken apart, so that it goes once each member has its own way.
fn is_only_taken_apart(r: &Rewriter<'_>, aggregate: Value) -> bool {
    let mut users = r.users(aggregate);
    users.by_ref().take(MAX_FAN).all(|user| r.opcode(user) == Opcode::EXTRACTVALUE)
        && users.next().is_none()
}

fn is_built(r: &Rewriter<'_>, aggregate: Value) -> bool {
    aggregate.is_const() || r.opcode_of(aggregate) == Some(Opcode::INSERTVALUE)
}

/// What `extract` would give for another aggregate, computed before `at` if it must be.
fn member(r: &mut Rewriter<'_>, extract: Op, aggregate: Value, at: Op) -> Value {
    let operands = [aggregate];
    r.fold_with(r.symbols, extract, &operands).unwrap_or_else(|| {
        let new = NewOp::new(Opcode::EXTRACTVALUE, r.result_type(extract), &operands)
            .props(r.props(extract));
        let new = new.located_like(r, at);
        r.insert_value(Point::Before(at), new)
    })
}

fn member_of_select(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let chosen = r.operand(op, 0);
    let [condition, yes, no] = r.operands_of(chosen, Opcode::SELECT)?;
    // A condition that is `undef` must choose all members alike.
    let is_steady = r.has_one_use(chosen) || r.is_well_defined(condition);
    (is_steady && (is_built(r, yes) || is_built(r, no)) && is_only_taken_apart(r, chosen))
        .then_some(())?;
    let [yes, no] = [yes, no].map(|arm| member(r, op, arm, op));
    r.morph(Opcode::SELECT, lapidary_ir::Flags::NONE, &[condition, yes, no])
}

fn member_of_block_argument(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let aggregate = r.operand(op, 0);
    let Def::Arg(block, index) = r.def(aggregate) else { return None };
    let edges = Some(r.edges_in(block)).filter(|edges| edges.len() <= MAX_FAN)?.to_vec();
    let passed = |r: &Rewriter<'_>, edge| r.edge_args(edge)[index as usize];
    let is_apart =
        |&edge: &_| is_built(r, passed(r, edge)) || matches!(r.def(passed(r, edge)), Def::Arg(..));
    let is_plain = |&edge: &_| {
        r.has_traits(r.edge_op(edge), Traits::BRANCH)
            || is_built(r, passed(r, edge)) && r.opcode(r.edge_op(edge)) == Opcode::INVOKE
    };
    (edges.iter().any(is_apart) && edges.iter().all(is_plain) && is_only_taken_apart(r, aggregate))
        .then_some(())?;
    let ty = r.result_type(op);
    let arg = r.add_block_arg(block, ty);
    let mut made: Vec<(Op, Value)> = Vec::new();
    for edge in edges {
        // The edges of one branch to one block pass the same values.
        let (branch, whole) = (r.edge_op(edge), passed(r, edge));
        let earlier = made
            .iter()
            .find(|it| it.0 == branch && r.spelling() == lapidary_ir::Spelling::Llvm)
            .map(|it| it.1);
        let part = earlier.unwrap_or_else(|| member(r, op, whole, branch));
        made.push((branch, part));
        r.push_edge_arg(edge, part);
    }
    r.replace_op(op, arg);
    if r.is_unused(aggregate) {
        r.remove_block_args(block, |candidate| candidate == aggregate);
    }
    Some(Rewrite::Done)
}
