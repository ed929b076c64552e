//! Facts about the IR, for passes to ask. Nothing here edits it.
//!
//! | Question | Ask |
//! |---|---|
//! | Which block dominates which? | [`DomTree`](crate::ir::DomTree), [`Frontiers`] |
//! | Where are the loops, and what do their pragmas say? | [`Loops`], [`LoopHints`] |
//! | How does a value change in a loop, and how often does that run? | [`Evolution`] |
//! | Which array and which subscripts does a nest access? | [`affine`] |
//! | Can two accesses overlap? Can other code reach an object? | [`AliasAnalysis`], [`Escape`] |
//! | Which write does a read see? | [`MemorySsa`] |
//! | Which numbers can a value be? | [`Ranges`], [`KnownBits`] |
//! | Is a value still needed? How likely is an edge? | [`Liveness`], [`Probabilities`] |
//! | Which function calls which? | [`SymbolGraph`] |
//! | Something else | [`dataflow`] |
//!
//! A pass gets those that implement [`Analysis`](crate::pass::Analysis) from its context, which keeps
//! them until an edit outdates them, as the example of [`Ranges`] shows. It makes the others itself.

/// Tells whether two accesses can overlap.
///
/// ```
/// use lapidary::analysis::{Alias, AliasAnalysis, Iteration};
///
/// let text = "
///     define i32 @f(ptr %p) {
///       %q = getelementptr i32, ptr %p, i64 1
///       store i32 1, ptr %p
///       store i32 2, ptr %q
///       %x = load i32, ptr %p
///       ret i32 %x
///     }";
/// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
/// let (function, body) = module.bodies().next().unwrap();
/// let ops: Vec<_> = body.all_ops().collect();
///
/// let aliases = AliasAnalysis::new(module.symbols(), function);
/// let [first, second, loaded] = [1, 2, 3].map(|at| aliases.location(body, ops[at]).unwrap());
/// assert_eq!(aliases.alias(body, first, loaded, Iteration::Same), Alias::Must);
/// assert_eq!(aliases.alias(body, second, loaded, Iteration::Same), Alias::No);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::AliasAnalysis;

/// Tells whether other code can reach an object.
///
/// ```
/// use lapidary::analysis::Escape;
///
/// let text = "
///     define void @f(ptr %kept, ptr %holder) {
///       store ptr %kept, ptr %holder
///       ret void
///     }";
/// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
/// let (_, body) = module.bodies().next().unwrap();
///
/// let escapes = |index: usize| Escape::of(body, module.symbols(), body.params()[index]).escapes();
/// assert!(escapes(0) && !escapes(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::Escape;

/// Tells how values change in loops, and how often those run.
///
/// ```
/// use lapidary::analysis::{Evolution, EvolutionMemo, Interval, LoopGraph, Loops, Sign};
/// use lapidary::ir::DomTree;
///
/// let text = "
///     define void @f(ptr %a) {
///     entry:
///       br label %loop
///     loop:
///       %i = phi i64 [ 0, %entry ], [ %next, %loop ]
///       %cell = getelementptr i32, ptr %a, i64 %i
///       store i32 0, ptr %cell
///       %next = add nuw nsw i64 %i, 1
///       %more = icmp ult i64 %next, 100
///       br i1 %more, label %loop, label %end
///     end:
///       ret void
///     }";
/// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
/// let (_, body) = module.bodies().next().unwrap();
/// let ops: Vec<_> = body.all_ops().collect();
///
/// // In a loop pass, `LoopUnit::evolution` does this.
/// let graph = LoopGraph::new(body, Loops::new(body), &DomTree::new(body));
/// let mut memo = EvolutionMemo::default();
/// let mut evolution = Evolution::new(body, module.symbols(), &graph, &mut memo);
///
/// let cell = evolution.of(body.result(ops[1])).unwrap();
/// assert_eq!(evolution.display(cell), "{%a,+,4}<%loop>");
/// let only = graph.loops.all().next().unwrap();
/// let count = evolution.backedge_count(only).unwrap();
/// assert_eq!(evolution.as_number(count), Some(99));
/// let index = evolution.exact(body.operand(ops[1], 1), Sign::Signed).unwrap();
/// assert_eq!(evolution.bounds_in(index, only), Interval { least: 0, most: 99 });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::Evolution;

