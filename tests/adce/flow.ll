; RUN: -passes='adce'
declare void @use(i32)

; A counter that only feeds itself goes. The loop stays, since it may never end.
; CHECK: define void @dead_cycle(i1 %c) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 %c, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @dead_cycle(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

; A branch that only a dead phi depends on goes with its condition.
; CHECK: define i32 @dead_branch(i32 %a) {
; CHECK: entry:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i32 %a
; CHECK: }
define i32 @dead_branch(i32 %a) {
entry:
  %c = icmp eq i32 %a, 0
  br i1 %c, label %then, label %join
then:
  %b = mul i32 %a, %a
  br label %join
join:
  %p = phi i32 [ %a, %entry ], [ %b, %then ]
  ret i32 %a
}

; A live phi needs the branch, and so does a call: no change.
; CHECK: define i32 @live_branches(i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %p = phi i32 [ 1, %entry ], [ 2, %then ]
; CHECK:   br i1 %d, label %call, label %end
; CHECK: call:
; CHECK:   call void @use(i32 0)
; CHECK:   br label %end
; CHECK: end:
; CHECK:   ret i32 %p
; CHECK: }
define i32 @live_branches(i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ 1, %entry ], [ 2, %then ]
  br i1 %d, label %call, label %end
call:
  call void @use(i32 0)
  br label %end
end:
  ret i32 %p
}

; A later branch of the loop feeds an earlier one through the header's phi: no change.
; CHECK: define void @through_the_header(i1 %c, i1 %again) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %flag = phi i1 [ false, %entry ], [ %next, %latch ]
; CHECK:   br i1 %flag, label %call, label %choose
; CHECK: call:
; CHECK:   call void @use(i32 0)
; CHECK:   ret void
; CHECK: choose:
; CHECK:   br i1 %c, label %set, label %latch
; CHECK: set:
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = phi i1 [ false, %choose ], [ true, %set ]
; CHECK:   br i1 %again, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @through_the_header(i1 %c, i1 %again) {
entry:
  br label %loop
loop:
  %flag = phi i1 [ false, %entry ], [ %next, %latch ]
  br i1 %flag, label %call, label %choose
call:
  call void @use(i32 0)
  ret void
choose:
  br i1 %c, label %set, label %latch
set:
  br label %latch
latch:
  %next = phi i1 [ false, %choose ], [ true, %set ]
  br i1 %again, label %loop, label %end
end:
  ret void
}
