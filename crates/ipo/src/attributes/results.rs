//! What a function returns: never null, never undefined, a new object, or one of its arguments.

use hone_edit::{Function, require};
use hone_ir::{Attr, AttrKind, AttrList, Breach, Inst, Op, Value};
use smallvec::SmallVec;

use super::{Group, parameters};

/// Through how many values a result is traced back.
const MAX_SOURCES: usize = 32;

/// The function is the only member of the group.
pub(super) fn infer(f: &Function<'_>, group: &Group<'_>, list: AttrList) -> AttrList {
    use AttrKind::{NoAlias, NoUndef, NonNull, Returned, SanitizeMemory};
    let (ctx, body, stated) = (f.ctx, &*f.body, f.ctx.result_attrs(list));
    let results: SmallVec<[(Inst, Value); 4]> =
        body.returns().filter_map(|ret| Some((ret, *body.operands(ret).first()?))).collect();
    let Some(&(_, first)) = results.first() else { return list };
    let is_pointer = body.ty(first).is_pointer();

    let is_non_null =
        is_pointer && results.iter().all(|&(ret, value)| f.facts_at(ret).is_non_zero(value) && !ctx.is_undef(value));
    let is_new = is_pointer && !stated.has(NoAlias) && returns_new_object(f, group, &results).is_some();
    // A promise that is not known to hold may turn the result into poison.
    let may_poison = |kind: AttrKind| kind.breach() == Breach::Poison && !(kind == NonNull && is_non_null);
    let is_defined = !stated.has(NoUndef)
        && !f.attrs().has(SanitizeMemory)
        && !stated.iter().filter_map(Attr::kind).any(may_poison)
        && results.iter().all(|&(ret, value)| f.facts_at(ret).is_well_defined(value));
    let returned = first.as_arg().filter(|&index| {
        results.iter().all(|result| result.1 == first)
            && is_passed_plainly(f, list, index)
            && !ctx[list].params.iter().any(|&set| ctx[set].has(Returned))
    });

    let earned = [(NonNull, is_non_null), (NoAlias, is_new), (NoUndef, is_defined)];
    ctx.update_attrs(list, |attrs| {
        attrs.result = ctx.with_attrs(attrs.result, earned.into_iter().filter(|it| it.1).map(|it| Attr::Flag(it.0)));
        if let Some(index) = returned {
            *attrs.param_mut(index) = ctx.with_attr(attrs.param(index), Attr::Flag(Returned));
        }
    })
}

/// Whether the parameter is what the caller passed, in an ordinary register.
fn is_passed_plainly(f: &Function<'_>, list: AttrList, index: usize) -> bool {
    use AttrKind::{ByVal, InAlloca, InReg, Nest, Preallocated, StructRet, SwiftAsync, SwiftError, SwiftSelf};
    let special = [ByVal, InAlloca, InReg, Nest, Preallocated, StructRet, SwiftAsync, SwiftError, SwiftSelf];
    !special.into_iter().any(|kind| f.ctx.param_attrs(list, index).has(kind))
}

/// Succeeds if each result is null or points into a new object that the function keeps no other way to reach.
fn returns_new_object(f: &Function<'_>, group: &Group<'_>, results: &[(Inst, Value)]) -> Option<()> {
    let (body, member) = (&*f.body, group.members[0]);
    let mut pending: SmallVec<[Value; 8]> = results.iter().map(|result| result.1).collect();
    let (mut seen, mut allocations) = (SmallVec::<[Value; 8]>::new(), SmallVec::<[Inst; 2]>::new());
    while let Some(value) = pending.pop() {
        if seen.contains(&value) || member.memory.is_invalid_address(value) {
            continue;
        }
        seen.push(value);
        require(seen.len() <= MAX_SOURCES)?;
        match body.def(value) {
            (Op::Phi, sources) | (Op::Select, [_, sources @ ..]) => pending.extend_from_slice(sources),
            (Op::Gep(_), &[base, ..]) if !base.is_const() => pending.push(base),
            (Op::Call(_) | Op::Invoke(_), _) => {
                let call = value.as_inst()?;
                let is_allocation = f.module.call_summary(body, call).result_has(AttrKind::NoAlias);
                require(is_allocation || group.callee(body, call).is_some())?;
                allocations.push(call);
            }
            _ => return None,
        }
    }
    require(allocations.iter().any(|&call| group.callee(body, call).is_none()))?;
    allocations.into_iter().try_for_each(|call| {
        let mut is_passed_on = false;
        parameters::follow(group, member, call.into(), |_, _| is_passed_on = true)?;
        require(!is_passed_on)
    })
}
