//! Integer expressions, as plain Rust values.

use std::fmt;

/// An operator on two integers, or on two truth values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[allow(missing_docs)]
pub enum Binary {
    And,
    Or,
    Max,
    Min,
    Add,
    Sub,
    Mul,
    /// By a positive constant, towards minus infinity.
    FloorDiv,
    /// By a positive constant, where the way of rounding does not matter.
    Div,
    /// By a positive constant, with the sign of the dividend.
    Rem,
    Eq,
    Le,
    Lt,
    Ge,
    Gt,
}

/// An expression over unbounded integers. A truth value counts as 0 or 1.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Expr {
    /// A number.
    Int(i128),
    /// A parameter, or the iterator of a loop.
    Name(String),
    /// An operator with its operands.
    Binary(Binary, Box<[Expr; 2]>),
    /// A condition, the value if it holds, and the value if not.
    Select(Box<[Expr; 3]>),
}

impl From<String> for Expr {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

impl Expr {
    /// `self operator other`.
    pub fn with(self, operator: Binary, other: Self) -> Self {
        Self::Binary(operator, Box::new([self, other]))
    }

    /// The sum with a number, as it would be written.
    pub fn plus(self, number: i128) -> Self {
        match self {
            Self::Int(own) => Self::Int(own.saturating_add(number)),
            _ if number == 0 => self,
            _ if number < 0 => self.with(Binary::Sub, Self::Int(-number)),
            _ => self.with(Binary::Add, Self::Int(number)),
        }
    }

    /// The expressions that it is made of.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Int(_) | Self::Name(_) => &[],
            Self::Binary(_, parts) => &parts[..],
            Self::Select(parts) => &parts[..],
        }
    }

    /// Whether a name occurs in it.
    pub fn mentions(&self, name: &str) -> bool {
        matches!(self, Self::Name(own) if own == name)
            || self.parts().iter().any(|part| part.mentions(name))
    }

    /// A copy in which each name is what `meaning` gives for it, if anything.
    pub fn substitute(&self, meaning: &impl Fn(&str) -> Option<Self>) -> Self {
        let each = |part: &Self| part.substitute(meaning);
        match self {
            Self::Int(_) => self.clone(),
            Self::Name(name) => meaning(name).unwrap_or_else(|| self.clone()),
            Self::Binary(operator, parts) => {
                Self::Binary(*operator, Box::new(parts.each_ref().map(each)))
            }
            Self::Select(parts) => Self::Select(Box::new(parts.each_ref().map(each))),
        }
    }

    /// Writes it as C, in parentheses if it binds less tightly than `least`.
    fn write(&self, f: &mut fmt::Formatter<'_>, least: u8) -> fmt::Result {
        use Binary::*;
        let (operator, [left, right]) = match self {
            Self::Int(number) => return write!(f, "{number}"),
            Self::Name(name) => return f.write_str(name),
            Self::Select(parts) => {
                return write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]);
            }
            Self::Binary(operator, parts) => (operator, &**parts),
        };
        let (sign, strength) = match operator {
            Max => return write!(f, "max({left}, {right})"),
            Min => return write!(f, "min({left}, {right})"),
            FloorDiv => return write!(f, "floord({left}, {right})"),
            Sub if *left == Self::Int(0) => return f.write_str("-").and(right.write(f, 6)),
            Or => ("||", 1),
            And => ("&&", 2),
            Eq => ("==", 3),
            Le => ("<=", 3),
            Lt => ("<", 3),
            Ge => (">=", 3),
            Gt => (">", 3),
            Add => ("+", 4),
            Sub => ("-", 4),
            Mul => ("*", 5),
            Div => ("/", 5),
            Rem => ("%", 5),
        };
        let (open, close) = if strength < least { ("(", ")") } else { ("", "") };
        f.write_str(open)?;
        left.write(f, strength)?;
        write!(f, " {sign} ")?;
        right.write(f, strength + 1)?;
        f.write_str(close)
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}
