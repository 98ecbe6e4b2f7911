; RUN: -passes=loop-unroll-full

declare void @use(i8)
declare i1 @more()

; CHECK: define void @separator(i8 %n) {
; CHECK: entry:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   call void @use(i8 0)
; CHECK:   %more.copy = call i1 @more()
; CHECK:   br i1 %more.copy, label %loop, label %done
; CHECK: loop:
; CHECK:   %i = phi i8 [ 64, %loop.copy ], [ %next, %loop ]
; CHECK:   call void @use(i8 44)
; CHECK:   call void @use(i8 %i)
; CHECK:   %next = add nuw i8 %i, 64
; CHECK:   %more = call i1 @more()
; CHECK:   br i1 %more, label %loop, label %done, !llvm.loop !0
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @separator(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %is_first = icmp eq i8 %i, 0
  br i1 %is_first, label %latch, label %separate
separate:
  call void @use(i8 44)
  br label %latch
latch:
  call void @use(i8 %i)
  %next = add nuw i8 %i, 64
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The counter comes back to its start.
; CHECK: define void @wraps(i8 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %is_first = icmp eq i8 %i, 0
; CHECK:   br i1 %is_first, label %latch, label %separate
; CHECK: separate:
; CHECK:   call void @use(i8 44)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   call void @use(i8 %i)
; CHECK:   %next = add i8 %i, 64
; CHECK:   %more = call i1 @more()
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @wraps(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %is_first = icmp eq i8 %i, 0
  br i1 %is_first, label %latch, label %separate
separate:
  call void @use(i8 44)
  br label %latch
latch:
  call void @use(i8 %i)
  %next = add i8 %i, 64
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @tests_another_value(i8 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %is_first = icmp eq i8 %i, %n
; CHECK:   br i1 %is_first, label %latch, label %separate
; CHECK: separate:
; CHECK:   call void @use(i8 44)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   call void @use(i8 %i)
; CHECK:   %next = add nuw i8 %i, 64
; CHECK:   %more = call i1 @more()
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @tests_another_value(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %is_first = icmp eq i8 %i, %n
  br i1 %is_first, label %latch, label %separate
separate:
  call void @use(i8 44)
  br label %latch
latch:
  call void @use(i8 %i)
  %next = add nuw i8 %i, 64
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret void
}


; CHECK: define <2 x i8> @tests_each_lane(<2 x i8> %start) {
; CHECK: entry:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %next.copy = add nuw <2 x i8> %start, splat (i8 1)
; CHECK:   %more.copy = call i1 @more()
; CHECK:   br i1 %more.copy, label %loop, label %done
; CHECK: loop:
; CHECK:   %lanes = phi <2 x i8> [ %next.copy, %loop.copy ], [ %next, %loop ]
; CHECK:   %chosen = select <2 x i1> zeroinitializer, <2 x i8> zeroinitializer, <2 x i8> %lanes
; CHECK:   %swapped = shufflevector <2 x i1> zeroinitializer, <2 x i1> poison, <2 x i32> <i32 1, i32 0>
; CHECK:   %extra = zext <2 x i1> %swapped to <2 x i8>
; CHECK:   %sum = add <2 x i8> %chosen, %extra
; CHECK:   %next = add nuw <2 x i8> %lanes, splat (i8 1)
; CHECK:   %more = call i1 @more()
; CHECK:   br i1 %more, label %loop, label %done, !llvm.loop !2
; CHECK: done:
; CHECK:   %sum.lcssa = phi <2 x i8> [ %sum, %loop ], [ splat (i8 1), %loop.copy ]
; CHECK:   ret <2 x i8> %sum.lcssa
; CHECK: }
define <2 x i8> @tests_each_lane(<2 x i8> %start) {
entry:
  br label %loop
loop:
  %lanes = phi <2 x i8> [ %start, %entry ], [ %next, %loop ]
  %is_first = icmp eq <2 x i8> %lanes, %start
  %chosen = select <2 x i1> %is_first, <2 x i8> zeroinitializer, <2 x i8> %lanes
  %swapped = shufflevector <2 x i1> %is_first, <2 x i1> poison, <2 x i32> <i32 1, i32 0>
  %extra = zext <2 x i1> %swapped to <2 x i8>
  %sum = add <2 x i8> %chosen, %extra
  %next = add nuw <2 x i8> %lanes, splat (i8 1)
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret <2 x i8> %sum
}

; CHECK: !0 = distinct !{!0, !1}
; CHECK: !1 = !{!"llvm.loop.peeled.count", i32 1}
; CHECK: !2 = distinct !{!2, !1}
