; RUN: -passes=loop-unroll<O2>

target triple = "x86_64-unknown-linux-gnu"

; No factor divides the count, so the exit stays in the copy that takes it.
; CHECK: define i32 @prime_count(i32 %x, i8 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next.copy, %loop.copy ]
; CHECK:   %sum = phi i32 [ %x, %entry ], [ %mixed.copy, %loop.copy ]
; CHECK:   %a = mul i32 %sum, %sum
; CHECK:   %b = xor i32 %a, %i
; CHECK:   %c = lshr i32 %b, 3
; CHECK:   %d = add i32 %c, %b
; CHECK:   %e = or i32 %d, %x
; CHECK:   %f = sub i32 %e, %a
; CHECK:   %mixed = xor i32 %f, %c
; CHECK:   %next = add nuw i32 %i, 1
; CHECK:   %more = icmp ne i32 %next, 37
; CHECK:   br i1 %more, label %loop.copy, label %done
; CHECK: loop.copy:
; CHECK:   %a.copy = mul i32 %mixed, %mixed
; CHECK:   %b.copy = xor i32 %a.copy, %next
; CHECK:   %c.copy = lshr i32 %b.copy, 3
; CHECK:   %d.copy = add i32 %c.copy, %b.copy
; CHECK:   %e.copy = or i32 %d.copy, %x
; CHECK:   %f.copy = sub i32 %e.copy, %a.copy
; CHECK:   %mixed.copy = xor i32 %f.copy, %c.copy
; CHECK:   %next.copy = add nuw i32 %next, 1
; CHECK:   br label %loop
; CHECK: done:
; CHECK:   %mixed.lcssa = phi i32 [ %mixed, %loop ]
; CHECK:   ret i32 %mixed.lcssa
; CHECK: }
define i32 @prime_count(i32 %x, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %mixed, %loop ]
  %a = mul i32 %sum, %sum
  %b = xor i32 %a, %i
  %c = lshr i32 %b, 3
  %d = add i32 %c, %b
  %e = or i32 %d, %x
  %f = sub i32 %e, %a
  %mixed = xor i32 %f, %c
  %next = add nuw i32 %i, 1
  %more = icmp ne i32 %next, 37
  br i1 %more, label %loop, label %done
done:
  ret i32 %mixed
}

