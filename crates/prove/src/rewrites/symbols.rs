//! The module of a cut. It gets what the code names, without the names, so that like rewrites give the same text.

use hone_ir::{
    Align, Attr, AttrKind, AttrList, AttrListData, Const, ConstExpr, ConstKind, Context, FunctionHeader, Global,
    GlobalId, GlobalKind, Intrinsic, Linkage, Map, MemoryEffects, MemoryLocation, ModRef, Module, Op, Type, TypeKind,
    Variable,
};

use super::{Cutting, Rewrite};

/// A larger constant is only declared.
const MAX_CONSTANT_BYTES: u64 = 4096;

/// What code that is left out of a cut may do.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Effects {
    pub reads: bool,
    pub writes: bool,
    pub may_stop: bool,
}

impl Effects {
    pub const NONE: Effects = Effects { reads: false, writes: false, may_stop: false };
    pub const MEMORY: Effects = Effects { reads: true, writes: true, may_stop: false };
}

pub(super) struct Symbols<'a> {
    pub module: Module,
    ctx: &'a Context,
    source: &'a Module,
    /// Whether constant globals keep what they hold.
    keeps_contents: bool,
    copies: Map<GlobalId, GlobalId>,
    /// The functions whose names have a meaning.
    pub library: Vec<GlobalId>,
}

