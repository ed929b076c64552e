//! Makes a body agree with the new signatures: its own, and those of what it calls.

use lapidary_ir::{
    Body, CallProps, Flags, Name, NewOp, Op, Opcode, Point, Props, PropsData, Symbols, Type, Value,
};

use super::plan::{Fate, Piece, Plan};

/// The attachments of a call that do not speak of its result.
const NOTES_ON_CALL: [Name; 6] =
    [Name::PROF, Name::LOOP, Name::ACCESS_GROUP, Name::ALIAS_SCOPE, Name::NOALIAS, Name::ASSIGN_ID];

struct Rewriter<'a> {
    body: &'a mut Body,
    symbols: &'a Symbols,
    /// Ops that lost a use. They go if that was their last, so that the next round sees it.
    suspects: Vec<Op>,
}

pub(super) fn function<'a>(
    body: &mut Body,
    symbols: &Symbols,
    own: Option<&Plan>,
    calls: impl Iterator<Item = (Op, &'a Plan)>,
) {
    let (old_params, mut rewriter) =
        (body.params().to_vec(), Rewriter { body, symbols, suspects: Vec::new() });
    if let Some(plan) = own {
        old_params.iter().zip(&plan.params).for_each(|(&old, fate)| rewriter.parameter(old, fate));
        rewriter.returns(plan);
    }
    calls.for_each(|(call, plan)| rewriter.call(call, plan));
    rewriter.erase_dead();
    if let Some(entry) = body.entry_of(Body::ROOT).filter(|_| own.is_some()) {
        let mut positions = 0..;
        body.remove_block_args(entry, |_| positions.next() < Some(old_params.len()));
    }
}

