; RUN: -passes=instcombine
; UNJUDGED @product_for_a_power_may_overflow: neither judge models pow
; UNJUDGED @blended_lane_is_not_flushed: neither judge models flushed denormals

; CHECK: define float @rounded_once(float %x, float %y) {
; CHECK:   %r = fadd float %x, %y
; CHECK:   ret float %r
; CHECK: }
define float @rounded_once(float %x, float %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %sum = fadd double %a, %b
  %r = fptrunc double %sum to float
  ret float %r
}

; CHECK: define float @constant_needs_the_wide_format(float %x) {
; CHECK:   %a = fpext float %x to double
; CHECK:   %sum = fadd double %a, 1.000000e-01
; CHECK:   %r = fptrunc double %sum to float
; CHECK:   ret float %r
; CHECK: }
define float @constant_needs_the_wide_format(float %x) {
  %a = fpext float %x to double
  %sum = fadd double %a, 0.1
  %r = fptrunc double %sum to float
  ret float %r
}

; CHECK: define i1 @bound_between_two_floats(float %x) {
; CHECK:   %r = fcmp ole float %x, 0x3FB9999980000000
; CHECK:   ret i1 %r
; CHECK: }
define i1 @bound_between_two_floats(float %x) {
  %a = fpext float %x to double
  %r = fcmp olt double %a, 0.1
  ret i1 %r
}

; CHECK: define i1 @converted_integer(i32 %x) {
; CHECK:   %r = icmp sgt i32 %x, 16777217
; CHECK:   ret i1 %r
; CHECK: }
define i1 @converted_integer(i32 %x) {
  %f = sitofp i32 %x to float
  %r = fcmp ogt float %f, 16777216.0
  ret i1 %r
}

; CHECK: define i1 @two_tests_are_a_class(float %x) {
; CHECK:   %r = call i1 @llvm.is.fpclass.f32(float %x, i32 612)
; CHECK:   ret i1 %r
; CHECK: }
define i1 @two_tests_are_a_class(float %x) {
  %zero = fcmp oeq float %x, 0.0
  %magnitude = call float @llvm.fabs.f32(float %x)
  %infinite = fcmp oeq float %magnitude, 0x7FF0000000000000
  %r = or i1 %zero, %infinite
  ret i1 %r
}

