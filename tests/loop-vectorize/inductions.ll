; RUN: -passes='loop-vectorize<width=4;interleave=1>'
target triple = "x86_64-unknown-linux-gnu"

; CHECK: define void @counts_at_run_time(ptr noalias %a, ptr noalias %b, i64 %n) {
; CHECK: entry:
; CHECK:   %small = and i64 %n, 15
; CHECK:   %count = add i64 %small, 1
; CHECK:   %0 = icmp ult i64 %count, 4
; CHECK:   br i1 %0, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %1 = and i64 %count, -4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %7, %vector.body ]
; CHECK:   %3 = getelementptr i32, ptr %b, i64 %2
; CHECK:   %4 = load <4 x i32>, ptr %3, align 4
; CHECK:   %5 = add nsw <4 x i32> %4, splat (i32 1)
; CHECK:   %6 = getelementptr i32, ptr %a, i64 %2
; CHECK:   store <4 x i32> %5, ptr %6, align 4
; CHECK:   %7 = add nuw i64 %2, 4
; CHECK:   %8 = icmp eq i64 %7, %1
; CHECK:   br i1 %8, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   %9 = add i64 %1, -1
; CHECK:   %10 = icmp eq i64 %1, %count
; CHECK:   br i1 %10, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %11 = phi i64 [ 0, %entry ], [ %1, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %11, %scalar.ph ], [ %next, %loop ]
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
define void @counts_at_run_time(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  %small = and i64 %n, 15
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

; The low bits of a counter are a counter of their own.
; CHECK: define void @stores_its_counter(ptr %a) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi <4 x i32> [ <i32 0, i32 1, i32 2, i32 3>, %vector.ph ], [ %2, %vector.body ]
; CHECK:   %1 = phi i64 [ 0, %vector.ph ], [ %4, %vector.body ]
; CHECK:   %2 = add <4 x i32> %0, splat (i32 4)
; CHECK:   %3 = getelementptr i32, ptr %a, i64 %1
; CHECK:   store <4 x i32> %0, ptr %3, align 4
; CHECK:   %4 = add nuw i64 %1, 4
; CHECK:   %5 = icmp eq i64 %4, 8
; CHECK:   br i1 %5, label %vector.end, label %vector.body, !llvm.loop !4
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %6 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %6, %scalar.ph ], [ %next, %loop ]
; CHECK:   %x = trunc i64 %i to i32
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !5
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @stores_its_counter(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = trunc i64 %i to i32
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define ptr @steps_a_pointer(ptr %a, i32 %step) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %0 = freeze i32 %step
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %1 = insertelement <4 x i32> poison, i32 %0, i64 0
; CHECK:   %2 = shufflevector <4 x i32> %1, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   %3 = mul <4 x i32> <i32 0, i32 1, i32 2, i32 3>, %2
; CHECK:   %4 = add <4 x i32> splat (i32 5), %3
; CHECK:   %5 = mul i32 4, %0
; CHECK:   %6 = insertelement <4 x i32> poison, i32 %5, i64 0
; CHECK:   %7 = shufflevector <4 x i32> %6, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %8 = phi <4 x i32> [ %4, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %9 = phi i64 [ 0, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %10 = add <4 x i32> %8, %7
; CHECK:   %11 = getelementptr i32, ptr %a, i64 %9
; CHECK:   store <4 x i32> %8, ptr %11, align 4
; CHECK:   %12 = add nuw i64 %9, 4
; CHECK:   %13 = icmp eq i64 %12, 8
; CHECK:   br i1 %13, label %vector.end, label %vector.body, !llvm.loop !6
; CHECK: vector.end:
; CHECK:   %14 = getelementptr i8, ptr %a, i64 28
; CHECK:   %15 = getelementptr inbounds i8, ptr %14, i64 4
; CHECK:   %16 = getelementptr i8, ptr %a, i64 32
; CHECK:   %17 = mul i32 8, %0
; CHECK:   %18 = add i32 5, %17
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %19 = phi i32 [ 5, %entry ], [ %18, %vector.end ]
; CHECK:   %20 = phi ptr [ %a, %entry ], [ %16, %vector.end ]
; CHECK:   %21 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %21, %scalar.ph ], [ %next, %loop ]
; CHECK:   %p = phi ptr [ %20, %scalar.ph ], [ %p1, %loop ]
; CHECK:   %k = phi i32 [ %19, %scalar.ph ], [ %k1, %loop ]
; CHECK:   store i32 %k, ptr %p, align 4
; CHECK:   %p1 = getelementptr inbounds i8, ptr %p, i64 4
; CHECK:   %k1 = add i32 %k, %step
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !7
; CHECK: exit:
; CHECK:   %p1.lcssa = phi ptr [ %p1, %loop ], [ %15, %vector.end ]
; CHECK:   ret ptr %p1.lcssa
; CHECK: }
define ptr @steps_a_pointer(ptr %a, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ %a, %entry ], [ %p1, %loop ]
  %k = phi i32 [ 5, %entry ], [ %k1, %loop ]
  store i32 %k, ptr %p
  %p1 = getelementptr inbounds i8, ptr %p, i64 4
  %k1 = add i32 %k, %step
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %p1
}

