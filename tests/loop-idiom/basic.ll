; RUN: -passes=loop-idiom
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i32)

; A repeated byte.
; CHECK: define void @fill(ptr %p) {
; CHECK: entry:
; CHECK:   call void @llvm.memset.p0.i64(ptr align 2 %p, i8 -1, i64 8, i1 false)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @fill(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 -1, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Downwards, in two pieces.
; CHECK: define void @fields(ptr %p) {
; CHECK: entry:
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %p, i8 0, i64 8, i1 false)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 3, %entry ], [ %next, %loop ]
; CHECK:   %next = add i64 %i, -1
; CHECK:   %again = icmp sgt i64 %i, 0
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @fields(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 3, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i8 0, ptr %at
  %high = getelementptr i8, ptr %at, i64 1
  store i8 0, ptr %high
  %next = add i64 %i, -1
  %again = icmp sgt i64 %i, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Different bytes stay.
; CHECK: define void @pattern(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %at = getelementptr inbounds i16, ptr %p, i64 %i
; CHECK:   store i16 1, ptr %at, align 2
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @pattern(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 1, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A gap stays.
; CHECK: define void @gaps(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %at = getelementptr inbounds i16, ptr %p, i64 %i
; CHECK:   store i8 0, ptr %at, align 1
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @gaps(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i8 0, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A copy between two objects.
; CHECK: define void @copy(ptr noalias %p, ptr %q) {
; CHECK: entry:
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 2 %p, ptr align 2 %q, i64 8, i1 false)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @copy(ptr noalias %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  %from = getelementptr inbounds i16, ptr %q, i64 %i
  %value = load i16, ptr %from
  store i16 %value, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; These may overlap.
; CHECK: define void @may_overlap(ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %at = getelementptr inbounds i16, ptr %p, i64 %i
; CHECK:   %from = getelementptr inbounds i16, ptr %q, i64 %i
; CHECK:   %value = load i16, ptr %from, align 2
; CHECK:   store i16 %value, ptr %at, align 2
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_overlap(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  %from = getelementptr inbounds i16, ptr %q, i64 %i
  %value = load i16, ptr %from
  store i16 %value, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Reading ahead is a move.
; CHECK: define void @shift_down(ptr %p) {
; CHECK: entry:
; CHECK:   %0 = getelementptr i8, ptr %p, i64 2
; CHECK:   call void @llvm.memmove.p0.p0.i64(ptr align 2 %p, ptr align 2 %0, i64 8, i1 false)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @shift_down(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  %from = getelementptr inbounds i16, ptr %at, i64 1
  %value = load i16, ptr %from
  store i16 %value, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Reading behind spreads one element, and stays.
; CHECK: define void @spread(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 1, %entry ], [ %next, %loop ]
; CHECK:   %at = getelementptr inbounds i16, ptr %p, i64 %i
; CHECK:   %from = getelementptr inbounds i16, ptr %at, i64 -1
; CHECK:   %value = load i16, ptr %from, align 2
; CHECK:   store i16 %value, ptr %at, align 2
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @spread(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  %from = getelementptr inbounds i16, ptr %at, i64 -1
  %value = load i16, ptr %from
  store i16 %value, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The call may see the memory.
; CHECK: define void @observed(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %at = getelementptr inbounds i16, ptr %p, i64 %i
; CHECK:   store i16 0, ptr %at, align 2
; CHECK:   call void @use(i32 0)
; CHECK:   %next = add nuw i64 %i, 1
; CHECK:   %again = icmp ult i64 %next, 4
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @observed(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %p, i64 %i
  store i16 0, ptr %at
  call void @use(i32 0)
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
