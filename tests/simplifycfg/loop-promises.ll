; RUN: -passes=simplifycfg

; Once the inner loop is gone, its promise to end must not pass to the outer one.

declare void @work()

; CHECK: define void @inner_loop_gone(i1 %go, i1 %c) {
; CHECK: entry:
; CHECK:   br label %outer
; CHECK: outer:
; CHECK:   br i1 %go, label %body, label %exit
; CHECK: body:
; CHECK:   br i1 %c, label %inner, label %next
; CHECK: inner:
; CHECK:   call void @work()
; CHECK:   br label %next
; CHECK: next:
; CHECK:   br label %outer
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @inner_loop_gone(i1 %go, i1 %c) {
entry:
  br label %outer
outer:
  br i1 %go, label %body, label %exit
body:
  br i1 %c, label %inner, label %next
inner:
  call void @work()
  br i1 false, label %inner, label %next, !llvm.loop !0
next:
  br label %outer
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
