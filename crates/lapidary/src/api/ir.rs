//! The IR: SSA with block arguments, nested regions and an open set of ops.
//!
//! A [`Module`] holds a [`Context`] of interned types and constants, a table of [`Symbols`], and a
//! [`Body`] for each function. [`Op`], [`Block`], [`Value`] and the like are small handles, which
//! the body or the context answers questions about. The ops mean what LLVM's do, poison included.
//!
//! Passes ask interfaces, and not names, about an op: a dialect [adds](Registry::add_op) its ops and
//! [attaches](Registry::attach) to them such interfaces as [`Accesses`] and [`RegionFlow`].

/// All the globals and functions of one file.
///
/// ```
/// use lapidary::ir::*;
///
/// let cx = Context::new(Default::default(), DataLayout::default());
/// let mut body = Body::new(cx.clone(), Spelling::Llvm);
/// let entry = body.append_block(Body::ROOT);
/// let x = body.add_block_arg(entry, Type::I32);
/// let square = body.insert_value(Point::End(entry), NewOp::new(Opcode::MUL, Type::I32, &[x, x]));
/// body.insert(Point::End(entry), NewOp::new(Opcode::RET, Type::VOID, &[square]));
///
/// let mut module = Module::new(cx.clone());
/// let signature = cx.simple_function_type(&[Type::I32], Type::I32);
/// let function = Global::new(GlobalKind::Function(Function::default()), signature);
/// let symbol = module.symbols_mut().add(Some(cx.name("square")), function).ok_or("it is taken")?;
/// module.set_body(symbol, Some(body));
/// verify_module(&module)?;
///
/// let mut text = Vec::new();
/// lapidary::llvm::write(&module, &mut text)?;
/// assert!(text.starts_with(b"define i32 @square(i32 %0) {"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Module;

/// The code of one function, and every way to read and edit it.
///
/// ```
/// use lapidary::ir::{NewOp, Opcode, Point, Type};
///
/// let text = b"define i32 @f(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}";
/// let mut module = lapidary::llvm::read(text, Default::default())?;
/// let function = module.symbols().all()[0];
/// let (body, _) = module.body_mut(function).ok_or("it is only declared")?;
///
/// let before = body.stamp();
/// let product = body.all_ops().find(|&op| body.opcode(op) == Opcode::MUL).ok_or("no product")?;
/// let twice = [body.operand(product, 0); 2];
/// let sum = NewOp::new(Opcode::ADD, Type::I32, &twice).located_like(body, product);
/// let sum = body.insert_value(Point::Before(product), sum);
/// body.replace_op(product, sum);
///
/// assert!(body.has_one_use(sum));
/// assert!(body.stamp() != before && body.stamp().same_cfg(before));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Body;

/// Makes types, constants and attributes, and answers questions about them.
///
/// ```
/// use lapidary::ir::{Context, DataLayout, Type, TypeData};
///
/// let cx = Context::new(Default::default(), DataLayout::parse("e-i64:64")?);
/// let array = cx.intern_type(TypeData::Array { element: Type::I64, len: 3 });
/// assert_eq!(cx.layout(array).map(|layout| layout.size), Some(24));
/// assert_eq!(cx.member(cx.zero(array), 2), Some(cx.uint(Type::I64, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Context;

/// Finds, adds and describes the functions and variables of a module.
///
/// ```
/// let module = lapidary::llvm::read(b"@answer = constant i32 42", Default::default())?;
/// let (cx, symbols) = (module.cx(), module.symbols());
/// let answer = symbols.lookup(cx.name("answer")).ok_or("there is none")?;
/// assert_eq!(symbols.constant_content(answer).and_then(|value| cx.as_u64(value)), Some(42));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Symbols;

/// Where a dialect adds its ops and their interfaces.
///
/// ```
/// use lapidary::ir::{Cost, Effects, OP_COST, OpInfo, Registry};
///
/// let mut registry = Registry::default();
/// let hash = registry.add_op(OpInfo { effects: Effects::empty(), ..OpInfo::new("toy.hash") });
/// registry.attach(hash, Cost(|_, _| 10 * OP_COST));
///
/// let text = br#"func.func @f(%x: i32) { %h = "toy.hash"(%x) : (i32) -> i32  return }"#;
/// let module = lapidary::mlir::read(text, registry.into())?;
/// let (_, body) = module.bodies().next().ok_or("no function")?;
/// let op = body.all_ops().next().ok_or("no op")?;
/// assert!(body.opcode(op) == hash && body.is_dead(module.symbols(), op));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Registry;

