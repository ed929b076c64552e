//! What `heap-to-stack` needs to know: which ops are allocations, and which only look at a tuple.

use lapidary_analysis::BoundedOnStack;
use lapidary_ir::{
    AllocatesHeap, Body, Effects, Flags, Name, NewOp, Op, Opcode, Point, Registry, Touch, Touches,
    Type, TypeData, Value,
};
use lapidary_py_runtime::abi::Binary;

use super::Kind;
use crate::emit::add_slot;

pub(super) fn attach(registry: &mut Registry, opcode: Opcode, kind: Kind) {
    match kind {
        Kind::MakeTuple => {
            registry.attach(opcode, AllocatesHeap { stack_elements, move_to_stack });
            registry.attach(opcode, BoundedOnStack);
        }
        Kind::Allocate => {
            registry
                .attach(opcode, AllocatesHeap { stack_elements: words, move_to_stack: make_slot });
            registry.attach(opcode, BoundedOnStack);
        }
        Kind::Test | Kind::Compare | Kind::Contains | Kind::Advance | Kind::Binary => {
            registry.attach(opcode, Touches(touches));
        }
        _ => {}
    }
}

/// The operands that an op hands to no Python code and does not keep, if they are plain tuples.
fn borrowed(body: &Body, op: Op) -> &[Value] {
    // No constant is of a class that the program defines.
    let is_plain = |&value: &Value| value.is_const() || is_tuple(body, value);
    let is_percent = |operator| body.cx().as_u64(operator) == Some(Binary::Mod as u64);
    match (Kind::of(body, op), body.operands(op)) {
        (Some(Kind::Test | Kind::Compare), [_, both @ ..]) if both.iter().all(is_plain) => both,
        (Some(Kind::Contains | Kind::Advance), [container, _]) => std::slice::from_ref(container),
        (Some(Kind::Binary), [operator, text, values])
            if is_percent(*operator) && text.is_const() =>
        {
            std::slice::from_ref(values)
        }
        _ => &[],
    }
}

fn is_tuple(body: &Body, value: Value) -> bool {
    let kind = body.defining_op(value).and_then(|op| Kind::of(body, op));
    matches!(kind, Some(Kind::MakeTuple | Kind::StackTuple))
}

fn touches(body: &Body, op: Op, found: &mut dyn FnMut(Touch)) {
    let access = Effects::READ | Effects::WRITE;
    let anything = Touch { object: None, resource: Name::EMPTY, key: None, access };
    found(anything);
    for &tuple in borrowed(body, op).iter().filter(|&&operand| is_tuple(body, operand)) {
        found(Touch { object: Some(tuple), access: Effects::READ, ..anything });
    }
}

fn stack_elements(body: &Body, op: Op) -> Option<u64> {
    // Other uses may reach the items by an address that no analysis follows.
    let tuple = body.result(op);
    body.uses(tuple).all(|slot| borrowed(body, body.user(slot)).contains(&tuple)).then_some(())?;
    (!suspends(body)).then(|| body.operands(op).len() as u64)
}

/// A generator loses its stack whenever it is suspended.
fn suspends(body: &Body) -> bool {
    let opcode = Kind::Yield.opcode(body.cx());
    body.all_ops().any(|op| body.opcode(op) == opcode)
}

/// The size of a `pyMem.allocate`, if nothing but loads and stores could reach it.
fn words(body: &Body, op: Op) -> Option<u64> {
    let is_access = |user| matches!(body.opcode(user), Opcode::LOAD | Opcode::STORE | Opcode::GEP);
    let size = body.cx().as_u64(body.operand(op, 0))?;
    (body.users(body.result(op)).all(is_access) && !suspends(body)).then_some(size / 8)
}

fn make_slot(body: &mut Body, op: Op) {
    let cx = body.shared_cx().clone();
    let len = cx.as_u64(body.operand(op, 0)).unwrap_or(0) / 8;
    let ty = cx.intern_type(TypeData::Array { element: Type::PTR, len });
    let slot = add_slot(body, body.block_of(op), ty);
    let (clearing, flags) = ([cx.zero(ty), slot], Flags::NONE.with_align(8));
    body.insert(Point::Before(op), NewOp::new(Opcode::STORE, Type::VOID, &clearing).flags(flags));
    body.replace_op(op, slot);
}

fn move_to_stack(body: &mut Body, op: Op) {
    let items = body.operands(op).to_vec();
    let new = NewOp::new(Kind::StackTuple.opcode(body.cx()), Type::PTR, &items);
    let moved = body.insert_value(Point::Before(op), NewOp { origin: body.origin(op), ..new });
    body.replace_op(op, moved);
}
