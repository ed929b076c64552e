//! The reference interpreter: the executable meaning of the IR.
//!
//! [`run`] runs a module as a process, with a C library and checked memory. [`Comparison`] runs a
//! function before and after a transformation, and says whether the second refines the first.
//! A dialect gives meaning to its own ops by attaching an [`Interpretation`] to them.
//!
//! Modules must pass [the verifier](crate::ir::verify_module). Calls and regions take no host stack,
//! but nested types and constants do: use a thread with [`STACK_SIZE`](crate::ir::STACK_SIZE) for
//! input that you did not write.

/// Checks that a transformation kept the meaning of a function.
///
/// ```
/// use lapidary::interp::{Comparison, Program, Verdict};
///
/// let text = b"define i8 @double(i8 %x) { %y = mul i8 %x, 2 ret i8 %y }
///              define i8 @right(i8 %x) { %y = shl i8 %x, 1 ret i8 %y }
///              define i8 @wrong(i8 %x) { %y = shl nsw i8 %x, 1 ret i8 %y }";
/// let module = lapidary::llvm::read(text, Default::default())?;
/// let named = |name| module.symbols().lookup(module.cx().name(name)).unwrap();
/// let with_body_of = |name| {
///     let (old, new) = (|symbol| module.body(symbol), |_| module.body(named(name)));
///     let before = Program::new(module.symbols(), &old);
///     let after = Program::new(module.symbols(), &new);
///     Comparison::new(before, after, named("double")).on_every_input()
/// };
/// assert!(matches!(with_body_of("right"), Some(Verdict::Refines(_))));
/// let Some(Verdict::Differs(found)) = with_body_of("wrong") else { panic!() };
/// assert_eq!((&*found.input, &*found.after), ("double(64)", "returns poison"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_interp::Comparison;
/// Holds a value while a program runs.
///
/// ```
/// use lapidary::interp::Datum;
/// use lapidary::ir::Int;
///
/// let pair = Datum::from_iter([Int::new(8, 7).into(), Datum::Poison]);
/// let [Datum::Scalar(first), Datum::Poison] = pair.lanes() else { panic!() };
/// assert_eq!(first.int().unsigned(), 7);
/// ```
pub use lapidary_interp::Datum;
/// Gives the interpreter the meaning of a dialect's op.
///
/// ```
/// use lapidary::interp::{self, Datum, Ending, Flow, Interpretation, Invocation};
/// use lapidary::ir::{OpInfo, Registry};
///
/// let mut registry = Registry::default();
/// let twice = registry.add_op(OpInfo::new("toy.twice"));
/// registry.attach(twice, Interpretation(|machine, visit| {
///     let number = machine.number(&visit.operands[0], "the operand")?;
///     Ok(Flow::Done([Datum::from(number + number)].into()))
/// }));
///
/// let text = br#"func.func @f() -> i32 {
///   %half = arith.constant 21 : i32
///   %whole = "toy.twice"(%half) : (i32) -> i32
///   return %whole : i32
/// }"#;
/// let module = lapidary::mlir::read(text, registry.into())?;
/// let (entry, _) = module.bodies().next().unwrap();
/// let Ending::Returned(results) = interp::run(&module, Invocation::new(entry)) else { panic!() };
/// let (ty, result) = &results[0];
/// assert_eq!(result.display(module.cx(), *ty).to_string(), "42");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_interp::Interpretation;
/// Interprets a whole program.
///
/// ```
/// use lapidary::interp::{self, Ending, Invocation, Stop};
///
/// let text = br#"@greeting = constant [3 x i8] c"hi\00"
/// declare i32 @puts(ptr)
/// define i32 @main() {
///   call i32 @puts(ptr @greeting)
///   %status = udiv i32 1, 0
///   ret i32 %status
/// }"#;
/// let module = lapidary::llvm::read(text, Default::default())?;
/// let main = module.symbols().lookup(module.cx().name("main")).unwrap();
/// let mut printed = Vec::new();
/// let mut invocation = Invocation::new(main);
/// invocation.stdout = &mut printed;
///
/// let ending = interp::run(&module, invocation);
/// assert!(matches!(ending, Ending::Stopped(Stop::Undefined(_), _)));
/// assert_eq!(printed, b"hi\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_interp::run;
pub use lapidary_interp::{
    Counterexample, Data, DataIter, Ending, Flow, Invocation, Machine, Obstacle, Program, Scalar,
    Step, Stop, Verdict, Visit, Wide, Yielded,
};
