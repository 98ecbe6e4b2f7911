; RUN: -passes=internalize<preserve-gv=api>,strip
@llvm.used = appending global [1 x ptr] [ptr @for_assembly]
@for_assembly = global i32 0
@state = global i32 0

; CHECK: define i32 @api() {
; CHECK:   %1 = load i32, ptr @0, align 4
; CHECK:   ret i32 %1
; CHECK: }
define i32 @api() {
  %value = load i32, ptr @state
  ret i32 %value
}

; CHECK: @llvm.used = appending global [1 x ptr] [ptr @for_assembly]
; CHECK: @for_assembly = global i32 0
; CHECK: @0 = internal global i32 0
