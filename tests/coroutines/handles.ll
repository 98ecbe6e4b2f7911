; RUN: -passes=coro-early
; UNJUDGED @handles: no judge models coroutines; `crates/cli/tests/coroutines` runs them

; CHECK: define ptr @handles(ptr %promise, ptr %result) {
; CHECK:   %handle = getelementptr inbounds i8, ptr %promise, i64 -32
; CHECK:   %1 = call ptr @llvm.coro.subfn.addr(ptr %handle, i8 0)
; CHECK:   call fastcc void %1(ptr %handle)
; CHECK:   %2 = load ptr, ptr %handle, align 8
; CHECK:   %is_done = icmp eq ptr %2, null
; CHECK:   store i1 %is_done, ptr %result, align 1
; CHECK:   %3 = call ptr @llvm.coro.subfn.addr(ptr %handle, i8 1)
; CHECK:   call fastcc void %3(ptr %handle)
; CHECK:   ret ptr @coro.noop.frame
; CHECK: }
define ptr @handles(ptr %promise, ptr %result) {
  %handle = call ptr @llvm.coro.promise(ptr %promise, i32 32, i1 true)
  call void @llvm.coro.resume(ptr %handle)
  %is_done = call i1 @llvm.coro.done(ptr %handle)
  store i1 %is_done, ptr %result
  call void @llvm.coro.destroy(ptr %handle)
  %noop = call ptr @llvm.coro.noop()
  ret ptr %noop
}

; CHECK: @coro.noop.frame = private constant [2 x ptr] [ptr @coro.noop.part, ptr @coro.noop.part]
; CHECK: define private fastcc void @coro.noop.part(ptr %0) unnamed_addr {
; CHECK:   ret void
; CHECK: }
; CHECK: attributes #0 = { nounwind memory(argmem: readwrite) }
; CHECK: attributes #1 = { nounwind memory(none) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
