; RUN: -passes=instsimplify
; UNJUDGED @integers @loads: they fold undefined behaviour, so no run counts
; UNJUDGED @intrinsics @math_calls: neither judge models fixed point or the math library
; UNJUDGED @addresses: neither judge models weak references
; UNJUDGED @flushed_input @rounding_modes: neither judge models other float environments

target datalayout = "e-p:64:64-i64:64-ni:3"

@pair = constant { i16, i32 } { i16 258, i32 -2 }
@words = constant [3 x i32] [i32 1, i32 2, i32 3]
@text = constant [4 x i8] c"hone"
@mutable = global i32 7
@replaceable = weak constant i32 7
@absent = extern_weak global i32
@cell = global i64 0, align 8
@merged = unnamed_addr constant i64 0
@second = alias i32, getelementptr (i32, ptr @words, i64 1)

declare void @use(...)
declare double @log(double)
declare float @powf(float, float)

; CHECK: define void @integers() {
; CHECK:   call void (...) @use(i8 -128, i8 poison, i8 poison, i200 3802951800684688204490109616128, <3 x i8> <i8 -4, i8 poison, i8 0>, <vscale x 2 x i8> splat (i8 -3))
; CHECK:   ret void
; CHECK: }
define void @integers() {
  %wraps = add nsw i8 127, 1
  %by_zero = udiv i8 1, 0
  %oversized = shl i8 1, 8
  %wide = mul i200 1267650600228229401496703205376, 3
  %lanes = ashr <3 x i8> <i8 -8, i8 poison, i8 undef>, <i8 1, i8 1, i8 1>
  %scalable = sub <vscale x 2 x i8> zeroinitializer, splat (i8 3)
  call void (...) @use(i8 %wraps, i8 %by_zero, i8 %oversized, i200 %wide, <3 x i8> %lanes, <vscale x 2 x i8> %scalable)
  ret void
}

; CHECK: define void @intrinsics() {
; CHECK:   call void (...) @use(i7 1, i8 -128, { i8, i1 } { i8 16, i1 true }, <2 x i8> <i8 poison, i8 3>, i8 7, i8 -2)
; CHECK:   ret void
; CHECK: }
define void @intrinsics() {
  %rotated = call i7 @llvm.fshl.i7(i7 -64, i7 -64, i7 8)
  %clamped = call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)
  %checked = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 16, i8 17)
  %zeros = call <2 x i8> @llvm.cttz.v2i8(<2 x i8> <i8 0, i8 8>, i1 true)
  %sum = call i8 @llvm.vector.reduce.add.v3i8(<3 x i8> <i8 1, i8 2, i8 4>)
  %fixed = call i8 @llvm.smul.fix.i8(i8 -3, i8 1, i32 1)
  call void (...) @use(i7 %rotated, i8 %clamped, { i8, i1 } %checked, <2 x i8> %zeros, i8 %sum, i8 %fixed)
  ret void
}

; CHECK: define void @casts() {
; CHECK:   call void (...) @use(i16 513, <4 x i8> <i8 1, i8 2, i8 poison, i8 poison>, i8 poison, float 0x4170000000000000)
; CHECK:   ret void
; CHECK: }
define void @casts() {
  %joined = bitcast <2 x i8> <i8 1, i8 2> to i16
  %split = bitcast <2 x i16> <i16 513, i16 poison> to <4 x i8>
  %too_large = fptosi float 300.0 to i8
  %rounded = uitofp i32 16777217 to float
  call void (...) @use(i16 %joined, <4 x i8> %split, i8 %too_large, float %rounded)
  ret void
}

