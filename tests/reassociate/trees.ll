; RUN: -passes=reassociate

; Constants meet, and like terms cancel or add up.
; CHECK: define i32 @terms(i32 %a, i32 %b) {
; CHECK:   %1 = mul i32 %b, 5
; CHECK:   %2 = add i32 %1, 10
; CHECK:   ret i32 %2
; CHECK: }
define i32 @terms(i32 %a, i32 %b) {
  %1 = add nsw i32 %a, 3
  %2 = add nsw i32 %1, %b
  %3 = sub i32 %2, %a
  %4 = mul i32 %b, 4
  %5 = add i32 %3, %4
  %6 = add i32 %5, 7
  ret i32 %6
}

; What the loop does not change is combined first.
; CHECK: define i32 @invariant(i32 %a, i32 %b) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 1, %entry ], [ %next, %loop ]
; CHECK:   %0 = xor i32 %a, %b
; CHECK:   %1 = xor i32 %0, %i
; CHECK:   %next = add i32 %i, 1
; CHECK:   %done = icmp eq i32 %next, 4
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret i32 %1
; CHECK: }
define i32 @invariant(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %part = xor i32 %i, %a
  %all = xor i32 %part, %b
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %all
}

; Unchanged, flags too: it is in order.
; CHECK: define i32 @ordered(i32 %a, i32 %b) {
; CHECK:   %1 = add nsw i32 %b, %a
; CHECK:   %2 = add nsw i32 %1, 1
; CHECK:   ret i32 %2
; CHECK: }
define i32 @ordered(i32 %a, i32 %b) {
  %1 = add nsw i32 %b, %a
  %2 = add nsw i32 %1, 1
  ret i32 %2
}

; Unchanged: float sums round at each step.
; CHECK: define float @strict(float %a) {
; CHECK:   %1 = fadd float %a, 1.000000e+00
; CHECK:   %2 = fadd float %1, 2.000000e+00
; CHECK:   ret float %2
; CHECK: }
define float @strict(float %a) {
  %1 = fadd float %a, 1.0
  %2 = fadd float %1, 2.0
  ret float %2
}

; These flags allow it.
; CHECK: define float @loose(float %a) {
; CHECK:   %1 = fadd reassoc nsz float %a, 3.000000e+00
; CHECK:   ret float %1
; CHECK: }
define float @loose(float %a) {
  %1 = fadd reassoc nsz float %a, 1.0
  %2 = fadd reassoc nsz float %1, 2.0
  ret float %2
}
