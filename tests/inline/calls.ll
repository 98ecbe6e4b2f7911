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
define i32 @decided(i32 %x) {
  %r = call i32 @pick(i1 true, i32 %x)
  ret i32 %r
}

; A call in the callee unwinds to the pad of the invoke.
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
define void @scoped(ptr %p, ptr %q) {
  call void @move(ptr %p, ptr %q)
  call void @move(ptr %q, ptr %p)
  ret void
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @wider() "target-features"="+avx2" {
  ret i32 2
}

define i32 @refuses() noinline {
  ret i32 3
}

; None of these may be inlined.
define i32 @kept() {
  %a = call i32 @replaceable()
  %b = call i32 @wider()
  %c = call i32 @refuses()
  ret i32 %c
}
