; RUN: -passes='gvn'
target datalayout = "e-i64:64-n8:16:32:64"

declare void @opaque()
declare void @keep(ptr)
declare void @fill(ptr captures(none))

; A slot is out of a call's reach until it escapes.
; CHECK: define i32 @escape() {
; CHECK:   %s = alloca i32, align 4
; CHECK:   call void @fill(ptr %s)
; CHECK:   store i32 1, ptr %s, align 4
; CHECK:   call void @opaque()
; CHECK:   call void @keep(ptr %s)
; CHECK:   store i32 2, ptr %s, align 4
; CHECK:   call void @opaque()
; CHECK:   %after = load i32, ptr %s, align 4
; CHECK:   %r = add i32 1, %after
; CHECK:   ret i32 %r
; CHECK: }
define i32 @escape() {
  %s = alloca i32
  call void @fill(ptr %s)
  store i32 1, ptr %s
  call void @opaque()
  %before = load i32, ptr %s
  call void @keep(ptr %s)
  store i32 2, ptr %s
  call void @opaque()
  %after = load i32, ptr %s
  %r = add i32 %before, %after
  ret i32 %r
}

; It may have escaped in the round before: no change.
; CHECK: define i32 @escape_in_loop(i1 %c) {
; CHECK:   %s = alloca i32, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   store i32 1, ptr %s, align 4
; CHECK:   call void @opaque()
; CHECK:   %r = load i32, ptr %s, align 4
; CHECK:   call void @keep(ptr %s)
; CHECK:   br i1 %c, label %loop, label %end
; CHECK: end:
; CHECK:   ret i32 %r
; CHECK: }
define i32 @escape_in_loop(i1 %c) {
  %s = alloca i32
  br label %loop
loop:
  store i32 1, ptr %s
  call void @opaque()
  %r = load i32, ptr %s
  call void @keep(ptr %s)
  br i1 %c, label %loop, label %end
end:
  ret i32 %r
}

; Different fields of any two elements are apart.
; CHECK: define i32 @fields(ptr %p, i64 %i, i64 %j) {
; CHECK:   %a = getelementptr [2 x i32], ptr %p, i64 %i, i64 0
; CHECK:   %b = getelementptr [2 x i32], ptr %p, i64 %j, i64 1
; CHECK:   store i32 1, ptr %a, align 4
; CHECK:   store i32 2, ptr %b, align 4
; CHECK:   ret i32 1
; CHECK: }
define i32 @fields(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr [2 x i32], ptr %p, i64 %i, i64 0
  %b = getelementptr [2 x i32], ptr %p, i64 %j, i64 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  %r = load i32, ptr %a
  ret i32 %r
}

; With a stride of twelve and wrapping, they may meet: no change.
; CHECK: define i32 @wrapping_fields(ptr %p, i64 %i, i64 %j) {
; CHECK:   %a = getelementptr [3 x i32], ptr %p, i64 %i, i64 0
; CHECK:   %b = getelementptr [3 x i32], ptr %p, i64 %j, i64 1
; CHECK:   store i32 1, ptr %a, align 4
; CHECK:   store i32 2, ptr %b, align 4
; CHECK:   %r = load i32, ptr %a, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @wrapping_fields(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr [3 x i32], ptr %p, i64 %i, i64 0
  %b = getelementptr [3 x i32], ptr %p, i64 %j, i64 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  %r = load i32, ptr %a
  ret i32 %r
}

; Neighbouring elements are apart.
; CHECK: define i32 @neighbours(ptr %p, i8 %i) {
; CHECK:   %j = add nsw i8 %i, 1
; CHECK:   %a = getelementptr i32, ptr %p, i8 %i
; CHECK:   %b = getelementptr i32, ptr %p, i8 %j
; CHECK:   store i32 1, ptr %a, align 4
; CHECK:   store i32 2, ptr %b, align 4
; CHECK:   ret i32 1
; CHECK: }
define i32 @neighbours(ptr %p, i8 %i) {
  %j = add nsw i8 %i, 1
  %a = getelementptr i32, ptr %p, i8 %i
  %b = getelementptr i32, ptr %p, i8 %j
  store i32 1, ptr %a
  store i32 2, ptr %b
  %r = load i32, ptr %a
  ret i32 %r
}

; Scopes keep two accesses apart.
; CHECK: define i32 @scopes(ptr noalias %p, ptr noalias %q, i1 %c) {
; CHECK:   %a = select i1 %c, ptr %p, ptr %q
; CHECK:   %b = select i1 %c, ptr %q, ptr %p
; CHECK:   store i32 1, ptr %a, align 4, !alias.scope !0
; CHECK:   store i32 2, ptr %b, align 4, !noalias !0
; CHECK:   ret i32 1
; CHECK: }
define i32 @scopes(ptr noalias %p, ptr noalias %q, i1 %c) {
  %a = select i1 %c, ptr %p, ptr %q
  %b = select i1 %c, ptr %q, ptr %p
  store i32 1, ptr %a, !alias.scope !0
  store i32 2, ptr %b, !noalias !0
  %r = load i32, ptr %a, !alias.scope !0
  ret i32 %r
}

; Every volatile load is made, and an acquire fence hides what was stored.
; CHECK: define i32 @ordered(ptr %p) {
; CHECK:   %a = load volatile i32, ptr %p, align 4
; CHECK:   %b = load volatile i32, ptr %p, align 4
; CHECK:   store i32 %b, ptr %p, align 4
; CHECK:   fence acquire
; CHECK:   %c = load i32, ptr %p, align 4
; CHECK:   %d = load atomic i32, ptr %p monotonic, align 4
; CHECK:   %ac = add i32 %a, %c
; CHECK:   %r = add i32 %ac, %d
; CHECK:   ret i32 %r
; CHECK: }
define i32 @ordered(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  store i32 %b, ptr %p
  fence acquire
  %c = load i32, ptr %p
  %d = load atomic i32, ptr %p monotonic, align 4
  %ac = add i32 %a, %c
  %r = add i32 %ac, %d
  ret i32 %r
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

; CHECK: !0 = !{!1}
; CHECK: !1 = distinct !{!1, !2}
; CHECK: !2 = distinct !{!2}
