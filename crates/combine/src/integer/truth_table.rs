//! Searches for the cheapest logic that has the truth table of a tree of `and`, `or`, `xor`, `not` and boolean selects.

use hone_edit::{Builder, Function, require};
use hone_ir::{BinaryOp, Flags, Inst, Set, Value};
use hone_simplify::integer::truth_table::{Gate, MAX_INNER, MAX_LEAVES, Table, Tree};
use hone_simplify::{Expr, Simplifier};
use smallvec::SmallVec;

/// The most instructions in a replacement.
const MAX_COST: usize = 3;

/// The same for one that builds on instructions of the tree that would otherwise die, and for one with a full select.
const MAX_SHALLOW_COST: usize = 2;

/// With all the leaves that a tree can have, and more values than this to build on, the search is one step shorter.
const MAX_LASTING_VALUES: usize = 5;

#[derive(Clone, Copy)]
enum Term {
    Existing(Value),
    New(Gate, [usize; 3]),
}

/// Terms in the order of their cost.
struct Search<'t> {
    tree: &'t Tree,
    terms: Vec<(Term, Table)>,
    seen: Set<Table>,
    /// Whether new terms will be parts of costlier ones.
    keeps: bool,
    /// For each term, the instructions that it keeps from dying, as a set of places in the tree's list.
    revived: Vec<u16>,
    /// How many instructions the term that is being offered may keep from dying.
    allowance: usize,
}

impl Search<'_> {
    /// Most selects that are not kept fail on one arm.
    #[inline]
    fn offer_select(&mut self, parts: [usize; 3]) -> Option<Term> {
        let [condition, a, b] = parts.map(|part| &self.terms[part].1);
        require(self.keeps || self.tree.may_choose(condition, true, a) && self.tree.may_choose(condition, false, b))?;
        self.offer(Gate::Select, parts)
    }

    /// Gives the new term if it may replace the tree. Otherwise it may be kept as a part.
    fn offer(&mut self, gate: Gate, parts: [usize; 3]) -> Option<Term> {
        let (term, table) = (Term::New(gate, parts), gate.table(parts.map(|part| self.terms[part].1)));
        let revived = || parts.iter().fold(0, |set, &part| set | self.revived[part]);
        // An arm that may as well be a constant becomes one, and the logical form of that select costs a `not`.
        let hides_a_not = || {
            let [condition, a, b] = parts.map(|part| self.terms[part].1);
            let forms = [[condition, a, Table::TRUE], [condition, Table::FALSE, b]];
            gate == Gate::Select && forms.into_iter().any(|form| self.tree.is_refined_by(&gate.table(form)))
        };
        if self.tree.is_refined_by(&table) && revived().count_ones() as usize <= self.allowance && !hides_a_not() {
            return Some(term);
        }
        if self.keeps && self.seen.insert(table) {
            self.revived.push(revived());
            self.terms.push((term, table));
        }
        None
    }

    /// The cheapest term that may replace the tree. It has at most `budget` new instructions, and fewer in all than the
    /// `dying` ones.
    fn run(&mut self, budget: usize, dying: usize, is_boolean: bool) -> Option<Term> {
        use BinaryOp::*;
        let gates = [Gate::Binary(And), Gate::Binary(Or), Gate::Binary(Xor), Gate::LogicalAnd, Gate::LogicalOr];
        let gates = if self.tree.has_select { &gates[..] } else { &gates[..3] };
        // For each cost, the places of the terms that have it.
        let mut levels = Vec::from_iter(std::iter::once(0..self.terms.len()));
        for cost in 1..=budget {
            self.keeps = cost < budget;
            self.allowance = dying - 1 - cost;
            let start = self.terms.len();
            if let Some(found) = levels[cost - 1].clone().find_map(|a| self.offer(Gate::Not, [a; 3])) {
                return Some(found);
            }
            let splits = (0..cost).rev().map(|left| (levels[left].clone(), levels[cost - 1 - left].clone()));
            for &gate in gates {
                for (left, right) in splits.clone() {
                    for a in left {
                        // One order of the operands will do for a gate that commutes.
                        let mut right = right.clone().filter(|&b| b < a || b > a && !matches!(gate, Gate::Binary(_)));
                        if let Some(found) = right.find_map(|b| self.offer(gate, [a, b, b])) {
                            return Some(found);
                        }
                    }
                }
            }
            if is_boolean && cost <= MAX_SHALLOW_COST {
                self.keeps &= cost == 1;
                let existing = || levels[0].clone();
                let mut triples = levels[cost - 1]
                    .clone()
                    .flat_map(|a| existing().flat_map(move |b| existing().map(move |c| [a, b, c])));
                let found = triples.find_map(|[a, b, c]| {
                    [[a, b, c], [b, a, c], [b, c, a]].into_iter().find_map(|parts| self.offer_select(parts))
                });
                if found.is_some() {
                    return found;
                }
            }
            levels.push(start..self.terms.len());
        }
        None
    }
}

