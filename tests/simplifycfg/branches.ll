; RUN: -passes=simplifycfg

declare void @a()
declare void @b()
declare void @use(i32)


; CHECK: define i32 @diamond(i1 %c, i32 %x) {
; CHECK: entry:
; CHECK:   %more = add i32 %x, 1
; CHECK:   %0 = select i1 %c, i32 %more, i32 0, !prof !0
; CHECK:   ret i32 %0
; CHECK: }
define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %yes, label %no, !prof !0
yes:
  %more = add i32 %x, 1
  ret i32 %more
no:
  ret i32 0
}

; CHECK: define i32 @division_stays_guarded(i1 %c, i32 %x, i32 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %yes, label %join
; CHECK: yes:
; CHECK:   %q = udiv i32 %x, %y
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i32 [ %q, %yes ], [ 0, %entry ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @division_stays_guarded(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %yes, label %join
yes:
  %q = udiv i32 %x, %y
  br label %join
join:
  %r = phi i32 [ %q, %yes ], [ 0, %entry ]
  ret i32 %r
}

; The inner pointer is known to be valid only where it is loaded.
; CHECK: define i8 @promise_holds_on_one_side(i1 %c, ptr align 8 dereferenceable(8) %p) {
; CHECK: entry:
; CHECK:   br i1 %c, label %yes, label %join
; CHECK: yes:
; CHECK:   %inner = load ptr, ptr %p, align 8, !dereferenceable !1
; CHECK:   %byte = load i8, ptr %inner, align 1
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i8 [ %byte, %yes ], [ 0, %entry ]
; CHECK:   ret i8 %r
; CHECK: }
define i8 @promise_holds_on_one_side(i1 %c, ptr align 8 dereferenceable(8) %p) {
entry:
  br i1 %c, label %yes, label %join
yes:
  %inner = load ptr, ptr %p, !dereferenceable !1
  %byte = load i8, ptr %inner
  br label %join
join:
  %r = phi i8 [ %byte, %yes ], [ 0, %entry ]
  ret i8 %r
}

; CHECK: define void @conjunction(i32 %x, i32 %y) {
; CHECK: entry:
; CHECK:   %first = icmp sgt i32 %x, 0
; CHECK:   %second = icmp sgt i32 %y, 0
; CHECK:   %0 = select i1 %first, i1 %second, i1 false
; CHECK:   br i1 %0, label %both, label %exit, !prof !2
; CHECK: both:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @conjunction(i32 %x, i32 %y) {
entry:
  %first = icmp sgt i32 %x, 0
  br i1 %first, label %next, label %exit, !prof !0
next:
  %second = icmp sgt i32 %y, 0
  br i1 %second, label %both, label %exit, !prof !0
both:
  call void @a()
  br label %exit
exit:
  ret void
}

; CHECK: define void @implied(i32 %x) {
; CHECK: entry:
; CHECK:   %small = icmp ult i32 %x, 5
; CHECK:   br i1 %small, label %next, label %exit
; CHECK: next:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @implied(i32 %x) {
entry:
  %small = icmp ult i32 %x, 5
  br i1 %small, label %next, label %exit
next:
  call void @a()
  %large = icmp ugt i32 %x, 9
  br i1 %large, label %never, label %exit
never:
  call void @b()
  br label %exit
exit:
  ret void
}

; CHECK: define void @threaded(i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %exit
; CHECK: side:
; CHECK:   call void @a()
; CHECK:   br i1 %d, label %taken, label %exit
; CHECK: taken:
; CHECK:   call void @b()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @threaded(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %known = phi i1 [ false, %entry ], [ %d, %side ]
  br i1 %known, label %taken, label %exit
taken:
  call void @b()
  br label %exit
exit:
  ret void
}

; CHECK: define void @equal_sides(i1 %c, i32 %x) {
; CHECK: entry:
; CHECK:   %p = add i32 %x, 1
; CHECK:   call void @use(i32 %p)
; CHECK:   ret void
; CHECK: }
define void @equal_sides(i1 %c, i32 %x) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %p = add nsw i32 %x, 1
  call void @use(i32 noundef %p)
  ret void
no:
  %q = add i32 %x, 1
  call void @use(i32 %q)
  ret void
}

; CHECK: define void @stored_anyway(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   store i32 0, ptr %p, align 4
; CHECK:   %0 = select i1 %c, i32 1, i32 0
; CHECK:   store i32 %0, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @stored_anyway(i1 %c, ptr %p) {
entry:
  store i32 0, ptr %p
  br i1 %c, label %yes, label %exit
yes:
  store i32 1, ptr %p
  br label %exit
exit:
  ret void
}

; CHECK: define void @two_conditional_stores(i1 %c, i1 %d, ptr %p) {
; CHECK: entry:
; CHECK:   %0 = xor i1 %d, true
; CHECK:   %1 = or i1 %c, %0
; CHECK:   br i1 %1, label %second, label %exit
; CHECK: second:
; CHECK:   %2 = select i1 %0, i32 2, i32 1
; CHECK:   store i32 %2, ptr %p, align 4
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @two_conditional_stores(i1 %c, i1 %d, ptr %p) {
entry:
  br i1 %c, label %first, label %middle
first:
  store i32 1, ptr %p
  br label %middle
middle:
  br i1 %d, label %exit, label %second
second:
  store i32 2, ptr %p
  br label %exit
exit:
  ret void
}

; CHECK: define void @crossed(i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   %0 = xor i1 %c, %d
; CHECK:   br i1 %0, label %y, label %x
; CHECK: x:
; CHECK:   call void @a()
; CHECK:   br label %1
; CHECK: y:
; CHECK:   call void @b()
; CHECK:   br label %1
; CHECK: 1:
; CHECK:   ret void
; CHECK: }
define void @crossed(i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %right
left:
  br i1 %d, label %x, label %y
right:
  br i1 %d, label %y, label %x
x:
  call void @a()
  ret void
y:
  call void @b()
  ret void
}

; CHECK: define i32 @null_is_never_loaded(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   call void @llvm.assume(i1 %c)
; CHECK:   call void @a()
; CHECK:   %r = load i32, ptr %p, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @null_is_never_loaded(i1 %c, ptr %p) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %q = phi ptr [ null, %entry ], [ %p, %side ]
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK: define i32 @null_may_be_loaded(i1 %c, ptr %p) #0 {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   call void @a()
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %q = phi ptr [ null, %entry ], [ %p, %side ]
; CHECK:   %r = load i32, ptr %q, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @null_may_be_loaded(i1 %c, ptr %p) null_pointer_is_valid {
entry:
  br i1 %c, label %side, label %join
side:
  call void @a()
  br label %join
join:
  %q = phi ptr [ null, %entry ], [ %p, %side ]
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK: define void @computed_jump(i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %x, label %y
; CHECK: x:
; CHECK:   call void @a()
; CHECK:   br label %0
; CHECK: y:
; CHECK:   call void @b()
; CHECK:   br label %0
; CHECK: 0:
; CHECK:   ret void
; CHECK: }
define void @computed_jump(i1 %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@computed_jump, %x), ptr blockaddress(@computed_jump, %y)
  indirectbr ptr %to, [label %x, label %y, label %x]
x:
  call void @a()
  ret void
y:
  call void @b()
  ret void
}

!0 = !{!"branch_weights", i32 3, i32 1}
!1 = !{i64 1}


; CHECK: define void @stored_anyway_beside_an_empty_side(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   store i32 0, ptr %p, align 4
; CHECK:   %0 = select i1 %c, i32 0, i32 1
; CHECK:   store i32 %0, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @stored_anyway_beside_an_empty_side(i1 %c, ptr %p) {
entry:
  store i32 0, ptr %p
  br i1 %c, label %yes, label %no
yes:
  br label %exit
no:
  store i32 1, ptr %p
  br label %exit
exit:
  ret void
}

; CHECK: attributes #0 = { null_pointer_is_valid }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: !0 = !{!"branch_weights", i32 3, i32 1}
; CHECK: !1 = !{i64 1}
; CHECK: !2 = !{!"branch_weights", i32 9, i32 7}
