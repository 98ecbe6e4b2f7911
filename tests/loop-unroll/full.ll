; RUN: -passes=loop-unroll-full

declare void @use(i32)
declare i1 @more()

; Three iterations.
; CHECK: define void @three() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   call void @use(i32 0)
; CHECK:   call void @use(i32 1)
; CHECK:   call void @use(i32 2)
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @three() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 3
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Another exit stays in each copy.
; CHECK: define i32 @two_exits() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %goes = call i1 @more()
; CHECK:   br i1 %goes, label %latch, label %exit
; CHECK: latch:
; CHECK:   %goes.copy = call i1 @more()
; CHECK:   br i1 %goes.copy, label %latch.copy, label %exit
; CHECK: latch.copy:
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   %i.lcssa = phi i32 [ 1, %latch ], [ 0, %loop ], [ 1, %latch.copy ]
; CHECK:   ret i32 %i.lcssa
; CHECK: }
define i32 @two_exits() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %goes = call i1 @more()
  br i1 %goes, label %latch, label %exit
latch:
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %i
}

; Too many iterations.
; CHECK: define void @long() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, 1000
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @long() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Metadata forbids it.
; CHECK: define void @disabled() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, 3
; CHECK:   br i1 %again, label %loop, label %exit, !llvm.loop !0
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @disabled() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 3
  br i1 %again, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; The first iteration is peeled, after which the flag is fixed.
; CHECK: define void @first_time(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   call void @use(i32 -1)
; CHECK:   %again.copy = icmp slt i32 1, %n
; CHECK:   br i1 %again.copy, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i32 [ 1, %loop.copy ], [ %next, %loop ]
; CHECK:   %is.first = phi i1 [ false, %loop.copy ], [ false, %loop ]
; CHECK:   %shown = select i1 %is.first, i32 -1, i32 %i
; CHECK:   call void @use(i32 %shown)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit, !llvm.loop !2
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @first_time(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is.first = phi i1 [ true, %entry ], [ false, %loop ]
  %shown = select i1 %is.first, i32 -1, i32 %i
  call void @use(i32 %shown)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; CHECK: !0 = distinct !{!0, !1}
; CHECK: !1 = !{!"llvm.loop.unroll.disable"}
; CHECK: !2 = distinct !{!2, !3}
; CHECK: !3 = !{!"llvm.loop.peeled.count", i32 1}
