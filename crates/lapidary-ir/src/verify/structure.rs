//! What holds of every body whatever its ops: terminators, edges and dominance.

use super::{calls, exceptions, globals, require};
use crate::{Block, Body, Def, Diagnostic, DomTree, Op, Opcode, Symbol, Symbols, Traits, Value};

/// Checks the body of the function `symbol`.
pub fn verify_body(body: &Body, symbols: &Symbols, symbol: Symbol) -> Result<(), Diagnostic> {
    let checker = Checker { body, symbols, dominators: DomTree::new(body) };
    let fault = |op: Option<Op>, message: String| {
        Diagnostic::new(op.and_then(|op| body.origin(op)).or(symbols[symbol].origin), message)
    };
    let signature = body.cx().function_type(symbols[symbol].ty);
    let types = |values: &[Value], expected: &[crate::Type]| {
        values.iter().map(|&value| body.ty(value)).eq(expected.iter().copied())
    };
    if body.entry_of(Body::ROOT).is_none() {
        return Err(fault(None, "a function's body needs at least one block".into()));
    }
    if signature.is_some_and(|signature| !types(body.params(), &signature.params)) {
        return Err(fault(None, "the entry block's arguments differ from the parameters".into()));
    }
    let has_personality = symbols[symbol].as_function().is_some_and(|f| f.personality.is_some());
    for block in body.all_blocks() {
        checker.block(block).map_err(|message| fault(body.last_op(block), message))?;
        for op in body.ops(block) {
            checker.op(op, block).map_err(|message| fault(Some(op), message))?;
            let role = match (body.opcode(op), signature) {
                (Opcode::RET, Some(signature)) if body.region_of(block) == Body::ROOT => require(
                    types(body.operands(op), &signature.results),
                    "the returned value does not have the function's result type",
                ),
                (Opcode::CALL, Some(signature)) => calls::tail_call(body, op, signature),
                (
                    Opcode::RESUME | Opcode::LANDINGPAD | Opcode::CATCHSWITCH | Opcode::CLEANUPPAD,
                    _,
                ) => require(
                    has_personality,
                    "a function that handles exceptions needs a 'personality'",
                ),
                _ => Ok(()),
            };
            role.map_err(|rule| fault(Some(op), rule.into()))?;
        }
    }
    Ok(())
}

/// Checks what an MLIR module holds outside its functions.
pub(super) fn verify_outline(body: &Body, symbols: &Symbols) -> Result<(), Diagnostic> {
    let checker = Checker { body, symbols, dominators: DomTree::new(body) };
    body.all_ops().try_for_each(|op| {
        let checked = checker.op(op, body.block_of(op));
        checked.map_err(|message| Diagnostic::new(body.origin(op), message))
    })
}

struct Checker<'a> {
    body: &'a Body,
    symbols: &'a Symbols,
    dominators: DomTree,
}

impl Checker<'_> {
    fn block(&self, block: Block) -> Result<(), String> {
        let body = self.body;
        let may_end =
            |op| body.has_traits(op, Traits::TERMINATOR) || body.opcode(op) == Opcode::UNKNOWN;
        if !body.last_op(block).is_some_and(may_end) && !body.is_graph_region(body.region_of(block))
        {
            return Err("a block must end in a terminator".into());
        }
        Ok(())
    }

    fn op(&self, op: Op, block: Block) -> Result<(), String> {
        let body = self.body;
        let info = body.info(op);
        if (info.traits.contains(Traits::TERMINATOR) || !body.edges(op).is_empty())
            && body.next_op(op).is_some()
        {
            return Err(format!("'{}' must be the last op of its block", info.name));
        }
        let reachable = self.dominators.is_reachable(block);
        for (position, &operand) in body.operands(op).iter().enumerate() {
            if operand.is_const() && calls::names_intrinsic(body, self.symbols, op, position) {
                continue;
            }
            self.input(operand, op, || {
                !reachable || self.dominators.is_available(body, operand, op)
            })?;
        }
        for (position, &edge) in body.edges(op).iter().enumerate() {
            let target = body.target(edge);
            if !body.is_block_live(target) || body.region_of(target) != body.region_of(block) {
                return Err("a branch must stay inside its region".into());
            }
            if body.is_entry(target) {
                return Err("no branch may lead to an entry block".into());
            }
            exceptions::edge(body, op, position)?;
            let (passed, received) = (body.edge_args(edge), body.block_args(target));
            if !passed.iter().map(|&arg| body.ty(arg)).eq(received.iter().map(|&arg| body.ty(arg)))
            {
                return Err(
                    "the values passed to a block differ from its arguments in number or type"
                        .into(),
                );
            }
            for &arg in passed {
                self.input(arg, op, || {
                    !reachable || self.dominators.is_available_on(body, arg, edge)
                })?;
            }
        }
        info.verify.map_or(Ok(()), |verify| verify(body, self.symbols, op))
    }

    fn input(&self, value: Value, user: Op, available: impl Fn() -> bool) -> Result<(), String> {
        let body = self.body;
        if value.is_const() {
            return globals::constant(self.symbols, value);
        }
        if let Def::Result(op, _) = body.def(value)
            && body.is_live(op)
            && body.block_of(op) == body.block_of(user)
            && body.precedes(op, user)
        {
            return Ok(());
        }
        let home = body.defining_block(value).filter(|&home| body.is_block_live(home));
        let Some(home) = home else { return Err("use of a value that is not defined".into()) };
        if body.has_nested_regions() {
            let mut inner = user;
            while body.region_of(body.block_of(inner)) != body.region_of(home) {
                let outer = body
                    .parent_op(inner)
                    .filter(|&outer| !body.has_traits(outer, Traits::ISOLATED));
                inner = outer.ok_or("use of a value from a region that is not visible here")?;
            }
            if body.is_graph_region(body.region_of(home)) {
                return Ok(());
            }
        }
        if body.def(value) == Def::Result(user, 0) && body.edges(user).is_empty() && !available() {
            return Err("an op cannot use its own result".into());
        }
        if !available() {
            let name =
                body.value_name(value).map(|name| format!(" of '%{}'", body.cx().text(name)));
            return Err(format!(
                "the definition{} does not dominate this use",
                name.unwrap_or_default()
            ));
        }
        Ok(())
    }
}
