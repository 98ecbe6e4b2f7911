; RUN: -passes=instsimplify
; Each test is poison by its flags, and gets the answer that a finite value gives.

; CHECK: define i1 @equal(double %x) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @equal(double %x) {
  %r = fcmp ninf oeq double %x, 0x7FF0000000000000
  ret i1 %r
}

; CHECK: define i1 @less(double %x) {
; CHECK:   ret i1 true
; CHECK: }
define i1 @less(double %x) {
  %r = fcmp fast olt double %x, 0x7FF0000000000000
  ret i1 %r
}

; CHECK: define i1 @at_most(double %x) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @at_most(double %x) {
  %r = fcmp fast ole double %x, 0xFFF0000000000000
  ret i1 %r
}

; CHECK: define i1 @equal_nan(double %x) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @equal_nan(double %x) {
  %r = fcmp nnan oeq double %x, 0x7FF8000000000000
  ret i1 %r
}

; CHECK: define i1 @other_than_nan(double %x) {
; CHECK:   ret i1 true
; CHECK: }
define i1 @other_than_nan(double %x) {
  %r = fcmp nnan une double %x, 0x7FF8000000000000
  ret i1 %r
}
