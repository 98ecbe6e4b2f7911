//! The scalars that stand for each vector.

use hone_edit::{Function, debug, require};
use hone_ir::{Body, Context, DebugRecord, Inst, Map, Op, Position, RecordKind, Type, Value, dwarf};

#[derive(Default)]
pub struct Lanes {
    of_vector: Map<Value, Vec<Value>>,
    /// What may turn out to be unused.
    made: Vec<Inst>,
}

/// A place from which all uses of a value can be served. The result of `invoke` has none.
pub fn place_after(body: &Body, value: Value) -> Option<Position> {
    match value.as_inst().map(|inst| (inst, body.op(inst))) {
        Some((_, op)) if op.is_terminator() => None,
        Some((phi, Op::Phi)) => body.first_insertion(body.block_of(phi)),
        Some((inst, _)) => Some(Position::After(inst)),
        None => {
            body.insts(body.entry()).find(|&inst| !matches!(body.op(inst), Op::Alloca { .. })).map(Position::Before)
        }
    }
}

impl Lanes {
    pub fn known(&self, vector: Value) -> Option<&[Value]> {
        self.of_vector.get(&vector).map(Vec::as_slice)
    }

    /// Marks values as free to go if nothing comes to use them.
    pub fn note(&mut self, values: &[Value]) {
        self.made.extend(values.iter().filter_map(|value| value.as_inst()));
    }

    /// The lanes of an operand of `user`. A vector that was not split is taken apart, only once if it has a place.
    pub fn of(&mut self, f: &mut Function<'_>, vector: Value, user: Inst) -> Vec<Value> {
        if let Some(lanes) = self.known(vector) {
            return lanes.to_vec();
        }
        let (ctx, place) = (f.ctx, place_after(f.body, vector));
        let count = ctx.fixed_lanes(f.body.ty(vector)).expect("it is a vector");
        let location = vector.as_inst().map(|inst| f.body.location(inst)).unwrap_or_default();
        let mut b = f.at(place.unwrap_or(Position::Before(user))).with_location(location);
        let lanes: Vec<Value> =
            (0..count).map(|lane| b.extract_element(vector, ctx.uint(Type::I64, lane.into()))).collect();
        name(f.body, &lanes, vector);
        self.note(&lanes);
        if place.is_some() {
            self.of_vector.insert(vector, lanes.clone());
        }
        lanes
    }

    /// A scalar that `user` took once, in a form that is the same at each of several uses. `undef` is not.
    pub fn settled(&mut self, f: &mut Function<'_>, scalar: Value, user: Inst) -> Value {
        if f.ctx.is_poison(scalar) || f.facts().is_not_undef(scalar) {
            return scalar;
        }
        let frozen = f.before(user).freeze(scalar);
        self.note(&[frozen]);
        frozen
    }

    /// Gives the uses of `old` a vector of these lanes, which is put together before `next`.
    pub fn replace(&mut self, f: &mut Function<'_>, old: Inst, lanes: Vec<Value>, next: Inst) {
        let (ctx, location) = (f.ctx, f.body.location(old));
        name(f.body, &lanes, old.into());
        describe_lanes(f, old, &lanes);
        let mut vector = Value::from(ctx.poison(f.body.ty(old)));
        let mut b = f.at(Position::Before(next)).with_location(location);
        for (place, &lane) in (0..).zip(&lanes) {
            vector = b.insert_element(vector, lane, ctx.uint(Type::I64, place));
        }
        if !vector.is_const() {
            f.body.take_name(vector, old);
        }
        f.body.replace_all_uses(old, vector);
        self.note(&[vector]);
        self.of_vector.insert(vector, lanes);
    }

    pub fn erase_unused(self, f: &mut Function<'_>) {
        self.made.into_iter().rev().for_each(|inst| _ = f.erase_if_dead(inst));
    }
}

fn name(body: &mut Body, lanes: &[Value], vector: Value) {
    for (place, &lane) in lanes.iter().enumerate() {
        if !vector.is_const() && lane.as_inst().is_some() && body.name(lane).is_empty() {
            body.derive_name(lane, vector, &format!(".i{place}"));
        }
    }
}

/// Makes a variable that is the vector one with a fragment for each lane, since the vector will mostly go.
fn describe_lanes(f: &mut Function<'_>, vector: Inst, lanes: &[Value]) {
    let bits = f.layout.bit_size(f.ctx.scalar(f.body.ty(vector))).filter(|bits| bits % 8 == 0);
    let Some(bits) = bits.filter(|_| f.body.has_debug_users(vector)) else { return };
    let mut owners: Vec<Inst> =
        f.body.debug_users(vector).into_iter().filter_map(|id| f.body.record_owner(id)).collect();
    owners.sort_unstable();
    owners.dedup();
    for owner in owners {
        // The records before an instruction count in their order, so all are put in again.
        for id in f.body.records_before(owner).collect::<Vec<_>>() {
            let record = f.body.record(id).clone();
            f.body.erase_record(id);
            let parts = fragments(f.ctx, &record, vector, lanes, bits).unwrap_or_else(|| vec![record]);
            parts.into_iter().for_each(|part| _ = f.body.insert_record(Position::Before(owner), part));
        }
    }
}

/// `None` unless the record says that its variable, or a fragment of that, is just the vector.
fn fragments(
    ctx: &Context,
    record: &DebugRecord,
    vector: Inst,
    lanes: &[Value],
    bits: u64,
) -> Option<Vec<DebugRecord>> {
    require(record.kind == RecordKind::Value && !record.is_list && record.values[..] == [Value::from(vector)])?;
    require(matches!(ctx.expression_elements(record.expression)[..], [] | [dwarf::OP_FRAGMENT, _, _]))?;
    let part = |(place, &lane): (u64, &Value)| {
        let mut part = debug::declaration_of_part(ctx, record, place * bits, bits)?;
        part.values[0] = lane;
        Some(part)
    };
    (0..).zip(lanes).map(part).collect()
}
