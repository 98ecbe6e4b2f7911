//! Reads a module: its tables one after another, then its function blocks in parallel.

mod attributes;
mod body;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod stream;
mod types;

use hone_ir::{
    AttrList, Comdat, ComdatKind, Const, Context, DataLayout, GlobalId, Map, Md, MdKind, Module, Symbol, SyncScope,
    Type, parallel,
};
use hone_upgrade::Target;

use self::body::BodyReader;
use self::constants::Findings;
use self::globals::{Names, Operands};
use self::stream::{BlockInfo, Entry, Fields, OrMalformed, Read, Unopened, malformed};
use crate::codes::{MAGIC, WRAPPER_MAGIC, block, module, other};

/// About how many bytes of function blocks one parallel task takes.
const TASK_BYTES: usize = 1 << 15;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&WRAPPER_MAGIC)
}

/// What function blocks refer to by number.
#[derive(Default)]
struct Tables {
    types: Vec<Type>,
    attributes: Vec<AttrList>,
    /// The globals, then the module's constants.
    values: Vec<Const>,
    metadata: Vec<Md>,
    kinds: Map<u64, MdKind>,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<SyncScope>,
}

/// Reads a module named `name`, upgraded to LLVM 22 but not verified. An error names the producer.
pub fn read(ctx: &Context, bytes: &[u8], name: &[u8], target: &Target<'_>) -> Result<Module, String> {
    let mut module = Module::new(ctx);
    (module.identifier, module.source_filename) = (name.to_vec(), name.to_vec());
    let mut producer = None;
    read_file(&mut module, bytes, target, &mut producer).map(|()| module).map_err(|error| {
        let producer =
            producer.map_or("an unknown producer".into(), |name: Vec<u8>| format!("'{}'", name.escape_ascii()));
        let place = error.offset.map_or(String::new(), |offset| format!(" near byte {offset}"));
        format!("cannot read bitcode from {producer}{place}: {} (hone reads LLVM 14 to 22)", error.reason)
    })
}

/// Whether a linker would keep a module of this file apart, for ThinLTO. A malformed file has no summary.
pub fn has_thin_summary(bytes: &[u8]) -> bool {
    let no_info = BlockInfo::default();
    let has_summary = |module: &Unopened<'_>| {
        let mut listing = module.open(&no_info);
        loop {
            match listing.next() {
                Ok(Entry::Block(inner)) if inner.id == block::THIN_SUMMARY => return true,
                Ok(Entry::End) | Err(_) => return false,
                Ok(_) => {}
            }
        }
    };
    let blocks = unwrapped(bytes).and_then(|bytes| stream::top_level_blocks(bytes).ok()).unwrap_or_default();
    blocks.iter().filter(|outer| outer.id == block::MODULE).any(has_summary)
}

fn unwrapped(bytes: &[u8]) -> Option<&[u8]> {
    // A wrapper starts with its magic number, its version, and the offset and size of the bitcode.
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.get(index * 4..)?.first_chunk()?) as usize);
    let inner = if bytes.starts_with(&WRAPPER_MAGIC) { bytes.get(word(2)?..)?.get(..word(3)?)? } else { bytes };
    inner.starts_with(&MAGIC).then_some(inner)
}

fn read_file(module: &mut Module, bytes: &[u8], target: &Target<'_>, producer: &mut Option<Vec<u8>>) -> Read<()> {
    let blocks = stream::top_level_blocks(unwrapped(bytes).or_malformed("the wrapper holds no bitcode")?)?;
    let no_info = BlockInfo::default();
    let with_id = |id: u32| blocks.iter().copied().filter(move |block| block.id == id);
    if let Some(identification) = with_id(block::IDENTIFICATION).next() {
        identification.open(&no_info).for_each(|code, fields| {
            match code {
                other::PRODUCER => *producer = Some(fields.bytes()),
                other::EPOCH if fields.rest != [0] => return malformed("its epoch is newer than that of LLVM 22"),
                _ => {}
            }
            Ok(())
        })?;
    }
    let [main] = with_id(block::MODULE).collect::<Vec<_>>()[..] else {
        return malformed("the file must hold exactly one module");
    };
    let mut strings = with_id(block::STRINGS).next().map(|block| block.open(&no_info));
    if let Some(block) = &mut strings {
        block.next()?;
    }
    let names = Names { strings: strings.map_or(&[], |block| block.blob), ..Names::default() };
    ModuleReader {
        module,
        names,
        tables: Tables::default(),
        findings: Findings::default(),
        globals: Vec::new(),
        layout: String::new(),
    }
    .read(main, target)
}

