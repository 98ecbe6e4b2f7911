; RUN: -passes=dse
declare void @may_jump() nounwind
declare void @returns() nounwind willreturn
declare void @unlock(ptr captures(none)) nounwind willreturn memory(argmem: readwrite)
declare noalias ptr @malloc(i64) nounwind willreturn memory(inaccessiblemem: readwrite)
@data = global i32 0
@lock = global i32 0
@latest = global ptr null

; CHECK: define void @seen_after_jump(ptr noalias %progress) {
; CHECK:   store i32 1, ptr %progress, align 4
; CHECK:   call void @may_jump()
; CHECK:   store i32 2, ptr %progress, align 4
; CHECK:   ret void
; CHECK: }
define void @seen_after_jump(ptr noalias %progress) {
  store i32 1, ptr %progress
  call void @may_jump()
  store i32 2, ptr %progress
  ret void
}

; CHECK: define void @call_comes_back(ptr noalias %progress) {
; CHECK:   call void @returns()
; CHECK:   store i32 2, ptr %progress, align 4
; CHECK:   ret void
; CHECK: }
define void @call_comes_back(ptr noalias %progress) {
  store i32 1, ptr %progress
  call void @returns()
  store i32 2, ptr %progress
  ret void
}

; CHECK: define void @seen_while_unlocked() {
; CHECK:   store i32 1, ptr @data, align 4
; CHECK:   call void @unlock(ptr @lock)
; CHECK:   store i32 2, ptr @data, align 4
; CHECK:   ret void
; CHECK: }
define void @seen_while_unlocked() {
  store i32 1, ptr @data
  call void @unlock(ptr @lock)
  store i32 2, ptr @data
  ret void
}

; CHECK: define void @atomic_store_leaves_the_first_visible() {
; CHECK:   %cell = call ptr @malloc(i64 4)
; CHECK:   store i32 1, ptr %cell, align 4
; CHECK:   fence release
; CHECK:   store atomic i32 2, ptr %cell monotonic, align 4
; CHECK:   store atomic ptr %cell, ptr @latest monotonic, align 8
; CHECK:   ret void
; CHECK: }
define void @atomic_store_leaves_the_first_visible() {
  %cell = call ptr @malloc(i64 4)
  store i32 1, ptr %cell
  fence release
  store atomic i32 2, ptr %cell monotonic, align 4
  store atomic ptr %cell, ptr @latest monotonic, align 8
  ret void
}

; CHECK: define ptr @undef_over_fresh_memory() {
; CHECK:   %cell = call ptr @malloc(i64 32)
; CHECK:   ret ptr %cell
; CHECK: }
define ptr @undef_over_fresh_memory() {
  %cell = call ptr @malloc(i64 32)
  call void @llvm.memset.p0.i64(ptr %cell, i8 undef, i64 32, i1 false)
  ret ptr %cell
}


; CHECK: define void @overwrite_after_gather(ptr initializes((0, 4)) %p, <2 x ptr> %v, ptr %out) #4 {
; CHECK:   %first = extractelement <2 x ptr> %v, i32 0
; CHECK:   %old = load i32, ptr %first, align 4
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   store i32 %old, ptr %out, align 4
; CHECK:   ret void
; CHECK: }
define void @overwrite_after_gather(ptr initializes((0, 4)) %p, <2 x ptr> %v, ptr %out) nosync nounwind willreturn memory(argmem: readwrite) {
  %first = extractelement <2 x ptr> %v, i32 0
  %old = load i32, ptr %first
  store i32 2, ptr %p
  store i32 %old, ptr %out
  ret void
}

; CHECK: define void @read_through_vector_of_pointers(ptr %p, ptr noalias %out) {
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   %v = insertelement <2 x ptr> zeroinitializer, ptr %p, i32 0
; CHECK:   call void @overwrite_after_gather(ptr %p, <2 x ptr> %v, ptr %out)
; CHECK:   ret void
; CHECK: }
define void @read_through_vector_of_pointers(ptr %p, ptr noalias %out) {
  store i32 1, ptr %p
  %v = insertelement <2 x ptr> zeroinitializer, ptr %p, i32 0
  call void @overwrite_after_gather(ptr %p, <2 x ptr> %v, ptr %out)
  ret void
}

; CHECK: @data = global i32 0
; CHECK: @lock = global i32 0
; CHECK: @latest = global ptr null
; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { nounwind willreturn }
; CHECK: attributes #2 = { nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #3 = { nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #4 = { nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #5 = { nocallback nofree nounwind willreturn memory(argmem: write) }
