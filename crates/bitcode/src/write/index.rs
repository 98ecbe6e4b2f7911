//! Numbers everything that records refer to, in an order that depends only on the module.

use std::hash::Hash;

use hone_ir::{
    Attachments, Attr, AttrList, AttrListData, AttrSet, Body, CallSite, Const, ConstKind, Context, Field, GlobalId,
    GlobalKind, Map, Md, MdKind, MdView, Module, Op, Set, SideTable, Symbol, SyncScope, Type, Value, parallel,
};

use super::constants::Pool;
use super::metadata::record_references;

/// Items in order of first mention, each with its position.
pub struct Listing<T> {
    pub items: Vec<T>,
    positions: Map<T, u32>,
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Listing { items: Vec::new(), positions: Map::default() }
    }
}

impl<T: Copy + Eq + Hash> Listing<T> {
    /// Says whether the item is new.
    #[inline]
    pub fn add(&mut self, item: T) -> bool {
        let next = self.items.len() as u32;
        let is_new = *self.positions.entry(item).or_insert(next) == next;
        if is_new {
            self.items.push(item);
        }
        is_new
    }

    #[inline]
    pub fn find(&self, item: T) -> Option<u64> {
        self.positions.get(&item).map(|&position| position.into())
    }

    #[inline]
    pub fn id(&self, item: T) -> u64 {
        self.positions[&item].into()
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.positions.clear();
    }

    pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        self.items.sort_by_cached_key(key);
        self.positions.extend(self.items.iter().copied().zip(0..));
    }
}

#[derive(Default)]
pub struct Index {
    /// Variables, functions, aliases, then ifuncs.
    pub globals: Vec<GlobalId>,
    pub global_ids: SideTable<GlobalId, u32>,
    /// The position of each block whose address is taken.
    pub blocks: Map<(GlobalId, Symbol), u64>,
    pub types: Listing<Type>,
    /// Each set with its slot.
    pub groups: Listing<(u32, AttrSet)>,
    pub lists: Listing<AttrList>,
    pub constants: Listing<Const>,
    pub strings: Vec<Symbol>,
    pub metadata_constants: Listing<Const>,
    /// The distinct nodes, then the others with operands before their users, which is what readers handle best.
    pub nodes: Vec<Md>,
    /// By symbol index and node index: the position in its list plus one.
    string_positions: Vec<u32>,
    node_positions: Vec<u32>,
    pub kinds: Listing<MdKind>,
    pub bundle_tags: Listing<Symbol>,
    pub sync_scopes: Listing<SyncScope>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Type(Type),
    /// A constant that its function lists by itself.
    Const(Const),
    Call(CallSite),
    Attachments(Attachments),
    Scope(SyncScope),
}

const SEEN: u32 = u32::MAX;
/// A node that is not among so many of the last is listed again, which costs less than a set.
const RECENT_NODES: usize = 8;

/// What the functions of one task mention, in order and with few repeats. The second list has the debug info.
fn mentions(module: &Module, bodies: &[(GlobalId, &Body)]) -> (Vec<Mention>, Vec<Md>) {
    let (ctx, mut list, mut seen, mut nodes) = (module.ctx(), Vec::new(), Set::default(), Vec::new());
    let mut add_node = |md: Md| {
        if !md.is_null() && !nodes[nodes.len().saturating_sub(RECENT_NODES)..].contains(&md) {
            nodes.push(md);
        }
    };
    let mut add = |mention: Mention| {
        let is_new = match mention {
            Mention::Type(Type::PTR | Type::VOID | Type::I1 | Type::I8 | Type::I32 | Type::I64) => false,
            Mention::Const(constant) if constant.is_inline() => {
                ctx.const_type(constant) == Type::I16 && seen.insert(mention)
            }
            _ => seen.insert(mention),
        };
        list.extend(is_new.then_some(mention));
    };
    for &(id, body) in bodies {
        add(Mention::Attachments(module[id].attachments));
        let mut last_location = Md::NULL;
        for inst in body.all_insts() {
            let (op, operands) = body.def(inst);
            add(Mention::Type(body.ty(inst)));
            operands.iter().filter_map(|operand| operand.as_const()).for_each(|constant| add(Mention::Const(constant)));
            match op {
                Op::Gep(ty) | Op::Alloca { ty, .. } => add(Mention::Type(ty)),
                Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => add(Mention::Call(site)),
                Op::ShuffleVector(mask) => add(Mention::Const(mask)),
                Op::Fence(_, scope) => add(Mention::Scope(scope)),
                _ => op
                    .access()
                    .filter(|access| access.is_atomic())
                    .into_iter()
                    .for_each(|access| add(Mention::Scope(access.scope))),
            }
            if !body.attachments(inst).is_empty() {
                add(Mention::Attachments(body.attachments(inst)));
            }
            if let Some(location) =
                Some(body.location(inst)).filter(|&location| location != last_location).and_then(|md| ctx.as_node(md))
            {
                last_location = body.location(inst);
                [Field::Scope, Field::InlinedAt].into_iter().for_each(|field| add_node(location.get(field)));
            }
            for record in body.records_before(inst).map(|id| body.record(id)) {
                let assignment =
                    record.assignment.iter().flat_map(|assignment| [assignment.id, assignment.address_expression]);
                let constants = record.all_values().filter_map(|value| constant_as_metadata(ctx, value));
                let own = [record.variable, record.expression, record.location];
                own.into_iter().chain(assignment).chain(constants).for_each(&mut add_node);
            }
        }
    }
    (list, nodes)
}

