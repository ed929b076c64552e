//! Lowers loops of blocks to hardware loops, and addresses to address generators.
//!
//! The kernel is built anew from its outline, without its integers. Each value gets a stack slot,
//! and the standard `mem2reg` then works out what the hardware loops must carry.

mod bounds;
mod builder;
mod survey;

use std::collections::HashSet;
use std::ops::Range;

use lapidary::analysis::Loops;
use lapidary::analysis::affine::{Atom, Goal, Obstacle, Outline, Test};
use lapidary::ir::{
    Accesses, Body, Diagnostic, DomTree, Intrinsic, NewOp, Op, Opcode, Symbols, Type, Value,
};
use lapidary::pass::{Pass, PassContext, PassError, PassResult, Role, pass};

use self::bounds::Launches;
use self::builder::{Builder, Slot};
use self::survey::{Answer, Survey};
use crate::dialect::Accel;
use crate::machine::{KERNELS, LOWERED, UNLOWERED, is_data};

pass! {
    /// Lowers loops and accesses to the accelerator's own ops.
    pub struct Lower("accel-lower")
        requires [KERNELS, UNLOWERED] establishes [LOWERED] destroys [UNLOWERED] {}
    const LOOPS = "Hardware loops";
}

impl Pass for Lower {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let (old, symbols) = (&*body, cx.symbols());
        let error = |obstacle: Obstacle| Diagnostic::at(old, obstacle.op, obstacle.reason);
        let (loops, dominators) = (cx.analysis::<Loops>(old), cx.analysis::<DomTree>(old));
        let outline = Outline::of_function(old, symbols, &loops, &dominators).map_err(error)?;
        if let Some(bulk) = outline.loops.iter().find(|it| old.edges(it.op).is_empty()) {
            let reason = "the machine cannot copy or fill a block of memory; write a loop";
            return Err(Diagnostic::at(old, bulk.op, reason).into());
        }
        let survey = Survey::new(old, symbols, &outline).map_err(error)?;
        let (new, obstacles) = (Builder::new(old), Vec::new());
        let mut lowering = Lowering { old, symbols, outline: &outline, survey, new, obstacles };
        lowering.parts(0..outline.parts.len(), None, &Launches::default());
        let Lowering { new, mut obstacles, .. } = lowering;
        let mut blamed = HashSet::new();
        obstacles.retain(|obstacle| blamed.insert(obstacle.op));
        PassError::unless_empty(obstacles.into_iter().map(error).collect())?;
        cx.add(LOOPS, outline.loops.len());
        let returned = outline.ways.iter().rfind(|way| old.opcode(way.op) == Opcode::RET);
        *body = new.finish(returned.and_then(|way| way.values.first()).map(|&it| old.ty(it)));
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

struct Lowering<'a> {
    old: &'a Body,
    symbols: &'a Symbols,
    outline: &'a Outline,
    survey: Survey<'a>,
    new: Builder<'a>,
    obstacles: Vec<Obstacle>,
}

