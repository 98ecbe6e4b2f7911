; RUN: -passes=coro-split,coro-cleanup
; UNJUDGED @recomputed @loops: no judge models coroutines; `crates/cli/tests/coroutines` runs them

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(...)

; CHECK: define ptr @recomputed(i32 %n) {
; CHECK: entry:
; CHECK:   %memory = call ptr @malloc(i64 24)
; CHECK:   store ptr @recomputed.resume, ptr %memory, align 8
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %memory, i64 8
; CHECK:   store ptr @recomputed.destroy, ptr %0, align 8
; CHECK:   %1 = getelementptr inbounds nuw i8, ptr %memory, i64 16
; CHECK:   store i32 %n, ptr %1, align 4
; CHECK:   %wide = zext i32 %n to i64
; CHECK:   %next = add i64 %wide, 1
; CHECK:   ret ptr %memory
; CHECK: }
define ptr @recomputed(i32 %n) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %wide = zext i32 %n to i64
  %next = add i64 %wide, 1
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %return [ i8 0, label %resumed
                                  i8 1, label %destroy ]
resumed:
  call void (...) @use(i32 %n, i64 %next)
  br label %destroy
destroy:
  %block = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %block)
  br label %return
return:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %frame
}

; Neither loop touches the frame.
; CHECK: define ptr @loops(i32 %n) {
; CHECK: entry:
; CHECK:   %memory = call ptr @malloc(i64 24)
; CHECK:   store ptr @loops.resume, ptr %memory, align 8
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %memory, i64 8
; CHECK:   store ptr @loops.destroy, ptr %0, align 8
; CHECK:   br label %before
; CHECK: before:
; CHECK:   %i = phi i32 [ 1, %entry ], [ %i.next, %before ]
; CHECK:   %i.next = mul i32 %i, 3
; CHECK:   %is_small = icmp ult i32 %i.next, %n
; CHECK:   br i1 %is_small, label %before, label %suspend
; CHECK: suspend:
; CHECK:   %1 = getelementptr inbounds nuw i8, ptr %memory, i64 16
; CHECK:   store i32 %i.next, ptr %1, align 4
; CHECK:   ret ptr %memory
; CHECK: }
define ptr @loops(i32 %n) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %before
before:
  %i = phi i32 [ 1, %entry ], [ %i.next, %before ]
  %i.next = mul i32 %i, 3
  %is_small = icmp ult i32 %i.next, %n
  br i1 %is_small, label %before, label %suspend
suspend:
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %return [ i8 0, label %after
                                  i8 1, label %destroy ]
after:
  %j = phi i32 [ 0, %suspend ], [ %j.next, %after ]
  call void (...) @use(i32 %i.next)
  %j.next = add i32 %j, 1
  %goes_on = icmp ult i32 %j.next, 9
  br i1 %goes_on, label %after, label %destroy
destroy:
  %block = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %block)
  br label %return
return:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %frame
}

; CHECK: @recomputed.parts = private unnamed_addr constant [2 x ptr] [ptr @recomputed.resume, ptr @recomputed.destroy], align 8
; CHECK: @loops.parts = private unnamed_addr constant [2 x ptr] [ptr @loops.resume, ptr @loops.destroy], align 8
; CHECK: define internal fastcc void @recomputed.destroy(ptr noundef nonnull align 8 dereferenceable(24) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @recomputed.resume(ptr noundef nonnull align 8 dereferenceable(24) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i64 16
; CHECK:   %n.reload = load i32, ptr %0, align 4
; CHECK:   %wide.again = zext i32 %n.reload to i64
; CHECK:   %next.again = add i64 %wide.again, 1
; CHECK:   %1 = getelementptr inbounds nuw i8, ptr %frame, i64 16
; CHECK:   %n.reload1 = load i32, ptr %1, align 4
; CHECK:   call void (...) @use(i32 %n.reload1, i64 %next.again)
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @loops.destroy(ptr noundef nonnull align 8 dereferenceable(24) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: define internal fastcc void @loops.resume(ptr noundef nonnull align 8 dereferenceable(24) %frame) unnamed_addr {
; CHECK: entry:
; CHECK:   %0 = getelementptr inbounds nuw i8, ptr %frame, i64 16
; CHECK:   %i.next.reload = load i32, ptr %0, align 4
; CHECK:   br label %after
; CHECK: after:
; CHECK:   %j = phi i32 [ 0, %entry ], [ %j.next, %after ]
; CHECK:   call void (...) @use(i32 %i.next.reload)
; CHECK:   %j.next = add i32 %j, 1
; CHECK:   %goes_on = icmp ult i32 %j.next, 9
; CHECK:   br i1 %goes_on, label %after, label %destroy
; CHECK: destroy:
; CHECK:   call void @free(ptr %frame)
; CHECK:   ret void
; CHECK: }
; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { nounwind memory(argmem: read) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #3 = { nounwind memory(none) }
; CHECK: attributes #4 = { nomerge nounwind }
