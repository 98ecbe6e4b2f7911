//! A function block: its constants, local metadata, debug locations and records, names and attachments.

use hone_ir::{
    Block, Body, Const, DebugRecord, GlobalId, Handle, Inst, InstView, Md, Node, Op, RecordKind, Type, Value, ValueKind,
};

use super::Writer;
use super::constants::Pool;
use super::index::{Listing, constant_as_metadata};
use super::stream::Stream;
use crate::codes::function::*;
use crate::codes::{block, metadata, other};

/// One worker's state, reused from function to function.
pub struct BodyWriter<'a> {
    pub writer: &'a Writer<'a>,
    pub fields: Vec<u64>,
    /// The number that the next value gets.
    pub next_id: u64,
    first_constant: u64,
    constants: Listing<Const>,
    row_ids: Vec<u32>,
    block_ids: Vec<u32>,
    /// The local values that stand as metadata. Lists follow them in the numbering.
    wrapped: Listing<Value>,
    lists_written: u64,
    pub met_free_metadata: bool,
}

impl<'a> BodyWriter<'a> {
    pub fn new(writer: &'a Writer<'a>) -> Self {
        let (constants, wrapped) = Default::default();
        let (fields, row_ids, block_ids) = Default::default();
        BodyWriter {
            writer,
            fields,
            next_id: 0,
            first_constant: 0,
            constants,
            row_ids,
            block_ids,
            wrapped,
            lists_written: 0,
            met_free_metadata: false,
        }
    }

    fn constant_id(&self, constant: Const) -> u64 {
        match self.constants.find(constant) {
            Some(position) => self.first_constant + position,
            None => self.writer.module_value(constant),
        }
    }

    #[inline(always)]
    pub fn id(&self, value: Value) -> u64 {
        match value.kind() {
            ValueKind::Inst(inst) => self.row_ids[inst.index()].into(),
            ValueKind::Arg(index) => self.row_ids[index].into(),
            ValueKind::Block(block) => self.block_id(block),
            ValueKind::Const(constant) => self.constant_id(constant),
        }
    }

    #[inline]
    pub fn block_id(&self, block: Block) -> u64 {
        self.block_ids[block.index()].into()
    }

    /// The number of a value that stands as metadata.
    pub fn metadata_id(&self, value: Value) -> u64 {
        match constant_as_metadata(self.writer.ctx, value) {
            Some(md) => self.writer.reference(md) - 1,
            None => self.writer.index.metadata_count() as u64 + self.wrapped.id(value),
        }
    }

    /// Lists the constants and numbers every value.
    fn number(&mut self, body: &Body) {
        let Writer { ctx, index, .. } = *self.writer;
        self.constants.clear();
        self.row_ids.clear();
        self.row_ids.resize(body.row_count(), 0);
        self.block_ids.resize(body.block_bound(), 0);
        let mut pool = Pool { ctx, index, listed: &mut self.constants };
        let mut results = 0;
        for (block, position) in body.blocks().zip(0..) {
            self.block_ids[block.index()] = position;
            for InstView { inst, op, ty, operands, .. } in body.views_in(block) {
                self.row_ids[inst.index()] = results;
                results += u32::from(ty != Type::VOID);
                for constant in operands.iter().filter_map(|operand| operand.as_const()) {
                    pool.add(constant);
                }
                if let Op::ShuffleVector(mask) = op {
                    pool.add(mask);
                }
            }
        }
        pool.sort();
        // The arguments come first, then the constants, then the results.
        let first = (index.globals.len() + index.constants.items.len()) as u32;
        self.first_constant = u64::from(first) + body.args().len() as u64;
        self.next_id = self.first_constant + self.constants.items.len() as u64;
        let (args, insts) = self.row_ids.split_at_mut(body.args().len());
        args.iter_mut().zip(first..).for_each(|(id, number)| *id = number);
        insts.iter_mut().for_each(|id| *id += self.next_id as u32);
    }

    /// The value of a record that can name it like an operand, because it comes earlier.
    fn simple_value(&self, owner: Inst, record: &DebugRecord) -> Option<Value> {
        let is_earlier = |value: &Value| value.row().is_some_and(|row| self.row_ids[row] < self.row_ids[owner.index()]);
        let is_single = record.kind == RecordKind::Value && !record.is_list;
        record.values.first().copied().filter(|value| is_single && is_earlier(value))
    }

    fn local_metadata(&mut self, body: &Body, stream: &mut Stream) {
        let ctx = self.writer.ctx;
        let mut lists = Vec::new();
        self.wrapped.clear();
        self.lists_written = 0;
        let takes_metadata = self.writer.index.types.find(Type::METADATA).is_some();
        if !takes_metadata && !body.has_records() {
            return;
        }
        for InstView { inst, op, operands, .. } in body.views() {
            if let Some(site) = op.call_site().filter(|_| takes_metadata) {
                for (&param, &arg) in ctx.signature(ctx[site].ty).params.iter().zip(operands) {
                    if param == Type::METADATA && !arg.is_const() {
                        self.wrapped.add(arg);
                    }
                }
            }
            for record in body.records_before(inst).map(|id| body.record(id)) {
                if self.simple_value(inst, record).is_none() {
                    record.all_values().filter(|value| !value.is_const()).for_each(|value| _ = self.wrapped.add(value));
                    lists.extend(record.is_list.then_some(&record.values));
                }
            }
        }
        if self.wrapped.items.is_empty() && lists.is_empty() {
            return;
        }
        let format = &self.writer.formats.metadata;
        let mut inner = format.stream();
        for &value in &self.wrapped.items {
            format.write(&mut inner, metadata::VALUE, &[self.writer.ty(body.ty(value)), self.id(value)]);
        }
        for list in lists {
            inner.record(metadata::ARG_LIST, &list.iter().map(|&value| self.metadata_id(value)).collect::<Vec<_>>());
        }
        stream.block(block::METADATA, inner);
    }

