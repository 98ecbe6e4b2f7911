; RUN: -passes=argpromotion
target datalayout = "e-i64:64"

; CHECK: define internal i32 @adds(i32 %k, i32 noundef range(i32 0, 10) %pair.0, i32 %pair.4) {
; CHECK:   %sum = add i32 %pair.0, %pair.4
; CHECK:   %result = mul i32 %sum, %k
; CHECK:   ret i32 %result
; CHECK: }
define internal i32 @adds(ptr %pair, i32 %k) {
  %first = load i32, ptr %pair, !range !0, !noundef !1
  %address = getelementptr inbounds i8, ptr %pair, i64 4
  %second = load i32, ptr %address
  %sum = add i32 %first, %second
  %result = mul i32 %sum, %k
  ret i32 %result
}

; CHECK: define internal i32 @hands_on(i32 noundef range(i32 0, 10) %pair.0, i32 %pair.4) {
; CHECK:   %result = call i32 @adds(i32 3, i32 noundef range(i32 0, 10) %pair.0, i32 %pair.4)
; CHECK:   ret i32 %result
; CHECK: }
define internal i32 @hands_on(ptr %pair) {
  %result = call i32 @adds(ptr %pair, i32 3)
  ret i32 %result
}

; CHECK: define i32 @through_a_caller(i32 %x) {
; CHECK:   %pair = alloca [2 x i32], align 4
; CHECK:   store i32 1, ptr %pair, align 4
; CHECK:   %address = getelementptr i8, ptr %pair, i64 4
; CHECK:   store i32 %x, ptr %address, align 4
; CHECK:   %1 = load i32, ptr %pair, align 4, !range !0, !noundef !1
; CHECK:   %2 = getelementptr i8, ptr %pair, i64 4
; CHECK:   %3 = load i32, ptr %2, align 4
; CHECK:   %result = call i32 @hands_on(i32 noundef range(i32 0, 10) %1, i32 %3)
; CHECK:   ret i32 %result
; CHECK: }
define i32 @through_a_caller(i32 %x) {
  %pair = alloca [2 x i32]
  store i32 1, ptr %pair
  %address = getelementptr i8, ptr %pair, i64 4
  store i32 %x, ptr %address
  %result = call i32 @hands_on(ptr %pair)
  ret i32 %result
}

; What it writes through the loaded pointer is now memory of an argument.
; CHECK: define internal void @writes_behind(ptr nonnull %cell.0) {
; CHECK:   store i8 7, ptr %cell.0, align 1
; CHECK:   ret void
; CHECK: }
define internal void @writes_behind(ptr %cell) memory(readwrite, argmem: read) {
  %target = load ptr, ptr %cell, !nonnull !1
  store i8 7, ptr %target
  ret void
}

; CHECK: define void @loaded_pointer(ptr %target) {
; CHECK:   %cell = alloca ptr, align 8
; CHECK:   store ptr %target, ptr %cell, align 8
; CHECK:   %1 = load ptr, ptr %cell, align 8, !nonnull !1
; CHECK:   call void @writes_behind(ptr nonnull %1)
; CHECK:   ret void
; CHECK: }
define void @loaded_pointer(ptr %target) {
  %cell = alloca ptr
  store ptr %target, ptr %cell
  call void @writes_behind(ptr %cell)
  ret void
}

; CHECK: define internal i8 @perhaps_loads(i1 %c, i8 %p.0) {
; CHECK: entry:
; CHECK:   br i1 %c, label %load, label %skip
; CHECK: load:
; CHECK:   ret i8 %p.0
; CHECK: skip:
; CHECK:   ret i8 0
; CHECK: }
define internal i8 @perhaps_loads(ptr %p, i1 %c) {
entry:
  br i1 %c, label %load, label %skip
load:
  %value = load i8, ptr %p, !noundef !1
  ret i8 %value
skip:
  ret i8 0
}

