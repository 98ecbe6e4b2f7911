//! Conditions and constant expressions.

use super::library::{DERIVED, FACTS, PREDICATE_FUNCTIONS};
use super::types::Var;
use super::{Lowering, is_constant_name};
use crate::error::{Error, Span};
use crate::parse::{self, Term, TermKind, integer_type};
use crate::{Class, Expr, ExprId, Fact, Function, Kind, Op, Predicate, Shape, lex};

/// Bounds the work of evaluating an expression, whose parts may be shared.
const MAX_EXPRS: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Truth,
    Number,
    Predicate {
        float: bool,
    },
    Constant(Var),
    /// A `%value`, which only an analysis can look at.
    Value(Var),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Typed {
    id: ExprId,
    sort: Sort,
}

impl Sort {
    fn description(self) -> &'static str {
        match self {
            Self::Truth => "a condition",
            Self::Number => "a whole number (`uint` and `sint` make one of a constant)",
            Self::Predicate { float: false } => "an integer predicate",
            Self::Predicate { float: true } => "a float predicate",
            Self::Constant(_) => "a constant",
            Self::Value(_) => "a `%value`",
        }
    }
}

fn ids(arguments: &[ExprId]) -> [ExprId; 3] {
    std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0))
}

fn comparison(operator: &str) -> Option<Predicate> {
    const NAMES: [(&str, &str); 10] = [
        ("==", "eq"),
        ("!=", "ne"),
        ("u<", "ult"),
        ("u<=", "ule"),
        ("u>", "ugt"),
        ("u>=", "uge"),
        ("s<", "slt"),
        ("s<=", "sle"),
        ("s>", "sgt"),
        ("s>=", "sge"),
    ];
    Predicate::named(NAMES.iter().find(|(symbol, _)| *symbol == operator)?.1, false)
}

fn operator(symbol: &str, float: bool) -> Option<Op> {
    Some(match (symbol, float) {
        ("+", true) => Op::FAdd,
        ("-", true) => Op::FSub,
        ("*", true) => Op::FMul,
        ("/", true) => Op::FDiv,
        ("+", _) => Op::Add,
        ("-", _) => Op::Sub,
        ("*", _) => Op::Mul,
        ("u/", _) => Op::UDiv,
        ("s/", _) => Op::SDiv,
        ("u%", _) => Op::URem,
        ("s%", _) => Op::SRem,
        ("<<", _) => Op::Shl,
        ("u>>", _) => Op::LShr,
        ("s>>", _) => Op::AShr,
        ("&", _) => Op::And,
        ("|", _) => Op::Or,
        ("^", _) => Op::Xor,
        _ => return Op::named(symbol),
    })
}

impl Lowering<'_, '_> {
    pub(super) fn intern(&mut self, expr: Expr, ty: Option<Var>, span: Span) -> Result<ExprId, Error> {
        if let Some(at) = self.exprs.iter().position(|known| *known == (expr, ty)) {
            return Ok(at as ExprId);
        }
        if self.exprs.len() == MAX_EXPRS {
            return Err(Error::new(span, "this rule's expressions are too large"));
        }
        self.exprs.push((expr, ty));
        Ok((self.exprs.len() - 1) as ExprId)
    }

    fn typed(&mut self, expr: Expr, sort: Sort, span: Span) -> Result<Typed, Error> {
        let ty = match (sort, expr) {
            (Sort::Constant(ty), Expr::Real(..) | Expr::Apply(..) | Expr::Fit(..)) => Some(ty),
            _ => None,
        };
        Ok(Typed { id: self.intern(expr, ty, span)?, sort })
    }

    fn primitive(&mut self, function: Function, arguments: &[ExprId], sort: Sort, span: Span) -> Result<Typed, Error> {
        self.typed(Expr::Call(function, ids(arguments)), sort, span)
    }

    fn number(&mut self, value: i64, span: Span) -> Result<Typed, Error> {
        self.typed(Expr::Number(value), Sort::Number, span)
    }

    pub(super) fn equal(&mut self, a: ExprId, b: ExprId, span: Span) -> Result<ExprId, Error> {
        Ok(self.primitive(Function::Equal, &[a, b], Sort::Truth, span)?.id)
    }

