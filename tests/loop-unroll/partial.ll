; RUN: -passes=loop-unroll<O2;partial;runtime>

declare void @use(i32)

; The factor divides the count.
; CHECK: define i32 @divides() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next.copy, %loop ]
; CHECK:   %hash = phi i32 [ 1, %entry ], [ %hash.next.copy, %loop ]
; CHECK:   %mixed = mul i32 %hash, 31
; CHECK:   %shifted = lshr i32 %mixed, 3
; CHECK:   %sum = add i32 %mixed, %shifted
; CHECK:   %masked = and i32 %sum, 65535
; CHECK:   %turned = shl i32 %masked, 1
; CHECK:   %other = or i32 %turned, 1
; CHECK:   %hash.next = xor i32 %other, %i
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %mixed.copy = mul i32 %hash.next, 31
; CHECK:   %shifted.copy = lshr i32 %mixed.copy, 3
; CHECK:   %sum.copy = add i32 %mixed.copy, %shifted.copy
; CHECK:   %masked.copy = and i32 %sum.copy, 65535
; CHECK:   %turned.copy = shl i32 %masked.copy, 1
; CHECK:   %other.copy = or i32 %turned.copy, 1
; CHECK:   %hash.next.copy = xor i32 %other.copy, %next
; CHECK:   %next.copy = add nsw i32 %next, 1
; CHECK:   %again.copy = icmp slt i32 %next.copy, 100
; CHECK:   br i1 %again.copy, label %loop, label %exit, !llvm.loop !0
; CHECK: exit:
; CHECK:   %hash.next.lcssa = phi i32 [ %hash.next.copy, %loop ]
; CHECK:   ret i32 %hash.next.lcssa
; CHECK: }
define i32 @divides() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %hash.next, %loop ]
  %mixed = mul i32 %hash, 31
  %shifted = lshr i32 %mixed, 3
  %sum = add i32 %mixed, %shifted
  %masked = and i32 %sum, 65535
  %turned = shl i32 %masked, 1
  %other = or i32 %turned, 1
  %hash.next = xor i32 %other, %i
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 100
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %hash.next
}

; A copy of the loop does what is left over.
; CHECK: define i32 @remainder(i8 %short) {
; CHECK: entry:
; CHECK:   %n = zext i8 %short to i32
; CHECK:   %0 = call i32 @llvm.smax.i32(i32 %n, i32 1)
; CHECK:   %1 = add i32 %0, -1
; CHECK:   %2 = add i32 %1, 1
; CHECK:   %3 = and i32 %2, 1
; CHECK:   %4 = icmp eq i32 %1, 0
; CHECK:   br i1 %4, label %loop.copy, label %5
; CHECK: 5:
; CHECK:   %6 = and i32 %2, -2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %7 = phi i32 [ 0, %5 ], [ %8, %loop ]
; CHECK:   %i = phi i32 [ %next.copy, %loop ], [ 0, %5 ]
; CHECK:   %hash = phi i32 [ %hash.next.copy, %loop ], [ 1, %5 ]
; CHECK:   %mixed = mul i32 %hash, 31
; CHECK:   %shifted = lshr i32 %mixed, 3
; CHECK:   %sum = add i32 %mixed, %shifted
; CHECK:   %masked = and i32 %sum, 65535
; CHECK:   %turned = shl i32 %masked, 1
; CHECK:   %other = or i32 %turned, 1
; CHECK:   %hash.next = xor i32 %other, %i
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %mixed.copy = mul i32 %hash.next, 31
; CHECK:   %shifted.copy = lshr i32 %mixed.copy, 3
; CHECK:   %sum.copy = add i32 %mixed.copy, %shifted.copy
; CHECK:   %masked.copy = and i32 %sum.copy, 65535
; CHECK:   %turned.copy = shl i32 %masked.copy, 1
; CHECK:   %other.copy = or i32 %turned.copy, 1
; CHECK:   %hash.next.copy = xor i32 %other.copy, %next
; CHECK:   %next.copy = add nsw i32 %next, 1
; CHECK:   %8 = add i32 %7, 2
; CHECK:   %9 = icmp ne i32 %8, %6
; CHECK:   br i1 %9, label %loop, label %10, !llvm.loop !2
; CHECK: 10:
; CHECK:   %11 = icmp eq i32 %3, 0
; CHECK:   br i1 %11, label %exit, label %loop.copy
; CHECK: loop.copy:
; CHECK:   %12 = phi i32 [ 1, %entry ], [ %hash.next.copy, %10 ]
; CHECK:   %13 = phi i32 [ 0, %entry ], [ %next.copy, %10 ]
; CHECK:   %mixed.copy1 = mul i32 %12, 31
; CHECK:   %shifted.copy1 = lshr i32 %mixed.copy1, 3
; CHECK:   %sum.copy1 = add i32 %mixed.copy1, %shifted.copy1
; CHECK:   %masked.copy1 = and i32 %sum.copy1, 65535
; CHECK:   %turned.copy1 = shl i32 %masked.copy1, 1
; CHECK:   %other.copy1 = or i32 %turned.copy1, 1
; CHECK:   %hash.next.copy1 = xor i32 %other.copy1, %13
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   %hash.next.lcssa = phi i32 [ %hash.next.copy, %10 ], [ %hash.next.copy1, %loop.copy ]
; CHECK:   ret i32 %hash.next.lcssa
; CHECK: }
define i32 @remainder(i8 %short) {
entry:
  %n = zext i8 %short to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %hash.next, %loop ]
  %mixed = mul i32 %hash, 31
  %shifted = lshr i32 %mixed, 3
  %sum = add i32 %mixed, %shifted
  %masked = and i32 %sum, 65535
  %turned = shl i32 %masked, 1
  %other = or i32 %turned, 1
  %hash.next = xor i32 %other, %i
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %hash.next
}