; CHECK: define void @loads() {
; CHECK:   %changes = load i32, ptr @mutable, align 4
; CHECK:   %may_be_replaced = load i32, ptr @replaceable, align 4
; CHECK:   %volatile = load volatile i32, ptr @words, align 4
; CHECK:   %opaque_pointer = load ptr addrspace(3), ptr @words, align 8
; CHECK:   call void (...) @use(i8 1, i64 8589934593, <2 x i16> <i16 28520, i16 25966>, i32 2, i32 poison)
; CHECK:   call void (...) @use(i32 %changes, i32 %may_be_replaced, i32 %volatile, ptr addrspace(3) %opaque_pointer)
; CHECK:   ret void
; CHECK: }
define void @loads() {
  %byte = load i8, ptr getelementptr (i8, ptr @pair, i64 1)
  %across = load i64, ptr @words
  %as_lanes = load <2 x i16>, ptr @text
  %by_alias = load i32, ptr @second
  %past_end = load i32, ptr getelementptr (i8, ptr @words, i64 12)
  %changes = load i32, ptr @mutable
  %may_be_replaced = load i32, ptr @replaceable
  %volatile = load volatile i32, ptr @words
  %opaque_pointer = load ptr addrspace(3), ptr @words
  call void (...) @use(i8 %byte, i64 %across, <2 x i16> %as_lanes, i32 %by_alias, i32 %past_end)
  call void (...) @use(i32 %changes, i32 %may_be_replaced, i32 %volatile, ptr addrspace(3) %opaque_pointer)
  ret void
}

; CHECK: define void @addresses() {
; CHECK:   %may_be_null = icmp eq ptr @absent, null
; CHECK:   %may_follow = icmp eq ptr getelementptr (i8, ptr @cell, i64 8), @mutable
; CHECK:   %may_merge = icmp eq ptr @merged, @words
; CHECK:   %from_null = icmp eq ptr getelementptr (i32, ptr null, i64 ptrtoint (ptr @cell to i64)), @cell
; CHECK:   call void (...) @use(i1 false, i1 %may_be_null, i1 false, i1 %may_follow, i1 %may_merge, i1 %from_null)
; CHECK:   call void (...) @use(i64 0, i64 8)
; CHECK:   ret void
; CHECK: }
define void @addresses() {
  %not_null = icmp eq ptr @cell, null
  %may_be_null = icmp eq ptr @absent, null
  %distinct = icmp eq ptr @cell, @mutable
  %may_follow = icmp eq ptr getelementptr (i8, ptr @cell, i64 8), @mutable
  %may_merge = icmp eq ptr @merged, @words
  %from_null = icmp eq ptr getelementptr (i32, ptr null, i64 ptrtoint (ptr @cell to i64)), @cell
  %aligned = and i64 ptrtoint (ptr @cell to i64), 7
  %distance = sub i64 ptrtoint (ptr getelementptr (i32, ptr @words, i64 2) to i64), ptrtoint (ptr @words to i64)
  call void (...) @use(i1 %not_null, i1 %may_be_null, i1 %distinct, i1 %may_follow, i1 %may_merge, i1 %from_null)
  call void (...) @use(i64 %aligned, i64 %distance)
  ret void
}

; CHECK: define void @math_calls() {
; CHECK:   %exact = call float @powf(float 2.000000e+00, float 1.000000e+01)
; CHECK:   %sets_errno = call double @log(double -1.000000e+00)
; CHECK:   %not_builtin = call double @log(double 1.000000e+00) #7
; CHECK:   call void (...) @use(float 1.024000e+03, double %sets_errno, double %not_builtin)
; CHECK:   ret void
; CHECK: }
define void @math_calls() {
  %exact = call float @powf(float 2.0, float 10.0)
  %sets_errno = call double @log(double -1.0)
  %not_builtin = call double @log(double 1.0) nobuiltin
  call void (...) @use(float %exact, double %sets_errno, double %not_builtin)
  ret void
}

; CHECK: define float @flushed_input() #0 {
; CHECK:   ret float -0.000000e+00
; CHECK: }
define float @flushed_input() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fmul float 0xB6A0000000000000, 4.0
  ret float %r
}

; CHECK: define float @flushed_at_run_time() #1 {
; CHECK:   %r = fmul float 0xB6A0000000000000, 4.000000e+00
; CHECK:   ret float %r
; CHECK: }
define float @flushed_at_run_time() "denormal-fp-math"="dynamic,dynamic" {
  %r = fmul float 0xB6A0000000000000, 4.0
  ret float %r
}

