; RUN: -passes=instcombine
; UNJUDGED @logarithm_of_power: it holds only of real numbers

; Steps without `reassoc` round as written, whatever their user allows.
; CHECK: define double @strict_terms(double %x, double %total) {
; CHECK:   %lifted = fadd double %x, 0x4330000000000000
; CHECK:   %whole = fadd double %lifted, 0xC330000000000000
; CHECK:   %sum = fadd reassoc nsz double %whole, %total
; CHECK:   ret double %sum
; CHECK: }
define double @strict_terms(double %x, double %total) {
  %lifted = fadd double %x, 0x4330000000000000
  %whole = fsub double %lifted, 0x4330000000000000
  %sum = fadd reassoc nsz double %whole, %total
  ret double %sum
}

; CHECK: define double @strict_error_term(double %a, double %b) {
; CHECK:   %sum = fadd double %a, %b
; CHECK:   %kept = fsub reassoc nsz double %sum, %b
; CHECK:   ret double %kept
; CHECK: }
define double @strict_error_term(double %a, double %b) {
  %sum = fadd double %a, %b
  %kept = fsub reassoc nsz double %sum, %b
  ret double %kept
}

; CHECK: define double @strict_logarithm(double %x) {
; CHECK:   %log = call double @llvm.log.f64(double %x)
; CHECK:   %exp = call reassoc double @llvm.exp.f64(double %log)
; CHECK:   ret double %exp
; CHECK: }
define double @strict_logarithm(double %x) {
  %log = call double @llvm.log.f64(double %x)
  %exp = call reassoc double @llvm.exp.f64(double %log)
  ret double %exp
}

; CHECK: define double @strict_powers(double %x, double %y) {
; CHECK:   %a = call double @llvm.exp.f64(double %x)
; CHECK:   %b = call reassoc double @llvm.exp.f64(double %y)
; CHECK:   %product = fmul reassoc double %a, %b
; CHECK:   ret double %product
; CHECK: }
define double @strict_powers(double %x, double %y) {
  %a = call double @llvm.exp.f64(double %x)
  %b = call reassoc double @llvm.exp.f64(double %y)
  %product = fmul reassoc double %a, %b
  ret double %product
}

; `x + y` may overflow where neither product does, and one product does not allow contraction.
; CHECK: define double @common_factor(double %x, double %y, double %z) {
; CHECK:   %1 = fadd reassoc nsz double %x, %y
; CHECK:   %sum = fmul reassoc nsz double %1, %z
; CHECK:   ret double %sum
; CHECK: }
define double @common_factor(double %x, double %y, double %z) {
  %a = fmul reassoc nsz double %x, %z
  %b = fmul fast double %y, %z
  %sum = fadd fast double %a, %b
  ret double %sum
}

; CHECK: define double @collected(double %x, double %y) {
; CHECK:   %1 = fmul reassoc nsz arcp contract afn double %x, 3.000000e+00
; CHECK:   %c = fadd reassoc nsz arcp contract afn double %1, %y
; CHECK:   ret double %c
; CHECK: }
define double @collected(double %x, double %y) {
  %a = fadd fast double %x, %y
  %b = fadd fast double %a, %x
  %c = fadd fast double %b, %x
  ret double %c
}

; The base may be negative.
; CHECK: define double @logarithm_of_power(double %x, double %y) {
; CHECK:   %1 = call reassoc nsz arcp contract afn double @llvm.fabs.f64(double %x)
; CHECK:   %2 = call reassoc nsz arcp contract afn double @llvm.log.f64(double %1)
; CHECK:   %log = fmul reassoc nsz arcp contract afn double %y, %2
; CHECK:   ret double %log
; CHECK: }
define double @logarithm_of_power(double %x, double %y) {
  %power = call fast double @llvm.pow.f64(double %x, double %y)
  %log = call fast double @llvm.log.f64(double %power)
  ret double %log
}

; The new sum takes no licence from the select.
; CHECK: define double @select_of_strict_sum(double %x) {
; CHECK:   %positive = fcmp ogt double %x, 0.000000e+00
; CHECK:   %1 = select fast i1 %positive, double %x, double 0.000000e+00
; CHECK:   %chosen = fadd nnan ninf nsz double %1, 3.000000e+00
; CHECK:   ret double %chosen
; CHECK: }
define double @select_of_strict_sum(double %x) {
  %positive = fcmp ogt double %x, 0.0
  %sum = fadd double %x, 3.0
  %chosen = select fast i1 %positive, double %sum, double 3.0
  ret double %chosen
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
