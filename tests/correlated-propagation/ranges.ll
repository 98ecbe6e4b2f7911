; RUN: -passes=correlated-propagation

; Within 0..99 the comparison is decided, the mask is needless, and the division is unsigned and narrow.
; CHECK: define i32 @guarded(i32 %x) {
; CHECK: entry:
; CHECK:   %small = icmp ult i32 %x, 100
; CHECK:   br i1 %small, label %then, label %else
; CHECK: then:
; CHECK:   %0 = trunc i32 %x to i8
; CHECK:   %1 = udiv i8 %0, 3
; CHECK:   %third = zext i8 %1 to i32
; CHECK:   %next = add nuw nsw i32 %third, 1
; CHECK:   ret i32 %next
; CHECK: else:
; CHECK:   ret i32 0
; CHECK: }
define i32 @guarded(i32 %x) {
entry:
  %small = icmp ult i32 %x, 100
  br i1 %small, label %then, label %else
then:
  %positive = icmp sgt i32 %x, -1
  %masked = and i32 %x, 255
  %third = sdiv i32 %masked, 3
  %next = add i32 %third, 1
  %result = select i1 %positive, i32 %next, i32 0
  ret i32 %result
else:
  ret i32 0
}

; Unchanged: the join is reached with either outcome.
; CHECK: define i1 @after_join(i32 %x) {
; CHECK: entry:
; CHECK:   %small = icmp ult i32 %x, 100
; CHECK:   br i1 %small, label %then, label %join
; CHECK: then:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %again = icmp ult i32 %x, 100
; CHECK:   ret i1 %again
; CHECK: }
define i1 @after_join(i32 %x) {
entry:
  %small = icmp ult i32 %x, 100
  br i1 %small, label %then, label %join
then:
  br label %join
join:
  %again = icmp ult i32 %x, 100
  ret i1 %again
}

; Each way into the join rules out 5.
; CHECK: define i1 @every_way(i32 %x) {
; CHECK: entry:
; CHECK:   %low = icmp slt i32 %x, 0
; CHECK:   br i1 %low, label %join, label %next
; CHECK: next:
; CHECK:   %high = icmp samesign ugt i32 %x, 9
; CHECK:   br i1 %high, label %join, label %exit
; CHECK: join:
; CHECK:   ret i1 false
; CHECK: exit:
; CHECK:   ret i1 true
; CHECK: }
define i1 @every_way(i32 %x) {
entry:
  %low = icmp slt i32 %x, 0
  br i1 %low, label %join, label %next
next:
  %high = icmp sgt i32 %x, 9
  br i1 %high, label %join, label %exit
join:
  %five = icmp eq i32 %x, 5
  ret i1 %five
exit:
  ret i1 true
}

; Where the phi takes null, the pointer is null.
; CHECK: define ptr @same_pointer(ptr %p) {
; CHECK: entry:
; CHECK:   %null = icmp eq ptr %p, null
; CHECK:   br i1 %null, label %join, label %other
; CHECK: other:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret ptr %p
; CHECK: }
define ptr @same_pointer(ptr %p) {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %join, label %other
other:
  br label %join
join:
  %q = phi ptr [ null, %entry ], [ %p, %other ]
  ret ptr %q
}

@object = global i32 0

; Unchanged: an equal pointer may have other rights.
; CHECK: define ptr @equal_pointer(ptr %p) {
; CHECK: entry:
; CHECK:   %same = icmp eq ptr %p, @object
; CHECK:   br i1 %same, label %then, label %else
; CHECK: then:
; CHECK:   ret ptr %p
; CHECK: else:
; CHECK:   ret ptr null
; CHECK: }
define ptr @equal_pointer(ptr %p) {
entry:
  %same = icmp eq ptr %p, @object
  br i1 %same, label %then, label %else
then:
  ret ptr %p
else:
  ret ptr null
}

; The sum matters only where it cannot wrap.
; CHECK: define i8 @selected(i8 noundef %x) {
; CHECK:   %next = add nuw nsw i8 %x, 1
; CHECK:   %small = icmp ult i8 %x, 100
; CHECK:   %result = select i1 %small, i8 %next, i8 0
; CHECK:   ret i8 %result
; CHECK: }
define i8 @selected(i8 noundef %x) {
  %next = add i8 %x, 1
  %small = icmp ult i8 %x, 100
  %result = select i1 %small, i8 %next, i8 0
  ret i8 %result
}

; Unchanged: an undef may pass the test and still wrap.
; CHECK: define i8 @selected_undef(i8 %x) {
; CHECK:   %next = add i8 %x, 1
; CHECK:   %small = icmp ult i8 %x, 100
; CHECK:   %result = select i1 %small, i8 %next, i8 0
; CHECK:   ret i8 %result
; CHECK: }
define i8 @selected_undef(i8 %x) {
  %next = add i8 %x, 1
  %small = icmp ult i8 %x, 100
  %result = select i1 %small, i8 %next, i8 0
  ret i8 %result
}

; -128 / -1 needs more than 8 bits.
; CHECK: define i32 @narrow_signed(i8 %a, i8 %b) {
; CHECK:   %x = sext i8 %a to i32
; CHECK:   %y = sext i8 %b to i32
; CHECK:   %1 = trunc i32 %x to i16
; CHECK:   %2 = trunc i32 %y to i16
; CHECK:   %3 = sdiv i16 %1, %2
; CHECK:   %quotient = sext i16 %3 to i32
; CHECK:   ret i32 %quotient
; CHECK: }
define i32 @narrow_signed(i8 %a, i8 %b) {
  %x = sext i8 %a to i32
  %y = sext i8 %b to i32
  %quotient = sdiv i32 %x, %y
  ret i32 %quotient
}

; CHECK: @object = global i32 0
