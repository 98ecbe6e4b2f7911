//! Statements and expressions, which become IR as they are read. Every variable gets a stack slot.

use hone::{BinaryOp, Builder, CastOp, DebugScope, DebugVariable, IntPredicate, Result, Type, Value};

use super::items::{Items, Named, SourceType};
use super::tokens::Tokens;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*"]];
/// Each level of brackets takes stack.
const MAX_DEPTH: u32 = 100;

/// A value, or the address of one, and its type.
type Typed<'s> = (Value, SourceType<'s>);

struct Compiler<'c, 'm, 's> {
    b: &'c mut Builder<'m>,
    items: &'c Items<'s>,
    tokens: &'c mut Tokens<'s>,
    scope: DebugScope,
    variables: Vec<(&'s str, Typed<'s>)>,
    result: SourceType<'s>,
    depth: u32,
}

pub fn compile<'s>(
    b: &mut Builder<'_>,
    items: &Items<'s>,
    tokens: &mut Tokens<'s>,
    scope: DebugScope,
    params: &[Named<'s>],
    result: SourceType<'s>,
) -> Result<()> {
    let at = scope.at(tokens.line, 0);
    let mut compiler = Compiler { b, items, tokens, scope, variables: Vec::new(), result, depth: 0 };
    // These stores have no location yet, so a breakpoint on the function comes after them.
    for (index, &(name, ty)) in params.iter().enumerate() {
        let variable = compiler.b.debug().parameter(name, index, at, ty.debug)?;
        compiler.define(name, variable, (compiler.b.param(index)?, ty))?;
    }
    compiler.block()?;
    let zero = compiler.b.context().zero(result.ir)?;
    compiler.b.ret(Some(zero)).map(drop)
}

impl<'s> Compiler<'_, '_, 's> {
    fn define(&mut self, name: &'s str, variable: DebugVariable, (value, ty): Typed<'s>) -> Result<()> {
        let slot = self.b.alloca(ty.ir)?;
        self.b.debug_declare(variable, slot, None)?;
        self.b.store(value, slot)?;
        self.variables.push((name, (slot, ty)));
        Ok(())
    }

