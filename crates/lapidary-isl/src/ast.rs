//! isl's syntax trees, as plain Rust values.

use std::fmt;

use crate::*;

/// How deeply a tree may nest, which bounds the recursion of all code that walks one.
const MAX_DEPTH: usize = 256;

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

/// Code that runs the instances of a schedule in order.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Ast {
    /// `for (iterator = first; iterator <= last; iterator += step) body`
    For {
        /// The name of its counter.
        iterator: String,
        /// The first value.
        first: Expr,
        /// The bound, which is included.
        last: Expr,
        /// What each iteration adds. It is positive.
        step: i64,
        /// What it repeats.
        body: Box<Ast>,
    },
    /// A condition, and what runs if it holds and if it does not.
    If(Expr, Box<[Ast; 2]>),
    /// Parts in order.
    Block(Vec<Ast>),
    /// The code of a subtree that has a mark.
    Mark(String, Box<Ast>),
    /// One instance of a statement.
    Instance(String, Vec<Expr>),
}

functions! { AstExpr "ast_expr":
    get_type(keep self) -> Result<usize>;
    get_id(keep self) -> Id;
    get_val(keep self) -> Val;
    op_get_type(keep self) -> Result<usize>;
    op_get_n_arg(keep self) -> Result<usize>;
    op_get_arg(keep self, position: copy usize) -> AstExpr;
}

functions! { AstNode "ast_node":
    get_type(keep self) -> Result<usize>;
    for_get_iterator(keep self) -> AstExpr;
    for_get_init(keep self) -> AstExpr;
    for_get_cond(keep self) -> AstExpr;
    for_get_inc(keep self) -> AstExpr;
    for_get_body(keep self) -> AstNode;
    if_get_cond(keep self) -> AstExpr;
    if_get_then_node(keep self) -> AstNode;
    if_has_else_node(keep self) -> Result<bool>;
    if_get_else_node(keep self) -> AstNode;
    block_get_children(keep self) -> AstNodeList;
    mark_get_id(keep self) -> Id;
    mark_get_node(keep self) -> AstNode;
    user_get_expr(keep self) -> AstExpr;
}

functions! { AstNodeList "ast_node_list":
    size(keep self) -> Result<usize>;
    get_at(keep self, position: copy usize) -> AstNode;
}

fn unexpected<T>(what: &str) -> Result<T> {
    Err(Error::Failed(format!("the generated code has {what}")))
}

fn deeper(depth: usize) -> Result<usize> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { unexpected("too many levels") }
}

impl AstBuild {
    /// The code for a schedule. Each loop has one upper bound.
    pub fn generate(&self, schedule: &Schedule) -> Result<Ast> {
        self.ctx.set(Setting::AstAtomicUpperBound, 1);
        self.node_from_schedule(schedule).read(0)
    }
}

impl AstExpr {
    /// The expression as a Rust value.
    pub fn to_expr(&self) -> Result<Expr> {
        self.read(0)
    }

    fn arguments(&self, depth: usize) -> Result<Vec<Expr>> {
        let count = self.op_get_n_arg()?;
        (0..count).map(|it| self.op_get_arg(it).read(deeper(depth + count.min(64) / 4)?)).collect()
    }

    fn read(&self, depth: usize) -> Result<Expr> {
        use Binary::*;
        match self.get_type()? {
            0 => {}
            1 => return self.get_id().get_name().map_or(unexpected("no name"), |it| Ok(it.into())),
            _ => {
                let number = self.get_val().to_i128()?;
                return number.map_or(unexpected("too large a number"), |it| Ok(Expr::Int(it)));
            }
        }
        let mut arguments = self.arguments(depth)?;
        let operator = match self.op_get_type()? {
            0 | 1 => And,
            2 | 3 => Or,
            4 => Max,
            5 => Min,
            6 => {
                arguments.insert(0, Expr::Int(0));
                Sub
            }
            7 => Add,
            8 => Sub,
            9 => Mul,
            10 | 12 => Div,
            11 => FloorDiv,
            13 | 14 => Rem,
            15 | 16 => {
                let select = arguments.into_boxed_slice().try_into().map(Expr::Select);
                return select.or(unexpected("an odd choice"));
            }
            17 => Eq,
            18 => Le,
            19 => Lt,
            20 => Ge,
            21 => Gt,
            _ => return unexpected("an unknown operator"),
        };
        let joined = arguments.into_iter().reduce(|left, right| left.with(operator, right));
        joined.map_or(unexpected("an operator without operands"), Ok)
    }
}

impl AstNode {
    fn read(&self, depth: usize) -> Result<Ast> {
        let inner = deeper(depth)?;
        Ok(match self.get_type()? {
            1 => {
                let counter = self.for_get_iterator().to_expr()?;
                let (condition, step) = (self.for_get_cond().to_expr()?, self.for_get_inc());
                let (Expr::Name(iterator), Expr::Binary(comparison, sides)) = (&counter, condition)
                else {
                    return unexpected("an odd loop");
                };
                let last = match (comparison, *sides) {
                    (Binary::Le, [left, bound]) if left == counter => bound,
                    (Binary::Lt, [left, bound]) if left == counter => bound.plus(-1),
                    _ => return unexpected("a loop without a bound"),
                };
                Ast::For {
                    iterator: iterator.clone(),
                    first: self.for_get_init().to_expr()?,
                    last,
                    step: step.get_val().to_i64()?,
                    body: Box::new(self.for_get_body().read(inner)?),
                }
            }
            2 => {
                let otherwise = match self.if_has_else_node()? {
                    true => self.if_get_else_node().read(inner)?,
                    false => Ast::Block(Vec::new()),
                };
                let arms = [self.if_get_then_node().read(inner)?, otherwise];
                Ast::If(self.if_get_cond().to_expr()?, Box::new(arms))
            }
            3 => {
                let children = self.block_get_children();
                let children = (0..children.size()?).map(|it| children.get_at(it).read(inner));
                Ast::Block(children.collect::<Result<_>>()?)
            }
            4 => {
                let name = self.mark_get_id().get_name().unwrap_or_default();
                Ast::Mark(name, Box::new(self.mark_get_node().read(inner)?))
            }
            _ => {
                let mut arguments = self.user_get_expr().arguments(0)?.into_iter();
                let Some(Expr::Name(name)) = arguments.next() else {
                    return unexpected("a statement without a name");
                };
                Ast::Instance(name, arguments.collect())
            }
        })
    }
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
