; RUN: -passes=loop-rotate

declare void @use(i32)

; The test moves to the bottom, behind a guard.
; CHECK: define i32 @guarded(i32 %n) {
; CHECK: entry:
; CHECK:   %more.copy = icmp slt i32 0, %n
; CHECK:   br i1 %more.copy, label %body, label %exit
; CHECK: body:
; CHECK:   %i.rotated = phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK:   call void @use(i32 %i.rotated)
; CHECK:   %next = add nsw i32 %i.rotated, 1
; CHECK:   %more = icmp slt i32 %next, %n
; CHECK:   br i1 %more, label %body, label %exit, !llvm.loop !0
; CHECK: exit:
; CHECK:   %i.lcssa = phi i32 [ %next, %body ], [ 0, %entry ]
; CHECK:   ret i32 %i.lcssa
; CHECK: }
define i32 @guarded(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %head, !llvm.loop !0
exit:
  ret i32 %i
}

; A guard that always passes is left out.
; CHECK: define i32 @entered(i32 %n) {
; CHECK: entry:
; CHECK:   br label %body
; CHECK: body:
; CHECK:   %i.rotated = phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK:   call void @use(i32 %i.rotated)
; CHECK:   %next = add nsw i32 %i.rotated, 1
; CHECK:   %more = icmp slt i32 %next, 5
; CHECK:   br i1 %more, label %body, label %exit, !llvm.loop !0
; CHECK: exit:
; CHECK:   %i.lcssa = phi i32 [ %next, %body ]
; CHECK:   ret i32 %i.lcssa
; CHECK: }
define i32 @entered(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 5
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %head, !llvm.loop !0
exit:
  ret i32 %i
}

; A convergent call is not copied.
; CHECK: define i32 @convergent(i32 %n) {
; CHECK: entry:
; CHECK:   br label %head
; CHECK: head:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK:   call void @use(i32 0) #0
; CHECK:   %more = icmp slt i32 %i, %n
; CHECK:   br i1 %more, label %body, label %exit
; CHECK: body:
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   br label %head, !llvm.loop !0
; CHECK: exit:
; CHECK:   %i.lcssa = phi i32 [ %i, %head ]
; CHECK:   ret i32 %i.lcssa
; CHECK: }
define i32 @convergent(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @use(i32 0) convergent
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %head, !llvm.loop !0
exit:
  ret i32 %i
}

; This is rotated already.
; CHECK: define void @rotated(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @rotated(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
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

; CHECK: attributes #0 = { convergent }
; CHECK: !0 = distinct !{!0}
