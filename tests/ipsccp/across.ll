; RUN: -passes=ipsccp

@mode = internal global i32 3
@count = internal global i32 0
@cell = global i32 0
@hook = global ptr @exposed

; Every call passes 4, and the variable never changes.
define internal i32 @scaled(i32 %x) {
  %mode = load i32, ptr @mode
  %product = mul i32 %x, %mode
  ret i32 %product
}

; The calls pass 1 or 2, which the attributes then state.
define internal i32 @small(i32 %x) {
  %large = icmp ugt i32 %x, 9
  %result = select i1 %large, i32 100, i32 %x
  ret i32 %result
}

; Unchanged: anyone may call it through @hook.
define internal i32 @exposed(i32 %x) {
  ret i32 %x
}

; Its result is unknown, since the linker may choose another.
define weak i32 @replaceable() {
  ret i32 1
}

; It now writes a global by name, and must say so.
define internal void @clear(ptr %p) memory(argmem: write) {
  store i32 0, ptr %p
  ret void
}

; Unchanged: the parameter is a copy of the global.
define internal void @copied(ptr byval(i32) %p) {
  store i32 9, ptr %p
  ret void
}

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
