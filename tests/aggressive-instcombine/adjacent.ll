; RUN: -passes=aggressive-instcombine

target triple = "x86_64-unknown-linux-gnu"

@seen = global i8 0

declare void @may_leave() memory(none)

; CHECK: define i32 @load_in_order(ptr %p) {
; CHECK:   %1 = load i32, ptr %p, align 1
; CHECK:   ret i32 %1
; CHECK: }
define i32 @load_in_order(ptr %p) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %p1 = getelementptr i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 8
  %o1 = or i32 %w0, %s1
  %p2 = getelementptr i8, ptr %p, i64 2
  %b2 = load i8, ptr %p2
  %w2 = zext i8 %b2 to i32
  %s2 = shl i32 %w2, 16
  %o2 = or i32 %o1, %s2
  %p3 = getelementptr i8, ptr %p, i64 3
  %b3 = load i8, ptr %p3
  %w3 = zext i8 %b3 to i32
  %s3 = shl i32 %w3, 24
  %o3 = or i32 %o2, %s3
  ret i32 %o3
}

; CHECK: define i32 @load_reversed(ptr %p) {
; CHECK:   %1 = load i32, ptr %p, align 1
; CHECK:   %2 = call i32 @llvm.bswap.i32(i32 %1)
; CHECK:   ret i32 %2
; CHECK: }
define i32 @load_reversed(ptr %p) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %s0 = shl i32 %w0, 24
  %p1 = getelementptr i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 16
  %o1 = or i32 %s0, %s1
  %p2 = getelementptr i8, ptr %p, i64 2
  %b2 = load i8, ptr %p2
  %w2 = zext i8 %b2 to i32
  %s2 = shl i32 %w2, 8
  %o2 = or i32 %o1, %s2
  %p3 = getelementptr i8, ptr %p, i64 3
  %b3 = load i8, ptr %p3
  %w3 = zext i8 %b3 to i32
  %o3 = or i32 %o2, %w3
  ret i32 %o3
}

; CHECK: define i32 @load_three(ptr %p) {
; CHECK:   %1 = load i16, ptr %p, align 1
; CHECK:   %p2 = getelementptr i8, ptr %p, i64 2
; CHECK:   %b2 = load i8, ptr %p2, align 1
; CHECK:   %2 = zext i8 %b2 to i32
; CHECK:   %3 = shl i32 %2, 20
; CHECK:   %4 = zext i16 %1 to i32
; CHECK:   %5 = shl i32 %4, 4
; CHECK:   %6 = or i32 %3, %5
; CHECK:   ret i32 %6
; CHECK: }
define i32 @load_three(ptr %p) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %s0 = shl i32 %w0, 4
  %p1 = getelementptr i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 12
  %o1 = or i32 %s0, %s1
  %p2 = getelementptr i8, ptr %p, i64 2
  %b2 = load i8, ptr %p2
  %w2 = zext i8 %b2 to i32
  %s2 = shl i32 %w2, 20
  %o2 = or i32 %o1, %s2
  ret i32 %o2
}

; CHECK: define i32 @load_with_gap(ptr %p) {
; CHECK:   %b0 = load i8, ptr %p, align 1
; CHECK:   %w0 = zext i8 %b0 to i32
; CHECK:   %p1 = getelementptr i8, ptr %p, i64 1
; CHECK:   %b1 = load i8, ptr %p1, align 1
; CHECK:   %w1 = zext i8 %b1 to i32
; CHECK:   %s1 = shl i32 %w1, 16
; CHECK:   %o1 = or i32 %w0, %s1
; CHECK:   ret i32 %o1
; CHECK: }
define i32 @load_with_gap(ptr %p) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %p1 = getelementptr i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 16
  %o1 = or i32 %w0, %s1
  ret i32 %o1
}

; CHECK: define i32 @load_past_store(ptr %p, ptr %q) {
; CHECK:   %b0 = load i8, ptr %p, align 1
; CHECK:   %w0 = zext i8 %b0 to i32
; CHECK:   %p1 = getelementptr i8, ptr %p, i64 1
; CHECK:   store i8 7, ptr %q, align 1
; CHECK:   %b1 = load i8, ptr %p1, align 1
; CHECK:   %w1 = zext i8 %b1 to i32
; CHECK:   %s1 = shl i32 %w1, 8
; CHECK:   %o1 = or i32 %w0, %s1
; CHECK:   ret i32 %o1
; CHECK: }
define i32 @load_past_store(ptr %p, ptr %q) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 7, ptr %q
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 8
  %o1 = or i32 %w0, %s1
  ret i32 %o1
}

; CHECK: define i32 @load_past_other_store(ptr %p, ptr noalias %q) {
; CHECK:   store i8 7, ptr %q, align 1
; CHECK:   %1 = load i16, ptr %p, align 1
; CHECK:   %2 = zext i16 %1 to i32
; CHECK:   ret i32 %2
; CHECK: }
define i32 @load_past_other_store(ptr %p, ptr noalias %q) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 7, ptr %q
  %b1 = load i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 8
  %o1 = or i32 %w0, %s1
  ret i32 %o1
}

