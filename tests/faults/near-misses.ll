; RUN: -passes=dse,reassociate,correlated-propagation,tailcallelim
; Each function almost allows a rewrite. The interpreter judges it against its source.
@box = global ptr null

declare void @unknown()

; CHECK: define void @volatile_then_plain(ptr %p) {
; CHECK:   store volatile i32 1, ptr %p, align 4
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @volatile_then_plain(ptr %p) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; CHECK: define i8 @order_of_a_signed_sum(i8 %a, i8 %b, i8 %c) {
; CHECK:   %1 = add i8 %a, %b
; CHECK:   %2 = add i8 %1, %c
; CHECK:   %3 = add i8 %2, 100
; CHECK:   ret i8 %3
; CHECK: }
define i8 @order_of_a_signed_sum(i8 %a, i8 %b, i8 %c) {
  %first = add nsw i8 %a, 100
  %second = add nsw i8 %first, %c
  %sum = add nsw i8 %second, %b
  ret i8 %sum
}

; CHECK: define i8 @divisor_of_unknown_sign(i8 %a, i8 %b) {
; CHECK:   %positive = and i8 %a, 127
; CHECK:   %quotient = sdiv i8 %positive, %b
; CHECK:   ret i8 %quotient
; CHECK: }
define i8 @divisor_of_unknown_sign(i8 %a, i8 %b) {
  %positive = and i8 %a, 127
  %quotient = sdiv i8 %positive, %b
  ret i8 %quotient
}

; CHECK: define void @slot_behind_a_stored_pointer() {
; CHECK:   %slot = alloca i32, align 4
; CHECK:   store i32 1, ptr %slot, align 4
; CHECK:   store ptr %slot, ptr @box, align 8
; CHECK:   call void @unknown()
; CHECK:   store ptr null, ptr @box, align 8
; CHECK:   ret void
; CHECK: }
define void @slot_behind_a_stored_pointer() {
  %slot = alloca i32
  store i32 1, ptr %slot
  store ptr %slot, ptr @box
  call void @unknown()
  store ptr null, ptr @box
  ret void
}

; CHECK: @box = global ptr null