; A loop that calls is not worth it.
; CHECK: define void @calls(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @calls(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Unless metadata asks.
; CHECK: define void @requested(i8 %short) {
; CHECK: entry:
; CHECK:   %n = zext i8 %short to i32
; CHECK:   %0 = zext i8 %short to i32
; CHECK:   %1 = call i32 @llvm.smax.i32(i32 %0, i32 1)
; CHECK:   %2 = add i32 %1, -1
; CHECK:   %3 = freeze i32 %2
; CHECK:   %4 = add i32 %3, 1
; CHECK:   %5 = and i32 %4, 1
; CHECK:   %6 = icmp eq i32 %3, 0
; CHECK:   br i1 %6, label %loop.copy, label %7
; CHECK: 7:
; CHECK:   %8 = and i32 %4, -2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %9 = phi i32 [ 0, %7 ], [ %10, %loop ]
; CHECK:   %i = phi i32 [ %next.copy, %loop ], [ 0, %7 ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   call void @use(i32 %next)
; CHECK:   %next.copy = add nsw i32 %next, 1
; CHECK:   %10 = add i32 %9, 2
; CHECK:   %11 = icmp ne i32 %10, %8
; CHECK:   br i1 %11, label %loop, label %12, !llvm.loop !3
; CHECK: 12:
; CHECK:   %13 = icmp eq i32 %5, 0
; CHECK:   br i1 %13, label %exit, label %loop.copy
; CHECK: loop.copy:
; CHECK:   %14 = phi i32 [ 0, %entry ], [ %next.copy, %12 ]
; CHECK:   call void @use(i32 %14)
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @requested(i8 %short) {
entry:
  %n = zext i8 %short to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; Size comes first.
; CHECK: define i32 @small(i32 %n) #0 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %hash = phi i32 [ 1, %entry ], [ %hash.next, %loop ]
; CHECK:   %mixed = mul i32 %hash, 31
; CHECK:   %shifted = lshr i32 %mixed, 3
; CHECK:   %sum = add i32 %mixed, %shifted
; CHECK:   %masked = and i32 %sum, 65535
; CHECK:   %turned = shl i32 %masked, 1
; CHECK:   %other = or i32 %turned, 1
; CHECK:   %hash.next = xor i32 %other, %i
; CHECK:   %next = add nsw i32 %i, 1
; CHECK:   %again = icmp slt i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   %hash.next.lcssa = phi i32 [ %hash.next, %loop ]
; CHECK:   ret i32 %hash.next.lcssa
; CHECK: }
define i32 @small(i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %hash.next, %loop ]
  %mixed = mul i32 %hash, 31
  %shifted = lshr i32 %mixed, 3
  %sum = add i32 %mixed, %shifted
  %masked = and i32 %sum, 65535
  %turned = shl i32 %masked, 1
  %other = or i32 %turned, 1
  %hash.next = xor i32 %other, %i
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %hash.next
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}


; The call may not return, so nothing may branch on the bound before it: that is poison for the largest `%n`.
; CHECK: define void @untested_bound(i32 noundef %n) {
; CHECK: entry:
; CHECK:   %bound = add nsw i32 %n, 1
; CHECK:   %0 = add i32 %n, 1
; CHECK:   %1 = add i32 %0, 1
; CHECK:   %2 = and i32 %1, 1
; CHECK:   %3 = icmp eq i32 %0, 0
; CHECK:   br i1 %3, label %loop.copy, label %4
; CHECK: 4:
; CHECK:   %5 = and i32 %1, -2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %6 = phi i32 [ 0, %4 ], [ %7, %loop ]
; CHECK:   %i = phi i32 [ %next.copy, %loop ], [ 0, %4 ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add i32 %i, 1
; CHECK:   call void @use(i32 %next)
; CHECK:   %next.copy = add i32 %next, 1
; CHECK:   %7 = add i32 %6, 2
; CHECK:   %8 = icmp ne i32 %7, %5
; CHECK:   br i1 %8, label %loop, label %9, !llvm.loop !4
; CHECK: 9:
; CHECK:   %10 = icmp eq i32 %2, 0
; CHECK:   br i1 %10, label %exit, label %loop.copy
; CHECK: loop.copy:
; CHECK:   %11 = phi i32 [ 0, %entry ], [ %next.copy, %9 ]
; CHECK:   call void @use(i32 %11)
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @untested_bound(i32 noundef %n) {
entry:
  %bound = add nsw i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ne i32 %i, %bound
  br i1 %again, label %loop, label %exit, !llvm.loop !100
exit:
  ret void
}

!100 = distinct !{!100, !101}
!101 = !{!"llvm.loop.unroll.count", i32 2}

; CHECK: attributes #0 = { optsize }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: !0 = distinct !{!0, !1}
; CHECK: !1 = !{!"llvm.loop.unroll.disable"}
; CHECK: !2 = distinct !{!2, !1}
; CHECK: !3 = distinct !{!3, !1}
; CHECK: !4 = distinct !{!4, !1}
