//! Each mistake is an error that says what is wrong.

use hone::*;

use crate::{context, globals, read, refused};

const SOURCE: &str = "@v = global i8 0\ndefine internal void @unused() {\n ret void\n}
    define i32 @f(i32 %x) {\n %dead = add i32 %x, 1\n %y = mul i32 %x, 3\n ret i32 %y\n}\ndeclare i32 @g(i32)";

#[test]
fn types_and_constants() -> Result<()> {
    let (c, other) = (context(1), context(1));
    let pair = c.struct_type(&[Type::I8, Type::PTR])?;
    refused(Type::int(0), "0 bits");
    refused(c.array_type(Type::VOID, 1), "element type");
    refused(c.vector_type(Type::I8, 0), "at least one");
    refused(other.array_type(pair, 1), "another context");
    refused(c.int(Type::I8, 256), "does not fit");
    refused(c.int(Type::I8, -129), "does not fit");
    refused(c.wide_int(Type::I64, &[0, 1]), "does not fit");
    refused(c.float(Type::I32, 1.0), "float type");
    refused(c.zero(Type::VOID), "cannot have the type void");
    refused(c.aggregate(pair, &[c.bool(true)]), "has not 1 members");
    refused(c.aggregate(pair, &[c.bool(true), c.zero(Type::PTR)?]), "member 0");
    refused(other.as_int(c.bool(true)), "another context");
    refused((0..3000).try_fold(Type::I8, |ty, _| c.array_type(ty, 1)), "nests");
    refused(c.new_module("m", "z80-none"), "not known");
    Ok(())
}

#[test]
fn headers() -> Result<()> {
    let mut module = read(SOURCE);
    let (c, [v, g]) = (module.context().clone(), globals(&module, ["v", "g"]));
    let nullary = c.function_type(Type::VOID, &[])?;
    refused(module.declare_function("g", nullary), "another type");
    refused(module.declare_variable("g", Type::I8), "another type");
    refused(module.declare_function("a\0b", nullary), "zero byte");
    refused(module.declare_function("llvm.umax", nullary), "no such form");
    refused(module.declare_function("llvm.umaxx", nullary), "no intrinsic");
    refused(module.builder(v), "no function");
    refused(module.function(g), "no code");
    refused(module.header_mut(v)?.set_initializer(c.bool(true)), "(i8, i1)");
    refused(module.header_mut(v)?.set_alignment(3), "power of two");
    refused(module.header_mut(g)?.set_convention("slowcc"), "slowcc");
    refused(module.header_mut(g)?.add_attribute(Place::Function, "nounwind fastest"), "nounwind fastest\n         ^");
    refused(module.header_mut(g)?.add_attribute(Place::Param(0), "nonnull"), "does not apply");
    refused(module.header_mut(g)?.add_attribute(Place::Param(1), "noundef"), "no parameter 1");
    module.verify()?;
    module.header_mut(g)?.set_linkage(Linkage::Internal);
    refused(module.optimize(&"dce".parse()?, &Default::default()), "a declaration must be external");
    Ok(())
}

#[test]
fn instructions() -> Result<()> {
    let mut module = read(SOURCE);
    let (c, [g], before) = (module.context().clone(), globals(&module, ["g"]), module.to_string());
    let mut b = module.builder(g)?;
    let (x, wide, next) = (b.param(0)?, c.zero(Type::I64)?, b.append_block("next")?);
    refused(b.binary(BinaryOp::Add, x, wide), "add (i32, i64): the operands differ in type");
    refused(b.binary(BinaryOp::FAdd, wide, wide), "must be floats");
    refused(b.call(g, &[wide]), "wrong type");
    refused(b.ret(None), "the function returns i32");
    refused(b.br(b.entry()), "entry block");
    refused(b.cond_br(x, next, next), "needs an i1");
    assert!(b.instructions().is_empty());
    let sum = b.binary(BinaryOp::Add, x, x)?;
    refused(b.set_flags(sum, Flags::EXACT), "cannot have these flags");
    refused(b.replace_uses(sum, wide), "differ in type");
    b.ret(Some(sum))?;
    refused(b.erase(sum), "still used");
    refused(b.freeze(x), "cannot follow the terminator");
    refused(b.finish(), "in @g: a block must not be empty\n  next:");
    refused(module.build(g, |b| b.freeze(b.param(0)?)), "must end in a terminator");
    let too_early = |b: &mut Builder<'_>| {
        let (first, second) = (b.freeze(b.param(0)?)?, b.freeze(b.param(0)?)?);
        b.set_operand(first, 0, second).and_then(|_| b.ret(Some(first)))
    };
    refused(module.build(g, too_early), "does not dominate");
    assert_eq!(module.to_string(), before);
    Ok(())
}

