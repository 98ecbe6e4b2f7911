; RUN: -passes=instcombine
; Shapes on which two folds could undo each other, which a checking build reports.

@g = global i8 0

; CHECK: define i1 @one_lane_of_nan_test(<2 x double> %v) {
; CHECK:   %1 = extractelement <2 x double> %v, i64 1
; CHECK:   %second = fcmp ord double %1, 0.000000e+00
; CHECK:   ret i1 %second
; CHECK: }
define i1 @one_lane_of_nan_test(<2 x double> %v) {
  %tests = fcmp ord <2 x double> %v, %v
  %second = extractelement <2 x i1> %tests, i64 1
  ret i1 %second
}

; CHECK: define double @negated_sum_with_expression(double %x) {
; CHECK:   %sum = fadd double %x, bitcast (i64 ptrtoint (ptr @g to i64) to double)
; CHECK:   %negated = fneg nsz double %sum
; CHECK:   ret double %negated
; CHECK: }
define double @negated_sum_with_expression(double %x) {
  %sum = fadd double %x, bitcast (i64 ptrtoint (ptr @g to i64) to double)
  %negated = fneg nsz double %sum
  ret double %negated
}

; CHECK: @g = global i8 0
