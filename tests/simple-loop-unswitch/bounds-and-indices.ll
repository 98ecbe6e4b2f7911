; RUN: -passes=simple-loop-unswitch<nontrivial>

declare void @use(i8)

; The first iteration branches on %c in any case, so it needs no freeze.
; CHECK: define void @tested_at_once(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   br i1 %c, label %loop.preheader, label %loop.copy.preheader
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ %next, %loop ], [ 0, %loop.preheader ]
; CHECK:   store i8 %i, ptr %p, align 1
; CHECK:   %next = add i8 %i, 1
; CHECK:   %more = icmp ult i8 %next, 3
; CHECK:   br i1 %more, label %loop, label %done.exit
; CHECK: loop.copy.preheader:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %i.copy = phi i8 [ %next.copy, %loop.copy ], [ 0, %loop.copy.preheader ]
; CHECK:   %next.copy = add i8 %i.copy, 1
; CHECK:   %more.copy = icmp ult i8 %next.copy, 3
; CHECK:   br i1 %more.copy, label %loop.copy, label %done.exit1
; CHECK: done.exit:
; CHECK:   br label %done
; CHECK: done.exit1:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @tested_at_once(i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %write, label %latch
write:
  store i8 %i, ptr %p
  br label %latch
latch:
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The call may never return.
; CHECK: define void @tested_after_a_call(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   %0 = freeze i1 %c
; CHECK:   br i1 %0, label %loop.preheader, label %loop.copy.preheader
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ %next, %loop ], [ 0, %loop.preheader ]
; CHECK:   call void @use(i8 %i)
; CHECK:   store i8 %i, ptr %p, align 1
; CHECK:   %next = add i8 %i, 1
; CHECK:   %more = icmp ult i8 %next, 3
; CHECK:   br i1 %more, label %loop, label %done.exit
; CHECK: loop.copy.preheader:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %i.copy = phi i8 [ %next.copy, %loop.copy ], [ 0, %loop.copy.preheader ]
; CHECK:   call void @use(i8 %i.copy)
; CHECK:   %next.copy = add i8 %i.copy, 1
; CHECK:   %more.copy = icmp ult i8 %next.copy, 3
; CHECK:   br i1 %more.copy, label %loop.copy, label %done.exit1
; CHECK: done.exit:
; CHECK:   br label %done
; CHECK: done.exit1:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @tested_after_a_call(i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  call void @use(i8 %i)
  br i1 %c, label %write, label %latch
write:
  store i8 %i, ptr %p
  br label %latch
latch:
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @broadcast(i1 %is_whole, ptr %from, ptr %to) {
; CHECK: entry:
; CHECK:   %0 = freeze i1 %is_whole
; CHECK:   br i1 %0, label %loop.preheader, label %loop.copy.preheader
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %next, %loop ], [ 0, %loop.preheader ]
; CHECK:   %source = getelementptr i8, ptr %from, i64 %i
; CHECK:   %v = load i8, ptr %source, align 1
; CHECK:   %target = getelementptr i8, ptr %to, i64 %i
; CHECK:   store i8 %v, ptr %target, align 1
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done.exit
; CHECK: loop.copy.preheader:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %i.copy = phi i64 [ %next.copy, %loop.copy ], [ 0, %loop.copy.preheader ]
; CHECK:   %v.copy = load i8, ptr %from, align 1
; CHECK:   %target.copy = getelementptr i8, ptr %to, i64 %i.copy
; CHECK:   store i8 %v.copy, ptr %target.copy, align 1
; CHECK:   %next.copy = add i64 %i.copy, 1
; CHECK:   %more.copy = icmp ult i64 %next.copy, 3
; CHECK:   br i1 %more.copy, label %loop.copy, label %done.exit1
; CHECK: done.exit:
; CHECK:   br label %done
; CHECK: done.exit1:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @broadcast(i1 %is_whole, ptr %from, ptr %to) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = select i1 %is_whole, i64 %i, i64 0
  %source = getelementptr i8, ptr %from, i64 %index
  %v = load i8, ptr %source
  %target = getelementptr i8, ptr %to, i64 %i
  store i8 %v, ptr %target
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}
