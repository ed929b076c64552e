//! The library function behind `control-flow-sink`, with callbacks of our own.

use lapidary::Toolbox;
use lapidary::ir::{Body, Opcode};
use lapidary::pass::{Log, Pass, PassContext, PassResult, Settings, pass};
use lapidary::transforms::sink::control_flow_sink;

pass! {
    /// Sinks loads, which the standard pass leaves, and names what it moves.
    struct SinkLoads("sink-loads") {}
}

impl Pass for SinkLoads {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let sunk = cx.ir().name("sunk");
        let moved = control_flow_sink(
            body,
            cx,
            |body, op, _block| body.opcode(op) == Opcode::MEMREF_LOAD,
            |body, op, point| {
                body.move_op(op, point);
                body.set_value_name(body.result(op), Some(sunk));
            },
        );
        assert_eq!(moved, 1);
        Ok(())
    }
}

#[test]
fn callbacks_choose_what_moves_and_move_it() {
    let text = "
        func.func @f(%c: i1, %m: memref<i32>, %x: i32) -> i32 {
          %once = memref.load %m[] : memref<i32>
          %often = memref.load %m[] : memref<i32>
          %square = arith.muli %x, %x : i32
          %r = scf.if %c -> i32 {
            scf.yield %once : i32
          } else {
            scf.yield %square : i32
          }
          %s = affine.for %i = 0 to 4 iter_args(%v = %r) -> i32 {
            affine.yield %often : i32
          }
          return %s : i32
        }";
    let mut toolbox = Toolbox::standard();
    toolbox.passes.add(SinkLoads::default);
    let pipeline = toolbox.passes.parse("sink-loads").unwrap();
    let mut module = lapidary::mlir::read(text.as_bytes(), toolbox.registry.into()).unwrap();
    pipeline.run_on(&mut module, &Settings::default(), &mut Log::default()).unwrap();
    lapidary::ir::verify_module(&module).unwrap();

    let mut written = Vec::new();
    lapidary::mlir::write(&module, Default::default(), &mut written).unwrap();
    let written = String::from_utf8(written).unwrap();
    let defined: Vec<_> = written
        .lines()
        .filter_map(|line| line.trim().strip_prefix('%')?.split(' ').next())
        .collect();
    assert_eq!(defined, ["often", "square", "r", "sunk", "s"]);
}
