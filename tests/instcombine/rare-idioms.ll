; RUN: -passes=instcombine
; Idioms that take several folds in a row.

; CHECK: define float @magnitude_by_difference(float %x) {
; CHECK:   %r = call nnan float @llvm.fabs.f32(float %x)
; CHECK:   ret float %r
; CHECK: }
define float @magnitude_by_difference(float %x) {
  %c = fcmp nnan ogt float %x, 0.0
  %d = fsub float 0.0, %x
  %r = select nnan i1 %c, float %x, float %d
  ret float %r
}

; CHECK: define float @negated_difference_from_zero(float %x) {
; CHECK:   ret float %x
; CHECK: }
define float @negated_difference_from_zero(float %x) {
  %d = fsub nnan float -0.0, %x
  %r = fneg nnan float %d
  ret float %r
}

; CHECK: define i8 @saturating_truncation(i16 %x) {
; CHECK:   %1 = call i16 @llvm.smax.i16(i16 %x, i16 -128)
; CHECK:   %2 = call i16 @llvm.smin.i16(i16 %1, i16 127)
; CHECK:   %r = trunc nsw i16 %2 to i8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @saturating_truncation(i16 %x) {
  %moved = add i16 %x, 128
  %fits = icmp ult i16 %moved, 256
  %low = trunc i16 %x to i8
  %sign = ashr i16 %x, 15
  %narrow = trunc i16 %sign to i8
  %limit = xor i8 %narrow, 127
  %r = select i1 %fits, i8 %low, i8 %limit
  ret i8 %r
}

; CHECK: define i32 @amount_is_not_negative(i32 %x, i8 %n) {
; CHECK:   %1 = zext nneg i8 %n to i32
; CHECK:   %r = shl i32 %x, %1
; CHECK:   ret i32 %r
; CHECK: }
define i32 @amount_is_not_negative(i32 %x, i8 %n) {
  %e = zext i8 %n to i32
  %r = shl i32 %x, %e
  ret i32 %r
}

; CHECK: define i1 @doubling_compared_with_itself(i8 %x) {
; CHECK:   %r = icmp sgt i8 %x, 0
; CHECK:   ret i1 %r
; CHECK: }
define i1 @doubling_compared_with_itself(i8 %x) {
  %d = shl i8 %x, 1
  %r = icmp ugt i8 %d, %x
  ret i1 %r
}

; CHECK: define i8 @quotient_rounded_down(i8 %x) {
; CHECK:   %r = ashr i8 %x, 2
; CHECK:   ret i8 %r
; CHECK: }
define i8 @quotient_rounded_down(i8 %x) {
  %q = sdiv i8 %x, 4
  %m = srem i8 %x, 4
  %c = icmp slt i8 %m, 0
  %e = sext i1 %c to i8
  %r = add i8 %q, %e
  ret i8 %r
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
