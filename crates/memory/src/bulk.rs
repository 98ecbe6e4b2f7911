//! The intrinsics that copy or fill a run of bytes.

use hone_ir::{Body, Inst, Intrinsic, Value};

/// A call of `memcpy`, `memmove` or `memset` that is neither volatile nor atomic.
#[derive(Clone, Copy)]
pub struct Bulk {
    pub call: Inst,
    pub intrinsic: Intrinsic,
    pub target: Value,
    /// The pointer that is read, or the byte that is repeated.
    pub source: Value,
}

impl Bulk {
    #[inline]
    pub fn of(body: &Body, call: Inst) -> Option<Bulk> {
        let intrinsic = body.intrinsic(call).filter(|&intrinsic| is_bulk(intrinsic))?;
        let &[target, source, _, Value::FALSE, _] = body.operands(call) else { return None };
        Some(Bulk { call, intrinsic, target, source })
    }

    pub fn is_fill(&self) -> bool {
        matches!(self.intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline)
    }
}

fn is_bulk(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, Memcpy | MemcpyInline | Memmove | Memset | MemsetInline)
}

/// Whether a call is of an intrinsic that is volatile by an argument.
pub fn is_volatile(body: &Body, call: Inst) -> bool {
    let takes_flag = |intrinsic| is_bulk(intrinsic) || intrinsic == Intrinsic::MemsetPattern;
    match body.intrinsic(call) {
        Some(Intrinsic::MatrixColumnMajorLoad) => body.operand(call, 2) != Value::FALSE,
        Some(Intrinsic::MatrixColumnMajorStore) => body.operand(call, 3) != Value::FALSE,
        intrinsic => intrinsic.is_some_and(takes_flag) && body.operand(call, 3) != Value::FALSE,
    }
}
