; RUN: -passes=licm,instcombine

declare i1 @use(float)

; CHECK: define void @allowed(float %start, float %divisor) {
; CHECK: entry:
; CHECK:   %0 = fdiv arcp float 1.000000e+00, %divisor
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %x = phi float [ %start, %entry ], [ %quotient, %loop ]
; CHECK:   %quotient = fmul reassoc arcp float %x, %0
; CHECK:   %more = call i1 @use(float %quotient)
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @allowed(float %start, float %divisor) {
entry:
  br label %loop
loop:
  %x = phi float [ %start, %entry ], [ %quotient, %loop ]
  %quotient = fdiv reassoc arcp float %x, %divisor
  %more = call i1 @use(float %quotient)
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @exact(float %start, float %divisor) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %x = phi float [ %start, %entry ], [ %quotient, %loop ]
; CHECK:   %quotient = fdiv reassoc float %x, %divisor
; CHECK:   %more = call i1 @use(float %quotient)
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @exact(float %start, float %divisor) {
entry:
  br label %loop
loop:
  %x = phi float [ %start, %entry ], [ %quotient, %loop ]
  %quotient = fdiv reassoc float %x, %divisor
  %more = call i1 @use(float %quotient)
  br i1 %more, label %loop, label %done
done:
  ret void
}