; CHECK: define void @runs_backwards(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %7, %vector.body ]
; CHECK:   %1 = mul i64 %0, -4
; CHECK:   %2 = getelementptr i8, ptr %b, i64 %1
; CHECK:   %3 = getelementptr i8, ptr %2, i64 28
; CHECK:   %4 = load <4 x i32>, ptr %3, align 4
; CHECK:   %5 = shufflevector <4 x i32> %4, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
; CHECK:   %6 = getelementptr i32, ptr %a, i64 %0
; CHECK:   store <4 x i32> %5, ptr %6, align 4
; CHECK:   %7 = add nuw i64 %0, 4
; CHECK:   %8 = icmp eq i64 %7, 8
; CHECK:   br i1 %8, label %vector.end, label %vector.body, !llvm.loop !8
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %9 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %9, %scalar.ph ], [ %next, %loop ]
; CHECK:   %j = sub i64 10, %i
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %j
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !9
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @runs_backwards(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = sub i64 10, %i
  %px = getelementptr inbounds i32, ptr %b, i64 %j
  %x = load i32, ptr %px
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The value after the loop is the one that was stored, however the lanes have rounded.
; CHECK: define float @float_has_one_value(ptr %a) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi <4 x float> [ <float 1.000000e+00, float 1.500000e+00, float 2.000000e+00, float 2.500000e+00>, %vector.ph ], [ %2, %vector.body ]
; CHECK:   %1 = phi i64 [ 0, %vector.ph ], [ %4, %vector.body ]
; CHECK:   %2 = fadd reassoc <4 x float> %0, splat (float 2.000000e+00)
; CHECK:   %3 = getelementptr float, ptr %a, i64 %1
; CHECK:   store <4 x float> %0, ptr %3, align 4
; CHECK:   %4 = add nuw i64 %1, 4
; CHECK:   %5 = icmp eq i64 %4, 8
; CHECK:   br i1 %5, label %vector.end, label %vector.body, !llvm.loop !10
; CHECK: vector.end:
; CHECK:   %6 = extractelement <4 x float> %0, i64 3
; CHECK:   %7 = extractelement <4 x float> %2, i64 0
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %8 = phi float [ 1.000000e+00, %entry ], [ %7, %vector.end ]
; CHECK:   %9 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %9, %scalar.ph ], [ %next, %loop ]
; CHECK:   %s = phi float [ %8, %scalar.ph ], [ %s1, %loop ]
; CHECK:   %to = getelementptr inbounds float, ptr %a, i64 %i
; CHECK:   store float %s, ptr %to, align 4
; CHECK:   %s1 = fadd reassoc float %s, 5.000000e-01
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !11
; CHECK: exit:
; CHECK:   %s.lcssa = phi float [ %s, %loop ], [ %6, %vector.end ]
; CHECK:   ret float %s.lcssa
; CHECK: }
define float @float_has_one_value(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 1.0, %entry ], [ %s1, %loop ]
  %to = getelementptr inbounds float, ptr %a, i64 %i
  store float %s, ptr %to
  %s1 = fadd reassoc float %s, 0.5
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret float %s
}