/// Implement it to tell passes about your machine.
///
/// ```
/// use lapidary::ir::{Context, Dict, Target, VectorShape};
///
/// struct Wide;
///
/// impl Target for Wide {
///     fn name(&self) -> &str {
///         "wide"
///     }
///
///     fn vector_shape(&self, _: &Context, _: Dict) -> Option<VectorShape> {
///         Some(VectorShape { masks: true, ..VectorShape::new(1024, 8) })
///     }
/// }
///
/// let mut settings = lapidary::pass::Settings::default();
/// settings.target = std::sync::Arc::new(Wide);
/// assert!(settings.target.caches().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Target;

/// Computes with integer constants.
///
/// ```
/// use lapidary::ir::Int;
///
/// let sum = Int::new(8, 200) + Int::new(8, 50);
/// assert_eq!((sum.unsigned(), sum.signed()), (250, -6));
/// assert_eq!(sum.checked(sum, u128::checked_add), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Int;

/// An error that points into the input.
///
/// ```
/// let text = b"define void @f() {\n  ret i32 %nothing\n}";
/// let error = lapidary::llvm::read(text, Default::default()).err().ok_or("it was accepted")?;
/// assert!(error.render("f.ll", text).starts_with("f.ll:2:"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::Diagnostic;

/// Links modules by LLVM's rules.
///
/// ```
/// use lapidary::ir::{LinkInput, internalize, link};
///
/// let read = |text: &str| lapidary::llvm::read(text.as_bytes(), Default::default());
/// let first = read("@a = global ptr @b\n@b = external global i32")?;
/// let second = read("@b = global i32 1")?;
/// let mut linked = link(&[LinkInput::new(&first, "a.ll"), LinkInput::new(&second, "b.ll")])?;
/// assert_eq!(internalize(&mut linked.module, &["a"])?, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_ir::link;

// Code.
pub use lapidary_ir::{
    Block, Call, Def, DomTree, Edge, NewOp, Offset, Op, Opcode, Point, Region, Spelling, Stamp,
    Use, Value, verify_body, verify_module,
};

// What qualifies an op.
pub use lapidary_ir::{
    CallProps, Effects, Flags, FloatPredicate, IntPredicate, Intrinsic, MemoryEffects, MemoryKind,
    Props, PropsData, Tail,
};

// Types and constants.
pub use lapidary_ir::{
    Constant, DataLayout, FloatKind, FunctionType, Layout, PointerLayout, StructType, Type,
    TypeData, compare_ints,
};

// Names, attributes and metadata.
pub use lapidary_ir::{
    Attr, AttrList, Dict, Md, MdKind, MdOperand, Name, NamedAttr, SignatureAttrs,
};

// Globals.
pub use lapidary_ir::{
    Function, Global, GlobalKind, LinkInput, Linkage, Linked, ModuleHeader, Remap, Replacements,
    Symbol, UnnamedAddr, Variable, Visibility, internalize, symbols_in_body,
};

// The description of an op, and its interfaces. These grow by new interfaces, not by new fields.
pub use lapidary_ir::{
    Access, Accesses, AllocatesHeap, AllocatesSlot, CarriesValues, Cost, EffectsFn, FoldFn,
    FoldsRead, Frees, Interface, OpInfo, RegionFlow, Slot, TakenEdgeFn, Touch, Touches, Traits,
    Transfer, Transfers, VerifyFn, Views,
};

// Machines.
pub use lapidary_ir::{Cache, GenericTarget, OP_COST, VectorShape};

// Side tables, and limits.
pub use lapidary_ir::{Handle, MAX_NESTING, STACK_SIZE, Table, Worklist};

/// MLIR's types and attributes, and views of its structured ops.
///
/// An op that LLVM has too, such as `arith.addi`, `cf.br` or `func.call`, has LLVM's [`Opcode`].
///
/// ```
/// use lapidary::ir::dialects::AffineFor;
///
/// let text = b"func.func @f() { affine.for %i = 0 to 10 step 2 {} return }";
/// let module = lapidary::mlir::read(text, Default::default())?;
/// let (_, body) = module.bodies().next().ok_or("no function")?;
/// let view = body.all_ops().find_map(|op| AffineFor::of(body, op)).ok_or("no loop")?;
/// assert_eq!((view.upper.known_extreme(body, i64::min), view.step), (Some(10), 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod dialects {
    pub use lapidary_ir::dialects::{
        AffineExpr, AffineExprData, AffineFor, AffineMap, AffineOperator, AffineParallel,
        AppliedMap, DYNAMIC, IntegerSet, MemRefAccess, MlirAttr, MlirType, Reduction, ScfFor,
        ScfParallel, ShapeKind, ShapedType, Slice, Strides,
    };
}
