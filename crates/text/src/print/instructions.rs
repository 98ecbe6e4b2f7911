//! Prints blocks, instructions and debug records.

use std::ops::{Deref, DerefMut};

use hone_ir::{
    Access, Block, Body, CallSiteData, CallingConv, Const, DebugRecord, Handle, Inst, InstView, Intrinsic, Op,
    Ordering, Origins, RecordKind, SyncScope, Type, Value, ValueKind,
};

use super::writer::{Phrase, Writer};
use crate::conventions;

/// The column of the comment after a label.
const COMMENT_COLUMN: usize = 50;

/// The numbers of the local values that have no name.
pub struct LocalNumbers {
    rows: Vec<u32>,
    blocks: Vec<u32>,
}

impl LocalNumbers {
    #[inline]
    pub fn of(&self, value: Value) -> u32 {
        match value.row() {
            Some(row) => self.rows[row],
            None => value.as_block().map_or(u32::MAX, |block| self.blocks[block.index()]),
        }
    }
}

pub fn local_numbers(body: &Body) -> LocalNumbers {
    let mut numbers =
        LocalNumbers { rows: vec![u32::MAX; body.row_count()], blocks: vec![u32::MAX; body.block_bound()] };
    let mut next = 0;
    let has_names = body.has_names();
    let mut number = |slot: &mut u32, value: Value| {
        if !has_names || body.name(value).is_empty() {
            *slot = next;
            next += 1;
        }
    };
    body.args().zip(&mut numbers.rows).for_each(|(arg, slot)| number(slot, arg));
    for block in body.blocks() {
        number(&mut numbers.blocks[block.index()], block.into());
        for InstView { inst, .. } in body.views_in(block).filter(|view| view.ty != Type::VOID) {
            number(&mut numbers.rows[inst.index()], inst.into());
        }
    }
    numbers
}

/// The base and derived pointer of a `gc.relocate`, which its comment shows.
#[inline]
fn relocated_pointers(body: &Body, inst: Inst) -> Option<[Value; 2]> {
    let [token, base, derived] = body.matches_intrinsic(inst, Intrinsic::GcRelocate)?;
    let mut statepoint = token.as_inst()?;
    if let Op::LandingPad { .. } = body.op(statepoint) {
        statepoint = body.terminator(body.unique_predecessor(body.block_of(statepoint))?)?;
    }
    let bundle = body.bundles(statepoint).find(|&(tag, _)| body.ctx()[tag] == *b"gc-live");
    let live = bundle.map_or(body.call_args(statepoint), |(_, inputs)| inputs);
    let pointer = |index: Value| live.get(body.ctx().as_u64(index)? as usize).copied();
    Some([pointer(base)?, pointer(derived)?])
}

pub struct BodyWriter<'w, 'a> {
    writer: &'w mut Writer<'a>,
    body: &'w Body,
    numbers: &'w LocalNumbers,
    variadic: bool,
    origins: Option<&'w Origins>,
}

impl<'a> Deref for BodyWriter<'_, 'a> {
    type Target = Writer<'a>;

    #[inline]
    fn deref(&self) -> &Writer<'a> {
        self.writer
    }
}

impl DerefMut for BodyWriter<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.writer
    }
}

impl<'w, 'a> BodyWriter<'w, 'a> {
    pub fn new(writer: &'w mut Writer<'a>, body: &'w Body, numbers: &'w LocalNumbers) -> Self {
        BodyWriter { writer, body, numbers, variadic: false, origins: None }
    }

    /// The numbers may then be those of an earlier state of the body.
    pub fn for_listing(self, origins: &'w Origins) -> Self {
        BodyWriter { origins: Some(origins), ..self }
    }

    #[inline(always)]
    fn put(&mut self, text: &str) -> &mut Self {
        self.writer.text(text);
        self
    }

    /// A local's name or number, without the sigil.
    #[inline]
    pub fn local(&mut self, value: Value) -> &mut Self {
        if let Some(origins) = self.origins {
            return self.listed_local(value, origins.of(value));
        }
        match (self.numbers.of(value), self.body) {
            (u32::MAX, body) if body.name(value).is_empty() => self.text("<erased>"),
            (u32::MAX, body) => self.name(body.name(value)),
            (number, _) => self.number(number),
        };
        self
    }

