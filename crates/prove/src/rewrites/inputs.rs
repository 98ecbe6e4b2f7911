//! What a cut may assume of the values that it does not compute.

use hone_analysis::{FactCache, Facts};
use hone_ir::{ApInt, Attr, AttrKind, BinaryOp, Flags, MdKind, Op, Set, Value, ValueKind};
use hone_num::{ConstantRange, FpClass};

use super::plan::Plan;

/// The attributes of an argument or a result that say something of the value alone.
const OF_VALUES: [AttrKind; 5] =
    [AttrKind::NoUndef, AttrKind::NonNull, AttrKind::Align, AttrKind::Range, AttrKind::NoFpClass];

/// An operation with a constant. A chain of these gives its operand back, or poison if that breaks a fact. Unlike a
/// comparison it uses the operand once, which may be undef.
pub(super) type Check = (BinaryOp, Flags, ApInt);

#[derive(Default)]
pub(super) struct Assumed {
    pub attrs: Vec<Attr>,
    pub checks: Vec<Check>,
    /// The checked value is neither poison nor undef.
    pub is_defined: bool,
    pub is_not_undef: bool,
}

/// What attributes and metadata state of a value.
fn declared(plan: &Plan<'_>, value: Value) -> Vec<Attr> {
    let (module, body) = (plan.change.rewrite.module, plan.change.before);
    let ctx = module.ctx();
    let is_of_value = |attr: &&Attr| attr.kind().is_some_and(|kind| OF_VALUES.contains(&kind));
    let inst = match value.kind() {
        ValueKind::Inst(inst) => inst,
        ValueKind::Arg(index) => {
            let attrs = ctx.param_attrs(module[plan.change.rewrite.id].attrs(), index);
            let size = attrs.get(AttrKind::Dereferenceable);
            return attrs.iter().filter(is_of_value).chain(size).cloned().collect();
        }
        _ => return Vec::new(),
    };
    let mut attrs = Vec::new();
    if body.op(inst).call_site().is_some() {
        attrs.extend(
            module.call_result_attrs(body, inst).iter().flat_map(|set| set.iter()).filter(is_of_value).cloned(),
        );
    }
    for (node, kind) in [(MdKind::NOUNDEF, AttrKind::NoUndef), (MdKind::NONNULL, AttrKind::NonNull)] {
        attrs.extend(body.metadata(inst, node).map(|_| Attr::Flag(kind)));
    }
    let numbers = |kind: MdKind| -> Vec<ApInt> {
        let operands = body.metadata(inst, kind).map_or(&[][..], |node| ctx.md_operands(node));
        operands.iter().filter_map(|&md| ctx.md_as_int(md)).collect()
    };
    if let [lower, upper] = &numbers(MdKind::RANGE)[..] {
        attrs.push(Attr::Range(Box::new((lower.clone(), upper.clone()))));
    }
    attrs.extend(numbers(MdKind::ALIGN).first().and_then(ApInt::to_u64).map(|bytes| Attr::Int(AttrKind::Align, bytes)));
    attrs
}

fn range_checks(range: &ConstantRange) -> Vec<Check> {
    if range.is_full() || range.is_empty() {
        return Vec::new();
    }
    let headroom = &ApInt::all_ones(range.width()) - &(&range.last() - range.lower());
    vec![
        (BinaryOp::Sub, Flags::NONE, range.lower().clone()),
        (BinaryOp::Add, Flags::NUW, headroom.clone()),
        (BinaryOp::Add, Flags::NONE, range.lower() - &headroom),
    ]
}

