; RUN: -passes=lower-constant-intrinsics
; UNJUDGED @in_a_loop @one_is_unknown @narrow_answer: the answers are the optimizer's choice

declare ptr @calloc(i64, i64)

; CHECK: define i64 @in_a_loop(i64 %n, i32 %step) {
; CHECK: entry:
; CHECK:   %0 = mul i64 %n, 4
; CHECK:   %start = call ptr @calloc(i64 %n, i64 4)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %1 = phi i64 [ %0, %entry ], [ %1, %loop ]
; CHECK:   %2 = phi i64 [ 0, %entry ], [ %6, %loop ]
; CHECK:   %p = phi ptr [ %start, %entry ], [ %next, %loop ]
; CHECK:   %3 = add i64 %2, 0
; CHECK:   %4 = sext i32 %step to i64
; CHECK:   %5 = mul i64 %4, 4
; CHECK:   %6 = add i64 %3, %5
; CHECK:   %next = getelementptr inbounds i32, ptr %p, i32 %step
; CHECK:   %left = call i64 @llvm.usub.sat.i64(i64 %1, i64 %6)
; CHECK:   %more = icmp ugt i64 %left, 16
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret i64 %left
; CHECK: }
define i64 @in_a_loop(i64 %n, i32 %step) {
entry:
  %start = call ptr @calloc(i64 %n, i64 4)
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i32, ptr %p, i32 %step
  %left = call i64 @llvm.objectsize.i64.p0(ptr %next, i1 false, i1 true, i1 true)
  %more = icmp ugt i64 %left, 16
  br i1 %more, label %loop, label %done
done:
  ret i64 %left
}

; CHECK: define i64 @one_is_unknown(i1 %c, i64 %n, ptr %other) {
; CHECK:   %own = alloca i8, i64 %n, align 1
; CHECK:   %p = select i1 %c, ptr %own, ptr %other
; CHECK:   ret i64 -1
; CHECK: }
define i64 @one_is_unknown(i1 %c, i64 %n, ptr %other) {
  %own = alloca i8, i64 %n
  %p = select i1 %c, ptr %own, ptr %other
  %left = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %left
}

; A size that does not fit must not wrap to a small one.
; CHECK: define i32 @narrow_answer(i64 %n) {
; CHECK:   %p = alloca i8, i64 %n, align 1
; CHECK:   %1 = call i64 @llvm.umin.i64(i64 %n, i64 4294967295)
; CHECK:   %left = trunc i64 %1 to i32
; CHECK:   ret i32 %left
; CHECK: }
define i32 @narrow_answer(i64 %n) {
  %p = alloca i8, i64 %n
  %left = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 false, i1 true, i1 true)
  ret i32 %left
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
