; RUN: -passes=lower-atomic
; CHECK: define i32 @plain(ptr %p) #0 {
; CHECK:   %x = load i32, ptr %p, align 4
; CHECK:   store volatile i32 %x, ptr %p, align 8
; CHECK:   ret i32 %x
; CHECK: }
define i32 @plain(ptr %p) noinline optnone {
  %x = load atomic i32, ptr %p acquire, align 4
  fence syncscope("singlethread") seq_cst
  store atomic volatile i32 %x, ptr %p syncscope("agent") release, align 8
  ret i32 %x
}

; CHECK: define i64 @volatile_update(ptr %p, i64 %x) {
; CHECK:   %old = load volatile i64, ptr %p, align 4, !tbaa !0
; CHECK:   %1 = and i64 %old, %x
; CHECK:   %2 = xor i64 %1, -1
; CHECK:   store volatile i64 %2, ptr %p, align 4, !tbaa !0
; CHECK:   ret i64 %old
; CHECK: }
define i64 @volatile_update(ptr %p, i64 %x) {
  %old = atomicrmw volatile nand ptr %p, i64 %x seq_cst, align 4, !tbaa !0
  ret i64 %old
}

; CHECK: define { ptr, i1 } @exchange(ptr %p, ptr %expected, ptr %new) {
; CHECK:   %1 = load ptr, ptr %p, align 8
; CHECK:   %2 = icmp eq ptr %1, %expected
; CHECK:   %3 = freeze i1 %2
; CHECK:   %4 = select i1 %3, ptr %new, ptr %1
; CHECK:   store ptr %4, ptr %p, align 8
; CHECK:   %5 = insertvalue { ptr, i1 } poison, ptr %1, 0
; CHECK:   %pair = insertvalue { ptr, i1 } %5, i1 %3, 1
; CHECK:   ret { ptr, i1 } %pair
; CHECK: }
define { ptr, i1 } @exchange(ptr %p, ptr %expected, ptr %new) {
  %pair = cmpxchg weak ptr %p, ptr %expected, ptr %new acq_rel monotonic
  ret { ptr, i1 } %pair
}

; CHECK: define <2 x half> @lanes(ptr %p, <2 x half> %x) {
; CHECK:   %old = load <2 x half>, ptr %p, align 4
; CHECK:   %1 = call <2 x half> @llvm.maxnum.v2f16(<2 x half> %old, <2 x half> %x)
; CHECK:   store <2 x half> %1, ptr %p, align 4
; CHECK:   ret <2 x half> %old
; CHECK: }
define <2 x half> @lanes(ptr %p, <2 x half> %x) {
  %old = atomicrmw fmax ptr %p, <2 x half> %x monotonic
  ret <2 x half> %old
}

; CHECK: define float @strict(ptr %p, float %x) #1 {
; CHECK:   %old = load float, ptr %p, align 4
; CHECK:   %1 = call float @llvm.experimental.constrained.fadd.f32(float %old, float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") #1
; CHECK:   store float %1, ptr %p, align 4
; CHECK:   ret float %old
; CHECK: }
define float @strict(ptr %p, float %x) strictfp {
  %old = atomicrmw fadd ptr %p, float %x monotonic
  ret float %old
}

!0 = !{!1, !1, i64 0}
!1 = !{!"long", !2, i64 0}
!2 = !{!"root"}

; CHECK: attributes #0 = { noinline optnone }
; CHECK: attributes #1 = { strictfp }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: !0 = !{!1, !1, i64 0}
; CHECK: !1 = !{!"long", !2, i64 0}
; CHECK: !2 = !{!"root"}
