; RUN: -passes=instsimplify
; Each function is named after the fold in code that it needs. It must leave those that end in `_missed` alone.

define i64 @fixed_object_size() {
  %slot = alloca [12 x i8]
  %p = getelementptr i8, ptr %slot, i64 4
  %r = call i64 @llvm.objectsize(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r
}

define i8 @fixed_point_identity(i8 %x) {
  %r = call i8 @llvm.smul.fix(i8 %x, i8 4, i32 2)
  ret i8 %r
}

define i8 @fixed_point_identity_missed(i8 %x) {
  %r = call i8 @llvm.smul.fix(i8 %x, i8 1, i32 2)
  ret i8 %r
}

define ptr @pointer_intrinsic_result(ptr align 8 %p) {
  %r = call ptr @llvm.ptrmask(ptr %p, i64 -8)
  ret ptr %r
}

define ptr @pointer_intrinsic_result_missed(ptr align 4 %p) {
  %r = call ptr @llvm.ptrmask(ptr %p, i64 -8)
  ret ptr %r
}