/// What a constant in a debug record or a metadata argument is as metadata.
pub fn constant_as_metadata(ctx: &Context, value: Value) -> Option<Md> {
    ctx.as_metadata(value).or_else(|| Some(ctx.md_const(value.as_const()?)))
}

/// The list that holds a variable's attributes.
pub fn variable_attrs(ctx: &Context, attrs: AttrSet) -> AttrList {
    if attrs.is_empty() {
        AttrList::EMPTY
    } else {
        ctx.attr_list(AttrListData { function: attrs, ..AttrListData::default() })
    }
}

/// The sets of a list that are not empty, each with its slot.
pub fn groups_of(list: &AttrListData) -> impl Iterator<Item = (u32, AttrSet)> + '_ {
    std::iter::once(u32::MAX).chain(0..).zip(list.sets()).filter(|group| !group.1.is_empty())
}

struct Indexer<'a> {
    ctx: &'a Context,
    index: Index,
    seen: Set<Mention>,
    /// Constants that the module must list.
    roots: Vec<Const>,
    stack: Vec<(Md, bool)>,
    delayed: Vec<Md>,
    distinct_nodes: Vec<Md>,
}

impl Indexer<'_> {
    fn ty(&mut self, ty: Type) {
        if self.index.types.find(ty).is_none() {
            self.ctx.subtypes(ty).for_each(|part| self.ty(part));
            self.index.types.add(ty);
        }
    }

    fn attrs(&mut self, list: AttrList) {
        if list != AttrList::EMPTY && self.index.lists.add(list) {
            let ctx = self.ctx;
            for group in groups_of(&ctx[list]) {
                self.index.groups.add(group);
                for attr in ctx[group.1].iter() {
                    if let Attr::Type(_, ty) = *attr {
                        self.ty(ty);
                    }
                }
            }
        }
    }

    fn module_constant(&mut self, constant: Const) {
        self.roots.push(constant);
        self.mention(Mention::Const(constant));
    }

    fn metadata(&mut self, root: Md) {
        if root.node_index().is_some_and(|slot| self.index.node_positions[slot] != 0) {
            return;
        }
        let ctx = self.ctx;
        self.stack.push((root, false));
        while let Some((md, is_finished)) = self.stack.pop().or_else(|| self.next_delayed()) {
            let index = &mut self.index;
            match (md.node_index(), ctx.md_view(md)) {
                (Some(_), _) if is_finished => index.nodes.push(md),
                (Some(slot), MdView::Node(node)) if index.node_positions[slot] == 0 => {
                    index.node_positions[slot] = SEEN;
                    if node.distinct {
                        self.distinct_nodes.push(md);
                        self.delayed.push(md);
                        continue;
                    }
                    self.stack.push((md, true));
                    let is_new = |md: &Md| md.node_index().is_none_or(|slot| index.node_positions[slot] == 0);
                    self.stack.extend(record_references(ctx, node).filter(is_new).map(|operand| (operand, false)));
                }
                (_, MdView::String(text)) if index.string_positions[text.index()] == 0 => {
                    index.strings.push(text);
                    index.string_positions[text.index()] = index.strings.len() as u32;
                }
                (_, MdView::Const(constant)) if index.metadata_constants.add(constant) => {
                    self.module_constant(constant)
                }
                _ => {}
            }
        }
    }

    /// Starts on the operands of a distinct node. They wait so that no cycle through it makes a uniqued node refer ahead.
    fn next_delayed(&mut self) -> Option<(Md, bool)> {
        while self.stack.is_empty() {
            let node = self.ctx.as_node(self.delayed.pop()?)?;
            self.stack.extend(record_references(self.ctx, node).map(|operand| (operand, false)));
        }
        self.stack.pop()
    }

    fn mention(&mut self, mention: Mention) {
        let ctx = self.ctx;
        match mention {
            Mention::Type(ty) => self.ty(ty),
            Mention::Scope(scope) => _ = self.index.sync_scopes.add(scope),
            _ if !self.seen.insert(mention) => {}
            Mention::Const(constant) => {
                self.ty(ctx.const_type(constant));
                let kind = ctx.const_kind(self.index.writable(ctx, constant));
                match kind {
                    ConstKind::Metadata(md) => self.metadata(md),
                    ConstKind::InlineAsm(asm) => self.ty(asm.ty),
                    ConstKind::Expr(expr) if let Op::Gep(element) = expr.op => self.ty(element),
                    ConstKind::Expr(expr) if let Op::ShuffleVector(mask) = expr.op => {
                        self.mention(Mention::Const(mask))
                    }
                    _ => {}
                }
                kind.operands().iter().for_each(|&operand| self.mention(Mention::Const(operand)));
            }
            Mention::Call(site) => {
                self.ty(ctx[site].ty);
                self.attrs(ctx[site].attrs);
                ctx[site].bundles.iter().for_each(|bundle| _ = self.index.bundle_tags.add(bundle.tag));
            }
            Mention::Attachments(list) => {
                for &(kind, node) in &ctx[list] {
                    self.index.kinds.add(kind);
                    self.metadata(node);
                }
            }
        }
    }
}

