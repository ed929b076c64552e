//! Instructions.

use lapidary_ir::{
    AtomicProps, CallProps, Edge, Flags, Op, Opcode, Props, PropsData, Tail, Traits, Type,
    TypeData, Value,
};

use super::body::BodyPrinter;
use crate::spelling::{ORDERINGS, TAILS, flag_words, word_for};

impl BodyPrinter<'_, '_> {
    #[inline]
    pub(super) fn instruction(&mut self, op: Op) {
        use Opcode as O;
        let (body, cx) = (self.body, self.p.cx);
        let (opcode, ty, flags) = (body.opcode(op), body.result_type(op), body.flags(op));
        self.p.put("  ");
        if ty != Type::VOID {
            self.value(body.result(op));
            for &further in body.further_results(op) {
                self.p.put(", ");
                self.value(further);
            }
            self.p.put(" = ");
        }
        match (opcode, body.operands(op)) {
            (O::LOAD, &[address]) => {
                self.p.put("load ");
                let atomic = self.access_flags(op);
                self.p.ty(ty);
                self.p.put(", ");
                self.typed(address);
                self.end_access(atomic, flags);
            }
            (O::STORE, operands) => {
                self.p.put("store ");
                let atomic = self.access_flags(op);
                self.typed_list(operands);
                self.end_access(atomic, flags);
            }
            (O::GEP, operands) if let Some(stepped) = cx.props_type(body.props(op)) => {
                self.p.put("getelementptr ");
                self.p.flags(flag_words(O::GEP), flags);
                self.p.ty(stepped);
                self.p.put(", ");
                self.typed_list(operands);
            }
            (O::ALLOCA, &[count]) if let Some(element) = cx.props_type(body.props(op)) => {
                self.alloca(op, element, count);
            }
            (O::CALL | O::INVOKE | O::CALLBR, [_, ..])
                if let Some(call) = cx.call_props(body.props(op)) =>
            {
                self.call(op, call);
            }
            _ if opcode.is_llvm_intrinsic() => self.intrinsic(op),
            _ if !opcode.is_llvm_instruction() => self.unspellable(op),
            _ if body.info(op).traits.intersects(Traits::TERMINATOR | Traits::EXCEPTION_PAD) => {
                self.control(op);
            }
            _ => self.computation(op),
        }
        self.p.end_instruction(body.location(op), body.notes(op));
    }

    #[cold]
    fn unspellable(&mut self, op: Op) {
        let name = match self.p.cx.props_data(self.body.props(op)) {
            PropsData::Unknown(name, _) => self.p.cx.text(*name),
            _ => self.body.info(op).name.into(),
        };
        self.p.refuse(format!("the op '{name}'"));
        self.p.locate_fault(|| self.body.origin(op));
        let operands = self.body.operands(op);
        self.p.put(&name);
        self.p.put(if operands.is_empty() { "" } else { " " });
        self.typed_list(operands);
        self.body.regions(op).iter().for_each(|&region| self.inner_region(region));
    }

    #[inline]
    fn atomic_props(&self, props: Props) -> Option<AtomicProps> {
        match (props != Props::NONE).then(|| self.p.cx.props_data(props)) {
            Some(PropsData::Atomic(atomic)) => Some(*atomic),
            _ => None,
        }
    }

    #[inline]
    fn access_flags(&mut self, op: Op) -> Option<AtomicProps> {
        let atomic = self.atomic_props(self.body.props(op));
        self.p.word(atomic.map(|_| "atomic"));
        self.p.word(self.body.flags(op).contains(Flags::VOLATILE).then_some("volatile"));
        atomic
    }

    #[inline]
    fn end_access(&mut self, atomic: Option<AtomicProps>, flags: Flags) {
        if let Some(atomic) = atomic {
            self.orderings(atomic);
        }
        if let Some(align) = flags.align() {
            self.p.put(", align ");
            self.p.number(align);
        }
    }

    fn orderings(&mut self, atomic: AtomicProps) {
        if let Some(scope) = atomic.scope {
            self.p.put(" syncscope(");
            self.p.string(scope);
            self.p.put(")");
        }
        for ordering in std::iter::once(atomic.ordering).chain(atomic.failure_ordering) {
            self.p.put(" ");
            self.p.put(word_for(ORDERINGS, ordering).unwrap_or_default());
        }
    }