/// Lets a dialect's condition tell the range analysis about its operands.
///
/// ```
/// use lapidary::analysis::Implies;
/// use lapidary::ir::{Effects, OpInfo};
/// use lapidary::pass::{Log, Settings};
///
/// let mut toolbox = lapidary::Toolbox::standard();
/// let info = OpInfo { effects: Effects::empty(), ..OpInfo::new("my.is_zero") };
/// let is_zero = toolbox.registry.add_op(info);
/// toolbox.registry.attach(is_zero, Implies(|body, op, truth| {
///     let tested = body.operand(op, 0);
///     if truth { vec![(tested, body.cx().zero(body.ty(tested)))] } else { Vec::new() }
/// }));
///
/// let text = r#"
///     func.func @f(%x: i32, %other: i32) -> i32 {
///       %zero = "my.is_zero"(%x) : (i32) -> i1
///       cf.cond_br %zero, ^yes, ^no
///     ^yes:
///       return %x : i32
///     ^no:
///       return %other : i32
///     }"#;
/// let pipeline = toolbox.passes.parse("conditionals-implications")?;
/// let mut module = lapidary::mlir::read(text.as_bytes(), toolbox.registry.into())?;
/// pipeline.run_on(&mut module, &Settings::default(), &mut Log::default())?;
///
/// let (_, body) = module.bodies().next().unwrap();
/// let first_return = body.all_ops().nth(2).unwrap();
/// assert_eq!(body.known_number(body.operand(first_return, 0)), Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::Implies;

/// Tells which bits of a value are fixed.
///
/// ```
/// use lapidary::analysis::KnownBits;
///
/// let text = "
///     define i8 @f(i8 %x) {
///       %shifted = shl i8 %x, 4
///       %odd = or i8 %shifted, 1
///       ret i8 %odd
///     }";
/// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
/// let (_, body) = module.bodies().next().unwrap();
/// let ops: Vec<_> = body.all_ops().collect();
///
/// let bits = KnownBits::of(body, body.result(ops[1])).unwrap();
/// assert_eq!((bits.zeros.unsigned(), bits.ones.unsigned()), (0b1110, 0b0001));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::KnownBits;

/// Finds the loops of a function.
///
/// ```
/// use lapidary::analysis::Loops;
///
/// let text = "
///     define void @f(ptr %a) {
///     entry:
///       br label %loop
///     loop:
///       %i = phi i64 [ 0, %entry ], [ %next, %loop ]
///       %cell = getelementptr i32, ptr %a, i64 %i
///       store i32 0, ptr %cell
///       %next = add nuw nsw i64 %i, 1
///       %more = icmp ult i64 %next, 100
///       br i1 %more, label %loop, label %end
///     end:
///       ret void
///     }";
/// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
/// let (_, body) = module.bodies().next().unwrap();
///
/// let (loops, blocks) = (Loops::new(body), body.all_blocks());
/// let only = loops.headed_by(blocks[1]).unwrap();
/// assert_eq!((loops.blocks(only), loops.depth(only)), (&blocks[1..2], 1));
/// assert_eq!(loops.innermost(blocks[2]), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::Loops;

/// Tells which write a read sees.
///
/// ```
/// use lapidary::analysis::{AliasAnalysis, MemorySsa, MemoryState};
/// use lapidary::ir::DomTree;
///
/// let text = "
///     define i32 @f(ptr %p) {
///       %q = getelementptr i32, ptr %p, i64 1
///       store i32 1, ptr %p
///       store i32 2, ptr %q
///       %x = load i32, ptr %p
///       ret i32 %x
///     }";
/// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
/// let (function, body) = module.bodies().next().unwrap();
/// let ops: Vec<_> = body.all_ops().collect();
///
/// let aliases = AliasAnalysis::new(module.symbols(), function);
/// let memory = MemorySsa::new(body, aliases, DomTree::new(body).into());
/// let (load, place) = (ops[3], memory.aliases.location(body, ops[3]).unwrap());
/// assert_eq!(memory.before(body, load), Some(MemoryState::Write(ops[2])));
/// assert_eq!(memory.last_change(body, load, place), Some(MemoryState::Write(ops[1])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::MemorySsa;

/// Holds the numbers that a value can be.
///
/// ```
/// use lapidary::analysis::Range;
/// use lapidary::ir::{Flags, Int, IntPredicate, Opcode};
///
/// let digits = Range::new(Int::new(8, 0), Int::new(8, 9));
/// let squares = digits.binary(Opcode::MUL, Flags::NONE, digits);
/// assert_eq!(squares.to_string(), "0..=81");
/// assert_eq!(squares.compare(IntPredicate::Ult, Range::exactly(Int::new(8, 100))), Some(true));
/// ```
pub use lapidary_analysis::Range;

