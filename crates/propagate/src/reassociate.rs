//! `reassociate`: orders each tree of one associative operation so that what is known earliest is combined first.
//!
//! ```llvm
//! add (add (add %late, 1), %early), 2    =>    add (add %early, %late), 3
//! ```
//!
//! Equal and invariant parts then meet, for `gvn` and `licm`, and like terms cancel. Wrapping arithmetic gives the same
//! in any order, and floats need `reassoc` and `nsz`. A new node gets only the flags that hold of every grouping.

use hone_analysis::pattern::{as_not, with_constant};
use hone_edit::Function;
use hone_ir::{ApInt, BinaryOp, Const, Flags, Inst, Op, SideTable, Type, Value};
use smallvec::SmallVec;

const MAX_NODES: usize = 64;
/// A rank has the number of its block above so many bits, and the place in the block within them.
const PLACE_BITS: u32 = 32;

#[derive(Clone, Copy)]
struct Term {
    value: Value,
    is_subtracted: bool,
}

struct Tree {
    root: Inst,
    op: BinaryOp,
    ty: Type,
    /// The root first.
    nodes: SmallVec<[Inst; 8]>,
    terms: SmallVec<[Term; 8]>,
    /// What holds of any grouping of the terms.
    flags: Flags,
}

pub fn reassociate(f: &mut Function) {
    let is_root = |f: &Function, inst: Inst| {
        family(f, inst.into())
            .is_some_and(|op| f.body.only_user(inst).is_none_or(|user| !is_inner(f, inst.into(), op, user)))
    };
    let has_inner_node = |f: &Function, inst: Inst| {
        family(f, inst.into())
            .is_some_and(|op| f.body.operands(inst).iter().any(|&operand| is_inner(f, operand, op, inst)))
    };
    if !f.body.all_insts().any(|inst| has_inner_node(f, inst)) {
        return;
    }
    let dominators = f.dominators();
    let mut ranks = SideTable::<Inst, u64>::with_len(f.body.row_count());
    for (&block, number) in dominators.reverse_post_order().iter().zip(1u64..) {
        let (mut next, mut fixed) = (f.body.first(block), number << PLACE_BITS);
        while let Some(inst) = next {
            next = f.body.next(inst);
            // What can move is as early as its operands allow.
            ranks[inst] = match f.body.op(inst) {
                Op::Binary(_) | Op::Cast(_) | Op::FNeg | Op::ICmp(_) | Op::Select | Op::Gep(_) => {
                    1 + f.body.operands(inst).iter().map(|&operand| rank(&ranks, operand)).max().unwrap_or(0)
                }
                _ => {
                    fixed += 1;
                    fixed
                }
            };
            if has_inner_node(f, inst)
                && is_root(f, inst)
                && let Some(tree) = Tree::new(f, inst)
            {
                tree.rebuild(f, &mut ranks);
            }
        }
    }
}

fn rank(ranks: &SideTable<Inst, u64>, value: Value) -> u64 {
    value.as_inst().map_or_else(|| value.as_arg().map_or(0, |index| index as u64 + 1), |inst| ranks[inst])
}

/// The associative operation that an instruction is, with a difference counted as a sum.
#[inline]
fn family(f: &Function, value: Value) -> Option<BinaryOp> {
    use BinaryOp::*;
    match f.body.op(value) {
        // Conditions keep the order in which the program tests them.
        Op::Binary(_) if f.ctx.int_width(f.body.ty(value)) == Some(1) => None,
        Op::Binary(Add | Sub) => Some(Add),
        Op::Binary(op @ (Mul | And | Or | Xor)) => Some(op),
        Op::Binary(op @ (FAdd | FMul)) if f.body.flags(value).contains(Flags::REASSOC | Flags::NSZ) => Some(op),
        _ => None,
    }
}

/// A node in another block stays there, since that may run less often.
fn is_inner(f: &Function, value: Value, op: BinaryOp, user: Inst) -> bool {
    family(f, value) == Some(op)
        && family(f, user.into()) == Some(op)
        && f.body.has_one_use(value)
        && value.as_inst().is_some_and(|inst| f.body.block_of(inst) == f.body.block_of(user))
}

