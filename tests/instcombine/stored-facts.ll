; RUN: -passes=instcombine

; The bounds of a sum decide what its known bits cannot.
; CHECK: define i1 @bounds_of_a_sum(i8 %x) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @bounds_of_a_sum(i8 %x) {
  %wide = zext i8 %x to i32
  %digit = add i32 %wide, -48
  %scaled = mul i32 %digit, 3
  %r = icmp sgt i32 %scaled, 621
  ret i1 %r
}

; A test that comes after an operation narrows its result.
; CHECK: define i1 @guard_of_an_operand(i32 %x) {
; CHECK: entry:
; CHECK:   %small = icmp ult i32 %x, 10
; CHECK:   br i1 %small, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   %next = add i32 %x, 5
; CHECK:   %open = icmp ult i32 %next, 15
; CHECK:   ret i1 %open
; CHECK: }
define i1 @guard_of_an_operand(i32 %x) {
entry:
  %next = add i32 %x, 5
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %else
then:
  %yes = icmp ult i32 %next, 15
  ret i1 %yes
else:
  %open = icmp ult i32 %next, 15
  ret i1 %open
}

; Each input of a phi is narrowed by its own edge.
; CHECK: define i1 @bounds_of_a_phi(i32 %x) {
; CHECK: entry:
; CHECK:   %small = icmp ult i32 %x, 100
; CHECK:   br i1 %small, label %join, label %clamp
; CHECK: clamp:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i1 false
; CHECK: }
define i1 @bounds_of_a_phi(i32 %x) {
entry:
  %small = icmp ult i32 %x, 100
  br i1 %small, label %join, label %clamp
clamp:
  br label %join
join:
  %p = phi i32 [ %x, %entry ], [ 99, %clamp ]
  %next = add i32 %p, 1
  %r = icmp ugt i32 %next, 100
  ret i1 %r
}

; The branch is turned around before its guard is used.
; CHECK: define i1 @guard_of_an_inverted_test(i32 %x) {
; CHECK: entry:
; CHECK:   %differs = icmp eq i32 %x, 5
; CHECK:   br i1 %differs, label %else, label %then
; CHECK: then:
; CHECK:   ret i1 false
; CHECK: else:
; CHECK:   ret i1 true
; CHECK: }
define i1 @guard_of_an_inverted_test(i32 %x) {
entry:
  %differs = icmp ne i32 %x, 5
  br i1 %differs, label %then, label %else
then:
  %no = icmp eq i32 %x, 5
  ret i1 %no
else:
  %yes = icmp ult i32 %x, 6
  ret i1 %yes
}
