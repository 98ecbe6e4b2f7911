; RUN: -passes=instsimplify
; Each function is named after the fold in code that it needs. It must leave those that end in `_missed` alone.

; CHECK: define i64 @fixed_object_size() {
; CHECK:   ret i64 8
; CHECK: }
define i64 @fixed_object_size() {
  %slot = alloca [12 x i8]
  %p = getelementptr i8, ptr %slot, i64 4
  %r = call i64 @llvm.objectsize(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r
}

; CHECK: define i8 @fixed_point_identity(i8 %x) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @fixed_point_identity(i8 %x) {
  %r = call i8 @llvm.smul.fix(i8 %x, i8 4, i32 2)
  ret i8 %r
}

; CHECK: define i8 @fixed_point_identity_missed(i8 %x) {
; CHECK:   %r = call i8 @llvm.smul.fix.i8(i8 %x, i8 1, i32 2)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @fixed_point_identity_missed(i8 %x) {
  %r = call i8 @llvm.smul.fix(i8 %x, i8 1, i32 2)
  ret i8 %r
}

; CHECK: define ptr @pointer_intrinsic_result(ptr align 8 %p) {
; CHECK:   ret ptr %p
; CHECK: }
define ptr @pointer_intrinsic_result(ptr align 8 %p) {
  %r = call ptr @llvm.ptrmask(ptr %p, i64 -8)
  ret ptr %r
}

; CHECK: define ptr @pointer_intrinsic_result_missed(ptr align 4 %p) {
; CHECK:   %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)
; CHECK:   ret ptr %r
; CHECK: }
define ptr @pointer_intrinsic_result_missed(ptr align 4 %p) {
  %r = call ptr @llvm.ptrmask(ptr %p, i64 -8)
  ret ptr %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
