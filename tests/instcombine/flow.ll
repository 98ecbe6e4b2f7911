; RUN: -passes=instcombine

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

declare void @opaque()

; CHECK: define i32 @like_operations(i1 %c, i32 %x, i32 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %0 = phi i32 [ %x, %entry ], [ %y, %side ]
; CHECK:   %r = add nsw i32 %0, 3
; CHECK:   ret i32 %r
; CHECK: }
define i32 @like_operations(i1 %c, i32 %x, i32 %y) {
entry:
  %a = add nsw nuw i32 %x, 3
  br i1 %c, label %side, label %join
side:
  %b = add nsw i32 %y, 3
  br label %join
join:
  %r = phi i32 [ %a, %entry ], [ %b, %side ]
  ret i32 %r
}

; CHECK: define i32 @into_a_phi(i1 %c, i32 %x) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   call void @opaque()
; CHECK:   %0 = mul i32 %x, 5
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i32 [ 20, %entry ], [ %0, %side ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @into_a_phi(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @opaque()
  br label %join
join:
  %v = phi i32 [ 4, %entry ], [ %x, %side ]
  %r = mul i32 %v, 5
  ret i32 %r
}

; CHECK: define i1 @phi_is_the_condition(i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   call void @opaque()
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = xor i1 %c, true
; CHECK:   ret i1 %r
; CHECK: }
define i1 @phi_is_the_condition(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @opaque()
  br label %join
join:
  %r = phi i1 [ true, %entry ], [ false, %side ]
  ret i1 %r
}

; CHECK: define i32 @into_a_select(i1 %c) {
; CHECK:   %r = select i1 %c, i32 6, i32 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @into_a_select(i1 %c) {
  %v = select i1 %c, i32 4, i32 6
  %r = udiv i32 24, %v
  ret i32 %r
}

; Dividing by %x whatever %c is could trap.
; CHECK: define i32 @division_is_not_speculated(i1 %c, i32 %x) {
; CHECK:   %v = select i1 %c, i32 4, i32 %x
; CHECK:   %r = udiv i32 24, %v
; CHECK:   ret i32 %r
; CHECK: }
define i32 @division_is_not_speculated(i1 %c, i32 %x) {
  %v = select i1 %c, i32 4, i32 %x
  %r = udiv i32 24, %v
  ret i32 %r
}

; CHECK: define i32 @sunk_to_its_use(i1 %c, i32 %x, i32 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %exit
; CHECK: side:
; CHECK:   %v = mul i32 %x, %y
; CHECK:   ret i32 %v
; CHECK: exit:
; CHECK:   ret i32 0
; CHECK: }
define i32 @sunk_to_its_use(i1 %c, i32 %x, i32 %y) {
entry:
  %v = mul i32 %x, %y
  br i1 %c, label %side, label %exit
side:
  ret i32 %v
exit:
  ret i32 0
}

; CHECK: define i32 @frozen_early(i32 %x) {
; CHECK:   %1 = freeze i32 %x
; CHECK:   %v = add i32 %1, 1
; CHECK:   ret i32 %v
; CHECK: }
define i32 @frozen_early(i32 %x) {
  %v = add nsw i32 %x, 1
  %r = freeze i32 %v
  ret i32 %r
}

; CHECK: define void @switch_on_a_sum(i8 %x) {
; CHECK: entry:
; CHECK:   switch i8 %x, label %exit [
; CHECK:     i8 11, label %side
; CHECK:     i8 17, label %side
; CHECK:   ]
; CHECK: side:
; CHECK:   call void @opaque()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @switch_on_a_sum(i8 %x) {
entry:
  %wide = zext i8 %x to i32
  %v = add i32 %wide, -10
  switch i32 %v, label %exit [ i32 1, label %side i32 7, label %side ]
side:
  call void @opaque()
  br label %exit
exit:
  ret void
}

; CHECK: define ptr @assumed_not_null(ptr %p) {
; CHECK:   %r = load ptr, ptr %p, align 8, !nonnull !0, !noundef !0
; CHECK:   ret ptr %r
; CHECK: }
define ptr @assumed_not_null(ptr %p) {
  %r = load ptr, ptr %p
  %valid = icmp ne ptr %r, null
  call void @llvm.assume(i1 %valid)
  ret ptr %r
}

; CHECK: define { i8, i32 } @put_together_again({ i8, i32 } %v) {
; CHECK:   ret { i8, i32 } %v
; CHECK: }
define { i8, i32 } @put_together_again({ i8, i32 } %v) {
  %a = extractvalue { i8, i32 } %v, 0
  %b = extractvalue { i8, i32 } %v, 1
  %half = insertvalue { i8, i32 } undef, i32 %b, 1
  %r = insertvalue { i8, i32 } %half, i8 %a, 0
  ret { i8, i32 } %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: !0 = !{}
