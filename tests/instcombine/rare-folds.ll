; RUN: -passes=instcombine
; Each function is named after the fold in code that it needs. It must leave those that end in `_missed` alone.

@table = global [4 x i32] zeroinitializer
@first = external constant i8
@second = external constant i8

declare void @use(...)
declare ptr @identity(ptr returned)
declare i32 @personality(...)

; CHECK: define i64 @address_as_integer(i64 %x, i64 %i) {
; CHECK:   %r = add i64 %x, %i
; CHECK:   ret i64 %r
; CHECK: }
define i64 @address_as_integer(i64 %x, i64 %i) {
  %p = inttoptr i64 %x to ptr
  %q = getelementptr i8, ptr %p, i64 %i
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}

; CHECK: define void @before_unreachable(i1 %c, ptr %p) {
; CHECK:   br i1 %c, label %never, label %end
; CHECK: never:
; CHECK:   call void (...) @use(i8 1)
; CHECK:   unreachable
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @before_unreachable(i1 %c, ptr %p) {
  br i1 %c, label %never, label %end
never:
  call void (...) @use(i8 1)
  store i8 1, ptr %p
  unreachable
end:
  ret void
}

; CHECK: define half @both_float_extremes(half %x, half %y) {
; CHECK:   %r = fadd half %x, %y
; CHECK:   ret half %r
; CHECK: }
define half @both_float_extremes(half %x, half %y) {
  %a = call half @llvm.maximum(half %x, half %y)
  %b = call half @llvm.minimum(half %x, half %y)
  %r = fadd half %a, %b
  ret half %r
}

; CHECK: define i8 @branch(i1 %c) {
; CHECK:   br i1 %c, label %two, label %one
; CHECK: one:
; CHECK:   ret i8 1
; CHECK: two:
; CHECK:   ret i8 2
; CHECK: }
define i8 @branch(i1 %c) {
  %n = xor i1 %c, true
  br i1 %n, label %one, label %two
one:
  ret i8 1
two:
  ret i8 2
}

; CHECK: define ptr @call(ptr %p) {
; CHECK:   %r = call ptr @identity(ptr %p)
; CHECK:   ret ptr %p
; CHECK: }
define ptr @call(ptr %p) {
  %r = call ptr @identity(ptr %p)
  ret ptr %r
}

; CHECK: define <2 x i8> @canonical_shuffle(<2 x i8> %v) {
; CHECK:   %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @canonical_shuffle(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 3, i32 0>
  ret <2 x i8> %r
}

; CHECK: define { i8, i1 } @checked_arithmetic(i8 %x) {
; CHECK:   %r = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 -3)
; CHECK:   ret { i8, i1 } %r
; CHECK: }
define { i8, i1 } @checked_arithmetic(i8 %x) {
  %r = call { i8, i1 } @llvm.ssub.with.overflow(i8 %x, i8 3)
  ret { i8, i1 } %r
}

; CHECK: define { i8, i1 } @checked_arithmetic_missed(i8 %x) {
; CHECK:   %r = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 -128)
; CHECK:   ret { i8, i1 } %r
; CHECK: }
define { i8, i1 } @checked_arithmetic_missed(i8 %x) {
  %r = call { i8, i1 } @llvm.ssub.with.overflow(i8 %x, i8 -128)
  ret { i8, i1 } %r
}

; CHECK: define i8 @common_multiplier(i8 %x, i8 %y, i8 %z) {
; CHECK:   %1 = add i8 %y, %z
; CHECK:   %r = mul i8 %1, %x
; CHECK:   ret i8 %r
; CHECK: }
define i8 @common_multiplier(i8 %x, i8 %y, i8 %z) {
  %a = mul i8 %x, %y
  %b = mul i8 %x, %z
  %r = add i8 %a, %b
  ret i8 %r
}

; CHECK: define i1 @compare_splat_bits(<2 x i8> %v) {
; CHECK:   %1 = extractelement <2 x i8> %v, i64 1
; CHECK:   %r = icmp ult i8 %1, 3
; CHECK:   ret i1 %r
; CHECK: }
define i1 @compare_splat_bits(<2 x i8> %v) {
  %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 1>
  %b = bitcast <2 x i8> %s to i16
  %r = icmp ult i16 %b, 771
  ret i1 %r
}

