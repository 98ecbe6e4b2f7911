//! Numbers everything that records refer to, in an order that depends only on the module.

use std::hash::Hash;

use hone_ir::{
    Attachments, Attr, AttrList, AttrListData, AttrSet, Body, CallSite, Const, ConstKind, Context, DebugRecord, Field,
    GlobalId, GlobalKind, InstView, Map, Md, MdKind, MdView, Module, Node, Op, Recent, Set, SideTable, Symbol,
    SyncScope, Type, Value, parallel,
};

use super::constants::Pool;
use super::metadata::for_each_reference;

/// Every module lists these types first.
pub const COMMON_TYPES: [Type; 6] = [Type::PTR, Type::VOID, Type::I1, Type::I8, Type::I32, Type::I64];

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

/// What the functions of one task mention, in order and with few repeats.
#[derive(Default)]
struct Mentions {
    code: Vec<Mention>,
    debug_info: Vec<Md>,
}

struct Collector<'a> {
    ctx: &'a Context,
    mentions: Mentions,
    recent: Recent<Mention>,
    recent_nodes: Recent<Md>,
}

impl Collector<'_> {
    fn collect(module: &Module, bodies: &[(GlobalId, &Body)]) -> Mentions {
        let (mentions, recent, recent_nodes) = Default::default();
        let mut collector = Collector { ctx: module.ctx(), mentions, recent, recent_nodes };
        for &(id, body) in bodies {
            collector.add(Mention::Attachments(module[id].attachments));
            body.prefetch();
            collector.body(body);
        }
        collector.mentions
    }

    #[inline(always)]
    fn add(&mut self, mention: Mention) {
        if self.recent.get(mention).is_none() {
            self.recent.insert(mention, ());
            self.mentions.code.push(mention);
        }
    }

    #[inline(always)]
    fn add_node(&mut self, md: Md) {
        if !md.is_null() && self.recent_nodes.get(md).is_none() {
            self.recent_nodes.insert(md, ());
            self.mentions.debug_info.push(md);
        }
    }

    #[inline(always)]
    fn add_constant(&mut self, constant: Const) {
        // Any other that lives in its handle has one of the common types.
        if !constant.is_inline() || self.ctx.const_type(constant) == Type::I16 {
            self.add(Mention::Const(constant));
        }
    }

    fn body(&mut self, body: &Body) {
        let mut last_location = Md::NULL;
        for InstView { inst, op, ty, operands, .. } in body.views() {
            if !COMMON_TYPES.contains(&ty) {
                self.add(Mention::Type(ty));
            }
            for constant in operands.iter().filter_map(|operand| operand.as_const()) {
                self.add_constant(constant);
            }
            match op {
                Op::Gep(ty) | Op::Alloca { ty, .. } => self.add(Mention::Type(ty)),
                Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => self.add(Mention::Call(site)),
                Op::ShuffleVector(mask) => self.add_constant(mask),
                Op::Fence(_, scope) => self.add(Mention::Scope(scope)),
                Op::Load(access) | Op::Store(access) | Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access)
                    if access.is_atomic() =>
                {
                    self.add(Mention::Scope(access.scope))
                }
                _ => {}
            }
            if !body.attachments(inst).is_empty() {
                self.add(Mention::Attachments(body.attachments(inst)));
            }
            if body.location(inst) != last_location {
                last_location = body.location(inst);
                if let Some(location) = self.ctx.as_node(last_location) {
                    self.add_node(location.get(Field::Scope));
                    self.add_node(location.get(Field::InlinedAt));
                }
            }
            if body.has_records() {
                body.records_before(inst).for_each(|id| self.record(body.record(id)));
            }
        }
    }

    fn record(&mut self, record: &DebugRecord) {
        for md in [record.variable, record.expression, record.location] {
            self.add_node(md);
        }
        if let Some(assignment) = &record.assignment {
            self.add_node(assignment.id);
            self.add_node(assignment.address_expression);
        }
        let ctx = self.ctx;
        record.all_values().filter_map(|value| constant_as_metadata(ctx, value)).for_each(|md| self.add_node(md));
    }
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
                    self.push_operands(node);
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

    /// Leaves out the nodes and strings that are listed already.
    fn push_operands(&mut self, node: &Node) {
        let Index { node_positions, string_positions, .. } = &self.index;
        for_each_reference(self.ctx, node, |md| {
            let position = match (md.node_index(), md.as_symbol()) {
                (Some(slot), _) => node_positions[slot],
                (_, Some(text)) => string_positions[text.index()],
                _ => 0,
            };
            if position == 0 {
                self.stack.push((md, false));
            }
        });
    }

    /// Starts on the operands of a distinct node. They wait so that no cycle through it makes a uniqued node refer ahead.
    fn next_delayed(&mut self) -> Option<(Md, bool)> {
        while self.stack.is_empty() {
            let node = self.ctx.as_node(self.delayed.pop()?)?;
            self.push_operands(node);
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
        let mentions = parallel::map(tasks, |bodies| Collector::collect(module, bodies));

        let mut indexer = Indexer {
            ctx,
            index,
            seen: Set::default(),
            roots: Vec::new(),
            stack: Vec::new(),
            delayed: Vec::new(),
            distinct_nodes: Vec::new(),
        };
        COMMON_TYPES.into_iter().for_each(|ty| indexer.ty(ty));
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
        mentions.iter().flat_map(|task| &task.code).for_each(|&mention| indexer.mention(mention));
        module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|&node| indexer.metadata(node));
        indexer
            .index
            .globals
            .clone()
            .into_iter()
            .for_each(|id| indexer.mention(Mention::Attachments(module[id].attachments)));
        mentions.into_iter().flat_map(|task| task.debug_info).for_each(|md| indexer.metadata(md));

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
    #[inline(always)]
    pub fn reference(&self, ctx: &Context, md: Md) -> u64 {
        let before_nodes = self.strings.len() + self.metadata_constants.items.len();
        match (md.node_index(), md.as_symbol()) {
            (Some(slot), _) => before_nodes as u64 + u64::from(self.node_positions[slot]),
            (_, Some(text)) => self.string_positions[text.index()].into(),
            _ if md.is_null() => 0,
            _ => self.constant_reference(ctx, md),
        }
    }

    fn constant_reference(&self, ctx: &Context, md: Md) -> u64 {
        ctx.md_as_const(md).map_or(0, |constant| self.strings.len() as u64 + self.metadata_constants.id(constant) + 1)
    }
}
