//! Globals and constants.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::typing::{Typed, is_pointer, is_sized};
use super::{Verdict, calls, require};
use crate::{
    Constant, Function, Global, GlobalKind, Linkage, Module, Name, Symbol, Symbols, Table, Type,
    TypeData, Value, Variable, Visibility,
};

/// Checks a constant and all its parts.
#[inline]
pub(super) fn constant(symbols: &Symbols, value: Value) -> Result<(), String> {
    symbols.cx().as_constant(value).map_or(Ok(()), |stored| stored_constant(symbols, value, stored))
}

fn stored_constant(symbols: &Symbols, value: Value, stored: &Constant) -> Result<(), String> {
    let cx = symbols.cx();
    let type_of = |value| cx.constant_type(value).unwrap_or(Type::VOID);
    match stored {
        &Constant::Symbol(symbol) if symbols.is_removed(symbol) => {
            return Err(format!("'{}' was removed", symbols.display_name(symbol)));
        }
        &Constant::Symbol(symbol)
            if symbols.intrinsic(symbol).is_some() && is_pointer(cx, type_of(value)) =>
        {
            let name = symbols.display_name(symbol);
            return Err(format!("'@{name}' is an intrinsic, and so has no address"));
        }
        Constant::Expr(expr) => {
            let types: SmallVec<[Type; 4]> =
                expr.operands.iter().map(|&part| type_of(part)).collect();
            let (opcode, props, operands) = (expr.opcode, expr.props, &*expr.operands);
            let typed =
                Typed { cx, opcode, props, result: type_of(value), operands, types: &types };
            let name = cx.registry().info(opcode).name;
            typed.computation().map_err(|rule| format!("the constant '{name}' {rule}"))?;
        }
        Constant::Aggregate(members) => {
            let ty = type_of(value);
            let fits = |(index, &member)| cx.member_type(ty, index) == Some(type_of(member));
            let all_fit =
                cx.member_count(ty) == Some(members.len() as u64) && (0..).zip(members).all(fits);
            require(all_fit, "a constant's members do not match its type")?;
        }
        _ => {}
    }
    stored.parts().iter().try_for_each(|&part| constant(symbols, part))
}

/// Checks what lies outside the bodies.
pub(super) struct GlobalChecker<'a> {
    symbols: &'a Symbols,
    comdats: FxHashSet<Name>,
    /// The aliases from which following aliases never ends.
    endless: Table<Symbol, bool>,
}

fn mentioned(symbols: &Symbols, value: Value, found: &mut Vec<Symbol>) {
    match symbols.cx().as_constant(value) {
        Some(&Constant::Symbol(symbol)) => found.push(symbol),
        Some(other) => other.parts().iter().for_each(|&part| mentioned(symbols, part, found)),
        None => {}
    }
}

/// Takes away the aliases that lead to no remaining one, until only those on or before cycles stay.
fn endless_aliases(symbols: &Symbols) -> Table<Symbol, bool> {
    let is_alias = |&symbol: &Symbol| matches!(symbols[symbol].kind, GlobalKind::Alias(_));
    let (mut waiting, mut users) =
        (Table::<Symbol, usize>::default(), Table::<Symbol, Vec<Symbol>>::default());
    let (mut endless, mut ready) = (Table::default(), Vec::new());
    for alias in symbols.all().iter().copied().filter(is_alias) {
        let mut targets = Vec::new();
        symbols[alias].constants().for_each(|target| mentioned(symbols, target, &mut targets));
        targets.retain(is_alias);
        targets.iter().for_each(|&target| users[target].push(alias));
        (waiting[alias], endless[alias]) = (targets.len(), true);
        ready.extend(targets.is_empty().then_some(alias));
    }
    while let Some(alias) = ready.pop() {
        endless[alias] = false;
        for &user in &users[alias] {
            waiting[user] -= 1;
            ready.extend((waiting[user] == 0).then_some(user));
        }
    }
    endless
}

