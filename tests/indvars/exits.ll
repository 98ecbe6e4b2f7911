; RUN: -passes=indvars,indvars
; UNJUDGED @two_cases_leave: its loop is too long to run, and the solver has no volatile accesses
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i32)

; A sum of counters has a closed form.
; CHECK: define i8 @triangle(i8 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 false, label %loop, label %exit
; CHECK: exit:
; CHECK:   %0 = call i8 @llvm.umax.i8(i8 %n, i8 1)
; CHECK:   %1 = add i8 %0, -1
; CHECK:   %2 = zext i8 %1 to i9
; CHECK:   %3 = add i9 %2, -1
; CHECK:   %4 = mul i9 %2, %3
; CHECK:   %5 = lshr i9 %4, 1
; CHECK:   %6 = trunc i9 %5 to i8
; CHECK:   %7 = add i8 %6, %0
; CHECK:   %sum.next.lcssa = add i8 %7, -1
; CHECK:   ret i8 %sum.next.lcssa
; CHECK: }
define i8 @triangle(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i8 %sum, %i
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %sum.next
}

; The last pointer keeps the provenance of the first.
; CHECK: define ptr @pointer(ptr %p, ptr %end) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 false, label %loop, label %exit
; CHECK: exit:
; CHECK:   %0 = ptrtoint ptr %end to i64
; CHECK:   %1 = ptrtoint ptr %p to i64
; CHECK:   %2 = sub i64 %0, %1
; CHECK:   %next.lcssa = getelementptr i8, ptr %p, i64 %2
; CHECK:   ret ptr %next.lcssa
; CHECK: }
define ptr @pointer(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %i, i64 1
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %exit
exit:
  ret ptr %next
}

; A step that is never taken may be poison.
; CHECK: define i8 @poison_step(i8 %n, i8 %step) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 false, label %loop, label %exit
; CHECK: exit:
; CHECK:   %0 = freeze i8 %step
; CHECK:   %sum.lcssa = mul i8 %n, %0
; CHECK:   ret i8 %sum.lcssa
; CHECK: }
define i8 @poison_step(i8 %n, i8 %step) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i8 %sum, %step
  %next = add i8 %i, 1
  %again = icmp ne i8 %i, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %sum
}

; Constants are simulated.
; CHECK: define i32 @doubling() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 false, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret i32 243
; CHECK: }
define i32 @doubling() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = mul i32 %i, 3
  %again = icmp ult i32 %next, 100
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; This loop may never end, and has no count.
; CHECK: define i8 @may_not_end(i8 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add i8 %i, 2
; CHECK:   %again = icmp ne i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   %next.lcssa = phi i8 [ %next, %loop ]
; CHECK:   ret i8 %next.lcssa
; CHECK: }
define i8 @may_not_end(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %next
}

; The test moves to the other counter, which loses the flag that 200 iterations break.
; CHECK: define void @moved_test(ptr %p, i1 %logs) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %spare = phi i8 [ 0, %entry ], [ %spare.next, %latch ]
; CHECK:   call void @use(i32 0)
; CHECK:   br i1 %logs, label %log, label %latch
; CHECK: log:
; CHECK:   store i8 %spare, ptr %p, align 1
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %spare.next = add nuw i8 %spare, 1
; CHECK:   %again = icmp ne i8 %spare.next, -56
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @moved_test(ptr %p, i1 %logs) {
entry:
  br label %loop
loop:
  %i = phi i8 [ -110, %entry ], [ %next, %latch ]
  %spare = phi i8 [ 0, %entry ], [ %spare.next, %latch ]
  call void @use(i32 0)
  br i1 %logs, label %log, label %latch
log:
  store i8 %spare, ptr %p
  br label %latch
latch:
  %spare.next = add nuw nsw i8 %spare, 1
  %next = add nsw i8 %i, 1
  %again = icmp slt i8 %next, 90
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The first exit is never taken.
; CHECK: define void @dominated() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   call void @use(i32 %i)
; CHECK:   br i1 true, label %latch, label %exit
; CHECK: latch:
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %again = icmp ne i32 %next, 10
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @dominated() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @use(i32 %i)
  %early = icmp ult i32 %i, 20
  br i1 %early, label %latch, label %exit
latch:
  %next = add nsw i32 %i, 1
  %again = icmp ult i32 %next, 10
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Two edges from one block must bring the same value.
; CHECK: define i32 @two_cases_leave(i32 %a, i32 %b, ptr %p) {
; CHECK: entry:
; CHECK:   %0 = add i32 %b, %a
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %key = load volatile i32, ptr %p, align 4
; CHECK:   switch i32 %key, label %loop [
; CHECK:     i32 1, label %exit
; CHECK:     i32 2, label %exit
; CHECK:   ]
; CHECK: exit:
; CHECK:   %r = phi i32 [ %0, %loop ], [ %0, %loop ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @two_cases_leave(i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %sum = add i32 %a, %b
  %key = load volatile i32, ptr %p
  switch i32 %key, label %loop [
    i32 1, label %exit
    i32 2, label %exit
  ]
exit:
  %r = phi i32 [ %sum, %loop ], [ %sum, %loop ]
  ret i32 %r
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
