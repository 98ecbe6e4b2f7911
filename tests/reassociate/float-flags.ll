; RUN: -passes=reassociate

; `a + b` may overflow though no step of the source does.
; CHECK: define double @new_step(ptr %p, double %a, double %b) {
; CHECK:   %x = load double, ptr %p, align 8
; CHECK:   %1 = fadd reassoc nsz arcp contract afn double %a, %b
; CHECK:   %2 = fadd reassoc nsz arcp contract afn double %1, %x
; CHECK:   ret double %2
; CHECK: }
define double @new_step(ptr %p, double %a, double %b) {
  %x = load double, ptr %p
  %first = fadd fast double %x, %a
  %second = fadd fast double %first, %b
  ret double %second
}
