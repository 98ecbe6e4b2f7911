//! What a module needs on its way to a linker that optimizes.

use hone_ir::{Global, GlobalKind, Linkage, MdKind, Variable};

use crate::Module;

/// They describe the summary that LLVM writes beside a module. hone writes none, and they differ between `-flto` and
/// `-flto=thin`, so they would keep such modules from being merged.
const SUMMARY_FLAGS: [&str; 2] = ["ThinLTO", "EnableSplitLTOUnit"];

/// Leaves a module that any other can be merged with.
pub fn drop_summary_flags(module: &mut Module) {
    module.begin_change();
    let ctx = module.ir.ctx().clone();
    let key = |flag| ctx.md_as_bytes(*ctx.md_operands(flag).get(1)?);
    for named in module.ir.named_metadata.iter_mut().filter(|named| ctx[named.name] == *b"llvm.module.flags") {
        named.nodes.retain(|&flag| !SUMMARY_FLAGS.iter().any(|name| key(flag) == Some(name.as_bytes())));
    }
}

/// Makes the module's object a fat one: a linker that optimizes takes `bitcode` in its place, and others drop that.
pub fn embed_bitcode(module: &mut Module, bitcode: &[u8]) {
    module.begin_change();
    let ctx = module.ir.ctx().clone();
    let contents = ctx.bytes(bitcode);
    let variable = Variable { initializer: Some(contents), constant: true, ..Variable::default() };
    let mut global =
        Global::new(ctx.symbol(b"embedded.bitcode"), ctx.const_type(contents), GlobalKind::Variable(variable));
    global.linkage = Linkage::Private;
    global.dso_local = true;
    global.section = ctx.symbol(b".llvm.lto");
    global.attachments = ctx.attachments(&[(MdKind::EXCLUDE, ctx.tuple(&[]))]);
    module.ir.add_global(global);
}
