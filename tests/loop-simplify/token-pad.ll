; RUN: -passes=loop-simplify

declare void @g()
declare i32 @p(...)

; A landing pad that is a token stays shared.
; CHECK: define void @token_pad(i1 %c) personality ptr @p {
; CHECK: entry:
; CHECK:   invoke void @g()
; CHECK:           to label %loop.preheader unwind label %pad
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   invoke void @g()
; CHECK:           to label %latch unwind label %pad
; CHECK: latch:
; CHECK:   br i1 %c, label %loop, label %exit
; CHECK: pad:
; CHECK:   %t = landingpad token
; CHECK:           cleanup
; CHECK:   ret void
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @token_pad(i1 %c) personality ptr @p {
entry:
  invoke void @g() to label %loop unwind label %pad
loop:
  invoke void @g() to label %latch unwind label %pad
latch:
  br i1 %c, label %loop, label %exit
pad:
  %t = landingpad token cleanup
  ret void
exit:
  ret void
}
