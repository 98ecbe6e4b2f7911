; RUN: -passes=instcombine<verify-fixpoint>

declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0, 1) "alloc-family"="malloc"
declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"

; CHECK: define i32 @clamps_a_scaled_value(i32 %x) {
; CHECK:   %scaled = ashr i32 %x, 20
; CHECK:   %1 = call i32 @llvm.smax.i32(i32 %scaled, i32 -128)
; CHECK:   %clamped = call i32 @llvm.smin.i32(i32 %1, i32 127)
; CHECK:   ret i32 %clamped
; CHECK: }
define i32 @clamps_a_scaled_value(i32 %x) {
  %scaled = ashr i32 %x, 20
  %shifted = add i32 %scaled, 128
  %is_inside = icmp ult i32 %shifted, 256
  %is_above = icmp sgt i32 %scaled, 127
  %end = select i1 %is_above, i32 127, i32 -128
  %clamped = select i1 %is_inside, i32 %scaled, i32 %end
  ret i32 %clamped
}

; CHECK: define i8 @knows_the_sign_in_an_arm(i8 %x, i8 %y, i8 %z) {
; CHECK:   %is_negative = icmp slt i8 %x, 0
; CHECK:   %chosen = select i1 %is_negative, i8 %y, i8 %z
; CHECK:   ret i8 %chosen
; CHECK: }
define i8 @knows_the_sign_in_an_arm(i8 %x, i8 %y, i8 %z) {
  %is_negative = icmp slt i8 %x, 0
  %sign = ashr i8 %x, 7
  %masked = and i8 %sign, %y
  %chosen = select i1 %is_negative, i8 %masked, i8 %z
  ret i8 %chosen
}

; CHECK: define i1 @compares_a_narrow_magnitude(float %x, float %y) {
; CHECK:   %1 = call float @llvm.fabs.f32(float %x)
; CHECK:   %is_greater = fcmp ogt float %1, %y
; CHECK:   ret i1 %is_greater
; CHECK: }
define i1 @compares_a_narrow_magnitude(float %x, float %y) {
  %wide = fpext float %x to double
  %magnitude = call double @llvm.fabs.f64(double %wide)
  %bound = fpext float %y to double
  %is_greater = fcmp ogt double %magnitude, %bound
  ret i1 %is_greater
}

; The sign of a NaN could be seen.
; CHECK: define double @returns_a_wide_magnitude(float %x) {
; CHECK:   %wide = fpext float %x to double
; CHECK:   %magnitude = call double @llvm.fabs.f64(double %wide)
; CHECK:   ret double %magnitude
; CHECK: }
define double @returns_a_wide_magnitude(float %x) {
  %wide = fpext float %x to double
  %magnitude = call double @llvm.fabs.f64(double %wide)
  ret double %magnitude
}

; CHECK: define float @divides_a_small_integer(i16 %x) {
; CHECK:   %1 = sitofp i16 %x to float
; CHECK:   %narrow = fdiv float %1, 1.000000e+03
; CHECK:   ret float %narrow
; CHECK: }
define float @divides_a_small_integer(i16 %x) {
  %wide = sitofp i16 %x to double
  %quotient = fdiv double %wide, 1000.0
  %narrow = fptrunc double %quotient to float
  ret float %narrow
}

; CHECK: define float @divides_a_large_integer(i32 %x) {
; CHECK:   %wide = sitofp i32 %x to double
; CHECK:   %quotient = fdiv double %wide, 1.000000e+03
; CHECK:   %narrow = fptrunc double %quotient to float
; CHECK:   ret float %narrow
; CHECK: }
define float @divides_a_large_integer(i32 %x) {
  %wide = sitofp i32 %x to double
  %quotient = fdiv double %wide, 1000.0
  %narrow = fptrunc double %quotient to float
  ret float %narrow
}