; What is left of a factor of two is no loop.
; CHECK: define i32 @short_remainder(i32 %x, i8 %n) {
; CHECK: entry:
; CHECK:   %wide = zext i8 %n to i32
; CHECK:   %count = add i32 %wide, 1
; CHECK:   %0 = add i32 %wide, 1
; CHECK:   %1 = and i32 %0, 1
; CHECK:   %2 = icmp eq i32 %wide, 0
; CHECK:   br i1 %2, label %loop.copy, label %3
; CHECK: 3:
; CHECK:   %4 = and i32 %0, -2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %5 = phi i32 [ 0, %3 ], [ %6, %loop ]
; CHECK:   %i = phi i32 [ %next.copy, %loop ], [ 0, %3 ]
; CHECK:   %sum = phi i32 [ %mixed.copy, %loop ], [ %x, %3 ]
; CHECK:   %a = mul i32 %sum, %sum
; CHECK:   %b = xor i32 %a, %i
; CHECK:   %c = lshr i32 %b, 3
; CHECK:   %d = add i32 %c, %b
; CHECK:   %e = or i32 %d, %x
; CHECK:   %f = sub i32 %e, %a
; CHECK:   %mixed = xor i32 %f, %c
; CHECK:   %next = add nuw i32 %i, 1
; CHECK:   %a.copy = mul i32 %mixed, %mixed
; CHECK:   %b.copy = xor i32 %a.copy, %next
; CHECK:   %c.copy = lshr i32 %b.copy, 3
; CHECK:   %d.copy = add i32 %c.copy, %b.copy
; CHECK:   %e.copy = or i32 %d.copy, %x
; CHECK:   %f.copy = sub i32 %e.copy, %a.copy
; CHECK:   %mixed.copy = xor i32 %f.copy, %c.copy
; CHECK:   %next.copy = add nuw i32 %next, 1
; CHECK:   %6 = add i32 %5, 2
; CHECK:   %7 = icmp ne i32 %6, %4
; CHECK:   br i1 %7, label %loop, label %8, !llvm.loop !0
; CHECK: 8:
; CHECK:   %9 = icmp eq i32 %1, 0
; CHECK:   br i1 %9, label %done, label %loop.copy
; CHECK: loop.copy:
; CHECK:   %10 = phi i32 [ %x, %entry ], [ %mixed.copy, %8 ]
; CHECK:   %11 = phi i32 [ 0, %entry ], [ %next.copy, %8 ]
; CHECK:   %a.copy1 = mul i32 %10, %10
; CHECK:   %b.copy1 = xor i32 %a.copy1, %11
; CHECK:   %c.copy1 = lshr i32 %b.copy1, 3
; CHECK:   %d.copy1 = add i32 %c.copy1, %b.copy1
; CHECK:   %e.copy1 = or i32 %d.copy1, %x
; CHECK:   %f.copy1 = sub i32 %e.copy1, %a.copy1
; CHECK:   %mixed.copy1 = xor i32 %f.copy1, %c.copy1
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %mixed.lcssa = phi i32 [ %mixed.copy, %8 ], [ %mixed.copy1, %loop.copy ]
; CHECK:   ret i32 %mixed.lcssa
; CHECK: }
define i32 @short_remainder(i32 %x, i8 %n) {
entry:
  %wide = zext i8 %n to i32
  %count = add i32 %wide, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %mixed, %loop ]
  %a = mul i32 %sum, %sum
  %b = xor i32 %a, %i
  %c = lshr i32 %b, 3
  %d = add i32 %c, %b
  %e = or i32 %d, %x
  %f = sub i32 %e, %a
  %mixed = xor i32 %f, %c
  %next = add nuw i32 %i, 1
  %more = icmp ne i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i32 %mixed
}

