; RUN: -passes=strip-dead-prototypes
@unused_variable = external global i32
@used_variable = external global i32
@table = internal global ptr @in_table
@unused_definition = internal global i32 0

declare void @unused()
declare void @in_table()
declare void @called(ptr)

; CHECK: define internal void @unused_function() {
; CHECK:   call void @called(ptr @used_variable)
; CHECK:   ret void
; CHECK: }
define internal void @unused_function() {
  call void @called(ptr @used_variable)
  ret void
}

; CHECK: @used_variable = external global i32
; CHECK: @table = internal global ptr @in_table
; CHECK: @unused_definition = internal global i32 0
