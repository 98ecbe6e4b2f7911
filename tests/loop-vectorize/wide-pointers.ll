; RUN: -passes='loop-vectorize<width=4;interleave=1>'
target datalayout = "e-p:32:32-p272:64:64-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnux32"

; The counter is narrower than these pointers.
; CHECK: define void @far_apart(ptr addrspace(272) %a) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i32 [ 0, %vector.ph ], [ %3, %vector.body ]
; CHECK:   %1 = zext i32 %0 to i64
; CHECK:   %2 = getelementptr i32, ptr addrspace(272) %a, i64 %1
; CHECK:   store <4 x i32> splat (i32 7), ptr addrspace(272) %2, align 4
; CHECK:   %3 = add nuw i32 %0, 4
; CHECK:   %4 = icmp eq i32 %3, 8
; CHECK:   br i1 %4, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   %5 = getelementptr i8, ptr addrspace(272) %a, i64 32
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %6 = phi ptr addrspace(272) [ %a, %entry ], [ %5, %vector.end ]
; CHECK:   %7 = phi i32 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %7, %scalar.ph ], [ %next, %loop ]
; CHECK:   %p = phi ptr addrspace(272) [ %6, %scalar.ph ], [ %p1, %loop ]
; CHECK:   store i32 7, ptr addrspace(272) %p, align 4
; CHECK:   %p1 = getelementptr i8, ptr addrspace(272) %p, i64 4
; CHECK:   %next = add i32 %i, 1
; CHECK:   %done = icmp eq i32 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !3
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @far_apart(ptr addrspace(272) %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr addrspace(272) [ %a, %entry ], [ %p1, %loop ]
  store i32 7, ptr addrspace(272) %p
  %p1 = getelementptr i8, ptr addrspace(272) %p, i64 4
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: !0 = distinct !{!0, !1, !2}
; CHECK: !1 = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: !2 = !{!"llvm.loop.unroll.runtime.disable"}
; CHECK: !3 = distinct !{!3, !1, !2}
