//! Joins stores to neighbouring places into one, with the like ops that compute their values.
//!
//! ```text
//! a[0] = b[0] + c        =>      a[0..2] = b[0..2] + <c, d>
//! a[1] = b[1] + d
//! ```
//!
//! The vector code stands where the last of the stores did, so nothing in between may touch what
//! they write or write what is loaded. It is made only if it takes fewer instructions.

use lapidary_analysis::{AliasAnalysis, Iteration, Location};
use lapidary_ir::{
    Block, Body, Effects, Flags, Name, NewOp, Op, Opcode, Spelling, Symbols, Traits, Type, Value,
    VectorShape,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cost::{parts, scalar_cost, vector_cost};
use crate::edit::lanes::{self, lane_bits, vector_type};
use crate::loops::Expander;

pass! {
    /// Joins like ops on neighbouring memory into vector ops.
    pub struct SlpVectorizer("slp-vectorizer") {}
    const JOINED = "Groups of stores vectorized";
}

/// How many ops deep the values are followed, and how many bundles are made for one group.
const MAX_DEPTH: u32 = 10;
const MAX_BUNDLES: usize = 48;

/// How many ops an access may be moved past.
const MAX_DISTANCE: usize = 160;

/// One value for each lane.
type Bundle = SmallVec<[Value; 8]>;

impl Pass for SlpVectorizer {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let registers = super::registers(cx.target(), cx.symbols(), cx.function());
        let Some(registers) = registers.filter(|_| body.spelling() == Spelling::Llvm) else {
            return Ok(());
        };
        let aliases = AliasAnalysis::new(cx.symbols(), cx.function());
        for block in body.all_blocks() {
            for (bits, row) in rows_of_stores(body, &aliases, block) {
                let mut rest = &row[..];
                while rest.len() > 1 {
                    let most = rest
                        .len()
                        .min((registers.bits / bits) as usize)
                        .checked_ilog2()
                        .unwrap_or(0);
                    let mut sizes = (1..=most)
                        .rev()
                        .map(|log| 1 << log)
                        .filter(|&size| size as u32 * bits >= 64);
                    let joined = sizes
                        .find(|&size| join(body, &aliases, registers, &rest[..size]).is_some());
                    cx.add(JOINED, joined.map_or(0, |_| 1));
                    rest = &rest[joined.unwrap_or(1)..];
                }
            }
        }
        Ok(())
    }
}

/// The runs of plain stores of one type to neighbouring places, lowest first, with the type's bits.
fn rows_of_stores(body: &Body, aliases: &AliasAnalysis<'_>, block: Block) -> Vec<(u32, Vec<Op>)> {
    let mut groups: FxHashMap<(Value, Type), usize> = FxHashMap::default();
    let mut stores: Vec<(usize, i64, u32, Op)> = Vec::new();
    for op in body.ops(block).filter(|&op| body.opcode(op) == Opcode::STORE) {
        let ty = body.ty(body.operand(op, 0));
        if let Some((place, bits)) = aliases.location(body, op).zip(lane_bits(body.cx(), ty)) {
            let fresh = groups.len();
            stores.push((*groups.entry((place.base, ty)).or_insert(fresh), place.start, bits, op));
        }
    }
    stores.sort_by_key(|&(group, start, ..)| (group, start));
    let rows = stores.chunk_by(|a, b| a.0 == b.0 && a.1.checked_add((a.2 / 8).into()) == Some(b.1));
    rows.filter(|row| row.len() > 1)
        .map(|row| (row[0].2, row.iter().map(|store| store.3).collect()))
        .collect()
}

enum Node {
    /// The values are put into lanes one by one.
    Gather(Bundle),
    /// Loads from neighbouring places.
    Load(Op),
    /// Ops like this one, with what all of them promise, on the nodes at these places.
    Compute(Op, Flags, SmallVec<[usize; 3]>),
}

