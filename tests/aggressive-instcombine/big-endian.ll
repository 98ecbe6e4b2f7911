; RUN: -passes=aggressive-instcombine

target datalayout = "E"

; CHECK: define i32 @load_in_order(ptr %p) {
; CHECK:   %1 = load i16, ptr %p, align 1
; CHECK:   %2 = zext i16 %1 to i32
; CHECK:   ret i32 %2
; CHECK: }
define i32 @load_in_order(ptr %p) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %s0 = shl i32 %w0, 8
  %p1 = getelementptr i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %o1 = or i32 %s0, %w1
  ret i32 %o1
}

; CHECK: define i32 @load_reversed(ptr %p) {
; CHECK:   %1 = load i16, ptr %p, align 1
; CHECK:   %2 = call i16 @llvm.bswap.i16(i16 %1)
; CHECK:   %3 = zext i16 %2 to i32
; CHECK:   ret i32 %3
; CHECK: }
define i32 @load_reversed(ptr %p) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %p1 = getelementptr i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 8
  %o1 = or i32 %w0, %s1
  ret i32 %o1
}

; CHECK: define void @store_in_order(ptr %p, i32 %x) {
; CHECK:   store i32 %x, ptr %p, align 1
; CHECK:   ret void
; CHECK: }
define void @store_in_order(ptr %p, i32 %x) {
  %s0 = lshr i32 %x, 24
  %b0 = trunc i32 %s0 to i8
  store i8 %b0, ptr %p
  %p1 = getelementptr i8, ptr %p, i64 1
  %s1 = lshr i32 %x, 16
  %b1 = trunc i32 %s1 to i8
  store i8 %b1, ptr %p1
  %p2 = getelementptr i8, ptr %p, i64 2
  %s2 = lshr i32 %x, 8
  %b2 = trunc i32 %s2 to i8
  store i8 %b2, ptr %p2
  %p3 = getelementptr i8, ptr %p, i64 3
  %b3 = trunc i32 %x to i8
  store i8 %b3, ptr %p3
  ret void
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
