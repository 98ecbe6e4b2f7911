; RUN: -passes=drop-unnecessary-assumes

declare void @llvm.assume(i1)

; CHECK: define void @tells_nothing(i8 %x) {
; CHECK:   ret void
; CHECK: }
define void @tells_nothing(i8 %x) {
  %next = add i8 %x, 1
  %is_small = icmp ult i8 %next, 200
  call void @llvm.assume(i1 %is_small)
  ret void
}

; CHECK: define i8 @tells_of_the_result(i8 %x) {
; CHECK:   %next = add i8 %x, 1
; CHECK:   %is_small = icmp ult i8 %next, -56
; CHECK:   call void @llvm.assume(i1 %is_small)
; CHECK:   ret i8 %x
; CHECK: }
define i8 @tells_of_the_result(i8 %x) {
  %next = add i8 %x, 1
  %is_small = icmp ult i8 %next, 200
  call void @llvm.assume(i1 %is_small)
  ret i8 %x
}

; CHECK: define void @marks_dead_code() {
; CHECK:   call void @llvm.assume(i1 false)
; CHECK:   ret void
; CHECK: }
define void @marks_dead_code() {
  call void @llvm.assume(i1 false)
  ret void
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
