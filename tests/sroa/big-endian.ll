; RUN: -passes=sroa<preserve-cfg>

target datalayout = "E-n32"

; CHECK: define i8 @first_byte_is_the_highest(i32 %x) {
; CHECK:   %1 = lshr i32 %x, 24
; CHECK:   %2 = trunc i32 %1 to i8
; CHECK:   ret i8 %2
; CHECK: }
define i8 @first_byte_is_the_highest(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %r = load i8, ptr %a
  ret i8 %r
}

; CHECK: define i32 @no_branch_is_made(i1 %c, ptr %other) {
; CHECK:   %a = alloca i32, align 4
; CHECK:   store i32 3, ptr %a, align 4
; CHECK:   %p = select i1 %c, ptr %a, ptr %other
; CHECK:   %r = load i32, ptr %p, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @no_branch_is_made(i1 %c, ptr %other) {
  %a = alloca i32
  store i32 3, ptr %a
  %p = select i1 %c, ptr %a, ptr %other
  %r = load i32, ptr %p
  ret i32 %r
}