struct Tree<'a> {
    aliases: &'a AliasAnalysis<'a>,
    registers: VectorShape,
    stores: &'a [Op],
    last: Op,
    /// Operands come before their users.
    nodes: Vec<Node>,
    known: FxHashMap<Bundle, usize>,
    /// The instructions that are saved, less those that are added.
    gain: i32,
}

fn join(
    body: &mut Body,
    aliases: &AliasAnalysis<'_>,
    registers: VectorShape,
    stores: &[Op],
) -> Option<()> {
    let last = *stores.iter().max_by_key(|&&store| body.order(store))?;
    let (nodes, known) = Default::default();
    let mut tree =
        Tree { aliases, registers, stores, last, nodes, known, gain: stores.len() as i32 - 1 };
    stores.iter().all(|&store| tree.can_move(body, store)).then_some(())?;
    let root =
        tree.add(body, stores.iter().map(|&store| body.operand(store, 0)).collect(), 0, true);
    (tree.gain > 0).then_some(())?;

    let (at, lanes) = (Expander::before(last), stores.len() as u32);
    let access = |body: &mut Body, like: Op, ty, operands: &[Value]| {
        let align = body.flags(like).align().unwrap_or(1);
        at.build(
            body,
            NewOp::new(body.opcode(like), ty, operands).flags(Flags::NONE.with_align(align)),
        )
    };
    let mut vectors: Vec<Value> = Vec::new();
    for node in &tree.nodes {
        vectors.push(match *node {
            Node::Gather(ref values) if values.iter().all(|&it| it == values[0]) => {
                lanes::splat(body, &at, values[0], lanes)
            }
            Node::Gather(ref values) => lanes::gather(body, &at, values),
            Node::Load(first) => access(
                body,
                first,
                vector_type(body.cx(), body.result_type(first), lanes),
                &[body.operand(first, 0)],
            ),
            Node::Compute(like, flags, ref operands) => {
                let operands: Bundle = operands.iter().map(|&place| vectors[place]).collect();
                let ty = vector_type(body.cx(), body.result_type(like), lanes);
                at.build(body, NewOp::new(body.opcode(like), ty, &operands).flags(flags))
            }
        });
    }
    access(body, stores[0], Type::VOID, &[vectors[root], body.operand(stores[0], 1)]);
    stores.iter().for_each(|&store| body.erase(store));
    Some(())
}

