//! The type table. A type may name a later one, so all are read before any is built.

use hone_ir::{ApInt, Context, FloatFormat, Lanes, MAX_NESTING, Set, Symbol, TargetType, Type};

use super::stream::{Block, Fields, OrMalformed, Read, malformed};
use crate::codes::types::*;

struct Entry {
    code: u32,
    fields: Vec<u64>,
    name: Symbol,
}

struct Table<'a> {
    ctx: &'a Context,
    entries: &'a [Entry],
    built: Vec<Option<Type>>,
}

pub fn read(ctx: &Context, block: Block<'_>) -> Read<Vec<Type>> {
    let (mut entries, mut name, mut struct_names) = (Vec::new(), Symbol::EMPTY, Set::default());
    block.for_each(|code, fields| {
        match code {
            NUMENTRY => {}
            STRUCT_NAME => name = ctx.symbol(fields.bytes()),
            STRUCT_NAMED | OPAQUE if !name.is_empty() && !struct_names.insert(name) => {
                return malformed("two structs have one name");
            }
            _ => entries.push(Entry { code, fields: fields.rest.to_vec(), name: std::mem::take(&mut name) }),
        }
        Ok(())
    })?;
    let mut table = Table { ctx, entries: &entries, built: vec![None; entries.len()] };
    (0..entries.len() as u64).map(|id| table.get(id, 0)).collect()
}

pub fn address_space(field: u64) -> Read<u32> {
    u32::try_from(field)
        .ok()
        .filter(|&space| space <= Type::MAX_ADDRESS_SPACE)
        .or_malformed("an address space is too large")
}

impl Table<'_> {
    fn get(&mut self, id: u64, depth: u32) -> Read<Type> {
        let entry = self.entries.get(id as usize).or_malformed("unknown type")?;
        if let Some(ty) = self.built[id as usize] {
            return Ok(ty);
        }
        if depth > MAX_NESTING {
            return malformed(format!("a type is recursive, or nests more than {MAX_NESTING} levels deep"));
        }
        let ty = self.build(entry, depth + 1)?;
        self.built[id as usize] = Some(self.ctx.check_type(ty).or_else(malformed)?);
        Ok(ty)
    }

    fn list(&mut self, ids: &[u64], depth: u32) -> Read<Vec<Type>> {
        ids.iter().map(|&id| self.get(id, depth)).collect()
    }

    fn build(&mut self, entry: &Entry, depth: u32) -> Read<Type> {
        let (ctx, mut fields) = (self.ctx, Fields { rest: &entry.fields, blob: &[] });
        Ok(match entry.code {
            VOID => Type::VOID,
            LABEL => Type::LABEL,
            METADATA => Type::METADATA,
            TOKEN => Type::TOKEN,
            X86_AMX => Type::X86_AMX,
            X86_MMX => ctx.vector_type(Type::I64, Lanes::fixed(1)),
            HALF => Type::HALF,
            BFLOAT => Type::float(FloatFormat::BFloat),
            FLOAT => Type::FLOAT,
            DOUBLE => Type::DOUBLE,
            X86_FP80 => Type::float(FloatFormat::X86Fp80),
            FP128 => Type::float(FloatFormat::Fp128),
            PPC_FP128 => Type::float(FloatFormat::PpcFp128),
            INTEGER => match fields.next()? {
                width if (1..=ApInt::MAX_WIDTH.into()).contains(&width) => Type::int(width as u32),
                _ => return malformed("an integer type has a wrong width"),
            },
            POINTER => Type::pointer(fields.next().and_then(|_pointee| address_space(fields.or_zero()))?),
            OPAQUE_POINTER => Type::pointer(address_space(fields.next()?)?),
            ARRAY => {
                let len = fields.next()?;
                ctx.array_type(self.get(fields.next()?, depth)?, len)
            }
            VECTOR => {
                let min = u32::try_from(fields.next()?).ok().or_malformed("a vector is too long")?;
                ctx.vector_type(self.get(fields.next()?, depth)?, Lanes { min, scalable: fields.or_zero() != 0 })
            }
            FUNCTION => {
                let (variadic, result) = (fields.next()? != 0, self.get(fields.next()?, depth)?);
                ctx.function_type(result, &self.list(fields.rest, depth)?, variadic)
            }
            STRUCT_ANON | STRUCT_NAMED => {
                let (packed, members) = (fields.next()? != 0, self.list(fields.rest, depth)?);
                if entry.code == STRUCT_ANON {
                    ctx.struct_type(&members, packed)
                } else {
                    ctx.identified_struct(entry.name, Some(&members), packed)
                }
            }
            OPAQUE => ctx.identified_struct(entry.name, None, false),
            TARGET_TYPE => {
                let types =
                    fields.next().and_then(|count| fields.take(count)).and_then(|ids| self.list(ids, depth))?.into();
                ctx.target_type(TargetType {
                    name: entry.name,
                    types,
                    ints: fields.rest.iter().map(|&int| int as u32).collect(),
                })
            }
            code => return malformed(format!("unknown type record {code}")),
        })
    }
}
