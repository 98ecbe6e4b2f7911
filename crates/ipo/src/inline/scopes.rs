//! Keeps what `noalias` parameters promised, as alias scopes on the inlined accesses.

use hone_analysis::Memory;
use hone_edit::mapper::{ScopeRenamer, new_scope};
use hone_edit::{Function, Limit};
use hone_ir::{
    Attachments, AttrKind, Context, Inst, Intrinsic, Map, Md, MdKind, MemoryEffects, MemoryLocation, ModRef, Op, Value,
};
use smallvec::SmallVec;

use super::Callee;

/// An access names at most so many scopes that it is apart from, which keeps deep inlining linear.
const MAX_SCOPES: usize = 24;
const KINDS: [MdKind; 2] = [MdKind::ALIAS_SCOPE, MdKind::NOALIAS];

struct Parameter {
    arg: Value,
    scope: Md,
    is_captured: bool,
}

pub(super) struct Scopes<'a> {
    ctx: &'a Context,
    memory: Memory<'a>,
    parameters: Vec<Parameter>,
    /// The call's own lists, which hold for all that it does.
    inherited: [Option<Md>; 2],
    /// By the old attachments, and the parameters that the access is based on and apart from.
    done: Map<(Attachments, [u64; 2]), Attachments>,
}

impl<'a> Scopes<'a> {
    pub fn new(f: &Function<'a>, call: Inst, callee: &Callee<'a>) -> Scopes<'a> {
        let (ctx, header, mut domain) = (f.ctx, &f.module[callee.id], None);
        let memory = Memory::new(f.module, header, callee.body);
        let is_exclusive = |&(index, arg): &(usize, Value)| {
            let attrs = ctx.param_attrs(header.attrs(), index);
            // The alias analysis tells a stack slot from all else by itself.
            let is_slot =
                || matches!(f.body.op(f.memory().underlying_object(f.body.operand(call, index))), Op::Alloca { .. });
            attrs.has(AttrKind::NoAlias) && !attrs.has(AttrKind::ByVal) && callee.body.has_uses(arg) && !is_slot()
        };
        let parameter = |(_, arg): (usize, Value)| {
            let scope = new_scope(ctx, Some(*domain.get_or_insert_with(|| new_scope(ctx, None))));
            Parameter {
                arg,
                scope,
                is_captured: memory.is_captured(arg, |user| matches!(callee.body.op(user), Op::ICmp(_) | Op::Ret)),
            }
        };
        let parameters = callee.body.args().enumerate().filter(is_exclusive).take(MAX_SCOPES).map(parameter).collect();
        let inherited = KINDS.map(|kind| f.body.metadata(call, kind));
        Scopes { ctx, memory, parameters, inherited, done: Map::default() }
    }

    /// The lists to declare where the inlined code starts.
    pub fn declarations(&self) -> impl Iterator<Item = Md> {
        self.parameters.iter().map(|parameter| self.ctx.tuple(&[parameter.scope]))
    }

    /// The parameters that all of an instruction's accesses are based on, and those that none is, as sets of bits.
    fn relate(&self, f: &Function<'_>, callee: &Callee<'_>, inst: Inst) -> [u64; 2] {
        let body = callee.body;
        let (pointers, effects) = match body.def(inst) {
            (Op::Store(_), [_, pointer]) | (Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, [pointer, ..]) => {
                (std::slice::from_ref(pointer), MemoryEffects::NONE)
            }
            (Op::Call(_) | Op::Invoke(_), _) => (body.call_args(inst), f.module.call_effects(body, inst)),
            _ => return [0, 0],
        };
        // `errno` and inaccessible memory are based on no parameter either.
        let mut is_foreign = effects.with(MemoryLocation::Arguments, ModRef::empty()) != MemoryEffects::NONE;
        let mut is_unknown = effects.at(MemoryLocation::Other) != ModRef::empty();
        let (mut based, mut is_opaque) = (0u64, false);
        for &pointer in pointers.iter().filter(|&&it| self.ctx.scalar(body.ty(it)).is_pointer()) {
            let object = self.memory.underlying_object(pointer);
            match (self.parameters.iter().position(|it| it.arg == object), body.op(object)) {
                (Some(index), _) => based |= 1 << index,
                (_, Op::Leaf | Op::Alloca { .. }) => is_foreign = true,
                (_, Op::Load(_) | Op::Call(_) | Op::Invoke(_)) => (is_foreign, is_unknown) = (true, true),
                _ => is_opaque = true,
            }
        }
        let is_apart = |(index, it): &(usize, &Parameter)| based >> index & 1 == 0 && !(is_unknown && it.is_captured);
        let apart = self.parameters.iter().enumerate().filter(is_apart).map(|(index, _)| 1 << index).sum();
        if is_opaque { [0, 0] } else { [if is_foreign { 0 } else { based }, apart] }
    }

    /// The attachments for the copy of an instruction. Each copy of the callee has the callee's own scopes anew.
    #[inline]
    pub fn attachments(
        &mut self,
        f: &Function<'_>,
        callee: &Callee<'_>,
        inst: Inst,
        renamer: &mut ScopeRenamer,
    ) -> Attachments {
        let (body, old) = (callee.body, callee.body.attachments(inst));
        let has_scopes = !old.is_empty() && self.ctx[old].iter().any(|entry| KINDS.contains(&entry.0));
        let adds_scopes = !self.parameters.is_empty() || self.inherited != [None; 2];
        let touches_memory = || {
            let is_marker = matches!(body.intrinsic(inst), Some(Intrinsic::NoaliasScopeDecl | Intrinsic::Assume));
            !is_marker && (f.module.may_read(body, inst) || f.module.may_write(body, inst))
        };
        if has_scopes || adds_scopes && touches_memory() { self.with_scopes(f, callee, inst, renamer) } else { old }
    }

    fn with_scopes(
        &mut self,
        f: &Function<'_>,
        callee: &Callee<'_>,
        inst: Inst,
        renamer: &mut ScopeRenamer,
    ) -> Attachments {
        let (ctx, old) = (self.ctx, callee.body.attachments(inst));
        let sets = if self.parameters.is_empty() { [0, 0] } else { self.relate(f, callee, inst) };
        if let Some(&known) = self.done.get(&(old, sets)) {
            return known;
        }
        let mut new = old;
        for ((kind, set), inherited) in KINDS.into_iter().zip(sets).zip(self.inherited) {
            let lists = ctx.attachment(old, kind).map(|list| renamer.renewed(ctx, list)).into_iter().chain(inherited);
            let own = self.parameters.iter().enumerate().filter(|it| set >> it.0 & 1 != 0).map(|it| it.1.scope);
            let mut scopes: SmallVec<[Md; 8]> =
                own.chain(lists.flat_map(|list| ctx.md_operands(list)).copied()).collect();
            if !f.within(Limit::AliasScopes, scopes.len() <= MAX_SCOPES) {
                // Being apart from fewer scopes promises less, but being in fewer scopes of a domain promises more.
                scopes.truncate(if kind == MdKind::NOALIAS { MAX_SCOPES } else { 0 });
            }
            new = ctx.with_attachment(new, kind, (!scopes.is_empty()).then(|| ctx.tuple(&scopes)));
        }
        self.done.insert((old, sets), new);
        new
    }
}
