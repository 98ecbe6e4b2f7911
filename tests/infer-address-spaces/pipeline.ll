; RUN: -O2
; UNJUDGED @kernel: neither judge models addrspacecast
target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [64 x float] undef

define internal float @at(ptr %array, i64 %i) {
  %p = getelementptr inbounds float, ptr %array, i64 %i
  %x = load float, ptr %p
  ret float %x
}

; CHECK: define ptx_kernel void @kernel(ptr writeonly captures(none) %out, i64 %i) #0 {
; CHECK:   %p = getelementptr inbounds float, ptr addrspace(3) @tile, i64 %i
; CHECK:   %x = load float, ptr addrspace(3) %p, align 4
; CHECK:   store float %x, ptr %out, align 4
; CHECK:   ret void
; CHECK: }
define ptx_kernel void @kernel(ptr %out, i64 %i) {
  %x = call float @at(ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %i)
  store float %x, ptr %out
  ret void
}

; CHECK: @tile = addrspace(3) global [64 x float] undef
; CHECK: attributes #0 = { nofree norecurse nosync nounwind willreturn memory(read, argmem: write, inaccessiblemem: none, target_mem0: none, target_mem1: none) }