; CHECK: define i32 @load_volatile(ptr %p) {
; CHECK:   %b0 = load i8, ptr %p, align 1
; CHECK:   %w0 = zext i8 %b0 to i32
; CHECK:   %p1 = getelementptr i8, ptr %p, i64 1
; CHECK:   %b1 = load volatile i8, ptr %p1, align 1
; CHECK:   %w1 = zext i8 %b1 to i32
; CHECK:   %s1 = shl i32 %w1, 8
; CHECK:   %o1 = or i32 %w0, %s1
; CHECK:   ret i32 %o1
; CHECK: }
define i32 @load_volatile(ptr %p) {
  %b0 = load i8, ptr %p
  %w0 = zext i8 %b0 to i32
  %p1 = getelementptr i8, ptr %p, i64 1
  %b1 = load volatile i8, ptr %p1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 8
  %o1 = or i32 %w0, %s1
  ret i32 %o1
}

; CHECK: define i32 @load_shifted_out(ptr %p) {
; CHECK:   %p1 = getelementptr i8, ptr %p, i64 1
; CHECK:   %low = load i8, ptr %p, align 1
; CHECK:   %high = load i8, ptr %p1, align 1
; CHECK:   %a = zext i8 %low to i32
; CHECK:   %short = zext i8 %high to i12
; CHECK:   %cut = shl i12 %short, 8
; CHECK:   %b = zext i12 %cut to i32
; CHECK:   %r = or i32 %a, %b
; CHECK:   ret i32 %r
; CHECK: }
define i32 @load_shifted_out(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %p
  %high = load i8, ptr %p1
  %a = zext i8 %low to i32
  %short = zext i8 %high to i12
  %cut = shl i12 %short, 8
  %b = zext i12 %cut to i32
  %r = or i32 %a, %b
  ret i32 %r
}

; CHECK: define void @store_in_order(ptr %p, i32 %x) {
; CHECK:   store i32 %x, ptr %p, align 1
; CHECK:   ret void
; CHECK: }
define void @store_in_order(ptr %p, i32 %x) {
  %b0 = trunc i32 %x to i8
  store i8 %b0, ptr %p
  %p1 = getelementptr i8, ptr %p, i64 1
  %s1 = lshr i32 %x, 8
  %b1 = trunc i32 %s1 to i8
  store i8 %b1, ptr %p1
  %p2 = getelementptr i8, ptr %p, i64 2
  %s2 = lshr i32 %x, 16
  %b2 = trunc i32 %s2 to i8
  store i8 %b2, ptr %p2
  %p3 = getelementptr i8, ptr %p, i64 3
  %s3 = lshr i32 %x, 24
  %b3 = trunc i32 %s3 to i8
  store i8 %b3, ptr %p3
  ret void
}

; CHECK: define void @store_reversed(ptr %p, i32 %x) {
; CHECK:   %1 = lshr i32 %x, 16
; CHECK:   %2 = trunc i32 %1 to i16
; CHECK:   %3 = call i16 @llvm.bswap.i16(i16 %2)
; CHECK:   store i16 %3, ptr %p, align 1
; CHECK:   ret void
; CHECK: }
define void @store_reversed(ptr %p, i32 %x) {
  %s0 = lshr i32 %x, 24
  %b0 = trunc i32 %s0 to i8
  store i8 %b0, ptr %p
  %p1 = getelementptr i8, ptr %p, i64 1
  %s1 = lshr i32 %x, 16
  %b1 = trunc i32 %s1 to i8
  store i8 %b1, ptr %p1
  ret void
}

; CHECK: define void @store_past_load(ptr %p, ptr %q, i32 %x) {
; CHECK:   %b0 = trunc i32 %x to i8
; CHECK:   store i8 %b0, ptr %p, align 1
; CHECK:   %p1 = getelementptr i8, ptr %p, i64 1
; CHECK:   %seen = load i8, ptr %q, align 1
; CHECK:   store i8 %seen, ptr @seen, align 1
; CHECK:   %s1 = lshr i32 %x, 8
; CHECK:   %b1 = trunc i32 %s1 to i8
; CHECK:   store i8 %b1, ptr %p1, align 1
; CHECK:   ret void
; CHECK: }
define void @store_past_load(ptr %p, ptr %q, i32 %x) {
  %b0 = trunc i32 %x to i8
  store i8 %b0, ptr %p
  %p1 = getelementptr i8, ptr %p, i64 1
  %seen = load i8, ptr %q
  store i8 %seen, ptr @seen
  %s1 = lshr i32 %x, 8
  %b1 = trunc i32 %s1 to i8
  store i8 %b1, ptr %p1
  ret void
}

; CHECK: define void @store_past_exit(ptr %p, i32 %x) {
; CHECK:   %b0 = trunc i32 %x to i8
; CHECK:   store i8 %b0, ptr %p, align 1
; CHECK:   %p1 = getelementptr i8, ptr %p, i64 1
; CHECK:   call void @may_leave()
; CHECK:   %s1 = lshr i32 %x, 8
; CHECK:   %b1 = trunc i32 %s1 to i8
; CHECK:   store i8 %b1, ptr %p1, align 1
; CHECK:   ret void
; CHECK: }
define void @store_past_exit(ptr %p, i32 %x) {
  %b0 = trunc i32 %x to i8
  store i8 %b0, ptr %p
  %p1 = getelementptr i8, ptr %p, i64 1
  call void @may_leave()
  %s1 = lshr i32 %x, 8
  %b1 = trunc i32 %s1 to i8
  store i8 %b1, ptr %p1
  ret void
}

; CHECK: @seen = global i8 0
; CHECK: attributes #0 = { memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
