; RUN: -passes='loop-vectorize<width=4;interleave=1>'
target triple = "x86_64-unknown-linux-gnu"

@table = constant [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]

; CHECK: define void @masks_its_accesses(ptr noalias %a, ptr noalias %b) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %0 = freeze ptr %a
; CHECK:   %1 = freeze ptr %a
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %10, %vector.body ]
; CHECK:   %3 = getelementptr i32, ptr %b, i64 %2
; CHECK:   %4 = load <4 x i32>, ptr %3, align 4
; CHECK:   %5 = icmp sgt <4 x i32> %4, zeroinitializer
; CHECK:   %6 = getelementptr i32, ptr %0, i64 %2
; CHECK:   %7 = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %6, <4 x i1> %5, <4 x i32> poison)
; CHECK:   %8 = add <4 x i32> %7, %4
; CHECK:   %9 = getelementptr i32, ptr %1, i64 %2
; CHECK:   call void @llvm.masked.store.v4i32.p0(<4 x i32> %8, ptr align 4 %9, <4 x i1> %5)
; CHECK:   %10 = add nuw i64 %2, 4
; CHECK:   %11 = icmp eq i64 %10, 8
; CHECK:   br i1 %11, label %vector.end, label %vector.body, !llvm.loop !0
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %12 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %12, %scalar.ph ], [ %next, %join ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 0
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   %py = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   %y = load i32, ptr %py, align 4
; CHECK:   %z = add i32 %y, %x
; CHECK:   store i32 %z, ptr %py, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !3
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @masks_its_accesses(ptr noalias %a, ptr noalias %b) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %join
then:
  %py = getelementptr inbounds i32, ptr %a, i64 %i
  %y = load i32, ptr %py
  %z = add i32 %y, %x
  store i32 %z, ptr %py
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Without masked stores, each lane gets a branch.
; CHECK: define void @guards_its_stores(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %0 = freeze ptr %a
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %1 = phi i64 [ 0, %vector.ph ], [ %25, %24 ]
; CHECK:   %2 = getelementptr i32, ptr %b, i64 %1
; CHECK:   %3 = load <4 x i32>, ptr %2, align 4
; CHECK:   %4 = icmp sgt <4 x i32> %3, zeroinitializer
; CHECK:   %5 = getelementptr i32, ptr %0, i64 %1
; CHECK:   %6 = extractelement <4 x i32> %3, i64 0
; CHECK:   %7 = extractelement <4 x i1> %4, i64 0
; CHECK:   br i1 %7, label %8, label %9
; CHECK: 8:
; CHECK:   store i32 %6, ptr %5, align 4
; CHECK:   br label %9
; CHECK: 9:
; CHECK:   %10 = getelementptr i8, ptr %5, i64 4
; CHECK:   %11 = extractelement <4 x i32> %3, i64 1
; CHECK:   %12 = extractelement <4 x i1> %4, i64 1
; CHECK:   br i1 %12, label %13, label %14
; CHECK: 13:
; CHECK:   store i32 %11, ptr %10, align 4
; CHECK:   br label %14
; CHECK: 14:
; CHECK:   %15 = getelementptr i8, ptr %5, i64 8
; CHECK:   %16 = extractelement <4 x i32> %3, i64 2
; CHECK:   %17 = extractelement <4 x i1> %4, i64 2
; CHECK:   br i1 %17, label %18, label %19
; CHECK: 18:
; CHECK:   store i32 %16, ptr %15, align 4
; CHECK:   br label %19
; CHECK: 19:
; CHECK:   %20 = getelementptr i8, ptr %5, i64 12
; CHECK:   %21 = extractelement <4 x i32> %3, i64 3
; CHECK:   %22 = extractelement <4 x i1> %4, i64 3
; CHECK:   br i1 %22, label %23, label %24
; CHECK: 23:
; CHECK:   store i32 %21, ptr %20, align 4
; CHECK:   br label %24
; CHECK: 24:
; CHECK:   %25 = add nuw i64 %1, 4
; CHECK:   %26 = icmp eq i64 %25, 8
; CHECK:   br i1 %26, label %vector.end, label %vector.body, !llvm.loop !4
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %27 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %27, %scalar.ph ], [ %next, %join ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 0
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !5
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @guards_its_stores(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %join
then:
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @reads_a_table_in_every_lane(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %8, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %b, i64 %0
; CHECK:   %2 = load <4 x i32>, ptr %1, align 4
; CHECK:   %3 = getelementptr i32, ptr @table, i64 %0
; CHECK:   %4 = load <4 x i32>, ptr %3, align 4
; CHECK:   %5 = icmp sgt <4 x i32> %2, zeroinitializer
; CHECK:   %6 = select <4 x i1> %5, <4 x i32> %4, <4 x i32> zeroinitializer
; CHECK:   %7 = getelementptr i32, ptr %a, i64 %0
; CHECK:   store <4 x i32> %6, ptr %7, align 4
; CHECK:   %8 = add nuw i64 %0, 4
; CHECK:   %9 = icmp eq i64 %8, 8
; CHECK:   br i1 %9, label %vector.end, label %vector.body, !llvm.loop !6
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %10 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %10, %scalar.ph ], [ %next, %join ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 0
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   %py = getelementptr inbounds i32, ptr @table, i64 %i
; CHECK:   %y = load i32, ptr %py, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %z = phi i32 [ 0, %loop ], [ %y, %then ]
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %z, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !7
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @reads_a_table_in_every_lane(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %join
then:
  %py = getelementptr inbounds i32, ptr @table, i64 %i
  %y = load i32, ptr %py
  br label %join
join:
  %z = phi i32 [ 0, %loop ], [ %y, %then ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %z, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @may_read_beyond_the_table(ptr %a) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi <4 x i64> [ <i64 0, i64 1, i64 2, i64 3>, %vector.ph ], [ %2, %vector.body ]
; CHECK:   %1 = phi i64 [ 0, %vector.ph ], [ %8, %vector.body ]
; CHECK:   %2 = add <4 x i64> %0, splat (i64 4)
; CHECK:   %3 = icmp ult <4 x i64> %0, splat (i64 7)
; CHECK:   %4 = getelementptr i32, ptr @table, i64 %1
; CHECK:   %5 = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %4, <4 x i1> %3, <4 x i32> poison)
; CHECK:   %6 = select <4 x i1> %3, <4 x i32> %5, <4 x i32> zeroinitializer
; CHECK:   %7 = getelementptr i32, ptr %a, i64 %1
; CHECK:   store <4 x i32> %6, ptr %7, align 4
; CHECK:   %8 = add nuw i64 %1, 4
; CHECK:   %9 = icmp eq i64 %8, 12
; CHECK:   br i1 %9, label %vector.end, label %vector.body, !llvm.loop !8
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %10 = phi i64 [ 0, %entry ], [ 12, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %10, %scalar.ph ], [ %next, %join ]
; CHECK:   %c = icmp ult i64 %i, 7
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   %py = getelementptr inbounds i32, ptr @table, i64 %i
; CHECK:   %y = load i32, ptr %py, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %z = phi i32 [ 0, %loop ], [ %y, %then ]
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %z, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 12
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !9
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_read_beyond_the_table(ptr %a) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %c = icmp ult i64 %i, 7
  br i1 %c, label %then, label %join
then:
  %py = getelementptr inbounds i32, ptr @table, i64 %i
  %y = load i32, ptr %py
  br label %join
join:
  %z = phi i32 [ 0, %loop ], [ %y, %then ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %z, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 12
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @chooses_an_array(ptr noalias %a, ptr noalias %b, ptr noalias %other) #0 {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %0 = freeze ptr %b
; CHECK:   %1 = freeze ptr %other
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %12, %vector.body ]
; CHECK:   %3 = getelementptr i32, ptr %a, i64 %2
; CHECK:   %4 = load <4 x i32>, ptr %3, align 4
; CHECK:   %5 = icmp sgt <4 x i32> %4, zeroinitializer
; CHECK:   %6 = getelementptr i32, ptr %0, i64 %2
; CHECK:   %7 = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %6, <4 x i1> %5, <4 x i32> poison)
; CHECK:   %8 = xor <4 x i1> %5, splat (i1 true)
; CHECK:   %9 = getelementptr i32, ptr %1, i64 %2
; CHECK:   %10 = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %9, <4 x i1> %8, <4 x i32> poison)
; CHECK:   %11 = select <4 x i1> %5, <4 x i32> %7, <4 x i32> %10
; CHECK:   store <4 x i32> %11, ptr %3, align 4
; CHECK:   %12 = add nuw i64 %2, 4
; CHECK:   %13 = icmp eq i64 %12, 8
; CHECK:   br i1 %13, label %vector.end, label %vector.body, !llvm.loop !10
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %14 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %14, %scalar.ph ], [ %next, %loop ]
; CHECK:   %px = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 0
; CHECK:   %array = select i1 %c, ptr %b, ptr %other
; CHECK:   %py = getelementptr inbounds i32, ptr %array, i64 %i
; CHECK:   %y = load i32, ptr %py, align 4
; CHECK:   store i32 %y, ptr %px, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !11
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @chooses_an_array(ptr noalias %a, ptr noalias %b, ptr noalias %other) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  %array = select i1 %c, ptr %b, ptr %other
  %py = getelementptr inbounds i32, ptr %array, i64 %i
  %y = load i32, ptr %py
  store i32 %y, ptr %px
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @divides(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %8, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %b, i64 %0
; CHECK:   %2 = load <4 x i32>, ptr %1, align 4
; CHECK:   %3 = icmp sgt <4 x i32> %2, zeroinitializer
; CHECK:   %4 = select <4 x i1> %3, <4 x i32> %2, <4 x i32> splat (i32 1)
; CHECK:   %5 = sdiv <4 x i32> splat (i32 100), %4
; CHECK:   %6 = select <4 x i1> %3, <4 x i32> %5, <4 x i32> zeroinitializer
; CHECK:   %7 = getelementptr i32, ptr %a, i64 %0
; CHECK:   store <4 x i32> %6, ptr %7, align 4
; CHECK:   %8 = add nuw i64 %0, 4
; CHECK:   %9 = icmp eq i64 %8, 8
; CHECK:   br i1 %9, label %vector.end, label %vector.body, !llvm.loop !12
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %10 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %10, %scalar.ph ], [ %next, %join ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %c = icmp sgt i32 %x, 0
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   %y = sdiv i32 100, %x
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %z = phi i32 [ 0, %loop ], [ %y, %then ]
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %z, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !13
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @divides(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %join
then:
  %y = sdiv i32 100, %x
  br label %join
join:
  %z = phi i32 [ 0, %loop ], [ %y, %then ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %z, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @stores_on_every_way(ptr noalias %a, ptr noalias %b) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %0 = phi i64 [ 0, %vector.ph ], [ %11, %vector.body ]
; CHECK:   %1 = getelementptr i32, ptr %b, i64 %0
; CHECK:   %2 = load <4 x i32>, ptr %1, align 4
; CHECK:   %3 = icmp eq <4 x i32> %2, zeroinitializer
; CHECK:   %4 = icmp eq <4 x i32> %2, splat (i32 1)
; CHECK:   %5 = or <4 x i1> %3, %4
; CHECK:   %6 = xor <4 x i1> %5, splat (i1 true)
; CHECK:   %7 = icmp eq <4 x i32> %2, zeroinitializer
; CHECK:   %8 = select <4 x i1> %7, <4 x i32> splat (i32 5), <4 x i32> splat (i32 6)
; CHECK:   %9 = select <4 x i1> %6, <4 x i32> %2, <4 x i32> %8
; CHECK:   %10 = getelementptr i32, ptr %a, i64 %0
; CHECK:   store <4 x i32> %9, ptr %10, align 4
; CHECK:   %11 = add nuw i64 %0, 4
; CHECK:   %12 = icmp eq i64 %11, 8
; CHECK:   br i1 %12, label %vector.end, label %vector.body, !llvm.loop !14
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %13 = phi i64 [ 0, %entry ], [ 8, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %13, %scalar.ph ], [ %next, %join ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   switch i32 %x, label %other [
; CHECK:     i32 0, label %zero
; CHECK:     i32 1, label %one
; CHECK:   ]
; CHECK: zero:
; CHECK:   %p0 = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 5, ptr %p0, align 4
; CHECK:   br label %join
; CHECK: one:
; CHECK:   %p1 = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 6, ptr %p1, align 4
; CHECK:   br label %join
; CHECK: other:
; CHECK:   %p2 = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %x, ptr %p2, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !15
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @stores_on_every_way(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  switch i32 %x, label %other [ i32 0, label %zero i32 1, label %one ]
zero:
  %p0 = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 5, ptr %p0
  br label %join
one:
  %p1 = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 6, ptr %p1
  br label %join
other:
  %p2 = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %p2
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The scalar loop takes the exit.
; CHECK: define void @checks_its_bounds(ptr noalias %a, ptr noalias %b, i4 %narrow) {
; CHECK: entry:
; CHECK:   %length = zext i4 %narrow to i64
; CHECK:   %0 = call i64 @llvm.umin.i64(i64 %length, i64 10)
; CHECK:   %1 = icmp ult i64 %0, 4
; CHECK:   br i1 %1, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   %2 = and i64 %0, -4
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %3 = phi i64 [ 0, %vector.ph ], [ %8, %vector.body ]
; CHECK:   %4 = getelementptr i32, ptr %b, i64 %3
; CHECK:   %5 = load <4 x i32>, ptr %4, align 4
; CHECK:   %6 = add nsw <4 x i32> %5, splat (i32 1)
; CHECK:   %7 = getelementptr i32, ptr %a, i64 %3
; CHECK:   store <4 x i32> %6, ptr %7, align 4
; CHECK:   %8 = add nuw i64 %3, 4
; CHECK:   %9 = icmp eq i64 %8, %2
; CHECK:   br i1 %9, label %vector.end, label %vector.body, !llvm.loop !16
; CHECK: vector.end:
; CHECK:   %10 = add i64 %2, -1
; CHECK:   br label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %11 = phi i64 [ 0, %entry ], [ %2, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %11, %scalar.ph ], [ %next, %body ]
; CHECK:   %in = icmp ult i64 %i, %length
; CHECK:   br i1 %in, label %body, label %exit
; CHECK: body:
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %y = add nsw i32 %x, 1
; CHECK:   %to = getelementptr inbounds i32, ptr %a, i64 %i
; CHECK:   store i32 %y, ptr %to, align 4
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 11
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !17
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @checks_its_bounds(ptr noalias %a, ptr noalias %b, i4 %narrow) {
entry:
  %length = zext i4 %narrow to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %in = icmp ult i64 %i, %length
  br i1 %in, label %body, label %exit
body:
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

; CHECK: define i64 @searches_a_table(i32 noundef %key) {
; CHECK: entry:
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <4 x i32> poison, i32 %key, i64 0
; CHECK:   %1 = shufflevector <4 x i32> %0, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi i64 [ 0, %vector.ph ], [ %7, %vector.body ]
; CHECK:   %3 = getelementptr i32, ptr @table, i64 %2
; CHECK:   %4 = load <4 x i32>, ptr %3, align 4
; CHECK:   %5 = icmp eq <4 x i32> %4, %1
; CHECK:   %6 = freeze <4 x i1> %5
; CHECK:   %7 = add nuw i64 %2, 4
; CHECK:   %8 = icmp eq i64 %7, 4
; CHECK:   %9 = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %6)
; CHECK:   %10 = or i1 %9, %8
; CHECK:   br i1 %10, label %vector.end, label %vector.body, !llvm.loop !18
; CHECK: vector.end:
; CHECK:   %11 = select i1 %9, i64 %2, i64 4
; CHECK:   %12 = add i64 %11, -1
; CHECK:   br label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %13 = phi i64 [ 0, %entry ], [ %11, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %13, %scalar.ph ], [ %next, %latch ]
; CHECK:   %px = getelementptr inbounds i32, ptr @table, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %found = icmp eq i32 %x, %key
; CHECK:   br i1 %found, label %exit, label %latch
; CHECK: latch:
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !19
; CHECK: exit:
; CHECK:   %place = phi i64 [ %i, %loop ], [ -1, %latch ]
; CHECK:   ret i64 %place
; CHECK: }
define i64 @searches_a_table(i32 noundef %key) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr @table, i64 %i
  %x = load i32, ptr %px
  %found = icmp eq i32 %x, %key
  br i1 %found, label %exit, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  %place = phi i64 [ %i, %loop ], [ -1, %latch ]
  ret i64 %place
}

; CHECK: define i64 @searches_unknown_memory(ptr %b, i32 noundef %key) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %px = getelementptr inbounds i32, ptr %b, i64 %i
; CHECK:   %x = load i32, ptr %px, align 4
; CHECK:   %found = icmp eq i32 %x, %key
; CHECK:   br i1 %found, label %exit, label %latch
; CHECK: latch:
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 8
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %place = phi i64 [ %i, %loop ], [ -1, %latch ]
; CHECK:   ret i64 %place
; CHECK: }
define i64 @searches_unknown_memory(ptr %b, i32 noundef %key) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %px = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %px
  %found = icmp eq i32 %x, %key
  br i1 %found, label %exit, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  %place = phi i64 [ %i, %loop ], [ -1, %latch ]
  ret i64 %place
}

attributes #0 = { "target-cpu"="x86-64-v3" }


; Only one of the two arrays is walked evenly, so nothing rests on the stride being one.
; CHECK: define void @checks_no_stride_of_a_choice_that_stays(ptr %a, ptr %b, ptr noalias %indices, ptr noalias %out, i2 %short) #0 {
; CHECK: entry:
; CHECK:   %stride = zext i2 %short to i64
; CHECK:   br i1 false, label %scalar.ph, label %vector.setup
; CHECK: vector.setup:
; CHECK:   br label %vector.ph
; CHECK: vector.ph:
; CHECK:   %0 = insertelement <4 x i64> poison, i64 %stride, i64 0
; CHECK:   %1 = shufflevector <4 x i64> %0, <4 x i64> poison, <4 x i32> zeroinitializer
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %2 = phi <4 x i64> [ <i64 0, i64 1, i64 2, i64 3>, %vector.ph ], [ %8, %vector.body ]
; CHECK:   %3 = phi i64 [ 0, %vector.ph ], [ %26, %vector.body ]
; CHECK:   %4 = getelementptr i64, ptr %indices, i64 %3
; CHECK:   %5 = load <4 x i64>, ptr %4, align 8
; CHECK:   %6 = and <4 x i64> %5, splat (i64 3)
; CHECK:   %7 = icmp eq <4 x i64> %6, zeroinitializer
; CHECK:   %8 = add <4 x i64> %2, splat (i64 4)
; CHECK:   %9 = mul <4 x i64> %2, %1
; CHECK:   %10 = getelementptr i32, ptr %a, <4 x i64> %9
; CHECK:   %11 = getelementptr i32, ptr %b, <4 x i64> %6
; CHECK:   %12 = select <4 x i1> %7, <4 x ptr> %10, <4 x ptr> %11
; CHECK:   %13 = extractelement <4 x ptr> %12, i64 0
; CHECK:   %14 = load i32, ptr %13, align 4
; CHECK:   %15 = extractelement <4 x ptr> %12, i64 1
; CHECK:   %16 = load i32, ptr %15, align 4
; CHECK:   %17 = extractelement <4 x ptr> %12, i64 2
; CHECK:   %18 = load i32, ptr %17, align 4
; CHECK:   %19 = extractelement <4 x ptr> %12, i64 3
; CHECK:   %20 = load i32, ptr %19, align 4
; CHECK:   %21 = getelementptr i32, ptr %out, i64 %3
; CHECK:   %22 = insertelement <4 x i32> poison, i32 %14, i64 0
; CHECK:   %23 = insertelement <4 x i32> %22, i32 %16, i64 1
; CHECK:   %24 = insertelement <4 x i32> %23, i32 %18, i64 2
; CHECK:   %25 = insertelement <4 x i32> %24, i32 %20, i64 3
; CHECK:   store <4 x i32> %25, ptr %21, align 4
; CHECK:   %26 = add nuw i64 %3, 4
; CHECK:   %27 = icmp eq i64 %26, 4
; CHECK:   br i1 %27, label %vector.end, label %vector.body, !llvm.loop !20
; CHECK: vector.end:
; CHECK:   br i1 true, label %exit, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %28 = phi i64 [ 0, %entry ], [ 4, %vector.end ]
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ %28, %scalar.ph ], [ %next, %loop ]
; CHECK:   %at.index = getelementptr i64, ptr %indices, i64 %i
; CHECK:   %raw = load i64, ptr %at.index, align 8
; CHECK:   %index = and i64 %raw, 3
; CHECK:   %is.zero = icmp eq i64 %index, 0
; CHECK:   %scaled = mul i64 %i, %stride
; CHECK:   %in.a = getelementptr i32, ptr %a, i64 %scaled
; CHECK:   %in.b = getelementptr i32, ptr %b, i64 %index
; CHECK:   %from = select i1 %is.zero, ptr %in.a, ptr %in.b
; CHECK:   %x = load i32, ptr %from, align 4
; CHECK:   %to = getelementptr i32, ptr %out, i64 %i
; CHECK:   store i32 %x, ptr %to, align 4
; CHECK:   %next = add i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 4
; CHECK:   br i1 %done, label %exit, label %loop, !llvm.loop !21
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @checks_no_stride_of_a_choice_that_stays(ptr %a, ptr %b, ptr noalias %indices, ptr noalias %out, i2 %short) #0 {
entry:
  %stride = zext i2 %short to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at.index = getelementptr i64, ptr %indices, i64 %i
  %raw = load i64, ptr %at.index
  %index = and i64 %raw, 3
  %is.zero = icmp eq i64 %index, 0
  %scaled = mul i64 %i, %stride
  %in.a = getelementptr i32, ptr %a, i64 %scaled
  %in.b = getelementptr i32, ptr %b, i64 %index
  %from = select i1 %is.zero, ptr %in.a, ptr %in.b
  %x = load i32, ptr %from
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %x, ptr %to
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: @table = constant [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]
; CHECK: attributes #0 = { "target-cpu"="x86-64-v3" }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: write) }
; CHECK: attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #4 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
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
