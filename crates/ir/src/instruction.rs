//! What an instruction does, apart from its operands.

use smallvec::SmallVec;

use crate::keyword::keywords;
use crate::{AttrList, Const, FloatPredicate, IntPredicate, Symbol, Type};

keywords! {
    BinaryOp {
        Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem",
        Shl "shl", LShr "lshr", AShr "ashr", And "and", Or "or", Xor "xor",
        FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        self as u8 >= BinaryOp::FAdd as u8
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
    }

    /// Integer division or remainder, which may trap.
    pub fn is_division(self) -> bool {
        matches!(self, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem)
    }
}

keywords! {
    /// In bitcode order.
    CastOp {
        Trunc "trunc", ZExt "zext", SExt "sext", FpToUi "fptoui", FpToSi "fptosi", UiToFp "uitofp", SiToFp "sitofp",
        FpTrunc "fptrunc", FpExt "fpext", PtrToInt "ptrtoint", IntToPtr "inttoptr", BitCast "bitcast",
        AddrSpaceCast "addrspacecast", PtrToAddr "ptrtoaddr",
    }
}

keywords! {
    /// In bitcode order.
    RmwOp {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", UIncWrap "uinc_wrap",
        UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat", FMaximum "fmaximum", FMinimum "fminimum",
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        use RmwOp::*;
        matches!(self, FAdd | FSub | FMax | FMin | FMaximum | FMinimum)
    }
}

keywords! {
    /// In bitcode order.
    Ordering {
        NotAtomic "notatomic", Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst",
    }
}

keywords! {
    TailKind { None "", Tail "tail", MustTail "musttail", NoTail "notail" }
}

/// A power of two from 1 to 2^32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    pub const MAX: Align = Align(32);

    pub fn from_bytes(bytes: u64) -> Option<Align> {
        (bytes.is_power_of_two() && bytes <= Align::MAX.bytes()).then(|| Align(bytes.trailing_zeros() as u8))
    }

    /// Saturates at [`Align::MAX`].
    pub fn from_log2(log2: u32) -> Align {
        Align(log2.min(32) as u8)
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    pub fn log2(self) -> u32 {
        self.0.into()
    }

    /// The alignment that is left `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Align {
        self.min(Align::from_log2(offset.trailing_zeros()))
    }

    /// Rounds up to a multiple of the alignment, wrapping at 2^64.
    pub fn round_up(self, size: u64) -> u64 {
        size.wrapping_add(self.bytes() - 1) & !(self.bytes() - 1)
    }
}

/// See [`Context::sync_scope`](crate::Context::sync_scope).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope(pub(crate) u8);

impl SyncScope {
    pub const SINGLE_THREAD: SyncScope = SyncScope(0);
    pub const SYSTEM: SyncScope = SyncScope(1);
}

/// How an instruction reads or writes memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub ordering: Ordering,
    pub volatile: bool,
    pub scope: SyncScope,
}

impl Access {
    pub const fn plain(align: Align) -> Access {
        Access { align, ordering: Ordering::NotAtomic, volatile: false, scope: SyncScope::SYSTEM }
    }

    pub fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }

    /// Neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        !self.volatile && !self.is_atomic()
    }

    /// Not volatile, and orders no other access.
    pub fn is_unordered(self) -> bool {
        !self.volatile && matches!(self.ordering, Ordering::NotAtomic | Ordering::Unordered)
    }
}

bitflags::bitflags! {
    /// `INBOUNDS` always comes with `NUSW`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
    }
}

impl Flags {
    pub const NONE: Flags = Flags::empty();
    pub const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);
    /// What the keyword `inbounds` means.
    pub const GEP_INBOUNDS: Flags = Flags::INBOUNDS.union(Flags::NUSW);
    pub const FAST_MATH: Flags = Flags::from_bits_retain(0x7f00);
    /// The flags that can turn a result into poison.
    pub const POISON_GENERATING: Flags = Flags::from_bits_retain(0xff).union(Flags::NNAN).union(Flags::NINF);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConv(pub u16);

