//! Calling intrinsics that the module may not have declared.

use lapidary_ir::{
    Attr, Body, CallProps, Function, Global, GlobalKind, Name, NamedAttr, NewOp, Op, Opcode, Point,
    PropsData, Symbols, Type, Value,
};

/// Where new calls go, and the op whose place in the source they take.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) at: Point,
    pub(crate) like: Op,
}

/// Calls `llvm.` + `name`. Each of `aligned` is an argument's position and its alignment.
fn call(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    name: &str,
    result: Type,
    args: &[Value],
    aligned: &[u64],
) -> Value {
    let cx = symbols.cx();
    let params: Vec<Type> = args.iter().map(|&arg| body.ty(arg)).collect();
    let signature = cx.simple_function_type(&params, result);
    let declare = || Global::new(GlobalKind::Function(Function::default()), signature);
    let callee = symbols.address(symbols.request(cx.name(format!("llvm.{name}")), declare));
    let mut props = CallProps::plain(signature);
    props.attrs.params = aligned
        .iter()
        .map(|&align| cx.dict(&[NamedAttr::new(Name::ALIGN, Attr::Int(align))]))
        .collect();
    let operands = [&[callee], args].concat();
    let new = NewOp::new(Opcode::CALL, result, &operands).props(cx.props(PropsData::Call(props)));
    body.insert_value(site.at, new.located_like(body, site.like))
}

/// An address with the alignment that it is known to have.
#[derive(Clone, Copy)]
pub(crate) struct Aligned {
    pub(crate) address: Value,
    pub(crate) align: u64,
}

fn space(body: &Body, pointer: Value) -> u32 {
    body.cx().address_space(body.ty(pointer)).unwrap_or_default()
}

/// Copies `size` bytes between places that do not overlap.
pub(crate) fn memcpy(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    to: Aligned,
    from: Aligned,
    size: u64,
) {
    let name = format!("memcpy.p{}.p{}.i64", space(body, to.address), space(body, from.address));
    let args = [to.address, from.address, body.cx().uint(Type::I64, size), Value::FALSE];
    call(body, symbols, site, &name, Type::VOID, &args, &[to.align, from.align]);
}

/// Fills `size` bytes with `byte`.
pub(crate) fn memset(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    to: Aligned,
    byte: Value,
    size: u64,
) {
    let name = format!("memset.p{}.i64", space(body, to.address));
    let args = [to.address, byte, body.cx().uint(Type::I64, size), Value::FALSE];
    call(body, symbols, site, &name, Type::VOID, &args, &[to.align]);
}

/// Notes the top of the stack.
pub(crate) fn stack_save(body: &mut Body, symbols: &Symbols, site: Site) -> Value {
    let space = body.cx().data_layout().alloca_space;
    call(body, symbols, site, &format!("stacksave.p{space}"), body.cx().ptr_type(space), &[], &[])
}

/// Frees what was allocated on the stack since `saved` was noted.
pub(crate) fn stack_restore(body: &mut Body, symbols: &Symbols, site: Site, saved: Value) {
    call(
        body,
        symbols,
        site,
        &format!("stackrestore.p{}", space(body, saved)),
        Type::VOID,
        &[saved],
        &[],
    );
}

/// Starts anew the alias scope that `list` holds.
pub(crate) fn declare_scope(body: &mut Body, symbols: &Symbols, site: Site, list: lapidary_ir::Md) {
    let list = body.cx().constant(Type::METADATA, lapidary_ir::Constant::Metadata(list));
    call(body, symbols, site, "experimental.noalias.scope.decl", Type::VOID, &[list], &[]);
}
