; RUN: -passes=loop-vectorize
target triple = "x86_64-unknown-linux-gnu"

; CHECK: define void @long(ptr noalias %a, ptr noalias %b, i64 %n) !prof !0 {
; CHECK: entry:
; CHECK:   %small = and i64 %n, 15
; CHECK:   %count = add i64 %small, 1
; CHECK:   %0 = icmp ult i64 %count, 4
; CHECK:   br i1 %0, label %scalar.ph, label %vector.setup, !prof !1
; CHECK: vector.setup:
; CHECK:   %1 = and i64 %count, -4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %11, %vector.body ]
; CHECK:   %3 = getelementptr i64, ptr %b, i64 %2
; CHECK:   %4 = load <2 x i64>, ptr %3, align 8
; CHECK:   %5 = getelementptr i8, ptr %3, i64 16
; CHECK:   %6 = load <2 x i64>, ptr %5, align 8
; CHECK:   %7 = add nsw <2 x i64> %4, splat (i64 1)
; CHECK:   %8 = add nsw <2 x i64> %6, splat (i64 1)
; CHECK:   %9 = getelementptr i64, ptr %a, i64 %2
; CHECK:   store <2 x i64> %7, ptr %9, align 8
; CHECK:   %10 = getelementptr i8, ptr %9, i64 16
; CHECK:   store <2 x i64> %8, ptr %10, align 8
; CHECK:   %11 = add nuw i64 %2, 4
; CHECK:   %12 = icmp eq i64 %11, %1
; CHECK:   br i1 %12, label %vector.end, label %vector.body, !prof !2, !llvm.loop !3
; CHECK: vector.end:
; CHECK:   %13 = add i64 %1, -1
; CHECK:   %14 = icmp eq i64 %1, %count
; CHECK:   br i1 %14, label %exit, label %scalar.ph, !prof !6
; CHECK: scalar.ph:
; CHECK:   %15 = phi i64 [ 0, %entry ], [ %1, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %15, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i64, ptr %b, i64 %i
; CHECK:   %x = load i64, ptr %px, align 8
; CHECK:   %y = add nsw i64 %x, 1
; CHECK:   %to = getelementptr inbounds i64, ptr %a, i64 %i
; CHECK:   store i64 %y, ptr %to, align 8
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, %count
; CHECK:   br i1 %done, label %exit, label %loop, !prof !7, !llvm.loop !8
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @long(ptr noalias %a, ptr noalias %b, i64 %n) !prof !0 {
entry:
  %small = and i64 %n, 15
  %count = add i64 %small, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i64, ptr %b, i64 %i
  %x = load i64, ptr %px
  %y = add nsw i64 %x, 1
  %to = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop, !prof !1
exit:
  ret void
}

; CHECK: define void @short(ptr %a, ptr %b, i64 %n) !prof !0 {
; CHECK: entry:
; CHECK:   %small = and i64 %n, 15
; CHECK:   %count = add i64 %small, 1
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i64, ptr %b, i64 %i
; CHECK:   %x = load i64, ptr %px, align 8
; CHECK:   %y = add nsw i64 %x, 1
; CHECK:   %to = getelementptr inbounds i64, ptr %a, i64 %i
; CHECK:   store i64 %y, ptr %to, align 8
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, %count
; CHECK:   br i1 %done, label %exit, label %loop, !prof !9
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @short(ptr %a, ptr %b, i64 %n) !prof !0 {
entry:
  %small = and i64 %n, 15
  %count = add i64 %small, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i64, ptr %b, i64 %i
  %x = load i64, ptr %px
  %y = add nsw i64 %x, 1
  %to = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop, !prof !2
exit:
  ret void
}

!0 = !{!"function_entry_count", i64 10}
!1 = !{!"branch_weights", i32 10, i32 120}
!2 = !{!"branch_weights", i32 10, i32 2}

; CHECK: !0 = !{!"function_entry_count", i64 10}
; CHECK: !1 = !{!"branch_weights", i32 1, i32 127}
; CHECK: !2 = !{!"branch_weights", i32 1, i32 2}
; CHECK: !3 = distinct !{!3, !4, !5}
; CHECK: !4 = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: !5 = !{!"llvm.loop.unroll.runtime.disable"}
; CHECK: !6 = !{!"branch_weights", i32 1, i32 3}
; CHECK: !7 = !{!"branch_weights", i32 1, i32 0}
; CHECK: !8 = distinct !{!8, !4, !5}
; CHECK: !9 = !{!"branch_weights", i32 10, i32 2}
