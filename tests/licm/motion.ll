; RUN: -passes='loop-mssa(licm)'
target datalayout = "e-i64:64-n8:16:32:64"
declare void @use(i32)
declare void @may_throw() memory(none)

; A load and a division that are sure to run are hoisted.
; CHECK: define void @certain(ptr noalias %p, i32 %d) {
; CHECK: entry:
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   %q = udiv i32 %v, %d
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %q)
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @certain(ptr noalias %p, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %q = udiv i32 %v, %d
  call void @use(i32 %q)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Under a condition, only what is safe is hoisted, without its promises.
; CHECK: define void @conditional(i1 %c, ptr noalias align 4 dereferenceable(4) %p, i32 %d) {
; CHECK: entry:
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   br i1 %c, label %then, label %latch
; CHECK: then:
; CHECK:   %q = udiv i32 %v, %d
; CHECK:   call void @use(i32 %q)
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @conditional(i1 %c, ptr noalias dereferenceable(4) align 4 %p, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %v = load i32, ptr %p, !noundef !0
  %q = udiv i32 %v, %d
  call void @use(i32 %q)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A load stays behind a call that may not return.
; CHECK: define void @after_call(ptr noalias %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 0)
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   call void @use(i32 %v)
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @after_call(ptr noalias %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 0)
  %v = load i32, ptr %p
  call void @use(i32 %v)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; What only the exit needs is computed there.
; CHECK: define i32 @sunk(i32 %a) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   %0 = phi i32 [ %i, %loop ]
; CHECK:   %x.sunk = mul i32 %0, %a
; CHECK:   %y.sunk = xor i32 %x.sunk, 5
; CHECK:   ret i32 %y.sunk
; CHECK: }
define i32 @sunk(i32 %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = mul i32 %i, %a
  %y = xor i32 %x, 5
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret i32 %y
}

; The two invariant terms are added before the loop.
; CHECK: define void @regrouped(i32 %a, i32 %b) {
; CHECK: entry:
; CHECK:   %0 = add i32 %a, %b
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %y = add i32 %i, %0
; CHECK:   call void @use(i32 %y)
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @regrouped(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = add i32 %i, %a
  %y = add i32 %x, %b
  call void @use(i32 %y)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The sum lives in a register.
; CHECK: define void @promoted(ptr %p) {
; CHECK: entry:
; CHECK:   %p.promoted = load i32, ptr %p, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v = phi i32 [ %w, %loop ], [ %p.promoted, %entry ]
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %w = add i32 %v, %i
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   %w.lcssa = phi i32 [ %w, %loop ]
; CHECK:   store i32 %w.lcssa, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @promoted(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, %i
  store i32 %w, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Another pointer may reach it: no change.
; CHECK: define void @aliased(ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   %w = add i32 %v, %i
; CHECK:   store i32 %w, ptr %p, align 4
; CHECK:   %b = trunc i32 %i to i8
; CHECK:   store i8 %b, ptr %q, align 1
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @aliased(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, %i
  store i32 %w, ptr %p
  %b = trunc i32 %i to i8
  store i8 %b, ptr %q
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A store that may never happen must not be invented, so only the load goes.
; CHECK: define void @conditional_store(i1 %c, ptr align 4 dereferenceable(4) %p) {
; CHECK: entry:
; CHECK:   %p.promoted = load i32, ptr %p, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v = phi i32 [ %0, %latch ], [ %p.promoted, %entry ]
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   br i1 %c, label %then, label %latch
; CHECK: then:
; CHECK:   %w = add i32 %v, %i
; CHECK:   store i32 %w, ptr %p, align 4
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %0 = phi i32 [ %w, %then ], [ %v, %loop ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @conditional_store(i1 %c, ptr dereferenceable(4) align 4 %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %v = load i32, ptr %p
  %w = add i32 %v, %i
  store i32 %w, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; In a private slot it may be.
; CHECK: define i32 @private_slot(i1 %c) {
; CHECK: entry:
; CHECK:   %s = alloca i32, align 4
; CHECK:   store i32 0, ptr %s, align 4
; CHECK:   %s.promoted = load i32, ptr %s, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v = phi i32 [ %0, %latch ], [ %s.promoted, %entry ]
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   br i1 %c, label %then, label %latch
; CHECK: then:
; CHECK:   %w = add i32 %v, %i
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %0 = phi i32 [ %w, %then ], [ %v, %loop ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   %1 = phi i32 [ %0, %latch ]
; CHECK:   store i32 %1, ptr %s, align 4
; CHECK:   %r = load i32, ptr %s, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @private_slot(i1 %c) {
entry:
  %s = alloca i32
  store i32 0, ptr %s
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %v = load i32, ptr %s
  %w = add i32 %v, %i
  store i32 %w, ptr %s
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  %r = load i32, ptr %s
  ret i32 %r
}

; A caller that catches must see each store.
; CHECK: define void @unwinding(ptr %p) {
; CHECK: entry:
; CHECK:   %p.promoted = load i32, ptr %p, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v = phi i32 [ %w, %loop ], [ %p.promoted, %entry ]
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %w = add i32 %v, %i
; CHECK:   store i32 %w, ptr %p, align 4
; CHECK:   call void @may_throw()
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @unwinding(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, %i
  store i32 %w, ptr %p
  call void @may_throw()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Volatile accesses stay, and so does a load in a loop that acquires.
; CHECK: define void @ordered(ptr %p, ptr noalias %q) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   store volatile i32 %v, ptr %q, align 4
; CHECK:   fence acquire
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @ordered(ptr %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %q
  fence acquire
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}
!0 = !{}

; CHECK: attributes #0 = { memory(none) }
