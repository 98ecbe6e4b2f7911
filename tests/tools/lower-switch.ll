; RUN: -passes=lower-switch,mergereturn,instnamer
; CHECK: define i32 @f(i32 %arg, i1 %arg1) {
; CHECK: bb:
; CHECK:   br label %bb1
; CHECK: bb1:
; CHECK:   %i = icmp slt i32 %arg, 3
; CHECK:   br i1 %i, label %bb2, label %bb3
; CHECK: bb2:
; CHECK:   %i1 = icmp eq i32 %arg, -1
; CHECK:   br i1 %i1, label %loop, label %other
; CHECK: bb3:
; CHECK:   %i2 = icmp slt i32 %arg, 7
; CHECK:   br i1 %i2, label %bb4, label %bb5
; CHECK: bb4:
; CHECK:   %i3 = icmp eq i32 %arg, 3
; CHECK:   br i1 %i3, label %seven, label %other
; CHECK: bb5:
; CHECK:   %i4 = icmp eq i32 %arg, 7
; CHECK:   br i1 %i4, label %seven, label %other
; CHECK: seven:
; CHECK:   br label %bb6
; CHECK: loop:
; CHECK:   %a = phi i32 [ 1, %bb2 ], [ %b, %loop ]
; CHECK:   %b = phi i32 [ 2, %bb2 ], [ %a, %loop ]
; CHECK:   %again = icmp eq i32 %a, 1
; CHECK:   br i1 %again, label %loop, label %other
; CHECK: other:
; CHECK:   %r = phi i32 [ %arg, %bb5 ], [ %b, %loop ], [ %arg, %bb2 ], [ %arg, %bb4 ]
; CHECK:   br label %bb6
; CHECK: bb6:
; CHECK:   %i5 = phi i32 [ 7, %seven ], [ %r, %other ]
; CHECK:   ret i32 %i5
; CHECK: }
define i32 @f(i32 %0, i1 %1) {
  switch i32 %0, label %other [ i32 7, label %seven  i32 -1, label %loop  i32 3, label %seven ]
seven:
  ret i32 7
loop:
  %a = phi i32 [ 1, %2 ], [ %b, %loop ]
  %b = phi i32 [ 2, %2 ], [ %a, %loop ]
  %again = icmp eq i32 %a, 1
  br i1 %again, label %loop, label %other
other:
  %r = phi i32 [ %0, %2 ], [ %b, %loop ]
  ret i32 %r
}
