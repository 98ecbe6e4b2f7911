//! A function's blocks and local names.

use std::ops::{Deref, DerefMut};

use hone_ir::{
    Attachments, Block, Body, BodyBuffers, CallSite, Flags, GlobalId, Inst, Map, Md, MdKind, Op, Position, Recent,
    RecordKind, Type, Value,
};
use hone_upgrade::{DebugOperand, debug_record};
use smallvec::SmallVec;

use super::cursor::{Name, Parsed, fail_at};
use super::globals::BodyText;
use super::instructions::Statement;
use super::parser::Parser;

/// One worker's state, reused from function to function.
pub struct BodyParser<'s, 'a> {
    pub parser: Parser<'s, 'a>,
    pub body: Body,
    buffers: BodyBuffers,
    pub result_type: Type,
    pub variadic: bool,
    /// The operands and incoming blocks of the instruction being parsed.
    pub operands: Vec<Value>,
    pub incoming: Vec<Block>,
    /// Numbers that are too large for `numbered` go with the names.
    numbered: Vec<Option<Value>>,
    named: Map<Name<'s>, Value>,
    next_number: u32,
    /// Values that were used before their definition.
    forward: Vec<(Value, Name<'s>, usize)>,
    single_attachments: Recent<(MdKind, Md), Attachments>,
    /// By callee, the site of its last call.
    pub recent_sites: Recent<Value, CallSite>,
}

impl<'s, 'a> Deref for BodyParser<'s, 'a> {
    type Target = Parser<'s, 'a>;

    #[inline]
    fn deref(&self) -> &Parser<'s, 'a> {
        &self.parser
    }
}

impl DerefMut for BodyParser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

/// Few instructions take less text, so tables sized by this seldom grow and never outgrow the input.
const BYTES_PER_INSTRUCTION: usize = 40;

/// A body with the blocks that have a number, which only `blockaddress` needs.
pub struct ParsedBody {
    pub body: Box<Body>,
    pub numbered_blocks: Vec<(u32, Block)>,
}

impl<'s, 'a> BodyParser<'s, 'a> {
    pub fn new(parser: Parser<'s, 'a>) -> Self {
        BodyParser {
            body: Body::new(parser.ctx, &[]),
            parser,
            result_type: Type::VOID,
            variadic: false,
            buffers: BodyBuffers::default(),
            operands: Vec::new(),
            incoming: Vec::new(),
            numbered: Vec::new(),
            named: Map::default(),
            next_number: 0,
            forward: Vec::new(),
            single_attachments: Recent::default(),
            recent_sites: Recent::default(),
        }
    }

    pub fn parse(&mut self, id: GlobalId, text: &BodyText<'s>) -> Parsed<ParsedBody> {
        let signature = self.ctx.signature(self.module[id].value_type);
        let expected_len = (text.end - text.start) / BYTES_PER_INSTRUCTION;
        self.body = Body::new(self.ctx, &signature.params);
        self.result_type = signature.result;
        self.next_number = 0;
        self.variadic = signature.variadic;
        self.body.borrow_buffers(std::mem::take(&mut self.buffers));
        self.body.reserve(expected_len);
        self.numbered.clear();
        self.numbered.resize(expected_len + text.params.len() + 16, None);
        self.forward.clear();
        if !self.named.is_empty() {
            self.named = Map::default();
        }
        *self.parser = super::cursor::Cursor::new(&self.scope.source[..text.end], text.start);
        for (index, (name, start)) in text.params.iter().enumerate() {
            let name = self.claim(name.clone(), *start)?;
            self.earlier_use(&name, Type::VOID, *start)?;
            self.bind(name, Value::arg(index));
        }
        self.expect(b'{')?;
        let mut numbered_blocks = Vec::new();
        loop {
            let start = self.at;
            let label = self.label()?;
            let name = self.claim(label, start)?;
            let mentioned = self.earlier_use(&name, Type::LABEL, start)?.and_then(Value::as_block);
            let block = mentioned.unwrap_or_else(|| self.body.create_block());
            if let Name::Number(number) = name {
                numbered_blocks.push((number, block));
            }
            self.bind(name, block.into());
            self.body.place_block(block, None);
            while !self.statement(block)? {}
            if self.peek() == b'}' || self.sees("uselistorder") {
                break;
            }
        }
        while self.eat_word("uselistorder") {
            self.typed_value()?;
            self.use_list_indices()?;
        }
        self.expect(b'}')?;
        if !self.is_at_end() {
            return self.fail("expected a top-level entity");
        }
        if let Some((_, name, start)) = self.forward.iter().find(|entry| !self.is_defined(entry.0)) {
            return fail_at(*start, format!("use of undefined value '%{name}'"));
        }
        self.body.mark_well_typed();
        self.buffers = self.body.return_buffers();
        let body = Box::new(std::mem::replace(&mut self.body, Body::new(self.parser.ctx, &[])));
        Ok(ParsedBody { body, numbered_blocks })
    }