impl Tree {
    fn new(f: &Function, root: Inst) -> Option<Tree> {
        let op = family(f, root.into())?;
        let kept = match op {
            BinaryOp::Mul => Flags::NONE,
            // A new step may overflow where no old one did, and the next may then give a NaN.
            BinaryOp::FAdd | BinaryOp::FMul => Flags::FAST_MATH - Flags::NINF - Flags::NNAN,
            _ => Flags::NUW | Flags::DISJOINT,
        };
        let mut tree =
            Tree { root, op, ty: f.body.ty(root), nodes: SmallVec::new(), terms: SmallVec::new(), flags: kept };
        let mut pending = SmallVec::<[Term; 8]>::from_slice(&[Term { value: root.into(), is_subtracted: false }]);
        while let Some(term) = pending.pop() {
            let is_node = term.value == root || tree.nodes.len() < MAX_NODES && is_inner(f, term.value, op, root);
            let Some(node) = term.value.as_inst().filter(|_| is_node) else {
                tree.terms.push(term);
                continue;
            };
            let subtracts = f.body.op(node) == Op::Binary(BinaryOp::Sub);
            tree.flags &= if subtracts { Flags::NONE } else { f.body.flags(node) };
            tree.nodes.push(node);
            pending.push(Term { value: f.body.operand(node, 1), is_subtracted: term.is_subtracted != subtracts });
            pending.push(Term { value: f.body.operand(node, 0), ..term });
        }
        Some(tree)
    }

    fn rebuild(mut self, f: &mut Function, ranks: &mut SideTable<Inst, u64>) {
        let first_new = f.body.row_count();
        self.combine_like_terms(f, ranks);
        self.share_factors(f, ranks);
        let constant = self.take_constant(f);
        self.terms.sort_by_key(|term| (rank(ranks, term.value), term.value.row()));
        // A sum starts with a term that is added, so that it needs no negation.
        if let Some(first) = self.terms.iter().position(|term| !term.is_subtracted) {
            self.terms[..=first].rotate_right(1);
            self.terms.extend(constant.map(|constant| Term { value: constant.into(), is_subtracted: false }));
        } else {
            let start = constant.unwrap_or_else(|| identity(f, self.op, self.ty));
            self.terms.insert(0, Term { value: start.into(), is_subtracted: false });
        }
        let result = self.terms[1..].iter().fold(self.terms[0].value, |sum, term| {
            self.node(f, if term.is_subtracted { BinaryOp::Sub } else { self.op }, sum, term.value)
        });
        if result != self.root {
            if let Some(new) = result.as_inst().filter(|_| result.row() >= Some(first_new)) {
                ranks[new] = ranks[self.root];
            }
            f.body.replace_all_uses(self.root, result);
            f.erase_if_dead(self.root);
            f.count("trees");
        }
    }

    /// An old node that does just this keeps its flags.
    fn node(&self, f: &mut Function, op: BinaryOp, a: Value, b: Value) -> Value {
        let is_same = |&&node: &&Inst| {
            f.body
                .matches(node, Op::Binary(op))
                .is_some_and(|old| old == [a, b] || op.is_commutative() && old == [b, a])
        };
        let old = self.nodes.iter().find(is_same);
        old.map_or_else(|| f.before(self.root).binary(op, self.flags, a, b), |&old| old.into())
    }

    /// Folds the plain constants into one, unless that changes nothing. One that decides the result leaves no terms.
    fn take_constant(&mut self, f: &Function) -> Option<Const> {
        let mut total = (!self.op.is_float()).then(|| identity(f, self.op, self.ty));
        let (op, ty) = (self.op, self.ty);
        self.terms.retain(|term| {
            let constant = term.value.as_const().filter(|&constant| !f.ctx.contains_expr(constant));
            let op = Op::Binary(if term.is_subtracted { BinaryOp::Sub } else { op });
            let fold = |constant| {
                total.map_or(Some(constant), |total| f.folder().fold(op, ty, Flags::NONE, &[total, constant]))
            };
            constant.and_then(fold).inspect(|&folded| total = Some(folded)).is_none()
        });
        let decides = |total: Const| match op {
            BinaryOp::Mul | BinaryOp::And => f.ctx.is_zero(total),
            _ => op == BinaryOp::Or && f.ctx.is_all_ones(total),
        };
        if total.is_some_and(decides) {
            self.terms.clear();
        }
        total.filter(|&total| op.is_float() || total != identity(f, self.op, self.ty))
    }

    fn combine_like_terms(&mut self, f: &mut Function, ranks: &mut SideTable<Inst, u64>) {
        let mut index = 0;
        while let Some(&term) = self.terms.get(index) {
            let found = (0..index).find_map(|earlier| Some((earlier, self.combined(f, self.terms[earlier], term)?)));
            let Some((earlier, value)) = found else {
                index += 1;
                continue;
            };
            if let Some(new) = value.as_inst().filter(|&new| ranks[new] == 0) {
                ranks[new] = rank(ranks, term.value);
            }
            self.terms[earlier] = Term { value, is_subtracted: false };
            self.terms.remove(index);
            self.flags = Flags::NONE;
        }
    }

