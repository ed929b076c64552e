//! Runs kernels, instruction by instruction, for a host program on Lapidary's interpreter.
//!
//! Each kernel's body becomes one `accel.launch`, whose meaning is to run the instructions. They
//! work on the host's memory, so an access out of bounds is caught.

use std::sync::atomic::{AtomicU64, Ordering};

use lapidary::analysis::affine::Atom;
use lapidary::interp::{Datum, Flow, Interpretation, Machine, Scalar, Step, Stop, Visit};
use lapidary::ir::{Body, Int, Module, NewOp, OpInfo, Opcode, Point, Registry, Symbol, Type};

use crate::machine::MAX_ARGUMENT;
use crate::program::{Address, Base, Carried, Instruction, Kernel, Operand, Size, Source};

const LAUNCH: &str = "accel.launch";

/// What the machine holds.
pub struct Loaded {
    pub kernels: Vec<Kernel>,
    pub launches: AtomicU64,
}

pub fn register(registry: &mut Registry, kernels: Vec<Kernel>) {
    let opcode = registry.add_op(OpInfo::new(LAUNCH));
    registry.attach(opcode, Interpretation(launch));
    registry.attach(opcode, Loaded { kernels, launches: AtomicU64::new(0) });
}

pub fn loaded(registry: &Registry) -> (Opcode, &Loaded) {
    let found = registry.opcode(LAUNCH).and_then(|it| Some((it, registry.interface().get(it)?)));
    found.expect("the kernels are loaded")
}

/// Has each kernel of a module launch itself, with its number, its arguments and its globals.
///
/// The module is read from the same text as the one that was compiled, so its symbols are the same.
pub fn install(module: &mut Module) {
    let cx = module.cx().clone();
    let (opcode, loaded) = loaded(cx.registry());
    for (number, kernel) in (0..).zip(&loaded.kernels) {
        let mut body = Body::new(cx.clone(), lapidary::ir::Spelling::Llvm);
        let entry = body.append_block(Body::ROOT);
        let mut operands = vec![cx.uint(Type::I64, number)];
        operands.extend(kernel.params.iter().map(|&ty| body.add_block_arg(entry, ty)));
        operands.extend(kernel.globals.iter().map(|&global| module.symbols().address(global)));
        let ty = kernel.result.map_or(Type::VOID, |result| result.ty);
        let origin = module.symbols()[kernel.symbol].origin;
        let launch =
            body.insert(Point::End(entry), NewOp { origin, ..NewOp::new(opcode, ty, &operands) });
        let results = Vec::from_iter(body.results(launch));
        body.insert(Point::End(entry), NewOp::new(Opcode::RET, Type::VOID, &results));
        module.set_body(kernel.symbol, Some(body));
    }
}

fn launch(host: &mut Machine<'_>, visit: &mut Visit<'_>) -> Step<Flow> {
    let (_, loaded) = loaded(host.cx().registry());
    loaded.launches.fetch_add(1, Ordering::Relaxed);
    let kernel = &loaded.kernels[host.number(&visit.operands[0], "a kernel")?.unsigned() as usize];
    let (arguments, addresses) = visit.operands[1..].split_at(kernel.params.len());
    let mut sizes = vec![0; arguments.len()];
    for (index, &ty) in kernel.params.iter().enumerate() {
        if matches!(ty, Type::I32 | Type::I64) {
            sizes[index] = host.number(&arguments[index], "a size")?.signed();
        }
    }
    if let Some(size) = sizes.iter().find(|size| !(0..=MAX_ARGUMENT).contains(size)) {
        return Err(Stop::Abort(format!(
            "the machine takes sizes from 0 to {MAX_ARGUMENT}, not {size}"
        )));
    }
    let globals = kernel.globals.iter().copied().zip(addresses).collect();
    let registers = vec![Datum::Poison; kernel.registers];
    let mut run = Run { host, arguments, sizes, globals, registers, counters: Vec::new() };
    run.block(&kernel.body)?;
    Ok(Flow::Done(kernel.result.iter().map(|&result| run.read(result)).collect()))
}

