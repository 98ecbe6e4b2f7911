; RUN: -passes=inline

; A step without `inbounds` may wrap around to null, so only the other test is decided.
; CHECK: define i1 @step_from_a_slot() {
; CHECK:   %slot = alloca [8 x i8], align 1
; CHECK:   %far = getelementptr i8, ptr %slot, i64 -4096
; CHECK:   %near = getelementptr inbounds i8, ptr %slot, i64 4
; CHECK:   %open = icmp eq ptr %far, null
; CHECK:   %r = or i1 %open, false
; CHECK:   ret i1 %r
; CHECK: }
define i1 @step_from_a_slot() {
  %slot = alloca [8 x i8]
  %r = call i1 @is_either_null(ptr %slot)
  ret i1 %r
}

; CHECK: define internal i1 @is_either_null(ptr %p) {
; CHECK:   %far = getelementptr i8, ptr %p, i64 -4096
; CHECK:   %near = getelementptr inbounds i8, ptr %p, i64 4
; CHECK:   %open = icmp eq ptr %far, null
; CHECK:   %no = icmp eq ptr %near, null
; CHECK:   %r = or i1 %open, %no
; CHECK:   ret i1 %r
; CHECK: }
define internal i1 @is_either_null(ptr %p) {
  %far = getelementptr i8, ptr %p, i64 -4096
  %near = getelementptr inbounds i8, ptr %p, i64 4
  %open = icmp eq ptr %far, null
  %no = icmp eq ptr %near, null
  %r = or i1 %open, %no
  ret i1 %r
}

; A value that is passed as metadata need not be defined first.
; UNJUDGED @names_a_later_value: neither judge knows what an unknown intrinsic does with metadata
; CHECK: define i32 @names_a_later_value(i32 %x) {
; CHECK:   call void @llvm.note(metadata !0)
; CHECK:   %sum = add i32 %x, 1
; CHECK:   ret i32 %sum
; CHECK: }
define i32 @names_a_later_value(i32 %x) {
  %r = call i32 @note_then_add(i32 %x)
  ret i32 %r
}

; CHECK: define internal i32 @note_then_add(i32 %x) {
; CHECK:   call void @llvm.note(metadata i32 %sum)
; CHECK:   %sum = add i32 %x, 1
; CHECK:   ret i32 %sum
; CHECK: }
define internal i32 @note_then_add(i32 %x) {
  call void @llvm.note(metadata i32 %sum)
  %sum = add i32 %x, 1
  ret i32 %sum
}

declare void @llvm.note(metadata)

; CHECK: !0 = !{}
