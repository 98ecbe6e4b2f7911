; RUN: -passes=deadargelim

; CHECK: define internal void @chains(ptr %p) {
; CHECK:   store i8 1, ptr %p, align 1
; CHECK:   ret void
; CHECK: }
define internal ptr @chains(i8 %unused, ptr returned %p) {
  store i8 1, ptr %p
  ret ptr %p
}

; CHECK: define void @ignores_result(ptr %p) {
; CHECK:   call void @chains(ptr %p)
; CHECK:   ret void
; CHECK: }
define void @ignores_result(ptr %p) {
  %same = call ptr @chains(i8 0, ptr returned %p)
  ret void
}
