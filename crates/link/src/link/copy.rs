//! Copies what is live from each input, and puts it into the linked module.

use hone_ir::{
    Body, Comdat, ComdatId, Const, DllStorage, Global, GlobalId, Linkage, Map, Md, Module, NamedMetadata, Set, Symbol,
    Visibility, parallel,
};

use super::live::Live;
use super::symbols::Symbols;
use super::{Inputs, Source, arrays, flags, odr};
use crate::globals::{declaration_of, is_emitted, used, with_elements};
use crate::remap::{Remapper, SharedNode, TypeMap};

pub(super) struct Plan<'a> {
    pub inputs: &'a Inputs<'a>,
    pub symbols: &'a Symbols,
    pub live: &'a Live,
    /// The placeholders in the linked module.
    pub ids: &'a Map<Source, GlobalId>,
}

/// Of one input, in the terms of the linked module but for the comdats.
#[derive(Default)]
struct Copies {
    globals: Vec<(Source, Global, Option<Box<Body>>)>,
    arrays: Vec<(Source, Global)>,
    named_metadata: Vec<NamedMetadata>,
}

impl Plan<'_> {
    pub fn carry_out(
        &self,
        types: &[TypeMap<'_>],
        linked: &mut Module,
        warnings: &mut Vec<String>,
    ) -> Result<(), String> {
        let inputs = self.inputs;
        let shared = odr::shared_nodes(inputs, self.live);
        let copies = parallel::map(0..types.len(), |input| self.copy(input, types[input].clone(), &shared[input]));

        let used = self.used_symbols();
        let mut comdats = Map::<Symbol, ComdatId>::default();
        let mut pieces = Map::<Source, Vec<_>>::default();
        let mut named_metadata = Vec::new();
        for copies in copies {
            for (source, mut header, body) in copies.globals {
                self.settle_linkage(source, &mut header, &used);
                header.comdat = header.comdat.map(|id| {
                    let name = inputs.modules[source.input].comdat(id).name;
                    let comdat = Comdat { name, kind: self.symbols.comdats.kind(name) };
                    *comdats.entry(name).or_insert_with(|| linked.add_comdat(comdat))
                });
                linked.redefine(self.ids[&source], header);
                if let Some(body) = body {
                    linked.set_body(self.ids[&source], body);
                }
            }
            for piece in copies.arrays {
                pieces.entry(self.symbols.winner(piece.0)).or_default().push(piece);
            }
            named_metadata.push(copies.named_metadata);
        }
        for (array, pieces) in inputs.globals().filter_map(|source| pieces.get_key_value(&source)) {
            linked.redefine(self.ids[array], arrays::join(inputs, pieces)?);
        }
        linked.named_metadata = self.join_named_metadata(named_metadata, warnings)?;
        Ok(())
    }

    fn copy(&self, input: usize, types: TypeMap<'_>, shared: &[SharedNode]) -> Copies {
        let inputs = self.inputs;
        let module = inputs.modules[input];
        let ctx = module.ctx();
        let address = |source: Source| Some(ctx.global(*self.ids.get(&source)?, inputs[source].address_space));
        let resolved = inputs.globals_of(input).filter_map(|it| Some((it.id, address(self.symbols.winner(it))?)));
        let mut remapper = Remapper::new(types, resolved.collect());
        let displaced = inputs.globals_of(input).filter(|&source| self.symbols.winner(source) != source);
        remapper.displaced = displaced.filter_map(|source| Some((source.id, address(source)?))).collect();
        remapper.share(shared);

        let mut copies = Copies::default();
        for source in inputs.globals_of(input) {
            let global = &inputs[source];
            if global.linkage == Linkage::Appending {
                let kept: Vec<Const> = arrays::kept_elements(inputs, self.symbols, source).collect();
                let element_type = ctx.member_type(global.value_type, 0).expect("it is an array");
                copies.arrays.push((source, remapper.header(&with_elements(ctx, global, element_type, &kept))));
            } else if self.live.defined.contains(&source) {
                let body = module.body(source.id).map(|body| remapper.body(body, true));
                copies.globals.push((source, remapper.header(global), body));
            } else if self.live.copied.contains(&source) {
                let declaration = if global.is_declaration() { global.clone() } else { declaration_of(ctx, global) };
                copies.globals.push((source, remapper.header(&declaration), None));
            }
        }
        for named in &module.named_metadata {
            let nodes = named.nodes.iter().map(|&node| remapper.metadata(node)).collect();
            copies.named_metadata.push(NamedMetadata { name: named.name, nodes });
        }
        copies
    }

    /// The winners that any input marks as used.
    fn used_symbols(&self) -> Set<Source> {
        let of_input =
            |(input, module): (usize, &&Module)| used(module).into_iter().map(move |id| Source { input, id });
        self.inputs.modules.iter().enumerate().flat_map(of_input).map(|source| self.symbols.winner(source)).collect()
    }

    fn settle_linkage(&self, source: Source, header: &mut Global, used: &Set<Source>) {
        let (inputs, symbols) = (self.inputs, self.symbols);
        let is_displaced = symbols.winner(source) != source;
        let is_internalized = inputs.options.internalize && source.input > 0 && is_emitted(header);
        if is_displaced {
            make_local(header, Linkage::Private);
        } else if !header.linkage.is_local() {
            symbols.merge_into(inputs, source, header, |other| self.live.named.contains(&other));
            if is_internalized && !used.contains(&source) {
                make_local(header, Linkage::Internal);
            }
        }
        // These are local and named from outside their comdat, so no later link may discard them.
        let leaves_comdat = is_displaced || is_internalized || symbols.comdats.is_discarded(inputs, source);
        if leaves_comdat && !symbols.comdats.is_never_merged(inputs, source) {
            header.comdat = None;
        }
    }

    fn join_named_metadata(
        &self,
        of_inputs: Vec<Vec<NamedMetadata>>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<NamedMetadata>, String> {
        let flags_name = self.inputs.modules[0].ctx().symbol("llvm.module.flags");
        let mut joined = Vec::<NamedMetadata>::new();
        let mut positions = Map::default();
        let mut flag_lists = Vec::<Vec<Md>>::new();
        for lists in of_inputs {
            flag_lists.push(lists.iter().find(|it| it.name == flags_name).map_or(Vec::new(), |it| it.nodes.clone()));
            for named in lists {
                let position = *positions.entry(named.name).or_insert(joined.len());
                match joined.get_mut(position) {
                    Some(earlier) => earlier.nodes.extend(named.nodes),
                    None => joined.push(named),
                }
            }
        }
        if let Some(&position) = positions.get(&flags_name) {
            joined[position].nodes = flags::merge(self.inputs, &flag_lists, warnings)?;
        }
        Ok(joined)
    }
}

fn make_local(header: &mut Global, linkage: Linkage) {
    header.linkage = linkage;
    header.dso_local = true;
    header.visibility = Visibility::Default;
    header.dll_storage = DllStorage::Default;
}
