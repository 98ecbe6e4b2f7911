; Every kind of global, type, constant and attribute.
source_filename = "globals \22quoted\22.c"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl marker"
module asm "marker: ret"

%pair = type { i32, %inner }
%inner = type <{ i8, [3 x double] }>
%"a name" = type { ptr addrspace(3), <4 x half> }
%hidden = type opaque
%0 = type { i128 }

$group = comdat largest
$inline = comdat any

@pair = dso_local global %pair { i32 -1, %inner <{ i8 7, [3 x double] [double 1.5, double 1.0e-6, double 0x7FF4000000000001] }> }, align 16
@0 = private unnamed_addr constant [6 x i8] c"a\00\\\22\FF\00", section ".rodata.str", partition "part"
@named = external thread_local(initialexec) addrspace(2) externally_initialized global %"a name"
@opaque = extern_weak hidden global %hidden
@wide = weak_odr global %0 { i128 -170141183460469231731687303715884105728 }, comdat($group), !note !0
@common = common global [1000 x i16] zeroinitializer, code_model "large", no_sanitize_address #2
@floats = constant { half, bfloat, float, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR4000, float 0x7FF0000020000000, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@vectors = global { <4 x i32>, <2 x ptr>, <2 x i1>, <2 x float> } { <4 x i32> splat (i32 9), <2 x ptr> <ptr @pair, ptr @pair>, <2 x i1> <i1 true, i1 poison>, <2 x float> <float 0.5, float undef> }
@offset = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @pair to i64), i64 ptrtoint (ptr @0 to i64)) to i32)
@addresses = global [5 x ptr] [ptr getelementptr inbounds inrange(-4, 8) (%pair, ptr @pair, i64 0, i32 1), ptr addrspacecast (ptr addrspace(2) @named to ptr), ptr no_cfi @inline, ptr dso_local_equivalent @inline, ptr ptrauth (ptr @inline, i32 2, i64 1234)]
@llvm.used = appending global [1 x ptr] [ptr @offset], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @inline, ptr null }]

@alias = protected local_unnamed_addr alias i32, ptr @pair
@chosen = ifunc void (), ptr @resolver

define internal ptr @resolver() prefix i32 1 prologue i8 -112 {
  ret ptr @inline
}

define linkonce_odr void @inline() unnamed_addr #0 section "code" comdat align 32 gc "statepoint-example" !note !1 {
  ret void
}

declare !note !0 dllimport x86_vectorcallcc noundef range(i80 -5, 100) i80 @attributed(ptr noalias byval(%pair) align 8, ptr captures(address, ret: address, provenance) dereferenceable(4) initializes((0, 4), (8, 12)), float nofpclass(nan ninf), i8 signext "key"="value") #1

declare cc99 target("spirv.Image", float, 1, 2) @exotic(<vscale x 2 x i64>, ...)

attributes #0 = { alignstack=16 noinline optnone uwtable(sync) vscale_range(2,4) "frame-pointer"="all" "plain" }
attributes #1 = { allockind("alloc,zeroed") allocsize(3) memory(read, argmem: readwrite, errnomem: none) }
attributes #2 = { "bss-section"="zeros" }

!named\20list = !{!0, !1, !3}

!0 = !{!"text\0A", null, i64 5, ptr @pair, !{}}
!1 = distinct !{!1, !2}
!2 = !{!3}
!3 = !{!2}
