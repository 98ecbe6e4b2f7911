//! The keywords of the IR, as types that stay as they are when the internal ones change.

use std::ops::BitOr;

use hone_ir::Op;

/// Defines an enum with the variants of an internal one, and the way there and back.
macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident = $raw:ident { $($variant:ident $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $(#[doc = $text] $variant),* }

        impl $name {
            pub(super) fn raw(self) -> hone_ir::$raw {
                match self { $($name::$variant => hone_ir::$raw::$variant),* }
            }

            pub(super) fn of(raw: hone_ir::$raw) -> $name {
                match raw { $(hone_ir::$raw::$variant => $name::$variant),* }
            }
        }
    };
}

mirror! {
    /// An operation on two values of one type.
    BinaryOp = BinaryOp {
        Add "`add`", Sub "`sub`", Mul "`mul`", UDiv "`udiv`", SDiv "`sdiv`", URem "`urem`", SRem "`srem`", Shl "`shl`",
        LShr "`lshr`", AShr "`ashr`", And "`and`", Or "`or`", Xor "`xor`", FAdd "`fadd`", FSub "`fsub`", FMul "`fmul`",
        FDiv "`fdiv`", FRem "`frem`",
    }
}

mirror! {
    /// A conversion.
    CastOp = CastOp {
        Trunc "`trunc`", ZExt "`zext`", SExt "`sext`", FpToUi "`fptoui`", FpToSi "`fptosi`", UiToFp "`uitofp`",
        SiToFp "`sitofp`", FpTrunc "`fptrunc`", FpExt "`fpext`", PtrToInt "`ptrtoint`", IntToPtr "`inttoptr`",
        BitCast "`bitcast`", AddrSpaceCast "`addrspacecast`", PtrToAddr "`ptrtoaddr`",
    }
}

mirror! {
    /// What `icmp` tests.
    IntPredicate = IntPredicate {
        Eq "`==`", Ne "`!=`", Ugt "Unsigned `>`", Uge "Unsigned `>=`", Ult "Unsigned `<`", Ule "Unsigned `<=`",
        Sgt "Signed `>`", Sge "Signed `>=`", Slt "Signed `<`", Sle "Signed `<=`",
    }
}

mirror! {
    /// What `fcmp` tests.
    FloatPredicate = FloatPredicate {
        False "Never", Oeq "`==`", Ogt "`>`", Oge "`>=`", Olt "`<`", Ole "`<=`", One "`<` or `>`", Ord "Neither is NaN",
        Uno "One is NaN", Ueq "NaN or `==`", Ugt "NaN or `>`", Uge "NaN or `>=`", Ult "NaN or `<`", Ule "NaN or `<=`",
        Une "NaN or `!=`", True "Always",
    }
}

mirror! {
    /// What `atomicrmw` does.
    AtomicOp = RmwOp {
        Xchg "`xchg`", Add "`add`", Sub "`sub`", And "`and`", Nand "`nand`", Or "`or`", Xor "`xor`", Max "`max`",
        Min "`min`", UMax "`umax`", UMin "`umin`", FAdd "`fadd`", FSub "`fsub`", FMax "`fmax`", FMin "`fmin`",
        UIncWrap "`uinc_wrap`", UDecWrap "`udec_wrap`", USubCond "`usub_cond`", USubSat "`usub_sat`",
        FMaximum "`fmaximum`", FMinimum "`fminimum`",
    }
}

mirror! {
    /// How an access is ordered with those of other threads.
    Ordering = Ordering {
        NotAtomic "A plain access", Unordered "`unordered`", Monotonic "`monotonic`", Acquire "`acquire`",
        Release "`release`", AcqRel "`acq_rel`", SeqCst "`seq_cst`",
    }
}

mirror! {
    /// Whether a call may reuse its caller's frame.
    TailCall = TailKind { None "No marker", Tail "`tail`", MustTail "`musttail`", NoTail "`notail`" }
}

mirror! {
    /// How the linker treats a global.
    Linkage = Linkage {
        External "`external`", AvailableExternally "`available_externally`", LinkOnce "`linkonce`",
        LinkOnceOdr "`linkonce_odr`", Weak "`weak`", WeakOdr "`weak_odr`", Appending "`appending`",
        Internal "`internal`", Private "`private`", ExternWeak "`extern_weak`", Common "`common`",
    }
}

mirror! {
    /// Who sees a global outside its shared library or program.
    Visibility = Visibility { Default "`default`", Hidden "`hidden`", Protected "`protected`" }
}

mirror! {
    /// Whether a global crosses the border of a Windows DLL.
    DllStorage = DllStorage { Default "It does not", Import "`dllimport`", Export "`dllexport`" }
}

mirror! {
    /// How code finds each thread's copy of a variable.
    ThreadLocal = ThreadLocal {
        No "All threads share it", GeneralDynamic "The way that works anywhere", LocalDynamic "`localdynamic`",
        InitialExec "`initialexec`", LocalExec "`localexec`",
    }
}

mirror! {
    /// Which of several comdats of one name the linker keeps.
    ComdatKind = ComdatKind {
        Any "`any`", ExactMatch "`exactmatch`", Largest "`largest`", NoDeduplicate "`nodeduplicate`",
        SameSize "`samesize`",
    }
}

macro_rules! opcodes {
    ($($variant:ident $text:literal $pattern:pat,)*) => {
        /// What an instruction does. The brackets list its [operands](crate::Function::operands).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            /// `[left, right]`
            Binary(BinaryOp),
            /// `[value]`
            Cast(CastOp),
            /// `[left, right]`
            ICmp(IntPredicate),
            /// `[left, right]`
            FCmp(FloatPredicate),
            /// `[pointer, value]`
            AtomicRmw(AtomicOp),
            $(#[doc = concat!("`[", $text, "]`")] $variant,)*
        }

        impl Opcode {
            pub(super) fn of(op: Op) -> Option<Opcode> {
                Some(match op {
                    Op::Leaf => return None,
                    Op::Binary(op) => Opcode::Binary(BinaryOp::of(op)),
                    Op::Cast(op) => Opcode::Cast(CastOp::of(op)),
                    Op::ICmp(predicate) => Opcode::ICmp(IntPredicate::of(predicate)),
                    Op::FCmp(predicate) => Opcode::FCmp(FloatPredicate::of(predicate)),
                    Op::AtomicRmw(op, _) => Opcode::AtomicRmw(AtomicOp::of(op)),
                    $($pattern => Opcode::$variant,)*
                })
            }
        }
    };
}

opcodes! {
    FNeg "value" Op::FNeg,
    Select "condition, if_true, if_false" Op::Select,
    Freeze "value" Op::Freeze,
    Phi "values.." Op::Phi,
    Alloca "count" Op::Alloca { .. },
    Load "pointer" Op::Load(_),
    Store "value, pointer" Op::Store(_),
    CmpXchg "pointer, expected, new" Op::CmpXchg { .. },
    Fence "" Op::Fence(..),
    Gep "pointer, indices.." Op::Gep(_),
    Call "arguments.., bundle inputs.., callee" Op::Call(_),
    Invoke "arguments.., bundle inputs.., callee" Op::Invoke(_),
    CallBr "arguments.., bundle inputs.., callee" Op::CallBr(_),
    ShuffleVector "first, second" Op::ShuffleVector(_),
    ExtractElement "vector, index" Op::ExtractElement,
    InsertElement "vector, element, index" Op::InsertElement,
    ExtractValue "aggregate" Op::ExtractValue(_),
    InsertValue "aggregate, member" Op::InsertValue(_),
    VaArg "list" Op::VaArg,
    LandingPad "clauses.." Op::LandingPad { .. },
    CatchPad "catchswitch, arguments.." Op::CatchPad,
    CleanupPad "parent, arguments.." Op::CleanupPad,
    Ret "value if any" Op::Ret,
    Br "" Op::Br,
    CondBr "condition" Op::CondBr,
    Switch "value, cases.." Op::Switch,
    IndirectBr "address" Op::IndirectBr,
    Resume "exception" Op::Resume,
    Unreachable "" Op::Unreachable,
    CleanupRet "pad" Op::CleanupRet,
    CatchRet "pad" Op::CatchRet,
    CatchSwitch "parent" Op::CatchSwitch { .. },
}

/// A set of flags of an instruction, joined with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub(super) hone_ir::Flags);

macro_rules! flags {
    ($($name:ident $raw:ident $text:literal,)*) => {$(
        #[doc = $text]
        pub const $name: Flags = Flags(hone_ir::Flags::$raw);
    )*};
}

impl Flags {
    flags! {
        NONE NONE "No flag.",
        NUW NUW "`nuw`: no unsigned wrap.",
        NSW NSW "`nsw`: no signed wrap.",
        EXACT EXACT "`exact`: a division or right shift loses no bits.",
        DISJOINT DISJOINT "`disjoint`: the operands of an `or` share no set bit.",
        NNEG NNEG "`nneg`: the operand is not negative.",
        SAMESIGN SAMESIGN "`samesign`: the compared values have one sign.",
        INBOUNDS GEP_INBOUNDS "`inbounds`: an address stays in its object. It contains `NUSW`.",
        NUSW NUSW "`nusw`: adding a signed offset does not wrap an address.",
        REASSOC REASSOC "`reassoc`",
        NNAN NNAN "`nnan`",
        NINF NINF "`ninf`",
        NSZ NSZ "`nsz`",
        ARCP ARCP "`arcp`",
        CONTRACT CONTRACT "`contract`",
        AFN AFN "`afn`",
        FAST FAST_MATH "`fast`: all seven flags of float operations.",
    }

    /// Whether every flag of `other` is in this set.
    pub fn contains(self, other: Flags) -> bool {
        self.0.contains(other.0)
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}