impl<'a> Symbols<'a> {
    pub fn new(rewrite: &Rewrite<'a>, keeps_contents: bool) -> Symbols<'a> {
        let (source, ctx) = (rewrite.module, rewrite.module.ctx());
        let mut module = Module::new(ctx);
        module.triple = source.triple;
        module.set_layout(hone_ir::DataLayout::parse(ctx, source.layout().text()).expect("it was parsed before"));
        Symbols { module, ctx, source, keeps_contents, copies: Map::default(), library: Vec::new() }
    }

    /// The type with literal structs for named ones.
    fn nameless(&self, ty: Type) -> Type {
        match self.ctx.type_kind(ty) {
            TypeKind::Array(element, length) => self.ctx.array_type(self.nameless(element), length),
            TypeKind::Struct(data) if !data.opaque => {
                let fields: Vec<Type> = data.fields.iter().map(|&field| self.nameless(field)).collect();
                self.ctx.struct_type(&fields, data.packed)
            }
            _ => ty,
        }
    }

    pub fn op(&self, op: Op) -> Op {
        match op {
            Op::Gep(element) => Op::Gep(self.nameless(element)),
            Op::Alloca { ty, align, inalloca, swifterror } => {
                Op::Alloca { ty: self.nameless(ty), align, inalloca, swifterror }
            }
            _ => op,
        }
    }

    pub fn constant(&mut self, constant: Const) -> Cutting<Const> {
        let (ctx, kind) = (self.ctx, self.ctx.const_kind(constant));
        if let ConstKind::Global(id) = kind {
            let copy = self.global(id)?;
            return Ok(self.module.address(copy));
        }
        if kind.global().is_some() {
            return Err("it uses the address of a block, or the like");
        }
        let operands = kind.operands().iter().map(|&operand| self.constant(operand)).collect::<Cutting<Vec<_>>>()?;
        Ok(match kind {
            ConstKind::Expr(expr) => {
                let copy = ConstExpr { op: self.op(expr.op), operands: operands.into(), ..expr.clone() };
                ctx.expr(ctx.const_type(constant), &copy)
            }
            _ if operands.is_empty() => constant,
            _ => ctx.with_operands(constant, &operands),
        })
    }

    fn global(&mut self, id: GlobalId) -> Cutting<GlobalId> {
        if let Some(&copy) = self.copies.get(&id) {
            return Ok(copy);
        }
        let (ctx, old, layout) = (self.ctx, &self.source[id], self.source.layout());
        let size = layout.alloc_size(old.value_type);
        let has_meaning = self.source.name(id).starts_with(b"llvm.") || self.library.contains(&id);
        let name = if has_meaning { old.name() } else { ctx.symbol(format!("g{}", self.copies.len())) };
        let (ty, kind, align) = match &old.kind {
            GlobalKind::Function(header) => {
                let attrs = ctx.update_attrs(header.attrs, |attrs| {
                    attrs.function = ctx.retain_attrs(attrs.function, |attr| attr.kind().is_some());
                });
                let (conv, intrinsic) = (header.conv, header.intrinsic);
                let header = FunctionHeader { attrs, conv, intrinsic, ..FunctionHeader::default() };
                (old.value_type, GlobalKind::Function(header), old.align)
            }
            GlobalKind::Variable(variable) => {
                let kind = GlobalKind::Variable(Variable { constant: variable.constant, ..Variable::default() });
                let natural = size.map_or(Align::ONE, |_| layout.abi_align(old.value_type));
                let bytes = ctx.array_type(Type::I8, size.unwrap_or(0));
                (bytes, kind, Some(old.align.unwrap_or(natural)))
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => return Err("it uses an alias"),
        };
        let mut global = Global::new(name, ty, kind);
        (global.align, global.address_space, global.thread_local) = (align, old.address_space, old.thread_local);
        if old.linkage == Linkage::ExternWeak {
            global.linkage = Linkage::ExternWeak;
        }
        let copy = self.module.add_global(global);
        self.copies.insert(id, copy);
        let is_wanted = self.keeps_contents && size.is_some_and(|size| size <= MAX_CONSTANT_BYTES);
        if let Some(contents) = self.source.constant_initializer(id).filter(|_| is_wanted) {
            self.keeps_contents = false;
            let initializer = self.constant(contents).ok();
            self.keeps_contents = true;
            self.module[copy].value_type = old.value_type;
            self.module[copy].kind =
                GlobalKind::Variable(Variable { initializer, constant: true, ..Variable::default() });
        }
        Ok(copy)
    }

    pub fn function(&mut self, name: &str, ty: Type, attrs: AttrList) -> GlobalId {
        let name = self.ctx.symbol(name);
        self.module.lookup(name).unwrap_or_else(|| {
            let header = FunctionHeader { attrs, ..FunctionHeader::default() };
            self.module.add_global(Global::new(name, ty, GlobalKind::Function(header)))
        })
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type) -> GlobalId {
        let name = intrinsic.mangled_name(self.ctx, ty).expect("the intrinsic has this form");
        let id = self.function(&name, ty, intrinsic.attributes(self.ctx, ty));
        self.module[id].as_function_mut().expect("it is a function").intrinsic = Some(intrinsic);
        id
    }

    /// An unknown function that stands for code outside the cut. Each call of it is an event.
    pub fn outside(&mut self, stem: &str, result: Type, effects: Effects) -> GlobalId {
        let ctx = self.ctx;
        let (access, verb) = match effects {
            Effects { writes: true, .. } => (ModRef::all(), ".writes"),
            Effects { reads: true, .. } => (ModRef::READ, ".reads"),
            _ => (ModRef::empty(), ""),
        };
        let memory = MemoryEffects::everywhere(access).with(MemoryLocation::Inaccessible, ModRef::all());
        let ends = [AttrKind::NoUnwind, AttrKind::WillReturn].map(Attr::Flag).into_iter().filter(|_| !effects.may_stop);
        let limits = [Attr::memory(memory), Attr::Flag(AttrKind::NoSync)].into_iter().filter(|_| !effects.writes);
        let function = ctx.attr_set(ends.chain(limits));
        let attrs = ctx.attr_list(AttrListData { function, ..AttrListData::default() });
        let suffix = if result == Type::VOID { String::new() } else { hone_text::type_name(self.source, result) };
        let name = format!("{stem}{verb}{}{suffix}", if effects.may_stop { ".stops" } else { "" });
        self.function(&name, ctx.function_type(result, &[], true), attrs)
    }
}
