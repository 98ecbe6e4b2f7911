; RUN: -passes=instsimplify

; CHECK: define <3 x i8> @reversed_twice(<3 x i8> %v) {
; CHECK:   ret <3 x i8> %v
; CHECK: }
define <3 x i8> @reversed_twice(<3 x i8> %v) {
  %w = call <3 x i8> @llvm.vector.reverse(<3 x i8> %v)
  %r = call <3 x i8> @llvm.vector.reverse(<3 x i8> %w)
  ret <3 x i8> %r
}

; CHECK: define <2 x i8> @reversed_splat(i8 %x) {
; CHECK:   %one = insertelement <2 x i8> poison, i8 %x, i64 0
; CHECK:   %all = shufflevector <2 x i8> %one, <2 x i8> poison, <2 x i32> zeroinitializer
; CHECK:   ret <2 x i8> %all
; CHECK: }
define <2 x i8> @reversed_splat(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %all = shufflevector <2 x i8> %one, <2 x i8> poison, <2 x i32> zeroinitializer
  %r = call <2 x i8> @llvm.vector.reverse(<2 x i8> %all)
  ret <2 x i8> %r
}

; CHECK: define <2 x i8> @a_poison_lane_makes_no_splat(i8 %x) {
; CHECK:   %one = insertelement <2 x i8> poison, i8 %x, i64 0
; CHECK:   %r = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %one)
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @a_poison_lane_makes_no_splat(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %some = shufflevector <2 x i8> %one, <2 x i8> poison, <2 x i32> <i32 0, i32 poison>
  %r = call <2 x i8> @llvm.vector.reverse(<2 x i8> %some)
  ret <2 x i8> %r
}

; CHECK: define i8 @greatest_of_splat(i8 %x) {
; CHECK:   ret i8 %x
; CHECK: }
define i8 @greatest_of_splat(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %all = shufflevector <2 x i8> %one, <2 x i8> poison, <4 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.umax(<4 x i8> %all)
  ret i8 %r
}

; CHECK: define i8 @another_lane_is_spread(<2 x i8> %v, i8 %x) {
; CHECK:   %one = insertelement <2 x i8> %v, i8 %x, i64 1
; CHECK:   %all = shufflevector <2 x i8> %one, <2 x i8> poison, <4 x i32> zeroinitializer
; CHECK:   %r = call i8 @llvm.vector.reduce.umax.v4i8(<4 x i8> %all)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @another_lane_is_spread(<2 x i8> %v, i8 %x) {
  %one = insertelement <2 x i8> %v, i8 %x, i64 1
  %all = shufflevector <2 x i8> %one, <2 x i8> poison, <4 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.umax(<4 x i8> %all)
  ret i8 %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
