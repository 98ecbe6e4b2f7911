; RUN: -passes=simplifycfg

declare void @a()
declare void @b()
declare void @use(i32)
declare i32 @personality(...)
declare void @quiet() nounwind
declare void @fail() noreturn

; CHECK: define void @cannot_throw() personality ptr @personality {
; CHECK: entry:
; CHECK:   call void @quiet()
; CHECK:   ret void
; CHECK: }
define void @cannot_throw() personality ptr @personality {
entry:
  invoke void @quiet() to label %exit unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @a()
  resume { ptr, i32 } %e
exit:
  ret void
}

; CHECK: define void @only_resumes() personality ptr @personality {
; CHECK: entry:
; CHECK:   call void @a()
; CHECK:   ret void
; CHECK: }
define void @only_resumes() personality ptr @personality {
entry:
  invoke void @a() to label %exit unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
exit:
  ret void
}

; CHECK: define void @equal_pads() personality ptr @personality {
; CHECK: entry:
; CHECK:   invoke void @a()
; CHECK:           to label %next unwind label %second
; CHECK: next:
; CHECK:   invoke void @b()
; CHECK:           to label %exit unwind label %second
; CHECK: second:
; CHECK:   %f = landingpad { ptr, i32 }
; CHECK:           catch ptr null
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @equal_pads() personality ptr @personality {
entry:
  invoke void @a() to label %next unwind label %first
next:
  invoke void @b() to label %exit unwind label %second
first:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %exit
second:
  %f = landingpad { ptr, i32 } catch ptr null
  br label %exit
exit:
  ret void
}

; CHECK: define void @empty_cleanup() personality ptr @personality {
; CHECK: entry:
; CHECK:   call void @a()
; CHECK:   ret void
; CHECK: }
define void @empty_cleanup() personality ptr @personality {
entry:
  invoke void @a() to label %exit unwind label %pad
pad:
  %token = cleanuppad within none []
  cleanupret from %token unwind to caller
exit:
  ret void
}

; CHECK: define i32 @after_no_return(ptr %p) {
; CHECK:   call void @fail()
; CHECK:   unreachable
; CHECK: }
define i32 @after_no_return(ptr %p) {
  call void @fail()
  store i32 1, ptr %p
  ret i32 0
}

; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { noreturn }
