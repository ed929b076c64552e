//! The program's functions as Python sees them, and how arguments are bound to their parameters.

use lapidary_ir::{Body, Module, Symbol, Symbols, Value};
use lapidary_py_runtime::abi::{self, Code, MAX_DIRECT, offset};

use crate::dialect::Kind;
use crate::objects::{Object, Objects};

#[derive(Clone, Copy)]
pub(super) struct Function {
    pub(super) object: Value,
    pub(super) entry: Symbol,
    code: Value,
    defaults: Value,
}

impl Function {
    fn of_constant(symbols: &Symbols, object: Value) -> Option<Self> {
        let Object::Static(abi::Type::Function, fields) = symbols.decode(object)? else {
            return None;
        };
        let field = |bytes: usize| fields.get(bytes / 8).copied();
        let entry = symbols.cx().as_symbol(field(offset::ENTRY)?)?;
        Some(Self { object, entry, code: field(offset::CODE)?, defaults: field(offset::DEFAULTS)? })
    }

    /// The function that a value certainly is.
    pub(super) fn of(body: &Body, symbols: &Symbols, object: Value) -> Option<Self> {
        let Some(&[_, entry, code, defaults, ..]) = Kind::MakeFunction.operands_of(body, object)
        else {
            return Self::of_constant(symbols, object);
        };
        Some(Self { object, entry: symbols.cx().as_symbol(entry)?, code, defaults })
    }

    /// Every function that the program has an object for. Only constant objects mean anything.
    pub(super) fn all(module: &Module) -> Vec<Self> {
        let symbols = module.symbols();
        let fixed =
            symbols.all().iter().filter_map(|&it| Self::of_constant(symbols, symbols.address(it)));
        let made = module.bodies().flat_map(|(_, body)| {
            Kind::MakeFunction
                .ops_in(body)
                .into_iter()
                .filter_map(|op| Self::of(body, symbols, body.result(op)))
        });
        fixed.chain(made).collect()
    }

    pub(super) fn name(self, symbols: &Symbols) -> Option<Value> {
        symbols.part_of(self.code, Code::Name)
    }

    pub(super) fn qualified_name(self, symbols: &Symbols) -> String {
        symbols
            .part_of(self.code, Code::QualifiedName)
            .and_then(|it| symbols.text_of(it))
            .unwrap_or_default()
    }

    /// Whether it is defined in the body of a class.
    pub(super) fn is_method(self, symbols: &Symbols) -> bool {
        self.qualified_name(symbols)
            .rsplit_once('.')
            .is_some_and(|(outer, _)| !outer.ends_with('>'))
    }

    /// Whether its entry takes so many positional arguments as they are.
    pub(super) fn takes(self, symbols: &Symbols, count: usize) -> bool {
        symbols.part_of(self.code, Code::Positional) == Some(symbols.small(count as i64))
    }

    /// What its entry is given for arguments the last of which are passed under `names`, if that is
    /// certain and no error.
    pub(super) fn bind(
        self,
        symbols: &Symbols,
        args: &[Value],
        names: &[Value],
    ) -> Option<Vec<Value>> {
        let part = |part| symbols.part_of(self.code, part);
        let number = |which| symbols.as_small(part(which)?).map(|it| it as usize);
        let (parameters, positional) =
            (symbols.items_of(part(Code::Parameters)?)?, number(Code::Positional)?);
        let (given, named) = args.split_at_checked(args.len().checked_sub(names.len())?)?;
        let is_plain =
            [Code::HasStar, Code::HasDoubleStar].map(part) == [Some(symbols.boolean(false)); 2];
        (is_plain && parameters.len() <= MAX_DIRECT && given.len() <= positional).then_some(())?;
        let mut bound: Vec<_> =
            (0..parameters.len()).map(|index| given.get(index).copied()).collect();
        for (name, &value) in names.iter().zip(named) {
            let index = (number(Code::PositionalOnly)?..parameters.len())
                .find(|&it| parameters[it] == *name)?;
            bound[index].replace(value).is_none().then_some(())?;
        }
        let defaults = symbols
            .items_of(self.defaults)
            .filter(|_| are_defaults_fixed(symbols))
            .unwrap_or_default();
        for (parameter, &default) in
            bound.get_mut(..positional)?.iter_mut().rev().zip(defaults.iter().rev())
        {
            parameter.get_or_insert(default);
        }
        // The code of a static object does not look at it.
        let this = if self.object.is_const() { symbols.none() } else { self.object };
        let all: Vec<_> = std::iter::once(Some(this)).chain(bound).collect::<Option<_>>()?;
        (symbols.cx().function_type(symbols[self.entry].ty)?.params.len() == all.len())
            .then_some(all)
    }
}

fn are_defaults_fixed(symbols: &Symbols) -> bool {
    let settable =
        super::setting(symbols, super::SETTABLE).and_then(|names| symbols.items_of(names));
    settable.is_some_and(|names| {
        names.iter().all(|&it| symbols.text_of(it).as_deref() != Some("__defaults__"))
    })
}
