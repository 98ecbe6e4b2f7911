//! A function without its names and debug info, in a form that can be hashed and compared.

use hone_ir::{
    Attachments, AttrList, Block, Body, CallingConv, Const, Context, Flags, GlobalId, Inst, Map, Md, MdKind, Module,
    NodeKind, Op, SideTable, Symbol, Type, Value, ValueKind,
};

/// What can be told without a look at the code. Most functions differ in this from all others.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Outline {
    ty: Type,
    attrs: AttrList,
    conv: CallingConv,
    runtime: (Option<Symbol>, Option<Const>),
    place: (u32, Symbol, Symbol),
    attachments: Attachments,
    /// A call needs a location if its caller and its callee have debug info.
    has_debug_info: bool,
    size: (usize, usize),
}

impl Outline {
    pub fn of(module: &Module, id: GlobalId, body: &Body) -> Outline {
        let (global, header) = (&module[id], module[id].as_function().expect("it is a function"));
        let attachments = module.ctx().with_attachment(global.attachments, MdKind::DBG, None);
        Outline {
            ty: global.value_type,
            attrs: header.attrs,
            conv: header.conv,
            runtime: (header.gc, header.personality),
            place: (global.address_space, global.section, global.partition),
            attachments,
            has_debug_info: attachments != global.attachments,
            size: (body.block_count(), body.inst_count()),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Token {
    Inst(Op, Type, Flags),
    /// Of the type that an address steps over, only the size matters.
    Step(Type, Flags, u64),
    Arg(usize),
    /// By their places in the layout.
    Result(u32),
    Block(u32),
    Const(Const),
    /// The callee of a call of the function itself.
    Recursion,
    Attachment(MdKind),
    Node(Md),
    /// An alias scope or its domain, numbered in the order in which they are first named.
    Scope(u32),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape(Vec<Token>);

struct Writer<'a> {
    module: &'a Module,
    ctx: &'a Context,
    body: &'a Body,
    /// The function, if a call of it is sure to run this very code.
    itself: Option<GlobalId>,
    results: SideTable<Inst, u32>,
    blocks: SideTable<Block, u32>,
    scopes: Map<Md, u32>,
    tokens: Vec<Token>,
}

impl Shape {
    pub fn of(module: &Module, id: GlobalId, body: &Body) -> Shape {
        let mut results = SideTable::with_len(body.row_count());
        let mut blocks = SideTable::with_len(body.block_bound());
        body.all_insts().zip(0..).for_each(|(inst, number)| results[inst] = number);
        body.blocks().zip(0..).for_each(|(block, number)| blocks[block] = number);
        let (itself, tokens) = ((!module.is_interposable(id)).then_some(id), Vec::with_capacity(body.inst_count() * 4));
        let mut writer =
            Writer { module, ctx: module.ctx(), body, itself, results, blocks, scopes: Map::default(), tokens };
        body.all_insts().for_each(|inst| writer.instruction(inst));
        Shape(writer.tokens)
    }
}

impl Writer<'_> {
    fn instruction(&mut self, inst: Inst) {
        let (body, layout) = (self.body, self.module.layout());
        let (ty, flags) = (body.ty(inst), body.flags(inst));
        match body.def(inst) {
            (Op::Gep(element), [_, _]) if let Some(size) = layout.alloc_size(element) => {
                self.tokens.push(Token::Step(ty, flags, size))
            }
            (op, _) => self.tokens.push(Token::Inst(op, ty, flags)),
        }

        let is_recursion = self.itself.is_some() && self.module.callee(body, inst) == self.itself;
        let operands = body.operands(inst);
        if let Some(list) = hone_edit::mapper::declared_scopes(body, inst) {
            self.scope_list(list);
            self.operand(operands[operands.len() - 1]);
        } else {
            operands[..operands.len() - usize::from(is_recursion)].iter().for_each(|&operand| self.operand(operand));
        }
        self.tokens.extend(is_recursion.then_some(Token::Recursion));
        if body.op(inst) == Op::Phi {
            body.incoming_blocks(inst).iter().for_each(|&block| self.operand(block.into()));
        }
        self.ctx[body.attachments(inst)].iter().for_each(|&(kind, node)| self.attachment(kind, node));
    }

    fn operand(&mut self, value: Value) {
        self.tokens.push(match value.kind() {
            ValueKind::Inst(inst) => Token::Result(self.results[inst]),
            ValueKind::Arg(index) => Token::Arg(index),
            ValueKind::Block(block) => Token::Block(self.blocks[block]),
            ValueKind::Const(constant) => Token::Const(constant),
        });
    }

    fn attachment(&mut self, kind: MdKind, node: Md) {
        let ctx = self.ctx;
        if kind == MdKind::DI_ASSIGN_ID || &ctx[kind.0] == b"heapallocsite" {
            return;
        }
        match kind {
            MdKind::ALIAS_SCOPE | MdKind::NOALIAS => {
                self.tokens.push(Token::Attachment(kind));
                self.scope_list(node);
            }
            // With debug info, a loop that has no property still has a node.
            MdKind::LOOP => {
                let entries = ctx.md_operands(node).iter().skip(1);
                for &property in entries.filter(|&&entry| ctx.node_kind(entry) != Some(NodeKind::Location)) {
                    self.tokens.extend([Token::Attachment(kind), Token::Node(property)]);
                }
            }
            _ => self.tokens.extend([Token::Attachment(kind), Token::Node(node)]),
        }
    }

    fn scope_list(&mut self, list: Md) {
        for &scope in self.ctx.md_operands(list) {
            for node in [scope, self.ctx.md_operands(scope).get(1).copied().unwrap_or(Md::NULL)] {
                let next = self.scopes.len() as u32;
                self.tokens.push(Token::Scope(*self.scopes.entry(node).or_insert(next)));
            }
        }
    }
}
