//! Terminators, and the ops that have regions.

use super::{MALFORMED, Subject, Verdict, require};
use crate::dialects::{AffineFor, AffineParallel, AppliedMap, MemRefAccess, ScfFor, ScfParallel};
use crate::{Name, Op, Opcode, Type, TypeData, Value};

const WRONG_ARGS: &str = "has a region whose arguments are not the ones that it passes";

impl Subject<'_> {
    pub(super) fn terminator(&self) -> Verdict {
        use Opcode as O;
        let (body, op, edges) = (self.body, self.op, self.body.edges(self.op).len());
        let parents: &[Opcode] = match self.opcode {
            O::UNREACHABLE => return require(self.operands.is_empty(), MALFORMED),
            O::JUMP => return require(self.operands.is_empty() && edges == 1, MALFORMED),
            O::BR => {
                return require(
                    self.operands == [Type::I1] && edges == 2,
                    "needs an 'i1' and two successors",
                );
            }
            O::SWITCH => {
                let &ty = self
                    .operands
                    .first()
                    .filter(|_| self.operands.len() == edges)
                    .ok_or(MALFORMED)?;
                let is_case = |&case: &Value| case.is_const() && body.ty(case) == ty;
                let is_integer = ty != Type::INDEX && self.cx.int_width(ty).is_some();
                return require(
                    is_integer && body.operands(op)[1..].iter().all(is_case),
                    "needs an integer, and cases of its type",
                );
            }
            O::RET if body.parent_op(op).is_none() => return Ok(()),
            O::RET => &[O::NESTED_FUNC],
            O::SCF_YIELD => {
                &[O::SCF_FOR, O::SCF_IF, O::SCF_WHILE, O::SCF_EXECUTE_REGION, O::SCF_INDEX_SWITCH]
            }
            O::AFFINE_YIELD => &[O::AFFINE_FOR, O::AFFINE_IF, O::AFFINE_PARALLEL],
            O::SCF_CONDITION => &[O::SCF_WHILE],
            O::SCF_REDUCE => &[O::SCF_PARALLEL],
            O::SCF_REDUCE_RETURN => &[O::SCF_REDUCE],
            O::SCF_IN_PARALLEL => &[O::SCF_FORALL],
            O::MEMREF_ALLOCA_SCOPE_RETURN => &[O::MEMREF_ALLOCA_SCOPE],
            _ => &[O::MEMREF_GENERIC_ATOMIC_RMW],
        };
        let parent = body.parent_op(op).map(|parent| body.opcode(parent));
        let is_at_home =
            |parent| parents.contains(&parent) || !crate::dialects::is_standard(parent);
        require(parent.is_some_and(is_at_home), "cannot end a region of this op")?;
        match self.opcode {
            O::SCF_REDUCE => {
                self.has_regions(self.operands.len())?;
                let mut types = self.operands.iter().enumerate();
                types.try_for_each(|(index, &ty)| {
                    self.region(index, &[ty, ty], O::SCF_REDUCE_RETURN, &[ty])
                })
            }
            O::SCF_IN_PARALLEL => self.holds_one_block(),
            _ => Ok(()),
        }
    }

    fn has_regions(&self, count: usize) -> Verdict {
        require(self.body.regions(self.op).len() == count, MALFORMED)
    }

    fn holds_one_block(&self) -> Verdict {
        self.has_regions(1)?;
        self.only_block(0, &[])
            .and_then(|_| require(self.operands.is_empty() && self.results.is_empty(), MALFORMED))
    }

    /// The last op of a region that must have one block, with these arguments.
    fn only_block(&self, index: usize, args: &[Type]) -> Result<Option<Op>, &'static str> {
        let block = self
            .body
            .region_entry(self.op, index)
            .filter(|&block| self.body.next_block(block).is_none());
        let block = block.ok_or("needs one block in each region")?;
        require(self.are(self.body.block_args(block), args), WRONG_ARGS)
            .map(|()| self.body.last_op(block))
    }

    fn region(&self, index: usize, args: &[Type], end: Opcode, yielded: &[Type]) -> Verdict {
        let last = self.only_block(index, args)?.filter(|&last| self.body.opcode(last) == end);
        let last = last.ok_or("has a region that ends in the wrong terminator")?;
        require(
            self.are(self.body.operands(last), yielded),
            "has a region that yields other types than it must",
        )
    }

    /// The region of a loop that carries its results, and counts in values of these types.
    fn loop_body(&self, counters: &[Type], inits: &[Value], end: Opcode) -> Verdict {
        self.has_regions(1)?;
        require(self.are(inits, self.results), "needs a first value for each result")?;
        let args: smallvec::SmallVec<[Type; 8]> =
            counters.iter().chain(self.results).copied().collect();
        self.region(0, &args, end, if end == Opcode::SCF_IN_PARALLEL { &[] } else { self.results })
    }

    fn branches(&self, end: Opcode) -> Verdict {
        self.has_regions(2)?;
        self.region(0, &[], end, self.results)?;
        match self.body.region_entry(self.op, 1) {
            Some(_) => self.region(1, &[], end, self.results),
            None => require(self.results.is_empty(), "needs an 'else' to have results"),
        }
    }

    pub(super) fn structured(&self) -> Verdict {
        let (body, cx, op, operands, results) =
            (self.body, self.cx, self.op, self.operands, self.results);
        match self.opcode {
            Opcode::MODULE => self.holds_one_block(),
            Opcode::NESTED_FUNC => self.has_regions(1),
            Opcode::SCF_FOR => {
                let (view, ty) = (ScfFor::of(body, op).ok_or(MALFORMED)?, operands[0]);
                let counts = matches!(cx.type_data(ty), TypeData::Int(_) | TypeData::Index);
                require(
                    counts && operands[..3] == [ty; 3],
                    "needs bounds and a step of one integer type",
                )?;
                self.loop_body(&[ty], view.inits, Opcode::SCF_YIELD)
            }
            Opcode::AFFINE_FOR => {
                let view = AffineFor::of(body, op).ok_or(MALFORMED)?;
                require(view.step > 0, "needs a positive step")?;
                self.bound(view.lower).and(self.bound(view.upper))?;
                self.loop_body(&[Type::INDEX], view.inits, Opcode::AFFINE_YIELD)
            }
            Opcode::SCF_IF => require(operands == [Type::I1], "needs a condition of 'i1'")
                .and(self.branches(Opcode::SCF_YIELD)),
            Opcode::AFFINE_IF => {
                self.are_indices(AppliedMap::of(body, op).ok_or(MALFORMED)?.operands)?;
                self.branches(Opcode::AFFINE_YIELD)
            }
            Opcode::SCF_WHILE => {
                self.has_regions(2)?;
                self.region(0, operands, Opcode::SCF_CONDITION, &[&[Type::I1], results].concat())?;
                self.region(1, results, Opcode::SCF_YIELD, operands)
            }
            Opcode::SCF_INDEX_SWITCH => {
                let mut cases = cx.as_ints(self.property(Name::CASES)?).ok_or(MALFORMED)?.to_vec();
                cases.sort_unstable();
                require(
                    cases.windows(2).all(|pair| pair[0] != pair[1]),
                    "has the same case twice",
                )?;
                require(operands == [Type::INDEX], "needs an index to choose by")?;
                self.has_regions(cases.len() + 1)?;
                (0..=cases.len())
                    .try_for_each(|index| self.region(index, &[], Opcode::SCF_YIELD, results))
            }
            Opcode::SCF_EXECUTE_REGION => {
                self.has_regions(1)?;
                let entry =
                    body.region_entry(op, 0).filter(|_| operands.is_empty()).ok_or(MALFORMED)?;
                require(body.block_args(entry).is_empty(), WRONG_ARGS)?;
                let mut ends =
                    body.blocks(body.regions(op)[0]).filter_map(|block| body.last_op(block));
                let fits = |end| {
                    body.opcode(end) != Opcode::SCF_YIELD || self.are(body.operands(end), results)
                };
                require(ends.all(fits), "has a region that yields other types than it must")
            }
            Opcode::SCF_PARALLEL | Opcode::SCF_FORALL => {
                self.parallel(&ScfParallel::of(body, op).ok_or(MALFORMED)?)
            }
            Opcode::AFFINE_PARALLEL => {
                let view = AffineParallel::of(body, op).ok_or(MALFORMED)?;
                let has_bounds = view
                    .lower_groups
                    .iter()
                    .chain(&view.upper_groups)
                    .all(|group| !group.is_empty());
                require(has_bounds && view.reductions.len() == results.len(), MALFORMED)?;
                self.has_regions(1).and(self.are_indices(body.operands(op)))?;
                let mut reductions = view.reductions.iter().zip(results);
                reductions.try_for_each(|(&reduction, &ty)| self.combines(reduction, ty))?;
                self.region(0, &vec![Type::INDEX; view.steps.len()], Opcode::AFFINE_YIELD, results)
            }
            Opcode::MEMREF_GENERIC_ATOMIC_RMW => {
                let element = self.access(MemRefAccess::of(body, op).ok_or(MALFORMED)?)?;
                require(results == [element], MALFORMED).and(self.has_regions(1))?;
                self.region(0, results, Opcode::MEMREF_ATOMIC_YIELD, results)
            }
            _ => {
                require(operands.is_empty(), MALFORMED).and(self.has_regions(1))?;
                self.region(0, &[], Opcode::MEMREF_ALLOCA_SCOPE_RETURN, results)
            }
        }
    }

    fn parallel(&self, view: &ScfParallel<'_>) -> Verdict {
        let counters = vec![Type::INDEX; view.lower.len()];
        let lists = [&view.lower, &view.upper, &view.steps];
        require(
            lists.iter().all(|list| self.are(list, &counters)),
            "needs an index for each bound and step",
        )?;
        if self.opcode == Opcode::SCF_FORALL {
            return self.loop_body(&counters, view.inits, Opcode::SCF_IN_PARALLEL);
        }
        require(!counters.is_empty() && self.are(view.inits, self.results), MALFORMED)
            .and(self.has_regions(1))?;
        self.region(0, &counters, Opcode::SCF_REDUCE, self.results)
    }
}
