//! Finds which of several definitions of one variable reaches a place, and makes the phis that this takes.

use hone_ir::{Block, Body, Inst, Map, Op, Type, Use, Value};
use smallvec::SmallVec;

use crate::cfg;

/// The work of a question is linear in the blocks between the place and the definitions, and is not repeated.
pub struct Variable {
    ty: Type,
    defined: Map<Block, Value>,
    on_entry: Map<Block, Value>,
    /// The phis that were made, some of which may have been erased as needless.
    pub phis: Vec<Inst>,
}

impl Variable {
    pub fn new(ty: Type) -> Variable {
        Variable { ty, defined: Map::default(), on_entry: Map::default(), phis: Vec::new() }
    }

    /// Says what the variable holds at the end of a block. All definitions come before the first question.
    pub fn define(&mut self, block: Block, value: Value) {
        self.defined.insert(block, value);
    }

    /// Poison on a path that has no definition.
    pub fn at_end(&mut self, body: &mut Body, block: Block) -> Value {
        self.defined.get(&block).copied().unwrap_or_else(|| self.at_start(body, block))
    }

    pub fn at_start(&mut self, body: &mut Body, block: Block) -> Value {
        let (first_new, mut visited) = (self.phis.len(), SmallVec::<[Block; 16]>::new());
        self.search(body, block, &mut visited);
        let mut next = first_new;
        while let Some(&phi) = self.phis.get(next) {
            next += 1;
            for from in body.predecessors(body.block_of(phi)).collect::<cfg::Blocks>() {
                let value = self.defined.get(&from).copied().unwrap_or_else(|| self.search(body, from, &mut visited));
                body.add_incoming(phi, value, from);
            }
        }
        let replaced = erase_needless(body, &self.phis[first_new..]);
        for block in visited.iter().filter(|_| !replaced.is_empty()) {
            let value = self.on_entry.get_mut(block).expect("the search gave it a value");
            *value = std::iter::successors(Some(*value), |old| replaced.get(old).copied()).last().unwrap_or(*value);
        }
        self.on_entry[&block]
    }

    /// Walks up to a definition, or to a join, which gets an empty phi.
    fn search(&mut self, body: &mut Body, mut block: Block, visited: &mut SmallVec<[Block; 16]>) -> Value {
        let (start, poison) = (visited.len(), body.ctx().poison(self.ty).into());
        let value = loop {
            if let Some(&known) = self.on_entry.get(&block) {
                break known;
            }
            // Until the walk ends, so that a cycle of unreachable blocks ends it.
            self.on_entry.insert(block, poison);
            visited.push(block);
            match body.unique_predecessor(block) {
                Some(from) if let Some(&value) = self.defined.get(&from) => break value,
                Some(from) => block = from,
                None if !body.has_uses(block) => break poison,
                None => {
                    self.phis.push(cfg::new_phi(body, block, self.ty, []));
                    break self.phis[self.phis.len() - 1].into();
                }
            }
        };
        self.on_entry.extend(visited[start..].iter().map(|&block| (block, value)));
        value
    }

    /// Gives a use the definition that reaches it. One that is no phi's counts as coming before its block's definition.
    pub fn rewrite(&mut self, body: &mut Body, used: Use) {
        let (is_phi, block) = (body.op(body.user(used)) == Op::Phi, body.use_block(used));
        let value = if is_phi { self.at_end(body, block) } else { self.at_start(body, block) };
        body.set_use(used, value);
    }
}

/// Erases the phis that merge only one value with themselves, and says what each became.
fn erase_needless(body: &mut Body, phis: &[Inst]) -> Map<Value, Value> {
    let (mut pending, mut replaced) = (SmallVec::<[Inst; 8]>::from_slice(phis), Map::default());
    while let Some(phi) = pending.pop() {
        let mut others = body.operands(phi).iter().copied().filter(|&value| value != phi);
        let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) else { continue };
        // Nothing but other new phis uses a new phi yet.
        pending.extend(body.users(phi).filter(|&user| user != phi));
        body.replace_all_uses(phi, only);
        body.erase(phi);
        replaced.insert(phi.into(), only);
    }
    replaced
}
