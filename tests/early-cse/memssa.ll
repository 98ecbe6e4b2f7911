; RUN: -passes='early-cse<memssa>'
declare void @use(i32, i32)

; Selects with opposite conditions and swapped arms are one.
; CHECK: define void @selects(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK:   %lt = icmp slt i32 %a, %b
; CHECK:   %s = select i1 %lt, i32 %x, i32 %y
; CHECK:   call void @use(i32 %s, i32 %s)
; CHECK:   ret void
; CHECK: }
define void @selects(i32 %a, i32 %b, i32 %x, i32 %y) {
  %lt = icmp slt i32 %a, %b
  %ge = icmp sge i32 %a, %b
  %s = select i1 %lt, i32 %x, i32 %y
  %t = select i1 %ge, i32 %y, i32 %x
  call void @use(i32 %s, i32 %t)
  ret void
}

; Only `memssa` looks past a store to other memory.
; CHECK: define i32 @past_a_store(ptr noalias %p, ptr %q) {
; CHECK:   %a = load i32, ptr %p, align 4
; CHECK:   store i32 0, ptr %q, align 4
; CHECK:   %r = add i32 %a, %a
; CHECK:   ret i32 %r
; CHECK: }
define i32 @past_a_store(ptr noalias %p, ptr %q) {
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %b = load i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}

; A store of what was just loaded goes, and so does one that is at once overwritten.
; CHECK: define void @stores(ptr %p) {
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @stores(ptr %p) {
  %a = load i32, ptr %p
  store i32 %a, ptr %p
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; A condition is known in its successor, but the CFG stays.
; CHECK: define i32 @condition(i1 %c) {
; CHECK:   br i1 %c, label %yes, label %no
; CHECK: yes:
; CHECK:   br i1 true, label %end, label %no
; CHECK: no:
; CHECK:   ret i32 0
; CHECK: end:
; CHECK:   ret i32 1
; CHECK: }
define i32 @condition(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  br i1 %c, label %end, label %no
no:
  ret i32 0
end:
  ret i32 1
}
