//! Small questions about globals and modules, and variants of them.

use hone_ir::{Const, Context, DataLayout, Global, GlobalId, GlobalKind, Linkage, MdKind, Module, Set, Symbol, Type};

/// The lists of globals that something outside the IR may name.
pub(crate) const USED_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

/// The members of the [`USED_LISTS`].
pub(crate) fn used(module: &Module) -> Set<GlobalId> {
    let ctx = module.ctx();
    let mut members = Set::default();
    for list in USED_LISTS.into_iter().filter_map(|name| module.lookup(ctx.symbol(name))) {
        module[list].constants().for_each(|array| ctx.globals_in(array, |id| _ = members.insert(id)));
    }
    members
}

/// WebAssembly mangles names as ELF does.
pub(crate) fn is_elf(module: &Module) -> bool {
    module.layout().text().split('-').any(|spec| spec == "m:e") && !module.ctx()[module.triple].starts_with(b"wasm")
}

/// An empty module with the names and the target of another.
pub(crate) fn module_like(old: &Module) -> Module {
    let mut new = Module::new(old.ctx());
    new.identifier = old.identifier.clone();
    new.source_filename = old.source_filename.clone();
    new.triple = old.triple;
    new.set_layout(DataLayout::parse(old.ctx(), old.layout().text()).expect("it was parsed before"));
    new
}

/// What another module declares in order to use a definition.
pub(crate) fn declaration_of(ctx: &Context, old: &Global) -> Global {
    let mut new = old.clone();
    new.linkage = Linkage::External;
    new.comdat = None;
    new.attachments = ctx.retain_attachments(old.attachments, |kind| kind == MdKind::ABSOLUTE_SYMBOL);
    match &mut new.kind {
        GlobalKind::Variable(variable) => variable.initializer = None,
        GlobalKind::Function(header) => {
            header.has_body = false;
            header.personality = None;
            header.prefix = None;
            header.prologue = None;
        }
        kind if old.value_type.is_function() => *kind = GlobalKind::Function(Default::default()),
        kind => *kind = GlobalKind::Variable(Default::default()),
    }
    new
}

/// Whether a global puts anything into an object file.
pub(crate) fn is_emitted(global: &Global) -> bool {
    !global.is_declaration() && global.linkage != Linkage::AvailableExternally
}

/// Where an entry of `llvm.global_ctors` or `llvm.global_dtors` has the global that it belongs to.
pub(crate) const CONSTRUCTOR_KEY: u64 = 2;

/// The members of an appending array.
pub(crate) fn elements(ctx: &Context, global: &Global) -> Vec<Const> {
    let Some(array) = global.as_variable().and_then(|variable| variable.initializer) else { return Vec::new() };
    (0..).map_while(|index| ctx.member(array, index)).collect()
}

/// An appending array like `old` with other members.
pub(crate) fn with_elements(ctx: &Context, old: &Global, element_type: Type, members: &[Const]) -> Global {
    let mut new = old.clone();
    new.value_type = ctx.array_type(element_type, members.len() as u64);
    if let GlobalKind::Variable(variable) = &mut new.kind {
        variable.initializer = Some(ctx.aggregate(new.value_type, members));
    }
    new
}

/// A name without the numbers that have made it unique, as `foo` is to `foo.456`.
pub(crate) fn stem(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| byte == b'.')
        && dot > 0
        && dot + 1 < name.len()
        && name[dot + 1..].iter().all(u8::is_ascii_digit)
    {
        name = &name[..dot];
    }
    name
}

/// The linkage that keeps a definition even if its own module does not use it.
pub(crate) fn undiscardable(linkage: Linkage) -> Linkage {
    match linkage {
        Linkage::LinkOnce => Linkage::Weak,
        Linkage::LinkOnceOdr => Linkage::WeakOdr,
        other => other,
    }
}

/// Holds a name and an id until the header is known.
pub(crate) fn placeholder(name: Symbol) -> Global {
    Global::new(name, Type::I8, GlobalKind::Variable(Default::default()))
}
