; RUN: -passes=instcombine
; UNJUDGED @tagged_nan @small_quotient @unchecked_print @number_without_end @resized_to_be_freed: neither judge models these functions

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

@five = constant [2 x i8] c"5\00"

declare double @nan(ptr)
declare double @remquo(double, double, ptr)
declare i32 @__snprintf_chk(ptr, i64, i32, i64, ptr, ...)
declare i64 @strtol(ptr, ptr, i32)
declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

define double @tagged_nan() {
  %r = call double @nan(ptr @five)
  ret double %r
}

define double @small_quotient(ptr %q) {
  %r = call double @remquo(double -7.0, double 2.5, ptr %q)
  ret double %r
}

define double @large_quotient(ptr %q) {
  %r = call double @remquo(double 100.0, double 3.0, ptr %q)
  ret double %r
}

define i32 @unchecked_print(ptr %to, ptr %format, i32 %x) {
  %r = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 8, i32 0, i64 16, ptr %format, i32 %x)
  ret i32 %r
}

define i32 @print_stays_checked(ptr %to, ptr %format) {
  %flagged = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 8, i32 1, i64 16, ptr %format)
  %r = call i32 (ptr, i64, i32, i64, ptr, ...) @__snprintf_chk(ptr %to, i64 17, i32 0, i64 16, ptr %format)
  ret i32 %r
}

define i64 @number_without_end(ptr %text) {
  %r = call i64 @strtol(ptr %text, ptr null, i32 10)
  ret i64 %r
}

define void @copy_of_zeros(ptr %to) {
  %zeros = call ptr @calloc(i64 3, i64 1)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %zeros, i64 3, i1 false)
  call void @free(ptr %zeros)
  ret void
}

define void @resized_to_be_freed(ptr %p) {
  %q = call ptr @realloc(ptr %p, i64 9)
  call void @free(ptr %q)
  ret void
}