    fn alloca(&mut self, op: Op, element: Type, count: Value) {
        let (cx, flags) = (self.p.cx, self.body.flags(op));
        self.p.put("alloca ");
        self.p.flags(flag_words(Opcode::ALLOCA), flags);
        self.p.ty(element);
        if self.body.ty(count) != Type::I32 || cx.as_u64(count) != Some(1) {
            self.p.put(", ");
            self.typed(count);
        }
        self.end_access(None, flags);
        if let Some(space @ 1..) = cx.address_space(self.body.result_type(op)) {
            self.p.address_space(", ", space);
        }
    }

    fn computation(&mut self, op: Op) {
        use Opcode as O;
        let (body, cx) = (self.body, self.p.cx);
        let (opcode, flags, info) = (body.opcode(op), body.flags(op), body.info(op));
        self.p.word(Some(info.name));
        match opcode {
            O::SELECT => self.fast_math(flags, body.result_type(op)),
            _ => self.p.flags(flag_words(opcode), flags),
        }
        match opcode {
            O::ICMP => self.p.word(Some(flags.int_predicate().name())),
            O::FCMP => self.p.word(Some(flags.float_predicate().name())),
            _ => {}
        }
        let atomic = self.atomic_props(body.props(op));
        if let Some(operation) = atomic.and_then(|atomic| atomic.operation) {
            self.p.word(Some(&cx.text(operation)));
        }
        match *body.operands(op) {
            [left, right] if info.traits.contains(Traits::LANEWISE) => {
                self.typed(left);
                self.p.put(", ");
                self.value(right);
            }
            [] => _ = self.p.out.pop(),
            ref operands => self.typed_list(operands),
        }
        match opcode {
            O::FENCE | O::CMPXCHG | O::ATOMICRMW => self.end_access(atomic, flags),
            O::EXTRACTVALUE | O::INSERTVALUE => {
                for &index in cx.props_path(body.props(op)) {
                    self.p.put(", ");
                    self.p.number(index.into());
                }
            }
            _ if opcode == O::VA_ARG || info.traits.contains(Traits::CAST) => {
                self.p.put(if opcode == O::VA_ARG { ", " } else { " to " });
                self.p.ty(body.result_type(op));
            }
            _ => {}
        }
    }

    fn bracketed_targets(&mut self, edges: &[Edge]) {
        self.p.put(" [");
        self.targets(edges);
        self.p.put("]");
    }

    fn unwind_target(&mut self, edge: Option<&Edge>) {
        self.p.put(" unwind ");
        match edge {
            Some(&edge) => self.target(edge),
            None => self.p.put("to caller"),
        }
    }

    /// A terminator that is no call, or a pad.
    fn control(&mut self, op: Op) {
        use Opcode as O;
        let (body, opcode, name) = (self.body, self.body.opcode(op), self.body.info(op).name);
        self.p.word(Some(if opcode == O::JUMP { "br" } else { name }));
        match (opcode, body.operands(op), body.edges(op)) {
            (O::JUMP, _, edges) => self.targets(edges),
            (O::BR, &[condition], edges) => {
                self.typed(condition);
                self.p.put(", ");
                self.targets(edges);
            }
            (O::RET, [], _) => self.p.put("void"),
            (O::RET | O::RESUME, &[value], _) => self.typed(value),
            (O::UNREACHABLE, ..) => _ = self.p.out.pop(),
            (O::SWITCH, operands, edges) => {
                for (index, (&value, &edge)) in operands.iter().zip(edges).enumerate() {
                    self.p.put(if index == 0 { "" } else { "    " });
                    self.typed(value);
                    self.p.put(", ");
                    self.target(edge);
                    self.p.put(if index == 0 { " [\n" } else { "\n" });
                }
                self.p.put("  ]");
            }
            (O::INDIRECTBR, &[address], edges) => {
                self.typed(address);
                self.p.put(",");
                self.bracketed_targets(edges);
            }
            (O::LANDINGPAD, clauses, _) => {
                self.p.ty(body.result_type(op));
                if body.flags(op).contains(Flags::CLEANUP) {
                    self.p.put("\n          cleanup");
                }
                for &clause in clauses {
                    let is_filter =
                        matches!(self.p.cx.type_data(body.ty(clause)), TypeData::Array { .. });
                    self.p.put(if is_filter {
                        "\n          filter "
                    } else {
                        "\n          catch "
                    });
                    self.typed(clause);
                }
            }
            (O::CATCHRET | O::CLEANUPRET, &[pad], edges) => {
                self.p.put("from ");
                self.value(pad);
                if opcode == O::CLEANUPRET {
                    return self.unwind_target(edges.first());
                }
                self.p.put(" to ");
                self.targets(edges);
            }
            (O::CATCHSWITCH | O::CATCHPAD | O::CLEANUPPAD, &[parent, ref args @ ..], mut edges) => {
                self.p.put("within ");
                self.value(parent);
                if opcode == O::CATCHSWITCH {
                    let unwinds = body.flags(op).contains(Flags::HAS_UNWIND_EDGE);
                    let unwind = if unwinds { edges.split_off_last() } else { None };
                    self.bracketed_targets(edges);
                    return self.unwind_target(unwind);
                }
                self.p.put(" [");
                self.typed_list(args);
                self.p.put("]");
            }
            _ => self.p.unspellable(format!("a '{name}' with these operands")),
        }
    }

