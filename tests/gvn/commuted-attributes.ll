; RUN: -passes=gvn

; CHECK: define i8 @attributes_follow_their_argument(i8 %a, i8 %b, ptr %p) {
; CHECK:   %first = call i8 @llvm.smax.i8(i8 range(i8 0, 10) %a, i8 %b)
; CHECK:   store i8 %first, ptr %p, align 1
; CHECK:   %second = call i8 @llvm.smax.i8(i8 range(i8 0, 10) %b, i8 %a)
; CHECK:   ret i8 %second
; CHECK: }
define i8 @attributes_follow_their_argument(i8 %a, i8 %b, ptr %p) {
  %first = call i8 @llvm.smax.i8(i8 range(i8 0, 10) %a, i8 %b)
  store i8 %first, ptr %p
  %second = call i8 @llvm.smax.i8(i8 range(i8 0, 10) %b, i8 %a)
  ret i8 %second
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
