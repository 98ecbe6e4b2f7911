; RUN: -passes=ipsccp

@mode = internal global i32 3
@count = internal global i32 0
@cell = global i32 0
@hook = global ptr @exposed

; Every call passes 4, and the variable never changes.
; CHECK: define internal i32 @scaled(i32 %x) {
; CHECK:   ret i32 12
; CHECK: }
define internal i32 @scaled(i32 %x) {
  %mode = load i32, ptr @mode
  %product = mul i32 %x, %mode
  ret i32 %product
}

; The calls pass 1 or 2, which the attributes then state.
; CHECK: define internal range(i32 1, 3) i32 @small(i32 range(i32 1, 3) %x) {
; CHECK:   %result = select i1 false, i32 100, i32 %x
; CHECK:   ret i32 %result
; CHECK: }
define internal i32 @small(i32 %x) {
  %large = icmp ugt i32 %x, 9
  %result = select i1 %large, i32 100, i32 %x
  ret i32 %result
}

; Unchanged: anyone may call it through @hook.
; CHECK: define internal i32 @exposed(i32 %x) {
; CHECK:   ret i32 %x
; CHECK: }
define internal i32 @exposed(i32 %x) {
  ret i32 %x
}

; Its result is unknown, since the linker may choose another.
; CHECK: define weak i32 @replaceable() {
; CHECK:   ret i32 1
; CHECK: }
define weak i32 @replaceable() {
  ret i32 1
}

; It now writes a global by name, and must say so.
; CHECK: define internal void @clear(ptr %p) #0 {
; CHECK:   store i32 0, ptr @cell, align 4
; CHECK:   ret void
; CHECK: }
define internal void @clear(ptr %p) memory(argmem: write) {
  store i32 0, ptr %p
  ret void
}

; Unchanged: the parameter is a copy of the global.
; CHECK: define internal void @copied(ptr nonnull byval(i32) %p) {
; CHECK:   store i32 9, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define internal void @copied(ptr byval(i32) %p) {
  store i32 9, ptr %p
  ret void
}

; CHECK: define i32 @main() {
; CHECK:   %old = load i32, ptr @count, align 4
; CHECK:   %new = add i32 %old, 1
; CHECK:   store i32 %new, ptr @count, align 4
; CHECK:   call void @clear(ptr @cell)
; CHECK:   call void @copied(ptr byval(i32) @cell)
; CHECK:   %a = call i32 @scaled(i32 4)
; CHECK:   %b = call i32 @small(i32 1)
; CHECK:   %c = call i32 @small(i32 2)
; CHECK:   %d = call i32 @exposed(i32 5)
; CHECK:   %e = call i32 @replaceable()
; CHECK:   %ab = add nuw nsw i32 12, %b
; CHECK:   %cd = add i32 %c, %d
; CHECK:   %abcd = add i32 %ab, %cd
; CHECK:   %all = add i32 %abcd, %e
; CHECK:   %status = sub i32 %all, 21
; CHECK:   ret i32 %status
; CHECK: }
define i32 @main() {
  store i32 3, ptr @mode
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  call void @clear(ptr @cell)
  call void @copied(ptr byval(i32) @cell)
  %a = call i32 @scaled(i32 4)
  %b = call i32 @small(i32 1)
  %c = call i32 @small(i32 2)
  %d = call i32 @exposed(i32 5)
  %e = call i32 @replaceable()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %all = add i32 %abcd, %e
  %status = sub i32 %all, 21
  ret i32 %status
}

; CHECK: @mode = internal global i32 3
; CHECK: @count = internal global i32 0
; CHECK: @cell = global i32 0
; CHECK: @hook = global ptr @exposed
; CHECK: attributes #0 = { memory(write, inaccessiblemem: none, errnomem: none, target_mem0: none, target_mem1: none) }
