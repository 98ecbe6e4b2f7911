; RUN: -passes='loop-vectorize<width=4;interleave=1>'
target triple = "x86_64-unknown-linux-gnu"

; CHECK: define void @reads_ahead(ptr %a) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %5, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %a, i64 %0
; CHECK:   %2 = getelementptr i8, ptr %1, i64 4
; CHECK:   %3 = load <4 x i32>, ptr %2, align 4
; CHECK:   %4 = add <4 x i32> %3, splat (i32 1)
; CHECK:   store <4 x i32> %4, ptr %1, align 4
; CHECK:   %5 = add nuw i64 %0, 4
; CHECK:   %6 = icmp eq i64 %5, 8
; CHECK:   br i1 %6, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %7 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %7, %scalar.ph ], [ %next, %loop ]
; CHECK:   %j = add i64 %i, 1
; CHECK:   %px = getelementptr inbounds i32, ptr %a, i64 %j
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !3
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @reads_ahead(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add i64 %i, 1
  %px = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @reads_the_last_store(ptr %a) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %j = add i64 %i, 1
; CHECK:   %px = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %j
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @reads_the_last_store(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add i64 %i, 1
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Only two iterations can run at once.
; CHECK: define void @reads_the_store_before_last(ptr %a) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %5, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %a, i64 %0
; CHECK:   %2 = load <2 x i32>, ptr %1, align 4
; CHECK:   %3 = add <2 x i32> %2, splat (i32 1)
; CHECK:   %4 = getelementptr i8, ptr %1, i64 8
; CHECK:   store <2 x i32> %3, ptr %4, align 4
; CHECK:   %5 = add nuw i64 %0, 2
; CHECK:   %6 = icmp eq i64 %5, 8
; CHECK:   br i1 %6, label %vector.end, label %vector.body, !llvm.loop !4
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %7 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %7, %scalar.ph ], [ %next, %loop ]
; CHECK:   %j = add i64 %i, 2
; CHECK:   %px = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %j
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !5
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @reads_the_store_before_last(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add i64 %i, 2
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @may_overlap(ptr %a, ptr %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = ptrtoaddr ptr %a to i64
; CHECK:   %1 = ptrtoaddr ptr %b to i64
; CHECK:   %2 = sub i64 %0, %1
; CHECK:   %3 = add i64 %2, -1
; CHECK:   %4 = icmp ule i64 %3, 14
; CHECK:   br i1 %4, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %5 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %6 = getelementptr i32, ptr %b, i64 %5
; CHECK:   %7 = load <4 x i32>, ptr %6, align 4
; CHECK:   %8 = add nsw <4 x i32> %7, splat (i32 1)
; CHECK:   %9 = getelementptr i32, ptr %a, i64 %5
; CHECK:   store <4 x i32> %8, ptr %9, align 4
; CHECK:   %10 = add nuw i64 %5, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !6
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %12 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %12, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !7
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_overlap(ptr %a, ptr %b) {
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
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @may_overlap_with_other_strides(ptr %a, ptr %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = ptrtoaddr ptr %a to i64
; CHECK:   %1 = ptrtoaddr ptr %b to i64
; CHECK:   %2 = sub i64 %0, %1
; CHECK:   %3 = add i64 %2, 43
; CHECK:   %4 = icmp ult i64 %3, 54
; CHECK:   br i1 %4, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %5 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %6 = getelementptr i8, ptr %b, i64 %5
; CHECK:   %7 = load <4 x i8>, ptr %6, align 1
; CHECK:   %8 = zext <4 x i8> %7 to <4 x i32>
; CHECK:   %9 = getelementptr i32, ptr %a, i64 %5
; CHECK:   store <4 x i32> %8, ptr %9, align 4
; CHECK:   %10 = add nuw i64 %5, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !8
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %12 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %12, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i8, ptr %b, i64 %i
; CHECK:   %x = load i8, ptr %px, align 1
; CHECK:   %y = zext i8 %x to i32
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !9
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_overlap_with_other_strides(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load i8, ptr %px
  %y = zext i8 %x to i32
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @reads_an_invariant(ptr %a, ptr %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = ptrtoaddr ptr %a to i64
; CHECK:   %1 = ptrtoaddr ptr %b to i64
; CHECK:   %2 = sub i64 %0, %1
; CHECK:   %3 = add i64 %2, 43
; CHECK:   %4 = icmp ult i64 %3, 47
; CHECK:   br i1 %4, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %5 = load i32, ptr %b, align 4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %6 = insertelement <4 x i32> poison, i32 %5, i64 0
; CHECK:   %7 = shufflevector <4 x i32> %6, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %8 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %9 = getelementptr i32, ptr %a, i64 %8
; CHECK:   store <4 x i32> %7, ptr %9, align 4
; CHECK:   %10 = add nuw i64 %8, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !10
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %12 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %12, %scalar.ph ], [ %next, %loop ]
; CHECK:   %x = load i32, ptr %b, align 4
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !11
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @reads_an_invariant(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %b
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @histogram(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %pk = getelementptr inbounds i8, ptr %b, i64 %i
; CHECK:   %k = load i8, ptr %pk, align 1
; CHECK:   %j = zext i8 %k to i64
; CHECK:   %px = getelementptr inbounds i32, ptr %a, i64 %j
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add i32 %x, 1
; CHECK:   store i32 %y, ptr %px, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @histogram(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %pk = getelementptr inbounds i8, ptr %b, i64 %i
  %k = load i8, ptr %pk
  %j = zext i8 %k to i64
  %px = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %px
  %y = add i32 %x, 1
  store i32 %y, ptr %px
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A scope that begins in each iteration says nothing of two.
; CHECK: define void @scopes_of_one_iteration(ptr %a, ptr %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = ptrtoaddr ptr %a to i64
; CHECK:   %1 = ptrtoaddr ptr %b to i64
; CHECK:   %2 = sub i64 %0, %1
; CHECK:   %3 = add i64 %2, -1
; CHECK:   %4 = icmp ule i64 %3, 14
; CHECK:   br i1 %4, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %5 = phi i64 [ 0, %vector.ph ], [ %9, %vector.body ]
; CHECK:   %6 = getelementptr i32, ptr %b, i64 %5
; CHECK:   %7 = load <4 x i32>, ptr %6, align 4
; CHECK:   %8 = getelementptr i32, ptr %a, i64 %5
; CHECK:   store <4 x i32> %7, ptr %8, align 4
; CHECK:   %9 = add nuw i64 %5, 4
; CHECK:   %10 = icmp eq i64 %9, 8
; CHECK:   br i1 %10, label %vector.end, label %vector.body, !llvm.loop !12
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %11 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %11, %scalar.ph ], [ %next, %loop ]
; CHECK:   call void @llvm.experimental.noalias.scope.decl(metadata !13)
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4, !alias.scope !13
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4, !noalias !13
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !16
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @scopes_of_one_iteration(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px, !alias.scope !0
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %to, !noalias !0
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @parallel(ptr %a, ptr %b) {
; CHECK: entry:
; CHECK:   %is.same = icmp eq ptr %a, %b
; CHECK:   call void @llvm.assume(i1 %is.same)
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %4, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %b, i64 %0
; CHECK:   %2 = load <4 x i32>, ptr %1, align 4
; CHECK:   %3 = getelementptr i32, ptr %a, i64 %0
; CHECK:   store <4 x i32> %2, ptr %3, align 4
; CHECK:   %4 = add nuw i64 %0, 4
; CHECK:   %5 = icmp eq i64 %4, 8
; CHECK:   br i1 %5, label %vector.end, label %vector.body, !llvm.loop !17
; CHECK: vector.end:
; CHECK:   br i1 false, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %6 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %6, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4, !llvm.access.group !19
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4, !llvm.access.group !19
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !20
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @parallel(ptr %a, ptr %b) {
entry:
  %is.same = icmp eq ptr %a, %b
  call void @llvm.assume(i1 %is.same)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px, !llvm.access.group !3
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %to, !llvm.access.group !3
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 11
  br i1 %done, label %exit, label %loop, !llvm.loop !4
exit:
  ret void
}

; Within its iteration, the load still comes after the store.
; CHECK: define i32 @parallel_with_an_invariant(ptr %a, ptr align 4 dereferenceable(4) %b) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.checks
; CHECK: vector.checks:
; CHECK:   %0 = ptrtoaddr ptr %b to i64
; CHECK:   %1 = ptrtoaddr ptr %a to i64
; CHECK:   %2 = sub i64 %0, %1
; CHECK:   %3 = add i64 %2, 3
; CHECK:   %4 = icmp ult i64 %3, 35
; CHECK:   %5 = freeze i1 %4
; CHECK:   br i1 %5, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %6 = load i32, ptr %b, align 4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %7 = insertelement <4 x i32> poison, i32 %6, i64 0
; CHECK:   %8 = shufflevector <4 x i32> %7, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %9 = phi <4 x i64> [ <i64 0, i64 1, i64 2, i64 3>, %vector.ph ], [ %13, %vector.body ]
; CHECK:   %10 = phi <4 x i32> [ zeroinitializer, %vector.ph ], [ %16, %vector.body ]
; CHECK:   %11 = phi i64 [ 0, %vector.ph ], [ %17, %vector.body ]
; CHECK:   %12 = getelementptr i32, ptr %a, i64 %11
; CHECK:   store <4 x i32> splat (i32 7), ptr %12, align 4
; CHECK:   %13 = add <4 x i64> %9, splat (i64 4)
; CHECK:   %14 = icmp eq <4 x i64> %9, splat (i64 5)
; CHECK:   %15 = select <4 x i1> %14, <4 x i32> %8, <4 x i32> zeroinitializer
; CHECK:   %16 = add <4 x i32> %10, %15
; CHECK:   %17 = add nuw i64 %11, 4
; CHECK:   %18 = icmp eq i64 %17, 8
; CHECK:   br i1 %18, label %vector.end, label %vector.body, !llvm.loop !21
; CHECK: vector.end:
; CHECK:   %19 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %16)
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %20 = phi i32 [ 0, %entry ], [ 0, %vector.checks ], [ %19, %vector.end ]
; CHECK:   %21 = phi i64 [ 0, %entry ], [ 0, %vector.checks ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %21, %scalar.ph ], [ %next, %join ]
; CHECK:   %s = phi i32 [ %20, %scalar.ph ], [ %s1, %join ]
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 7, ptr %to, align 4, !llvm.access.group !19
; CHECK:   %c = icmp eq i64 %i, 5
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   %x = load i32, ptr %b, align 4, !llvm.access.group !19
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %y = phi i32 [ 0, %loop ], [ %x, %then ]
; CHECK:   %s1 = add i32 %s, %y
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !22
; CHECK: exit:
; CHECK:   %s1.lcssa = phi i32 [ %s1, %join ], [ %19, %vector.end ]
; CHECK:   ret i32 %s1.lcssa
; CHECK: }
define i32 @parallel_with_an_invariant(ptr %a, ptr align 4 dereferenceable(4) %b) nofree nosync {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %s = phi i32 [ 0, %entry ], [ %s1, %join ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %to, !llvm.access.group !3
  %c = icmp eq i64 %i, 5
  br i1 %c, label %then, label %join
then:
  %x = load i32, ptr %b, !llvm.access.group !3
  br label %join
join:
  %y = phi i32 [ 0, %loop ], [ %x, %then ]
  %s1 = add i32 %s, %y
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop, !llvm.loop !6
exit:
  ret i32 %s1
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = distinct !{}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.parallel_accesses", !3}
!6 = distinct !{!6, !5}

; CHECK: attributes #0 = { nofree nosync }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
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
; CHECK: !13 = !{!14}
; CHECK: !14 = distinct !{!14, !15}
; CHECK: !15 = distinct !{!15}
; CHECK: !16 = distinct !{!16, !1, !2}
; CHECK: !17 = distinct !{!17, !18, !1, !2}
; CHECK: !18 = !{!"llvm.loop.parallel_accesses", !19}
; CHECK: !19 = distinct !{}
; CHECK: !20 = distinct !{!20, !18, !1, !2}
; CHECK: !21 = distinct !{!21, !18, !1, !2}
; CHECK: !22 = distinct !{!22, !18, !1, !2}