impl Rewriter<'_> {
    fn suspect(&mut self, value: Value) {
        self.suspects.extend(self.body.defining_op(value));
    }

    fn erase_dead(&mut self) {
        while let Some(op) = self.suspects.pop() {
            if self.body.is_live(op) && self.body.is_dead(self.symbols, op) {
                let body = &*self.body;
                self.suspects.extend(body.inputs(op).filter_map(|input| body.defining_op(input)));
                self.body.erase_unused(op);
            }
        }
    }

    fn path(&self, path: &[u32]) -> Props {
        self.symbols.cx().props(PropsData::Path(path.into()))
    }

    /// Appends the parameters that take the place of `old`, and moves its uses to them.
    fn parameter(&mut self, old: Value, fate: &Fate) {
        let Some(entry) = self.body.entry_of(Body::ROOT) else { return };
        let (cx, name) = (self.symbols.cx(), self.body.value_name(old));
        let new: Vec<_> =
            fate.types().iter().map(|&ty| self.body.add_block_arg(entry, ty)).collect();
        for (index, &param) in new.iter().enumerate() {
            let numbered =
                |name| cx.name([cx.bytes(name), format!(".{index}").as_bytes()].concat());
            self.body
                .set_value_name(param, if fate.is_split() { name.map(numbered) } else { name });
            self.body.set_arg_info(param, self.body.arg_info(old));
        }
        match fate {
            Fate::Kept(_) => self.body.replace_all_uses(old, new[0]),
            Fate::Dropped => {}
            Fate::Members(_) => self.use_members(old, &new),
            Fate::Loaded(pieces) => {
                for (piece, &param) in pieces.iter().zip(&new) {
                    for &load in &piece.loads {
                        self.suspect(self.body.operand(load, 0));
                        self.body.replace_op(load, param);
                    }
                }
            }
        }
    }

    fn use_members(&mut self, whole: Value, members: &[Value]) {
        let (cx, ty) = (self.symbols.cx(), self.body.ty(whole));
        let extracts =
            self.body.users(whole).filter(|&it| self.body.opcode(it) == Opcode::EXTRACTVALUE);
        for extract in extracts.collect::<Vec<_>>() {
            match *cx.props_path(self.body.props(extract)) {
                [] => {}
                [index] => self.body.replace_op(extract, members[index as usize]),
                [index, ref rest @ ..] => {
                    self.body.set_operand(extract, 0, members[index as usize]);
                    self.body.set_props(extract, self.path(rest));
                }
            }
        }
        let first = self.body.entry_of(Body::ROOT).and_then(|entry| self.body.first_op(entry));
        let Some(first) = first.filter(|_| !self.body.is_unused(whole)) else { return };
        let mut rebuilt = if members.is_empty() { cx.zero(ty) } else { cx.poison(ty) };
        for (index, &member) in (0..).zip(members) {
            let operands = [rebuilt, member];
            let insert = NewOp::new(Opcode::INSERTVALUE, ty, &operands).props(self.path(&[index]));
            rebuilt = self.body.insert_value(Point::Before(first), insert);
        }
        self.body.replace_all_uses(whole, rebuilt);
    }

    fn returns(&mut self, plan: &Plan) {
        let ends = self.body.blocks(Body::ROOT).filter_map(|block| self.body.last_op(block));
        for ret in ends.filter(|&op| self.body.opcode(op) == Opcode::RET).collect::<Vec<_>>() {
            let old = self.body.operands(ret).to_vec();
            let kept = old.iter().zip(&plan.is_result_dropped).filter(|it| !it.1).map(|it| *it.0);
            self.body.set_operands(ret, &kept.collect::<Vec<_>>());
            old.into_iter().for_each(|value| self.suspect(value));
        }
    }

    fn call(&mut self, call: Op, plan: &Plan) {
        let (cx, old) = (self.symbols.cx(), self.body.operands(call).to_vec());
        let Some(props) = cx.call_props(self.body.props(call)) else { return };
        let mut operands = vec![old[0]];
        for (&arg, fate) in old[1..].iter().zip(&plan.params) {
            match fate {
                Fate::Kept(_) => operands.push(arg),
                Fate::Dropped => {}
                Fate::Members(types) => operands.extend(
                    (0..).zip(types).map(|(index, &ty)| self.extract(call, arg, index, ty)),
                ),
                Fate::Loaded(pieces) => {
                    operands.extend(pieces.iter().map(|piece| self.load(call, arg, piece)));
                }
            }
            self.suspect(arg);
        }
        self.body.set_operands(call, &operands);
        let (signature, attrs) = (plan.signature, plan.attrs(cx, &props.attrs));
        let props = CallProps { signature, attrs, ..props.clone() };
        self.body.set_props(call, cx.props(PropsData::Call(props)));
        if plan.drops_result() {
            let results = self.body.results(call).zip(&plan.is_result_dropped);
            let dropped: Vec<Value> = results.filter(|it| *it.1).map(|it| it.0).collect();
            self.body.remove_results(call, |result| dropped.contains(&result));
            self.body.set_flags(call, self.body.flags(call).without(Flags::PROMISES));
            if self.body.spelling() == lapidary_ir::Spelling::Llvm {
                let notes =
                    cx.retain_attrs(self.body.notes(call), |it| NOTES_ON_CALL.contains(&it.key));
                self.body.set_notes(call, notes);
            }
        }
    }

    fn extract(&mut self, call: Op, whole: Value, index: u32, ty: Type) -> Value {
        let operands = [whole];
        let new = NewOp::new(Opcode::EXTRACTVALUE, ty, &operands).props(self.path(&[index]));
        let extract = self.body.insert(Point::Before(call), new.located_like(self.body, call));
        self.suspects.push(extract);
        self.body.fold(self.symbols, extract).unwrap_or(self.body.result(extract))
    }

    fn load(&mut self, call: Op, mut address: Value, piece: &Piece) -> Value {
        let (cx, at) = (self.symbols.cx(), Point::Before(call));
        if piece.offset != 0 {
            let operands = [address, cx.uint(Type::I64, piece.offset.unsigned_abs())];
            let step = NewOp::new(Opcode::GEP, self.body.ty(address), &operands);
            let step = step.props(cx.byte_gep_props()).flags(Flags::INBOUNDS);
            address = self.body.insert_or_fold(at, step.located_like(self.body, call));
        }
        let operands = [address];
        let load = NewOp::new(Opcode::LOAD, piece.ty, &operands);
        let load = load.flags(Flags::NONE.with_align(piece.align)).located_like(self.body, call);
        self.body.insert_value(at, load)
    }
}
