//! A function block: its values, names, attachments and debug records.

use hone_ir::{
    Attachments, Block, Body, BodyBuffers, Bundle, CallSite, Context, Flags, GlobalId, Inst, Map, Md, MdKind, Module,
    NodeKind, Op, Position, Recent, RecordId, RecordKind, Type, Value,
};
use hone_upgrade::{DebugOperand, debug_record};
use smallvec::SmallVec;

use super::Tables;
use super::constants::{self, Findings};
use super::metadata::{self, Contents};
use super::stream::{self, BlockInfo, Entry, Fields, OrMalformed, Read, Unopened, malformed};
use crate::codes::function::*;
use crate::codes::{block, other};

/// What the last record made, which a debug location may follow.
#[derive(Clone, Copy)]
pub enum Made {
    Inst(Inst),
    /// From a call of a debug intrinsic.
    Record(RecordId),
}

/// One worker's state, reused from function to function.
pub struct BodyReader<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub tables: &'a Tables,
    pub findings: Findings,
    pub body: Body,
    buffers: BodyBuffers,
    /// The values after the module's.
    pub values: Vec<Value>,
    pub blocks: Vec<Block>,
    /// The position of the block being filled.
    pub current: usize,
    pub made: Vec<Made>,
    pub operands: Vec<Value>,
    /// The bundles for the next call, and their inputs.
    pub bundles: (SmallVec<[Bundle; 1]>, Vec<Value>),
    /// Calls without bundles, by their first fields.
    pub call_sites: Map<[u64; 4], CallSite>,
    /// Stand-ins for values that were used before their definition, by number.
    forward: Map<u64, Inst>,
    metadata: Contents,
    location: Md,
    /// Lists of one or two of the module's nodes, by the fields of their record.
    recent_attachments: Recent<(u64, u64, u64, u64), Attachments>,
}

impl<'a> BodyReader<'a> {
    pub fn new(module: &'a Module, tables: &'a Tables) -> Self {
        BodyReader {
            ctx: module.ctx(),
            module,
            tables,
            findings: Findings::default(),
            body: Body::new(module.ctx(), &[]),
            values: Vec::new(),
            blocks: Vec::new(),
            current: 0,
            made: Vec::new(),
            buffers: BodyBuffers::default(),
            operands: Vec::new(),
            bundles: Default::default(),
            call_sites: Map::default(),
            forward: Map::default(),
            metadata: Contents::default(),
            location: Md::NULL,
            recent_attachments: Recent::default(),
        }
    }

    /// The body, and the attachments of the function itself.
    pub fn read(&mut self, id: GlobalId, unopened: Unopened<'_>, info: &BlockInfo) -> Read<(Box<Body>, Attachments)> {
        self.body = Body::new(self.ctx, &self.ctx.signature(self.module[id].value_type).params);
        self.body.borrow_buffers(std::mem::take(&mut self.buffers));
        self.body.reserve(unopened.byte_len() / 8);
        self.values.clear();
        self.values.extend(self.body.args());
        self.blocks.clear();
        self.made.clear();
        self.current = 0;
        self.metadata = Contents::default();
        self.location = Md::NULL;
        let mut block = unopened.open(info);
        let mut attachments = Attachments::EMPTY;
        loop {
            let result = match block.next()? {
                Entry::Record(DECLAREBLOCKS) => self.declare_blocks(block.record(), unopened.byte_len()),
                Entry::Record(code) => self.record(code, block.record()),
                Entry::Block(inner) => self.inner_block(inner.id, inner.open(info), &mut attachments),
                Entry::End => break,
            };
            block.locate(result)?;
        }
        if self.blocks.is_empty()
            || self.current != self.blocks.len()
            || !self.forward.is_empty()
            || !self.bundles.0.is_empty()
        {
            return block.locate(malformed("a function lacks a block or value that it names"));
        }
        self.body.make_names_unique();
        self.body.mark_well_typed();
        self.buffers = self.body.return_buffers();
        Ok((Box::new(std::mem::replace(&mut self.body, Body::new(self.ctx, &[]))), attachments))
    }

    fn declare_blocks(&mut self, mut fields: Fields<'_>, byte_len: usize) -> Read<()> {
        let count = fields.next()?;
        if !self.blocks.is_empty() || count > byte_len as u64 * 4 {
            return malformed("a function declares more blocks than it can hold");
        }
        self.blocks.extend((0..count).map(|_| self.body.insert_block(None)));
        Ok(())
    }

    fn inner_block(&mut self, id: u32, inner: stream::Block<'_>, own: &mut Attachments) -> Read<()> {
        match id {
            block::CONSTANTS if self.forward.is_empty() => {
                let constants = constants::read(self.ctx, self.tables, &self.values, inner, &mut self.findings)?;
                self.values.extend(constants.into_iter().map(Value::from));
            }
            block::METADATA if self.metadata.items.is_empty() => {
                self.metadata = metadata::read(self.ctx, self.tables, inner, &mut |id, ty| self.value(id, ty))?;
            }
            block::CONSTANTS | block::METADATA => {
                return malformed("a function has constants or metadata out of place");
            }
            block::NAMES => inner.for_each(|code, fields| self.name(code, fields))?,
            block::ATTACHMENTS => inner.for_each(|_, fields| self.attach(fields, own))?,
            _ => {}
        }
        Ok(())
    }

