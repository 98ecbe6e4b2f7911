; RUN: -passes=globalopt,constmerge,elim-avail-extern,globaldce
@never_written = internal global i32 5
@twin = internal global i32 5
@never_read = internal global i32 0
@counter = internal global i32 0
@lent = internal global i32 0
@elsewhere = available_externally global i32 1
declare void @observe(ptr)

; CHECK: define internal fastcc i32 @count() unnamed_addr {
; CHECK:   %old = load i32, ptr @counter, align 4
; CHECK:   %new = add i32 %old, 1
; CHECK:   store i32 %new, ptr @counter, align 4
; CHECK:   ret i32 %new
; CHECK: }
define internal i32 @count() {
  %old = load i32, ptr @counter
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  ret i32 %new
}

; CHECK: define i32 @uses() {
; CHECK:   %a = load i32, ptr @never_written, align 4
; CHECK:   %b = load i32, ptr @never_written, align 4
; CHECK:   store i32 %b, ptr @elsewhere, align 4
; CHECK:   call void @observe(ptr @lent)
; CHECK:   %r = call fastcc i32 @count()
; CHECK:   ret i32 %r
; CHECK: }
define i32 @uses() {
  %a = load i32, ptr @never_written
  %b = load i32, ptr @twin
  store i32 %a, ptr @never_read
  store i32 %b, ptr @elsewhere
  call void @observe(ptr @lent)
  %r = call i32 @count()
  ret i32 %r
}

; CHECK: @never_written = internal unnamed_addr constant i32 5
; CHECK: @counter = internal unnamed_addr global i32 0
; CHECK: @lent = internal global i32 0
; CHECK: @elsewhere = external global i32
