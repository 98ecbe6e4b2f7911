; RUN: -passes=instcombine

target datalayout = "n8:16:32:64"

declare void @use(...)

; CHECK: define i1 @checked_difference_is_zero(i32 %x, i32 %y, i1 %c) {
; CHECK:   %t1 = icmp ult i32 %x, %y
; CHECK:   call void (...) @use(i1 %t1)
; CHECK:   %t4 = icmp eq i32 %x, %y
; CHECK:   %t5 = select i1 %t1, i1 %c, i1 %t4
; CHECK:   ret i1 %t5
; CHECK: }
define i1 @checked_difference_is_zero(i32 %x, i32 %y, i1 %c) {
  %t0 = call {i32, i1} @llvm.usub.with.overflow(i32 %x, i32 %y)
  %t1 = extractvalue {i32, i1} %t0, 1
  call void (...) @use(i1 %t1)
  %t3 = extractvalue {i32, i1} %t0, 0
  %t4 = icmp eq i32 %t3, 0
  %t5 = select i1 %t1, i1 %c, i1 %t4
  ret i1 %t5
}

; CHECK: define i1 @two_masks(i32 %x) {
; CHECK:   %t0 = and i32 %x, -16
; CHECK:   call void (...) @use(i32 %t0)
; CHECK:   %t2 = and i32 %x, 16
; CHECK:   call void (...) @use(i32 %t2)
; CHECK:   %t4 = icmp ult i32 %x, 32
; CHECK:   ret i1 %t4
; CHECK: }
define i1 @two_masks(i32 %x) {
  %t0 = and i32 %x, -16
  call void (...) @use(i32 %t0)
  %t2 = and i32 %x, 16
  call void (...) @use(i32 %t2)
  %t4 = icmp eq i32 %t0, %t2
  ret i1 %t4
}

; CHECK: define i32 @trailing_zeros_of_one_bit(i32 %n) {
; CHECK:   %t0 = shl nuw i32 1, %n
; CHECK:   %t1 = call i32 @llvm.bswap.i32(i32 %t0)
; CHECK:   %t3 = call i32 @llvm.ctlz.i32(i32 %t1, i1 true)
; CHECK:   ret i32 %t3
; CHECK: }
define i32 @trailing_zeros_of_one_bit(i32 %n) {
  %t0 = shl i32 1, %n
  %t1 = call i32 @llvm.bswap(i32 %t0)
  %t2 = call i32 @llvm.cttz(i32 %t1, i1 true)
  %t3 = xor i32 %t2, 31
  ret i32 %t3
}

; CHECK: define i32 @tests_that_cover(i32 %x) {
; CHECK:   %t0 = icmp ne i32 %x, 0
; CHECK:   call void (...) @use(i1 %t0)
; CHECK:   %t3 = icmp ult i32 %x, 5
; CHECK:   call void (...) @use(i1 %t3)
; CHECK:   ret i32 1
; CHECK: }
define i32 @tests_that_cover(i32 %x) {
  %t0 = icmp ne i32 %x, 0
  call void (...) @use(i1 %t0)
  %t2 = zext i1 %t0 to i32
  %t3 = icmp ult i32 %x, 5
  call void (...) @use(i1 %t3)
  %t5 = zext i1 %t3 to i32
  %t6 = or i32 %t2, %t5
  ret i32 %t6
}

; CHECK: define i8 @truncated_clamp(i16 %h, i8 %a) {
; CHECK:   %t0 = ashr i16 %h, 8
; CHECK:   call void (...) @use(i16 %t0)
; CHECK:   %1 = trunc nsw i16 %t0 to i8
; CHECK:   %t6 = call i8 @llvm.sadd.sat.i8(i8 %1, i8 %a)
; CHECK:   ret i8 %t6
; CHECK: }
define i8 @truncated_clamp(i16 %h, i8 %a) {
  %t0 = ashr i16 %h, 8
  call void (...) @use(i16 %t0)
  %t2 = sext i8 %a to i16
  %t3 = add i16 %t0, %t2
  %t4 = call i16 @llvm.smax(i16 %t3, i16 -128)
  %t5 = call i16 @llvm.smin(i16 %t4, i16 127)
  %t6 = trunc i16 %t5 to i8
  ret i8 %t6
}

; CHECK: define i32 @select_below_limit(i8 %a) {
; CHECK:   %t0 = zext i8 %a to i32
; CHECK:   ret i32 %t0
; CHECK: }
define i32 @select_below_limit(i8 %a) {
  %t0 = zext i8 %a to i32
  %t1 = icmp ult i32 %t0, 255
  %t2 = select i1 %t1, i32 %t0, i32 255
  ret i32 %t2
}

; CHECK: define i1 @logical_and_chain(i1 %c, i32 %x, i32 %y) {
; CHECK:   %t0 = icmp sgt i32 %x, %y
; CHECK:   %t2 = icmp slt i32 %y, 6
; CHECK:   %1 = and i1 %t0, %t2
; CHECK:   %t3 = select i1 %c, i1 %1, i1 false
; CHECK:   ret i1 %t3
; CHECK: }
define i1 @logical_and_chain(i1 %c, i32 %x, i32 %y) {
  %t0 = icmp sgt i32 %x, %y
  %t1 = select i1 %c, i1 %t0, i1 false
  %t2 = icmp slt i32 %y, 6
  %t3 = select i1 %t1, i1 %t2, i1 false
  ret i1 %t3
}

