//! Writes a module: first everything gets its number, then the tables and function blocks are written in parallel.

mod abbreviations;
mod body;
mod constants;
mod globals;
mod index;
mod instructions;
mod metadata;
mod stream;
mod tables;

use hone_ir::{ApInt, Body, Context, GlobalId, Module, parallel};

use self::abbreviations::Formats;
use self::body::BodyWriter;
use self::index::Index;
use self::stream::Stream;
use crate::codes::{self, MAGIC, WRAPPER_MAGIC, block, other};
use crate::encodings::{encode_signed, encode_wide};

const PRODUCER: &str = concat!("hone", env!("CARGO_PKG_VERSION"), " (LLVM 22)");

/// About how many instructions one parallel task writes.
const TASK_INSTRUCTIONS: usize = 4000;

struct Writer<'a> {
    ctx: &'a Context,
    module: &'a Module,
    index: &'a Index,
    formats: Formats,
}

/// The bitcode of a module that has been verified, in pieces.
pub fn write(module: &Module) -> Result<Vec<Vec<u8>>, String> {
    let bodies: Vec<_> = module.globals().iter().filter_map(|&id| Some((id, module.body(id)?))).collect();
    let tasks = parallel::tasks(&bodies, TASK_INSTRUCTIONS, |(_, body)| body.row_count());
    let index = Index::new(module, &tasks);
    let writer = Writer {
        ctx: module.ctx(),
        module,
        index: &index,
        formats: Formats::new(index.types.items.len(), index.metadata_count()),
    };
    let functions = |bodies: &&[(GlobalId, &Body)]| {
        let mut stream = writer.formats.module.stream();
        let mut body_writer = BodyWriter::new(&writer);
        for &(id, body) in *bodies {
            stream.block(block::FUNCTION, body_writer.write(id, body));
            if body_writer.met_free_metadata {
                let name = module.name(id).escape_ascii();
                return Err(format!(
                    "in @{name}: bitcode cannot hold metadata as a variadic argument, or one of a pad"
                ));
            }
        }
        Ok(stream)
    };
    let ((mut main, strings), functions) = parallel::Part::run(|part| {
        let all_functions = || parallel::spread(&tasks, |task| part.job(|| functions(task)));
        parallel::join(|| part.job(|| writer.tables()), all_functions)
    });
    for functions in functions {
        main.append(functions?);
    }

    let mut identification = Stream::new(3);
    identification.text_record(other::PRODUCER, &[], PRODUCER.as_bytes());
    identification.record(other::EPOCH, &[0]);
    let mut string_table = Stream::new(3);
    string_table.blob_record(0, other::ONLY_RECORD, &[], &strings);

    let mut file = Stream::new(2);
    file.fixed(u32::from_le_bytes(MAGIC).into(), 32);
    file.block(block::IDENTIFICATION, identification);
    file.block(block::MODULE, main);
    file.block(block::STRINGS, string_table);
    Ok(wrapped(file.into_pieces(), &String::from_utf8_lossy(&module.ctx()[module.triple])))
}

/// Apple's tools expect a header that names the processor, and a length that is a multiple of 16.
fn wrapped(mut bitcode: Vec<Vec<u8>>, triple: &str) -> Vec<Vec<u8>> {
    // Mach-O's numbers of processors.
    const X86: u32 = 7;
    const ARM: u32 = 12;
    const POWERPC: u32 = 18;
    const ABI_64: u32 = 1 << 24;
    const HEADER_BYTES: u32 = 20;
    if !hone_ir::is_apple(triple) {
        return bitcode;
    }
    let processor = match triple.split('-').next().unwrap_or_default() {
        "x86_64" | "x86_64h" => X86 | ABI_64,
        "i386" | "i486" | "i586" | "i686" => X86,
        "powerpc" | "ppc" => POWERPC,
        "powerpc64" | "ppc64" => POWERPC | ABI_64,
        arch if arch.starts_with("thumb") || (arch.starts_with("arm") && !arch.starts_with("arm64")) => ARM,
        _ => u32::MAX,
    };
    let size: usize = bitcode.iter().map(Vec::len).sum();
    let version = 0;
    let words = [u32::from_le_bytes(WRAPPER_MAGIC), version, HEADER_BYTES, size as u32, processor];
    let header = words.map(u32::to_le_bytes).concat();
    bitcode.push(vec![0; (header.len() + size).wrapping_neg() % 16]);
    bitcode.insert(0, header);
    bitcode
}

/// Appends a range with its width.
fn push_range(fields: &mut Vec<u64>, (low, high): &(ApInt, ApInt)) {
    fields.push(low.width().into());
    if low.width() <= 64 {
        fields.extend([low, high].into_iter().filter_map(ApInt::to_i64).map(encode_signed));
    } else {
        fields.push(encode_wide(low).len() as u64 | (encode_wide(high).len() as u64) << 32);
        fields.extend(encode_wide(low).chain(encode_wide(high)));
    }
}

impl Writer<'_> {
    /// The module block up to its functions, and the string table.
    fn tables(&self) -> (Stream, Vec<u8>) {
        let (ctx, index) = (self.ctx, self.index);
        let mut stream = self.formats.module.stream();
        stream.record(codes::module::VERSION, &[2]);
        stream.block(block::INFO, self.formats.block_info());
        stream.block(block::TYPES, self.types());
        stream.block(block::ATTRIBUTE_GROUPS, self.attribute_groups());
        stream.block(block::ATTRIBUTE_LISTS, self.attribute_lists());
        let strings = self.globals(&mut stream);
        stream.block(block::CONSTANTS, self.constants(&index.constants.items, &|constant| self.module_value(constant)));
        let mut kinds = Stream::new(3);
        for (kind, number) in index.kinds.items.iter().zip(0..) {
            kinds.text_record(codes::metadata::KIND, &[number], &ctx[kind.0]);
        }
        stream.block(block::METADATA_KINDS, kinds);
        stream.block(block::METADATA, self.metadata());

        let mut tags = Stream::new(3);
        for &tag in &index.bundle_tags.items {
            tags.text_record(other::ONLY_RECORD, &[], &ctx[tag]);
        }
        stream.block(block::BUNDLE_TAGS, tags);

        let mut scopes = Stream::new(3);
        for &scope in &index.sync_scopes.items {
            scopes.text_record(other::ONLY_RECORD, &[], &ctx[ctx.sync_scope_name(scope)]);
        }
        stream.block(block::SYNC_SCOPES, scopes);
        (stream, strings)
    }
}
