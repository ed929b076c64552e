//! Calling intrinsics and library functions that the module may not have declared.

use lapidary_ir::{
    Attr, Body, CallProps, Function, Global, GlobalKind, Name, NamedAttr, NewOp, Op, Opcode, Point,
    PropsData, Symbols, Type, Value,
};

/// Where new calls go, and the op whose place in the source they take.
#[derive(Clone, Copy)]
pub struct Site {
    pub(crate) at: Point,
    pub(crate) like: Op,
}

impl Site {
    /// Just before `op`.
    pub fn before(op: Op) -> Self {
        Self { at: Point::Before(op), like: op }
    }
}

/// Calls a function of the C library or of a runtime, which is declared if need be.
pub fn call_external(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    name: &str,
    result: Type,
    args: &[Value],
) -> Value {
    call_named(body, symbols, site, name, result, args, &[])
}

/// Calls `llvm.` + `name`. `aligned` has the alignments of the first arguments, or 0 for none.
fn call(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    name: &str,
    result: Type,
    args: &[Value],
    aligned: &[u64],
) -> Value {
    call_named(body, symbols, site, &format!("llvm.{name}"), result, args, aligned)
}

fn call_named(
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
    let callee = symbols.address(symbols.request(cx.name(name), declare));
    let mut props = CallProps::plain(signature);
    props.attrs.params = aligned
        .iter()
        .map(|&align| {
            cx.dict((align > 0).then(|| NamedAttr::new(Name::ALIGN, Attr::Int(align))).as_slice())
        })
        .collect();
    let operands = [&[callee], args].concat();
    let new = NewOp::new(Opcode::CALL, result, &operands).props(cx.props(PropsData::Call(props)));
    body.insert_value(site.at, new.located_like(body, site.like))
}

/// An address with the alignment that it is known to have.
#[derive(Clone, Copy)]
pub struct Aligned {
    /// The pointer.
    pub address: Value,
    /// A power of two that divides it.
    pub align: u64,
}

fn space(body: &Body, pointer: Value) -> u32 {
    body.cx().address_space(body.ty(pointer)).unwrap_or_default()
}

/// Copies `length` bytes, between places that may overlap only if that is said.
pub(crate) fn copy(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    [to, from]: [Aligned; 2],
    length: Value,
    may_overlap: bool,
) -> Value {
    let stem = if may_overlap { "memmove" } else { "memcpy" };
    let (spaces, bits) = ([to, from].map(|end| space(body, end.address)), width(body, length));
    let name = format!("{stem}.p{}.p{}.i{bits}", spaces[0], spaces[1]);
    let args = [to.address, from.address, length, Value::FALSE];
    call(body, symbols, site, &name, Type::VOID, &args, &[to.align, from.align])
}

/// Fills `length` bytes with `byte`.
pub(crate) fn fill(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    to: Aligned,
    byte: Value,
    length: Value,
) -> Value {
    let name = format!("memset.p{}.i{}", space(body, to.address), width(body, length));
    let args = [to.address, byte, length, Value::FALSE];
    call(body, symbols, site, &name, Type::VOID, &args, &[to.align])
}

fn width(body: &Body, length: Value) -> u32 {
    body.cx().int_width(body.ty(length)).unwrap_or(64)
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
    copy(body, symbols, site, [to, from], symbols.cx().uint(Type::I64, size), false);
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
    fill(body, symbols, site, to, byte, symbols.cx().uint(Type::I64, size));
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

/// How the name of an intrinsic spells a vector of 8 to 64 bits a lane.
fn vector_suffix(body: &Body, ty: Type) -> String {
    let (cx, lane) = (body.cx(), body.cx().scalar_type(ty));
    let bits = cx.bit_size(lane).unwrap_or_default();
    let lane = match (cx.address_space(lane), cx.float_kind(lane)) {
        (Some(space), _) => format!("p{space}"),
        (_, Some(lapidary_ir::FloatKind::BFloat)) => "bf16".to_owned(),
        (_, Some(_)) => format!("f{bits}"),
        _ => format!("i{bits}"),
    };
    format!("v{}{lane}", cx.member_count(ty).unwrap_or_default())
}

/// Loads the lanes that `mask` selects. The others are poison.
pub fn masked_load(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    ty: Type,
    from: Aligned,
    mask: Value,
) -> Value {
    let name = format!("masked.load.{}.p{}", vector_suffix(body, ty), space(body, from.address));
    call(body, symbols, site, &name, ty, &[from.address, mask, body.cx().poison(ty)], &[from.align])
}

/// Stores the lanes that `mask` selects.
pub fn masked_store(
    body: &mut Body,
    symbols: &Symbols,
    site: Site,
    vector: Value,
    to: Aligned,
    mask: Value,
) -> Value {
    let name = format!(
        "masked.store.{}.p{}",
        vector_suffix(body, body.ty(vector)),
        space(body, to.address)
    );
    call(body, symbols, site, &name, Type::VOID, &[vector, to.address, mask], &[0, to.align])
}

/// Asks for the data at an address to be brought into all caches.
pub fn prefetch(body: &mut Body, symbols: &Symbols, site: Site, address: Value) {
    let [reads, locality, is_data] = [0, 3, 1].map(|it| symbols.cx().uint(Type::I32, it));
    let name = format!("prefetch.p{}", space(body, address));
    call(body, symbols, site, &name, Type::VOID, &[address, reads, locality, is_data], &[]);
}
