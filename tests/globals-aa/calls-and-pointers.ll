; RUN: -passes='require<globals-aa>,function(gvn,dse)'
@count = internal global i32 0
@other = internal global i32 0
@leaked = internal global i32 0
@flag = global i32 0
declare void @unknown()
declare void @reads_anything() memory(read)

define ptr @leak() {
  ret ptr @leaked
}

define void @bump() {
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  ret void
}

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

define void @calls_bump() {
  call void @bump()
  ret void
}

define void @may_call_back() {
  call void @unknown()
  ret void
}

define void @may_read_back() {
  call void @reads_anything()
  ret void
}

define void @acquires() {
  %seen = load atomic i32, ptr @flag acquire, align 4
  ret void
}

define weak void @replaceable() {
  ret void
}

define i32 @past_a_pointer_and_a_call(ptr %p, i1 %c) {
  store i32 5, ptr @count
  store i32 6, ptr %p
  call void @writes_others(ptr %p, i1 %c)
  %value = load i32, ptr @count
  ret i32 %value
}

define i32 @not_if_leaked(ptr %p) {
  store i32 5, ptr @leaked
  store i32 6, ptr %p
  %value = load i32, ptr @leaked
  ret i32 %value
}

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
define i32 @past_a_reader() {
  store i32 1, ptr @count
  call void @may_read_back()
  %value = load i32, ptr @count
  store i32 2, ptr @count
  ret i32 %value
}

define i32 @either(i1 %c, ptr %p) {
  %chosen = select i1 %c, ptr @count, ptr %p
  store i32 1, ptr @count
  store i32 2, ptr %chosen
  %value = load i32, ptr @count
  ret i32 %value
}
