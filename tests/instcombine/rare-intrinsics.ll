; RUN: -passes=instcombine
; Each function is named after the fold in code that it needs. It must leave those that end in `_missed` alone.

define i64 @dynamic_object_size(i8 %x) {
  %n = zext i8 %x to i64
  %slot = alloca [12 x i8]
  %p = getelementptr i8, ptr %slot, i64 %n
  %r = call i64 @llvm.objectsize(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %r
}

define ptr @pointer_intrinsic(ptr %p, i64 %m, i64 %n) {
  %q = call ptr @llvm.ptrmask(ptr %p, i64 %m)
  %r = call ptr @llvm.ptrmask(ptr %q, i64 %n)
  ret ptr %r
}