struct ModuleReader<'a> {
    module: &'a mut Module,
    names: Names<'a>,
    tables: Tables,
    findings: Findings,
    globals: Vec<(GlobalId, Operands)>,
    layout: String,
}

impl ModuleReader<'_> {
    fn read(mut self, main: Unopened<'_>, target: &Target<'_>) -> Read<()> {
        let ctx = self.module.ctx().clone();
        let no_info = BlockInfo::default();
        // Blocks and records refer to each other out of order, so the blocks are listed first and read as needed.
        let mut blocks = Vec::new();
        let mut listing = main.open(&no_info);
        // Each block of standard abbreviations replaces the one before, for the blocks after it.
        let mut infos = vec![BlockInfo::default()];
        loop {
            match listing.next()? {
                Entry::Block(inner) if inner.id == block::INFO => infos.push(inner.block_info()?),
                Entry::Block(inner) => blocks.push((inner, infos.len() - 1)),
                Entry::Record(module::VERSION) if listing.record().rest != [2] => {
                    return malformed("its version is not that of LLVM 5 to 22");
                }
                Entry::Record(_) => {}
                Entry::End => break,
            }
        }
        let with_id = |id: u32| {
            let chosen = blocks.iter().filter(move |(block, _)| block.id == id);
            chosen.map(|&(block, info)| (block, &infos[info]))
        };
        let opened = |id: u32| with_id(id).map(|(block, info)| block.open(info));
        for block in opened(block::TYPES).take(1) {
            self.tables.types = types::read(&ctx, block)?;
        }
        for (groups, lists) in opened(block::ATTRIBUTE_GROUPS).zip(opened(block::ATTRIBUTE_LISTS)).take(1) {
            let groups = attributes::groups(&ctx, &self.tables.types, groups)?;
            self.tables.attributes = attributes::lists(&ctx, &groups, lists)?;
        }
        for id in [block::METADATA_KINDS, block::BUNDLE_TAGS, block::SYNC_SCOPES] {
            opened(id).try_for_each(|block| block.for_each(|_, fields| self.name_record(id, fields)))?;
        }
        main.open(&no_info).for_each(|code, fields| self.record(code, fields))?;
        let upgraded = hone_upgrade::upgrade_layout(&self.layout, &String::from_utf8_lossy(&ctx[self.module.triple]));
        let layout = target.apply(self.module, upgraded);
        self.module.set_layout(DataLayout::parse(&ctx, &layout).or_else(malformed)?);
        self.module.recognize_intrinsics();
        for block in opened(block::CONSTANTS) {
            let constants = constants::read(&ctx, &self.tables, &[], block, &mut self.findings)?;
            self.tables.values.extend(constants);
        }
        for &(id, operands) in &self.globals {
            globals::complete(&mut self.module[id], operands, &self.tables.values)?;
        }
        opened(block::METADATA).try_for_each(|block| self.metadata(block))?;
        self.bodies(&with_id(block::FUNCTION).collect::<Vec<_>>())?;
        self.label_blocks()?;
        hone_upgrade::upgrade(self.module, self.findings.has_obsolete_expressions)
            .or_else(|problem| malformed(problem.message))
    }

    fn name_record(&mut self, block: u32, mut fields: Fields<'_>) -> Read<()> {
        let ctx = self.module.ctx();
        match block {
            block::METADATA_KINDS => {
                let number = fields.next()?;
                let name = ctx.symbol(fields.bytes());
                if name.is_empty() {
                    return malformed("a kind of metadata has no name");
                }
                self.tables.kinds.insert(number, MdKind(name));
            }
            block::BUNDLE_TAGS => self.tables.bundle_tags.push(ctx.symbol(fields.bytes())),
            _ => {
                let scope = ctx.sync_scope(&fields.bytes());
                self.tables.sync_scopes.push(scope.or_malformed("there are more than 256 synchronization scopes")?);
            }
        }
        Ok(())
    }

    fn record(&mut self, code: u32, mut fields: Fields<'_>) -> Read<()> {
        let ctx = self.module.ctx();
        match code {
            module::GLOBALVAR | module::FUNCTION | module::ALIAS | module::IFUNC => {
                let (global, operands) = globals::read(ctx, &self.tables, &self.names, code, fields)?;
                let id = self.module.add_global(global);
                self.tables.values.push(self.module.address(id));
                self.globals.push((id, operands));
            }
            module::COMDAT => {
                let name = self.names.string(ctx, &mut fields)?;
                let kind = fields.optional_choice(ComdatKind::ALL, "comdat kind")?.unwrap_or(ComdatKind::Any);
                self.names.comdats.push(self.module.add_comdat(Comdat { name, kind }));
            }
            module::TRIPLE => self.module.triple = ctx.symbol(fields.bytes()),
            module::DATALAYOUT => self.layout = String::from_utf8_lossy(&fields.bytes()).into_owned(),
            module::ASM => self.module.append_assembly(&fields.bytes()),
            module::SOURCE_FILENAME => self.module.source_filename = fields.bytes(),
            module::SECTIONNAME => self.names.sections.push(ctx.symbol(fields.bytes())),
            module::GCNAME => self.names.collectors.push(ctx.symbol(fields.bytes())),
            _ => {}
        }
        Ok(())
    }

    fn metadata(&mut self, block: stream::Block<'_>) -> Read<()> {
        let ctx = self.module.ctx().clone();
        let values = &self.tables.values;
        let constant = |id: u64| values.get(id as usize).copied().or_malformed("unknown constant");
        let contents = metadata::read(&ctx, &self.tables, block, &mut |id, _| constant(id).map(Into::into))?;
        self.tables.metadata.extend(contents.items);
        self.module.named_metadata.extend(contents.named);
        let node = |id: u64| {
            let md = self.tables.metadata.get(id as usize).copied();
            md.filter(|md| md.is_node()).or_malformed("expected a metadata node")
        };
        for record in contents.attachments {
            let mut fields = Fields { rest: &record, blob: &[] };
            let id = fields.choice(&self.globals, "global")?.0;
            self.module[id].attachments = ctx.attachments(&metadata::attachments(&self.tables, fields.rest, node)?);
        }
        Ok(())
    }

    fn bodies(&mut self, blocks: &[(Unopened<'_>, &BlockInfo)]) -> Read<()> {
        let ids: Vec<GlobalId> = self.module.definitions().collect();
        if ids.len() != blocks.len() {
            return malformed("the number of function bodies is wrong");
        }
        let jobs: Vec<_> = ids.into_iter().zip(blocks.iter().copied()).collect();
        let run = |task: &[(GlobalId, (Unopened<'_>, &BlockInfo))]| -> Read<_> {
            let mut reader = BodyReader::new(self.module, &self.tables);
            let bodies = task
                .iter()
                .map(|&(id, (block, info))| Ok((id, reader.read(id, block, info)?)))
                .collect::<Read<Vec<_>>>()?;
            Ok((bodies, reader.findings))
        };
        for task in parallel::map(parallel::tasks(&jobs, TASK_BYTES, |(_, (block, _))| block.byte_len()), run) {
            let (bodies, findings) = task?;
            for (id, (body, attachments)) in bodies {
                self.module.set_body(id, body);
                self.module[id].attachments = attachments;
            }
            self.findings.addressed_blocks.extend(findings.addressed_blocks);
            self.findings.has_obsolete_expressions |= findings.has_obsolete_expressions;
        }
        Ok(())
    }

    fn label_blocks(&mut self) -> Read<()> {
        let mut blocks = Map::<GlobalId, Vec<hone_ir::Block>>::default();
        for &(function, position, label) in &self.findings.addressed_blocks {
            let body = self.module.body_mut(function).or_malformed("a block address names no defined function")?;
            let block = blocks.entry(function).or_insert_with(|| body.blocks().collect()).get(position as usize);
            body.set_address_label(*block.or_malformed("a block address names no block")?, label);
        }
        Ok(())
    }
}
