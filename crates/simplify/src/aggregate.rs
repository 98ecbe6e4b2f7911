//! `extractvalue` and `insertvalue` that give a value which is there.

use hone_edit::Function;
use hone_ir::{Op, Value};

use crate::{Expr, Simplifier};

/// The longest chain of inserts that is followed.
const MAX_CHAIN: usize = 64;

/// An `insertvalue`.
pub struct Insert<'a> {
    pub aggregate: Value,
    pub member: Value,
    pub path: &'a [u32],
}

/// The inserts of a chain, the last one first.
pub fn inserts<'a>(f: &'a Function, last: Value) -> impl Iterator<Item = Insert<'a>> {
    let as_insert = |value: Value| match f.body.def(value) {
        (Op::InsertValue(path), &[aggregate, member]) => Some(Insert { aggregate, member, path: &f.ctx[path] }),
        _ => None,
    };
    std::iter::successors(as_insert(last), move |insert| as_insert(insert.aggregate)).take(MAX_CHAIN)
}

/// Whether one of two paths leads into the member that the other names.
pub fn overlap(a: &[u32], b: &[u32]) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

/// A member that was just put in, or one that is put back where it came from.
///
/// ```llvm
/// extractvalue (insertvalue %a, %x, 1), 1  =>  %x
/// insertvalue %a, (extractvalue %a, 1), 1  =>  %a
/// ```
///
/// An undef may become any value but poison, so what takes its place must not be poison.
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    match (e.op, e.operands) {
        (Op::ExtractValue(path), &[aggregate]) => {
            let last = inserts(s.f, aggregate).find(|insert| overlap(insert.path, &s.ctx[path]))?;
            (*last.path == s.ctx[path]).then_some(last.member)
        }
        (Op::InsertValue(path), &[aggregate, member]) => {
            if s.ctx.is_poison(member) || s.ctx.is_undef(member) && s.facts.is_not_poison(aggregate) {
                return Some(aggregate);
            }
            let [source] =
                s.body.matches(member, Op::ExtractValue(path)).filter(|&[source]| s.body.ty(source) == e.ty)?;
            let may_replace_rest =
                || s.ctx.is_poison(aggregate) || s.ctx.is_undef(aggregate) && s.facts.is_not_poison(source);
            (source == aggregate || may_replace_rest()).then_some(source)
        }
        _ => None,
    }
}
