//! Each driver of the dataflow solver, with a lattice of our own. A line that ends in `// is FACT`
//! states what must be found of the value that it defines, or of the state just before it.

use lapidary::Toolbox;
use lapidary::analysis::dataflow::{
    DenseAnalysis, DenseSolution, Direction, Lattice, Program, SparseBackward, SparseForward,
    solve_backward, solve_forward_across_calls,
};
use lapidary::ir::{Body, Module, Op, Opcode, Value};

/// A set of letters.
#[derive(Clone, Copy, Default, PartialEq)]
struct Letters(u32);

impl Letters {
    fn of(letter: u8) -> Self {
        Self(1 << (letter - b'a'))
    }

    fn show(self) -> String {
        match self {
            Self(0) => "nothing".to_owned(),
            Self(u32::MAX) => "anything".to_owned(),
            _ => (b'a'..=b'z').filter(|&it| self.0 & Self::of(it).0 != 0).map(char::from).collect(),
        }
    }
}

impl Lattice for Letters {
    fn top() -> Self {
        Self(u32::MAX)
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The letter of an op such as `mark.a`.
fn mark(body: &Body, op: Op) -> Option<Letters> {
    Some(Letters::of(body.op_name(op).strip_prefix("mark.")?.as_bytes()[0]))
}

fn check(text: &str, fact: impl Fn(&Program<'_>, usize, Op) -> Option<Letters>) {
    let registry = Toolbox::standard().registry.into();
    let module: Module = lapidary::mlir::read(text.as_bytes(), registry).unwrap();
    lapidary::ir::verify_module(&module).unwrap();
    let (program, mut checked) = (Program::module(&module), 0);
    for (function, body) in program.bodies().iter().enumerate() {
        // A terminator that the text leaves out is placed at the op around it.
        let is_written =
            |&op: &Op| body.parent_op(op).is_none_or(|it| body.origin(it) != body.origin(op));
        for op in body.all_ops().filter(is_written) {
            let line = body.origin(op).and_then(|at| text[at as usize..].lines().next());
            if let Some((line, expected)) = line.and_then(|line| line.split_once("// is ")) {
                let found =
                    fact(&program, function, op).map_or("unreached".to_owned(), Letters::show);
                assert_eq!(found, expected, "at {line}");
                checked += 1;
            }
        }
    }
    assert_eq!(checked, text.matches("// is ").count());
}

/// Which marks each value comes from.
struct Origins;

impl SparseForward for Origins {
    type Fact = Letters;

    fn constant(&self, _: Value) -> Letters {
        Letters::default()
    }

    fn source(&self, _: &Body, _: Value) -> Letters {
        Letters::of(b's')
    }

    fn transfer(&self, body: &Body, op: Op, operands: &[Letters]) -> Letters {
        mark(body, op).unwrap_or(operands.iter().fold(Letters::default(), |all, one| all.join(one)))
    }

    fn transfer_further(&self, body: &Body, op: Op, _: usize, operands: &[Letters]) -> Letters {
        self.transfer(body, op, operands)
    }
}

#[test]
fn sparse_forward() {
    let text = r#"
        func.func private @second(%x: i32, %y: i32, %c: i1) -> i32 {
          %both = arith.addi %x, %y : i32 // is abc
          cf.cond_br %c, ^again, ^end(%y : i32)
        ^again:
          %r = func.call @second(%y, %y, %c) : (i32, i32, i1) -> i32
          cf.br ^end(%r : i32)
        ^end(%out: i32):
          return %out : i32
        }
        func.func private @never(%x: i32) {
          %idle = "mark.z"() : () -> i32 // is nothing
          return
        }
        func.func @main(%p: i32, %go: i1) {
          %a = "mark.a"() : () -> i32
          %b = "mark.b"() : () -> i32
          %c = "mark.c"() : () -> i32
          %chosen = scf.if %go -> i32 { // is bc
            scf.yield %b : i32
          } else {
            scf.yield %c : i32
          }
          %called = func.call @second(%a, %chosen, %go) : (i32, i32, i1) -> i32 // is bc
          %r:2 = affine.for %i = 0 to 4 iter_args(%u = %a, %v = %b) -> (i32, i32) { // is abs
            %low, %high = arith.mului_extended %v, %p : i32
            affine.yield %v, %high : i32, i32
          }
          %second = arith.addi %r#1, %r#1 : i32 // is bs
          "other.region"() ({
          ^bb0(%given: i32):
            %inside = arith.addi %given, %a : i32 // is as
            "other.end"() : () -> ()
          }) : () -> ()
          return
        }"#;
    check(text, |program, function, op| {
        let solutions = solve_forward_across_calls(program, &Origins);
        Some(*solutions[function].fact(program.bodies()[function].result(op)))
    });
}

/// Which marks each value goes into.
struct Destinations;

impl SparseBackward for Destinations {
    type Fact = Letters;

    fn transfer(&self, body: &Body, op: Op, _: usize, results: &[Letters]) -> Letters {
        match body.opcode(op) {
            Opcode::ADD => results[0],
            _ => mark(body, op).unwrap_or(Letters::top()),
        }
    }
}

#[test]
fn sparse_backward() {
    let text = r#"
        func.func private @first(%x: i32, %y: i32) -> i32 {
          cf.br ^end(%x : i32)
        ^end(%out: i32):
          "mark.c"(%out) : (i32) -> ()
          return %out : i32
        }
        func.func @main(%p: i32) -> i32 {
          %passed = arith.addi %p, %p : i32 // is abc
          %ignored = arith.addi %p, %p : i32 // is nothing
          %called = func.call @first(%passed, %ignored) : (i32, i32) -> i32 // is ab
          %late = arith.addi %p, %p : i32 // is a
          %r:2 = affine.for %i = 0 to 4 iter_args(%u = %late, %v = %called) -> (i32, i32) {
            "mark.a"(%u) : (i32) -> ()
            %next = arith.addi %v, %v : i32 // is ab
            affine.yield %v, %next : i32, i32
          }
          "mark.b"(%r#1) : (i32) -> ()
          %returned = arith.addi %p, %p : i32 // is anything
          return %returned : i32
        }"#;
    check(text, |program, function, op| {
        Some(
            solve_backward(program, &Destinations)[function][program.bodies()[function].result(op)],
        )
    });
}

/// Which marks can be the nearest: the last one passed, or going backward, the next.
struct Nearest<const FORWARD: bool>;

impl<const FORWARD: bool> DenseAnalysis for Nearest<FORWARD> {
    type State = Letters;
    const DIRECTION: Direction = if FORWARD { Direction::Forward } else { Direction::Backward };

    fn boundary(&self, _: &Body) -> Letters {
        Letters::of(b's')
    }

    fn transfer(&self, body: &Body, op: Op, state: &mut Letters) {
        *state = mark(body, op).unwrap_or(*state);
    }
}

#[test]
fn dense_forward() {
    let text = r#"
        func.func private @callee(%go: i1) {
          cf.cond_br %go, ^marked, ^end // is ab
        ^marked:
          "mark.c"() : () -> ()
          cf.br ^end
        ^end:
          return
        }
        func.func private @never() {
          return // is unreached
        }
        func.func @main(%go: i1) {
          scf.if %go { // is s
            "mark.a"() : () -> ()
          } else {
            "mark.b"() : () -> ()
          }
          func.call @callee(%go) : (i1) -> () // is ab
          "mark.d"() : () -> () // is abc
          affine.for %i = 0 to 4 {
            "mark.e"() : () -> () // is de
          }
          "mark.f"() : () -> ()
          "other.regions"() ({
            "mark.g"() : () -> () // is fgh
          }, {
            "mark.h"() : () -> ()
          }) : () -> ()
          return // is fgh
        }"#;
    check(text, |program, function, op| {
        DenseSolution::new(&Nearest::<true>, program).before(function, op)
    });
}

#[test]
fn dense_backward() {
    let text = r#"
        func.func private @callee(%go: i1) {
          scf.if %go { // is abc
            "mark.a"() : () -> ()
          }
          return // is bc
        }
        func.func @main(%go: i1) {
          func.call @callee(%go) : (i1) -> () // is abc
          scf.while : () -> () {
            scf.condition(%go) // is bc
          } do {
            "mark.b"() : () -> ()
            scf.yield // is bc
          }
          "mark.c"() : () -> ()
          cf.cond_br %go, ^forever, ^end // is ds
        ^forever:
          "mark.d"() : () -> ()
          cf.br ^forever // is d
        ^end:
          return // is s
        }"#;
    check(text, |program, function, op| {
        DenseSolution::new(&Nearest::<false>, program).before(function, op)
    });
}
