; RUN: -passes='simple-loop-unswitch<nontrivial>'

declare void @work(i8)
declare void @more(i8)

; A quarter of the 400 calls of @work are in the copy that also calls @more.
; CHECK: define void @measured(i1 noundef %c, i8 %n) !prof !0 {
; CHECK: entry:
; CHECK:   br i1 %c, label %loop.preheader, label %loop.copy.preheader, !prof !1
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ %next, %loop ], [ 0, %loop.preheader ]
; CHECK:   call void @work(i8 %i), !prof !2
; CHECK:   call void @more(i8 %i), !prof !2
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ult i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %done.exit
; CHECK: loop.copy.preheader:
; CHECK:   br label %loop.copy
; CHECK: loop.copy:
; CHECK:   %i.copy = phi i8 [ %next.copy, %loop.copy ], [ 0, %loop.copy.preheader ]
; CHECK:   call void @work(i8 %i.copy), !prof !3
; CHECK:   %next.copy = add i8 %i.copy, 1
; CHECK:   %again.copy = icmp ult i8 %next.copy, %n
; CHECK:   br i1 %again.copy, label %loop.copy, label %done.exit1
; CHECK: done.exit:
; CHECK:   br label %done
; CHECK: done.exit1:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @measured(i1 noundef %c, i8 %n) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  call void @work(i8 %i), !prof !1
  br i1 %c, label %then, label %latch, !prof !2
then:
  call void @more(i8 %i), !prof !5
  br label %latch
latch:
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK: define void @never_ran(i1 noundef %c, i8 %n) !prof !4 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %latch ]
; CHECK:   br i1 %c, label %then, label %latch
; CHECK: then:
; CHECK:   call void @more(i8 %i)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ult i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @never_ran(i1 noundef %c, i8 %n) !prof !3 {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  call void @more(i8 %i)
  br label %latch
latch:
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK: define void @unlikely(i1 %is_rare, i1 noundef %c, i8 %n) {
; CHECK: entry:
; CHECK:   br i1 %is_rare, label %loop.preheader, label %done, !prof !5
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ %next, %latch ], [ 0, %loop.preheader ]
; CHECK:   br i1 %c, label %then, label %latch
; CHECK: then:
; CHECK:   call void @more(i8 %i)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ult i8 %next, %n
; CHECK:   br i1 %again, label %loop, label %done.exit
; CHECK: done.exit:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @unlikely(i1 %is_rare, i1 noundef %c, i8 %n) {
entry:
  br i1 %is_rare, label %loop, label %done, !prof !4
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  call void @more(i8 %i)
  br label %latch
latch:
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = !{!"function_entry_count", i64 40}
!1 = !{!"branch_weights", i32 400}
!2 = !{!"branch_weights", i32 100, i32 300}
!3 = !{!"function_entry_count", i64 0}
!4 = !{!"branch_weights", i32 1, i32 2000}
!5 = !{!"branch_weights", i32 100}

; CHECK: !0 = !{!"function_entry_count", i64 40}
; CHECK: !1 = !{!"branch_weights", i32 100, i32 300}
; CHECK: !2 = !{!"branch_weights", i32 100}
; CHECK: !3 = !{!"branch_weights", i32 300}
; CHECK: !4 = !{!"function_entry_count", i64 0}
; CHECK: !5 = !{!"branch_weights", i32 1, i32 2000}
