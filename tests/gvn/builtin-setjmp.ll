; RUN: -passes=gvn,dse,tailcallelim
declare noalias ptr @malloc(i64)
declare void @bail()
@context = global [5 x ptr] zeroinitializer

; CHECK: define i32 @cell_is_read_again() {
; CHECK: entry:
; CHECK:   %cell = call ptr @malloc(i64 4)
; CHECK:   store i32 1, ptr %cell, align 4
; CHECK:   %round = call i32 @llvm.eh.sjlj.setjmp(ptr @context)
; CHECK:   %first = icmp eq i32 %round, 0
; CHECK:   br i1 %first, label %try, label %caught
; CHECK: try:
; CHECK:   store i32 0, ptr %cell, align 4
; CHECK:   call void @bail()
; CHECK:   ret i32 2
; CHECK: caught:
; CHECK:   %status = load i32, ptr %cell, align 4
; CHECK:   ret i32 %status
; CHECK: }
define i32 @cell_is_read_again() {
entry:
  %cell = call ptr @malloc(i64 4)
  store i32 1, ptr %cell
  %round = call i32 @llvm.eh.sjlj.setjmp(ptr @context)
  %first = icmp eq i32 %round, 0
  br i1 %first, label %try, label %caught
try:
  store i32 0, ptr %cell
  call void @bail()
  ret i32 2
caught:
  %status = load i32, ptr %cell
  ret i32 %status
}

; CHECK: @context = global [5 x ptr] zeroinitializer
; CHECK: attributes #0 = { nounwind }
