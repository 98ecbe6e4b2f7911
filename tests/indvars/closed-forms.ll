; RUN: -passes=indvars

declare void @use(i32)

; Each of the two known sums could be written with the other.
; CHECK: define void @overlapping_sums(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f) {
; CHECK: entry:
; CHECK:   %ab = add i32 %a, %b
; CHECK:   %abc = add i32 %ab, %c
; CHECK:   %abcd = add i32 %abc, %d
; CHECK:   %abcde = add i32 %abcd, %e
; CHECK:   %all = add i32 %abcde, %f
; CHECK:   %0 = shl i32 %all, 1
; CHECK:   %1 = mul i32 %ab, -2
; CHECK:   %gap = add i32 %0, %1
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %gap)
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %more = icmp ne i32 %next, 10
; CHECK:   br i1 %more, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @overlapping_sums(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f) {
entry:
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %abcd = add i32 %abc, %d
  %abcde = add i32 %abcd, %e
  %all = add i32 %abcde, %f
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = add i32 %all, %i
  %y = add i32 %ab, %i
  %x2 = shl i32 %x, 1
  %y2 = shl i32 %y, 1
  %gap = sub i32 %x2, %y2
  call void @use(i32 %gap)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The step may be poison if the outer loop runs once.
; CHECK: define void @poison_step_of_an_outer_loop(i32 %start, i32 %step, i32 noundef %m, i32 noundef %n) {
; CHECK: entry:
; CHECK:   br label %outer
; CHECK: outer:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
; CHECK:   br label %inner
; CHECK: inner:
; CHECK:   br i1 false, label %inner, label %latch
; CHECK: latch:
; CHECK:   %0 = mul i32 %start, %m
; CHECK:   %1 = freeze i32 %step
; CHECK:   %2 = mul i32 %i, %m
; CHECK:   %3 = mul i32 %1, %2
; CHECK:   %4 = add i32 %0, %3
; CHECK:   %5 = add i32 %4, 9
; CHECK:   %sum.lcssa = add i32 %i, %5
; CHECK:   call void @use(i32 %sum.lcssa)
; CHECK:   %i.next = add nuw i32 %i, 1
; CHECK:   %more = icmp ult i32 %i.next, %n
; CHECK:   br i1 %more, label %outer, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @poison_step_of_an_outer_loop(i32 %start, i32 %step, i32 noundef %m, i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %j = phi i32 [ %start, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %outer ], [ %k.next, %inner ]
  %scaled = mul i32 %j, %m
  %part = add i32 %scaled, %i
  %sum = add i32 %part, %k
  %k.next = add i32 %k, 1
  %again = icmp ult i32 %k.next, 10
  br i1 %again, label %inner, label %latch
latch:
  call void @use(i32 %sum)
  %i.next = add i32 %i, 1
  %j.next = add i32 %j, %step
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

; The step may be poison if both loops run once.
; CHECK: define void @step_shared_with_an_outer_loop(i32 %step, i32 noundef %m, i32 noundef %n) {
; CHECK: entry:
; CHECK:   br label %outer
; CHECK: outer:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
; CHECK:   %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
; CHECK:   br label %inner
; CHECK: inner:
; CHECK:   br i1 false, label %inner, label %latch
; CHECK: latch:
; CHECK:   %0 = freeze i32 %step
; CHECK:   %1 = mul i32 %m, %0
; CHECK:   %sum.lcssa = add i32 %j, %1
; CHECK:   call void @use(i32 %sum.lcssa)
; CHECK:   %i.next = add nuw i32 %i, 1
; CHECK:   %j.next = add i32 %j, %step
; CHECK:   %more = icmp ult i32 %i.next, %n
; CHECK:   br i1 %more, label %outer, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @step_shared_with_an_outer_loop(i32 %step, i32 noundef %m, i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %outer ], [ %k.next, %inner ]
  %sum = phi i32 [ %j, %outer ], [ %sum.next, %inner ]
  %sum.next = add i32 %sum, %step
  %k.next = add i32 %k, 1
  %again = icmp ne i32 %k, %m
  br i1 %again, label %inner, label %latch
latch:
  call void @use(i32 %sum)
  %i.next = add i32 %i, 1
  %j.next = add i32 %j, %step
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

; If the start is poison, %trail is so only in the first iteration, and %kept in all.
; CHECK: define i32 @trailing_counter_outlives_poison(i32 %a, ptr %p) {
; CHECK: entry:
; CHECK:   %start = add nsw i32 %a, 1
; CHECK:   %ahead = add i32 %a, 2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %kept = phi i32 [ %start, %entry ], [ %kept.next, %loop ]
; CHECK:   %lead = phi i32 [ %ahead, %entry ], [ %lead.next, %loop ]
; CHECK:   %trail = phi i32 [ %start, %entry ], [ %lead, %loop ]
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   store i32 %trail, ptr %p, align 4
; CHECK:   %kept.next = add i32 %kept, 1
; CHECK:   %lead.next = add i32 %lead, 1
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %more = icmp ne i32 %next, 10
; CHECK:   br i1 %more, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret i32 0
; CHECK: }
define i32 @trailing_counter_outlives_poison(i32 %a, ptr %p) {
entry:
  %start = add nsw i32 %a, 1
  %ahead = add i32 %a, 2
  br label %loop
loop:
  %kept = phi i32 [ %start, %entry ], [ %kept.next, %loop ]
  %lead = phi i32 [ %ahead, %entry ], [ %lead.next, %loop ]
  %trail = phi i32 [ %start, %entry ], [ %lead, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %trail, ptr %p
  %kept.next = add i32 %kept, 1
  %lead.next = add i32 %lead, 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret i32 0
}
