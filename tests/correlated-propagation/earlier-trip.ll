; RUN: -passes=correlated-propagation

declare i32 @next(i1)

; The test of %new says nothing of %successor, which comes from the %new of the trip before.
; CHECK: define void @trip_before(i32 %start, i32 %limit) {
; CHECK: entry:
; CHECK:   %above = icmp sgt i32 %start, %limit
; CHECK:   br i1 %above, label %head, label %exit
; CHECK: head:
; CHECK:   %old = phi i32 [ %start, %entry ], [ %successor, %latch ]
; CHECK:   %new = call i32 @next(i1 false)
; CHECK:   %is_large = icmp sgt i32 %new, %limit
; CHECK:   br i1 %is_large, label %body, label %latch
; CHECK: body:
; CHECK:   %was_large = icmp sgt i32 %old, %limit
; CHECK:   %0 = call i32 @next(i1 %was_large)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %successor = add nsw i32 %new, 1
; CHECK:   br label %head
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @trip_before(i32 %start, i32 %limit) {
entry:
  %above = icmp sgt i32 %start, %limit
  br i1 %above, label %head, label %exit
head:
  %old = phi i32 [ %start, %entry ], [ %successor, %latch ]
  %new = call i32 @next(i1 false)
  %is_large = icmp sgt i32 %new, %limit
  br i1 %is_large, label %body, label %latch
body:
  %was_large = icmp sgt i32 %old, %limit
  call i32 @next(i1 %was_large)
  br label %latch
latch:
  %successor = add nsw i32 %new, 1
  br label %head
exit:
  ret void
}
