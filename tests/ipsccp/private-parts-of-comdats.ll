; RUN: -passes=ipsccp,instcombine

$owner = comdat any
$table = comdat any

; Only their comdats may name these, since the linker may discard those for another object file's.
@part = internal global i32 5, comdat($owner)
@entry = internal global i32 7, comdat($table)
@table = linkonce_odr constant ptr @entry, comdat

declare void @take(ptr)

; CHECK: define internal void @helper(ptr %p) {
; CHECK:   call void @take(ptr %p)
; CHECK:   ret void
; CHECK: }
define internal void @helper(ptr %p) {
  call void @take(ptr %p)
  ret void
}

; CHECK: define weak_odr void @owner() comdat {
; CHECK:   call void @helper(ptr @part)
; CHECK:   ret void
; CHECK: }
define weak_odr void @owner() comdat {
  call void @helper(ptr @part)
  ret void
}

; CHECK: define void @reads_the_table() {
; CHECK:   %p = load ptr, ptr @table, align 8
; CHECK:   call void @take(ptr %p)
; CHECK:   ret void
; CHECK: }
define void @reads_the_table() {
  %p = load ptr, ptr @table
  call void @take(ptr %p)
  ret void
}

; CHECK: $owner = comdat any
; CHECK: $table = comdat any
; CHECK: @part = internal global i32 5, comdat($owner)
; CHECK: @entry = internal global i32 7, comdat($table)
; CHECK: @table = linkonce_odr constant ptr @entry, comdat
