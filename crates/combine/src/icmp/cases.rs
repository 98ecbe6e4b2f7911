//! Comparisons of operands that take few values, decided case by case.
//!
//! ```llvm
//! icmp ult (zext i1 %a), (zext i1 %b)    =>  and (not %a), %b
//! icmp eq (select %c, 3, 5), 5           =>  not %c
//! icmp ne (ashr i8 %x, 7), (sext i1 %c)  =>  xor (icmp slt %x, 0), %c
//! ```

use hone_analysis::pattern::{as_icmp, with_constant};
use hone_edit::{Builder, Function, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, IntPredicate, Op, Type, Value};
use hone_num::ConstantRange;
use hone_simplify::icmp::test::{Set, Test};
use smallvec::SmallVec;

/// How many operations may lie between a comparison and the cases of an operand.
const MAX_DEPTH: u32 = 2;

/// A truth that an operand depends on.
#[derive(Clone, Copy, PartialEq)]
enum Case {
    Holds(Value),
    IsNegative(Value),
}

/// A value for each outcome of at most two cases, of which the first is the low bit of the index.
type Table = [ApInt; 4];

#[derive(Default)]
struct Cases {
    cases: SmallVec<[Case; 2]>,
    /// How many instructions die with the comparison.
    freed: u32,
}

impl Cases {
    /// The value in each case. With `dies`, its user goes with the comparison.
    fn table(&mut self, f: &Function, value: Value, dies: bool, depth: u32) -> Option<Table> {
        if let Some(constant) = f.ctx.as_int_or_poison(value) {
            return Some([0; 4].map(|_| constant.clone()));
        }
        let dies = dies && f.body.has_one_use(value);
        let ty = f.body.ty(value);
        let width = f.ctx.int_width(ty)?;
        let condition_type = f.ctx.with_scalar(ty, Type::I1);
        let set = |signed| [ApInt::zero(width), ApInt::from_bool(true).resize(width, signed)];
        let (case, values) = match f.body.def(value) {
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[condition]) if f.body.ty(condition) == condition_type => {
                (Case::Holds(condition), set(op == CastOp::SExt))
            }
            (Op::Select, &[condition, a, b]) if f.body.ty(condition) == condition_type => {
                (Case::Holds(condition), [f.ctx.as_int(b)?, f.ctx.as_int(a)?])
            }
            (Op::Binary(op @ (BinaryOp::LShr | BinaryOp::AShr)), _) => {
                let (x, amount) = with_constant(f.body, value, op)?;
                require(amount.shift_amount() == Some(width - 1))?;
                (Case::IsNegative(x), set(op == BinaryOp::AShr))
            }
            (Op::Binary(op), &[a, b]) if depth < MAX_DEPTH && !op.is_division() && !op.is_shift() => {
                let (left, right) = (self.table(f, a, dies, depth + 1)?, self.table(f, b, dies, depth + 1)?);
                self.freed += u32::from(dies);
                let results = (0..4).map(|row| hone_fold::evaluate(op, Flags::NONE, &left[row], &right[row]));
                return results.collect::<Option<Vec<_>>>()?.try_into().ok();
            }
            _ => return None,
        };
        if !self.cases.contains(&case) {
            require(self.cases.len() < 2)?;
            self.cases.push(case);
        }
        let position = self.cases.iter().position(|&known| known == case)?;
        self.freed += u32::from(dies);
        Some([0, 1, 2, 3].map(|row| values[row >> position & 1].clone()))
    }
}

impl Case {
    fn cost(self, negated: bool) -> u32 {
        u32::from(negated || matches!(self, Case::IsNegative(_)))
    }

    fn build(self, builder: &mut Builder, negated: bool) -> Value {
        match self {
            Case::Holds(condition) if negated => builder.not(condition),
            Case::Holds(condition) => condition,
            Case::IsNegative(x) => {
                builder.icmp(IntPredicate::Slt.inverse_if(negated), x, builder.function.ctx.zero(builder.ty(x)))
            }
        }
    }
}

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let (predicate, a, b) = as_icmp(f.body, inst.into())?;
    let mut found = Cases::default();
    let tables = found.table(f, a, true, 0).and_then(|left| Some((left, found.table(f, b, true, 0)?)));
    let Some((left, right)) = tables else {
        return against_own_test(f, inst, predicate, a, b)
            .or_else(|| against_own_test(f, inst, predicate.swapped(), b, a));
    };
    let holds = [0, 1, 2, 3].map(|row| predicate.evaluate(&left[row], &right[row]));
    let (first, second) = (*found.cases.first()?, *found.cases.last()?);
    let count = holds.iter().filter(|&&holds| holds).count();
    // The one row that differs from the others tells which cases are negated.
    let odd = holds.iter().position(|&holds| holds == (count == 1)).unwrap_or(0);
    let (op, parts): (_, &[_]) = match count {
        0 | 4 => return Some(f.ctx.bool(f.body.ty(inst), count == 4).into()),
        1 => (BinaryOp::And, &[(first, odd & 1 == 0), (second, odd & 2 == 0)]),
        3 => (BinaryOp::Or, &[(first, odd & 1 != 0), (second, odd & 2 != 0)]),
        _ if holds[0] == holds[2] => (BinaryOp::Xor, &[(first, holds[0])]),
        _ if holds[0] == holds[1] => (BinaryOp::Xor, &[(second, holds[0])]),
        _ if second.cost(false) > 0 => (BinaryOp::Xor, &[(first, false), (second, holds[0])]),
        _ => (BinaryOp::Xor, &[(first, holds[0]), (second, false)]),
    };
    // By De Morgan's law, two `not`s become one.
    let both_are_nots = parts.len() == 2 && parts.iter().all(|&(case, negated)| negated && case.cost(false) == 0);
    let cost = parts.iter().map(|&(case, negated)| case.cost(negated) + 1).sum::<u32>() - 1 - u32::from(both_are_nots);
    require(cost <= found.freed + 1)?;
    let mut builder = f.before(inst);
    let built: SmallVec<[Value; 2]> = parts.iter().map(|&(case, negated)| case.build(&mut builder, negated)).collect();
    built.into_iter().reduce(|a, b| builder.binary(op, Flags::NONE, a, b))
}

/// `x` against one of two constants, chosen by a test of `x`.
///
/// ```llvm
/// icmp eq %x, (zext (icmp ne %x, 0))  =>  icmp ult %x, 2
/// ```
fn against_own_test(f: &mut Function, inst: Inst, predicate: IntPredicate, x: Value, chosen: Value) -> Option<Value> {
    require(!x.is_const())?;
    let mut found = Cases::default();
    let table = found.table(f, chosen, true, 0)?;
    let [Case::Holds(condition)] = found.cases[..] else { return None };
    let tested = Test::of(f, condition).filter(|test| test.value == x)?.set.range()?;
    let set = [false, true].into_iter().find_map(|inverted| {
        let part = |row: usize, side: &ConstantRange| {
            ConstantRange::exact_region(predicate.inverse_if(inverted), &table[row]).exact_intersect(side)
        };
        Some(Set::Range(part(1, &tested)?.exact_union(&part(0, &tested.inverse())?)?).inverse_if(inverted))
    });
    let form = set?.form();
    (form.cost() <= found.freed + 1).then(|| form.build(&mut f.before(inst), x))
}