; CHECK: define i1 @compare_splat_bits_missed(<2 x i8> %v) {
; CHECK:   %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 1>
; CHECK:   %b = bitcast <2 x i8> %s to i16
; CHECK:   %r = icmp ult i16 %b, 772
; CHECK:   ret i1 %r
; CHECK: }
define i1 @compare_splat_bits_missed(<2 x i8> %v) {
  %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 1>
  %b = bitcast <2 x i8> %s to i16
  %r = icmp ult i16 %b, 772
  ret i1 %r
}

; CHECK: define i32 @constant_expression() {
; CHECK:   %r = load i32, ptr getelementptr inbounds nuw (i8, ptr @table, i64 8), align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @constant_expression() {
  %r = load i32, ptr getelementptr (i32, ptr @table, i64 2)
  ret i32 %r
}

; CHECK: define float @converted_integer_arithmetic(i16 %x, i16 %y) {
; CHECK:   %m = and i16 %x, 255
; CHECK:   %n = and i16 %y, 255
; CHECK:   %1 = add nuw nsw i16 %m, %n
; CHECK:   %r = uitofp nneg i16 %1 to float
; CHECK:   ret float %r
; CHECK: }
define float @converted_integer_arithmetic(i16 %x, i16 %y) {
  %m = and i16 %x, 255
  %n = and i16 %y, 255
  %a = uitofp i16 %m to float
  %b = uitofp i16 %n to float
  %r = fadd float %a, %b
  ret float %r
}

; CHECK: define float @converted_integer_arithmetic_missed(i16 %x, i16 %y) {
; CHECK:   %a = uitofp i16 %x to float
; CHECK:   %b = uitofp i16 %y to float
; CHECK:   %r = fadd float %a, %b
; CHECK:   ret float %r
; CHECK: }
define float @converted_integer_arithmetic_missed(i16 %x, i16 %y) {
  %a = uitofp i16 %x to float
  %b = uitofp i16 %y to float
  %r = fadd float %a, %b
  ret float %r
}

; CHECK: define void @empty_scope() {
; CHECK:   %slot = alloca i8, align 1
; CHECK:   call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK:   call void (...) @use(ptr %slot)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %slot)
; CHECK:   ret void
; CHECK: }
define void @empty_scope() {
  %slot = alloca i8
  call void @llvm.lifetime.start(ptr %slot)
  call void (...) @use(ptr %slot)
  call void @llvm.lifetime.end(ptr %slot)
  call void @llvm.lifetime.start(ptr %slot)
  call void @llvm.lifetime.end(ptr %slot)
  ret void
}

; CHECK: define half @float_intrinsic(half %x, half %y) {
; CHECK:   %1 = call half @llvm.minnum.f16(half %x, half %y)
; CHECK:   %r = fneg half %1
; CHECK:   ret half %r
; CHECK: }
define half @float_intrinsic(half %x, half %y) {
  %a = fneg half %x
  %b = fneg half %y
  %r = call half @llvm.maxnum(half %a, half %b)
  ret half %r
}

; CHECK: define half @float_product(half %x) {
; CHECK:   %r = fmul half %x, 0xH3400
; CHECK:   ret half %r
; CHECK: }
define half @float_product(half %x) {
  %r = fdiv half %x, 4.0
  ret half %r
}

; CHECK: define half @float_product_missed(half %x) {
; CHECK:   %r = fdiv half %x, 0xH4200
; CHECK:   ret half %r
; CHECK: }
define half @float_product_missed(half %x) {
  %r = fdiv half %x, 3.0
  ret half %r
}

; CHECK: define float @math_intrinsic(float %x) {
; CHECK:   %r = call float @llvm.sqrt.f32(float %x)
; CHECK:   ret float %r
; CHECK: }
define float @math_intrinsic(float %x) {
  %wide = fpext float %x to double
  %root = call double @llvm.sqrt(double %wide)
  %r = fptrunc double %root to float
  ret float %r
}

