//! Walking the code of a function.

use std::borrow::Cow;
use std::sync::OnceLock;

use hone_analysis::{Dominators, PostDominators};
use hone_ir::{Access, Body, CallSiteData, GlobalId, Inst, Map, Md, Op};
use hone_num::FloatEnv;
use hone_text::Listing;

use super::analyses::Cached;
use super::attributes::Attributed;
use super::{Block, Flags, Global, Header, Layout, Opcode, Ordering, Place, Scope, Stamp, TailCall, Type, Value};
use crate::error::require;
use crate::{Context, Error, Result, SourceLocation};

/// The code of a function, from [`Module::function`](crate::Module::function). A [`Builder`](crate::Builder) has all
/// these methods too. Lists are copies, so code may be edited while one is walked.
pub struct Function<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) id: GlobalId,
    /// Copied at the first edit.
    pub(super) body: Cow<'a, Body>,
    pub(super) env: FloatEnv,
    /// How deeply the types nest that the unedited code mentions.
    pub(super) nesting: OnceLock<u32>,
    pub(super) stamp: Stamp,
    pub(super) caches: Caches,
}

#[derive(Default)]
pub(super) struct Caches {
    pub dominators: Cached<Dominators>,
    pub post_dominators: Cached<PostDominators>,
    /// Is set once edited code has passed the verifier, until the next edit.
    pub verified: OnceLock<()>,
    /// The debug variable that records name for each parameter number, once that was asked.
    pub parameters: Option<Map<Md, Md>>,
    listing: OnceLock<Listing>,
}

