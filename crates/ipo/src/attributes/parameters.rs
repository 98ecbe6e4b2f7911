//! What is done with the pointer parameters of a group of functions.

use hone_edit::require;
use hone_ir::{Attr, AttrKind, AttrSet, Captures, Context, ModRef, Op, Value};
use smallvec::SmallVec;

use super::effects::argument_access;
use super::{Group, Member};

/// How many uses are followed from one pointer.
const MAX_USES: usize = 400;

/// What is done with a pointer that does not escape in any other way.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Usage {
    access: ModRef,
    is_compared: bool,
    is_returned: bool,
}

impl Usage {
    /// The attributes of a parameter, with this added.
    pub fn stated(self, ctx: &Context, mut set: AttrSet) -> AttrSet {
        use AttrKind::{ReadNone, ReadOnly, WriteOnly};
        let spellings = [(ReadNone, ModRef::empty()), (ReadOnly, ModRef::READ), (WriteOnly, ModRef::WRITE)];
        let access = spellings.iter().filter(|it| ctx[set].has(it.0)).fold(self.access, |access, it| access & it.1);
        let spelling = spellings.into_iter().find(|it| it.1 == access).map(|it| it.0);
        for (kind, _) in spellings.into_iter().filter(|it| Some(it.0) != spelling) {
            set = ctx.without_attr(set, kind);
        }
        let seen = if self.is_compared { Captures::ADDRESS } else { Captures::empty() };
        let (through_result, otherwise) = ctx[set].captures();
        let captures = Attr::Int(AttrKind::Captures, Captures::encode(through_result & seen, otherwise & seen));
        ctx.with_attrs(set, spelling.map(Attr::Flag).into_iter().chain((!self.is_returned).then_some(captures)))
    }

    /// Of a pointer that is also passed to a parameter with the other usage. The call's result is not followed.
    fn passed_to(self, other: Usage) -> Option<Usage> {
        require(!other.is_returned)?;
        Some(Usage { access: self.access | other.access, is_compared: self.is_compared || other.is_compared, ..self })
    }
}

/// For each parameter of each member in turn. `None` if it is no pointer, or escapes.
pub(super) fn usages(group: &Group<'_>) -> SmallVec<[Option<Usage>; 8]> {
    let (ctx, mut starts) = (group.module.ctx(), SmallVec::<[usize; 2]>::from_slice(&[0]));
    group.members.iter().for_each(|member| starts.push(starts[starts.len() - 1] + member.body.args().len()));
    // The numbers of a parameter, and of one that is passed to it.
    let (mut usages, mut edges) = (SmallVec::<[Option<Usage>; 8]>::new(), Vec::<(usize, usize)>::new());
    for &member in &group.members {
        for (index, arg) in member.body.args().enumerate() {
            let attrs = ctx.param_attrs(group.module[member.id].attrs(), index);
            let is_callers_frame = attrs.has(AttrKind::InAlloca) || attrs.has(AttrKind::Preallocated);
            let (is_followed, own) = (member.body.ty(arg).is_pointer() && !is_callers_frame, usages.len());
            let pass_on = |callee: usize, index: usize| edges.push((starts[callee] + index, own));
            usages.push(is_followed.then(|| follow(group, member, arg, pass_on)).flatten());
        }
    }
    edges.sort_unstable();
    edges.dedup();
    // A usage can grow only a few times.
    let mut pending = edges.clone();
    while let Some((to, from)) = pending.pop() {
        let new = usages[from].zip(usages[to]).and_then(|(own, other)| own.passed_to(other));
        if std::mem::replace(&mut usages[from], new) != new {
            let later = &edges[edges.partition_point(|edge| edge.0 < from)..];
            pending.extend(later.iter().take_while(|edge| edge.0 == from));
        }
    }
    usages
}

/// What a member itself does with a pointer. `pass_on` gets each member and parameter that it is passed to.
pub(super) fn follow(
    group: &Group<'_>,
    member: Member<'_>,
    pointer: Value,
    mut pass_on: impl FnMut(usize, usize),
) -> Option<Usage> {
    let (module, body) = (group.module, member.body);
    let (mut derived, mut next, mut budget) = (SmallVec::<[Value; 16]>::from_slice(&[pointer]), 0, MAX_USES);
    let mut usage = Usage { access: ModRef::empty(), is_compared: false, is_returned: false };
    while let Some(&pointer) = derived.get(next) {
        next += 1;
        for used in body.uses(pointer) {
            let (user, index) = (body.user(used), body.operand_index(used));
            if budget == 0 {
                group.is_over_budget.set(true);
                return None;
            }
            budget -= 1;
            match body.op(user) {
                Op::Load(how) if !how.volatile => usage.access |= ModRef::READ,
                Op::Store(how) if !how.volatile && index == 1 => usage.access |= ModRef::WRITE,
                Op::Gep(_) | Op::Phi | Op::Select => {
                    derived.extend((!derived.contains(&user.into())).then_some(Value::from(user)))
                }
                Op::ICmp(_) => usage.is_compared = true,
                Op::Ret => usage.is_returned = true,
                Op::Call(_) | Op::Invoke(_) if let Some(callee) = group.callee(body, user) => {
                    require(index < group.members[callee].body.args().len())?;
                    pass_on(callee, index);
                }
                Op::Call(_) | Op::Invoke(_) => {
                    let captures = member.memory.argument_captures(user, index);
                    require(!captures.intersects(Captures::PROVENANCE) && !body.is_volatile(user))?;
                    usage.is_compared |= !captures.is_empty();
                    usage.access |= argument_access(module, member, user, index, module.call_effects(body, user));
                }
                _ => return None,
            }
        }
    }
    Some(usage)
}
