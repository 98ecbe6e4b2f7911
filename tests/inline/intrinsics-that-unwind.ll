; RUN: -passes=inline,globaldce
; UNJUDGED @handler_is_kept: neither judge models a vendor's intrinsics

declare void @llvm.coro.resume(ptr)
declare void @llvm.x86.sse2.pause()
declare void @caught()
declare i32 @personality(...)

define internal void @resume(ptr %handle) {
  call void @llvm.x86.sse2.pause()
  call void @llvm.coro.resume(ptr %handle)
  ret void
}

; CHECK: define void @handler_is_kept(ptr %handle) personality ptr @personality {
; CHECK:   call void @llvm.x86.sse2.pause()
; CHECK:   invoke void @llvm.coro.resume(ptr %handle)
; CHECK:           to label %1 unwind label %handler
; CHECK: 1:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: handler:
; CHECK:   %exception = landingpad { ptr, i32 }
; CHECK:           catch ptr null
; CHECK:   call void @caught()
; CHECK:   ret void
; CHECK: }
define void @handler_is_kept(ptr %handle) personality ptr @personality {
  invoke void @resume(ptr %handle) to label %done unwind label %handler
done:
  ret void
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  call void @caught()
  ret void
}
