; RUN: -passes=inferattrs,function-attrs
@kept = global ptr null
declare i64 @strlen(ptr)

; CHECK: define i64 @reads(ptr readonly captures(none) %p) #1 {
; CHECK:   %n = call i64 @strlen(ptr %p)
; CHECK:   ret i64 %n
; CHECK: }
define i64 @reads(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  ret i64 %n
}

; The first parameter is only written, and the second escapes.
; CHECK: define void @writes(ptr writeonly captures(none) %p, ptr %q) #2 {
; CHECK:   %n = call i64 @reads(ptr %q)
; CHECK:   store i64 %n, ptr %p, align 4
; CHECK:   store ptr %q, ptr @kept, align 8
; CHECK:   ret void
; CHECK: }
define void @writes(ptr %p, ptr %q) {
  %n = call i64 @reads(ptr %q)
  store i64 %n, ptr %p
  store ptr %q, ptr @kept
  ret void
}

; It may never end.
; CHECK: define void @spins(ptr %p) #3 {
; CHECK: entry:
; CHECK:   br label %again
; CHECK: again:
; CHECK:   %v = load volatile i1, ptr %p, align 1
; CHECK:   br i1 %v, label %again, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @spins(ptr %p) {
entry:
  br label %again
again:
  %v = load volatile i1, ptr %p
  br i1 %v, label %again, label %done
done:
  ret void
}

; The linker may pick another definition.
; CHECK: define linkonce_odr void @replaceable(ptr %p) {
; CHECK:   ret void
; CHECK: }
define linkonce_odr void @replaceable(ptr %p) {
  ret void
}

; CHECK: @kept = global ptr null
; CHECK: attributes #0 = { nofree nounwind willreturn memory(argmem: read) }
; CHECK: attributes #1 = { nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #2 = { nofree nosync nounwind willreturn memory(write, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) }
; CHECK: attributes #3 = { nofree norecurse nounwind }
