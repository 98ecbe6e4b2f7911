; RUN: -passes=instcombine

; CHECK: define i8 @constant_is_smaller_than_divisor(i8 %y) {
; CHECK:   ret i8 -5
; CHECK: }
define i8 @constant_is_smaller_than_divisor(i8 %y) {
  %o = and i8 %y, 127
  %d = or i8 %o, 64
  %r = srem i8 -5, %d
  ret i8 %r
}

; CHECK: define i8 @negated_magnitude(i8 %x) {
; CHECK:   %1 = call i8 @llvm.abs.i8(i8 %x, i1 false)
; CHECK:   %r = sub i8 0, %1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @negated_magnitude(i8 %x) {
  %c = icmp sgt i8 %x, -1
  %n = sub i8 0, %x
  %r = select i1 %c, i8 %n, i8 %x
  ret i8 %r
}

; CHECK: define i8 @signed_overflow_saturates(i8 %x, i8 %y) {
; CHECK:   %r = call i8 @llvm.sadd.sat.i8(i8 %y, i8 %x)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @signed_overflow_saturates(i8 %x, i8 %y) {
  %p = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue { i8, i1 } %p, 0
  %o = extractvalue { i8, i1 } %p, 1
  %c = icmp slt i8 %y, 0
  %l = select i1 %c, i8 -128, i8 127
  %r = select i1 %o, i8 %l, i8 %v
  ret i8 %r
}

; CHECK: define i64 @count_of_zero_is_defined(i16 %x, ptr %p) {
; CHECK:   %n = call i16 @llvm.cttz.i16(i16 %x, i1 true)
; CHECK:   %e = zext nneg i16 %n to i64
; CHECK:   store i64 %e, ptr %p, align 4
; CHECK:   %1 = call i16 @llvm.cttz.i16(i16 %x, i1 false)
; CHECK:   %r = zext nneg i16 %1 to i64
; CHECK:   ret i64 %r
; CHECK: }
define i64 @count_of_zero_is_defined(i16 %x, ptr %p) {
  %n = call i16 @llvm.cttz.i16(i16 %x, i1 true)
  %e = zext i16 %n to i64
  store i64 %e, ptr %p
  %c = icmp eq i16 %x, 0
  %r = select i1 %c, i64 16, i64 %e
  ret i64 %r
}

; CHECK: define i16 @trailing_zeros_by_ctlz(i16 %x) {
; CHECK:   %r = call i16 @llvm.cttz.i16(i16 %x, i1 false)
; CHECK:   ret i16 %r
; CHECK: }
define i16 @trailing_zeros_by_ctlz(i16 %x) {
  %n = sub i16 0, %x
  %b = and i16 %n, %x
  %l = call i16 @llvm.ctlz.i16(i16 %b, i1 true)
  %t = xor i16 %l, 15
  %c = icmp eq i16 %x, 0
  %r = select i1 %c, i16 16, i16 %t
  ret i16 %r
}

; CHECK: define i16 @round_up(i16 %x) {
; CHECK:   %1 = add i16 %x, 7
; CHECK:   %r = and i16 %1, -8
; CHECK:   ret i16 %r
; CHECK: }
define i16 @round_up(i16 %x) {
  %l = and i16 %x, 7
  %c = icmp eq i16 %l, 0
  %a = add i16 %x, 8
  %m = and i16 %a, -8
  %r = select i1 %c, i16 %x, i16 %m
  ret i16 %r
}

; CHECK: define i16 @round_up_after_mask(i16 %x) {
; CHECK:   %1 = add i16 %x, 7
; CHECK:   %r = and i16 %1, -8
; CHECK:   ret i16 %r
; CHECK: }
define i16 @round_up_after_mask(i16 %x) {
  %l = and i16 %x, 7
  %c = icmp eq i16 %l, 0
  %m = and i16 %x, -8
  %a = add i16 %m, 8
  %r = select i1 %c, i16 %x, i16 %a
  ret i16 %r
}

; CHECK: define i16 @clamp_by_select(i16 %x) {
; CHECK:   %1 = call i16 @llvm.smax.i16(i16 %x, i16 10)
; CHECK:   %r = call i16 @llvm.smin.i16(i16 %1, i16 90)
; CHECK:   ret i16 %r
; CHECK: }
define i16 @clamp_by_select(i16 %x) {
  %m = call i16 @llvm.smin.i16(i16 %x, i16 90)
  %c = icmp slt i16 %x, 10
  %r = select i1 %c, i16 10, i16 %m
  ret i16 %r
}

; CHECK: define i16 @clamp_by_range(i16 %x) {
; CHECK:   %1 = call i16 @llvm.smax.i16(i16 %x, i16 -50)
; CHECK:   %r = call i16 @llvm.smin.i16(i16 %1, i16 69)
; CHECK:   ret i16 %r
; CHECK: }
define i16 @clamp_by_range(i16 %x) {
  %a = add i16 %x, 50
  %c = icmp ult i16 %a, 120
  %n = icmp slt i16 %x, 0
  %l = select i1 %n, i16 -50, i16 69
  %r = select i1 %c, i16 %x, i16 %l
  ret i16 %r
}

; CHECK: define i16 @truncated_clamp(i32 %x) {
; CHECK:   %1 = call i32 @llvm.smax.i32(i32 %x, i32 -50)
; CHECK:   %2 = call i32 @llvm.smin.i32(i32 %1, i32 69)
; CHECK:   %r = trunc nsw i32 %2 to i16
; CHECK:   ret i16 %r
; CHECK: }
define i16 @truncated_clamp(i32 %x) {
  %a = add i32 %x, 50
  %c = icmp ult i32 %a, 120
  %t = trunc i32 %x to i16
  %n = icmp slt i32 %x, 0
  %l = select i1 %n, i16 -50, i16 69
  %r = select i1 %c, i16 %t, i16 %l
  ret i16 %r
}

; CHECK: define i16 @range_with_two_replacements(i16 noundef %x, i16 %y, i16 %z) {
; CHECK:   %1 = icmp sgt i16 %x, 69
; CHECK:   %2 = icmp slt i16 %x, -50
; CHECK:   %3 = select i1 %2, i16 %y, i16 %x
; CHECK:   %r = select i1 %1, i16 %z, i16 %3
; CHECK:   ret i16 %r
; CHECK: }
define i16 @range_with_two_replacements(i16 noundef %x, i16 %y, i16 %z) {
  %a = add i16 %x, 50
  %c = icmp ult i16 %a, 120
  %n = icmp slt i16 %x, 0
  %l = select i1 %n, i16 %y, i16 %z
  %r = select i1 %c, i16 %x, i16 %l
  ret i16 %r
}

; CHECK: define i1 @comparison_at_its_limit(i16 %x, i16 %y) {
; CHECK:   %b = icmp ugt i16 %x, %y
; CHECK:   ret i1 %b
; CHECK: }
define i1 @comparison_at_its_limit(i16 %x, i16 %y) {
  %c = icmp eq i16 %x, -1
  %a = icmp ne i16 %y, -1
  %b = icmp ugt i16 %x, %y
  %r = select i1 %c, i1 %a, i1 %b
  ret i1 %r
}

; CHECK: define i16 @clear_bits_if_set(i16 %x) {
; CHECK:   %a = and i16 %x, -13
; CHECK:   ret i16 %a
; CHECK: }
define i16 @clear_bits_if_set(i16 %x) {
  %b = and i16 %x, 12
  %c = icmp eq i16 %b, 0
  %a = and i16 %x, -13
  %r = select i1 %c, i16 %x, i16 %a
  ret i16 %r
}

; CHECK: define i8 @set_sign_if_set(i8 %x) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @set_sign_if_set(i8 %x) {
  %c = icmp slt i8 %x, 0
  %a = or i8 %x, -128
  %r = select i1 %c, i8 %a, i8 %x
  ret i8 %r
}

; CHECK: define i8 @clear_sign_if_set(i8 %x) {
; CHECK:   %a = and i8 %x, 127
; CHECK:   ret i8 %a
; CHECK: }
define i8 @clear_sign_if_set(i8 %x) {
  %c = icmp slt i8 %x, 0
  %a = and i8 %x, 127
  %r = select i1 %c, i8 %a, i8 %x
  ret i8 %r
}

; CHECK: define i8 @clear_sign_if_clear(i8 %x) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @clear_sign_if_clear(i8 %x) {
  %c = icmp slt i8 %x, 0
  %a = and i8 %x, 127
  %r = select i1 %c, i8 %x, i8 %a
  ret i8 %r
}

; CHECK: define i8 @set_sign_if_clear(i8 %x) {
; CHECK:   %a = or i8 %x, -128
; CHECK:   ret i8 %a
; CHECK: }
define i8 @set_sign_if_clear(i8 %x) {
  %c = icmp slt i8 %x, 0
  %a = or i8 %x, -128
  %r = select i1 %c, i8 %x, i8 %a
  ret i8 %r
}

; CHECK: define i16 @guarded_funnel_right(i16 %x, i16 %y, i16 %n) {
; CHECK:   %1 = freeze i16 %x
; CHECK:   %r = call i16 @llvm.fshr.i16(i16 %1, i16 %y, i16 %n)
; CHECK:   ret i16 %r
; CHECK: }
define i16 @guarded_funnel_right(i16 %x, i16 %y, i16 %n) {
  %c = icmp eq i16 %n, 0
  %k = sub i16 16, %n
  %a = shl i16 %x, %k
  %b = lshr i16 %y, %n
  %o = or i16 %a, %b
  %r = select i1 %c, i16 %y, i16 %o
  ret i16 %r
}

; CHECK: define i16 @bits_times_constant(i16 %x) {
; CHECK:   %1 = and i16 %x, 5
; CHECK:   %r = mul nuw nsw i16 %1, 3
; CHECK:   ret i16 %r
; CHECK: }
define i16 @bits_times_constant(i16 %x) {
  %a = and i16 %x, 1
  %b = and i16 %x, 4
  %c = icmp eq i16 %a, 0
  %d = icmp eq i16 %b, 0
  %s = select i1 %c, i16 0, i16 3
  %t = select i1 %d, i16 0, i16 12
  %r = or i16 %s, %t
  ret i16 %r
}

; CHECK: define i16 @high_field_with_sign(i16 %x, i16 %n) {
; CHECK:   %k = sub i16 16, %n
; CHECK:   %r = ashr i16 %x, %k
; CHECK:   ret i16 %r
; CHECK: }
define i16 @high_field_with_sign(i16 %x, i16 %n) {
  %k = sub i16 16, %n
  %f = lshr i16 %x, %k
  %c = icmp slt i16 %x, 0
  %h = shl i16 -1, %n
  %s = select i1 %c, i16 %h, i16 0
  %r = add i16 %f, %s
  ret i16 %r
}

; CHECK: define i8 @narrow_funnel(i32 %x, i32 %v, i32 %m) {
; CHECK:   %1 = trunc i32 %x to i8
; CHECK:   %2 = trunc i32 %v to i8
; CHECK:   %3 = trunc i32 %m to i8
; CHECK:   %r = call i8 @llvm.fshl.i8(i8 %1, i8 %2, i8 %3)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @narrow_funnel(i32 %x, i32 %v, i32 %m) {
  %n = and i32 %m, 7
  %y = and i32 %v, 255
  %k = sub i32 8, %n
  %a = shl i32 %x, %n
  %b = lshr i32 %y, %k
  %o = or i32 %a, %b
  %r = trunc i32 %o to i8
  ret i8 %r
}

; CHECK: define i8 @narrow_funnel_right(i32 %x, i32 %v, i32 %m) {
; CHECK:   %1 = trunc i32 %x to i8
; CHECK:   %2 = trunc i32 %v to i8
; CHECK:   %3 = trunc i32 %m to i8
; CHECK:   %r = call i8 @llvm.fshr.i8(i8 %1, i8 %2, i8 %3)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @narrow_funnel_right(i32 %x, i32 %v, i32 %m) {
  %n = and i32 %m, 7
  %y = and i32 %v, 255
  %k = sub i32 8, %n
  %a = shl i32 %x, %k
  %b = lshr i32 %y, %n
  %o = or i32 %a, %b
  %r = trunc i32 %o to i8
  ret i8 %r
}

; CHECK: define i8 @narrow_rotate(i8 %v, i32 %m) {
; CHECK:   %1 = trunc i32 %m to i8
; CHECK:   %r = call i8 @llvm.fshl.i8(i8 %v, i8 %v, i8 %1)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @narrow_rotate(i8 %v, i32 %m) {
  %x = zext i8 %v to i32
  %n = and i32 %m, 7
  %g = sub i32 0, %m
  %k = and i32 %g, 7
  %a = shl i32 %x, %n
  %b = lshr i32 %x, %k
  %o = or i32 %a, %b
  %r = trunc i32 %o to i8
  ret i8 %r
}


; CHECK: define i16 @argument_rounded_up(i16 range(i16 0, 1000) %x) {
; CHECK:   %1 = add nuw nsw i16 %x, 7
; CHECK:   %r = lshr i16 %1, 3
; CHECK:   ret i16 %r
; CHECK: }
define i16 @argument_rounded_up(i16 range(i16 0, 1000) %x) {
  %q = lshr i16 %x, 3
  %m = and i16 %x, 7
  %c = icmp ne i16 %m, 0
  %e = zext i1 %c to i16
  %r = add i16 %q, %e
  ret i16 %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
