//! Rules out most rules before any is tried, by what the first two levels of an expression are made of.
//!
//! A sieve is plain bytes, so that those of the built-in rules are used where they lie in the program's file.

use crate::{Expr, ExprId, Function, Kind, NodeId, Op, Operation, Predicate, Rule};

/// The head of a value is its operation, or one of these.
#[derive(Clone, Copy)]
pub enum Leaf {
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
    pub const fn head(self) -> usize {
        Op::ALL.len() + self as usize
    }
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

// A sieve is an array of such sets. A level has, for one instruction of the source, those that accept each head in each
// of three places, and each predicate. The root's level is followed by those of its operands.
const LEVEL: usize = 3 * HEADS + PREDICATES;
/// The rules that name one value twice in these levels.
const NEED_REPEAT: usize = 4 * LEVEL;
/// Those whose result, and then those whose first operand, is an `i1`.
const NEED_BOOLEAN: usize = NEED_REPEAT + 1;
/// Those that have an instruction among the root's operands.
const NEED_BELOW: usize = NEED_BOOLEAN + 2;
const SETS: usize = NEED_BELOW + 1;

/// One instruction of an expression.
#[derive(Clone, Copy)]
pub struct Seen {
    pub heads: [u8; 3],
    predicate: Predicate,
    other_order: OtherOrder,
}

/// A second way to read the operands.
#[derive(Clone, Copy)]
enum OtherOrder {
    None,
    /// With the predicate that it then has.
    Commuted(Predicate),
    ArmsExchanged,
}

/// For each place in a rule, the operand that takes it; and the predicate that then holds.
type Reading = ([u8; 3], Predicate);

const AS_WRITTEN: [u8; 3] = [0, 1, 2];
const COMMUTED: [u8; 3] = [1, 0, 2];
const ARMS_EXCHANGED: [u8; 3] = [0, 2, 1];

const _: () = assert!(HEADS <= 1 << u8::BITS);

impl Seen {
    #[inline]
    pub fn new(op: Op, predicate: Predicate, heads: [u8; 3]) -> Seen {
        let other_order = match op {
            Op::Select => OtherOrder::ArmsExchanged,
            _ if op.commutes() => OtherOrder::Commuted(predicate.swapped()),
            _ => OtherOrder::None,
        };
        Seen { heads, predicate, other_order }
    }
}

/// The second level of an expression.
pub struct Below {
    pub operands: [Option<Seen>; 3],
    /// Whether a value comes twice in the two levels.
    pub has_repeat: bool,
}

#[inline]
pub fn has_repeat<T: PartialEq>(items: &[T]) -> bool {
    (1..items.len()).any(|index| items[..index].contains(&items[index]))
}

fn accept_heads(sets: &mut [Rules], bit: Rules, rule: &Rule, node: Option<NodeId>) {
    use Leaf::*;
    let leaves: &[Leaf] = match node.map(|node| (node, rule.node(node).kind)) {
        Some((_, Kind::Instruction(operation))) => return sets[operation.op as usize] |= bit,
        Some((_, Kind::Literal(0))) => &[False, Zero, Unsure],
        Some((_, Kind::Literal(1))) => &[True, One, Unsure],
        Some((_, Kind::Literal(-1))) => &[True, MinusOne, Unsure],
        Some((_, Kind::Literal(_))) => &[MinusOne, Extreme, OtherInteger, Unsure],
        Some((_, Kind::Null)) => &[Unsure],
        Some((node, Kind::AnyConstant)) if is_extreme(rule, node) => &[False, True, Extreme, Unsure],
        Some((_, Kind::AnyConstant)) => &[False, True, Zero, One, MinusOne, Extreme, OtherInteger, Unsure],
        _ => return sets.iter_mut().for_each(|set| *set |= bit),
    };
    leaves.iter().for_each(|leaf| sets[leaf.head()] |= bit);
}

fn accept(level: &mut [Rules], bit: Rules, rule: &Rule, operation: Option<&Operation>, may_be_inverted: bool) {
    let (places, predicates) = level.split_at_mut(3 * HEADS);
    for (place, sets) in places.chunks_mut(HEADS).enumerate() {
        accept_heads(sets, bit, rule, operation.and_then(|operation| operation.operands().get(place).copied()));
    }
    match operation.and_then(|operation| rule.fixed_predicate(operation)) {
        Some(fixed) => {
            predicates[usize::from(fixed.0)] |= bit;
            predicates[usize::from(if may_be_inverted { fixed.inverse() } else { fixed }.0)] |= bit;
        }
        None => predicates.iter_mut().for_each(|set| *set |= bit),
    }
}

fn sets_of(rules: &[Rule]) -> [Rules; SETS] {
    let mut sets = [0; SETS];
    for (index, rule) in rules.iter().enumerate() {
        let bit = 1 << index;
        let root = rule.root();
        let mut nodes = root.operands().to_vec();
        accept(&mut sets[..LEVEL], bit, rule, Some(root), false);
        for (place, level) in sets[LEVEL..NEED_REPEAT].chunks_mut(LEVEL).enumerate() {
            let operation = root.operands().get(place).and_then(|&operand| rule.operation(operand));
            accept(level, bit, rule, operation, root.op == Op::Select && place == 0);
            nodes.extend_from_slice(operation.map_or(&[], Operation::operands));
        }
        if nodes.len() > root.operands().len() {
            sets[NEED_BELOW] |= bit;
        }
        if has_repeat(&nodes) {
            sets[NEED_REPEAT] |= bit;
        }
        for (set, node) in sets[NEED_BOOLEAN..].iter_mut().zip([0, root.operands[0]]) {
            if rule.types[usize::from(rule.node(node).ty)].width == Some(1) {
                *set |= bit;
            }
        }
    }
    sets
}

#[derive(Clone, Copy)]
pub struct Sieve<'b>(&'b [[u8; size_of::<Rules>()]; SETS]);

