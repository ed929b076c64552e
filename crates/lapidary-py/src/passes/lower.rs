//! Lowers what is left of the three dialects to LLVM IR, and makes the module a program.

use lapidary_ir::{
    Body, Diagnostic, Global, IntPredicate, Linkage, Module, Op, Opcode, Point, Spelling, Symbols,
    Type, TypeData, Value,
};
use lapidary_pass::{Pass, PassContext, PassResult, Prerequisites, Role, pass};
use lapidary_py_runtime::abi::{FLOAT_OFFSET, INT_BASE, INT_ZERO, MAX_DIRECT, MAX_INLINE_SIZE};

use super::{CACHES, MAIN, SETTABLE, setting};
use crate::dialect::Kind;
use crate::emit::{Builder, Emit, Field};
use crate::objects::{Objects, add_global, define, function};
use crate::types::Types;

pass! {
    /// Lowers pyHIR, py and pyMem to LLVM IR that calls the Python runtime.
    pub(super) struct ConvertToLlvm("convert-py-to-llvm") {
        /// Whether code that may run often allocates without a call.
        inline_allocation: bool = true,
    }
}

impl Pass<Module> for ConvertToLlvm {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        if !super::is_python(module.symbols()) {
            return Ok(());
        }
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            let (symbols, hot) = (cx.symbols(), super::hot_blocks(body, cx));
            let plan = |op| {
                Some((op, Kind::of(body, op)?, self.inline_allocation && hot[body.block_of(op)]))
            };
            let ops: Vec<_> = body.all_ops().filter_map(plan).collect();
            if !ops.is_empty() {
                keep_depth_in_slot(body, symbols);
            }
            let most = ops
                .iter()
                .filter_map(|&(op, kind, _)| Some(body.operands(op).len() - kind.variadic_start()?))
                .max();
            let mut array = Array { len: most.unwrap_or(0), slot: None };
            for (op, kind, is_hot) in ops {
                let lowered =
                    Builder::before(body, symbols, op).lower(op, kind, is_hot, &mut array);
                let refusal = || {
                    Diagnostic::new(
                        body.origin(op),
                        format!("'{}' must be lowered by an earlier pass", kind.name()),
                    )
                };
                let lowered = lowered.ok_or_else(refusal)?;
                body.replace_op(op, lowered);
            }
            Ok(())
        })?;
        define_main(module);
        module.commit_requests();
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

/// Loads the depth of recursion only once, since every call leaves it as it was.
fn keep_depth_in_slot(body: &mut Body, symbols: &Symbols) {
    let address = symbols.depth();
    let is_access = |&op: &Op| {
        matches!(body.opcode(op), Opcode::LOAD | Opcode::STORE)
            && body.operands(op).last() == Some(&address)
    };
    let accesses: Vec<_> = body.all_ops().filter(is_access).collect();
    let first = body.entry_of(Body::ROOT).and_then(|entry| body.first_op(entry));
    let has_several = accesses.iter().filter(|&&op| body.opcode(op) == Opcode::LOAD).count() > 1;
    let Some(first) = first.filter(|_| has_several) else { return };
    let mut builder = Builder::before(body, symbols, first);
    let (slot, depth) =
        (builder.slot(Type::I64), builder.load(Type::I64, Field::Depth, address, 0));
    builder.write(depth, slot);
    for op in accesses {
        builder.cursor.at = Point::Before(op);
        if builder.body.opcode(op) == Opcode::STORE {
            builder.write(builder.body.operand(op, 0), slot);
        } else {
            let depth = builder.read(Type::I64, slot);
            builder.body.replace_op(op, depth);
        }
    }
}

/// The one place in a frame where the operands of any op are put side by side.
struct Array {
    len: usize,
    slot: Option<Value>,
}

