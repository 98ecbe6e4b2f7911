; RUN: -passes=loop-vectorize
target triple = "x86_64-unknown-linux-gnu"

; CHECK: define void @adds(ptr noalias %a, ptr noalias %b, i64 %n) #0 {
; CHECK: entry:
; CHECK:   %small = and i64 %n, 127
; CHECK:   %count = add i64 %small, 1
; CHECK:   %0 = icmp ult i64 %count, 4
; CHECK:   br i1 %0, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %1 = and i64 %count, -32
; CHECK:   %2 = icmp eq i64 %1, 0
; CHECK:   br i1 %2, label %vector.rest, label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %3 = phi i64 [ 0, %vector.ph ], [ %20, %vector.body ]
; CHECK:   %4 = getelementptr i32, ptr %b, i64 %3
; CHECK:   %5 = load <8 x i32>, ptr %4, align 4
; CHECK:   %6 = getelementptr i8, ptr %4, i64 32
; CHECK:   %7 = load <8 x i32>, ptr %6, align 4
; CHECK:   %8 = getelementptr i8, ptr %4, i64 64
; CHECK:   %9 = load <8 x i32>, ptr %8, align 4
; CHECK:   %10 = getelementptr i8, ptr %4, i64 96
; CHECK:   %11 = load <8 x i32>, ptr %10, align 4
; CHECK:   %12 = add nsw <8 x i32> %5, splat (i32 1)
; CHECK:   %13 = add nsw <8 x i32> %7, splat (i32 1)
; CHECK:   %14 = add nsw <8 x i32> %9, splat (i32 1)
; CHECK:   %15 = add nsw <8 x i32> %11, splat (i32 1)
; CHECK:   %16 = getelementptr i32, ptr %a, i64 %3
; CHECK:   store <8 x i32> %12, ptr %16, align 4
; CHECK:   %17 = getelementptr i8, ptr %16, i64 32
; CHECK:   store <8 x i32> %13, ptr %17, align 4
; CHECK:   %18 = getelementptr i8, ptr %16, i64 64
; CHECK:   store <8 x i32> %14, ptr %18, align 4
; CHECK:   %19 = getelementptr i8, ptr %16, i64 96
; CHECK:   store <8 x i32> %15, ptr %19, align 4
; CHECK:   %20 = add nuw i64 %3, 32
; CHECK:   %21 = icmp eq i64 %20, %1
; CHECK:   br i1 %21, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   %22 = add i64 %1, -1
; CHECK:   %23 = icmp eq i64 %1, %count
; CHECK:   br i1 %23, label %exit, label %vector.rest
; CHECK: vector.rest:
; CHECK:   %24 = phi i64 [ 0, %vector.setup ], [ %1, %vector.end ]
; CHECK:   %25 = phi i64 [ 0, %vector.setup ], [ %1, %vector.end ]
; CHECK:   %26 = and i64 %count, -4
; CHECK:   %27 = icmp eq i64 %26, %24
; CHECK:   br i1 %27, label %scalar.ph, label %vector.ph1
; CHECK: vector.ph1:
; CHECK:   br label %vector.body1
; CHECK: vector.body1:
; CHECK:   %28 = phi i64 [ %24, %vector.ph1 ], [ %33, %vector.body1 ]
; CHECK:   %29 = getelementptr i32, ptr %b, i64 %28
; CHECK:   %30 = load <4 x i32>, ptr %29, align 4
; CHECK:   %31 = add nsw <4 x i32> %30, splat (i32 1)
; CHECK:   %32 = getelementptr i32, ptr %a, i64 %28
; CHECK:   store <4 x i32> %31, ptr %32, align 4
; CHECK:   %33 = add nuw i64 %28, 4
; CHECK:   %34 = icmp eq i64 %33, %26
; CHECK:   br i1 %34, label %vector.end1, label %vector.body1, !llvm.loop !3
; CHECK: vector.end1:
; CHECK:   %35 = add i64 %26, -1
; CHECK:   %36 = icmp eq i64 %26, %count
; CHECK:   br i1 %36, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %37 = phi i64 [ 0, %entry ], [ %25, %vector.rest ], [ %26, %vector.end1 ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %37, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, %count
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !4
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @adds(ptr noalias %a, ptr noalias %b, i64 %n) #0 {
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
; CHECK: define void @divides(ptr noalias %a, ptr noalias %b) #0 {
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
define void @divides(ptr noalias %a, ptr noalias %b) #0 {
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

; CHECK: define void @smaller_without_a_remainder(ptr noalias %a, ptr noalias %b) #1 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %5, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %b, i64 %0
; CHECK:   %2 = load <4 x i32>, ptr %1, align 4
; CHECK:   %3 = add nsw <4 x i32> %2, splat (i32 1)
; CHECK:   %4 = getelementptr i32, ptr %a, i64 %0
; CHECK:   store <4 x i32> %3, ptr %4, align 4
; CHECK:   %5 = add nuw i64 %0, 4
; CHECK:   %6 = icmp eq i64 %5, 32
; CHECK:   br i1 %6, label %vector.end, label %vector.body, !llvm.loop !5
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %7 = phi i64 [ 0, %entry ], [ 32, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %7, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 32
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !6
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @smaller_without_a_remainder(ptr noalias %a, ptr noalias %b) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %y = add nsw i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 32
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @larger_with_one(ptr noalias %a, ptr noalias %b) #1 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 33
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @larger_with_one(ptr noalias %a, ptr noalias %b) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %y = add nsw i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 33
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @must_not_touch_vectors(ptr noalias %a, ptr noalias %b) #2 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 32
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @must_not_touch_vectors(ptr noalias %a, ptr noalias %b) noimplicitfloat {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %y = add nsw i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 32
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

attributes #0 = { "target-cpu"="x86-64-v3" }


; SSE2 multiplies the unsigned halves of 64-bit lanes in one instruction, but not the signed ones.
; CHECK: define i64 @signed_products_with_sse2(ptr %a, ptr %b) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   %py = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = load i32, ptr %py, align 4
; CHECK:   %wide.x = sext i32 %x to i64
; CHECK:   %wide.y = sext i32 %y to i64
; CHECK:   %product = mul i64 %wide.x, %wide.y
; CHECK:   %more = add i64 %sum, %product
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 32
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %more.lcssa = phi i64 [ %more, %loop ]
; CHECK:   ret i64 %more.lcssa
; CHECK: }
define i64 @signed_products_with_sse2(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %py = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %y = load i32, ptr %py
  %wide.x = sext i32 %x to i64
  %wide.y = sext i32 %y to i64
  %product = mul i64 %wide.x, %wide.y
  %more = add i64 %sum, %product
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 32
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %more
}

; CHECK: attributes #0 = { "target-cpu"="x86-64-v3" }
; CHECK: attributes #1 = { optsize }
; CHECK: attributes #2 = { noimplicitfloat }
; CHECK: !0 = distinct !{!0, !1, !2}
; CHECK: !1 = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: !2 = !{!"llvm.loop.unroll.runtime.disable"}
; CHECK: !3 = distinct !{!3, !1, !2}
; CHECK: !4 = distinct !{!4, !1, !2}
; CHECK: !5 = distinct !{!5, !1, !2}
; CHECK: !6 = distinct !{!6, !1, !2}
