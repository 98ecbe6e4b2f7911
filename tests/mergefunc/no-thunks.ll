; RUN: -passes=mergefunc

$group = comdat any

@ticks = global i32 0
@table = internal global [4 x i32] zeroinitializer, comdat($group)

; A handler returns from the interrupt, so another cannot call it.
; CHECK: define void @timer() #0 {
; CHECK:   %old = load volatile i32, ptr @ticks, align 4
; CHECK:   %new = add i32 %old, 1
; CHECK:   store volatile i32 %new, ptr @ticks, align 4
; CHECK:   ret void
; CHECK: }
define void @timer() "interrupt"="machine" {
  %old = load volatile i32, ptr @ticks
  %new = add i32 %old, 1
  store volatile i32 %new, ptr @ticks
  ret void
}

; CHECK: define void @uart() #0 {
; CHECK:   %old = load volatile i32, ptr @ticks, align 4
; CHECK:   %new = add i32 %old, 1
; CHECK:   store volatile i32 %new, ptr @ticks, align 4
; CHECK:   ret void
; CHECK: }
define void @uart() "interrupt"="machine" {
  %old = load volatile i32, ptr @ticks
  %new = add i32 %old, 1
  store volatile i32 %new, ptr @ticks
  ret void
}

; A shared body would outlive @table if the linker discards the group.
; CHECK: define weak_odr i32 @first(i64 %i) comdat($group) {
; CHECK:   %p = getelementptr i32, ptr @table, i64 %i
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   %w = add i32 %v, 1
; CHECK:   ret i32 %w
; CHECK: }
define weak_odr i32 @first(i64 %i) comdat($group) {
  %p = getelementptr i32, ptr @table, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  ret i32 %w
}

; CHECK: define weak_odr i32 @second(i64 %i) comdat($group) {
; CHECK:   %p = getelementptr i32, ptr @table, i64 %i
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   %w = add i32 %v, 1
; CHECK:   ret i32 %w
; CHECK: }
define weak_odr i32 @second(i64 %i) comdat($group) {
  %p = getelementptr i32, ptr @table, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  ret i32 %w
}

; CHECK: $group = comdat any
; CHECK: @ticks = global i32 0
; CHECK: @table = internal global [4 x i32] zeroinitializer, comdat($group)
; CHECK: attributes #0 = { "interrupt"="machine" }