; CHECK: define i32 @reads_zeroed_memory(i64 %index) {
; CHECK:   ret i32 0
; CHECK: }
define i32 @reads_zeroed_memory(i64 %index) {
  %object = call ptr @calloc(i64 8, i64 4)
  %within = and i64 %index, 7
  %address = getelementptr i32, ptr %object, i64 %within
  %read = load i32, ptr %address
  call void @free(ptr %object)
  ret i32 %read
}

; CHECK: define i32 @reads_written_memory(i64 %index) {
; CHECK:   %object = call ptr @calloc(i64 8, i64 4)
; CHECK:   store i32 1, ptr %object, align 4
; CHECK:   %within = and i64 %index, 7
; CHECK:   %address = getelementptr i32, ptr %object, i64 %within
; CHECK:   %read = load i32, ptr %address, align 4
; CHECK:   call void @free(ptr %object)
; CHECK:   ret i32 %read
; CHECK: }
define i32 @reads_written_memory(i64 %index) {
  %object = call ptr @calloc(i64 8, i64 4)
  store i32 1, ptr %object
  %within = and i64 %index, 7
  %address = getelementptr i32, ptr %object, i64 %within
  %read = load i32, ptr %address
  call void @free(ptr %object)
  ret i32 %read
}

; CHECK: define void @fills_what_is_not_null(ptr %p, i1 %c) {
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 12, i1 false)
; CHECK:   ret void
; CHECK: }
define void @fills_what_is_not_null(ptr %p, i1 %c) {
  %target = select i1 %c, ptr null, ptr %p
  call void @llvm.memset.p0.i64(ptr %target, i8 0, i64 12, i1 false)
  ret void
}

; CHECK: define void @may_fill_nothing(ptr %p, i1 %c, i64 %length) {
; CHECK:   %target = select i1 %c, ptr null, ptr %p
; CHECK:   call void @llvm.memset.p0.i64(ptr %target, i8 0, i64 %length, i1 false)
; CHECK:   ret void
; CHECK: }
define void @may_fill_nothing(ptr %p, i1 %c, i64 %length) {
  %target = select i1 %c, ptr null, ptr %p
  call void @llvm.memset.p0.i64(ptr %target, i8 0, i64 %length, i1 false)
  ret void
}


; CHECK: define i32 @clamps_to_a_byte(i32 %x) {
; CHECK:   %scaled = ashr i32 %x, 20
; CHECK:   %1 = call i32 @llvm.smax.i32(i32 %scaled, i32 0)
; CHECK:   %clamped = call i32 @llvm.smin.i32(i32 %1, i32 255)
; CHECK:   ret i32 %clamped
; CHECK: }
define i32 @clamps_to_a_byte(i32 %x) {
  %scaled = ashr i32 %x, 20
  %is_inside = icmp ult i32 %scaled, 256
  %is_negative = icmp slt i32 %scaled, 0
  %end = select i1 %is_negative, i32 0, i32 255
  %clamped = select i1 %is_inside, i32 %scaled, i32 %end
  ret i32 %clamped
}

; CHECK: define i8 @complements_in_an_arm(i8 %x, i8 %y, i8 %z) {
; CHECK:   %flipped = xor i8 %y, -1
; CHECK:   %1 = icmp slt i8 %x, 0
; CHECK:   %chosen = select i1 %1, i8 %flipped, i8 %z
; CHECK:   ret i8 %chosen
; CHECK: }
define i8 @complements_in_an_arm(i8 %x, i8 %y, i8 %z) {
  %is_natural = icmp sgt i8 %x, -1
  %sign = ashr i8 %x, 7
  %flipped = xor i8 %sign, %y
  %chosen = select i1 %is_natural, i8 %z, i8 %flipped
  ret i8 %chosen
}

; CHECK: attributes #0 = { allockind("alloc,zeroed") allocsize(0,1) "alloc-family"="malloc" }
; CHECK: attributes #1 = { allockind("free") "alloc-family"="malloc" }
; CHECK: attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: write) }