/// Tells which numbers each value can be.
///
/// ```
/// use lapidary::analysis::Ranges;
/// use lapidary::ir::Body;
/// use lapidary::pass::{Log, Pass, PassContext, PassResult, Settings, pass};
///
/// pass! {
///     /// Names the results that are never negative.
///     struct NameNaturals("name-naturals") {}
/// }
///
/// impl Pass for NameNaturals {
///     fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
///         let ranges = cx.analysis::<Ranges>(body);
///         let results: Vec<_> = body.all_ops().flat_map(|op| body.results(op)).collect();
///         for result in results {
///             if ranges.of(result).is_some_and(|range| range.is_non_negative()) {
///                 body.set_value_name(result, Some(cx.ir().name("natural")));
///             }
///         }
///         Ok(())
///     }
/// }
///
/// let text = "
///     define i32 @f(i32 %x) {
///       %digit = urem i32 %x, 10
///       ret i32 %digit
///     }";
/// let mut toolbox = lapidary::Toolbox::standard();
/// toolbox.passes.add(NameNaturals::default);
/// let pipeline = toolbox.passes.parse("name-naturals")?;
/// let mut module = lapidary::llvm::read(text.as_bytes(), toolbox.registry.into())?;
/// pipeline.run_on(&mut module, &Settings::default(), &mut Log::default())?;
/// let mut written = Vec::new();
/// lapidary::llvm::write(&module, &mut written)?;
/// assert!(String::from_utf8(written)?.contains("%natural = urem"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::Ranges;

/// Tells which global calls or names which.
///
/// ```
/// use lapidary::analysis::SymbolGraph;
///
/// let text = "
///     define void @caller() {
///       call void @callee()
///       ret void
///     }
///     declare void @callee()";
/// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
/// let (caller, _) = module.bodies().next().unwrap();
///
/// let order = SymbolGraph::calls(&module, |_| true).postorder([caller]);
/// let names: Vec<_> = order.iter().map(|&it| module.symbols().display_name(it)).collect();
/// assert_eq!(names, ["callee", "caller"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_analysis::SymbolGraph;

pub use lapidary_analysis::{
    Alias, BoundedOnStack, Dominators, EvolutionMemo, ExitCount, Expressions, Frontiers, Interval,
    Iteration, Liveness, Location, Loop, LoopGraph, LoopHints, MemoryState, Probabilities, Scev,
    Sign, Span,
};

pub mod affine {
    //! Which loops, which array, which subscripts.
    //!
    //! An [`Outline`] lays some code out as loops and branches, whether it is blocks or structured ops.
    //! [`Affine`] then gives its integers and addresses as [`Polynomial`]s in the counters of those
    //! loops and in what does not change, however they are spelled: shifts, `or`, casts, pointer
    //! increments and split `getelementptr`s all come to the same.
    //!
    //! Unlike scalar evolution, it answers on conditions that the caller can test before the loops run:
    //! that a number [fits](Fits) its type, and that nothing writes what an [`Invariant`] loads.

    /// Gives the integers and addresses of a loop nest as polynomials.
    ///
    /// ```
    /// use lapidary::analysis::Loops;
    /// use lapidary::analysis::affine::{Affine, Atom, Outline, Polynomial};
    /// use lapidary::ir::DomTree;
    ///
    /// let text = "
    ///     define void @f(ptr %a) {
    ///     entry:
    ///       br label %loop
    ///     loop:
    ///       %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    ///       %cell = getelementptr i32, ptr %a, i64 %i
    ///       store i32 0, ptr %cell
    ///       %next = add nuw nsw i64 %i, 1
    ///       %more = icmp ult i64 %next, 100
    ///       br i1 %more, label %loop, label %end
    ///     end:
    ///       ret void
    ///     }";
    /// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
    /// let (_, body) = module.bodies().next().unwrap();
    /// let ops: Vec<_> = body.all_ops().collect();
    ///
    /// let (symbols, loops, dominators) = (module.symbols(), Loops::new(body), DomTree::new(body));
    /// let outline = Outline::of_function(body, symbols, &loops, &dominators).unwrap();
    /// let stored = Affine::new(body, symbols, &outline, &[]).place(ops[2], true).unwrap();
    /// assert_eq!(stored.answer.offsets, [Polynomial::from(Atom::Counter(0)) * 4]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub use lapidary_analysis::affine::Affine;

    pub use lapidary_analysis::affine::{
        Atom, Condition, Counter, Fits, Goal, Invariant, Obstacle, Outline, OutlineLoop, Part,
        Piecewise, Place, Polynomial, Provided, Root, Test, Way,
    };
}

