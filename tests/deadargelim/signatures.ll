; RUN: -passes=deadargelim
declare void @observe(ptr)

; CHECK: define internal void @shrinks(ptr %p, i8 signext %v) {
; CHECK:   store i8 %v, ptr %p, align 1
; CHECK:   ret void
; CHECK: }
define internal noundef i32 @shrinks(i64 %unused, ptr %p, i8 signext %v) {
  store i8 %v, ptr %p
  ret i32 0
}

; Its address is taken, so its type stays.
; CHECK: define internal i32 @lent(i64 %unused) {
; CHECK:   ret i32 0
; CHECK: }
define internal i32 @lent(i64 %unused) {
  ret i32 0
}

; CHECK: define void @calls(ptr %p) {
; CHECK:   call void @shrinks(ptr %p, i8 signext 2)
; CHECK:   %b = call i32 @lent(i64 1)
; CHECK:   call void @observe(ptr @lent)
; CHECK:   ret void
; CHECK: }
define void @calls(ptr %p) {
  %a = call noundef i32 @shrinks(i64 1, ptr %p, i8 signext 2)
  %b = call i32 @lent(i64 1)
  call void @observe(ptr @lent)
  ret void
}

; A musttail call ties both signatures, also across a cast.
; CHECK: define internal ptr @tied_callee(i64 %unused) {
; CHECK:   ret ptr null
; CHECK: }
define internal ptr @tied_callee(i64 %unused) {
  ret ptr null
}

; CHECK: define internal ptr @tied_caller(i64 %passed) {
; CHECK:   %r = musttail call ptr @tied_callee(i64 0)
; CHECK:   %cast = bitcast ptr %r to ptr
; CHECK:   ret ptr %cast
; CHECK: }
define internal ptr @tied_caller(i64 %passed) {
  %r = musttail call ptr @tied_callee(i64 0)
  %cast = bitcast ptr %r to ptr
  ret ptr %cast
}

; CHECK: define void @calls_tied() {
; CHECK:   %r = call ptr @tied_caller(i64 1)
; CHECK:   ret void
; CHECK: }
define void @calls_tied() {
  %r = call ptr @tied_caller(i64 1)
  ret void
}
