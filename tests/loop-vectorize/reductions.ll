; RUN: -passes='loop-vectorize<width=2;interleave=2>'
target triple = "x86_64-unknown-linux-gnu"

; The sums of the lanes may overflow where the scalar does not.
; CHECK: define i32 @sum(ptr %b, i32 %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <2 x i32> zeroinitializer, i32 %start, i64 0
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %1 = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %9, %vector.body ]
; CHECK:   %2 = phi <2 x i32> [ %0, %vector.ph ], [ %8, %vector.body ]
; CHECK:   %3 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %4 = getelementptr i32, ptr %b, i64 %3
; CHECK:   %5 = load <2 x i32>, ptr %4, align 4
; CHECK:   %6 = getelementptr i8, ptr %4, i64 8
; CHECK:   %7 = load <2 x i32>, ptr %6, align 4
; CHECK:   %8 = add <2 x i32> %2, %5
; CHECK:   %9 = add <2 x i32> %1, %7
; CHECK:   %10 = add nuw i64 %3, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   %12 = add <2 x i32> %8, %9
; CHECK:   %13 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %12)
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %14 = phi i32 [ %start, %entry ], [ %13, %vector.end ]
; CHECK:   %15 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %15, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi i32 [ %14, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %s1 = add nsw i32 %s, %x
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !3
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i32 [ %s1, %loop ], [ %13, %vector.end ]
; CHECK:   ret i32 %s1.lcssa
; CHECK: }
define i32 @sum(ptr %b, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %s1 = add nsw i32 %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %s1
}

