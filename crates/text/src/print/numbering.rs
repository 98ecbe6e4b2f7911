//! Gives numbers to nodes, attribute groups, unnamed globals and struct types, in LLVM's order of first use.

use hone_ir::{
    Attachments, Attr, AttrList, AttrSet, Block, Body, Const, ConstKind, Context, DebugRecord, GlobalId, GlobalKind,
    InstView, Map, Md, MdKind, Module, NodeKind, Op, Recent, Set, SideTable, Symbol, Type, Value, parallel,
};

use super::{function_tasks, of_kind};

/// The blocks that `blockaddress` names, with their number if they have no name.
type Labels = Map<(GlobalId, Symbol), (Block, u32)>;

#[derive(Default)]
pub struct Numbering {
    pub variables: Vec<GlobalId>,
    pub aliases: Vec<GlobalId>,
    pub ifuncs: Vec<GlobalId>,
    pub functions: Vec<GlobalId>,
    pub unnamed_globals: Map<GlobalId, u32>,
    /// The identified structs.
    pub structs: Vec<Type>,
    /// Also those whose name an earlier one has.
    pub unnamed_structs: Map<Type, u32>,
    pub groups: Vec<AttrSet>,
    pub group_numbers: Map<AttrSet, u32>,
    pub nodes: Vec<Md>,
    /// By node index: the number plus one, or zero.
    node_numbers: Vec<u32>,
    /// The order of the attachment kinds that have no fixed number.
    pub custom_kinds: Map<MdKind, usize>,
    pub labels: Labels,
    /// Nothing was numbered, so what has no number may still exist.
    pub is_absent: bool,
}

/// Something that a function mentions, in order of mention.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Type(Type),
    Const(Const),
    Attrs(AttrList),
    Attachments(Attachments),
    /// A node that gets a number, and one that is also searched for types.
    Node(Md),
    NodeWithTypes(Md),
}

/// Lists mentions, leaving out most repeats.
struct Collector<'a> {
    ctx: &'a Context,
    mentions: Vec<Mention>,
    recent: Recent<Mention>,
    labels: Labels,
}

impl<'a> Collector<'a> {
    fn new(ctx: &'a Context) -> Collector<'a> {
        Collector { ctx, mentions: Vec::new(), recent: Recent::default(), labels: Labels::default() }
    }

    #[inline(always)]
    fn add(&mut self, mention: Mention) {
        if self.recent.get(mention).is_none() {
            self.recent.insert(mention, ());
            self.mentions.push(mention);
        }
    }

    #[inline(always)]
    fn ty(&mut self, ty: Type) {
        if ty.is_composite() {
            self.add(Mention::Type(ty));
        }
    }

    #[inline(always)]
    fn value(&mut self, value: Value) {
        if let Some(constant) = value.as_const().filter(|constant| !constant.is_inline()) {
            self.add(Mention::Const(constant));
        }
    }

    #[inline(always)]
    fn node(&mut self, node: Md) {
        if node.is_node() && self.mentions.last() != Some(&Mention::Node(node)) {
            self.mentions.push(Mention::Node(node));
        }
    }

    fn function(&mut self, module: &Module, id: GlobalId, body: Option<&Body>) {
        let global = &module[id];
        self.ty(global.value_type);
        self.add(Mention::Attrs(global.attrs()));
        if let Some(header) = global.as_function() {
            for constant in [header.personality, header.prefix, header.prologue].into_iter().flatten() {
                self.value(constant.into());
            }
        }
        self.add(Mention::Attachments(global.attachments));
        let Some(body) = body else { return };
        for InstView { inst, op, ty, operands, .. } in body.views() {
            if body.has_records() {
                body.records_before(inst).for_each(|id| self.record(body.record(id)));
            }
            self.ty(ty);
            for &operand in operands {
                self.value(operand);
            }
            match op {
                Op::Gep(ty) | Op::Alloca { ty, .. } => self.ty(ty),
                Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => {
                    self.add(Mention::Attrs(self.ctx[site].attrs));
                    self.ty(self.ctx[site].ty);
                }
                _ => {}
            }
            self.node(body.location(inst));
            if !body.attachments(inst).is_empty() {
                self.add(Mention::Attachments(body.attachments(inst)));
            }
        }
        if body.blocks().any(|block| body.is_address_taken(block)) {
            let numbers = super::instructions::local_numbers(body);
            for block in body.blocks().filter(|&block| body.is_address_taken(block)) {
                self.labels.insert((id, body.address_label(block)), (block, numbers.of(block.into())));
            }
        }
    }

    fn record(&mut self, record: &DebugRecord) {
        record.values.iter().for_each(|&value| self.value(value));
        self.node(record.variable);
        if let Some(assignment) = &record.assignment {
            self.node(assignment.id);
            self.value(assignment.address);
        }
        self.node(record.location);
    }
}

/// Walks from mentions to everything that they lead to.
struct Walker<'a> {
    ctx: &'a Context,
    numbering: Numbering,
    seen: Set<Mention>,
    searched_nodes: SideTable<NodeIndex, bool>,
    struct_names: Set<Symbol>,
    stack: Vec<Md>,
}

