; RUN: -passes=simple-loop-unswitch

declare void @use(i32)

; An invariant exit moves before the loop.
; CHECK: define void @whole(i32 %n, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %exit, label %0
; CHECK: 0:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %next, %latch ], [ 0, %0 ]
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @whole(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %exit, label %latch
latch:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; So does an invariant part of one, frozen.
; CHECK: define void @part(i32 %n, i1 %c) {
; CHECK: entry:
; CHECK:   %0 = freeze i1 %c
; CHECK:   br i1 %0, label %1, label %exit
; CHECK: 1:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %next, %latch ], [ 0, %1 ]
; CHECK:   %small = icmp ult i32 %i, 5
; CHECK:   %both = select i1 %small, i1 true, i1 false
; CHECK:   br i1 %both, label %latch, label %exit
; CHECK: latch:
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @part(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %small = icmp ult i32 %i, 5
  %both = select i1 %small, i1 %c, i1 false
  br i1 %both, label %latch, label %exit
latch:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; And the cases that leave.
; CHECK: define void @cases(i32 %n, i32 %kind) {
; CHECK: entry:
; CHECK:   switch i32 %kind, label %0 [
; CHECK:     i32 1, label %exit
; CHECK:   ]
; CHECK: 0:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %next, %latch ], [ 0, %0 ]
; CHECK:   switch i32 %kind, label %latch [
; CHECK:     i32 2, label %extra
; CHECK:   ]
; CHECK: extra:
; CHECK:   call void @use(i32 -1)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @cases(i32 %n, i32 %kind) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  switch i32 %kind, label %latch [ i32 1, label %exit i32 2, label %extra ]
extra:
  call void @use(i32 -1)
  br label %latch
latch:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Not after a side effect.
; CHECK: define void @late(i32 %n, i1 %c) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   call void @use(i32 %i)
; CHECK:   br i1 %c, label %exit, label %latch
; CHECK: latch:
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @late(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @use(i32 %i)
  br i1 %c, label %exit, label %latch
latch:
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
