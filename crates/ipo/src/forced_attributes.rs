//! `forceattrs`: adds and removes the attributes of functions that the user names, and takes them on trust.
//!
//! ```text
//! define void @f() noinline optnone   =>   define void @f() alwaysinline     ; add=f:alwaysinline
//! ```
//!
//! An attribute displaces those that it cannot stand with, so the result is valid.

use hone_edit::{Parameter, Parameters, Run};
use hone_ir::{Attr, AttrKind, AttrList, AttrSet, AttrShape, Context, GlobalId, Module, Places};

/// What plain `uwtable` stands for.
const ASYNCHRONOUS_TABLES: u64 = 2;

/// Each is `ATTRIBUTE` or `FUNCTION:ATTRIBUTE`.
#[derive(Default)]
pub struct Options {
    added: Vec<String>,
    removed: Vec<String>,
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: Options::default,
    list: &[
        Parameter::Names("add", |options| &mut options.added),
        Parameter::Names("remove", |options| &mut options.removed),
    ],
    build: |options| Run::Module(Box::new(move |module| force_attributes(module, &options))),
};

struct Request<'a> {
    /// `None` for all.
    function: Option<&'a str>,
    kind: AttrKind,
}

impl Request<'_> {
    fn parse(text: &str) -> Result<Request<'_>, String> {
        // A function's name may have colons.
        let (function, name) = text.rsplit_once(':').map_or((None, text), |(function, name)| (Some(function), name));
        let kind = AttrKind::from_name(name).filter(|kind| kind.places().contains(Places::FUNCTION));
        Ok(Request { function, kind: kind.ok_or_else(|| format!("'{name}' is no attribute of a function"))? })
    }

    fn concerns(&self, module: &Module, id: GlobalId) -> bool {
        self.function.is_none_or(|name| name.as_bytes() == module.name(id))
    }

    fn attribute(&self) -> Result<Attr, String> {
        match self.kind {
            AttrKind::UwTable => Ok(Attr::Int(AttrKind::UwTable, ASYNCHRONOUS_TABLES)),
            kind if matches!(kind.shape(), AttrShape::Flag) => Ok(Attr::Flag(kind)),
            kind => Err(format!("'{}' takes an argument, and so cannot be forced", kind.name())),
        }
    }
}

/// After an error the module is as it was.
fn force_attributes(module: &mut Module, options: &Options) -> Result<(), String> {
    let added = options.added.iter().map(|text| Request::parse(text)).collect::<Result<Vec<_>, _>>()?;
    let removed = options.removed.iter().map(|text| Request::parse(text)).collect::<Result<Vec<_>, _>>()?;
    let attributes = added.iter().map(Request::attribute).collect::<Result<Vec<_>, _>>()?;
    let (ctx, mut old_lists) = (module.ctx().clone(), Vec::new());
    for id in module.globals().to_vec() {
        // The attributes of an intrinsic are part of its meaning.
        if module[id].as_function().is_none() || module.name(id).starts_with(b"llvm.") {
            continue;
        }
        let old = module[id].attrs();
        let additions = added.iter().zip(&attributes).filter(|(request, _)| request.concerns(module, id));
        let set = additions.fold(ctx[old].function, |set, (request, attr)| with(&ctx, set, request.kind, attr));
        let removals = removed.iter().filter(|request| request.concerns(module, id));
        let set = removals.fold(set, |set, request| without(&ctx, set, request.kind));
        if set != ctx[old].function {
            set_attributes(module, id, ctx.update_attrs(old, |attrs| attrs.function = set));
            old_lists.push((id, old));
        }
    }
    // Some attributes ask something of the code or the header, as `naked` and `jumptable` do.
    let Some(failure) = (!old_lists.is_empty()).then(|| hone_verify::verify(module).err()).flatten() else {
        return Ok(());
    };
    old_lists.into_iter().for_each(|(id, old)| set_attributes(module, id, old));
    let place = failure.global.map(|id| format!("in @{}: ", module.name(id).escape_ascii()));
    Err(format!("{}{}", place.unwrap_or_default(), failure.rule))
}

fn set_attributes(module: &mut Module, id: GlobalId, attrs: AttrList) {
    module[id].as_function_mut().expect("it is a function").attrs = attrs;
}

fn with(ctx: &Context, mut set: AttrSet, kind: AttrKind, attr: &Attr) -> AttrSet {
    if kind == AttrKind::OptNone {
        set = with(ctx, set, AttrKind::NoInline, &Attr::Flag(AttrKind::NoInline));
    }
    let groups = hone_verify::EXCLUSIVE_ON_FUNCTIONS.iter().filter(|group| group.contains(&kind));
    let rivals = groups.copied().flatten().filter(|&&rival| rival != kind);
    ctx.with_attr(rivals.fold(set, |set, &rival| without(ctx, set, rival)), attr.clone())
}

fn without(ctx: &Context, set: AttrSet, kind: AttrKind) -> AttrSet {
    let set = if kind == AttrKind::NoInline { ctx.without_attr(set, AttrKind::OptNone) } else { set };
    ctx.without_attr(set, kind)
}