    fn is_defined(&self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| self.body.is_placed(inst))
            && value.as_block().is_none_or(|block| self.body.is_block_placed(block))
    }

    #[inline]
    fn lookup(&self, name: &Name<'s>) -> Option<Value> {
        match *name {
            Name::Number(number) if let Some(&slot) = self.numbered.get(number as usize) => slot,
            _ => self.named.get(name).copied(),
        }
    }

    #[inline]
    fn remember(&mut self, name: Name<'s>, value: Value) {
        match name {
            Name::Number(number) if let Some(slot) = self.numbered.get_mut(number as usize) => *slot = Some(value),
            _ => drop(self.named.insert(name, value)),
        }
    }

    #[inline]
    fn bind(&mut self, name: Name<'s>, value: Value) {
        if let Name::Text(text) = &name {
            self.body.set_unique_name(value, text);
        }
        self.remember(name, value);
    }

    /// The name of a new value: the one written, or the next number.
    #[inline]
    fn claim(&mut self, name: Option<Name<'s>>, start: usize) -> Parsed<Name<'s>> {
        let number = match name {
            Some(Name::Text(text)) if !text.is_empty() => return Ok(Name::Text(text)),
            Some(Name::Number(number)) if number >= self.next_number => number,
            Some(Name::Number(_)) => {
                return fail_at(start, format!("this number must be {} or more", self.next_number));
            }
            _ => self.next_number,
        };
        self.next_number = number.saturating_add(1);
        Ok(Name::Number(number))
    }

    /// The stand-in that earlier uses made for a name that is being defined with the type `ty`.
    #[inline]
    fn earlier_use(&self, name: &Name<'s>, ty: Type, start: usize) -> Parsed<Option<Value>> {
        let Some(value) = self.lookup(name) else { return Ok(None) };
        if self.is_defined(value) {
            return fail_at(start, format!("'%{name}' is defined twice"));
        }
        self.require_type(ty, self.body.ty(value), start).map(|()| Some(value))
    }

    #[inline]
    pub fn value(&mut self, ty: Type) -> Parsed<Value> {
        if self.peek() != b'%' {
            return self.constant_value(ty);
        }
        if let Some((number, len)) = self.short_number(1)
            && let Some(&Some(value)) = self.numbered.get(number as usize)
            && self.body.ty(value) == ty
        {
            self.advance(1 + len);
            return Ok(value);
        }
        self.any_local(ty)
    }

    #[inline(never)]
    fn constant_value(&mut self, ty: Type) -> Parsed<Value> {
        self.constant(ty).map(Value::from)
    }

    #[inline(never)]
    fn any_local(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.at;
        let name = self.name()?;
        match self.lookup(&name) {
            Some(value) => self.require_type(self.body.ty(value), ty, start).map(|()| value),
            None => Ok(self.stand_in(name, ty, start)),
        }
    }

    fn stand_in(&mut self, name: Name<'s>, ty: Type, start: usize) -> Value {
        let value = if ty == Type::LABEL {
            self.body.create_block().into()
        } else {
            self.body.create(Op::Leaf, ty, Flags::NONE, &[]).into()
        };
        self.forward.push((value, name.clone(), start));
        self.remember(name, value);
        value
    }

    #[inline]
    pub fn typed_value(&mut self) -> Parsed<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// `label %name`
    #[inline]
    pub fn target(&mut self) -> Parsed<Value> {
        self.expect_word("label")?;
        self.value(Type::LABEL)
    }

    pub fn debug_operand(&mut self) -> Parsed<DebugOperand> {
        if self.peek() != b'!' {
            let start = self.at;
            let value = self.typed_value()?;
            return if value.as_block().is_none() {
                Ok(DebugOperand::Value(value))
            } else {
                fail_at(start, "a label is no metadata")
            };
        }
        if !self.eat_word("!DIArgList") {
            return self.metadata().map(DebugOperand::Other);
        }
        self.expect(b'(')?;
        let mut values = SmallVec::new();
        let mut first = true;
        while self.more(&mut first, b')')? {
            values.push(self.typed_value()?);
        }
        Ok(DebugOperand::List(values))
    }

    #[inline(never)]
    fn record(&mut self, block: Block) -> Parsed<()> {
        let start = self.at;
        self.at += 1;
        let kind = self.expect_keyword("a kind of debug record", RecordKind::from_name)?;
        self.expect(b'(')?;
        let mut operands = SmallVec::<[DebugOperand; 4]>::new();
        let mut first = true;
        while self.more(&mut first, b')')? {
            operands.push(self.debug_operand()?);
        }
        let record = match operands.pop() {
            Some(DebugOperand::Other(location)) if location.is_node() => {
                debug_record(self.ctx, kind, &operands, location)
            }
            _ => None,
        };
        let Some(record) = record else { return fail_at(start, format!("wrong operands for #{}", kind.name())) };
        self.body.insert_record(Position::End(block), record);
        Ok(())
    }

    /// The debug location and the other attachments after an instruction.
    #[inline(never)]
    fn attachments(&mut self) -> Parsed<(Md, Attachments)> {
        let ctx = self.ctx;
        let mut location = Md::NULL;
        let mut list = SmallVec::<[(MdKind, Md); 4]>::new();
        while self.eat(b',') {
            match self.attachment()? {
                (MdKind::DBG, node) => location = node,
                (kind, node) => {
                    if !list.is_empty() {
                        list.retain(|earlier| earlier.0 != kind);
                    }
                    list.push((kind, node));
                }
            }
        }
        let attachments = match list[..] {
            [] => Attachments::EMPTY,
            [single] => self.single_attachments.get(single).unwrap_or_else(|| {
                let attachments = ctx.attachments(&list);
                self.single_attachments.insert(single, attachments);
                attachments
            }),
            _ => ctx.attachments(&list),
        };
        Ok((location, attachments))
    }

    /// Parses an instruction or debug record, and says whether it ends the block.
    fn statement(&mut self, block: Block) -> Parsed<bool> {
        let start = self.at;
        let mut name = None;
        match self.peek() {
            b'#' => return self.record(block).map(|()| false),
            b'%' => {
                name = Some(self.name()?);
                self.expect(b'=')?;
            }
            _ => {}
        }
        self.operands.clear();
        let op_start = self.at;
        let statement = self.instruction()?;
        let (location, attachments) = if self.peek() == b',' { self.attachments()? } else { Default::default() };
        let (op, stated, flags) = match statement {
            Statement::Instruction(op, stated, flags) => (op, stated, flags),
            Statement::DebugCall(call) => {
                let Some(record) = call.intrinsic.record(self.ctx, &call.operands, location) else {
                    return fail_at(op_start, "wrong operands for this debug intrinsic");
                };
                if !call.has_offset {
                    self.body.insert_record(Position::End(block), record);
                }
                return Ok(false);
            }
        };
        let ty = self.ctx.result_type(op, stated, &self.operands, |value| self.body.ty(value));
        let ty = ty.or_else(|why| fail_at(op_start, why))?;
        if !flags.is_empty() && matches!(op, Op::Phi | Op::Select | Op::Call(_)) && !self.ctx.is_float_like(ty) {
            return fail_at(op_start, "fast-math flags need a float type");
        }
        let inst = self.define(block, name, (op, ty, flags), start)?;
        match (op, self.operands.last()) {
            (Op::Phi, _) => {
                for (index, from) in self.incoming.drain(..).enumerate() {
                    self.body.set_incoming_block(inst, index, from);
                }
            }
            (Op::Call(site) | Op::Invoke(site) | Op::CallBr(site), Some(&callee)) => {
                self.body.set_intrinsic(inst, self.parser.module.intrinsic_called(callee, self.parser.ctx[site].ty));
            }
            _ => {}
        }
        self.body.set_location(inst, location);
        self.body.set_attachments(inst, attachments);
        Ok(op.is_terminator())
    }

    /// Adds an instruction with the operands that were pushed.
    #[inline(always)]
    fn define(
        &mut self,
        block: Block,
        name: Option<Name<'s>>,
        (op, ty, flags): (Op, Type, Flags),
        start: usize,
    ) -> Parsed<Inst> {
        let slot = match name {
            None if ty == Type::VOID => None,
            Some(_) if ty == Type::VOID => {
                return fail_at(start, "an instruction that yields nothing cannot have a name");
            }
            Some(Name::Number(number))
                if number >= self.next_number && self.numbered.get(number as usize) == Some(&None) =>
            {
                self.next_number = number + 1;
                Some(number as usize)
            }
            _ => return self.define_any(block, name, (op, ty, flags), start),
        };
        let inst = self.body.append(block, op, ty, flags, &self.operands);
        if let Some(slot) = slot {
            self.numbered[slot] = Some(inst.into());
        }
        Ok(inst)
    }

    /// Also if the instruction has a name, or was used before.
    #[inline(never)]
    fn define_any(
        &mut self,
        block: Block,
        name: Option<Name<'s>>,
        (op, ty, flags): (Op, Type, Flags),
        start: usize,
    ) -> Parsed<Inst> {
        let name = self.claim(name, start)?;
        let inst = match self.earlier_use(&name, ty, start)?.and_then(Value::as_inst) {
            Some(inst) => {
                self.body.define(inst, op, ty, flags, &self.operands);
                self.body.place(inst, Position::End(block));
                inst
            }
            None => self.body.append(block, op, ty, flags, &self.operands),
        };
        self.bind(name, inst.into());
        Ok(inst)
    }
}
