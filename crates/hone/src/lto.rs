//! What a module needs on its way to a linker that optimizes, and from there to the back end.

use hone_ir::{Attr, Global, GlobalKind, Linkage, MdKind, Symbol, Variable};

use crate::Module;

/// They describe the summary that LLVM writes beside a module. hone writes none, and they differ between `-flto` and
/// `-flto=thin`, so they would keep such modules from being merged.
const SUMMARY_FLAGS: [&str; 2] = ["ThinLTO", "EnableSplitLTOUnit"];

/// Leaves a module that any other can be merged with.
pub fn drop_summary_flags(module: &mut Module) {
    module.drop_flags(&SUMMARY_FLAGS);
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

/// Marks each function as `-fno-builtin` does.
pub fn forbid_builtins(module: &mut Module) {
    module.begin_change();
    let ctx = module.ir.ctx().clone();
    let mark = Attr::String(ctx.symbol("no-builtins"), Symbol::EMPTY);
    for id in module.ir.definitions().collect::<Vec<_>>() {
        if let GlobalKind::Function(header) = &mut module.ir[id].kind {
            header.attrs = ctx.update_attrs(header.attrs, |it| it.function = ctx.with_attr(it.function, mark.clone()));
        }
    }
}

/// Whether the module's assembly has `.incbin` or `.include`.
pub fn includes_files(module: &Module) -> bool {
    module.context.workers.install(|| hone_link::includes_files(&module.ir))
}

/// The size beyond which the medium code model puts a variable far from the code.
pub fn large_data_threshold(module: &Module) -> Option<u64> {
    let ctx = module.ir.ctx();
    ctx.as_u64(ctx.md_as_const(module.ir.flag("Large Data Threshold")?)?)
}
