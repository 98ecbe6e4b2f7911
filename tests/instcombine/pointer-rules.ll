; RUN: -passes=instcombine

; CHECK: define i1 @step_is_null(ptr %p, i64 %i) {
; CHECK:   %r = icmp eq ptr %p, null
; CHECK:   ret i1 %r
; CHECK: }
define i1 @step_is_null(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %r = icmp eq ptr %q, null
  ret i1 %r
}

; CHECK: define i1 @step_may_leave_its_object(ptr %p, i64 %i) {
; CHECK:   %q = getelementptr i32, ptr %p, i64 %i
; CHECK:   %r = icmp eq ptr %q, null
; CHECK:   ret i1 %r
; CHECK: }
define i1 @step_may_leave_its_object(ptr %p, i64 %i) {
  %q = getelementptr i32, ptr %p, i64 %i
  %r = icmp eq ptr %q, null
  ret i1 %r
}

; CHECK: define i1 @object_may_lie_at_null(ptr %p, i64 %i) #0 {
; CHECK:   %q = getelementptr inbounds i32, ptr %p, i64 %i
; CHECK:   %r = icmp eq ptr %q, null
; CHECK:   ret i1 %r
; CHECK: }
define i1 @object_may_lie_at_null(ptr %p, i64 %i) null_pointer_is_valid {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %r = icmp eq ptr %q, null
  ret i1 %r
}

; CHECK: define i1 @same_step(ptr %p, ptr %q, i64 %i) {
; CHECK:   %r = icmp ult ptr %p, %q
; CHECK:   ret i1 %r
; CHECK: }
define i1 @same_step(ptr %p, ptr %q, i64 %i) {
  %a = getelementptr nuw i32, ptr %p, i64 %i
  %b = getelementptr nuw float, ptr %q, i64 %i
  %r = icmp ult ptr %a, %b
  ret i1 %r
}

; CHECK: define <2 x i1> @same_step_in_each_lane(<2 x ptr> %p, <2 x ptr> %q, <2 x i64> %i) {
; CHECK:   %r = icmp eq <2 x ptr> %p, %q
; CHECK:   ret <2 x i1> %r
; CHECK: }
define <2 x i1> @same_step_in_each_lane(<2 x ptr> %p, <2 x ptr> %q, <2 x i64> %i) {
  %a = getelementptr i16, <2 x ptr> %p, <2 x i64> %i
  %b = getelementptr i16, <2 x ptr> %q, <2 x i64> %i
  %r = icmp eq <2 x ptr> %a, %b
  ret <2 x i1> %r
}

; CHECK: define i1 @one_step_may_wrap(ptr %p, ptr %q, i64 %i) {
; CHECK:   %a = getelementptr nuw i32, ptr %p, i64 %i
; CHECK:   %b = getelementptr i32, ptr %q, i64 %i
; CHECK:   %r = icmp ult ptr %a, %b
; CHECK:   ret i1 %r
; CHECK: }
define i1 @one_step_may_wrap(ptr %p, ptr %q, i64 %i) {
  %a = getelementptr nuw i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %q, i64 %i
  %r = icmp ult ptr %a, %b
  ret i1 %r
}

; CHECK: define i1 @strides_differ(ptr %p, ptr %q, i64 %i) {
; CHECK:   %a = getelementptr i32, ptr %p, i64 %i
; CHECK:   %b = getelementptr i16, ptr %q, i64 %i
; CHECK:   %r = icmp eq ptr %a, %b
; CHECK:   ret i1 %r
; CHECK: }
define i1 @strides_differ(ptr %p, ptr %q, i64 %i) {
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i16, ptr %q, i64 %i
  %r = icmp eq ptr %a, %b
  ret i1 %r
}

