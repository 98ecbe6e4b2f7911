; RUN: -passes=coro-elide
; UNJUDGED @destroyed: no judge models coroutines; `crates/cli/tests/coroutines` runs them

@parts = private constant [3 x ptr] [ptr @resume, ptr @destroy, ptr @cleanup]

declare fastcc void @resume(ptr align 8 dereferenceable(24))
declare fastcc void @destroy(ptr)
declare fastcc void @cleanup(ptr)
declare ptr @allocate_if(i1)
declare void @may_throw()
declare void @may_jump() nounwind
declare void @look(ptr) nounwind willreturn memory(read)

; CHECK: define void @destroyed() {
; CHECK:   %frame = alloca [24 x i8], align 8
; CHECK:   %memory = call ptr @allocate_if(i1 false)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %frame)
; CHECK:   call void @look(ptr %frame)
; CHECK:   call fastcc void @cleanup(ptr %frame)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %frame)
; CHECK:   ret void
; CHECK: }
define void @destroyed() {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
  %allocates = call i1 @llvm.coro.alloc(token %id)
  %memory = call ptr @allocate_if(i1 %allocates)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  tail call void @look(ptr %frame)
  %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
  call fastcc void %destroy(ptr %frame)
  ret void
}

; CHECK: define ptr @returned_on_one_path(i1 %c) {
; CHECK:   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
; CHECK:   %allocates = call i1 @llvm.coro.alloc(token %id)
; CHECK:   %memory = call ptr @allocate_if(i1 %allocates)
; CHECK:   %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
; CHECK:   br i1 %c, label %end, label %keep
; CHECK: keep:
; CHECK:   ret ptr %frame
; CHECK: end:
; CHECK:   %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
; CHECK:   call fastcc void %destroy(ptr %frame)
; CHECK:   ret ptr null
; CHECK: }
define ptr @returned_on_one_path(i1 %c) {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
  %allocates = call i1 @llvm.coro.alloc(token %id)
  %memory = call ptr @allocate_if(i1 %allocates)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br i1 %c, label %end, label %keep
keep:
  ret ptr %frame
end:
  %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
  call fastcc void %destroy(ptr %frame)
  ret ptr null
}

; CHECK: define void @left_by_an_exception() {
; CHECK:   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
; CHECK:   %allocates = call i1 @llvm.coro.alloc(token %id)
; CHECK:   %memory = call ptr @allocate_if(i1 %allocates)
; CHECK:   %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
; CHECK:   call void @may_throw()
; CHECK:   %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
; CHECK:   call fastcc void %destroy(ptr %frame)
; CHECK:   ret void
; CHECK: }
define void @left_by_an_exception() {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
  %allocates = call i1 @llvm.coro.alloc(token %id)
  %memory = call ptr @allocate_if(i1 %allocates)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @may_throw()
  %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
  call fastcc void %destroy(ptr %frame)
  ret void
}

; CHECK: define void @left_by_an_uncaught_exception() personality ptr @may_throw {
; CHECK:   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
; CHECK:   %allocates = call i1 @llvm.coro.alloc(token %id)
; CHECK:   %frame = call ptr @llvm.coro.begin(token %id, ptr null)
; CHECK:   invoke void @may_throw()
; CHECK:           to label %end unwind label %pad
; CHECK: pad:
; CHECK:   %exception = landingpad { ptr, i32 }
; CHECK:           catch ptr @parts
; CHECK:   br label %end
; CHECK: end:
; CHECK:   %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
; CHECK:   call fastcc void %destroy(ptr %frame)
; CHECK:   ret void
; CHECK: }
define void @left_by_an_uncaught_exception() personality ptr @may_throw {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
  %allocates = call i1 @llvm.coro.alloc(token %id)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  invoke void @may_throw() to label %end unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @parts
  br label %end
end:
  %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
  call fastcc void %destroy(ptr %frame)
  ret void
}

; CHECK: define void @left_by_a_jump(ptr %owner) {
; CHECK:   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
; CHECK:   %allocates = call i1 @llvm.coro.alloc(token %id)
; CHECK:   %memory = call ptr @allocate_if(i1 %allocates)
; CHECK:   %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
; CHECK:   store ptr %frame, ptr %owner, align 8
; CHECK:   call void @may_jump()
; CHECK:   %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
; CHECK:   call fastcc void %destroy(ptr %frame)
; CHECK:   ret void
; CHECK: }
define void @left_by_a_jump(ptr %owner) {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
  %allocates = call i1 @llvm.coro.alloc(token %id)
  %memory = call ptr @allocate_if(i1 %allocates)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  store ptr %frame, ptr %owner
  call void @may_jump()
  %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
  call fastcc void %destroy(ptr %frame)
  ret void
}

; CHECK: define void @made_again(i1 %c) {
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
; CHECK:   %allocates = call i1 @llvm.coro.alloc(token %id)
; CHECK:   %memory = call ptr @allocate_if(i1 %allocates)
; CHECK:   %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
; CHECK:   br i1 %c, label %loop, label %end
; CHECK: end:
; CHECK:   %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
; CHECK:   call fastcc void %destroy(ptr %frame)
; CHECK:   ret void
; CHECK: }
define void @made_again(i1 %c) {
  br label %loop
loop:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
  %allocates = call i1 @llvm.coro.alloc(token %id)
  %memory = call ptr @allocate_if(i1 %allocates)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br i1 %c, label %loop, label %end
end:
  %destroy = call ptr @llvm.coro.subfn.addr(ptr %frame, i8 1)
  call fastcc void %destroy(ptr %frame)
  ret void
}

; CHECK: @parts = private constant [3 x ptr] [ptr @resume, ptr @destroy, ptr @cleanup]
; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { nounwind willreturn memory(read) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
