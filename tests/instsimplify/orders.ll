; RUN: -passes=instsimplify

; Above a constant that is not negative, a number is so in both orders.
; CHECK: define i1 @signed_bound_implies_unsigned(i8 %x) {
; CHECK:   ret i1 true
; CHECK: }
define i1 @signed_bound_implies_unsigned(i8 %x) {
  %signed = icmp sgt i8 %x, 5
  %unsigned = icmp ugt i8 %x, 5
  %r = icmp ule i1 %signed, %unsigned
  ret i1 %r
}

; CHECK: define i1 @negative_bound_does_not(i8 %x) {
; CHECK:   %signed = icmp sgt i8 %x, -5
; CHECK:   %unsigned = icmp ugt i8 %x, -5
; CHECK:   %r = icmp ule i1 %signed, %unsigned
; CHECK:   ret i1 %r
; CHECK: }
define i1 @negative_bound_does_not(i8 %x) {
  %signed = icmp sgt i8 %x, -5
  %unsigned = icmp ugt i8 %x, -5
  %r = icmp ule i1 %signed, %unsigned
  ret i1 %r
}
