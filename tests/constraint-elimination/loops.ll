; RUN: -passes=constraint-elimination

declare void @use(i1)

; CHECK: define void @up_to(i8 %start, i8 %n) {
; CHECK: entry:
; CHECK:   %enter = icmp ult i8 %start, %n
; CHECK:   br i1 %enter, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i1 true)
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ne i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @up_to(i8 %start, i8 %n) {
entry:
  %enter = icmp ult i8 %start, %n
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ok = icmp ult i8 %i, %n
  call void @use(i1 %ok)
  %next = add i8 %i, 1
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @may_start_at_the_end(i8 %start, i8 %n) {
; CHECK: entry:
; CHECK:   %enter = icmp ule i8 %start, %n
; CHECK:   br i1 %enter, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
; CHECK:   %ok = icmp ule i8 %i, %n
; CHECK:   call void @use(i1 %ok)
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ne i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_start_at_the_end(i8 %start, i8 %n) {
entry:
  %enter = icmp ule i8 %start, %n
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ok = icmp ule i8 %i, %n
  call void @use(i1 %ok)
  %next = add i8 %i, 1
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @may_step_over(i8 %start, i8 %n) {
; CHECK: entry:
; CHECK:   %enter = icmp ult i8 %start, %n
; CHECK:   br i1 %enter, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
; CHECK:   %ok = icmp ult i8 %i, %n
; CHECK:   call void @use(i1 %ok)
; CHECK:   %next = add i8 %i, 3
; CHECK:   %again = icmp ne i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_step_over(i8 %start, i8 %n) {
entry:
  %enter = icmp ult i8 %start, %n
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ok = icmp ult i8 %i, %n
  call void @use(i1 %ok)
  %next = add i8 %i, 3
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @ordered_test(i8 %start, i8 %n) {
; CHECK: entry:
; CHECK:   %enter = icmp slt i8 %start, %n
; CHECK:   br i1 %enter, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i1 true)
; CHECK:   %next = add i8 %i, 3
; CHECK:   %again = icmp slt i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @ordered_test(i8 %start, i8 %n) {
entry:
  %enter = icmp slt i8 %start, %n
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ok = icmp slt i8 %i, %n
  call void @use(i1 %ok)
  %next = add i8 %i, 3
  %again = icmp slt i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @down_to_zero(i8 %start, i8 %n) {
; CHECK: entry:
; CHECK:   %enter = icmp ult i8 %start, %n
; CHECK:   br i1 %enter, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i1 true)
; CHECK:   %next = add i8 %i, -1
; CHECK:   %again = icmp ne i8 %i, 0
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @down_to_zero(i8 %start, i8 %n) {
entry:
  %enter = icmp ult i8 %start, %n
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ok = icmp ult i8 %i, %n
  call void @use(i1 %ok)
  %next = add i8 %i, -1
  %again = icmp ne i8 %i, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @rising(i8 %start, i8 %n) {
; CHECK: entry:
; CHECK:   %enter = icmp ult i8 %n, %start
; CHECK:   br i1 %enter, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i1 true)
; CHECK:   %next = add nuw i8 %i, 2
; CHECK:   %again = icmp ult i8 %i, 100
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @rising(i8 %start, i8 %n) {
entry:
  %enter = icmp ult i8 %n, %start
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ok = icmp ugt i8 %i, %n
  call void @use(i1 %ok)
  %next = add nuw i8 %i, 2
  %again = icmp ult i8 %i, 100
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @may_wrap(i8 %start, i8 %n) {
; CHECK: entry:
; CHECK:   %enter = icmp ult i8 %n, %start
; CHECK:   br i1 %enter, label %loop, label %exit
; CHECK: loop:
; CHECK:   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
; CHECK:   %ok = icmp ugt i8 %i, %n
; CHECK:   call void @use(i1 %ok)
; CHECK:   %next = add i8 %i, 2
; CHECK:   %again = icmp ugt i8 %i, 100
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_wrap(i8 %start, i8 %n) {
entry:
  %enter = icmp ult i8 %n, %start
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ok = icmp ugt i8 %i, %n
  call void @use(i1 %ok)
  %next = add i8 %i, 2
  %again = icmp ugt i8 %i, 100
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The pointer's test bounds the counter.
; CHECK: define void @counter_beside_pointer(ptr %first, i8 %count) {
; CHECK: entry:
; CHECK:   %n = zext i8 %count to i64
; CHECK:   %end = getelementptr inbounds nuw i16, ptr %first, i64 %n
; CHECK:   br label %head
; CHECK: head:
; CHECK:   %p = phi ptr [ %first, %entry ], [ %p.next, %body ]
; CHECK:   %i = phi i64 [ 0, %entry ], [ %i.next, %body ]
; CHECK:   %done = icmp eq ptr %p, %end
; CHECK:   br i1 %done, label %exit, label %body
; CHECK: body:
; CHECK:   call void @use(i1 true)
; CHECK:   %p.next = getelementptr inbounds nuw i8, ptr %p, i64 2
; CHECK:   %i.next = add i64 %i, 1
; CHECK:   br label %head
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @counter_beside_pointer(ptr %first, i8 %count) {
entry:
  %n = zext i8 %count to i64
  %end = getelementptr inbounds nuw i16, ptr %first, i64 %n
  br label %head
head:
  %p = phi ptr [ %first, %entry ], [ %p.next, %body ]
  %i = phi i64 [ 0, %entry ], [ %i.next, %body ]
  %done = icmp eq ptr %p, %end
  br i1 %done, label %exit, label %body
body:
  %ok = icmp ult i64 %i, %n
  call void @use(i1 %ok)
  %p.next = getelementptr inbounds nuw i8, ptr %p, i64 2
  %i.next = add i64 %i, 1
  br label %head
exit:
  ret void
}

; The loop may be left before it tests %bound, which may then be poison.
; CHECK: define void @bound_not_yet_tested(i8 %n, i1 %leave) {
; CHECK: entry:
; CHECK:   %bound = add nuw i8 %n, -56
; CHECK:   br label %head
; CHECK: head:
; CHECK:   %i = phi i8 [ %n, %entry ], [ %next, %latch ]
; CHECK:   %small = icmp ult i8 %i, 56
; CHECK:   %first = icmp eq i8 %i, %n
; CHECK:   br i1 %first, label %report, label %test
; CHECK: report:
; CHECK:   call void @use(i1 %small)
; CHECK:   br label %test
; CHECK: test:
; CHECK:   br i1 %leave, label %exit, label %latch
; CHECK: latch:
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ne i8 %next, %bound
; CHECK:   br i1 %again, label %head, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @bound_not_yet_tested(i8 %n, i1 %leave) {
entry:
  %bound = add nuw i8 %n, 200
  br label %head
head:
  %i = phi i8 [ %n, %entry ], [ %next, %latch ]
  %small = icmp ult i8 %i, 56
  %first = icmp eq i8 %i, %n
  br i1 %first, label %report, label %test
report:
  call void @use(i1 %small)
  br label %test
test:
  br i1 %leave, label %exit, label %latch
latch:
  %next = add i8 %i, 1
  %again = icmp ne i8 %next, %bound
  br i1 %again, label %head, label %exit
exit:
  ret void
}
