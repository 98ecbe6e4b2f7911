; RUN: -passes=argpromotion

; Null is an address only in the callee.
; CHECK: define internal i32 @reads_null(ptr %p) #0 {
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   ret i32 %v
; CHECK: }
define internal i32 @reads_null(ptr %p) null_pointer_is_valid {
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: define i32 @null_is_invalid(ptr %p) {
; CHECK:   %v = call i32 @reads_null(ptr %p)
; CHECK:   ret i32 %v
; CHECK: }
define i32 @null_is_invalid(ptr %p) {
  %v = call i32 @reads_null(ptr %p)
  ret i32 %v
}

; A sanitizer must check the same loads as before.
; CHECK: define internal i32 @unchecked(ptr %p) {
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   ret i32 %v
; CHECK: }
define internal i32 @unchecked(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: define internal i32 @exempt(i32 %p.0) #1 {
; CHECK:   ret i32 %p.0
; CHECK: }
define internal i32 @exempt(ptr %p) sanitize_address {
  %v = load i32, ptr %p, !nosanitize !{}
  ret i32 %v
}

; CHECK: define i32 @checked(ptr %p) #1 {
; CHECK:   %v = call i32 @unchecked(ptr %p)
; CHECK:   %1 = load i32, ptr %p, align 4, !nosanitize !0
; CHECK:   %w = call i32 @exempt(i32 %1)
; CHECK:   %sum = add i32 %v, %w
; CHECK:   ret i32 %sum
; CHECK: }
define i32 @checked(ptr %p) sanitize_address {
  %v = call i32 @unchecked(ptr %p)
  %w = call i32 @exempt(ptr %p)
  %sum = add i32 %v, %w
  ret i32 %sum
}

; CHECK: attributes #0 = { null_pointer_is_valid }
; CHECK: attributes #1 = { sanitize_address }
; CHECK: !0 = !{}
