//! The tokens of one variant of a rule to a syntax tree.

use crate::error::{Error, Span};
use crate::lex::{CALLS, STRIDES, Token, TokenKind};
use crate::{Op, flag};

/// Bounds the recursion of everything that walks a tree.
const MAX_DEPTH: usize = 64;

#[derive(Debug)]
pub(crate) struct Ast<'a> {
    pub source: Vec<Term<'a>>,
    /// With whether each is an `if`.
    pub conditions: Vec<(bool, Term<'a>)>,
    pub result: Vec<Term<'a>>,
    pub arrow: Span,
    pub because: Option<Token<'a>>,
    pub trusted: Option<Token<'a>>,
}

#[derive(Debug)]
pub(crate) struct Term<'a> {
    pub kind: TermKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum TermKind<'a> {
    Value(&'a str),
    Word(&'a str),
    Integer(i64),
    Real(f64),
    /// `%x.nuw`
    Flag(&'a str, u16),
    /// A function, or an operator under its symbol.
    Call(&'a str, Vec<Term<'a>>),
    /// `%x = ...`
    Define(&'a str, Box<Term<'a>>),
    /// `iN %x` or `... to iN`, holding what follows the `i`; or likewise `ptr`.
    Typed(&'a str, Box<Term<'a>>),
    Instruction(Box<Instruction<'a>>),
}

#[derive(Debug)]
pub(crate) struct Instruction<'a> {
    pub op: Op,
    pub flags: u16,
    pub inherits: Vec<Term<'a>>,
    pub optional_flags: Vec<(u16, Term<'a>)>,
    pub predicate: Option<Term<'a>>,
    pub operands: Vec<Term<'a>>,
}

/// From loosest to tightest.
const BINARY_OPERATORS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">=", "u<", "u<=", "u>", "u>=", "s<", "s<=", "s>", "s>="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", "u>>", "s>>"],
    &["+", "-"],
    &["*", "/", "%", "u/", "s/", "u%", "s%"],
];

/// The width in the name of an integer type: `8` in `i8`, `N` in `iN`.
pub(crate) fn integer_type(word: &str) -> Option<&str> {
    word.strip_prefix('i').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()))
}

/// What [`TermKind::Typed`] holds for the name of a type.
fn named_type(word: &str) -> Option<&str> {
    integer_type(word).or((word == "ptr").then_some(word))
}

pub(crate) fn rule<'a>(tokens: &[Token<'a>], end: Span) -> Result<Ast<'a>, Error> {
    let mut parser = Parser { tokens, end, depth: 0 };
    let source = parser.statements()?;
    let mut conditions = Vec::new();
    while let Some(keyword) = parser.eat("if").or_else(|| parser.eat("when")) {
        conditions.push((keyword.text == "if", parser.expression()?));
    }
    let arrow = parser.expect("=>")?.span;
    let result = parser.statements()?;
    let (because, trusted) = (parser.remark("because")?, parser.remark("trusted")?);
    match parser.tokens.first() {
        Some(extra) => Err(Error::new(extra.span, "expected the end of the rule")),
        None => Ok(Ast { source, conditions, result, arrow, because, trusted }),
    }
}

pub(crate) fn expression<'a>(tokens: &[Token<'a>], end: Span) -> Result<Term<'a>, Error> {
    Parser { tokens, end, depth: 0 }.expression()
}

struct Parser<'t, 'a> {
    tokens: &'t [Token<'a>],
    end: Span,
    depth: usize,
}