impl Sieve<'_> {
    pub const CAPACITY: usize = Rules::BITS as usize;

    /// The bytes of one sieve for each [`CAPACITY`](Self::CAPACITY) rules.
    pub fn encode(rules: &[Rule]) -> Vec<u8> {
        rules.chunks(Sieve::CAPACITY).flat_map(sets_of).flat_map(Rules::to_le_bytes).collect()
    }

    #[inline]
    pub fn all_in(bytes: &[u8]) -> impl Iterator<Item = Sieve<'_>> {
        bytes.as_chunks().0.as_chunks().0.iter().map(Sieve)
    }

    #[inline]
    fn set(self, index: usize) -> Rules {
        Rules::from_le_bytes(self.0[index])
    }

    /// The rules whose instruction at `level` accepts a head in one place.
    #[inline(always)]
    fn by_head(self, level: usize, place: usize, head: u8) -> Rules {
        self.set(level * LEVEL + place * HEADS + usize::from(head))
    }

    /// Whether any rule's root takes a value with this head in that very place.
    #[inline]
    pub fn accepts_operand(self, place: usize, head: u8) -> bool {
        self.by_head(0, place, head) != 0
    }

    /// The rules whose instruction at `level` accepts one with its operands in this order.
    #[inline(always)]
    fn in_order(self, level: usize, seen: &Seen, (order, predicate): Reading) -> Rules {
        let [a, b, c] = order.map(|found| seen.heads[usize::from(found)]);
        let by_predicate = self.set(level * LEVEL + 3 * HEADS + usize::from(predicate.0));
        by_predicate & self.by_head(level, 0, a) & self.by_head(level, 1, b) & self.by_head(level, 2, c)
    }

    /// For each of the two readings of an instruction.
    #[inline(always)]
    fn accepting(self, level: usize, seen: &Seen) -> [Rules; 2] {
        let as_written = self.in_order(level, seen, (AS_WRITTEN, seen.predicate));
        match seen.other_order {
            OtherOrder::None => [as_written, 0],
            OtherOrder::Commuted(predicate) => [as_written, self.in_order(level, seen, (COMMUTED, predicate))],
            OtherOrder::ArmsExchanged => [as_written, self.in_order(level, seen, (ARMS_EXCHANGED, seen.predicate))],
        }
    }

    /// Those of `rules` that accept what the root's operands are made of, in this order.
    #[inline(always)]
    fn accepting_below(self, mut rules: Rules, below: &Below, order: [u8; 3]) -> Rules {
        for (place, found) in order.into_iter().enumerate() {
            if let Some(seen) = &below.operands[usize::from(found)]
                && rules != 0
            {
                let [as_written, otherwise] = self.accepting(1 + place, seen);
                rules &= as_written | otherwise;
            }
        }
        rules
    }

    /// Every rule that can match is among these. `may_be_boolean` is of the result and of the first operand. The
    /// second level is asked for only if a rule that is left looks at it.
    #[inline]
    pub fn candidates<'p>(self, root: &Seen, may_be_boolean: [bool; 2], below: impl FnOnce() -> &'p Below) -> Rules {
        let unmet = |is_met: bool, needy: usize| if is_met { 0 } else { self.set(needy) };
        let [as_written, otherwise] = self.accepting(0, root);
        if as_written | otherwise == 0 {
            return 0;
        }
        let by_root = (as_written | otherwise)
            & !unmet(may_be_boolean[0], NEED_BOOLEAN)
            & !unmet(may_be_boolean[1], NEED_BOOLEAN + 1);
        if by_root & self.set(NEED_BELOW) == 0 {
            return by_root;
        }
        let below = below();
        let open = by_root & !unmet(below.has_repeat, NEED_REPEAT);
        let other_order = if let OtherOrder::ArmsExchanged = root.other_order { ARMS_EXCHANGED } else { COMMUTED };
        self.accepting_below(open & as_written, below, AS_WRITTEN)
            | self.accepting_below(open & otherwise, below, other_order)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signed_limits_are_told_from_other_constants() {
        let is_limit = |constant: &str| {
            let text = format!("rule r add %x, {constant} => %x");
            let rule = crate::compile(&text).unwrap().remove(0).variants.remove(0).rule;
            is_extreme(&rule, rule.root().operands[1])
        };
        assert_eq!(["SMIN", "SMAX", "C", "W - 1"].map(is_limit), [true, true, false, false]);
    }
}
