//! The standard passes, as types.
//!
//! [`Toolbox::standard`](crate::Toolbox::standard) knows them all by name, for pipelines in text. To
//! build one in code, start from a pass's default and set its options:
//!
//! ```
//! use lapidary::pass::{EachFunction, Log, Pipeline, Settings};
//! use lapidary::transforms::memory::Mem2Reg;
//! use lapidary::transforms::scalar::Canonicalize;
//!
//! let mut canonicalize = Canonicalize::default();
//! canonicalize.max_iterations = 2;
//! let mut each = EachFunction::default();
//! each.pipeline.push(Mem2Reg::default())?;
//! each.pipeline.push(canonicalize)?;
//! let mut pipeline = Pipeline::default();
//! pipeline.push(each)?;
//!
//! let text = "
//!     define i32 @f(i32 %x) {
//!       %slot = alloca i32
//!       store i32 %x, ptr %slot
//!       %y = load i32, ptr %slot
//!       %z = add i32 %y, 0
//!       ret i32 %z
//!     }";
//! let mut module = lapidary::llvm::read(text.as_bytes(), lapidary::Toolbox::standard().registry.into())?;
//! pipeline.run_on(&mut module, &Settings::default(), &mut Log::default())?;
//! assert_eq!(module.bodies().next().unwrap().1.op_count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// Passes that look at more than one function.
pub mod ipo {
    pub use lapidary_transforms::ipo::{
        AlwaysInline, FoldGlobals, FunctionAttrs, GlobalDce, GlobalPart, GlobalSroa, InferAttrs,
        Inliner, IpSccp, ReleaseAnnexes, ScalarizeArguments, SplitsGlobals,
    };
}

/// Passes on loops, and the unit on which to write your own.
pub mod loops {
    /// The loop that a pass inside `loop(...)` runs on.
    ///
    /// ```
    /// use lapidary::pass::{Log, Pass, PassResult, Settings, pass};
    /// use lapidary::transforms::loops::{LoopContext, LoopUnit};
    ///
    /// pass! {
    ///     /// Asks for loops of at most 100 iterations to be unrolled.
    ///     struct MarkShort("mark-short") {}
    /// }
    ///
    /// impl Pass<LoopUnit> for MarkShort {
    ///     fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
    ///         let Some(shape) = unit.shape() else { return Ok(()) };
    ///         let most = unit.evolution(cx.symbols()).max_backedge_count(shape.id);
    ///         if most.is_some_and(|most| most < 100) {
    ///             let hints = unit.hints(&shape).edited(cx.ir(), &[], &[("unroll.full", None)]);
    ///             unit.set_hints(unit.body.edge_op(shape.back), hints);
    ///         }
    ///         Ok(())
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
    /// let mut toolbox = lapidary::Toolbox::standard();
    /// toolbox.passes.add(MarkShort::default);
    /// let pipeline = toolbox.passes.parse("loop(mark-short,loop-unroll)")?;
    /// let mut module = lapidary::llvm::read(text.as_bytes(), toolbox.registry.into())?;
    /// pipeline.run_on(&mut module, &Settings::default(), &mut Log::default())?;
    /// let mut written = Vec::new();
    /// lapidary::llvm::write(&module, &mut written)?;
    /// assert_eq!(String::from_utf8(written)?.matches("store i32 0").count(), 100);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub use lapidary_transforms::loops::LoopUnit;

    pub use lapidary_transforms::loops::{
        EachLoop, Expander, IndVars, LOOPS_CANONICAL, Licm, LoopContext, LoopCopy, LoopDeletion,
        LoopIdiom, LoopLoadElim, LoopRotate, LoopShape, LoopSimplify, LoopUnroll, LoopUnrollFull,
        LoopUnswitch,
    };
}

/// Lowering of MLIR's dialects: affine to scf, scf to cf, and all of them to LLVM IR.
pub mod lower {
    pub use lapidary_transforms::lower::{ConvertScfToCf, ConvertToLlvm, LowerAffine};
}

/// Passes that move values out of memory, and that remove reads, writes, copies and allocations.
pub mod memory {
    pub use lapidary_transforms::memory::{
        Dse, GlobalLoadStoreElimination, Gvn, HeapToStack, LoadForwarding, Mem2Reg, MemcpyOpt, Sroa,
    };
}

/// Passes on values and branches.
pub mod scalar {
    pub use lapidary_transforms::scalar::{
        Adce, Canonicalize, Compact, Dce, EarlyCse, Implications, InstCombine, JumpThreading,
        LowerExpect, Reassociate, Sccp, SimplifyCfg, SwitchToTable, TailCallElim,
    };
}

/// Passes that move ops down, toward their users.
pub mod sink {
    pub use lapidary_transforms::sink::{ControlFlowSink, SinkOperandDefs, control_flow_sink};
}

/// Vector code: from the iterations of a loop, and from like ops in straight-line code.
pub mod vectorize {
    pub use lapidary_transforms::vectorize::{LoopVectorize, SlpVectorizer};
}
