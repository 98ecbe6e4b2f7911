; RUN: -passes=dse
; UNJUDGED @huge: no object is that large

; A store leaves its padding and its undefined lanes undefined, so a later write to them stays.
; CHECK: define void @padding(ptr %p) {
; CHECK:   store { i8, i32 } zeroinitializer, ptr %p, align 4
; CHECK:   %gap = getelementptr i8, ptr %p, i64 1
; CHECK:   store i8 0, ptr %gap, align 1
; CHECK:   ret void
; CHECK: }
define void @padding(ptr %p) {
  store { i8, i32 } zeroinitializer, ptr %p
  %gap = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %gap
  ret void
}

; CHECK: define void @undefined_lane(ptr %p) {
; CHECK:   store <2 x i32> <i32 0, i32 poison>, ptr %p, align 8
; CHECK:   %lane = getelementptr i8, ptr %p, i64 4
; CHECK:   store i32 0, ptr %lane, align 4
; CHECK:   ret void
; CHECK: }
define void @undefined_lane(ptr %p) {
  store <2 x i32> <i32 0, i32 poison>, ptr %p
  %lane = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %lane
  ret void
}

; The end of the first fill cannot be rounded up.
; CHECK: define void @huge(ptr %p) {
; CHECK:   %1 = getelementptr inbounds i8, ptr %p, i64 4611686018427387904
; CHECK:   call void @llvm.memset.p0.i64(ptr align 16 %1, i8 0, i64 -4611686018427387905, i1 false)
; CHECK:   call void @llvm.memset.p0.i64(ptr align 16 %p, i8 1, i64 4611686018427387904, i1 false)
; CHECK:   ret void
; CHECK: }
define void @huge(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 16 %p, i8 0, i64 -1, i1 false)
  call void @llvm.memset.p0.i64(ptr align 16 %p, i8 1, i64 4611686018427387904, i1 false)
  ret void
}

; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
