; RUN: -passes='thinlto<O0>'

define available_externally i32 @imported(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

; CHECK: define ptr @address() {
; CHECK:   ret ptr @imported
; CHECK: }
define ptr @address() {
  ret ptr @imported
}
