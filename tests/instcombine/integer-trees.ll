; RUN: -passes=instcombine

target datalayout = "n8:16:32:64"

declare void @use(...)

; CHECK: define i32 @fields_times_one_factor(i32 %x) {
; CHECK:   %1 = and i32 %x, 15
; CHECK:   %t4 = mul nuw nsw i32 %1, 72
; CHECK:   ret i32 %t4
; CHECK: }
define i32 @fields_times_one_factor(i32 %x) {
  %t0 = and i32 %x, 3
  %t1 = mul i32 %t0, 72
  %t2 = and i32 %x, 12
  %t3 = mul i32 %t2, 72
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

; CHECK: define i32 @fields_that_overlap(i32 %x) {
; CHECK:   %t0 = and i32 %x, 3
; CHECK:   %t2 = and i32 %x, 6
; CHECK:   %1 = add nuw nsw i32 %t0, %t2
; CHECK:   %t4 = mul nuw nsw i32 %1, 72
; CHECK:   ret i32 %t4
; CHECK: }
define i32 @fields_that_overlap(i32 %x) {
  %t0 = and i32 %x, 3
  %t1 = mul i32 %t0, 72
  %t2 = and i32 %x, 6
  %t3 = mul i32 %t2, 72
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

; CHECK: define i32 @quotient_and_remainder(i32 %x) {
; CHECK:   %t4 = mul i32 %x, 3
; CHECK:   ret i32 %t4
; CHECK: }
define i32 @quotient_and_remainder(i32 %x) {
  %t0 = udiv i32 %x, 7
  %t1 = mul i32 %t0, 21
  %t2 = urem i32 %x, 7
  %t3 = mul i32 %t2, 3
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

; CHECK: define i32 @digits_in_another_base(i32 noundef %X) {
; CHECK:   %t0 = udiv i32 %X, 10
; CHECK:   %1 = mul nuw i32 %t0, 6
; CHECK:   %t3 = add i32 %1, %X
; CHECK:   ret i32 %t3
; CHECK: }
define i32 @digits_in_another_base(i32 noundef %X) {
  %t0 = udiv i32 %X, 10
  %t1 = shl i32 %t0, 4
  %t2 = urem i32 %X, 10
  %t3 = add i32 %t1, %t2
  ret i32 %t3
}

; CHECK: define i32 @digits_of_what_may_be_undef(i32 %x) {
; CHECK:   %t0 = udiv i32 %x, 10
; CHECK:   %t1 = shl i32 %t0, 4
; CHECK:   %t2 = urem i32 %x, 10
; CHECK:   %t3 = or disjoint i32 %t1, %t2
; CHECK:   ret i32 %t3
; CHECK: }
define i32 @digits_of_what_may_be_undef(i32 %x) {
  %t0 = udiv i32 %x, 10
  %t1 = shl i32 %t0, 4
  %t2 = urem i32 %x, 10
  %t3 = add i32 %t1, %t2
  ret i32 %t3
}

; CHECK: define i32 @remainder_of_another_division(i32 %x) {
; CHECK:   %t0 = udiv i32 %x, 7
; CHECK:   %t1 = mul i32 %t0, 21
; CHECK:   %t2 = srem i32 %x, 7
; CHECK:   %t3 = mul nsw i32 %t2, 3
; CHECK:   %t4 = add i32 %t1, %t3
; CHECK:   ret i32 %t4
; CHECK: }
define i32 @remainder_of_another_division(i32 %x) {
  %t0 = udiv i32 %x, 7
  %t1 = mul i32 %t0, 21
  %t2 = srem i32 %x, 7
  %t3 = mul i32 %t2, 3
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

; CHECK: define i32 @negation_through_freeze(i32 %x, i32 %y) {
; CHECK:   %1 = sub i32 %y, %x
; CHECK:   %t2 = freeze i32 %1
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @negation_through_freeze(i32 %x, i32 %y) {
  %t0 = sub i32 %x, %y
  %t1 = freeze i32 %t0
  %t2 = sub i32 0, %t1
  ret i32 %t2
}

; CHECK: define i32 @low_bit_of_ashr(i32 %x, i32 %n) {
; CHECK:   %1 = lshr i32 %x, %n
; CHECK:   %t1 = and i32 %1, 1
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @low_bit_of_ashr(i32 %x, i32 %n) {
  %t0 = ashr i32 %x, %n
  %t1 = and i32 %t0, 1
  ret i32 %t1
}

; CHECK: define i32 @higher_bit_of_ashr(i32 %x, i32 %n) {
; CHECK:   %t0 = ashr i32 %x, %n
; CHECK:   %t1 = and i32 %t0, 2
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @higher_bit_of_ashr(i32 %x, i32 %n) {
  %t0 = ashr i32 %x, %n
  %t1 = and i32 %t0, 2
  ret i32 %t1
}

; CHECK: define i32 @swap_of_one_byte(i32 %x) {
; CHECK:   %t0 = and i32 %x, 65280
; CHECK:   call void (...) @use(i32 %t0)
; CHECK:   %t2 = shl nuw nsw i32 %t0, 8
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @swap_of_one_byte(i32 %x) {
  %t0 = and i32 %x, 65280
  call void (...) @use(i32 %t0)
  %t2 = call i32 @llvm.bswap(i32 %t0)
  ret i32 %t2
}

; CHECK: define i32 @swap_of_two_bytes(i32 %x) {
; CHECK:   %t0 = and i32 %x, 384
; CHECK:   call void (...) @use(i32 %t0)
; CHECK:   %t2 = call i32 @llvm.bswap.i32(i32 %t0)
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @swap_of_two_bytes(i32 %x) {
  %t0 = and i32 %x, 384
  call void (...) @use(i32 %t0)
  %t2 = call i32 @llvm.bswap(i32 %t0)
  ret i32 %t2
}

; CHECK: define i32 @leading_zeros_of_power(i32 %n) {
; CHECK:   %1 = call i32 @llvm.umin.i32(i32 %n, i32 5)
; CHECK:   %t2 = xor i32 %1, 31
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @leading_zeros_of_power(i32 %n) {
  %t0 = shl i32 1, %n
  %t1 = call i32 @llvm.umin(i32 %t0, i32 32)
  %t2 = call i32 @llvm.ctlz(i32 %t1, i1 true)
  ret i32 %t2
}

; CHECK: define i32 @leading_zeros_of_power_or_zero(i32 %n) {
; CHECK:   %t0 = shl i32 2, %n
; CHECK:   %t1 = call i32 @llvm.ctlz.i32(i32 %t0, i1 false)
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @leading_zeros_of_power_or_zero(i32 %n) {
  %t0 = shl i32 2, %n
  %t1 = call i32 @llvm.ctlz(i32 %t0, i1 false)
  ret i32 %t1
}

; CHECK: define i32 @magnitude_of_not(i32 %x) {
; CHECK:   %t0 = xor i32 %x, -1
; CHECK:   %1 = call i32 @llvm.abs.i32(i32 %t0, i1 false)
; CHECK:   ret i32 %1
; CHECK: }
define i32 @magnitude_of_not(i32 %x) {
  %t0 = xor i32 %x, -1
  %t1 = icmp sgt i32 %t0, -1
  %t2 = sub i32 0, %t0
  %t3 = select i1 %t1, i32 %t0, i32 %t2
  ret i32 %t3
}

; CHECK: define i32 @no_magnitude_of_not(i32 %x) {
; CHECK:   %t0 = xor i32 %x, -1
; CHECK:   %t1 = icmp slt i32 %x, -6
; CHECK:   %t2 = add i32 %x, 1
; CHECK:   %t3 = select i1 %t1, i32 %t0, i32 %t2
; CHECK:   ret i32 %t3
; CHECK: }
define i32 @no_magnitude_of_not(i32 %x) {
  %t0 = xor i32 %x, -1
  %t1 = icmp sgt i32 %t0, 5
  %t2 = sub i32 0, %t0
  %t3 = select i1 %t1, i32 %t0, i32 %t2
  ret i32 %t3
}

; CHECK: define i32 @bound_beside_arm(i32 %x, i32 %y) {
; CHECK:   %1 = icmp ugt i32 %x, 255
; CHECK:   %t1 = select i1 %1, i32 255, i32 %y
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @bound_beside_arm(i32 %x, i32 %y) {
  %t0 = icmp ult i32 %x, 256
  %t1 = select i1 %t0, i32 %y, i32 255
  ret i32 %t1
}

; CHECK: define i32 @bound_apart_from_arm(i32 %x, i32 %y) {
; CHECK:   %t0 = icmp ult i32 %x, 256
; CHECK:   %t1 = select i1 %t0, i32 %y, i32 254
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @bound_apart_from_arm(i32 %x, i32 %y) {
  %t0 = icmp ult i32 %x, 256
  %t1 = select i1 %t0, i32 %y, i32 254
  ret i32 %t1
}

; CHECK: define i32 @bound_of_range(i32 %x) {
; CHECK:   %t0 = add i32 %x, -1
; CHECK:   %t1 = icmp ult i32 %t0, 2
; CHECK:   %t2 = select i1 %t1, i32 1, i32 -3
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @bound_of_range(i32 %x) {
  %t0 = add i32 %x, -1
  %t1 = icmp ult i32 %t0, 2
  %t2 = select i1 %t1, i32 1, i32 -3
  ret i32 %t2
}

; CHECK: define i32 @sign_test_names_zero(i32 %x, i32 %y, i32 %z) {
; CHECK:   %1 = icmp slt i32 %x, 0
; CHECK:   %t1 = select i1 %1, i32 %z, i32 %y
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @sign_test_names_zero(i32 %x, i32 %y, i32 %z) {
  %t0 = icmp sgt i32 %x, -1
  %t1 = select i1 %t0, i32 %y, i32 %z
  ret i32 %t1
}

; CHECK: define i32 @same_condition_under_arm(i1 %c, i32 %x, i32 %y, i32 %z, i32 %w) {
; CHECK:   %t1 = add i32 %x, %z
; CHECK:   %t2 = select i1 %c, i32 %t1, i32 %w
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @same_condition_under_arm(i1 %c, i32 %x, i32 %y, i32 %z, i32 %w) {
  %t0 = select i1 %c, i32 %x, i32 %y
  %t1 = add i32 %t0, %z
  %t2 = select i1 %c, i32 %t1, i32 %w
  ret i32 %t2
}

; CHECK: define i32 @same_condition_under_division(i1 %c, i32 %z, i32 %x, i32 %y, i32 %w) {
; CHECK:   %t0 = select i1 %c, i32 %x, i32 %y
; CHECK:   %t1 = udiv i32 %z, %t0
; CHECK:   %t2 = select i1 %c, i32 %t1, i32 %w
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @same_condition_under_division(i1 %c, i32 %z, i32 %x, i32 %y, i32 %w) {
  %t0 = select i1 %c, i32 %x, i32 %y
  %t1 = udiv i32 %z, %t0
  %t2 = select i1 %c, i32 %t1, i32 %w
  ret i32 %t2
}

; CHECK: define i32 @lossless_condition(i32 %x, i32 %y) {
; CHECK:   %t0 = trunc nuw i32 %x to i1
; CHECK:   %t1 = select i1 %t0, i32 1, i32 %y
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @lossless_condition(i32 %x, i32 %y) {
  %t0 = trunc nuw i32 %x to i1
  %t1 = select i1 %t0, i32 %x, i32 %y
  ret i32 %t1
}

; CHECK: define i32 @lossy_condition(i32 %x, i32 %y) {
; CHECK:   %t0 = trunc i32 %x to i1
; CHECK:   %t1 = select i1 %t0, i32 %x, i32 %y
; CHECK:   ret i32 %t1
; CHECK: }
define i32 @lossy_condition(i32 %x, i32 %y) {
  %t0 = trunc i32 %x to i1
  %t1 = select i1 %t0, i32 %x, i32 %y
  ret i32 %t1
}

; CHECK: define i1 @orders_that_agree(i1 %c, i32 %x, i32 %y, i32 %z) {
; CHECK:   %1 = select i1 %c, i32 %y, i32 %z
; CHECK:   %t2 = icmp slt i32 %x, %1
; CHECK:   ret i1 %t2
; CHECK: }
define i1 @orders_that_agree(i1 %c, i32 %x, i32 %y, i32 %z) {
  %t0 = icmp samesign ult i32 %x, %y
  %t1 = icmp slt i32 %x, %z
  %t2 = select i1 %c, i1 %t0, i1 %t1
  ret i1 %t2
}

; CHECK: define i1 @orders_that_differ(i1 %c, i32 %x, i32 %y, i32 %z) {
; CHECK:   %t0 = icmp ult i32 %x, %y
; CHECK:   %t1 = icmp slt i32 %x, %z
; CHECK:   %t2 = select i1 %c, i1 %t0, i1 %t1
; CHECK:   ret i1 %t2
; CHECK: }
define i1 @orders_that_differ(i1 %c, i32 %x, i32 %y, i32 %z) {
  %t0 = icmp ult i32 %x, %y
  %t1 = icmp slt i32 %x, %z
  %t2 = select i1 %c, i1 %t0, i1 %t1
  ret i1 %t2
}

; CHECK: define i1 @condition_decides_one_arm(i32 %x, i32 %y) {
; CHECK:   %1 = icmp eq i32 %y, %x
; CHECK:   %2 = icmp slt i32 %x, 4
; CHECK:   %t2 = select i1 %2, i1 %1, i1 false
; CHECK:   ret i1 %t2
; CHECK: }
define i1 @condition_decides_one_arm(i32 %x, i32 %y) {
  %t0 = icmp sgt i32 %x, 3
  %t1 = select i1 %t0, i32 2, i32 %y
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

; CHECK: define i1 @condition_decides_no_arm(i32 %x, i32 %y) {
; CHECK:   %1 = icmp slt i32 %x, 4
; CHECK:   %t1 = select i1 %1, i32 %y, i32 4
; CHECK:   %t2 = icmp eq i32 %t1, %x
; CHECK:   ret i1 %t2
; CHECK: }
define i1 @condition_decides_no_arm(i32 %x, i32 %y) {
  %t0 = icmp sgt i32 %x, 3
  %t1 = select i1 %t0, i32 4, i32 %y
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

; CHECK: define i1 @subset_of_free_complement(i32 %x, i32 %y) {
; CHECK:   %1 = xor i32 %y, -2
; CHECK:   %2 = and i32 %x, %1
; CHECK:   %t2 = icmp eq i32 %2, 0
; CHECK:   ret i1 %t2
; CHECK: }
define i1 @subset_of_free_complement(i32 %x, i32 %y) {
  %t0 = xor i32 %y, 1
  %t1 = and i32 %x, %t0
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

; CHECK: define i1 @subset_of_costly_complement(i32 %x, i32 %y) {
; CHECK:   %t0 = mul i32 %y, 3
; CHECK:   %t1 = and i32 %x, %t0
; CHECK:   %t2 = icmp eq i32 %t1, %x
; CHECK:   ret i1 %t2
; CHECK: }
define i1 @subset_of_costly_complement(i32 %x, i32 %y) {
  %t0 = mul i32 %y, 3
  %t1 = and i32 %x, %t0
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

; CHECK: define i1 @ranges_that_touch(i32 %x, i32 %y) {
; CHECK:   %t0 = and i32 %x, 1
; CHECK:   %t2 = and i32 %y, 2
; CHECK:   %1 = or disjoint i32 %t0, %t2
; CHECK:   %t4 = icmp ne i32 %1, 1
; CHECK:   ret i1 %t4
; CHECK: }
define i1 @ranges_that_touch(i32 %x, i32 %y) {
  %t0 = and i32 %x, 1
  %t1 = or i32 %t0, 4
  %t2 = and i32 %y, 2
  %t3 = or i32 %t2, 5
  %t4 = icmp ult i32 %t1, %t3
  ret i1 %t4
}

; CHECK: define i1 @ranges_that_overlap(i32 %x, i32 %y) {
; CHECK:   %t0 = and i32 %x, 3
; CHECK:   %t1 = or disjoint i32 %t0, 4
; CHECK:   %t2 = and i32 %y, 2
; CHECK:   %t3 = or disjoint i32 %t2, 5
; CHECK:   %t4 = icmp samesign ult i32 %t1, %t3
; CHECK:   ret i1 %t4
; CHECK: }
define i1 @ranges_that_overlap(i32 %x, i32 %y) {
  %t0 = and i32 %x, 3
  %t1 = or i32 %t0, 4
  %t2 = and i32 %y, 2
  %t3 = or i32 %t2, 5
  %t4 = icmp ult i32 %t1, %t3
  ret i1 %t4
}

; CHECK: define i1 @overflow_or_negative(i32 %x) {
; CHECK:   %t2 = add i32 %x, 1
; CHECK:   %t3 = icmp slt i32 %t2, 0
; CHECK:   ret i1 %t3
; CHECK: }
define i1 @overflow_or_negative(i32 %x) {
  %t0 = call {i32, i1} @llvm.sadd.with.overflow(i32 %x, i32 1)
  %t1 = extractvalue {i32, i1} %t0, 1
  %t2 = extractvalue {i32, i1} %t0, 0
  %t3 = icmp slt i32 %t2, 0
  %t4 = or i1 %t1, %t3
  ret i1 %t4
}

; CHECK: define i1 @overflow_or_other_sum(i32 %x, i32 %y) {
; CHECK:   %t1 = icmp eq i32 %x, 2147483647
; CHECK:   %t4 = icmp eq i32 %y, -1
; CHECK:   %t5 = or i1 %t1, %t4
; CHECK:   ret i1 %t5
; CHECK: }
define i1 @overflow_or_other_sum(i32 %x, i32 %y) {
  %t0 = call {i32, i1} @llvm.sadd.with.overflow(i32 %x, i32 1)
  %t1 = extractvalue {i32, i1} %t0, 1
  %t2 = call {i32, i1} @llvm.sadd.with.overflow(i32 %y, i32 1)
  %t3 = extractvalue {i32, i1} %t2, 0
  %t4 = icmp eq i32 %t3, 0
  %t5 = or i1 %t1, %t4
  ret i1 %t5
}

; CHECK: define i1 @mask_without_shield(i1 %c, i32 %x, i32 %y) {
; CHECK:   %1 = or i32 %y, 8
; CHECK:   %2 = and i32 %x, %1
; CHECK:   %3 = icmp eq i32 %2, 0
; CHECK:   %t5 = select i1 %c, i1 %3, i1 false
; CHECK:   ret i1 %t5
; CHECK: }
define i1 @mask_without_shield(i1 %c, i32 %x, i32 %y) {
  %t0 = and i32 %x, 8
  %t1 = icmp eq i32 %t0, 0
  %t2 = select i1 %c, i1 %t1, i1 false
  %t3 = and i32 %x, %y
  %t4 = icmp eq i32 %t3, 0
  %t5 = and i1 %t2, %t4
  ret i1 %t5
}

; CHECK: define i1 @mask_behind_shield(i1 %c, i32 %x, i32 %y) {
; CHECK:   %1 = freeze i32 %y
; CHECK:   %2 = or i32 %1, 8
; CHECK:   %3 = and i32 %x, %2
; CHECK:   %4 = icmp eq i32 %3, 0
; CHECK:   %t5 = select i1 %c, i1 %4, i1 false
; CHECK:   ret i1 %t5
; CHECK: }
define i1 @mask_behind_shield(i1 %c, i32 %x, i32 %y) {
  %t0 = and i32 %x, 8
  %t1 = icmp eq i32 %t0, 0
  %t2 = select i1 %c, i1 %t1, i1 false
  %t3 = and i32 %x, %y
  %t4 = icmp eq i32 %t3, 0
  %t5 = select i1 %t2, i1 %t4, i1 false
  ret i1 %t5
}

; CHECK: define i32 @not_held_by_extreme(i32 %x, i32 %y) {
; CHECK:   %1 = call i32 @llvm.smax.i32(i32 %x, i32 %y)
; CHECK:   %t2 = xor i32 %1, -1
; CHECK:   call void (...) @use(i32 %t2)
; CHECK:   %t4 = sub i32 %1, %x
; CHECK:   ret i32 %t4
; CHECK: }
define i32 @not_held_by_extreme(i32 %x, i32 %y) {
  %t0 = xor i32 %x, -1
  %t1 = xor i32 %y, -1
  %t2 = call i32 @llvm.smin(i32 %t0, i32 %t1)
  call void (...) @use(i32 %t2)
  %t4 = sub i32 %t0, %t2
  ret i32 %t4
}

; CHECK: define i32 @not_held_with_plain_operand(i32 %x, i32 %y) {
; CHECK:   %t0 = xor i32 %x, -1
; CHECK:   %t1 = call i32 @llvm.smin.i32(i32 %t0, i32 %y)
; CHECK:   call void (...) @use(i32 %t1)
; CHECK:   %t3 = sub i32 %t0, %t1
; CHECK:   ret i32 %t3
; CHECK: }
define i32 @not_held_with_plain_operand(i32 %x, i32 %y) {
  %t0 = xor i32 %x, -1
  %t1 = call i32 @llvm.smin(i32 %t0, i32 %y)
  call void (...) @use(i32 %t1)
  %t3 = sub i32 %t0, %t1
  ret i32 %t3
}

; CHECK: define i8 @wide_product(i8 %a, i8 %b) {
; CHECK:   %1 = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %a, i8 %b)
; CHECK:   %t4 = extractvalue { i8, i1 } %1, 0
; CHECK:   %t3 = extractvalue { i8, i1 } %1, 1
; CHECK:   %t5 = select i1 %t3, i8 %t4, i8 7
; CHECK:   ret i8 %t5
; CHECK: }
define i8 @wide_product(i8 %a, i8 %b) {
  %t0 = zext i8 %a to i32
  %t1 = zext i8 %b to i32
  %t2 = mul i32 %t0, %t1
  %t3 = icmp ugt i32 %t2, 255
  %t4 = trunc i32 %t2 to i8
  %t5 = select i1 %t3, i8 %t4, i8 7
  ret i8 %t5
}

; CHECK: define i16 @wide_product_read_further(i8 %a, i8 %b) {
; CHECK:   %t0 = zext i8 %a to i32
; CHECK:   %t1 = zext i8 %b to i32
; CHECK:   %t2 = mul nuw nsw i32 %t0, %t1
; CHECK:   %t3 = icmp samesign ugt i32 %t2, 255
; CHECK:   %t4 = trunc nuw i32 %t2 to i16
; CHECK:   %t5 = select i1 %t3, i16 %t4, i16 7
; CHECK:   ret i16 %t5
; CHECK: }
define i16 @wide_product_read_further(i8 %a, i8 %b) {
  %t0 = zext i8 %a to i32
  %t1 = zext i8 %b to i32
  %t2 = mul i32 %t0, %t1
  %t3 = icmp ugt i32 %t2, 255
  %t4 = trunc i32 %t2 to i16
  %t5 = select i1 %t3, i16 %t4, i16 7
  ret i16 %t5
}

; CHECK: define i8 @wide_sum(i8 %a, i8 %b) {
; CHECK:   %1 = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %a, i8 %b)
; CHECK:   %t5 = extractvalue { i8, i1 } %1, 0
; CHECK:   %t4 = extractvalue { i8, i1 } %1, 1
; CHECK:   %t6 = select i1 %t4, i8 7, i8 %t5
; CHECK:   ret i8 %t6
; CHECK: }
define i8 @wide_sum(i8 %a, i8 %b) {
  %t0 = sext i8 %a to i32
  %t1 = sext i8 %b to i32
  %t2 = add i32 %t0, %t1
  %t3 = add i32 %t2, 128
  %t4 = icmp ugt i32 %t3, 255
  %t5 = trunc i32 %t2 to i8
  %t6 = select i1 %t4, i8 7, i8 %t5
  ret i8 %t6
}

; CHECK: define i8 @wide_sum_with_other_bounds(i8 %a, i8 %b) {
; CHECK:   %t0 = sext i8 %a to i32
; CHECK:   %t1 = sext i8 %b to i32
; CHECK:   %t2 = add nsw i32 %t0, %t1
; CHECK:   %1 = add nsw i32 %t2, -129
; CHECK:   %t4 = icmp ult i32 %1, -256
; CHECK:   %t5 = trunc i32 %t2 to i8
; CHECK:   %t6 = select i1 %t4, i8 7, i8 %t5
; CHECK:   ret i8 %t6
; CHECK: }
define i8 @wide_sum_with_other_bounds(i8 %a, i8 %b) {
  %t0 = sext i8 %a to i32
  %t1 = sext i8 %b to i32
  %t2 = add i32 %t0, %t1
  %t3 = add i32 %t2, 127
  %t4 = icmp ugt i32 %t3, 255
  %t5 = trunc i32 %t2 to i8
  %t6 = select i1 %t4, i8 7, i8 %t5
  ret i8 %t6
}

; CHECK: define i1 @product_without_any_wrap(i32 %x) {
; CHECK:   ret i1 true
; CHECK: }
define i1 @product_without_any_wrap(i32 %x) {
  %t0 = mul nuw nsw i32 %x, 3
  %t1 = icmp sgt i32 %t0, -1
  ret i1 %t1
}

; CHECK: define i1 @product_that_may_be_negative(i32 %x) {
; CHECK:   %t1 = icmp ult i32 %x, 715827883
; CHECK:   ret i1 %t1
; CHECK: }
define i1 @product_that_may_be_negative(i32 %x) {
  %t0 = mul nuw i32 %x, 3
  %t1 = icmp sgt i32 %t0, -1
  ret i1 %t1
}

; CHECK: define i32 @difference_under_its_order(i32 %x, i32 %y) {
; CHECK:   %t0 = icmp uge i32 %x, %y
; CHECK:   call void @llvm.assume(i1 %t0)
; CHECK:   %t2 = sub nuw i32 %x, %y
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @difference_under_its_order(i32 %x, i32 %y) {
  %t0 = icmp uge i32 %x, %y
  call void @llvm.assume(i1 %t0)
  %t2 = sub i32 %x, %y
  ret i32 %t2
}

; CHECK: define i32 @difference_under_signed_order(i32 %x, i32 %y) {
; CHECK:   %t0 = icmp sge i32 %x, %y
; CHECK:   call void @llvm.assume(i1 %t0)
; CHECK:   %t2 = sub i32 %x, %y
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @difference_under_signed_order(i32 %x, i32 %y) {
  %t0 = icmp sge i32 %x, %y
  call void @llvm.assume(i1 %t0)
  %t2 = sub i32 %x, %y
  ret i32 %t2
}

; CHECK: define i32 @operand_equal_to_constant(i32 %x, i32 %y) {
; CHECK:   %t0 = icmp eq i32 %x, 9
; CHECK:   %1 = call i32 @llvm.sadd.sat.i32(i32 %x, i32 %y)
; CHECK:   %t2 = select i1 %t0, i32 15, i32 %1
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @operand_equal_to_constant(i32 %x, i32 %y) {
  %t0 = icmp eq i32 %x, 9
  %t1 = select i1 %t0, i32 6, i32 %y
  %t2 = call i32 @llvm.sadd.sat(i32 %x, i32 %t1)
  ret i32 %t2
}

; CHECK: define i32 @operand_below_constant(i32 %x, i32 %y) {
; CHECK:   %t0 = icmp ult i32 %x, 9
; CHECK:   %t1 = select i1 %t0, i32 6, i32 %y
; CHECK:   %t2 = call i32 @llvm.sadd.sat.i32(i32 %x, i32 %t1)
; CHECK:   ret i32 %t2
; CHECK: }
define i32 @operand_below_constant(i32 %x, i32 %y) {
  %t0 = icmp ult i32 %x, 9
  %t1 = select i1 %t0, i32 6, i32 %y
  %t2 = call i32 @llvm.sadd.sat(i32 %x, i32 %t1)
  ret i32 %t2
}

; CHECK: define i32 @funnel_with_undef(i32 %x) {
; CHECK:   %t0 = lshr i32 %x, 25
; CHECK:   ret i32 %t0
; CHECK: }
define i32 @funnel_with_undef(i32 %x) {
  %t0 = call i32 @llvm.fshl(i32 undef, i32 %x, i32 7)
  ret i32 %t0
}

; CHECK: define <2 x i8> @one_poison_lane_of_divisor(<2 x i8> %x) {
; CHECK:   ret <2 x i8> poison
; CHECK: }
define <2 x i8> @one_poison_lane_of_divisor(<2 x i8> %x) {
  %r = udiv <2 x i8> %x, <i8 3, i8 poison>
  ret <2 x i8> %r
}

; CHECK: define i8 @narrowed_square(i8 %x) {
; CHECK:   %1 = add i8 %x, 15
; CHECK:   %r = mul i8 %1, %1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @narrowed_square(i8 %x) {
  %e = zext i8 %x to i32
  %a = add i32 %e, 15
  %m = mul i32 %a, %a
  %r = trunc i32 %m to i8
  ret i8 %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
