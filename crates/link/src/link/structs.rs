//! Makes one type of all named structs with the same fields, so that a call has the type of its callee.

use hone_ir::{Attr, AttrList, CallSite, Const, ConstKind, Context, Map, Module, Op, Set, Symbol, Type, parallel};

use super::names::Numbering;
use crate::remap::TypeMap;

/// The replacements for each module. A type has the first of its names, with a number if that is taken.
pub(super) fn unify<'a>(modules: &[&'a Module]) -> Vec<TypeMap<'a>> {
    let ctx = modules[0].ctx();
    let structs = parallel::map(modules, |module| named_structs(module));
    let mut maps = vec![TypeMap::new(ctx); modules.len()];
    let mut by_fields = Map::<(Vec<Type>, bool), Type>::default();
    // Also under the names that a type has lost.
    let mut by_name = Map::<Symbol, Type>::default();
    let mut taken = Set::default();
    let mut numbering = Numbering::default();
    // An opaque struct takes the fields that any module gives its name, so it waits, with all that holds one.
    for is_sized in [true, false] {
        for (map, structs) in maps.iter_mut().zip(&structs) {
            for &old in structs.iter().filter(|&&ty| ctx.is_sized(ty) == is_sized) {
                let data = ctx.as_struct(old).expect("it is a struct");
                let name = data.name.unwrap_or_default();
                let mut make = |fields: Option<&[Type]>| {
                    let free = numbering.free_name(ctx, name, |it| it.is_empty() || taken.insert(it));
                    ctx.identified_struct(free, fields, data.packed)
                };
                let new = if data.opaque {
                    match by_name.get(&name) {
                        Some(&known) if !name.is_empty() => known,
                        _ => make(None),
                    }
                } else {
                    let fields = data.fields.iter().map(|&field| map.get(field)).collect();
                    *by_fields.entry((fields, data.packed)).or_insert_with_key(|key| make(Some(&key.0)))
                };
                by_name.entry(name).or_insert(new);
                map.set(old, new);
            }
        }
    }
    maps
}

/// In the order of their first mention, each after those that it holds.
fn named_structs(module: &Module) -> Vec<Type> {
    let mut finder = Finder {
        ctx: module.ctx(),
        found: Vec::new(),
        types: Set::default(),
        constants: Set::default(),
        sites: Set::default(),
    };
    for &id in module.globals() {
        finder.ty(module[id].value_type);
        finder.attrs(module[id].attrs());
        module[id].constants().for_each(|constant| finder.constant(constant));
        for view in module.body(id).into_iter().flat_map(|body| body.views()) {
            finder.ty(view.ty);
            finder.op(view.op);
            view.operands.iter().filter_map(|it| it.as_const()).for_each(|constant| finder.constant(constant));
        }
    }
    finder.found
}

struct Finder<'a> {
    ctx: &'a Context,
    found: Vec<Type>,
    types: Set<Type>,
    constants: Set<Const>,
    sites: Set<CallSite>,
}

impl Finder<'_> {
    fn ty(&mut self, ty: Type) {
        if ty.is_composite() && self.types.insert(ty) {
            self.ctx.subtypes(ty).for_each(|part| self.ty(part));
            if self.ctx.as_struct(ty).is_some_and(|data| data.name.is_some()) {
                self.found.push(ty);
            }
        }
    }

    fn op(&mut self, op: Op) {
        match op {
            Op::Gep(ty) | Op::Alloca { ty, .. } => self.ty(ty),
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) if self.sites.insert(site) => {
                self.ty(self.ctx[site].ty);
                self.attrs(self.ctx[site].attrs);
            }
            _ => {}
        }
    }

    fn attrs(&mut self, list: AttrList) {
        let ctx = self.ctx;
        for attr in ctx[list].sets().flat_map(|set| ctx[set].iter()) {
            if let Attr::Type(_, ty) = *attr {
                self.ty(ty);
            }
        }
    }

    fn constant(&mut self, constant: Const) {
        if constant.is_inline() || !self.constants.insert(constant) {
            return;
        }
        self.ty(self.ctx.const_type(constant));
        let kind = self.ctx.const_kind(constant);
        if let ConstKind::Expr(expr) = kind {
            self.op(expr.op);
        }
        kind.operands().iter().for_each(|&operand| self.constant(operand));
    }
}
