; RUN: -passes=instcombine
; UNJUDGED @factor_would_be_subnormal: regrouping has no exact meaning
; UNJUDGED @both_matrices_negated: neither judge models matrices

; CHECK: define float @arm_is_the_other_arm(float %x) {
; CHECK:   ret float 6.000000e+00
; CHECK: }
define float @arm_is_the_other_arm(float %x) {
  %c = fcmp oeq float %x, 2.0
  %m = fmul float %x, 3.0
  %r = select i1 %c, float %m, float 6.0
  ret float %r
}

; CHECK: define float @factor_is_one(float %x, float %y, float %z) {
; CHECK:   %c = fcmp une float %x, 1.000000e+00
; CHECK:   %r = select i1 %c, float %y, float %z
; CHECK:   ret float %r
; CHECK: }
define float @factor_is_one(float %x, float %y, float %z) {
  %c = fcmp une float %x, 1.0
  %m = fmul float %z, %x
  %r = select i1 %c, float %y, float %m
  ret float %r
}

; CHECK: define float @either_zero(float %x, float %y) {
; CHECK:   %c = fcmp oeq float %x, 0.000000e+00
; CHECK:   %d = fdiv float 1.000000e+00, %x
; CHECK:   %r = select i1 %c, float %d, float %y
; CHECK:   ret float %r
; CHECK: }
define float @either_zero(float %x, float %y) {
  %c = fcmp oeq float %x, 0.0
  %d = fdiv float 1.0, %x
  %r = select i1 %c, float %d, float %y
  ret float %r
}

; CHECK: define float @equal_or_nan(float %x) {
; CHECK:   %c = fcmp ueq float %x, 2.000000e+00
; CHECK:   %m = fmul float %x, 3.000000e+00
; CHECK:   %r = select i1 %c, float %m, float 6.000000e+00
; CHECK:   ret float %r
; CHECK: }
define float @equal_or_nan(float %x) {
  %c = fcmp ueq float %x, 2.0
  %m = fmul float %x, 3.0
  %r = select i1 %c, float %m, float 6.0
  ret float %r
}

; CHECK: define float @unordered_choice(float %x, float %y) {
; CHECK:   %1 = fcmp ole float %x, %y
; CHECK:   %r = select i1 %1, float %y, float %x
; CHECK:   ret float %r
; CHECK: }
define float @unordered_choice(float %x, float %y) {
  %c = fcmp ugt float %x, %y
  %r = select i1 %c, float %x, float %y
  ret float %r
}

; CHECK: define float @two_roots(i1 %c, float %x, float %y) {
; CHECK:   %1 = select i1 %c, float %x, float %y
; CHECK:   %r = call float @llvm.sqrt.f32(float %1)
; CHECK:   ret float %r
; CHECK: }
define float @two_roots(i1 %c, float %x, float %y) {
  %a = call float @llvm.sqrt.f32(float %x)
  %b = call nnan float @llvm.sqrt.f32(float %y)
  %r = select i1 %c, float %a, float %b
  ret float %r
}

; CHECK: define i32 @cleared_sign(float %x) {
; CHECK:   %1 = call float @llvm.fabs.f32(float %x)
; CHECK:   %r = bitcast float %1 to i32
; CHECK:   ret i32 %r
; CHECK: }
define i32 @cleared_sign(float %x) {
  %bits = bitcast float %x to i32
  %r = and i32 %bits, 2147483647
  ret i32 %r
}

; CHECK: define i32 @flipped_sign_without_floats(float %x) #0 {
; CHECK:   %bits = bitcast float %x to i32
; CHECK:   %r = xor i32 %bits, -2147483648
; CHECK:   ret i32 %r
; CHECK: }
define i32 @flipped_sign_without_floats(float %x) noimplicitfloat {
  %bits = bitcast float %x to i32
  %r = xor i32 %bits, -2147483648
  ret i32 %r
}

; CHECK: define i64 @sign_of_one_lane(<2 x float> %x) {
; CHECK:   %bits = bitcast <2 x float> %x to i64
; CHECK:   %r = or i64 %bits, -9223372036854775808
; CHECK:   ret i64 %r
; CHECK: }
define i64 @sign_of_one_lane(<2 x float> %x) {
  %bits = bitcast <2 x float> %x to i64
  %r = or i64 %bits, -9223372036854775808
  ret i64 %r
}

; CHECK: define <1 x float> @both_matrices_negated(<2 x float> %a, <2 x float> %b) {
; CHECK:   %r = call <1 x float> @llvm.matrix.multiply.v1f32.v2f32.v2f32(<2 x float> %a, <2 x float> %b, i32 1, i32 2, i32 1)
; CHECK:   ret <1 x float> %r
; CHECK: }
define <1 x float> @both_matrices_negated(<2 x float> %a, <2 x float> %b) {
  %x = fneg <2 x float> %a
  %y = fneg <2 x float> %b
  %r = call <1 x float> @llvm.matrix.multiply.v1f32.v2f32.v2f32(<2 x float> %x, <2 x float> %y, i32 1, i32 2, i32 1)
  ret <1 x float> %r
}

; CHECK: define i1 @infinity_by_its_bits(float %x) {
; CHECK:   %1 = call float @llvm.fabs.f32(float %x)
; CHECK:   %r = fcmp oeq float %1, 0x7FF0000000000000
; CHECK:   ret i1 %r
; CHECK: }
define i1 @infinity_by_its_bits(float %x) {
  %bits = bitcast float %x to i32
  %exponent = and i32 %bits, 2139095040
  %is_special = icmp eq i32 %exponent, 2139095040
  %fraction = and i32 %bits, 8388607
  %is_plain = icmp eq i32 %fraction, 0
  %r = and i1 %is_special, %is_plain
  ret i1 %r
}

; CHECK: define half @factor_would_be_subnormal(half %x) {
; CHECK:   %r = fdiv reassoc half %x, 0xH7A00
; CHECK:   ret half %r
; CHECK: }
define half @factor_would_be_subnormal(half %x) {
  %d = fdiv reassoc half %x, 3.0
  %r = fmul reassoc half %d, 0xH0400
  ret half %r
}

; CHECK: define half @select_of_sum_or_addend(half %x) {
; CHECK:   %1 = call nnan nsz half @llvm.maxnum.f16(half %x, half 0xH0000)
; CHECK:   %r = fadd nnan nsz half %1, 0xH4600
; CHECK:   ret half %r
; CHECK: }
define half @select_of_sum_or_addend(half %x) {
  %c = fcmp nnan ogt half %x, 0.0
  %a = fadd half %x, 6.0
  %r = select nnan nsz i1 %c, half %a, half 6.0
  ret half %r
}

; CHECK: define half @select_of_addend_or_sum(half %x) {
; CHECK:   %1 = call nnan nsz half @llvm.minnum.f16(half %x, half 0xH0000)
; CHECK:   %r = fadd nnan nsz half %1, 0xH4600
; CHECK:   ret half %r
; CHECK: }
define half @select_of_addend_or_sum(half %x) {
  %c = fcmp nnan ogt half %x, 0.0
  %a = fadd half %x, 6.0
  %r = select nnan nsz i1 %c, half 6.0, half %a
  ret half %r
}

; CHECK: attributes #0 = { noimplicitfloat }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