impl CallingConv {
    pub const C: CallingConv = CallingConv(0);
    pub const FAST: CallingConv = CallingConv(8);
    pub const COLD: CallingConv = CallingConv(9);
    pub const MAX: u16 = 1023;
}

/// An operand bundle's tag and how many inputs it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Symbol,
    pub len: u32,
}

/// Everything about a call but its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallSiteData {
    /// The function type that the call is made with.
    pub ty: Type,
    pub attrs: AttrList,
    pub conv: CallingConv,
    pub tail: TailKind,
    pub bundles: SmallVec<[Bundle; 1]>,
    /// How many block operands there are: 2 for `invoke`, 1 or more for `callbr`.
    pub dests: u32,
}

impl CallSiteData {
    /// A C call with no attributes.
    pub fn plain(ty: Type) -> CallSiteData {
        let (attrs, conv, tail) = (AttrList::EMPTY, CallingConv::C, TailKind::None);
        CallSiteData { ty, attrs, conv, tail, bundles: SmallVec::new(), dests: 0 }
    }

    /// How many operands follow the arguments.
    #[inline]
    pub fn trailing_operands(&self) -> usize {
        self.dests as usize + 1 + if self.bundles.is_empty() { 0 } else { self.bundle_inputs() }
    }

    #[cold]
    #[inline(never)]
    fn bundle_inputs(&self) -> usize {
        self.bundles.iter().map(|bundle| bundle.len as usize).sum()
    }
}

/// A uniqued [`CallSiteData`]; read it with `ctx[site]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallSite(pub(crate) u32);

/// The uniqued path of an `extractvalue` or `insertvalue`; read it with `ctx[indices]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indices(pub(crate) u32);

/// An opcode with its immediate data. The brackets list the operands.
#[derive(Clone, Copy, Debug, Eq, Hash)]
#[allow(clippy::derived_hash_with_manual_eq, reason = "it compares every field too")]
pub enum Op {
    /// Not an instruction: an argument, block or constant.
    Leaf,
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// `[condition, if_true, if_false]`
    Select,
    Freeze,
    /// `[values..]`; the blocks are in [`Body::incoming_blocks`](crate::Body::incoming_blocks).
    Phi,
    /// `[count]`
    Alloca {
        ty: Type,
        align: Align,
        inalloca: bool,
        swifterror: bool,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[pointer, expected, new]`
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Access),
    Fence(Ordering, SyncScope),
    /// `[pointer, indices..]` over the source element type.
    Gep(Type),
    /// `[arguments.., bundle inputs.., callee]`
    Call(CallSite),
    /// `[first, second]` with a mask of `i32` lanes.
    ShuffleVector(Const),
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[aggregate]`
    ExtractValue(Indices),
    /// `[aggregate, member]`
    InsertValue(Indices),
    VaArg,
    /// `[clauses..]`; a clause of array type is a filter.
    LandingPad {
        cleanup: bool,
    },
    /// `[catchswitch, arguments..]`
    CatchPad,
    /// `[parent, arguments..]`
    CleanupPad,
    /// `[]` or `[value]`
    Ret,
    /// `[target]`
    Br,
    /// `[condition, if_true, if_false]`
    CondBr,
    /// `[value, default, (constant, target)..]`
    Switch,
    /// `[address, targets..]`
    IndirectBr,
    /// `[arguments.., bundle inputs.., normal, unwind, callee]`
    Invoke(CallSite),
    /// `[arguments.., bundle inputs.., fallthrough, indirect targets.., callee]`
    CallBr(CallSite),
    Resume,
    Unreachable,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    /// `[pad, target]`
    CatchRet,
    /// `[parent, unwind if any, handlers..]`
    CatchSwitch {
        has_unwind: bool,
    },
}

const _: () = assert!(size_of::<Op>() == 8);

/// A derived comparison is too large to be inlined, though against a constant it comes to one or two instructions.
impl PartialEq for Op {
    #[inline(always)]
    fn eq(&self, other: &Op) -> bool {
        use Op::*;
        match *other {
            Binary(op) => matches!(*self, Binary(own) if own == op),
            Cast(op) => matches!(*self, Cast(own) if own == op),
            Leaf | FNeg | Select | Freeze | Phi | ExtractElement | InsertElement | VaArg | CatchPad | CleanupPad
            | Ret | Br | CondBr | Switch | IndirectBr | Resume | Unreachable | CleanupRet | CatchRet => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
            }
            _ => have_same_fields(*self, *other),
        }
    }
}