    pub(super) fn expr_as(&mut self, term: &Term<'_>, sort: Sort) -> Result<ExprId, Error> {
        let found = self.expr(term)?;
        self.coerce(found, sort, term.span)
    }

    fn coerce(&mut self, found: Typed, wanted: Sort, span: Span) -> Result<ExprId, Error> {
        let mismatch =
            || Error::new(span, format!("expected {}, not {}", wanted.description(), found.sort.description()));
        match (found.sort, wanted) {
            (Sort::Constant(a) | Sort::Value(a), Sort::Value(b)) | (Sort::Constant(a), Sort::Constant(b)) => {
                self.types.unify(a, b, span)?;
                Ok(found.id)
            }
            (Sort::Number, Sort::Constant(ty) | Sort::Value(ty)) => {
                self.types.require(ty, Class::Int, span)?;
                self.intern(Expr::Fit(found.id, 0), Some(ty), span)
            }
            (Sort::Truth, Sort::Constant(ty) | Sort::Value(ty)) => {
                self.annotate(ty, "1", span)?;
                let (one, zero) = (self.number(1, span)?, self.number(0, span)?);
                let bit = self.primitive(Function::Choose, &[found.id, one.id, zero.id], Sort::Number, span)?;
                self.coerce(bit, wanted, span)
            }
            (Sort::Constant(ty), Sort::Truth) if self.types.width(ty) == Some(1) => {
                let one = self.number(1, span)?;
                let one = self.coerce(one, found.sort, span)?;
                self.equal(found.id, one, span)
            }
            // `ult` and its like name a predicate of either kind.
            (Sort::Predicate { float: false }, Sort::Predicate { float: true }) => {
                let Expr::Relation(predicate) = self.exprs[usize::from(found.id)].0 else { return Err(mismatch()) };
                self.intern(Expr::Relation(Predicate::named(predicate.name(), true).ok_or_else(mismatch)?), None, span)
            }
            (a, b) if a == b => Ok(found.id),
            _ => Err(mismatch()),
        }
    }

    fn coerce_all(&mut self, found: &[Typed], wanted: Sort, span: Span) -> Result<Vec<ExprId>, Error> {
        found.iter().map(|argument| self.coerce(*argument, wanted, span)).collect()
    }

    /// The sort that two things must have to be compared or chosen between.
    fn common_sort(a: Typed, b: Typed) -> Sort {
        match (a.sort, b.sort) {
            (Sort::Constant(ty) | Sort::Value(ty), _) | (_, Sort::Constant(ty) | Sort::Value(ty)) => Sort::Constant(ty),
            (_, float @ Sort::Predicate { float: true }) => float,
            (sort, _) => sort,
        }
    }

    fn expr(&mut self, term: &Term<'_>) -> Result<Typed, Error> {
        let span = term.span;
        match &term.kind {
            TermKind::Integer(value) => self.number(*value, span),
            TermKind::Real(value) => {
                let ty = self.types.fresh(Class::Float);
                self.typed(Expr::Real(value.to_bits(), 0), Sort::Constant(ty), span)
            }
            TermKind::Word(word) => self.word(word, span),
            TermKind::Value(name) => {
                let id = self.source_node(name, span)?;
                self.typed(Expr::ValueOf(id), Sort::Value(self.type_of(id)), span)
            }
            TermKind::Flag(name, flag) => {
                let id = self.flag_holder(name, *flag, span)?;
                self.typed(Expr::HasFlag(id, *flag), Sort::Truth, span)
            }
            TermKind::Call("known", arguments) if arguments.len() == 1 => self.known(&arguments[0]),
            TermKind::Call(name, arguments) => {
                // A cast may name its type: `trunc(C, iN)`.
                if let [rest @ .., Term { kind: TermKind::Word(word), span }] = arguments.as_slice()
                    && let Some(width) = integer_type(word)
                {
                    let ty = match width.parse() {
                        Ok(width @ 1..=super::MAX_NAMED_WIDTH) => self.types.integer(width),
                        _ => self.width_named(width, *span)?,
                    };
                    let result = self.call_terms(name, rest, term.span)?;
                    return Ok(Typed { id: self.coerce(result, Sort::Constant(ty), *span)?, sort: Sort::Constant(ty) });
                }
                self.call_terms(name, arguments, span)
            }
            _ => Err(Error::new(span, "an instruction cannot be part of a constant or a condition")),
        }
    }

