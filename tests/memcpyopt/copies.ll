; RUN: -passes='memcpyopt'
target datalayout = "e-i64:64-n8:16:32:64"

declare void @make(ptr captures(none)) memory(argmem: write)
declare void @change(ptr captures(none))
declare void @look(ptr captures(none) readonly)

; The second copy reads the original.
; CHECK: define void @copy_of_copy(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 1 %c, ptr align 1 %a, i64 8, i1 false)
; CHECK:   ret void
; CHECK: }
define void @copy_of_copy(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 8, i1 false)
  ret void
}

; It becomes a move if the ends may overlap.
; CHECK: define void @may_overlap(ptr %a, ptr noalias %b, ptr %c) {
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
; CHECK:   call void @llvm.memmove.p0.p0.i64(ptr align 1 %c, ptr align 1 %a, i64 16, i1 false)
; CHECK:   ret void
; CHECK: }
define void @may_overlap(ptr %a, ptr noalias %b, ptr %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 16, i1 false)
  ret void
}

; The original has changed: no change.
; CHECK: define void @changed(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
; CHECK:   store i8 1, ptr %a, align 1
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 16, i1 false)
; CHECK:   ret void
; CHECK: }
define void @changed(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  store i8 1, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 16, i1 false)
  ret void
}

; A copy of a fill is a fill, and a copy of a fresh slot is nothing.
; CHECK: define void @fills(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
; CHECK:   call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 16, i1 false)
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %b, i8 7, i64 16, i1 false)
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %c, i8 undef, i64 16, i1 false)
; CHECK:   ret void
; CHECK: }
define void @fills(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
  %s = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %s, i64 16, i1 false)
  ret void
}

; The call writes straight to the result.
; CHECK: define void @call_slot(ptr dead_on_unwind noalias writable dereferenceable(16) %out) {
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %out, i8 undef, i64 16, i1 false)
; CHECK:   call void @make(ptr %out)
; CHECK:   ret void
; CHECK: }
define void @call_slot(ptr noalias writable dead_on_unwind dereferenceable(16) %out) {
  %s = alloca [16 x i8]
  call void @make(ptr %s)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %s, i64 16, i1 false)
  ret void
}

; A caller that catches would see half a result: no change.
; CHECK: define void @call_slot_unwinds(ptr noalias writable dereferenceable(16) %out) {
; CHECK:   %s = alloca [16 x i8], align 1
; CHECK:   call void @make(ptr %s)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %s, i64 16, i1 false)
; CHECK:   ret void
; CHECK: }
define void @call_slot_unwinds(ptr noalias writable dereferenceable(16) %out) {
  %s = alloca [16 x i8]
  call void @make(ptr %s)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %s, i64 16, i1 false)
  ret void
}

; The new slot takes over from the old.
; CHECK: define i64 @merged_slots(i64 %v) {
; CHECK:   %old = alloca [2 x i64], align 8
; CHECK:   store i64 %v, ptr %old, align 8
; CHECK:   %high = getelementptr i8, ptr %old, i64 8
; CHECK:   store i64 1, ptr %high, align 8
; CHECK:   store i8 2, ptr %old, align 1
; CHECK:   %r = load i64, ptr %old, align 8
; CHECK:   ret i64 %r
; CHECK: }
define i64 @merged_slots(i64 %v) {
  %old = alloca [2 x i64]
  %new = alloca [2 x i64]
  store i64 %v, ptr %old
  %high = getelementptr i8, ptr %old, i64 8
  store i64 1, ptr %high
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 16, i1 false)
  store i8 2, ptr %new
  %r = load i64, ptr %new
  ret i64 %r
}

; The old slot is read after the new one has changed: no change.
; CHECK: define i64 @both_live(i64 %v) {
; CHECK:   %old = alloca i64, align 8
; CHECK:   %new = alloca i64, align 8
; CHECK:   store i64 %v, ptr %old, align 8
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 8, i1 false)
; CHECK:   store i8 2, ptr %new, align 1
; CHECK:   %r = load i64, ptr %old, align 8
; CHECK:   ret i64 %r
; CHECK: }
define i64 @both_live(i64 %v) {
  %old = alloca i64
  %new = alloca i64
  store i64 %v, ptr %old
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 8, i1 false)
  store i8 2, ptr %new
  %r = load i64, ptr %old
  ret i64 %r
}

; Neighbouring stores of one byte, in any order.
; CHECK: define void @stores(ptr %p) {
; CHECK:   call void @llvm.memset.p0.i64(ptr align 8 %p, i8 -1, i64 16, i1 false)
; CHECK:   ret void
; CHECK: }
define void @stores(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  store i64 -1, ptr %q
  store i64 -1, ptr %p
  ret void
}

; A volatile copy stays as it is.
; CHECK: define void @volatile(ptr noalias %a, ptr noalias %b) {
; CHECK:   call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 16, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 true)
; CHECK:   ret void
; CHECK: }
define void @volatile(ptr noalias %a, ptr noalias %b) {
  call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 true)
  ret void
}

; CHECK: attributes #0 = { memory(argmem: write) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: write) }