#[derive(Clone, Copy)]
struct NodeIndex(usize);

impl hone_ir::Handle for NodeIndex {
    fn index(self) -> usize {
        self.0
    }
}

impl<'a> Walker<'a> {
    fn new(ctx: &'a Context, numbering: Numbering) -> Walker<'a> {
        Walker {
            ctx,
            numbering,
            seen: Set::default(),
            searched_nodes: SideTable::default(),
            struct_names: Set::default(),
            stack: Vec::new(),
        }
    }

    fn ty(&mut self, ty: Type) {
        if !ty.is_composite() || !self.seen.insert(Mention::Type(ty)) {
            return;
        }
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if let Some(name) = self.ctx.as_struct(ty).and_then(|data| data.name) {
                self.numbering.structs.push(ty);
                if name.is_empty() || !self.struct_names.insert(name) {
                    self.numbering.unnamed_structs.insert(ty, self.numbering.unnamed_structs.len() as u32);
                }
            }
            let is_new = |&part: &Type| part.is_composite() && self.seen.insert(Mention::Type(part));
            pending.extend(self.ctx.subtypes(ty).rev().filter(is_new));
        }
    }

    fn constant(&mut self, constant: Const) {
        if constant.is_inline() || !self.seen.insert(Mention::Const(constant)) {
            return;
        }
        self.ty(self.ctx.const_type(constant));
        let kind = self.ctx.const_kind(constant);
        match kind {
            ConstKind::Expr(expr) if let Op::Gep(element) = expr.op => self.ty(element),
            ConstKind::Metadata(md) => self.mention(Mention::NodeWithTypes(md)),
            _ => {}
        }
        kind.operands().iter().for_each(|&operand| self.constant(operand));
    }

    fn group(&mut self, set: AttrSet) {
        let Numbering { groups, group_numbers, .. } = &mut self.numbering;
        if !set.is_empty() {
            group_numbers.entry(set).or_insert_with(|| {
                groups.push(set);
                groups.len() as u32 - 1
            });
        }
    }

    fn number_nodes(&mut self, root: Md) {
        let Numbering { nodes, node_numbers, .. } = &mut self.numbering;
        self.stack.push(root);
        while let Some(md) = self.stack.pop() {
            let Some(index) = md.node_index() else { continue };
            if index >= node_numbers.len() {
                node_numbers.resize(self.ctx.node_bound(), 0);
            }
            if node_numbers[index] == 0
                && let Some(node) = self.ctx.as_node(md).filter(|node| node.kind != NodeKind::Expression)
            {
                nodes.push(md);
                node_numbers[index] = nodes.len() as u32;
                let is_new = |child: &Md| {
                    child.node_index().is_some_and(|index| node_numbers.get(index).is_none_or(|&number| number == 0))
                };
                match node.as_location() {
                    Some([_, _, scope, inlined_at, ..]) => {
                        self.stack.extend([inlined_at, scope].into_iter().filter(is_new))
                    }
                    None => node.children().rev().filter(is_new).for_each(|child| self.stack.push(child)),
                }
            }
        }
    }

    fn search_for_types(&mut self, root: Md) {
        let mut pending = vec![root];
        while let Some(md) = pending.pop() {
            if let Some(constant) = self.ctx.md_as_const(md) {
                self.constant(constant);
            } else if let Some(index) = md.node_index()
                && !std::mem::replace(&mut self.searched_nodes[NodeIndex(index)], true)
            {
                pending.extend(self.ctx.as_node(md).into_iter().flat_map(|node| node.children().rev()));
            }
        }
    }