    fn name(&mut self, code: u32, mut fields: Fields<'_>) -> Read<()> {
        let value = match code {
            other::BLOCK_NAME => self.target(&mut fields)?,
            _ => self.known(fields.next()?).or_malformed("a name belongs to no value")?,
        };
        let name: SmallVec<[u8; 64]> = fields.rest.iter().map(|&field| field as u8).collect();
        if name.contains(&0) {
            return malformed("a name holds a zero byte");
        }
        self.body.set_name(value, &name);
        Ok(())
    }

    fn attach(&mut self, mut fields: Fields<'_>, own: &mut Attachments) -> Read<()> {
        let made = if fields.rest.len() % 2 == 1 { Some(fields.choice(&self.made, "instruction")?) } else { None };
        match made {
            None => *own = self.ctx.attachments(&self.attachment_list(fields.rest)?),
            Some(Made::Inst(inst)) => {
                let attachments = self.instruction_attachments(fields.rest)?;
                self.body.set_attachments(inst, attachments);
            }
            Some(Made::Record(_)) => _ = self.attachment_list(fields.rest)?,
        }
        Ok(())
    }

    fn attachment_list(&self, pairs: &[u64]) -> Read<SmallVec<[(MdKind, Md); 4]>> {
        metadata::attachments(self.tables, pairs, |id| self.node(id))
    }

    #[inline]
    fn instruction_attachments(&mut self, pairs: &[u64]) -> Read<Attachments> {
        // The numbers of a function's own nodes mean something else in the next.
        let is_shared = |node: u64| node < self.tables.metadata.len() as u64;
        let key = match *pairs {
            [kind, node] if is_shared(node) => Some((kind, node, 0, u64::MAX)),
            [kind, node, second_kind, second] if is_shared(node.max(second)) => Some((kind, node, second_kind, second)),
            _ => None,
        };
        if let Some(known) = key.and_then(|key| self.recent_attachments.get(key)) {
            return Ok(known);
        }
        let mut list = self.attachment_list(pairs)?;
        list.retain(|entry| entry.0 != MdKind::DBG);
        let attachments = self.ctx.attachments(&list);
        if let Some(key) = key {
            self.recent_attachments.insert(key, attachments);
        }
        Ok(attachments)
    }

    /// The number that the next value gets.
    #[inline]
    pub fn next_id(&self) -> u64 {
        (self.tables.values.len() + self.values.len()) as u64
    }

    #[inline(always)]
    pub fn known(&self, id: u64) -> Option<Value> {
        match (id as usize).checked_sub(self.tables.values.len()) {
            Some(local) => self.values.get(local).copied(),
            None => Some(self.tables.values[id as usize].into()),
        }
    }

    /// The value of a number, or a stand-in of type `ty` if it comes later.
    #[inline(always)]
    pub fn value(&mut self, id: u64, ty: Type) -> Read<Value> {
        match self.known(id) {
            Some(value) => Ok(value),
            None => self.stand_in(id, ty),
        }
    }

    #[inline(never)]
    fn stand_in(&mut self, id: u64, ty: Type) -> Read<Value> {
        if !ty.is_first_class() || ty == Type::LABEL || ty == Type::METADATA {
            return malformed("no value has this type");
        }
        Ok((*self.forward.entry(id).or_insert_with(|| self.body.create(Op::Leaf, ty, Flags::NONE, &[]))).into())
    }

    /// The number that a field gives by counting back from the next value.
    #[inline]
    pub fn absolute(&self, field: u64) -> u64 {
        (self.next_id() as u32).wrapping_sub(field as u32).into()
    }

    /// An operand whose type follows it if it comes later.
    #[inline(always)]
    pub fn typed(&mut self, fields: &mut Fields<'_>) -> Read<Value> {
        let id = self.absolute(fields.next()?);
        match self.known(id) {
            Some(value) => Ok(value),
            None => self.stand_in(id, fields.choice(&self.tables.types, "type")?),
        }
    }

    /// An operand whose type the instruction implies.
    #[inline(always)]
    pub fn untyped(&mut self, fields: &mut Fields<'_>, ty: Type) -> Read<Value> {
        self.value(self.absolute(fields.next()?), ty)
    }

    #[inline]
    pub fn target(&self, fields: &mut Fields<'_>) -> Read<Value> {
        fields.choice(&self.blocks, "block").map(Value::from)
    }

    #[inline]
    fn known_metadata(&self, id: u64) -> Option<Md> {
        let module = &self.tables.metadata;
        module
            .get(id as usize)
            .or_else(|| self.metadata.items.get(id as usize - module.len()))
            .copied()
            .filter(|md| !md.is_null())
    }