; CHECK: define ptr @exact_quotient(ptr %p, i64 %n) {
; CHECK:   %r = getelementptr inbounds [4 x i8], ptr %p, i64 %n
; CHECK:   ret ptr %r
; CHECK: }
define ptr @exact_quotient(ptr %p, i64 %n) {
  %i = sdiv exact i64 %n, 3
  %r = getelementptr inbounds [6 x i16], ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define ptr @quotient_is_not_exact(ptr %p, i64 %n) {
; CHECK:   %i = sdiv i64 %n, 3
; CHECK:   %r = getelementptr [3 x i8], ptr %p, i64 %i
; CHECK:   ret ptr %r
; CHECK: }
define ptr @quotient_is_not_exact(ptr %p, i64 %n) {
  %i = sdiv i64 %n, 3
  %r = getelementptr [3 x i8], ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define ptr @exact_shift(ptr %p, i64 %n) {
; CHECK:   %r = getelementptr inbounds i8, ptr %p, i64 %n
; CHECK:   ret ptr %r
; CHECK: }
define ptr @exact_shift(ptr %p, i64 %n) {
  %i = ashr exact i64 %n, 2
  %r = getelementptr inbounds i32, ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define ptr @unsigned_shift_loses_the_flags(ptr %p, i64 %n) {
; CHECK:   %r = getelementptr [2 x i8], ptr %p, i64 %n
; CHECK:   ret ptr %r
; CHECK: }
define ptr @unsigned_shift_loses_the_flags(ptr %p, i64 %n) {
  %i = lshr exact i64 %n, 1
  %r = getelementptr inbounds i32, ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define ptr @larger_exact_quotient(ptr %p, i64 %n) {
; CHECK:   %1 = udiv exact i64 %n, 3
; CHECK:   %r = getelementptr i8, ptr %p, i64 %1
; CHECK:   ret ptr %r
; CHECK: }
define ptr @larger_exact_quotient(ptr %p, i64 %n) {
  %i = udiv exact i64 %n, 12
  %r = getelementptr i32, ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define ptr @larger_exact_shift(ptr %p, i64 %n) {
; CHECK:   %1 = ashr exact i64 %n, 1
; CHECK:   %r = getelementptr inbounds i8, ptr %p, i64 %1
; CHECK:   ret ptr %r
; CHECK: }
define ptr @larger_exact_shift(ptr %p, i64 %n) {
  %i = ashr exact i64 %n, 3
  %r = getelementptr inbounds i32, ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define ptr @multiple(ptr %p, i64 %n) {
; CHECK:   %1 = mul nsw i64 %n, 12
; CHECK:   %r = getelementptr inbounds i8, ptr %p, i64 %1
; CHECK:   ret ptr %r
; CHECK: }
define ptr @multiple(ptr %p, i64 %n) {
  %i = mul nsw i64 %n, 3
  %r = getelementptr inbounds i32, ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define i1 @icmp_of_addresses(ptr %p, ptr %q) {
; CHECK:   %r = icmp slt ptr %p, %q
; CHECK:   ret i1 %r
; CHECK: }
define i1 @icmp_of_addresses(ptr %p, ptr %q) {
  %x = ptrtoint ptr %p to i64
  %y = ptrtoint ptr %q to i64
  %r = icmp slt i64 %x, %y
  ret i1 %r
}

; CHECK: define i1 @parts_of_addresses_stay(ptr %p, ptr %q) {
; CHECK:   %1 = ptrtoint ptr %p to i64
; CHECK:   %x = trunc i64 %1 to i32
; CHECK:   %2 = ptrtoint ptr %q to i64
; CHECK:   %y = trunc i64 %2 to i32
; CHECK:   %r = icmp eq i32 %x, %y
; CHECK:   ret i1 %r
; CHECK: }
define i1 @parts_of_addresses_stay(ptr %p, ptr %q) {
  %x = ptrtoint ptr %p to i32
  %y = ptrtoint ptr %q to i32
  %r = icmp eq i32 %x, %y
  ret i1 %r
}

; CHECK: define <2 x i1> @icmp_of_integers_as_pointers(<2 x i64> %x, <2 x i64> %y) {
; CHECK:   %r = icmp ult <2 x i64> %x, %y
; CHECK:   ret <2 x i1> %r
; CHECK: }
define <2 x i1> @icmp_of_integers_as_pointers(<2 x i64> %x, <2 x i64> %y) {
  %p = inttoptr <2 x i64> %x to <2 x ptr>
  %q = inttoptr <2 x i64> %y to <2 x ptr>
  %r = icmp ult <2 x ptr> %p, %q
  ret <2 x i1> %r
}

; CHECK: attributes #0 = { null_pointer_is_valid }
