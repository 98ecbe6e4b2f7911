//! The triple and data layout that a module is read with.

use hone_ir::{Module, layout_of_triple};

/// What the user gives in place of the module's own settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target<'a> {
    pub triple: Option<&'a str>,
    pub layout: Option<&'a str>,
}

impl Target<'_> {
    /// Sets the triple, and returns the layout to use: the user's, the `written` one, or the triple's.
    pub fn apply(&self, module: &mut Module, written: String) -> String {
        if let Some(triple) = self.triple {
            module.triple = module.ctx().symbol(triple);
        }
        match self.layout {
            Some(layout) => layout.into(),
            None if written.is_empty() => {
                layout_of_triple(&String::from_utf8_lossy(&module.ctx()[module.triple])).unwrap_or_default()
            }
            None => written,
        }
    }
}

/// Adds what the back ends have come to expect in a layout since LLVM 14.
pub fn upgrade_layout(layout: &str, triple: &str) -> String {
    let arch = triple.split('-').next().unwrap_or_default();
    let mut specs: Vec<&str> = layout.split('-').filter(|spec| !spec.is_empty()).collect();
    let has = |specs: &[&str], start: &str| specs.iter().any(|spec| spec.starts_with(start));
    let replace = |specs: &mut [&str], old: &str, new: &'static str| {
        specs.iter_mut().filter(|spec| **spec == old).for_each(|spec| *spec = new)
    };
    let is_x86 = matches!(arch, "x86_64" | "x86_64h" | "amd64" | "i386" | "i486" | "i586" | "i686");
    let is_aarch64 = arch.starts_with("aarch64") || arch.starts_with("arm64");
    if is_aarch64 && !specs.is_empty() && !has(&specs, "Fn32") {
        specs.push("Fn32");
    }
    if (is_x86 || is_aarch64) && !has(&specs, "p270") && specs.get(1).is_some_and(|spec| spec.starts_with("m:")) {
        let place = 2 + usize::from(specs.get(2) == Some(&"p:32:32"));
        if place < specs.len() {
            specs.splice(place..place, ["p270:32:32", "p271:32:32", "p272:64:64"]);
        }
    }
    if is_x86 && !triple.contains("iamcu") && !has(&specs, "i128:128") && specs.first() == Some(&"e") {
        let is_early = |spec: &&str| spec.starts_with(['m', 'p', 'i']);
        let place = 1 + specs[1..].iter().copied().take_while(is_early).count();
        if !specs[place..].iter().any(is_early) {
            specs.insert(place, "i128:128");
        }
    }
    if is_x86 && !arch.contains("64") && triple.contains("msvc") {
        replace(&mut specs, "f80:32", "f80:128");
    }
    if matches!(arch, "riscv64" | "loongarch64") {
        replace(&mut specs, "n64", "n32:64");
    }
    let aligns_i128 = ["sparc", "powerpc64", "ppc64", "wasm"].iter().any(|start| arch.starts_with(start))
        || (arch.starts_with("mips64") && !has(&specs, "m:m"));
    if aligns_i128
        && !has(&specs, "i128:128")
        && let Some(place) = specs.iter().position(|&spec| spec == "i64:64")
    {
        specs.insert(place + 1, "i128:128");
    }
    specs.join("-")
}
