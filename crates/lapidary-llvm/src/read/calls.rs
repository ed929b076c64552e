//! Calls.

use lapidary_ir::{
    CallProps, Constant, Dict, MdOperand, Name, Opcode, PropsData, SignatureAttrs, Type, Value,
};
use smallvec::SmallVec;

use super::attributes::Place;
use super::body::BodyParser;
use super::cursor::{Id, Parsed, fail};
use super::globals::trimmed;
use super::instructions::Draft;
use crate::spelling::flag_words;

enum Callee {
    Value(Value),
    /// An intrinsic without a declaration, whose symbol depends on the call's signature.
    Undeclared(Name),
}

impl BodyParser<'_, '_, '_> {
    /// Reads a `call`, `invoke` or `callbr`. Returns false if it became a debug record.
    pub(super) fn call(&mut self, op: &mut Draft) -> Parsed<bool> {
        let cx = self.p.cx;
        op.flags |= self.p.flags(flag_words(op.opcode));
        let convention = self.p.convention()?;
        let result = self.p.attributes(Place::Value)?;
        let space = self.p.address_space()?.unwrap_or(cx.data_layout().program_space);
        let (type_at, stated) = (self.p.pos, self.p.any_type()?);
        if op.opcode == Opcode::CALL && self.debug_intrinsic()? {
            return Ok(false);
        }
        let (callee_at, callee) = (self.p.pos, self.callee(cx.ptr_type(space))?);
        self.operands.push(Value::FALSE);

        let (mut types, mut params) = (SmallVec::<[Type; 8]>::new(), SmallVec::<[Dict; 8]>::new());
        let fixed = cx.function_type(stated).map_or(usize::MAX, |function| function.params.len());
        let mut more = self.p.open_list(b'(', b')')?;
        while more {
            // A `musttail` call forwards its caller's variable arguments with `...`.
            if op.flags.tail() == lapidary_ir::Tail::Must && self.p.eat_ellipsis() {
                self.p.expect(b')')?;
                break;
            }
            let ty = self.p.ty()?;
            types.push(ty);
            params.push(self.p.attributes(Place::Value)?);
            self.argument(ty, types.len() <= fixed)?;
            more = self.p.continue_list(b')')?;
        }
        let signature;
        (signature, op.ty) = match cx.function_type(stated) {
            Some(function) => (stated, function.result()),
            None => (self.p.signature(&types, self.p.returnable(stated, type_at)?, false), stated),
        };
        self.operands[0] = match callee {
            Callee::Value(callee) => callee,
            Callee::Undeclared(name) => {
                self.p.scope.undeclared.get(&(name, signature)).copied().unwrap_or_else(|| {
                    self.p.findings.undeclared.push((name, signature, callee_at));
                    cx.poison(Type::PTR)
                })
            }
        };
        let function = self.p.attributes(Place::Function)?;
        let attrs = SignatureAttrs { function, result, params: trimmed(&params) };
        let bundles = self.bundles()?;
        op.props = cx.props(PropsData::Call(CallProps { signature, convention, attrs, bundles }));
        if op.opcode != Opcode::CALL {
            self.p.expect_word("to")?;
            self.target()?;
            if op.opcode == Opcode::CALLBR {
                return self.target_list().map(|()| true);
            }
            self.p.expect_word("unwind")?;
            self.target()?;
        }
        Ok(true)
    }

    fn callee(&mut self, ty: Type) -> Parsed<Callee> {
        if self.p.eat_word("asm") {
            return self.p.inline_asm().map(Callee::Value);
        }
        let mut ahead = self.p.cursor;
        if ahead.peek() == b'@' {
            let id = ahead.id()?;
            let callee = match (self.p.scope.globals.get(&id), id) {
                (Some(address), _) if self.body.ty(address) == ty => Callee::Value(address),
                (None, Id::Name(name)) if name.starts_with(b"llvm.") => {
                    Callee::Undeclared(self.p.cx.name(name))
                }
                _ => return self.value(ty).map(Callee::Value),
            };
            self.p.cursor = ahead;
            return Ok(callee);
        }
        self.value(ty).map(Callee::Value)
    }

    /// An operand that may be metadata. For a parameter of that type, a local value stands as it is.
    fn argument(&mut self, ty: Type, is_parameter: bool) -> Parsed<()> {
        if ty != Type::METADATA {
            return self.operand_of(ty);
        }
        let (at, value) = (self.p.pos, self.metadata_or_value()?);
        if !value.is_const() && !is_parameter {
            return fail(at, "only a fixed parameter can take a local value as metadata");
        }
        let wrapped = Constant::MetadataLeaf(MdOperand::Const(value));
        let is_bare = !value.is_const() || self.body.ty(value) == ty;
        self.operands.push(if is_bare { value } else { self.p.cx.constant(ty, wrapped) });
        Ok(())
    }

    /// A typed value, or a node or string as a constant of type `metadata`.
    pub(super) fn metadata_or_value(&mut self) -> Parsed<Value> {
        if self.p.peek() != b'!' {
            return self.typed_value();
        }
        let constant = match self.p.metadata()? {
            MdOperand::Node(node) => Constant::Metadata(node),
            leaf => Constant::MetadataLeaf(leaf),
        };
        Ok(self.p.cx.constant(Type::METADATA, constant))
    }

    /// Reads typed operands between brackets, and counts them.
    pub(super) fn argument_list(&mut self, [open, close]: [u8; 2]) -> Parsed<u32> {
        let (mut more, mut count) = (self.p.open_list(open, close)?, 0);
        while more {
            let ty = self.p.ty()?;
            self.argument(ty, false)?;
            (more, count) = (self.p.continue_list(close)?, count + 1);
        }
        Ok(count)
    }

    fn bundles(&mut self) -> Parsed<Box<[(Name, u32)]>> {
        let mut bundles = Vec::new();
        let mut more = self.p.eat(b'[');
        while more {
            bundles.push((self.p.string_name()?, self.argument_list(*b"()")?));
            more = self.p.continue_list(b']')?;
        }
        Ok(bundles.into())
    }
}
