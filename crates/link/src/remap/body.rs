//! Copies the code of a function.

#![expect(clippy::disallowed_methods, reason = "the copy runs as the original did, so every promise holds")]

use hone_edit::mapper::Mapper;
use hone_ir::{Body, DebugRecord, Inst, Md, Op, Position, Type, Value};
use smallvec::SmallVec;

use super::Remapper;

impl Remapper<'_> {
    pub fn body(&mut self, old: &Body, keeps_names: bool) -> Box<Body> {
        let params: Vec<Type> = old.args().map(|arg| self.types.get(old.ty(arg))).collect();
        let mut new = Box::new(Body::new(self.ctx, &params));
        new.reserve(old.inst_count());
        let mut locals = Mapper::inlining(old, Md::NULL, None);
        old.args().for_each(|arg| locals.set(arg, arg));
        for block in old.blocks() {
            let copy = new.insert_block(None);
            new.set_address_label(copy, old.address_label(block));
            locals.set(block, copy);
        }
        for (inst, index) in self.instructions(old, &mut new, &mut locals) {
            // Only a value that is passed as metadata may have been erased.
            let lost = || self.ctx.metadata_value(self.ctx.tuple(&[])).into();
            new.set_operand(locals.inst(inst), index, locals.find(old.operand(inst, index)).unwrap_or_else(lost));
        }
        if old.has_records() {
            for inst in old.all_insts() {
                for id in old.records_before(inst) {
                    new.insert_record(Position::Before(locals.inst(inst)), self.record(old, old.record(id), &locals));
                }
            }
        }
        if keeps_names && old.has_names() {
            let named = old.with_unique_names();
            old.values().for_each(|value| new.set_unique_name(locals.get(value), named.name(value)));
        }
        new
    }

    /// Gives the operands that are left to fill in, since their definitions came later.
    fn instructions(&mut self, old: &Body, new: &mut Body, locals: &mut Mapper) -> Vec<(Inst, usize)> {
        let mut forward = Vec::new();
        let mut operands = SmallVec::<[Value; 8]>::new();
        for view in old.views() {
            operands.clear();
            for (index, &operand) in view.operands.iter().enumerate() {
                let known = operand.as_const().map_or(locals.find(operand), |it| Some(self.constant(it).into()));
                if known.is_none() {
                    forward.push((view.inst, index));
                }
                operands.push(known.unwrap_or(Value::FALSE));
            }
            let block = locals.block(old.block_of(view.inst));
            let copy = new.append(block, self.types.op(view.op), self.types.get(view.ty), view.flags, &operands);
            locals.set(view.inst, copy);
            if view.op == Op::Phi {
                for (index, &from) in old.incoming_blocks(view.inst).iter().enumerate() {
                    new.set_incoming_block(copy, index, locals.block(from));
                }
            }
            if let Some(intrinsic) = old.intrinsic(view.inst) {
                new.set_intrinsic(copy, Some(intrinsic));
            }
            new.set_location(copy, self.metadata(old.location(view.inst)));
            new.set_attachments(copy, self.attachments(old.attachments(view.inst)));
        }
        forward
    }

    fn record(&mut self, body: &Body, old: &DebugRecord, locals: &Mapper) -> DebugRecord {
        let mut new = old.clone();
        for md in [&mut new.variable, &mut new.location] {
            *md = self.metadata(*md);
        }
        if let Some(assignment) = &mut new.assignment {
            assignment.id = self.metadata(assignment.id);
        }
        for value in new.all_values_mut() {
            let known = value.as_const().map_or(locals.find(*value), |it| self.try_constant(it).map(Value::from));
            *value = known.unwrap_or_else(|| self.ctx.poison(self.types.get(body.ty(*value))).into());
        }
        new
    }
}
