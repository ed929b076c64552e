//! Which input supplies each comdat.

use rustc_hash::FxHashMap;

use super::LinkInput;
use crate::{Diagnostic, Name, Symbol, Table, Value};

/// A constant, with the input that it belongs to.
type Initializer = (usize, Value);

/// The outcome for all comdats.
#[derive(Default)]
pub(super) struct Comdats<'a> {
    /// Each name with its selection kind, in the order of first appearance.
    pub(super) selected: Vec<(&'a [u8], &'a [u8])>,
    /// For each input, the globals whose group is taken from another.
    pub(super) discarded: Vec<Table<Symbol, bool>>,
    /// Initializers that `exactmatch` wants equal, and the comdat's name.
    pub(super) must_match: Vec<([Initializer; 2], &'a [u8])>,
}

/// The size and initializer of the variable that a comdat is named after.
fn key(input: &LinkInput<'_>, name: &[u8]) -> Option<(u64, Value)> {
    let (cx, symbols) = (input.module.cx(), input.module.symbols());
    let global = &symbols[symbols.base_object(symbols.lookup(cx.name(name))?)?];
    Some((cx.layout(global.ty)?.size, global.as_variable()?.initializer?))
}

/// The globals of an input that are in a comdat, with it.
fn members<'a>(input: &LinkInput<'a>) -> impl Iterator<Item = (Symbol, Name)> + 'a {
    let symbols = input.module.symbols();
    symbols.all().iter().filter_map(|&symbol| Some((symbol, symbols.comdat_of(symbol)?)))
}

pub(super) fn choose<'a>(inputs: &[LinkInput<'a>]) -> Result<Comdats<'a>, Diagnostic> {
    let mut comdats = Comdats::default();
    // The position in `selected`, and the input that wins.
    let mut winners: FxHashMap<&[u8], (usize, usize)> = FxHashMap::default();
    for (index, input) in inputs.iter().enumerate() {
        let cx = input.module.cx();
        let mut kinds: FxHashMap<Name, Name> =
            input.module.header.comdats.iter().copied().collect();
        for (member, name) in members(input) {
            let Some(kind) = kinds.remove(&name) else { continue };
            let (name, kind) = (cx.bytes(name), cx.bytes(kind));
            let Some((position, winner)) = winners.get_mut(name) else {
                winners.insert(name, (comdats.selected.len(), index));
                comdats.selected.push((name, kind));
                continue;
            };
            let (earlier, selection) = (&inputs[*winner], &mut comdats.selected[*position].1);
            let refuse = |fault: &str| {
                let name = String::from_utf8_lossy(name);
                input.error_at(member, format!("the comdat '${name}' {fault} {}", earlier.name))
            };
            match (*selection, kind) {
                (b"any", b"largest") | (b"largest", b"any") => *selection = b"largest",
                (ours, theirs) if ours == theirs => {}
                _ => return Err(refuse("has another selection kind in")),
            }
            let mut outgrows = false;
            if !matches!(*selection, b"any" | b"nodeduplicate") {
                let (theirs, ours) = (key(earlier, name).zip(key(input, name)))
                    .ok_or_else(|| refuse("needs a variable of its name, here and in"))?;
                match *selection {
                    b"largest" => outgrows = ours.0 > theirs.0,
                    _ if ours.0 != theirs.0 => return Err(refuse("has another size in")),
                    b"samesize" => {}
                    _ => comdats.must_match.push(([(*winner, theirs.1), (index, ours.1)], name)),
                }
            }
            if (earlier.is_annex, outgrows) > (input.is_annex, false) {
                *winner = index;
            }
        }
    }
    for (index, input) in inputs.iter().enumerate() {
        let mut discarded = Table::default();
        for (member, name) in members(input) {
            discarded[member] =
                winners.get(input.module.cx().bytes(name)).is_some_and(|&(at, winner)| {
                    winner != index && comdats.selected[at].1 != b"nodeduplicate"
                });
        }
        comdats.discarded.push(discarded);
    }
    Ok(comdats)
}
