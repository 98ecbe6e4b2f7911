; RUN: -passes=internalize<preserve-gv=api>,strip
@llvm.used = appending global [1 x ptr] [ptr @for_assembly]
@for_assembly = global i32 0
@state = global i32 0

define i32 @api() {
  %value = load i32, ptr @state
  ret i32 %value
}
