; RUN: -passes=instsimplify

; CHECK: define i8 @sum_cancels(i8 %x, i8 %y) {
; CHECK:   ret i8 5
; CHECK: }
define i8 @sum_cancels(i8 %x, i8 %y) {
  %a = add i8 %x, 5
  %b = sub i8 %y, %x
  %c = add i8 %a, %b
  %r = sub i8 %c, %y
  ret i8 %r
}

; CHECK: define i8 @logic_cancels(i8 %x, i8 %y) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @logic_cancels(i8 %x, i8 %y) {
  %n = xor i8 %y, -1
  %a = and i8 %x, %y
  %b = and i8 %n, %x
  %r = or i8 %a, %b
  ret i8 %r
}

; CHECK: define i1 @same_for_both_arms(i1 %c) {
; CHECK:   ret i1 %c
; CHECK: }
define i1 @same_for_both_arms(i1 %c) {
  %s = select i1 %c, i8 3, i8 200
  %r = icmp eq i8 %s, 3
  ret i1 %r
}

; CHECK: define i8 @arm_covers_equality(i8 %x, i8 %y) {
; CHECK:   %o = or i8 %x, %y
; CHECK:   ret i8 %o
; CHECK: }
define i8 @arm_covers_equality(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, 0
  %o = or i8 %x, %y
  %r = select i1 %c, i8 %y, i8 %o
  ret i8 %r
}

; The add is poison just where the select passes it by.
; CHECK: define i8 @arm_with_flag_does_not_cover(i8 %x) {
; CHECK:   %c = icmp eq i8 %x, 127
; CHECK:   %a = add nsw i8 %x, 1
; CHECK:   %r = select i1 %c, i8 -128, i8 %a
; CHECK:   ret i8 %r
; CHECK: }
define i8 @arm_with_flag_does_not_cover(i8 %x) {
  %c = icmp eq i8 %x, 127
  %a = add nsw i8 %x, 1
  %r = select i1 %c, i8 -128, i8 %a
  ret i8 %r
}

; Equal pointers may differ in provenance.
; CHECK: define ptr @equal_pointers_stay(ptr %p, ptr %q) {
; CHECK:   %c = icmp eq ptr %p, %q
; CHECK:   %r = select i1 %c, ptr %p, ptr %q
; CHECK:   ret ptr %r
; CHECK: }
define ptr @equal_pointers_stay(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}

; CHECK: define <2 x i8> @no_good_lane_in_divisor(<2 x i8> %x) {
; CHECK:   ret <2 x i8> poison
; CHECK: }
define <2 x i8> @no_good_lane_in_divisor(<2 x i8> %x) {
  %r = udiv <2 x i8> %x, <i8 undef, i8 0>
  ret <2 x i8> %r
}

; CHECK: define i8 @unreachable_code_may_use_itself(i8 %x) {
; CHECK:   ret i8 %x
; CHECK: dead:                                             ; No predecessors!
; CHECK:   %a = add i8 %a, 0
; CHECK:   ret i8 %a
; CHECK: }
define i8 @unreachable_code_may_use_itself(i8 %x) {
  ret i8 %x
dead:
  %a = add i8 %a, 0
  ret i8 %a
}
