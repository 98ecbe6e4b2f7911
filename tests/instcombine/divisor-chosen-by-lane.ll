; RUN: -passes=instcombine
; The zero is never divided by if its lane of the condition is false.

; CHECK: define <2 x i8> @zero_in_one_lane(<2 x i1> %c, <2 x i8> %x) {
; CHECK:   %divisor = select <2 x i1> %c, <2 x i8> <i8 3, i8 0>, <2 x i8> %x
; CHECK:   %r = udiv <2 x i8> %x, %divisor
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @zero_in_one_lane(<2 x i1> %c, <2 x i8> %x) {
  %divisor = select <2 x i1> %c, <2 x i8> <i8 3, i8 0>, <2 x i8> %x
  %r = udiv <2 x i8> %x, %divisor
  ret <2 x i8> %r
}
