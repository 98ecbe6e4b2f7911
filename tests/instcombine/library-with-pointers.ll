; RUN: -passes=instcombine
; UNJUDGED @folded_call_goes @tagged_nan @small_quotient @unchecked_print @number_without_end @resized_to_be_freed: neither judge models these functions

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

@five = constant [2 x i8] c"5\00"

declare double @fdim(double, double)
declare double @nan(ptr)
declare double @remquo(double, double, ptr)
declare i32 @__snprintf_chk(ptr, i64, i32, i64, ptr, ...)
declare i64 @strtol(ptr, ptr, i32)
declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

; CHECK: define double @tagged_nan() {
; CHECK:   ret double 0x7FF8000000000005
; CHECK: }
define double @tagged_nan() {
  %r = call double @nan(ptr @five)
  ret double %r
}

; CHECK: define double @small_quotient(ptr %q) {
; CHECK:   store i32 -3, ptr %q, align 1
; CHECK:   ret double 5.000000e-01
; CHECK: }
define double @small_quotient(ptr %q) {
  %r = call double @remquo(double -7.0, double 2.5, ptr %q)
  ret double %r
}

; CHECK: define double @large_quotient(ptr %q) {
; CHECK:   %r = call double @remquo(double 1.000000e+02, double 3.000000e+00, ptr %q)
; CHECK:   ret double %r
; CHECK: }
define double @large_quotient(ptr %q) {
  %r = call double @remquo(double 100.0, double 3.0, ptr %q)
  ret double %r
}

; CHECK: define i32 @unchecked_print(ptr %to, ptr %format, i32 %x) {
; CHECK:   %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %to, i64 8, ptr %format, i32 %x)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @unchecked_print(ptr %to, ptr %format, i32 %x) {
  %r = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 8, i32 0, i64 16, ptr %format, i32 %x)
  ret i32 %r
}

; CHECK: define i32 @print_stays_checked(ptr %to, ptr %format) {
; CHECK:   %flagged = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 8, i32 1, i64 16, ptr %format)
; CHECK:   %r = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 17, i32 0, i64 16, ptr %format)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @print_stays_checked(ptr %to, ptr %format) {
  %flagged = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 8, i32 1, i64 16, ptr %format)
  %r = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 17, i32 0, i64 16, ptr %format)
  ret i32 %r
}

; CHECK: define i64 @number_without_end(ptr %text) {
; CHECK:   %r = call i64 @strtol(ptr captures(none) %text, ptr null, i32 10)
; CHECK:   ret i64 %r
; CHECK: }
define i64 @number_without_end(ptr %text) {
  %r = call i64 @strtol(ptr %text, ptr null, i32 10)
  ret i64 %r
}

; CHECK: define void @copy_of_zeros(ptr %to) {
; CHECK:   call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 3, i1 false)
; CHECK:   ret void
; CHECK: }
define void @copy_of_zeros(ptr %to) {
  %zeros = call ptr @calloc(i64 3, i64 1)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %zeros, i64 3, i1 false)
  call void @free(ptr %zeros)
  ret void
}

; CHECK: define void @resized_to_be_freed(ptr %p) {
; CHECK:   call void @free(ptr %p)
; CHECK:   ret void
; CHECK: }
define void @resized_to_be_freed(ptr %p) {
  %q = call ptr @realloc(ptr %p, i64 9)
  call void @free(ptr %q)
  ret void
}


; CHECK: define double @folded_call_goes() {
; CHECK:   ret double 4.000000e+00
; CHECK: }
define double @folded_call_goes() {
  %r = call double @fdim(double 5.0, double 1.0)
  ret double %r
}

; CHECK: @five = constant [2 x i8] c"5\00"
; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
; CHECK: attributes #2 = { nounwind }
