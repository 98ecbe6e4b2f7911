//! Rules out most rules before any is tried, by what the first two levels of an expression are made of.

use hone_ir::{Body, Type, Value};
use hone_rules::{Expr, ExprId, Function, Kind, NodeId, Op, Operation, Predicate, Rule};
use smallvec::SmallVec;

use super::shape::{self, Shape};

/// The head of a value is its operation, or one of these.
#[derive(Clone, Copy)]
enum Leaf {
    Variable,
    False,
    True,
    Zero,
    One,
    MinusOne,
    /// The least or the greatest signed value.
    Extreme,
    OtherInteger,
    /// A constant that may pass for several of the above.
    Unsure,
}

const HEADS: usize = Leaf::Unsure.head() + 1;
const PREDICATES: usize = 2 * Predicate::FLOAT as usize;

impl Leaf {
    const fn head(self) -> usize {
        Op::ALL.len() + self as usize
    }
}

#[inline]
fn head(body: &Body, value: Value) -> usize {
    if !value.is_const() {
        return shape::operation_of(body, value).map_or(Leaf::Variable.head(), |op| op as usize);
    }
    let leaf = match body.ctx().as_int_or_poison(value) {
        Some(int) if int.width() == 1 && int.is_zero() => Leaf::False,
        Some(int) if int.width() == 1 => Leaf::True,
        Some(int) if int.width() == 2 => Leaf::Unsure,
        Some(int) if int.is_zero() => Leaf::Zero,
        Some(int) if int.is_one() => Leaf::One,
        Some(int) if int.is_all_ones() => Leaf::MinusOne,
        Some(int) if int.is_signed_min() || int.is_signed_max() => Leaf::Extreme,
        Some(_) => Leaf::OtherInteger,
        None => Leaf::Unsure,
    };
    leaf.head()
}

/// Whether a condition of the rule says that a constant is `SMIN` or `SMAX`.
fn is_extreme(rule: &Rule, node: NodeId) -> bool {
    let is = |id: ExprId, number| matches!(rule.expr(id), Expr::Fit(of, _) if rule.expr(of) == Expr::Number(number));
    let is_max = |id| matches!(rule.expr(id), Expr::Apply(Op::LShr, _, [a, b, _]) if is(a, -1) && is(b, 1));
    let is_min = |id| matches!(rule.expr(id), Expr::Apply(Op::Xor, _, [a, b, _]) if is_max(a) && is(b, -1));
    rule.conditions.iter().any(|condition| {
        matches!(rule.expr(condition.expr), Expr::Call(Function::Equal, [a, b, _])
            if rule.expr(a) == Expr::Lane(node) && (is_max(b) || is_min(b)))
    })
}

/// A set of the rules of one [`Sieve`].
type Rules = u64;

/// The rules that accept each head at one place of the source.
struct Slot {
    any: Rules,
    by_head: [Rules; HEADS],
}

impl Slot {
    const EMPTY: Slot = Slot { any: 0, by_head: [0; HEADS] };

    #[inline]
    fn accepting(&self, head: usize) -> Rules {
        self.any | self.by_head[head]
    }

    fn add(&mut self, bit: Rules, rule: &Rule, node: Option<NodeId>) {
        use Leaf::*;
        let leaves: &[Leaf] = match node.map(|node| (node, rule.node(node).kind)) {
            Some((_, Kind::Instruction(operation))) => return self.by_head[operation.op as usize] |= bit,
            Some((_, Kind::Literal(0))) => &[False, Zero, Unsure],
            Some((_, Kind::Literal(1))) => &[True, One, Unsure],
            Some((_, Kind::Literal(-1))) => &[True, MinusOne, Unsure],
            Some((_, Kind::Literal(_))) => &[MinusOne, Extreme, OtherInteger, Unsure],
            Some((node, Kind::AnyConstant)) if is_extreme(rule, node) => &[False, True, Extreme, Unsure],
            Some((_, Kind::AnyConstant)) => &[False, True, Zero, One, MinusOne, Extreme, OtherInteger, Unsure],
            _ => return self.any |= bit,
        };
        leaves.iter().for_each(|leaf| self.by_head[leaf.head()] |= bit);
    }
}

/// What rules ask of one instruction of their source.
struct Level {
    operands: [Slot; 3],
    predicates: [Rules; PREDICATES],
}

impl Level {
    const EMPTY: Level = Level { operands: [Slot::EMPTY; 3], predicates: [0; PREDICATES] };

    fn add(&mut self, bit: Rules, rule: &Rule, operation: Option<&Operation>, may_be_inverted: bool) {
        for (place, slot) in self.operands.iter_mut().enumerate() {
            slot.add(bit, rule, operation.and_then(|operation| operation.operands().get(place).copied()));
        }
        match operation.and_then(|operation| rule.fixed_predicate(operation)) {
            Some(fixed) => {
                self.predicates[usize::from(fixed.0)] |= bit;
                self.predicates[usize::from(if may_be_inverted { fixed.inverse() } else { fixed }.0)] |= bit;
            }
            None => self.predicates.iter_mut().for_each(|rules| *rules |= bit),
        }
    }

