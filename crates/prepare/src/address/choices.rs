//! Addresses that come through phis and selects, and have the same offset whichever way they come.

use hone_analysis::Dominators;
use hone_edit::{Function, require};
use hone_ir::{Flags, Inst, Op, Type, Value};
use smallvec::SmallVec;

use super::matcher::{Match, Matcher};

/// How many phis, selects and inputs one address may have.
const MAX_VALUES: usize = 16;

/// `base + index × stride + offset`, in bytes.
#[derive(Clone, Copy, PartialEq)]
pub struct Sum {
    base: Value,
    index: Option<(Value, u64)>,
    offset: i64,
}

pub enum Plan {
    Same(Sum),
    /// A condition, and two sums that differ only in their base.
    Selected(Value, Sum, Sum),
}

fn as_sum(matcher: &Matcher, address: Value) -> Option<Sum> {
    let memory = matcher.f.memory();
    let (rest, offset) = memory.strip_offset(address);
    let sum = match memory.gep_terms(rest).filter(|terms| terms.scaled.len() == 1) {
        Some(terms) => {
            Sum { base: terms.base, index: Some(terms.scaled[0]), offset: offset.checked_add(terms.offset)? }
        }
        None => Sum { base: rest, index: None, offset },
    };
    let index = sum.index.map(|(index, stride)| (index, stride as i64));
    matcher.is_legal(&Match { base: Some(sum.base), index, offset: sum.offset, ..Match::default() }).then_some(sum)
}

pub fn plan(matcher: &Matcher, dominators: &Dominators, address: Value) -> Option<Plan> {
    let body = &*matcher.f.body;
    require(matches!(body.op(address), Op::Phi | Op::Select))?;
    let (mut values, mut next) = (SmallVec::<[Value; MAX_VALUES]>::from_slice(&[address]), 0);
    let mut sums = SmallVec::<[Sum; 4]>::new();
    while let Some(&value) = values.get(next) {
        next += 1;
        let ((Op::Phi, inputs) | (Op::Select, [_, inputs @ ..])) = body.def(value) else {
            sums.push(as_sum(matcher, value).filter(|sum| sum.base != value)?);
            continue;
        };
        for input in inputs {
            if !values.contains(input) {
                require(values.len() < MAX_VALUES)?;
                values.push(*input);
            }
        }
    }
    let first = *sums.first()?;
    require(sums.iter().all(|sum| Sum { base: first.base, ..*sum } == first))?;
    if sums.iter().all(|sum| sum.base == first.base) {
        // Otherwise a phi could bring an address that was made from the parts of an earlier trip round a loop.
        let mut phis = values.iter().filter_map(|value| value.as_inst()).filter(|&phi| body.op(phi) == Op::Phi);
        let parts = [Some(first.base), first.index.map(|index| index.0)];
        let has_parts =
            |phi| parts.iter().flatten().all(|&part| dominators.available_in(body, part, body.block_of(phi)));
        return phis.all(has_parts).then_some(Plan::Same(first));
    }
    if let Some([condition, a, b]) = body.matches(address, Op::Select) {
        require(body.has_one_use(address) && values.len() == 3 && sums.len() == 2 && !a.is_const() && !b.is_const())?;
        return Some(Plan::Selected(condition, first, sums[1]));
    }
    // A phi of the bases may be there already.
    let phi = address.as_inst().filter(|_| first.index.is_none())?;
    let is_twin = |&twin: &Inst| {
        body.incoming(phi).all(|(input, from)| {
            as_sum(matcher, input)
                .is_some_and(|sum| Some(sum) == body.incoming_value(twin, from).map(|base| Sum { base, ..first }))
        })
    };
    require(body.operands(phi).len() <= MAX_VALUES)?;
    let twin = body.phis(body.block_of(phi)).take(MAX_VALUES).filter(|&twin| twin != phi).find(is_twin)?;
    Some(Plan::Same(Sum { base: twin.into(), ..first }))
}

impl Plan {
    /// The ways may have promised different things, so the new address has no flags.
    pub fn build(self, f: &mut Function, access: Inst) -> Value {
        f.count("chosen addresses rebuilt");
        let ctx = f.ctx;
        let mut build = f.before(access);
        let sum = match self {
            Plan::Same(sum) => sum,
            Plan::Selected(condition, a, b) => Sum { base: build.select(condition, a.base, b.base), ..a },
        };
        let indexed = sum.index.map_or(sum.base, |(index, stride)| {
            build.gep(ctx.array_type(Type::I8, stride), Flags::NONE, sum.base, &[index])
        });
        build.offset(Flags::NONE, indexed, sum.offset)
    }
}
