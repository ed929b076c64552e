//! Instructions other than calls and phis.

use lapidary_ir::{
    AtomicOrdering, AtomicProps, Flags, FloatPredicate, IntPredicate, NewOp, Op, Opcode, Point,
    Props, PropsData, StructType, Traits, Type, TypeData, Value,
};

use super::body::BodyParser;
use super::constants::{address_type, vector_op_type};
use super::cursor::{Parsed, fail};
use crate::spelling::{ORDERINGS, TAILS, flag_words};

#[inline]
#[rustfmt::skip]
pub(super) fn opcode_named(word: &[u8]) -> Option<Opcode> {
    use Opcode as O;
    Some(match word {
        b"load" => O::LOAD, b"store" => O::STORE, b"getelementptr" => O::GEP, b"alloca" => O::ALLOCA,
        b"call" => O::CALL, b"invoke" => O::INVOKE, b"callbr" => O::CALLBR,
        b"br" => O::BR, b"ret" => O::RET, b"switch" => O::SWITCH, b"indirectbr" => O::INDIRECTBR,
        b"unreachable" => O::UNREACHABLE, b"resume" => O::RESUME, b"landingpad" => O::LANDINGPAD,
        b"catchswitch" => O::CATCHSWITCH, b"catchpad" => O::CATCHPAD, b"catchret" => O::CATCHRET,
        b"cleanuppad" => O::CLEANUPPAD, b"cleanupret" => O::CLEANUPRET,
        b"add" => O::ADD, b"sub" => O::SUB, b"mul" => O::MUL, b"udiv" => O::UDIV, b"sdiv" => O::SDIV,
        b"urem" => O::UREM, b"srem" => O::SREM, b"shl" => O::SHL, b"lshr" => O::LSHR,
        b"ashr" => O::ASHR, b"and" => O::AND, b"or" => O::OR, b"xor" => O::XOR,
        b"fneg" => O::FNEG, b"fadd" => O::FADD, b"fsub" => O::FSUB, b"fmul" => O::FMUL,
        b"fdiv" => O::FDIV, b"frem" => O::FREM,
        b"icmp" => O::ICMP, b"fcmp" => O::FCMP, b"select" => O::SELECT, b"freeze" => O::FREEZE,
        b"trunc" => O::TRUNC, b"zext" => O::ZEXT, b"sext" => O::SEXT, b"fptrunc" => O::FPTRUNC,
        b"fpext" => O::FPEXT, b"fptoui" => O::FPTOUI, b"fptosi" => O::FPTOSI, b"uitofp" => O::UITOFP,
        b"sitofp" => O::SITOFP, b"ptrtoint" => O::PTRTOINT, b"ptrtoaddr" => O::PTRTOADDR,
        b"inttoptr" => O::INTTOPTR, b"bitcast" => O::BITCAST, b"addrspacecast" => O::ADDRSPACECAST,
        b"extractelement" => O::EXTRACTELEMENT, b"insertelement" => O::INSERTELEMENT,
        b"shufflevector" => O::SHUFFLEVECTOR, b"extractvalue" => O::EXTRACTVALUE,
        b"insertvalue" => O::INSERTVALUE, b"fence" => O::FENCE, b"cmpxchg" => O::CMPXCHG,
        b"atomicrmw" => O::ATOMICRMW, b"va_arg" => O::VA_ARG,
        _ => return None,
    })
}

const ATOMIC_OPERATIONS: &str = "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin
    fmaximum fminimum uinc_wrap udec_wrap usub_cond usub_sat";

/// The op being read, without its operands.
pub(super) type Draft = NewOp<'static>;

