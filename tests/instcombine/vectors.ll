; RUN: -passes=instcombine

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK: define <4 x i32> @lanes_become_a_shuffle(<4 x i32> %a, <4 x i32> %b) {
; CHECK:   %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 7, i32 0, i32 3>
; CHECK:   ret <4 x i32> %r
; CHECK: }
define <4 x i32> @lanes_become_a_shuffle(<4 x i32> %a, <4 x i32> %b) {
  %x = extractelement <4 x i32> %b, i32 3
  %y = extractelement <4 x i32> %a, i32 0
  %v = insertelement <4 x i32> %a, i32 %x, i32 1
  %r = insertelement <4 x i32> %v, i32 %y, i32 2
  ret <4 x i32> %r
}

; CHECK: define <4 x i32> @reversed_twice(<4 x i32> %a) {
; CHECK:   ret <4 x i32> %a
; CHECK: }
define <4 x i32> @reversed_twice(<4 x i32> %a) {
  %v = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %r
}

; CHECK: define i32 @one_lane_computed(<4 x i32> %a) {
; CHECK:   %1 = extractelement <4 x i32> %a, i64 2
; CHECK:   %r = mul i32 %1, 7
; CHECK:   ret i32 %r
; CHECK: }
define i32 @one_lane_computed(<4 x i32> %a) {
  %v = mul <4 x i32> %a, <i32 3, i32 5, i32 7, i32 9>
  %r = extractelement <4 x i32> %v, i32 2
  ret i32 %r
}

; CHECK: define <2 x i32> @unused_insert(<4 x i32> %a, i32 %x) {
; CHECK:   %w = mul <4 x i32> %a, <i32 3, i32 5, i32 poison, i32 poison>
; CHECK:   %r = shufflevector <4 x i32> %w, <4 x i32> poison, <2 x i32> <i32 1, i32 0>
; CHECK:   ret <2 x i32> %r
; CHECK: }
define <2 x i32> @unused_insert(<4 x i32> %a, i32 %x) {
  %v = insertelement <4 x i32> %a, i32 %x, i32 3
  %w = mul <4 x i32> %v, <i32 3, i32 5, i32 7, i32 9>
  %r = shufflevector <4 x i32> %w, <4 x i32> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i32> %r
}

; CHECK: define <4 x i32> @blend_with_itself(<4 x i32> %a) {
; CHECK:   %r = add <4 x i32> %a, <i32 3, i32 0, i32 7, i32 0>
; CHECK:   ret <4 x i32> %r
; CHECK: }
define <4 x i32> @blend_with_itself(<4 x i32> %a) {
  %v = add <4 x i32> %a, <i32 3, i32 5, i32 7, i32 9>
  %r = shufflevector <4 x i32> %v, <4 x i32> %a, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x i32> %r
}

; A poison lane in a divisor is undefined behaviour.
; CHECK: define <4 x i32> @blend_of_divisions(<4 x i32> %a) {
; CHECK:   %r = sdiv <4 x i32> %a, <i32 3, i32 10, i32 7, i32 18>
; CHECK:   ret <4 x i32> %r
; CHECK: }
define <4 x i32> @blend_of_divisions(<4 x i32> %a) {
  %v = sdiv <4 x i32> %a, <i32 3, i32 5, i32 7, i32 9>
  %w = sdiv <4 x i32> %a, <i32 6, i32 10, i32 14, i32 18>
  %r = shufflevector <4 x i32> %v, <4 x i32> %w, <4 x i32> <i32 0, i32 5, i32 poison, i32 7>
  ret <4 x i32> %r
}

; CHECK: define <4 x i32> @shuffled_alike(<4 x i32> %a, <4 x i32> %b) {
; CHECK:   %1 = sub <4 x i32> %a, %b
; CHECK:   %r = shufflevector <4 x i32> %1, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
; CHECK:   ret <4 x i32> %r
; CHECK: }
define <4 x i32> @shuffled_alike(<4 x i32> %a, <4 x i32> %b) {
  %x = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %y = shufflevector <4 x i32> %b, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %r = sub <4 x i32> %x, %y
  ret <4 x i32> %r
}

; CHECK: define i32 @high_half(<2 x i32> %a) {
; CHECK:   %r = extractelement <2 x i32> %a, i64 1
; CHECK:   ret i32 %r
; CHECK: }
define i32 @high_half(<2 x i32> %a) {
  %bits = bitcast <2 x i32> %a to i64
  %high = lshr i64 %bits, 32
  %r = trunc i64 %high to i32
  ret i32 %r
}

; CHECK: define <2 x i16> @assembled(i16 %x, i16 %y) {
; CHECK:   %1 = insertelement <2 x i16> poison, i16 %x, i64 0
; CHECK:   %r = insertelement <2 x i16> %1, i16 %y, i64 1
; CHECK:   ret <2 x i16> %r
; CHECK: }
define <2 x i16> @assembled(i16 %x, i16 %y) {
  %low = zext i16 %x to i32
  %wide = zext i16 %y to i32
  %high = shl i32 %wide, 16
  %bits = or i32 %high, %low
  %r = bitcast i32 %bits to <2 x i16>
  ret <2 x i16> %r
}

; CHECK: define i1 @any(<8 x i1> %a) {
; CHECK:   %1 = bitcast <8 x i1> %a to i8
; CHECK:   %r = icmp ne i8 %1, 0
; CHECK:   ret i1 %r
; CHECK: }
define i1 @any(<8 x i1> %a) {
  %r = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %a)
  ret i1 %r
}

; CHECK: define <4 x i32> @nothing_masked(ptr %p) {
; CHECK:   %1 = load <4 x i32>, ptr %p, align 4
; CHECK:   ret <4 x i32> %1
; CHECK: }
define <4 x i32> @nothing_masked(ptr %p) {
  %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> splat (i1 true), <4 x i32> zeroinitializer)
  ret <4 x i32> %r
}

; CHECK: define void @masked_lanes_stay_defined(i32 noundef %x, ptr %p) {
; CHECK:   %lanes = insertelement <2 x i32> <i32 poison, i32 2>, i32 %x, i64 0
; CHECK:   call void @llvm.masked.store.v2i32.p0(<2 x i32> noundef %lanes, ptr align 4 %p, <2 x i1> <i1 true, i1 false>)
; CHECK:   ret void
; CHECK: }
define void @masked_lanes_stay_defined(i32 noundef %x, ptr %p) {
  %lanes = insertelement <2 x i32> <i32 1, i32 2>, i32 %x, i64 0
  call void @llvm.masked.store.v2i32.p0(<2 x i32> noundef %lanes, ptr align 4 %p, <2 x i1> <i1 true, i1 false>)
  ret void
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: write) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