; CHECK: define i32 @maximum_by_select(ptr %b, i32 %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <2 x i32> poison, i32 %start, i64 0
; CHECK:   %1 = shufflevector <2 x i32> %0, <2 x i32> poison, <2 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi <2 x i32> [ %1, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %3 = phi <2 x i32> [ %1, %vector.ph ], [ %11, %vector.body ]
; CHECK:   %4 = phi i64 [ 0, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %5 = getelementptr i32, ptr %b, i64 %4
; CHECK:   %6 = load <2 x i32>, ptr %5, align 4
; CHECK:   %7 = getelementptr i8, ptr %5, i64 8
; CHECK:   %8 = load <2 x i32>, ptr %7, align 4
; CHECK:   %9 = icmp slt <2 x i32> %3, %6
; CHECK:   %10 = icmp slt <2 x i32> %2, %8
; CHECK:   %11 = select <2 x i1> %9, <2 x i32> %6, <2 x i32> %3
; CHECK:   %12 = select <2 x i1> %10, <2 x i32> %8, <2 x i32> %2
; CHECK:   %13 = add nuw i64 %4, 4
; CHECK:   %14 = icmp eq i64 %13, 8
; CHECK:   br i1 %14, label %vector.end, label %vector.body, !llvm.loop !4
; CHECK: vector.end:
; CHECK:   %15 = call <2 x i32> @llvm.smax.v2i32(<2 x i32> %11, <2 x i32> %12)
; CHECK:   %16 = call i32 @llvm.vector.reduce.smax.v2i32(<2 x i32> %15)
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %17 = phi i32 [ %start, %entry ], [ %16, %vector.end ]
; CHECK:   %18 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %18, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi i32 [ %17, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp slt i32 %s, %x
; CHECK:   %s1 = select i1 %c, i32 %x, i32 %s
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !5
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i32 [ %s1, %loop ], [ %16, %vector.end ]
; CHECK:   ret i32 %s1.lcssa
; CHECK: }
define i32 @maximum_by_select(ptr %b, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp slt i32 %s, %x
  %s1 = select i1 %c, i32 %x, i32 %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %s1
}

; CHECK: define i32 @low_byte(ptr %b, i32 %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = trunc i32 %start to i8
; CHECK:   %1 = insertelement <2 x i8> zeroinitializer, i8 %0, i64 0
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi <2 x i8> [ zeroinitializer, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %3 = phi <2 x i8> [ %1, %vector.ph ], [ %11, %vector.body ]
; CHECK:   %4 = phi i64 [ 0, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %5 = getelementptr i8, ptr %b, i64 %4
; CHECK:   %6 = load <2 x i8>, ptr %5, align 1
; CHECK:   %7 = getelementptr i8, ptr %5, i64 2
; CHECK:   %8 = load <2 x i8>, ptr %7, align 1
; CHECK:   %9 = add <2 x i8> %3, %6
; CHECK:   %10 = add <2 x i8> %2, %8
; CHECK:   %11 = and <2 x i8> %9, splat (i8 -1)
; CHECK:   %12 = and <2 x i8> %10, splat (i8 -1)
; CHECK:   %13 = add nuw i64 %4, 4
; CHECK:   %14 = icmp eq i64 %13, 8
; CHECK:   br i1 %14, label %vector.end, label %vector.body, !llvm.loop !6
; CHECK: vector.end:
; CHECK:   %15 = add <2 x i8> %11, %12
; CHECK:   %16 = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %15)
; CHECK:   %17 = zext i8 %16 to i32
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %18 = phi i32 [ %start, %entry ], [ %17, %vector.end ]
; CHECK:   %19 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %19, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi i32 [ %18, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i8, ptr %b, i64 %i
; CHECK:   %x = load i8, ptr %px, align 1
; CHECK:   %w = zext i8 %x to i32
; CHECK:   %t = add i32 %s, %w
; CHECK:   %s1 = and i32 %t, 255
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !7
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i32 [ %s1, %loop ], [ %17, %vector.end ]
; CHECK:   ret i32 %s1.lcssa
; CHECK: }
define i32 @low_byte(ptr %b, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load i8, ptr %px
  %w = zext i8 %x to i32
  %t = add i32 %s, %w
  %s1 = and i32 %t, 255
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %s1
}

; CHECK: define i32 @any_of(ptr %b, i32 %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi <2 x i1> [ zeroinitializer, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %1 = phi <2 x i1> [ zeroinitializer, %vector.ph ], [ %11, %vector.body ]
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %3 = getelementptr i32, ptr %b, i64 %2
; CHECK:   %4 = load <2 x i32>, ptr %3, align 4
; CHECK:   %5 = getelementptr i8, ptr %3, i64 8
; CHECK:   %6 = load <2 x i32>, ptr %5, align 4
; CHECK:   %7 = icmp sgt <2 x i32> %4, splat (i32 9)
; CHECK:   %8 = icmp sgt <2 x i32> %6, splat (i32 9)
; CHECK:   %9 = freeze <2 x i1> %7
; CHECK:   %10 = freeze <2 x i1> %8
; CHECK:   %11 = select <2 x i1> %9, <2 x i1> splat (i1 true), <2 x i1> %1
; CHECK:   %12 = select <2 x i1> %10, <2 x i1> splat (i1 true), <2 x i1> %0
; CHECK:   %13 = add nuw i64 %2, 4
; CHECK:   %14 = icmp eq i64 %13, 8
; CHECK:   br i1 %14, label %vector.end, label %vector.body, !llvm.loop !8
; CHECK: vector.end:
; CHECK:   %15 = or <2 x i1> %11, %12
; CHECK:   %16 = call i1 @llvm.vector.reduce.or.v2i1(<2 x i1> %15)
; CHECK:   %17 = select i1 %16, i32 3, i32 %start
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %18 = phi i32 [ %start, %entry ], [ %17, %vector.end ]
; CHECK:   %19 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %19, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi i32 [ %18, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 9
; CHECK:   %s1 = select i1 %c, i32 3, i32 %s
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !9
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i32 [ %s1, %loop ], [ %17, %vector.end ]
; CHECK:   ret i32 %s1.lcssa
; CHECK: }
define i32 @any_of(ptr %b, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 9
  %s1 = select i1 %c, i32 3, i32 %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %s1
}

; CHECK: define i64 @last_index(ptr %b, i64 %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %15, %vector.body ]
; CHECK:   %1 = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %14, %vector.body ]
; CHECK:   %2 = phi <2 x i32> [ <i32 1, i32 2>, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %3 = phi i64 [ 0, %vector.ph ], [ %16, %vector.body ]
; CHECK:   %4 = getelementptr i32, ptr %b, i64 %3
; CHECK:   %5 = load <2 x i32>, ptr %4, align 4
; CHECK:   %6 = getelementptr i8, ptr %4, i64 8
; CHECK:   %7 = load <2 x i32>, ptr %6, align 4
; CHECK:   %8 = icmp sgt <2 x i32> %5, splat (i32 9)
; CHECK:   %9 = icmp sgt <2 x i32> %7, splat (i32 9)
; CHECK:   %10 = freeze <2 x i1> %8
; CHECK:   %11 = freeze <2 x i1> %9
; CHECK:   %12 = add <2 x i32> %2, splat (i32 2)
; CHECK:   %13 = add <2 x i32> %12, splat (i32 2)
; CHECK:   %14 = select <2 x i1> %10, <2 x i32> %2, <2 x i32> %1
; CHECK:   %15 = select <2 x i1> %11, <2 x i32> %12, <2 x i32> %0
; CHECK:   %16 = add nuw i64 %3, 4
; CHECK:   %17 = icmp eq i64 %16, 8
; CHECK:   br i1 %17, label %vector.end, label %vector.body, !llvm.loop !10
; CHECK: vector.end:
; CHECK:   %18 = call <2 x i32> @llvm.umax.v2i32(<2 x i32> %14, <2 x i32> %15)
; CHECK:   %19 = call i32 @llvm.vector.reduce.umax.v2i32(<2 x i32> %18)
; CHECK:   %20 = icmp ne i32 %19, 0
; CHECK:   %21 = select i1 %20, i32 %19, i32 1
; CHECK:   %22 = zext i32 %21 to i64
; CHECK:   %23 = add i64 %22, -1
; CHECK:   %24 = select i1 %20, i64 %23, i64 %start
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %25 = phi i64 [ %start, %entry ], [ %24, %vector.end ]
; CHECK:   %26 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %26, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi i64 [ %25, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 9
; CHECK:   %s1 = select i1 %c, i64 %i, i64 %s
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !11
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i64 [ %s1, %loop ], [ %24, %vector.end ]
; CHECK:   ret i64 %s1.lcssa
; CHECK: }
define i64 @last_index(ptr %b, i64 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 9
  %s1 = select i1 %c, i64 %i, i64 %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %s1
}

; CHECK: define i1 @all_of(ptr %b, i1 %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <2 x i1> poison, i1 %start, i64 0
; CHECK:   %1 = shufflevector <2 x i1> %0, <2 x i1> poison, <2 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi <2 x i1> [ %1, %vector.ph ], [ %14, %vector.body ]
; CHECK:   %3 = phi <2 x i1> [ %1, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %4 = phi i64 [ 0, %vector.ph ], [ %15, %vector.body ]
; CHECK:   %5 = getelementptr i32, ptr %b, i64 %4
; CHECK:   %6 = load <2 x i32>, ptr %5, align 4
; CHECK:   %7 = getelementptr i8, ptr %5, i64 8
; CHECK:   %8 = load <2 x i32>, ptr %7, align 4
; CHECK:   %9 = icmp sgt <2 x i32> %6, splat (i32 9)
; CHECK:   %10 = icmp sgt <2 x i32> %8, splat (i32 9)
; CHECK:   %11 = freeze <2 x i1> %9
; CHECK:   %12 = freeze <2 x i1> %10
; CHECK:   %13 = and <2 x i1> %3, %11
; CHECK:   %14 = and <2 x i1> %2, %12
; CHECK:   %15 = add nuw i64 %4, 4
; CHECK:   %16 = icmp eq i64 %15, 8
; CHECK:   br i1 %16, label %vector.end, label %vector.body, !llvm.loop !12
; CHECK: vector.end:
; CHECK:   %17 = and <2 x i1> %13, %14
; CHECK:   %18 = call i1 @llvm.vector.reduce.and.v2i1(<2 x i1> %17)
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %19 = phi i1 [ %start, %entry ], [ %18, %vector.end ]
; CHECK:   %20 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %20, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi i1 [ %19, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 9
; CHECK:   %s1 = select i1 %s, i1 %c, i1 false
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !13
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i1 [ %s1, %loop ], [ %18, %vector.end ]
; CHECK:   ret i1 %s1.lcssa
; CHECK: }
define i1 @all_of(ptr %b, i1 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i1 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 9
  %s1 = select i1 %s, i1 %c, i1 false
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i1 %s1
}

; CHECK: define i32 @partial_sums_are_stored(ptr %b, i32 %start) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %s1 = add i32 %s, %x
; CHECK:   store i32 %s1, ptr %px, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i32 [ %s1, %loop ]
; CHECK:   ret i32 %s1.lcssa
; CHECK: }
define i32 @partial_sums_are_stored(ptr %b, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %s1 = add i32 %s, %x
  store i32 %s1, ptr %px
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %s1
}

; CHECK: define i32 @subtracts_the_chain(ptr %b, i32 %start) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %s1 = sub i32 %x, %s
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i32 [ %s1, %loop ]
; CHECK:   ret i32 %s1.lcssa
; CHECK: }
define i32 @subtracts_the_chain(ptr %b, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %s1 = sub i32 %x, %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %s1
}

; CHECK: define float @ordered_floats(ptr %b, float %start) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %s = phi float [ %start, %entry ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds float, ptr %b, i64 %i
; CHECK:   %x = load float, ptr %px, align 4
; CHECK:   %s1 = fadd float %s, %x
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %s1.lcssa = phi float [ %s1, %loop ]
; CHECK:   ret float %s1.lcssa
; CHECK: }
define float @ordered_floats(ptr %b, float %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %px
  %s1 = fadd float %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret float %s1
}

; The start may be infinite if no step runs.
; CHECK: define float @conditional_floats(ptr %b, float %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <2 x float> splat (float -0.000000e+00), float %start, i64 0
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %1 = phi <2 x float> [ splat (float -0.000000e+00), %vector.ph ], [ %13, %vector.body ]
; CHECK:   %2 = phi <2 x float> [ %0, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %3 = phi i64 [ 0, %vector.ph ], [ %14, %vector.body ]
; CHECK:   %4 = getelementptr i8, ptr %b, i64 %3
; CHECK:   %5 = load <2 x i8>, ptr %4, align 1
; CHECK:   %6 = getelementptr i8, ptr %4, i64 2
; CHECK:   %7 = load <2 x i8>, ptr %6, align 1
; CHECK:   %8 = icmp eq <2 x i8> %5, splat (i8 3)
; CHECK:   %9 = icmp eq <2 x i8> %7, splat (i8 3)
; CHECK:   %10 = fadd fast <2 x float> %2, splat (float 1.000000e+00)
; CHECK:   %11 = fadd fast <2 x float> %1, splat (float 1.000000e+00)
; CHECK:   %12 = select <2 x i1> %8, <2 x float> %10, <2 x float> %2
; CHECK:   %13 = select <2 x i1> %9, <2 x float> %11, <2 x float> %1
; CHECK:   %14 = add nuw i64 %3, 4
; CHECK:   %15 = icmp eq i64 %14, 8
; CHECK:   br i1 %15, label %vector.end, label %vector.body, !llvm.loop !14
; CHECK: vector.end:
; CHECK:   %16 = fadd reassoc arcp contract afn <2 x float> %12, %13
; CHECK:   %17 = call reassoc arcp contract afn float @llvm.vector.reduce.fadd.v2f32(float -0.000000e+00, <2 x float> %16)
; CHECK:   %18 = fcmp uno float %start, %start
; CHECK:   %19 = fcmp uno float %17, %17
; CHECK:   %20 = and i1 %18, %19
; CHECK:   %21 = select i1 %20, float %start, float %17
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %22 = phi float [ %start, %entry ], [ %21, %vector.end ]
; CHECK:   %23 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %23, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi float [ %22, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i8, ptr %b, i64 %i
; CHECK:   %x = load i8, ptr %px, align 1
; CHECK:   %c = icmp eq i8 %x, 3
; CHECK:   %t = fadd fast float %s, 1.000000e+00
; CHECK:   %s1 = select i1 %c, float %t, float %s
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !15
; CHECK: exit:
; CHECK:   %s1.lcssa = phi float [ %s1, %loop ], [ %21, %vector.end ]
; CHECK:   ret float %s1.lcssa
; CHECK: }
define float @conditional_floats(ptr %b, float %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load i8, ptr %px
  %c = icmp eq i8 %x, 3
  %t = fadd fast float %s, 1.0
  %s1 = select i1 %c, float %t, float %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret float %s1
}

; A lane that meets only NaNs keeps its infinite start.
; CHECK: define float @minimum_by_select(ptr %b, float %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <2 x float> poison, float %start, i64 0
; CHECK:   %1 = shufflevector <2 x float> %0, <2 x float> poison, <2 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi <2 x float> [ %1, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %3 = phi <2 x float> [ %1, %vector.ph ], [ %11, %vector.body ]
; CHECK:   %4 = phi i64 [ 0, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %5 = getelementptr float, ptr %b, i64 %4
; CHECK:   %6 = load <2 x float>, ptr %5, align 4
; CHECK:   %7 = getelementptr i8, ptr %5, i64 8
; CHECK:   %8 = load <2 x float>, ptr %7, align 4
; CHECK:   %9 = fcmp olt <2 x float> %6, %3
; CHECK:   %10 = fcmp olt <2 x float> %8, %2
; CHECK:   %11 = select nsz <2 x i1> %9, <2 x float> %6, <2 x float> %3
; CHECK:   %12 = select nsz <2 x i1> %10, <2 x float> %8, <2 x float> %2
; CHECK:   %13 = add nuw i64 %4, 4
; CHECK:   %14 = icmp eq i64 %13, 8
; CHECK:   br i1 %14, label %vector.end, label %vector.body, !llvm.loop !16
; CHECK: vector.end:
; CHECK:   %15 = call nsz <2 x float> @llvm.minnum.v2f32(<2 x float> %11, <2 x float> %12)
; CHECK:   %16 = call nsz float @llvm.vector.reduce.fmin.v2f32(<2 x float> %15)
; CHECK:   %17 = fcmp uno float %start, %start
; CHECK:   %18 = fcmp uno float %16, %16
; CHECK:   %19 = and i1 %17, %18
; CHECK:   %20 = select i1 %19, float %start, float %16
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %21 = phi float [ %start, %entry ], [ %20, %vector.end ]
; CHECK:   %22 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %22, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi float [ %21, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds float, ptr %b, i64 %i
; CHECK:   %x = load float, ptr %px, align 4
; CHECK:   %c = fcmp olt float %x, %s
; CHECK:   %s1 = select ninf nsz i1 %c, float %x, float %s
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !17
; CHECK: exit:
; CHECK:   %s1.lcssa = phi float [ %s1, %loop ], [ %20, %vector.end ]
; CHECK:   ret float %s1.lcssa
; CHECK: }
define float @minimum_by_select(ptr %b, float %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %px
  %c = fcmp olt float %x, %s
  %s1 = select nsz ninf i1 %c, float %x, float %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret float %s1
}

; CHECK: define float @maximum_skips_nans(ptr %b, float %start) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = fcmp uno float %start, %start
; CHECK:   %1 = select i1 %0, float 0x7FF8000000000000, float %start
; CHECK:   %2 = insertelement <2 x float> poison, float %1, i64 0
; CHECK:   %3 = shufflevector <2 x float> %2, <2 x float> poison, <2 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %4 = phi <2 x float> [ %3, %vector.ph ], [ %16, %vector.body ]
; CHECK:   %5 = phi <2 x float> [ %3, %vector.ph ], [ %15, %vector.body ]
; CHECK:   %6 = phi i64 [ 0, %vector.ph ], [ %17, %vector.body ]
; CHECK:   %7 = getelementptr float, ptr %b, i64 %6
; CHECK:   %8 = load <2 x float>, ptr %7, align 4
; CHECK:   %9 = getelementptr i8, ptr %7, i64 8
; CHECK:   %10 = load <2 x float>, ptr %9, align 4
; CHECK:   %11 = fcmp uno <2 x float> %8, %8
; CHECK:   %12 = fcmp uno <2 x float> %10, %10
; CHECK:   %13 = select <2 x i1> %11, <2 x float> splat (float 0x7FF8000000000000), <2 x float> %8
; CHECK:   %14 = select <2 x i1> %12, <2 x float> splat (float 0x7FF8000000000000), <2 x float> %10
; CHECK:   %15 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %5, <2 x float> %13)
; CHECK:   %16 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %4, <2 x float> %14)
; CHECK:   %17 = add nuw i64 %6, 4
; CHECK:   %18 = icmp eq i64 %17, 8
; CHECK:   br i1 %18, label %vector.end, label %vector.body, !llvm.loop !18
; CHECK: vector.end:
; CHECK:   %19 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %15, <2 x float> %16)
; CHECK:   %20 = call float @llvm.vector.reduce.fmax.v2f32(<2 x float> %19)
; CHECK:   %21 = fcmp uno float %start, %start
; CHECK:   %22 = fcmp uno float %20, %20
; CHECK:   %23 = and i1 %21, %22
; CHECK:   %24 = select i1 %23, float %start, float %20
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %25 = phi float [ %start, %entry ], [ %24, %vector.end ]
; CHECK:   %26 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %26, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi float [ %25, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds float, ptr %b, i64 %i
; CHECK:   %x = load float, ptr %px, align 4
; CHECK:   %s1 = call float @llvm.maxnum.f32(float %s, float %x)
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !19
; CHECK: exit:
; CHECK:   %s1.lcssa = phi float [ %s1, %loop ], [ %24, %vector.end ]
; CHECK:   ret float %s1.lcssa
; CHECK: }
define float @maximum_skips_nans(ptr %b, float %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %px
  %s1 = call float @llvm.maxnum.f32(float %s, float %x)
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret float %s1
}

; The back end would not order the zeros of the lanes.
; CHECK: define float @maximum_orders_zeros(ptr %b, float %start) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %s = phi float [ %start, %entry ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds float, ptr %b, i64 %i
; CHECK:   %x = load float, ptr %px, align 4
; CHECK:   %s1 = call float @llvm.maximumnum.f32(float %s, float %x)
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %s1.lcssa = phi float [ %s1, %loop ]
; CHECK:   ret float %s1.lcssa
; CHECK: }
define float @maximum_orders_zeros(ptr %b, float %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ %start, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %px
  %s1 = call float @llvm.maximumnum.f32(float %s, float %x)
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret float %s1
}

; CHECK: define void @stores_its_result(ptr %b, ptr %total) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = ptrtoaddr ptr %total to i64
; CHECK:   %1 = ptrtoaddr ptr %b to i64
; CHECK:   %2 = sub i64 %0, %1
; CHECK:   %3 = add i64 %2, 3
; CHECK:   %4 = icmp ult i64 %3, 35
; CHECK:   br i1 %4, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %5 = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %6 = phi <2 x i32> [ zeroinitializer, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %7 = phi i64 [ 0, %vector.ph ], [ %14, %vector.body ]
; CHECK:   %8 = getelementptr i32, ptr %b, i64 %7
; CHECK:   %9 = load <2 x i32>, ptr %8, align 4
; CHECK:   %10 = getelementptr i8, ptr %8, i64 8
; CHECK:   %11 = load <2 x i32>, ptr %10, align 4
; CHECK:   %12 = add <2 x i32> %6, %9
; CHECK:   %13 = add <2 x i32> %5, %11
; CHECK:   %14 = add nuw i64 %7, 4
; CHECK:   %15 = icmp eq i64 %14, 8
; CHECK:   br i1 %15, label %vector.end, label %vector.body, !llvm.loop !20
; CHECK: vector.end:
; CHECK:   %16 = add <2 x i32> %12, %13
; CHECK:   %17 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %16)
; CHECK:   store i32 %17, ptr %total, align 4
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %18 = phi i32 [ 0, %entry ], [ 0, %vector.checks ], [ %17, %vector.end ]
; CHECK:   %19 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %19, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi i32 [ %18, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %s1 = add i32 %s, %x
; CHECK:   store i32 %s1, ptr %total, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !21
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @stores_its_result(ptr %b, ptr %total) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %s1, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %s1 = add i32 %s, %x
  store i32 %s1, ptr %total
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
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
; CHECK: !12 = distinct !{!12, !1, !2}
; CHECK: !13 = distinct !{!13, !1, !2}
; CHECK: !14 = distinct !{!14, !1, !2}
; CHECK: !15 = distinct !{!15, !1, !2}
; CHECK: !16 = distinct !{!16, !1, !2}
; CHECK: !17 = distinct !{!17, !1, !2}
; CHECK: !18 = distinct !{!18, !1, !2}
; CHECK: !19 = distinct !{!19, !1, !2}
; CHECK: !20 = distinct !{!20, !1, !2}
; CHECK: !21 = distinct !{!21, !1, !2}
