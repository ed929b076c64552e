//! Copying what was chosen into the output.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LinkInput;
use super::comdats::Comdats;
use super::flags::ModuleFlags;
use super::resolve::{Claim, Group, Resolution};
use crate::{
    Body, Context, Diagnostic, Dict, Function, Global, GlobalKind, Linkage, Md, Module, Name,
    Opcode, Relabel, Remap, Symbol, Table, TypeData, UnnamedAddr, Value, Variable, Visibility,
};

struct Importer<'a> {
    inputs: &'a [LinkInput<'a>],
    comdats: &'a Comdats<'a>,
    resolution: &'a Resolution,
    output: &'a mut Module,
    /// The members so far of each `appending` array.
    appended: Vec<(Symbol, Vec<Value>)>,
    /// The local members of discarded comdats, which stay only if something else needs them.
    orphans: Table<Symbol, bool>,
    flags: ModuleFlags<'a>,
    named_nodes: FxHashSet<(Name, Md)>,
    /// What the initializers that `exactmatch` compares became.
    compared: FxHashMap<(usize, Value), Value>,
}

/// Fills the stubs and the header of the output, and returns the warnings.
pub(super) fn import(
    inputs: &[LinkInput<'_>],
    comdats: &Comdats<'_>,
    resolution: &Resolution,
    output: &mut Module,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let cx = output.cx().clone();
    let (appended, orphans, flags, named_nodes, compared) = Default::default();
    let mut importer = Importer {
        inputs,
        comdats,
        resolution,
        output,
        appended,
        orphans,
        flags,
        named_nodes,
        compared,
    };
    let mut structs = FxHashSet::default();
    for (index, input) in inputs.iter().enumerate() {
        let mut map = Remap::between(input.module.cx().clone(), cx.clone(), structs);
        map.origin_shift = input.origin;
        importer.input(index, &mut map)?;
        if map.met_mlir {
            return Err(input.not_llvm());
        }
        importer.output.header.named_types.extend(map.take_new_structs());
        structs = map.into_known_structs();
    }
    importer.finish()
}

/// What is left of a global whose comdat was taken from an input that lacks it.
fn declaration(cx: &Context, global: Global) -> Global {
    let kind = match (cx.function_type(global.ty), global.kind) {
        (_, GlobalKind::Function(Function { convention, attrs, .. })) => {
            GlobalKind::Function(Function { convention, attrs, ..Function::default() })
        }
        (Some(_), _) => GlobalKind::Function(Function::default()),
        (None, _) => GlobalKind::Variable(Variable::default()),
    };
    Global { kind, linkage: Linkage::External, comdat: None, notes: Dict::EMPTY, ..global }
}

fn made_local(global: Global) -> Global {
    let linkage = if global.linkage.is_local() { global.linkage } else { Linkage::Internal };
    Global { linkage, visibility: Visibility::Default, dso_local: true, comdat: None, ..global }
}

impl<'a> Importer<'a> {
    fn input(&mut self, index: usize, map: &mut Remap<'_>) -> Result<(), Diagnostic> {
        let (module, fates) = (self.inputs[index].module, &self.resolution.fates[index]);
        let symbols = module.symbols();
        for &symbol in symbols.all() {
            let Some(target) = fates[symbol].target else { continue };
            map.map_root(symbols.address(symbol), self.address(target, &symbols[symbol]));
            map.block_owners[symbol] =
                self.keeps(index, symbol).then_some(target).or(fates[symbol].copy);
        }
        module.header.named_types.iter().for_each(|&ty| _ = map.ty(ty));
        let (aliases, others): (Vec<Symbol>, Vec<Symbol>) =
            symbols.all().iter().partition(|&&it| matches!(symbols[it].kind, GlobalKind::Alias(_)));
        others.into_iter().try_for_each(|symbol| self.global(index, symbol, map))?;
        self.header(index, map)?;
        for &(input, value) in self.comdats.must_match.iter().flat_map(|pair| &pair.0) {
            self.compared.extend((input == index).then(|| ((input, value), map.constant(value))));
        }
        for &symbol in symbols.all() {
            if let Some(copy) = fates[symbol].copy {
                map.map(symbols.address(symbol), self.address(copy, &symbols[symbol]));
            }
        }
        aliases.into_iter().try_for_each(|symbol| self.global(index, symbol, map))
    }

    /// The address of `target` in the address space in which an input expects it.
    fn address(&self, target: Symbol, expected: &Global) -> Value {
        let (cx, symbols) = (self.output.cx(), self.output.symbols());
        if symbols[target].address_space == expected.address_space {
            return symbols.address(target);
        }
        let ty = cx.ptr_type(expected.address_space);
        cx.cast_constant(Opcode::ADDRSPACECAST, symbols.address(target), ty)
    }

    fn group(&self, input: usize, symbol: Symbol) -> Option<&'a Group> {
        self.resolution.fates[input][symbol].group.map(|group| &self.resolution.groups[group])
    }

    /// Whether the output holds the definition that an input has.
    fn keeps(&self, input: usize, symbol: Symbol) -> bool {
        self.group(input, symbol).is_none_or(|group| {
            group.winner == Claim { input, symbol } && !self.comdats.discarded[input][symbol]
        })
    }

    fn global(
        &mut self,
        input: usize,
        symbol: Symbol,
        map: &mut Remap<'_>,
    ) -> Result<(), Diagnostic> {
        let LinkInput { module, is_annex, .. } = self.inputs[input];
        let (old, fate) = (&module.symbols()[symbol], self.resolution.fates[input][symbol]);
        let Some(target) = fate.target else { return Ok(()) };
        if old.linkage == Linkage::Appending {
            return self.append(input, symbol, target, map);
        }
        let group = self.group(input, symbol);
        let wins = group.is_none_or(|group| group.winner == Claim { input, symbol });
        let Some(target) = wins.then_some(target).or(fate.copy) else { return Ok(()) };
        let (cx, is_discarded) = (self.output.cx().clone(), self.comdats.discarded[input][symbol]);
        let mut new = map.head(old);
        if is_discarded && group.is_some() {
            new = declaration(&cx, new);
        } else {
            map.contents(&mut new);
            let body = module.body(symbol).map(|body| Body::copy_of(body, cx, &mut *map));
            self.output.set_body(target, body);
        }
        match group.filter(|_| wins) {
            Some(group) => self.merge_claims(&mut new, group),
            None if is_discarded || !wins => new = made_local(new),
            None => {}
        }
        self.orphans[target] = is_discarded;
        if is_annex
            && !new.linkage.is_local()
            && module.symbols().is_defined(symbol)
            && !is_discarded
        {
            self.output.header.annexes.push(target);
            new.linkage = match new.linkage {
                Linkage::LinkOnce => Linkage::Weak,
                Linkage::LinkOnceOdr => Linkage::WeakOdr,
                other => other,
            };
        }
        self.output.symbols_mut().set(target, new);
        Ok(())
    }

    /// Keeps of the winner's promises those that every input makes, and adds what any demands.
    fn merge_claims(&self, new: &mut Global, group: &Group) {
        let Claim { input, symbol } = group.winner;
        let is_defined = self.inputs[input].module.symbols().is_defined(symbol);
        for claim in &group.claims {
            let other = &self.inputs[claim.input].module.symbols()[claim.symbol];
            if new.visibility == Visibility::Default || other.visibility == Visibility::Hidden {
                new.visibility = other.visibility;
            }
            if new.unnamed_addr == UnnamedAddr::Global || other.unnamed_addr == UnnamedAddr::No {
                new.unnamed_addr = other.unnamed_addr;
            }
            if other.linkage == Linkage::Common && new.as_variable().is_some() {
                new.align = new.align.max(other.align);
            }
            if !is_defined {
                new.dso_local &= other.dso_local;
                if let GlobalKind::Variable(variable) = &mut new.kind {
                    variable.constant &= other.as_variable().is_some_and(|other| other.constant);
                }
            }
        }
    }

    fn append(
        &mut self,
        input: usize,
        symbol: Symbol,
        target: Symbol,
        map: &mut Remap<'_>,
    ) -> Result<(), Diagnostic> {
        let source = self.inputs[input];
        let (from, symbols) = (source.module.cx(), source.module.symbols());
        let (cx, old) = (self.output.cx().clone(), &symbols[symbol]);
        let new = map.head(old);
        let position =
            self.appended.iter().position(|array| array.0 == target).unwrap_or_else(|| {
                self.output.symbols_mut().set(target, new.clone());
                self.appended.push((target, Vec::new()));
                self.appended.len() - 1
            });
        let traits = |global: &Global| {
            let element = match *cx.type_data(global.ty) {
                TypeData::Array { element, .. } => Some(element),
                _ => None,
            };
            (element, global.section, global.align, global.as_variable().map(|it| it.constant))
        };
        let name = symbols.display_name(symbol);
        let len = from.member_count(old.ty).unwrap_or(0);
        if traits(&new) != traits(&self.output.symbols()[target]) {
            let fault =
                "has another element type, section, alignment or constness in an earlier input";
            return Err(source.error_at(symbol, format!("'@{name}' {fault}")));
        } else if len > MAX_APPENDED {
            return Err(source.error_at(symbol, format!("'@{name}' is too long to append to")));
        }
        // A constructor or destructor that names a global runs only with that very definition.
        let is_keyed = matches!(&*name, "llvm.global_ctors" | "llvm.global_dtors");
        let lost_its_key = |member: Value| {
            let key = from.member(member, 2).and_then(|key| from.as_symbol(key));
            key.is_some_and(|key| {
                self.comdats.discarded[input][key]
                    || symbols.is_defined(key) && !self.keeps(input, key)
            })
        };
        let members =
            old.constants().flat_map(|all| (0..len).filter_map(move |at| from.member(all, at)));
        let kept: Vec<_> = members.filter(|&member| !(is_keyed && lost_its_key(member))).collect();
        self.appended[position].1.extend(kept.into_iter().map(|member| map.constant(member)));
        Ok(())
    }

    fn header(&mut self, index: usize, map: &mut Remap<'_>) -> Result<(), Diagnostic> {
        let (cx, input) = (self.output.cx().clone(), &self.inputs[index]);
        let (old, new) = (&input.module.header, &mut self.output.header);
        new.assembly.extend(old.assembly.iter().map(|&line| map.name(line)));
        let held = old.annexes.iter().filter(|&&annex| {
            self.resolution.fates[index][annex]
                .group
                .is_some_and(|group| self.resolution.groups[group].winner.input == index)
        });
        new.annexes.extend(held.filter_map(|&annex| self.resolution.fates[index][annex].target));
        let mut positions: FxHashMap<Name, usize> = new
            .named_metadata
            .iter()
            .enumerate()
            .map(|(position, list)| (list.0, position))
            .collect();
        for (name, nodes) in &old.named_metadata {
            let name = map.name(*name);
            let nodes: Vec<Md> = nodes.iter().map(|&node| map.node(node)).collect();
            let position = *positions.entry(name).or_insert_with(|| {
                new.named_metadata.push((name, Vec::new()));
                new.named_metadata.len() - 1
            });
            if cx.bytes(name) == ModuleFlags::LIST {
                self.flags.add(&cx, input, &nodes)?;
            } else {
                // Only what an earlier input said is left out: a list may repeat a node on purpose.
                let list = &mut new.named_metadata[position].1;
                list.extend(
                    nodes.iter().filter(|&&node| !self.named_nodes.contains(&(name, node))),
                );
                self.named_nodes.extend(nodes.into_iter().map(|node| (name, node)));
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Diagnostic>, Diagnostic> {
        let (cx, output) = (self.output.cx().clone(), self.output);
        for ([first, second], name) in &self.comdats.must_match {
            if self.compared.get(first) != self.compared.get(second) {
                let (name, earlier) = (String::from_utf8_lossy(name), self.inputs[first.0].name);
                return Err(self.inputs[second.0]
                    .error(format!("the comdat '${name}' has other contents in {earlier}")));
            }
        }
        let selected = self.comdats.selected.iter();
        output.header.comdats =
            selected.map(|&(name, kind)| (cx.name(name), cx.name(kind))).collect();
        for (symbol, members) in self.appended {
            let mut global = output.symbols()[symbol].clone();
            if let (&TypeData::Array { element, .. }, GlobalKind::Variable(variable)) =
                (cx.type_data(global.ty), &mut global.kind)
            {
                global.ty = cx.intern_type(TypeData::Array { element, len: members.len() as u64 });
                variable.initializer = Some(cx.aggregate(global.ty, &members));
            }
            output.symbols_mut().set(symbol, global);
        }
        let (flags, warnings) = self.flags.finish(&cx)?;
        let mut lists = output.header.named_metadata.iter_mut();
        if let Some(list) = lists.find(|list| cx.bytes(list.0) == ModuleFlags::LIST) {
            list.1 = flags;
        }
        remove_orphans(output, self.orphans);
        Ok(warnings)
    }
}

/// `zeroinitializer` can spell an array that would not fit in memory.
const MAX_APPENDED: u64 = 1 << 24;

fn remove_orphans(module: &mut Module, mut orphans: Table<Symbol, bool>) {
    let all = module.symbols().all().iter().copied();
    let mut needed: Vec<Symbol> = all.filter(|&symbol| !orphans[symbol]).collect();
    if needed.len() == module.symbols().all().len() {
        return;
    }
    while let Some(symbol) = needed.pop() {
        let mentioned = module.references(symbol).into_iter();
        needed.extend(mentioned.filter(|&target| std::mem::take(&mut orphans[target])));
    }
    module.remove_symbols(|symbol| orphans[symbol]);
}
