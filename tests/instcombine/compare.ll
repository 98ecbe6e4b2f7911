; RUN: -passes=instcombine

target datalayout = "n8:16:32:64"

declare void @use(...)

; CHECK: define i1 @through_division(i8 %x) {
; CHECK:   %1 = add i8 %x, -30
; CHECK:   %r = icmp ult i8 %1, 10
; CHECK:   ret i1 %r
; CHECK: }
define i1 @through_division(i8 %x) {
  %q = udiv i8 %x, 10
  %r = icmp eq i8 %q, 3
  ret i1 %r
}

; CHECK: define i1 @through_product_that_cannot_wrap(i8 %x) {
; CHECK:   %r = icmp slt i8 %x, -2
; CHECK:   ret i1 %r
; CHECK: }
define i1 @through_product_that_cannot_wrap(i8 %x) {
  %p = mul nsw i8 %x, -5
  %r = icmp sgt i8 %p, 12
  ret i1 %r
}

; CHECK: define i1 @not_through_product_that_can_wrap(i8 %x) {
; CHECK:   %p = mul i8 %x, 6
; CHECK:   %r = icmp sgt i8 %p, 12
; CHECK:   ret i1 %r
; CHECK: }
define i1 @not_through_product_that_can_wrap(i8 %x) {
  %p = mul i8 %x, 6
  %r = icmp sgt i8 %p, 12
  ret i1 %r
}

; CHECK: define i1 @field_is_tested_in_place(i32 %x) {
; CHECK:   %1 = and i32 %x, 48
; CHECK:   %r = icmp eq i32 %1, 32
; CHECK:   ret i1 %r
; CHECK: }
define i1 @field_is_tested_in_place(i32 %x) {
  %s = lshr i32 %x, 4
  %m = and i32 %s, 3
  %r = icmp eq i32 %m, 2
  ret i1 %r
}

; CHECK: define i1 @shift_amount(i8 %n) {
; CHECK:   %r = icmp ugt i8 %n, 2
; CHECK:   ret i1 %r
; CHECK: }
define i1 @shift_amount(i8 %n) {
  %s = shl i8 4, %n
  %m = and i8 %s, 28
  %r = icmp eq i8 %m, 0
  ret i1 %r
}

; CHECK: define i1 @two_bounds_are_a_range(i8 %x) {
; CHECK:   %1 = add i8 %x, -48
; CHECK:   %r = icmp ult i8 %1, 10
; CHECK:   ret i1 %r
; CHECK: }
define i1 @two_bounds_are_a_range(i8 %x) {
  %low = icmp sge i8 %x, 48
  %high = icmp sle i8 %x, 57
  %r = select i1 %low, i1 %high, i1 false
  ret i1 %r
}

; CHECK: define i1 @two_letters_differ_in_a_bit(i8 %x) {
; CHECK:   %1 = and i8 %x, -33
; CHECK:   %r = icmp eq i8 %1, 69
; CHECK:   ret i1 %r
; CHECK: }
define i1 @two_letters_differ_in_a_bit(i8 %x) {
  %upper = icmp eq i8 %x, 69
  %lower = icmp eq i8 %x, 101
  %r = or i1 %upper, %lower
  ret i1 %r
}

; CHECK: define i1 @second_mask_may_be_poison(i8 %x, i8 %a, i8 %b) {
; CHECK:   %1 = freeze i8 %b
; CHECK:   %2 = or i8 %a, %1
; CHECK:   %3 = and i8 %x, %2
; CHECK:   %r = icmp eq i8 %3, 0
; CHECK:   ret i1 %r
; CHECK: }
define i1 @second_mask_may_be_poison(i8 %x, i8 %a, i8 %b) {
  %xa = and i8 %x, %a
  %xb = and i8 %x, %b
  %first = icmp eq i8 %xa, 0
  %second = icmp eq i8 %xb, 0
  %r = select i1 %first, i1 %second, i1 false
  ret i1 %r
}

; CHECK: define i1 @limit_may_be_poison(i8 %x, i8 range(i8 0, 100) %n) {
; CHECK:   %first = icmp sgt i8 %x, -1
; CHECK:   %second = icmp slt i8 %x, %n
; CHECK:   %r = select i1 %first, i1 %second, i1 false
; CHECK:   ret i1 %r
; CHECK: }
define i1 @limit_may_be_poison(i8 %x, i8 range(i8 0, 100) %n) {
  %first = icmp sge i8 %x, 0
  %second = icmp slt i8 %x, %n
  %r = select i1 %first, i1 %second, i1 false
  ret i1 %r
}

; CHECK: define i1 @adjacent_bytes(i32 %x, i32 %y) {
; CHECK:   %1 = trunc i32 %x to i16
; CHECK:   %2 = trunc i32 %y to i16
; CHECK:   %r = icmp eq i16 %1, %2
; CHECK:   ret i1 %r
; CHECK: }
define i1 @adjacent_bytes(i32 %x, i32 %y) {
  %x0 = trunc i32 %x to i8
  %y0 = trunc i32 %y to i8
  %xs = lshr i32 %x, 8
  %ys = lshr i32 %y, 8
  %x1 = trunc i32 %xs to i8
  %y1 = trunc i32 %ys to i8
  %low = icmp eq i8 %x0, %y0
  %high = icmp eq i8 %x1, %y1
  %r = and i1 %low, %high
  ret i1 %r
}

; CHECK: define i1 @exactly_one_of_two(i1 %a, i1 %b) {
; CHECK:   %r = xor i1 %a, %b
; CHECK:   ret i1 %r
; CHECK: }
define i1 @exactly_one_of_two(i1 %a, i1 %b) {
  %x = zext i1 %a to i32
  %y = zext i1 %b to i32
  %sum = add i32 %x, %y
  %r = icmp eq i32 %sum, 1
  ret i1 %r
}

; CHECK: define i1 @carry_of_checked_sum(i8 %x, i8 %y) {
; CHECK:   %checked = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
; CHECK:   call void (...) @use({ i8, i1 } %checked)
; CHECK:   %r = extractvalue { i8, i1 } %checked, 1
; CHECK:   ret i1 %r
; CHECK: }
define i1 @carry_of_checked_sum(i8 %x, i8 %y) {
  %checked = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
  call void (...) @use({ i8, i1 } %checked)
  %sum = extractvalue { i8, i1 } %checked, 0
  %r = icmp ult i8 %sum, %x
  ret i1 %r
}

; CHECK: define i1 @carried_and_not_zero(i8 %x, i8 %y) {
; CHECK:   %sum = add i8 %x, %y
; CHECK:   %1 = sub i8 0, %y
; CHECK:   %r = icmp ugt i8 %x, %1
; CHECK:   call void (...) @use(i8 %sum)
; CHECK:   ret i1 %r
; CHECK: }
define i1 @carried_and_not_zero(i8 %x, i8 %y) {
  %sum = add i8 %x, %y
  %nonzero = icmp ne i8 %sum, 0
  %carried = icmp ule i8 %sum, %x
  %r = and i1 %nonzero, %carried
  call void (...) @use(i8 %sum)
  ret i1 %r
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