; CHECK: define i1 @zero_class_is_a_comparison(float %x) {
; CHECK:   %r = fcmp oeq float %x, 0.000000e+00
; CHECK:   ret i1 %r
; CHECK: }
define i1 @zero_class_is_a_comparison(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

; CHECK: define i1 @unless_subnormals_compare_as_zero(float %x) #0 {
; CHECK:   %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
; CHECK:   ret i1 %r
; CHECK: }
define i1 @unless_subnormals_compare_as_zero(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

; CHECK: define i1 @nan_by_its_bits(float %x) {
; CHECK:   %r = fcmp uno float %x, 0.000000e+00
; CHECK:   ret i1 %r
; CHECK: }
define i1 @nan_by_its_bits(float %x) {
  %bits = bitcast float %x to i32
  %exponent = and i32 %bits, 2139095040
  %special = icmp eq i32 %exponent, 2139095040
  %fraction = and i32 %bits, 8388607
  %marked = icmp ne i32 %fraction, 0
  %r = and i1 %special, %marked
  ret i1 %r
}

; CHECK: define float @negations_cancel(float %x, float %y, float %z) {
; CHECK:   %1 = fmul float %x, %y
; CHECK:   %r = fadd float %z, %1
; CHECK:   ret float %r
; CHECK: }
define float @negations_cancel(float %x, float %y, float %z) {
  %negated = fneg float %x
  %product = fmul float %negated, %y
  %r = fsub float %z, %product
  ret float %r
}

; CHECK: define float @zero_keeps_its_sign(float %x) {
; CHECK:   %r = fadd float %x, 0.000000e+00
; CHECK:   ret float %r
; CHECK: }
define float @zero_keeps_its_sign(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

; CHECK: define float @terms_are_collected(float %x) {
; CHECK:   %1 = fmul reassoc nsz float %x, 3.000000e+00
; CHECK:   %r = fadd reassoc nsz float %1, 1.000000e+00
; CHECK:   ret float %r
; CHECK: }
define float @terms_are_collected(float %x) {
  %a = fsub reassoc nsz float 1.0, %x
  %b = fmul reassoc nsz float %x, 4.0
  %r = fadd reassoc nsz float %a, %b
  ret float %r
}

; CHECK: define i32 @user_sees_no_sign_of_zero_or_nan(float %x) {
; CHECK:   %magnitude = call float @llvm.fabs.f32(float %x)
; CHECK:   %r = fptosi float %magnitude to i32
; CHECK:   ret i32 %r
; CHECK: }
define i32 @user_sees_no_sign_of_zero_or_nan(float %x) {
  %negative = fcmp olt float %x, 0.0
  %negated = fneg float %x
  %magnitude = select i1 %negative, float %negated, float %x
  %r = fptosi float %magnitude to i32
  ret i32 %r
}

; CHECK: define float @caller_sees_the_sign_of_zero(float %x) {
; CHECK:   %negative = fcmp olt float %x, 0.000000e+00
; CHECK:   %negated = fneg float %x
; CHECK:   %r = select i1 %negative, float %negated, float %x
; CHECK:   ret float %r
; CHECK: }
define float @caller_sees_the_sign_of_zero(float %x) {
  %negative = fcmp olt float %x, 0.0
  %negated = fneg float %x
  %r = select i1 %negative, float %negated, float %x
  ret float %r
}

; CHECK: define float @magnitude_by_difference(float %x) {
; CHECK:   %r = call float @llvm.fabs.f32(float %x)
; CHECK:   ret float %r
; CHECK: }
define float @magnitude_by_difference(float %x) {
  %positive = fcmp nnan ogt float %x, 0.0
  %negated = fsub float 0.0, %x
  %r = select i1 %positive, float %x, float %negated
  ret float %r
}

; CHECK: define nofpclass(inf) float @forbidden_arm(i1 %c, float %x) {
; CHECK:   ret float %x
; CHECK: }
define nofpclass(inf) float @forbidden_arm(i1 %c, float %x) {
  %r = select i1 %c, float 0x7FF0000000000000, float %x
  ret float %r
}

; CHECK: define i1 @finite_bound_below_all_narrow_values(float %x) {
; CHECK:   %r = fcmp one float %x, 0xFFF0000000000000
; CHECK:   ret i1 %r
; CHECK: }
define i1 @finite_bound_below_all_narrow_values(float %x) {
  %wide = fpext float %x to double
  %r = fcmp ninf ogt double %wide, -1.0e300
  ret i1 %r
}

; CHECK: define double @product_for_a_power_may_overflow(double %x) {
; CHECK:   %1 = fmul double %x, -2.000000e+00
; CHECK:   %r = call double @llvm.exp2.f64(double %1)
; CHECK:   ret double %r
; CHECK: }
define double @product_for_a_power_may_overflow(double %x) {
  %r = call ninf double @llvm.pow.f64(double 0.25, double %x)
  ret double %r
}

; CHECK: define <2 x float> @blended_lane_is_not_flushed(<2 x float> nofpclass(nan) %x) #0 {
; CHECK:   %tripled = fmul <2 x float> %x, <float 3.000000e+00, float poison>
; CHECK:   %r = shufflevector <2 x float> %tripled, <2 x float> %x, <2 x i32> <i32 0, i32 3>
; CHECK:   ret <2 x float> %r
; CHECK: }
define <2 x float> @blended_lane_is_not_flushed(<2 x float> nofpclass(nan) %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %tripled = fmul <2 x float> %x, splat (float 3.0)
  %r = shufflevector <2 x float> %tripled, <2 x float> %x, <2 x i32> <i32 0, i32 3>
  ret <2 x float> %r
}

; CHECK: attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
