; RUN: -passes=instcombine

target datalayout = "f16:32"

@bytes = global [16 x i8] zeroinitializer

; In an array these elements would be four bytes apart.
define ptr @lanes_have_no_padding() {
  %r = getelementptr <4 x half>, ptr @bytes, i64 0, i64 3
  ret ptr %r
}
