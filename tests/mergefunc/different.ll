; RUN: -passes=mergefunc

; CHECK: define i8 @plain(i8 %x) {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @plain(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @other_constant(i8 %x) {
; CHECK:   %a = mul i8 %x, 4
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @other_constant(i8 %x) {
  %a = mul i8 %x, 4
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @other_flag(i8 %x) {
; CHECK:   %a = mul nsw i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @other_flag(i8 %x) {
  %a = mul nsw i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @other_attribute(i8 noundef %x) {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @other_attribute(i8 noundef %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @other_section(i8 %x) section "fast" {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @other_section(i8 %x) section "fast" {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @other_operand(i8 %x) {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %a, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @other_operand(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %a, 1
  ret i8 %c
}

; CHECK: define i8 @loads(ptr %p) {
; CHECK:   %a = load i8, ptr %p, align 1
; CHECK:   %b = mul i8 %a, 3
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @loads(ptr %p) {
  %a = load i8, ptr %p
  %b = mul i8 %a, 3
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @loads_in_range(ptr %p) {
; CHECK:   %a = load i8, ptr %p, align 1, !range !0
; CHECK:   %b = mul i8 %a, 3
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @loads_in_range(ptr %p) {
  %a = load i8, ptr %p, !range !0
  %b = mul i8 %a, 3
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @chooses(i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %taken, label %join
; CHECK: taken:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i8 [ 1, %entry ], [ 2, %taken ]
; CHECK:   ret i8 %r
; CHECK: }
define i8 @chooses(i1 %c) {
entry:
  br i1 %c, label %taken, label %join
taken:
  br label %join
join:
  %r = phi i8 [ 1, %entry ], [ 2, %taken ]
  ret i8 %r
}

; CHECK: define i8 @chooses_otherwise(i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %taken, label %join
; CHECK: taken:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i8 [ 1, %taken ], [ 2, %entry ]
; CHECK:   ret i8 %r
; CHECK: }
define i8 @chooses_otherwise(i1 %c) {
entry:
  br i1 %c, label %taken, label %join
taken:
  br label %join
join:
  %r = phi i8 [ 1, %taken ], [ 2, %entry ]
  ret i8 %r
}

; No thunk can pass its arguments on.
; CHECK: define i8 @variadic(i8 %x, ...) {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @variadic(i8 %x, ...) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @also_variadic(i8 %x, ...) {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define i8 @also_variadic(i8 %x, ...) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

!0 = !{i8 0, i8 4}

; CHECK: !0 = !{i8 0, i8 4}
