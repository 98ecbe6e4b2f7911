; RUN: -passes=instcombine

target datalayout = "f16:32"

@bytes = global [16 x i8] zeroinitializer

; In an array these elements would be four bytes apart.
; CHECK: define ptr @lanes_have_no_padding() {
; CHECK:   ret ptr getelementptr inbounds nuw (i8, ptr @bytes, i64 6)
; CHECK: }
define ptr @lanes_have_no_padding() {
  %r = getelementptr <4 x half>, ptr @bytes, i64 0, i64 3
  ret ptr %r
}

; CHECK: @bytes = global [16 x i8] zeroinitializer
