//! Splits a file into rules and expands their `for` and `let` lines, which substitute tokens.

use crate::error::{Error, Span};
use crate::lex::{Token, TokenKind};

const MAX_VARIANTS: usize = 256;
const MAX_TOKENS: usize = 4096;

pub(crate) struct Template<'t, 'a> {
    pub name: Token<'a>,
    /// Where to point when the rule ends too soon.
    pub end: Span,
    loops: Vec<Loop<'t, 'a>>,
    body: &'t [Token<'a>],
}

struct Loop<'t, 'a> {
    names: Vec<&'a str>,
    /// One replacement for each name, for each round.
    rounds: Vec<Vec<&'t [Token<'a>]>>,
    /// From `let`: the replacement is one expression, and gets parentheses.
    is_let: bool,
}

pub(crate) fn templates<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<Vec<Template<'t, 'a>>, Error> {
    tokens.chunk_by(|_, next| next.text != "rule").map(template).collect()
}

fn template<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<Template<'t, 'a>, Error> {
    let (name, mut body) = match tokens {
        [keyword, ..] if keyword.text != "rule" => return Err(Error::new(keyword.span, "expected `rule`")),
        [_, name, body @ ..] if name.kind == TokenKind::Word => (*name, body),
        _ => return Err(Error::new(tokens[0].span, "expected a name after `rule`")),
    };
    if body.first().is_some_and(|token| token.text == ":") {
        body = &body[1..];
    }
    let mut loops = Vec::new();
    let mut variants = 1;
    while let Some(keyword) = body.first().filter(|token| ["for", "let"].contains(&token.text)) {
        // A line that ends in a comma goes on.
        let goes_on = |a: &Token<'_>, b: &Token<'_>| a.line == b.line || a.text == ",";
        let length = body.chunk_by(goes_on).next().map_or(1, <[_]>::len);
        let parsed = match &body[1..length] {
            line if keyword.text == "for" => for_line(keyword.span, line)?,
            [name, equals, value @ ..] if name.kind == TokenKind::Word && equals.text == "=" && !value.is_empty() => {
                Loop { names: vec![name.text], rounds: vec![vec![value]], is_let: true }
            }
            _ => return Err(Error::new(keyword.span, "expected `let NAME = EXPRESSION`")),
        };
        variants *= parsed.rounds.len();
        if variants > MAX_VARIANTS {
            return Err(Error::new(keyword.span, format!("a rule may have at most {MAX_VARIANTS} variants")));
        }
        loops.push(parsed);
        body = &body[length..];
    }
    Ok(Template { name, end: tokens[tokens.len() - 1].span, loops, body })
}

fn for_line<'t, 'a>(keyword: Span, tokens: &'t [Token<'a>]) -> Result<Loop<'t, 'a>, Error> {
    let Some(at) = tokens.iter().position(|token| token.text == "in") else {
        return Err(Error::new(keyword, "expected `for NAME in A, B` or `for (X, Y) in (A, B), (C, D)`"));
    };
    let names = tuple(&tokens[..at]).into_iter().map(|name| match name {
        [name] if name.kind == TokenKind::Word => Ok(name.text),
        _ => Err(Error::new(name.first().map_or(keyword, |token| token.span), "expected a name")),
    });
    let names = names.collect::<Result<Vec<_>, _>>()?;
    let mut rounds = Vec::new();
    for item in comma_separated(&tokens[at + 1..]) {
        let round = if names.len() == 1 { vec![item] } else { tuple(item) };
        if round.len() != names.len() || round.iter().any(|part| part.is_empty()) {
            let span = item.first().map_or(keyword, |token| token.span);
            return Err(Error::new(span, format!("expected {} replacement(s); `_` stands for nothing", names.len())));
        }
        rounds.push(round);
    }
    Ok(Loop { names, rounds, is_let: false })
}

fn tuple<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    match tokens {
        [open, inside @ .., close] if open.text == "(" && close.text == ")" => comma_separated(inside),
        _ => vec![tokens],
    }
}

fn comma_separated<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0 && token.text == ","
    });
    parts.collect()
}

impl<'a> Template<'_, 'a> {
    /// The label and the tokens of each variant.
    pub fn expansions(&self) -> Result<Vec<(String, Vec<Token<'a>>)>, Error> {
        let words = |part: &[Token<'a>]| part.iter().map(|token| token.text).collect::<Vec<_>>().join(" ");
        let mut expansions = vec![(Vec::new(), self.body.to_vec())];
        // Backwards, so that a line may use the names of those above it.
        for line in self.loops.iter().rev() {
            let mut next = Vec::new();
            for round in &line.rounds {
                let label = (!line.is_let).then(|| format!("{} = {}", line.names[0], words(round[0])));
                for (labels, tokens) in &expansions {
                    let tokens = line.substitute(tokens, round);
                    if tokens.len() > MAX_TOKENS {
                        return Err(Error::new(self.name.span, "this rule is too long"));
                    }
                    next.push(([label.as_slice(), labels.as_slice()].concat(), tokens));
                }
            }
            expansions = next;
        }
        Ok(expansions.into_iter().map(|(labels, tokens)| (labels.join(", "), tokens)).collect())
    }
}

impl<'a> Loop<'_, 'a> {
    fn substitute(&self, tokens: &[Token<'a>], round: &[&[Token<'a>]]) -> Vec<Token<'a>> {
        let mut result = Vec::new();
        for token in tokens {
            let Some(index) = self.names.iter().position(|name| *name == token.text) else {
                result.push(*token);
                continue;
            };
            let bracket = |text| self.is_let.then_some(Token { kind: TokenKind::Symbol, text, glued: false, ..*token });
            let parts = round[index].iter().enumerate().filter(|(_, part)| part.text != "_");
            result.extend(bracket("("));
            result.extend(parts.map(|(at, part)| Token { glued: part.glued && at > 0, span: token.span, ..*part }));
            result.extend(bracket(")"));
        }
        result
    }
}
