//! The operations that rules speak of, and their flags.

use serde::{Deserialize, Serialize};

/// Instruction flags as bits of a `u16`. Those that the IR has too are at the same places there.
pub mod flag {
    pub const NUW: u16 = 1;
    pub const NSW: u16 = 1 << 1;
    pub const EXACT: u16 = 1 << 2;
    pub const DISJOINT: u16 = 1 << 3;
    pub const NNEG: u16 = 1 << 4;
    pub const SAMESIGN: u16 = 1 << 5;
    /// The second argument of `llvm.ctlz` and `llvm.cttz`.
    pub const ZERO_POISON: u16 = 1 << 6;
    /// The second argument of `llvm.abs`.
    pub const MIN_POISON: u16 = 1 << 7;
    /// These two are of `getelementptr`, and share their bits with the two above. `inbounds` implies `nusw`.
    pub const INBOUNDS: u16 = 1 << 6;
    pub const NUSW: u16 = 1 << 7;
    pub const REASSOC: u16 = 1 << 8;
    pub const NNAN: u16 = 1 << 9;
    pub const NINF: u16 = 1 << 10;
    pub const NSZ: u16 = 1 << 11;
    pub const ARCP: u16 = 1 << 12;
    pub const CONTRACT: u16 = 1 << 13;
    pub const AFN: u16 = 1 << 14;

    /// The flags that have no exact meaning.
    pub const INEXACT: u16 = ARCP | CONTRACT | AFN | REASSOC;
    pub const FAST_MATH: u16 = NNAN | NINF | NSZ | INEXACT;

    /// Names, by bit position.
    pub const NAMES: [&str; 15] = [
        "nuw",
        "nsw",
        "exact",
        "disjoint",
        "nneg",
        "samesign",
        "zero_poison",
        "min_poison",
        "reassoc",
        "nnan",
        "ninf",
        "nsz",
        "arcp",
        "contract",
        "afn",
    ];

    pub fn named(name: &str) -> Option<u16> {
        match name {
            "inbounds" => Some(INBOUNDS),
            "nusw" => Some(NUSW),
            _ => NAMES.iter().position(|known| *known == name).map(|bit| 1 << bit),
        }
    }
}

/// What a type variable may stand for, alone or as the element of a vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    Int,
    Float,
    Pointer,
    /// Any type: the rule only passes such values on.
    Any,
}

/// How an operation's types relate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// The operands and the result have one type.
    Same(Class),
    /// Operands of one type give an `i1`.
    Test(Class),
    /// Operands of one type give a result of another.
    Convert(Class, Class),
    Select,
    /// A stride, a pointer and an index give a pointer.
    Step,
    /// The result and all operands but the last have one type. The last is the number of a lane.
    Indexed,
}

macro_rules! ops {
    ($($variant:ident $name:literal $arity:literal $shape:expr, $flags:expr, $price:literal $($commutes:ident)?;)*) => {
        /// An instruction or an intrinsic. `uadd.value` and `uadd.overflow` are the two fields of the result of
        /// `llvm.uadd.with.overflow`, and so on.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Op { $($variant,)* }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
        }

        static ROWS: &[Row] = {
            use {Class::*, Shape::*, flag::*};
            &[$(Row {
                name: $name,
                arity: $arity,
                shape: $shape,
                flags: $flags,
                price: $price,
                commutes: !stringify!($($commutes)?).is_empty(),
            },)*]
        };
    };
}

struct Row {
    name: &'static str,
    arity: usize,
    shape: Shape,
    flags: u16,
    price: u32,
    commutes: bool,
}

