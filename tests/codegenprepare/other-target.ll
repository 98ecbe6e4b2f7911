; RUN: -passes=codegenprepare
target triple = "riscv32"

; Zero gets a branch, on a frozen operand.
; CHECK: define i32 @count(i32 %x) {
; CHECK:   %1 = freeze i32 %x
; CHECK:   %2 = icmp eq i32 %1, 0
; CHECK:   br i1 %2, label %4, label %3
; CHECK: 3:
; CHECK:   %zeros = call i32 @llvm.cttz.i32(i32 %1, i1 true)
; CHECK:   br label %4
; CHECK: 4:
; CHECK:   %5 = phi i32 [ 32, %0 ], [ %zeros, %3 ]
; CHECK:   ret i32 %5
; CHECK: }
define i32 @count(i32 %x) {
  %zeros = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %zeros
}

; Unchanged: neither an index nor a carry flag is assumed.
; CHECK: define i1 @plain(ptr %p, i32 %i, i1 %c) {
; CHECK: entry:
; CHECK:   %row = getelementptr i32, ptr %p, i32 %i
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %v = load i32, ptr %row, align 4
; CHECK:   %sum = add i32 %v, %i
; CHECK:   %wrapped = icmp ult i32 %sum, %i
; CHECK:   ret i1 %wrapped
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @plain(ptr %p, i32 %i, i1 %c) {
entry:
  %row = getelementptr i32, ptr %p, i32 %i
  br i1 %c, label %then, label %else
then:
  %v = load i32, ptr %row
  %sum = add i32 %v, %i
  %wrapped = icmp ult i32 %sum, %i
  ret i1 %wrapped
else:
  ret i1 false
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
