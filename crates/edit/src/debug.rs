//! Keeping debug records true as the code that they describe changes.

use hone_ir::dwarf::{self, *};
use hone_ir::{
    BinaryOp, CastOp, Context, DebugRecord, Field, Inst, IntPredicate, Md, MdView, NodeKind, Op, RecordKind, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::Function;

/// Past these sizes a location costs more than it tells.
const MAX_ELEMENTS: usize = 128;
const MAX_VALUES: usize = 16;

type Elements = SmallVec<[u64; 8]>;

/// How to compute an instruction's result from `base`. `OP_ARG` counts in `others`.
struct Recipe {
    base: Value,
    steps: Elements,
    others: SmallVec<[Value; 2]>,
}

impl Recipe {
    fn add_offset(&mut self, offset: i64) {
        match offset {
            0 => {}
            1.. => self.steps.extend([OP_PLUS_UCONST, offset as u64]),
            _ => self.steps.extend([OP_CONSTU, offset.unsigned_abs(), OP_MINUS]),
        }
    }

    fn push_value(&mut self, value: Value) {
        self.steps.extend([OP_ARG, self.others.len() as u64]);
        self.others.push(value);
    }

    /// Rewrites a record that names `old`. `None` if the record cannot say it.
    fn apply(&self, ctx: &Context, old: Value, mut record: DebugRecord) -> Option<DebugRecord> {
        let is_address = record.kind == RecordKind::Declare;
        let mut elements = ctx.expression_elements(record.expression);
        let has = |elements: &[u64], wanted: u64| operations(elements).any(|operation| operation.0 == wanted);
        if !self.others.is_empty() && record.kind != RecordKind::Value || has(&elements, OP_ENTRY_VALUE) {
            return None;
        }
        if !self.others.is_empty() && !has(&elements, OP_ARG) {
            elements.insert_from_slice(0, &[OP_ARG, 0]);
        }
        let mut steps = Elements::new();
        for (operation, operands) in operations(&self.steps) {
            steps.push(operation);
            steps.extend(
                operands.iter().map(|&operand| operand + u64::from(operation == OP_ARG) * record.values.len() as u64),
            );
        }
        let mut result = if has(&elements, OP_ARG) { Elements::new() } else { steps.clone() };
        // An expression that ends in a dereference names a place in memory, and goes on doing so.
        let last =
            operations(&elements).filter(|operation| operation.0 != OP_FRAGMENT).last().map(|operation| operation.0);
        let needs_mark = !is_address && !steps.is_empty() && !matches!(last, Some(OP_STACK_VALUE | OP_DEREF));
        for (operation, operands) in operations(&elements).filter(|operation| operation.0 != OP_FRAGMENT) {
            result.push(operation);
            result.extend_from_slice(operands);
            if operation == OP_ARG && record.values.get(*operands.first()? as usize) == Some(&old) {
                result.extend_from_slice(&steps);
            }
        }
        result.extend(needs_mark.then_some(OP_STACK_VALUE));
        result.extend(fragment(&elements).into_iter().flat_map(|(offset, size)| [OP_FRAGMENT, offset, size]));
        record.values.iter_mut().filter(|value| **value == old).for_each(|value| *value = self.base);
        record.values.extend_from_slice(&self.others);
        record.is_list |= !self.others.is_empty();
        (result.len() <= MAX_ELEMENTS && record.values.len() <= MAX_VALUES && is_valid_expression(&result))
            .then(|| DebugRecord { expression: ctx.expression(&result), ..record })
    }
}

fn dwarf_operation(op: Op) -> Option<u64> {
    use {BinaryOp::*, IntPredicate::*};
    Some(match op {
        Op::Binary(Add) => OP_PLUS,
        Op::Binary(Sub) => OP_MINUS,
        Op::Binary(Mul) => OP_MUL,
        Op::Binary(SDiv) => OP_DIV,
        Op::Binary(SRem) => OP_MOD,
        Op::Binary(And) => OP_AND,
        Op::Binary(Or) => OP_OR,
        Op::Binary(Xor) => OP_XOR,
        Op::Binary(Shl) => OP_SHL,
        Op::Binary(LShr) => OP_SHR,
        Op::Binary(AShr) => OP_SHRA,
        Op::ICmp(Eq) => OP_EQ,
        Op::ICmp(Ne) => OP_NE,
        Op::ICmp(Ugt | Sgt) => OP_GT,
        Op::ICmp(Uge | Sge) => OP_GE,
        Op::ICmp(Ult | Slt) => OP_LT,
        Op::ICmp(Ule | Sle) => OP_LE,
        _ => return None,
    })
}

impl Function<'_> {
    fn recipe(&self, inst: Inst) -> Option<Recipe> {
        let (op, operands) = self.body.def(inst);
        let mut recipe = Recipe { base: *operands.first()?, steps: smallvec![], others: smallvec![] };
        let (from, to) = (self.body.ty(recipe.base), self.body.ty(inst));
        if recipe.base == inst || to.is_vector() {
            return None;
        }
        match op {
            Op::Cast(CastOp::BitCast) => {}
            Op::Cast(cast @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr)) => {
                let (from, to) = (self.layout.bit_size(from)?, self.layout.bit_size(to)?);
                let encoding = if cast == CastOp::SExt { ATE_SIGNED } else { ATE_UNSIGNED };
                if from != to {
                    recipe.steps.extend([OP_CONVERT, from, encoding, OP_CONVERT, to, encoding]);
                }
            }
            Op::Gep(_) => {
                let terms = self.memory().gep_terms(inst.into())?;
                for (index, stride) in terms.scaled {
                    recipe.push_value(index);
                    recipe.steps.extend([OP_CONSTU, stride, OP_MUL, OP_PLUS]);
                }
                recipe.add_offset(terms.offset);
            }
            _ => {
                let operation =
                    dwarf_operation(op).filter(|_| self.layout.bit_size(from).is_some_and(|bits| bits <= 64))?;
                match (operation, self.ctx.as_i64(operands[1])) {
                    (OP_PLUS, Some(constant)) => recipe.add_offset(constant),
                    (OP_MINUS, Some(constant)) => recipe.add_offset(constant.wrapping_neg()),
                    (_, Some(constant)) => recipe.steps.extend([OP_CONSTU, constant as u64, operation]),
                    (_, None) => {
                        recipe.push_value(operands[1]);
                        recipe.steps.push(operation);
                    }
                }
            }
        }
        Some(recipe)
    }

    /// Restates the records that name an instruction in terms of its operands, or else marks their value as lost.
    pub fn salvage_records(&mut self, inst: Inst) {
        if let Some(recipe) = self.recipe(inst) {
            for id in self.body.debug_users(inst) {
                let record = self.body.record(id);
                let names_it = record.values.contains(&inst.into());
                if let Some(new) = names_it.then(|| recipe.apply(self.ctx, inst.into(), record.clone())).flatten() {
                    self.body.update_record(id, |record| *record = new);
                }
            }
        }
        self.body.replace_in_records(inst.into(), self.ctx.poison(self.body.ty(inst)).into());
    }

    /// Gives an instruction that now does the work of two a location that is true of both.
    pub fn merge_locations(&mut self, kept: Inst, other: Inst) {
        let location = common_location(self.ctx, self.body.location(kept), self.body.location(other));
        if !location.is_null() || self.body.call_site(kept).is_none() {
            self.body.set_location(kept, location);
        }
    }

    /// Takes the line from an instruction that now runs when that line does not. A call keeps its scope, for inlining.
    pub fn drop_location(&mut self, inst: Inst) {
        let old = self.body.location(inst);
        let keeps_scope = !old.is_null() && self.body.call_site(inst).is_some();
        self.body.set_location(inst, if keeps_scope { lineless(self.ctx, old) } else { Md::NULL });
    }
}

