; RUN: -passes=instcombine
; Shapes on which two folds could undo each other, which a checking build reports.

; The lane of the constant that is not read becomes poison.
; CHECK: define i1 @one_lane_of_logical_or(<2 x i1> %c, <2 x i1> %x, <2 x i1> %y, <2 x i1> %z) {
; CHECK:   %1 = xor <2 x i1> %c, <i1 true, i1 poison>
; CHECK:   %or = select <2 x i1> %1, <2 x i1> <i1 true, i1 poison>, <2 x i1> %x
; CHECK:   %chosen = select <2 x i1> %y, <2 x i1> %or, <2 x i1> %z
; CHECK:   %first = extractelement <2 x i1> %chosen, i64 0
; CHECK:   ret i1 %first
; CHECK: }
define i1 @one_lane_of_logical_or(<2 x i1> %c, <2 x i1> %x, <2 x i1> %y, <2 x i1> %z) {
  %or = select <2 x i1> %c, <2 x i1> %x, <2 x i1> splat (i1 true)
  %chosen = select <2 x i1> %y, <2 x i1> %or, <2 x i1> %z
  %first = extractelement <2 x i1> %chosen, i64 0
  ret i1 %first
}

; Where `%small` is false, `%c` is true, and could stand in for the constant.
; CHECK: define i1 @constant_arm_has_a_double(i1 noundef %c, i8 %x, i1 %other, ptr %p) {
; CHECK:   %1 = icmp ult i8 %x, 3
; CHECK:   %2 = xor i1 %c, true
; CHECK:   %small = select i1 %2, i1 true, i1 %1
; CHECK:   store i1 %small, ptr %p, align 1
; CHECK:   %3 = xor i1 %small, true
; CHECK:   %r = select i1 %3, i1 true, i1 %other
; CHECK:   ret i1 %r
; CHECK: }
define i1 @constant_arm_has_a_double(i1 noundef %c, i8 %x, i1 %other, ptr %p) {
  %chosen = select i1 %c, i8 %x, i8 0
  %small = icmp ult i8 %chosen, 3
  store i1 %small, ptr %p
  %r = select i1 %small, i1 %other, i1 true
  ret i1 %r
}

; Hoisting the `xor` out of the select would cost a `not`, and the truth table would put it back.
; CHECK: define i1 @xor_in_false_arm(i1 %c, i1 noundef %x, i1 %y) {
; CHECK:   %flipped = xor i1 %x, %y
; CHECK:   %chosen = select i1 %c, i1 %x, i1 %flipped
; CHECK:   ret i1 %chosen
; CHECK: }
define i1 @xor_in_false_arm(i1 %c, i1 noundef %x, i1 %y) {
  %flipped = xor i1 %x, %y
  %chosen = select i1 %c, i1 %x, i1 %flipped
  ret i1 %chosen
}
