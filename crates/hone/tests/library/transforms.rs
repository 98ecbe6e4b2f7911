//! Cloning, renaming, replacing, removing and inlining.

use hone::*;

use crate::{accepted, assert_holds, globals, named, pipe, read, refused};

const SOURCE: &str = "@table = global { i8, ptr } { i8 0, ptr @twice }\n@other = alias i32 (i32), ptr @twice
define i32 @twice(i32 %x) {\n %y = mul i32 %x, 2\n ret i32 %y\n}
define i32 @forced(i32 %x) alwaysinline {\n ret i32 %x\n}
define weak i32 @replaceable(i32 %x) {\n ret i32 %x\n}
define i32 @f(i32 %x, ptr %p) {
  %a = call i32 @twice(i32 %x)\n  %b = call i32 @twice(i32 %a)\n  %c = call i32 @forced(i32 %b)
  %d = call i32 %p(i32 %c)\n  %e = call i32 @replaceable(i32 %d)\n  %g = call i32 @twice(i32 %e) noinline\n  ret i32 %g
}";

#[test]
fn a_changed_copy_takes_the_place_of_a_function() -> Result<()> {
    let mut module = read(SOURCE);
    let [twice, f] = globals(&module, ["twice", "f"]);
    refused(module.clone_function(twice, "f"), "is taken");
    let thrice = module.clone_function(twice, "thrice")?;
    module.build(thrice, |b| b.set_operand(named(b, "y"), 1, b.context().int(Type::I32, 3)?))?;
    assert_holds(&module.to_string(), &["@twice(i32 %x) {\n  %y = mul i32 %x, 2"]);

    refused(module.remove_globals(&[twice]), "still used by @table");
    let stale = module.builder(f)?.finish()?;
    module.replace_global(twice, thrice)?;
    module.remove_globals(&[twice])?;
    refused(module.define(stale), "before");
    refused(module.rename(thrice, "llvm.mine"), "cannot be given");
    module.rename(thrice, "twice")?;
    assert_eq!(module.header(twice).err().map(|error| error.kind()), Some(ErrorKind::Handle));
    assert_eq!(module.lookup("twice"), Some(thrice));
    let lines = [
        "{ i8 0, ptr @twice }",
        "alias i32 (i32), ptr @twice",
        "%a = call i32 @twice(",
        "define internal i32 @twice(i32 %x) {\n  %y = mul i32 %x, 3",
    ];
    assert_holds(&accepted(&mut module)?, &lines);
    Ok(())
}

#[test]
fn removal_minds_cycles_and_metadata() -> Result<()> {
    let mut module =
        read("@a = global ptr @b\n@b = global ptr @a\n@noted = global i8 0\n!notes = !{!0}\n!0 = !{ptr @noted}");
    let [a, b, noted] = globals(&module, ["a", "b", "noted"]);
    refused(module.remove_globals(&[noted]), "used by metadata");
    refused(module.remove_globals(&[a]), "used by @b");
    let loose = module.metadata().tuple(&[a.address().into()])?;
    module.remove_globals(&[a, b])?;
    refused(module.add_named_metadata("notes", loose), "was removed");
    assert_eq!(module.globals(), [noted]);
    accepted(&mut module).map(drop)
}

#[test]
fn one_call_is_inlined_and_no_other() -> Result<()> {
    let mut module = read(SOURCE);
    let [f] = globals(&module, ["f"]);
    let mut inline = |name| module.inline_call(f, named(&module.function(f)?, name));
    refused(inline("d"), "direct call");
    refused(inline("e"), "the linker may");
    refused(inline("g"), "noinline");
    inline("b")?;
    let code = "%a = call i32 @twice(i32 %x)\n  %y = mul i32 %a, 2\n  %c = call i32 @forced(i32 %y)\n";
    assert_holds(&accepted(&mut module)?, &[code, "attributes #1 = { noinline }"]);
    Ok(())
}

#[test]
fn debug_info_follows() -> Result<()> {
    let source = b"int count; int g(int x) { int *p = &count; return x + 1; }\nint f(int x) { return g(x); }";
    let mut module =
        read(&pipe("clang-22", &["-xc", "-g", "-O1", "-fno-inline", "-S", "-emit-llvm", "-o-", "-"], source));
    let [f, g] = globals(&module, ["f", "g"]);
    let copy = module.clone_function(g, "copy")?;
    assert_ne!(module.function(copy)?.debug_scope(), module.function(g)?.debug_scope());
    module.replace_global(g, copy)?;
    let code = module.function(f)?;
    let call = code.instructions().into_iter().find(|&value| code.callee(value).unwrap() == Some(copy)).unwrap();
    module.inline_call(f, call)?;
    module.remove_globals(&[g, copy])?;
    let text = accepted(&mut module)?;
    assert!(text.contains("inlinedAt") && !text.contains(" call "), "{text}");
    Ok(())
}
