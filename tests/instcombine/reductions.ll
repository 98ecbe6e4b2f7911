; RUN: -passes=instcombine

; CHECK: define i8 @sum_of_splat(i8 %x) {
; CHECK:   %r = mul i8 %x, 3
; CHECK:   ret i8 %r
; CHECK: }
define i8 @sum_of_splat(i8 %x) {
  %one = insertelement <3 x i8> poison, i8 %x, i64 0
  %all = shufflevector <3 x i8> %one, <3 x i8> poison, <3 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.add(<3 x i8> %all)
  ret i8 %r
}

; CHECK: define i2 @count_of_lanes_wraps(i2 %x) {
; CHECK:   %r = sub i2 0, %x
; CHECK:   ret i2 %r
; CHECK: }
define i2 @count_of_lanes_wraps(i2 %x) {
  %one = insertelement <7 x i2> poison, i2 %x, i64 0
  %all = shufflevector <7 x i2> %one, <7 x i2> poison, <7 x i32> zeroinitializer
  %r = call i2 @llvm.vector.reduce.add(<7 x i2> %all)
  ret i2 %r
}

; CHECK: define i1 @sum_of_boolean_splat(i1 %x) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @sum_of_boolean_splat(i1 %x) {
  %one = insertelement <4 x i1> poison, i1 %x, i64 0
  %all = shufflevector <4 x i1> %one, <4 x i1> poison, <4 x i32> zeroinitializer
  %r = call i1 @llvm.vector.reduce.add(<4 x i1> %all)
  ret i1 %r
}

; CHECK: define i8 @parity_of_even_splat(i8 %x) {
; CHECK:   ret i8 0
; CHECK: }
define i8 @parity_of_even_splat(i8 %x) {
  %one = insertelement <4 x i8> poison, i8 %x, i64 0
  %all = shufflevector <4 x i8> %one, <4 x i8> poison, <4 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.xor(<4 x i8> %all)
  ret i8 %r
}

; CHECK: define i1 @parity_of_odd_splat(i1 %x) {
; CHECK:   ret i1 %x
; CHECK: }
define i1 @parity_of_odd_splat(i1 %x) {
  %one = insertelement <3 x i1> poison, i1 %x, i64 0
  %all = shufflevector <3 x i1> %one, <3 x i1> poison, <3 x i32> zeroinitializer
  %r = call i1 @llvm.vector.reduce.xor(<3 x i1> %all)
  ret i1 %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
