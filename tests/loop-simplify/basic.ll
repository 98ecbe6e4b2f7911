; RUN: -passes=loop-simplify

declare void @use(i32)
declare i1 @more()

; A preheader, one latch with the loop's metadata, and an exit of its own.
; CHECK: define i32 @all_three(i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %loop.preheader, label %exit
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %loop.preheader ], [ %0, %loop.latch ]
; CHECK:   %again = call i1 @more()
; CHECK:   br i1 %again, label %loop.latch, label %other
; CHECK: other:
; CHECK:   br i1 %d, label %loop.latch, label %exit.exit
; CHECK: loop.latch:
; CHECK:   %0 = phi i32 [ 1, %loop ], [ 2, %other ]
; CHECK:   br label %loop, !llvm.loop !0
; CHECK: exit.exit:
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   %result = phi i32 [ 7, %entry ], [ %i, %exit.exit ]
; CHECK:   ret i32 %result
; CHECK: }
define i32 @all_three(i1 %c, i1 %d) {
entry:
  br i1 %c, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %loop ], [ 2, %other ]
  %again = call i1 @more()
  br i1 %again, label %loop, label %other, !llvm.loop !0
other:
  br i1 %d, label %loop, label %exit, !llvm.loop !0
exit:
  %result = phi i32 [ 7, %entry ], [ %i, %other ]
  ret i32 %result
}

; A shared landing pad is copied.
; CHECK: define void @pad() personality ptr null {
; CHECK: entry:
; CHECK:   invoke void @use(i32 0)
; CHECK:           to label %loop.preheader unwind label %pad.exit
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   invoke void @use(i32 1)
; CHECK:           to label %loop unwind label %pad.exit1
; CHECK: pad.exit:
; CHECK:   %0 = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:   br label %pad
; CHECK: pad.exit1:
; CHECK:   %1 = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:   br label %pad
; CHECK: pad:
; CHECK:   %caught = phi { ptr, i32 } [ %0, %pad.exit ], [ %1, %pad.exit1 ]
; CHECK:   resume { ptr, i32 } %caught
; CHECK: }
define void @pad() personality ptr null {
entry:
  invoke void @use(i32 0) to label %loop unwind label %pad
loop:
  invoke void @use(i32 1) to label %loop unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

; A cycle with two entries is no loop, and stays as it is.
; CHECK: define void @irreducible(i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %a, label %b
; CHECK: a:
; CHECK:   br label %b
; CHECK: b:
; CHECK:   br i1 %c, label %exit, label %a
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @irreducible(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br i1 %c, label %exit, label %a
exit:
  ret void
}

!0 = distinct !{!0}

; CHECK: !0 = distinct !{!0}
