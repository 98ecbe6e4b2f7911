; RUN: -passes='loop-vectorize<width=4;interleave=1>'
target triple = "x86_64-unknown-linux-gnu"

; CHECK: define void @swaps_pairs(ptr noalias %a, ptr noalias %b) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %1 = mul i64 %0, 8
; CHECK:   %2 = getelementptr i8, ptr %b, i64 %1
; CHECK:   %3 = load <8 x i32>, ptr %2, align 4
; CHECK:   %4 = shufflevector <8 x i32> %3, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
; CHECK:   %5 = shufflevector <8 x i32> %3, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
; CHECK:   %6 = mul i64 %0, 8
; CHECK:   %7 = getelementptr i8, ptr %a, i64 %6
; CHECK:   %8 = shufflevector <4 x i32> %5, <4 x i32> %4, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
; CHECK:   %9 = shufflevector <8 x i32> %8, <8 x i32> poison, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
; CHECK:   store <8 x i32> %9, ptr %7, align 4
; CHECK:   %10 = add nuw i64 %0, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %12 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %12, %scalar.ph ], [ %next, %loop ]
; CHECK:   %j = shl i64 %i, 1
; CHECK:   %k = or disjoint i64 %j, 1
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %j
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %py = getelementptr inbounds i32, ptr %b, i64 %k
; CHECK:   %y = load i32, ptr %py, align 4
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %j
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %second = getelementptr inbounds i32, ptr %a, i64 %k
; CHECK:   store i32 %x, ptr %second, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !3
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @swaps_pairs(ptr noalias %a, ptr noalias %b) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = shl i64 %i, 1
  %k = or disjoint i64 %j, 1
  %px = getelementptr inbounds i32, ptr %b, i64 %j
  %x = load i32, ptr %px
  %py = getelementptr inbounds i32, ptr %b, i64 %k
  %y = load i32, ptr %py
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %to
  %second = getelementptr inbounds i32, ptr %a, i64 %k
  store i32 %x, ptr %second
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The gap of the last iteration may lie beyond the object, so that is left to the scalar loop.
; CHECK: define void @skips_elements(ptr noalias %a, ptr noalias %b) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %6, %vector.body ]
; CHECK:   %1 = mul i64 %0, 8
; CHECK:   %2 = getelementptr i8, ptr %b, i64 %1
; CHECK:   %3 = load <8 x i32>, ptr %2, align 4
; CHECK:   %4 = shufflevector <8 x i32> %3, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
; CHECK:   %5 = getelementptr i32, ptr %a, i64 %0
; CHECK:   store <4 x i32> %4, ptr %5, align 4
; CHECK:   %6 = add nuw i64 %0, 4
; CHECK:   %7 = icmp eq i64 %6, 4
; CHECK:   br i1 %7, label %vector.end, label %vector.body, !llvm.loop !4
; CHECK: vector.end:
; CHECK:   br label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %8 = phi i64 [ 0, %entry ], [ 4, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %8, %scalar.ph ], [ %next, %loop ]
; CHECK:   %j = shl i64 %i, 1
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %j
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !5
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @skips_elements(ptr noalias %a, ptr noalias %b) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = shl i64 %i, 1
  %px = getelementptr inbounds i32, ptr %b, i64 %j
  %x = load i32, ptr %px
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Stores leave their gaps alone.
; CHECK: define void @stores_with_gaps(ptr noalias %a, ptr noalias %b) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %14, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %b, i64 %0
; CHECK:   %2 = load i32, ptr %1, align 4
; CHECK:   %3 = getelementptr i8, ptr %1, i64 4
; CHECK:   %4 = load i32, ptr %3, align 4
; CHECK:   %5 = getelementptr i8, ptr %1, i64 8
; CHECK:   %6 = load i32, ptr %5, align 4
; CHECK:   %7 = getelementptr i8, ptr %1, i64 12
; CHECK:   %8 = load i32, ptr %7, align 4
; CHECK:   %9 = mul i64 %0, 8
; CHECK:   %10 = getelementptr i8, ptr %a, i64 %9
; CHECK:   store i32 %2, ptr %10, align 4
; CHECK:   %11 = getelementptr i8, ptr %10, i64 8
; CHECK:   store i32 %4, ptr %11, align 4
; CHECK:   %12 = getelementptr i8, ptr %10, i64 16
; CHECK:   store i32 %6, ptr %12, align 4
; CHECK:   %13 = getelementptr i8, ptr %10, i64 24
; CHECK:   store i32 %8, ptr %13, align 4
; CHECK:   %14 = add nuw i64 %0, 4
; CHECK:   %15 = icmp eq i64 %14, 8
; CHECK:   br i1 %15, label %vector.end, label %vector.body, !llvm.loop !6
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %16 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %16, %scalar.ph ], [ %next, %loop ]
; CHECK:   %j = shl i64 %i, 1
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %j
; CHECK:   store i32 %x, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !7
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @stores_with_gaps(ptr noalias %a, ptr noalias %b) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = shl i64 %i, 1
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @averages_bytes(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %1 = getelementptr i8, ptr %a, i64 %0
; CHECK:   %2 = load <4 x i8>, ptr %1, align 1
; CHECK:   %3 = getelementptr i8, ptr %b, i64 %0
; CHECK:   %4 = load <4 x i8>, ptr %3, align 1
; CHECK:   %5 = zext <4 x i8> %2 to <4 x i16>
; CHECK:   %6 = zext <4 x i8> %4 to <4 x i16>
; CHECK:   %7 = add <4 x i16> %5, %6
; CHECK:   %8 = udiv <4 x i16> %7, splat (i16 3)
; CHECK:   %9 = trunc <4 x i16> %8 to <4 x i8>
; CHECK:   store <4 x i8> %9, ptr %1, align 1
; CHECK:   %10 = add nuw i64 %0, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !8
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %12 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %12, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i8, ptr %a, i64 %i
; CHECK:   %x = load i8, ptr %px, align 1
; CHECK:   %py = getelementptr inbounds i8, ptr %b, i64 %i
; CHECK:   %y = load i8, ptr %py, align 1
; CHECK:   %wx = zext i8 %x to i32
; CHECK:   %wy = zext i8 %y to i32
; CHECK:   %sum = add nuw nsw i32 %wx, %wy
; CHECK:   %third = udiv i32 %sum, 3
; CHECK:   %z = trunc i32 %third to i8
; CHECK:   store i8 %z, ptr %px, align 1
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !9
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @averages_bytes(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load i8, ptr %px
  %py = getelementptr inbounds i8, ptr %b, i64 %i
  %y = load i8, ptr %py
  %wx = zext i8 %x to i32
  %wy = zext i8 %y to i32
  %sum = add nuw nsw i32 %wx, %wy
  %third = udiv i32 %sum, 3
  %z = trunc i32 %third to i8
  store i8 %z, ptr %px
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @blends_bytes(ptr noalias %a, ptr noalias %b, i8 noundef %alpha) {
; CHECK: entry:
; CHECK:   %t = zext i8 %alpha to i32
; CHECK:   %rest = xor i32 %t, 255
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %0 = trunc i32 %t to i16
; CHECK:   %1 = trunc i32 %rest to i16
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %2 = insertelement <4 x i16> poison, i16 %0, i64 0
; CHECK:   %3 = shufflevector <4 x i16> %2, <4 x i16> poison, <4 x i32> zeroinitializer
; CHECK:   %4 = insertelement <4 x i16> poison, i16 %1, i64 0
; CHECK:   %5 = shufflevector <4 x i16> %4, <4 x i16> poison, <4 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %6 = phi i64 [ 0, %vector.ph ], [ %18, %vector.body ]
; CHECK:   %7 = getelementptr i8, ptr %a, i64 %6
; CHECK:   %8 = load <4 x i8>, ptr %7, align 1
; CHECK:   %9 = getelementptr i8, ptr %b, i64 %6
; CHECK:   %10 = load <4 x i8>, ptr %9, align 1
; CHECK:   %11 = zext <4 x i8> %8 to <4 x i16>
; CHECK:   %12 = mul <4 x i16> %11, %3
; CHECK:   %13 = zext <4 x i8> %10 to <4 x i16>
; CHECK:   %14 = mul <4 x i16> %5, %13
; CHECK:   %15 = add <4 x i16> %12, %14
; CHECK:   %16 = udiv <4 x i16> %15, splat (i16 255)
; CHECK:   %17 = trunc <4 x i16> %16 to <4 x i8>
; CHECK:   store <4 x i8> %17, ptr %7, align 1
; CHECK:   %18 = add nuw i64 %6, 4
; CHECK:   %19 = icmp eq i64 %18, 8
; CHECK:   br i1 %19, label %vector.end, label %vector.body, !llvm.loop !10
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %20 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %20, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i8, ptr %a, i64 %i
; CHECK:   %x = load i8, ptr %px, align 1
; CHECK:   %py = getelementptr inbounds i8, ptr %b, i64 %i
; CHECK:   %y = load i8, ptr %py, align 1
; CHECK:   %wx = zext i8 %x to i32
; CHECK:   %wy = zext i8 %y to i32
; CHECK:   %u = mul i32 %wx, %t
; CHECK:   %v = mul i32 %rest, %wy
; CHECK:   %sum = add i32 %u, %v
; CHECK:   %mean = udiv i32 %sum, 255
; CHECK:   %z = trunc i32 %mean to i8
; CHECK:   store i8 %z, ptr %px, align 1
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !11
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @blends_bytes(ptr noalias %a, ptr noalias %b, i8 noundef %alpha) {
entry:
  %t = zext i8 %alpha to i32
  %rest = xor i32 %t, 255
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load i8, ptr %px
  %py = getelementptr inbounds i8, ptr %b, i64 %i
  %y = load i8, ptr %py
  %wx = zext i8 %x to i32
  %wy = zext i8 %y to i32
  %u = mul i32 %wx, %t
  %v = mul i32 %rest, %wy
  %sum = add i32 %u, %v
  %mean = udiv i32 %sum, 255
  %z = trunc i32 %mean to i8
  store i8 %z, ptr %px
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

attributes #0 = { "target-cpu"="x86-64-v3" }

; CHECK: attributes #0 = { "target-cpu"="x86-64-v3" }
; CHECK: !0 = distinct !{!0, !1, !2}
; CHECK: !1 = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: !2 = !{!"llvm.loop.unroll.runtime.disable"}
; CHECK: !3 = distinct !{!3, !1, !2}
; CHECK: !4 = distinct !{!4, !1, !2}
; CHECK: !5 = distinct !{!5, !1, !2}
; CHECK: !6 = distinct !{!6, !1, !2}
; CHECK: !7 = distinct !{!7, !1, !2}
; CHECK: !8 = distinct !{!8, !1, !2}
; CHECK: !9 = distinct !{!9, !1, !2}
; CHECK: !10 = distinct !{!10, !1, !2}
; CHECK: !11 = distinct !{!11, !1, !2}
