; RUN: -passes=jump-threading

declare void @effect(i32)

; Unchanged: a freeze is looked through only in the block that tests it, where each run has its own.
; CHECK: define void @frozen_once(i32 %x, i1 %c, i1 %again) {
; CHECK: entry:
; CHECK:   %zero = icmp eq i32 %x, 0
; CHECK:   %frozen = freeze i1 %zero
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %tests = phi i1 [ %c, %entry ], [ false, %latch ]
; CHECK:   br i1 %tests, label %test, label %join
; CHECK: test:
; CHECK:   %small = icmp ult i32 %x, 5
; CHECK:   br i1 %small, label %exit, label %join
; CHECK: join:
; CHECK:   br i1 %frozen, label %effect, label %latch
; CHECK: effect:
; CHECK:   call void @effect(i32 0)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @frozen_once(i32 %x, i1 %c, i1 %again) {
entry:
  %zero = icmp eq i32 %x, 0
  %frozen = freeze i1 %zero
  br label %loop
loop:
  %tests = phi i1 [ %c, %entry ], [ false, %latch ]
  br i1 %tests, label %test, label %join
test:
  %small = icmp ult i32 %x, 5
  br i1 %small, label %exit, label %join
join:
  br i1 %frozen, label %effect, label %latch
effect:
  call void @effect(i32 0)
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