; CHECK: define i8 @readable_in_caller(i1 %c) {
; CHECK:   %slot = alloca i8, align 1
; CHECK:   %unset = alloca i8, align 1
; CHECK:   store i8 5, ptr %slot, align 1
; CHECK:   %1 = load i8, ptr %slot, align 1
; CHECK:   %a = call i8 @perhaps_loads(i1 %c, i8 %1)
; CHECK:   %2 = load i8, ptr %unset, align 1
; CHECK:   %b = call i8 @perhaps_loads(i1 false, i8 %2)
; CHECK:   %sum = add i8 %a, %b
; CHECK:   ret i8 %sum
; CHECK: }
define i8 @readable_in_caller(i1 %c) {
  %slot = alloca i8
  %unset = alloca i8
  store i8 5, ptr %slot
  %a = call i8 @perhaps_loads(ptr %slot, i1 %c)
  %b = call i8 @perhaps_loads(ptr %unset, i1 false)
  %sum = add i8 %a, %b
  ret i8 %sum
}

; CHECK: define internal i8 @writes_elsewhere(ptr %q, i8 %p.0) {
; CHECK:   store i8 1, ptr %q, align 1
; CHECK:   ret i8 %p.0
; CHECK: }
define internal i8 @writes_elsewhere(ptr noalias %p, ptr %q) {
  store i8 1, ptr %q
  %value = load i8, ptr %p
  ret i8 %value
}

; CHECK: define i8 @apart(ptr %q) {
; CHECK:   %slot = alloca i8, align 1
; CHECK:   store i8 5, ptr %slot, align 1
; CHECK:   %1 = load i8, ptr %slot, align 1
; CHECK:   %value = call i8 @writes_elsewhere(ptr %q, i8 %1)
; CHECK:   ret i8 %value
; CHECK: }
define i8 @apart(ptr %q) {
  %slot = alloca i8
  store i8 5, ptr %slot
  %value = call i8 @writes_elsewhere(ptr %slot, ptr %q)
  ret i8 %value
}

; CHECK: define internal i8 @recurses(i1 %again, i8 %p.0) #0 {
; CHECK: entry:
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   %rest = call i8 @recurses(i1 false, i8 %p.0)
; CHECK:   %sum = add i8 %rest, %p.0
; CHECK:   ret i8 %sum
; CHECK: stop:
; CHECK:   ret i8 %p.0
; CHECK: }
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

; CHECK: define i8 @recursion(ptr %p, i1 %again) {
; CHECK:   %1 = load i8, ptr %p, align 1
; CHECK:   %result = call i8 @recurses(i1 %again, i8 %1)
; CHECK:   ret i8 %result
; CHECK: }
define i8 @recursion(ptr %p, i1 %again) {
  %result = call i8 @recurses(ptr %p, i1 %again)
  ret i8 %result
}

; CHECK: define internal i32 @changes_copy(i32 %copy.0, i32 %copy.4) {
; CHECK:   %copy = alloca [2 x i32], align 4
; CHECK:   store i32 %copy.0, ptr %copy, align 4
; CHECK:   %1 = getelementptr i8, ptr %copy, i64 4
; CHECK:   store i32 %copy.4, ptr %1, align 4
; CHECK:   %address = getelementptr i8, ptr %copy, i64 4
; CHECK:   %second = load i32, ptr %address, align 4
; CHECK:   store i32 %second, ptr %copy, align 4
; CHECK:   %first = load i32, ptr %copy, align 4
; CHECK:   ret i32 %first
; CHECK: }
define internal i32 @changes_copy(ptr byval([2 x i32]) align 4 %copy) {
  %address = getelementptr i8, ptr %copy, i64 4
  %second = load i32, ptr %address
  store i32 %second, ptr %copy
  %first = load i32, ptr %copy
  ret i32 %first
}

; CHECK: define i32 @by_value(ptr align 4 %p) {
; CHECK:   %1 = load i32, ptr %p, align 4
; CHECK:   %2 = getelementptr i8, ptr %p, i64 4
; CHECK:   %3 = load i32, ptr %2, align 4
; CHECK:   %result = call i32 @changes_copy(i32 %1, i32 %3)
; CHECK:   ret i32 %result
; CHECK: }
define i32 @by_value(ptr align 4 %p) {
  %result = call i32 @changes_copy(ptr byval([2 x i32]) align 4 %p)
  ret i32 %result
}

!0 = !{i32 0, i32 10}
!1 = !{}

; CHECK: attributes #0 = { memory(argmem: read) }
; CHECK: !0 = !{i32 0, i32 10}
; CHECK: !1 = !{}
