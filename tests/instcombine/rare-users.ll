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

declare void @many(...)

; The slots may share their place, though their markers hide behind many other uses.
; CHECK: define i1 @busy_slots() {
; CHECK:   %a = alloca i32, align 4
; CHECK:   %b = alloca i32, align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %a)
; CHECK:   call void (...) @many(ptr %a)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %a)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %b)
; CHECK:   call void (...) @many(ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b)
; CHECK:   %c = icmp eq ptr %a, %b
; CHECK:   ret i1 %c
; CHECK: }
define i1 @busy_slots() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void (...) @many(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void (...) @many(
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b,
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b,
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b,
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b,
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b,
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b,
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b,
      ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b, ptr %a, ptr %b)
  %c = icmp eq ptr %a, %b
  ret i1 %c
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
