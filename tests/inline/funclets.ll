; RUN: -passes=inline,globaldce

target triple = "x86_64-pc-windows-msvc"
declare void @may(i32)
declare i32 @__CxxFrameHandler3(...)

define internal void @cleans() personality ptr @__CxxFrameHandler3 {
  invoke void @may(i32 1) to label %done unwind label %cleanup
done:
  call void @may(i32 2)
  ret void
cleanup:
  %pad = cleanuppad within none []
  call void @may(i32 3) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
}

; The call in the handler stays a call, since all that leaves the handler goes to %outer.
; CHECK: define internal void @catches() personality ptr @__CxxFrameHandler3 {
; CHECK:   invoke void @may(i32 4)
; CHECK:           to label %done unwind label %inner
; CHECK: inner:
; CHECK:   %switch = catchswitch within none [label %handler] unwind label %outer
; CHECK: handler:
; CHECK:   %pad = catchpad within %switch [ptr null, i32 64, ptr null]
; CHECK:   call void @may(i32 5) [ "funclet"(token %pad) ]
; CHECK:   catchret from %pad to label %done
; CHECK: outer:
; CHECK:   %last = catchswitch within none [label %fallback] unwind to caller
; CHECK: fallback:
; CHECK:   %other = catchpad within %last [ptr null, i32 64, ptr null]
; CHECK:   catchret from %other to label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define internal void @catches() personality ptr @__CxxFrameHandler3 {
  invoke void @may(i32 4) to label %done unwind label %inner
inner:
  %switch = catchswitch within none [label %handler] unwind label %outer
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  call void @may(i32 5) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
outer:
  %last = catchswitch within none [label %fallback] unwind to caller
fallback:
  %other = catchpad within %last [ptr null, i32 64, ptr null]
  catchret from %other to label %done
done:
  ret void
}

; CHECK: define i32 @under_invoke() personality ptr @__CxxFrameHandler3 {
; CHECK: entry:
; CHECK:   invoke void @may(i32 1)
; CHECK:           to label %0 unwind label %2
; CHECK: 0:
; CHECK:   invoke void @may(i32 2)
; CHECK:           to label %1 unwind label %dispatch
; CHECK: 1:
; CHECK:   br label %second
; CHECK: 2:
; CHECK:   %pad = cleanuppad within none []
; CHECK:   invoke void @may(i32 3) [ "funclet"(token %pad) ]
; CHECK:           to label %3 unwind label %dispatch
; CHECK: 3:
; CHECK:   cleanupret from %pad unwind label %dispatch
; CHECK: second:
; CHECK:   invoke void @may(i32 4)
; CHECK:           to label %8 unwind label %4
; CHECK: 4:
; CHECK:   %switch = catchswitch within none [label %5] unwind label %6
; CHECK: 5:
; CHECK:   %pad1 = catchpad within %switch [ptr null, i32 64, ptr null]
; CHECK:   call void @may(i32 5) [ "funclet"(token %pad1) ]
; CHECK:   catchret from %pad1 to label %8
; CHECK: 6:
; CHECK:   %last = catchswitch within none [label %7] unwind label %dispatch
; CHECK: 7:
; CHECK:   %other = catchpad within %last [ptr null, i32 64, ptr null]
; CHECK:   catchret from %other to label %8
; CHECK: 8:
; CHECK:   br label %done
; CHECK: dispatch:
; CHECK:   %which = phi i32 [ 1, %2 ], [ 2, %6 ], [ 1, %0 ], [ 1, %3 ]
; CHECK:   %switch1 = catchswitch within none [label %handler] unwind to caller
; CHECK: handler:
; CHECK:   %pad2 = catchpad within %switch1 [ptr null, i32 64, ptr null]
; CHECK:   catchret from %pad2 to label %failed
; CHECK: failed:
; CHECK:   ret i32 %which
; CHECK: done:
; CHECK:   ret i32 0
; CHECK: }
define i32 @under_invoke() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @cleans() to label %second unwind label %dispatch
second:
  invoke void @catches() to label %done unwind label %dispatch
dispatch:
  %which = phi i32 [ 1, %entry ], [ 2, %second ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %failed
failed:
  ret i32 %which
done:
  ret i32 0
}

; This runtime cannot catch within a cleanup. What leaves the cleanup goes to %outer, so the call cannot unwind.
; CHECK: define void @within_cleanup() personality ptr @__CxxFrameHandler3 {
; CHECK:   invoke void @may(i32 6)
; CHECK:           to label %done unwind label %cleanup
; CHECK: cleanup:
; CHECK:   %pad = cleanuppad within none []
; CHECK:   invoke void @may(i32 1) [ "funclet"(token %pad) ]
; CHECK:           to label %1 unwind label %2
; CHECK: 1:
; CHECK:   call void @may(i32 2) [ "funclet"(token %pad) ]
; CHECK:   call void @catches() [ "funclet"(token %pad) ]
; CHECK:   cleanupret from %pad unwind label %outer
; CHECK: 2:
; CHECK:   %pad1 = cleanuppad within %pad []
; CHECK:   call void @may(i32 3) [ "funclet"(token %pad1) ]
; CHECK:   unreachable
; CHECK: outer:
; CHECK:   %last = cleanuppad within none []
; CHECK:   cleanupret from %last unwind to caller
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @within_cleanup() personality ptr @__CxxFrameHandler3 {
  invoke void @may(i32 6) to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @cleans() alwaysinline [ "funclet"(token %pad) ]
  call void @catches() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind label %outer
outer:
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller
done:
  ret void
}
