; RUN: -passes=loop-unroll<full-unroll-max=1;partial;runtime>

; The two copies share the count of the call, and the test runs half as often.
; CHECK: define void @busy(ptr %p, i64 %n) !prof !0 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next.copy, %loop ]
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false), !prof !1
; CHECK:   %next = add i64 %i, 1
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %next, i1 false), !prof !1
; CHECK:   %next.copy = add i64 %next, 1
; CHECK:   %more.copy = icmp ne i64 %next.copy, 26
; CHECK:   br i1 %more.copy, label %loop, label %done, !prof !2, !llvm.loop !3
; CHECK: done:
; CHECK:   ret void
; CHECK: }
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

; CHECK: define void @never_called(ptr %p, i64 %n) !prof !5 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false), !prof !6
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ne i64 %next, 26
; CHECK:   br i1 %more, label %loop, label %done, !prof !7
; CHECK: done:
; CHECK:   ret void
; CHECK: }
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

; CHECK: define void @short(ptr %p, i64 %n) !prof !0 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false), !prof !6
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ne i64 %next, 26
; CHECK:   br i1 %more, label %loop, label %done, !prof !8
; CHECK: done:
; CHECK:   ret void
; CHECK: }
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

; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
; CHECK: !0 = !{!"function_entry_count", i64 10}
; CHECK: !1 = !{!"branch_weights", i32 130}
; CHECK: !2 = !{!"branch_weights", i32 120, i32 10}
; CHECK: !3 = distinct !{!3, !4}
; CHECK: !4 = !{!"llvm.loop.unroll.disable"}
; CHECK: !5 = !{!"function_entry_count", i64 0}
; CHECK: !6 = !{!"branch_weights", i32 260}
; CHECK: !7 = !{!"branch_weights", i32 250, i32 10}
; CHECK: !8 = !{!"branch_weights", i32 10, i32 10}
