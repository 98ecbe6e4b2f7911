//! `inferattrs`: gives declarations of C library functions the attributes that the standard implies.
//!
//! ```llvm
//! declare i64 @strlen(ptr)    =>    declare i64 @strlen(ptr readonly captures(none)) nounwind memory(argmem: read) ..
//! ```
//!
//! Only a declaration that some call reaches as a library function, by its name and its type, gets them.

use hone_analysis::Memory;
use hone_ir::{Attr, AttrKind, MemoryEffects, MemoryLocation, ModRef, Module};

use crate::references;

/// What a function touches besides the memory of its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Nothing,
    /// The allocator's own state.
    Heap,
    /// It reads the locale, and may set `errno`.
    Locale,
    Anything,
}

/// Names, reach, and a letter for each leading parameter: `r`ead, `w`ritten or `m`odified without being kept; in
/// capitals if the result points into it; `-` for no claim.
const FUNCTIONS: &[(&str, Reach, &str)] = &[
    ("strlen strnlen wcslen", Reach::Nothing, "r"),
    ("strcmp strncmp memcmp bcmp strspn strcspn", Reach::Nothing, "rr"),
    ("strchr strrchr memchr memrchr", Reach::Nothing, "R"),
    ("strstr strpbrk", Reach::Nothing, "Rr"),
    ("strcpy stpcpy strncpy stpncpy memcpy memmove mempcpy", Reach::Nothing, "Wr"),
    ("strcat strncat", Reach::Nothing, "Mr"),
    ("memset", Reach::Nothing, "W"),
    ("abs labs llabs ffs ffsl ffsll isdigit isascii toascii", Reach::Nothing, ""),
    ("malloc calloc aligned_alloc", Reach::Heap, ""),
    ("free realloc", Reach::Heap, "m"),
    ("strdup strndup", Reach::Heap, "r"),
    ("atoi atol atoll", Reach::Locale, "r"),
    ("printf puts", Reach::Anything, "r"),
    ("fputs", Reach::Anything, "rm"),
    ("fprintf", Reach::Anything, "mr"),
    ("fwrite", Reach::Anything, "r--m"),
    ("fputc", Reach::Anything, "-m"),
    ("sprintf", Reach::Anything, "wr"),
    ("snprintf", Reach::Anything, "w-r"),
];

pub(crate) fn annotate(module: &mut Module) {
    let (ctx, mut rows, mut is_seen) = (module.ctx().clone(), Vec::new(), hone_ir::SideTable::<_, bool>::default());
    for (caller, references) in references::in_bodies(module) {
        let memory = Memory::new(module, &module[caller], module.body(caller).expect("it is a definition"));
        for call in references.iter().filter(|it| it.is_call(module) && module[it.global].is_declaration()) {
            if !std::mem::replace(&mut is_seen[call.global], true)
                && let Some(name) = memory.library_call(call.inst)
                && let Some(row) = FUNCTIONS.iter().find(|row| row.0.split(' ').any(|it| it == name))
            {
                rows.push((call.global, name, row));
            }
        }
    }
    for (id, name, &(_, reach, letters)) in rows {
        let header = module[id].as_function_mut().expect("it is called");
        header.attrs = ctx.update_attrs(header.attrs, |attrs| {
            let mut through_arguments = ModRef::empty();
            for (index, letter) in letters.bytes().enumerate().filter(|it| it.1 != b'-') {
                let (access, kind) = match letter.to_ascii_lowercase() {
                    b'r' => (ModRef::READ, Some(AttrKind::ReadOnly)),
                    b'w' => (ModRef::WRITE, Some(AttrKind::WriteOnly)),
                    _ => (ModRef::all(), None),
                };
                through_arguments |= access;
                let old = &ctx[attrs.param(index)];
                let is_stated = [AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::WriteOnly, AttrKind::Writable]
                    .iter()
                    .any(|&it| old.has(it));
                let limit = kind.filter(|_| !is_stated).map(Attr::Flag);
                let captures = letter.is_ascii_lowercase().then_some(Attr::NO_CAPTURE);
                *attrs.param_mut(index) = ctx.attr_set(old.iter().cloned().chain(limit).chain(captures));
            }
            let own = |location| MemoryEffects::only(location, ModRef::all());
            let effects = MemoryEffects::only(MemoryLocation::Arguments, through_arguments)
                | match reach {
                    Reach::Nothing => MemoryEffects::NONE,
                    Reach::Heap => own(MemoryLocation::Inaccessible) | own(MemoryLocation::Errno),
                    Reach::Locale => MemoryEffects::READ_ONLY | own(MemoryLocation::Errno),
                    Reach::Anything => MemoryEffects::UNKNOWN,
                };
            let (old, frees) = (&ctx[attrs.function], matches!(name, "free" | "realloc"));
            let flags = [
                (AttrKind::NoUnwind, true),
                (AttrKind::NoFree, !frees),
                (AttrKind::WillReturn, reach != Reach::Anything),
            ];
            let memory = (reach != Reach::Anything).then(|| Attr::memory(effects & old.memory()));
            let flags = flags.into_iter().filter(|&(_, holds)| holds).map(|(kind, _)| Attr::Flag(kind));
            attrs.function = ctx.attr_set(old.iter().cloned().chain(flags).chain(memory));
            if reach == Reach::Heap && name != "free" {
                attrs.result = ctx.with_attr(attrs.result, Attr::Flag(AttrKind::NoAlias));
            }
        });
    }
}
