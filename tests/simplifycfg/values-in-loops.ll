; RUN: -passes=simplifycfg

declare i1 @more(i1)
declare void @one()
declare void @two()

; CHECK: define void @comparison_on_back_edge(i32 %x) {
; CHECK: entry:
; CHECK:   switch i32 %x, label %default [
; CHECK:     i32 1, label %a
; CHECK:     i32 2, label %b
; CHECK:   ]
; CHECK: a:
; CHECK:   call void @one()
; CHECK:   br label %0
; CHECK: b:
; CHECK:   call void @two()
; CHECK:   br label %0
; CHECK: default:
; CHECK:   %c = icmp eq i32 %x, 5
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %p = phi i1 [ false, %default ], [ %c, %loop ]
; CHECK:   %m = call i1 @more(i1 %p)
; CHECK:   br i1 %m, label %loop, label %0
; CHECK: 0:
; CHECK:   ret void
; CHECK: }
define void @comparison_on_back_edge(i32 %x) {
entry:
  switch i32 %x, label %default [ i32 1, label %a
  i32 2, label %b ]
a:
  call void @one()
  ret void
b:
  call void @two()
  ret void
default:
  %c = icmp eq i32 %x, 5
  br label %loop
loop:
  %p = phi i1 [ false, %default ], [ %c, %loop ]
  %m = call i1 @more(i1 %p)
  br i1 %m, label %loop, label %exit
exit:
  ret void
}

declare void @g()
declare void @use({ptr, i32})
declare i32 @personality(...)

; CHECK: define void @exception_in_use() personality ptr @personality {
; CHECK: entry:
; CHECK:   invoke void @g()
; CHECK:           to label %exit unwind label %first
; CHECK: first:
; CHECK:   %a = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:   invoke void @use({ ptr, i32 } %a)
; CHECK:           to label %exit unwind label %first
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @exception_in_use() personality ptr @personality {
entry:
  invoke void @g() to label %exit unwind label %first
first:
  %a = landingpad {ptr, i32} cleanup
  br label %handle
handle:
  invoke void @use({ptr, i32} %a) to label %exit unwind label %second
second:
  %b = landingpad {ptr, i32} cleanup
  br label %handle
exit:
  ret void
}
