; RUN: -passes=sroa
target datalayout = "e-i64:64-n8:16:32:64"

; CHECK: define void @copy_keeps_bytes(ptr %to, ptr %from) {
; CHECK:   %1 = load <8 x i8>, ptr %from, align 1
; CHECK:   store <8 x i8> %1, ptr %to, align 1
; CHECK:   ret void
; CHECK: }
define void @copy_keeps_bytes(ptr %to, ptr %from) {
  %slot = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}

; CHECK: define i64 @load_beside_copy(ptr %to, ptr %from) {
; CHECK:   %1 = load i64, ptr %from, align 1
; CHECK:   %2 = load <8 x i8>, ptr %from, align 1
; CHECK:   store <8 x i8> %2, ptr %to, align 1
; CHECK:   ret i64 %1
; CHECK: }
define i64 @load_beside_copy(ptr %to, ptr %from) {
  %slot = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  %whole = load i64, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret i64 %whole
}

; CHECK: define i64 @defined_load_shows_no_poison(ptr %to, ptr %from) {
; CHECK:   %1 = load i64, ptr %from, align 1
; CHECK:   store i64 %1, ptr %to, align 1
; CHECK:   ret i64 %1
; CHECK: }
define i64 @defined_load_shows_no_poison(ptr %to, ptr %from) {
  %slot = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  %whole = load i64, ptr %slot, !noundef !{}
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret i64 %whole
}

; CHECK: define void @store_comes_between(ptr %to, ptr %from) {
; CHECK:   %1 = load i64, ptr %from, align 1
; CHECK:   %new = add i64 %1, 1
; CHECK:   store i64 %new, ptr %to, align 1
; CHECK:   ret void
; CHECK: }
define void @store_comes_between(ptr %to, ptr %from) {
  %slot = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  %old = load i64, ptr %slot
  %new = add i64 %old, 1
  store i64 %new, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}

; CHECK: define void @store_on_one_path(ptr %to, ptr %from, i1 %c, i64 %x) {
; CHECK: entry:
; CHECK:   %0 = load <8 x i8>, ptr %from, align 1
; CHECK:   br i1 %c, label %set, label %done
; CHECK: set:
; CHECK:   %1 = bitcast i64 %x to <8 x i8>
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %slot.0.phi = phi <8 x i8> [ %0, %entry ], [ %1, %set ]
; CHECK:   store <8 x i8> %slot.0.phi, ptr %to, align 1
; CHECK:   ret void
; CHECK: }
define void @store_on_one_path(ptr %to, ptr %from, i1 %c, i64 %x) {
entry:
  %slot = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  br i1 %c, label %set, label %done
set:
  store i64 %x, ptr %slot
  br label %done
done:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}

; CHECK: define i32 @pieces_are_frozen(i32 %a, i32 noundef %b, ptr %out) {
; CHECK:   %bad = shl i32 %a, %a
; CHECK:   %1 = freeze i32 %bad
; CHECK:   %2 = zext i32 %1 to i64
; CHECK:   %3 = and i64 undef, -4294967296
; CHECK:   %4 = or i64 %3, %2
; CHECK:   %5 = zext i32 %b to i64
; CHECK:   %6 = shl i64 %5, 32
; CHECK:   %7 = and i64 %4, 4294967295
; CHECK:   %8 = or i64 %7, %6
; CHECK:   %9 = bitcast i64 %8 to double
; CHECK:   store double %9, ptr %out, align 8
; CHECK:   %10 = lshr i64 %8, 32
; CHECK:   %11 = trunc i64 %10 to i32
; CHECK:   ret i32 %11
; CHECK: }
define i32 @pieces_are_frozen(i32 %a, i32 noundef %b, ptr %out) {
  %slot = alloca double
  %high = getelementptr i8, ptr %slot, i64 4
  %bad = shl i32 %a, %a
  store i32 %bad, ptr %slot
  store i32 %b, ptr %high
  %whole = load double, ptr %slot
  store double %whole, ptr %out
  %back = load i32, ptr %high
  ret i32 %back
}

; CHECK: define <4 x i32> @finest_lanes_hold_it(<4 x i32> %v, ptr %out) {
; CHECK:   %bad = shl <4 x i32> %v, <i32 0, i32 40, i32 0, i32 0>
; CHECK:   %1 = bitcast <4 x i32> %bad to <2 x i64>
; CHECK:   store <2 x i64> %1, ptr %out, align 16
; CHECK:   ret <4 x i32> %bad
; CHECK: }
define <4 x i32> @finest_lanes_hold_it(<4 x i32> %v, ptr %out) {
  %slot = alloca <2 x i64>
  store <2 x i64> zeroinitializer, ptr %slot
  %bad = shl <4 x i32> %v, <i32 0, i32 40, i32 0, i32 0>
  store <4 x i32> %bad, ptr %slot
  %wide = load <2 x i64>, ptr %slot
  store <2 x i64> %wide, ptr %out
  %back = load <4 x i32>, ptr %slot
  ret <4 x i32> %back
}

; CHECK: define void @padding_covers_poison(ptr %to, i8 %tag) {
; CHECK:   store i8 %tag, ptr %to, align 1
; CHECK:   %1 = getelementptr inbounds i8, ptr %to, i64 1
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %1, i8 undef, i64 7, i1 false)
; CHECK:   ret void
; CHECK: }
define void @padding_covers_poison(ptr %to, i8 %tag) {
  %slot = alloca { i8, [7 x i8] }
  store i8 %tag, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}


; CHECK: define i64 @copies_in_a_cycle(ptr %to, ptr %from, i1 %c) {
; CHECK: entry:
; CHECK:   %0 = load i64, ptr %from, align 1
; CHECK:   %1 = load i64, ptr %from, align 1
; CHECK:   %2 = load i64, ptr %from, align 1
; CHECK:   %3 = load <8 x i8>, ptr %from, align 1
; CHECK:   %4 = bitcast <8 x i8> %3 to i64
; CHECK:   br i1 %c, label %back, label %done
; CHECK: back:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %a.0.phi = phi i64 [ %0, %entry ], [ %1, %back ]
; CHECK:   store <8 x i8> %3, ptr %to, align 1
; CHECK:   ret i64 %a.0.phi
; CHECK: }
define i64 @copies_in_a_cycle(ptr %to, ptr %from, i1 %c) {
entry:
  %a = alloca i64
  %b = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  br i1 %c, label %back, label %done
back:
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 8, i1 false)
  br label %done
done:
  %whole = load i64, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %b, i64 8, i1 false)
  ret i64 %whole
}


; CHECK: define i32 @marker_that_cannot_be_duplicated(i32 %a, i32 %b) {
; CHECK:   %slot = alloca [2 x i32], align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %slot) #3
; CHECK:   %high = getelementptr i8, ptr %slot, i64 4
; CHECK:   store i32 %a, ptr %slot, align 4
; CHECK:   store i32 %b, ptr %high, align 4
; CHECK:   %back = load i32, ptr %high, align 4
; CHECK:   ret i32 %back
; CHECK: }
define i32 @marker_that_cannot_be_duplicated(i32 %a, i32 %b) {
  %slot = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %slot) noduplicate
  %high = getelementptr i8, ptr %slot, i64 4
  store i32 %a, ptr %slot
  store i32 %b, ptr %high
  %back = load i32, ptr %high
  ret i32 %back
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: write) }
; CHECK: attributes #3 = { noduplicate }
