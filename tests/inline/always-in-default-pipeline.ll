; RUN: -O2
; UNJUDGED @reads_address_zero: the interpreter has no memory at address zero

declare void @effect(i32)

define internal void @forced() alwaysinline {
  call void @effect(i32 1)
  ret void
}

; CHECK: define void @small() {
; CHECK:   tail call void @effect(i32 2)
; CHECK:   ret void
; CHECK: }
define void @small() {
  call void @effect(i32 2)
  ret void
}

; CHECK: define void @frozen() #0 {
; CHECK:   call void @effect(i32 1)
; CHECK:   call void @small()
; CHECK:   ret void
; CHECK: }
define void @frozen() noinline optnone {
  call void @forced()
  call void @small()
  ret void
}

define internal i32 @reads(ptr %p) alwaysinline null_pointer_is_valid {
  %v = load i32, ptr %p
  ret i32 %v
}

; The passes after the inliner must know that the caller has taken over `null_pointer_is_valid`.
; CHECK: define i32 @reads_address_zero() #1 {
; CHECK:   %v = load i32, ptr null, align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @reads_address_zero() {
  %v = call i32 @reads(ptr null)
  ret i32 %v
}

; CHECK: attributes #0 = { noinline optnone }
; CHECK: attributes #1 = { nofree norecurse nosync nounwind null_pointer_is_valid willreturn memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) }
