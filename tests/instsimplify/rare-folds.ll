; RUN: -passes=instsimplify
; Each function is named after the fold in code that it needs. It must leave those that end in `_missed` alone.

@zeros = constant [4 x i8] zeroinitializer
@mixed = constant [4 x i8] c"\00\00\07\00"

; CHECK: define i8 @checked_zero(i8 %x) {
; CHECK:   ret i8 0
; CHECK: }
define i8 @checked_zero(i8 %x) {
  %p = call { i8, i1 } @llvm.usub.with.overflow(i8 %x, i8 %x)
  %r = extractvalue { i8, i1 } %p, 0
  ret i8 %r
}

; CHECK: define i8 @equal_operands(i8 %x, i8 %y) {
; CHECK:   %c = icmp eq i8 %x, %y
; CHECK:   br i1 %c, label %same, label %other
; CHECK: same:
; CHECK:   ret i8 0
; CHECK: other:
; CHECK:   %stays = sub i8 %x, %y
; CHECK:   ret i8 %stays
; CHECK: }
define i8 @equal_operands(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, %y
  br i1 %c, label %same, label %other
same:
  %zero = sub i8 %x, %y
  ret i8 %zero
other:
  %stays = sub i8 %x, %y
  ret i8 %stays
}

; CHECK: define i8 @float_to_zero(half nofpclass(norm) %x) {
; CHECK:   ret i8 0
; CHECK: }
define i8 @float_to_zero(half nofpclass(norm) %x) {
  %r = fptosi half %x to i8
  ret i8 %r
}

