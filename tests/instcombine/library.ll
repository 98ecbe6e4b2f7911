; RUN: -passes=instcombine
; UNJUDGED @last_match @last_match_of_an_unknown_constant @compared_up_to @equal_words @copied @only_the_safe_check_goes: neither judge models these functions on strings
; UNJUDGED @printed @cut_short @parsed: neither judge models formatting and parsing
; UNJUDGED @squared @exact_and_even @classes_of_the_old_argument_are_dropped: neither judge models the math library

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"
@word = constant [6 x i8] c"hello\00"
@line = constant [4 x i8] c"ok\0A\00"
@number = constant [7 x i8] c" -0x1f\00"
@huge = constant [12 x i8] c"99999999999\00"
declare i64 @strlen(ptr)
declare ptr @strrchr(ptr, i32)
declare i32 @strncmp(ptr, ptr, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @stpcpy(ptr, ptr)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare i32 @printf(ptr, ...)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i64 @strtol(ptr, ptr, i32)
declare i32 @atoi(ptr)
declare double @pow(double, double)
declare double @floor(double)
declare double @cos(double)

; CHECK: define i64 @length() {
; CHECK:   ret i64 5
; CHECK: }
define i64 @length() {
  %r = call i64 @strlen(ptr @word)
  ret i64 %r
}

; CHECK: define i64 @not_a_builtin() #0 {
; CHECK:   %r = call i64 @strlen(ptr @word)
; CHECK:   ret i64 %r
; CHECK: }
define i64 @not_a_builtin() "no-builtin-strlen" {
  %r = call i64 @strlen(ptr @word)
  ret i64 %r
}

; CHECK: define i1 @is_empty(ptr %s) {
; CHECK:   %1 = load i8, ptr %s, align 1
; CHECK:   %r = icmp eq i8 %1, 0
; CHECK:   ret i1 %r
; CHECK: }
define i1 @is_empty(ptr %s) {
  %n = call i64 @strlen(ptr %s)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}

; CHECK: define ptr @last_match() {
; CHECK:   ret ptr getelementptr inbounds nuw (i8, ptr @word, i64 3)
; CHECK: }
define ptr @last_match() {
  %r = call ptr @strrchr(ptr @word, i32 108)
  ret ptr %r
}

; CHECK: define i32 @compared_up_to(i64 %n) {
; CHECK:   %1 = icmp ne i64 %n, 0
; CHECK:   %r = sext i1 %1 to i32
; CHECK:   ret i32 %r
; CHECK: }
define i32 @compared_up_to(i64 %n) {
  %r = call i32 @strncmp(ptr @word, ptr @line, i64 %n)
  ret i32 %r
}

; CHECK: define i1 @equal_words(ptr align 4 %p) {
; CHECK:   %1 = load i32, ptr %p, align 4
; CHECK:   %r = icmp eq i32 %1, 1819043176
; CHECK:   ret i1 %r
; CHECK: }
define i1 @equal_words(ptr align 4 %p) {
  %order = call i32 @memcmp(ptr %p, ptr @word, i64 4)
  %r = icmp eq i32 %order, 0
  ret i1 %r
}

; CHECK: define ptr @copied(ptr %p) {
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @word, i64 6, i1 false)
; CHECK:   %r = getelementptr inbounds nuw i8, ptr %p, i64 5
; CHECK:   ret ptr %r
; CHECK: }
define ptr @copied(ptr %p) {
  %r = call ptr @stpcpy(ptr %p, ptr @word)
  ret ptr %r
}

; CHECK: define void @only_the_safe_check_goes(ptr %p, ptr %q) {
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 10, i1 false)
; CHECK:   %1 = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 11, i64 10)
; CHECK:   ret void
; CHECK: }
define void @only_the_safe_check_goes(ptr %p, ptr %q) {
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 10, i64 10)
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 11, i64 10)
  ret void
}

; CHECK: define i32 @printed() {
; CHECK:   %1 = call i32 @puts(ptr @str)
; CHECK:   %count = call i32 (ptr, ...) @printf(ptr @line)
; CHECK:   ret i32 %count
; CHECK: }
define i32 @printed() {
  call i32 (ptr, ...) @printf(ptr @line)
  %count = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %count
}

; CHECK: define i32 @cut_short(ptr %p) {
; CHECK:   store i16 25960, ptr %p, align 1
; CHECK:   %1 = getelementptr inbounds nuw i8, ptr %p, i64 2
; CHECK:   store i8 0, ptr %1, align 1
; CHECK:   ret i32 5
; CHECK: }
define i32 @cut_short(ptr %p) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 3, ptr @word)
  ret i32 %r
}

; CHECK: define i64 @parsed() {
; CHECK:   ret i64 -31
; CHECK: }
define i64 @parsed() {
  %r = call i64 @strtol(ptr @number, ptr null, i32 0)
  ret i64 %r
}

; CHECK: define i32 @out_of_range() {
; CHECK:   %r = call i32 @atoi(ptr @huge)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @out_of_range() {
  %r = call i32 @atoi(ptr @huge)
  ret i32 %r
}

; CHECK: define double @squared(double %x) {
; CHECK:   %r = fmul double %x, %x
; CHECK:   ret double %r
; CHECK: }
define double @squared(double %x) {
  %r = call double @pow(double %x, double 2.0) memory(none)
  ret double %r
}

; For minus infinity `sqrt` would set `errno`, and `pow` does not.
; CHECK: define double @root_stays(double %x) {
; CHECK:   %r = call double @pow(double %x, double 5.000000e-01)
; CHECK:   ret double %r
; CHECK: }
define double @root_stays(double %x) {
  %r = call double @pow(double %x, double 0.5)
  ret double %r
}

; CHECK: define double @exact_and_even(double %x) {
; CHECK:   %whole = call double @llvm.floor.f64(double %x)
; CHECK:   %r = call double @cos(double %whole)
; CHECK:   ret double %r
; CHECK: }
define double @exact_and_even(double %x) {
  %whole = call double @floor(double %x)
  %negated = fneg double %whole
  %r = call double @cos(double %negated)
  ret double %r
}

; CHECK: define ptr @last_match_of_an_unknown_constant() {
; CHECK:   %r = call ptr @memrchr(ptr @word, i32 ptrtoint (ptr @line to i32), i64 6)
; CHECK:   ret ptr %r
; CHECK: }
define ptr @last_match_of_an_unknown_constant() {
  %r = call ptr @strrchr(ptr @word, i32 ptrtoint (ptr @line to i32))
  ret ptr %r
}

declare double @cosh(double)

; CHECK: define double @classes_of_the_old_argument_are_dropped(double %x) {
; CHECK:   %r = call double @cosh(double %x)
; CHECK:   ret double %r
; CHECK: }
define double @classes_of_the_old_argument_are_dropped(double %x) {
  %magnitude = call double @llvm.fabs.f64(double %x)
  %r = call double @cosh(double noundef nofpclass(ninf nnorm nsub nzero) %magnitude)
  ret double %r
}

; CHECK: @word = constant [6 x i8] c"hello\00"
; CHECK: @line = constant [4 x i8] c"ok\0A\00"
; CHECK: @number = constant [7 x i8] c" -0x1f\00"
; CHECK: @huge = constant [12 x i8] c"99999999999\00"
; CHECK: @str = private unnamed_addr constant [3 x i8] c"ok\00", align 1
; CHECK: attributes #0 = { "no-builtin-strlen" }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #3 = { nounwind }
