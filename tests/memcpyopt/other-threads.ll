; RUN: -passes=memcpyopt
@slot = global [32 x i8] zeroinitializer
@flag = global i32 0

declare void @unlock(ptr captures(none)) nounwind willreturn memory(argmem: readwrite)
declare void @consume(ptr byval([32 x i8]) align 1)

; CHECK: define void @copy_stays_above_release(ptr noalias %out) {
; CHECK:   %item = alloca [32 x i8], align 1
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %item, ptr @slot, i64 32, i1 false)
; CHECK:   store atomic i32 1, ptr @flag release, align 4
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %item, i64 32, i1 false)
; CHECK:   ret void
; CHECK: }
define void @copy_stays_above_release(ptr noalias %out) {
  %item = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %item, ptr @slot, i64 32, i1 false)
  store atomic i32 1, ptr @flag release, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %item, i64 32, i1 false)
  ret void
}

; CHECK: define void @copy_stays_above_call_that_may_release(ptr noalias %out) {
; CHECK:   %item = alloca [32 x i8], align 1
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %item, ptr @slot, i64 32, i1 false)
; CHECK:   call void @unlock(ptr @flag)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %item, i64 32, i1 false)
; CHECK:   ret void
; CHECK: }
define void @copy_stays_above_call_that_may_release(ptr noalias %out) {
  %item = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %item, ptr @slot, i64 32, i1 false)
  call void @unlock(ptr @flag)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %item, i64 32, i1 false)
  ret void
}

; CHECK: define void @argument_stays_a_copy() {
; CHECK:   %item = alloca [32 x i8], align 1
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %item, ptr @slot, i64 32, i1 false)
; CHECK:   %old = atomicrmw add ptr @flag, i32 1 release, align 4
; CHECK:   call void @consume(ptr byval([32 x i8]) align 1 %item)
; CHECK:   ret void
; CHECK: }
define void @argument_stays_a_copy() {
  %item = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %item, ptr @slot, i64 32, i1 false)
  %old = atomicrmw add ptr @flag, i32 1 release
  call void @consume(ptr byval([32 x i8]) align 1 %item)
  ret void
}

; CHECK: define void @aggregate_is_read_above_fence(ptr noalias %out) {
; CHECK:   %item = load [4 x i64], ptr @slot, align 1
; CHECK:   fence release
; CHECK:   store [4 x i64] %item, ptr %out, align 4
; CHECK:   ret void
; CHECK: }
define void @aggregate_is_read_above_fence(ptr noalias %out) {
  %item = load [4 x i64], ptr @slot, align 1
  fence release
  store [4 x i64] %item, ptr %out
  ret void
}

; CHECK: @slot = global [32 x i8] zeroinitializer
; CHECK: @flag = global i32 0
; CHECK: attributes #0 = { nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
