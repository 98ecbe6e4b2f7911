; RUN: -passes='require<globals-aa>,function(gvn,dse)'
@count = internal global i32 0
@other = internal global i32 0
@leaked = internal global i32 0
@flag = global i32 0
declare void @unknown()
declare void @reads_anything() memory(read)

; CHECK: define ptr @leak() {
; CHECK:   ret ptr @leaked
; CHECK: }
define ptr @leak() {
  ret ptr @leaked
}

; CHECK: define void @bump() {
; CHECK:   %old = load i32, ptr @count, align 4
; CHECK:   %new = add i32 %old, 1
; CHECK:   store i32 %new, ptr @count, align 4
; CHECK:   ret void
; CHECK: }
define void @bump() {
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  ret void
}

; CHECK: define void @writes_others(ptr %p, i1 %again) {
; CHECK: entry:
; CHECK:   store i32 1, ptr @other, align 4
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   call void @writes_others(ptr %p, i1 false)
; CHECK:   br label %stop
; CHECK: stop:
; CHECK:   ret void
; CHECK: }
define void @writes_others(ptr %p, i1 %again) {
entry:
  store i32 1, ptr @other
  store i32 2, ptr %p
  br i1 %again, label %more, label %stop
more:
  call void @writes_others(ptr %p, i1 false)
  br label %stop
stop:
  ret void
}

; CHECK: define void @calls_bump() {
; CHECK:   call void @bump()
; CHECK:   ret void
; CHECK: }
define void @calls_bump() {
  call void @bump()
  ret void
}

; CHECK: define void @may_call_back() {
; CHECK:   call void @unknown()
; CHECK:   ret void
; CHECK: }
define void @may_call_back() {
  call void @unknown()
  ret void
}

; CHECK: define void @may_read_back() {
; CHECK:   call void @reads_anything()
; CHECK:   ret void
; CHECK: }
define void @may_read_back() {
  call void @reads_anything()
  ret void
}

; CHECK: define void @acquires() {
; CHECK:   %seen = load atomic i32, ptr @flag acquire, align 4
; CHECK:   ret void
; CHECK: }
define void @acquires() {
  %seen = load atomic i32, ptr @flag acquire, align 4
  ret void
}

; CHECK: define weak void @replaceable() {
; CHECK:   ret void
; CHECK: }
define weak void @replaceable() {
  ret void
}

; CHECK: define i32 @past_a_pointer_and_a_call(ptr %p, i1 %c) {
; CHECK:   store i32 5, ptr @count, align 4
; CHECK:   store i32 6, ptr %p, align 4
; CHECK:   call void @writes_others(ptr %p, i1 %c)
; CHECK:   ret i32 5
; CHECK: }
define i32 @past_a_pointer_and_a_call(ptr %p, i1 %c) {
  store i32 5, ptr @count
  store i32 6, ptr %p
  call void @writes_others(ptr %p, i1 %c)
  %value = load i32, ptr @count
  ret i32 %value
}

; CHECK: define i32 @not_if_leaked(ptr %p) {
; CHECK:   store i32 5, ptr @leaked, align 4
; CHECK:   store i32 6, ptr %p, align 4
; CHECK:   %value = load i32, ptr @leaked, align 4
; CHECK:   ret i32 %value
; CHECK: }
define i32 @not_if_leaked(ptr %p) {
  store i32 5, ptr @leaked
  store i32 6, ptr %p
  %value = load i32, ptr @leaked
  ret i32 %value
}

; CHECK: define i32 @not_past_these() {
; CHECK:   store i32 1, ptr @count, align 4
; CHECK:   call void @calls_bump()
; CHECK:   %a = load i32, ptr @count, align 4
; CHECK:   call void @may_call_back()
; CHECK:   %b = load i32, ptr @count, align 4
; CHECK:   call void @acquires()
; CHECK:   %c = load i32, ptr @count, align 4
; CHECK:   call void @replaceable()
; CHECK:   %d = load i32, ptr @count, align 4
; CHECK:   %ab = add i32 %a, %b
; CHECK:   %cd = add i32 %c, %d
; CHECK:   %all = add i32 %ab, %cd
; CHECK:   ret i32 %all
; CHECK: }
define i32 @not_past_these() {
  store i32 1, ptr @count
  call void @calls_bump()
  %a = load i32, ptr @count
  call void @may_call_back()
  %b = load i32, ptr @count
  call void @acquires()
  %c = load i32, ptr @count
  call void @replaceable()
  %d = load i32, ptr @count
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %all = add i32 %ab, %cd
  ret i32 %all
}

; The load goes, and the first store stays.
; CHECK: define i32 @past_a_reader() {
; CHECK:   store i32 1, ptr @count, align 4
; CHECK:   call void @may_read_back()
; CHECK:   store i32 2, ptr @count, align 4
; CHECK:   ret i32 1
; CHECK: }
define i32 @past_a_reader() {
  store i32 1, ptr @count
  call void @may_read_back()
  %value = load i32, ptr @count
  store i32 2, ptr @count
  ret i32 %value
}

; CHECK: define i32 @either(i1 %c, ptr %p) {
; CHECK:   %chosen = select i1 %c, ptr @count, ptr %p
; CHECK:   store i32 1, ptr @count, align 4
; CHECK:   store i32 2, ptr %chosen, align 4
; CHECK:   %value = load i32, ptr @count, align 4
; CHECK:   ret i32 %value
; CHECK: }
define i32 @either(i1 %c, ptr %p) {
  %chosen = select i1 %c, ptr @count, ptr %p
  store i32 1, ptr @count
  store i32 2, ptr %chosen
  %value = load i32, ptr @count
  ret i32 %value
}

; CHECK: @count = internal global i32 0
; CHECK: @other = internal global i32 0
; CHECK: @leaked = internal global i32 0
; CHECK: @flag = global i32 0
; CHECK: attributes #0 = { memory(read) }
