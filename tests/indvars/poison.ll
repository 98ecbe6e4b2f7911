; RUN: -passes=indvars
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

@last = global i8 0

declare void @use(i64)

; The step is poison where its twin is not, so the wide step that stands for both loses nuw.
; CHECK: define void @twin_of_the_step(i1 %again) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.wide = phi i64 [ -1, %entry ], [ %next.wide, %loop ]
; CHECK:   call void @use(i64 %i.wide)
; CHECK:   %next.wide = add nsw i64 %i.wide, 1
; CHECK:   call void @use(i64 %next.wide)
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @twin_of_the_step(i1 %again) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -1, %entry ], [ %next, %loop ]
  %own = sext i32 %i to i64
  call void @use(i64 %own)
  %twin = add nsw i32 %i, 1
  %wide = sext i32 %twin to i64
  call void @use(i64 %wide)
  %next = add nuw nsw i32 %i, 1
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The last step wraps, and with one bit to spare the wide step does too.
; CHECK: define void @one_more_bit() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.wide = phi i64 [ 9223372036854775799, %entry ], [ %next.wide, %loop ]
; CHECK:   call void @use(i64 %i.wide)
; CHECK:   %next.wide = add i64 %i.wide, 4
; CHECK:   %next = trunc i64 %next.wide to i63
; CHECK:   %low = trunc i63 %next to i8
; CHECK:   store i8 %low, ptr @last, align 1
; CHECK:   %again = icmp ne i64 %next.wide, -9223372036854775805
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @one_more_bit() {
entry:
  br label %loop
loop:
  %i = phi i63 [ -9, %entry ], [ %next, %loop ]
  %wide = zext i63 %i to i64
  call void @use(i64 %wide)
  %next = add i63 %i, 4
  %low = trunc i63 %next to i8
  store i8 %low, ptr @last
  %again = icmp ult i63 %i, -4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A phi that trails a counter forgets a start that is poison.
; CHECK: define i8 @trailing_phi(i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 false, label %loop, label %exit
; CHECK: exit:
; CHECK:   %0 = add i8 %y, %x
; CHECK:   %trails.lcssa = add i8 %0, 5
; CHECK:   ret i8 %trails.lcssa
; CHECK: }
define i8 @trailing_phi(i8 %x, i8 %y) {
entry:
  %start = add nuw i8 %x, %y
  %second = add i8 %x, 1
  %first = add i8 %second, %y
  br label %loop
loop:
  %trails = phi i8 [ %start, %entry ], [ %leads, %loop ]
  %leads = phi i8 [ %first, %entry ], [ %next, %loop ]
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %next = add i8 %leads, 1
  %i.next = add i8 %i, 1
  %again = icmp ult i8 %i, 5
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %trails
}

; The step of the step may be poison: it reaches the sum only in the third iteration.
; CHECK: define i8 @step_of_a_step(i8 %x, i1 %bit) {
; CHECK: entry:
; CHECK:   %growth = shl nuw i8 %x, %x
; CHECK:   %extra = zext i1 %bit to i8
; CHECK:   %last = add nuw i8 %extra, 1
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
; CHECK:   %step = phi i8 [ 0, %entry ], [ %step.next, %loop ]
; CHECK:   %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
; CHECK:   %sum.next = add i8 %sum, %step
; CHECK:   %step.next = add i8 %step, %growth
; CHECK:   %i.next = add nuw nsw i8 %i, 1
; CHECK:   %again = icmp ne i8 %i, %last
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   %sum.lcssa = phi i8 [ %sum, %loop ]
; CHECK:   ret i8 %sum.lcssa
; CHECK: }
define i8 @step_of_a_step(i8 %x, i1 %bit) {
entry:
  %growth = shl nuw i8 %x, %x
  %extra = zext i1 %bit to i8
  %last = add nuw i8 %extra, 1
  br label %loop
loop:
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %step = phi i8 [ 0, %entry ], [ %step.next, %loop ]
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %sum.next = add i8 %sum, %step
  %step.next = add i8 %step, %growth
  %i.next = add i8 %i, 1
  %again = icmp ne i8 %i, %last
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %sum
}

; CHECK: @last = global i8 0