struct Run<'a, 'b> {
    host: &'a mut Machine<'b>,
    arguments: &'a [Datum],
    sizes: Vec<i128>,
    globals: Vec<(Symbol, &'a Datum)>,
    registers: Vec<Datum>,
    counters: Vec<i128>,
}

impl Run<'_, '_> {
    fn read(&self, Operand { source, ty, is_negated }: Operand) -> Datum {
        let width = self.host.cx().bit_size(ty).unwrap_or(1) as u32;
        let datum = match source {
            Source::Register(register) => self.registers[register].clone(),
            Source::Argument(index) => self.arguments[index].clone(),
            Source::Constant(bits) => Int::new(width, bits.into()).into(),
        };
        match datum {
            Datum::Scalar(it) if is_negated => {
                Int::new(width, it.int().unsigned() ^ 1 << (width - 1)).into()
            }
            _ => datum,
        }
    }

    fn number(&self, operand: Operand) -> Option<f64> {
        let Datum::Scalar(scalar) = self.read(operand) else { return None };
        let bits = scalar.int().unsigned() as u64;
        Some(if operand.ty == Type::F32 {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits)
        })
    }

    fn size(&self, size: &Size) -> i128 {
        let times = |product: i128, atom: &Atom| match *atom {
            Atom::Invariant(index) => product.wrapping_mul(self.sizes[index]),
            _ => unreachable!("a size has no counter"),
        };
        size.terms()
            .map(|(atoms, factor)| atoms.iter().fold(factor, times))
            .fold(0, i128::wrapping_add)
    }

    fn address(&self, Address { generator, displacement }: &Address) -> Step<Scalar> {
        let base = match generator.base {
            Base::Argument(index) => Some(&self.arguments[index]),
            Base::Global(symbol) => self.globals.iter().find(|it| it.0 == symbol).map(|it| it.1),
        };
        let Some(Datum::Scalar(base)) = base else {
            return Err(Stop::Undefined("the address of an array is poison".to_owned()));
        };
        let start = base.plus(self.size(&generator.offset) as u64).plus(*displacement as u64);
        Ok(generator.strides.iter().fold(start, |address, (level, stride)| {
            address.plus(self.counters[*level].wrapping_mul(self.size(stride)) as u64)
        }))
    }

    /// All are read before any is written.
    fn carry(&mut self, carried: &[Carried], source: fn(&Carried) -> Operand) {
        let values = Vec::from_iter(carried.iter().map(|it| self.read(source(it))));
        carried.iter().zip(values).for_each(|(it, value)| self.registers[it.register] = value);
    }

    fn block(&mut self, instructions: &[Instruction]) -> Step {
        instructions.iter().try_for_each(|instruction| self.execute(instruction))
    }

    fn execute(&mut self, instruction: &Instruction) -> Step {
        match instruction {
            Instruction::Load { to, ty, from } => {
                self.registers[*to] = self.host.load(self.address(from)?, *ty)?;
            }
            Instruction::Store { to, value } => {
                self.host.store(self.address(to)?, value.ty, &self.read(*value))?;
            }
            Instruction::Compute { to, ty, opcode, operands } => {
                let inputs = Vec::from_iter(operands.iter().map(|&operand| self.read(operand)));
                self.registers[*to] = self.host.apply(*opcode, operands[0].ty, *ty, &inputs)?;
            }
            Instruction::Compare { to, predicate, operands } => {
                let numbers = self.number(operands[0]).zip(self.number(operands[1]));
                let holds = numbers.map(|(a, b)| predicate.accepts(a.partial_cmp(&b)));
                self.registers[*to] = holds.map_or(Datum::Poison, |it| Int::from(it).into());
            }
            Instruction::Block { count, step, carried, body } => {
                let count = self.size(count).max(0);
                self.carry(carried, |it| it.first);
                for counter in 0..step.map_or(count.min(1), |step| (count + step - 1) / step) {
                    self.counters.extend(step.map(|_| counter));
                    self.block(body)?;
                    self.counters.truncate(self.counters.len() - usize::from(step.is_some()));
                    self.carry(carried, |it| it.next);
                }
            }
        }
        Ok(())
    }
}
