; RUN: -passes=vector-combine

; CHECK: define <2 x i64> @adds_pairs(<2 x i64> %a, <2 x i64> %b) {
; CHECK:   %1 = shufflevector <2 x i64> %a, <2 x i64> %b, <2 x i32> <i32 0, i32 2>
; CHECK:   %2 = shufflevector <2 x i64> %a, <2 x i64> %b, <2 x i32> <i32 1, i32 3>
; CHECK:   %3 = add <2 x i64> %1, %2
; CHECK:   ret <2 x i64> %3
; CHECK: }
define <2 x i64> @adds_pairs(<2 x i64> %a, <2 x i64> %b) {
  %a0 = extractelement <2 x i64> %a, i64 0
  %a1 = extractelement <2 x i64> %a, i64 1
  %b0 = extractelement <2 x i64> %b, i64 0
  %b1 = extractelement <2 x i64> %b, i64 1
  %z0 = add i64 %a0, %a1
  %z1 = add i64 %b0, %b1
  %v0 = insertelement <2 x i64> poison, i64 %z0, i64 0
  %v1 = insertelement <2 x i64> %v0, i64 %z1, i64 1
  ret <2 x i64> %v1
}

; The lane that is left out must not divide.
; CHECK: define <2 x i32> @divides_one_lane(<2 x i32> %a, <2 x i32> %b) {
; CHECK:   %x = extractelement <2 x i32> %a, i64 1
; CHECK:   %y = extractelement <2 x i32> %b, i64 1
; CHECK:   %z = udiv i32 %x, %y
; CHECK:   %v = insertelement <2 x i32> poison, i32 %z, i64 1
; CHECK:   ret <2 x i32> %v
; CHECK: }
define <2 x i32> @divides_one_lane(<2 x i32> %a, <2 x i32> %b) {
  %x = extractelement <2 x i32> %a, i64 1
  %y = extractelement <2 x i32> %b, i64 1
  %z = udiv i32 %x, %y
  %v = insertelement <2 x i32> poison, i32 %z, i64 1
  ret <2 x i32> %v
}

; In one bit, multiplying by one overflows.
; CHECK: define <2 x i1> @passive_bit(<2 x i1> %a, <2 x i1> %b) {
; CHECK:   %a1 = extractelement <2 x i1> %a, i64 1
; CHECK:   %1 = mul nsw <2 x i1> %a, %b
; CHECK:   %2 = extractelement <2 x i1> %1, i64 0
; CHECK:   %v0 = insertelement <2 x i1> poison, i1 %2, i64 0
; CHECK:   %v1 = insertelement <2 x i1> %v0, i1 %a1, i64 1
; CHECK:   ret <2 x i1> %v1
; CHECK: }
define <2 x i1> @passive_bit(<2 x i1> %a, <2 x i1> %b) {
  %a0 = extractelement <2 x i1> %a, i64 0
  %a1 = extractelement <2 x i1> %a, i64 1
  %y = extractelement <2 x i1> %b, i64 0
  %z = mul nsw i1 %a0, %y
  %v0 = insertelement <2 x i1> poison, i1 %z, i64 0
  %v1 = insertelement <2 x i1> %v0, i1 %a1, i64 1
  ret <2 x i1> %v1
}

; CHECK: define <2 x i64> @very_many_lanes(<67108864 x i64> %a) {
; CHECK:   %x = extractelement <67108864 x i64> %a, i64 1
; CHECK:   %y = extractelement <67108864 x i64> %a, i64 0
; CHECK:   %v0 = insertelement <2 x i64> poison, i64 %x, i64 0
; CHECK:   %v1 = insertelement <2 x i64> %v0, i64 %y, i64 1
; CHECK:   ret <2 x i64> %v1
; CHECK: }
define <2 x i64> @very_many_lanes(<67108864 x i64> %a) {
  %x = extractelement <67108864 x i64> %a, i64 1
  %y = extractelement <67108864 x i64> %a, i64 0
  %v0 = insertelement <2 x i64> poison, i64 %x, i64 0
  %v1 = insertelement <2 x i64> %v0, i64 %y, i64 1
  ret <2 x i64> %v1
}

; CHECK: define i32 @one_lane_of_two(<4 x i32> %a, <4 x i32> %b) {
; CHECK:   %1 = add nsw <4 x i32> %a, %b
; CHECK:   %2 = extractelement <4 x i32> %1, i64 1
; CHECK:   ret i32 %2
; CHECK: }
define i32 @one_lane_of_two(<4 x i32> %a, <4 x i32> %b) {
  %x = extractelement <4 x i32> %a, i64 1
  %y = extractelement <4 x i32> %b, i64 1
  %z = add nsw i32 %x, %y
  ret i32 %z
}

; CHECK: define <4 x i32> @shuffle_before_bitcast(<8 x i16> %a) {
; CHECK:   %1 = bitcast <8 x i16> %a to <4 x i32>
; CHECK:   %2 = shufflevector <4 x i32> %1, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
; CHECK:   ret <4 x i32> %2
; CHECK: }
define <4 x i32> @shuffle_before_bitcast(<8 x i16> %a) {
  %s = shufflevector <8 x i16> %a, <8 x i16> poison, <8 x i32> <i32 2, i32 3, i32 0, i32 1, i32 6, i32 7, i32 4, i32 5>
  %w = bitcast <8 x i16> %s to <4 x i32>
  ret <4 x i32> %w
}

; CHECK: define <4 x i32> @apart_and_together(<4 x i32> %a) {
; CHECK:   %1 = mul <4 x i32> %a, <i32 3, i32 5, i32 3, i32 5>
; CHECK:   ret <4 x i32> %1
; CHECK: }
define <4 x i32> @apart_and_together(<4 x i32> %a) {
  %even = shufflevector <4 x i32> %a, <4 x i32> poison, <2 x i32> <i32 0, i32 2>
  %odd = shufflevector <4 x i32> %a, <4 x i32> poison, <2 x i32> <i32 1, i32 3>
  %x = mul nsw <2 x i32> %even, splat (i32 3)
  %y = mul <2 x i32> %odd, splat (i32 5)
  %z = shufflevector <2 x i32> %x, <2 x i32> %y, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  ret <4 x i32> %z
}
