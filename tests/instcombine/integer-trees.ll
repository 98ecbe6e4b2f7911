; RUN: -passes=instcombine

target datalayout = "n8:16:32:64"

declare void @use(...)

define i32 @fields_times_one_factor(i32 %x) {
  %t0 = and i32 %x, 3
  %t1 = mul i32 %t0, 72
  %t2 = and i32 %x, 12
  %t3 = mul i32 %t2, 72
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

define i32 @fields_that_overlap(i32 %x) {
  %t0 = and i32 %x, 3
  %t1 = mul i32 %t0, 72
  %t2 = and i32 %x, 6
  %t3 = mul i32 %t2, 72
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

define i32 @quotient_and_remainder(i32 %x) {
  %t0 = udiv i32 %x, 7
  %t1 = mul i32 %t0, 21
  %t2 = urem i32 %x, 7
  %t3 = mul i32 %t2, 3
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

define i32 @digits_in_another_base(i32 noundef %X) {
  %t0 = udiv i32 %X, 10
  %t1 = shl i32 %t0, 4
  %t2 = urem i32 %X, 10
  %t3 = add i32 %t1, %t2
  ret i32 %t3
}

define i32 @digits_of_what_may_be_undef(i32 %x) {
  %t0 = udiv i32 %x, 10
  %t1 = shl i32 %t0, 4
  %t2 = urem i32 %x, 10
  %t3 = add i32 %t1, %t2
  ret i32 %t3
}

define i32 @remainder_of_another_division(i32 %x) {
  %t0 = udiv i32 %x, 7
  %t1 = mul i32 %t0, 21
  %t2 = srem i32 %x, 7
  %t3 = mul i32 %t2, 3
  %t4 = add i32 %t1, %t3
  ret i32 %t4
}

define i32 @negation_through_freeze(i32 %x, i32 %y) {
  %t0 = sub i32 %x, %y
  %t1 = freeze i32 %t0
  %t2 = sub i32 0, %t1
  ret i32 %t2
}

define i32 @low_bit_of_ashr(i32 %x, i32 %n) {
  %t0 = ashr i32 %x, %n
  %t1 = and i32 %t0, 1
  ret i32 %t1
}

define i32 @higher_bit_of_ashr(i32 %x, i32 %n) {
  %t0 = ashr i32 %x, %n
  %t1 = and i32 %t0, 2
  ret i32 %t1
}

define i32 @swap_of_one_byte(i32 %x) {
  %t0 = and i32 %x, 65280
  call void (...) @use(i32 %t0)
  %t2 = call i32 @llvm.bswap(i32 %t0)
  ret i32 %t2
}

define i32 @swap_of_two_bytes(i32 %x) {
  %t0 = and i32 %x, 384
  call void (...) @use(i32 %t0)
  %t2 = call i32 @llvm.bswap(i32 %t0)
  ret i32 %t2
}

define i32 @leading_zeros_of_power(i32 %n) {
  %t0 = shl i32 1, %n
  %t1 = call i32 @llvm.umin(i32 %t0, i32 32)
  %t2 = call i32 @llvm.ctlz(i32 %t1, i1 true)
  ret i32 %t2
}

define i32 @leading_zeros_of_power_or_zero(i32 %n) {
  %t0 = shl i32 2, %n
  %t1 = call i32 @llvm.ctlz(i32 %t0, i1 false)
  ret i32 %t1
}

define i32 @magnitude_of_not(i32 %x) {
  %t0 = xor i32 %x, -1
  %t1 = icmp sgt i32 %t0, -1
  %t2 = sub i32 0, %t0
  %t3 = select i1 %t1, i32 %t0, i32 %t2
  ret i32 %t3
}

define i32 @no_magnitude_of_not(i32 %x) {
  %t0 = xor i32 %x, -1
  %t1 = icmp sgt i32 %t0, 5
  %t2 = sub i32 0, %t0
  %t3 = select i1 %t1, i32 %t0, i32 %t2
  ret i32 %t3
}

define i32 @bound_beside_arm(i32 %x, i32 %y) {
  %t0 = icmp ult i32 %x, 256
  %t1 = select i1 %t0, i32 %y, i32 255
  ret i32 %t1
}

define i32 @bound_apart_from_arm(i32 %x, i32 %y) {
  %t0 = icmp ult i32 %x, 256
  %t1 = select i1 %t0, i32 %y, i32 254
  ret i32 %t1
}

define i32 @bound_of_range(i32 %x) {
  %t0 = add i32 %x, -1
  %t1 = icmp ult i32 %t0, 2
  %t2 = select i1 %t1, i32 1, i32 -3
  ret i32 %t2
}

define i32 @sign_test_names_zero(i32 %x, i32 %y, i32 %z) {
  %t0 = icmp sgt i32 %x, -1
  %t1 = select i1 %t0, i32 %y, i32 %z
  ret i32 %t1
}

define i32 @same_condition_under_arm(i1 %c, i32 %x, i32 %y, i32 %z, i32 %w) {
  %t0 = select i1 %c, i32 %x, i32 %y
  %t1 = add i32 %t0, %z
  %t2 = select i1 %c, i32 %t1, i32 %w
  ret i32 %t2
}

define i32 @same_condition_under_division(i1 %c, i32 %z, i32 %x, i32 %y, i32 %w) {
  %t0 = select i1 %c, i32 %x, i32 %y
  %t1 = udiv i32 %z, %t0
  %t2 = select i1 %c, i32 %t1, i32 %w
  ret i32 %t2
}

define i32 @lossless_condition(i32 %x, i32 %y) {
  %t0 = trunc nuw i32 %x to i1
  %t1 = select i1 %t0, i32 %x, i32 %y
  ret i32 %t1
}

define i32 @lossy_condition(i32 %x, i32 %y) {
  %t0 = trunc i32 %x to i1
  %t1 = select i1 %t0, i32 %x, i32 %y
  ret i32 %t1
}

define i1 @orders_that_agree(i1 %c, i32 %x, i32 %y, i32 %z) {
  %t0 = icmp samesign ult i32 %x, %y
  %t1 = icmp slt i32 %x, %z
  %t2 = select i1 %c, i1 %t0, i1 %t1
  ret i1 %t2
}

define i1 @orders_that_differ(i1 %c, i32 %x, i32 %y, i32 %z) {
  %t0 = icmp ult i32 %x, %y
  %t1 = icmp slt i32 %x, %z
  %t2 = select i1 %c, i1 %t0, i1 %t1
  ret i1 %t2
}

define i1 @condition_decides_one_arm(i32 %x, i32 %y) {
  %t0 = icmp sgt i32 %x, 3
  %t1 = select i1 %t0, i32 2, i32 %y
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

define i1 @condition_decides_no_arm(i32 %x, i32 %y) {
  %t0 = icmp sgt i32 %x, 3
  %t1 = select i1 %t0, i32 4, i32 %y
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

define i1 @subset_of_free_complement(i32 %x, i32 %y) {
  %t0 = xor i32 %y, 1
  %t1 = and i32 %x, %t0
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

define i1 @subset_of_costly_complement(i32 %x, i32 %y) {
  %t0 = mul i32 %y, 3
  %t1 = and i32 %x, %t0
  %t2 = icmp eq i32 %t1, %x
  ret i1 %t2
}

define i1 @ranges_that_touch(i32 %x, i32 %y) {
  %t0 = and i32 %x, 1
  %t1 = or i32 %t0, 4
  %t2 = and i32 %y, 2
  %t3 = or i32 %t2, 5
  %t4 = icmp ult i32 %t1, %t3
  ret i1 %t4
}

define i1 @ranges_that_overlap(i32 %x, i32 %y) {
  %t0 = and i32 %x, 3
  %t1 = or i32 %t0, 4
  %t2 = and i32 %y, 2
  %t3 = or i32 %t2, 5
  %t4 = icmp ult i32 %t1, %t3
  ret i1 %t4
}

define i1 @overflow_or_negative(i32 %x) {
  %t0 = call {i32, i1} @llvm.sadd.with.overflow(i32 %x, i32 1)
  %t1 = extractvalue {i32, i1} %t0, 1
  %t2 = extractvalue {i32, i1} %t0, 0
  %t3 = icmp slt i32 %t2, 0
  %t4 = or i1 %t1, %t3
  ret i1 %t4
}

define i1 @overflow_or_other_sum(i32 %x, i32 %y) {
  %t0 = call {i32, i1} @llvm.sadd.with.overflow(i32 %x, i32 1)
  %t1 = extractvalue {i32, i1} %t0, 1
  %t2 = call {i32, i1} @llvm.sadd.with.overflow(i32 %y, i32 1)
  %t3 = extractvalue {i32, i1} %t2, 0
  %t4 = icmp eq i32 %t3, 0
  %t5 = or i1 %t1, %t4
  ret i1 %t5
}

define i1 @mask_without_shield(i1 %c, i32 %x, i32 %y) {
  %t0 = and i32 %x, 8
  %t1 = icmp eq i32 %t0, 0
  %t2 = select i1 %c, i1 %t1, i1 false
  %t3 = and i32 %x, %y
  %t4 = icmp eq i32 %t3, 0
  %t5 = and i1 %t2, %t4
  ret i1 %t5
}

define i1 @mask_behind_shield(i1 %c, i32 %x, i32 %y) {
  %t0 = and i32 %x, 8
  %t1 = icmp eq i32 %t0, 0
  %t2 = select i1 %c, i1 %t1, i1 false
  %t3 = and i32 %x, %y
  %t4 = icmp eq i32 %t3, 0
  %t5 = select i1 %t2, i1 %t4, i1 false
  ret i1 %t5
}

define i32 @not_held_by_extreme(i32 %x, i32 %y) {
  %t0 = xor i32 %x, -1
  %t1 = xor i32 %y, -1
  %t2 = call i32 @llvm.smin(i32 %t0, i32 %t1)
  call void (...) @use(i32 %t2)
  %t4 = sub i32 %t0, %t2
  ret i32 %t4
}

define i32 @not_held_with_plain_operand(i32 %x, i32 %y) {
  %t0 = xor i32 %x, -1
  %t1 = call i32 @llvm.smin(i32 %t0, i32 %y)
  call void (...) @use(i32 %t1)
  %t3 = sub i32 %t0, %t1
  ret i32 %t3
}

define i8 @wide_product(i8 %a, i8 %b) {
  %t0 = zext i8 %a to i32
  %t1 = zext i8 %b to i32
  %t2 = mul i32 %t0, %t1
  %t3 = icmp ugt i32 %t2, 255
  %t4 = trunc i32 %t2 to i8
  %t5 = select i1 %t3, i8 %t4, i8 7
  ret i8 %t5
}

define i16 @wide_product_read_further(i8 %a, i8 %b) {
  %t0 = zext i8 %a to i32
  %t1 = zext i8 %b to i32
  %t2 = mul i32 %t0, %t1
  %t3 = icmp ugt i32 %t2, 255
  %t4 = trunc i32 %t2 to i16
  %t5 = select i1 %t3, i16 %t4, i16 7
  ret i16 %t5
}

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

define i1 @product_without_any_wrap(i32 %x) {
  %t0 = mul nuw nsw i32 %x, 3
  %t1 = icmp sgt i32 %t0, -1
  ret i1 %t1
}

define i1 @product_that_may_be_negative(i32 %x) {
  %t0 = mul nuw i32 %x, 3
  %t1 = icmp sgt i32 %t0, -1
  ret i1 %t1
}

define i32 @difference_under_its_order(i32 %x, i32 %y) {
  %t0 = icmp uge i32 %x, %y
  call void @llvm.assume(i1 %t0)
  %t2 = sub i32 %x, %y
  ret i32 %t2
}

define i32 @difference_under_signed_order(i32 %x, i32 %y) {
  %t0 = icmp sge i32 %x, %y
  call void @llvm.assume(i1 %t0)
  %t2 = sub i32 %x, %y
  ret i32 %t2
}
