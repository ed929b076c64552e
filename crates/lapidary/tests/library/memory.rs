//! The memory analyses, and the memory passes on a dialect of objects with keyed entries.

use std::collections::BTreeSet;
use std::sync::Arc;

use lapidary::Toolbox;
use lapidary::analysis::{AliasAnalysis, MemorySsa, MemoryState};
use lapidary::ir::{
    AllocatesHeap, Body, DomTree, Effects, FoldsRead, Handle, NewOp, Op, OpInfo, Opcode, Point,
    Registry, Touch, Touches, Type,
};
use lapidary::pass::{Log, Settings};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// The writes that can be the last before `op`. Nothing stands for the function's entry.
fn last_writes(body: &Body, memory: &MemorySsa<'_>, op: Op) -> BTreeSet<Option<usize>> {
    let (mut found, mut joins) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = Vec::from_iter(memory.before(body, op));
    while let Some(state) = pending.pop() {
        match state {
            MemoryState::Start(_) => _ = found.insert(None),
            MemoryState::Write(write) => _ = found.insert(Some(write.index())),
            MemoryState::Join(block) if joins.insert(block.index()) => pending
                .extend(body.predecessors(block).filter_map(|pred| memory.at_end(body, pred))),
            MemoryState::Join(_) => {}
        }
    }
    found
}

#[test]
fn updating_memory_ssa_agrees_with_computing_it_anew() {
    let registry = Arc::new(Registry::default());
    for seed in 0..100 {
        let mut random = Random(seed);
        let mut text = String::from("define void @f(ptr %p, i1 %c) {\n  br label %b0\n");
        for block in 0..8 {
            let (yes, no) = (
                (block + 1 + random.below(2)).min(8),
                random.below(9).max(block * (seed % 2) as usize),
            );
            let store = ["store i8 0, ptr %p", "", ""][random.below(3)];
            text += &format!("b{block}:\n {store}\n br i1 %c, label %b{yes}, label %b{no}\n");
        }
        text += "b8:\n  ret void\n}\n";
        let mut module = lapidary::llvm::read(text.as_bytes(), registry.clone()).unwrap();
        let function = module.symbols().all()[0];
        let (body, symbols) = module.body_mut(function).unwrap();
        let dominators = Arc::new(DomTree::new(body));
        let compute = |body: &Body| {
            MemorySsa::new(body, AliasAnalysis::new(symbols, function), dominators.clone())
        };
        let mut updated = compute(body);
        for _ in 0..20 {
            let ops: Vec<Op> =
                dominators.preorder().iter().flat_map(|&block| body.ops(block)).collect();
            let (chosen, address) = (ops[random.below(ops.len())], body.params()[0]);
            let operands = [symbols.cx().uint(Type::I8, 1), address];
            if body.next_op(chosen).is_some() {
                body.erase(chosen);
            } else {
                let new = match random.below(3) {
                    0 => NewOp::new(Opcode::LOAD, Type::I8, &operands[1..]),
                    _ => NewOp::new(Opcode::STORE, Type::VOID, &operands),
                };
                let place =
                    [Point::Before(chosen), Point::Start(body.block_of(chosen))][random.below(2)];
                let op = body.insert(place, new);
                updated.insert(body, op);
            }
            let anew = compute(body);
            for op in body.all_ops() {
                assert_eq!(
                    last_writes(body, &updated, op),
                    last_writes(body, &anew, op),
                    "seed {seed}"
                );
            }
        }
    }
}

/// `toy.get(object, key)` and `toy.set(object, key, value)` touch one entry.
fn entry(body: &Body, op: Op, found: &mut dyn FnMut(Touch)) {
    let access = body.info(op).effects & (Effects::READ | Effects::WRITE);
    let (object, key) = (Some(body.operand(op, 0)), Some(body.operand(op, 1)));
    found(Touch { object, resource: body.cx().name("entries"), key, access });
}

