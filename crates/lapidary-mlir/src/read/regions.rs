//! Regions and blocks, and the names of values within them.

use std::collections::hash_map::Entry;

use lapidary_ir::{ArgInfo, Block, Md, Op, Region, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tokens::{fault, shown};
use super::{Parser, Result};
use crate::syntax::{ROUND, is_generated_name};
use crate::write::type_text;

/// A block argument as it is declared.
#[derive(Clone, Copy)]
pub(super) struct Arg<'a> {
    pub name: &'a [u8],
    pub at: usize,
    pub ty: Type,
    pub location: Option<Md>,
}

pub(super) type Args<'a> = SmallVec<[Arg<'a>; 4]>;

/// What a name stands for: a value, or `count` results of an op from the one at `first`.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    One(Value),
    Several { op: Op, first: u32, count: u32 },
}

/// A use that came before its definition.
struct EarlyUse {
    member: u32,
    placeholder: Value,
    at: usize,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    values: FxHashMap<&'a [u8], Binding>,
    /// The names in `values`, in the order of their definitions.
    defined: Vec<&'a [u8]>,
    early_uses: FxHashMap<&'a [u8], FxHashMap<u32, EarlyUse>>,
    /// The blocks of the innermost region, with where each was first named.
    blocks: FxHashMap<&'a [u8], (Block, usize)>,
}

impl<'a> Parser<'a> {
    fn member(&self, binding: Binding, member: u32) -> Option<Value> {
        match binding {
            Binding::One(value) => (member == 0).then_some(value),
            Binding::Several { count, .. } if member >= count => None,
            Binding::Several { op, first, .. } => Some(self.result_at(op, first + member)),
        }
    }

    pub(super) fn result_at(&self, op: Op, index: u32) -> Value {
        let further =
            index.checked_sub(1).map(|index| self.body.further_results(op)[index as usize]);
        further.unwrap_or(self.body.result(op))
    }

    /// A use of a value. One that is not defined yet has no type until one is stated.
    #[inline]
    pub(super) fn operand(&mut self) -> Result<Value> {
        let (at, name) = (self.pos, self.suffix(b'%', "a value, such as '%0'")?);
        let mut member = 0;
        if self.peek() == b'#' && self.byte(self.pos + 1).is_ascii_digit() {
            member = shown(self.suffix(b'#', "a number")?).parse().unwrap_or(u32::MAX);
        }
        match self.scope.values.get(name) {
            Some(&binding) => {
                self.member(binding, member).map_or_else(|| no_member(at, name, member), Ok)
            }
            None => Ok(self.early_use(name, member, at)),
        }
    }

    #[cold]
    fn early_use(&mut self, name: &'a [u8], member: u32, at: usize) -> Value {
        let uses = self.scope.early_uses.entry(name).or_default();
        let new = || EarlyUse { member, placeholder: self.body.placeholder(Type::VOID), at };
        uses.entry(member).or_insert_with(new).placeholder
    }

    /// Checks a value against the type that the text at `at` states for it.
    #[inline]
    pub(super) fn state_type(&mut self, value: Value, stated: Type, at: usize) -> Result<()> {
        match self.body.ty(value) {
            actual if actual == stated => {}
            Type::VOID => self.body.set_type(value, stated),
            actual => return self.type_mismatch(at, actual, stated),
        }
        Ok(())
    }

    #[cold]
    fn type_mismatch(&self, at: usize, actual: Type, stated: Type) -> Result<()> {
        let [actual, stated] = [actual, stated].map(|ty| type_text(self.cx, ty));
        fault(at, format!("a value of type '{actual}' is used as '{stated}'"))
    }

    pub(super) fn state_types(
        &mut self,
        values: &[Value],
        stated: &[Type],
        at: usize,
    ) -> Result<()> {
        if values.len() != stated.len() {
            return fault(at, format!("expected {} types, not {}", values.len(), stated.len()));
        }
        values.iter().zip(stated).try_for_each(|(&value, &ty)| self.state_type(value, ty, at))
    }

    #[inline]
    pub(super) fn define(&mut self, name: &'a [u8], at: usize, binding: Binding) -> Result<()> {
        match self.scope.values.entry(name) {
            Entry::Occupied(_) => return fault(at, format!("'%{}' is defined twice", shown(name))),
            Entry::Vacant(free) => free.insert(binding),
        };
        self.scope.defined.push(name);
        if !is_generated_name(name)
            && let Some(first) = self.member(binding, 0)
        {
            self.body.set_value_name(first, Some(self.cx.name(name)));
        }
        if self.scope.early_uses.is_empty() {
            Ok(())
        } else {
            self.resolve_early_uses(name, binding)
        }
    }

