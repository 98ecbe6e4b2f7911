; RUN: -passes=coro-split,coro-cleanup
; UNJUDGED @hands_over: no judge models coroutines; `crates/cli/tests/coroutines` runs them

target triple = "wasm32-unknown-unknown"

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(...)
declare ptr @wrapper(ptr, ptr)

; The product must be in the frame before the wrapper can hand that to another thread.
; CHECK: define ptr @hands_over(i32 %n) {
; CHECK: entry:
; CHECK:   %memory = call ptr @malloc(i64 20)
; CHECK:   store ptr @hands_over.resume, ptr %memory, align 4
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %memory, i32 4
; CHECK:   store ptr @hands_over.destroy, ptr %0, align 4
; CHECK:   %1 = getelementptr inbounds nuw i8, ptr %memory, i32 8
; CHECK:   store i32 %n, ptr %1, align 4
; CHECK:   %2 = getelementptr inbounds nuw i8, ptr %memory, i32 16
; CHECK:   store i8 0, ptr %2, align 1
; CHECK:   ret ptr %memory
; CHECK: }
define ptr @hands_over(i32 %n) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %how1 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how1, label %return [ i8 0, label %resumed
                                  i8 1, label %destroy ]
resumed:
  %save = call token @llvm.coro.save(ptr null)
  call void @llvm.coro.await.suspend.handle(ptr null, ptr %frame, ptr @wrapper)
  %product = mul i32 %n, %n
  %how2 = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %how2, label %return [ i8 0, label %again
                                  i8 1, label %destroy ]
again:
  call void (...) @use(i32 %product)
  br label %destroy
destroy:
  %block = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %block)
  br label %return
return:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %frame
}

; CHECK: @hands_over.parts = private unnamed_addr constant [2 x ptr] [ptr @hands_over.resume, ptr @hands_over.destroy], align 4
; CHECK: define internal fastcc void @hands_over.destroy(ptr noundef nonnull align 4 dereferenceable(20) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i32 16
; CHECK:   %1 = load i8, ptr %0, align 1
; CHECK:   switch i8 %1, label %2 [
; CHECK:     i8 1, label %4
; CHECK:   ]
; CHECK: 2:
; CHECK:   %3 = getelementptr inbounds nuw i8, ptr %frame, i32 8
; CHECK:   %n.reload = load i32, ptr %3, align 4
; CHECK:   br label %destroy
; CHECK: 4:
; CHECK:   br label %destroy
; CHECK: destroy:
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @hands_over.resume(ptr noundef nonnull align 4 dereferenceable(20) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i32 16
; CHECK:   %1 = load i8, ptr %0, align 1
; CHECK:   switch i8 %1, label %resumed [
; CHECK:     i8 1, label %again
; CHECK:   ]
; CHECK: resumed:
; CHECK:   %2 = getelementptr inbounds nuw i8, ptr %frame, i32 8
; CHECK:   %n.reload = load i32, ptr %2, align 4
; CHECK:   %product = mul i32 %n.reload, %n.reload
; CHECK:   %3 = getelementptr inbounds nuw i8, ptr %frame, i32 12
; CHECK:   store i32 %product, ptr %3, align 4
; CHECK:   %4 = getelementptr inbounds nuw i8, ptr %frame, i32 16
; CHECK:   store i8 1, ptr %4, align 1
; CHECK:   %5 = call ptr @wrapper(ptr null, ptr %frame)
; CHECK:   %6 = load ptr, ptr %5, align 4
; CHECK:   tail call fastcc void %6(ptr %5)
; CHECK:   ret void
; CHECK: again:
; CHECK:   %7 = getelementptr inbounds nuw i8, ptr %frame, i32 12
; CHECK:   %product.reload = load i32, ptr %7, align 4
; CHECK:   call void (...) @use(i32 %product.reload)
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { nounwind memory(argmem: read) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #3 = { nomerge nounwind }
; CHECK: attributes #4 = { nounwind memory(none) }
