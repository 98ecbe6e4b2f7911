; RUN: -passes=instcombine
; UNJUDGED @fraction_of_fraction @exponent_of_fraction @both_of_fraction @constants: neither judge models frexp

; CHECK: define float @fraction_of_fraction(float %x) {
; CHECK:   %first = call { float, i32 } @llvm.frexp.f32.i32(float %x)
; CHECK:   %r = extractvalue { float, i32 } %first, 0
; CHECK:   ret float %r
; CHECK: }
define float @fraction_of_fraction(float %x) {
  %first = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %fraction = extractvalue { float, i32 } %first, 0
  %second = call { float, i32 } @llvm.frexp.f32.i32(float %fraction)
  %r = extractvalue { float, i32 } %second, 0
  ret float %r
}

; It is zero, not that of the first call.
; CHECK: define i32 @exponent_of_fraction(float %x) {
; CHECK:   ret i32 0
; CHECK: }
define i32 @exponent_of_fraction(float %x) {
  %first = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %fraction = extractvalue { float, i32 } %first, 0
  %second = call { float, i32 } @llvm.frexp.f32.i32(float %fraction)
  %r = extractvalue { float, i32 } %second, 1
  ret i32 %r
}

; CHECK: define { float, i32 } @both_of_fraction(float %x) {
; CHECK:   %first = call { float, i32 } @llvm.frexp.f32.i32(float %x)
; CHECK:   %r = insertvalue { float, i32 } %first, i32 0, 1
; CHECK:   ret { float, i32 } %r
; CHECK: }
define { float, i32 } @both_of_fraction(float %x) {
  %first = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %fraction = extractvalue { float, i32 } %first, 0
  %r = call { float, i32 } @llvm.frexp.f32.i32(float %fraction)
  ret { float, i32 } %r
}

; CHECK: define { float, i16 } @another_type_of_exponent(float %x) {
; CHECK:   %first = call { float, i32 } @llvm.frexp.f32.i32(float %x)
; CHECK:   %fraction = extractvalue { float, i32 } %first, 0
; CHECK:   %r = call { float, i16 } @llvm.frexp.f32.i16(float %fraction)
; CHECK:   ret { float, i16 } %r
; CHECK: }
define { float, i16 } @another_type_of_exponent(float %x) {
  %first = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %fraction = extractvalue { float, i32 } %first, 0
  %r = call { float, i16 } @llvm.frexp.f32.i16(float %fraction)
  ret { float, i16 } %r
}

; The lanes are -12, a negative zero and the least subnormal.
; CHECK: define { <3 x float>, <3 x i32> } @constants() {
; CHECK:   ret { <3 x float>, <3 x i32> } { <3 x float> <float -7.500000e-01, float -0.000000e+00, float 5.000000e-01>, <3 x i32> <i32 4, i32 0, i32 -148> }
; CHECK: }
define { <3 x float>, <3 x i32> } @constants() {
  %r = call { <3 x float>, <3 x i32> } @llvm.frexp.v3f32.v3i32(<3 x float> <float -12.0, float -0.0, float 0x36A0000000000000>)
  ret { <3 x float>, <3 x i32> } %r
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
