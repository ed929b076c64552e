//! Affine maps and sets, and the affine ops that have syntax of their own.

use lapidary_ir::dialects::{
    AffineExpr, AffineExprData, AffineMap, AffineOperator, IntegerSet, MlirAttr, Reduction,
    ShapeKind, ShapedType,
};
use lapidary_ir::{Attr, MAX_NESTING, Name, Type, Value};
use smallvec::SmallVec;

use super::ops::OpState;
use super::tokens::{fault, shown};
use super::{Parser, Result};
use crate::syntax::{ROUND, SQUARE};

/// The dimensions and symbols that an expression may mention.
#[derive(Default)]
struct Inputs<'a> {
    /// Their names, where they are declared first.
    declared: Option<rustc_hash::FxHashMap<&'a [u8], AffineExprData>>,
    /// Otherwise, the values that have been mentioned in this list of expressions.
    mentioned: SmallVec<[(Value, AffineExprData); 4]>,
    dims: SmallVec<[Value; 4]>,
    symbols: SmallVec<[Value; 4]>,
}

#[derive(Clone, Copy)]
struct Term {
    expr: AffineExpr,
    constant: Option<i64>,
    has_dims: bool,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn leaf(&self, data: AffineExprData) -> Term {
        let constant = if let AffineExprData::Const(value) = data { Some(value) } else { None };
        let has_dims = matches!(data, AffineExprData::Dim(_));
        Term { expr: self.cx.affine_expr(data), constant, has_dims, depth: 0 }
    }

    /// Applies an operator. Like MLIR it puts constants last and drops neutral ones, so that two
    /// spellings of one layout make one type.
    fn combine(
        &self,
        at: usize,
        operator: AffineOperator,
        left: Term,
        right: Term,
    ) -> Result<Term> {
        use AffineOperator::{Add, Mul};
        if operator != Add && right.has_dims && (operator != Mul || left.has_dims) {
            return fault(at, "this is not affine: a factor or divisor depends on a dimension");
        }
        let folded = match (operator, left.constant, right.constant) {
            (Add, Some(left), Some(right)) => left.checked_add(right),
            (Mul, Some(left), Some(right)) => left.checked_mul(right),
            (Add | Mul, Some(_), None) => return self.combine(at, operator, right, left),
            (Add, _, Some(0)) | (Mul, _, Some(1)) => return Ok(left),
            _ => None,
        };
        if let Some(value) = folded.filter(|&value| value != i64::MIN) {
            return Ok(self.leaf(AffineExprData::Const(value)));
        }
        let depth = left.depth.max(right.depth) + 1;
        if depth > MAX_NESTING {
            return fault(at, format!("this is nested more than {MAX_NESTING} levels deep"));
        }
        let expr = self.cx.affine_expr(AffineExprData::Binary(operator, left.expr, right.expr));
        Ok(Term { expr, constant: None, has_dims: left.has_dims || right.has_dims, depth })
    }

    fn negate(&self, at: usize, term: Term) -> Result<Term> {
        self.combine(at, AffineOperator::Mul, term, self.leaf(AffineExprData::Const(-1)))
    }

    fn sum(&mut self, inputs: &mut Inputs<'a>) -> Result<Term> {
        let mut sum = self.product(inputs)?;
        while let (at, sign @ (b'+' | b'-')) = (self.pos, self.peek()) {
            self.eat(sign);
            let term = self.product(inputs)?;
            let term = if sign == b'-' { self.negate(at, term)? } else { term };
            sum = self.combine(at, AffineOperator::Add, sum, term)?;
        }
        Ok(sum)
    }

    fn product(&mut self, inputs: &mut Inputs<'a>) -> Result<Term> {
        let mut product = self.factor(inputs)?;
        loop {
            let at = self.pos;
            let operator = match self.peek() {
                b'*' if self.eat(b'*') => AffineOperator::Mul,
                b'm' if self.eat_text("mod") => AffineOperator::Mod,
                b'f' if self.eat_text("floordiv") => AffineOperator::FloorDiv,
                b'c' if self.eat_text("ceildiv") => AffineOperator::CeilDiv,
                _ => return Ok(product),
            };
            let factor = self.factor(inputs)?;
            product = self.combine(at, operator, product, factor)?;
        }
    }

    fn factor(&mut self, inputs: &mut Inputs<'a>) -> Result<Term> {
        let at = self.pos;
        let data = if self.eat(b'(') {
            let inner = self.nested(|parser| parser.sum(inputs))?;
            return self.expect(b')').map(|()| inner);
        } else if self.eat(b'-') {
            let inner = self.nested(|parser| parser.factor(inputs))?;
            return self.negate(at, inner);
        } else if self.peek().is_ascii_digit() {
            AffineExprData::Const(self.integer()?)
        } else if let Some(declared) = &inputs.declared {
            let name = self.word("an affine expression")?;
            let Some(&data) = declared.get(name) else {
                return fault(at, format!("'{}' is no dimension or symbol here", shown(name)));
            };
            data
        } else {
            self.mentioned_input(inputs)?
        };
        Ok(self.leaf(data))
    }

