; RUN: -passes=correlated-propagation

; Within 0..99 the comparison is decided, the mask is needless, and the division is unsigned and narrow.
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
define i8 @selected(i8 noundef %x) {
  %next = add i8 %x, 1
  %small = icmp ult i8 %x, 100
  %result = select i1 %small, i8 %next, i8 0
  ret i8 %result
}

; Unchanged: an undef may pass the test and still wrap.
define i8 @selected_undef(i8 %x) {
  %next = add i8 %x, 1
  %small = icmp ult i8 %x, 100
  %result = select i1 %small, i8 %next, i8 0
  ret i8 %result
}

; -128 / -1 needs more than 8 bits.
define i32 @narrow_signed(i8 %a, i8 %b) {
  %x = sext i8 %a to i32
  %y = sext i8 %b to i32
  %quotient = sdiv i32 %x, %y
  ret i32 %quotient
}
