; RUN: -passes=memcpyopt

; Calls that must keep the slot that they are given.

declare void @use(ptr)

; CHECK: define void @root(ptr noalias writable align 8 dereferenceable(8) %out) #0 gc "shadow-stack" {
; CHECK:   %slot = alloca ptr, align 8
; CHECK:   call void @llvm.gcroot(ptr %slot, ptr null)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr %slot, i64 8, i1 false)
; CHECK:   ret void
; CHECK: }
define void @root(ptr noalias writable align 8 dereferenceable(8) %out) nounwind gc "shadow-stack" {
  %slot = alloca ptr
  call void @llvm.gcroot(ptr %slot, ptr null)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr %slot, i64 8, i1 false)
  ret void
}

; CHECK: define void @guard(ptr noalias writable align 8 dereferenceable(8) %out) #0 {
; CHECK:   %slot = alloca ptr, align 8
; CHECK:   call void @llvm.stackprotector(ptr null, ptr %slot)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr %slot, i64 8, i1 false)
; CHECK:   ret void
; CHECK: }
define void @guard(ptr noalias writable align 8 dereferenceable(8) %out) nounwind {
  %slot = alloca ptr
  call void @llvm.stackprotector(ptr null, ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr %slot, i64 8, i1 false)
  ret void
}

; CHECK: define void @escaped(ptr noalias writable align 8 dereferenceable(8) %out) #0 {
; CHECK:   %slot = alloca ptr, align 8
; CHECK:   call void (...) @llvm.localescape(ptr %slot)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr %slot, i64 8, i1 false)
; CHECK:   ret void
; CHECK: }
define void @escaped(ptr noalias writable align 8 dereferenceable(8) %out) nounwind {
  %slot = alloca ptr
  call void (...) @llvm.localescape(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr %slot, i64 8, i1 false)
  ret void
}

; The original outlives the call, and the copy does not.
; CHECK: define void @dies_in_call(ptr noalias align 8 %in) {
; CHECK:   %slot = alloca ptr, align 8
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr align 8 %in, i64 8, i1 false)
; CHECK:   call void @use(ptr dead_on_return noalias readonly captures(none) %slot)
; CHECK:   ret void
; CHECK: }
define void @dies_in_call(ptr noalias align 8 %in) {
  %slot = alloca ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr align 8 %in, i64 8, i1 false)
  call void @use(ptr noalias readonly captures(none) dead_on_return %slot)
  ret void
}

; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn }
; CHECK: attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
