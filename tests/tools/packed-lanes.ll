; RUN: -passes=reg2mem
; In memory, poison in one lane of the mask would spread to the others.

; CHECK: define <4 x i8> @mask_stays(<4 x i8> %x) {
; CHECK: entry:
; CHECK:   %0 = alloca <4 x i8>, align 4
; CHECK:   %mask = icmp samesign sge <4 x i8> %x, zeroinitializer
; CHECK:   %next = add <4 x i8> %x, splat (i8 1)
; CHECK:   store <4 x i8> %next, ptr %0, align 4
; CHECK:   br label %end
; CHECK: end:
; CHECK:   %1 = load <4 x i8>, ptr %0, align 4
; CHECK:   %result = select <4 x i1> %mask, <4 x i8> %1, <4 x i8> zeroinitializer
; CHECK:   ret <4 x i8> %result
; CHECK: }
define <4 x i8> @mask_stays(<4 x i8> %x) {
entry:
  %mask = icmp samesign sge <4 x i8> %x, zeroinitializer
  %next = add <4 x i8> %x, splat (i8 1)
  br label %end
end:
  %result = select <4 x i1> %mask, <4 x i8> %next, <4 x i8> zeroinitializer
  ret <4 x i8> %result
}
