//! Reading LLVM's debug information, and keeping it true while code changes.

use smallvec::SmallVec;

use crate::{
    Body, Context, DebugKind, DebugRecordData, Md, MdKind, MdOperand, Name, Op, Opcode,
    ProgramPlace, SourceLocation, Value,
};

/// How many links of a chain of types or scopes are followed.
const MAX_CHAIN: usize = 256;

/// How long an expression may grow as the ops behind a variable are erased.
const MAX_EXPRESSION: usize = 32;

impl Context {
    /// The node in a field of a specialized node.
    #[doc(hidden)]
    pub fn md_child(&self, md: Md, key: &str) -> Option<Md> {
        match self.md_field(md, self.name(key))? {
            MdOperand::Node(child) => Some(child),
            _ => None,
        }
    }

    /// A location as `file:line:column`.
    pub fn describe_location(&self, location: Md) -> Option<String> {
        if self.as_location(location).is_some() {
            return self.describe_mlir_location(location);
        }
        let SourceLocation { line, column, scope, .. } = *self.source_location(location)?;
        let MdOperand::String(file) =
            self.md_field(self.md_child(scope, "file")?, self.name("filename"))?
        else {
            return None;
        };
        Some(format!("{}:{line}:{column}", self.text(file)))
    }

    /// The place that a location names, if it has a line.
    #[doc(hidden)]
    pub fn program_place(&self, location: Md) -> Option<ProgramPlace> {
        let described = self.describe_location(location)?;
        let mut parts = described.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let directory = || {
            let file = self.md_child(self.source_location(location)?.scope, "file")?;
            match self.md_field(file, self.name("directory"))? {
                MdOperand::String(directory) => Some(self.text(directory).into_owned()),
                _ => None,
            }
        };
        let (file, directory) = (parts.next()?.to_owned(), directory().unwrap_or_default());
        (line > 0).then_some(ProgramPlace { file, directory, line, column })
    }

    /// The size in bits of a source variable.
    #[doc(hidden)]
    pub fn variable_bits(&self, variable: Md) -> Option<u64> {
        let types = std::iter::successors(self.md_child(variable, "type"), |&ty| {
            let is_array = self.md_child(ty, "elements").is_some();
            self.md_child(ty, "baseType").filter(|_| !is_array)
        });
        types.take(MAX_CHAIN).find_map(|ty| match self.md_field(ty, self.name("size"))? {
            MdOperand::Int(bits @ 1..) => Some(bits),
            _ => None,
        })
    }

    /// The operations of an expression, and the offset and size in bits of the fragment it describes.
    #[doc(hidden)]
    pub fn split_fragment(&self, expression: Md) -> (&[MdOperand], Option<(u64, u64)>) {
        match self.md_operands(expression) {
            [
                head @ ..,
                MdOperand::Word(Name::FRAGMENT),
                MdOperand::Int(offset),
                MdOperand::Int(size),
            ] => (head, Some((*offset, *size))),
            whole => (whole, None),
        }
    }

    /// The expression with these operations, for this fragment of a variable.
    #[doc(hidden)]
    pub fn debug_expression(&self, operations: &[MdOperand], fragment: Option<(u64, u64)>) -> Md {
        let fragment = fragment.map(|(offset, size)| {
            [MdOperand::Word(Name::FRAGMENT), MdOperand::Int(offset), MdOperand::Int(size)]
        });
        self.md(MdKind::Expression(
            operations.iter().copied().chain(fragment.into_iter().flatten()).collect(),
        ))
    }

    /// The same scope without a line, for code that no longer belongs to one.
    pub fn without_line(&self, location: Md) -> Md {
        self.source_location(location).map_or(location, |&place| {
            self.md(MdKind::Location(SourceLocation {
                line: 0,
                column: 0,
                atom_group: 0,
                atom_rank: 0,
                ..place
            }))
        })
    }
}

impl Body {
    /// Erases an op whose results only debug records mention, restating those where it can.
    #[inline]
    pub fn erase_unused(&mut self, op: Op) {
        if self.has_debug_records() {
            self.restate_debug_users(op);
        }
        self.erase(op);
    }

    /// `base` and `n`, if the op computes `base + n`.
    fn as_displacement(&self, op: Op) -> Option<(Value, i64)> {
        let (cx, result) = (self.cx(), self.result(op));
        cx.bit_size(self.ty(result))
            .filter(|&bits| bits <= 64 && !cx.is_vector(self.ty(result)))?;
        match self.opcode(op) {
            Opcode::GEP => Some((
                self.operand(op, 0),
                cx.gep_offset(self.ty(result), self.props(op), &self.operands(op)[1..])?,
            )),
            Opcode::ADD => self
                .with_constant(result, Opcode::ADD)
                .map(|(base, step)| (base, step.signed() as i64)),
            Opcode::PTRTOINT | Opcode::INTTOPTR | Opcode::BITCAST => {
                let source = self.operand(op, 0);
                let same_bits = cx.bit_size(self.ty(source)) == cx.bit_size(self.ty(result));
                (same_bits && !cx.is_vector(self.ty(source))).then_some((source, 0))
            }
            _ => None,
        }
    }

    fn restate_debug_users(&mut self, op: Op) {
        let records: SmallVec<[_; 4]> = self.debug_users(self.result(op)).collect();
        let Some((base, step)) = records.first().and_then(|_| self.as_displacement(op)) else {
            return;
        };
        for record in records {
            let (cx, data) = (self.cx(), self.debug_record(record));
            let Some(expression) = data.expression.filter(|_| !data.arg_list) else { continue };
            let word = |text| MdOperand::Word(cx.name(text));
            let (old, fragment) = cx.split_fragment(expression);
            let mut operations = match step {
                0 => Vec::new(),
                1.. => vec![word("DW_OP_plus_uconst"), MdOperand::Int(step.unsigned_abs())],
                _ => vec![
                    word("DW_OP_constu"),
                    MdOperand::Int(step.unsigned_abs()),
                    word("DW_OP_minus"),
                ],
            };
            operations.extend(old);
            let computed = word("DW_OP_stack_value");
            match data.kind {
                _ if old.len() > MAX_EXPRESSION || old.contains(&word("DW_OP_LLVM_arg")) => {
                    continue;
                }
                DebugKind::Value if old.is_empty() => {
                    operations.extend((step != 0).then_some(computed))
                }
                DebugKind::Value if old.last() == Some(&computed) => {}
                DebugKind::Declare => {}
                _ => continue,
            }
            let expression = Some(cx.debug_expression(&operations, fragment));
            self.set_debug_record(record, DebugRecordData { expression, ..data }, &[base]);
        }
    }
}