impl Lowering<'_> {
    /// Lowers the parts of a loop, or of the kernel, at a place that runs in the launches `known`.
    fn parts(&mut self, parts: Range<usize>, within: Option<usize>, known: &Launches) {
        let (outline, mut next) = (self.outline, parts.start);
        while next < parts.end {
            let inner = outline.loop_headed_by(next).filter(|&it| Some(it) != within);
            let done = match inner {
                Some(inner) => self.hardware_loop(inner, known),
                None => self.part(next, known),
            };
            self.obstacles.extend(done.err());
            next = inner.map_or(next + 1, |inner| outline.loops[inner].parts.end);
        }
    }

    /// Builds code that runs only in the launches `wanted`, unless `implied` rules the others out.
    fn guarded(
        &mut self,
        [wanted, implied]: [&Launches; 2],
        known: &Launches,
        build: impl FnOnce(&mut Self, &Launches),
    ) {
        let mut guards = wanted.guards();
        guards.retain(|guard| !implied.is_positive(guard));
        let inside = guards.iter().try_fold(known.clone(), |known, it| known.with_positive(it));
        let Some(inside) = inside else { return };
        guards.iter().for_each(|guard| self.new.open_when(guard));
        build(self, &inside);
        guards.iter().for_each(|_| self.new.close());
    }

    fn hardware_loop(&mut self, of: usize, known: &Launches) -> Answer<()> {
        let (outline, this) = (self.outline, &self.outline.loops[of]);
        let cases = self.survey.parts[this.parts.start].clone();
        // A hardware loop may run no iteration, so it needs no test that one in the nest has any.
        let nest = this.parts.clone().filter_map(|part| outline.loop_headed_by(part));
        let implied = nest.filter(|_| cases.len() == 1).fold(known.clone(), |implied, inner| {
            implied.with_positive(&self.survey.trips[inner].count).unwrap_or(implied)
        });
        let trips = self.survey.trips[of].clone();
        self.new.like = this.op;
        for case in &cases {
            self.guarded([case, &implied], known, |lowering, known| {
                let Some(inside) = known.with_positive(&trips.count) else { return };
                lowering.new.open_loop(of, &trips.count, trips.step);
                lowering.parts(this.parts.clone(), Some(of), &inside);
                lowering.new.close();
            });
        }
        let mut ways = outline.parts[outline.ways[this.repeats[0]].from].ways_out.iter();
        ways.try_for_each(
            |&way| if this.repeats.contains(&way) { Ok(()) } else { self.way(way, known) },
        )
    }

    fn part(&mut self, index: usize, known: &Launches) -> Answer<()> {
        let (outline, part) = (self.outline, &self.outline.parts[index]);
        for arg in Vec::from_iter(part.args.iter().copied().filter(|&arg| self.is_chosen(arg))) {
            let from = Slot::Incoming(self.same_as_carried(arg, index).unwrap_or(arg));
            let value = self.new.get(from, self.old.ty(arg));
            self.new.set(Slot::Value(arg), value);
        }
        // Arithmetic does no harm where it was not to run.
        let acts = part.ops.iter().any(|&op| !self.old.effects(self.symbols, op).is_speculatable());
        for case in if acts { self.survey.parts[index].clone() } else { vec![known.clone()] } {
            self.guarded([&case, known], known, |lowering, known| {
                for &op in &part.ops {
                    let done = lowering.op(op, index, known);
                    lowering.obstacles.extend(done.err());
                }
            });
        }
        // The ways out of a loop follow the loop.
        let repeat =
            part.ways_out.iter().find(|&&it| matches!(outline.ways[it].to, Goal::Repeat(_)));
        let ways = repeat.map_or(&part.ways_out[..], std::slice::from_ref);
        ways.iter().try_for_each(|&way| self.way(way, known))
    }

    /// Whether a block argument is a floating-point number that depends on the way taken.
    fn is_chosen(&self, arg: Value) -> bool {
        matches!(self.old.ty(arg), Type::F32 | Type::F64)
            && self.outline.resolve(self.old, arg) == arg
    }

    /// After `if (n > 0) loop`, a choice between a loop's first and last value is what it carries.
    fn same_as_carried(&self, arg: Value, part: usize) -> Option<Value> {
        let (outline, survey) = (self.outline, &self.survey);
        let inputs = |arg| {
            let &[(_, first), (way, last)] = &outline.incoming(arg)[..] else { return None };
            Some(([first, last].map(|it| outline.resolve(self.old, it)), &survey.ways[way]))
        };
        let ((values, late), [here]) = (inputs(arg)?, &survey.parts[part][..]) else { return None };
        let of = outline.parts[outline.home(self.old, values[1])?].within?;
        let (found, entered) = (&outline.loops[of], [here.with_positive(&survey.trips[of].count)?]);
        let is_guard = found.parts.end <= part
            && found.parent == outline.parts[part].within
            && *late == entered;
        let mut carried = outline.parts[found.parts.start].args.iter().copied();
        carried.find(|&it| is_guard && self.is_chosen(it) && inputs(it) == Some((values, late)))
    }

    /// Hands on the values that go along a way.
    fn way(&mut self, id: usize, known: &Launches) -> Answer<()> {
        let (outline, way) = (self.outline, &self.outline.ways[id]);
        let to = match way.to {
            Goal::Part(part) => &outline.parts[part],
            Goal::Repeat(of) => &outline.parts[outline.loops[of].parts.start],
            Goal::Failure => return Err(Obstacle::new(way.op, "the machine cannot fail")),
        };
        self.new.like = way.op;
        let mut moves = Vec::new();
        for (index, &value) in way.values.iter().enumerate() {
            let slot = match to.args.get(index) {
                Some(&arg) if self.is_chosen(arg) => Slot::Incoming(arg),
                Some(_) => continue,
                None => Slot::Returned,
            };
            moves.push((slot, self.operand(value, way.op, way.from, known)?));
        }
        // Later ways overwrite what the first hands on, so that needs no guard.
        let is_free = to.ways_in.first() == Some(&id) || matches!(way.to, Goal::Repeat(_));
        let cases = if is_free { vec![known.clone()] } else { self.survey.ways[id].clone() };
        for case in cases.iter().filter(|_| !moves.is_empty()) {
            self.guarded([case, known], known, |lowering, _| {
                moves.iter().for_each(|&(slot, value)| lowering.new.set(slot, value));
            });
        }
        Ok(())
    }

    /// What stands for a value that `user` takes from a register.
    fn operand(&mut self, value: Value, user: Op, part: usize, known: &Launches) -> Answer<Value> {
        let (value, ty) = (self.outline.resolve(self.old, value), self.old.ty(value));
        if !is_data(ty) {
            let what = match self.old.cx().int_width(ty) {
                Some(_) => "integer arithmetic",
                None => "register for this: only for `float` and `double`",
            };
            return Err(Obstacle::new(user, format!("the machine has no {what}")));
        } else if value.is_const() {
            return Ok(value);
        } else if ty == Type::I1 && !self.new.has(Slot::Value(value)) {
            // A comparison of integers.
            let cases = self.survey.launches_where(&Test::Is(value, true), user, part)?;
            self.new.set(Slot::Test, Value::FALSE);
            for case in &cases {
                self.guarded([case, known], known, |it, _| it.new.set(Slot::Test, Value::TRUE));
            }
            return Ok(self.new.get(Slot::Test, ty));
        }
        Ok(self.new.get(self.left_by_loop(value).map_or(Slot::Value(value), Slot::Incoming), ty))
    }

    /// The argument of a finished loop that carries a value, which then needs no second register.
    fn left_by_loop(&self, value: Value) -> Option<Value> {
        let (outline, home) = (self.outline, self.outline.home(self.old, value)?);
        let of = outline.parts[home].within.filter(|&of| self.new.counter(of).is_none())?;
        let next = |arg| Some(outline.resolve(self.old, outline.incoming(arg).last()?.1));
        let mut args = outline.parts[outline.loops[of].parts.start].args.iter().copied();
        args.find(|&arg| self.is_chosen(arg) && next(arg) == Some(value))
    }

    fn op(&mut self, op: Op, part: usize, known: &Launches) -> Answer<()> {
        let (old, opcode, ty) = (self.old, self.old.opcode(op), self.old.result_type(op));
        let is_register = |&value: &Value| {
            let is_flag = || self.new.has(Slot::Value(self.outline.resolve(old, value)));
            is_data(old.ty(value)) && (old.ty(value) != Type::I1 || is_flag())
        };
        let gives_data =
            is_data(ty) && (ty != Type::I1 || old.operands(op).iter().any(is_register));
        let is_hint = matches!(
            old.intrinsic(self.symbols, op),
            Some(
                Intrinsic::Assume
                    | Intrinsic::NoAliasScopeDecl
                    | Intrinsic::LifetimeStart
                    | Intrinsic::LifetimeEnd
            )
        );
        // What counts and addresses need of the integers is in the survey. Other users complain.
        if is_hint || !gives_data && old.effects(self.symbols, op).is_removable() {
            return Ok(());
        }
        self.new.like = op;
        let accesses = old.cx().registry().interface::<Accesses>().get(opcode);
        let result = if let Some(access) = accesses.and_then(|accesses| accesses.0(old, op)) {
            let stored = access.stored.map(|it| self.operand(it, op, part, known)).transpose()?;
            let address = self.address(op, part)?;
            let kind = if stored.is_some() { Accel::Store } else { Accel::Load };
            self.new.accel(kind, ty, &[&address, stored.as_slice()].concat())
        } else if matches!(opcode, Opcode::LOAD | Opcode::STORE) {
            return Err(Obstacle::new(op, "the machine has no volatile or atomic accesses"));
        } else if let Some(call) = old.as_call(self.symbols, op).filter(|call| {
            call.direct.is_none() || call.args.iter().any(|&arg| !is_data(old.ty(arg)))
        }) {
            let callee = call.direct.map(|it| format!(" '{}'", self.symbols.display_name(it.0)));
            return Err(Obstacle::new(
                op,
                format!("the machine cannot call{}", callee.unwrap_or_default()),
            ));
        } else {
            // Whether the machine has this op is for `check-legal` to say.
            let mut operands = old.operands(op).to_vec();
            for operand in operands.iter_mut().skip(usize::from(opcode == Opcode::CALL)) {
                *operand = self.operand(*operand, op, part, known)?;
            }
            self.arithmetic(NewOp { operands: &operands, ..old.describe(op) })
        };
        if ty != Type::VOID {
            self.new.set(Slot::Value(old.result(op)), result);
        }
        Ok(())
    }

    fn arithmetic(&mut self, new: NewOp<'_>) -> Value {
        match (new.opcode, new.operands) {
            (Opcode::FMULADD, &[a, b, c]) => {
                let product =
                    self.new.add(NewOp { opcode: Opcode::FMUL, operands: &[a, b], ..new });
                self.new.add(NewOp { opcode: Opcode::FADD, operands: &[product, c], ..new })
            }
            (Opcode::FREEZE, &[value]) => value,
            _ => self.new.add(new),
        }
    }

    /// The generator and the displacement of an access. Neighbours share the generator, which is
    /// how alias analysis tells them apart.
    fn address(&mut self, op: Op, part: usize) -> Answer<[Value; 2]> {
        let (base, mut bytes) = self.survey.address(op, part)?;
        let mut strides = Vec::new();
        for of in self.outline.loops_around(part) {
            let stride = bytes.coefficient(Atom::Counter(of));
            bytes = bytes - stride.clone() * Atom::Counter(of);
            if let Some(counter) = self.new.counter(of).filter(|_| stride != 0.into()) {
                strides.extend([counter, self.new.size(&stride)]);
            }
        }
        let start = [self.new.pointer(base), self.new.size(&(bytes.clone() - bytes.constant()))];
        let address = self.new.accel(Accel::Address, Type::PTR, &[&start, &strides[..]].concat());
        Ok([address, self.new.size(&bytes.constant().into())])
    }
}
