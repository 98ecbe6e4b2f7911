//! Names for what parts share. They hold no number that an edit elsewhere would shift.

use hone_ir::{ConstKind, GlobalId, Linkage, Map, Module, Symbol};
use xxhash_rust::xxh64::{Xxh64, xxh64};

use crate::globals::stem;

/// The new name of each of the `shared` locals, and the anchor of each part.
pub(super) fn choose(
    module: &Module,
    tag: &str,
    shared: &[GlobalId],
    parts: &[Vec<GlobalId>],
) -> (Map<GlobalId, Symbol>, Vec<Symbol>) {
    let mut namer = Namer { module, seed: xxh64(tag.as_bytes(), 0), repeats: Map::default() };
    let promoted = shared.iter().map(|&id| (id, namer.name(readable_stem(module, id), fingerprint(module, id))));
    let promoted = promoted.collect();
    let anchors = parts.iter().map(|members| namer.name(b"hone.part", xxh64(stem(module.name(members[0])), 0)));
    (promoted, anchors.collect())
}

struct Namer<'a> {
    module: &'a Module,
    seed: u64,
    repeats: Map<(&'a [u8], u64), u64>,
}

impl<'a> Namer<'a> {
    /// Demanglers and debuggers know the suffix from ThinLTO.
    fn name(&mut self, stem: &'a [u8], fingerprint: u64) -> Symbol {
        let repeats = self.repeats.entry((stem, fingerprint)).or_default();
        loop {
            *repeats += 1;
            let number = xxh64(&[fingerprint, *repeats].map(u64::to_le_bytes).concat(), self.seed);
            let name = self.module.ctx().symbol([stem, format!(".llvm.{number}").as_bytes()].concat());
            if self.module.lookup(name).is_none() {
                return name;
            }
        }
    }
}

/// Nobody sees the name of a private symbol, and front ends put hashes of whole modules into those.
fn readable_stem(module: &Module, id: GlobalId) -> &[u8] {
    let name = module.name(id);
    // An assembler takes `.L` for a temporary label, and `@` for a version.
    let is_special = name.starts_with(b".L") || name.starts_with(b"\x01.L") || name.contains(&b'@');
    if module[id].linkage == Linkage::Private || name.is_empty() || is_special { b"anon" } else { stem(name) }
}

/// Tells apart most globals that have the same stem. Those that it does not are counted.
fn fingerprint(module: &Module, id: GlobalId) -> u64 {
    let mut hasher = Xxh64::new(0);
    let is_numbered = readable_stem(module, id) != module.name(id);
    if is_numbered && let Some(initializer) = module[id].as_variable().and_then(|it| it.initializer) {
        module.ctx().any_part(initializer, |kind| {
            match kind {
                ConstKind::Bytes(bytes) => hasher.update(bytes),
                ConstKind::Int(value) => hasher.update(&value.words()[0].to_le_bytes()),
                ConstKind::Float(value) => hasher.update(&value.bits().to_le_bytes()),
                ConstKind::Global(other) => hasher.update(readable_stem(module, *other)),
                _ => hasher.update(&[0]),
            }
            false
        });
    }
    hasher.digest()
}
