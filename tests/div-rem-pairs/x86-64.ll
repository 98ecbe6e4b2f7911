; RUN: -passes=div-rem-pairs

target triple = "x86_64-unknown-linux-gnu"

; CHECK: define i8 @quotient_first(i8 %x, i8 %y, i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   %q = sdiv exact i8 %x, %y
; CHECK:   %r = srem i8 %x, %y
; CHECK:   store i8 %q, ptr %p, align 1
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   ret i8 %r
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @quotient_first(i8 %x, i8 %y, i1 %c, ptr %p) {
entry:
  %q = sdiv exact i8 %x, %y
  store i8 %q, ptr %p
  br i1 %c, label %then, label %else
then:
  %r = srem i8 %x, %y
  ret i8 %r
else:
  ret i8 0
}

; CHECK: define i8 @remainder_first(i8 %x, i8 %y, i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   %r = urem i8 %x, %y
; CHECK:   %q = udiv i8 %x, %y
; CHECK:   store i8 %r, ptr %p, align 1
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   ret i8 %q
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @remainder_first(i8 %x, i8 %y, i1 %c, ptr %p) {
entry:
  %r = urem i8 %x, %y
  store i8 %r, ptr %p
  br i1 %c, label %then, label %else
then:
  %q = udiv i8 %x, %y
  ret i8 %q
else:
  ret i8 0
}

; CHECK: define i8 @other_sign(i8 %x, i8 %y, i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   %q = udiv i8 %x, %y
; CHECK:   store i8 %q, ptr %p, align 1
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %r = srem i8 %x, %y
; CHECK:   ret i8 %r
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @other_sign(i8 %x, i8 %y, i1 %c, ptr %p) {
entry:
  %q = udiv i8 %x, %y
  store i8 %q, ptr %p
  br i1 %c, label %then, label %else
then:
  %r = srem i8 %x, %y
  ret i8 %r
else:
  ret i8 0
}

; CHECK: define i8 @apart(i8 %x, i8 %y, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %q = udiv i8 %x, %y
; CHECK:   ret i8 %q
; CHECK: else:
; CHECK:   %r = urem i8 %x, %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @apart(i8 %x, i8 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %q = udiv i8 %x, %y
  ret i8 %q
else:
  %r = urem i8 %x, %y
  ret i8 %r
}

; CHECK: define i8 @between_remainders(i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   br label %first
; CHECK: last:
; CHECK:   %some = add i8 %early, %q
; CHECK:   %all = add i8 %some, %late
; CHECK:   ret i8 %all
; CHECK: first:
; CHECK:   %early = urem i8 %x, %y
; CHECK:   %q = udiv i8 %x, %y
; CHECK:   br label %middle
; CHECK: middle:
; CHECK:   %late = urem i8 %x, %y
; CHECK:   br label %last
; CHECK: }
define i8 @between_remainders(i8 %x, i8 %y) {
entry:
  br label %first
last:
  %late = urem i8 %x, %y
  %some = add i8 %early, %q
  %all = add i8 %some, %late
  ret i8 %all
first:
  %early = urem i8 %x, %y
  br label %middle
middle:
  %q = udiv i8 %x, %y
  br label %last
}