    /// The rules that accept an instruction in any order of its operands. `deeper` gives those that accept what an
    /// operand is made of, by the place that it takes in the rule and the one that it has.
    #[inline]
    fn accepting(&self, seen: &Seen, deeper: impl Fn(usize, usize) -> Rules) -> Rules {
        let in_order = |order: [usize; 3], predicate: Predicate| {
            let own = (0..3).fold(self.predicates[usize::from(predicate.0)], |rules, place| {
                rules & self.operands[place].accepting(seen.heads[order[place]])
            });
            (0..3).fold(own, |rules, place| if rules == 0 { 0 } else { rules & deeper(place, order[place]) })
        };
        in_order([0, 1, 2], seen.predicate)
            | match seen.op {
                Op::Select => in_order([0, 2, 1], seen.predicate),
                op if op.commutes() => in_order([1, 0, 2], seen.predicate.swapped()),
                _ => 0,
            }
    }
}

#[derive(Clone, Copy)]
struct Seen {
    op: Op,
    predicate: Predicate,
    heads: [usize; 3],
}

/// What a sieve looks at in an expression.
pub(super) struct Probe {
    root: Seen,
    operands: [Option<Seen>; 3],
    has_repeat: bool,
    /// Of the result and of the first operand.
    may_be_boolean: [bool; 2],
}

fn has_repeat<T: PartialEq>(items: &[T]) -> bool {
    (1..items.len()).any(|index| items[..index].contains(&items[index]))
}

impl Probe {
    pub fn new(body: &Body, root: &Shape, ty: Type) -> Probe {
        let (mut values, mut count) = ([Value::FALSE; 12], 0);
        let mut see = |shape: &Shape| {
            let mut heads = [Leaf::Variable.head(); 3];
            for (place, &operand) in shape.operands[..shape.op.arity()].iter().enumerate() {
                (heads[place], values[count]) = (head(body, operand), operand);
                count += 1;
            }
            Seen { op: shape.op, predicate: shape.predicate, heads }
        };
        let (seen, mut operands) = (see(root), [None; 3]);
        for place in (0..3).filter(|&place| seen.heads[place] < Op::ALL.len()) {
            operands[place] = Shape::of_value(body, root.operands[place]).as_ref().map(&mut see);
        }
        let may_be_boolean = [ty, body.ty(root.operands[0])].map(|ty| ty == Type::I1 || ty.is_vector());
        Probe { root: seen, operands, has_repeat: has_repeat(&values[..count]), may_be_boolean }
    }
}

pub(super) struct Sieve {
    root: Level,
    operands: [Level; 3],
    /// The rules that name one value twice in these two levels.
    need_repeat: Rules,
    need_boolean: [Rules; 2],
}

impl Sieve {
    pub const CAPACITY: usize = Rules::BITS as usize;

    pub fn new(rules: &[Rule]) -> Sieve {
        let mut sieve = Sieve { root: Level::EMPTY, operands: [Level::EMPTY; 3], need_repeat: 0, need_boolean: [0; 2] };
        for (index, rule) in rules.iter().enumerate() {
            let (bit, root) = (1 << index, rule.root());
            let mut nodes = SmallVec::<[NodeId; 12]>::from_slice(root.operands());
            sieve.root.add(bit, rule, Some(root), false);
            for (place, level) in sieve.operands.iter_mut().enumerate() {
                let operation = root.operands().get(place).and_then(|&operand| rule.operation(operand));
                level.add(bit, rule, operation, root.op == Op::Select && place == 0);
                nodes.extend_from_slice(operation.map_or(&[], Operation::operands));
            }
            sieve.need_repeat |= if has_repeat(&nodes) { bit } else { 0 };
            for (rules, node) in sieve.need_boolean.iter_mut().zip([0, root.operands[0]]) {
                *rules |= if rule.types[usize::from(rule.node(node).ty)].width == Some(1) { bit } else { 0 };
            }
        }
        sieve
    }

    /// Every rule that can match is among these.
    #[inline]
    pub fn candidates(&self, probe: &Probe) -> Rules {
        let deeper = |wanted: usize, found: usize| match &probe.operands[found] {
            Some(seen) => self.operands[wanted].accepting(seen, |_, _| !0),
            None => !0,
        };
        let unmet = |is_met: bool, needy: Rules| if is_met { 0 } else { needy };
        self.root.accepting(&probe.root, deeper)
            & !unmet(probe.has_repeat, self.need_repeat)
            & !unmet(probe.may_be_boolean[0], self.need_boolean[0])
            & !unmet(probe.may_be_boolean[1], self.need_boolean[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signed_limits_are_told_from_other_constants() {
        let is_limit = |constant: &str| {
            let text = format!("rule r add %x, {constant} => %x");
            let rule = hone_rules::compile(&text).unwrap().remove(0).variants.remove(0).rule;
            is_extreme(&rule, rule.root().operands[1])
        };
        assert_eq!(["SMIN", "SMAX", "C", "W - 1"].map(is_limit), [true, true, false, false]);
    }
}