    #[cold]
    fn listed_local(&mut self, value: Value, index: usize) -> &mut Self {
        let (numbers, kind) =
            if value.as_block().is_some() { (&self.numbers.blocks, "b") } else { (&self.numbers.rows, "") };
        match (self.body.name(value), numbers.get(index).copied()) {
            ([], Some(number)) if number != u32::MAX => self.number(number),
            ([], _) => self.text("new.").text(kind).number(index),
            // Names are made unique only when the passes are done.
            (name, None) => self.name(&[name, format!(".{kind}{index}").as_bytes()].concat()),
            (name, Some(_)) => self.name(name),
        };
        self
    }

    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let number = if self.origins.is_none() { self.numbers.of(value) } else { u32::MAX };
        if number == u32::MAX {
            return self.unnumbered_value(value);
        }
        self.short_number(Some(b'%'), number.into());
        self
    }

    #[inline(never)]
    fn unnumbered_value(&mut self, value: Value) -> &mut Self {
        if let ValueKind::Const(constant) = value.kind() {
            self.constant(constant);
            return self;
        }
        self.put("%").local(value)
    }

    #[inline]
    fn typed(&mut self, value: Value) -> &mut Self {
        self.writer.ty(self.body.ty(value)).text(" ");
        self.value(value)
    }

    #[inline]
    fn typed_list(&mut self, values: &[Value]) -> &mut Self {
        for (index, &value) in values.iter().enumerate() {
            self.text_if(index > 0, ", ");
            self.typed(value);
        }
        self
    }

    pub fn blocks(&mut self, variadic: bool) {
        let body = self.body;
        self.variadic = variadic;
        for block in body.blocks() {
            self.label(block);
            for inst in body.insts(block) {
                if body.has_records() {
                    body.records_before(inst).for_each(|id| self.record(body.record(id)));
                }
                self.put("  ").instruction(inst);
                self.text("\n");
            }
        }
    }

    fn label(&mut self, block: Block) {
        let body = self.body;
        let is_entry = block == body.entry();
        if !is_entry || !body.name(block).is_empty() {
            let line_start = self.text("\n").out.len();
            self.local(block.into()).put(":");
            if !is_entry {
                let padded = (line_start + COMMENT_COLUMN).max(self.out.len() + 1);
                self.out.resize(padded, b' ');
                self.text(if body.has_uses(block) { "; preds = " } else { "; No predecessors!" });
                for (index, source) in body.predecessors(block).enumerate() {
                    self.text_if(index > 0, ", ");
                    self.value(source.into());
                }
            }
        }
        self.text("\n");
    }

    fn debug_value(&mut self, value: Value) -> &mut Self {
        if self.body.ty(value) == Type::METADATA { self.value(value) } else { self.typed(value) }
    }

    fn record(&mut self, record: &DebugRecord) {
        self.text("    #").text(record.kind.name()).text("(");
        match record.values[..] {
            _ if record.is_list => self.put("!DIArgList(").typed_list(&record.values).put("), "),
            [value] => self.debug_value(value).put(", "),
            _ => self,
        };
        self.metadata(record.variable).text(", ");
        if record.kind != RecordKind::Label {
            self.metadata(record.expression).text(", ");
        }
        if let Some(assignment) = &record.assignment {
            self.metadata(assignment.id).text(", ");
            self.debug_value(assignment.address).text(", ").metadata(assignment.address_expression).text(", ");
        }
        self.metadata(record.location).text(")\n");
    }

    fn ordering(&mut self, scope: SyncScope, ordering: Ordering) -> &mut Self {
        if ordering != Ordering::NotAtomic {
            if scope != SyncScope::SYSTEM {
                let name = self.ctx.sync_scope_name(scope);
                self.text(" syncscope(").quoted_symbol(name).text(")");
            }
            self.text(" ").text(ordering.name());
        }
        self
    }

    #[inline(always)]
    fn qualifiers(&mut self, access: Access) -> &mut Self {
        self.text_if(access.is_atomic(), "atomic ").text_if(access.volatile, "volatile ");
        self
    }

    #[inline(always)]
    fn ordering_and_alignment(&mut self, access: Access) {
        if access.is_atomic() {
            self.ordering(access.scope, access.ordering);
        }
        self.text(", align ").short_number(None, access.align.bytes());
    }

    pub fn instruction(&mut self, inst: Inst) {
        let body = self.body;
        let InstView { op, ty, flags, operands, .. } = body.view(inst);
        if ty != Type::VOID {
            self.value(inst.into()).put(" = ");
        }
        match (op, operands) {
            (Op::Load(access), &[pointer]) => {
                self.put("load ").qualifiers(access).ty(ty).text(", ");
                self.typed(pointer).ordering_and_alignment(access);
            }
            (Op::Store(access), &[value, pointer]) => {
                self.put("store ").qualifiers(access).typed(value).put(", ");
                self.typed(pointer).ordering_and_alignment(access);
            }
            (Op::Br, &[target]) => _ = self.put("br ").typed(target),
            (Op::Call(site) | Op::Invoke(site) | Op::CallBr(site), _) => self.call(inst, &body.ctx()[site]),
            _ => {
                self.text(op.name()).flags(flags);
                self.operands(inst, op, operands);
            }
        }
        if self.origins.is_some() {
            return;
        }
        let location = body.location(inst);
        if !location.is_null() {
            self.text(", !dbg ").metadata(location);
        }
        let attachments = body.attachments(inst);
        if !attachments.is_empty() {
            self.phrase(Phrase::Attachments(attachments), |writer| writer.attachments(attachments, ", "));
        }
        if let Some([base, derived]) = relocated_pointers(body, inst) {
            self.put(" ; (").value(base).put(", ").value(derived).put(")");
        }
    }

    #[inline(never)]
    fn operands(&mut self, inst: Inst, op: Op, operands: &[Value]) {
        let body = self.body;
        let ty = body.ty(inst);
        match (op, operands) {
            (Op::Gep(element), _) => {
                self.text(" ").ty(element).text(", ");
                self.typed_list(operands);
            }
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[a, b]) => {
                match op {
                    Op::ICmp(predicate) => self.put(" ").put(predicate.name()),
                    Op::FCmp(predicate) => self.put(" ").put(predicate.name()),
                    _ => self,
                };
                self.put(" ").typed(a).put(", ").value(b);
            }
            (Op::Cast(_), &[value]) => _ = self.put(" ").typed(value).text(" to ").ty(ty),
            (Op::Phi, _) => {
                self.text(" ").ty(ty).text(" ");
                for (index, (value, block)) in body.incoming(inst).enumerate() {
                    self.put(if index > 0 { ", [ " } else { "[ " });
                    self.value(value).put(", ").value(block.into()).put(" ]");
                }
            }
            (Op::Alloca { ty: allocated, align, inalloca, swifterror }, &[count]) => {
                self.text(" ").text_if(inalloca, "inalloca ").text_if(swifterror, "swifterror ").ty(allocated);
                if count.as_const().and_then(Const::as_small_int) != Some((32, 1)) {
                    self.put(", ").typed(count);
                }
                self.text(", align ").short_number(None, align.bytes());
                if let Some(address_space @ 1..) = ty.address_space() {
                    self.text(", ").address_space(address_space);
                }
            }
            (Op::Ret, []) => _ = self.text(" void"),
            (Op::Unreachable, _) => {}
            (Op::Br | Op::CondBr | Op::Ret | Op::Select, _) => _ = self.put(" ").typed_list(operands),
            _ => self.rare_operands(op, ty, operands),
        }
    }

    fn unwind_target(&mut self, target: Option<&Value>) -> &mut Self {
        match target {
            Some(&target) => self.put(" unwind ").typed(target),
            None => self.put(" unwind to caller"),
        }
    }

    fn rare_operands(&mut self, op: Op, ty: Type, operands: &[Value]) {
        let ctx = self.ctx;
        match (op, operands) {
            (Op::Switch, [_, _, cases @ ..]) => {
                self.put(" ").typed_list(&operands[..2]).put(" [");
                cases.chunks(2).for_each(|case| _ = self.put("\n    ").typed_list(case));
                self.put("\n  ]");
            }
            (Op::IndirectBr, [address, targets @ ..]) => {
                _ = self.put(" ").typed(*address).put(", [").typed_list(targets).put("]")
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), _) => {
                self.put(" ").typed_list(operands);
                ctx[path].iter().for_each(|&index| _ = self.text(", ").number(index));
            }
            (Op::ShuffleVector(mask), _) => _ = self.put(" ").typed_list(operands).shuffle_mask(mask),
            (Op::VaArg, _) => _ = self.put(" ").typed_list(operands).text(", ").ty(ty),
            (Op::Fence(ordering, scope), _) => _ = self.ordering(scope, ordering),
            (Op::CmpXchg { access, failure, weak }, _) => {
                self.text_if(weak, " weak").text_if(access.volatile, " volatile");
                self.put(" ").typed_list(operands).ordering(access.scope, access.ordering);
                self.ordering_and_alignment(Access { ordering: failure, scope: SyncScope::SYSTEM, ..access });
            }
            (Op::AtomicRmw(operation, access), _) => {
                self.text_if(access.volatile, " volatile").text(" ").text(operation.name());
                self.put(" ").typed_list(operands).ordering_and_alignment(access);
            }
            (Op::LandingPad { cleanup }, _) => {
                self.text(" ").ty(ty).text_if(cleanup, "\n          cleanup");
                for &clause in operands {
                    let is_filter = self.body.ty(clause).is_array();
                    self.put("\n          ").put(if is_filter { "filter " } else { "catch " }).typed(clause);
                }
            }
            (Op::CatchPad | Op::CleanupPad, [parent, args @ ..]) => {
                _ = self.put(" within ").value(*parent).put(" [").typed_list(args).put("]")
            }
            (Op::CatchSwitch { has_unwind }, [parent, targets @ ..]) => {
                let (unwind, handlers) = targets.split_at(usize::from(has_unwind));
                self.put(" within ").value(*parent).put(" [").typed_list(handlers).put("]");
                self.unwind_target(unwind.first());
            }
            (Op::CleanupRet, [pad, unwind @ ..]) => _ = self.put(" from ").value(*pad).unwind_target(unwind.first()),
            (Op::CatchRet, &[pad, target]) => _ = self.put(" from ").value(pad).put(" to ").typed(target),
            _ => _ = self.put(" ").typed_list(operands),
        }
    }

    #[inline(never)]
    fn call(&mut self, inst: Inst, site: &CallSiteData) {
        let (ctx, body) = (self.ctx, self.body);
        let (op, operands) = body.def(inst);
        let attrs = &ctx[site.attrs];
        let signature = ctx.signature(site.ty);
        let Some((&callee, inputs)) = operands.split_last() else { return };
        self.keyword(site.tail.name()).text(op.name()).flags(body.flags(inst));
        if site.conv != CallingConv::C {
            self.text(" ").text(&conventions::spelling(site.conv));
        }
        self.attrs(attrs.result, false);
        let address_space = body.ty(callee).address_space().unwrap_or(0);
        if (address_space != 0 || self.module.layout().program_address_space != 0) && !matches!(op, Op::CallBr(_)) {
            self.text(" ").address_space(address_space);
        }
        self.text(" ").ty(if signature.variadic { site.ty } else { signature.result }).text(" ");
        self.value(callee).put("(");
        let args = &operands[..operands.len() - site.trailing_operands()];
        for (index, &arg) in args.iter().enumerate() {
            let is_wrapped = signature.params.get(index) == Some(&Type::METADATA) && !arg.is_const();
            self.text_if(index > 0, ", ").text_if(is_wrapped, "metadata ");
            self.ty(body.ty(arg)).attrs(attrs.param(index), false).text(" ");
            self.value(arg);
        }
        if self.variadic && site.tail == hone_ir::TailKind::MustTail {
            self.text_if(!args.is_empty(), ", ").text("...");
        }
        self.text(")").group_reference(attrs.function);
        if !site.bundles.is_empty() {
            for (index, (tag, inputs)) in body.bundles(inst).enumerate() {
                self.text(if index > 0 { ", " } else { " [ " }).quoted_symbol(tag);
                self.put("(").typed_list(inputs).put(")");
            }
            self.put(" ]");
        }
        match (op, &inputs[inputs.len() - site.dests as usize..]) {
            (Op::Invoke(_), &[normal, unwind]) => {
                self.put("\n          to ").typed(normal).put(" unwind ").typed(unwind)
            }
            (_, [fallthrough, indirect @ ..]) => {
                self.put("\n          to ").typed(*fallthrough).put(" [").typed_list(indirect).put("]")
            }
            _ => self,
        };
    }
}
