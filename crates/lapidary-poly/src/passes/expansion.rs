//! Gives each instance of a write an element of its own, which leaves only true dependences.
//!
//! ```text
//! for i: t = A[i]; B[i] = t * t   =>   for i: t_[i] = A[i]; B[i] = t_[i] * t_[i]
//! ```
//!
//! A read chooses among the writes that can reach it, and what the array held before. The last
//! value of each element is copied to its old place. An array stays as it is if no element of it is
//! written twice, or if a write to it has a guard, since then no read knows its source in advance.

use lapidary_ir::Type;
use lapidary_isl::{Result, Set};
use lapidary_pass::{Pass, PassResult, pass};

use super::{Draft, finish, rewrite};
use crate::flow::{Side, Touch};
use crate::machine::Machine;
use crate::model::{Access, ArrayId, Node, Scop, Statement, Storage, subscripts};
use crate::{ScopContext, ScopUnit};

pass! {
    /// Gives each write of a polyhedral model its own element of a new array: maximal static expansion.
    pub struct StaticExpansion("static-expansion", "polly-mse") {
        /// The most operations that isl may spend on one region.
        budget: u64 = 1_000_000,
        /// Whether to print the model afterwards.
        print: bool = false,
    }
    const SCALARS = "Scalars expanded";
    const ARRAYS = "Arrays expanded";
}

impl Pass<ScopUnit> for StaticExpansion {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        if !Machine::of(cx, &unit.body).is_hosted {
            cx.remark(&unit.body, unit.anchor, || {
                "skipped: there is no C library to give it memory".to_owned()
            });
            return finish(unit, cx, self, self.print);
        }
        let mut guarded = Vec::new();
        rewrite(unit, cx, self.budget, |draft| {
            for array in (0..draft.scop.arrays.len()).map(ArrayId) {
                let writes = draft.scop.writes_of(array);
                if let Some(write) = writes.iter().find(|write| !write.hides) {
                    guarded.push((
                        draft.scop.statements[write.statement].source,
                        draft.name(array).to_owned(),
                    ));
                } else if !matches!(draft.scop[array].storage, Storage::Temporary) {
                    expand(draft, array, &writes)?;
                }
            }
            Ok(())
        });
        for (op, name) in guarded {
            cx.remark(&unit.body, op, || {
                format!("'{name}' is not expanded: whether it is written depends on data")
            });
        }
        finish(unit, cx, self, self.print)
    }
}

fn expand(draft: &mut Draft, array: ArrayId, writes: &[Touch]) -> Result<()> {
    let mut scop = draft.scop.clone();
    let mut overwritten = Vec::new();
    for write in writes {
        let each = writes.iter().map(|later| scop.conflicts(write, later, 0).domain());
        overwritten.extend(each.reduce(|all, it| all.union(&it)));
    }
    if overwritten.iter().try_fold(true, |all, it| Ok(all && scop.rules_out(it)?))? {
        return Ok(());
    }
    let (stem, element) = (format!("{}_expanded", scop[array].name), scop[array].element);
    let depth = |write: &Touch| draft.scop.statements[write.statement].depth();
    let cells: Vec<_> =
        writes.iter().map(|it| scop.add_temporary(&stem, element, depth(it))).collect();

    for reader in scop.readers_of(array) {
        let mut choices = vec![None; scop.statements[reader].nodes.len()];
        for (id, read) in scop.statements[reader].reads().filter(|it| it.1.array == array) {
            choices[id] = Some(choice(&scop, reader, read, writes, &cells)?);
        }
        scop.statements[reader]
            .replace_reads(|id, _| choices[id].take().map(|it| (it.clone(), it.len() - 1)))?;
        if scop.statements[reader].nodes.len() > Statement::MOST_NODES {
            return Ok(());
        }
    }
    for ((write, &cell), overwritten) in writes.iter().zip(&cells).zip(overwritten).rev() {
        let statement = &mut scop.statements[write.statement];
        let counters = (0..statement.depth()).map(|it| statement.counter(it));
        let own = Access { array: cell, subscripts: counters.collect() };
        let old = Statement {
            write: std::mem::replace(&mut statement.write, own.clone()),
            ..statement.clone()
        };
        let last = old.domain.subtract(&overwritten).coalesce();
        if scop[array].is_live_out() && !scop.rules_out(&last)? {
            let copy = copy_back(&scop, &old, own, &last)?;
            scop.statements.insert(write.statement + 1, copy);
        }
    }
    let statistic = if scop[array].is_scalar() { SCALARS } else { ARRAYS };
    draft.note(
        statistic,
        writes[0].statement,
        format!("each write to '{}' has its own element", draft.name(array)),
    );
    draft.scop = scop;
    Ok(())
}

/// The nodes that get a read's value from wherever it now is. The last gives it.
fn choice(
    scop: &Scop,
    reader: usize,
    read: &Access,
    writes: &[Touch],
    cells: &[ArrayId],
) -> Result<Vec<Node>> {
    let flow = scop.nearest(&scop.reading(reader, read), writes, Side::Before)?;
    let mut nodes = Vec::new();
    let is_initial =
        !scop[read.array].is_scalar() && !scop.rules_out(&flow.without_source.wrap())?;
    if is_initial || flow.dependences.is_empty() {
        nodes.push(Node::Read(read.clone()));
    }
    let domain = &scop.statements[reader].domain;
    for (index, &array) in cells.iter().enumerate() {
        let own = flow.dependences.iter().filter(|it| it.0 == index).map(|it| it.1.reverse());
        let Some(sources) = own.reduce(|all, it| all.union(&it)) else { continue };
        nodes.push(Node::Read(Access { array, subscripts: subscripts(&sources.coalesce())? }));
        if let value @ 1.. = nodes.len() - 1 {
            let is_source = sources.domain().gist(domain).coalesce().indicator_function();
            nodes.extend([
                Node::Index(is_source, Type::I1),
                Node::Choose([value + 1, value, value - 1]),
            ]);
        }
    }
    Ok(nodes)
}

/// The statement that copies `cell` to where `old` wrote, in the iterations of `last`.
fn copy_back(scop: &Scop, old: &Statement, cell: Access, last: &Set) -> Result<Statement> {
    let mut name = format!("{}_last", old.name);
    while scop.statement_named(&name).is_some() {
        name.push('_');
    }
    let mut copy = Statement { domain: last.set_tuple_name(&name), name, value: 0, ..old.clone() };
    let own =
        |access| copy.adopt_access(old, access).map(|it| it.expect("both have the same loops"));
    (copy.nodes, copy.write) = (vec![Node::Read(own(&cell)?)], own(&old.write)?);
    Ok(copy)
}
