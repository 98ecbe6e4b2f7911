//! Runs compiled rules. They are data, so built-in rules and a user's share one engine.
//!
//! For each root operation, an index by the kinds of its operands leaves a few candidates. Each is matched against the
//! code, then its conditions are evaluated, cheap ones first. Nothing is created until all has passed.

mod ask;
mod binding;
mod build;
mod evaluate;
mod shape;

use std::sync::{LazyLock, OnceLock};

use hone_edit::Function;
use hone_ir::{Inst, Value};
use hone_rules::{Definition, Kind, Op, Rule};

use crate::{Expr, Simplifier};
use binding::Binding;
use build::Plan;
use shape::{HEADS, Shape};

/// The built-in rules of each root operation, serialized.
static SECTIONS: LazyLock<Vec<&[u8]>> = LazyLock::new(|| {
    postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"))).expect("the build script wrote it")
});

/// The rules that a pass runs. Those of an operation are decoded and indexed when it is first met.
pub struct RuleSet {
    added: Vec<Rule>,
    /// For each root operation, the rules that create no instruction and then the others.
    tables: [OnceLock<[Table; 2]>; Op::ALL.len()],
}

struct Table {
    rules: Vec<Rule>,
    /// For each 64 rules, each operand of the root and each head: the rules that accept that.
    accepting: Vec<[[u64; HEADS]; 3]>,
    /// For each rule, the operations that its source has under the root's operands.
    deep_heads: Vec<u128>,
}

impl Table {
    fn new(rules: Vec<Rule>) -> Table {
        let mut accepting = vec![[[0; HEADS]; 3]; rules.len().div_ceil(64)];
        for (index, rule) in rules.iter().enumerate() {
            for (place, by_head) in accepting[index / 64].iter_mut().enumerate() {
                let kind = rule.root().operands().get(place).map_or(Kind::Input, |operand| rule.node(*operand).kind);
                by_head[shape::heads_of(kind)].iter_mut().for_each(|rules| *rules |= 1 << (index % 64));
            }
        }
        let deep_heads = |rule: &Rule| {
            let operands = rule.root().operands().iter().filter_map(|operand| rule.operation(*operand));
            let deep = operands.flat_map(|operand| operand.operands()).filter_map(|deep| rule.operation(*deep));
            deep.fold(0, |set, deep| set | 1 << deep.op as u32)
        };
        Table { deep_heads: rules.iter().map(deep_heads).collect(), rules, accepting }
    }

    fn find(&self, s: &Simplifier<'_>, expr: &Expr<'_>, root: &Shape) -> Option<(&Rule, Plan)> {
        if self.rules.is_empty() {
            return None;
        }
        let [a, b, c] = root.heads(s.body);
        let (mut binding, mut deep_heads) = (None, None);
        for (chunk, [first, second, third]) in self.accepting.iter().enumerate() {
            let commuted = if root.op.commutes() { first[b] & second[a] } else { 0 };
            let inverted = if root.op == Op::Select { first[a] & second[c] & third[b] } else { 0 };
            let mut candidates = (first[a] & second[b] | commuted) & third[c] | inverted;
            while candidates != 0 {
                let index = chunk * 64 + candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                let (rule, needed) = (&self.rules[index], self.deep_heads[index]);
                if needed != 0 && needed & !*deep_heads.get_or_insert_with(|| root.deep_heads(s.body)) != 0 {
                    continue;
                }
                if let Some(plan) = binding.get_or_insert_with(|| Binding::new(s, expr, rule)).apply(rule, root) {
                    return Some((rule, plan));
                }
            }
        }
        None
    }
}

impl RuleSet {
    pub fn built_in() -> &'static RuleSet {
        static BUILT_IN: RuleSet = RuleSet { added: Vec::new(), tables: [const { OnceLock::new() }; Op::ALL.len()] };
        &BUILT_IN
    }

    /// The built-in rules, and after them `definitions`.
    pub fn extended(definitions: Vec<Definition>) -> RuleSet {
        let added = definitions.into_iter().flat_map(|definition| definition.variants).map(|variant| variant.rule);
        RuleSet { added: added.collect(), tables: [const { OnceLock::new() }; Op::ALL.len()] }
    }

    fn tables(&self, root: Op) -> &[Table; 2] {
        self.tables[root as usize].get_or_init(|| {
            let built_in: Vec<Rule> = postcard::from_bytes(SECTIONS[root as usize]).expect("the build script wrote it");
            let added = self.added.iter().filter(|rule| rule.root().op == root).cloned();
            let (simplifying, others) = built_in.into_iter().chain(added).partition(Rule::simplifies);
            [simplifying, others].map(Table::new)
        })
    }

    pub(crate) fn simplify(&self, s: &Simplifier<'_>, expr: &Expr<'_>) -> Option<(&str, Value)> {
        let root = Shape::of(s.body, expr)?;
        let (rule, plan) = self.tables(root.op)[0].find(s, expr, &root)?;
        Some((&rule.name, plan.existing(rule)))
    }

    pub(crate) fn combine(&self, f: &mut Function<'_>, inst: Inst) -> Option<(&str, Value)> {
        let expr = Expr::of(f.body, inst);
        let root = Shape::of(f.body, &expr)?;
        let (rule, plan) = self.tables(root.op)[1].find(&Simplifier::new(f, inst), &expr, &root)?;
        Some((&rule.name, plan.build(rule, f, inst)))
    }
}
