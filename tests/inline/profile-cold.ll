; RUN: -passes=inline

; It costs more than a cold call may.
; CHECK: define internal i8 @callee(i8 %0) {
; CHECK:   %2 = mul i8 %0, %0
; CHECK:   %3 = mul i8 %2, %0
; CHECK:   %4 = mul i8 %3, %0
; CHECK:   %5 = mul i8 %4, %0
; CHECK:   %6 = mul i8 %5, %0
; CHECK:   %7 = mul i8 %6, %0
; CHECK:   %8 = mul i8 %7, %0
; CHECK:   %9 = mul i8 %8, %0
; CHECK:   %10 = mul i8 %9, %0
; CHECK:   %11 = mul i8 %10, %0
; CHECK:   %12 = mul i8 %11, %0
; CHECK:   %13 = mul i8 %12, %0
; CHECK:   %14 = mul i8 %13, %0
; CHECK:   %15 = mul i8 %14, %0
; CHECK:   %16 = mul i8 %15, %0
; CHECK:   %17 = mul i8 %16, %0
; CHECK:   %18 = mul i8 %17, %0
; CHECK:   %19 = mul i8 %18, %0
; CHECK:   ret i8 %19
; CHECK: }
define internal i8 @callee(i8 %0) {
  %2 = mul i8 %0, %0
  %3 = mul i8 %2, %0
  %4 = mul i8 %3, %0
  %5 = mul i8 %4, %0
  %6 = mul i8 %5, %0
  %7 = mul i8 %6, %0
  %8 = mul i8 %7, %0
  %9 = mul i8 %8, %0
  %10 = mul i8 %9, %0
  %11 = mul i8 %10, %0
  %12 = mul i8 %11, %0
  %13 = mul i8 %12, %0
  %14 = mul i8 %13, %0
  %15 = mul i8 %14, %0
  %16 = mul i8 %15, %0
  %17 = mul i8 %16, %0
  %18 = mul i8 %17, %0
  %19 = mul i8 %18, %0
  ret i8 %19
}

; Neither branch alone is unlikely.
; CHECK: define i8 @rare(i8 %x, i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %perhaps, label %done, !prof !0
; CHECK: perhaps:
; CHECK:   br i1 %d, label %call, label %done, !prof !0
; CHECK: call:
; CHECK:   %y = call i8 @callee(i8 %x)
; CHECK:   ret i8 %y
; CHECK: done:
; CHECK:   ret i8 0
; CHECK: }
define i8 @rare(i8 %x, i1 %c, i1 %d) {
entry:
  br i1 %c, label %perhaps, label %done, !prof !0
perhaps:
  br i1 %d, label %call, label %done, !prof !0
call:
  %y = call i8 @callee(i8 %x)
  ret i8 %y
done:
  ret i8 0
}

; CHECK: define i8 @never_ran(i8 %x, i1 %c, i1 %d) !prof !1 {
; CHECK: entry:
; CHECK:   br i1 %c, label %perhaps, label %done, !prof !2
; CHECK: perhaps:
; CHECK:   br i1 %d, label %call, label %done, !prof !2
; CHECK: call:
; CHECK:   %y = call i8 @callee(i8 %x)
; CHECK:   ret i8 %y
; CHECK: done:
; CHECK:   ret i8 0
; CHECK: }
define i8 @never_ran(i8 %x, i1 %c, i1 %d) !prof !1 {
entry:
  br i1 %c, label %perhaps, label %done, !prof !2
perhaps:
  br i1 %d, label %call, label %done, !prof !2
call:
  %y = call i8 @callee(i8 %x)
  ret i8 %y
done:
  ret i8 0
}

; CHECK: define i8 @cold(i8 %x, i1 %c, i1 %d) #0 {
; CHECK: entry:
; CHECK:   br i1 %c, label %perhaps, label %done, !prof !2
; CHECK: perhaps:
; CHECK:   br i1 %d, label %call, label %done, !prof !2
; CHECK: call:
; CHECK:   %y = call i8 @callee(i8 %x)
; CHECK:   ret i8 %y
; CHECK: done:
; CHECK:   ret i8 0
; CHECK: }
define i8 @cold(i8 %x, i1 %c, i1 %d) cold {
entry:
  br i1 %c, label %perhaps, label %done, !prof !2
perhaps:
  br i1 %d, label %call, label %done, !prof !2
call:
  %y = call i8 @callee(i8 %x)
  ret i8 %y
done:
  ret i8 0
}

; CHECK: define i8 @usual(i8 %x, i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %perhaps, label %done, !prof !2
; CHECK: perhaps:
; CHECK:   br i1 %d, label %call, label %done, !prof !2
; CHECK: call:
; CHECK:   %0 = mul i8 %x, %x
; CHECK:   %1 = mul i8 %0, %x
; CHECK:   %2 = mul i8 %1, %x
; CHECK:   %3 = mul i8 %2, %x
; CHECK:   %4 = mul i8 %3, %x
; CHECK:   %5 = mul i8 %4, %x
; CHECK:   %6 = mul i8 %5, %x
; CHECK:   %7 = mul i8 %6, %x
; CHECK:   %8 = mul i8 %7, %x
; CHECK:   %9 = mul i8 %8, %x
; CHECK:   %10 = mul i8 %9, %x
; CHECK:   %11 = mul i8 %10, %x
; CHECK:   %12 = mul i8 %11, %x
; CHECK:   %13 = mul i8 %12, %x
; CHECK:   %14 = mul i8 %13, %x
; CHECK:   %15 = mul i8 %14, %x
; CHECK:   %16 = mul i8 %15, %x
; CHECK:   %17 = mul i8 %16, %x
; CHECK:   ret i8 %17
; CHECK: done:
; CHECK:   ret i8 0
; CHECK: }
define i8 @usual(i8 %x, i1 %c, i1 %d) {
entry:
  br i1 %c, label %perhaps, label %done, !prof !2
perhaps:
  br i1 %d, label %call, label %done, !prof !2
call:
  %y = call i8 @callee(i8 %x)
  ret i8 %y
done:
  ret i8 0
}

!0 = !{!"branch_weights", i32 1, i32 19}
!1 = !{!"function_entry_count", i64 0}
!2 = !{!"branch_weights", i32 1, i32 1}

; CHECK: attributes #0 = { cold }
; CHECK: !0 = !{!"branch_weights", i32 1, i32 19}
; CHECK: !1 = !{!"function_entry_count", i64 0}
; CHECK: !2 = !{!"branch_weights", i32 1, i32 1}