; CHECK: define void @rounding_modes() #2 {
; CHECK:   %up = call float @llvm.experimental.constrained.fdiv.f32(float 1.000000e+00, float 3.000000e+00, metadata !"round.downward", metadata !"fpexcept.ignore") #2
; CHECK:   %unknown = call float @llvm.experimental.constrained.fdiv.f32(float 1.000000e+00, float 3.000000e+00, metadata !"round.dynamic", metadata !"fpexcept.ignore") #2
; CHECK:   %zero_sign = call float @llvm.experimental.constrained.fsub.f32(float 1.000000e+00, float 1.000000e+00, metadata !"round.dynamic", metadata !"fpexcept.ignore") #2
; CHECK:   call void (...) @use(float 0x3FD5555540000000, float %unknown, float %zero_sign) #2
; CHECK:   ret void
; CHECK: }
define void @rounding_modes() strictfp {
  %up = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  %unknown = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  %zero_sign = call float @llvm.experimental.constrained.fsub.f32(float 1.0, float 1.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void (...) @use(float %up, float %unknown, float %zero_sign) strictfp
  ret void
}

; The lanes that are off may lie outside the object.
; CHECK: define <4 x i32> @masked_load_past_the_end() {
; CHECK:   ret <4 x i32> <i32 1, i32 2, i32 0, i32 0>
; CHECK: }
define <4 x i32> @masked_load_past_the_end() {
  %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 @words, <4 x i1> <i1 1, i1 1, i1 0, i1 0>, <4 x i32> zeroinitializer)
  ret <4 x i32> %r
}

; CHECK: define <2 x i32> @masked_load_before_the_start() {
; CHECK:   ret <2 x i32> <i32 0, i32 1>
; CHECK: }
define <2 x i32> @masked_load_before_the_start() {
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 getelementptr (i8, ptr @words, i64 -4), <2 x i1> <i1 0, i1 1>, <2 x i32> zeroinitializer)
  ret <2 x i32> %r
}

; This is 5 less 10^-300, whose halves no wider format holds together.
; CHECK: define void @double_double_with_distant_halves(ptr %out) {
; CHECK:   %int = fptosi ppc_fp128 0xM401400000000000081A56E1FC2F8F359 to i32
; CHECK:   store volatile i32 %int, ptr %out, align 4
; CHECK:   %clamped = call i32 @llvm.fptosi.sat.i32.ppcf128(ppc_fp128 0xM401400000000000081A56E1FC2F8F359)
; CHECK:   store volatile i32 %clamped, ptr %out, align 4
; CHECK:   %floor = call ppc_fp128 @llvm.floor.ppcf128(ppc_fp128 0xM401400000000000081A56E1FC2F8F359)
; CHECK:   store volatile ppc_fp128 %floor, ptr %out, align 16
; CHECK:   ret void
; CHECK: }
define void @double_double_with_distant_halves(ptr %out) {
  %int = fptosi ppc_fp128 0xM401400000000000081A56E1FC2F8F359 to i32
  store volatile i32 %int, ptr %out
  %clamped = call i32 @llvm.fptosi.sat.i32.ppcf128(ppc_fp128 0xM401400000000000081A56E1FC2F8F359)
  store volatile i32 %clamped, ptr %out
  %floor = call ppc_fp128 @llvm.floor.ppcf128(ppc_fp128 0xM401400000000000081A56E1FC2F8F359)
  store volatile ppc_fp128 %floor, ptr %out
  ret void
}

; CHECK: @pair = constant { i16, i32 } { i16 258, i32 -2 }
; CHECK: @words = constant [3 x i32] [i32 1, i32 2, i32 3]
; CHECK: @text = constant [4 x i8] c"hone"
; CHECK: @mutable = global i32 7
; CHECK: @replaceable = weak constant i32 7
; CHECK: @absent = extern_weak global i32
; CHECK: @cell = global i64 0, align 8
; CHECK: @merged = unnamed_addr constant i64 0
; CHECK: @second = alias i32, getelementptr (i32, ptr @words, i64 1)
; CHECK: attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
; CHECK: attributes #1 = { "denormal-fp-math"="dynamic,dynamic" }
; CHECK: attributes #2 = { strictfp }
; CHECK: attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #4 = { nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #6 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #7 = { nobuiltin }
