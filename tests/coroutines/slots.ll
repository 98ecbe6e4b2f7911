; RUN: -passes='coro-split<reuse-storage>,coro-cleanup'
; UNJUDGED @shared @on_stack @early_and_aligned: no judge models coroutines; `crates/cli/tests/coroutines` runs them

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(...)

; CHECK: define ptr @shared() {
; CHECK: entry:
; CHECK:   %memory = call ptr @malloc(i64 64)
; CHECK:   store ptr @shared.resume, ptr %memory, align 8
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %memory, i64 8
; CHECK:   store ptr @shared.destroy, ptr %0, align 8
; CHECK:   %second.field = getelementptr inbounds nuw i8, ptr %memory, i64 17
; CHECK:   %first.field = getelementptr inbounds nuw i8, ptr %memory, i64 17
; CHECK:   fence syncscope("singlethread") acq_rel
; CHECK:   call void (...) @use(ptr %first.field)
; CHECK:   %1 = getelementptr inbounds nuw i8, ptr %memory, i64 16
; CHECK:   store i8 0, ptr %1, align 1
; CHECK:   ret ptr %memory
; CHECK: }
define ptr @shared() presplitcoroutine {
entry:
  %first = alloca [40 x i8]
  %second = alloca [32 x i8]
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @llvm.lifetime.start.p0(ptr %first)
  call void (...) @use(ptr %first)
  %how1 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how1, label %return [ i8 0, label %between
                                  i8 1, label %destroy ]
between:
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void (...) @use(ptr %second)
  %how2 = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %how2, label %return [ i8 0, label %destroy
                                  i8 1, label %destroy ]
destroy:
  %block = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %block)
  br label %return
return:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %frame
}

; CHECK: define ptr @on_stack() {
; CHECK: entry:
; CHECK:   %brief = alloca i64, align 8
; CHECK:   %overwritten = alloca i32, align 4
; CHECK:   %outside = alloca i64, align 8, !coro.outside.frame !0
; CHECK:   %memory = call ptr @malloc(i64 16)
; CHECK:   store ptr @on_stack.resume, ptr %memory, align 8
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %memory, i64 8
; CHECK:   store ptr @on_stack.destroy, ptr %0, align 8
; CHECK:   store i32 1, ptr %overwritten, align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %brief)
; CHECK:   call void (...) @use(ptr %brief, ptr %outside)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %brief)
; CHECK:   ret ptr %memory
; CHECK: }
define ptr @on_stack() presplitcoroutine {
entry:
  %brief = alloca i64
  %overwritten = alloca i32
  %outside = alloca i64, !coro.outside.frame !{}
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  store i32 1, ptr %overwritten
  call void @llvm.lifetime.start.p0(ptr %brief)
  call void (...) @use(ptr %brief, ptr %outside)
  call void @llvm.lifetime.end.p0(ptr %brief)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %return [ i8 0, label %resumed
                                  i8 1, label %destroy ]
resumed:
  store i32 2, ptr %overwritten
  %value = load i32, ptr %overwritten
  call void (...) @use(i32 %value)
  br label %destroy
destroy:
  %block = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %block)
  br label %return
return:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %frame
}