impl<'a> Function<'a> {
    pub(super) fn new(scope: Scope<'a>, id: GlobalId, body: Cow<'a, Body>, stamp: Stamp) -> Function<'a> {
        let env = hone_edit::Function::new(scope.ir, id, &mut Body::new(scope.ir.ctx(), &[])).env;
        Function { scope, id, body, env, stamp, nesting: OnceLock::new(), caches: Caches::default() }
    }

    pub(super) fn raw(&self, value: Value) -> Result<hone_ir::Value> {
        if value.is_constant() {
            return Ok(self.scope.own_constant(value)?.into());
        }
        let is_own = value.owner == self.stamp;
        require!(Handle: is_own, "the value belongs to another function or builder, or is out of date");
        let is_placed = value.raw.as_inst().is_none_or(|inst| self.body.is_placed(inst));
        require!(Handle: is_placed, "the instruction was erased");
        Ok(value.raw)
    }

    pub(super) fn raw_inst(&self, value: Value) -> Result<Inst> {
        self.raw(value)?.as_inst().ok_or_else(|| Error::misuse("the value is no instruction"))
    }

    pub(super) fn raw_block(&self, block: Block) -> Result<hone_ir::Block> {
        let is_own = block.owner == self.stamp;
        require!(Handle: is_own, "the block belongs to another function or builder, or is out of date");
        require!(Handle: self.body.is_block_placed(block.raw), "the block was erased");
        Ok(block.raw)
    }

    pub(super) fn raw_phi(&self, value: Value) -> Result<Inst> {
        let inst = self.raw_inst(value)?;
        require!(self.body.op(inst) == Op::Phi, "the instruction is no phi");
        Ok(inst)
    }

    pub(super) fn raw_call(&self, value: Value) -> Result<(Inst, &CallSiteData)> {
        let inst = self.raw_inst(value)?;
        Ok((inst, self.body.call_site(inst).ok_or_else(|| Error::misuse("the instruction is no call"))?))
    }

    pub(super) fn raw_access(&self, value: Value) -> Result<Access> {
        self.body.op(self.raw(value)?).access().ok_or_else(|| Error::misuse("the value is no access to memory"))
    }

    pub(super) fn attributed(&self, call: Value) -> Result<Attributed<'a>> {
        let (inst, site) = self.raw_call(call)?;
        let params = self.body.call_args(inst).iter().map(|&arg| self.body.ty(arg)).collect();
        Ok(Attributed { scope: self.scope, list: site.attrs, result: self.body.ty(inst), params })
    }

    pub(super) fn wrap(&self, raw: impl Into<hone_ir::Value>) -> Value {
        let raw = raw.into();
        let local = Value { raw, context: self.scope.context.stamp, owner: self.stamp };
        raw.as_const().map_or(local, |constant| self.scope.wrap_constant(constant))
    }

    fn wrap_all(&self, values: impl Iterator<Item = impl Into<hone_ir::Value>>) -> Vec<Value> {
        values.map(|value| self.wrap(value)).collect()
    }

    pub(super) fn wrap_block(&self, raw: hone_ir::Block) -> Block {
        Block { raw, owner: self.stamp }
    }

    pub(super) fn wrap_blocks(&self, blocks: impl Iterator<Item = hone_ir::Block>) -> Vec<Block> {
        blocks.map(|block| self.wrap_block(block)).collect()
    }

    /// The context, which makes types and constants.
    pub fn context(&self) -> &'a Context {
        self.scope.context
    }

    /// The sizes of types on the module's target.
    pub fn layout(&self) -> Layout<'a> {
        Layout(self.scope)
    }

    /// The function itself.
    pub fn global(&self) -> Global {
        self.scope.wrap_global(self.id)
    }

    /// Like [`Module::lookup`](crate::Module::lookup). It does not find what builders that are still at work declared.
    pub fn lookup(&self, name: &str) -> Option<Global> {
        self.scope.lookup(name)
    }

    /// The properties of any global of the module.
    pub fn header(&self, global: Global) -> Result<Header<'a>> {
        self.scope.header(global)
    }

    /// The parameters.
    pub fn params(&self) -> Vec<Value> {
        self.wrap_all(self.body.args())
    }

    /// One parameter, counted from 0.
    pub fn param(&self, index: usize) -> Result<Value> {
        require!(index < self.body.args().len(), "there is no parameter {index}");
        Ok(self.wrap(hone_ir::Value::arg(index)))
    }

    /// The block where the function starts.
    pub fn entry(&self) -> Block {
        self.wrap_block(self.body.entry())
    }

    /// The blocks, in the order in which they are written.
    pub fn blocks(&self) -> Vec<Block> {
        self.wrap_blocks(self.body.blocks())
    }

    /// Every instruction, in the order in which they are written.
    pub fn instructions(&self) -> Vec<Value> {
        self.wrap_all(self.body.all_insts())
    }

    /// The instructions of one block.
    pub fn instructions_in(&self, block: Block) -> Result<Vec<Value>> {
        Ok(self.wrap_all(self.body.insts(self.raw_block(block)?)))
    }

    /// The instruction that ends a block, once it has one.
    pub fn terminator(&self, block: Block) -> Result<Option<Value>> {
        Ok(self.body.terminator(self.raw_block(block)?).map(|last| self.wrap(last)))
    }

    /// The target of each edge that leaves a block: the true one first, a switch's default first, an `invoke`'s normal
    /// one first.
    pub fn successors(&self, block: Block) -> Result<Vec<Block>> {
        Ok(self.wrap_blocks(self.body.successors(self.raw_block(block)?)))
    }

    /// The source of each edge that enters a block, so one block may come more than once.
    pub fn predecessors(&self, block: Block) -> Result<Vec<Block>> {
        Ok(self.wrap_blocks(self.body.predecessors(self.raw_block(block)?)))
    }

    /// The name of a block; empty for one that prints as a number.
    pub fn block_name(&self, block: Block) -> Result<Cow<'_, str>> {
        Ok(String::from_utf8_lossy(self.body.name(self.raw_block(block)?)))
    }

    /// The block of an instruction.
    pub fn block_of(&self, instruction: Value) -> Result<Block> {
        Ok(self.wrap_block(self.body.block_of(self.raw_inst(instruction)?)))
    }

    /// The name of a value without `%`; empty for a constant and for a value that prints as a number.
    pub fn name(&self, value: Value) -> Result<Cow<'_, str>> {
        Ok(String::from_utf8_lossy(self.body.name(self.raw(value)?)))
    }

    /// An instruction as one line without metadata, or another value as an operand. This is for people to read.
    pub fn text(&self, value: Value) -> Result<String> {
        let (raw, listing) = (self.raw(value)?, self.caches.listing.get_or_init(|| Listing::new(&self.body)));
        let print = if value.is_instruction() { Listing::line } else { Listing::operand };
        Ok(self.context().with_stack(|| print(listing, self.scope.ir, &self.body, raw)))
    }

    /// Where an instruction came from, if debug info says so.
    pub fn location(&self, instruction: Value) -> Result<Option<SourceLocation>> {
        Ok(SourceLocation::of(self.body.ctx(), self.body.location(self.raw_inst(instruction)?)))
    }

    /// The type of a value; `void` for an instruction without a result.
    pub fn type_of(&self, value: Value) -> Result<Type> {
        Ok(self.context().wrap_type(self.body.ty(self.raw(value)?)))
    }

    /// What an instruction does; `None` for a parameter or constant.
    pub fn opcode(&self, value: Value) -> Result<Option<Opcode>> {
        Ok(Opcode::of(self.body.op(self.raw(value)?)))
    }

    /// The same as the text format spells it, such as `add` or `call`.
    pub fn keyword(&self, instruction: Value) -> Result<&'static str> {
        Ok(self.body.op(self.raw_inst(instruction)?).name())
    }

    /// The operands of an instruction, as [`Opcode`] lists them; none for another value. Blocks are no operands.
    pub fn operands(&self, value: Value) -> Result<Vec<Value>> {
        let operands = self.body.operands(self.raw(value)?).iter().copied();
        Ok(self.wrap_all(operands.filter(|operand| operand.as_block().is_none())))
    }

    /// The flags of an instruction; none for another value.
    pub fn flags(&self, value: Value) -> Result<Flags> {
        Ok(Flags(self.body.flags(self.raw(value)?)))
    }

    /// The instruction of each use of a value in this function, so one may come more than once. For a constant this
    /// searches the whole function.
    pub fn users(&self, value: Value) -> Result<Vec<Value>> {
        let (raw, body) = (self.raw(value)?, &*self.body);
        let uses_in =
            |inst: Inst| body.operands(inst).iter().filter(move |&&operand| operand == raw).map(move |_| inst);
        Ok(if raw.is_const() {
            self.wrap_all(body.all_insts().flat_map(uses_in))
        } else {
            self.wrap_all(body.users(raw))
        })
    }

    /// What a phi yields on each edge into its block.
    pub fn incoming(&self, phi: Value) -> Result<Vec<(Value, Block)>> {
        let entries = self.body.incoming(self.raw_phi(phi)?);
        Ok(entries.map(|(value, block)| (self.wrap(value), self.wrap_block(block))).collect())
    }

    /// The global that `value` calls by name; `None` for an indirect call, and for what is no call.
    pub fn callee(&self, value: Value) -> Result<Option<Global>> {
        Ok(self.body.called_global(self.raw(value)?).map(|id| self.scope.wrap_global(id)))
    }

    /// The arguments of a call.
    pub fn arguments(&self, call: Value) -> Result<Vec<Value>> {
        Ok(self.wrap_all(self.body.call_args(self.raw_call(call)?.0).iter().copied()))
    }

    /// The tag and inputs of each operand bundle of a call.
    pub fn bundles(&self, call: Value) -> Result<Vec<(String, Vec<Value>)>> {
        let tag = |tag: hone_ir::Symbol| String::from_utf8_lossy(&self.body.ctx()[tag]).into_owned();
        let bundles = self.body.bundles(self.raw_call(call)?.0);
        Ok(bundles.map(|(name, inputs)| (tag(name), self.wrap_all(inputs.iter().copied()))).collect())
    }

    /// The attributes on a call itself, each as the text format spells it.
    pub fn attributes(&self, call: Value, place: Place) -> Result<Vec<String>> {
        self.attributed(call)?.texts(place)
    }

    /// Whether a call may reuse this function's frame.
    pub fn tail_call(&self, call: Value) -> Result<TailCall> {
        Ok(TailCall::of(self.raw_call(call)?.1.tail))
    }

    /// What an `alloca` holds, what a `getelementptr` indexes, or the function type that a call is made with.
    pub fn stated_type(&self, instruction: Value) -> Result<Type> {
        Ok(self.context().wrap_type(match self.body.op(self.raw(instruction)?) {
            Op::Alloca { ty, .. } | Op::Gep(ty) => ty,
            op if let Some(site) = op.call_site() => self.body.ctx()[site].ty,
            _ => return Err(Error::misuse("the value is no alloca, getelementptr or call")),
        }))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn path(&self, instruction: Value) -> Result<Vec<u32>> {
        match self.body.op(self.raw(instruction)?) {
            Op::ExtractValue(path) | Op::InsertValue(path) => Ok(self.body.ctx()[path].to_vec()),
            _ => Err(Error::misuse("the value is no extractvalue or insertvalue")),
        }
    }

    /// The mask of a `shufflevector`, as a constant vector of `i32`.
    pub fn mask(&self, shuffle: Value) -> Result<Value> {
        match self.body.op(self.raw(shuffle)?) {
            Op::ShuffleVector(mask) => Ok(self.wrap(mask)),
            _ => Err(Error::misuse("the value is no shufflevector")),
        }
    }

    /// The alignment of an `alloca` or of an access to memory, in bytes.
    pub fn alignment(&self, instruction: Value) -> Result<u64> {
        match self.body.op(self.raw(instruction)?) {
            Op::Alloca { align, .. } => Ok(align.bytes()),
            _ => Ok(self.raw_access(instruction)?.align.bytes()),
        }
    }

    /// The ordering of a `fence` or of an access to memory.
    pub fn ordering(&self, instruction: Value) -> Result<Ordering> {
        match self.body.op(self.raw(instruction)?) {
            Op::Fence(ordering, _) => Ok(Ordering::of(ordering)),
            _ => Ok(Ordering::of(self.raw_access(instruction)?.ordering)),
        }
    }

    /// With which threads a `fence` or an access is ordered, such as `singlethread`; empty for all of them.
    pub fn sync_scope(&self, instruction: Value) -> Result<Cow<'a, str>> {
        let scope = match self.body.op(self.raw(instruction)?) {
            Op::Fence(_, scope) => scope,
            _ => self.raw_access(instruction)?.scope,
        };
        let ctx = self.scope.ir.ctx();
        Ok(String::from_utf8_lossy(&ctx[ctx.sync_scope_name(scope)]))
    }

    /// Whether an access to memory is volatile.
    pub fn is_volatile(&self, access: Value) -> Result<bool> {
        Ok(self.raw_access(access)?.volatile)
    }
}
