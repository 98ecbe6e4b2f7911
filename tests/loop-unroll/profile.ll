; RUN: -passes=loop-unroll<full-unroll-max=1>

; The two copies share the count of the call, and the test runs half as often.
define void @busy(ptr %p, i64 %n) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false), !prof !4
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 26
  br i1 %more, label %loop, label %done, !prof !2
done:
  ret void
}

define void @never_called(ptr %p, i64 %n) !prof !1 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false), !prof !4
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 26
  br i1 %more, label %loop, label %done, !prof !2
done:
  ret void
}

define void @short(ptr %p, i64 %n) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false), !prof !4
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 26
  br i1 %more, label %loop, label %done, !prof !3
done:
  ret void
}

!0 = !{!"function_entry_count", i64 10}
!1 = !{!"function_entry_count", i64 0}
!2 = !{!"branch_weights", i32 250, i32 10}
!3 = !{!"branch_weights", i32 10, i32 10}
!4 = !{!"branch_weights", i32 260}
