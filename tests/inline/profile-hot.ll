; RUN: -passes='inline<threshold=5>'

; It costs more than the threshold, and less than 13 times that.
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
