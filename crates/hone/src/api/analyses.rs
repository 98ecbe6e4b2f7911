//! Dominators, post-dominators, loops, known bits and effects.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use hone_analysis::{Dominators, Facts, PostDominators};
use hone_ir::{Body, ConstKind, Handle, Op};

use super::{Block, Function, Value};
use crate::Result;
use crate::error::require;

/// A natural loop, as it was when [`Function::loops`] was called.
#[derive(Clone, Debug)]
pub struct Loop {
    blocks: Vec<Block>,
    exits: Vec<Block>,
    parent: Option<usize>,
    depth: u32,
}

impl Loop {
    /// The block where each round starts.
    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    /// The blocks, those of inner loops too. Each comes after all that dominate it.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The blocks outside the loop to which it leads, each once.
    pub fn exits(&self) -> &[Block] {
        &self.exits
    }

    /// The position in the list of the loop around this one.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// 1 for an outermost loop.
    pub fn depth(&self) -> u32 {
        self.depth
    }
}

/// The bits that a value is sure to have unless it is poison. A later release may know more.
#[derive(Clone, Debug)]
pub struct KnownBits(hone_num::KnownBits);

impl KnownBits {
    /// The number of bits in the value, or in each of its lanes.
    pub fn width(&self) -> u32 {
        self.0.width()
    }

    /// One bit, counted from the least significant; `None` if it is not known or there is none.
    pub fn bit(&self, index: u32) -> Option<bool> {
        (index < self.width() && self.0.known().bit(index)).then(|| self.0.one.bit(index))
    }

    /// Those of the low 128 bits that are sure to be 0.
    pub fn zeros(&self) -> u128 {
        self.0.zero.resize(128, false).to_u128().unwrap_or_default()
    }

    /// Those of the low 128 bits that are sure to be 1.
    pub fn ones(&self) -> u128 {
        self.0.one.resize(128, false).to_u128().unwrap_or_default()
    }
}

/// An analysis of the CFG, with the version that it describes.
pub(super) type Cached<T> = Mutex<Option<(u64, Arc<T>)>>;

/// Analyses. Each answers for the code as it is now.
impl Function<'_> {
    fn cfg_analysis<T>(&self, cache: &Cached<T>, build: fn(&Body) -> T) -> Arc<T> {
        let (mut cache, version) = (cache.lock().unwrap_or_else(PoisonError::into_inner), self.body.cfg_version());
        cache.take_if(|cached| cached.0 != version);
        cache.get_or_insert_with(|| (version, Arc::new(build(&self.body)))).1.clone()
    }

    pub(super) fn dominators(&self) -> Arc<Dominators> {
        self.cfg_analysis(&self.caches.dominators, Dominators::new)
    }

    fn post_dominators(&self) -> Arc<PostDominators> {
        self.cfg_analysis(&self.caches.post_dominators, PostDominators::new)
    }

    /// The depth of the deepest type that an analysis of the value itself may measure.
    pub(super) fn nesting_of(&self, value: hone_ir::Value) -> u32 {
        let (ctx, mut deepest) = (self.scope.ir.ctx(), 0);
        let of_op = |op| if let Op::Gep(ty) | Op::Alloca { ty, .. } = op { ctx.type_depth(ty) } else { 0 };
        let Some(constant) = value.as_const() else { return of_op(self.body.op(value)) };
        ctx.any_part(constant, |part| {
            deepest = deepest.max(match part {
                ConstKind::Global(id) => ctx.type_depth(self.scope.ir[*id].value_type),
                ConstKind::Expr(expr) => of_op(expr.op),
                _ => 0,
            });
            false
        });
        deepest
    }

    /// The same for all the code. While that is being edited, it is not worth knowing.
    pub(super) fn nesting(&self) -> u32 {
        let Cow::Borrowed(body) = self.body else { return u32::MAX };
        let values = body.all_insts().flat_map(|inst| body.operands(inst).iter().copied());
        *self.nesting.get_or_init(|| values.map(|value| self.nesting_of(value)).max().unwrap_or(0))
    }

    /// The blocks that the entry can reach, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> Vec<Block> {
        self.wrap_blocks(self.dominators().reverse_post_order().iter().copied())
    }

    /// Whether every path from the entry to `below` goes through `above`. A block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> Result<bool> {
        Ok(self.dominators().dominates(self.raw_block(above)?, self.raw_block(below)?))
    }

    /// The nearest other block that dominates this one; `None` for the entry and for a block that it cannot reach.
    pub fn immediate_dominator(&self, block: Block) -> Result<Option<Block>> {
        Ok(self.dominators().immediate(self.raw_block(block)?).map(|above| self.wrap_block(above)))
    }

    /// Whether every path from `earlier` to an exit goes through `later`. A block post-dominates itself.
    ///
    /// An exit is a block whose terminator may leave the function, is `unreachable` or is still missing. A block that
    /// leads to none of these, as in an endless loop, is an exit too. Calls that unwind or never return do not count.
    pub fn post_dominates(&self, later: Block, earlier: Block) -> Result<bool> {
        Ok(self.post_dominators().post_dominates(self.raw_block(later)?, self.raw_block(earlier)?))
    }

    /// The nearest other block that [post-dominates](Self::post_dominates) this one, if there is any.
    pub fn immediate_post_dominator(&self, block: Block) -> Result<Option<Block>> {
        Ok(self.post_dominators().immediate(self.raw_block(block)?).map(|later| self.wrap_block(later)))
    }

    /// Whether code just before `instruction` may use `value`.
    pub fn is_available(&self, value: Value, instruction: Value) -> Result<bool> {
        Ok(self.dominators().available_at(&self.body, self.raw(value)?, self.raw_inst(instruction)?))
    }

    /// Every loop, each before those within it. A cycle with more than one way in is no loop.
    pub fn loops(&self) -> Vec<Loop> {
        let mut body = Body::clone(&self.body);
        let loops = hone_edit::Function::new(self.scope.ir, self.id, &mut body).loops();
        let describe = |own| Loop {
            blocks: self.wrap_blocks(loops.blocks(own).iter().copied()),
            exits: self.wrap_blocks(loops.exits(&body, own).into_iter()),
            parent: loops.parent(own).map(Handle::index),
            depth: loops.depth(own),
        };
        loops.loops().map(describe).collect()
    }

    /// What is known of an integer or pointer, or of every lane of a vector of them.
    pub fn known_bits(&self, value: Value) -> Result<KnownBits> {
        let raw = self.raw(value)?;
        let lane = self.body.ctx().scalar(self.body.ty(raw));
        require!(lane.is_int() || lane.is_pointer(), "only integers and pointers have known bits");
        let ask = || Facts::new(self.scope.ir, &self.scope.ir[self.id], &self.body, self.env).known_bits(raw);
        Ok(KnownBits(self.context().with_stack_for(self.nesting().max(self.nesting_of(raw)), ask)))
    }

    /// Whether an instruction may read memory.
    pub fn may_read(&self, instruction: Value) -> Result<bool> {
        Ok(self.scope.ir.may_read(&self.body, self.raw_inst(instruction)?))
    }

    /// Whether an instruction may write memory.
    pub fn may_write(&self, instruction: Value) -> Result<bool> {
        Ok(self.scope.ir.may_write(&self.body, self.raw_inst(instruction)?))
    }

    /// Whether an instruction may write memory, unwind or never end.
    pub fn has_side_effects(&self, instruction: Value) -> Result<bool> {
        Ok(self.scope.ir.has_side_effects(&self.body, self.raw_inst(instruction)?))
    }
}
