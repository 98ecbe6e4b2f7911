; RUN: -passes=instcombine

declare void @use(i8)

; CHECK: define i1 @condition_on_each_side(i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   br i1 %d, label %join, label %leave
; CHECK: leave:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i1 %c
; CHECK: }
define i1 @condition_on_each_side(i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %else
then:
  br i1 %d, label %join, label %leave
leave:
  ret i1 %c
else:
  br label %join
join:
  ret i1 %c
}

; CHECK: define i8 @select_after_join(i1 %c, i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   call void @use(i8 %x)
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i8 [ %x, %then ], [ %y, %entry ]
; CHECK:   ret i8 %r
; CHECK: }
define i8 @select_after_join(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @use(i8 %x)
  br label %join
join:
  %p = phi i8 [ 1, %then ], [ %y, %entry ]
  %r = select i1 %c, i8 %x, i8 %p
  ret i8 %r
}

; CHECK: define i8 @select_after_sides_that_mix(i1 %c, i1 %d, i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   br i1 %d, label %else, label %join
; CHECK: else:
; CHECK:   call void @use(i8 %x)
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = select i1 %c, i8 %x, i8 %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @select_after_sides_that_mix(i1 %c, i1 %d, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %else
then:
  br i1 %d, label %else, label %join
else:
  call void @use(i8 %x)
  br label %join
join:
  %r = select i1 %c, i8 %x, i8 %y
  ret i8 %r
}

; CHECK: define i8 @arm_made_after_join(i1 %c, i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   call void @use(i8 %x)
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %m = mul i8 %x, %x
; CHECK:   %r = select i1 %c, i8 %m, i8 %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @arm_made_after_join(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @use(i8 %x)
  br label %join
join:
  %m = mul i8 %x, %x
  %r = select i1 %c, i8 %m, i8 %y
  ret i8 %r
}

; CHECK: define i8 @negated_phi(i1 %c, i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   %0 = sub i8 %y, %x
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %1 = phi i8 [ %0, %then ], [ -5, %entry ]
; CHECK:   %r = add i8 %1, %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @negated_phi(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  %d = sub i8 %x, %y
  br label %join
join:
  %p = phi i8 [ %d, %then ], [ 5, %entry ]
  %r = sub i8 %y, %p
  ret i8 %r
}

; CHECK: define void @update_that_settles(i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   %0 = or i8 %x, %y
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %moving = phi i8 [ %x, %entry ], [ %b, %loop ]
; CHECK:   %b = or i8 %moving, %i
; CHECK:   call void @use(i8 %0)
; CHECK:   call void @use(i8 %b)
; CHECK:   %next = add i8 %i, 1
; CHECK:   %done = icmp eq i8 %next, 3
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @update_that_settles(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %fixed = phi i8 [ %x, %entry ], [ %a, %loop ]
  %moving = phi i8 [ %x, %entry ], [ %b, %loop ]
  %a = or i8 %fixed, %y
  %b = or i8 %moving, %i
  call void @use(i8 %a)
  call void @use(i8 %b)
  %next = add i8 %i, 1
  %done = icmp eq i8 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define i8 @two_sums(i2 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %0 = phi i8 [ 5, %entry ], [ %r, %loop ]
; CHECK:   %i = phi i2 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %r = add i8 %0, 11
; CHECK:   %next = add i2 %i, 1
; CHECK:   %done = icmp eq i2 %next, %n
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret i8 %r
; CHECK: }
define i8 @two_sums(i2 %n) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ 1, %entry ], [ %p, %loop ]
  %b = phi i8 [ 4, %entry ], [ %q, %loop ]
  %p = add nuw i8 %a, 2
  %q = add i8 %b, 9
  %next = add i2 %i, 1
  %done = icmp eq i2 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %r = add i8 %p, %q
  ret i8 %r
}

; CHECK: define i8 @sum_and_product(i2 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i2 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %a = phi i8 [ 1, %entry ], [ %p, %loop ]
; CHECK:   %b = phi i8 [ 4, %entry ], [ %q, %loop ]
; CHECK:   %p = add i8 %a, 2
; CHECK:   %q = mul i8 %b, 9
; CHECK:   %next = add i2 %i, 1
; CHECK:   %done = icmp eq i2 %next, %n
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %r = add i8 %p, %q
; CHECK:   ret i8 %r
; CHECK: }
define i8 @sum_and_product(i2 %n) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ 1, %entry ], [ %p, %loop ]
  %b = phi i8 [ 4, %entry ], [ %q, %loop ]
  %p = add i8 %a, 2
  %q = mul i8 %b, 9
  %next = add i2 %i, 1
  %done = icmp eq i2 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %r = add i8 %p, %q
  ret i8 %r
}
