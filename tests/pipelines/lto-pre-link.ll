; RUN: -passes='lto-pre-link<O2>'

; CHECK: define available_externally i32 @imported(i32 %x) {
; CHECK:   %y = add i32 %x, 1
; CHECK:   ret i32 %y
; CHECK: }
define available_externally i32 @imported(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

; CHECK: define noundef nonnull ptr @address() #0 {
; CHECK:   ret ptr @imported
; CHECK: }
define ptr @address() {
  ret ptr @imported
}

; CHECK: define noundef i32 @caller() #0 {
; CHECK:   ret i32 2
; CHECK: }
define i32 @caller() {
  %y = call i32 @imported(i32 1)
  ret i32 %y
}

; CHECK: attributes #0 = { nofree norecurse nosync nounwind willreturn memory(none) }