impl Builder<'_> {
    /// Calls the runtime with some operands as they are, and the address and number of the others.
    fn call_with_array(
        &mut self,
        name: &str,
        fixed: &[Value],
        others: &[Value],
        array: &mut Array,
    ) -> Value {
        let ty = self
            .table()
            .cx()
            .intern_type(TypeData::Array { element: Type::PTR, len: array.len.max(1) as u64 });
        let slot = *array.slot.get_or_insert_with(|| self.slot(ty));
        for (index, &value) in others.iter().enumerate() {
            let address = self.element(slot, Type::PTR, self.word(index));
            self.write(value, address);
        }
        self.call_external(Type::PTR, name, &[fixed, &[slot, self.word(others.len())]].concat())
    }

    /// A value's bits, plus an amount.
    fn bits_plus(&mut self, value: Value, amount: u64) -> Value {
        let bits = self.cast(Opcode::PTRTOINT, value, Type::I64);
        self.plus(bits, amount as i64)
    }

    fn encode(&mut self, bits: Value, amount: u64) -> Value {
        let encoded = self.plus(bits, amount as i64);
        self.cast(Opcode::INTTOPTR, encoded, Type::PTR)
    }

    fn lower(&mut self, op: Op, kind: Kind, is_hot: bool, array: &mut Array) -> Option<Value> {
        let operands = self.body.operands(op).to_vec();
        let name = format!("py_{}", kind.name().split_once('.')?.1);
        Some(match (kind, &operands[..]) {
            (Kind::Known, &[value, _]) => value,
            (Kind::IsObject, &[value]) => {
                let bits = self.bits_plus(value, 0);
                self.icmp(IntPredicate::Ult, bits, self.word(FLOAT_OFFSET as usize))
            }
            (Kind::Is, &[value, types]) => match Types(self.table().cx().as_u64(types)? as u32) {
                Types::SMALL => {
                    let bits = self.bits_plus(value, 0);
                    self.icmp(IntPredicate::Uge, bits, self.word(INT_BASE as usize))
                }
                types => self.has_shape_between(value, types.class(), types.each().last()?.class()),
            },
            (Kind::BoxInt, &[number]) => self.encode(number, INT_ZERO),
            (Kind::AsInt, &[value]) => self.bits_plus(value, INT_ZERO.wrapping_neg()),
            (Kind::BoxFloat | Kind::WrapFloat, &[number]) => {
                let bits = self.cast(Opcode::BITCAST, number, Type::I64);
                self.encode(bits, FLOAT_OFFSET)
            }
            (Kind::AsFloat, &[value]) => {
                let bits = self.bits_plus(value, FLOAT_OFFSET.wrapping_neg());
                self.cast(Opcode::BITCAST, bits, Type::F64)
            }
            (Kind::BoxBool, &[truth]) => {
                self.compute(Opcode::SELECT, &[truth, self.boolean(true), self.boolean(false)])
            }
            (Kind::Allocate, &[size])
                if is_hot
                    && self
                        .table()
                        .cx()
                        .as_u64(size)
                        .is_none_or(|it| it <= MAX_INLINE_SIZE as u64) =>
            {
                self.bump(op, size)
            }
            (Kind::Allocate, _) => self.call_external(Type::PTR, &name, &operands),
            (Kind::Call, [_, all @ ..]) if all.len() <= MAX_DIRECT + 1 => {
                self.call_external(Type::PTR, &format!("py_call{}", all.len() - 1), all)
            }
            (Kind::CallMethod, [_, code, all @ ..]) => self.call(Type::PTR, *code, all),
            (Kind::Call | Kind::Yield, _) => return None,
            _ if kind.has_region() || !kind.may_do_anything() => return None,
            _ => match kind.variadic_start() {
                Some(start) => {
                    self.call_with_array(&name, &operands[..start], &operands[start..], array)
                }
                None => self.call_external(Type::PTR, &name, &operands),
            },
        })
    }

    /// Takes the next free cell of a size, which is also the offset of that size's cursor and limit.
    fn bump(&mut self, op: Op, size: Value) -> Value {
        let rest = self.split_before(op);
        let (object, refill) = (self.body.add_block_arg(rest, Type::PTR), self.new_block(&[]));
        let run = self.element(self.external("py_runs", 0), Type::I8, size);
        let [cursor, limit] = [0, 8].map(|bytes| self.load(Type::PTR, Field::Run, run, bytes));
        let has_room = self.icmp(IntPredicate::Ult, cursor, limit);
        self.guard(has_room, refill);
        let next = self.element(cursor, Type::I8, size);
        self.store(next, Field::Run, run, 0);
        self.jump(rest, &[cursor]);
        self.enter(refill);
        let allocated = self.call_external(Type::PTR, "py_allocate", &[size]);
        self.jump(rest, &[allocated]);
        object
    }
}

/// Defines C's `main`, which hands the runtime the main module's code and the roots of the heap.
fn define_main(module: &mut Module) -> Option<()> {
    let cx = module.cx().clone();
    let symbols = module.symbols_mut();
    let (run, settable) = (symbols.lookup(cx.name(MAIN))?, setting(symbols, SETTABLE)?);
    let new_name = Some(cx.name("py.main")).filter(|&name| symbols.lookup(name).is_none())?;
    (symbols[run].ty == cx.simple_function_type(&[], Type::PTR)).then_some(())?;
    symbols.rename(run, new_name);
    symbols.set(run, Global { linkage: Linkage::Internal, ..symbols[run].clone() });
    let is_root = |&&symbol: &&_| {
        symbols[symbol].as_variable().is_some_and(|it| !it.constant && it.initializer.is_some())
    };
    let root = |&symbol| {
        Some([symbols.address(symbol), symbols.word(cx.layout(symbols[symbol].ty)?.size as usize)])
    };
    let roots: Vec<_> = symbols.all().iter().filter(is_root).filter_map(root).collect();
    let header = [
        symbols.address(run),
        settable,
        setting(symbols, CACHES).unwrap_or(symbols.word(0)),
        symbols.word(roots.len()),
    ];
    let program = define(symbols, "py.program", true, |it, _| {
        it.record(&[&header, roots.as_flattened()].concat())
    });
    let main = add_global(
        symbols,
        MAIN,
        Global { linkage: Linkage::External, ..function(symbols, &[], Type::I32) },
    );
    let mut body = Body::new(cx, Spelling::Llvm);
    let mut builder = Builder::start(&mut body, symbols, &[]);
    let status = builder.call_external(Type::I32, "py_main", &[program]);
    builder.end(Opcode::RET, &[status], &[]);
    module.set_body(main, Some(body));
    Some(())
}