impl Index {
    pub fn new(module: &Module, tasks: &[&[(GlobalId, &Body)]]) -> Index {
        let (ctx, mut index) = (module.ctx(), Index { globals: module.globals().to_vec(), ..Index::default() });
        index.globals.sort_by_key(|&id| match module[id].kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Function(_) => 1,
            GlobalKind::Alias(_) => 2,
            GlobalKind::IFunc(_) => 3,
        });
        index.globals.iter().zip(0..).for_each(|(&id, position)| index.global_ids[id] = position);
        for &(id, body) in tasks.iter().copied().flatten() {
            let taken = body.blocks().zip(0..).filter(|&(block, _)| body.is_address_taken(block));
            index.blocks.extend(taken.map(|(block, position)| ((id, body.address_label(block)), position)));
        }
        [SyncScope::SINGLE_THREAD, SyncScope::SYSTEM].into_iter().for_each(|scope| _ = index.sync_scopes.add(scope));
        (index.string_positions, index.node_positions) = (vec![0; ctx.symbol_bound()], vec![0; ctx.node_bound()]);
        let mentions = parallel::map(tasks, |bodies| mentions(module, bodies));

        let mut indexer = Indexer {
            ctx,
            index,
            seen: Set::default(),
            roots: Vec::new(),
            stack: Vec::new(),
            delayed: Vec::new(),
            distinct_nodes: Vec::new(),
        };
        [Type::PTR, Type::VOID, Type::I1, Type::I8, Type::I32, Type::I64].into_iter().for_each(|ty| indexer.ty(ty));
        for id in indexer.index.globals.clone() {
            let global = &module[id];
            [global.value_type, Type::pointer(global.address_space)].into_iter().for_each(|ty| indexer.ty(ty));
            indexer.attrs(global.as_variable().map_or(global.attrs(), |variable| variable_attrs(ctx, variable.attrs)));
            if global.as_function().is_none() {
                ctx[global.attachments].iter().for_each(|entry| _ = indexer.index.kinds.add(entry.0));
            }
            global.constants().for_each(|constant| indexer.module_constant(constant));
        }
        // Attachments on instructions are mentioned most, so they get the small numbers.
        mentions.iter().flat_map(|task| &task.0).for_each(|&mention| indexer.mention(mention));
        module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|&node| indexer.metadata(node));
        indexer
            .index
            .globals
            .clone()
            .into_iter()
            .for_each(|id| indexer.mention(Mention::Attachments(module[id].attachments)));
        mentions.into_iter().flat_map(|task| task.1).for_each(|md| indexer.metadata(md));

        let Index { nodes, node_positions, .. } = &mut indexer.index;
        nodes.splice(..0, indexer.distinct_nodes);
        nodes
            .iter()
            .filter_map(|node| node.node_index())
            .zip(1..)
            .for_each(|(slot, position)| node_positions[slot] = position);

        let mut constants = Listing::default();
        let mut pool = Pool { ctx, index: &indexer.index, listed: &mut constants };
        indexer.roots.iter().for_each(|&root| pool.add(root));
        pool.sort();
        Index { constants, ..indexer.index }
    }

    pub fn metadata_count(&self) -> usize {
        self.strings.len() + self.metadata_constants.items.len() + self.nodes.len()
    }

    /// The number of a string, constant or node plus one, or zero for null.
    #[inline]
    pub fn reference(&self, ctx: &Context, md: Md) -> u64 {
        let (strings, constants) = (self.strings.len() as u64, self.metadata_constants.items.len() as u64);
        match (md.node_index(), md.as_symbol()) {
            (Some(slot), _) => strings + constants + u64::from(self.node_positions[slot]),
            (_, Some(text)) => self.string_positions[text.index()].into(),
            _ => ctx.md_as_const(md).map_or(0, |constant| strings + self.metadata_constants.id(constant) + 1),
        }
    }
}
