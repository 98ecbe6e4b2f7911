; RUN: -passes=reassociate

; CHECK: define i8 @shared(i8 %a, i8 %b, i8 %c, i8 %rest) {
; CHECK:   %1 = sub i8 %a, %b
; CHECK:   %2 = add i8 %1, %c
; CHECK:   %3 = mul i8 %2, 7
; CHECK:   %4 = add i8 %rest, %3
; CHECK:   ret i8 %4
; CHECK: }
define i8 @shared(i8 %a, i8 %b, i8 %c, i8 %rest) {
  %first = mul nsw i8 %a, 7
  %second = mul nuw i8 %b, 7
  %third = mul i8 %c, 7
  %one = add nuw i8 %first, %rest
  %two = sub i8 %one, %second
  %all = add i8 %two, %third
  ret i8 %all
}

; CHECK: define i8 @needed_elsewhere(i8 %a, i8 %b, i8 %rest, ptr %p) {
; CHECK:   %first = mul i8 %a, 7
; CHECK:   store i8 %first, ptr %p, align 1
; CHECK:   %second = mul i8 %b, 7
; CHECK:   %one = add i8 %first, %rest
; CHECK:   %all = add i8 %one, %second
; CHECK:   ret i8 %all
; CHECK: }
define i8 @needed_elsewhere(i8 %a, i8 %b, i8 %rest, ptr %p) {
  %first = mul i8 %a, 7
  store i8 %first, ptr %p
  %second = mul i8 %b, 7
  %one = add i8 %first, %rest
  %all = add i8 %one, %second
  ret i8 %all
}
