; RUN: -passes='ipsccp<func-spec>,inline'

$group = comdat any

@counter = internal global i32 0, comdat($group)

declare i32 @handler(i32)

; Only the group may name @counter: the linker may discard it for that of another object file.
; CHECK: define linkonce_odr i32 @count(ptr %callback) comdat($group) {
; CHECK:   %v = load volatile i32, ptr @counter, align 4
; CHECK:   %w = call i32 %callback(i32 %v)
; CHECK:   ret i32 %w
; CHECK: }
define linkonce_odr i32 @count(ptr %callback) comdat($group) {
  %v = load volatile i32, ptr @counter
  %w = call i32 %callback(i32 %v)
  ret i32 %w
}

; CHECK: define linkonce_odr i32 @count_apart(ptr %callback) #0 comdat($group) {
; CHECK:   %v = load volatile i32, ptr @counter, align 4
; CHECK:   %w = call i32 %callback(i32 %v)
; CHECK:   ret i32 %w
; CHECK: }
define linkonce_odr i32 @count_apart(ptr %callback) noinline comdat($group) {
  %v = load volatile i32, ptr @counter
  %w = call i32 %callback(i32 %v)
  ret i32 %w
}

; CHECK: define weak_odr i32 @inside() comdat($group) {
; CHECK:   %v = load volatile i32, ptr @counter, align 4
; CHECK:   %w = call i32 @handler(i32 %v)
; CHECK:   ret i32 %w
; CHECK: }
define weak_odr i32 @inside() comdat($group) {
  %r = call i32 @count(ptr @handler)
  ret i32 %r
}

; CHECK: define i32 @outside() {
; CHECK:   %a = call i32 @count(ptr @handler)
; CHECK:   %b = call i32 @count_apart(ptr @handler)
; CHECK:   %r = add i32 %a, %b
; CHECK:   ret i32 %r
; CHECK: }
define i32 @outside() {
  %a = call i32 @count(ptr @handler)
  %b = call i32 @count_apart(ptr @handler)
  %r = add i32 %a, %b
  ret i32 %r
}

; CHECK: $group = comdat any
; CHECK: @counter = internal global i32 0, comdat($group)
; CHECK: attributes #0 = { noinline }
