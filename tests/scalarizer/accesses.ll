; RUN: -passes=scalarizer<load-store;no-variable-insert-extract>
; All lanes are loaded before any is stored.
; CHECK: define void @overlapping(ptr %from, ptr %to) {
; CHECK:   %1 = getelementptr i8, ptr %from, i64 2
; CHECK:   %2 = getelementptr i8, ptr %from, i64 4
; CHECK:   %v.i0 = load i16, ptr %from, align 8, !nontemporal !0
; CHECK:   %v.i1 = load i16, ptr %1, align 2, !nontemporal !0
; CHECK:   %v.i2 = load i16, ptr %2, align 4, !nontemporal !0
; CHECK:   %3 = getelementptr i8, ptr %to, i64 2
; CHECK:   %4 = getelementptr i8, ptr %to, i64 4
; CHECK:   store i16 %v.i0, ptr %to, align 2
; CHECK:   store i16 %v.i1, ptr %3, align 2
; CHECK:   store i16 %v.i2, ptr %4, align 2
; CHECK:   ret void
; CHECK: }
define void @overlapping(ptr %from, ptr %to) {
  %v = load <3 x i16>, ptr %from, align 8, !nontemporal !0
  store <3 x i16> %v, ptr %to, align 2
  ret void
}

; Lanes of 24 bits lie closer than the elements of an array.
; CHECK: define i24 @odd_lanes(ptr %p) {
; CHECK:   %1 = getelementptr i8, ptr %p, i64 3
; CHECK:   %v.i1 = load i24, ptr %1, align 1
; CHECK:   ret i24 %v.i1
; CHECK: }
define i24 @odd_lanes(ptr %p) {
  %v = load <2 x i24>, ptr %p, align 4
  %r = extractelement <2 x i24> %v, i32 1
  ret i24 %r
}

; CHECK: define i8 @untouched(ptr %p, i32 %i) {
; CHECK:   %packed = load <8 x i1>, ptr %p, align 1
; CHECK:   store <8 x i1> %packed, ptr %p, align 1
; CHECK:   %v = load volatile <2 x i8>, ptr %p, align 2
; CHECK:   %r = extractelement <2 x i8> %v, i32 %i
; CHECK:   ret i8 %r
; CHECK: }
define i8 @untouched(ptr %p, i32 %i) {
  %packed = load <8 x i1>, ptr %p
  store <8 x i1> %packed, ptr %p
  %v = load volatile <2 x i8>, ptr %p
  %r = extractelement <2 x i8> %v, i32 %i
  ret i8 %r
}

!0 = !{i32 1}

; CHECK: !0 = !{i32 1}