    fn mention(&mut self, mention: Mention) {
        let ctx = self.ctx;
        match mention {
            Mention::Type(ty) => self.ty(ty),
            Mention::Const(constant) => self.constant(constant),
            Mention::Node(node) => self.number_nodes(node),
            Mention::NodeWithTypes(node) => {
                self.number_nodes(node);
                self.search_for_types(node);
            }
            _ if !self.seen.insert(mention) => {}
            Mention::Attrs(list) => {
                self.group(ctx[list].function);
                for attr in ctx[list].sets().flat_map(|set| ctx[set].iter()) {
                    if let Attr::Type(_, ty) = *attr {
                        self.ty(ty);
                    }
                }
            }
            Mention::Attachments(list) => {
                for &(kind, _) in ctx[list].iter().filter(|entry| entry.0.fixed_number().is_none()) {
                    let next = self.numbering.custom_kinds.len();
                    self.numbering.custom_kinds.entry(kind).or_insert(next);
                }
                for (kind, node) in self.numbering.in_print_order(&ctx[list]) {
                    self.mention(if kind == MdKind::DBG { Mention::Node(node) } else { Mention::NodeWithTypes(node) });
                }
            }
        }
    }
}

impl Numbering {
    pub fn absent() -> Numbering {
        Numbering { is_absent: true, ..Numbering::default() }
    }

    pub fn new(module: &Module) -> Numbering {
        let ctx = module.ctx();
        let variables = of_kind(module, |kind| matches!(kind, GlobalKind::Variable(_)));
        let aliases = of_kind(module, |kind| matches!(kind, GlobalKind::Alias(_)));
        let ifuncs = of_kind(module, |kind| matches!(kind, GlobalKind::IFunc(_)));
        let functions = of_kind(module, |kind| matches!(kind, GlobalKind::Function(_)));
        let mut walker = Walker::new(ctx, Numbering::default());
        for &id in variables.iter().chain(&aliases).chain(&ifuncs) {
            walker.ty(module[id].value_type);
            module[id].constants().for_each(|constant| walker.constant(constant));
            walker.group(module[id].as_variable().map(|variable| variable.attrs).unwrap_or_default());
            walker.mention(Mention::Attachments(module[id].attachments));
        }
        module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|&node| walker.number_nodes(node));
        functions.iter().for_each(|&id| walker.group(ctx[module[id].attrs()].function));
        let collect = |ids: &[GlobalId]| {
            let mut collector = Collector::new(ctx);
            ids.iter().for_each(|&id| collector.function(module, id, module.body(id)));
            (collector.mentions, collector.labels)
        };
        for (mentions, labels) in parallel::map(function_tasks(module, &functions), collect) {
            mentions.into_iter().for_each(|mention| walker.mention(mention));
            walker.numbering.labels.extend(labels);
        }
        module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|&node| walker.search_for_types(node));
        // LLVM omits a type that only debug nodes mention, and then cannot read its own text.
        for index in 0..walker.numbering.nodes.len() {
            for &operand in ctx.md_operands(walker.numbering.nodes[index]) {
                if let Some(constant) = ctx.md_as_const(operand) {
                    walker.constant(constant);
                }
            }
        }
        let all = [&variables, &aliases, &ifuncs, &functions].into_iter().flatten();
        let unnamed_globals = all.copied().filter(|&id| module[id].name().is_empty()).zip(0..).collect();
        Numbering { variables, aliases, ifuncs, functions, unnamed_globals, ..walker.numbering }
    }

    pub fn of_function(module: &Module, id: GlobalId, body: &Body) -> Numbering {
        let mut collector = Collector::new(module.ctx());
        collector.function(module, id, Some(body));
        let mut walker = Walker::new(module.ctx(), Numbering::default());
        collector.mentions.into_iter().for_each(|mention| walker.mention(mention));
        Numbering { labels: collector.labels, ..walker.numbering }
    }

    #[inline]
    pub fn node_number(&self, node: Md) -> Option<u32> {
        self.node_numbers.get(node.node_index()?)?.checked_sub(1)
    }

    #[inline]
    pub fn in_print_order(&self, attachments: &[(MdKind, Md)]) -> smallvec::SmallVec<[(MdKind, Md); 4]> {
        let mut sorted = smallvec::SmallVec::from_slice(attachments);
        if self.custom_kinds.len() > 1 {
            sorted.sort_by_key(|(kind, _)| self.custom_kinds.get(kind));
        }
        sorted
    }
}
