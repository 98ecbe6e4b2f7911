; RUN: -O2
target triple = "x86_64-unknown-linux-gnu"

@counts = global [256 x i32] zeroinitializer, align 16

; CHECK: define void @aligns_its_vectors() #0 {
; CHECK: entry:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %entry ], [ %14, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr @counts, i64 %0
; CHECK:   %2 = load <4 x i32>, ptr %1, align 16
; CHECK:   %3 = getelementptr i8, ptr %1, i64 16
; CHECK:   %4 = load <4 x i32>, ptr %3, align 16
; CHECK:   %5 = add <4 x i32> %2, splat (i32 1)
; CHECK:   %6 = add <4 x i32> %4, splat (i32 1)
; CHECK:   store <4 x i32> %5, ptr %1, align 16
; CHECK:   store <4 x i32> %6, ptr %3, align 16
; CHECK:   %7 = getelementptr i32, ptr @counts, i64 %0
; CHECK:   %8 = getelementptr i8, ptr %7, i64 32
; CHECK:   %9 = load <4 x i32>, ptr %8, align 16
; CHECK:   %10 = getelementptr i8, ptr %7, i64 48
; CHECK:   %11 = load <4 x i32>, ptr %10, align 16
; CHECK:   %12 = add <4 x i32> %9, splat (i32 1)
; CHECK:   %13 = add <4 x i32> %11, splat (i32 1)
; CHECK:   store <4 x i32> %12, ptr %8, align 16
; CHECK:   store <4 x i32> %13, ptr %10, align 16
; CHECK:   %14 = add nuw i64 %0, 16
; CHECK:   %15 = icmp eq i64 %14, 256
; CHECK:   br i1 %15, label %exit, label %vector.body, !llvm.loop !0
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @aligns_its_vectors() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr @counts, i64 %i
  %x = load i32, ptr %p, align 4
  %y = add i32 %x, 1
  store i32 %y, ptr %p, align 4
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: @counts = global [256 x i32] zeroinitializer, align 16
; CHECK: attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) }
; CHECK: !0 = distinct !{!0, !1, !2}
; CHECK: !1 = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: !2 = !{!"llvm.loop.unroll.disable"}
