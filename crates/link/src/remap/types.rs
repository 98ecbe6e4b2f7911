//! Replaces named structs, in types and in whatever holds a type.

use hone_ir::{
    Attr, AttrList, AttrSet, CallSite, CallSiteData, Context, Global, Map, Op, Symbol, TargetType, Type, TypeKind,
};

/// A named struct with fields that was given no replacement becomes a literal one.
#[derive(Clone)]
pub(crate) struct TypeMap<'a> {
    pub ctx: &'a Context,
    types: Map<Type, Type>,
    sites: Map<CallSite, CallSite>,
}

impl<'a> TypeMap<'a> {
    pub fn new(ctx: &'a Context) -> TypeMap<'a> {
        TypeMap { ctx, types: Map::default(), sites: Map::default() }
    }

    pub fn set(&mut self, old: Type, new: Type) {
        self.types.insert(old, new);
    }

    pub fn get(&mut self, old: Type) -> Type {
        if !old.is_composite() || old.is_vector() {
            return old;
        }
        if let Some(&new) = self.types.get(&old) {
            return new;
        }
        let ctx = self.ctx;
        let parts: Vec<Type> = ctx.subtypes(old).map(|part| self.get(part)).collect();
        let new = match ctx.type_kind(old) {
            TypeKind::Array(_, len) => ctx.array_type(parts[0], len),
            TypeKind::Struct(data) if !data.opaque => ctx.struct_type(&parts, data.packed),
            TypeKind::Function(data) => ctx.function_type(parts[0], &parts[1..], data.variadic),
            TypeKind::Target(data) => ctx.target_type(TargetType { types: parts.into(), ..data.clone() }),
            _ => old,
        };
        self.types.insert(old, new);
        new
    }

    pub fn op(&mut self, old: Op) -> Op {
        match old {
            Op::Gep(ty) => Op::Gep(self.get(ty)),
            Op::Alloca { ty, align, inalloca, swifterror } => {
                Op::Alloca { ty: self.get(ty), align, inalloca, swifterror }
            }
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => old.with_call_site(self.site(site)),
            _ => old,
        }
    }

    fn site(&mut self, old: CallSite) -> CallSite {
        if let Some(&new) = self.sites.get(&old) {
            return new;
        }
        let ctx = self.ctx;
        let data = &ctx[old];
        let new = ctx.call_site(CallSiteData { ty: self.get(data.ty), attrs: self.attrs(data.attrs), ..data.clone() });
        self.sites.insert(old, new);
        new
    }

    pub fn attrs(&mut self, old: AttrList) -> AttrList {
        // Only parameters have attributes with types.
        self.ctx.update_attrs(old, |list| list.params.iter_mut().for_each(|set| *set = self.attr_set(*set)))
    }

    fn attr_set(&mut self, old: AttrSet) -> AttrSet {
        let ctx = self.ctx;
        ctx[old].iter().fold(old, |new, attr| match *attr {
            Attr::Type(kind, ty) => ctx.with_attr(new, Attr::Type(kind, self.get(ty))),
            _ => new,
        })
    }

    /// The name of an overloaded intrinsic spells its types.
    pub fn name_of(&mut self, global: &Global) -> Symbol {
        let Some(intrinsic) = global.as_function().and_then(|header| header.intrinsic) else { return global.name() };
        let ty = self.get(global.value_type);
        match intrinsic.mangled_name(self.ctx, ty) {
            Ok(name) if ty != global.value_type => self.ctx.symbol(name),
            _ => global.name(),
        }
    }
}