fn build(builder: &mut Builder<'_, '_>, terms: &[(Term, Table)], term: Term) -> Value {
    let (gate, parts) = match term {
        Term::Existing(value) => return value,
        Term::New(gate, parts) => (gate, parts),
    };
    let a = build(builder, terms, terms[parts[0]].0);
    if gate == Gate::Not {
        return builder.not(a);
    }
    let b = build(builder, terms, terms[parts[1]].0);
    let (ctx, ty) = (builder.function.ctx, builder.ty(a));
    match gate {
        Gate::Binary(op) => builder.binary(op, Flags::NONE, a, b),
        Gate::LogicalAnd => builder.select(a, b, ctx.zero(ty)),
        Gate::LogicalOr => builder.select(a, ctx.all_ones(ty), b),
        _ => {
            let c = build(builder, terms, terms[parts[2]].0);
            builder.select(a, b, c)
        }
    }
}

/// Replaces a tree by fewer instructions than die with it.
///
/// ```llvm
/// and (or %x, %y), (not (and %x, %y))  =>  xor %x, %y
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let tree = Tree::of(&Simplifier::new(f, inst), &Expr::of(f.body, inst))?;
    let dying = super::dying_with(f.body, inst, &tree.inner);
    let revived_by = |value: Value| {
        let mut kept: SmallVec<[Value; MAX_INNER]> = smallvec::smallvec![value];
        let mut next = 0;
        while let Some(&user) = kept.get(next) {
            let parts = dying.iter().filter(|part| f.body.operands(user).contains(part) && !kept.contains(part));
            let parts: SmallVec<[Value; 3]> = parts.copied().collect();
            kept.extend(parts);
            next += 1;
        }
        (0..).zip(&dying).fold(0, |set, (place, value)| set | u16::from(kept.contains(value)) << place)
    };
    // The search grows fast with the leaves and the gates. A second, shallow one builds on the dying instructions.
    let is_large =
        tree.leaves == MAX_LEAVES && (tree.has_select || tree.values.len() - dying.len() > MAX_LASTING_VALUES);
    let deepest = MAX_COST - usize::from(is_large);
    let search_count = if dying.len() > deepest + 1 { 2 } else { 1 };
    let searches = [(false, deepest), (true, MAX_SHALLOW_COST)].into_iter().take(search_count);
    let is_boolean = f.ctx.int_width(f.body.ty(inst)) == Some(1);
    let (terms, found) = searches.into_iter().find_map(|(revives, limit)| {
        let existing = || tree.reusable().filter(|(value, _)| revives || !dying.contains(value));
        let mut search = Search {
            tree: &tree,
            terms: existing().map(|&(value, table)| (Term::Existing(value), table)).collect(),
            seen: existing().map(|&(_, table)| table).collect(),
            keeps: true,
            revived: existing().map(|&(value, _)| if revives { revived_by(value) } else { 0 }).collect(),
            allowance: 0,
        };
        search.run((dying.len() - 1).min(limit), dying.len(), is_boolean).map(|found| (search.terms, found))
    })?;
    Some(build(&mut f.before(inst), &terms, found))
}