    fn mentioned_input(&mut self, inputs: &mut Inputs<'a>) -> Result<AffineExprData> {
        let (at, is_symbol) = (self.pos, self.eat_text("symbol"));
        if is_symbol {
            self.expect(b'(')?;
        }
        let value = self.operand()?;
        if is_symbol {
            self.expect(b')')?;
        }
        if let Some(&(_, data)) = inputs.mentioned.iter().find(|known| known.0 == value) {
            return Ok(data);
        }
        let known = if is_symbol { &mut inputs.symbols } else { &mut inputs.dims };
        let position = known.iter().position(|&other| other == value).unwrap_or(known.len());
        if position >= MAX_NESTING {
            return fault(at, format!("subscripts mention at most {MAX_NESTING} values"));
        }
        known.extend((position == known.len()).then_some(value));
        let data = if is_symbol { AffineExprData::Symbol } else { AffineExprData::Dim };
        inputs.mentioned.push((value, data(position as u32)));
        Ok(data(position as u32))
    }

    /// The lists of dimensions and symbols, as a map without results.
    fn declarations(&mut self) -> Result<(AffineMap, Inputs<'a>)> {
        let mut declared = rustc_hash::FxHashMap::default();
        let mut declare = |parser: &mut Self, brackets, data: fn(u32) -> AffineExprData| {
            let mut count = 0;
            parser.list(brackets, |parser| {
                let (at, name) = (parser.pos, parser.word("a name")?);
                count += 1;
                match declared.insert(name, data(count - 1)) {
                    Some(_) => fault(at, format!("'{}' is declared twice", shown(name))),
                    None => Ok(()),
                }
            })?;
            Result::Ok(count)
        };
        let dims = declare(self, ROUND, AffineExprData::Dim)?;
        let symbols =
            if self.peek() == b'[' { declare(self, SQUARE, AffineExprData::Symbol)? } else { 0 };
        let inputs = Inputs { declared: Some(declared), ..Inputs::default() };
        Ok((AffineMap { dims, symbols, results: SmallVec::new() }, inputs))
    }

    pub(super) fn bare_map(&mut self) -> Result<AffineMap> {
        let (mut map, mut inputs) = self.declarations()?;
        self.expect_text("->")?;
        map.results = self.collect(ROUND, |parser| Ok(parser.sum(&mut inputs)?.expr))?;
        Ok(map)
    }

    pub(super) fn bare_set(&mut self) -> Result<IntegerSet> {
        let ((mut constraints, mut inputs), mut is_equality) = (self.declarations()?, Vec::new());
        self.expect(b':')?;
        constraints.results = self.collect(ROUND, |parser| {
            let left = parser.sum(&mut inputs)?;
            let (at, relation) = (parser.pos, parser.peek());
            if !(matches!(relation, b'<' | b'=' | b'>') && parser.eat(relation) && parser.eat(b'='))
            {
                return fault(at, "expected '>=', '<=' or '=='");
            }
            let right = parser.sum(&mut inputs)?;
            let (more, less) = if relation == b'<' { (right, left) } else { (left, right) };
            is_equality.push(relation == b'=');
            Ok(parser.combine(at, AffineOperator::Add, more, parser.negate(at, less)?)?.expr)
        })?;
        Ok(IntegerSet { constraints, is_equality: is_equality.into() })
    }

    fn apply_inputs(
        &self,
        state: &mut OpState,
        key: Name,
        inputs: &Inputs<'_>,
        results: SmallVec<[AffineExpr; 4]>,
    ) {
        let (dims, symbols) = (inputs.dims.len() as u32, inputs.symbols.len() as u32);
        state.operands.extend(inputs.dims.iter().chain(&inputs.symbols).copied());
        state.set(key, self.cx.mlir_attr(MlirAttr::Map(AffineMap { dims, symbols, results })));
    }

    /// `[%i + 1, symbol(%n)]`.
    pub(super) fn subscripts(&mut self, state: &mut OpState, key: Name) -> Result<()> {
        let mut inputs = Inputs::default();
        let results = self.collect(SQUARE, |parser| Ok(parser.sum(&mut inputs)?.expr))?;
        self.apply_inputs(state, key, &inputs, results);
        Ok(())
    }

