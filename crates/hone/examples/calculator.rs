//! Compiles a small expression language to an object file.
//!
//! ```sh
//! cargo run --example calculator -- 'fact(n) = if n < 2 then 1 else n * fact(n - 1); main() = print(fact(10))' fact.o
//! clang-22 fact.o -o fact && ./fact
//! ```
//!
//! Every value is an `i64`. `print(x)` writes a line and gives 0.

use std::iter::Peekable;

use hone::{BinaryOp, Builder, CastOp, Context, Error, IntPredicate, Linkage, Module, Result, Type, Value};

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*", "/"]];
const MAX_DEPTH: usize = 200;

struct Tokens<'s>(Peekable<std::vec::IntoIter<&'s str>>);

impl<'s> Tokens<'s> {
    fn new(mut text: &'s str) -> Tokens<'s> {
        let mut tokens = Vec::new();
        while let Some(first) = text.trim_start().chars().next() {
            let rest = text.trim_start();
            let word = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(token);
            text = after;
        }
        Tokens(tokens.into_iter().peekable())
    }

    fn next(&mut self) -> Result<&'s str> {
        self.0.next().ok_or_else(|| Error::new("a definition ends too early"))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.0.next_if_eq(&token).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(Error::new(format!("expected '{token}'"))) }
    }

    /// Items with commas between them, up to and with `)`.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// Emits code as it parses.
struct Compiler<'a, 'm> {
    b: &'a mut Builder<'m>,
    params: &'a [&'a str],
    depth: usize,
}

impl Compiler<'_, '_> {
    fn expression(&mut self, tokens: &mut Tokens<'_>) -> Result<Value> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::new("the expression nests too deeply"));
        }
        let value = self.operators(tokens, 0);
        self.depth -= 1;
        value
    }

    fn operators(&mut self, tokens: &mut Tokens<'_>, level: usize) -> Result<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.operand(tokens) };
        let mut left = self.operators(tokens, level + 1)?;
        while let Some(operator) = tokens.0.next_if(|token| operators.contains(token)) {
            let right = self.operators(tokens, level + 1)?;
            left = match operator {
                "+" => self.b.binary(BinaryOp::Add, left, right)?,
                "-" => self.b.binary(BinaryOp::Sub, left, right)?,
                "*" => self.b.binary(BinaryOp::Mul, left, right)?,
                "/" => self.b.binary(BinaryOp::SDiv, left, right)?,
                _ => {
                    let is_less = self.b.icmp(IntPredicate::Slt, left, right)?;
                    self.b.cast(CastOp::ZExt, is_less, Type::I64)?
                }
            };
        }
        Ok(left)
    }

    fn operand(&mut self, tokens: &mut Tokens<'_>) -> Result<Value> {
        let unknown = |name: &str| Error::new(format!("unknown name '{name}'"));
        match tokens.next()? {
            "(" => self.expression(tokens).and_then(|inner| tokens.expect(")").map(|()| inner)),
            "if" => self.conditional(tokens),
            digits if let Ok(number) = digits.parse() => self.b.context().int(Type::I64, number),
            name if tokens.eat("(") => {
                let args = tokens.list(|tokens| self.expression(tokens))?;
                self.b.call(self.b.lookup(name).ok_or_else(|| unknown(name))?, &args)
            }
            name => self.b.param(self.params.iter().position(|param| *param == name).ok_or_else(|| unknown(name))?),
        }
    }

    fn conditional(&mut self, tokens: &mut Tokens<'_>) -> Result<Value> {
        let condition = self.expression(tokens)?;
        let holds = self.b.icmp(IntPredicate::Ne, condition, self.b.context().zero(Type::I64)?)?;
        let (then, otherwise, end) =
            (self.b.append_block("then")?, self.b.append_block("else")?, self.b.append_block("end")?);
        self.b.cond_br(holds, then, otherwise)?;
        let mut arms = Vec::new();
        for (keyword, block) in [("then", then), ("else", otherwise)] {
            tokens.expect(keyword)?;
            self.b.position_at_end(block)?;
            arms.push((self.expression(tokens)?, self.b.current_block()));
            self.b.br(end)?;
        }
        self.b.position_at_end(end)?;
        self.b.phi(Type::I64, &arms)
    }
}

fn define_print(module: &mut Module) -> Result<()> {
    let context = module.context().clone();
    let printf = module.declare_function("printf", context.variadic_function_type(Type::I32, &[Type::PTR])?)?;
    let print = module.declare_function("print", context.function_type(Type::I64, &[Type::I64])?)?;
    module.header_mut(print)?.set_linkage(Linkage::Internal);
    module.build(print, |b| {
        b.call(printf, &[b.c_string("%lld\n")?, b.param(0)?])?;
        b.ret(Some(context.zero(Type::I64)?)).map(drop)
    })
}

pub fn compile(source: &str) -> Result<Module> {
    let context = Context::new(hone::Settings::default())?;
    let mut module = context.new_module("calculator", &format!("{}-unknown-linux-gnu", std::env::consts::ARCH))?;
    define_print(&mut module)?;
    // All functions are declared first, so that any may call any other.
    let mut definitions = Vec::new();
    for mut tokens in source.split_terminator(';').map(Tokens::new) {
        let name = tokens.next()?;
        let params = tokens.expect("(").and_then(|()| tokens.list(Tokens::next))?;
        tokens.expect("=")?;
        if module.lookup(name).is_some() {
            return Err(Error::new(format!("'{name}' is defined twice")));
        }
        let ty = context.function_type(Type::I64, &vec![Type::I64; params.len()])?;
        definitions.push((module.declare_function(name, ty)?, params, tokens));
    }
    for (function, params, mut tokens) in definitions {
        module.build(function, |b| {
            let result = Compiler { b, params: &params, depth: 0 }.expression(&mut tokens)?;
            tokens.0.next().map_or(Ok(()), |token| Err(Error::new(format!("unexpected '{token}'"))))?;
            b.ret(Some(result))
        })?;
    }
    module.optimize(&"default<O2>".parse()?, &hone::RunOptions::default())?;
    Ok(module)
}

pub fn run(args: &[String]) -> Result<(), Box<dyn std::error::Error>> {
    let [source, object] = args else { return Err("usage: calculator PROGRAM OBJECT".into()) };
    Ok(std::fs::write(object, compile(source)?.to_object(&Default::default())?)?)
}

#[cfg(not(test))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    run(&std::env::args().skip(1).collect::<Vec<_>>())
}
