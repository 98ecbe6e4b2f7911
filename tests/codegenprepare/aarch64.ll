; RUN: -passes=codegenprepare
target datalayout = "e-m:e-i64:64-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

; Far fields share a base, and no flag survives the move.
; CHECK: define void @far(ptr %p) {
; CHECK:   %1 = getelementptr i8, ptr %p, i64 36864
; CHECK:   %a = getelementptr i8, ptr %1, i64 3136
; CHECK:   %b = getelementptr i8, ptr %1, i64 3140
; CHECK:   store i32 1, ptr %a, align 4
; CHECK:   store i32 2, ptr %b, align 4
; CHECK:   ret void
; CHECK: }
define void @far(ptr %p) {
  %a = getelementptr inbounds nuw i8, ptr %p, i64 40000
  %b = getelementptr inbounds nuw i8, ptr %p, i64 40004
  store i32 1, ptr %a
  store i32 2, ptr %b
  ret void
}

; An index and an offset do not fit one mode, so only the offset moves.
; CHECK: define i32 @partly(ptr %p, i64 %i, i1 %c) {
; CHECK: entry:
; CHECK:   %row = getelementptr i32, ptr %p, i64 %i
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %field.sunk = getelementptr i8, ptr %row, i64 12
; CHECK:   %v = load i32, ptr %field.sunk, align 4
; CHECK:   ret i32 %v
; CHECK: else:
; CHECK:   ret i32 0
; CHECK: }
define i32 @partly(ptr %p, i64 %i, i1 %c) {
entry:
  %row = getelementptr i32, ptr %p, i64 %i
  %field = getelementptr i8, ptr %row, i64 12
  br i1 %c, label %then, label %else
then:
  %v = load i32, ptr %field
  ret i32 %v
else:
  ret i32 0
}

; The shift joins its mask in one extraction.
; CHECK: define i64 @field(i64 %x, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %high.sunk = lshr i64 %x, 20
; CHECK:   %bits = and i64 %high.sunk, 255
; CHECK:   ret i64 %bits
; CHECK: else:
; CHECK:   ret i64 0
; CHECK: }
define i64 @field(i64 %x, i1 %c) {
entry:
  %high = lshr i64 %x, 20
  br i1 %c, label %then, label %else
then:
  %bits = and i64 %high, 255
  ret i64 %bits
else:
  ret i64 0
}

; The gather gets a scalar base.
; CHECK: define <2 x i32> @gather(ptr %table, <2 x i64> %indices) {
; CHECK:   %1 = getelementptr [4 x [8 x i32]], ptr %table, i64 0, i64 1
; CHECK:   %2 = getelementptr i32, ptr %1, <2 x i64> %indices
; CHECK:   %v = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %2, <2 x i1> splat (i1 true), <2 x i32> poison)
; CHECK:   ret <2 x i32> %v
; CHECK: }
define <2 x i32> @gather(ptr %table, <2 x i64> %indices) {
  %addresses = getelementptr [4 x [8 x i32]], ptr %table, i64 0, i64 1, <2 x i64> %indices
  %v = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %addresses, <2 x i1> splat (i1 true), <2 x i32> poison)
  ret <2 x i32> %v
}

; Unchanged: the instruction handles zero.
; CHECK: define i32 @count(i32 %x) {
; CHECK:   %zeros = call i32 @llvm.cttz.i32(i32 %x, i1 false)
; CHECK:   ret i32 %zeros
; CHECK: }
define i32 @count(i32 %x) {
  %zeros = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %zeros
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(read) }
