//! The records of the module block: settings, comdats and the headers of globals.

use hone_ir::{Const, Global, GlobalKind, Symbol};

use super::Writer;
use super::index::{Listing, variable_attrs};
use super::stream::Stream;
use crate::codes::module::*;
use crate::encodings::{LINKAGES, VARIABLE_EXPLICIT_TYPE, encode_align};

impl Writer<'_> {
    /// Writes the records and returns the string table.
    pub fn globals(&self, stream: &mut Stream) -> Vec<u8> {
        let (ctx, module) = (self.ctx, self.module);
        let mut strings = Vec::new();
        // Adds to the string table, and gives the offset and the length.
        let mut string = |text: Symbol| {
            let offset = if text.is_empty() { 0 } else { strings.len() };
            strings.extend_from_slice(&ctx[text]);
            [offset as u64, ctx[text].len() as u64]
        };
        let settings =
            [(TRIPLE, &ctx[module.triple]), (DATALAYOUT, module.layout().text().as_bytes()), (ASM, &module.assembly)];
        for (code, text) in settings.into_iter().filter(|setting| !setting.1.is_empty()) {
            stream.text_record(code, &[], text);
        }
        stream.text_record(SOURCE_FILENAME, &[], &module.source_filename);
        let (mut sections, mut collectors, mut comdats) = (Listing::default(), Listing::default(), Listing::default());
        self.formats.module.define(stream);
        for global in self.index.globals.iter().map(|&id| &module[id]) {
            // The number of a name plus one, or zero for none. Its record comes just before its first use.
            let mut listed = |listing: &mut Listing<Symbol>, code: u32, name: Option<Symbol>| {
                name.map_or(0, |name| {
                    if listing.add(name) {
                        stream.text_record(code, &[], &ctx[name]);
                    }
                    listing.id(name) + 1
                })
            };
            let section = listed(&mut sections, SECTIONNAME, Some(global.section).filter(|name| !name.is_empty()));
            let collector = listed(&mut collectors, GCNAME, global.as_function().and_then(|header| header.gc));
            let name = string(global.name());
            let comdat = global.comdat.map_or(0, |id| {
                if comdats.add(id) {
                    let comdat = module.comdat(id);
                    let [offset, len] = if comdat.name == global.name() { name } else { string(comdat.name) };
                    stream.record(COMDAT, &[offset, len, comdat.kind as u64 + 1]);
                }
                comdats.id(id) + 1
            });
            let (code, fields) = self.global(global, [section, collector, comdat], string(global.partition));
            self.formats.module.write(stream, code, &[&name[..], &[self.ty(global.value_type)], &fields].concat());
        }
        strings
    }

    fn global(
        &self,
        global: &Global,
        [section, collector, comdat]: [u64; 3],
        [partition, partition_len]: [u64; 2],
    ) -> (u32, Vec<u64>) {
        let optional = |constant: Option<Const>| constant.map_or(0, |constant| self.module_value(constant) + 1);
        let linkage = LINKAGES.iter().find(|entry| entry.1 == global.linkage).map_or(0, |entry| entry.0);
        let address_space = u64::from(global.address_space);
        let align = encode_align(global.align);
        let local = u64::from(global.dso_local);
        let visibility = global.visibility as u64;
        let dll = global.dll_storage as u64;
        let tls = global.thread_local as u64;
        let unnamed = global.unnamed_addr as u64;
        match &global.kind {
            GlobalKind::Variable(variable) => {
                let shape = address_space << 2 | VARIABLE_EXPLICIT_TYPE | u64::from(variable.constant);
                let attrs = self.attrs(variable_attrs(self.ctx, variable.attrs));
                let head = [shape, optional(variable.initializer), linkage, align, section, visibility, tls, unnamed];
                let tail =
                    [variable.externally_initialized.into(), dll, comdat, attrs, local, partition, partition_len];
                let last = [variable.sanitizers.bits().into(), variable.code_model.map_or(0, |model| model as u64 + 1)];
                (GLOBALVAR, [&head[..], &tail, &last].concat())
            }
            GlobalKind::Function(header) => {
                let head = [
                    header.conv.0.into(),
                    (!header.has_body).into(),
                    linkage,
                    self.attrs(header.attrs),
                    align,
                    section,
                    visibility,
                ];
                let middle = [
                    collector,
                    unnamed,
                    optional(header.prologue),
                    dll,
                    comdat,
                    optional(header.prefix),
                    optional(header.personality),
                ];
                (FUNCTION, [&head[..], &middle, &[local, address_space, partition, partition_len]].concat())
            }
            &GlobalKind::Alias(target) => (
                ALIAS,
                vec![
                    address_space,
                    self.module_value(target),
                    linkage,
                    visibility,
                    dll,
                    tls,
                    unnamed,
                    local,
                    partition,
                    partition_len,
                ],
            ),
            &GlobalKind::IFunc(resolver) => (
                IFUNC,
                vec![address_space, self.module_value(resolver), linkage, visibility, local, partition, partition_len],
            ),
        }
    }
}
