; RUN: -passes=infer-address-spaces
target triple = "x86_64-unknown-linux-gnu"

; CHECK: define i8 @f(ptr addrspace(1) %p) {
; CHECK:   %flat = addrspacecast ptr addrspace(1) %p to ptr
; CHECK:   %x = load i8, ptr %flat, align 1
; CHECK:   ret i8 %x
; CHECK: }
define i8 @f(ptr addrspace(1) %p) {
  %flat = addrspacecast ptr addrspace(1) %p to ptr
  %x = load i8, ptr %flat
  ret i8 %x
}