// The variant, its name, how many operands it has, its shape, its flags and its price.
ops! {
    Add "add" 2 Same(Int), NUW | NSW, 1 commutes;
    Sub "sub" 2 Same(Int), NUW | NSW, 1;
    Mul "mul" 2 Same(Int), NUW | NSW, 2 commutes;
    UDiv "udiv" 2 Same(Int), EXACT, 8;
    SDiv "sdiv" 2 Same(Int), EXACT, 8;
    URem "urem" 2 Same(Int), 0, 8;
    SRem "srem" 2 Same(Int), 0, 8;
    Shl "shl" 2 Same(Int), NUW | NSW, 1;
    LShr "lshr" 2 Same(Int), EXACT, 1;
    AShr "ashr" 2 Same(Int), EXACT, 1;
    And "and" 2 Same(Int), 0, 1 commutes;
    Or "or" 2 Same(Int), DISJOINT, 1 commutes;
    Xor "xor" 2 Same(Int), 0, 1 commutes;
    ICmp "icmp" 2 Test(Int), SAMESIGN, 1 commutes;
    Select "select" 3 Shape::Select, FAST_MATH, 1;
    Freeze "freeze" 1 Same(Any), 0, 1;
    Trunc "trunc" 1 Convert(Int, Int), NUW | NSW, 1;
    ZExt "zext" 1 Convert(Int, Int), NNEG, 1;
    SExt "sext" 1 Convert(Int, Int), 0, 1;
    SMin "smin" 2 Same(Int), 0, 1 commutes;
    SMax "smax" 2 Same(Int), 0, 1 commutes;
    UMin "umin" 2 Same(Int), 0, 1 commutes;
    UMax "umax" 2 Same(Int), 0, 1 commutes;
    Abs "abs" 1 Same(Int), MIN_POISON, 1;
    Ctpop "ctpop" 1 Same(Int), 0, 1;
    Ctlz "ctlz" 1 Same(Int), ZERO_POISON, 1;
    Cttz "cttz" 1 Same(Int), ZERO_POISON, 1;
    Bswap "bswap" 1 Same(Int), 0, 1;
    Bitreverse "bitreverse" 1 Same(Int), 0, 1;
    Fshl "fshl" 3 Same(Int), 0, 1;
    Fshr "fshr" 3 Same(Int), 0, 1;
    UAddSat "uadd.sat" 2 Same(Int), 0, 1 commutes;
    SAddSat "sadd.sat" 2 Same(Int), 0, 1 commutes;
    USubSat "usub.sat" 2 Same(Int), 0, 1;
    SSubSat "ssub.sat" 2 Same(Int), 0, 1;
    UShlSat "ushl.sat" 2 Same(Int), 0, 1;
    SShlSat "sshl.sat" 2 Same(Int), 0, 1;
    UCmp "ucmp" 2 Convert(Int, Int), 0, 1;
    SCmp "scmp" 2 Convert(Int, Int), 0, 1;
    UAddValue "uadd.value" 2 Same(Int), 0, 2 commutes;
    SAddValue "sadd.value" 2 Same(Int), 0, 2 commutes;
    USubValue "usub.value" 2 Same(Int), 0, 2;
    SSubValue "ssub.value" 2 Same(Int), 0, 2;
    UMulValue "umul.value" 2 Same(Int), 0, 2 commutes;
    SMulValue "smul.value" 2 Same(Int), 0, 2 commutes;
    UAddOverflow "uadd.overflow" 2 Test(Int), 0, 2 commutes;
    SAddOverflow "sadd.overflow" 2 Test(Int), 0, 2 commutes;
    USubOverflow "usub.overflow" 2 Test(Int), 0, 2;
    SSubOverflow "ssub.overflow" 2 Test(Int), 0, 2;
    UMulOverflow "umul.overflow" 2 Test(Int), 0, 2 commutes;
    SMulOverflow "smul.overflow" 2 Test(Int), 0, 2 commutes;
    FNeg "fneg" 1 Same(Float), FAST_MATH, 1;
    FAdd "fadd" 2 Same(Float), FAST_MATH, 2 commutes;
    FSub "fsub" 2 Same(Float), FAST_MATH, 2;
    FMul "fmul" 2 Same(Float), FAST_MATH, 2 commutes;
    FDiv "fdiv" 2 Same(Float), FAST_MATH, 8;
    FCmp "fcmp" 2 Test(Float), FAST_MATH, 2 commutes;
    FAbs "fabs" 1 Same(Float), FAST_MATH, 1;
    CopySign "copysign" 2 Same(Float), FAST_MATH, 1;
    Sqrt "sqrt" 1 Same(Float), FAST_MATH, 1;
    Fma "fma" 3 Same(Float), FAST_MATH, 1 commutes;
    Floor "floor" 1 Same(Float), FAST_MATH, 1;
    Ceil "ceil" 1 Same(Float), FAST_MATH, 1;
    FTrunc "ftrunc" 1 Same(Float), FAST_MATH, 1;
    Round "round" 1 Same(Float), FAST_MATH, 1;
    RoundEven "roundeven" 1 Same(Float), FAST_MATH, 1;
    Rint "rint" 1 Same(Float), FAST_MATH, 1;
    NearbyInt "nearbyint" 1 Same(Float), FAST_MATH, 1;
    Minimum "minimum" 2 Same(Float), FAST_MATH, 1 commutes;
    Maximum "maximum" 2 Same(Float), FAST_MATH, 1 commutes;
    FpExt "fpext" 1 Convert(Float, Float), FAST_MATH, 1;
    FpTrunc "fptrunc" 1 Convert(Float, Float), FAST_MATH, 1;
    UiToFp "uitofp" 1 Convert(Int, Float), NNEG, 1;
    SiToFp "sitofp" 1 Convert(Int, Float), 0, 1;
    FpToUi "fptoui" 1 Convert(Float, Int), 0, 1;
    FpToSi "fptosi" 1 Convert(Float, Int), 0, 1;
    ToBits "bitcast.int" 1 Convert(Float, Int), 0, 1;
    FromBits "bitcast.float" 1 Convert(Int, Float), 0, 1;
    Gep "getelementptr" 3 Step, NUW | NUSW | INBOUNDS, 1;
    PtrCmp "icmp" 2 Test(Pointer), SAMESIGN, 1 commutes;
    PtrToInt "ptrtoint" 1 Convert(Pointer, Int), 0, 1;
    IntToPtr "inttoptr" 1 Convert(Int, Pointer), 0, 1;
    Splat "splat" 1 Same(Any), 0, 2;
    Extract "extractelement" 2 Indexed, 0, 1;
    Insert "insertelement" 3 Indexed, 0, 1;
    Reverse "reverse" 1 Same(Any), 0, 1;
    ReduceAdd "reduce.add" 1 Same(Int), 0, 4;
    ReduceMul "reduce.mul" 1 Same(Int), 0, 4;
    ReduceAnd "reduce.and" 1 Same(Int), 0, 4;
    ReduceOr "reduce.or" 1 Same(Int), 0, 4;
    ReduceXor "reduce.xor" 1 Same(Int), 0, 4;
    ReduceSMin "reduce.smin" 1 Same(Int), 0, 4;
    ReduceSMax "reduce.smax" 1 Same(Int), 0, 4;
    ReduceUMin "reduce.umin" 1 Same(Int), 0, 4;
    ReduceUMax "reduce.umax" 1 Same(Int), 0, 4;
}