; CHECK: define void @float_must_round_at_each_step(ptr %a) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %s = phi float [ 1.000000e+00, %entry ], [ %s1, %loop ]
; CHECK:   %to = getelementptr inbounds float, ptr %a, i64 %i
; CHECK:   store float %s, ptr %to, align 4
; CHECK:   %s1 = fadd float %s, 5.000000e-01
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @float_must_round_at_each_step(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 1.0, %entry ], [ %s1, %loop ]
  %to = getelementptr inbounds float, ptr %a, i64 %i
  store float %s, ptr %to
  %s1 = fadd float %s, 0.5
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A second freeze could pick another value.
; CHECK: define i32 @freezes_once(ptr %a, i32 %k) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <4 x i32> poison, i32 %k, i64 0
; CHECK:   %1 = shufflevector <4 x i32> %0, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi <4 x i32> [ <i32 0, i32 1, i32 2, i32 3>, %vector.ph ], [ %4, %vector.body ]
; CHECK:   %3 = phi i64 [ 0, %vector.ph ], [ %8, %vector.body ]
; CHECK:   %4 = add <4 x i32> %2, splat (i32 4)
; CHECK:   %5 = add nsw <4 x i32> %2, %1
; CHECK:   %6 = freeze <4 x i32> %5
; CHECK:   %7 = getelementptr i32, ptr %a, i64 %3
; CHECK:   store <4 x i32> %6, ptr %7, align 4
; CHECK:   %8 = add nuw i64 %3, 4
; CHECK:   %9 = icmp eq i64 %8, 8
; CHECK:   br i1 %9, label %vector.end, label %vector.body, !llvm.loop !12
; CHECK: vector.end:
; CHECK:   %10 = extractelement <4 x i32> %6, i64 3
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %11 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %11, %scalar.ph ], [ %next, %loop ]
; CHECK:   %x = trunc i64 %i to i32
; CHECK:   %sum = add nsw i32 %x, %k
; CHECK:   %y = freeze i32 %sum
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !13
; CHECK: exit:
; CHECK:   %y.lcssa = phi i32 [ %y, %loop ], [ %10, %vector.end ]
; CHECK:   ret i32 %y.lcssa
; CHECK: }
define i32 @freezes_once(ptr %a, i32 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = trunc i64 %i to i32
  %sum = add nsw i32 %x, %k
  %y = freeze i32 %sum
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %y
}

