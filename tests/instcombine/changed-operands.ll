; RUN: -passes=instcombine<no-verify-fixpoint>
; UNJUDGED @merged_masks: neither judge models ptrmask

; What was promised of an operand does not hold of the value that takes its place.

declare void @take(ptr)

; CHECK: define i32 @demanded_bits(i32 %x, i32 %y, i32 %z) {
; CHECK:   %r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 %z)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @demanded_bits(i32 %x, i32 %y, i32 %z) {
  %amount = and i32 %z, 31
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 range(i32 0, 32) %amount)
  ret i32 %r
}

; CHECK: define i32 @frozen(i32 %x) {
; CHECK:   %1 = freeze i32 %x
; CHECK:   %count = call i32 @llvm.ctpop.i32(i32 %1)
; CHECK:   ret i32 %count
; CHECK: }
define i32 @frozen(i32 %x) {
  %count = call i32 @llvm.ctpop.i32(i32 range(i32 0, 32) %x)
  %r = freeze i32 %count
  ret i32 %r
}

; CHECK: define i32 @mirrored(i1 %c, i32 %x, i32 %y) {
; CHECK:   %r = call i32 @llvm.smax.i32(i32 %x, i32 %y)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @mirrored(i1 %c, i32 %x, i32 %y) {
  %a = select i1 %c, i32 %x, i32 %y
  %b = select i1 %c, i32 %y, i32 %x
  %r = call i32 @llvm.smax.i32(i32 noundef range(i32 0, 32) %a, i32 %b)
  ret i32 %r
}

; CHECK: define i32 @covering_arm(i32 %x) {
; CHECK:   %count = call i32 @llvm.ctpop.i32(i32 %x)
; CHECK:   ret i32 %count
; CHECK: }
define i32 @covering_arm(i32 %x) {
  %is_zero = icmp eq i32 %x, 0
  %count = call i32 @llvm.ctpop.i32(i32 range(i32 1, 0) %x)
  %r = select i1 %is_zero, i32 0, i32 %count
  ret i32 %r
}

; CHECK: define ptr @merged_masks(ptr %p, i64 %m, i64 %n) {
; CHECK:   %1 = and i64 %m, %n
; CHECK:   %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 %1)
; CHECK:   ret ptr %r
; CHECK: }
define ptr @merged_masks(ptr %p, i64 %m, i64 %n) {
  %a = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 %n)
  %r = call ptr @llvm.ptrmask.p0.i64(ptr align 16 %a, i64 %m)
  ret ptr %r
}

; CHECK: define <2 x i32> @lanes_not_loaded(ptr %p, <2 x i1> %mask, <2 x i32> %other) {
; CHECK:   %loaded = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %mask, <2 x i32> %other)
; CHECK:   ret <2 x i32> %loaded
; CHECK: }
define <2 x i32> @lanes_not_loaded(ptr %p, <2 x i1> %mask, <2 x i32> %other) {
  %loaded = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %mask, <2 x i32> range(i32 0, 2) zeroinitializer)
  %r = select <2 x i1> %mask, <2 x i32> %loaded, <2 x i32> %other
  ret <2 x i32> %r
}

; CHECK: define i1 @base_may_have_another_sign(ptr %p, i64 %i) {
; CHECK:   %r = icmp eq ptr %p, null
; CHECK:   ret i1 %r
; CHECK: }
define i1 @base_may_have_another_sign(ptr %p, i64 %i) {
  %q = getelementptr inbounds i8, ptr %p, i64 %i
  %r = icmp samesign eq ptr %q, null
  ret i1 %r
}

; CHECK: define void @step_from_a_valid_null(i1 %c, ptr %p) #0 {
; CHECK:   %base = select i1 %c, ptr null, ptr %p
; CHECK:   %q = getelementptr inbounds nuw i8, ptr %base, i64 8
; CHECK:   call void @take(ptr nonnull %q)
; CHECK:   ret void
; CHECK: }
define void @step_from_a_valid_null(i1 %c, ptr %p) null_pointer_is_valid {
  %base = select i1 %c, ptr null, ptr %p
  %q = getelementptr inbounds i8, ptr %base, i64 8
  call void @take(ptr nonnull %q)
  ret void
}

; CHECK: attributes #0 = { null_pointer_is_valid }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
