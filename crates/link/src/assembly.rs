//! Guesses what assembly does to symbols. Every guess errs on the side of keeping things together.

use hone_ir::{GlobalId, Module, parallel};

use crate::globals::is_emitted;
use crate::needs::Needs;

/// Directives that only put bytes where they stand.
const PLAIN_DIRECTIVES: [&[u8]; 8] =
    [b".align", b".balign", b".p2align", b".byte", b".word", b".long", b".quad", b".inst"];

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$".contains(&byte) || !byte.is_ascii()
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}

/// The globals whose symbols may stand in a text.
pub(crate) fn globals_named(module: &Module, text: &[u8]) -> Vec<GlobalId> {
    // Inline assembly doubles each `$`.
    let mut unescaped = text.to_vec();
    unescaped.dedup_by(|a, b| *a == b'$' && *b == b'$');
    let mut found = Vec::new();
    for text in [text, &unescaped] {
        let quoted = text.split(|&byte| byte == b'"');
        for word in words(text).chain(quoted) {
            let symbol = word.strip_prefix(b"$").unwrap_or(word);
            let private = symbol.strip_prefix(b".L").unwrap_or(symbol);
            let verbatim = [b"\x01", symbol].concat();
            let names = [word, symbol, private, &verbatim];
            found.extend(names.into_iter().filter_map(|name| module.lookup(module.ctx().symbol(name))));
        }
    }
    found
}

/// Whether a text may define a label, a constant or a macro, or switch the assembler to another mode.
pub(crate) fn has_state(text: &[u8]) -> bool {
    let is_directive = |word: &[u8]| word.starts_with(b".") && !PLAIN_DIRECTIVES.contains(&word);
    let ends_in_label = |piece: &[u8]| {
        let Some(before) = piece.strip_suffix(b":") else { return false };
        let mut last = before.trim_ascii_end().rsplit(|&byte| !is_in_word(byte) && byte != b'%');
        // Neither a numeric label, nor `${0:k}`, nor `%fs:`.
        !last.next().and_then(<[u8]>::first).is_some_and(|&first| first.is_ascii_digit() || first == b'%')
    };
    text.contains(&b'=') || words(text).any(is_directive) || text.split_inclusive(|&it| it == b':').any(ends_in_label)
}

/// Whether the back end may read other files than the module, for `.incbin` or `.include`.
pub fn includes_files(module: &Module) -> bool {
    let is_directive = |word: &[u8]| [".incbin", ".include"].iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()));
    let functions: Vec<GlobalId> = module.definitions().collect();
    let inline = parallel::map(&functions, |&id| Needs::of(module, id).assembly);
    let mut texts = inline.iter().flatten().map(|&text| &module.ctx()[text]).chain([&module.assembly[..]]);
    texts.any(|text| words(text).any(is_directive))
}

/// Whether module assembly bears even on code that names nothing in it: it sets the width of the instructions, or
/// picks the version of a library function, which the back end may call by itself.
pub(crate) fn governs_all_code(module: &Module) -> bool {
    let is_defined = |name: &[u8]| module.lookup(module.ctx().symbol(name)).is_some_and(|id| is_emitted(&module[id]));
    let words: Vec<&[u8]> = words(&module.assembly).collect();
    words.iter().any(|word| word.starts_with(b".code16"))
        || words.windows(2).any(|pair| pair[0] == b".symver" && !is_defined(pair[1]))
}
