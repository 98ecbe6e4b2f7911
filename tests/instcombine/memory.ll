; RUN: -passes=instcombine

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

@primes = private constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare void @opaque()

; CHECK: define i32 @past_another_field(ptr %p, i32 %x) {
; CHECK:   store i32 %x, ptr %p, align 4
; CHECK:   %next = getelementptr i8, ptr %p, i64 4
; CHECK:   store i32 0, ptr %next, align 4
; CHECK:   ret i32 %x
; CHECK: }
define i32 @past_another_field(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %next
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define i32 @not_past_an_overlap(ptr %p, i32 %x) {
; CHECK:   store i32 %x, ptr %p, align 4
; CHECK:   %inside = getelementptr i8, ptr %p, i64 3
; CHECK:   store i8 0, ptr %inside, align 1
; CHECK:   %r = load i32, ptr %p, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @not_past_an_overlap(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %inside = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %inside
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define i32 @past_another_type(ptr %p, ptr %q) {
; CHECK:   store i32 1, ptr %p, align 4, !tbaa !0
; CHECK:   store float 2.000000e+00, ptr %q, align 4, !tbaa !4
; CHECK:   ret i32 1
; CHECK: }
define i32 @past_another_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

; CHECK: define i32 @not_past_a_character(ptr %p, ptr %q) {
; CHECK:   store i32 1, ptr %p, align 4, !tbaa !0
; CHECK:   store i8 2, ptr %q, align 1, !tbaa !6
; CHECK:   %r = load i32, ptr %p, align 4, !tbaa !0
; CHECK:   ret i32 %r
; CHECK: }
define i32 @not_past_a_character(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i8 2, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

; CHECK: define i32 @reused_load_loses_its_range(ptr %p) {
; CHECK:   %a = load i32, ptr %p, align 4
; CHECK:   %r = mul i32 %a, %a
; CHECK:   ret i32 %r
; CHECK: }
define i32 @reused_load_loses_its_range(ptr %p) {
  %a = load i32, ptr %p, !range !7
  %b = load i32, ptr %p
  %r = mul i32 %a, %b
  ret i32 %r
}

; CHECK: define void @overwritten(ptr %p) {
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   call void @opaque()
; CHECK:   store i32 3, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @overwritten(ptr %p) {
  store i16 1, ptr %p
  store i32 2, ptr %p
  call void @opaque()
  store i32 3, ptr %p
  ret void
}

; CHECK: define void @stores_meet(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   br i1 %c, label %yes, label %no
; CHECK: yes:
; CHECK:   br label %join
; CHECK: no:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %0 = phi i32 [ 2, %no ], [ 1, %yes ]
; CHECK:   store i32 %0, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @stores_meet(i1 %c, ptr %p) {
entry:
  br i1 %c, label %yes, label %no
yes:
  store i32 1, ptr %p
  br label %join
no:
  store i32 2, ptr %p
  br label %join
join:
  ret void
}

; CHECK: define i1 @unread_object() {
; CHECK:   ret i1 false
; CHECK: }
define i1 @unread_object() {
  %p = call ptr @malloc(i64 8)
  store i64 1, ptr %p
  %failed = icmp eq ptr %p, null
  call void @free(ptr %p)
  ret i1 %failed
}

; CHECK: define i32 @copy_of_a_constant(i64 %i) {
; CHECK:   %p = getelementptr i32, ptr @primes, i64 %i
; CHECK:   %r = load i32, ptr %p, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @copy_of_a_constant(i64 %i) {
  %a = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @primes, i64 16, i1 false)
  %p = getelementptr i32, ptr %a, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define void @small_transfers(ptr %p, ptr %q) {
; CHECK:   call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
; CHECK:   call void @opaque()
; CHECK:   %1 = load i8, ptr %q, align 1
; CHECK:   store i8 %1, ptr %p, align 1
; CHECK:   call void @opaque()
; CHECK:   %slot = alloca i32, align 4
; CHECK:   store ptr %slot, ptr %p, align 8
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr %q, i64 4, i1 false)
; CHECK:   call void @opaque()
; CHECK:   store volatile i16 257, ptr %q, align 1
; CHECK:   ret void
; CHECK: }
define void @small_transfers(ptr %p, ptr %q) {
  ; One poison byte must not spread to the other three.
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  call void @opaque()
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 false)
  call void @opaque()
  %slot = alloca i32
  store ptr %slot, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %q, i64 4, i1 false)
  call void @opaque()
  call void @llvm.memset.p0.i64(ptr %q, i8 1, i64 2, i1 true)
  ret void
}

; CHECK: define i32 @never_null(i1 %c, ptr %p) {
; CHECK:   %r = load i32, ptr %p, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @never_null(i1 %c, ptr %p) {
  %q = select i1 %c, ptr null, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}

; CHECK: define i8 @idle_update(ptr %p) {
; CHECK:   %r = atomicrmw or ptr %p, i8 0 acquire, align 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @idle_update(ptr %p) {
  %r = atomicrmw and ptr %p, i8 -1 acquire
  ret i8 %r
}

; CHECK: define i32 @member_of_a_load(ptr %p) {
; CHECK:   %1 = getelementptr inbounds nuw i8, ptr %p, i64 4
; CHECK:   %r = load i32, ptr %1, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @member_of_a_load(ptr %p) {
  %whole = load { i8, i32 }, ptr %p
  %r = extractvalue { i8, i32 } %whole, 1
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!7 = !{i32 0, i32 9}


; CHECK: define i64 @pointer_is_not_made_of_a_loaded_integer(ptr %p) {
; CHECK:   %bits = load i64, ptr %p, align 8
; CHECK:   %pointer = load ptr, ptr %p, align 8
; CHECK:   store i8 0, ptr %pointer, align 1
; CHECK:   ret i64 %bits
; CHECK: }
define i64 @pointer_is_not_made_of_a_loaded_integer(ptr %p) {
  %bits = load i64, ptr %p
  %pointer = load ptr, ptr %p
  store i8 0, ptr %pointer
  ret i64 %bits
}

; CHECK: @primes = private constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
; CHECK: !0 = !{!1, !1, i64 0}
; CHECK: !1 = !{!"int", !2, i64 0}
; CHECK: !2 = !{!"char", !3, i64 0}
; CHECK: !3 = !{!"root"}
; CHECK: !4 = !{!5, !5, i64 0}
; CHECK: !5 = !{!"float", !2, i64 0}
; CHECK: !6 = !{!2, !2, i64 0}