    #[inline]
    fn node(&self, id: u64) -> Read<Md> {
        self.known_metadata(id).filter(|md| md.is_node()).or_malformed("expected a metadata node")
    }

    pub fn debug_operand(&self, id: u64) -> Read<DebugOperand> {
        let local = || metadata::find_local(&self.metadata.locals, id).cloned();
        self.known_metadata(id).map(DebugOperand::Other).or_else(local).or_malformed("unknown metadata")
    }

    #[inline]
    pub fn current_block(&self) -> Read<Block> {
        self.blocks.get(self.current).copied().or_malformed("an instruction is in no block")
    }

    /// Adds an instruction with the operands that were pushed.
    #[inline]
    pub fn finish(&mut self, op: Op, stated: Type, mut flags: Flags) -> Read<Inst> {
        let ty = self.ctx.result_type(op, stated, &self.operands, |value| self.body.ty(value)).or_else(malformed)?;
        if !flags.is_empty() && matches!(op, Op::Phi | Op::Select | Op::Call(_)) && !self.ctx.is_float_like(ty) {
            flags = Flags::NONE;
        }
        let (block, id) = (self.current_block()?, self.next_id());
        let inst = match (ty != Type::VOID && !self.forward.is_empty()).then(|| self.forward.remove(&id)).flatten() {
            Some(inst) if self.body.ty(inst) != ty => return malformed("a value was used with another type"),
            Some(inst) => {
                self.body.define(inst, op, ty, flags, &self.operands);
                self.body.place(inst, Position::End(block));
                inst
            }
            None => self.body.append(block, op, ty, flags, &self.operands),
        };
        if ty != Type::VOID {
            self.values.push(inst.into());
        }
        self.made.push(Made::Inst(inst));
        self.current += usize::from(op.is_terminator());
        Ok(inst)
    }

    #[inline]
    fn record(&mut self, code: u32, fields: Fields<'_>) -> Read<()> {
        match code {
            DEBUG_LOC | DEBUG_LOC_AGAIN => {
                if code == DEBUG_LOC {
                    self.location = self.debug_location(fields)?;
                }
                match *self.made.last().or_malformed("a debug location follows no instruction")? {
                    Made::Inst(inst) => self.body.set_location(inst, self.location),
                    Made::Record(id) => self.body.update_record(id, |record| record.location = self.location),
                }
                Ok(())
            }
            DEBUG_RECORD_VALUE..=DEBUG_RECORD_DECLARE_VALUE => self.debug_record(code, fields),
            BLOCKADDR_USERS => Ok(()),
            _ => self.instruction(code, fields),
        }
    }

    fn debug_location(&self, mut fields: Fields<'_>) -> Read<Md> {
        let ctx = self.ctx;
        let line = ctx.md_number((fields.next()? as u32).into());
        // A column that is too large counts as unknown.
        let column = u16::try_from(fields.next()?).unwrap_or(0);
        let mut node = || fields.next()?.checked_sub(1).map_or(Ok(Md::NULL), |id| self.node(id));
        let (scope, inlined_at) = (node()?, node()?);
        let implicit = Md::small((fields.or_zero() != 0).into());
        let group = ctx.md_number(fields.or_zero());
        let rank = Md::small((fields.or_zero() as u8).into());
        Ok(ctx.node(NodeKind::Location, &[line, Md::small(column.into()), scope, inlined_at, implicit, group, rank]))
    }

    /// A record comes after the instruction that it stands before.
    fn debug_record(&mut self, code: u32, mut fields: Fields<'_>) -> Read<()> {
        let Some(&Made::Inst(owner)) = self.made.last() else {
            return malformed("a debug record follows no instruction");
        };
        let location = self.node(fields.next()?)?;
        let mut operands = SmallVec::<[DebugOperand; 6]>::new();
        // For each operand as the text has it, its place in the record.
        let (kind, order): (_, &[usize]) = match code {
            DEBUG_RECORD_LABEL => (RecordKind::Label, &[0]),
            DEBUG_RECORD_ASSIGN => (RecordKind::Assign, &[2, 0, 1, 3, 5, 4]),
            DEBUG_RECORD_DECLARE => (RecordKind::Declare, &[2, 0, 1]),
            DEBUG_RECORD_DECLARE_VALUE => (RecordKind::DeclareValue, &[2, 0, 1]),
            _ => (RecordKind::Value, &[2, 0, 1]),
        };
        let ids = fields.take(order.len() as u64)?;
        for &position in order {
            operands.push(match (code, position) {
                (DEBUG_RECORD_VALUE_SIMPLE, 2) => {
                    DebugOperand::Value(self.known(self.absolute(ids[2])).or_malformed("unknown value")?)
                }
                _ => self.debug_operand(ids[position])?,
            });
        }
        let record =
            debug_record(self.ctx, kind, &operands, location).or_malformed("a debug record has wrong operands")?;
        self.body.insert_record(Position::Before(owner), record);
        Ok(())
    }
}