/// A location in the same scope, on no particular line.
pub fn lineless(ctx: &Context, location: Md) -> Md {
    let fields = [Field::Scope, Field::InlinedAt].map(|field| (field, ctx.field(location, field)));
    ctx.debug_node(NodeKind::Location, &fields)
}

fn common_location(ctx: &Context, a: Md, b: Md) -> Md {
    if a == b || a.is_null() || b.is_null() {
        return if a == b { a } else { Md::NULL };
    }
    let frames = |location: Md| {
        std::iter::successors(Some(location), |&frame| {
            Some(ctx.field(frame, Field::InlinedAt)).filter(|outer| outer.is_node())
        })
        .take(32)
    };
    let caller = |frame: Md| ctx.field(frame, Field::InlinedAt);
    let shared = frames(a).find_map(|a| frames(b).find(|&b| caller(a) == caller(b)).map(|b| (a, b)));
    let (a, b) = shared.unwrap_or((a, a));
    let scopes = |location: Md| {
        let outer =
            |&scope: &Md| (ctx.node_kind(scope) != Some(NodeKind::Subprogram)).then(|| ctx.field(scope, Field::Scope));
        std::iter::successors(Some(ctx.field(location, Field::Scope)), outer).take(32)
    };
    let Some(scope) = scopes(a).find(|&scope| scopes(b).any(|other| other == scope)) else { return lineless(ctx, a) };
    let same = |field: Field| ctx.field(a, field) == ctx.field(b, field);
    let line = if same(Field::Line) && same(Field::Scope) { ctx.field(a, Field::Line) } else { Md::NULL };
    ctx.debug_node(NodeKind::Location, &[(Field::Line, line), (Field::Scope, scope), (Field::InlinedAt, caller(a))])
}

/// The size in bits of the variable, or of the part of it, that a record describes.
pub fn described_bits(ctx: &Context, record: &DebugRecord) -> Option<u64> {
    if let Some((_, size)) = dwarf::fragment(&ctx.expression_elements(record.expression)) {
        return Some(size);
    }
    let types = std::iter::successors(Some(ctx.field(record.variable, Field::Type)), |&ty| {
        (ctx.node_kind(ty) == Some(NodeKind::DerivedType)).then(|| ctx.field(ty, Field::BaseType))
    });
    types.take(32).find_map(|ty| match ctx.md_view(ctx.field(ty, Field::Size)) {
        MdView::Number(size) => Some(size),
        _ => None,
    })
}

/// Narrows the declaration of an object to the bits from `offset` to `offset + size` of that object.
pub fn declaration_of_part(ctx: &Context, record: &DebugRecord, offset: u64, size: u64) -> Option<DebugRecord> {
    let elements = ctx.expression_elements(record.expression);
    let (start, rest) = match elements[..] {
        [OP_PLUS_UCONST, bytes, ..] => (bytes.checked_mul(8)?, &elements[2..]),
        _ => (0, &elements[..]),
    };
    let first_bit = match *rest {
        [] => 0,
        [OP_FRAGMENT, first_bit, _] => first_bit,
        _ => return None,
    };
    let total = described_bits(ctx, record)?;
    let (low, high) = (offset.max(start), offset.checked_add(size)?.min(start.checked_add(total)?));
    let mut narrowed = Elements::new();
    if low > offset {
        narrowed.extend([OP_PLUS_UCONST, (low - offset) / 8]);
    }
    if high.checked_sub(low).filter(|&bits| bits > 0)? < total || !rest.is_empty() {
        narrowed.extend([OP_FRAGMENT, first_bit.checked_add(low - start)?, high - low]);
    }
    Some(DebugRecord { expression: ctx.expression(&narrowed), ..record.clone() })
}
