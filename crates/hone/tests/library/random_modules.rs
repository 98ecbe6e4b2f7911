//! Calls on metadata, debug info and whole globals in any order: none may panic, and what verifies must survive
//! passes, both formats and LLVM.

use hone::*;

use crate::{accepted, context};

const SOURCE: &str = "@v = global i32 0\n@table = global [2 x ptr] [ptr @v, ptr @leaf]
define i32 @leaf(i32 %x) {\n %y = load i32, ptr @v\n ret i32 %y\n}\ndeclare i32 @f(i32)\ndeclare i32 @g(i32)";
const MODULES: u64 = 300;

struct Pools {
    random: std::cell::RefCell<fastrand::Rng>,
    globals: Vec<Global>,
    types: Vec<Metadata>,
    scopes: Vec<Metadata>,
    others: Vec<Metadata>,
}

impl Pools {
    fn pick<T: Copy>(&self, items: &[T]) -> T {
        items[self.random.borrow_mut().usize(..items.len())]
    }

    /// Mostly one of the right kind.
    fn node<T: From<Metadata>>(&self, right: &[Metadata]) -> T {
        self.pick(self.pick(&[right, right, right, right, right, &self.types, &self.scopes, &self.others])).into()
    }

    fn call(&mut self, module: &mut Module) -> Result<()> {
        let ([ty, other], scope): ([DebugType; 2], DebugScope) =
            ([(); 2].map(|()| self.node(&self.types)), self.node(&self.scopes));
        let ([first, second], name) =
            ([(); 2].map(|()| self.pick(&self.globals)), self.pick(&["", "a", "b", "c", "f"]));
        let (d, m, at, node) = (module.debug(), module.metadata(), scope.at(1, 1), self.node(&self.others));
        let choice = self.random.borrow_mut().u32(..26);
        match choice {
            0 => self.types.push(d.forward_type().into()),
            1 => self.types.push(d.pointer_type(Some(ty))?.into()),
            2 => self.types.push(d.typedef(name, at, ty)?.into()),
            3 => self.types.push(d.array_type(ty, self.pick(&[0, 3, u64::MAX]))?.into()),
            4 => self.types.push(d.struct_type(name, at, 8, &[d.member(name, ty, 0)?])?.into()),
            5 => self.types.push(d.enum_type(name, at, ty, &[(name, self.pick(&[-1, i128::MAX]))])?.into()),
            6 | 7 => _ = d.define_type(ty, other)?,
            8 => self.scopes.push(d.namespace(name, scope)?.into()),
            9 => self.scopes.push(d.lexical_block(at)?.into()),
            10 => self.others.push(m.tuple(&[Operand::Node(node), first.address().into()])?),
            11 => _ = m.resolve(ty.into(), self.node(&self.others))?,
            12 | 13 => {
                let signature = d.function_type(Some(ty), &[other])?;
                self.scopes.push(module.header_mut(first)?.describe_function(name, at, signature)?.into());
            }
            14 => _ = module.header_mut(first)?.describe_variable(name, at, ty)?,
            15 => _ = module.header_mut(first)?.add_attachment(self.pick(&["dbg", "mine"]), self.node(&self.others))?,
            16 => self.globals.push(module.clone_function(first, name)?),
            17 => module.rename(first, name)?,
            18 => module.replace_global(first, second)?,
            19 => module.remove_globals(&[first])?,
            20 => module.inline_call(first, self.pick(&module.function(first)?.instructions()))?,
            21 => _ = module.to_string(),
            22 => _ = module.optimize(&self.pick(&["globaldce", "inline"]).parse()?, &Default::default())?,
            _ => module.build(first, |b| {
                let scope = self.pick(&[b.debug_scope(), b.debug_scope(), Some(scope)]).unwrap_or(scope);
                if b.set_debug_location(scope.at(2, 2)).is_ok() {
                    let variable = b.debug().parameter(name, self.pick(&[0, 1, 2]), scope.at(2, 2), ty);
                    _ = variable.and_then(|it| b.debug_value(it, self.pick(&[b.param(0)?, second.address()]), None));
                }
                let result = b.call(second, &[b.param(0)?]).or_else(|_| b.freeze(b.param(0)?))?;
                _ = b.set_attachment(result, "mine", self.pick(&self.others));
                b.terminator(b.entry())?.map_or_else(|| b.ret(Some(result)), Ok).map(drop)
            })?,
        }
        Ok(())
    }
}

#[test]
fn random_calls_give_errors_or_valid_modules() -> Result<()> {
    let (c, mut valid) = (context(1), Vec::new());
    for seed in 0..MODULES {
        let mut module = c.read(SOURCE.as_bytes(), "random", &Default::default())?;
        module.verify()?;
        let unit = module.add_compile_unit(&CompileUnit::new("DW_LANG_C", "random.src", ""))?;
        let mut pools = Pools {
            random: fastrand::Rng::with_seed(seed).into(),
            globals: module.globals(),
            types: vec![module.debug().basic_type("int", 4, Encoding::Signed)?.into()],
            scopes: vec![unit.into()],
            others: vec![module.metadata().tuple(&[])?],
        };
        // Chance alone seldom gives both a caller and its callee debug info.
        let signature = module.debug().function_type(None, &[])?;
        for function in crate::globals(&module, ["f", "g"]).into_iter().take(seed as usize % 3) {
            pools.scopes.push(module.header_mut(function)?.describe_function("", unit.at(1, 0), signature)?.into());
        }
        for _ in 0..seed % 100 {
            _ = pools.call(&mut module);
        }
        let text = module.to_string();
        if module.verify().is_ok() {
            for input in [text.into_bytes(), module.to_bitcode()?] {
                let mut again = c.read(&input, "again", &Default::default())?;
                assert_eq!((again.verify().is_ok(), again.take_warnings()), (true, Vec::new()), "{module}");
            }
            // Distinct names let one run of LLVM judge them all.
            for (index, global) in module.globals().into_iter().enumerate() {
                module.rename(global, &format!("global.{seed}.{index}"))?;
            }
            valid.push(module);
        }
    }
    assert!(valid.len() as u64 > MODULES / 2, "{}", valid.len());
    let mut whole = Module::link(valid, &Default::default())?;
    let text = accepted(&mut whole)?;
    for part in ["#dbg_value", "inlinedAt", "DIGlobalVariable(", "!mine"] {
        assert!(text.contains(part), "no module has {part}");
    }
    whole.optimize(&"default<O2>".parse()?, &Default::default())?;
    accepted(&mut whole).map(drop)
}
