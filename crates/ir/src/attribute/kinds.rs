//! The attributes that have a keyword, in the order in which they print.

use super::{AttrShape, Breach, MergeRule, Places};
use crate::keyword::keywords;

macro_rules! attributes {
    ($($variant:ident $text:literal $code:literal $shape:ident $breach:ident $merge:ident $($place:ident)|+,)*) => {
        keywords!(AttrKind { $($variant $text),* });

        impl AttrKind {
            pub fn shape(self) -> AttrShape {
                [$(AttrShape::$shape),*][self as usize]
            }

            pub fn breach(self) -> Breach {
                [$(Breach::$breach),*][self as usize]
            }

            pub fn merge_rule(self) -> MergeRule {
                [$(MergeRule::$merge),*][self as usize]
            }

            /// Where the attribute may stand.
            pub fn places(self) -> Places {
                const PLACES: &[Places] = &[$(Places::empty()$(.union(Places::$place))+),*];
                PLACES[self as usize]
            }

            /// The attribute's number in bitcode.
            pub fn code(self) -> u64 {
                [$($code),*][self as usize]
            }

            pub fn from_code(code: u64) -> Option<AttrKind> {
                match code {
                    $($code => Some(AttrKind::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

// Variant, keyword, number in bitcode, shape, what a breach gives, merge rule, places.
attributes! {
    AllocAlign "allocalign" 80 Flag Never Same PARAM,
    AllocatedPointer "allocptr" 81 Flag Never Same PARAM,
    AlwaysInline "alwaysinline" 2 Flag Never Same FUNCTION,
    Builtin "builtin" 35 Flag Never Same FUNCTION,
    Cold "cold" 36 Flag Never Both FUNCTION,
    Convergent "convergent" 43 Flag Never Same FUNCTION,
    CoroDestroyOnlyWhenComplete "coro_only_destroy_when_complete" 90 Flag Never Same FUNCTION,
    CoroElideSafe "coro_elide_safe" 98 Flag Never Same FUNCTION,
    DeadOnReturn "dead_on_return" 103 Flag Undefined Both PARAM,
    DeadOnUnwind "dead_on_unwind" 91 Flag Undefined Both PARAM,
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" 78 Flag Never Same FUNCTION,
    FnRetThunkExtern "fn_ret_thunk_extern" 84 Flag Never Same FUNCTION,
    Hot "hot" 72 Flag Never Both FUNCTION,
    HybridPatchable "hybrid_patchable" 95 Flag Never Same FUNCTION,
    ImmArg "immarg" 60 Flag Never Same PARAM,
    InReg "inreg" 5 Flag Never Same PARAM | RESULT,
    InlineHint "inlinehint" 4 Flag Never Both FUNCTION,
    JumpTable "jumptable" 40 Flag Never Same FUNCTION,
    MinSize "minsize" 6 Flag Never Same FUNCTION,
    MustProgress "mustprogress" 70 Flag Undefined Both FUNCTION,
    Naked "naked" 7 Flag Never Same FUNCTION,
    Nest "nest" 8 Flag Never Same PARAM,
    NoAlias "noalias" 9 Flag Undefined Both PARAM | RESULT,
    NoBuiltin "nobuiltin" 10 Flag Never Same FUNCTION,
    NoCallback "nocallback" 71 Flag Undefined Both FUNCTION,
    NoCfCheck "nocf_check" 56 Flag Never Same FUNCTION,
    NoCreateUndefOrPoison "nocreateundeforpoison" 105 Flag Undefined Both FUNCTION,
    NoDivergenceSource "nodivergencesource" 100 Flag Undefined Both FUNCTION,
    NoDuplicate "noduplicate" 12 Flag Never Same FUNCTION,
    NoExt "noext" 99 Flag Never Same PARAM | RESULT,
    NoFree "nofree" 62 Flag Undefined Both FUNCTION | PARAM,
    NoImplicitFloat "noimplicitfloat" 13 Flag Never Same FUNCTION,
    NoInline "noinline" 14 Flag Never Same FUNCTION,
    NoMerge "nomerge" 66 Flag Never Same FUNCTION,
    NoProfile "noprofile" 73 Flag Never Same FUNCTION,
    NoRecurse "norecurse" 48 Flag Undefined Both FUNCTION,
    NoRedZone "noredzone" 16 Flag Never Same FUNCTION,
    NoReturn "noreturn" 17 Flag Undefined Both FUNCTION,
    NoSanitizeBounds "nosanitize_bounds" 79 Flag Never Same FUNCTION,
    NoSanitizeCoverage "nosanitize_coverage" 76 Flag Never Same FUNCTION,
    NoSync "nosync" 63 Flag Undefined Both FUNCTION,
    NoUndef "noundef" 68 Flag Undefined Both PARAM | RESULT,
    NoUnwind "nounwind" 18 Flag Undefined Both FUNCTION,
    NonLazyBind "nonlazybind" 15 Flag Never Same FUNCTION,
    NonNull "nonnull" 39 Flag Poison Both PARAM | RESULT,
    NullPointerIsValid "null_pointer_is_valid" 67 Flag Never Same FUNCTION,
    OptForFuzzing "optforfuzzing" 57 Flag Never Same FUNCTION,
    OptDebug "optdebug" 88 Flag Never Same FUNCTION,
    OptSize "optsize" 19 Flag Never Same FUNCTION,
    OptNone "optnone" 37 Flag Never Same FUNCTION,
    PresplitCoroutine "presplitcoroutine" 83 Flag Never Same FUNCTION,
    ReadNone "readnone" 20 Flag Undefined Both PARAM,
    ReadOnly "readonly" 21 Flag Undefined Both PARAM,
    Returned "returned" 22 Flag Undefined Both PARAM,
    ReturnsTwice "returns_twice" 23 Flag Never Same FUNCTION,
    SExt "signext" 24 Flag Never Same PARAM | RESULT,
    SafeStack "safestack" 44 Flag Never Same FUNCTION,
    SanitizeAddress "sanitize_address" 30 Flag Never Same FUNCTION,
    SanitizeAllocToken "sanitize_alloc_token" 104 Flag Never Same FUNCTION,
    SanitizeHwAddress "sanitize_hwaddress" 55 Flag Never Same FUNCTION,
    SanitizeMemTag "sanitize_memtag" 64 Flag Never Same FUNCTION,
    SanitizeMemory "sanitize_memory" 32 Flag Never Same FUNCTION,
    SanitizeNumericalStability "sanitize_numerical_stability" 93 Flag Never Same FUNCTION,
    SanitizeRealtime "sanitize_realtime" 96 Flag Never Same FUNCTION,
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" 97 Flag Never Same FUNCTION,
    SanitizeThread "sanitize_thread" 31 Flag Never Same FUNCTION,
    SanitizeType "sanitize_type" 101 Flag Never Same FUNCTION,
    ShadowCallStack "shadowcallstack" 58 Flag Never Same FUNCTION,
    SkipProfile "skipprofile" 85 Flag Never Same FUNCTION,
    Speculatable "speculatable" 53 Flag Undefined Both FUNCTION,
    SpeculativeLoadHardening "speculative_load_hardening" 59 Flag Never Same FUNCTION,
    StackProtect "ssp" 26 Flag Never Same FUNCTION,
    StackProtectReq "sspreq" 27 Flag Never Same FUNCTION,
    StackProtectStrong "sspstrong" 28 Flag Never Same FUNCTION,
    StrictFp "strictfp" 54 Flag Never Same FUNCTION,
    SwiftAsync "swiftasync" 75 Flag Never Same PARAM,
    SwiftError "swifterror" 47 Flag Never Same PARAM,
    SwiftSelf "swiftself" 46 Flag Never Same PARAM,
    WillReturn "willreturn" 61 Flag Undefined Both FUNCTION,
    Writable "writable" 89 Flag Undefined Both PARAM,
    WriteOnly "writeonly" 52 Flag Undefined Both PARAM,
    ZExt "zeroext" 34 Flag Never Same PARAM | RESULT,
    ByRef "byref" 69 Type Never Same PARAM,
    ByVal "byval" 3 Type Never Same PARAM,
    ElementType "elementtype" 77 Type Never Same PARAM,
    InAlloca "inalloca" 38 Type Never Same PARAM,
    Preallocated "preallocated" 65 Type Never Same FUNCTION | PARAM,
    StructRet "sret" 29 Type Never Same PARAM,
    Align "align" 1 Int Poison Least PARAM | RESULT,
    AllocKind "allockind" 82 Int Never Same FUNCTION,
    AllocSize "allocsize" 51 Int Never Same FUNCTION,
    Captures "captures" 102 Int Undefined Union PARAM,
    Dereferenceable "dereferenceable" 41 Int Undefined Least PARAM | RESULT,
    DereferenceableOrNull "dereferenceable_or_null" 42 Int Undefined Least PARAM | RESULT,
    Memory "memory" 86 Int Undefined Union FUNCTION,
    NoFpClass "nofpclass" 87 Int Poison Both PARAM | RESULT,
    AlignStack "alignstack" 25 Int Never Same FUNCTION | PARAM | RESULT,
    UwTable "uwtable" 33 Int Never Same FUNCTION,
    VScaleRange "vscale_range" 74 Int Never Same FUNCTION,
    Range "range" 92 Range Poison Both PARAM | RESULT,
    Initializes "initializes" 94 Ranges Undefined Both PARAM,
}
