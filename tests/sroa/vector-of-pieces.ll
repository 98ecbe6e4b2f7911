; RUN: -passes=sroa

; The lanes are those of the stores, so that one poison piece spoils no other.
; CHECK: define <2 x i32> @built_from_halves(i16 %a, i16 %b) {
; CHECK:   %1 = insertelement <4 x i16> undef, i16 %a, i64 0
; CHECK:   %2 = insertelement <4 x i16> %1, i16 %b, i64 1
; CHECK:   %3 = insertelement <4 x i16> %2, i16 %a, i64 2
; CHECK:   %4 = insertelement <4 x i16> %3, i16 7, i64 3
; CHECK:   %5 = bitcast <4 x i16> %4 to <2 x i32>
; CHECK:   ret <2 x i32> %5
; CHECK: }
define <2 x i32> @built_from_halves(i16 %a, i16 %b) {
  %slot = alloca <2 x i32>
  %second = getelementptr i8, ptr %slot, i64 2
  %third = getelementptr i8, ptr %slot, i64 4
  %fourth = getelementptr i8, ptr %slot, i64 6
  store i16 %a, ptr %slot
  store i16 %b, ptr %second
  store i16 %a, ptr %third
  store i16 7, ptr %fourth
  %v = load <2 x i32>, ptr %slot
  ret <2 x i32> %v
}
