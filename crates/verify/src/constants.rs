//! Constants. Their types were checked when they were made.

use hone_ir::{CastOp, Const, ConstKind, GlobalKind, Op, Value};

use crate::{Checked, Known, Verifier, fail, require};

impl Verifier<'_> {
    #[inline(always)]
    pub(crate) fn constants_among(&mut self, values: &[Value]) -> Checked {
        for constant in values.iter().filter_map(|value| value.as_const()) {
            self.constant(constant)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn constant(&mut self, constant: Const) -> Checked {
        if constant.as_small_int().is_some() { Ok(()) } else { self.other_constant(constant) }
    }

    fn other_constant(&mut self, constant: Const) -> Checked {
        let (ctx, kind) = (self.ctx, self.ctx.const_kind(constant));
        match kind {
            ConstKind::Global(id) | ConstKind::NoCfi(id) | ConstKind::BlockAddress { function: id, .. } => {
                require(self.is_usable(id), "an intrinsic or a removed global is used as a value")
            }
            ConstKind::DsoLocalEquivalent(id) => {
                let is_code =
                    self.module[id].value_type.is_function() || matches!(self.module[id].kind, GlobalKind::IFunc(_));
                require(self.is_usable(id) && is_code, "dso_local_equivalent needs a function")
            }
            ConstKind::InlineAsm(_) => fail("inline assembly can only be called"),
            _ if kind.operands().is_empty() || !self.known.insert(Known::Const(constant)) => Ok(()),
            _ => {
                if let ConstKind::Expr(expr) = kind {
                    require(!hone_upgrade::is_obsolete_expression(expr.op), "LLVM 22 has no such constant expression")?;
                    self.address_cast(expr.op, ctx.const_type(expr.operands[0]), ctx.const_type(constant))?;
                    let is_scalable = matches!(expr.op, Op::Gep(element) if ctx.is_scalable(element));
                    require(!is_scalable, "a constant getelementptr cannot index a scalable type")?;
                }
                kind.operands().iter().try_for_each(|&operand| self.constant(operand))
            }
        }
    }

    pub(crate) fn address_cast(&self, op: Op, from: hone_ir::Type, to: hone_ir::Type) -> Checked {
        require(
            op != Op::Cast(CastOp::PtrToAddr) || self.module.layout().index_type(from) == to,
            "ptrtoaddr must give the width of an address",
        )
    }
}