    fn call_keyword(&mut self, op: Op, keyword: &str) {
        let flags = self.body.flags(op);
        if keyword == "call" && flags.tail() != Tail::Unmarked {
            self.p.word(word_for(TAILS, flags.tail()));
        }
        self.p.word(Some(keyword));
        if keyword == "call" {
            self.fast_math(flags, self.body.result_type(op));
        }
    }

    fn call(&mut self, op: Op, call: &CallProps) {
        let (body, cx) = (self.body, self.p.cx);
        let bundled: usize = call.bundles.iter().map(|bundle| bundle.1 as usize).sum();
        let operands = body.operands(op);
        let (Some(signature), Some((&[callee, ref args @ ..], mut bundled))) = (
            cx.function_type(call.signature),
            operands.split_at_checked(operands.len().wrapping_sub(bundled)),
        ) else {
            return self.unspellable(op);
        };
        self.call_keyword(op, body.info(op).name);
        self.p.convention(call.convention);
        self.p.attributes(call.attrs.result);
        let space = cx.address_space(body.ty(callee)).unwrap_or(0);
        if space != 0 || cx.data_layout().program_space != 0 {
            self.p.address_space("", space);
            self.p.put(" ");
        }
        if signature.variadic {
            self.p.ty(call.signature)
        } else {
            self.p.result_type(&signature.results)
        }
        self.p.put(" ");
        self.value(callee);
        self.p.put("(");
        for (index, &arg) in args.iter().enumerate() {
            self.p.separate(index);
            let is_metadata = signature.params.get(index) == Some(&Type::METADATA);
            self.p.ty(if is_metadata { Type::METADATA } else { body.ty(arg) });
            self.p.put(" ");
            self.p.attributes(call.attrs.param(index));
            if is_metadata { self.metadata_operand(arg) } else { self.value(arg) }
        }
        if signature.variadic && body.flags(op).tail() == Tail::Must {
            self.p.separate(args.len());
            self.p.put("...");
        }
        self.p.put(")");
        self.p.group_reference(call.attrs.function);
        for (index, &(tag, count)) in call.bundles.iter().enumerate() {
            self.p.put(if index == 0 { " [ " } else { ", " });
            self.p.string(tag);
            self.p.put("(");
            self.typed_list(bundled.split_off(..count as usize).unwrap_or_default());
            self.p.put(if index + 1 == call.bundles.len() { ") ]" } else { ")" });
        }
        if let [normal, others @ ..] = body.edges(op) {
            self.p.put("\n          to ");
            self.target(*normal);
            match body.opcode(op) {
                Opcode::CALLBR => self.bracketed_targets(others),
                _ => self.unwind_target(others.first()),
            }
        }
    }

    fn intrinsic(&mut self, op: Op) {
        let (opcode, ty) = (self.body.opcode(op), self.body.result_type(op));
        self.call_keyword(op, "call");
        self.p.ty(ty);
        self.p.put(" @");
        self.p.intrinsic_name(opcode, ty);
        self.p.put("(");
        self.typed_list(self.body.operands(op));
        if let Some(promise) = opcode.intrinsic_flag() {
            self.p.put(", ");
            self.typed(self.body.flags(op).contains(promise).into());
        }
        self.p.put(")");
    }
}
