//! One function's blocks and instructions. This file holds the storage and reads it; every change is in a submodule.

mod args;
mod bulk;
mod calls;
mod compact;
mod debug;
mod edit;
mod flow;
mod names;
mod references;
mod uses;
mod walks;

use std::collections::BTreeSet;

pub use bulk::{BodyBuffers, InstView};
pub use compact::Origins;
pub use debug::{Assignment, DebugRecord, RecordId, RecordKind};
pub use edit::{Position, Touch};
pub use references::Reference;
pub use uses::Use;

use crate::{
    Attachments, Block, Context, Flags, Inst, Intrinsic, Md, MdKind, Op, SideTable, Symbol, Type, Value, ValueKind,
};

/// The absent link in any list.
const NONE: u32 = u32::MAX;

#[inline]
fn link(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

/// An instruction or an argument.
#[derive(Clone)]
struct Row {
    op: Op,
    ty: Type,
    flags: Flags,
    intrinsic: Option<Intrinsic>,
    /// The operands are `start..start + len` of the pool.
    start: u32,
    len: u32,
    first_use: u32,
    block: u32,
    prev: u32,
    next: u32,
    /// Rises along the block, with gaps.
    order: u32,
    /// What has happened to it since the combiner left it.
    since_settled: Option<Touch>,
    /// Why it is in the log.
    logged: Option<Touch>,
}

const _: () = assert!(size_of::<Row>() == 48);

#[derive(Clone)]
struct BlockRow {
    first: u32,
    last: u32,
    /// This and all before it are phis, so the search for their end starts here. In valid IR it is nearly always the last.
    last_phi: u32,
    prev: u32,
    next: u32,
    first_use: u32,
    placed: bool,
    address_label: Symbol,
}

/// The code of one function.
///
/// Most readers take any [`Value`]: what is not an instruction has [`Op::Leaf`], no flags and no operands, so a pattern
/// can be matched without asking first. Handles of erased instructions and blocks are not reused
/// until the body is [compacted](Self::compact).
#[derive(Clone)]
pub struct Body {
    ctx: Context,
    arg_count: usize,
    /// The arguments, then the instructions.
    rows: Vec<Row>,
    operands: Vec<Value>,
    /// For each operand slot, its user and its neighbours in the use list.
    links: Vec<uses::Link>,
    /// For each operand slot of a phi, its block. Shorter than the pool if there is no phi further on.
    incoming: Vec<Block>,
    /// The phi, the block and the index of each entry that lies too far on for a search. Some may be out of date.
    far_entries: BTreeSet<(Inst, Block, usize)>,
    blocks: Vec<BlockRow>,
    inst_count: usize,
    block_count: usize,
    first_block: u32,
    last_block: u32,
    /// A bit for each intrinsic that was ever called. Several share one.
    intrinsics_called: u128,
    locations: SideTable<Inst, Md>,
    attachments: SideTable<Inst, Attachments>,
    names: names::Names,
    debug: debug::Records,
    log: edit::Log,
    references: references::Cache,
    version: u64,
    cfg_version: u64,
    well_typed_version: Option<u64>,
}

impl Body {
    /// A body with no blocks yet.
    pub fn new(ctx: &Context, params: &[Type]) -> Body {
        let mut body = Body {
            ctx: ctx.clone(),
            arg_count: params.len(),
            rows: Vec::new(),
            operands: Vec::new(),
            links: Vec::new(),
            incoming: Vec::new(),
            far_entries: BTreeSet::new(),
            blocks: Vec::new(),
            inst_count: 0,
            block_count: 0,
            first_block: NONE,
            last_block: NONE,
            intrinsics_called: 0,
            locations: SideTable::default(),
            attachments: SideTable::default(),
            names: names::Names::default(),
            debug: debug::Records::default(),
            log: edit::Log::default(),
            references: references::Cache::default(),
            version: 0,
            cfg_version: 0,
            well_typed_version: None,
        };
        for &ty in params {
            body.create(Op::Leaf, ty, Flags::NONE, &[]);
        }
        body
    }

    /// Makes room for about this many more instructions.
    pub fn reserve(&mut self, instructions: usize) {
        self.rows.reserve(instructions);
        self.operands.reserve(instructions * 2);
        self.links.reserve(instructions * 2);
    }

    #[inline]
    pub fn ctx(&self) -> &Context {
        &self.ctx
    }

    /// Rises with every change to the code. Names, locations and debug records do not count.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Rises with every change to the set of blocks or edges.
    #[inline]
    pub fn cfg_version(&self) -> u64 {
        self.cfg_version
    }

    pub fn args(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.arg_count).map(Value::arg)
    }

    /// How many instructions are in blocks.
    pub fn inst_count(&self) -> usize {
        self.inst_count
    }

    /// How many blocks are in the function.
    pub fn block_count(&self) -> usize {
        self.block_count
    }

    /// A bound on the index of every argument and instruction, erased ones too.
    #[inline]
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// A bound on the index of every block, erased ones too.
    #[inline]
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// A handle that no block has yet, for a node that an analysis adds to the CFG. The body knows nothing of it.
    pub fn virtual_block(&self) -> Block {
        Block(self.blocks.len() as u32)
    }

    /// The blocks that were made since [`block_bound`](Self::block_bound) was `bound`, erased ones too.
    pub fn blocks_since(&self, bound: usize) -> impl Iterator<Item = Block> + use<> {
        (bound as u32..self.blocks.len() as u32).map(Block)
    }

    #[inline]
    fn row(&self, inst: Inst) -> &Row {
        &self.rows[inst.0 as usize]
    }

    #[inline]
    fn row_mut(&mut self, inst: Inst) -> &mut Row {
        &mut self.rows[inst.0 as usize]
    }

    #[inline]
    fn row_of(&self, value: impl Into<Value>) -> Option<&Row> {
        // Any other value has a greater number than any row, so one test serves for the kind and for the bounds.
        self.rows.get(value.into().bits() as usize)
    }

    #[inline(always)]
    fn operands_of(&self, row: &Row) -> &[Value] {
        // The sum cannot overflow, which leaves one test of bounds.
        &self.operands[row.start as usize..row.start as usize + row.len as usize]
    }

    #[inline]
    fn block_row(&self, block: Block) -> &BlockRow {
        &self.blocks[block.0 as usize]
    }

    #[inline]
    fn block_row_mut(&mut self, block: Block) -> &mut BlockRow {
        &mut self.blocks[block.0 as usize]
    }

    #[inline]
    pub fn op(&self, value: impl Into<Value>) -> Op {
        self.row_of(value).map_or(Op::Leaf, |row| row.op)
    }

    #[inline(always)]
    pub fn ty(&self, value: impl Into<Value>) -> Type {
        let value = value.into();
        if let Some(row) = self.row_of(value) {
            return row.ty;
        }
        match value.kind() {
            ValueKind::Inst(inst) => self.row(inst).ty,
            ValueKind::Arg(index) => self.rows[index].ty,
            ValueKind::Const(constant) => self.ctx.const_type(constant),
            ValueKind::Block(_) => Type::LABEL,
        }
    }

    /// See [`Context::is_token_like`].
    #[inline]
    pub fn is_token_like(&self, value: impl Into<Value>) -> bool {
        self.ctx.is_token_like(self.ty(value))
    }

    #[inline]
    pub fn flags(&self, value: impl Into<Value>) -> Flags {
        self.row_of(value).map_or(Flags::NONE, |row| row.flags)
    }

    #[inline]
    pub fn operands(&self, value: impl Into<Value>) -> &[Value] {
        self.row_of(value).map_or(&[], |row| self.operands_of(row))
    }

    #[inline]
    pub fn operand(&self, value: impl Into<Value>, index: usize) -> Value {
        self.operands(value)[index]
    }

    /// The operation and its operands, for `match`.
    #[inline]
    pub fn def(&self, value: impl Into<Value>) -> (Op, &[Value]) {
        self.row_of(value).map_or((Op::Leaf, &[]), |row| (row.op, self.operands_of(row)))
    }

    /// The operands of `value` if it is exactly `op` with `N` operands.
    #[inline]
    pub fn matches<const N: usize>(&self, value: impl Into<Value>, op: Op) -> Option<[Value; N]> {
        let row = self.row_of(value).filter(|row| row.op == op)?;
        self.operands_of(row).try_into().ok()
    }

    /// The block of an instruction that is in one.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        debug_assert!(self.is_placed(inst), "{inst:?} is in no block");
        Block(self.row(inst).block)
    }

    /// Whether the instruction is in a block, which an erased one is not.
    #[inline]
    pub fn is_placed(&self, inst: Inst) -> bool {
        self.row(inst).block != NONE
    }

    /// Whether the block is in the function, which an erased one is not.
    #[inline]
    pub fn is_block_placed(&self, block: Block) -> bool {
        self.block_row(block).placed
    }

    /// Whether `first` is earlier than `second` in their common block. Takes constant time.
    #[inline]
    pub fn comes_before(&self, first: Inst, second: Inst) -> bool {
        debug_assert_eq!(self.row(first).block, self.row(second).block);
        self.row(first).order < self.row(second).order
    }

    /// The first of some instructions of one block.
    pub fn earliest(&self, insts: impl IntoIterator<Item = Inst>) -> Option<Inst> {
        insts.into_iter().reduce(|a, b| if self.comes_before(a, b) { a } else { b })
    }

    /// The last of some instructions of one block.
    pub fn latest(&self, insts: impl IntoIterator<Item = Inst>) -> Option<Inst> {
        insts.into_iter().reduce(|a, b| if self.comes_before(a, b) { b } else { a })
    }

    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        link(self.row(inst).next).map(Inst)
    }

    #[inline]
    pub fn prev(&self, inst: Inst) -> Option<Inst> {
        link(self.row(inst).prev).map(Inst)
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Inst> {
        link(self.block_row(block).first).map(Inst)
    }

    #[inline]
    pub fn last(&self, block: Block) -> Option<Inst> {
        link(self.block_row(block).last).map(Inst)
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        walks::Insts::<false> { body: self, next: self.block_row(block).first }
    }

    #[inline]
    pub fn insts_backwards(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        std::iter::successors(self.last(block), |&inst| self.prev(inst))
    }

    /// Every instruction, in layout order.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        let (mut next_block, mut next) = (self.first_block, NONE);
        std::iter::from_fn(move || {
            while next == NONE {
                let block = self.block_row(Block(link(next_block)?));
                (next_block, next) = (block.next, block.first);
            }
            let inst = Inst(next);
            next = self.row(inst).next;
            Some(inst)
        })
    }

    #[inline]
    pub fn entry(&self) -> Block {
        Block(link(self.first_block).expect("a body has a block"))
    }

    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        link(self.block_row(block).next).map(Block)
    }

    /// The blocks in layout order.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(link(self.first_block).map(Block), |&block| self.next_block(block))
    }

    /// The label by which `blockaddress` constants name the block; empty if none does.
    pub fn address_label(&self, block: Block) -> Symbol {
        self.block_row(block).address_label
    }

    pub fn is_address_taken(&self, block: Block) -> bool {
        !self.address_label(block).is_empty()
    }

    /// The `!dbg` attachment, or [`Md::NULL`].
    #[inline]
    pub fn location(&self, inst: Inst) -> Md {
        self.locations[inst]
    }

    /// Every attachment but `!dbg`.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> Attachments {
        self.attachments[inst]
    }

    #[inline]
    pub fn metadata(&self, value: impl Into<Value>, kind: MdKind) -> Option<Md> {
        self.ctx.attachment(self.attachments[value.into().as_inst()?], kind)
    }
}
