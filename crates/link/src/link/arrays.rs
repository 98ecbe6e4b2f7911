//! Joins the appending arrays of one name.

use hone_ir::{Const, Global};

use super::symbols::Symbols;
use super::{Inputs, Source};
use crate::globals::{CONSTRUCTOR_KEY, elements, is_emitted, with_elements};

/// A constructor or destructor with a key runs only if its own module's key is the one that is linked.
pub(super) fn kept_elements(inputs: &Inputs<'_>, symbols: &Symbols, array: Source) -> impl Iterator<Item = Const> {
    let module = inputs.modules[array.input];
    let has_keys = matches!(module.name(array.id), b"llvm.global_ctors" | b"llvm.global_dtors");
    let ctx = module.ctx();
    let is_linked = |key: Source| {
        is_emitted(&inputs[key]) && symbols.winner(key) == key && !symbols.comdats.is_discarded(inputs, key)
    };
    elements(ctx, &inputs[array]).into_iter().filter(move |&entry| {
        let key = || ctx.as_global(ctx.member(entry, CONSTRUCTOR_KEY)?);
        !has_keys || key().is_none_or(|id| is_linked(Source { id, ..array }))
    })
}

/// Each piece is a copy of one input's array.
pub(super) fn join(inputs: &Inputs<'_>, pieces: &[(Source, Global)]) -> Result<Global, String> {
    let ctx = inputs.modules[0].ctx();
    let (first, model) = &pieces[0];
    let element_type = |array: &Global| ctx.member_type(array.value_type, 0).expect("it is an array");
    let traits = |array: &Global| {
        let is_constant = array.as_variable().is_some_and(|variable| variable.constant);
        (element_type(array), is_constant, array.section, array.address_space)
    };
    if let Some((other, _)) = pieces.iter().find(|piece| traits(&piece.1) != traits(model)) {
        let problem = "has different types, sections or constness in";
        return Err(inputs.conflict("symbol", model.name(), problem, [first.input, other.input]));
    }
    let members: Vec<Const> = pieces.iter().flat_map(|piece| elements(ctx, &piece.1)).collect();
    let mut joined = with_elements(ctx, model, element_type(model), &members);
    joined.align = pieces.iter().filter_map(|piece| piece.1.align).max();
    Ok(joined)
}