; CHECK: define i8 @float_to_zero_missed(half nofpclass(pnorm) %x) {
; CHECK:   %r = fptosi half %x to i8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @float_to_zero_missed(half nofpclass(pnorm) %x) {
  %r = fptosi half %x to i8
  ret i8 %r
}

; CHECK: define i1 @idle_float_intrinsic(half %x) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @idle_float_intrinsic(half %x) {
  %m = call half @llvm.fabs(half %x)
  %is_negative_number = call i1 @llvm.is.fpclass(half %m, i32 60)
  ret i1 %is_negative_number
}

; CHECK: define i8 @known_lane(<2 x i8> %v, i8 %x) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @known_lane(<2 x i8> %v, i8 %x) {
  %w = insertelement <2 x i8> %v, i8 %x, i64 1
  %u = insertelement <2 x i8> %w, i8 7, i64 0
  %r = extractelement <2 x i8> %u, i64 1
  ret i8 %r
}

; CHECK: define i8 @known_member({ i8, i8 } %s, i8 %x) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @known_member({ i8, i8 } %s, i8 %x) {
  %t = insertvalue { i8, i8 } %s, i8 %x, 1
  %r = extractvalue { i8, i8 } %t, 1
  ret i8 %r
}

; CHECK: define i8 @load_from_constant(i2 %n) {
; CHECK:   ret i8 0
; CHECK: }
define i8 @load_from_constant(i2 %n) {
  %i = zext i2 %n to i64
  %p = getelementptr i8, ptr @zeros, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK: define i8 @load_from_constant_missed(i2 %n) {
; CHECK:   %i = zext i2 %n to i64
; CHECK:   %p = getelementptr i8, ptr @mixed, i64 %i
; CHECK:   %r = load i8, ptr %p, align 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @load_from_constant_missed(i2 %n) {
  %i = zext i2 %n to i64
  %p = getelementptr i8, ptr @mixed, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK: define i1 @logic_under_equality(i8 %x, i8 %y) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @logic_under_equality(i8 %x, i8 %y) {
  %a = icmp eq i8 %x, 0
  %m = mul i8 %x, %y
  %b = icmp eq i8 %m, 5
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK: define i8 @one_possible_value(i8 %x) {
; CHECK:   ret i8 0
; CHECK: }
define i8 @one_possible_value(i8 %x) {
  %odd = or i8 %x, 1
  %r = call i8 @llvm.cttz(i8 %odd, i1 false)
  ret i8 %r
}

; CHECK: define i8 @one_possible_value_missed(i8 %x) {
; CHECK:   %even = or i8 %x, 2
; CHECK:   %r = call i8 @llvm.cttz.i8(i8 %even, i1 false)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @one_possible_value_missed(i8 %x) {
  %even = or i8 %x, 2
  %r = call i8 @llvm.cttz(i8 %even, i1 false)
  ret i8 %r
}

; CHECK: define i64 @pointer_distance(ptr %p) {
; CHECK:   ret i64 12
; CHECK: }
define i64 @pointer_distance(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 12
  %a = ptrtoint ptr %q to i64
  %b = ptrtoint ptr %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

; CHECK: define i1 @pointer_order(ptr %p) {
; CHECK:   ret i1 true
; CHECK: }
define i1 @pointer_order(ptr %p) {
  %a = getelementptr nuw i8, ptr %p, i64 4
  %b = getelementptr nuw i8, ptr %p, i64 8
  %r = icmp ult ptr %a, %b
  ret i1 %r
}

; CHECK: define i1 @pointer_order_missed(ptr %p) {
; CHECK:   %a = getelementptr i8, ptr %p, i64 4
; CHECK:   %b = getelementptr i8, ptr %p, i64 8
; CHECK:   %r = icmp ult ptr %a, %b
; CHECK:   ret i1 %r
; CHECK: }
define i1 @pointer_order_missed(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 4
  %b = getelementptr i8, ptr %p, i64 8
  %r = icmp ult ptr %a, %b
  ret i1 %r
}

; CHECK: define i8 @regrouping_cancels(i8 %x) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @regrouping_cancels(i8 %x) {
  %a = mul i8 %x, 3
  %r = mul i8 %a, -85
  ret i8 %r
}

; CHECK: define ptr @same_address(ptr %p) {
; CHECK:   ret ptr %p
; CHECK: }
define ptr @same_address(ptr %p) {
  %r = getelementptr [4 x i32], ptr %p, i64 0, i64 0
  ret ptr %r
}

; CHECK: define i8 @shift_by_known_amount(i8 %x, i8 %y) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @shift_by_known_amount(i8 %x, i8 %y) {
  %n = and i8 %y, -8
  %r = shl i8 %x, %n
  ret i8 %r
}

; CHECK: define i8 @shift_by_known_amount_missed(i8 %x, i8 %y) {
; CHECK:   %n = and i8 %y, -4
; CHECK:   %r = shl i8 %x, %n
; CHECK:   ret i8 %r
; CHECK: }
define i8 @shift_by_known_amount_missed(i8 %x, i8 %y) {
  %n = and i8 %y, -4
  %r = shl i8 %x, %n
  ret i8 %r
}

; CHECK: define half @special_float_operand(half %x) {
; CHECK:   ret half 0xH7E00
; CHECK: }
define half @special_float_operand(half %x) {
  %r = fadd half %x, 0xH7E00
  ret half %r
}

; CHECK: define i1 @order_of_conditions(i8 %x) {
; CHECK:   ret i1 true
; CHECK: }
define i1 @order_of_conditions(i8 %x) {
  %a = icmp ult i8 %x, 4
  %b = icmp ult i8 %x, 9
  %r = icmp sle i1 %b, %a
  ret i1 %r
}

; CHECK: define i1 @order_against_the_implication(i8 %x) {
; CHECK:   %a = icmp ult i8 %x, 4
; CHECK:   %b = icmp ult i8 %x, 9
; CHECK:   %r = icmp ule i1 %b, %a
; CHECK:   ret i1 %r
; CHECK: }
define i1 @order_against_the_implication(i8 %x) {
  %a = icmp ult i8 %x, 4
  %b = icmp ult i8 %x, 9
  %r = icmp ule i1 %b, %a
  ret i1 %r
}

; CHECK: define i1 @extreme_is_its_first_arm(i8 %x, i8 %y) {
; CHECK:   %c = icmp sge i8 %x, %y
; CHECK:   ret i1 %c
; CHECK: }
define i1 @extreme_is_its_first_arm(i8 %x, i8 %y) {
  %c = icmp sge i8 %x, %y
  %max = select i1 %c, i8 %x, i8 %y
  %r = icmp eq i8 %max, %x
  ret i1 %r
}

; CHECK: define i1 @extreme_is_not_its_last_arm(i8 %x, i8 %y) {
; CHECK:   %c = icmp ult i8 %y, %x
; CHECK:   ret i1 %c
; CHECK: }
define i1 @extreme_is_not_its_last_arm(i8 %x, i8 %y) {
  %c = icmp ult i8 %y, %x
  %min = select i1 %c, i8 %y, i8 %x
  %r = icmp ugt i8 %x, %min
  ret i1 %r
}

; Equal operands give the first arm too.
; CHECK: define i1 @strict_condition_says_less(i8 %x, i8 %y) {
; CHECK:   %c = icmp sgt i8 %x, %y
; CHECK:   %max = select i1 %c, i8 %x, i8 %y
; CHECK:   %r = icmp eq i8 %max, %x
; CHECK:   ret i1 %r
; CHECK: }
define i1 @strict_condition_says_less(i8 %x, i8 %y) {
  %c = icmp sgt i8 %x, %y
  %max = select i1 %c, i8 %x, i8 %y
  %r = icmp eq i8 %max, %x
  ret i1 %r
}

; CHECK: @zeros = constant [4 x i8] zeroinitializer
; CHECK: @mixed = constant [4 x i8] c"\00\00\07\00"
; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
