//! Reads a module in phases: an outline, then types and settings, metadata, the headers of globals, and bodies.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod fragments;
mod globals;
mod instructions;
mod metadata;
mod outline;
mod parser;
mod types;

use std::sync::OnceLock;

use hone_ir::{
    AttrSet, Block, Comdat, ComdatKind, Context, DataLayout, Global, GlobalId, GlobalKind, GraphOperand, Map, Module,
    NamedMetadata, Symbol, Type, Variable, parallel,
};
use hone_upgrade::Target;

use self::body::BodyParser;
use self::cursor::{Cursor, Name, Parsed, fail_at};
pub use self::fragments::{read_attributes, read_convention};
use self::globals::BodyText;
use self::outline::{Item, ItemKind};
use self::parser::{BlockMention, Loose, Parser, Scope, TypeDefinition};

#[derive(Clone, Debug)]
pub struct ReadError {
    /// The byte of the source where the problem is.
    pub offset: usize,
    pub message: String,
}

/// About how many bytes of text one parallel task takes.
const TASK_BYTES: usize = 1 << 17;

/// Reads a module named `name`, upgraded to LLVM 22 but not verified.
pub fn read(ctx: &Context, source: &[u8], name: &[u8], target: &Target<'_>) -> Result<Module, ReadError> {
    let mut module = Module::new(ctx);
    module.identifier = name.to_vec();
    module.source_filename = name.to_vec();
    let reader = Reader { module, scope: Scope { source, ..Scope::default() }, loose: Loose::default() };
    reader.read(target).map_err(|error| *error)
}

struct Reader<'s> {
    module: Module,
    scope: Scope<'s>,
    loose: Loose<'s>,
}