; CHECK: define i32 @recurrence(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi <4 x i32> [ <i32 poison, i32 poison, i32 poison, i32 7>, %vector.ph ], [ %3, %vector.body ]
; CHECK:   %1 = phi i64 [ 0, %vector.ph ], [ %7, %vector.body ]
; CHECK:   %2 = getelementptr i32, ptr %b, i64 %1
; CHECK:   %3 = load <4 x i32>, ptr %2, align 4
; CHECK:   %4 = shufflevector <4 x i32> %0, <4 x i32> %3, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
; CHECK:   %5 = sub <4 x i32> %3, %4
; CHECK:   %6 = getelementptr i32, ptr %a, i64 %1
; CHECK:   store <4 x i32> %5, ptr %6, align 4
; CHECK:   %7 = add nuw i64 %1, 4
; CHECK:   %8 = icmp eq i64 %7, 8
; CHECK:   br i1 %8, label %vector.end, label %vector.body, !llvm.loop !14
; CHECK: vector.end:
; CHECK:   %9 = extractelement <4 x i32> %4, i64 3
; CHECK:   %10 = extractelement <4 x i32> %3, i64 3
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %11 = phi i32 [ 7, %entry ], [ %10, %vector.end ]
; CHECK:   %12 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %12, %scalar.ph ], [ %next, %loop ]
; CHECK:   %before = phi i32 [ %11, %scalar.ph ], [ %x, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = sub i32 %x, %before
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !15
; CHECK: exit:
; CHECK:   %before.lcssa = phi i32 [ %before, %loop ], [ %9, %vector.end ]
; CHECK:   ret i32 %before.lcssa
; CHECK: }
define i32 @recurrence(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %before = phi i32 [ 7, %entry ], [ %x, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %y = sub i32 %x, %before
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %before
}

; CHECK: define void @depends_on_itself(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %before = phi i32 [ 7, %entry ], [ %y, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = sub i32 %x, %before
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @depends_on_itself(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %before = phi i32 [ 7, %entry ], [ %y, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %y = sub i32 %x, %before
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @unsigned_index_below_a_wide_bound(ptr %a, i4 %n) {
; CHECK: entry:
; CHECK:   %bound = zext i4 %n to i64
; CHECK:   %far = mul i64 %bound, 20
; CHECK:   %0 = icmp ult i64 %far, 4
; CHECK:   br i1 %0, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %1 = icmp uge i64 1, %far
; CHECK:   %2 = freeze i1 %1
; CHECK:   %3 = add i64 %far, -1
; CHECK:   %4 = icmp ugt i64 %3, 254
; CHECK:   %5 = freeze i1 %4
; CHECK:   %6 = or i1 %2, %5
; CHECK:   br i1 %6, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %7 = and i64 %far, -4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %8 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %9 = getelementptr i8, ptr %a, i64 %8
; CHECK:   store <4 x i8> splat (i8 7), ptr %9, align 1
; CHECK:   %10 = add nuw i64 %8, 4
; CHECK:   %11 = icmp eq i64 %10, %7
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !16
; CHECK: vector.end:
; CHECK:   %12 = add i64 %7, -1
; CHECK:   %13 = trunc i64 %12 to i8
; CHECK:   %14 = add i8 %13, 1
; CHECK:   %15 = zext i8 %14 to i64
; CHECK:   %16 = trunc i64 %7 to i8
; CHECK:   %17 = icmp eq i64 %7, %far
; CHECK:   br i1 %17, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %18 = phi i8 [ 0, %entry ], [ 0, %vector.checks ], [ %16, %vector.end ]
; CHECK:   %19 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ %15, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %wide = phi i64 [ %19, %scalar.ph ], [ %wide1, %loop ]
; CHECK:   %i = phi i8 [ %18, %scalar.ph ], [ %i1, %loop ]
; CHECK:   %to = getelementptr inbounds i8, ptr %a, i64 %wide
; CHECK:   store i8 7, ptr %to, align 1
; CHECK:   %i1 = add i8 %i, 1
; CHECK:   %wide1 = zext i8 %i1 to i64
; CHECK:   %more = icmp ult i64 %wide1, %far
; CHECK:   br i1 %more, label %loop, label %exit, !llvm.loop !17
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @unsigned_index_below_a_wide_bound(ptr %a, i4 %n) {
entry:
  %bound = zext i4 %n to i64
  %far = mul i64 %bound, 20
  br label %loop
loop:
  %wide = phi i64 [ 0, %entry ], [ %wide1, %loop ]
  %i = phi i8 [ 0, %entry ], [ %i1, %loop ]
  %to = getelementptr inbounds i8, ptr %a, i64 %wide
  store i8 7, ptr %to
  %i1 = add i8 %i, 1
  %wide1 = zext i8 %i1 to i64
  %more = icmp ult i64 %wide1, %far
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @ends_meet(ptr %a, i4 %n) {
; CHECK: entry:
; CHECK:   %count = zext i4 %n to i64
; CHECK:   %end = getelementptr inbounds i32, ptr %a, i64 %count
; CHECK:   %0 = shl i64 %count, 2
; CHECK:   %1 = add i64 %0, -9
; CHECK:   %2 = lshr i64 %1, 3
; CHECK:   %3 = add i64 %2, 2
; CHECK:   %4 = icmp ult i64 %3, 4
; CHECK:   br i1 %4, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %5 = ptrtoaddr ptr %a to i64
; CHECK:   %6 = add i64 %5, 4
; CHECK:   %7 = add i64 %0, %5
; CHECK:   %8 = add i64 %7, -4
; CHECK:   %9 = icmp uge i64 %6, %8
; CHECK:   %10 = freeze i1 %9
; CHECK:   %11 = icmp ugt i64 %8, -5
; CHECK:   %12 = freeze i1 %11
; CHECK:   %13 = or i1 %10, %12
; CHECK:   %14 = icmp ugt i64 4, %6
; CHECK:   %15 = freeze i1 %14
; CHECK:   %16 = or i1 %13, %15
; CHECK:   %17 = add i64 %0, 3
; CHECK:   %18 = shl i64 %2, 3
; CHECK:   %19 = add i64 %18, 15
; CHECK:   %20 = icmp ult i64 %17, %19
; CHECK:   %21 = or i1 %16, %20
; CHECK:   br i1 %21, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %22 = and i64 %3, -4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %23 = phi i64 [ 0, %vector.ph ], [ %33, %vector.body ]
; CHECK:   %24 = getelementptr i32, ptr %a, i64 %23
; CHECK:   %25 = load <4 x i32>, ptr %24, align 4
; CHECK:   %26 = mul i64 %23, -4
; CHECK:   %27 = getelementptr i8, ptr %end, i64 %26
; CHECK:   %28 = getelementptr i8, ptr %27, i64 -12
; CHECK:   %29 = load <4 x i32>, ptr %28, align 4
; CHECK:   %30 = shufflevector <4 x i32> %29, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
; CHECK:   store <4 x i32> %30, ptr %24, align 4
; CHECK:   %31 = getelementptr i8, ptr %27, i64 -12
; CHECK:   %32 = shufflevector <4 x i32> %25, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
; CHECK:   store <4 x i32> %32, ptr %31, align 4
; CHECK:   %33 = add nuw i64 %23, 4
; CHECK:   %34 = icmp eq i64 %33, %22
; CHECK:   br i1 %34, label %vector.end, label %vector.body, !llvm.loop !18
; CHECK: vector.end:
; CHECK:   %35 = add i64 %22, -1
; CHECK:   %36 = mul i64 %22, 4
; CHECK:   %37 = getelementptr i8, ptr %a, i64 %36
; CHECK:   %38 = mul i64 %22, -4
; CHECK:   %39 = getelementptr i8, ptr %end, i64 %38
; CHECK:   %40 = icmp eq i64 %22, %3
; CHECK:   br i1 %40, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %41 = phi ptr [ %end, %entry ], [ %end, %vector.checks ], [ %39, %vector.end ]
; CHECK:   %42 = phi ptr [ %a, %entry ], [ %a, %vector.checks ], [ %37, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %p = phi ptr [ %42, %scalar.ph ], [ %p1, %loop ]
; CHECK:   %q = phi ptr [ %41, %scalar.ph ], [ %q1, %loop ]
; CHECK:   %x = load i32, ptr %p, align 4
; CHECK:   %y = load i32, ptr %q, align 4
; CHECK:   store i32 %y, ptr %p, align 4
; CHECK:   store i32 %x, ptr %q, align 4
; CHECK:   %p1 = getelementptr i8, ptr %p, i64 4
; CHECK:   %q1 = getelementptr i8, ptr %q, i64 -4
; CHECK:   %more = icmp ult ptr %p1, %q1
; CHECK:   br i1 %more, label %loop, label %exit, !llvm.loop !19
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @ends_meet(ptr %a, i4 %n) {
entry:
  %count = zext i4 %n to i64
  %end = getelementptr inbounds i32, ptr %a, i64 %count
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %p1, %loop ]
  %q = phi ptr [ %end, %entry ], [ %q1, %loop ]
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  store i32 %y, ptr %p
  store i32 %x, ptr %q
  %p1 = getelementptr i8, ptr %p, i64 4
  %q1 = getelementptr i8, ptr %q, i64 -4
  %more = icmp ult ptr %p1, %q1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @checks_a_stride_of_one(ptr noalias %a, ptr noalias %b, i2 %narrow) {
; CHECK: entry:
; CHECK:   %stride = zext i2 %narrow to i64
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = icmp ne i2 %narrow, 1
; CHECK:   %1 = freeze i1 %0
; CHECK:   br i1 %1, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %6, %vector.body ]
; CHECK:   %3 = getelementptr i8, ptr %b, i64 %2
; CHECK:   %4 = load <4 x i8>, ptr %3, align 1
; CHECK:   %5 = getelementptr i8, ptr %a, i64 %2
; CHECK:   store <4 x i8> %4, ptr %5, align 1
; CHECK:   %6 = add nuw i64 %2, 4
; CHECK:   %7 = icmp eq i64 %6, 8
; CHECK:   br i1 %7, label %vector.end, label %vector.body, !llvm.loop !20
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %8 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %8, %scalar.ph ], [ %next, %loop ]
; CHECK:   %j = mul i64 %i, %stride
; CHECK:   %px = getelementptr inbounds i8, ptr %b, i64 %j
; CHECK:   %x = load i8, ptr %px, align 1
; CHECK:   %to = getelementptr inbounds i8, ptr %a, i64 %i
; CHECK:   store i8 %x, ptr %to, align 1
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !21
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @checks_a_stride_of_one(ptr noalias %a, ptr noalias %b, i2 %narrow) {
entry:
  %stride = zext i2 %narrow to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul i64 %i, %stride
  %px = getelementptr inbounds i8, ptr %b, i64 %j
  %x = load i8, ptr %px
  %to = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @checks_that_an_index_does_not_wrap(ptr noalias %a, ptr noalias %b, i8 %first) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = sub i8 -1, %first
; CHECK:   %1 = zext i8 %0 to i64
; CHECK:   %2 = icmp ugt i64 10, %1
; CHECK:   %3 = freeze i1 %2
; CHECK:   br i1 %3, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %4 = zext i8 %first to i64
; CHECK:   %5 = getelementptr i8, ptr %b, i64 %4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %6 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %7 = getelementptr i8, ptr %5, i64 %6
; CHECK:   %8 = load <4 x i8>, ptr %7, align 1
; CHECK:   %9 = getelementptr i8, ptr %a, i64 %6
; CHECK:   store <4 x i8> %8, ptr %9, align 1
; CHECK:   %10 = add nuw i64 %6, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !22
; CHECK: vector.end:
; CHECK:   %12 = add i8 %first, 8
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %13 = phi i8 [ %first, %entry ], [ %first, %vector.checks ], [ %12, %vector.end ]
; CHECK:   %14 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %14, %scalar.ph ], [ %next, %loop ]
; CHECK:   %k = phi i8 [ %13, %scalar.ph ], [ %k1, %loop ]
; CHECK:   %j = zext i8 %k to i64
; CHECK:   %px = getelementptr inbounds i8, ptr %b, i64 %j
; CHECK:   %x = load i8, ptr %px, align 1
; CHECK:   %to = getelementptr inbounds i8, ptr %a, i64 %i
; CHECK:   store i8 %x, ptr %to, align 1
; CHECK:   %k1 = add i8 %k, 1
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !23
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @checks_that_an_index_does_not_wrap(ptr noalias %a, ptr noalias %b, i8 %first) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = phi i8 [ %first, %entry ], [ %k1, %loop ]
  %j = zext i8 %k to i64
  %px = getelementptr inbounds i8, ptr %b, i64 %j
  %x = load i8, ptr %px
  %to = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %x, ptr %to
  %k1 = add i8 %k, 1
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
; CHECK: !17 = distinct !{!17, !1}
; CHECK: !18 = distinct !{!18, !1, !2}
; CHECK: !19 = distinct !{!19, !1}
; CHECK: !20 = distinct !{!20, !1, !2}
; CHECK: !21 = distinct !{!21, !1}
; CHECK: !22 = distinct !{!22, !1, !2}
; CHECK: !23 = distinct !{!23, !1}