; CHECK: define void @operand_is_not_null(i1 %c, ptr %p) {
; CHECK:   call void (...) @use(ptr nonnull %p)
; CHECK:   ret void
; CHECK: }
define void @operand_is_not_null(i1 %c, ptr %p) {
  %q = select i1 %c, ptr null, ptr %p
  call void (...) @use(ptr nonnull %q)
  ret void
}

; CHECK: define void @operand_is_not_null_missed(i1 %c, ptr %p) {
; CHECK:   %q = select i1 %c, ptr null, ptr %p
; CHECK:   call void (...) @use(ptr %q)
; CHECK:   ret void
; CHECK: }
define void @operand_is_not_null_missed(i1 %c, ptr %p) {
  %q = select i1 %c, ptr null, ptr %p
  call void (...) @use(ptr %q)
  ret void
}

; CHECK: define i8 @regroup(i8 %x, i8 %y, i8 %z) {
; CHECK:   %r = mul i8 %x, %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @regroup(i8 %x, i8 %y, i8 %z) {
  %q = udiv exact i8 %y, %z
  %a = mul i8 %x, %q
  %r = mul i8 %a, %z
  ret i8 %r
}

; CHECK: define void @repeated_clause() personality ptr @personality {
; CHECK:   invoke void (...) @use()
; CHECK:           to label %end unwind label %pad
; CHECK: pad:
; CHECK:   %caught = landingpad { ptr, i32 }
; CHECK:           catch ptr @first
; CHECK:           catch ptr @second
; CHECK:   ret void
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @repeated_clause() personality ptr @personality {
  invoke void (...) @use() to label %end unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr @first catch ptr @second catch ptr @first
  ret void
end:
  ret void
}

; CHECK: define <2 x i8> @select_as_shuffle(<2 x i8> %v, <2 x i8> %w) {
; CHECK:   %r = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 3>
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @select_as_shuffle(<2 x i8> %v, <2 x i8> %w) {
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i8> %v, <2 x i8> %w
  ret <2 x i8> %r
}

; CHECK: define i8 @select_on_bit(i8 %x, i8 %y) {
; CHECK:   %1 = shl i8 %x, 2
; CHECK:   %2 = and i8 %1, 8
; CHECK:   %r = or i8 %y, %2
; CHECK:   ret i8 %r
; CHECK: }
define i8 @select_on_bit(i8 %x, i8 %y) {
  %bit = and i8 %x, 2
  %c = icmp eq i8 %bit, 0
  %set = or i8 %y, 8
  %r = select i1 %c, i8 %y, i8 %set
  ret i8 %r
}

; CHECK: define i8 @shift_into_leaves(i8 %x, i1 %c) {
; CHECK:   %1 = and i8 %x, 63
; CHECK:   %r = select i1 %c, i8 %1, i8 5
; CHECK:   ret i8 %r
; CHECK: }
define i8 @shift_into_leaves(i8 %x, i1 %c) {
  %up = shl i8 %x, 2
  %s = select i1 %c, i8 %up, i8 20
  %r = lshr i8 %s, 2
  ret i8 %r
}

; CHECK: define double @trigonometric_quotient(double %x) {
; CHECK:   %r = call reassoc double @llvm.tan.f64(double %x)
; CHECK:   ret double %r
; CHECK: }
define double @trigonometric_quotient(double %x) {
  %s = call reassoc double @llvm.sin(double %x)
  %c = call reassoc double @llvm.cos(double %x)
  %r = fdiv reassoc double %s, %c
  ret double %r
}

; CHECK: define double @trigonometric_quotient_missed(double %x) {
; CHECK:   %s = call double @llvm.sin.f64(double %x)
; CHECK:   %c = call double @llvm.cos.f64(double %x)
; CHECK:   %r = fdiv double %s, %c
; CHECK:   ret double %r
; CHECK: }
define double @trigonometric_quotient_missed(double %x) {
  %s = call double @llvm.sin(double %x)
  %c = call double @llvm.cos(double %x)
  %r = fdiv double %s, %c
  ret double %r
}

; CHECK: @table = global [4 x i32] zeroinitializer
; CHECK: @first = external constant i8
; CHECK: @second = external constant i8
; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