fn add_toy_dialect(registry: &mut Registry) {
    let mut add = |name, effects| registry.add_op(OpInfo { effects, ..OpInfo::new(name) });
    let (new, file) = (add("toy.new", Effects::ALLOCATE), add("toy.file", Effects::ALLOCATE));
    let (get, set) = (add("toy.get", Effects::READ), add("toy.set", Effects::WRITE));
    let grow = add("toy.grow", Effects::WRITE);
    add("toy.local", Effects::ALLOCATE);
    let move_to_stack = |body: &mut Body, op| {
        body.set_opcode(op, body.cx().registry().opcode("toy.local").unwrap())
    };
    registry.attach(new, AllocatesHeap { stack_elements: |_, _| Some(2), move_to_stack });
    // A file must be closed when its object is collected.
    registry.attach(file, AllocatesHeap { stack_elements: |_, _| None, move_to_stack });
    registry.attach(get, Touches(entry));
    registry.attach(set, Touches(entry));
    registry.attach(
        grow,
        Touches(|body, _, found| {
            found(Touch {
                object: None,
                resource: body.cx().name("lengths"),
                key: None,
                access: Effects::WRITE,
            })
        }),
    );
    registry.attach(
        get,
        FoldsRead(|body, _, reader, writer| match *body.operands(writer) {
            [] => Some(body.cx().zero(Type::I32)),
            [_, key, value] => (key == body.operand(reader, 1)).then_some(value),
            _ => None,
        }),
    );
}

/// What `passes` leave of the ops of a function, one on each line.
fn optimize_toy(passes: &str, ops: &str) -> String {
    let text = format!(
        "func.func @f(%given: !toy.object, %x: i32, %k: i32) -> i32 {{
           %one = arith.constant 1 : i32
           %two = arith.constant 2 : i32
           {ops}
         }}"
    );
    let text = text
        .replace(":new", ": () -> !toy.object")
        .replace(":get", ": (!toy.object, i32) -> i32")
        .replace(":set", ": (!toy.object, i32, i32) -> ()");
    let mut toolbox = Toolbox::standard();
    add_toy_dialect(&mut toolbox.registry);
    let pipeline = toolbox.passes.parse(passes).unwrap();
    let mut module = lapidary::mlir::read(text.as_bytes(), toolbox.registry.into()).unwrap();
    pipeline.run_on(&mut module, &Settings::default(), &mut Log::default()).unwrap();
    lapidary::ir::verify_module(&module).unwrap();
    let body = module.bodies().next().unwrap().1;
    let names = body.all_ops().filter_map(|op| body.info(op).name.strip_prefix("toy."));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_reader_is_folded_past_other_keys_and_other_resources() {
    let ops = r#"
        "toy.set"(%given, %one, %x) :set
        "toy.set"(%given, %two, %k) :set
        "toy.grow"() : () -> ()
        %v = "toy.get"(%given, %one) :get
        return %v : i32"#;
    assert_eq!(optimize_toy("pylir-load-forwarding", ops), "set set grow");
    assert_eq!(optimize_toy("load-forwarding", &ops.replace("%two", "%k")), "set set grow get");
}

#[test]
fn a_reader_is_folded_against_the_op_that_made_its_object() {
    let ops = r#"
        %o = "toy.new"() :new
        "toy.set"(%o, %two, %x) :set
        "toy.set"(%given, %one, %x) :set
        %v = "toy.get"(%o, %one) :get
        return %v : i32"#;
    assert_eq!(optimize_toy("load-forwarding", ops), "new set set");
    assert_eq!(optimize_toy("load-forwarding,dse", ops), "set");
}

#[test]
fn an_entry_that_is_set_again_unread_is_set_once() {
    let ops = r#"
        "toy.set"(%given, %one, %x) :set
        %v = "toy.get"(%given, %two) :get
        "toy.set"(%given, %one, %v) :set
        return %v : i32"#;
    assert_eq!(optimize_toy("dse", ops), "get set");
    assert_eq!(optimize_toy("dse", &ops.replace("%two", "%k")), "set get set");
}

#[test]
fn an_object_with_something_to_release_stays_on_the_heap() {
    let ops = r#"
        %o = "toy.new"() :new
        %f = "toy.file"() :new
        %v = "toy.get"(%o, %k) :get
        %w = "toy.get"(%f, %v) :get
        return %w : i32"#;
    assert_eq!(optimize_toy("heap-to-stack", ops), "local file get get");
}
