; RUN: -passes=instcombine

declare void @use(i32)

; The products stay beside their loads.
; CHECK: define void @only_successor(ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   %a = load i32, ptr %p, align 4
; CHECK:   %square = mul i32 %a, %a
; CHECK:   store i32 0, ptr %q, align 4
; CHECK:   br label %next
; CHECK: next:
; CHECK:   call void @use(i32 %square)
; CHECK:   ret void
; CHECK: }
define void @only_successor(ptr %p, ptr %q) {
entry:
  %a = load i32, ptr %p
  %square = mul i32 %a, %a
  store i32 0, ptr %q
  br label %next
next:
  call void @use(i32 %square)
  ret void
}
