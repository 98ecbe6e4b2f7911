; RUN: -passes=loop-vectorize
target triple = "wasm32-unknown-unknown"

; CHECK: define void @with_simd(ptr noalias %a, ptr noalias %b) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i32 [ 0, %vector.ph ], [ %5, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %b, i32 %0
; CHECK:   %2 = load <4 x i32>, ptr %1, align 4
; CHECK:   %3 = add nsw <4 x i32> %2, splat (i32 1)
; CHECK:   %4 = getelementptr i32, ptr %a, i32 %0
; CHECK:   store <4 x i32> %3, ptr %4, align 4
; CHECK:   %5 = add nuw i32 %0, 4
; CHECK:   %6 = icmp eq i32 %5, 32
; CHECK:   br i1 %6, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %7 = phi i32 [ 0, %entry ], [ 32, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %7, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i32 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i32 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %done = icmp eq i32 %next, 32
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !3
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @with_simd(ptr noalias %a, ptr noalias %b) "target-features"="+simd128" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i32 %i
  %x = load i32, ptr %px
  %y = add nsw i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i32 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 32
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @without(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i32 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i32 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %done = icmp eq i32 %next, 32
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @without(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i32 %i
  %x = load i32, ptr %px
  %y = add nsw i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i32 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 32
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: attributes #0 = { "target-features"="+simd128" }
; CHECK: !0 = distinct !{!0, !1, !2}
; CHECK: !1 = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: !2 = !{!"llvm.loop.unroll.runtime.disable"}
; CHECK: !3 = distinct !{!3, !1, !2}
