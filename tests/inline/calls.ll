; RUN: -passes=inline,globaldce
declare void @may_throw()
declare void @observe(ptr)
declare i32 @personality(...)

define internal i32 @pick(i1 %c, i32 %x) {
  br i1 %c, label %yes, label %no
yes:
  ret i32 %x
no:
  call void @may_throw()
  ret i32 0
}

; Only the side that the constant takes is copied.
; CHECK: define i32 @decided(i32 %x) {
; CHECK:   ret i32 %x
; CHECK: }
define i32 @decided(i32 %x) {
  %r = call i32 @pick(i1 true, i32 %x)
  ret i32 %r
}

; A call in the callee unwinds to the pad of the invoke.
; CHECK: define i32 @caught(i1 %c, i32 %x) personality ptr @personality {
; CHECK:   br i1 %c, label %1, label %2
; CHECK: 1:
; CHECK:   br label %4
; CHECK: 2:
; CHECK:   invoke void @may_throw()
; CHECK:           to label %3 unwind label %pad
; CHECK: 3:
; CHECK:   br label %4
; CHECK: 4:
; CHECK:   %5 = phi i32 [ 0, %3 ], [ %x, %1 ]
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret i32 %5
; CHECK: pad:
; CHECK:   %e = landingpad { ptr, i32 }
; CHECK:           catch ptr null
; CHECK:   ret i32 -1
; CHECK: }
define i32 @caught(i1 %c, i32 %x) personality ptr @personality {
  %r = invoke i32 @pick(i1 %c, i32 %x) to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 -1
}

define internal void @cleans_up(ptr %p) personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  store i32 1, ptr %p
  resume { ptr, i32 } %e
}

; The callee's pad gains the caller's clause, and its resume goes on in the caller's pad.
; CHECK: define i32 @resumed(ptr %p) personality ptr @personality {
; CHECK:   invoke void @may_throw()
; CHECK:           to label %1 unwind label %2
; CHECK: 1:
; CHECK:   br label %done
; CHECK: 2:
; CHECK:   %e = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:           catch ptr null
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   br label %3
; CHECK: done:
; CHECK:   ret i32 0
; CHECK: 3:
; CHECK:   %4 = phi { ptr, i32 } [ %e, %2 ]
; CHECK:   ret i32 1
; CHECK: }
define i32 @resumed(ptr %p) personality ptr @personality {
  invoke void @cleans_up(ptr %p) to label %done unwind label %pad
done:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

define internal void @scribble(ptr byval(i32) %copy) {
  store i32 7, ptr %copy
  tail call void @may_throw()
  call void @observe(ptr %copy)
  ret void
}

; The callee writes its own copy.
; CHECK: define void @by_value(ptr %p) {
; CHECK:   %1 = alloca i32, align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %1)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %1, ptr %p, i64 4, i1 false)
; CHECK:   store i32 7, ptr %1, align 4
; CHECK:   call void @may_throw()
; CHECK:   call void @observe(ptr %1)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %1)
; CHECK:   ret void
; CHECK: }
define void @by_value(ptr %p) {
  call void @scribble(ptr byval(i32) %p)
  ret void
}

define internal void @move(ptr noalias %to, ptr %from) {
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  ret void
}

; Each copy has a scope of its own.
; CHECK: define void @scoped(ptr %p, ptr %q) {
; CHECK:   call void @llvm.experimental.noalias.scope.decl(metadata !0)
; CHECK:   %v = load i32, ptr %q, align 4, !noalias !0
; CHECK:   store i32 %v, ptr %p, align 4, !alias.scope !0
; CHECK:   call void @llvm.experimental.noalias.scope.decl(metadata !3)
; CHECK:   %v1 = load i32, ptr %p, align 4, !noalias !3
; CHECK:   store i32 %v1, ptr %q, align 4, !alias.scope !3
; CHECK:   ret void
; CHECK: }
define void @scoped(ptr %p, ptr %q) {
  call void @move(ptr %p, ptr %q)
  call void @move(ptr %q, ptr %p)
  ret void
}

; CHECK: define weak i32 @replaceable() {
; CHECK:   ret i32 1
; CHECK: }
define weak i32 @replaceable() {
  ret i32 1
}

; CHECK: define i32 @wider() #0 {
; CHECK:   ret i32 2
; CHECK: }
define i32 @wider() "target-features"="+avx2" {
  ret i32 2
}

; CHECK: define i32 @refuses() #1 {
; CHECK:   ret i32 3
; CHECK: }
define i32 @refuses() noinline {
  ret i32 3
}

; None of these may be inlined.
; CHECK: define i32 @kept() {
; CHECK:   %a = call i32 @replaceable()
; CHECK:   %b = call i32 @wider()
; CHECK:   %c = call i32 @refuses()
; CHECK:   ret i32 %c
; CHECK: }
define i32 @kept() {
  %a = call i32 @replaceable()
  %b = call i32 @wider()
  %c = call i32 @refuses()
  ret i32 %c
}

; CHECK: attributes #0 = { "target-features"="+avx2" }
; CHECK: attributes #1 = { noinline }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #4 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: !0 = !{!1}
; CHECK: !1 = distinct !{!1, !2}
; CHECK: !2 = distinct !{!2}
; CHECK: !3 = !{!4}
; CHECK: !4 = distinct !{!4, !5}
; CHECK: !5 = distinct !{!5}
