//! MLIR's locations, held as metadata so that ops carry them like any other location.

use crate::{Attr, Constant, Context, Md, MdKind, MdOperand, Name, Type};

/// A place in the source program, as MLIR describes it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Location {
    /// Nowhere in particular.
    Unknown,
    /// A file and one to four numbers: line, column, then where a range ends, the column last.
    File(Name, smallvec::SmallVec<[u32; 4]>),
    /// A name, perhaps for another location.
    Named(Name, Option<Md>),
    /// A location in a callee, and that of its call.
    CallSite(Md, Md),
    /// Several locations, perhaps with a note on how they came together.
    Fused(Option<Attr>, Vec<Md>),
}

// A location is a tuple: the word `loc`, its kind, then its parts.
const UNKNOWN: u64 = 0;
const FILE: u64 = 1;
const NAMED: u64 = 2;
const CALL_SITE: u64 = 3;
const FUSED: u64 = 4;

impl Context {
    /// Interns a location.
    #[doc(hidden)]
    pub fn location(&self, location: Location) -> Md {
        use MdOperand::{Const, Int, Node, Null, String, Word};
        let mut parts = vec![Word(Name::LOC)];
        match location {
            Location::Unknown => parts.push(Int(UNKNOWN)),
            Location::File(file, numbers) => {
                parts.extend([Int(FILE), String(file)]);
                parts.extend(numbers.into_iter().map(|number| Int(number.into())));
            }
            Location::Named(name, inner) => {
                parts.extend([Int(NAMED), String(name)].into_iter().chain(inner.map(Node)));
            }
            Location::CallSite(callee, caller) => {
                parts.extend([Int(CALL_SITE), Node(callee), Node(caller)]);
            }
            Location::Fused(note, members) => {
                let note = note.map(|note| self.constant(Type::METADATA, Constant::Opaque(note)));
                parts.extend([Int(FUSED), note.map_or(Null, Const)]);
                parts.extend(members.into_iter().map(Node));
            }
        }
        self.md(MdKind::Tuple(parts.into()))
    }

    /// The first place in a file that one of MLIR's locations leads to, as `file:line:column`.
    pub(crate) fn describe_mlir_location(&self, mut md: Md) -> Option<String> {
        for _ in 0..crate::MAX_NESTING {
            md = match self.as_location(md)? {
                Location::File(file, numbers) => {
                    let numbers = numbers.iter().take(2).map(|number| format!(":{number}"));
                    return Some(format!("{}{}", self.text(file), numbers.collect::<String>()));
                }
                Location::Named(_, inner) => inner?,
                Location::CallSite(callee, _) => callee,
                Location::Fused(_, members) => *members.first()?,
                Location::Unknown => return None,
            };
        }
        None
    }

    /// The location that `md` is, if it is one of MLIR's.
    #[doc(hidden)]
    pub fn as_location(&self, md: Md) -> Option<Location> {
        use MdOperand::{Const, Int, Node, String, Word};
        let [Word(Name::LOC), Int(kind), parts @ ..] = self.md_operands(md) else { return None };
        let mut nodes =
            parts.iter().filter_map(|part| if let Node(md) = *part { Some(md) } else { None });
        let numbers =
            parts.iter().filter_map(|part| if let Int(n) = *part { Some(n as u32) } else { None });
        Some(match (*kind, parts.first()) {
            (FILE, Some(&String(file))) => Location::File(file, numbers.collect()),
            (NAMED, Some(&String(name))) => Location::Named(name, nodes.next()),
            (CALL_SITE, _) => Location::CallSite(nodes.next()?, nodes.next()?),
            (FUSED, Some(&Const(note))) => match *self.as_constant(note)? {
                Constant::Opaque(note) => Location::Fused(Some(note), nodes.collect()),
                _ => return None,
            },
            (FUSED, _) => Location::Fused(None, nodes.collect()),
            _ => Location::Unknown,
        })
    }
}
