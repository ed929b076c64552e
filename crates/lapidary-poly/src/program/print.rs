//! A program as C-like text.

use std::fmt::Write;

use lapidary_ir::{Body, Opcode, Symbols, Traits};

use super::{Leaf, Loop, Program, Reference, Run, Sharing, Step, Temporary};
use crate::model::{Node, NodeId, Scop};

/// How much of a statement's computation is written out. Shared nodes could make it exponential.
const LONGEST_EXPRESSION: usize = 400;

struct Printer<'a> {
    scop: &'a Scop,
    body: &'a Body,
    symbols: &'a Symbols,
    text: String,
}

impl Program {
    pub(crate) fn print(&self, scop: &Scop, body: &Body, symbols: &Symbols) -> String {
        let mut printer = Printer { scop, body, symbols, text: String::new() };
        for Temporary { array, extents, .. } in &self.temporaries {
            let extents = extents.iter().map(|[least, most]| format!("[{least} .. {most}]"));
            let (name, extents) = (scop[*array].short_name(), extents.collect::<String>());
            printer.line(0, &format!("temporary {name}{extents};"));
        }
        printer.steps(&self.for_all_sizes(), 0);
        printer.text
    }
}

fn note(it: &Loop) -> String {
    let manner = it.jam.filter(|jam| jam.in_vectors || jam.copies > 1).map(|jam| {
        match (jam.in_vectors, jam.copies) {
            (true, 1) => "in vectors".to_owned(),
            (true, copies) => format!("{copies} vectors at once"),
            (false, copies) => format!("{copies} at once"),
        }
    });
    let sharing = it.sharing.map(|sharing| match sharing {
        Sharing::Wavefront => "on threads, as a wavefront".to_owned(),
        _ => "on threads".to_owned(),
    });
    let notes: Vec<_> = manner.into_iter().chain(sharing).collect();
    if notes.is_empty() { String::new() } else { format!("  // {}", notes.join(", ")) }
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        let _ = writeln!(self.text, "{:1$}{line}", "", 2 * depth);
    }

    fn block(&mut self, depth: usize, head: &str, note: &str, steps: &[Step]) {
        let is_bare = matches!(steps, [Step::Loop(_) | Step::Run(_)]);
        self.line(depth, &format!("{head}{}{note}", if is_bare { "" } else { " {" }));
        self.steps(steps, depth + 1);
        if !is_bare {
            self.line(depth, "}");
        }
    }

    fn steps(&mut self, steps: &[Step], depth: usize) {
        for step in steps {
            match step {
                Step::Loop(it) => {
                    let Loop { iterator: name, first, last, step, .. } = &**it;
                    let step = if *step == 1 { "++".to_owned() } else { format!(" += {step}") };
                    let past = super::Linear::from(last) + 1;
                    let test = match past.constant == 0 || past.as_number().is_some() {
                        true => format!("{name} < {past}"),
                        false => format!("{name} <= {}", past + -1),
                    };
                    let head = format!("for ({name} = {first}; {test}; {name}{step})");
                    self.block(depth, &head, &note(it), &it.body);
                }
                Step::If(condition, then, otherwise) => {
                    self.block(depth, &format!("if ({condition})"), "", then);
                    if !otherwise.is_empty() {
                        self.block(depth, "else", "", otherwise);
                    }
                }
                Step::Run(run) => {
                    let value = |node| {
                        let mut text = String::new();
                        self.node(run, node, 0, &mut text);
                        text
                    };
                    let guard = run.guard.map(|guard| format!("if ({}) ", value(guard)));
                    let (write, value) = (self.reference(&run.write), value(run.value));
                    self.line(depth, &format!("{}{write} = {value};", guard.unwrap_or_default()));
                }
            }
        }
    }

    fn reference(&self, reference: &Reference) -> String {
        let subscripts = reference.subscripts.iter().map(|it| format!("[{it}]"));
        self.scop[reference.array].short_name().to_owned() + &subscripts.collect::<String>()
    }

    /// Writes a node, in parentheses if it binds less tightly than `least`.
    fn node(&self, run: &Run, node: NodeId, least: u8, text: &mut String) {
        if text.len() > LONGEST_EXPRESSION {
            return text.push('…');
        }
        let body = self.body;
        let (strength, pieces, operands): (u8, Vec<String>, &[NodeId]) =
            match (&self.scop.statements[run.statement].nodes[node], &run.leaves[node]) {
                (_, Leaf::Zero) => (9, vec!["0".to_owned()], &[]),
                (_, Leaf::Read(reference)) => (9, vec![self.reference(reference)], &[]),
                (_, Leaf::Index(index))
                    if index.terms().len() + usize::from(index.constant != 0) > 1 =>
                {
                    (1, vec![index.to_string()], &[])
                }
                (_, Leaf::Index(index)) => (9, vec![index.to_string()], &[]),
                (Node::Invariant(id), _) => (9, vec![self.scop.invariants[id.0].name.clone()], &[]),
                (Node::Choose(parts), _) => (1, pieces(&["", " ? ", " : ", ""]), parts),
                (Node::Compute { like, operands }, _) => {
                    let (opcode, flags) = (body.opcode(*like), body.flags(*like));
                    let infix = |strength, sign| (strength, pieces(&["", sign, ""]), &operands[..]);
                    let call = |name: &str, operands: &'_ [NodeId]| {
                        let mut all = vec![format!("{name}(")];
                        all.extend(operands.iter().skip(1).map(|_| ", ".to_owned()));
                        all.push(")".to_owned());
                        all
                    };
                    match opcode {
                        Opcode::ADD | Opcode::FADD => infix(4, " + "),
                        Opcode::SUB | Opcode::FSUB => infix(4, " - "),
                        Opcode::MUL | Opcode::FMUL => infix(5, " * "),
                        Opcode::SDIV | Opcode::UDIV | Opcode::FDIV => infix(5, " / "),
                        Opcode::SREM | Opcode::UREM => infix(5, " % "),
                        Opcode::FMULADD => (4, pieces(&["", " * ", " + ", ""]), operands),
                        Opcode::FNEG => (6, pieces(&["-", ""]), operands),
                        Opcode::SELECT => (1, pieces(&["", " ? ", " : ", ""]), operands),
                        Opcode::ICMP => infix(3, comparison(flags.int_predicate().name())),
                        Opcode::FCMP => infix(3, comparison(flags.float_predicate().name())),
                        _ if body.has_traits(*like, Traits::CALL) && operands.len() > 1 => {
                            let callee = body.cx().as_symbol(body.operand(*like, 0));
                            let name = callee.map(|it| self.symbols.display_name(it));
                            (9, call(&name.unwrap_or_default(), &operands[1..]), &operands[1..])
                        }
                        _ => (9, call(body.info(*like).name, operands), operands),
                    }
                }
                _ => (9, Vec::new(), &[]),
            };
        let is_fused = pieces.len() == 4 && strength == 4;
        text.push_str(if strength < least { "(" } else { "" });
        for (position, piece) in pieces.iter().enumerate() {
            text.push_str(piece);
            if let Some(&operand) = operands.get(position) {
                let least = match (strength, position) {
                    (9, _) => 0,
                    (_, 0 | 1) if is_fused => 5 + position as u8,
                    (4 | 5, 0) => strength,
                    _ => strength + 1,
                };
                self.node(run, operand, least, text);
            }
        }
        text.push_str(if strength < least { ")" } else { "" });
    }
}

fn pieces(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&it| it.to_owned()).collect()
}

fn comparison(predicate: &str) -> &'static str {
    let signs = [("eq", " == "), ("ne", " != "), ("lt", " < "), ("le", " <= "), ("gt", " > ")];
    let known = signs.into_iter().chain([("ge", " >= ")]).find(|it| predicate.ends_with(it.0));
    known.map_or(" <=> ", |it| it.1)
}
