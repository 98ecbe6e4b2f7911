; RUN: -passes=reassociate

; Constants meet, and like terms cancel or add up.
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
define i32 @ordered(i32 %a, i32 %b) {
  %1 = add nsw i32 %b, %a
  %2 = add nsw i32 %1, 1
  ret i32 %2
}

; Unchanged: float sums round at each step.
define float @strict(float %a) {
  %1 = fadd float %a, 1.0
  %2 = fadd float %1, 2.0
  ret float %2
}

; These flags allow it.
define float @loose(float %a) {
  %1 = fadd reassoc nsz float %a, 1.0
  %2 = fadd reassoc nsz float %1, 2.0
  ret float %2
}
