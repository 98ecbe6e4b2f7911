; RUN: -passes=globalopt,constmerge,elim-avail-extern,globaldce
@never_written = internal global i32 5
@twin = internal global i32 5
@never_read = internal global i32 0
@counter = internal global i32 0
@lent = internal global i32 0
@elsewhere = available_externally global i32 1
declare void @observe(ptr)

define internal i32 @count() {
  %old = load i32, ptr @counter
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  ret i32 %new
}

define i32 @uses() {
  %a = load i32, ptr @never_written
  %b = load i32, ptr @twin
  store i32 %a, ptr @never_read
  store i32 %b, ptr @elsewhere
  call void @observe(ptr @lent)
  %r = call i32 @count()
  ret i32 %r
}
