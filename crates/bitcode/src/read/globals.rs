//! The records of variables, functions, aliases and ifuncs.

use hone_ir::{
    Align, AttrList, CallingConv, CodeModel, ComdatId, Const, Context, DllStorage, FunctionHeader, Global, GlobalKind,
    Sanitizers, Symbol, ThreadLocal, Type, UnnamedAddr, Variable, Visibility,
};

use super::Tables;
use super::stream::{Fields, OrMalformed, Read, malformed};
use super::types::address_space;
use crate::codes::module::*;
use crate::encodings::{LINKAGES, VARIABLE_EXPLICIT_TYPE};

/// The tables that only these records refer to.
#[derive(Default)]
pub struct Names<'a> {
    pub strings: &'a [u8],
    pub sections: Vec<Symbol>,
    pub collectors: Vec<Symbol>,
    pub comdats: Vec<ComdatId>,
}

impl Names<'_> {
    /// A name by its offset and length in the string table.
    pub fn string(&self, ctx: &Context, fields: &mut Fields<'_>) -> Read<Symbol> {
        let (offset, len) = (fields.or_zero() as usize, fields.or_zero() as usize);
        let name = self.strings.get(offset..).and_then(|rest| rest.get(..len));
        Ok(ctx.symbol(name.or_malformed("a name is outside the string table")?))
    }
}

/// The numbers plus one of a global's constants, in the order of [`Global::constants`].
pub type Operands = [u64; 3];

pub fn align(field: u64) -> Read<Option<Align>> {
    match field {
        0 => Ok(None),
        1..=33 => Ok(Some(Align::from_log2(field as u32 - 1))),
        _ => malformed("an alignment is too large"),
    }
}

/// An enumeration whose first value is the default.
fn setting<T: Copy>(fields: &mut Fields<'_>, table: &[T]) -> Read<T> {
    if fields.is_empty() { Ok(table[0]) } else { fields.choice(table, "setting of a global") }
}

pub fn read(
    ctx: &Context,
    tables: &Tables,
    names: &Names<'_>,
    code: u32,
    mut record: Fields<'_>,
) -> Read<(Global, Operands)> {
    let fields = &mut record;
    let (name, ty) = (names.string(ctx, fields)?, fields.choice(&tables.types, "type")?);
    if ctx[name].contains(&0) || ty == Type::VOID {
        return malformed("a global has an invalid name or type");
    }
    // What the first two mean depends on the kind of global.
    let (second, third, linkage) = (fields.next()?, fields.next()?, fields.next()?);
    // The constants are read later, and `complete` fills them in.
    let mut global = Global::new(name, ty, GlobalKind::Alias(Const::FALSE));
    let mut operands: Operands = [0; 3];
    global.linkage = LINKAGES.iter().find(|entry| entry.0 == linkage).or_malformed("unknown linkage")?.1;
    let attrs = |fields: &mut Fields<'_>| {
        fields.optional_choice(&tables.attributes, "attribute list").map(Option::<AttrList>::unwrap_or_default)
    };
    let placement = |global: &mut Global, fields: &mut Fields<'_>| -> Read<()> {
        global.align = align(fields.next()?)?;
        global.section = fields.optional_choice(&names.sections, "section")?.unwrap_or_default();
        global.visibility = setting(fields, Visibility::ALL)?;
        Ok(())
    };
    match code {
        GLOBALVAR if second & VARIABLE_EXPLICIT_TYPE != 0 => {
            let mut variable = Variable { constant: second & 1 != 0, ..Variable::default() };
            (global.address_space, operands[0]) = (address_space(second >> 2)?, third);
            placement(&mut global, fields)?;
            global.thread_local = setting(fields, ThreadLocal::ALL)?;
            global.unnamed_addr = setting(fields, UnnamedAddr::ALL)?;
            variable.externally_initialized = fields.or_zero() != 0;
            global.dll_storage = setting(fields, DllStorage::ALL)?;
            global.comdat = fields.optional_choice(&names.comdats, "comdat")?;
            variable.attrs = ctx[attrs(fields)?].function;
            global.dso_local = fields.or_zero() != 0;
            global.partition = names.string(ctx, fields)?;
            variable.sanitizers = Sanitizers::from_bits_truncate(fields.or_zero() as u8);
            variable.code_model = fields.optional_choice(CodeModel::ALL, "code model")?;
            global.kind = GlobalKind::Variable(variable);
        }
        FUNCTION if ty.is_function() && second <= CallingConv::MAX.into() => {
            let conv = CallingConv(second as u16);
            let has_body = third == 0;
            let attrs = hone_upgrade::without_misfit_attrs(ctx, attrs(fields)?, ty);
            placement(&mut global, fields)?;
            let gc = fields.optional_choice(&names.collectors, "garbage collector")?;
            global.unnamed_addr = setting(fields, UnnamedAddr::ALL)?;
            operands[1] = fields.or_zero();
            global.dll_storage = setting(fields, DllStorage::ALL)?;
            global.comdat = fields.optional_choice(&names.comdats, "comdat")?;
            (operands[0], operands[2]) = (fields.or_zero(), fields.or_zero());
            global.dso_local = fields.or_zero() != 0;
            global.address_space = address_space(fields.or_zero())?;
            global.partition = names.string(ctx, fields)?;
            global.kind =
                GlobalKind::Function(FunctionHeader { attrs, conv, has_body, gc, ..FunctionHeader::default() });
        }
        ALIAS | IFUNC => {
            (global.address_space, operands[0]) = (address_space(second)?, third.saturating_add(1));
            global.visibility = setting(fields, Visibility::ALL)?;
            if code == ALIAS {
                global.dll_storage = setting(fields, DllStorage::ALL)?;
                global.thread_local = setting(fields, ThreadLocal::ALL)?;
                global.unnamed_addr = setting(fields, UnnamedAddr::ALL)?;
            } else {
                global.kind = GlobalKind::IFunc(Const::FALSE);
            }
            global.dso_local = fields.or_zero() != 0;
            global.partition = names.string(ctx, fields)?;
        }
        _ => return malformed("a global's record is malformed, or from before LLVM 14"),
    }
    if global.linkage.is_local() {
        (global.visibility, global.dll_storage) = (Visibility::Default, DllStorage::Default);
    }
    global.dso_local |= global.is_implicitly_dso_local();
    Ok((global, operands))
}

/// Gives a global its constants, once those are read.
pub fn complete(global: &mut Global, operands: Operands, values: &[Const]) -> Read<()> {
    let mut fields = Fields { rest: &operands, blob: &[] };
    let mut next = || fields.optional_choice(values, "constant");
    match &mut global.kind {
        GlobalKind::Variable(variable) => variable.initializer = next()?,
        GlobalKind::Function(header) => {
            (header.prefix, header.prologue, header.personality) = (next()?, next()?, next()?)
        }
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => *target = next()?.unwrap_or(*target),
    }
    Ok(())
}
