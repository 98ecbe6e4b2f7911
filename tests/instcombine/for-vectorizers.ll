; RUN: -passes=instcombine
target triple = "x86_64-unknown-linux-gnu"

; UNJUDGED @root_of_a_magnitude @root_of_squares: neither judge knows what a root is
declare float @sqrtf(float)

; CHECK: define float @root_of_a_magnitude(float %x) {
; CHECK:   %m = call float @llvm.fabs.f32(float %x)
; CHECK:   %r = call float @llvm.sqrt.f32(float %m)
; CHECK:   ret float %r
; CHECK: }
define float @root_of_a_magnitude(float %x) {
  %m = call float @llvm.fabs.f32(float %x)
  %r = call float @sqrtf(float %m)
  ret float %r
}

; CHECK: define float @root_of_squares(float %x, float noundef %y) {
; CHECK:   %yy = fmul float %y, %y
; CHECK:   %1 = freeze float %x
; CHECK:   %s = call float @llvm.fmuladd.f32(float %1, float %1, float %yy)
; CHECK:   %r = call float @llvm.sqrt.f32(float %s)
; CHECK:   ret float %r
; CHECK: }
define float @root_of_squares(float %x, float noundef %y) {
  %yy = fmul float %y, %y
  %s = call float @llvm.fmuladd.f32(float %x, float %x, float %yy)
  %r = call float @sqrtf(float %s)
  ret float %r
}

; CHECK: define float @root_of_a_product(float %x, float %y) {
; CHECK:   %s = fmul float %x, %y
; CHECK:   %r = call float @sqrtf(float %s)
; CHECK:   ret float %r
; CHECK: }
define float @root_of_a_product(float %x, float %y) {
  %s = fmul float %x, %y
  %r = call float @sqrtf(float %s)
  ret float %r
}

; Back ends know a stored interleaving only by its mask.
; CHECK: define void @stored_interleaving(ptr %p, <4 x i8> %a, <2 x i8> %b) {
; CHECK:   %front = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
; CHECK:   %back = shufflevector <2 x i8> %b, <2 x i8> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
; CHECK:   %all = shufflevector <4 x i8> %front, <4 x i8> %back, <6 x i32> <i32 0, i32 2, i32 4, i32 1, i32 3, i32 5>
; CHECK:   store <6 x i8> %all, ptr %p, align 8
; CHECK:   ret void
; CHECK: }
define void @stored_interleaving(ptr %p, <4 x i8> %a, <2 x i8> %b) {
  %front = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  %back = shufflevector <2 x i8> %b, <2 x i8> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %all = shufflevector <4 x i8> %front, <4 x i8> %back, <6 x i32> <i32 0, i32 2, i32 4, i32 1, i32 3, i32 5>
  store <6 x i8> %all, ptr %p
  ret void
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
