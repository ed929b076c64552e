//! What `lapidary explain` says of the operations that are left to the runtime.

use lapidary_ir::Symbols;
use lapidary_py_runtime::abi::{Binary, Comparison};

use super::Operand;
use crate::dialect::Kind;
use crate::objects::Objects;
use crate::passes::results::{builtin, selected};

/// Why an op without a fast path has none, unless it is one that no program could do without.
pub(super) fn why_dynamic(symbols: &Symbols, kind: Kind, operands: &[Operand]) -> Option<String> {
    let (first, likely) = (operands.first()?.value, |index: usize| operands[index].likely);
    let operator = |text: &str| {
        format!(
            "'{text}' calls the runtime: its operands are likely {}, and {}",
            likely(1),
            likely(2)
        )
    };
    Some(match kind {
        Kind::Binary | Kind::InPlace => operator(selected(symbols, Binary::ALL, first)?.text()),
        Kind::Compare | Kind::Test => operator(selected(symbols, Comparison::ALL, first)?.text()),
        Kind::Unary => {
            format!("the operator calls the runtime: its operand is likely {}", likely(1))
        }
        Kind::Truth => format!("the test calls the runtime: the value is likely {}", likely(0)),
        Kind::Contains => {
            format!("'in' calls the runtime: it searches what is likely {}", likely(0))
        }
        Kind::GetItem | Kind::SetItem | Kind::DeleteItem => {
            format!(
                "the subscript calls the runtime: it is likely of {}, by {}",
                likely(0),
                likely(1)
            )
        }
        Kind::GetSlice | Kind::SetSlice => {
            "the slice calls the runtime, which copies its items".to_owned()
        }
        Kind::Advance => format!(
            "each step calls the runtime: the loop goes through what is likely {}",
            likely(0)
        ),
        Kind::Unpack | Kind::UnpackStarred => {
            format!("unpacking calls the runtime: it has a star, or is of {}", likely(0))
        }
        Kind::GetAttribute | Kind::SetAttribute | Kind::FindMethod => {
            format!(
                "'{}' is looked up by the runtime: the object is a number, or the caches are all taken",
                symbols.text_of(operands[1].value)?
            )
        }
        Kind::FindInherited => "super() searches the ancestors at each call".to_owned(),
        Kind::FindBuiltin => {
            "a built-in is looked up at each use, since the program imports 'builtins'".to_owned()
        }
        Kind::Call if first == symbols.none() => match builtin(symbols, operands[1].value) {
            Some(name) => format!("'{name}' runs in the runtime"),
            None => {
                format!("the call goes through the runtime: the callee is likely {}", likely(1))
            }
        },
        Kind::CallMethod => {
            format!("the method '{}' is called through an inline cache", symbols.text_of(first)?)
        }
        Kind::CallNamed | Kind::CallSpread => {
            "the runtime binds the arguments: the callee is not one known function, or has stars"
                .to_owned()
        }
        _ => return None,
    })
}
