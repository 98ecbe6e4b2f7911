; RUN: -passes=lcssa

declare i1 @more()

; One exit gets one phi.
; CHECK: define i32 @single(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   %next.lcssa = phi i32 [ %next, %loop ]
; CHECK:   ret i32 %next.lcssa
; CHECK: }
define i32 @single(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; Two exits meet again, beyond the outer loop too.
; CHECK: define i32 @joined(i1 %a, i1 %b) {
; CHECK: entry:
; CHECK:   br label %outer
; CHECK: outer:
; CHECK:   br label %inner
; CHECK: inner:
; CHECK:   %i = phi i32 [ 0, %outer ], [ %next, %latch ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   br i1 %a, label %left, label %latch
; CHECK: latch:
; CHECK:   %again = call i1 @more()
; CHECK:   br i1 %again, label %inner, label %right
; CHECK: right:
; CHECK:   %next.lcssa = phi i32 [ %next, %latch ]
; CHECK:   br i1 %b, label %outer, label %join
; CHECK: left:
; CHECK:   %next.lcssa1 = phi i32 [ %next, %inner ]
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %next.lcssa2 = phi i32 [ %next.lcssa1, %left ], [ %next.lcssa, %right ]
; CHECK:   ret i32 %next.lcssa2
; CHECK: }
define i32 @joined(i1 %a, i1 %b) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %latch ]
  %next = add i32 %i, 1
  br i1 %a, label %left, label %latch
latch:
  %again = call i1 @more()
  br i1 %again, label %inner, label %right
right:
  br i1 %b, label %outer, label %join
left:
  br label %join
join:
  ret i32 %next
}
