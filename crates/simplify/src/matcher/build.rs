//! The result of a rule whose source has matched: whether it exists and pays, and then its instructions.

use hone_edit::Function;
use hone_ir::{Flags, Inst, Type, Value};
use hone_rules::{Kind, MAX_NODES, MAX_WIDTH, NodeId, Op, Predicate, Rule, flag};
use smallvec::SmallVec;

use super::binding::Binding;
use super::shape::{SHARED_FLAGS, Spelling, argument_flag, float_predicate, int_predicate, spelling};

/// An instruction with more uses than this does not die with one rule's source.
const MAX_DYING_USES: usize = 8;

#[derive(Clone, Copy)]
struct Step {
    /// Of a source node or a constant, and of an instruction once it is built.
    value: Value,
    ty: Type,
    flags: u16,
    predicate: Predicate,
    /// Of a `getelementptr`.
    element: Type,
}

/// One step for each node of the rule.
pub(super) struct Plan(Vec<Step>);

/// Whether each node is a vector. A select may have a scalar condition, so a rule may match both kinds at once.
fn vector_nodes(binding: &Binding<'_>) -> Option<u32> {
    let rule = binding.rule;
    if rule.vectors != 0 {
        return Some(rule.vectors);
    }
    let mut shapes = [None; MAX_NODES];
    for id in 0..rule.source_len {
        shapes[usize::from(id)] = Some(binding.type_of(id).is_vector());
    }
    if shapes.iter().flatten().all(|shape| Some(*shape) == shapes[0]) {
        return Some(if shapes[0]? { !0 } else { 0 });
    }
    let is_free_condition =
        |op: Op, place: usize, shape: Option<bool>| op == Op::Select && place == 0 && shape == Some(false);
    let instructions =
        || (rule.source_len..rule.nodes.len() as NodeId).filter_map(|id| Some((usize::from(id), rule.operation(id)?)));
    for (id, operation) in instructions() {
        let operands = operation.operands().iter().map(|operand| shapes[usize::from(*operand)]).enumerate();
        shapes[id] = operands
            .filter(|(place, shape)| !is_free_condition(operation.op, *place, *shape))
            .find_map(|(_, shape)| shape);
    }
    let root = shapes[0]?;
    let mut agrees = *shapes[usize::from(rule.result)].get_or_insert(root) == root;
    for (id, operation) in instructions().rev() {
        let shape = shapes[id]?;
        for (place, operand) in operation.operands().iter().enumerate() {
            let operand = &mut shapes[usize::from(*operand)];
            agrees &= is_free_condition(operation.op, place, *operand) || *operand.get_or_insert(shape) == shape;
        }
    }
    agrees.then(|| (0..).zip(shapes).fold(0, |set, (id, shape)| set | u32::from(shape == Some(true)) << id))
}

/// What the result of a trusted rule may inherit: the licences that all the arithmetic it replaces has, and neither `nnan`
/// nor `ninf`, since a regrouped step may overflow where no old one did.
fn heritable_flags(binding: &Binding<'_>) -> u16 {
    let rule = binding.rule;
    if !rule.is_trusted {
        return !0;
    }
    let is_replaced =
        |&id: &NodeId| !rule.is_reused(id) && rule.operation(id).is_some_and(|node| node.op.is_float_arithmetic());
    let replaced = (0..rule.source_len).filter(is_replaced);
    replaced.fold(!(flag::NNAN | flag::NINF), |common, id| common & (binding.flags[usize::from(id)] | !flag::INEXACT))
}

impl Plan {
    pub fn new(binding: &Binding<'_>) -> Option<Plan> {
        let (rule, ctx) = (binding.rule, binding.s.ctx);
        let vectors = vector_nodes(binding)?;
        let mut steps: Vec<Step> = Vec::with_capacity(rule.nodes.len());
        let mut price = 0;
        for (id, node) in (0..).zip(&rule.nodes) {
            let scalar = binding.scalar(node.ty);
            if scalar.int_width() > Some(MAX_WIDTH) {
                return None;
            }
            let ty = if vectors >> id & 1 != 0 { ctx.with_scalar(binding.vector_shape(), scalar) } else { scalar };
            let mut step =
                Step { value: binding.value(id), ty, flags: 0, predicate: Predicate(0), element: Type::VOID };
            match &node.kind {
                _ if id < rule.source_len => {}
                Kind::Computed(expr) => step.value = binding.constant(*expr, ty)?.into(),
                Kind::Null => step.value = ctx.zero(ty).into(),
                Kind::Instruction(operation) => {
                    let operand = |place: usize| steps[usize::from(operation.operands[place])];
                    if operation.op == Op::Gep {
                        step.element = binding.element_type(operand(0).value)?;
                    }
                    let vanishes = operation.op.resizes() && operand(0).ty == ty;
                    if !vanishes && !operation.op.accepts(binding.bits(operand(0).ty), binding.bits(ty)) {
                        return None;
                    }
                    let folds = (0..operation.op.arity()).all(|place| operand(place).value.is_const());
                    price += if vanishes || folds { 0 } else { operation.op.price() };
                    // Until it is built, this only tells its users whether it will be a constant.
                    step.value = if folds { Value::FALSE } else { Value::arg(0) };
                    let givers = (0..rule.source_len).filter(|giver| operation.inherits >> giver & 1 != 0);
                    let inherited = givers.map(|giver| binding.flags[usize::from(giver)]).reduce(|a, b| a & b);
                    let inherited = inherited.map(|flags| flags & heritable_flags(binding));
                    let optional =
                        rule.optional_flags.iter().filter(|row| row.node == id && binding.holds(row.condition));
                    step.flags = optional.fold(operation.flags | inherited.unwrap_or(0), |flags, row| flags | row.flag)
                        & operation.op.flags();
                    if let Some(predicate) = operation.predicate {
                        step.predicate = binding.predicate(predicate)?;
                    }
                }
                _ => step.value = ctx.poison(ty).into(),
            }
            steps.push(step);
        }
        (rule.always || price <= rule.root().op.price() || pays(binding, price)).then_some(Plan(steps))
    }

