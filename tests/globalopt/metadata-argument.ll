; RUN: -passes=constmerge,globaldce

@first = private unnamed_addr constant i32 7
@named_by_an_argument = private unnamed_addr constant i32 7

; CHECK: define i1 @tests(ptr %p) {
; CHECK:   store ptr @first, ptr %p, align 8
; CHECK:   %r = call i1 @llvm.type.test(ptr %p, metadata ptr @named_by_an_argument)
; CHECK:   ret i1 %r
; CHECK: }
define i1 @tests(ptr %p) {
  store ptr @first, ptr %p
  %r = call i1 @llvm.type.test(ptr %p, metadata ptr @named_by_an_argument)
  ret i1 %r
}

; CHECK: @first = private unnamed_addr constant i32 7
; CHECK: @named_by_an_argument = private unnamed_addr constant i32 7
; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
