//! Structs and the heads of functions, each with its type in IR and its description for debuggers. An item is defined
//! before it is used.

use std::collections::HashMap;

use hone::{CompileUnit, DebugScope, DebugType, Encoding, Global, Module, Result, Type};

use super::code;
use super::tokens::Tokens;

/// Those of `runtime.c`, each with the types of its result and its parameters.
const RUNTIME: [(&str, &str, &[&str]); 3] =
    [("print", "int", &["string"]), ("join", "string", &["string", "string"]), ("show", "string", &["int"])];

#[derive(Clone, Copy)]
pub struct SourceType<'s> {
    pub name: &'s str,
    pub ir: Type,
    pub debug: DebugType,
}

/// A field or a parameter.
pub type Named<'s> = (&'s str, SourceType<'s>);

pub struct Signature<'s> {
    pub global: Global,
    pub params: Vec<SourceType<'s>>,
    pub result: SourceType<'s>,
}

pub struct Items<'s> {
    unit: DebugScope,
    pub types: HashMap<&'s str, SourceType<'s>>,
    pub structs: HashMap<&'s str, Vec<Named<'s>>>,
    pub functions: HashMap<&'s str, Signature<'s>>,
}

pub fn compile(module: &mut Module, path: &str, source: &str) -> Result<()> {
    let folder = std::env::current_dir().unwrap_or_default();
    // gdb then prints values as those of C.
    let unit = module.add_compile_unit(&CompileUnit::new("DW_LANG_C11", path, &folder.to_string_lossy()))?;
    let (mut items, mut tokens) = (Items::built_in(module, unit)?, Tokens::new(source));
    while !tokens.is_done() {
        let (keyword, name) = (tokens.next()?, tokens.next()?);
        if items.types.contains_key(name) || items.functions.contains_key(name) {
            return Err(tokens.error(format!("'{name}' is defined twice")));
        }
        match keyword {
            "struct" => items.define_struct(module, name, &mut tokens)?,
            "fn" => items.define_function(module, name, &mut tokens)?,
            _ => return Err(tokens.error(format!("expected 'struct' or 'fn', found '{keyword}'"))),
        }
    }
    Ok(())
}

impl<'s> Items<'s> {
    fn built_in(module: &mut Module, unit: DebugScope) -> Result<Items<'s>> {
        let d = module.debug();
        let letter = d.basic_type("char", 1, Encoding::SignedChar)?;
        let int = SourceType { name: "int", ir: Type::I64, debug: d.basic_type("int", 8, Encoding::Signed)? };
        let string = SourceType { name: "string", ir: Type::PTR, debug: d.pointer_type(Some(letter))? };
        let types = HashMap::from([("int", int), ("string", string)]);
        let mut items = Items { unit, types, structs: HashMap::new(), functions: HashMap::new() };
        for (name, result, params) in RUNTIME {
            let params = params.iter().map(|param| items.types[param]).collect();
            items.declare(module, name, params, items.types[result])?;
        }
        Ok(items)
    }

    fn declare(
        &mut self,
        module: &mut Module,
        name: &'s str,
        params: Vec<SourceType<'s>>,
        result: SourceType<'s>,
    ) -> Result<Global> {
        let ty = module.context().function_type(result.ir, &Vec::from_iter(params.iter().map(|ty| ty.ir)))?;
        let global = module.declare_function(name, ty)?;
        self.functions.insert(name, Signature { global, params, result });
        Ok(global)
    }

    /// `: TYPE`
    fn annotation(&self, tokens: &mut Tokens<'s>) -> Result<SourceType<'s>> {
        tokens.expect(":")?;
        let name = tokens.next()?;
        self.types.get(name).copied().ok_or_else(|| tokens.error(format!("there is no type '{name}'")))
    }

    /// `NAME: TYPE, ..` between two brackets.
    fn list(&self, tokens: &mut Tokens<'s>, start: &str, end: &str) -> Result<Vec<Named<'s>>> {
        let mut list = Vec::new();
        tokens.expect(start)?;
        while tokens.has_item(list.len(), end)? {
            list.push((tokens.next()?, self.annotation(tokens)?));
        }
        Ok(list)
    }

    fn define_struct(&mut self, module: &Module, name: &'s str, tokens: &mut Tokens<'s>) -> Result<()> {
        let (at, fields) = (self.unit.at(tokens.line, 0), self.list(tokens, "{", "}")?);
        let (context, layout, d) = (module.context(), module.layout(), module.debug());
        let shape = context.struct_type(&Vec::from_iter(fields.iter().map(|field| field.1.ir)))?;
        let ir = context.named_struct_type(name, shape)?;
        let mut members = Vec::new();
        for (index, (field, ty)) in (0..).zip(&fields) {
            members.push(d.member(field, ty.debug, layout.offset_of(ir, index)?)?);
        }
        let debug = d.struct_type(name, at, layout.size_of(ir)?, &members)?;
        self.types.insert(name, SourceType { name, ir, debug });
        self.structs.insert(name, fields);
        Ok(())
    }

    fn define_function(&mut self, module: &mut Module, name: &'s str, tokens: &mut Tokens<'s>) -> Result<()> {
        let at = self.unit.at(tokens.line, 0);
        let (params, result) = (self.list(tokens, "(", ")")?, self.annotation(tokens)?);
        let global = self.declare(module, name, params.iter().map(|param| param.1).collect(), result)?;
        let described = Vec::from_iter(params.iter().map(|param| param.1.debug));
        let ty = module.debug().function_type(Some(result.debug), &described)?;
        let scope = module.header_mut(global)?.describe_function(name, at, ty)?;
        module.build(global, |b| code::compile(b, self, tokens, scope, &params, result))
    }
}