; CHECK: define i1 @logical_or_chain(i1 %c, i32 %x, i32 %y) {
; CHECK:   %t0 = icmp sgt i32 %x, %y
; CHECK:   %t2 = icmp slt i32 %y, 6
; CHECK:   %1 = or i1 %t0, %t2
; CHECK:   %t3 = select i1 %c, i1 true, i1 %1
; CHECK:   ret i1 %t3
; CHECK: }
define i1 @logical_or_chain(i1 %c, i32 %x, i32 %y) {
  %t0 = icmp sgt i32 %x, %y
  %t1 = select i1 %c, i1 true, i1 %t0
  %t2 = icmp slt i32 %y, 6
  %t3 = select i1 %t1, i1 true, i1 %t2
  ret i1 %t3
}

; CHECK: define i32 @narrow_sign_is_set(i32 %x) {
; CHECK:   %t0 = trunc i32 %x to i8
; CHECK:   call void (...) @use(i8 %t0)
; CHECK:   ret i32 %x
; CHECK: }
define i32 @narrow_sign_is_set(i32 %x) {
  %t0 = trunc i32 %x to i8
  call void (...) @use(i8 %t0)
  %t2 = icmp slt i8 %t0, 0
  %t3 = or i32 %x, 128
  %t4 = select i1 %t2, i32 %t3, i32 %x
  ret i32 %t4
}

; CHECK: define i32 @narrow_sign_gets_set(i32 %x) {
; CHECK:   %t0 = trunc i32 %x to i8
; CHECK:   call void (...) @use(i8 %t0)
; CHECK:   %t3 = or i32 %x, 128
; CHECK:   ret i32 %t3
; CHECK: }
define i32 @narrow_sign_gets_set(i32 %x) {
  %t0 = trunc i32 %x to i8
  call void (...) @use(i8 %t0)
  %t2 = icmp slt i8 %t0, 0
  %t3 = or i32 %x, 128
  %t4 = select i1 %t2, i32 %x, i32 %t3
  ret i32 %t4
}

; CHECK: define i32 @narrow_sign_gets_cleared(i32 %x) {
; CHECK:   %t0 = trunc i32 %x to i8
; CHECK:   call void (...) @use(i8 %t0)
; CHECK:   %t3 = and i32 %x, -129
; CHECK:   ret i32 %t3
; CHECK: }
define i32 @narrow_sign_gets_cleared(i32 %x) {
  %t0 = trunc i32 %x to i8
  call void (...) @use(i8 %t0)
  %t2 = icmp slt i8 %t0, 0
  %t3 = and i32 %x, -129
  %t4 = select i1 %t2, i32 %t3, i32 %x
  ret i32 %t4
}

; CHECK: define i32 @sign_in_halves(i8 %a) {
; CHECK:   %t0 = ashr i8 %a, 7
; CHECK:   %t1 = sext i8 %t0 to i16
; CHECK:   call void (...) @use(i16 %t1)
; CHECK:   %t5 = sext i8 %a to i16
; CHECK:   call void (...) @use(i16 %t5)
; CHECK:   %t8 = sext i8 %a to i32
; CHECK:   ret i32 %t8
; CHECK: }
define i32 @sign_in_halves(i8 %a) {
  %t0 = ashr i8 %a, 7
  %t1 = sext i8 %t0 to i16
  call void (...) @use(i16 %t1)
  %t3 = zext i16 %t1 to i32
  %t4 = shl i32 %t3, 16
  %t5 = sext i8 %a to i16
  call void (...) @use(i16 %t5)
  %t7 = zext i16 %t5 to i32
  %t8 = or i32 %t4, %t7
  ret i32 %t8
}

; CHECK: define i8 @high_field(i16 %h, i8 %a) {
; CHECK:   %t0 = sub i8 16, %a
; CHECK:   %1 = zext nneg i8 %t0 to i16
; CHECK:   %2 = ashr i16 %h, %1
; CHECK:   %t6 = trunc i16 %2 to i8
; CHECK:   ret i8 %t6
; CHECK: }
define i8 @high_field(i16 %h, i8 %a) {
  %t0 = sub i8 16, %a
  %t1 = zext i8 %t0 to i16
  %t2 = lshr i16 %h, %t1
  %t3 = trunc i16 %t2 to i8
  %t4 = sub i8 8, %a
  %t5 = shl i8 %t3, %t4
  %t6 = ashr i8 %t5, %t4
  ret i8 %t6
}

; CHECK: define i8 @signed_high_field(i16 %h, i8 %a) {
; CHECK:   %t0 = sub i8 16, %a
; CHECK:   %1 = zext nneg i8 %t0 to i16
; CHECK:   %t2 = ashr i16 %h, %1
; CHECK:   %t3 = trunc i16 %t2 to i8
; CHECK:   ret i8 %t3
; CHECK: }
define i8 @signed_high_field(i16 %h, i8 %a) {
  %t0 = sub i8 16, %a
  %t1 = zext i8 %t0 to i16
  %t2 = ashr i16 %h, %t1
  %t3 = trunc i16 %t2 to i8
  %t4 = sub i8 8, %a
  %t5 = shl i8 %t3, %t4
  %t6 = ashr i8 %t5, %t4
  ret i8 %t6
}

; CHECK: define i16 @high_field_by_narrow_count(i32 %x, i8 %a) {
; CHECK:   %t0 = sub i8 32, %a
; CHECK:   %1 = zext nneg i8 %t0 to i32
; CHECK:   %2 = ashr i32 %x, %1
; CHECK:   %t7 = trunc i32 %2 to i16
; CHECK:   ret i16 %t7
; CHECK: }
define i16 @high_field_by_narrow_count(i32 %x, i8 %a) {
  %t0 = sub i8 32, %a
  %t1 = zext i8 %t0 to i32
  %t2 = lshr i32 %x, %t1
  %t3 = trunc i32 %t2 to i16
  %t4 = sub i8 16, %a
  %t5 = zext i8 %t4 to i16
  %t6 = shl i16 %t3, %t5
  %t7 = ashr i16 %t6, %t5
  ret i16 %t7
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