impl BodyParser<'_, '_, '_> {
    /// Reads the instruction whose statement starts at `at`. A debug intrinsic makes no op.
    #[inline]
    pub(super) fn instruction(&mut self, at: usize) -> Parsed<Option<Op>> {
        use Opcode as O;
        let word = self.p.peek_word();
        let mut op = NewOp::new(O::CALL, Type::VOID, &[]);
        match opcode_named(word) {
            Some(opcode) if self.p.byte(word.len()) != b':' => {
                self.p.advance(word.len());
                op.opcode = opcode;
            }
            _ => {
                let Some(tail) = self.p.eat_any(TAILS) else { return self.no_instruction() };
                self.p.expect_word("call")?;
                op.flags = op.flags.with_tail(tail);
            }
        }
        self.operands.clear();
        self.targets.clear();
        match op.opcode {
            O::LOAD | O::STORE => self.access(&mut op)?,
            O::GEP => self.address(&mut op)?,
            O::ALLOCA => self.alloca(&mut op)?,
            O::CALL | O::INVOKE | O::CALLBR => {
                if !self.call(&mut op)? {
                    return Ok(None);
                }
                self.check_fast_math(op.flags, op.ty, at)?;
            }
            O::FENCE | O::CMPXCHG | O::ATOMICRMW => self.atomic(&mut op)?,
            O::LANDINGPAD | O::CATCHSWITCH | O::CATCHPAD | O::CLEANUPPAD => self.pad(&mut op)?,
            _ if self.p.cx.registry().info(op.opcode).traits.contains(Traits::TERMINATOR) => {
                self.terminator(&mut op)?;
            }
            _ => self.computation(&mut op, at)?,
        }
        (op.location, op.notes) = self.p.instruction_attachments()?;
        let new = NewOp { operands: &self.operands, origin: Some(at as u32), ..op };
        let op = self.body.insert(Point::End(self.block), new);
        for &target in &self.targets {
            self.body.add_edge(op, target, &[]);
        }
        Ok(Some(op))
    }

    #[cold]
    fn no_instruction<T>(&mut self) -> Parsed<T> {
        let (at, word) = (self.p.pos, self.p.peek_word());
        if self.p.at_end() {
            fail(at, "the input ends inside a function")
        } else if self.p.peek() == b'}' || self.label()?.is_some() {
            fail(at, "the block before this must end in a terminator, such as 'br' or 'ret'")
        } else if matches!(word, b"define" | b"declare") {
            fail(at, "expected '}' to end the function before this")
        } else if word.is_empty() {
            fail(at, "expected an instruction")
        } else {
            fail(at, format!("'{}' is not an instruction", word.escape_ascii()))
        }
    }

    /// Reads an operand of a known type.
    #[inline]
    pub(super) fn operand_of(&mut self, ty: Type) -> Parsed<()> {
        self.value(ty).map(|value| self.operands.push(value))
    }

    /// Reads an operand with its type, and returns that.
    pub(super) fn operand(&mut self) -> Parsed<Type> {
        let ty = self.p.ty()?;
        self.operand_of(ty).map(|()| ty)
    }

    #[inline]
    fn next_operand(&mut self) -> Parsed<Type> {
        self.p.expect(b',')?;
        self.operand()
    }

    pub(super) fn target(&mut self) -> Parsed<()> {
        self.block_operand().map(|block| self.targets.push(block))
    }

    /// `[label %a, label %b]`.
    pub(super) fn target_list(&mut self) -> Parsed<()> {
        let mut more = self.p.open_list(b'[', b']')?;
        while more {
            self.target()?;
            more = self.p.continue_list(b']')?;
        }
        Ok(())
    }

    fn computation(&mut self, op: &mut Draft, at: usize) -> Parsed<()> {
        use Opcode as O;
        let cx = self.p.cx;
        op.flags = self.p.flags(flag_words(op.opcode));
        if matches!(op.opcode, O::ICMP | O::FCMP) {
            op.flags = self.predicate(op.opcode, op.flags)?;
        }
        let first = self.operand()?;
        op.ty = match op.opcode {
            O::FNEG | O::FREEZE => first,
            O::SELECT => {
                self.next_operand()?;
                let ty = self.next_operand()?;
                self.check_fast_math(op.flags, ty, at).map(|()| ty)?
            }
            O::EXTRACTELEMENT => vector_op_type(cx, op.opcode, first, self.next_operand()?),
            O::INSERTELEMENT | O::SHUFFLEVECTOR => {
                self.next_operand()?;
                vector_op_type(cx, op.opcode, first, self.next_operand()?)
            }
            O::EXTRACTVALUE => self.path(op, first)?,
            O::INSERTVALUE => {
                self.next_operand()?;
                self.path(op, first).map(|_| first)?
            }
            O::VA_ARG => {
                self.p.expect(b',')?;
                self.p.ty()?
            }
            _ if cx.registry().info(op.opcode).traits.contains(Traits::CAST) => {
                self.p.expect_word("to")?;
                self.p.ty()?
            }
            opcode => {
                self.p.expect(b',')?;
                self.operand_of(first)?;
                let compares = matches!(opcode, O::ICMP | O::FCMP);
                if compares { cx.with_scalar_type(first, Type::I1) } else { first }
            }
        };
        Ok(())
    }

    fn predicate(&mut self, opcode: Opcode, flags: Flags) -> Parsed<Flags> {
        let (at, word) = (self.p.pos, self.p.word());
        let flags = if opcode == Opcode::FCMP {
            FloatPredicate::from_name(word).map(|predicate| flags.with_float_predicate(predicate))
        } else {
            let found = IntPredicate::ALL.into_iter().find(|known| known.name().as_bytes() == word);
            found.map(|predicate| flags.with_int_predicate(predicate))
        };
        flags.map_or_else(|| fail(at, "expected a predicate, such as 'eq' or 'olt'"), Ok)
    }

    /// Reads the path into an aggregate of type `ty`, and returns the type that it leads to.
    fn path(&mut self, op: &mut Draft, mut ty: Type) -> Parsed<Type> {
        let (cx, mut path) = (self.p.cx, Vec::new());
        self.p.expect(b',')?;
        while path.is_empty() || self.p.eat_operand_comma() {
            let (at, index) = (self.p.pos, self.p.number::<u32>()?);
            let Some(member) = cx.member_type(ty, index.into()).filter(|_| cx.is_aggregate(ty))
            else {
                return fail(at, format!("'{}' has no member {index}", self.p.spell(ty)));
            };
            path.push(index);
            ty = member;
        }
        op.props = cx.props(PropsData::Path(path.into()));
        Ok(ty)
    }

    fn address(&mut self, op: &mut Draft) -> Parsed<()> {
        op.flags = self.p.flags(flag_words(Opcode::GEP));
        op.props = self.p.cx.props(PropsData::Type(self.p.ty()?));
        op.ty = self.next_operand()?;
        while self.p.eat_operand_comma() {
            op.ty = address_type(self.p.cx, op.ty, [self.operand()?]);
        }
        Ok(())
    }

    fn alloca(&mut self, op: &mut Draft) -> Parsed<()> {
        let cx = self.p.cx;
        op.flags = self.p.flags(flag_words(Opcode::ALLOCA));
        let ty = self.p.ty()?;
        let (mut align, mut space) = (None, 0);
        while self.p.eat_operand_comma() {
            if self.p.eat_word("align") {
                align = Some(self.p.alignment()?);
            } else if let Some(stated) = self.p.address_space()? {
                space = stated;
            } else if self.operands.is_empty() {
                self.operand()?;
            } else {
                return self.p.expected("'align' or 'addrspace'");
            }
        }
        if self.operands.is_empty() {
            self.operands.push(cx.uint(Type::I32, 1));
        }
        (op.ty, op.props) = (cx.ptr_type(space), cx.props(PropsData::Type(ty)));
        align_to(op, align.or_else(|| cx.preferred_align(self.least_size(ty))));
        Ok(())
    }

    /// The type that aligns like `ty` but does not scale.
    fn least_size(&self, ty: Type) -> Type {
        match *self.p.cx.type_data(ty) {
            TypeData::Vector { element, len, scalable: true } => {
                self.p.cx.intern_type(TypeData::Vector { element, len, scalable: false })
            }
            _ => ty,
        }
    }

    #[inline]
    fn stated_alignment(&mut self) -> Parsed<Option<u64>> {
        self.p.eat_option("align").then(|| self.p.alignment()).transpose()
    }

    /// A load or a store.
    fn access(&mut self, op: &mut Draft) -> Parsed<()> {
        let atomic = self.p.eat_word("atomic");
        op.flags = Flags::VOLATILE.when(self.p.eat_word("volatile"));
        let ty = self.p.ty()?;
        if op.opcode == Opcode::LOAD {
            op.ty = ty;
        } else {
            self.operand_of(ty)?;
        }
        self.next_operand()?;
        if atomic {
            op.props = self.atomic_props(op.opcode, None)?;
        }
        match self.stated_alignment()? {
            None if atomic => return self.p.expected("', align' after an atomic access"),
            None => align_to(op, self.p.cx.layout(self.least_size(ty)).map(|layout| layout.align)),
            stated => align_to(op, stated),
        }
        Ok(())
    }

    fn ordering(&mut self) -> Parsed<AtomicOrdering> {
        self.p.expect_any(ORDERINGS, "an ordering, such as 'seq_cst'")
    }

    fn atomic_props(&mut self, opcode: Opcode, operation: Option<&str>) -> Parsed<Props> {
        let mut scope = None;
        if self.p.eat_word("syncscope") {
            scope = Some(self.p.parenthesized(|parser| parser.string_name())?);
        }
        let ordering = self.ordering()?;
        let failure_ordering = (opcode == Opcode::CMPXCHG).then(|| self.ordering()).transpose()?;
        let operation = operation.map(|operation| self.p.cx.name(operation));
        let props = AtomicProps { ordering, failure_ordering, scope, operation };
        Ok(self.p.cx.props(PropsData::Atomic(props)))
    }

    fn atomic(&mut self, op: &mut Draft) -> Parsed<()> {
        let cx = self.p.cx;
        if op.opcode == Opcode::FENCE {
            return self.atomic_props(op.opcode, None).map(|props| op.props = props);
        }
        op.flags = self.p.flags(flag_words(op.opcode));
        let operation = self.p.eat_listed(ATOMIC_OPERATIONS);
        if operation.is_some() != (op.opcode == Opcode::ATOMICRMW) {
            return self.p.expected("an atomic operation, such as 'xchg'");
        }
        self.operand()?;
        let ty = self.next_operand()?;
        op.ty = ty;
        if op.opcode == Opcode::CMPXCHG {
            self.next_operand()?;
            let fields = [ty, Type::I1].into();
            op.ty = cx.intern_type(TypeData::Struct(StructType { fields, packed: false }));
        }
        op.props = self.atomic_props(op.opcode, operation)?;
        let natural = || cx.layout(ty)?.store_size.checked_next_power_of_two();
        align_to(op, self.stated_alignment()?.or_else(natural));
        Ok(())
    }

    fn terminator(&mut self, op: &mut Draft) -> Parsed<()> {
        match op.opcode {
            Opcode::BR if self.p.at_word("label") => {
                op.opcode = Opcode::JUMP;
                self.target()?;
            }
            Opcode::BR => {
                self.operand()?;
                for _ in 0..2 {
                    self.p.expect(b',')?;
                    self.target()?;
                }
            }
            Opcode::RET if self.p.eat_word("void") => {}
            Opcode::RET | Opcode::RESUME => _ = self.operand()?,
            Opcode::SWITCH => {
                self.operand()?;
                self.p.expect(b',')?;
                self.target()?;
                self.p.expect(b'[')?;
                while !self.p.eat(b']') {
                    self.operand()?;
                    self.p.expect(b',')?;
                    self.target()?;
                }
            }
            Opcode::INDIRECTBR => {
                self.operand()?;
                self.p.expect(b',')?;
                self.target_list()?;
            }
            Opcode::CATCHRET | Opcode::CLEANUPRET => {
                self.p.expect_word("from")?;
                self.operand_of(Type::TOKEN)?;
                if op.opcode == Opcode::CLEANUPRET {
                    return self.unwind_target().map(drop);
                }
                self.p.expect_word("to")?;
                self.target()?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `unwind label %x` or `unwind to caller`. Returns whether there is a block.
    fn unwind_target(&mut self) -> Parsed<bool> {
        self.p.expect_word("unwind")?;
        if self.p.eat_word("to") {
            return self.p.expect_word("caller").map(|()| false);
        }
        self.target().map(|()| true)
    }

    fn pad(&mut self, op: &mut Draft) -> Parsed<()> {
        if op.opcode == Opcode::LANDINGPAD {
            op.ty = self.p.ty()?;
            op.flags = Flags::CLEANUP.when(self.p.eat_word("cleanup"));
            while let Some(is_filter) = self.p.eat_any(&[("catch", false), ("filter", true)]) {
                let (at, clause): (_, Value) = (self.p.pos, self.p.typed_constant()?);
                let ty = self.p.cx.type_data(self.body.ty(clause));
                if is_filter != matches!(ty, TypeData::Array { .. }) {
                    return fail(at, "a 'filter' takes an array, and a 'catch' anything else");
                }
                self.operands.push(clause);
            }
            return Ok(());
        }
        op.ty = Type::TOKEN;
        self.p.expect_word("within")?;
        self.operand_of(Type::TOKEN)?;
        if op.opcode == Opcode::CATCHSWITCH {
            self.target_list()?;
            op.flags = Flags::HAS_UNWIND_EDGE.when(self.unwind_target()?);
            return Ok(());
        }
        self.argument_list(*b"[]").map(drop)
    }
}

/// The alignment stays unstated only where the data layout does not give one.
#[inline]
fn align_to(op: &mut Draft, align: Option<u64>) {
    if let Some(align) = align {
        op.flags = op.flags.with_align(align);
    }
}
