//! isl's syntax trees, as plain Rust values.

use crate::*;

/// How deeply a tree may nest, which bounds the recursion of all code that walks one.
const MAX_DEPTH: usize = 256;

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