impl<'s> Reader<'s> {
    fn read(mut self, target: &Target<'_>) -> Parsed<Module> {
        let items = outline::outline(self.scope.source)?;
        let select =
            |wanted: fn(&ItemKind<'_>) -> bool| items.iter().filter(|item| wanted(&item.kind)).collect::<Vec<_>>();
        self.settings(&select(|kind| matches!(kind, ItemKind::Setting)), target)?;
        let ids = self.declare_names(&items)?;
        self.each(&select(|kind| matches!(kind, ItemKind::Type(_))), |parser| {
            let start = parser.at;
            let name = parser.name()?;
            parser.at = parser.source.len();
            parser.named_type(&name, start)
        })?;
        self.attribute_groups(&select(|kind| matches!(kind, ItemKind::AttributeGroup)))?;
        self.nodes(&select(|kind| matches!(kind, ItemKind::Node(_))))?;
        self.named_metadata(&select(|kind| matches!(kind, ItemKind::NamedMetadata)))?;
        let globals = select(|kind| matches!(kind, ItemKind::Global(_) | ItemKind::Function(_)));
        let texts = self.headers(&ids, &globals)?;
        self.each(&select(|kind| matches!(kind, ItemKind::UseListOrder)), |parser| parser.use_list_order())?;
        let starts: Vec<usize> = globals.iter().map(|item| item.start).collect();
        // With debug info the outline is large, and the bodies can use its memory.
        drop(items);
        let numbered_blocks = self.bodies(&texts)?;
        self.module.apply_requests();
        self.label_blocks(&numbered_blocks)?;
        hone_upgrade::upgrade(&mut self.module, self.loose.has_obsolete_expressions).or_else(|problem| {
            let position = ids.iter().position(|&id| id == problem.global);
            fail_at(position.map_or(0, |position| starts[position]), problem.message)
        })?;
        Ok(self.module)
    }

    fn absorb(&mut self, loose: Loose<'s>) {
        self.loose.references.extend(loose.references);
        self.loose.blocks.extend(loose.blocks);
        self.loose.has_obsolete_expressions |= loose.has_obsolete_expressions;
    }

    /// Parses items one after another.
    fn each<T>(&mut self, items: &[&Item<'s>], parse: impl Fn(&mut Parser<'s, '_>) -> Parsed<T>) -> Parsed<Vec<T>> {
        let (parsed, loose) = self.task(items, &parse)?;
        self.absorb(loose);
        Ok(parsed)
    }

    fn task<T>(
        &self,
        items: &[&Item<'s>],
        parse: &impl Fn(&mut Parser<'s, '_>) -> Parsed<T>,
    ) -> Parsed<(Vec<T>, Loose<'s>)> {
        let mut parser = Parser::new(&self.module, &self.scope);
        let mut parsed = Vec::with_capacity(items.len());
        for item in items {
            parsed.push(parser.within(item.start, item.end, parse)?);
        }
        Ok((parsed, parser.loose))
    }

    /// Parses items in parallel. The error is always the first in the source.
    fn in_parallel<T: Send>(
        &self,
        items: &[&Item<'s>],
        parse: impl Fn(&mut Parser<'s, '_>) -> Parsed<T> + Sync,
    ) -> Parsed<Vec<(Vec<T>, Loose<'s>)>> {
        let tasks = parallel::tasks(items, TASK_BYTES, |item| item.end - item.start);
        parallel::map(&tasks, |items| self.task(items, &parse)).into_iter().collect()
    }

    fn settings(&mut self, items: &[&Item<'s>], target: &Target<'_>) -> Parsed<()> {
        let mut layout = Vec::new();
        let mut layout_start = 0;
        for item in items {
            let mut cursor = Cursor::new(&self.scope.source[..item.end], item.start);
            let keywords = (cursor.word(), cursor.word());
            if keywords.0 != b"module" {
                cursor.expect(b'=')?;
            }
            let start = cursor.at;
            let text = cursor.string()?.into_owned();
            match keywords {
                (b"source_filename", b"") => self.module.source_filename = text,
                (b"target", b"triple") => self.module.triple = self.module.ctx().symbol(text),
                (b"target", b"datalayout") => (layout, layout_start) = (text, start),
                (b"module", b"asm") => self.module.append_assembly(&text),
                _ => return fail_at(item.start, "unknown setting of the module"),
            }
            if !cursor.is_at_end() {
                return cursor.fail("expected a top-level entity");
            }
        }
        let layout = target.apply(&mut self.module, String::from_utf8_lossy(&layout).into_owned());
        let layout = DataLayout::parse(self.module.ctx(), &layout).or_else(|why| fail_at(layout_start, why))?;
        self.module.set_layout(layout);
        Ok(())
    }

    /// Makes every type, comdat and global known by name, and returns the globals in source order.
    fn declare_names(&mut self, items: &[Item<'s>]) -> Parsed<Vec<GlobalId>> {
        let ctx = self.module.ctx().clone();
        let mut ids = Vec::new();
        let mut next_number = 0;
        for item in items {
            let is_new = match &item.kind {
                ItemKind::Type(name) => {
                    let definition = TypeDefinition { item: item.clone(), ty: OnceLock::new() };
                    self.scope.types.insert(name.clone(), definition).is_none()
                }
                ItemKind::Comdat(name) => {
                    let kind = self.each(&[item], |parser| {
                        parser.name()?;
                        parser.expect(b'=')?;
                        parser.expect_word("comdat")?;
                        parser.expect_keyword("a selection kind", ComdatKind::from_name)
                    })?[0];
                    let id = self.module.add_comdat(Comdat { name: ctx.symbol(name.text()), kind });
                    self.scope.comdats.insert(name.clone(), id).is_none()
                }
                ItemKind::Global(name) | ItemKind::Function(name) => {
                    let name = match *name {
                        Name::Number(number) if number < next_number => {
                            return fail_at(item.start, format!("this number must be {next_number} or more"));
                        }
                        Name::Text(ref text) if text.is_empty() => Name::Number(next_number),
                        _ => name.clone(),
                    };
                    if let Name::Number(number) = name {
                        next_number = number.saturating_add(1);
                    }
                    let stand_in =
                        Global::new(ctx.symbol(name.text()), Type::I8, GlobalKind::Variable(Variable::default()));
                    ids.push(self.module.add_global(stand_in));
                    self.scope.globals.insert(name, ids[ids.len() - 1]).is_none()
                }
                _ => true,
            };
            if !is_new {
                return fail_at(item.start, "this name is defined twice");
            }
        }
        Ok(ids)
    }

    fn attribute_groups(&mut self, items: &[&Item<'s>]) -> Parsed<()> {
        let groups = self.each(items, |parser| {
            parser.word();
            let start = parser.at;
            let number = parser.expect_name(b'#')?;
            parser.expect(b'=')?;
            parser.expect(b'{')?;
            let attrs = parser.function_attrs(true)?;
            parser.expect(b'}')?;
            match number {
                Name::Number(number) if !attrs.is_empty() => Ok((number, attrs)),
                _ => fail_at(start, "an attribute group needs a number and an attribute"),
            }
        })?;
        let ctx = self.module.ctx();
        for (number, attrs) in groups {
            let merge =
                |known: &mut AttrSet| *known = ctx.attr_set(ctx[*known].iter().chain(ctx[attrs].iter()).cloned());
            self.scope.attribute_groups.entry(number).and_modify(merge).or_insert(attrs);
        }
        Ok(())
    }

    fn nodes(&mut self, items: &[&Item<'s>]) -> Parsed<()> {
        let count = items.len() as u32;
        let is_in_place = |(item, position): (&&Item, u32)| matches!(item.kind, ItemKind::Node(it) if it == position);
        if !items.iter().zip(0..).all(is_in_place) {
            for (item, position) in items.iter().zip(0..) {
                if let ItemKind::Node(number) = item.kind
                    && self.scope.node_positions.insert(number, position).is_some()
                {
                    return fail_at(item.start, "this metadata number is defined twice");
                }
            }
        }
        self.scope.node_count = count;
        let mut graph = Vec::with_capacity(items.len());
        let mut inline_nodes = Vec::new();
        for (mut definitions, mut loose) in self.in_parallel(items, |parser| parser.node_definition())? {
            // Each task has numbered its inline nodes from the end of the definitions.
            if !loose.inline_nodes.is_empty() {
                let nodes = definitions.iter_mut().chain(&mut loose.inline_nodes);
                for operand in nodes.flat_map(|node| &mut node.operands) {
                    match operand {
                        GraphOperand::Node(position) if *position >= count => *position += inline_nodes.len() as u32,
                        _ => {}
                    }
                }
            }
            graph.append(&mut definitions);
            inline_nodes.append(&mut loose.inline_nodes);
            self.absorb(loose);
        }
        graph.append(&mut inline_nodes);
        self.scope.nodes = self.module.ctx().build_nodes(&graph);
        Ok(())
    }

    fn named_metadata(&mut self, items: &[&Item<'s>]) -> Parsed<()> {
        let lists = self.each(items, |parser| {
            let name = parser.ctx.symbol(parser.metadata_name()?);
            [b'=', b'!', b'{'].into_iter().try_for_each(|byte| parser.expect(byte))?;
            Ok((name, parser.list(b'}', Parser::node)?))
        })?;
        let all = &mut self.module.named_metadata;
        let mut positions = Map::<Symbol, usize>::default();
        for (name, nodes) in lists {
            let position = *positions.entry(name).or_insert_with(|| {
                all.push(NamedMetadata { name, nodes: Vec::new() });
                all.len() - 1
            });
            all[position].nodes.extend(nodes);
        }
        Ok(())
    }

    fn headers(&mut self, ids: &[GlobalId], items: &[&Item<'s>]) -> Parsed<Vec<(GlobalId, BodyText<'s>)>> {
        let parse = |parser: &mut Parser<'s, '_>| {
            if parser.peek() == b'@' { Ok((parser.global()?, None)) } else { parser.function() }
        };
        let mut ids = ids.iter().copied();
        let mut texts = Vec::new();
        for (headers, loose) in self.in_parallel(items, parse)? {
            for ((global, text), id) in headers.into_iter().zip(&mut ids) {
                self.module.redefine(id, global);
                texts.extend(text.map(|text| (id, text)));
            }
            self.absorb(loose);
        }
        self.module.recognize_intrinsics();
        self.scope.has_headers = true;
        let mut parser = Parser::new(&self.module, &self.scope);
        self.loose.references.iter().try_for_each(|&(id, ty, start)| parser.reference(id, ty, start))?;
        Ok(texts)
    }

    fn bodies(&mut self, texts: &[(GlobalId, BodyText<'s>)]) -> Parsed<Map<GlobalId, Vec<(u32, Block)>>> {
        let parse = |texts: &&[(GlobalId, BodyText<'s>)]| {
            let mut parser = BodyParser::new(Parser::new(&self.module, &self.scope));
            let bodies =
                texts.iter().map(|(id, text)| Ok((*id, parser.parse(*id, text)?))).collect::<Parsed<Vec<_>>>()?;
            Ok((bodies, parser.parser.loose))
        };
        let parsed: Vec<Parsed<_>> =
            parallel::map(&parallel::tasks(texts, TASK_BYTES, |(_, text)| text.end - text.start), parse);
        let mut numbered_blocks = Map::default();
        for task in parsed {
            let (bodies, loose) = task?;
            for (id, parsed) in bodies {
                self.module.set_body(id, parsed.body);
                numbered_blocks.insert(id, parsed.numbered_blocks);
            }
            self.absorb(loose);
        }
        Ok(numbered_blocks)
    }

    /// Finds the blocks that `blockaddress` constants name.
    fn label_blocks(&mut self, numbered_blocks: &Map<GlobalId, Vec<(u32, Block)>>) -> Parsed<()> {
        let mut tables = Map::<GlobalId, Map<Name<'s>, Block>>::default();
        for BlockMention { function, name, label, start } in &self.loose.blocks {
            let Some(body) = self.module.body_mut(*function) else {
                return fail_at(*start, "this is not in a defined function");
            };
            let blocks = tables.entry(*function).or_insert_with(|| {
                let named = body.blocks().map(|block| (Name::Text(body.name(block).to_vec().into()), block));
                let numbered = numbered_blocks[function].iter().map(|&(number, block)| (Name::Number(number), block));
                named.chain(numbered).collect()
            });
            let Some(&block) = blocks.get(name) else {
                return fail_at(*start, format!("the function has no block '%{name}'"));
            };
            if let Some(label) = *label {
                body.set_address_label(block, label);
            }
        }
        Ok(())
    }
}