pub mod dataflow {
    //! Dataflow analysis over lattices that the client defines.
    //!
    //! | | Forward | Backward |
    //! |---|---|---|
    //! | A fact for each value | [`SparseForward`] | [`SparseBackward`] |
    //! | A state for each point | [`DenseAnalysis`] | [`DenseAnalysis`] |
    //!
    //! Each follows edges, the regions of ops with [`RegionFlow`](crate::ir::RegionFlow), and the
    //! calls of a [`Program`].

    /// Implement it to find a state at each point of a program.
    ///
    /// ```
    /// use lapidary::analysis::dataflow::{DenseAnalysis, DenseSolution, Direction, Lattice, Program};
    /// use lapidary::ir::{Body, Op, Opcode};
    ///
    /// /// Whether a store may have run.
    /// #[derive(Clone, Default, PartialEq)]
    /// struct Stored(bool);
    ///
    /// impl Lattice for Stored {
    ///     fn top() -> Self { Stored(true) }
    ///     fn join(&self, other: &Self) -> Self { Stored(self.0 || other.0) }
    /// }
    ///
    /// struct Stores;
    ///
    /// impl DenseAnalysis for Stores {
    ///     type State = Stored;
    ///     const DIRECTION: Direction = Direction::Forward;
    ///     fn boundary(&self, _: &Body) -> Stored { Stored(false) }
    ///     fn transfer(&self, body: &Body, op: Op, state: &mut Stored) {
    ///         state.0 |= body.opcode(op) == Opcode::STORE;
    ///     }
    /// }
    ///
    /// let text = "
    ///     define void @f(ptr %a) {
    ///     entry:
    ///       br label %loop
    ///     loop:
    ///       %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    ///       %cell = getelementptr i32, ptr %a, i64 %i
    ///       store i32 0, ptr %cell
    ///       %next = add nuw nsw i64 %i, 1
    ///       %more = icmp ult i64 %next, 100
    ///       br i1 %more, label %loop, label %end
    ///     end:
    ///       ret void
    ///     }";
    /// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
    /// let (_, body) = module.bodies().next().unwrap();
    /// let ops: Vec<_> = body.all_ops().collect();
    ///
    /// let program = Program::function(body);
    /// let solution = DenseSolution::new(&Stores, &program);
    /// // The first op of the loop also runs after the store.
    /// assert_eq!([0, 1].map(|at| solution.before(0, ops[at]).unwrap().0), [false, true]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub use lapidary_analysis::dataflow::DenseAnalysis;

    /// Implement it to find a fact about each value from those of its operands.
    ///
    /// ```
    /// use lapidary::analysis::dataflow::{Lattice, SparseForward, solve_forward};
    /// use lapidary::ir::{Body, Op, Value};
    ///
    /// /// Whether a value depends on a parameter.
    /// #[derive(Clone, Default, PartialEq)]
    /// struct Tainted(bool);
    ///
    /// impl Lattice for Tainted {
    ///     fn top() -> Self { Tainted(true) }
    ///     fn join(&self, other: &Self) -> Self { Tainted(self.0 || other.0) }
    /// }
    ///
    /// struct Taint;
    ///
    /// impl SparseForward for Taint {
    ///     type Fact = Tainted;
    ///     fn constant(&self, _: Value) -> Tainted { Tainted(false) }
    ///     fn transfer(&self, _: &Body, _: Op, operands: &[Tainted]) -> Tainted {
    ///         Tainted(operands.iter().any(|operand| operand.0))
    ///     }
    /// }
    ///
    /// let text = "
    ///     define void @f(ptr %a) {
    ///     entry:
    ///       br label %loop
    ///     loop:
    ///       %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    ///       %cell = getelementptr i32, ptr %a, i64 %i
    ///       store i32 0, ptr %cell
    ///       %next = add nuw nsw i64 %i, 1
    ///       %more = icmp ult i64 %next, 100
    ///       br i1 %more, label %loop, label %end
    ///     end:
    ///       ret void
    ///     }";
    /// let module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
    /// let (_, body) = module.bodies().next().unwrap();
    /// let ops: Vec<_> = body.all_ops().collect();
    ///
    /// let solution = solve_forward(body, &Taint);
    /// let [cell, next] = [1, 3].map(|at| solution.fact(body.result(ops[at])).0);
    /// assert!(cell && !next);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub use lapidary_analysis::dataflow::SparseForward;

    pub use lapidary_analysis::dataflow::{
        Crossing, DenseSolution, Direction, Lattice, Program, Solution, SparseBackward, Taken,
        solve_backward, solve_forward, solve_forward_across_calls,
    };
}
