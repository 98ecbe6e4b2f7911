; RUN: -passes=instcombine
; Each function is named after the fold in code that it needs. It must leave those that end in `_missed` alone.

; CHECK: define i64 @dynamic_object_size(i8 %x) {
; CHECK:   %n = zext i8 %x to i64
; CHECK:   %r = call i64 @llvm.usub.sat.i64(i64 12, i64 %n)
; CHECK:   ret i64 %r
; CHECK: }
define i64 @dynamic_object_size(i8 %x) {
  %n = zext i8 %x to i64
  %slot = alloca [12 x i8]
  %p = getelementptr i8, ptr %slot, i64 %n
  %r = call i64 @llvm.objectsize(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %r
}

; CHECK: define ptr @pointer_intrinsic(ptr %p, i64 %m, i64 %n) {
; CHECK:   %1 = and i64 %n, %m
; CHECK:   %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 %1)
; CHECK:   ret ptr %r
; CHECK: }
define ptr @pointer_intrinsic(ptr %p, i64 %m, i64 %n) {
  %q = call ptr @llvm.ptrmask(ptr %p, i64 %m)
  %r = call ptr @llvm.ptrmask(ptr %q, i64 %n)
  ret ptr %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
