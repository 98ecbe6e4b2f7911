; RUN: -passes=loop-vectorize
target triple = "aarch64-unknown-linux-gnu"

; CHECK: define void @adds(ptr noalias %a, ptr noalias %b, i64 %n) {
; CHECK: entry:
; CHECK:   %small = and i64 %n, 127
; CHECK:   %count = add i64 %small, 1
; CHECK:   %0 = icmp ult i64 %count, 8
; CHECK:   br i1 %0, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %1 = and i64 %count, -8
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %11, %vector.body ]
; CHECK:   %3 = getelementptr i32, ptr %b, i64 %2
; CHECK:   %4 = load <4 x i32>, ptr %3, align 4
; CHECK:   %5 = getelementptr i8, ptr %3, i64 16
; CHECK:   %6 = load <4 x i32>, ptr %5, align 4
; CHECK:   %7 = add nsw <4 x i32> %4, splat (i32 1)
; CHECK:   %8 = add nsw <4 x i32> %6, splat (i32 1)
; CHECK:   %9 = getelementptr i32, ptr %a, i64 %2
; CHECK:   store <4 x i32> %7, ptr %9, align 4
; CHECK:   %10 = getelementptr i8, ptr %9, i64 16
; CHECK:   store <4 x i32> %8, ptr %10, align 4
; CHECK:   %11 = add nuw i64 %2, 8
; CHECK:   %12 = icmp eq i64 %11, %1
; CHECK:   br i1 %12, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   %13 = add i64 %1, -1
; CHECK:   %14 = icmp eq i64 %1, %count
; CHECK:   br i1 %14, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %15 = phi i64 [ 0, %entry ], [ %1, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %15, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, %count
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !3
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @adds(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  %small = and i64 %n, 127
  %count = add i64 %small, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %y = add nsw i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Each lane would be divided alone.
; CHECK: define void @divides(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i64, ptr %b, i64 %i
; CHECK:   %x = load i64, ptr %px, align 8
; CHECK:   %y = udiv i64 1000, %x
; CHECK:   %to = getelementptr inbounds i64, ptr %a, i64 %i
; CHECK:   store i64 %y, ptr %to, align 8
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @divides(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i64, ptr %b, i64 %i
  %x = load i64, ptr %px
  %y = udiv i64 1000, %x
  %to = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: !0 = distinct !{!0, !1, !2}
; CHECK: !1 = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: !2 = !{!"llvm.loop.unroll.runtime.disable"}
; CHECK: !3 = distinct !{!3, !1, !2}
