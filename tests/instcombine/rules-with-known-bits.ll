; RUN: -passes=instcombine
; Rules whose conditions generated instances seldom meet.

; CHECK: define i1 @aligned_values(i32 %a, i32 %b) {
; CHECK:   %x = and i32 %a, -8
; CHECK:   %y = and i32 %b, -8
; CHECK:   %r = icmp sle i32 %x, %y
; CHECK:   ret i1 %r
; CHECK: }
define i1 @aligned_values(i32 %a, i32 %b) {
  %x = and i32 %a, -8
  %y = and i32 %b, -8
  %lower = add nsw i32 %x, -5
  %r = icmp slt i32 %lower, %y
  ret i1 %r
}

; CHECK: define i8 @rotate_in_a_wider_type(i32 range(i32 0, 256) %x, i32 %n) {
; CHECK:   %1 = trunc nuw i32 %x to i8
; CHECK:   %2 = trunc i32 %n to i8
; CHECK:   %r = call i8 @llvm.fshl.i8(i8 %1, i8 %1, i8 %2)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @rotate_in_a_wider_type(i32 range(i32 0, 256) %x, i32 %n) {
  %rest = sub i32 8, %n
  %high = shl i32 %x, %n
  %low = lshr i32 %x, %rest
  %both = or i32 %high, %low
  %r = trunc i32 %both to i8
  ret i8 %r
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