    /// The result of a rule that creates no instruction.
    pub fn existing(&self, rule: &Rule) -> Value {
        self.0[usize::from(rule.result)].value
    }

    pub fn build(mut self, rule: &Rule, f: &mut Function<'_>, root: Inst) -> Value {
        let (ctx, profile) = (f.ctx, Profile::of(f, root));
        let mut checked: Option<(hone_ir::Intrinsic, SmallVec<[Value; 3]>, Value)> = None;
        let mut builder = f.before(root);
        for (id, _) in rule.created() {
            let Some(operation) = rule.operation(id) else { continue };
            let Step { ty, flags: rule_flags, predicate, element, .. } = self.0[usize::from(id)];
            let mut operands: SmallVec<[Value; 3]> =
                operation.operands().iter().map(|operand| self.0[usize::from(*operand)].value).collect();
            let (op, flags) = (operation.op, Flags::from_bits_retain(rule_flags & SHARED_FLAGS));
            self.0[usize::from(id)].value = match spelling(op) {
                Spelling::Binary(op) => builder.binary(op, flags, operands[0], operands[1]),
                Spelling::Cast(op) => builder.cast(op, flags, operands[0], ty),
                Spelling::Call(intrinsic) => {
                    if argument_flag(op) != 0 {
                        operands.push(hone_ir::Const::bool(rule_flags & argument_flag(op) != 0).into());
                    }
                    builder.intrinsic(intrinsic, ty, flags, &operands)
                }
                Spelling::Field(intrinsic, field) => {
                    let shared = checked.take().filter(|call| call.0 == intrinsic && call.1 == operands);
                    let call = shared.map(|call| call.2).unwrap_or_else(|| {
                        let int = builder.ty(operands[0]);
                        let pair = ctx.struct_type(&[int, ctx.with_scalar(int, Type::I1)], false);
                        builder.intrinsic(intrinsic, pair, Flags::NONE, &operands)
                    });
                    checked = Some((intrinsic, operands, call));
                    builder.extract_value(call, &[field])
                }
                Spelling::Other if op == Op::Gep => {
                    let implied = if rule_flags & flag::INBOUNDS != 0 { flag::NUSW } else { 0 };
                    builder.gep(element, Flags::from_bits_retain(rule_flags | implied), operands[1], &operands[2..])
                }
                Spelling::Other if op == Op::Splat => builder.splat(operands[0], ty),
                Spelling::Other => {
                    let op = match op {
                        Op::ICmp | Op::PtrCmp => {
                            hone_ir::Op::ICmp(int_predicate(predicate).expect("an integer predicate"))
                        }
                        Op::FCmp => hone_ir::Op::FCmp(float_predicate(predicate)),
                        Op::Select => hone_ir::Op::Select,
                        Op::Extract => hone_ir::Op::ExtractElement,
                        Op::Insert => hone_ir::Op::InsertElement,
                        Op::Freeze => hone_ir::Op::Freeze,
                        _ => hone_ir::Op::FNeg,
                    };
                    let value = builder.value(op, ty, flags, &operands);
                    profile.inspect(|profile| profile.pass_to(builder.function, value));
                    value
                }
            };
        }
        self.existing(rule)
    }
}

/// Whether instructions of this price may replace the source, given which of its instructions have other users.
fn pays(binding: &Binding<'_>, price: u32) -> bool {
    let (rule, body, kept) = (binding.rule, binding.s.body, binding.rule.kept());
    let is_kept = |value: Value| (1..rule.source_len).any(|id| kept >> id & 1 != 0 && binding.value(id) == value);
    let mut dying: SmallVec<[Value; 8]> = binding.root.inst.map(Value::from).into_iter().collect();
    let mut saved = rule.root().op.price();
    loop {
        let inner = (1..rule.source_len).filter_map(|id| Some((binding.value(id), rule.operation(id)?.op)));
        let mut left = inner.filter(|(value, _)| !is_kept(*value) && !dying.contains(value)).peekable();
        if left.peek().is_none() {
            return true;
        }
        // The user of an operand of `uadd.value` is the call behind it.
        let dies = |user: Inst| {
            dying.iter().any(|&dead| {
                dead == user || body.matches(dead, body.op(dead)) == Some([user.into()]) && body.ty(user).is_struct()
            })
        };
        let only_dying_users =
            |value: Value| body.users(value).nth(MAX_DYING_USES).is_none() && body.users(value).all(dies);
        let Some((value, op)) = left.find(|(value, _)| only_dying_users(*value)) else { return price <= saved };
        saved += op.price();
        dying.push(value);
    }
}

/// The branch weights of a select, which carry over to a new select on the same condition.
#[derive(Clone, Copy)]
struct Profile {
    condition: Value,
    weights: hone_ir::Md,
}

impl Profile {
    fn of(f: &Function<'_>, select: Inst) -> Option<Profile> {
        let [condition, _, _] = f.body.matches(select, hone_ir::Op::Select)?;
        Some(Profile { condition, weights: f.body.metadata(select, hone_ir::MdKind::PROF)? })
    }

    fn pass_to(&self, f: &mut Function<'_>, value: Value) {
        if let (Some(select), Some([condition, _, _])) = (value.as_inst(), f.body.matches(value, hone_ir::Op::Select))
            && condition == self.condition
        {
            f.body.set_metadata(select, hone_ir::MdKind::PROF, Some(self.weights));
        }
    }
}
