//! Regroups a chain of one associative op, where that saves work.
//!
//! ```text
//! (i + 1) + (n + 2)      =>     (n + i) + 3
//! (a + i) + b            =>     (a + b) + i       in a loop over i
//! (x ^ y) ^ x            =>     y
//! ```
//!
//! A chain in which nothing folds, cancels or can leave a loop stays as it is, since regrouping
//! loses its promises not to wrap. Floating-point ops must all allow `reassoc` and `nsz`.

use lapidary_analysis::Loops;
use lapidary_ir::{Body, DomTree, Flags, NewOp, Op, Opcode, Point, Props, Spelling, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Statistic, pass};
use smallvec::SmallVec;

pass! {
    /// Regroups sums, products and bitwise chains so that constants fold and invariants meet.
    pub struct Reassociate("reassociate") {}
    const SHORTENED = "Chains shortened";
    const REGROUPED = "Chains regrouped by loop";
}

/// The most operands of one chain.
const MAX_TERMS: usize = 16;

impl Pass for Reassociate {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let (dominators, loops) = (cx.analysis::<DomTree>(body), cx.analysis::<Loops>(body));
        for &block in dominators.preorder() {
            let mut next =
                body.first_op(block).filter(|_| !body.is_graph_region(body.region_of(block)));
            while let Some(op) = next {
                next = body.next_op(op);
                let chain = Chain::ending_in(body, op);
                chain
                    .and_then(|it| it.improve(body, &loops))
                    .into_iter()
                    .for_each(|it| cx.count(it));
            }
        }
        Ok(())
    }
}

/// The op that an op regroups with. A subtraction adds a negated term.
fn family(body: &Body, op: Op) -> Option<Opcode> {
    match body.opcode(op) {
        Opcode::SUB => Some(Opcode::ADD),
        opcode @ (Opcode::ADD | Opcode::MUL | Opcode::AND | Opcode::OR | Opcode::XOR) => {
            Some(opcode)
        }
        opcode @ (Opcode::FADD | Opcode::FMUL) => {
            body.flags(op).contains(Flags::REASSOC | Flags::NSZ).then_some(opcode)
        }
        _ => None,
    }
}

/// Whether an op is only a part of the chain of its user.
fn is_link(body: &Body, op: Op, opcode: Opcode) -> bool {
    let user = body.only_use(body.result(op)).map(|only| body.user(only));
    family(body, op) == Some(opcode)
        && user.is_some_and(|user| {
            body.block_of(user) == body.block_of(op) && family(body, user) == Some(opcode)
        })
}

#[derive(Clone, Copy, PartialEq)]
struct Term {
    value: Value,
    is_negated: bool,
}

struct Chain {
    opcode: Opcode,
    /// Users come before what they use.
    links: SmallVec<[Op; 8]>,
    terms: SmallVec<[Term; 8]>,
}

impl Chain {
    fn ending_in(body: &Body, root: Op) -> Option<Self> {
        let opcode = family(body, root).filter(|&opcode| !is_link(body, root, opcode))?;
        let mut chain = Self { opcode, links: SmallVec::new(), terms: SmallVec::new() };
        let mut pending: SmallVec<[Term; 8]> =
            SmallVec::from_elem(Term { value: body.result(root), is_negated: false }, 1);
        while let Some(term) = pending.pop() {
            let has_room = chain.links.len() + 1 < MAX_TERMS;
            match body
                .defining_op(term.value)
                .filter(|&op| op == root || has_room && is_link(body, op, opcode))
            {
                Some(op) => {
                    let is_negated = term.is_negated != (body.opcode(op) == Opcode::SUB);
                    pending.push(Term { value: body.operand(op, 1), is_negated });
                    pending.push(Term { value: body.operand(op, 0), ..term });
                    chain.links.push(op);
                }
                None => chain.terms.push(term),
            }
        }
        (chain.links.len() > 1).then_some(chain)
    }

