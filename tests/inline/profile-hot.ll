; RUN: -passes='inline<threshold=5>'

; It costs more than the threshold, and less than 13 times that.
; CHECK: define internal i8 @large(i8 %0) {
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
; CHECK:   ret i8 %13
; CHECK: }
define internal i8 @large(i8 %0) {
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
  ret i8 %13
}

; CHECK: define i8 @hot(i8 %x, i1 %c, i1 %d) !prof !7 {
; CHECK: entry:
; CHECK:   br i1 %c, label %perhaps, label %done, !prof !8
; CHECK: perhaps:
; CHECK:   br i1 %d, label %call, label %done, !prof !8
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
; CHECK:   ret i8 %11
; CHECK: done:
; CHECK:   ret i8 0
; CHECK: }
define i8 @hot(i8 %x, i1 %c, i1 %d) !prof !0 {
entry:
  br i1 %c, label %perhaps, label %done, !prof !2
perhaps:
  br i1 %d, label %call, label %done, !prof !2
call:
  %y = call i8 @large(i8 %x)
  ret i8 %y
done:
  ret i8 0
}

; CHECK: define i8 @warm(i8 %x, i1 %c, i1 %d) !prof !9 {
; CHECK: entry:
; CHECK:   br i1 %c, label %perhaps, label %done, !prof !8
; CHECK: perhaps:
; CHECK:   br i1 %d, label %call, label %done, !prof !8
; CHECK: call:
; CHECK:   %y = call i8 @large(i8 %x)
; CHECK:   ret i8 %y
; CHECK: done:
; CHECK:   ret i8 0
; CHECK: }
define i8 @warm(i8 %x, i1 %c, i1 %d) !prof !1 {
entry:
  br i1 %c, label %perhaps, label %done, !prof !2
perhaps:
  br i1 %d, label %call, label %done, !prof !2
call:
  %y = call i8 @large(i8 %x)
  ret i8 %y
done:
  ret i8 0
}

!0 = !{!"function_entry_count", i64 100000}
!1 = !{!"function_entry_count", i64 400}
!2 = !{!"branch_weights", i32 1, i32 1}
!llvm.module.flags = !{!3}
!3 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"InstrProf"}, !{!"DetailedSummary", !{!4, !5}}}}
!4 = !{i32 990000, i64 1000, i32 3}
!5 = !{i32 999999, i64 10, i32 9}

; CHECK: !llvm.module.flags = !{!0}
; CHECK: !0 = !{i32 1, !"ProfileSummary", !1}
; CHECK: !1 = !{!2, !3}
; CHECK: !2 = !{!"ProfileFormat", !"InstrProf"}
; CHECK: !3 = !{!"DetailedSummary", !4}
; CHECK: !4 = !{!5, !6}
; CHECK: !5 = !{i32 990000, i64 1000, i32 3}
; CHECK: !6 = !{i32 999999, i64 10, i32 9}
; CHECK: !7 = !{!"function_entry_count", i64 100000}
; CHECK: !8 = !{!"branch_weights", i32 1, i32 1}
; CHECK: !9 = !{!"function_entry_count", i64 400}