    /// `a * 7 + c + b * 7` is `(a + b) * 7 + c`.
    fn share_factors(&mut self, f: &mut Function, ranks: &mut SideTable<Inst, u64>) {
        let mut index = 0;
        while let Some(&term) = self.terms.get(index).filter(|_| self.op == BinaryOp::Add) {
            let shares = |earlier: usize| Some((earlier, common_factor(f, self.terms[earlier].value, term.value)?));
            let Some((earlier, [factor, first, second])) = (0..index).find_map(shares) else {
                index += 1;
                continue;
            };
            let is_subtracted = self.terms[earlier].is_subtracted;
            let op = if is_subtracted == term.is_subtracted { BinaryOp::Add } else { BinaryOp::Sub };
            let latest = rank(ranks, self.terms[earlier].value).max(rank(ranks, term.value));
            let mut builder = f.before(self.root);
            let sum = builder.binary(op, Flags::NONE, first, second);
            let value = builder.binary(BinaryOp::Mul, Flags::NONE, sum, factor);
            value.as_inst().inspect(|&new| ranks[new] = latest);
            let old = std::mem::replace(&mut self.terms[earlier].value, value);
            // A product that this has made before has no user yet.
            f.erase_if_dead(old);
            self.terms.remove(index);
            self.flags = Flags::NONE;
        }
    }

    /// One value that does for two terms.
    fn combined(&self, f: &mut Function, a: Term, b: Term) -> Option<Value> {
        let are_complements = as_not(f.body, a.value) == Some(b.value) || as_not(f.body, b.value) == Some(a.value);
        match self.op {
            _ if a.value.is_const() || b.value.is_const() => None,
            BinaryOp::And | BinaryOp::Or if a.value == b.value => Some(a.value),
            BinaryOp::Xor if a.value == b.value => Some(f.ctx.zero(self.ty).into()),
            BinaryOp::And if are_complements => Some(f.ctx.zero(self.ty).into()),
            BinaryOp::Or if are_complements => Some(f.ctx.all_ones(self.ty).into()),
            BinaryOp::Add if are_complements && a.is_subtracted == b.is_subtracted => {
                Some(f.ctx.sint(self.ty, if a.is_subtracted { 1 } else { -1 }).into())
            }
            BinaryOp::Add => {
                let ((base, first), (other, second)) = (multiple(f, a)?, multiple(f, b)?);
                let factor = (base == other).then(|| first + second)?;
                Some(match factor.limited(2) {
                    0 => f.ctx.zero(self.ty).into(),
                    1 => base,
                    _ => {
                        let factor = f.ctx.int(self.ty, &factor);
                        f.before(self.root).binary(BinaryOp::Mul, Flags::NONE, base, factor)
                    }
                })
            }
            _ => None,
        }
    }
}

/// The operand that leaves the other of an associative integer operation as it is.
pub fn identity(f: &Function, op: BinaryOp, ty: Type) -> Const {
    match op {
        BinaryOp::Mul => f.ctx.uint(ty, 1),
        BinaryOp::And => f.ctx.all_ones(ty),
        _ => f.ctx.zero(ty),
    }
}

/// The constant that two products have in common, and their other operands. Only their sum may use them.
fn common_factor(f: &Function, a: Value, b: Value) -> Option<[Value; 3]> {
    let product =
        |value| f.body.matches(value, Op::Binary(BinaryOp::Mul)).filter(|_| f.body.uses(value).nth(1).is_none());
    let ([first, factor], [second, same]) = (product(a)?, product(b)?);
    (factor == same && f.ctx.as_int(factor).is_some()).then_some([factor, first, second])
}

/// A term of a sum as a value times a constant.
fn multiple(f: &Function, term: Term) -> Option<(Value, ApInt)> {
    let one = ApInt::one(f.ctx.int_width(f.body.ty(term.value))?);
    let shifted = || {
        with_constant(f.body, term.value, BinaryOp::Shl)
            .and_then(|(base, by)| Some((base, one.shl(by.shift_amount()?))))
    };
    let product = with_constant(f.body, term.value, BinaryOp::Mul).or_else(shifted);
    let (base, factor) =
        product.filter(|_| f.body.uses(term.value).nth(1).is_none()).unwrap_or((term.value, one.clone()));
    Some((base, if term.is_subtracted { -factor } else { factor }))
}
