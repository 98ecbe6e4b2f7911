; RUN: -passes=aggressive-instcombine

target datalayout = "e-n8:16:32:64"

; The division runs before the guard, so its divisor must not become poison.
; CHECK: define i8 @divisor_before_the_guard(i8 %x, i8 %n, i8 %amount) {
; CHECK: entry:
; CHECK:   %wide.x = zext i8 %x to i32
; CHECK:   %wide.n = zext i8 %n to i32
; CHECK:   %wide.amount = zext i8 %amount to i32
; CHECK:   %shifted = lshr i32 %wide.x, %wide.amount
; CHECK:   %divisor = or i32 %shifted, 1
; CHECK:   %quotient = udiv i32 %wide.n, %divisor
; CHECK:   %sum = add i32 %quotient, %divisor
; CHECK:   %small = icmp ult i8 %amount, 8
; CHECK:   br i1 %small, label %use, label %out
; CHECK: use:
; CHECK:   %result = trunc i32 %sum to i8
; CHECK:   ret i8 %result
; CHECK: out:
; CHECK:   ret i8 0
; CHECK: }
define i8 @divisor_before_the_guard(i8 %x, i8 %n, i8 %amount) {
entry:
  %wide.x = zext i8 %x to i32
  %wide.n = zext i8 %n to i32
  %wide.amount = zext i8 %amount to i32
  %shifted = lshr i32 %wide.x, %wide.amount
  %divisor = or i32 %shifted, 1
  %quotient = udiv i32 %wide.n, %divisor
  %sum = add i32 %quotient, %divisor
  %small = icmp ult i8 %amount, 8
  br i1 %small, label %use, label %out
use:
  %result = trunc i32 %sum to i8
  ret i8 %result
out:
  ret i8 0
}