impl Op {
    #[inline]
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    #[inline]
    pub fn arity(self) -> usize {
        self.row().arity
    }

    pub fn shape(self) -> Shape {
        self.row().shape
    }

    /// The flags that it can carry.
    #[inline]
    pub fn flags(self) -> u16 {
        self.row().flags
    }

    /// Its cost, where an `add` costs 1.
    #[inline]
    pub fn price(self) -> u32 {
        self.row().price
    }

    /// Whether the first two operands may change places; a comparison then swaps its predicate.
    #[inline]
    pub fn commutes(self) -> bool {
        self.row().commutes
    }

    #[inline]
    pub fn has_predicate(self) -> bool {
        matches!(self, Self::ICmp | Self::FCmp | Self::PtrCmp)
    }

    /// Whether it is an intrinsic, whose call may have attributes that make it poison.
    pub fn is_call(self) -> bool {
        let within = |first: Self, last: Self| (first as u8..=last as u8).contains(&(self as u8));
        within(Self::SMin, Self::SCmp) || within(Self::FAbs, Self::Maximum) || within(Self::Reverse, Self::ReduceUMax)
    }

    /// How it spells one of its flags.
    pub fn flag_name(self, flag: u16) -> &'static str {
        match (self, flag) {
            (Self::Gep, flag::INBOUNDS) => "inbounds",
            (Self::Gep, flag::NUSW) => "nusw",
            _ => flag::NAMES[flag.trailing_zeros() as usize],
        }
    }

    pub fn is_on_pointers(self) -> bool {
        matches!(self, Self::Gep | Self::PtrCmp | Self::PtrToInt | Self::IntToPtr)
    }

    /// The operation that a reduction joins the lanes with.
    pub fn reduced(self) -> Option<Self> {
        Self::named(self.name().strip_prefix("reduce.")?)
    }

    /// For one that looks across lanes, whether the result and each operand is a vector.
    pub fn vector_places(self) -> Option<&'static [bool]> {
        Some(match self {
            Self::Splat => &[true, false],
            Self::Extract => &[false, true, false],
            Self::Insert => &[true, true, false, false],
            Self::Reverse => &[true, true],
            _ => self.reduced().map(|_| &[false, true])?,
        })
    }

    /// Whether it can have undefined behaviour.
    pub fn divides(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    /// Whether it treats a float as a number, not as bits, and so depends on the handling of subnormals.
    pub fn is_float_arithmetic(self) -> bool {
        let on_floats = matches!(
            self.shape(),
            Shape::Same(Class::Float)
                | Shape::Test(Class::Float)
                | Shape::Convert(Class::Float, _)
                | Shape::Convert(_, Class::Float)
        );
        on_floats && !matches!(self, Self::FNeg | Self::FAbs | Self::CopySign | Self::ToBits | Self::FromBits)
    }

    /// Whether it is a cast that a result leaves out when both its types turn out the same.
    pub fn resizes(self) -> bool {
        matches!(self, Self::Trunc | Self::ZExt | Self::SExt | Self::FpExt | Self::FpTrunc)
    }

    /// Whether it exists from an operand of `from` bits to a result of `to` bits.
    pub fn accepts(self, from: u32, to: u32) -> bool {
        match self {
            Self::Trunc | Self::FpTrunc => from > to,
            Self::ZExt | Self::SExt | Self::FpExt => from < to,
            Self::ToBits | Self::FromBits | Self::Gep | Self::PtrToInt | Self::IntToPtr => from == to,
            Self::Bswap => to.is_multiple_of(16),
            Self::UCmp | Self::SCmp => to >= 2,
            _ => true,
        }
    }
}
