; RUN: -passes=codegenprepare
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128-ni:1"
target triple = "x86_64-unknown-linux-gnu"

declare void @keep(ptr)

; Base, index and offset move to the accesses, which share one copy.
; CHECK: define i32 @sunk(ptr %p, i64 %i, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %row.sunk = getelementptr inbounds i32, ptr %p, i64 %i
; CHECK:   %field.sunk = getelementptr inbounds i8, ptr %row.sunk, i64 12
; CHECK:   %old = load i32, ptr %field.sunk, align 4
; CHECK:   store i32 0, ptr %field.sunk, align 4
; CHECK:   ret i32 %old
; CHECK: else:
; CHECK:   ret i32 0
; CHECK: }
define i32 @sunk(ptr %p, i64 %i, i1 %c) {
entry:
  %row = getelementptr inbounds i32, ptr %p, i64 %i
  %field = getelementptr inbounds i8, ptr %row, i64 12
  br i1 %c, label %then, label %else
then:
  %old = load i32, ptr %field
  store i32 0, ptr %field
  ret i32 %old
else:
  ret i32 0
}

; Unchanged: no mode scales by 12.
; CHECK: define i32 @odd_scale(ptr %p, i64 %i, i1 %c) {
; CHECK: entry:
; CHECK:   %row = getelementptr [3 x i32], ptr %p, i64 %i
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %v = load i32, ptr %row, align 4
; CHECK:   ret i32 %v
; CHECK: else:
; CHECK:   ret i32 0
; CHECK: }
define i32 @odd_scale(ptr %p, i64 %i, i1 %c) {
entry:
  %row = getelementptr [3 x i32], ptr %p, i64 %i
  br i1 %c, label %then, label %else
then:
  %v = load i32, ptr %row
  ret i32 %v
else:
  ret i32 0
}

; Unchanged: the address lives on anyway, and its parts need not.
; CHECK: define i32 @alive(ptr %p, i64 %i, i1 %c) {
; CHECK: entry:
; CHECK:   %row = getelementptr i32, ptr %p, i64 %i
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %v = load i32, ptr %row, align 4
; CHECK:   call void @keep(ptr %row)
; CHECK:   ret i32 %v
; CHECK: else:
; CHECK:   ret i32 0
; CHECK: }
define i32 @alive(ptr %p, i64 %i, i1 %c) {
entry:
  %row = getelementptr i32, ptr %p, i64 %i
  br i1 %c, label %then, label %else
then:
  %v = load i32, ptr %row
  call void @keep(ptr %row)
  ret i32 %v
else:
  ret i32 0
}

; The offset leaves the select, and the flag of one arm with it.
; CHECK: define i32 @chosen(ptr %p, ptr %q, i1 %c) {
; CHECK:   %1 = select i1 %c, ptr %p, ptr %q
; CHECK:   %2 = getelementptr i8, ptr %1, i64 8
; CHECK:   %v = load i32, ptr %2, align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @chosen(ptr %p, ptr %q, i1 %c) {
  %a = getelementptr inbounds i8, ptr %p, i64 8
  %b = getelementptr i8, ptr %q, i64 8
  %address = select i1 %c, ptr %a, ptr %b
  %v = load i32, ptr %address
  ret i32 %v
}

; A memory operand of assembly counts as an access; a non-integral pointer stays a pointer.
; CHECK: define void @assembly(ptr addrspace(1) %p, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %field.sunk = getelementptr i8, ptr addrspace(1) %p, i64 4
; CHECK:   call void asm "incl $0", "=*m"(ptr addrspace(1) elementtype(i32) %field.sunk)
; CHECK:   ret void
; CHECK: else:
; CHECK:   ret void
; CHECK: }
define void @assembly(ptr addrspace(1) %p, i1 %c) {
entry:
  %field = getelementptr i8, ptr addrspace(1) %p, i64 4
  br i1 %c, label %then, label %else
then:
  call void asm "incl $0", "=*m"(ptr addrspace(1) elementtype(i32) %field)
  ret void
else:
  ret void
}

; The 1 becomes an offset only where the sum cannot wrap.
; CHECK: define i32 @next(ptr %p, i32 %i, i32 %j) {
; CHECK:   %1 = sext i32 %i to i64
; CHECK:   %x = add nsw i64 %1, 1
; CHECK:   %wrapping = add i32 %j, 1
; CHECK:   %y = sext i32 %wrapping to i64
; CHECK:   %a = getelementptr i32, ptr %p, i64 %x
; CHECK:   %b = getelementptr i32, ptr %p, i64 %y
; CHECK:   %v = load i32, ptr %a, align 4
; CHECK:   store i32 %v, ptr %b, align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @next(ptr %p, i32 %i, i32 %j) {
  %exact = add nsw i32 %i, 1
  %wrapping = add i32 %j, 1
  %x = sext i32 %exact to i64
  %y = sext i32 %wrapping to i64
  %a = getelementptr i32, ptr %p, i64 %x
  %b = getelementptr i32, ptr %p, i64 %y
  %v = load i32, ptr %a
  store i32 %v, ptr %b
  ret i32 %v
}
