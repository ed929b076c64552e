//! Constants.

use lapidary_ir::{
    Attr, ConstExpr, Constant, Flags, FloatKind, InlineAsm, Name, Symbol, Traits, Type, TypeData,
    Value,
};

use super::printer::Printer;
use crate::float::widen;
use crate::spelling::{UNDECLARED, Words, flag_words};

impl Printer<'_> {
    /// Puts each of `words` that is set, and a space after it.
    #[inline]
    pub(super) fn flags(&mut self, words: &Words<Flags>, mut flags: Flags) {
        for &(word, flag) in words {
            if flags.contains(flag) {
                self.word(Some(word));
                flags = flags.without(flag);
            }
        }
    }

    /// The name by which an intrinsic that has no declaration is called.
    pub(super) fn undeclared_name(&self, symbol: Symbol) -> Option<Name> {
        match self.cx.entries(self.symbols[symbol].details) {
            [entry] if self.cx.bytes(entry.key) == UNDECLARED.as_bytes() => match entry.value {
                Attr::String(name) => Some(name),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn symbol(&mut self, symbol: Symbol) {
        self.put("@");
        match self.undeclared_name(symbol).or(self.symbols.name(symbol)) {
            Some(name) => self.identifier(name),
            None => self.text.number(self.numbering.unnamed[symbol].into()),
        }
    }

    /// Whether a constant refers to a global that is gone.
    pub(super) fn is_dangling(&self, value: Value) -> bool {
        match self.cx.as_constant(value) {
            Some(&Constant::Symbol(symbol)) => self.symbols.is_removed(symbol),
            Some(constant) => constant.parts().iter().any(|&part| self.is_dangling(part)),
            None => false,
        }
    }

    pub(super) fn typed_constant(&mut self, value: Value) {
        self.text.ty(self.text.cx.constant_type(value).unwrap_or(Type::VOID));
        self.put(" ");
        self.constant(value);
    }

    fn constants(&mut self, open: &str, values: &[Value], close: &str) {
        self.put(open);
        for (index, &value) in values.iter().enumerate() {
            self.separate(index);
            self.typed_constant(value);
        }
        self.put(close);
    }

    pub(super) fn constant(&mut self, value: Value) {
        let cx = self.cx;
        if let Some(int) = cx.as_int(value) {
            return match int.width() {
                1 => self.put(if int.is_zero() { "false" } else { "true" }),
                _ => self.signed(int.signed()),
            };
        }
        let (Some(ty), Some(constant)) = (cx.constant_type(value), cx.as_constant(value)) else {
            return self.unspellable("a local value in a constant".into());
        };
        match constant {
            Constant::Symbol(symbol) => self.symbol(*symbol),
            Constant::Zero if cx.address_space(ty).is_some() => self.put("null"),
            Constant::Zero if ty == Type::TOKEN => self.put("none"),
            Constant::Zero => self.put("zeroinitializer"),
            Constant::Undef => self.put("undef"),
            Constant::Poison => self.put("poison"),
            Constant::WideInt(digits) => self.wide_integer(digits, cx.int_width(ty).unwrap_or(0)),
            Constant::Float(bits) => self.float(*bits, cx.float_kind(ty)),
            Constant::Bytes(bytes) => {
                self.put("c");
                self.quoted(bytes);
            }
            Constant::Splat(lane) => self.constants("splat (", &[*lane], ")"),
            Constant::Aggregate(members) => match (cx.type_data(ty), cx.struct_type(ty)) {
                (TypeData::Array { .. }, _) => self.constants("[", members, "]"),
                (_, Some(of)) if of.packed => self.constants("<{ ", members, " }>"),
                (_, Some(_)) => self.constants("{ ", members, " }"),
                (_, None) => self.constants("<", members, ">"),
            },
            Constant::BlockAddress(function, label) => self.block_address(*function, *label, ty),
            Constant::Expr(expr) => self.expression(expr, ty),
            Constant::Derived(keyword, parts) => {
                self.raw(*keyword);
                self.put(" ");
                match **parts {
                    [global] => self.constant(global),
                    _ => self.constants("(", parts, ")"),
                }
            }
            Constant::InlineAsm(asm) => self.inline_asm(asm),
            Constant::Metadata(node) => self.node(*node),
            Constant::MetadataLeaf(leaf) => self.metadata(*leaf),
            _ => self.unspellable("this constant".into()),
        }
    }

    /// Decimal if the number is near zero, and otherwise hexadecimal, which takes linear time.
    fn wide_integer(&mut self, digits: &[u64], width: u32) {
        let top_bits = (width - 1) % 64 + 1;
        match *digits {
            [] => self.number(0),
            [low] => self.number(low),
            [low, high] => self.put(&(u128::from(high) << 64 | u128::from(low)).to_string()),
            [low, ref middle @ .., top]
                if digits.len() == width.div_ceil(64) as usize
                    && top.trailing_ones() == top_bits
                    && middle.iter().all(|&digit| digit == u64::MAX) =>
            {
                self.signed(i128::from(low) - (1 << 64));
            }
            [ref lower @ .., top] => {
                self.put(&format!("u0x{top:X}"));
                lower.iter().rev().for_each(|digit| self.put(&format!("{digit:016X}")));
            }
        }
    }

    fn float(&mut self, bits: u128, kind: Option<FloatKind>) {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        self.put(&match kind {
            Some(FloatKind::Half) => format!("0xH{low:04X}"),
            Some(FloatKind::BFloat) => format!("0xR{low:04X}"),
            Some(FloatKind::X87) => format!("0xK{high:04X}{low:016X}"),
            Some(FloatKind::Quad) => format!("0xL{low:016X}{high:016X}"),
            Some(FloatKind::DoubleDouble) => format!("0xM{low:016X}{high:016X}"),
            Some(FloatKind::Single) => double(widen(low as u32)),
            Some(FloatKind::Double) | None => double(low),
        });
    }

    fn block_address(&mut self, function: Symbol, label: Name, ty: Type) {
        let Some(&block) = self.numbering.labels.get(&(function, label)) else {
            // What LLVM leaves of the address of a block that is gone.
            self.put("inttoptr (i32 1 to ");
            self.ty(ty);
            return self.put(")");
        };
        self.put("blockaddress(");
        self.symbol(function);
        self.put(", ");
        self.local(block);
        self.put(")");
    }

    fn expression(&mut self, expr: &ConstExpr, ty: Type) {
        let info = self.text.cx.registry().info(expr.opcode);
        self.word(Some(info.name));
        self.flags(flag_words(expr.opcode), expr.flags);
        if let Some((start, end)) = expr.in_range {
            self.put(&format!("inrange({start}, {end}) "));
        }
        self.put("(");
        if let Some(stepped) = self.cx.props_type(expr.props) {
            self.ty(stepped);
            self.put(", ");
        }
        self.constants("", &expr.operands, "");
        if info.traits.contains(Traits::CAST) {
            self.put(" to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.put("asm ");
        self.word(asm.side_effects.then_some("sideeffect"));
        self.word(asm.align_stack.then_some("alignstack"));
        self.word(asm.intel_dialect.then_some("inteldialect"));
        self.word(asm.unwind.then_some("unwind"));
        self.string(asm.text);
        self.put(", ");
        self.string(asm.constraints);
    }
}

/// Six significant digits if they give the number exactly, and otherwise its encoding.
fn double(bits: u64) -> String {
    let text = format!("{:.5e}", f64::from_bits(bits));
    let exact = text.parse::<f64>().is_ok_and(|parsed| parsed.to_bits() == bits);
    match text
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
    {
        Some((digits, power)) if exact => format!("{digits}0e{power:+03}"),
        _ => format!("0x{bits:X}"),
    }
}