    /// `#map(%i)[%n]`. Returns how many results the map or set has.
    pub(super) fn applied(&mut self, state: &mut OpState, key: Name) -> Result<usize> {
        let (cx, at, attr) = (self.cx, self.pos, self.attr()?);
        let map = match key {
            Name::CONDITION => cx.as_set(attr).map(|set| &set.constraints).ok_or("an integer set"),
            _ => cx.as_map(attr).ok_or("an affine map"),
        };
        let map = map.or_else(|what| fault(at, format!("expected {what}")))?;
        let at = self.pos;
        let dims = self.bracketed_operands(state, ROUND)?;
        let symbols = if self.peek() == b'[' { self.bracketed_operands(state, SQUARE)? } else { 0 };
        if (dims, symbols) != (map.dims as usize, map.symbols as usize) {
            return fault(
                at,
                format!("expected {} dimensions and {} symbols", map.dims, map.symbols),
            );
        }
        state.set(key, attr);
        Ok(map.results.len())
    }

    fn bound(&mut self, state: &mut OpState, key: Name, choice: &str) -> Result<()> {
        let (at, has_choice) = (self.pos, self.eat_text(choice));
        let map = match self.peek() {
            b'%' => {
                state.operands.push(self.operand()?);
                let results = [self.leaf(AffineExprData::Symbol(0)).expr].into_iter().collect();
                AffineMap { dims: 0, symbols: 1, results }
            }
            b'-' | b'0'..=b'9' => AffineMap::constant(self.cx, self.integer()?),
            _ if self.applied(state, key)? > 1 && !has_choice => {
                return fault(at, format!("a bound with several results needs '{choice}'"));
            }
            _ => return Ok(()),
        };
        state.set(key, self.cx.mlir_attr(MlirAttr::Map(map)));
        Ok(())
    }

    pub(super) fn affine_for(&mut self, state: &mut OpState) -> Result<()> {
        let mut args = self.induction_variable()?;
        self.bound(state, Name::LOWER_BOUND_MAP, "max")?;
        self.expect_text("to")?;
        self.bound(state, Name::UPPER_BOUND_MAP, "min")?;
        let step = if self.eat_text("step") { self.integer()? } else { 1 };
        state.set(Name::STEP, self.int_attr(Type::INDEX, step));
        self.carried_values(state, "iter_args", &mut args)?;
        self.single_block(state, &args)?;
        self.optional_attrs(state)
    }

    fn parallel_bounds(
        &mut self,
        state: &mut OpState,
        keys: [Name; 2],
        choice: &str,
    ) -> Result<()> {
        let (cx, mut inputs, mut results) = (self.cx, Inputs::default(), SmallVec::new());
        let sizes: Vec<Value> = self.collect(ROUND, |parser| {
            inputs.mentioned.clear();
            let before = results.len();
            let has_choice = parser.eat_text(choice);
            let mut bound =
                |parser: &mut Self| parser.sum(&mut inputs).map(|sum| results.push(sum.expr));
            if has_choice {
                parser.list(ROUND, bound)?
            } else {
                bound(parser)?
            }
            Ok(cx.uint(Type::I32, (results.len() - before) as u64))
        })?;
        self.apply_inputs(state, keys[0], &inputs, results);
        let ty =
            cx.shaped_type(ShapedType::new(ShapeKind::Tensor, &[sizes.len() as i64], Type::I32));
        state.set(keys[1], Attr::Const(cx.aggregate(ty, &sizes)));
        Ok(())
    }

    pub(super) fn affine_parallel(&mut self, state: &mut OpState) -> Result<()> {
        let args = self.induction_variables()?;
        self.expect(b'=')?;
        self.parallel_bounds(state, [Name::LOWER_BOUNDS_MAP, Name::LOWER_BOUNDS_GROUPS], "max")?;
        self.expect_text("to")?;
        self.parallel_bounds(state, [Name::UPPER_BOUNDS_MAP, Name::UPPER_BOUNDS_GROUPS], "min")?;
        let (mut steps, mut kinds) = (vec![1; args.len()], Vec::new());
        if self.eat_text("step") {
            let mut inputs = Inputs { declared: Some(Default::default()), ..Inputs::default() };
            steps = self.collect(ROUND, |parser| {
                match (parser.pos, parser.sum(&mut inputs)?.constant) {
                    (_, Some(step)) => Ok(step),
                    (at, None) => fault(at, "a step must be a constant"),
                }
            })?;
        }
        if self.eat_text("reduce") {
            kinds = self.collect(ROUND, Self::reduction)?;
        }
        for (key, numbers) in [(Name::STEPS, steps), (Name::REDUCTIONS, kinds)] {
            let items: Vec<_> =
                numbers.iter().map(|&number| self.int_attr(Type::I64, number)).collect();
            state.set(key, Attr::List(self.cx.attr_list(&items)));
        }
        state.results = self.arrow_types()?;
        self.single_block(state, &args)?;
        self.optional_attrs(state)
    }

    pub(super) fn reduction(&mut self) -> Result<i64> {
        Ok(self.choice("a kind of reduction", &Reduction::ALL.map(|kind| kind.name))? as i64)
    }
}