impl<'a> GlobalChecker<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let (symbols, comdats) = (module.symbols(), module.header.comdats.iter());
        Self {
            symbols,
            comdats: comdats.map(|comdat| comdat.0).collect(),
            endless: endless_aliases(symbols),
        }
    }

    pub(super) fn global(&self, symbol: Symbol) -> Result<(), String> {
        let global = &self.symbols[symbol];
        global.constants().try_for_each(|value| constant(self.symbols, value))?;
        let checked = self.linkage(symbol, global).and_then(|()| match &global.kind {
            GlobalKind::Function(function) => self.function(symbol, function),
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => self.indirect(symbol, *target),
        });
        checked.map_err(|rule| format!("'@{}' {rule}", self.symbols.display_name(symbol)))
    }

    fn linkage(&self, symbol: Symbol, global: &Global) -> Verdict {
        let is_defined = self.symbols.is_defined(symbol);
        let fits = match global.linkage {
            Linkage::External => true,
            Linkage::ExternWeak => !is_defined,
            Linkage::Common | Linkage::Appending => is_defined && global.as_variable().is_some(),
            _ => is_defined,
        };
        require(fits || !is_defined, "is defined, and so cannot have this linkage")?;
        require(fits, "is only declared, so its linkage must be 'external' or 'extern_weak'")?;
        let is_shown = global.visibility == Visibility::Default;
        require(
            is_shown || !global.linkage.is_local(),
            "is local, and so cannot have a visibility",
        )?;
        let Some(comdat) = global.comdat else { return Ok(()) };
        require(is_defined, "is only declared, and so cannot be in a comdat")?;
        require(self.comdats.contains(&comdat), "is in a comdat that is not defined")
    }

    fn function(&self, symbol: Symbol, function: &Function) -> Verdict {
        let cx = self.symbols.cx();
        let signature = cx.function_type(self.symbols[symbol].ty).ok_or("needs a signature")?;
        if self.symbols.intrinsic(symbol).is_some() {
            return require(
                !self.symbols.has_body(symbol),
                "is an intrinsic, and so cannot be defined",
            );
        }
        let is_special = |ty: &Type| matches!(*ty, Type::METADATA | Type::TOKEN | Type::LABEL);
        let has_special = signature.params.iter().chain(&signature.results).any(is_special);
        require(!has_special, "is no intrinsic, and so cannot pass metadata, tokens or labels")?;
        calls::attributes(cx, &function.attrs, &signature.params, signature.result())
    }

    fn variable(&self, global: &Global, variable: &Variable) -> Verdict {
        let cx = self.symbols.cx();
        let data = cx.type_data(global.ty);
        let Some(initializer) = variable.initializer else { return Ok(()) };
        // A memref's initializer is a tensor.
        let fits =
            cx.constant_type(initializer) == Some(global.ty) || cx.as_memref(global.ty).is_some();
        require(fits, "has an initializer of another type")?;
        require(is_sized(cx, global.ty), "is defined, and so needs a type that has a size")?;
        match global.linkage {
            Linkage::Appending => require(
                matches!(data, TypeData::Array { .. }),
                "is 'appending', and so must be an array",
            ),
            Linkage::Common => require(
                cx.is_zero(initializer) && !variable.constant && global.comdat.is_none(),
                "is 'common', and so must be a zeroed variable outside any comdat",
            ),
            _ => Ok(()),
        }
    }

    /// An alias or an ifunc.
    fn indirect(&self, symbol: Symbol, target: Value) -> Verdict {
        let (cx, global) = (self.symbols.cx(), &self.symbols[symbol]);
        let space = cx.constant_type(target).and_then(|ty| cx.address_space(ty));
        require(
            space == Some(global.address_space),
            "must stand for a pointer of its address space",
        )?;
        require(!self.endless[symbol], "leads into a cycle of aliases")?;
        let mut targets = Vec::new();
        mentioned(self.symbols, target, &mut targets);
        require(
            targets.iter().all(|&target| self.symbols.is_defined(target)),
            "must stand for a definition",
        )
    }
}
