; RUN: -passes='dse'
target datalayout = "e-i64:64-n8:16:32:64"

declare void @may_throw() memory(none)
declare void @look(ptr captures(none)) memory(argmem: read) nounwind willreturn
declare noalias ptr @malloc(i64)
declare void @free(ptr captures(none)) nounwind

; Overwritten on both paths, the second time in two halves.
; CHECK: define void @both_paths(i1 %c, ptr %p, i32 %v) {
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   ret void
; CHECK: right:
; CHECK:   store i16 2, ptr %p, align 2
; CHECK:   %q = getelementptr i8, ptr %p, i64 2
; CHECK:   store i16 3, ptr %q, align 2
; CHECK:   ret void
; CHECK: }
define void @both_paths(i1 %c, ptr %p, i32 %v) {
  store i32 %v, ptr %p
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  ret void
right:
  store i16 2, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  store i16 3, ptr %q
  ret void
}

; Overwritten on one path only: no change.
; CHECK: define void @one_path(i1 %c, ptr %p) {
; CHECK:   store i32 0, ptr %p, align 4
; CHECK:   br i1 %c, label %left, label %end
; CHECK: left:
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   br label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @one_path(i1 %c, ptr %p) {
  store i32 0, ptr %p
  br i1 %c, label %left, label %end
left:
  store i32 1, ptr %p
  br label %end
end:
  ret void
}

; A slot's last store is dead, and so is a store to memory that is then freed.
; CHECK: define void @ends(ptr %heap) {
; CHECK:   %s = alloca i32, align 4
; CHECK:   store i32 1, ptr %s, align 4
; CHECK:   call void @look(ptr %s)
; CHECK:   call void @free(ptr %heap)
; CHECK:   ret void
; CHECK: }
define void @ends(ptr %heap) {
  %s = alloca i32
  store i32 1, ptr %s
  call void @look(ptr %s)
  store i32 2, ptr %s
  store i32 3, ptr %heap
  call void @free(ptr %heap)
  ret void
}

; A caller that catches can see the argument, but not the slot.
; CHECK: define void @unwinding(ptr %p) {
; CHECK:   %s = alloca i32, align 4
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   call void @may_throw()
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   store i32 2, ptr %s, align 4
; CHECK:   call void @look(ptr %s)
; CHECK:   ret void
; CHECK: }
define void @unwinding(ptr %p) {
  %s = alloca i32
  store i32 1, ptr %p
  store i32 1, ptr %s
  call void @may_throw()
  store i32 2, ptr %p
  store i32 2, ptr %s
  call void @look(ptr %s)
  ret void
}

; The next round writes another element: no change.
; CHECK: define void @moving_address(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %q = getelementptr i8, ptr %p, i64 %i
; CHECK:   store i8 0, ptr %q, align 1
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 4
; CHECK:   br i1 %more, label %latch, label %end
; CHECK: latch:
; CHECK:   store i8 1, ptr %q, align 1
; CHECK:   br label %loop
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @moving_address(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %q = getelementptr i8, ptr %p, i64 %i
  store i8 0, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %latch, label %end
latch:
  store i8 1, ptr %q
  br label %loop
end:
  ret void
}

; Volatile stores stay, and a release publishes what comes before it.
; CHECK: define void @ordered(ptr %p, ptr noalias %q) {
; CHECK:   store volatile i32 1, ptr %q, align 4
; CHECK:   store volatile i32 2, ptr %q, align 4
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   store atomic i32 1, ptr %q release, align 4
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @ordered(ptr %p, ptr noalias %q) {
  store volatile i32 1, ptr %q
  store volatile i32 2, ptr %q
  store i32 1, ptr %p
  store atomic i32 1, ptr %q release, align 4
  store i32 2, ptr %p
  ret void
}

; A fill loses the part that is overwritten.
; CHECK: define void @shortened(ptr %p) {
; CHECK:   %1 = getelementptr inbounds i8, ptr %p, i64 32
; CHECK:   call void @llvm.memset.p0.i64(ptr align 8 %1, i8 0, i64 32, i1 false)
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 32, i1 false)
; CHECK:   ret void
; CHECK: }
define void @shortened(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 64, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 32, i1 false)
  ret void
}

; A store of what a fill left there goes, and a constant joins a wider one.
; CHECK: define void @needless(ptr noalias %p, ptr %q) {
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
; CHECK:   store i32 5, ptr %q, align 4
; CHECK:   ret void
; CHECK: }
define void @needless(ptr noalias %p, ptr %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
  store i32 0, ptr %p
  store i32 0, ptr %q
  store i8 5, ptr %q
  ret void
}

; An allocation that is zeroed whole.
; CHECK: define ptr @zeroed() {
; CHECK:   %p = call ptr @calloc(i64 1, i64 24)
; CHECK:   ret ptr %p
; CHECK: }
define ptr @zeroed() {
  %p = call ptr @malloc(i64 24)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 24, i1 false)
  ret ptr %p
}

; CHECK: attributes #0 = { memory(none) }
; CHECK: attributes #1 = { nounwind willreturn memory(argmem: read) }
; CHECK: attributes #2 = { nounwind }
; CHECK: attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: write) }
