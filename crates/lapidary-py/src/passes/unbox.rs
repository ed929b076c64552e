//! Passes floats between blocks as `double`, so that they stay in their registers.
//!
//! That is always right, since `py.as_float` and `py.wrap_float` carry any value there and back.

use lapidary_ir::{Body, Def, Op, Point, Symbols, Type, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashMap;

use crate::dialect::Kind;
use crate::emit::{Builder, Cursor, Emit};

pass! {
    /// Turns the block arguments that receive Python floats, and no integers, into machine floats.
    pub(super) struct UnboxFloats("py-unbox-floats") {}
    const UNBOXED = "Block arguments unboxed";
}

impl Pass for UnboxFloats {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let mut boxes: Vec<_> =
            Kind::BoxFloat.ops_in(body).into_iter().map(|op| body.result(op)).collect();
        while let Some(boxed) = boxes.pop() {
            let receiver = |slot| {
                Some(body.block_args(body.target(body.use_edge(slot)?))[body.use_index(slot)])
            };
            for arg in Vec::from_iter(body.uses(boxed).filter_map(receiver)) {
                if let Some(wrapped) = unbox(body, cx.symbols(), arg) {
                    boxes.push(wrapped);
                    cx.count(UNBOXED);
                }
            }
        }
        Ok(())
    }
}

/// Returns what stands for the argument from now on.
fn unbox(body: &mut Body, symbols: &Symbols, arg: Value) -> Option<Value> {
    let Def::Arg(block, index) = body.def(arg) else { return None };
    let (edges, index) = (body.edges_in(block).to_vec(), index as usize);
    let is_integer = |&edge| Kind::BoxInt.operands_of(body, body.edge_args(edge)[index]).is_some();
    (body.ty(arg) == Type::PTR && !edges.iter().any(is_integer)).then_some(())?;
    let uses = Vec::from_iter(body.uses(arg));
    body.set_type(arg, Type::F64);
    let mut builder =
        Builder { body, symbols, cursor: Cursor { at: Point::Start(block), origin: None } };
    let wrapped = builder.op(Kind::WrapFloat, &[arg]);
    uses.into_iter().for_each(|slot| body.set_use(slot, wrapped));
    let mut passed: FxHashMap<Op, Value> = FxHashMap::default();
    for edge in edges {
        let (branch, value) = (body.edge_op(edge), body.edge_args(edge)[index]);
        let unboxed = || Builder::before(body, symbols, branch).op(Kind::AsFloat, &[value]);
        let number = *passed.entry(branch).or_insert_with(unboxed);
        body.set_edge_arg(edge, index, number);
    }
    Some(wrapped)
}
