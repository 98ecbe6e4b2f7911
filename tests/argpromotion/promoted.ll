; RUN: -passes=argpromotion
target datalayout = "e-i64:64"

define internal i32 @adds(ptr %pair, i32 %k) {
  %first = load i32, ptr %pair, !range !0, !noundef !1
  %address = getelementptr inbounds i8, ptr %pair, i64 4
  %second = load i32, ptr %address
  %sum = add i32 %first, %second
  %result = mul i32 %sum, %k
  ret i32 %result
}

define internal i32 @hands_on(ptr %pair) {
  %result = call i32 @adds(ptr %pair, i32 3)
  ret i32 %result
}

define i32 @through_a_caller(i32 %x) {
  %pair = alloca [2 x i32]
  store i32 1, ptr %pair
  %address = getelementptr i8, ptr %pair, i64 4
  store i32 %x, ptr %address
  %result = call i32 @hands_on(ptr %pair)
  ret i32 %result
}

; What it writes through the loaded pointer is now memory of an argument.
define internal void @writes_behind(ptr %cell) memory(readwrite, argmem: read) {
  %target = load ptr, ptr %cell, !nonnull !1
  store i8 7, ptr %target
  ret void
}

define void @loaded_pointer(ptr %target) {
  %cell = alloca ptr
  store ptr %target, ptr %cell
  call void @writes_behind(ptr %cell)
  ret void
}

define internal i8 @perhaps_loads(ptr %p, i1 %c) {
entry:
  br i1 %c, label %load, label %skip
load:
  %value = load i8, ptr %p, !noundef !1
  ret i8 %value
skip:
  ret i8 0
}

define i8 @readable_in_caller(i1 %c) {
  %slot = alloca i8
  %unset = alloca i8
  store i8 5, ptr %slot
  %a = call i8 @perhaps_loads(ptr %slot, i1 %c)
  %b = call i8 @perhaps_loads(ptr %unset, i1 false)
  %sum = add i8 %a, %b
  ret i8 %sum
}

define internal i8 @writes_elsewhere(ptr noalias %p, ptr %q) {
  store i8 1, ptr %q
  %value = load i8, ptr %p
  ret i8 %value
}

define i8 @apart(ptr %q) {
  %slot = alloca i8
  store i8 5, ptr %slot
  %value = call i8 @writes_elsewhere(ptr %slot, ptr %q)
  ret i8 %value
}

define internal i8 @recurses(ptr %p, i1 %again) memory(argmem: read) {
entry:
  %value = load i8, ptr %p
  br i1 %again, label %more, label %stop
more:
  %rest = call i8 @recurses(ptr %p, i1 false)
  %sum = add i8 %rest, %value
  ret i8 %sum
stop:
  ret i8 %value
}

define i8 @recursion(ptr %p, i1 %again) {
  %result = call i8 @recurses(ptr %p, i1 %again)
  ret i8 %result
}

define internal i32 @changes_copy(ptr byval([2 x i32]) align 4 %copy) {
  %address = getelementptr i8, ptr %copy, i64 4
  %second = load i32, ptr %address
  store i32 %second, ptr %copy
  %first = load i32, ptr %copy
  ret i32 %first
}

define i32 @by_value(ptr align 4 %p) {
  %result = call i32 @changes_copy(ptr byval([2 x i32]) align 4 %p)
  ret i32 %result
}

!0 = !{i32 0, i32 10}
!1 = !{}
