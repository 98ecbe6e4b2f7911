; RUN: -passes=bdce

; CHECK: define i32 @two_users(i8 %x, ptr %p) {
; CHECK:   %wide = zext i8 %x to i32
; CHECK:   %low = trunc i32 %wide to i8
; CHECK:   store i8 %low, ptr %p, align 1
; CHECK:   %r = and i32 %wide, 15
; CHECK:   ret i32 %r
; CHECK: }
define i32 @two_users(i8 %x, ptr %p) {
  %wide = sext i8 %x to i32
  %set = or i32 %wide, 256
  %low = trunc i32 %set to i8
  store i8 %low, ptr %p
  %r = and i32 %set, 15
  ret i32 %r
}

; CHECK: define i32 @sign_is_read(i8 %x) {
; CHECK:   %wide = sext i8 %x to i32
; CHECK:   %r = and i32 %wide, 256
; CHECK:   ret i32 %r
; CHECK: }
define i32 @sign_is_read(i8 %x) {
  %wide = sext i8 %x to i32
  %r = and i32 %wide, 256
  ret i32 %r
}

; CHECK: define i8 @sign_is_shifted_in(i8 %x) {
; CHECK:   %set = or i8 %x, -128
; CHECK:   %down = ashr i8 %set, 4
; CHECK:   %r = and i8 %down, 64
; CHECK:   ret i8 %r
; CHECK: }
define i8 @sign_is_shifted_in(i8 %x) {
  %set = or i8 %x, -128
  %down = ashr i8 %set, 4
  %r = and i8 %down, 64
  ret i8 %r
}

; CHECK: define i8 @shifted_out(i8 %x, i8 %y) {
; CHECK:   %up = shl i8 0, 4
; CHECK:   %r = and i8 %up, 15
; CHECK:   ret i8 %r
; CHECK: }
define i8 @shifted_out(i8 %x, i8 %y) {
  %product = mul i8 %x, %y
  %up = shl i8 %product, 4
  %r = and i8 %up, 15
  ret i8 %r
}

; CHECK: define i8 @flags_go(i8 %x) {
; CHECK:   %sum = add i8 %x, 1
; CHECK:   %r = shl i8 %sum, 4
; CHECK:   ret i8 %r
; CHECK: }
define i8 @flags_go(i8 %x) {
  %low = and i8 %x, 15
  %sum = add nuw i8 %low, 1
  %r = shl nuw i8 %sum, 4
  ret i8 %r
}

; CHECK: define i8 @carry_is_read(i8 %x, i8 %y) {
; CHECK:   %odd = or i8 %x, 1
; CHECK:   %sum = add i8 %odd, %y
; CHECK:   %r = and i8 %sum, 16
; CHECK:   ret i8 %r
; CHECK: }
define i8 @carry_is_read(i8 %x, i8 %y) {
  %odd = or i8 %x, 1
  %sum = add i8 %odd, %y
  %r = and i8 %sum, 16
  ret i8 %r
}

; CHECK: define i8 @round_a_loop(i8 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %sum = phi i32 [ 1, %entry ], [ %tripled, %loop ]
; CHECK:   %tripled = mul i32 %sum, 3
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ult i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   %r = trunc i32 %tripled to i8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @round_a_loop(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %masked, %loop ]
  %tripled = mul nuw i32 %sum, 3
  %masked = and i32 %tripled, 65535
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %r = trunc i32 %masked to i8
  ret i8 %r
}
