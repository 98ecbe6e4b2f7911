; RUN: -passes='loop-unroll<runtime>'

; It finishes what a loop over four at a time has left.
; CHECK: define i32 @after_a_rounded_start(i8 %count) {
; CHECK: entry:
; CHECK:   %n = zext i8 %count to i32
; CHECK:   %blocks = sdiv i32 %n, 4
; CHECK:   %start = shl i32 %blocks, 2
; CHECK:   %has_rest = icmp slt i32 %start, %n
; CHECK:   br i1 %has_rest, label %loop.preheader, label %done
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ %next, %loop ], [ %start, %loop.preheader ]
; CHECK:   %hash = phi i32 [ %mixed, %loop ], [ 1, %loop.preheader ]
; CHECK:   %mixed = mul i32 %hash, %i
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %more = icmp ne i32 %next, %n
; CHECK:   br i1 %more, label %loop, label %done.exit
; CHECK: done.exit:
; CHECK:   %mixed.lcssa = phi i32 [ %mixed, %loop ]
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %result = phi i32 [ 1, %entry ], [ %mixed.lcssa, %done.exit ]
; CHECK:   ret i32 %result
; CHECK: }
define i32 @after_a_rounded_start(i8 %count) {
entry:
  %n = zext i8 %count to i32
  %blocks = sdiv i32 %n, 4
  %start = shl i32 %blocks, 2
  %has_rest = icmp slt i32 %start, %n
  br i1 %has_rest, label %loop, label %done
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  %mixed = mul i32 %hash, %i
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  ret i32 %result
}

; With a count of zero there are 256 iterations, which the remainder does.
; CHECK: define i32 @count_that_wraps(i8 %count) {
; CHECK: entry:
; CHECK:   %0 = add i8 %count, -1
; CHECK:   %1 = add i8 %0, 1
; CHECK:   %2 = and i8 %1, 3
; CHECK:   %3 = icmp ult i8 %1, 4
; CHECK:   br i1 %3, label %11, label %4
; CHECK: 4:
; CHECK:   %5 = and i8 %1, -4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %6 = phi i8 [ 0, %4 ], [ %7, %loop ]
; CHECK:   %i = phi i8 [ %next.copy2, %loop ], [ 0, %4 ]
; CHECK:   %hash = phi i32 [ %mixed.copy2, %loop ], [ 1, %4 ]
; CHECK:   %scaled = mul i32 %hash, 31
; CHECK:   %turned = lshr i32 %hash, 7
; CHECK:   %mixed = xor i32 %scaled, %turned
; CHECK:   %next = add i8 %i, 1
; CHECK:   %scaled.copy = mul i32 %mixed, 31
; CHECK:   %turned.copy = lshr i32 %mixed, 7
; CHECK:   %mixed.copy = xor i32 %scaled.copy, %turned.copy
; CHECK:   %next.copy = add i8 %next, 1
; CHECK:   %scaled.copy1 = mul i32 %mixed.copy, 31
; CHECK:   %turned.copy1 = lshr i32 %mixed.copy, 7
; CHECK:   %mixed.copy1 = xor i32 %scaled.copy1, %turned.copy1
; CHECK:   %next.copy1 = add i8 %next.copy, 1
; CHECK:   %scaled.copy2 = mul i32 %mixed.copy1, 31
; CHECK:   %turned.copy2 = lshr i32 %mixed.copy1, 7
; CHECK:   %mixed.copy2 = xor i32 %scaled.copy2, %turned.copy2
; CHECK:   %next.copy2 = add i8 %next.copy1, 1
; CHECK:   %7 = add i8 %6, 4
; CHECK:   %8 = icmp ne i8 %7, %5
; CHECK:   br i1 %8, label %loop, label %9, !llvm.loop !0
; CHECK: 9:
; CHECK:   %10 = icmp eq i8 %2, 0
; CHECK:   br i1 %10, label %done, label %11
; CHECK: 11:
; CHECK:   %12 = phi i32 [ 1, %entry ], [ %mixed.copy2, %9 ]
; CHECK:   %13 = phi i8 [ 0, %entry ], [ %next.copy2, %9 ]
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %14 = phi i8 [ %2, %11 ], [ %15, %loop.copy ]
; CHECK:   %i.copy = phi i8 [ %13, %11 ], [ %next.copy3, %loop.copy ]
; CHECK:   %hash.copy = phi i32 [ %12, %11 ], [ %mixed.copy3, %loop.copy ]
; CHECK:   %scaled.copy3 = mul i32 %hash.copy, 31
; CHECK:   %turned.copy3 = lshr i32 %hash.copy, 7
; CHECK:   %mixed.copy3 = xor i32 %scaled.copy3, %turned.copy3
; CHECK:   %next.copy3 = add i8 %i.copy, 1
; CHECK:   %15 = add i8 %14, -1
; CHECK:   %16 = icmp ne i8 %15, 0
; CHECK:   br i1 %16, label %loop.copy, label %done, !llvm.loop !2
; CHECK: done:
; CHECK:   %mixed.lcssa = phi i32 [ %mixed.copy2, %9 ], [ %mixed.copy3, %loop.copy ]
; CHECK:   ret i32 %mixed.lcssa
; CHECK: }
define i32 @count_that_wraps(i8 %count) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  %scaled = mul i32 %hash, 31
  %turned = lshr i32 %hash, 7
  %mixed = xor i32 %scaled, %turned
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i32 %mixed
}

; CHECK: !0 = distinct !{!0, !1}
; CHECK: !1 = !{!"llvm.loop.unroll.disable"}
; CHECK: !2 = distinct !{!2, !1}
