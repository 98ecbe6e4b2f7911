//! A builder that is kept beside its module.

use hone::*;

use crate::building::{host_module, printing};
use crate::{context, globals, read, refused};

#[test]
fn the_module_may_change_between_calls() -> Result<()> {
    let c = context(1);
    let (mut module, ty) = (host_module(&c)?, c.function_type(Type::I64, &[Type::I64])?);
    let outer = module.declare_function("outer", ty)?;
    let mut builder = module.owned_builder(outer)?;
    let square = builder.with(&module, |b| b.binary(BinaryOp::Mul, b.param(0)?, b.param(0)?))?;
    let text = builder.with(&module, |b| b.c_string("a"))?;

    let inner = module.declare_function("inner", ty)?;
    for function in [inner, outer] {
        module.header_mut(function)?.set_source("late.src", 1)?;
    }
    module.build(inner, |b| {
        let next = b.binary(BinaryOp::Add, b.param(0)?, c.int(Type::I64, 1)?)?;
        b.ret(Some(next))
    })?;

    refused(builder.with(&module, |b| b.ret(None)), "the function returns i64");
    builder.with(&module, |b| {
        let (next, byte) = (b.call(inner, &[square])?, b.load(Type::I8, text)?);
        let wide = b.cast(CastOp::ZExt, byte, Type::I64)?;
        let sum = b.binary(BinaryOp::Add, next, wide)?;
        b.ret(Some(sum))
    })?;
    module.define(builder.finish(&module)?)?;
    assert_eq!(printing(&mut module, |b| Ok(vec![b.call(outer, &[c.int(Type::I64, 5)?])?]))?, "123 ");
    Ok(())
}

#[test]
fn other_modules_passes_removals_and_panics() -> Result<()> {
    const SOURCE: &str = "declare void @f()\ndeclare void @g()";
    let mut module = read(SOURCE);
    let [f, g] = globals(&module, ["f", "g"]);
    let mut builder = module.owned_builder(f)?;
    refused(builder.with(&read(SOURCE), |b| b.ret(None)), "another module");
    builder.with(&module, |b| b.call(g, &[]).and_then(|_| b.ret(None)))?;
    module.remove_globals(&[g])?;
    refused(builder.finish(&module), "out of date");

    let mut builder = module.owned_builder(f)?;
    let panics = std::panic::AssertUnwindSafe(|| builder.with::<()>(&module, |_| panic!("on purpose")));
    assert!(std::panic::catch_unwind(panics).is_err());
    refused(builder.with(&module, |b| b.ret(None)), "lost its code");

    let mut builder = module.owned_builder(f)?;
    module.optimize(&"globaldce".parse()?, &Default::default())?;
    refused(builder.with(&module, |b| b.ret(None)), "out of date");
    Ok(())
}
