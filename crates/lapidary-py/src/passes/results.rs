//! What Python's operations give, as far as that follows from their operands.

use lapidary_ir::{Symbols, Value};
use lapidary_py_runtime::abi::{self, Binary, INT_LIMIT};

use crate::dialect::Kind;
use crate::objects::{Object, Objects};
use crate::types::Types;

const INTEGRAL: Types = Types(Types::INT.0 | Types::BOOL.0);

/// The member of an enumeration that a constant operand selects.
pub(super) fn selected<T: Copy>(symbols: &Symbols, all: &[T], number: Value) -> Option<T> {
    all.get(usize::try_from(symbols.cx().as_u64(number)?).ok()?).copied()
}

/// The result of an operator on two constants, where that is a constant too.
pub(crate) fn fold_arithmetic(symbols: &Symbols, operands: &[Value]) -> Option<Value> {
    let op = selected(symbols, Binary::ALL, operands[0])?;
    let (left, right) = (symbols.decode(operands[1])?, symbols.decode(operands[2])?);
    if let (Object::Small(x), Object::Small(y), false) = (left, right, op == Binary::Div) {
        let result = match op {
            Binary::Add => x + y,
            Binary::Sub => x - y,
            Binary::Mul => x.checked_mul(y)?,
            Binary::FloorDiv if y > 0 => x.div_euclid(y),
            Binary::Mod if y > 0 => x.rem_euclid(y),
            Binary::Pow => x.checked_pow(y.try_into().ok()?)?,
            Binary::Shl => x.checked_mul(2i64.checked_pow(y.try_into().ok()?)?)?,
            Binary::Shr if y >= 0 => x >> y.min(63),
            Binary::And => x & y,
            Binary::Or => x | y,
            Binary::Xor => x ^ y,
            _ => return None,
        };
        return (-INT_LIMIT..INT_LIMIT).contains(&result).then(|| symbols.small(result));
    }
    let number = |object| match object {
        Object::Small(number) => Some(number as f64),
        Object::Float(number) => Some(number),
        _ => None,
    };
    let result = match (op, number(left)?, number(right)?) {
        (Binary::Add, x, y) => x + y,
        (Binary::Sub, x, y) => x - y,
        (Binary::Mul, x, y) => x * y,
        (Binary::Div, x, y) if y != 0.0 => x / y,
        _ => return None,
    };
    (!result.is_nan()).then(|| symbols.float(result))
}

/// What an operator gives for those of its operands that are numbers.
pub(super) fn arithmetic(op: Binary, left: Types, right: Types) -> Types {
    let small_unless = |operands: Types| Types::SMALL | Types::BIG.when(operands.meets(Types::BIG));
    let of_integers = match op {
        Binary::Div => Types::FLOAT,
        Binary::Pow => Types::INT | Types::FLOAT,
        Binary::Mod => small_unless(right),
        Binary::Shr => small_unless(left),
        Binary::And | Binary::Or | Binary::Xor => {
            small_unless(left | right) | (left & right & Types::BOOL)
        }
        _ => Types::INT,
    };
    let has_float =
        |one: Types, other: Types| one.meets(Types::FLOAT) && other.meets(Types::NUMBER);
    let takes_floats =
        !matches!(op, Binary::Shl | Binary::Shr | Binary::And | Binary::Or | Binary::Xor);
    of_integers.when(left.meets(INTEGRAL) && right.meets(INTEGRAL))
        | Types::FLOAT.when(takes_floats && (has_float(left, right) || has_float(right, left)))
}

/// What negation and its like give for a number.
pub(super) fn of_unary(operand: Types) -> Types {
    Types::INT.when(operand.meets(INTEGRAL)) | (operand & Types::FLOAT)
}

/// The name of a built-in function or class.
pub(super) fn builtin(symbols: &Symbols, callee: Value) -> Option<&'static str> {
    match symbols.decode(callee)? {
        Object::Native(name) => Some(name),
        Object::Class(class) => Some(class.path()),
        _ => None,
    }
}

fn of_builtin(name: &str, args: &[Types]) -> Option<Types> {
    let are = |types: Types| args.iter().all(|&arg| types.contains(arg));
    Some(match (name, args) {
        ("len", _) => Types::INT,
        ("ord", _) => Types::SMALL,
        ("chr", _) => Types::STR,
        ("isinstance" | "issubclass" | "hasattr" | "callable" | "any" | "all", _) => Types::BOOL,
        ("math.sqrt" | "math.sin" | "math.cos", _) => Types::FLOAT,
        ("sorted", _) => Types::LIST,
        ("list" | "tuple" | "dict" | "set" | "range" | "bool", _) => {
            Types::of_class(abi::Type::named(name)?)
        }
        ("array.array", _) => Types::ARRAY,
        ("float", _) if are(Types::NUMBER) => Types::FLOAT,
        ("int", _) if are(Types::NUMBER) => Types::INT,
        ("abs", &[operand]) if are(Types::NUMBER) => of_unary(operand),
        ("min" | "max", &[first, second]) => first | second,
        _ => return None,
    })
}

/// The types that an op gives for certain if it does not raise, where those are not just any.
pub(super) fn certain(
    symbols: &Symbols,
    kind: Kind,
    operands: &[Value],
    types: &[Types],
) -> Option<Types> {
    let values: Vec<_> = types.iter().map(|&types| types & Types::ANY).collect();
    let within = |index: usize, types: Types| types.contains(values[index]);
    Some(match kind {
        Kind::Binary | Kind::InPlace => match selected(symbols, Binary::ALL, operands[0])? {
            Binary::DivMod => return None,
            op if within(1, Types::NUMBER) && within(2, Types::NUMBER) => {
                arithmetic(op, values[1], values[2])
            }
            Binary::Add if within(1, Types::STR) && within(2, Types::STR) => Types::STR,
            Binary::Add if within(1, Types::LIST) && within(2, Types::LIST) => Types::LIST,
            Binary::Mul if within(1, Types::LIST) && within(2, Types::INT) => Types::LIST,
            _ => return None,
        },
        Kind::Unary if within(1, Types::NUMBER) => of_unary(values[1]),
        Kind::Compare
            if within(1, Types::NUMBER | Types::STR) && within(2, Types::NUMBER | Types::STR) =>
        {
            Types::BOOL
        }
        Kind::Test | Kind::Truth | Kind::Contains | Kind::Matches | Kind::Exit => Types::BOOL,
        Kind::Index if within(0, Types::INT) => values[0],
        Kind::Count => Types::SMALL,
        Kind::MakeInt => Types::INT,
        Kind::MakeDict => Types::DICT,
        Kind::MakeSet => Types::SET,
        Kind::Join => Types::STR,
        Kind::BuildClass | Kind::Import | Kind::ImportNative | Kind::MakeSlice => Types::OTHER,
        Kind::Iterate | Kind::Unpack if within(0, Types::SEQUENCE) => values[0],
        Kind::Unpack | Kind::UnpackStarred => Types::SEQUENCE | Types::OTHER,
        Kind::GetSlice if within(0, Types::SEQUENCE | Types::STR) => values[0],
        Kind::GetItem if within(0, Types::STR) => Types::STR,
        Kind::Call => of_builtin(builtin(symbols, operands[1])?, &values[2..])?,
        _ => return None,
    })
}

/// What else than a value an op that calls the runtime may give.
pub(super) fn signals(kind: Kind) -> Types {
    Types::RAISED
        | Types::UNBOUND
            .when(matches!(kind, Kind::FindName | Kind::FindBuiltin | Kind::ImportPublic))
        | Types::STOP.when(matches!(kind, Kind::Advance | Kind::Delegate))
}