    fn width_named(&self, name: &str, span: Span) -> Result<Var, Error> {
        let main = (name == "W").then_some(self.main_type);
        self.widths.get(name).copied().or(main).ok_or_else(|| Error::new(span, format!("`{name}` is not defined")))
    }

    fn word(&mut self, word: &str, span: Span) -> Result<Typed, Error> {
        if let Some((_, argument)) = self.arguments.iter().find(|(name, _)| *name == word) {
            Ok(*argument)
        } else if let "true" | "false" = word {
            self.typed(Expr::Truth(word == "true"), Sort::Truth, span)
        } else if let Some(predicate) = Predicate::named(word, false).or(Predicate::named(word, true)) {
            self.typed(Expr::Relation(predicate), Sort::Predicate { float: predicate.is_float() }, span)
        } else if let Some(&id) = self.predicates.get(word) {
            let float =
                matches!(self.nodes[usize::from(id)].kind, Kind::Instruction(compare) if compare.op == Op::FCmp);
            self.typed(Expr::PredicateOf(id), Sort::Predicate { float }, span)
        } else if is_constant_name(word) {
            let id = self.source_node(word, span)?;
            self.typed(Expr::Lane(id), Sort::Constant(self.type_of(id)), span)
        } else if word == "LANES" && !self.widths.contains_key(word) {
            self.typed(Expr::LaneCount, Sort::Number, span)
        } else if let Some(result) = self.derived(word, &[], span)? {
            Ok(result)
        } else {
            let ty = self.width_named(word, span)?;
            self.width_of(ty, span)
        }
    }

    fn width_of(&mut self, ty: Var, span: Span) -> Result<Typed, Error> {
        Ok(Typed { id: self.intern(Expr::WidthOf(0), Some(ty), span)?, sort: Sort::Number })
    }

    /// `known(a u< b)` or `known(icmp(P, a, b))`.
    fn known(&mut self, claim: &Term<'_>) -> Result<Typed, Error> {
        let span = claim.span;
        let (predicate, a, b) = match &claim.kind {
            TermKind::Call("icmp", parts) if parts.len() == 3 => {
                (self.expr_as(&parts[0], Sort::Predicate { float: false })?, &parts[1], &parts[2])
            }
            TermKind::Call(operator, parts) if let Some(predicate) = comparison(operator) => {
                (self.intern(Expr::Relation(predicate), None, span)?, &parts[0], &parts[1])
            }
            _ => return Err(Error::new(span, "expected a comparison such as `%x u< %y`")),
        };
        let sides = [self.expr(a)?, self.expr(b)?];
        let ty = self.types.fresh(Class::Int);
        let ids = self.coerce_all(&sides, Sort::Value(ty), span)?;
        if sides.iter().any(|side| matches!(side.sort, Sort::Value(_))) {
            self.typed(Expr::Ask(Fact::Known, [predicate, ids[0], ids[1]]), Sort::Truth, span)
        } else {
            self.primitive(Function::Compare, &[predicate, ids[0], ids[1]], Sort::Truth, span)
        }
    }

    /// Expands a function of [`DERIVED`] in place.
    fn derived(&mut self, name: &str, arguments: &[Typed], span: Span) -> Result<Option<Typed>, Error> {
        let Some((_, parameters, text)) = DERIVED.iter().find(|row| row.0 == name && row.1.len() == arguments.len())
        else {
            return Ok(None);
        };
        let bound = parameters.iter().copied().zip(arguments.iter().copied()).collect();
        let outer = std::mem::replace(&mut self.arguments, bound);
        let result = lex::tokens(text).and_then(|tokens| self.expr(&parse::expression(&tokens, span)?));
        self.arguments = outer;
        result.map(Some).map_err(|error| Error::new(span, error.message))
    }

