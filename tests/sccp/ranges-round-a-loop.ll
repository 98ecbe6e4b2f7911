; RUN: -passes=sccp

; The state of a congruential generator never turns negative.
; CHECK: define i32 @generator(i8 %rounds) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
; CHECK:   %state = phi i32 [ 1907, %entry ], [ %state.next, %loop ]
; CHECK:   %product = mul nuw nsw i32 %state, 27611
; CHECK:   %state.next = urem i32 %product, 74383
; CHECK:   %i.next = add i8 %i, 1
; CHECK:   %more = icmp ne i8 %i, %rounds
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret i32 %state.next
; CHECK: }
define i32 @generator(i8 %rounds) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %state = phi i32 [ 1907, %entry ], [ %state.next, %loop ]
  %product = mul nsw i32 %state, 27611
  %state.next = srem i32 %product, 74383
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i, %rounds
  br i1 %more, label %loop, label %done
done:
  ret i32 %state.next
}

; A range that shrinks towards zero stops there.
; CHECK: define i32 @halving(i8 %rounds) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
; CHECK:   %size = phi i32 [ 1000000, %entry ], [ %half, %loop ]
; CHECK:   %half = udiv i32 %size, 2
; CHECK:   %i.next = add i8 %i, 1
; CHECK:   %more = icmp ne i8 %i, %rounds
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret i32 %half
; CHECK: }
define i32 @halving(i8 %rounds) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %size = phi i32 [ 1000000, %entry ], [ %half, %loop ]
  %half = sdiv i32 %size, 2
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i, %rounds
  br i1 %more, label %loop, label %done
done:
  ret i32 %half
}