fn integer_checks(facts: &Facts<'_>, value: Value) -> Vec<Check> {
    let (known, unsigned, signed) = (facts.known_bits(value), facts.range(value, false), facts.range(value, true));
    let mut checks = range_checks(&unsigned);
    if signed != unsigned {
        checks.extend(range_checks(&signed));
    }
    let (width, mask) = (unsigned.width(), &known.zero | &known.one);
    if unsigned.contains_zero() && facts.is_non_zero(value) {
        checks.extend(range_checks(&ConstantRange::single(&ApInt::zero(width)).inverse()));
    }
    let by_range = unsigned.known_bits();
    if !known.zero.is_subset_of(&by_range.zero) || !known.one.is_subset_of(&by_range.one) {
        checks.push((BinaryOp::Xor, Flags::NONE, known.one));
        checks.push((BinaryOp::Or, Flags::DISJOINT, mask));
        checks.push((BinaryOp::Xor, Flags::NONE, known.zero));
    }
    let is_idle = |(op, _, constant): &Check| *op != BinaryOp::Or && constant.is_zero();
    checks.retain(|check| !is_idle(check));
    let spare = facts.sign_bits(value) - 1;
    if spare > 0 && signed.min_sign_bits() <= spare {
        let amount = ApInt::from_i64(width, spare.into());
        checks.extend([(BinaryOp::Shl, Flags::NSW, amount.clone()), (BinaryOp::AShr, Flags::NONE, amount)]);
    }
    checks
}

fn analyzed(facts: &Facts<'_>, plan: &Plan<'_>, value: Value, assumed: &mut Assumed) {
    let scalar = plan.change.before.ctx().scalar(plan.change.before.ty(value));
    if scalar.is_int() {
        assumed.checks = integer_checks(facts, value);
    } else if scalar.is_pointer() {
        assumed.attrs.extend(facts.is_non_zero(value).then_some(Attr::Flag(AttrKind::NonNull)));
        let zeros = facts.known_bits(value).min_trailing_zeros().min(32);
        assumed.attrs.extend((zeros > 0).then(|| Attr::Int(AttrKind::Align, 1 << zeros)));
    } else if scalar.is_float() {
        let absent = FpClass::all() - facts.float_classes(value);
        assumed.attrs.extend((!absent.is_empty()).then(|| Attr::Int(AttrKind::NoFpClass, absent.bits().into())));
    }
    assumed.is_defined = facts.is_well_defined(value);
    assumed.is_not_undef = facts.is_not_undef(value);
}

/// The pass stores facts in the order of its sweep, and so sees further up the operands than one question does.
fn store_facts(facts: &Facts<'_>, plan: &Plan<'_>) {
    let (body, mut sources, mut pending) = (plan.change.before, Set::default(), plan.inputs.clone());
    while let Some(value) = pending.pop() {
        if body.ty(value).is_int() && sources.insert(value) {
            pending.extend(body.operands(value).iter().filter(|operand| operand.as_inst().is_some()));
        }
    }
    for inst in plan.change.dominators.reverse_post_order().iter().flat_map(|&block| body.insts(block)) {
        if sources.contains(&inst.into()) {
            facts.at(inst).fact(inst.into());
        }
    }
}

/// One entry for each input. The analyses are never asked about a value that the cut computes.
pub(super) fn assumed(plan: &Plan<'_>) -> Vec<Assumed> {
    let (rewrite, body, context) = (plan.change.rewrite, plan.change.before, plan.selection.context);
    let cache = FactCache::default();
    let facts = Facts::new(rewrite.module, &rewrite.module[rewrite.id], body, rewrite.env);
    let facts = facts.with_dominators(plan.change.dominators).with_cache(&cache);
    if context.facts {
        store_facts(&facts, plan);
    }
    let mut inside = plan.region.insts(body, plan.region.entry);
    let start = inside.find(|&inst| body.op(inst) != Op::Phi).expect("the terminator is inside");
    let one = |&value: &Value| {
        let mut assumed = Assumed::default();
        if context.depth > 0 || context.facts {
            assumed.attrs = declared(plan, value);
        }
        if context.facts {
            let place = value.as_inst().filter(|&inst| !plan.region.follows(inst)).unwrap_or(start);
            analyzed(&facts.at(place), plan, value, &mut assumed);
        }
        assumed
    };
    plan.inputs.iter().map(one).collect()
}
