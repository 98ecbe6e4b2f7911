; RUN: -passes=instcombine

target datalayout = "n8:16:32:64"

declare void @use(...)

; CHECK: define i8 @promoted_arithmetic(i8 %x, i8 %y) {
; CHECK:   %1 = mul i8 %x, %y
; CHECK:   %r = add i8 %1, 44
; CHECK:   ret i8 %r
; CHECK: }
define i8 @promoted_arithmetic(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %product = mul nsw i32 %a, %b
  %sum = add nsw i32 %product, 300
  %r = trunc i32 %sum to i8
  ret i8 %r
}

; CHECK: define i8 @carry_enters_by_the_shift(i8 %x, i8 %y) {
; CHECK:   %a = zext i8 %x to i32
; CHECK:   %b = zext i8 %y to i32
; CHECK:   %sum = add nuw nsw i32 %a, %b
; CHECK:   %half = lshr i32 %sum, 1
; CHECK:   %r = trunc nuw i32 %half to i8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @carry_enters_by_the_shift(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %sum = add i32 %a, %b
  %half = lshr i32 %sum, 1
  %r = trunc i32 %half to i8
  ret i8 %r
}

; CHECK: define i64 @widened_with_a_mask(i64 %x) {
; CHECK:   %1 = lshr i64 %x, 8
; CHECK:   %r = and i64 %1, 16777215
; CHECK:   ret i64 %r
; CHECK: }
define i64 @widened_with_a_mask(i64 %x) {
  %low = trunc i64 %x to i32
  %high = lshr i32 %low, 8
  %r = zext i32 %high to i64
  ret i64 %r
}

; CHECK: define ptr @round_trip_may_gain_provenance(ptr %p) {
; CHECK:   %address = ptrtoint ptr %p to i64
; CHECK:   %r = inttoptr i64 %address to ptr
; CHECK:   ret ptr %r
; CHECK: }
define ptr @round_trip_may_gain_provenance(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %r = inttoptr i64 %address to ptr
  ret ptr %r
}

; CHECK: define i32 @exact_in_a_float(i16 %x) {
; CHECK:   %r = sext i16 %x to i32
; CHECK:   ret i32 %r
; CHECK: }
define i32 @exact_in_a_float(i16 %x) {
  %f = sitofp i16 %x to float
  %r = fptosi float %f to i32
  ret i32 %r
}

; CHECK: define i32 @rounded_in_a_float(i32 %x) {
; CHECK:   %f = sitofp i32 %x to float
; CHECK:   %r = fptosi float %f to i32
; CHECK:   ret i32 %r
; CHECK: }
define i32 @rounded_in_a_float(i32 %x) {
  %f = sitofp i32 %x to float
  %r = fptosi float %f to i32
  ret i32 %r
}

; CHECK: define i8 @undemanded_bits_take_the_flags(i8 %x, i8 %y) {
; CHECK:   %sum = add i8 %x, %y
; CHECK:   %r = and i8 %sum, 7
; CHECK:   ret i8 %r
; CHECK: }
define i8 @undemanded_bits_take_the_flags(i8 %x, i8 %y) {
  %low = and i8 %x, 15
  %sum = add nuw i8 %low, %y
  %r = and i8 %sum, 7
  ret i8 %r
}

; CHECK: define i16 @undemanded_bits_take_the_range(i16 %x, i16 %y) {
; CHECK:   %window = call i16 @llvm.fshl.i16(i16 %x, i16 %y, i16 4)
; CHECK:   %r = and i16 %window, 255
; CHECK:   ret i16 %r
; CHECK: }
define i16 @undemanded_bits_take_the_range(i16 %x, i16 %y) {
  %marked = or i16 %x, 256
  %window = call range(i16 4096, 0) i16 @llvm.fshl.i16(i16 %marked, i16 %y, i16 4)
  %r = and i16 %window, 255
  ret i16 %r
}

; CHECK: define i8 @shared_value_is_bypassed(i8 %x) {
; CHECK:   %marked = or i8 %x, 64
; CHECK:   call void (...) @use(i8 %marked)
; CHECK:   %r = and i8 %x, 15
; CHECK:   ret i8 %r
; CHECK: }
define i8 @shared_value_is_bypassed(i8 %x) {
  %marked = or i8 %x, 64
  call void (...) @use(i8 %marked)
  %r = and i8 %marked, 15
  ret i8 %r
}

; CHECK: define i8 @saturating_truncation(i16 %x) {
; CHECK:   %1 = call i16 @llvm.smax.i16(i16 %x, i16 -128)
; CHECK:   %2 = call i16 @llvm.smin.i16(i16 %1, i16 127)
; CHECK:   %r = trunc nsw i16 %2 to i8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @saturating_truncation(i16 %x) {
  %offset = add i16 %x, 128
  %fits = icmp ult i16 %offset, 256
  %low = trunc i16 %x to i8
  %sign = ashr i16 %x, 15
  %fill = trunc i16 %sign to i8
  %limit = xor i8 %fill, 127
  %r = select i1 %fits, i8 %low, i8 %limit
  ret i8 %r
}

; CHECK: define i8 @saturating_truncation_by_sign(i16 %x) {
; CHECK:   %1 = call i16 @llvm.smax.i16(i16 %x, i16 -128)
; CHECK:   %2 = call i16 @llvm.smin.i16(i16 %1, i16 127)
; CHECK:   %r = trunc nsw i16 %2 to i8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @saturating_truncation_by_sign(i16 %x) {
  %offset = add i16 %x, 128
  %fits = icmp ult i16 %offset, 256
  %low = trunc i16 %x to i8
  %negative = icmp slt i16 %x, 0
  %limit = select i1 %negative, i8 -128, i8 127
  %r = select i1 %fits, i8 %low, i8 %limit
  ret i8 %r
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