fn have_same_fields(a: Op, b: Op) -> bool {
    use Op::*;
    match (a, b) {
        (ICmp(a), ICmp(b)) => a == b,
        (FCmp(a), FCmp(b)) => a == b,
        (Load(a), Load(b)) | (Store(a), Store(b)) => a == b,
        (Gep(a), Gep(b)) => a == b,
        (Call(a), Call(b)) | (Invoke(a), Invoke(b)) | (CallBr(a), CallBr(b)) => a == b,
        (ShuffleVector(a), ShuffleVector(b)) => a == b,
        (ExtractValue(a), ExtractValue(b)) | (InsertValue(a), InsertValue(b)) => a == b,
        (AtomicRmw(a, first), AtomicRmw(b, second)) => (a, first) == (b, second),
        (Fence(a, first), Fence(b, second)) => (a, first) == (b, second),
        (LandingPad { cleanup: a }, LandingPad { cleanup: b }) => a == b,
        (CatchSwitch { has_unwind: a }, CatchSwitch { has_unwind: b }) => a == b,
        (CmpXchg { access, failure, weak }, CmpXchg { access: a, failure: b, weak: c }) => {
            (access, failure, weak) == (a, b, c)
        }
        (Alloca { ty, align, inalloca, swifterror }, Alloca { ty: a, align: b, inalloca: c, swifterror: d }) => {
            (ty, align, inalloca, swifterror) == (a, b, c, d)
        }
        _ => false,
    }
}

impl Op {
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(
            self,
            Ret | Br
                | CondBr
                | Switch
                | IndirectBr
                | Invoke(_)
                | CallBr(_)
                | Resume
                | Unreachable
                | CleanupRet
                | CatchRet
                | CatchSwitch { .. }
        )
    }

    /// Whether this opens a block that is reached by unwinding.
    #[inline]
    pub fn is_pad(self) -> bool {
        matches!(self, Op::LandingPad { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. })
    }

    #[inline]
    pub fn call_site(self) -> Option<CallSite> {
        match self {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => Some(site),
            _ => None,
        }
    }

    /// The same kind of call with another site. Other operations are returned as they are.
    pub fn with_call_site(self, site: CallSite) -> Op {
        match self {
            Op::Call(_) => Op::Call(site),
            Op::Invoke(_) => Op::Invoke(site),
            Op::CallBr(_) => Op::CallBr(site),
            other => other,
        }
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Op::Load(access) | Op::Store(access) | Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => {
                Some(access)
            }
            _ => None,
        }
    }

    /// The flags that the operation can carry. A phi, select or call also needs a float type.
    pub fn allowed_flags(self) -> Flags {
        use BinaryOp::*;
        match self {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NO_WRAP,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::GEP_INBOUNDS | Flags::NUW,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => {
                Flags::FAST_MATH
            }
            Op::FNeg | Op::FCmp(_) | Op::Select | Op::Phi | Op::Call(_) => Flags::FAST_MATH,
            _ => Flags::NONE,
        }
    }

    /// The opcode as the text format spells it.
    pub fn name(self) -> &'static str {
        match self {
            Op::Leaf => "leaf",
            Op::Binary(op) => op.name(),
            Op::FNeg => "fneg",
            Op::Cast(op) => op.name(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::Fence(..) => "fence",
            Op::Gep(_) => "getelementptr",
            Op::Call(_) => "call",
            Op::ShuffleVector(_) => "shufflevector",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::VaArg => "va_arg",
            Op::LandingPad { .. } => "landingpad",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
            Op::Ret => "ret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            Op::CleanupRet => "cleanupret",
            Op::CatchRet => "catchret",
            Op::CatchSwitch { .. } => "catchswitch",
        }
    }
}
