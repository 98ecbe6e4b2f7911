//! The triple, the data layout and the assembly of the linked module.

use hone_ir::{DataLayout, Module};

use super::Inputs;
use crate::globals::{is_elf, module_like};

/// A module without globals. An input that names no triple or layout goes with any.
pub(super) fn common_target(inputs: &Inputs<'_>, warnings: &mut Vec<String>) -> Result<Module, String> {
    let mut linked = module_like(inputs.modules[0]);
    let ctx = inputs.modules[0].ctx();
    let describe = |what: &str, (first, own): (usize, &str), (second, other): (usize, &str)| {
        format!("{} has the {what} '{own}', but {} has '{other}'", inputs.file(first), inputs.file(second))
    };

    let mut layouts =
        inputs.modules.iter().map(|module| module.layout().text()).enumerate().filter(|it| !it.1.is_empty());
    if let Some(first) = layouts.next() {
        // Sizes and offsets in the code of one would be wrong under the layout of the other.
        if let Some(other) = layouts.find(|other| other.1 != first.1) {
            return Err(describe("data layout", first, other));
        }
        linked.set_layout(DataLayout::parse(ctx, first.1)?);
    }

    let mut triples = inputs.modules.iter().map(|module| module.triple).enumerate().filter(|it| !it.1.is_empty());
    if let Some((first, triple)) = triples.next() {
        linked.triple = triple;
        let own = String::from_utf8_lossy(&ctx[triple]);
        for (second, triple) in triples {
            let other = String::from_utf8_lossy(&ctx[triple]);
            if !without_vendor(&own).eq(without_vendor(&other)) {
                warnings.push(describe("target triple", (first, &own), (second, &other)));
            }
        }
    }

    for module in inputs.modules.iter().filter(|module| !module.assembly.is_empty()) {
        // Each text starts in this section, wherever the one before it has ended.
        if !linked.assembly.is_empty() && is_elf(&linked) {
            linked.append_assembly(b".text");
        }
        linked.append_assembly(&module.assembly);
    }
    Ok(linked)
}

/// clang and rustc differ in this alone.
fn without_vendor(triple: &str) -> impl Iterator<Item = &str> {
    triple.split('-').filter(|&part| part != "pc" && part != "unknown")
}
