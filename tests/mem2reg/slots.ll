; RUN: -passes=mem2reg

declare void @take(ptr)

; CHECK: define i32 @counter(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.phi = phi i32 [ 0, %entry ], [ %new, %loop ]
; CHECK:   %new = add i32 %i.phi, 1
; CHECK:   %more = icmp slt i32 %new, %n
; CHECK:   br i1 %more, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret i32 %new
; CHECK: }
define i32 @counter(i32 %n) {
entry:
  %i = alloca i32
  %unread = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %new = add i32 %old, 1
  store i32 %new, ptr %i
  store i32 %new, ptr %unread
  %more = icmp slt i32 %new, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i32, ptr %i
  ret i32 %r
}

; CHECK: define i32 @slot_that_holds_a_slot(i32 %x) {
; CHECK:   ret i32 %x
; CHECK: }
define i32 @slot_that_holds_a_slot(i32 %x) {
  %inner = alloca i32
  %outer = alloca ptr
  store ptr %inner, ptr %outer
  %p = load ptr, ptr %outer
  store i32 %x, ptr %p
  %r = load i32, ptr %inner
  ret i32 %r
}

; Undef must not become a value that may be poison.
; CHECK: define i32 @written_on_one_side(i1 %c, i32 %x) {
; CHECK: entry:
; CHECK:   br i1 %c, label %set, label %join
; CHECK: set:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %a.phi = phi i32 [ undef, %entry ], [ %x, %set ]
; CHECK:   ret i32 %a.phi
; CHECK: }
define i32 @written_on_one_side(i1 %c, i32 %x) {
entry:
  %a = alloca i32
  br i1 %c, label %set, label %join
set:
  store i32 %x, ptr %a
  br label %join
join:
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK: define i32 @loop_with_two_entries(i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   br label %right
; CHECK: right:
; CHECK:   %a.phi = phi i32 [ 1, %entry ], [ 2, %left ], [ poison, %orphan ]
; CHECK:   br i1 %d, label %left, label %exit
; CHECK: orphan:                                           ; No predecessors!
; CHECK:   br label %right
; CHECK: exit:
; CHECK:   ret i32 %a.phi
; CHECK: }
define i32 @loop_with_two_entries(i1 %c, i1 %d) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %a
  br label %right
right:
  %r = load i32, ptr %a
  br i1 %d, label %left, label %exit
orphan:
  %never = load i32, ptr %a
  store i32 %never, ptr %a
  br label %right
exit:
  ret i32 %r
}

; CHECK: define i32 @these_stay() {
; CHECK:   %escapes = alloca i32, align 4
; CHECK:   %watched = alloca i32, align 4
; CHECK:   call void @take(ptr %escapes)
; CHECK:   %r = load volatile i32, ptr %watched, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @these_stay() {
  %escapes = alloca i32
  %watched = alloca i32
  call void @take(ptr %escapes)
  %r = load volatile i32, ptr %watched
  ret i32 %r
}
