; RUN: -passes=indvars
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i32)
declare i1 @more()

; The bounds check always passes, and the remainder is the counter.
; CHECK: define void @in_bounds(i32 %n) {
; CHECK: entry:
; CHECK:   %enters = icmp ne i32 %n, 0
; CHECK:   br i1 %enters, label %loop.preheader, label %exit
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %next, %loop ], [ 0, %loop.preheader ]
; CHECK:   call void @use(i32 1)
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nuw i32 %i, 1
; CHECK:   %again = icmp ne i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit.exit
; CHECK: exit.exit:
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @in_bounds(i32 %n) {
entry:
  %enters = icmp ne i32 %n, 0
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = icmp ult i32 %i, %n
  %flag = zext i1 %inside to i32
  call void @use(i32 %flag)
  %rest = urem i32 %i, %n
  call void @use(i32 %rest)
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Without the guard the first check may fail.
; CHECK: define void @unguarded(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %inside = icmp ult i32 %i, %n
; CHECK:   %flag = zext i1 %inside to i32
; CHECK:   call void @use(i32 %flag)
; CHECK:   %next = add i32 %i, 1
; CHECK:   %again = icmp ne i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @unguarded(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = icmp ult i32 %i, %n
  %flag = zext i1 %inside to i32
  call void @use(i32 %flag)
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The sum cannot overflow, and the division has no negative operand.
; CHECK: define void @checked(i32 %n) {
; CHECK: entry:
; CHECK:   %enters = icmp sgt i32 %n, 0
; CHECK:   br i1 %enters, label %loop.preheader, label %exit
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %next, %loop ], [ 0, %loop.preheader ]
; CHECK:   call void @use(i32 0)
; CHECK:   %third = udiv i32 %i, 3
; CHECK:   call void @use(i32 %third)
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %again = icmp ne i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit.exit
; CHECK: exit.exit:
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @checked(i32 %n) {
entry:
  %enters = icmp sgt i32 %n, 0
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 1)
  %overflows = extractvalue { i32, i1 } %pair, 1
  %flag = zext i1 %overflows to i32
  call void @use(i32 %flag)
  %third = sdiv i32 %i, 3
  call void @use(i32 %third)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Equal counters are merged, and keep only the flags that both have.
; CHECK: define void @twins(i32 %from) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %from, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %i)
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add i32 %i, 1
; CHECK:   %again = call i1 @more()
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @twins(i32 %from) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %j = phi i32 [ %from, %entry ], [ %j.next, %loop ]
  call void @use(i32 %i)
  call void @use(i32 %j)
  %j.next = add i32 %j, 1
  %next = add nsw i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A rising counter that passes this test once passes it always.
; CHECK: define void @monotonic(i32 %from, i32 %n) {
; CHECK: entry:
; CHECK:   %again = icmp sgt i32 %from, %n
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %from, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @monotonic(i32 %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp sgt i32 %i, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
