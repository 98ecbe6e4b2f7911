; RUN: -passes=loop-unroll<O2>

; Nothing is known to be gained.
; CHECK: define i32 @stays(i32 %x, i8 %n) {
; CHECK: entry:
; CHECK:   %wide = zext i8 %n to i32
; CHECK:   %count = add i32 %wide, 1
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %sum = phi i32 [ %x, %entry ], [ %mixed, %loop ]
; CHECK:   %a = mul i32 %sum, %sum
; CHECK:   %b = xor i32 %a, %i
; CHECK:   %c = lshr i32 %b, 3
; CHECK:   %d = add i32 %c, %b
; CHECK:   %e = or i32 %d, %x
; CHECK:   %f = sub i32 %e, %a
; CHECK:   %mixed = xor i32 %f, %c
; CHECK:   %next = add nuw i32 %i, 1
; CHECK:   %more = icmp ne i32 %next, %count
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %mixed.lcssa = phi i32 [ %mixed, %loop ]
; CHECK:   ret i32 %mixed.lcssa
; CHECK: }
define i32 @stays(i32 %x, i8 %n) {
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
