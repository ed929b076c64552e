//! Ways to make a module smaller. None keeps its meaning, and a result may be invalid: the verifier
//! and the test decide.

use lapidary_ir::{
    Block, Body, Dict, DomTree, Flags, FunctionType, Global, GlobalKind, Linkage, Module, Name,
    NewOp, Op, Opcode, Point, PropsData, Spelling, Symbol, Table, Traits, Type, TypeData, Value,
    symbols_in,
};
use lapidary_transforms::edit::cfg::{erase_call, erase_dead_blocks, keep_only_edge, retain_cases};

/// Says of each place where an edit could be made, in turn, whether it is to be made there.
pub(super) type Pick<'a> = &'a mut dyn FnMut() -> bool;

pub(super) type Edit = fn(&mut Module, Pick<'_>);

/// Those that take much away come first.
pub(super) const STRUCTURE: &[(&str, Edit)] = &[
    ("unused code", unused_code),
    ("functions", |module, pick| globals(module, pick, true)),
    ("function bodies", bodies),
    ("first branches", |module, pick| branches(module, pick, |_| 0)),
    ("last branches", |module, pick| branches(module, pick, |count| count - 1)),
    ("effects", |module, pick| ops(module, pick, true, |body, op| Some(filler(body, op)))),
    ("ops", |module, pick| ops(module, pick, false, |body, op| Some(filler(body, op)))),
    ("variables", |module, pick| globals(module, pick, false)),
    ("regions", regions),
    ("jumps", jumps),
    ("jumps by a return", returns),
    ("block arguments", block_arguments),
    ("ops by an operand", |module, pick| ops(module, pick, false, operand_in_place)),
    ("ops by one", |module, pick| ops(module, pick, false, one_in_place)),
    ("cases", cases),
    ("parameters", parameters),
    ("ops by a parameter", ops_by_parameters),
];

/// What is worth a test only once the structure is small.
pub(super) const DETAIL: &[(&str, Edit)] = &[
    ("operands", operands),
    ("initializers", initializers),
    ("header", header),
    ("attributes", attributes),
    ("flags", flags),
];

fn each_body(module: &mut Module, mut edit: impl FnMut(&mut Body)) {
    module.bodies_mut().0.into_iter().for_each(|(_, body)| edit(body));
}

/// Visits the ops that `is_place` and `pick` accept, unless an earlier visit has erased them.
fn each_op(
    module: &mut Module,
    pick: Pick<'_>,
    is_place: impl Fn(&Body, Op) -> bool,
    edit: impl Fn(&mut Body, Op),
) {
    each_body(module, |body| {
        let picked: Vec<Op> = body.all_ops().filter(|&op| is_place(body, op) && pick()).collect();
        for &op in &picked {
            if body.is_live(op) {
                edit(body, op);
            }
        }
        if !picked.is_empty() {
            erase_unreachable(body);
        }
    });
}

fn erase_unreachable(body: &mut Body) {
    let dominators = DomTree::new(body);
    erase_dead_blocks(body, |block| dominators.is_reachable(block));
}

/// Zero where the type has one, since poison would make most programs undefined.
fn zero(body: &Body, ty: Type) -> Value {
    let cx = body.cx();
    let is_number =
        matches!(cx.type_data(ty), TypeData::Int(_) | TypeData::Index | TypeData::Float(_));
    if is_number || body.spelling() == Spelling::Llvm { cx.zero(ty) } else { cx.poison(ty) }
}

fn filler(body: &Body, op: Op) -> Vec<Value> {
    let types = body.results(op).map(|result| body.ty(result));
    types.filter(|&ty| ty != Type::VOID).map(|ty| zero(body, ty)).collect()
}

fn operand_in_place(body: &Body, op: Op) -> Option<Vec<Value>> {
    let fits = |value: &&Value| body.ty(**value) == body.result_type(op);
    let operand = body.operands(op).iter().filter(fits).min_by_key(|value| value.is_const())?;
    Some(vec![*operand]).filter(|_| *operand != body.result(op))
}

fn one_in_place(body: &Body, op: Op) -> Option<Vec<Value>> {
    let ty = body.result_type(op);
    body.cx().int_width(ty).map(|_| vec![body.cx().uint(ty, 1)])
}

fn is_erasable(body: &Body, op: Op) -> bool {
    body.opcode(op) == Opcode::INVOKE
        || body.next_op(op).is_some() && !body.has_traits(op, Traits::EXCEPTION_PAD)
}

fn replace(body: &mut Body, op: Op, values: &[Value]) {
    for (result, &value) in body.results(op).collect::<Vec<_>>().into_iter().zip(values) {
        body.replace_all_uses(result, value);
    }
    erase_call(body, op);
}

/// Replaces the results of ops: of those whose results have no use, or else of the others.
fn ops(module: &mut Module, pick: Pick<'_>, unused: bool, by: fn(&Body, Op) -> Option<Vec<Value>>) {
    let is_place = |body: &Body, op| {
        is_erasable(body, op) && body.has_no_uses(op) == unused && by(body, op).is_some()
    };
    each_op(module, pick, is_place, |body, op| {
        by(body, op).into_iter().for_each(|values| replace(body, op, &values));
    });
}

/// Erases what no effect depends on, a function at a time, and then the globals that nothing names.
fn unused_code(module: &mut Module, pick: Pick<'_>) {
    let (bodies, symbols) = module.bodies_mut();
    for (_, body) in bodies.into_iter().filter(|_| pick()) {
        let mut pending: Vec<Op> = body.all_ops().collect();
        while let Some(op) = pending.pop() {
            let is_unused = body.is_live(op) && body.next_op(op).is_some() && body.has_no_uses(op);
            if is_unused && body.effects(symbols, op).is_removable() {
                pending.extend(body.inputs(op).filter_map(|input| body.defining_op(input)));
                body.erase(op);
            }
        }
    }
    let (all, is_named) = (module.symbols().all().to_vec(), named_globals(module));
    if pick() {
        let unused = |&it: &Symbol| !is_named[it] && module.body(it).is_none();
        let unused: Vec<_> = all.into_iter().filter(unused).collect();
        remove(module, &unused);
    }
}

/// Whether any global refers to each.
fn named_globals(module: &Module) -> Table<Symbol, bool> {
    let mut is_named = Table::default();
    let references = module.symbols().all().iter().flat_map(|&symbol| module.references(symbol));
    references.for_each(|it| is_named[it] = true);
    is_named
}

fn globals(module: &mut Module, pick: Pick<'_>, functions: bool) {
    let symbols = module.symbols();
    let is_picked = |&it: &Symbol| symbols[it].as_function().is_some() == functions && pick();
    let picked: Vec<_> = symbols.all().iter().copied().filter(is_picked).collect();
    remove(module, &picked);
}

/// Removes globals, with the ops and the initializers that name them.
fn remove(module: &mut Module, doomed: &[Symbol]) {
    let (cx, mut is_doomed) = (module.cx().clone(), Table::<Symbol, bool>::default());
    doomed.iter().for_each(|&symbol| is_doomed[symbol] = true);
    let names_one = |value| symbols_in(&cx, [value].into_iter()).iter().any(|&it| is_doomed[it]);
    let is_place = |body: &Body, op| body.inputs(op).any(names_one);
    each_op(module, &mut || true, is_place, |body, op| {
        for slot in body.input_slots(op).collect::<Vec<_>>() {
            let value = body.used_value(slot);
            if names_one(value) {
                body.set_use(slot, zero(body, body.ty(value)));
            }
        }
        if is_erasable(body, op) {
            replace(body, op, &filler(body, op));
        }
    });
    each_global(module, |global| match &mut global.kind {
        GlobalKind::Variable(variable) if variable.initializer.is_some_and(names_one) => {
            variable.initializer = Some(cx.zero(global.ty));
        }
        GlobalKind::Function(function) => _ = function.personality.take_if(|it| names_one(*it)),
        _ => {}
    });
    module.remove_symbols(|symbol| is_doomed[symbol]);
}

fn each_global(module: &mut Module, mut edit: impl FnMut(&mut Global)) {
    for symbol in module.symbols().all().to_vec() {
        let mut global = module.symbols()[symbol].clone();
        edit(&mut global);
        module.symbols_mut().set(symbol, global);
    }
}

fn bodies(module: &mut Module, pick: Pick<'_>) {
    for symbol in module.bodies().map(|it| it.0).filter(|_| pick()).collect::<Vec<_>>() {
        module.set_body(symbol, None);
        let mut global = module.symbols()[symbol].clone();
        (global.linkage, global.comdat, global.notes) = (Linkage::External, None, Dict::EMPTY);
        if let GlobalKind::Function(function) = &mut global.kind {
            function.personality = None;
        }
        module.symbols_mut().set(symbol, global);
    }
}

fn branches(module: &mut Module, pick: Pick<'_>, kept: fn(usize) -> usize) {
    let is_place = |body: &Body, op| body.edges(op).len() > 1 && body.result_type(op) == Type::VOID;
    each_op(module, pick, is_place, |body, op| {
        keep_only_edge(body, op, kept(body.edges(op).len()))
    });
}

fn cases(module: &mut Module, pick: Pick<'_>) {
    each_body(module, |body| {
        for op in body.all_ops().filter(|&op| body.opcode(op) == Opcode::SWITCH).collect::<Vec<_>>()
        {
            let keep: Vec<bool> = body.edges(op).iter().skip(1).map(|_| !pick()).collect();
            retain_cases(body, op, &keep);
        }
    });
}

/// Puts the ops of one region in place of the op that holds it.
fn regions(module: &mut Module, pick: Pick<'_>) {
    each_body(module, |body| {
        let all = body.all_ops().flat_map(|op| body.regions(op).iter().map(move |&it| (op, it)));
        for (op, region) in all.filter(|_| pick()).collect::<Vec<_>>() {
            let Some(entry) = body.is_live(op).then(|| body.entry_of(region)).flatten() else {
                continue;
            };
            let args: Vec<_> =
                body.block_args(entry).iter().map(|&it| zero(body, body.ty(it))).collect();
            let Some(end) = body.hoist_region(region, &args, op) else { continue };
            let mut values = filler(body, op);
            for (value, &given) in values.iter_mut().rev().zip(body.operands(end).iter().rev()) {
                *value = if body.ty(given) == body.ty(*value) { given } else { *value };
            }
            body.replace_results(op, &values);
        }
    });
}

/// Joins a block with the one that only it jumps to.
fn jumps(module: &mut Module, pick: Pick<'_>) {
    let is_place = |body: &Body, op| {
        let is_private = |next: Block| body.edges_in(next).len() == 1 && body.label(next).is_none();
        body.opcode(op) == Opcode::JUMP && is_private(body.target(body.edges(op)[0]))
    };
    each_op(module, pick, is_place, |body, jump| {
        let (block, edge) = (body.block_of(jump), body.edges(jump)[0]);
        let next = body.target(edge);
        if next != block {
            for index in 0..body.block_args(next).len() {
                body.replace_all_uses(body.block_args(next)[index], body.edge_args(edge)[index]);
            }
            body.erase(jump);
            body.first_op(next).into_iter().for_each(|first| body.move_tail(first, block));
            body.erase_block(next);
        }
    });
}

/// Ends the function where it would jump, which opens loops.
fn returns(module: &mut Module, pick: Pick<'_>) {
    let (bodies, symbols) = module.bodies_mut();
    for (symbol, body) in bodies.into_iter().filter(|it| it.1.spelling() == Spelling::Llvm) {
        let result = symbols.cx().function_type(symbols[symbol].ty).map(FunctionType::result);
        let value = result.filter(|&ty| ty != Type::VOID).map(|ty| zero(body, ty));
        let jumps = body.all_ops().filter(|&op| body.opcode(op) == Opcode::JUMP && pick());
        for jump in jumps.collect::<Vec<_>>() {
            body.insert(Point::Before(jump), NewOp::new(Opcode::RET, Type::VOID, value.as_slice()));
            body.erase(jump);
        }
        erase_unreachable(body);
    }
}

fn block_arguments(module: &mut Module, pick: Pick<'_>) {
    each_body(module, |body| {
        for block in
            body.all_blocks().into_iter().filter(|&it| !body.is_entry(it)).collect::<Vec<_>>()
        {
            let picked: Vec<_> =
                body.block_args(block).iter().copied().filter(|_| pick()).collect();
            picked.iter().for_each(|&arg| body.replace_all_uses(arg, zero(body, body.ty(arg))));
            body.remove_block_args(block, |arg| picked.contains(&arg));
        }
    });
}

/// Gives a function the signature of its body, without the attributes of parameters.
fn follow_parameters(module: &mut Module, symbol: Symbol) -> Option<Type> {
    let (body, mut global) = (module.body(symbol)?, module.symbols()[symbol].clone());
    let params = body.params().iter().map(|&param| body.ty(param)).collect();
    let signature = FunctionType { params, ..module.cx().function_type(global.ty)?.clone() };
    global.ty = module.cx().intern_type(TypeData::Function(signature));
    if let GlobalKind::Function(function) = &mut global.kind {
        function.attrs.params = Box::default();
    }
    module.symbols_mut().set(symbol, global);
    Some(module.symbols()[symbol].ty)
}

fn parameters(module: &mut Module, pick: Pick<'_>) {
    let mut changed: Table<Symbol, Option<(Type, Vec<bool>)>> = Table::default();
    for symbol in module.bodies().map(|it| it.0).collect::<Vec<_>>() {
        let Some((body, _)) = module.body_mut(symbol) else { continue };
        let goes: Vec<bool> = body.params().iter().map(|_| pick()).collect();
        let picked = std::iter::zip(body.params(), &goes).filter(|it| *it.1).map(|it| *it.0);
        let picked: Vec<Value> = picked.collect();
        let Some(entry) = body.entry_of(Body::ROOT).filter(|_| !picked.is_empty()) else {
            continue;
        };
        picked.iter().for_each(|&param| body.replace_all_uses(param, zero(body, body.ty(param))));
        body.remove_block_args(entry, |param| picked.contains(&param));
        changed[symbol] = follow_parameters(module, symbol).map(|signature| (signature, goes));
    }
    let is_call = |body: &Body, op| body.has_traits(op, Traits::CALL);
    each_op(module, &mut || true, is_call, |body, op| {
        let (cx, operands) = (body.shared_cx().clone(), body.operands(op));
        let callee = operands.first().and_then(|&callee| cx.as_symbol(callee));
        let change = callee.and_then(|callee| changed[callee].as_ref());
        let Some(((signature, goes), props)) = change.zip(cx.call_props(body.props(op))) else {
            return;
        };
        let stays = |index: usize| index == 0 || goes.get(index - 1) != Some(&true);
        let kept: Vec<_> =
            (0..operands.len()).filter(|&it| stays(it)).map(|it| operands[it]).collect();
        let mut props = props.clone();
        (props.signature, props.attrs.params) = (*signature, Box::default());
        body.set_operands(op, &kept);
        body.set_props(op, cx.props(PropsData::Call(props)));
    });
}

/// Unlike a constant, a parameter lets nothing fold. Only a function without callers can get one.
fn ops_by_parameters(module: &mut Module, pick: Pick<'_>) {
    let (all, is_named) = (module.symbols().all().to_vec(), named_globals(module));
    let main = module.symbols().lookup(module.cx().name("main"));
    for symbol in all.into_iter().filter(|&it| !is_named[it] && Some(it) != main) {
        let Some((body, _)) = module.body_mut(symbol) else { continue };
        let is_place = |&op: &Op| {
            is_erasable(body, op) && !body.has_no_uses(op) && body.regions(op).is_empty() && pick()
        };
        let picked: Vec<Op> = body.all_ops().filter(is_place).collect();
        let Some(entry) = body.entry_of(Body::ROOT).filter(|_| !picked.is_empty()) else {
            continue;
        };
        for op in picked {
            let param = body.add_block_arg(entry, body.result_type(op));
            replace(body, op, &[param]);
        }
        follow_parameters(module, symbol);
    }
}

fn operands(module: &mut Module, pick: Pick<'_>) {
    each_body(module, |body| {
        let slots = body.all_ops().flat_map(|op| body.input_slots(op));
        let slots = slots.filter(|&slot| !body.used_value(slot).is_const() && pick());
        for slot in slots.collect::<Vec<_>>() {
            body.set_use(slot, zero(body, body.ty(body.used_value(slot))));
        }
    });
}

fn initializers(module: &mut Module, pick: Pick<'_>) {
    let (cx, is_llvm) = (module.cx().clone(), module.outline().is_none());
    each_global(module, |global| {
        if let GlobalKind::Variable(variable) = &mut global.kind
            && variable.initializer.is_some_and(|it| is_llvm && !cx.is_zero(it) && pick())
        {
            variable.initializer = Some(cx.zero(global.ty));
        }
    });
}

fn header(module: &mut Module, pick: Pick<'_>) {
    let header = &mut module.header;
    header.source_filename.take_if(|_| pick());
    header.triple.take_if(|_| pick());
    header.assembly.retain(|_| !pick());
    header.verbatim.retain(|_| !pick());
    header.named_metadata.retain(|_| !pick());
    header.named_types.retain(|_| !pick());
    header.comdats.retain(|_| !pick());
    header.aliases.retain(|_| !pick());
}

fn attributes(module: &mut Module, pick: Pick<'_>) {
    let cx = module.cx().clone();
    let mut thin = |dict: &mut Dict| {
        let kept: Vec<_> = cx.entries(*dict).iter().filter(|_| !pick()).copied().collect();
        *dict = cx.dict(&kept);
    };
    each_global(module, |global| {
        thin(&mut global.notes);
        if let GlobalKind::Function(function) = &mut global.kind {
            let attrs = &mut function.attrs;
            [&mut attrs.function, &mut attrs.result]
                .into_iter()
                .chain(&mut attrs.params)
                .for_each(&mut thin);
        }
    });
    each_body(module, |body| {
        for op in body.all_ops().collect::<Vec<_>>() {
            let mut notes = body.notes(op);
            thin(&mut notes);
            body.set_notes(op, notes);
            let Some(mut call) = cx.call_props(body.props(op)).cloned() else { continue };
            let attrs = &mut call.attrs;
            [&mut attrs.function, &mut attrs.result]
                .into_iter()
                .chain(&mut attrs.params)
                .for_each(&mut thin);
            body.set_props(op, cx.props(PropsData::Call(call)));
        }
    });
}

fn flags(module: &mut Module, pick: Pick<'_>) {
    let without = |body: &Body, op| body.flags(op).without(Flags::PROMISES);
    let is_place = |body: &Body, op| without(body, op) != body.flags(op);
    each_op(module, pick, is_place, |body, op| body.set_flags(op, without(body, op)));
}

/// It is one place, since a part of it is seldom valid.
pub(super) fn debug_information(module: &mut Module, pick: Pick<'_>) {
    if !pick() {
        return;
    }
    let cx = module.cx().clone();
    let plain = |notes| {
        cx.retain_attrs(notes, |note| {
            ![Name::DBG, Name::LOOP].contains(&note.key) && cx.bytes(note.key) != b"DIAssignID"
        })
    };
    module.header.named_metadata.retain(|(name, _)| cx.bytes(*name) != b"llvm.dbg.cu");
    each_global(module, |global| global.notes = plain(global.notes));
    each_body(module, |body| {
        for op in body.all_ops().collect::<Vec<_>>() {
            let records: Vec<_> = body.debug_records_before(op).collect();
            records.into_iter().for_each(|record| body.erase_debug_record(record));
            body.set_location(op, None);
            body.set_notes(op, plain(body.notes(op)));
        }
        for block in body.all_blocks() {
            for arg in body.block_args(block).to_vec() {
                body.set_arg_info(
                    arg,
                    lapidary_ir::ArgInfo { location: None, ..body.arg_info(arg) },
                );
            }
        }
    });
}
