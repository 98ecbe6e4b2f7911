; RUN: -passes=instcombine
; Rules whose conditions generated instances seldom meet.

define i1 @aligned_values(i32 %a, i32 %b) {
  %x = and i32 %a, -8
  %y = and i32 %b, -8
  %lower = add nsw i32 %x, -5
  %r = icmp slt i32 %lower, %y
  ret i1 %r
}

define i8 @rotate_in_a_wider_type(i32 %a, i32 %n) {
  %x = and i32 %a, 255
  %rest = sub i32 8, %n
  %high = shl i32 %x, %n
  %low = lshr i32 %x, %rest
  %both = or i32 %high, %low
  %r = trunc i32 %both to i8
  ret i8 %r
}
