; RUN: -passes=memcpyopt

; A read or a write must not move out of its object's life.

declare void @free(ptr)
declare void @make(ptr captures(none)) memory(argmem: write) nounwind willreturn
declare void @use(ptr)

; Memory that never changes can still be freed.
; CHECK: define void @invariant_until_freed(ptr %p, ptr %q) {
; CHECK:   %v = load { i64, i64 }, ptr %p, align 4, !invariant.load !0
; CHECK:   call void @free(ptr %p)
; CHECK:   store { i64, i64 } %v, ptr %q, align 4
; CHECK:   ret void
; CHECK: }
define void @invariant_until_freed(ptr %p, ptr %q) {
  %v = load { i64, i64 }, ptr %p, !invariant.load !{}
  call void @free(ptr %p)
  store { i64, i64 } %v, ptr %q
  ret void
}

; The second start wipes the whole slot, so it must stay behind the load of the other half.
; CHECK: define i64 @started_again() {
; CHECK:   %pair = alloca [2 x i64], align 8
; CHECK:   %temporary = alloca i64, align 8
; CHECK:   %second = getelementptr i8, ptr %pair, i64 8
; CHECK:   call void @llvm.lifetime.start.p0(ptr %pair)
; CHECK:   store i64 5, ptr %second, align 4
; CHECK:   call void @make(ptr %temporary)
; CHECK:   %v = load i64, ptr %second, align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %pair)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %temporary, i64 8, i1 false)
; CHECK:   call void @use(ptr %pair)
; CHECK:   ret i64 %v
; CHECK: }
define i64 @started_again() {
  %pair = alloca [2 x i64]
  %temporary = alloca i64
  %second = getelementptr i8, ptr %pair, i64 8
  call void @llvm.lifetime.start.p0(ptr %pair)
  store i64 5, ptr %second
  call void @make(ptr %temporary)
  %v = load i64, ptr %second
  call void @llvm.lifetime.start.p0(ptr %pair)
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %temporary, i64 8, i1 false)
  call void @use(ptr %pair)
  ret i64 %v
}

; CHECK: attributes #0 = { nounwind willreturn memory(argmem: write) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: !0 = !{}