    pub fn write(&mut self, id: GlobalId, body: &Body) -> Stream {
        body.prefetch();
        let writer = self.writer;
        let format = &writer.formats.function;
        let body = &*body.with_unique_names();
        let mut stream = format.stream();
        self.number(body);
        stream.record(DECLAREBLOCKS, &[body.block_count() as u64]);
        if !self.constants.items.is_empty() {
            stream.block(
                block::CONSTANTS,
                writer.constants(&self.constants.items, &|constant| self.constant_id(constant)),
            );
        }
        self.local_metadata(body, &mut stream);
        let mut attachments = None;
        let mut last_location = Md::NULL;
        let mut attach = |fields: &mut Vec<u64>, position: Option<u64>, list| {
            fields.clear();
            fields.extend(position);
            writer.push_attachments(fields, list);
            let format = &writer.formats.attachments;
            format.write(attachments.get_or_insert_with(|| format.stream()), metadata::ATTACHMENT, fields);
        };
        if !writer.module[id].attachments.is_empty() {
            attach(&mut self.fields, None, writer.module[id].attachments);
        }
        for (view, position) in body.views().zip(0..) {
            let inst = view.inst;
            self.fields.clear();
            let code = self.instruction(body, view, &mut stream);
            format.write(&mut stream, code, &self.fields);
            self.next_id += u64::from(view.ty != Type::VOID);
            match body.location(inst) {
                Md::NULL => {}
                location if std::mem::replace(&mut last_location, location) == location => {
                    format.write(&mut stream, DEBUG_LOC_AGAIN, &[])
                }
                location => self.location(location, &mut stream),
            }
            if body.has_records() {
                body.records_before(inst).for_each(|record| self.record(inst, body.record(record), &mut stream));
            }
            if !body.attachments(inst).is_empty() {
                attach(&mut self.fields, Some(position), body.attachments(inst));
            }
        }
        if body.has_names() {
            stream.block(block::NAMES, self.names(body));
        }
        if let Some(attachments) = attachments {
            stream.block(block::ATTACHMENTS, attachments);
        }
        stream
    }

    fn location(&self, location: Md, stream: &mut Stream) {
        let (writer, ctx) = (self.writer, self.writer.ctx);
        let Some([line, column, scope, inlined_at, implicit, group, rank]) =
            ctx.as_node(location).and_then(Node::as_location)
        else {
            return;
        };
        let fields = [
            ctx.number_of(line),
            ctx.number_of(column),
            writer.reference(scope),
            writer.reference(inlined_at),
            ctx.number_of(implicit),
            ctx.number_of(group),
            ctx.number_of(rank),
        ];
        // Most locations have neither group nor rank.
        let given = if let [plain @ .., 0, 0] = &fields[..] { plain } else { &fields[..] };
        writer.formats.function.write(stream, DEBUG_LOC, given);
    }

    fn record(&mut self, owner: Inst, record: &DebugRecord, stream: &mut Stream) {
        let node = |md: Md| self.writer.reference(md) - 1;
        let mut fields = smallvec::SmallVec::<[u64; 7]>::from_slice(&[node(record.location), node(record.variable)]);
        let simple = self.simple_value(owner, record);
        if record.kind != RecordKind::Label {
            let first_list = (self.writer.index.metadata_count() + self.wrapped.items.len()) as u64;
            let value = match simple {
                Some(value) => self.next_id - self.id(value),
                None if record.is_list => first_list + self.lists_written,
                None => self.metadata_id(record.values[0]),
            };
            fields.extend([node(record.expression), value]);
        }
        if let Some(assignment) = &record.assignment {
            fields.extend([
                node(assignment.id),
                node(assignment.address_expression),
                self.metadata_id(assignment.address),
            ]);
        }
        self.lists_written += u64::from(record.is_list);
        let code = match record.kind {
            RecordKind::Value if simple.is_some() => DEBUG_RECORD_VALUE_SIMPLE,
            RecordKind::Value => DEBUG_RECORD_VALUE,
            RecordKind::Declare => DEBUG_RECORD_DECLARE,
            RecordKind::Assign => DEBUG_RECORD_ASSIGN,
            RecordKind::DeclareValue => DEBUG_RECORD_DECLARE_VALUE,
            RecordKind::Label => DEBUG_RECORD_LABEL,
        };
        self.writer.formats.function.write(stream, code, &fields);
    }

    fn names(&mut self, body: &Body) -> Stream {
        let format = &self.writer.formats.names;
        let mut stream = format.stream();
        for value in body.values().filter(|&value| !body.name(value).is_empty() && body.ty(value) != Type::VOID) {
            self.fields.clear();
            self.fields.push(self.id(value));
            self.fields.extend(body.name(value).iter().map(|&byte| u64::from(byte)));
            let code = if value.as_block().is_some() { other::BLOCK_NAME } else { other::VALUE_NAME };
            format.write(&mut stream, code, &self.fields);
        }
        stream
    }
}