    /// Drops the terms that undo or repeat each other.
    fn cancel(&mut self) {
        let mut kept: SmallVec<[Term; 8]> = SmallVec::new();
        for &term in &self.terms {
            let partner =
                Term { is_negated: term.is_negated != (self.opcode == Opcode::ADD), ..term };
            match (self.opcode, kept.iter().position(|&earlier| earlier == partner)) {
                (Opcode::ADD | Opcode::XOR, Some(earlier)) => _ = kept.remove(earlier),
                (Opcode::AND | Opcode::OR, Some(_)) => {}
                _ => kept.push(term),
            }
        }
        self.terms = kept;
    }

    fn improve(mut self, body: &mut Body, loops: &Loops) -> Option<Statistic> {
        let (root, before) = (self.links[0], self.terms.len());
        let (block, ty) = (body.block_of(root), body.result_type(root));
        self.cancel();
        let is_constant = |term: &Term| {
            body.cx().as_splat_int(term.value).is_some() || body.cx().as_float(term.value).is_some()
        };
        let is_invariant = |value| {
            let home = body.defining_block(value);
            loops
                .innermost(block)
                .is_some_and(|inner| home.is_none_or(|home| !loops.contains(inner, home)))
        };
        let (constants, mut others): (SmallVec<[Term; 8]>, SmallVec<[Term; 8]>) =
            self.terms.iter().copied().partition(is_constant);
        // Each link that combines only invariants can already leave the loop.
        let invariants = others.iter().filter(|term| is_invariant(term.value)).count();
        let mut leaving: SmallVec<[Value; 8]> = SmallVec::new();
        for &link in self.links.iter().rev() {
            let can_leave =
                body.operands(link).iter().all(|&it| is_invariant(it) || leaving.contains(&it));
            leaving.extend(can_leave.then(|| body.result(link)));
        }
        // An index keeps its promise not to wrap, by which the loop's accesses are understood.
        let is_index = body.flags(root).contains(Flags::NSW)
            && body
                .users(body.result(root))
                .any(|user| matches!(body.opcode(user), Opcode::SEXT | Opcode::ZEXT));
        let outcome = match () {
            () if self.terms.len() < before || constants.len() > 1 => SHORTENED,
            () if invariants > leaving.len() + 1 && !is_index => REGROUPED,
            () => return None,
        };
        others.sort_by_key(|term| (!is_invariant(term.value), term.is_negated));

        let shared = self
            .links
            .iter()
            .fold(body.flags(root), |flags, &link| flags.common_promises(body.flags(link)));
        let only_adds = self.links.iter().all(|&link| body.opcode(link) == Opcode::ADD);
        let flags = match self.opcode {
            Opcode::FADD | Opcode::FMUL => shared.without(Flags::NNAN | Flags::NINF),
            _ => shared & Flags::NUW.when(only_adds && body.spelling() == Spelling::Llvm),
        };
        let combine = |body: &mut Body, sum: Option<Value>, term: Term| {
            let Some(left) = sum.or(term.is_negated.then(|| body.cx().zero(ty))) else {
                return Some(term.value);
            };
            let (opcode, operands) =
                (if term.is_negated { Opcode::SUB } else { self.opcode }, [left, term.value]);
            let new = NewOp::new(opcode, ty, &operands).flags(flags).props(Props::NONE);
            Some(body.insert_or_fold(Point::Before(root), new.located_like(body, root)))
        };
        let constant = constants.into_iter().fold(None, |sum, term| combine(body, sum, term));
        let constant = constant.map(|value| Term { value, is_negated: false });
        // A constant goes last, where an address can absorb it, unless it can stand for a zero.
        let (first, last) = if others.first().is_some_and(|it| it.is_negated) {
            (constant, None)
        } else {
            (None, constant)
        };
        let total = first
            .into_iter()
            .chain(others)
            .chain(last)
            .fold(None, |sum, term| combine(body, sum, term));
        body.replace_all_uses(body.result(root), total.unwrap_or(body.cx().zero(ty)));
        self.links.iter().for_each(|&link| body.erase_unused(link));
        Some(outcome)
    }
}