    fn nested<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.tokens.error("this nests too deeply"));
        }
        self.depth += 1;
        let result = compile(self);
        self.depth -= 1;
        result
    }

    fn block(&mut self) -> Result<()> {
        self.tokens.expect("{")?;
        let (outer, count) = (self.scope, self.variables.len());
        self.scope = self.b.debug().lexical_block(outer.at(self.tokens.line, 0))?;
        while !self.tokens.eat("}") {
            self.nested(Self::statement)?;
        }
        self.b.set_debug_location(self.scope.at(self.tokens.line, 0))?;
        self.scope = outer;
        self.variables.truncate(count);
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        let mut ahead = self.tokens.clone();
        let first = ahead.next()?;
        let at = self.scope.at(ahead.line, 0);
        self.b.set_debug_location(at)?;
        if self.tokens.eat("while") {
            return self.repeat();
        } else if self.tokens.eat("var") {
            let name = self.tokens.next()?;
            self.tokens.expect("=")?;
            let (value, ty) = self.expression(0)?;
            self.define(name, self.b.debug().local(name, at, ty.debug)?, (value, ty))?;
        } else if self.tokens.eat("return") {
            let value = self.expression_of(self.result)?;
            self.b.ret(Some(value))?;
            let unreachable = self.b.append_block("after_return")?;
            self.b.position_at_end(unreachable)?;
        } else if ahead.eat("(") {
            self.expression(0)?;
        } else {
            *self.tokens = ahead;
            let (address, ty) = self.place(first)?;
            self.tokens.expect("=")?;
            let value = self.expression_of(ty)?;
            self.b.store(value, address)?;
        }
        self.tokens.expect(";")
    }

    /// `while CONDITION { .. }`
    fn repeat(&mut self) -> Result<()> {
        let test = self.b.append_block("test")?;
        let body = self.b.append_block("body")?;
        let done = self.b.append_block("done")?;
        self.b.br(test)?;

        self.b.position_at_end(test)?;
        let condition = self.expression_of(self.items.types["int"])?;
        let holds = self.b.icmp(IntPredicate::Ne, condition, self.b.context().zero(Type::I64)?)?;
        self.b.cond_br(holds, body, done)?;

        self.b.position_at_end(body)?;
        self.block()?;
        self.b.br(test)?;
        self.b.position_at_end(done)
    }

    /// The address of `NAME.FIELD.FIELD`.
    fn place(&mut self, name: &str) -> Result<Typed<'s>> {
        let variable = self.variables.iter().rfind(|variable| variable.0 == name);
        let (mut address, mut ty) =
            variable.ok_or_else(|| self.tokens.error(format!("there is no variable '{name}'")))?.1;
        while self.tokens.eat(".") {
            let (wanted, fields) = (self.tokens.next()?, self.items.structs.get(ty.name));
            let found = (0..).zip(fields.into_iter().flatten()).find(|(_, field)| field.0 == wanted);
            let (index, field) =
                found.ok_or_else(|| self.tokens.error(format!("{} has no field '{wanted}'", ty.name)))?;
            (address, ty) = (self.b.field_address(ty.ir, address, index)?, field.1);
        }
        Ok((address, ty))
    }

    fn checked(&self, (value, found): Typed<'s>, wanted: SourceType<'s>) -> Result<Value> {
        if found.name != wanted.name {
            return Err(self.tokens.error(format!("expected {}, found {}", wanted.name, found.name)));
        }
        Ok(value)
    }

    fn expression_of(&mut self, ty: SourceType<'s>) -> Result<Value> {
        let found = self.expression(0)?;
        self.checked(found, ty)
    }

    fn expression(&mut self, level: usize) -> Result<Typed<'s>> {
        let Some(operators) = OPERATORS.get(level) else { return self.nested(Self::operand) };
        let (int, mut left) = (self.items.types["int"], self.expression(level + 1)?);
        while let Some(&operator) = operators.iter().find(|operator| self.tokens.eat(operator)) {
            let right = self.expression(level + 1)?;
            let (x, y) = (self.checked(left, int)?, self.checked(right, int)?);
            left.0 = match operator {
                "+" => self.b.binary(BinaryOp::Add, x, y)?,
                "-" => self.b.binary(BinaryOp::Sub, x, y)?,
                "*" => self.b.binary(BinaryOp::Mul, x, y)?,
                _ => {
                    let is_less = self.b.icmp(IntPredicate::Slt, x, y)?;
                    self.b.cast(CastOp::ZExt, is_less, Type::I64)?
                }
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Typed<'s>> {
        let token = self.tokens.next()?;
        if let Ok(number) = token.parse::<i64>() {
            Ok((self.b.context().int(Type::I64, number.into())?, self.items.types["int"]))
        } else if token.starts_with('"') {
            Ok((self.b.c_string(token.trim_matches('"'))?, self.items.types["string"]))
        } else if token == "(" {
            let inner = self.expression(0)?;
            self.tokens.expect(")").map(|()| inner)
        } else if self.tokens.eat("(") {
            self.call(token)
        } else {
            let (address, ty) = self.place(token)?;
            Ok((self.b.load(ty.ir, address)?, ty))
        }
    }

    /// Calls a function, or makes a struct of its fields.
    fn call(&mut self, name: &str) -> Result<Typed<'s>> {
        if let Some(function) = self.items.functions.get(name) {
            let arguments = self.arguments(&function.params)?;
            return Ok((self.b.call(function.global, &arguments)?, function.result));
        }
        let Some(fields) = self.items.structs.get(name) else {
            return Err(self.tokens.error(format!("there is no function or struct '{name}'")));
        };
        let ty = self.items.types[name];
        let mut whole = self.b.context().poison(ty.ir)?;
        for (index, value) in (0..).zip(self.arguments(&Vec::from_iter(fields.iter().map(|field| field.1)))?) {
            whole = self.b.insert_value(whole, value, &[index])?;
        }
        Ok((whole, ty))
    }

    fn arguments(&mut self, types: &[SourceType<'s>]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for &ty in types {
            if !self.tokens.has_item(values.len(), ")")? {
                return Err(self.tokens.error("an argument is missing"));
            }
            values.push(self.expression_of(ty)?);
        }
        self.tokens.expect(")").map(|()| values)
    }
}
