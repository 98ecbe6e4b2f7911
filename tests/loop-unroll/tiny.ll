; RUN: -passes=loop-unroll-tiny

declare void @work(i64)

; CHECK: define void @two_dimensions() {
; CHECK: entry:
; CHECK:   br label %test
; CHECK: test:
; CHECK:   call void @work(i64 0)
; CHECK:   call void @work(i64 1)
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @two_dimensions() {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %is_done = icmp eq i64 %i, 2
  br i1 %is_done, label %done, label %body
body:
  call void @work(i64 %i)
  %next = add i64 %i, 1
  br label %test
done:
  ret void
}

; CHECK: define i64 @walk_of_a_slot(<2 x i64> %pair) {
; CHECK: entry:
; CHECK:   %slot = alloca <2 x i64>, align 16
; CHECK:   store <2 x i64> %pair, ptr %slot, align 16
; CHECK:   %end = getelementptr inbounds i8, ptr %slot, i64 16
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v = load i64, ptr %slot, align 4
; CHECK:   %next = getelementptr inbounds i8, ptr %slot, i64 8
; CHECK:   %v.copy = load i64, ptr %next, align 4
; CHECK:   %more.copy = add i64 %v, %v.copy
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %more.lcssa = phi i64 [ %more.copy, %loop ]
; CHECK:   ret i64 %more.lcssa
; CHECK: }
define i64 @walk_of_a_slot(<2 x i64> %pair) {
entry:
  %slot = alloca <2 x i64>
  store <2 x i64> %pair, ptr %slot
  %end = getelementptr inbounds i8, ptr %slot, i64 16
  br label %loop
loop:
  %p = phi ptr [ %slot, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %v = load i64, ptr %p
  %more = add i64 %sum, %v
  %next = getelementptr inbounds i8, ptr %p, i64 8
  %is_done = icmp eq ptr %next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret i64 %more
}

; CHECK: define void @too_long() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @work(i64 %i)
; CHECK:   %next = add i64 %i, 1
; CHECK:   %is_done = icmp eq i64 %next, 8
; CHECK:   br i1 %is_done, label %done, label %loop
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @too_long() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @work(i64 %i)
  %next = add i64 %i, 1
  %is_done = icmp eq i64 %next, 8
  br i1 %is_done, label %done, label %loop
done:
  ret void
}
