; RUN: -passes=instcombine

target triple = "x86_64-pc-windows-msvc"

declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)

; Standard C has no bcmp, so hone neither calls one nor knows what it does.
; CHECK: define i1 @equal(ptr %a, ptr %b, i64 %n) {
; CHECK:   %order = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
; CHECK:   %r = icmp eq i32 %order, 0
; CHECK:   ret i1 %r
; CHECK: }
define i1 @equal(ptr %a, ptr %b, i64 %n) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  %r = icmp eq i32 %order, 0
  ret i1 %r
}

; CHECK: define i32 @own_bcmp(ptr %a, ptr %b) {
; CHECK:   %r = call i32 @bcmp(ptr %a, ptr %b, i64 0)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @own_bcmp(ptr %a, ptr %b) {
  %r = call i32 @bcmp(ptr %a, ptr %b, i64 0)
  ret i32 %r
}

; Only FreeBSD is sure to have fls.
; CHECK: define i32 @own_fls(i32 %x) {
; CHECK:   %r = call i32 @fls(i32 %x)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @own_fls(i32 %x) {
  %r = call i32 @fls(i32 %x)
  ret i32 %r
}
declare i32 @fls(i32)
