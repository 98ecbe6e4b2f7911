; RUN: -passes=simple-loop-unswitch<nontrivial>

declare void @use(i32)

; A loop for each outcome, chosen by a frozen condition.
; CHECK: define i32 @copied(i32 %n, i1 %c) {
; CHECK: entry:
; CHECK:   %0 = freeze i1 %c
; CHECK:   br i1 %0, label %loop.preheader, label %loop.copy.preheader
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %next, %loop ], [ 0, %loop.preheader ]
; CHECK:   call void @use(i32 %i)
; CHECK:   call void @use(i32 -1)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit.exit
; CHECK: loop.copy.preheader:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %i.copy = phi i32 [ %next.copy, %loop.copy ], [ 0, %loop.copy.preheader ]
; CHECK:   call void @use(i32 %i.copy)
; CHECK:   %next.copy = add nsw i32 %i.copy, 1
; CHECK:   %again.copy = icmp slt i32 %next.copy, %n
; CHECK:   br i1 %again.copy, label %loop.copy, label %exit.exit1
; CHECK: exit.exit:
; CHECK:   %next.lcssa = phi i32 [ %next, %loop ]
; CHECK:   br label %exit
; CHECK: exit.exit1:
; CHECK:   %next.copy.lcssa = phi i32 [ %next.copy, %loop.copy ]
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   %next.lcssa1 = phi i32 [ %next.lcssa, %exit.exit ], [ %next.copy.lcssa, %exit.exit1 ]
; CHECK:   ret i32 %next.lcssa1
; CHECK: }
define i32 @copied(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @use(i32 %i)
  br i1 %c, label %extra, label %latch
extra:
  call void @use(i32 -1)
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; A convergent call is not copied.
; CHECK: define void @convergent(i32 %n, i1 %c) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   call void @use(i32 %i)
; CHECK:   br i1 %c, label %extra, label %latch
; CHECK: extra:
; CHECK:   call void @use(i32 -1) #0
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @convergent(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @use(i32 %i)
  br i1 %c, label %extra, label %latch
extra:
  call void @use(i32 -1) convergent
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: attributes #0 = { convergent }
