; RUN: -passes=indvars
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

; The counter, its offset and its test become wide.
; CHECK: define void @signed(ptr %p, i32 %n) {
; CHECK: entry:
; CHECK:   %enters = icmp sgt i32 %n, 0
; CHECK:   br i1 %enters, label %loop.preheader, label %exit
; CHECK: loop.preheader:
; CHECK:   %0 = sext i32 %n to i64
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.wide = phi i64 [ 0, %loop.preheader ], [ %next.wide, %loop ]
; CHECK:   %index = add nsw i64 %i.wide, 2
; CHECK:   %at = getelementptr i8, ptr %p, i64 %index
; CHECK:   store i8 1, ptr %at, align 1
; CHECK:   %next.wide = add nuw nsw i64 %i.wide, 1
; CHECK:   %again = icmp ne i64 %next.wide, %0
; CHECK:   br i1 %again, label %loop, label %exit.exit
; CHECK: exit.exit:
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @signed(ptr %p, i32 %n) {
entry:
  %enters = icmp sgt i32 %n, 0
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %above = add nsw i32 %i, 2
  %index = sext i32 %above to i64
  %at = getelementptr i8, ptr %p, i64 %index
  store i8 1, ptr %at
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; No flag is needed where the count shows that nothing wraps.
; CHECK: define void @down(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.wide = phi i64 [ 9, %entry ], [ %next.wide, %loop ]
; CHECK:   %at = getelementptr i8, ptr %p, i64 %i.wide
; CHECK:   store i8 1, ptr %at, align 1
; CHECK:   %next.wide = add nsw i64 %i.wide, -1
; CHECK:   %again = icmp ne i64 %next.wide, 0
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @down(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 9, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %index
  store i8 1, ptr %at
  %next = add i32 %i, -1
  %again = icmp ne i32 %next, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; This counter may wrap, so it stays narrow.
; CHECK: define void @wraps(ptr %p, i8 %from, i8 %to) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ %from, %entry ], [ %next, %loop ]
; CHECK:   %index = zext i8 %i to i64
; CHECK:   %at = getelementptr i8, ptr %p, i64 %index
; CHECK:   store i8 1, ptr %at, align 1
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ne i8 %next, %to
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @wraps(ptr %p, i8 %from, i8 %to) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %next, %loop ]
  %index = zext i8 %i to i64
  %at = getelementptr i8, ptr %p, i64 %index
  store i8 1, ptr %at
  %next = add i8 %i, 1
  %again = icmp ne i8 %next, %to
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
