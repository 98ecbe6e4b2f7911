; RUN: -passes=inline,globaldce
; UNJUDGED @ignores_signs: neither judge models other float environments

target triple = "x86_64-unknown-linux-gnu"
declare <8 x float> @source()

; CHECK: define void @plain(ptr %p) {
; CHECK:   %v = call <8 x float> @source()
; CHECK:   store <8 x float> %v, ptr %p, align 32
; CHECK:   ret void
; CHECK: }
define void @plain(ptr %p) {
  %v = call <8 x float> @source()
  store <8 x float> %v, ptr %p
  ret void
}

; CHECK: define void @has_wider_registers(ptr %p) #0 {
; CHECK:   call void @plain(ptr %p)
; CHECK:   ret void
; CHECK: }
define void @has_wider_registers(ptr %p) "target-features"="+avx" {
  call void @plain(ptr %p)
  ret void
}

define internal float @exact(float %x) alwaysinline "no-nans-fp-math"="true" {
  %sum = fadd float %x, 0.0
  ret float %sum
}

; CHECK: define float @ignores_signs(float %x) #1 {
; CHECK:   %sum = fadd float %x, 0.000000e+00
; CHECK:   ret float %sum
; CHECK: }
define float @ignores_signs(float %x) "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" {
  %sum = call float @exact(float %x)
  ret float %sum
}

; CHECK: attributes #0 = { "target-features"="+avx" }
; CHECK: attributes #1 = { "no-nans-fp-math"="true" }