; This processor replays longer loops. The remainder has a counter of its own.
; CHECK: define i32 @long_remainder(i32 %x, i8 %n) #0 {
; CHECK: entry:
; CHECK:   %wide = zext i8 %n to i32
; CHECK:   %count = add i32 %wide, 1
; CHECK:   %0 = add i32 %wide, 1
; CHECK:   %1 = and i32 %0, 3
; CHECK:   %2 = icmp ult i32 %0, 4
; CHECK:   br i1 %2, label %10, label %3
; CHECK: 3:
; CHECK:   %4 = and i32 %0, -4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %5 = phi i32 [ 0, %3 ], [ %6, %loop ]
; CHECK:   %i = phi i32 [ %next.copy2, %loop ], [ 0, %3 ]
; CHECK:   %sum = phi i32 [ %mixed.copy2, %loop ], [ %x, %3 ]
; CHECK:   %a = mul i32 %sum, %sum
; CHECK:   %b = xor i32 %a, %i
; CHECK:   %c = lshr i32 %b, 3
; CHECK:   %d = add i32 %c, %b
; CHECK:   %e = or i32 %d, %x
; CHECK:   %f = sub i32 %e, %a
; CHECK:   %mixed = xor i32 %f, %c
; CHECK:   %next = add nuw i32 %i, 1
; CHECK:   %a.copy = mul i32 %mixed, %mixed
; CHECK:   %b.copy = xor i32 %a.copy, %next
; CHECK:   %c.copy = lshr i32 %b.copy, 3
; CHECK:   %d.copy = add i32 %c.copy, %b.copy
; CHECK:   %e.copy = or i32 %d.copy, %x
; CHECK:   %f.copy = sub i32 %e.copy, %a.copy
; CHECK:   %mixed.copy = xor i32 %f.copy, %c.copy
; CHECK:   %next.copy = add nuw i32 %next, 1
; CHECK:   %a.copy1 = mul i32 %mixed.copy, %mixed.copy
; CHECK:   %b.copy1 = xor i32 %a.copy1, %next.copy
; CHECK:   %c.copy1 = lshr i32 %b.copy1, 3
; CHECK:   %d.copy1 = add i32 %c.copy1, %b.copy1
; CHECK:   %e.copy1 = or i32 %d.copy1, %x
; CHECK:   %f.copy1 = sub i32 %e.copy1, %a.copy1
; CHECK:   %mixed.copy1 = xor i32 %f.copy1, %c.copy1
; CHECK:   %next.copy1 = add nuw i32 %next.copy, 1
; CHECK:   %a.copy2 = mul i32 %mixed.copy1, %mixed.copy1
; CHECK:   %b.copy2 = xor i32 %a.copy2, %next.copy1
; CHECK:   %c.copy2 = lshr i32 %b.copy2, 3
; CHECK:   %d.copy2 = add i32 %c.copy2, %b.copy2
; CHECK:   %e.copy2 = or i32 %d.copy2, %x
; CHECK:   %f.copy2 = sub i32 %e.copy2, %a.copy2
; CHECK:   %mixed.copy2 = xor i32 %f.copy2, %c.copy2
; CHECK:   %next.copy2 = add nuw i32 %next.copy1, 1
; CHECK:   %6 = add i32 %5, 4
; CHECK:   %7 = icmp ne i32 %6, %4
; CHECK:   br i1 %7, label %loop, label %8, !llvm.loop !2
; CHECK: 8:
; CHECK:   %9 = icmp eq i32 %1, 0
; CHECK:   br i1 %9, label %done, label %10
; CHECK: 10:
; CHECK:   %11 = phi i32 [ %x, %entry ], [ %mixed.copy2, %8 ]
; CHECK:   %12 = phi i32 [ 0, %entry ], [ %next.copy2, %8 ]
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %13 = phi i32 [ %1, %10 ], [ %14, %loop.copy ]
; CHECK:   %i.copy = phi i32 [ %12, %10 ], [ %next.copy3, %loop.copy ]
; CHECK:   %sum.copy = phi i32 [ %11, %10 ], [ %mixed.copy3, %loop.copy ]
; CHECK:   %a.copy3 = mul i32 %sum.copy, %sum.copy
; CHECK:   %b.copy3 = xor i32 %a.copy3, %i.copy
; CHECK:   %c.copy3 = lshr i32 %b.copy3, 3
; CHECK:   %d.copy3 = add i32 %c.copy3, %b.copy3
; CHECK:   %e.copy3 = or i32 %d.copy3, %x
; CHECK:   %f.copy3 = sub i32 %e.copy3, %a.copy3
; CHECK:   %mixed.copy3 = xor i32 %f.copy3, %c.copy3
; CHECK:   %next.copy3 = add nuw i32 %i.copy, 1
; CHECK:   %14 = add i32 %13, -1
; CHECK:   %15 = icmp ne i32 %14, 0
; CHECK:   br i1 %15, label %loop.copy, label %done, !llvm.loop !3
; CHECK: done:
; CHECK:   %mixed.lcssa = phi i32 [ %mixed.copy2, %8 ], [ %mixed.copy3, %loop.copy ]
; CHECK:   ret i32 %mixed.lcssa
; CHECK: }
define i32 @long_remainder(i32 %x, i8 %n) "target-cpu"="x86-64-v3" {
entry:
  %wide = zext i8 %n to i32
  %count = add i32 %wide, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %mixed, %loop ]
  %a = mul i32 %sum, %sum
  %b = xor i32 %a, %i
  %c = lshr i32 %b, 3
  %d = add i32 %c, %b
  %e = or i32 %d, %x
  %f = sub i32 %e, %a
  %mixed = xor i32 %f, %c
  %next = add nuw i32 %i, 1
  %more = icmp ne i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i32 %mixed
}

; CHECK: attributes #0 = { "target-cpu"="x86-64-v3" }
; CHECK: !0 = distinct !{!0, !1}
; CHECK: !1 = !{!"llvm.loop.unroll.disable"}
; CHECK: !2 = distinct !{!2, !1}
; CHECK: !3 = distinct !{!3, !1}
