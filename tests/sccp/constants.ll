; RUN: -passes=sccp

declare void @use(i32)

; The phi stays 1 only because the branch that would change it is never taken.
; CHECK: define i32 @optimistic(i1 %again) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret i32 1
; CHECK: }
define i32 @optimistic(i1 %again) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %y, %latch ]
  %is.one = icmp eq i32 %x, 1
  br i1 %is.one, label %latch, label %change
change:
  br label %latch
latch:
  %y = phi i32 [ %x, %loop ], [ 2, %change ]
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %y
}

; A counter that cannot wrap is never negative.
; CHECK: define i64 @counter(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %done = icmp eq i32 %next, %n
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %wide = zext nneg i32 %i to i64
; CHECK:   ret i64 %wide
; CHECK: }
define i64 @counter(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %wide = sext i32 %i to i64
  ret i64 %wide
}

; Undef may be taken for the one constant beside it.
; CHECK: define i32 @undef_or_constant(i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i32 7
; CHECK: }
define i32 @undef_or_constant(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %x = phi i32 [ undef, %entry ], [ 7, %side ]
  ret i32 %x
}

; Unchanged: beside a range it may be anything.
; CHECK: define i64 @undef_or_range(i1 %c, i8 %byte) {
; CHECK: entry:
; CHECK:   %small = zext i8 %byte to i32
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %x = phi i32 [ undef, %entry ], [ %small, %side ]
; CHECK:   %wide = sext i32 %x to i64
; CHECK:   ret i64 %wide
; CHECK: }
define i64 @undef_or_range(i1 %c, i8 %byte) {
entry:
  %small = zext i8 %byte to i32
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %x = phi i32 [ undef, %entry ], [ %small, %side ]
  %wide = sext i32 %x to i64
  ret i64 %wide
}

; Unchanged: frozen poison lies in no range.
; CHECK: define i1 @frozen(i8 %x) {
; CHECK:   %low = and i8 %x, 3
; CHECK:   %frozen = freeze i8 %low
; CHECK:   %small = icmp ult i8 %frozen, 4
; CHECK:   ret i1 %small
; CHECK: }
define i1 @frozen(i8 %x) {
  %low = and i8 %x, 3
  %frozen = freeze i8 %low
  %small = icmp ult i8 %frozen, 4
  ret i1 %small
}

; A case that cannot be goes with its weight, and the default is dead.
; CHECK: define i32 @cases(i1 %c) {
; CHECK: entry:
; CHECK:   %x = zext i1 %c to i32
; CHECK:   switch i32 %x, label %0 [
; CHECK:     i32 0, label %zero
; CHECK:     i32 1, label %one
; CHECK:   ], !prof !0
; CHECK: zero:
; CHECK:   ret i32 10
; CHECK: one:
; CHECK:   ret i32 11
; CHECK: 0:
; CHECK:   unreachable
; CHECK: }
define i32 @cases(i1 %c) {
entry:
  %x = zext i1 %c to i32
  switch i32 %x, label %other [ i32 0, label %zero  i32 5, label %other  i32 1, label %one ], !prof !0
zero:
  ret i32 10
one:
  ret i32 11
other:
  ret i32 12
}

!0 = !{!"branch_weights", i32 1, i32 20, i32 30, i32 40}

; CHECK: !0 = !{!"branch_weights", i32 0, i32 20, i32 40}
