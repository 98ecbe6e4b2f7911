; RUN: -passes=lower-invoke
declare fastcc i32 @may_throw(i32)
declare void @clean()
declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)

; The call keeps all that it says, and the join loses only the handler's entry.
; CHECK: define i32 @caught(i32 %x) #0 personality ptr @personality {
; CHECK: entry:
; CHECK:   %r = call fastcc noundef i32 @may_throw(i32 signext %x) #1 [ "deopt"(i32 1) ]
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %result = phi i32 [ %r, %entry ]
; CHECK:   ret i32 %result
; CHECK: }
define i32 @caught(i32 %x) noinline optnone personality ptr @personality {
entry:
  %r = invoke fastcc noundef i32 @may_throw(i32 signext %x) cold [ "deopt"(i32 1) ] to label %join unwind label %pad, !prof !0
pad:
  %seen = phi i32 [ %x, %entry ]
  %e = landingpad { ptr, i32 } catch ptr null
  br label %join
join:
  %result = phi i32 [ %r, %entry ], [ %seen, %pad ]
  ret i32 %result
}

; CHECK: define void @funclets() personality ptr @__CxxFrameHandler3 {
; CHECK: entry:
; CHECK:   call void @clean()
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @funclets() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @clean() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %catch = catchpad within %switch [ptr null, i32 64, ptr null]
  invoke void @clean() [ "funclet"(token %catch) ] to label %leave unwind label %cleanup
cleanup:
  %pad = cleanuppad within %catch []
  cleanupret from %pad unwind to caller
leave:
  catchret from %catch to label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 100, i32 1}

; CHECK: attributes #0 = { noinline optnone }
; CHECK: attributes #1 = { cold }
