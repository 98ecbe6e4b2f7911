; RUN: -passes=instcombine

; CHECK: define <2 x i1> @vector_of_addresses(<2 x ptr> %v, <2 x i64> %i) {
; CHECK:   %a = alloca [4 x i8], align 1
; CHECK:   %g = getelementptr i8, ptr %a, <2 x i64> %i
; CHECK:   %c = icmp eq <2 x ptr> %g, %v
; CHECK:   ret <2 x i1> %c
; CHECK: }
define <2 x i1> @vector_of_addresses(<2 x ptr> %v, <2 x i64> %i) {
  %a = alloca [4 x i8]
  %g = getelementptr i8, ptr %a, <2 x i64> %i
  %c = icmp eq <2 x ptr> %g, %v
  ret <2 x i1> %c
}

declare void @g()
declare i32 @__CxxFrameHandler3(...)

; CHECK: define void @operand_of_pad(ptr %p) personality ptr @__CxxFrameHandler3 {
; CHECK:   %q = getelementptr i8, ptr %p, i64 4
; CHECK:   invoke void @g()
; CHECK:           to label %x unwind label %c
; CHECK: c:
; CHECK:   %t = cleanuppad within none [ptr %q]
; CHECK:   cleanupret from %t unwind to caller
; CHECK: x:
; CHECK:   ret void
; CHECK: }
define void @operand_of_pad(ptr %p) personality ptr @__CxxFrameHandler3 {
  %q = getelementptr i8, ptr %p, i64 4
  invoke void @g() to label %x unwind label %c
c:
  %t = cleanuppad within none [ptr %q]
  cleanupret from %t unwind to caller
x: ret void
}