; CHECK: define ptr @early_and_aligned(ptr byval([2 x i64]) align 8 %pair) {
; CHECK: entry:
; CHECK:   %aligned = alloca [2 x i32], align 64
; CHECK:   %member = getelementptr i8, ptr %aligned, i64 4
; CHECK:   store i32 7, ptr %member, align 4
; CHECK:   %memory = call ptr @malloc(i64 176)
; CHECK:   %0 = ptrtoint ptr %memory to i64
; CHECK:   %1 = sub i64 0, %0
; CHECK:   %2 = and i64 %1, 63
; CHECK:   %3 = getelementptr i8, ptr %memory, i64 %2
; CHECK:   store ptr @early_and_aligned.resume, ptr %3, align 8
; CHECK:   %4 = getelementptr inbounds nuw i8, ptr %3, i64 8
; CHECK:   store ptr @early_and_aligned.destroy, ptr %4, align 8
; CHECK:   %5 = getelementptr inbounds nuw i8, ptr %3, i64 16
; CHECK:   store ptr %memory, ptr %5, align 8
; CHECK:   %aligned.field = getelementptr inbounds nuw i8, ptr %3, i64 64
; CHECK:   %6 = getelementptr i8, ptr %aligned.field, i64 4
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 64 %aligned.field, ptr %aligned, i64 8, i1 false)
; CHECK:   %pair.field = getelementptr inbounds nuw i8, ptr %3, i64 24
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 8 %pair.field, ptr %pair, i64 16, i1 false)
; CHECK:   ret ptr %3
; CHECK: }
define ptr @early_and_aligned(ptr byval([2 x i64]) align 8 %pair) presplitcoroutine {
entry:
  %aligned = alloca [2 x i32], align 64
  %member = getelementptr i8, ptr %aligned, i64 4
  store i32 7, ptr %member
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %return [ i8 0, label %resumed
                                  i8 1, label %destroy ]
resumed:
  call void (...) @use(ptr %pair, ptr %member)
  br label %destroy
destroy:
  %block = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %block)
  br label %return
return:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %frame
}

; CHECK: @shared.parts = private unnamed_addr constant [2 x ptr] [ptr @shared.resume, ptr @shared.destroy], align 8
; CHECK: @on_stack.parts = private unnamed_addr constant [2 x ptr] [ptr @on_stack.resume, ptr @on_stack.destroy], align 8
; CHECK: @early_and_aligned.parts = private unnamed_addr constant [2 x ptr] [ptr @early_and_aligned.resume, ptr @early_and_aligned.destroy], align 8
; CHECK: define internal fastcc void @shared.destroy(ptr noundef nonnull align 8 dereferenceable(64) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i64 16
; CHECK:   %1 = load i8, ptr %0, align 1
; CHECK:   switch i8 %1, label %2 [
; CHECK:     i8 1, label %3
; CHECK:   ]
; CHECK: 2:
; CHECK:   br label %destroy
; CHECK: 3:
; CHECK:   br label %destroy
; CHECK: destroy:
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @shared.resume(ptr noundef nonnull align 8 dereferenceable(64) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %second.field = getelementptr inbounds nuw i8, ptr %frame, i64 17
; CHECK:   fence syncscope("singlethread") acq_rel
; CHECK:   fence syncscope("singlethread") acq_rel
; CHECK:   call void (...) @use(ptr %second.field)
; CHECK:   store ptr null, ptr %frame, align 8
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i64 16
; CHECK:   store i8 1, ptr %0, align 1
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @on_stack.destroy(ptr noundef nonnull align 8 dereferenceable(16) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @on_stack.resume(ptr noundef nonnull align 8 dereferenceable(16) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %overwritten = alloca i32, align 4
; CHECK:   store i32 2, ptr %overwritten, align 4
; CHECK:   %value = load i32, ptr %overwritten, align 4
; CHECK:   call void (...) @use(i32 %value)
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @early_and_aligned.destroy(ptr noundef nonnull align 64 dereferenceable(128) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i64 16
; CHECK:   %block = load ptr, ptr %0, align 8
; CHECK:   call void @free(ptr %block)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @early_and_aligned.resume(ptr noundef nonnull align 64 dereferenceable(128) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %pair.field = getelementptr inbounds nuw i8, ptr %frame, i64 24
; CHECK:   %aligned.field = getelementptr inbounds nuw i8, ptr %frame, i64 64
; CHECK:   %member.again = getelementptr i8, ptr %aligned.field, i64 4
; CHECK:   call void (...) @use(ptr %pair.field, ptr %member.again)
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i64 16
; CHECK:   %block = load ptr, ptr %0, align 8
; CHECK:   call void @free(ptr %block)
; CHECK:   ret void
; CHECK: }
; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { nounwind memory(argmem: read) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #3 = { nounwind memory(none) }
; CHECK: attributes #4 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #5 = { nomerge nounwind }
; CHECK: attributes #6 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: !0 = !{}
