//! `strip` and `internalize`, which take away what other programs could know a module by.
//!
//! ```llvm
//! define void @helper()    =>    define internal void @helper()    ; internalize
//!                          =>    define internal void @0()         ; strip, after that
//! ```
//!
//! `internalize` is right only if the user has named all that other modules need.

use glob::Pattern;
use hone_edit::{Parameter, Parameters, Run};
use hone_ir::{ComdatId, DllStorage, GlobalId, Linkage, Module, Set, SideTable, Symbol, Visibility};

/// The globals in `llvm.used` and its like, which something outside the IR may name.
fn listed_as_used(module: &Module) -> SideTable<GlobalId, bool> {
    let mut is_used = SideTable::default();
    for list in
        ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|name| module.lookup(module.ctx().symbol(name)))
    {
        module[list].constants().for_each(|constant| module.ctx().globals_in(constant, |id| is_used[id] = true));
    }
    is_used
}

/// Drops debug info, and the names of local globals and of values.
pub(crate) fn strip(module: &mut Module) {
    hone_verify::strip_debug_info(module);
    let is_used = listed_as_used(module);
    for id in module.globals().to_vec() {
        if module[id].linkage.is_local() && !is_used[id] && module[id].comdat.is_none() {
            module.rename(id, Symbol::EMPTY);
        }
        if let Some(body) = module.body_mut(id).filter(|body| body.has_names()) {
            body.values().collect::<Vec<_>>().into_iter().for_each(|value| body.set_name(value, b""));
        }
    }
}

/// What `internalize` leaves visible.
#[derive(Default)]
pub struct Preserved {
    names: Vec<String>,
    /// With `*`, `?` and `[..]`. Each also stands for itself, since a name may have those characters.
    patterns: Vec<String>,
}

pub const INTERNALIZE_PARAMETERS: Parameters<Preserved> = Parameters {
    defaults: Preserved::default,
    list: &[
        Parameter::Names("preserve-gv", |preserved| &mut preserved.names),
        Parameter::Names("preserve-glob", |preserved| &mut preserved.patterns),
    ],
    build: |preserved| Run::Module(Box::new(move |module| internalize(module, &preserved))),
};

/// Makes every definition local but those that are named.
fn internalize(module: &mut Module, preserved: &Preserved) -> Result<(), String> {
    let names: Set<&[u8]> = preserved.names.iter().chain(&preserved.patterns).map(String::as_bytes).collect();
    let compile = |text: &String| Pattern::new(text).map_err(|error| format!("'{text}' is no pattern: {}", error.msg));
    let wild = preserved.patterns.iter().filter(|text| text.contains(['*', '?', '[']));
    let patterns = wild.map(compile).collect::<Result<Vec<Pattern>, String>>()?;
    let (is_used, mut is_group_needed) = (listed_as_used(module), SideTable::<ComdatId, bool>::default());
    let is_needed = |id: GlobalId| {
        let (global, name) = (&module[id], module.name(id));
        global.is_declaration()
            || is_used[id]
            || name.starts_with(b"llvm.")
            || name.starts_with(b"__stack_chk_")
            || global.linkage == Linkage::AvailableExternally
            || global.dll_storage == DllStorage::Export
            || global.as_variable().is_some_and(|variable| variable.externally_initialized)
            || names.contains(name)
            || patterns.iter().any(|pattern| pattern.matches(&String::from_utf8_lossy(name)))
    };
    let (needed, others): (Vec<GlobalId>, Vec<GlobalId>) = module.globals().iter().partition(|&&id| is_needed(id));
    needed.into_iter().filter_map(|id| module[id].comdat).for_each(|group| is_group_needed[group] = true);
    for id in others {
        let global = &mut module[id];
        if global.comdat.is_none_or(|group| !is_group_needed[group]) {
            global.linkage = if global.linkage.is_local() { global.linkage } else { Linkage::Internal };
            (global.visibility, global.dso_local, global.comdat) = (Visibility::Default, true, None);
        }
    }
    Ok(())
}
