//! Edits the undefined symbols of an ELF object, which decide what a linker extracts from archives.

use std::collections::HashSet;

use anyhow::Result;
use object::elf::{FileHeader32, FileHeader64, SHT_SYMTAB, STB_GLOBAL, STB_WEAK};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{Endian, Endianness, FileKind, SectionIndex};

/// Makes the references to `weakened` weak, and adds strong ones to `added`. No relocation uses those, so unlike
/// `--undefined` they keep nothing from being collected as garbage.
pub fn edit(object: &[u8], weakened: &HashSet<Vec<u8>>, added: &[&[u8]]) -> Result<Vec<u8>> {
    match FileKind::parse(object)? {
        FileKind::Elf32 => edit_as::<FileHeader32<Endianness>>(object, weakened, added),
        _ => edit_as::<FileHeader64<Endianness>>(object, weakened, added),
    }
}

fn edit_as<Elf: FileHeader>(object: &[u8], weakened: &HashSet<Vec<u8>>, added: &[&[u8]]) -> Result<Vec<u8>> {
    let header = Elf::parse(object)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, object)?;
    let table = sections.symbols(endian, object, SHT_SYMTAB)?;
    let contents = |index: SectionIndex| sections.section(index)?.data(endian, object).map(<[u8]>::to_vec);
    let (mut symbols, mut names) = (contents(table.section())?, contents(table.string_section())?);
    // Where `st_info` is in a symbol, and `sh_offset` in the header of a section. `sh_size` follows that.
    let (st_info, sh_offset) = if header.is_type_64() { (4, 24) } else { (12, 16) };

    for (symbol, bytes) in table.iter().zip(symbols.chunks_mut(size_of::<Elf::Sym>())).skip(1) {
        if symbol.is_undefined(endian) && weakened.contains(symbol.name(endian, table.strings())?) {
            bytes[st_info] = STB_WEAK << 4 | symbol.st_type();
        }
    }
    for name in added {
        let mut symbol = vec![0; size_of::<Elf::Sym>()];
        symbol[..4].copy_from_slice(&endian.write_u32(names.len().try_into()?));
        symbol[st_info] = STB_GLOBAL << 4;
        symbols.extend(symbol);
        names.extend(name.iter().chain(b"\0"));
    }
    let mut replaced = vec![(table.section(), symbols), (table.string_section(), names)];
    // An object with very many sections has a further word for each symbol.
    if table.shndx_section().0 != 0 {
        replaced.push((table.shndx_section(), [contents(table.shndx_section())?, vec![0; 4 * added.len()]].concat()));
    }

    let mut edited = object.to_vec();
    let headers = usize::try_from(header.e_shoff(endian).into())?;
    for (index, bytes) in replaced {
        edited.resize(edited.len().next_multiple_of(8), 0);
        let word = |value: usize| match header.is_type_64() {
            true => Ok(endian.write_u64(value as u64).to_vec()),
            false => u32::try_from(value).map(|value| endian.write_u32(value).to_vec()),
        };
        let fields = [word(edited.len())?, word(bytes.len())?].concat();
        let start = headers + index.0 * size_of::<Elf::SectionHeader>() + sh_offset;
        edited[start..start + fields.len()].copy_from_slice(&fields);
        edited.extend(bytes);
    }
    Ok(edited)
}