#[test]
fn foreign_and_stale_handles() -> Result<()> {
    let mut module = read(SOURCE);
    let mut twin = module.context().read(SOURCE.as_bytes(), "twin", &Default::default())?;
    let [f, g, unused] = globals(&module, ["f", "g", "unused"]);
    refused(twin.header(f), "another module");
    refused(read(SOURCE).header(f), "another context");

    let (mut b, other) = (module.builder(f)?, module.builder(g)?);
    refused(b.freeze(other.param(0)?), "another function");
    refused(b.position_at_end(other.entry()), "another function");
    refused(b.freeze(module.builder(f)?.param(0)?), "another function or builder");
    let dead = b.instructions()[0];
    b.erase(dead)?;
    refused(b.freeze(dead), "erased");
    refused(b.opcode(dead), "erased");
    refused(twin.define(b.finish()?), "another module");

    let (seen, late) = (module.function(f)?.instructions()[1], module.builder(f)?.finish()?);
    assert_eq!(module.function(f)?.name(seen)?, "y");
    let inside = module.constant_offset(unused.address(), 1)?;
    module.optimize(&"globaldce".parse()?, &Default::default())?;
    refused(module.function(f)?.name(seen), "out of date");
    refused(module.define(late), "before a pass");
    refused(module.header(unused), "removed");
    refused(module.builder(f)?.freeze(inside), "removed");
    Ok(())
}

#[test]
fn code_that_was_read_is_checked_before_it_is_analyzed() {
    let module = read("define i8 @f() {\n %a = add i8 %a, 1\n ret i8 %a\n}");
    refused(module.function(module.lookup("f").unwrap()), "does not dominate");
}

#[test]
fn errors_have_kinds() -> Result<()> {
    fn kind<T>(result: Result<T>) -> ErrorKind {
        result.err().expect("it was accepted").kind()
    }
    let mut module = read(SOURCE);
    let (c, [f, g]) = (module.context().clone(), globals(&module, ["f", "g"]));
    let parse = |source: &[u8]| c.read(source, "other", &Default::default());
    assert_eq!([kind(parse(b"define")), kind(parse(b"BC\xc0\xde"))], [ErrorKind::Parse; 2]);
    assert_eq!(kind("no-such-pass".parse::<Pipeline>()), ErrorKind::Parse);
    assert_eq!(kind(module.builder(g)?.finish()), ErrorKind::Verify);
    assert_eq!(kind(parse(b"@a = appending global i8 0")?.verify()), ErrorKind::Verify);
    assert_eq!([kind(parse(b"")?.header(f)), kind(read("").header(f))], [ErrorKind::Handle; 2]);
    assert_eq!(kind(module.builder(f)?.freeze(module.builder(g)?.param(0)?)), ErrorKind::Handle);
    assert_eq!([kind(module.builder(f)?.ret(None)), kind(Type::int(0))], [ErrorKind::Misuse; 2]);
    assert_eq!(kind(module.build(g, |_| Err::<(), _>(Error::new("mine")))), ErrorKind::Other);
    let failing = Pipeline::default().then_pass("failing", |_| Err(Error::new("mine")));
    assert_eq!(kind(module.optimize(&failing, &Default::default())), ErrorKind::Pass);
    assert_eq!(kind(Module::link([module, parse(SOURCE.as_bytes())?], &Default::default())), ErrorKind::Link);
    Ok(())
}
