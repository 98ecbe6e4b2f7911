; RUN: -passes=inline
; What is inlined by choice into an `alwaysinline` function must not keep that from being inlined.

target triple = "x86_64-pc-windows-msvc"
declare void @may()
declare i32 @__CxxFrameHandler3(...)

; CHECK: define i8 @down(i8 %n) {
; CHECK:   %done = icmp eq i8 %n, 0
; CHECK:   br i1 %done, label %end, label %more
; CHECK: more:
; CHECK:   %m = lshr i8 %n, 1
; CHECK:   %r = call i8 @down(i8 %m)
; CHECK:   ret i8 %r
; CHECK: end:
; CHECK:   ret i8 7
; CHECK: }
define i8 @down(i8 %n) {
  %done = icmp eq i8 %n, 0
  br i1 %done, label %end, label %more
more:
  %r = call i8 @step(i8 %n)
  ret i8 %r
end:
  ret i8 7
}

define internal i8 @step(i8 %n) alwaysinline {
  %m = lshr i8 %n, 1
  %r = call i8 @down(i8 %m)
  ret i8 %r
}

; CHECK: define void @catches() personality ptr @__CxxFrameHandler3 {
; CHECK:   invoke void @may()
; CHECK:           to label %done unwind label %dispatch
; CHECK: dispatch:
; CHECK:   %switch = catchswitch within none [label %handler] unwind to caller
; CHECK: handler:
; CHECK:   %pad = catchpad within %switch [ptr null, i32 64, ptr null]
; CHECK:   catchret from %pad to label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @catches() personality ptr @__CxxFrameHandler3 {
  invoke void @may() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done
done:
  ret void
}

define internal void @destructor() alwaysinline {
  call void @catches()
  ret void
}

; CHECK: define void @cleans() personality ptr @__CxxFrameHandler3 {
; CHECK:   invoke void @may()
; CHECK:           to label %done unwind label %cleanup
; CHECK: cleanup:
; CHECK:   %pad = cleanuppad within none []
; CHECK:   call void @catches() [ "funclet"(token %pad) ]
; CHECK:   cleanupret from %pad unwind to caller
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @cleans() personality ptr @__CxxFrameHandler3 {
  invoke void @may() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @destructor() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