impl Tree<'_> {
    /// Whether a load or store can be made where the last store is.
    fn can_move(&self, body: &Body, access: Op) -> bool {
        let (symbols, is_store): (&Symbols, _) =
            (self.aliases.symbols(), body.opcode(access) == Opcode::STORE);
        let Some(place) = self.aliases.location(body, access) else { return false };
        let barred = if is_store { Effects::READ | Effects::WRITE } else { Effects::WRITE };
        let lets_pass = |op| {
            let effects = body.effects(symbols, op);
            let touches =
                || self.aliases.effects_on(body, op, place, Iteration::Same).intersects(barred);
            self.stores.contains(&op)
                || effects.always_continues() && !(effects.intersects(barred) && touches())
        };
        let mut between = std::iter::successors(Some(access), |&op| body.next_op(op))
            .take_while(|&op| op != self.last)
            .skip(1);
        !body.cx().has_attr(body.notes(access), Name::NONTEMPORAL)
            && between.by_ref().take(MAX_DISTANCE).all(lets_pass)
            && between.next().is_none()
    }

    /// Adds the node for some values and returns its place. `frees` says whether their users go.
    fn add(&mut self, body: &Body, values: Bundle, depth: u32, frees: bool) -> usize {
        if let Some(&known) = self.known.get(&values) {
            return known;
        }
        let ops = self
            .like_ops(body, &values)
            .filter(|_| depth < MAX_DEPTH && self.nodes.len() < MAX_BUNDLES);
        let node = ops.and_then(|ops| self.widen(body, &ops, depth, frees)).unwrap_or_else(|| {
            let is_splat = values.iter().all(|&value| value == values[0]);
            let variables = values.iter().filter(|value| !value.is_const()).count() as i32;
            self.gain -= match variables {
                0 => (!values.iter().all(|&value| body.cx().is_zero(value))).into(),
                _ if is_splat => 1 + i32::from(body.cx().float_kind(body.ty(values[0])).is_none()),
                _ if body.cx().float_kind(body.ty(values[0])).is_some() => variables - 1,
                _ => 2 * variables - 1,
            };
            Node::Gather(values.clone())
        });
        self.nodes.push(node);
        self.known.insert(values, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    /// The ops that give the values, if they are distinct, of one kind and in the stores' block.
    fn like_ops(&self, body: &Body, values: &[Value]) -> Option<SmallVec<[Op; 8]>> {
        let ops: SmallVec<[Op; 8]> =
            values.iter().map(|&value| body.defining_op(value)).collect::<Option<_>>()?;
        let kind = |op| {
            let detail = if body.opcode(op) == Opcode::LOAD {
                Flags::NONE
            } else {
                body.flags(op).without(Flags::PROMISES)
            };
            (
                body.opcode(op),
                detail,
                body.block_of(op),
                body.operands(op).first().map(|&it| body.ty(it)),
            )
        };
        let is_like =
            |(lane, &op): (usize, &Op)| kind(op) == kind(ops[0]) && !ops[..lane].contains(&op);
        (body.block_of(ops[0]) == body.block_of(self.last) && ops.iter().enumerate().all(is_like))
            .then_some(ops)
    }

    fn widen(&mut self, body: &Body, ops: &[Op], depth: u32, frees: bool) -> Option<Node> {
        let (first, lanes) = (ops[0], ops.len() as u32);
        let goes = |op: &Op| frees && body.has_one_use(body.result(*op));
        let saved: u32 = ops.iter().filter(|op| goes(op)).map(|&op| scalar_cost(body, op)).sum();
        if body.opcode(first) == Opcode::LOAD {
            let bits = lane_bits(body.cx(), body.result_type(first))?;
            let start = self.aliases.location(body, first)?;
            let follows = |(lane, &op): (i64, &Op)| {
                let is_next = |it: Location| {
                    it.base == start.base
                        && start.start.checked_add(lane * i64::from(bits / 8)) == Some(it.start)
                };
                self.aliases.location(body, op).is_some_and(is_next) && self.can_move(body, op)
            };
            (0..).zip(ops).all(follows).then_some(())?;
            self.gain += saved as i32 - parts(self.registers, bits, lanes) as i32;
            return Some(Node::Load(first));
        }
        (body.has_traits(first, Traits::LANEWISE)
            && body.operands(first).iter().all(|&operand| lanes::has_vectors(body, operand)))
        .then_some(())?;
        let mut columns: SmallVec<[Bundle; 3]> = (0..body.operands(first).len())
            .map(|index| ops.iter().map(|&op| body.operand(op, index)).collect())
            .collect();
        if let [left, right, ..] = &mut columns[..]
            && body.has_traits(first, Traits::COMMUTATIVE)
        {
            let source = |value| {
                (
                    body.opcode_of(value),
                    body.operands_of(value, Opcode::LOAD)
                        .map(|[it]| body.offset_from_base(it).base),
                )
            };
            for lane in 1..ops.len() {
                if source(left[lane]) != source(left[0]) && source(right[lane]) == source(left[0]) {
                    std::mem::swap(&mut left[lane], &mut right[lane]);
                }
            }
        }
        self.gain += saved as i32 - vector_cost(body, first, self.registers, lanes) as i32;
        let flags =
            ops.iter().fold(body.flags(first), |flags, &op| flags.common_promises(body.flags(op)));
        let operands = columns
            .into_iter()
            .map(|column| self.add(body, column, depth + 1, ops.iter().all(goes)));
        Some(Node::Compute(first, flags, operands.collect()))
    }
}