impl<'a> Parser<'_, 'a> {
    fn text(&self, ahead: usize) -> &'a str {
        self.tokens.get(ahead).map_or("", |token| token.text)
    }

    fn span(&self) -> Span {
        self.tokens.first().map_or(self.end, |token| token.span)
    }

    fn next(&mut self) -> Result<Token<'a>, Error> {
        self.tokens.split_off_first().copied().ok_or_else(|| Error::new(self.end, "the rule ends too soon"))
    }

    fn eat(&mut self, text: &str) -> Option<Token<'a>> {
        if self.text(0) == text { self.next().ok() } else { None }
    }

    fn expect(&mut self, text: &str) -> Result<Token<'a>, Error> {
        self.eat(text).ok_or_else(|| Error::new(self.span(), format!("expected `{text}`")))
    }

    fn at_call(&self) -> bool {
        matches!(self.tokens, [name, open, ..] if name.kind == TokenKind::Word && open.text == "(" && open.glued)
    }

    fn deepen(&mut self) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Error::new(self.span(), "this is nested too deeply")) } else { Ok(()) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Term<'a>, Error>) -> Result<Term<'a>, Error> {
        let depth = self.depth;
        self.deepen()?;
        let term = parse(self);
        self.depth = depth;
        term
    }

    fn remark(&mut self, keyword: &str) -> Result<Option<Token<'a>>, Error> {
        let Some(keyword) = self.eat(keyword) else { return Ok(None) };
        match self.next() {
            Ok(reason) if reason.kind == TokenKind::Quoted && reason.text.len() > 2 => Ok(Some(reason)),
            _ => Err(Error::new(keyword.span, "expected a reason in quotes after this")),
        }
    }

    /// Definitions, and then perhaps one term without a name.
    fn statements(&mut self) -> Result<Vec<Term<'a>>, Error> {
        let mut terms = Vec::new();
        loop {
            let term = self.term()?;
            let is_last = !matches!(term.kind, TermKind::Define(..));
            terms.push(term);
            if is_last || ["", "if", "when", "=>", "because", "trusted"].contains(&self.text(0)) {
                return Ok(terms);
            }
        }
    }

    fn term(&mut self) -> Result<Term<'a>, Error> {
        if self.text(0).starts_with('%') && self.text(1) == "=" {
            let name = self.next()?;
            self.next()?;
            let defined = Box::new(self.nested(Self::term)?);
            return Ok(Term { kind: TermKind::Define(name.text, defined), span: name.span });
        }
        let (op, implied) = match self.text(0) {
            _ if self.at_call() => return self.operand(),
            "not" => (Op::Xor, Some((1, -1))),
            "neg" => (Op::Sub, Some((0, 0))),
            name => match Op::named(name) {
                Some(op) => (op, None),
                None if self.at_unknown_operation() => return Err(unknown_operation(name, self.span())),
                None => return self.operand(),
            },
        };
        self.instruction(op, implied)
    }

    /// Whether a word that is no value stands before operands, as only an operation does.
    fn at_unknown_operation(&self) -> bool {
        let [word, next, ..] = self.tokens else { return false };
        let is_value = !word.text.starts_with(|c: char| c.is_ascii_lowercase())
            || named_type(word.text).is_some()
            || ["true", "false", "poison", "inf", "undef", "null"].contains(&word.text);
        let starts_operand = match next.kind {
            TokenKind::Value => self.text(2) != "=",
            TokenKind::Word => !["if", "when", "because", "trusted"].contains(&next.text),
            TokenKind::Number => true,
            TokenKind::Symbol | TokenKind::Quoted => next.text == "(",
        };
        word.kind == TokenKind::Word && !is_value && starts_operand
    }

    /// `implied` is the place and value of an operand that the spelling leaves out.
    fn instruction(&mut self, op: Op, implied: Option<(usize, i64)>) -> Result<Term<'a>, Error> {
        let span = self.next()?.span;
        let mut flags = 0;
        let mut inherits = Vec::new();
        loop {
            if let Some(flag) = self.flag_of(op)? {
                flags |= flag;
            } else if self.eat("flags").is_some() {
                inherits = self.arguments()?;
            } else {
                break;
            }
        }
        let predicate = if op.has_predicate() { Some(self.nested(Self::primary)?) } else { None };
        let mut operands = vec![if op == Op::Gep { self.stride()? } else { self.operand()? }];
        while operands.len() + usize::from(implied.is_some()) < op.arity() {
            self.expect(",")?;
            operands.push(self.operand()?);
        }
        if let Some((place, value)) = implied {
            operands.insert(place, Term { kind: TermKind::Integer(value), span });
        }
        let result_type = self.eat("to").map(|_| self.type_name()).transpose()?;
        let mut optional_flags = Vec::new();
        while let Some(flag) = self.flag_of(op)? {
            self.expect("if")?;
            optional_flags.push((flag, self.expression()?));
        }
        let instruction = Instruction { op, flags, inherits, optional_flags, predicate, operands };
        let term = Term { kind: TermKind::Instruction(Box::new(instruction)), span };
        Ok(match result_type {
            Some((width, span)) => Term { kind: TermKind::Typed(width, Box::new(term)), span },
            None => term,
        })
    }

    fn stride(&mut self) -> Result<Term<'a>, Error> {
        match self.eat("i8") {
            Some(bytes) => Ok(Term { kind: TermKind::Integer(1), span: bytes.span }),
            None if named_type(self.text(0)).is_some() => Err(Error::new(self.span(), STRIDES)),
            None => self.expression(),
        }
    }

    fn flag_of(&mut self, op: Op) -> Result<Option<u16>, Error> {
        let Some(flag) = flag::named(self.text(0)) else { return Ok(None) };
        let token = self.next()?;
        if op.flags() & flag == 0 || op.flag_name(flag) != token.text {
            return Err(Error::new(token.span, format!("`{}` has no flag `{}`", op.name(), token.text)));
        }
        Ok(Some(flag))
    }

    fn type_name(&mut self) -> Result<(&'a str, Span), Error> {
        let token = self.next()?;
        let width = named_type(token.text).ok_or_else(|| Error::new(token.span, "expected a type such as `iN`"))?;
        Ok((width, token.span))
    }

    fn operand(&mut self) -> Result<Term<'a>, Error> {
        if named_type(self.text(0)).is_none() {
            return self.expression();
        }
        let (width, span) = self.type_name()?;
        Ok(Term { kind: TermKind::Typed(width, Box::new(self.expression()?)), span })
    }

    fn arguments(&mut self) -> Result<Vec<Term<'a>>, Error> {
        self.expect("(")?;
        let mut arguments = vec![self.expression()?];
        while self.eat(",").is_some() {
            arguments.push(self.expression()?);
        }
        self.expect(")")?;
        Ok(arguments)
    }

    fn expression(&mut self) -> Result<Term<'a>, Error> {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            let Some(mark) = parser.eat("?") else { return Ok(condition) };
            let chosen = parser.expression()?;
            parser.expect(":")?;
            Ok(Term { kind: TermKind::Call("?", vec![condition, chosen, parser.expression()?]), span: mark.span })
        })
    }

    fn binary(&mut self, loosest: usize) -> Result<Term<'a>, Error> {
        let mut left = self.unary()?;
        while let Some(level) = BINARY_OPERATORS.iter().position(|level| level.contains(&self.text(0))) {
            if level < loosest {
                break;
            }
            self.deepen()?;
            let operator = self.next()?;
            let right = self.nested(|parser| parser.binary(level + 1))?;
            left = Term { kind: TermKind::Call(operator.text, vec![left, right]), span: operator.span };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Term<'a>, Error> {
        if !["-", "~", "!"].contains(&self.text(0)) {
            return self.primary();
        }
        let operator = self.next()?;
        let operand = self.nested(Self::unary)?;
        let kind = match (operator.text, &operand.kind) {
            ("-", TermKind::Integer(value)) => TermKind::Integer(-value),
            ("-", TermKind::Real(value)) => TermKind::Real(-value),
            _ => TermKind::Call(operator.text, vec![operand]),
        };
        Ok(Term { kind, span: operator.span })
    }

    fn primary(&mut self) -> Result<Term<'a>, Error> {
        let is_call = self.at_call();
        let token = self.next()?;
        let kind = match token.kind {
            TokenKind::Word if is_call => TermKind::Call(token.text, self.arguments()?),
            TokenKind::Word if token.text == "inf" => TermKind::Real(f64::INFINITY),
            TokenKind::Word if Op::named(token.text).is_some() => {
                return Err(Error::new(token.span, "expected an operand; an inner instruction needs parentheses"));
            }
            TokenKind::Word => TermKind::Word(token.text),
            TokenKind::Value if self.eat(".").is_some() => {
                let name = self.next()?;
                let flag = flag::named(name.text).ok_or_else(|| Error::new(name.span, "there is no such flag"))?;
                TermKind::Flag(token.text, flag)
            }
            TokenKind::Value => TermKind::Value(token.text),
            TokenKind::Number => number(token.text).ok_or_else(|| Error::new(token.span, "this is no number"))?,
            TokenKind::Symbol if token.text == "(" => {
                let term = self.nested(Self::term)?;
                self.expect(")")?;
                return Ok(term);
            }
            TokenKind::Symbol | TokenKind::Quoted => return Err(Error::new(token.span, "expected an operand")),
        };
        Ok(Term { kind, span: token.span })
    }
}

fn unknown_operation(name: &str, span: Span) -> Error {
    // An intrinsic may be spelled with its prefix and its types.
    let bare = name.strip_prefix("llvm.").unwrap_or(name);
    let bare = bare.strip_prefix("vector.").unwrap_or(bare);
    let stems = std::iter::successors(Some(bare), |stem| Some(stem.rsplit_once('.')?.0));
    let advice = match stems.filter_map(Op::named).next() {
        Some(op) => format!("write `{}`", op.name()),
        None if name == "call" => CALLS.to_owned(),
        None => {
            let names = Op::ALL.iter().filter(|&&op| op != Op::PtrCmp).map(|op| op.name());
            format!("they have {}", Vec::from_iter(names).join(", "))
        }
    };
    Error::new(span, format!("rules have no operation `{name}`; {advice}"))
}

fn number<'a>(text: &str) -> Option<TermKind<'a>> {
    match text.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok().map(TermKind::Integer),
        None if text.contains('.') => text.parse().ok().map(TermKind::Real),
        None => text.parse().ok().map(TermKind::Integer),
    }
}
