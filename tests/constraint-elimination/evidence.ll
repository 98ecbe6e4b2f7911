; RUN: -passes=instcombine,constraint-elimination

declare void @use(i1)

; What instcombine has seen is still proved along a chain of conditions.
; CHECK: define void @chain(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %short = icmp ult i8 %n, %len
; CHECK:   br i1 %short, label %test, label %exit
; CHECK: test:
; CHECK:   %inside = icmp ult i8 %i, %n
; CHECK:   br i1 %inside, label %body, label %exit
; CHECK: body:
; CHECK:   call void @use(i1 true)
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @chain(i8 %i, i8 %n, i8 %len) {
entry:
  %short = icmp ult i8 %n, %len
  br i1 %short, label %test, label %exit
test:
  %inside = icmp ult i8 %i, %n
  br i1 %inside, label %body, label %exit
body:
  %ok = icmp ult i8 %i, %len
  call void @use(i1 %ok)
  br label %exit
exit:
  ret void
}

; CHECK: define void @counter_beside_pointer(ptr %first, i8 %count) {
; CHECK: entry:
; CHECK:   %n = zext i8 %count to i64
; CHECK:   %end = getelementptr inbounds nuw i32, ptr %first, i64 %n
; CHECK:   %empty = icmp eq i8 %count, 0
; CHECK:   br i1 %empty, label %exit, label %loop
; CHECK: loop:
; CHECK:   %p = phi ptr [ %first, %entry ], [ %p.next, %loop ]
; CHECK:   %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
; CHECK:   call void @use(i1 true)
; CHECK:   %p.next = getelementptr inbounds nuw i8, ptr %p, i64 4
; CHECK:   %i.next = add i64 %i, 1
; CHECK:   %done = icmp eq ptr %p.next, %end
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @counter_beside_pointer(ptr %first, i8 %count) {
entry:
  %n = zext i8 %count to i64
  %end = getelementptr inbounds nuw i32, ptr %first, i64 %n
  %empty = icmp eq i8 %count, 0
  br i1 %empty, label %exit, label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %p.next, %loop ]
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %ok = icmp ult i64 %i, %n
  call void @use(i1 %ok)
  %p.next = getelementptr inbounds nuw i8, ptr %p, i64 4
  %i.next = add i64 %i, 1
  %done = icmp eq ptr %p.next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
