; RUN: -passes=sink

; CHECK: define i8 @tree(i8 %x, i1 %c, ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %a = mul i8 %x, %x
; CHECK:   %b = add nsw i8 %a, 1
; CHECK:   ret i8 %b
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @tree(i8 %x, i1 %c, ptr %p, ptr %q) {
entry:
  %a = mul i8 %x, %x
  %b = add nsw i8 %a, 1
  br i1 %c, label %then, label %else
then:
  ret i8 %b
else:
  ret i8 0
}

; CHECK: define i8 @load(i8 %x, i1 %c, ptr %p, ptr noalias %q) {
; CHECK: entry:
; CHECK:   store i8 %x, ptr %q, align 1
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %a = load i8, ptr %p, align 1
; CHECK:   ret i8 %a
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @load(i8 %x, i1 %c, ptr %p, ptr noalias %q) {
entry:
  %a = load i8, ptr %p
  store i8 %x, ptr %q
  br i1 %c, label %then, label %else
then:
  ret i8 %a
else:
  ret i8 0
}

; CHECK: define i8 @load_before_store(i8 %x, i1 %c, ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   %a = load i8, ptr %p, align 1
; CHECK:   store i8 %x, ptr %q, align 1
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   ret i8 %a
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @load_before_store(i8 %x, i1 %c, ptr %p, ptr %q) {
entry:
  %a = load i8, ptr %p
  store i8 %x, ptr %q
  br i1 %c, label %then, label %else
then:
  ret i8 %a
else:
  ret i8 0
}

; CHECK: define i8 @volatile_load(i8 %x, i1 %c, ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   %a = load volatile i8, ptr %p, align 1
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   ret i8 %a
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @volatile_load(i8 %x, i1 %c, ptr %p, ptr %q) {
entry:
  %a = load volatile i8, ptr %p
  br i1 %c, label %then, label %else
then:
  ret i8 %a
else:
  ret i8 0
}

; CHECK: define i8 @load_past_a_side(i8 %x, i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   %a = load i8, ptr %p, align 1
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   store i8 %x, ptr %p, align 1
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i8 %a
; CHECK: }
define i8 @load_past_a_side(i8 %x, i1 %c, ptr %p) {
entry:
  %a = load i8, ptr %p
  br i1 %c, label %side, label %join
side:
  store i8 %x, ptr %p
  br label %join
join:
  ret i8 %a
}

; CHECK: define void @not_into_a_loop(i8 %x, i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   br i1 %c, label %before, label %exit
; CHECK: before:
; CHECK:   %square = mul i8 %x, %x
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %before ], [ %next, %loop ]
; CHECK:   store i8 %square, ptr %p, align 1
; CHECK:   %next = add i8 %i, 1
; CHECK:   %again = icmp ult i8 %next, 3
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @not_into_a_loop(i8 %x, i1 %c, ptr %p) {
entry:
  %square = mul i8 %x, %x
  br i1 %c, label %before, label %exit
before:
  br label %loop
loop:
  %i = phi i8 [ 0, %before ], [ %next, %loop ]
  store i8 %square, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 3
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
