//! Attribute groups, and the lists that combine them.

use hone_ir::{
    ApInt, Attr, AttrKind, AttrList, AttrListData, AttrSet, AttrShape, Context, Map, MemoryEffects, MemoryLocation,
    Symbol, Type,
};
use hone_upgrade::{legacy_memory_attr, limit_memory};

use super::stream::{Block, Fields, OrMalformed, Read, malformed};
use crate::encodings::{MEMORY_VERSION_SHIFT, decode_signed, decode_wide, form};

const FUNCTION_SLOT: u64 = u32::MAX as u64;
/// Far more parameters than any function has, and few enough that a short record cannot ask for much memory.
const MAX_SLOT: u64 = 1 << 16;

/// The slot and attributes of each group, by number.
pub type Groups = Map<u64, (u64, AttrSet)>;

pub fn groups(ctx: &Context, types: &[Type], block: Block<'_>) -> Read<Groups> {
    let mut groups = Groups::default();
    block.for_each(|_, mut fields| {
        let (number, slot) = (fields.next()?, fields.next()?);
        let mut attrs = Vec::new();
        while !fields.is_empty() {
            attribute(ctx, types, &mut fields, slot == FUNCTION_SLOT, &mut attrs)?;
        }
        groups.insert(number, (slot, ctx.attr_set(attrs)));
        Ok(())
    })?;
    Ok(groups)
}

pub fn lists(ctx: &Context, groups: &Groups, block: Block<'_>) -> Read<Vec<AttrList>> {
    let mut lists = Vec::new();
    block.for_each(|_, fields| {
        let mut list = AttrListData::default();
        for number in fields.rest {
            let &(slot, set) = groups.get(number).or_malformed("unknown attribute group")?;
            match slot {
                FUNCTION_SLOT => list.function = set,
                0 => list.result = set,
                1..MAX_SLOT => *list.param_mut(slot as usize - 1) = set,
                _ => return malformed("an attribute is on a parameter that cannot exist"),
            }
        }
        lists.push(ctx.attr_list(list));
        Ok(())
    })?;
    Ok(lists)
}

fn string(ctx: &Context, fields: &mut Fields<'_>) -> Read<Symbol> {
    let len = fields.rest.iter().take_while(|&&field| field != 0).count();
    let text = fields.take(len as u64 + 1)?;
    Ok(ctx.symbol(Fields { rest: &text[..len], blob: &[] }.bytes()))
}

pub fn range(fields: &mut Fields<'_>, width: u64) -> Read<(ApInt, ApInt)> {
    let lens = if width > 64 { fields.next().map(|lens| [lens & 0xffff_ffff, lens >> 32])? } else { [1, 1] };
    let mut bound = |len| decode_wide(width, fields.take(len)?).or_malformed("a range has a wrong width");
    Ok((bound(lens[0])?, bound(lens[1])?))
}

fn attribute(
    ctx: &Context,
    types: &[Type],
    fields: &mut Fields<'_>,
    on_function: bool,
    attrs: &mut Vec<Attr>,
) -> Read<()> {
    let form = fields.next()?;
    if let form::KEY | form::KEY_AND_VALUE = form {
        let key = string(ctx, fields)?;
        let value = if form == form::KEY_AND_VALUE { string(ctx, fields)? } else { Symbol::EMPTY };
        attrs.push(Attr::String(key, value));
        return Ok(());
    }
    let code = fields.next()?;
    let keyword = match code {
        // LLVM 22 has no such attributes.
        11 => "nocapture",
        45 => "argmemonly",
        49 => "inaccessiblememonly",
        50 => "inaccessiblemem_or_argmemonly",
        _ => AttrKind::from_code(code).map_or("", AttrKind::name),
    };
    if let Some(limit) = legacy_memory_attr(keyword.as_bytes()).filter(|_| on_function) {
        limit_memory(attrs, limit);
        return Ok(());
    }
    attrs.push(match (form, AttrKind::from_code(code).map(|kind| (kind, kind.shape()))) {
        (form::FLAG, None) if keyword == "nocapture" => Attr::NO_CAPTURE,
        // Before it had kinds, it asked for asynchronous tables.
        (form::FLAG, Some((AttrKind::UwTable, _))) => Attr::Int(AttrKind::UwTable, 2),
        (form::FLAG, Some((kind, AttrShape::Flag))) => Attr::Flag(kind),
        (form::INT, Some((AttrKind::Memory, _))) => Attr::memory(memory_effects(fields.next()?)),
        (form::INT, Some((kind, AttrShape::Int))) => Attr::Int(kind, fields.next()?),
        (form::TYPE, Some((kind, AttrShape::Type))) => Attr::Type(kind, fields.choice(types, "type")?),
        (form::RANGE, Some((_, AttrShape::Range))) => {
            let width = fields.next()?;
            Attr::Range(Box::new(range(fields, width)?))
        }
        (form::RANGES, Some((_, AttrShape::Ranges))) => {
            let (count, _width) = (fields.next()?, fields.next()?);
            let pairs = fields.take(count.saturating_mul(2))?.chunks(2);
            Attr::Initializes(pairs.map(|pair| (decode_signed(pair[0]), decode_signed(pair[1]))).collect())
        }
        _ => return malformed(format!("unknown attribute {code} in form {form}")),
    });
    Ok(())
}

fn memory_effects(field: u64) -> MemoryEffects {
    let effects = MemoryEffects::from_bits(field);
    if field >> MEMORY_VERSION_SHIFT != 0 {
        return effects;
    }
    // Before LLVM 21 the third location stood for all other memory.
    let kept = [MemoryLocation::Arguments, MemoryLocation::Inaccessible];
    kept.into_iter().fold(MemoryEffects::everywhere(effects.at(MemoryLocation::Errno)), |all, place| {
        all.with(place, effects.at(place))
    })
}
