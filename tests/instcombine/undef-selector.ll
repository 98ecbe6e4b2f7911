; RUN: -passes=instcombine

; The undef lane may pick any byte of the three tables, so none of them may become poison.
; CHECK: define <8 x i8> @any_byte_may_be_picked(<16 x i8> %a, <16 x i8> %b, <16 x i8> %c, i8 %x) {
; CHECK:   %first = insertelement <16 x i8> %a, i8 %x, i64 5
; CHECK:   %r = call <8 x i8> @llvm.aarch64.neon.tbl3.v8i8(<16 x i8> %first, <16 x i8> %b, <16 x i8> %c, <8 x i8> <i8 0, i8 16, i8 32, i8 undef, i8 0, i8 0, i8 0, i8 0>)
; CHECK:   ret <8 x i8> %r
; CHECK: }
define <8 x i8> @any_byte_may_be_picked(<16 x i8> %a, <16 x i8> %b, <16 x i8> %c, i8 %x) {
  %first = insertelement <16 x i8> %a, i8 %x, i64 5
  %r = call <8 x i8> @llvm.aarch64.neon.tbl3.v8i8(<16 x i8> %first, <16 x i8> %b, <16 x i8> %c, <8 x i8> <i8 0, i8 16, i8 32, i8 undef, i8 0, i8 0, i8 0, i8 0>)
  ret <8 x i8> %r
}

declare <8 x i8> @llvm.aarch64.neon.tbl3.v8i8(<16 x i8>, <16 x i8>, <16 x i8>, <8 x i8>)
