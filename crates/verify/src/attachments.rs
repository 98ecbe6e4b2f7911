//! Metadata on instructions.

use std::mem::discriminant;

use hone_ir::{ApInt, Attachments, Body, Inst, InstView, Md, MdKind, Module, Op, Type};

use crate::{Checked, Failure, Known, Locate, Verifier, fail, require};

/// Checks one attachment that an instruction is about to get.
pub fn verify_attachment(module: &Module, body: &Body, inst: Inst, kind: MdKind, node: Md) -> Result<(), Box<Failure>> {
    let mut verifier = Verifier::new(module, None);
    if kind == MdKind::PROF {
        return verifier.profile(body, inst, node);
    }
    verifier.attachment(kind, node, body.op(inst), body.ty(inst))
}

impl Verifier<'_> {
    #[inline(always)]
    pub(crate) fn attachments(&mut self, body: &Body, view: InstView<'_>, list: Attachments) -> Checked {
        match self.recent_attachments.get((list, discriminant(&view.op), view.ty)) {
            Some(None) => Ok(()),
            // Branch weights depend on the number of targets, so they are checked each time.
            Some(Some(weights)) => self.profile(body, view.inst, weights).about(weights),
            None => self.new_attachments(body, view.inst, list),
        }
    }

    fn new_attachments(&mut self, body: &Body, inst: Inst, list: Attachments) -> Checked {
        let (op, ty) = (body.op(inst), body.ty(inst));
        let weights = self.ctx.attachment(list, MdKind::PROF);
        if let Some(weights) = weights {
            self.profile(body, inst, weights).about(weights)?;
        }
        let key = (list, discriminant(&op), ty);
        if self.known.insert(Known::Attachments(key)) {
            self.ctx[list].iter().try_for_each(|&(kind, node)| self.attachment(kind, node, op, ty).about(node))?;
        }
        self.recent_attachments.insert(key, weights);
        Ok(())
    }

    fn attachment(&mut self, kind: MdKind, node: Md, op: Op, ty: Type) -> Checked {
        let (ctx, operands) = (self.ctx, self.ctx.md_operands(node));
        let (is_load, is_call) = (matches!(op, Op::Load(_)), op.call_site().is_some());
        let number = || if let [only] = *operands { ctx.md_as_int(only).filter(|int| int.width() == 64) } else { None };
        let is_group = |group: Md| ctx.as_node(group).is_some_and(|group| group.distinct && group.operands.is_empty());
        let is_string = |md: &Md| md.as_symbol().is_some();
        let (applies, is_well_formed) = match kind {
            MdKind::RANGE if is_load || is_call => return self.ranges(node, ctx.scalar(ty), false),
            MdKind::NOALIAS_ADDRSPACE if op.access().is_some() || is_call => {
                return self.ranges(node, Type::I32, false);
            }
            MdKind::TBAA if op.access().is_some() || is_call || op == Op::VaArg => {
                return if self.known.insert(Known::AccessTag(node)) { self.access_tag(node) } else { Ok(()) };
            }
            MdKind::RANGE | MdKind::NOALIAS_ADDRSPACE | MdKind::TBAA => (false, true),
            MdKind::ALIAS_SCOPE | MdKind::NOALIAS if self.known.insert(Known::ScopeList(node)) => {
                return self.scope_list(node);
            }
            MdKind::NONNULL => (is_load && ty.is_pointer(), operands.is_empty()),
            MdKind::ALIGN => (
                is_load && ty.is_pointer(),
                number().and_then(|bytes| hone_ir::Align::from_bytes(bytes.low_u64())).is_some(),
            ),
            MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
                ((is_load || matches!(op, Op::Cast(_))) && ty.is_pointer(), number().is_some())
            }
            MdKind::INVARIANT_GROUP => (matches!(op, Op::Load(_) | Op::Store(_)), true),
            MdKind::FPMATH => {
                let error = operands.first().and_then(|&md| ctx.md_as_const(md));
                let error = error.filter(|&error| ctx.const_type(error) == Type::FLOAT);
                let ulps = error.and_then(|error| ctx.as_float(error)).map(|error| error.to_f64());
                let is_positive = ulps.is_some_and(|ulps| ulps > 0.0 && ulps.is_finite());
                (ctx.is_float_like(ty), operands.len() == 1 && is_positive)
            }
            MdKind::ACCESS_GROUP => (true, is_group(node) || operands.iter().all(|&group| is_group(group))),
            MdKind::ANNOTATION => {
                let is_text = |md: &Md| is_string(md) || (md.is_node() && ctx.md_operands(*md).iter().all(is_string));
                (true, !operands.is_empty() && operands.iter().all(is_text))
            }
            MdKind::MMRA => (op.access().is_some() || is_call || matches!(op, Op::Fence(..)), true),
            MdKind::MEMPROF => {
                let is_block = |&block: &Md| match ctx.md_operands(block) {
                    [stack, tag, rest @ ..] => stack.is_node() && is_string(tag) && rest.iter().all(|md| md.is_node()),
                    _ => false,
                };
                (is_call, !operands.is_empty() && operands.iter().all(is_block))
            }
            MdKind::CALLSITE => {
                (is_call, !operands.is_empty() && operands.iter().all(|&id| ctx.md_as_int(id).is_some()))
            }
            _ => return Ok(()),
        };
        match (applies, is_well_formed) {
            (true, true) => Ok(()),
            (true, false) => fail(format!("!{} has wrong operands", ctx[kind.0].escape_ascii())),
            (false, _) => fail(format!("!{} does not apply to this instruction", ctx[kind.0].escape_ascii())),
        }
    }

    /// Pairs of bounds of type `ty`. Only the range of an absolute symbol may be full.
    pub(crate) fn ranges(&self, node: Md, ty: Type, may_be_full: bool) -> Checked {
        let bound = |&md: &Md| self.ctx.md_as_int(md).filter(|bound| Some(bound.width()) == ty.int_width());
        let bounds: Option<Vec<ApInt>> = self.ctx.md_operands(node).iter().map(bound).collect();
        let Some((ranges @ [first, ..], [])) = bounds.as_deref().map(<[ApInt]>::as_chunks::<2>) else {
            return fail("a range needs pairs of integers of the right type");
        };
        require(
            ranges.iter().all(|[low, high]| low != high || (may_be_full && low.is_all_ones())),
            "a range cannot be empty or full",
        )?;
        // Whether the second starts in the first, or right after it. Either may wrap.
        let reaches = |[low, high]: &[ApInt; 2], other: &[ApInt; 2]| (&other[0] - low).ule(&(high - low));
        let apart = |a: &[ApInt; 2], b: &[ApInt; 2]| !reaches(a, b) && !reaches(b, a);
        let ascend = ranges.windows(2).all(|pair| pair[0][0].slt(&pair[1][0]) && apart(&pair[0], &pair[1]));
        require(
            ascend && (ranges.len() < 3 || apart(first, &ranges[ranges.len() - 1])),
            "ranges must ascend, and neither overlap nor touch",
        )
    }

    pub(crate) fn scope_list(&self, list: Md) -> Checked {
        let ctx = self.ctx;
        // A scope or domain starts with its name or itself, and may end in a description.
        let is_named = |node: Md, fixed: usize| {
            let operands = ctx.md_operands(node);
            operands.first().is_some_and(|&name| name == node || name.as_symbol().is_some())
                && matches!(operands.get(fixed..), Some([] | [_]))
                && operands[fixed..].iter().all(|text| text.as_symbol().is_some())
        };
        let is_scope = |&scope: &Md| is_named(scope, 2) && is_named(ctx.md_operands(scope)[1], 1);
        require(ctx.md_operands(list).iter().all(is_scope), "a list of alias scopes holds scopes, each with a domain")
    }

    pub(crate) fn profile(&self, body: &Body, inst: Inst, node: Md) -> Checked {
        let ctx = self.ctx;
        let operands = ctx.md_operands(node);
        let Some(name) = operands.first().and_then(|&name| ctx.md_as_bytes(name)) else {
            return fail("!prof must start with a name");
        };
        if name != b"branch_weights" {
            return Ok(());
        }
        let weights = match &operands[1..] {
            [origin, weights @ ..] if origin.as_symbol().is_some() => weights,
            weights => weights,
        };
        let fits = match body.op(inst) {
            Op::Call(_) => weights.len() == 1,
            Op::Select => weights.len() == 2,
            Op::Invoke(_) => matches!(weights.len(), 1 | 2),
            op => op.is_terminator() && weights.len() == body.successors(body.block_of(inst)).count(),
        };
        require(
            fits && weights.iter().all(|&weight| ctx.md_as_int(weight).is_some()),
            "there must be one integer weight for each outcome",
        )
    }
}
