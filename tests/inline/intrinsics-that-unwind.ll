; RUN: -passes=inline,globaldce

declare void @llvm.coro.resume(ptr)
declare void @llvm.x86.sse2.pause()
declare void @caught()
declare i32 @personality(...)

define internal void @resume(ptr %handle) {
  call void @llvm.x86.sse2.pause()
  call void @llvm.coro.resume(ptr %handle)
  ret void
}

define void @handler_is_kept(ptr %handle) personality ptr @personality {
  invoke void @resume(ptr %handle) to label %done unwind label %handler
done:
  ret void
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  call void @caught()
  ret void
}
