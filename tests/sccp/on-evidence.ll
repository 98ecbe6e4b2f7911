; RUN: -passes='sccp<on-evidence>,constraint-elimination<on-evidence>'

declare void @fail() noreturn

; CHECK: define i32 @recurrence(i8 %rounds) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
; CHECK:   %i.next = add i8 %i, 1
; CHECK:   %more = icmp ne i8 %i, %rounds
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret i32 0
; CHECK: }
define i32 @recurrence(i8 %rounds) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %state = phi i32 [ 0, %entry ], [ %doubled, %loop ]
  %doubled = shl i32 %state, 1
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i, %rounds
  br i1 %more, label %loop, label %done
done:
  ret i32 %doubled
}

; CHECK: define void @check(i8 noundef %a, i8 noundef %b) {
; CHECK: entry:
; CHECK:   %is_less = icmp ult i8 %a, %b
; CHECK:   br i1 %is_less, label %again, label %done
; CHECK: again:
; CHECK:   br i1 true, label %done, label %failed
; CHECK: failed:
; CHECK:   call void @fail()
; CHECK:   unreachable
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @check(i8 noundef %a, i8 noundef %b) {
entry:
  %is_less = icmp ult i8 %a, %b
  br i1 %is_less, label %again, label %done
again:
  %holds = icmp ule i8 %a, %b
  br i1 %holds, label %done, label %failed
failed:
  call void @fail()
  unreachable
done:
  ret void
}

; Neither pass sees a reason to look.
; CHECK: define i8 @neither(i8 noundef %a, i8 noundef %b) {
; CHECK: entry:
; CHECK:   %is_less = icmp ult i8 %a, %b
; CHECK:   br i1 %is_less, label %again, label %done
; CHECK: again:
; CHECK:   %holds = icmp ule i8 %a, %b
; CHECK:   %three = add i8 1, 2
; CHECK:   %picked = select i1 %holds, i8 %three, i8 %a
; CHECK:   ret i8 %picked
; CHECK: done:
; CHECK:   ret i8 0
; CHECK: }
define i8 @neither(i8 noundef %a, i8 noundef %b) {
entry:
  %is_less = icmp ult i8 %a, %b
  br i1 %is_less, label %again, label %done
again:
  %holds = icmp ule i8 %a, %b
  %three = add i8 1, 2
  %picked = select i1 %holds, i8 %three, i8 %a
  ret i8 %picked
done:
  ret i8 0
}

; CHECK: attributes #0 = { noreturn }
