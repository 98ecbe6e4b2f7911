; RUN: -passes=instcombine

; The select gives %y for a signalling NaN in %x, where maxnum may give a NaN.
; CHECK: define half @signalling_nan_is_passed_over(half %x, half nofpclass(snan) %y) {
; CHECK:   %c = fcmp ogt half %x, %y
; CHECK:   %r = select nnan nsz i1 %c, half %x, half %y
; CHECK:   ret half %r
; CHECK: }
define half @signalling_nan_is_passed_over(half %x, half nofpclass(snan) %y) {
  %c = fcmp ogt half %x, %y
  %r = select nnan nsz i1 %c, half %x, half %y
  ret half %r
}

; CHECK: define half @quiet_nan_is_passed_over(half nofpclass(snan) %x, half %y) {
; CHECK:   %r = call nsz half @llvm.maxnum.f16(half %x, half %y)
; CHECK:   ret half %r
; CHECK: }
define half @quiet_nan_is_passed_over(half nofpclass(snan) %x, half %y) {
  %c = fcmp ogt half %x, %y
  %r = select nnan nsz i1 %c, half %x, half %y
  ret half %r
}

; CHECK: define half @unordered_test_passes_over_the_other_arm(half nofpclass(snan) %x, half %y) {
; CHECK:   %1 = fcmp oge half %x, %y
; CHECK:   %r = select nnan nsz i1 %1, half %y, half %x
; CHECK:   ret half %r
; CHECK: }
define half @unordered_test_passes_over_the_other_arm(half nofpclass(snan) %x, half %y) {
  %c = fcmp ult half %x, %y
  %r = select nnan nsz i1 %c, half %x, half %y
  ret half %r
}


; The test must agree with what is stored.
; CHECK: define i1 @maxnum_may_be_nan(half %x, ptr %out) {
; CHECK:   %max = call half @llvm.maxnum.f16(half %x, half 0xH3C00)
; CHECK:   store half %max, ptr %out, align 2
; CHECK:   %r = fcmp ord half %max, 0xH0000
; CHECK:   ret i1 %r
; CHECK: }
define i1 @maxnum_may_be_nan(half %x, ptr %out) {
  %max = call half @llvm.maxnum.f16(half %x, half 1.0)
  store half %max, ptr %out
  %r = fcmp ord half %max, 0.0
  ret i1 %r
}

; CHECK: define i1 @maxnum_passes_over_quiet_nan(half nofpclass(snan) %x, ptr %out) {
; CHECK:   %max = call half @llvm.maxnum.f16(half %x, half 0xH3C00)
; CHECK:   store half %max, ptr %out, align 2
; CHECK:   ret i1 true
; CHECK: }
define i1 @maxnum_passes_over_quiet_nan(half nofpclass(snan) %x, ptr %out) {
  %max = call half @llvm.maxnum.f16(half %x, half 1.0)
  store half %max, ptr %out
  %r = fcmp ord half %max, 0.0
  ret i1 %r
}

; CHECK: define i1 @only_user_chooses_the_number(half %x, ptr %out) {
; CHECK:   ret i1 true
; CHECK: }
define i1 @only_user_chooses_the_number(half %x, ptr %out) {
  %max = call half @llvm.maxnum.f16(half %x, half 1.0)
  %r = fcmp ord half %max, 0.0
  ret i1 %r
}

; A user in a loop could see the number on one trip and the NaN on the next.
; CHECK: define i1 @no_choice_for_one_arm(half %x, half %y, i1 %c) {
; CHECK:   %max = call half @llvm.maxnum.f16(half %x, half 0xH3C00)
; CHECK:   %bound = select i1 %c, half 0xH0000, half %y
; CHECK:   %r = fcmp ogt half %max, %bound
; CHECK:   ret i1 %r
; CHECK: }
define i1 @no_choice_for_one_arm(half %x, half %y, i1 %c) {
  %max = call half @llvm.maxnum.f16(half %x, half 1.0)
  %bound = select i1 %c, half 0.0, half %y
  %r = fcmp ogt half %max, %bound
  ret i1 %r
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