    fn call_terms(&mut self, name: &str, terms: &[Term<'_>], span: Span) -> Result<Typed, Error> {
        let arguments = terms.iter().map(|term| self.expr(term)).collect::<Result<Vec<_>, _>>()?;
        self.call(name, &arguments, span)
    }

    fn call(&mut self, name: &str, arguments: &[Typed], span: Span) -> Result<Typed, Error> {
        if let Some(result) = self.ask(name, arguments, span)? {
            return Ok(result);
        }
        if let Some(result) = self.derived(name, arguments, span)? {
            return Ok(result);
        }
        if let Some(result) = self.logic(name, arguments, span)? {
            return Ok(result);
        }
        let ty = self.types.fresh(Class::Any);
        match (name, arguments) {
            ("width", &[of]) => {
                self.coerce(of, Sort::Value(ty), span)?;
                self.width_of(ty, span)
            }
            ("precision", &[of]) => {
                self.types.require(ty, Class::Float, span)?;
                self.coerce(of, Sort::Value(ty), span)?;
                Ok(Typed { id: self.intern(Expr::PrecisionOf(0), Some(ty), span)?, sort: Sort::Number })
            }
            ("uint" | "sint" | "is_normal", &[of]) => {
                let (function, class, sort) = match name {
                    "uint" => (Function::Unsigned, Class::Int, Sort::Number),
                    "sint" => (Function::Signed, Class::Int, Sort::Number),
                    _ => (Function::IsNormal, Class::Float, Sort::Truth),
                };
                self.types.require(ty, class, span)?;
                let of = self.coerce(of, Sort::Constant(ty), span)?;
                self.primitive(function, &[of], sort, span)
            }
            (_, &[of]) if let Some((_, function)) = PREDICATE_FUNCTIONS.iter().find(|row| row.0 == name) => {
                let sort = Sort::Predicate { float: of.sort == Sort::Predicate { float: true } };
                let of = self.coerce(of, sort, span)?;
                self.primitive(*function, &[of], sort, span)
            }
            _ => self.arithmetic(name, arguments, span),
        }
    }

    /// A question for an analysis, if the name is that of one and an argument is a `%value`.
    fn ask(&mut self, name: &str, arguments: &[Typed], span: Span) -> Result<Option<Typed>, Error> {
        let is_value = |argument: &Typed| matches!(argument.sort, Sort::Value(_));
        let row = FACTS.iter().find(|row| row.0 == name && row.1.arity() == arguments.len());
        let (fact, arguments) = match row {
            _ if name == "desirable" && arguments.len() == 2 => {
                (Fact::Desirable, self.coerce_all(arguments, Sort::Number, span)?)
            }
            Some(&(_, fact, class)) if arguments.iter().any(is_value) => {
                if fact == Fact::KnownOnes && is_value(&arguments[1]) {
                    return Err(Error::new(span, "the mask must be a constant"));
                }
                let mut ty = self.types.fresh(class);
                if let Fact::Implies | Fact::Excludes | Fact::Covers | Fact::ImpliedBy = fact {
                    self.annotate(ty, "1", span)?;
                }
                let mut coerced = Vec::new();
                for argument in arguments {
                    coerced.push(self.coerce(*argument, Sort::Value(ty), span)?);
                    if fact == Fact::ImpliesPoison {
                        ty = self.types.fresh(class);
                    }
                }
                (fact, coerced)
            }
            _ => return Ok(None),
        };
        if !fact.promises() && !self.in_when {
            return Err(Error::new(span, format!("`{name}` says nothing of values: it belongs after `when`")));
        }
        let sort = if fact == Fact::SignBits { Sort::Number } else { Sort::Truth };
        self.typed(Expr::Ask(fact, ids(&arguments)), sort, span).map(Some)
    }

    fn logic(&mut self, name: &str, arguments: &[Typed], span: Span) -> Result<Option<Typed>, Error> {
        let result = match (name, arguments) {
            ("?", &[condition, a, b]) => {
                let sort = Self::common_sort(a, b);
                let condition = self.coerce(condition, Sort::Truth, span)?;
                let arms = self.coerce_all(&[a, b], sort, span)?;
                self.primitive(Function::Choose, &[condition, arms[0], arms[1]], sort, span)?
            }
            ("&&" | "||", _) => {
                let sides = self.coerce_all(arguments, Sort::Truth, span)?;
                let settled = self.intern(Expr::Truth(name == "||"), None, span)?;
                let arms = if name == "||" { [settled, sides[1]] } else { [sides[1], settled] };
                self.primitive(Function::Choose, &[sides[0], arms[0], arms[1]], Sort::Truth, span)?
            }
            ("!", _) => {
                let of = self.coerce_all(arguments, Sort::Truth, span)?;
                self.primitive(Function::Not, &of, Sort::Truth, span)?
            }
            ("==", &[a, b]) => {
                let sides = self.coerce_all(arguments, Self::common_sort(a, b), span)?;
                self.primitive(Function::Equal, &sides, Sort::Truth, span)?
            }
            ("<", _) => {
                let sides = self.coerce_all(arguments, Sort::Number, span)?;
                self.primitive(Function::Less, &sides, Sort::Truth, span)?
            }
            (">", &[a, b]) => self.call("<", &[b, a], span)?,
            ("!=" | ">=" | "<=", _) => {
                let opposite = match name {
                    "!=" => "==",
                    ">=" => "<",
                    _ => ">",
                };
                let opposite = self.call(opposite, arguments, span)?;
                self.call("!", &[opposite], span)?
            }
            (_, &[a, b]) if let Some(predicate) = comparison(name) => {
                let predicate = self.typed(Expr::Relation(predicate), Sort::Predicate { float: false }, span)?;
                self.call("icmp", &[predicate, a, b], span)?
            }
            ("icmp" | "fcmp", &[predicate, a, b]) => {
                let float = name == "fcmp";
                let predicate = self.coerce(predicate, Sort::Predicate { float }, span)?;
                let ty = self.types.fresh(if float { Class::Float } else { Class::Int });
                let sides = self.coerce_all(&[a, b], Sort::Constant(ty), span)?;
                self.primitive(Function::Compare, &[predicate, sides[0], sides[1]], Sort::Truth, span)?
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    fn arithmetic(&mut self, name: &str, arguments: &[Typed], span: Span) -> Result<Typed, Error> {
        let is_float =
            |argument: &Typed| matches!(argument.sort, Sort::Constant(ty) if self.types.class(ty) == Class::Float);
        let float = arguments.iter().any(is_float);
        let numbers = arguments.iter().all(|argument| argument.sort == Sort::Number);
        let function = match (name, arguments) {
            ("-", [_]) if float => return self.arithmetic("fneg", arguments, span),
            ("-" | "neg", &[of]) => {
                let zero = self.number(0, span)?;
                return self.arithmetic("-", &[zero, of], span);
            }
            ("~" | "not", &[of]) => {
                let ones = self.number(-1, span)?;
                return self.arithmetic("^", &[of, ones], span);
            }
            ("%", &[a, b]) if numbers => {
                let quotient = self.arithmetic("/", arguments, span)?;
                let multiple = self.arithmetic("*", &[quotient, b], span)?;
                return self.arithmetic("-", &[a, multiple], span);
            }
            ("+", _) if numbers => Function::Plus,
            ("-", _) if numbers => Function::Minus,
            ("*", _) if numbers => Function::Times,
            ("/", _) if numbers => Function::Quotient,
            ("/" | "%", _) if !float => return Err(Error::new(span, format!("say `u{name}` or `s{name}`"))),
            _ => return self.apply(operator(name, float), name, arguments, span),
        };
        self.primitive(function, &[arguments[0].id, arguments[1].id], Sort::Number, span)
    }

    fn apply(&mut self, op: Option<Op>, name: &str, arguments: &[Typed], span: Span) -> Result<Typed, Error> {
        let computable = |op: &Op| {
            let exact = matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FpExt | Op::FpTrunc);
            let converts = matches!(op, Op::UiToFp | Op::SiToFp | Op::FpToUi | Op::FpToSi);
            let other = matches!(op, Op::ICmp | Op::Freeze) || op.shape() == Shape::Select || op.is_float_arithmetic();
            let is_on_numbers = !op.is_on_pointers() && op.vector_places().is_none();
            op.arity() == arguments.len() && is_on_numbers && (exact || converts || !other)
        };
        let Some(op) = op.filter(computable) else {
            return Err(Error::new(span, format!("there is no function `{name}` of such arguments")));
        };
        let (operand, ty) = (self.types.fresh(Class::Any), self.types.fresh(Class::Any));
        self.constrain(op, ty, &[operand], span)?;
        let arguments = self.coerce_all(arguments, Sort::Constant(operand), span)?;
        self.typed(Expr::Apply(op, 0, ids(&arguments)), Sort::Constant(ty), span)
    }
}
