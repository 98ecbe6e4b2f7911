; RUN: -passes=instcombine
declare double @exp10(double)

; The first test shields the second from the poison of its flag, so the flag must go with the select.
; CHECK: define i1 @equality_moves_ahead(i8 %x, i8 %y) {
; CHECK:   %is_five = icmp eq i8 %x, 5
; CHECK:   %1 = icmp slt i8 %y, 5
; CHECK:   %r = and i1 %is_five, %1
; CHECK:   ret i1 %r
; CHECK: }
define i1 @equality_moves_ahead(i8 %x, i8 %y) {
  %above = icmp sgt i8 %x, %y
  %is_five = icmp samesign eq i8 %x, 5
  %r = select i1 %above, i1 %is_five, i1 false
  ret i1 %r
}

; The target's library may have no exp10f.
; CHECK: define float @no_narrower_function(float %x) {
; CHECK:   %wide = fpext float %x to double
; CHECK:   %power = call afn double @exp10(double %wide)
; CHECK:   %r = fptrunc double %power to float
; CHECK:   ret float %r
; CHECK: }
define float @no_narrower_function(float %x) {
  %wide = fpext float %x to double
  %power = call afn double @exp10(double %wide)
  %r = fptrunc double %power to float
  ret float %r
}