    fn resolve_early_uses(&mut self, name: &[u8], binding: Binding) -> Result<()> {
        let mut uses: Vec<_> =
            self.scope.early_uses.remove(name).unwrap_or_default().into_values().collect();
        uses.sort_by_key(|early| early.at);
        for EarlyUse { member, placeholder, at } in uses {
            let Some(value) = self.member(binding, member) else {
                return no_member(at, name, member);
            };
            let stated = self.body.ty(placeholder);
            if stated != Type::VOID {
                self.state_type(value, stated, at)?;
            }
            self.body.replace_all_uses(placeholder, value);
            // Only a region without dominance can use a value earlier in the block that defines it.
            self.is_irregular |= self.unknown_parents > 0;
        }
        Ok(())
    }

    /// Fails if a value was used and never defined.
    pub(super) fn check_all_defined(&mut self) -> Result<()> {
        let uses = self.scope.early_uses.iter();
        let first =
            uses.flat_map(|(name, uses)| uses.values().map(move |early| (early.at, name))).min();
        first.map_or(Ok(()), |(at, name)| fault(at, format!("'%{}' is not defined", shown(name))))
    }

    pub(super) fn successor(&mut self) -> Result<Block> {
        let (at, name) = (self.pos, self.suffix(b'^', "a block, such as '^bb1'")?);
        Ok(self.scope.blocks.entry(name).or_insert_with(|| (self.body.new_block(), at)).0)
    }

    /// A name for an argument whose type comes from elsewhere.
    pub(super) fn untyped_arg(&mut self, ty: Type) -> Result<Arg<'a>> {
        let (at, name) = (self.pos, self.suffix(b'%', "the name of an argument")?);
        Ok(Arg { name, at, ty, location: self.trailing_location(at)? })
    }

    /// `%name: type`, up to its attributes and location.
    pub(super) fn typed_arg(&mut self) -> Result<Arg<'a>> {
        let (at, name) = (self.pos, self.suffix(b'%', "the name of an argument")?);
        self.expect(b':')?;
        Ok(Arg { name, at, ty: self.ty()?, location: None })
    }

    fn add_arg(&mut self, block: Block, arg: Arg<'a>) -> Result<()> {
        let value = self.body.add_block_arg(block, arg.ty);
        self.body.set_arg_info(value, ArgInfo { location: arg.location, ..ArgInfo::default() });
        self.define(arg.name, arg.at, Binding::One(value))
    }

    fn labelled_block(&mut self, region: Region) -> Result<Block> {
        let (at, block) = (self.pos, self.successor()?);
        if self.body.is_block_live(block) {
            return fault(
                at,
                format!("'{}' is defined twice", shown(&self.source[at..self.token_end])),
            );
        }
        self.body.place_block(block, region, None);
        if self.peek() == b'(' {
            self.list(ROUND, |parser| {
                let mut arg = parser.typed_arg()?;
                arg.location = parser.trailing_location(arg.at)?;
                parser.add_arg(block, arg)
            })?;
        }
        self.expect(b':').map(|()| block)
    }

    /// Fills a region from braces. `args`, if any, are those of its first block.
    pub(super) fn region(&mut self, region: Region, args: &[Arg<'a>]) -> Result<()> {
        let (outer_blocks, outer_names) =
            (std::mem::take(&mut self.scope.blocks), self.scope.defined.len());
        self.nested(|parser| parser.blocks(region, args))?;
        self.check_blocks_defined()?;
        self.scope.blocks = outer_blocks;
        if outer_names == 0 && self.scope.values.capacity() <= 8 * self.scope.defined.len() {
            self.scope.values.clear();
            self.scope.defined.clear();
        }
        for name in self.scope.defined.drain(outer_names..) {
            self.scope.values.remove(name);
        }
        Ok(())
    }

    pub(super) fn check_blocks_defined(&self) -> Result<()> {
        let missing =
            self.scope.blocks.iter().filter(|(_, (block, _))| !self.body.is_block_live(*block));
        let first = missing.map(|(name, &(_, at))| (at, name)).min();
        first.map_or(Ok(()), |(at, name)| fault(at, format!("'^{}' is not defined", shown(name))))
    }

    fn blocks(&mut self, region: Region, args: &[Arg<'a>]) -> Result<()> {
        self.expect(b'{')?;
        let mut block = match self.peek() {
            b'^' if args.is_empty() => self.labelled_block(region)?,
            b'^' => {
                return fault(self.pos, "a block whose arguments are named already has no label");
            }
            b'}' if args.is_empty() => return self.expect(b'}'),
            _ => self.body.append_block(region),
        };
        args.iter().try_for_each(|&arg| self.add_arg(block, arg))?;
        while !self.eat(b'}') {
            match self.peek() {
                b'^' => block = self.labelled_block(region)?,
                _ => self.op(block)?,
            }
        }
        Ok(())
    }

    /// The same for a region that sees no name from outside.
    pub(super) fn isolated_region(&mut self, region: Region, args: &[Arg<'a>]) -> Result<()> {
        let outer = std::mem::take(&mut self.scope);
        self.region(region, args)?;
        self.check_all_defined()?;
        self.scope = outer;
        Ok(())
    }
}

#[cold]
fn no_member<T>(at: usize, name: &[u8], member: u32) -> Result<T> {
    fault(at, format!("'%{}' has no result #{member}", shown(name)))
}
