; RUN: -passes=licm

; Motion that looks harmless and is not.

declare void @free(ptr)
declare void @use(i32)
declare void @note(i32) memory(inaccessiblemem: readwrite)
declare i1 @again() memory(inaccessiblemem: readwrite) nounwind willreturn

; If %c is false, the slot only ever holds floats, and its first value must not be put back.
; CHECK: define float @store_that_never_runs(i1 %c, i64 %k) {
; CHECK: entry:
; CHECK:   %slot = alloca [2 x i32], align 4
; CHECK:   store float 0.000000e+00, ptr %slot, align 4, !tbaa !0
; CHECK:   %at = getelementptr float, ptr %slot, i64 %k
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   br i1 %c, label %int, label %float
; CHECK: int:
; CHECK:   store i32 %i, ptr %slot, align 4, !tbaa !3
; CHECK:   br label %latch
; CHECK: float:
; CHECK:   %f = sitofp i32 %i to float
; CHECK:   store float %f, ptr %at, align 4, !tbaa !0
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 3
; CHECK:   br i1 %more, label %loop, label %exit
; CHECK: exit:
; CHECK:   %v = load float, ptr %slot, align 4
; CHECK:   ret float %v
; CHECK: }
define float @store_that_never_runs(i1 %c, i64 %k) {
entry:
  %slot = alloca [2 x i32]
  store float 0.0, ptr %slot, !tbaa !4
  %at = getelementptr float, ptr %slot, i64 %k
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %int, label %float
int:
  store i32 %i, ptr %slot, !tbaa !3
  br label %latch
float:
  %f = sitofp i32 %i to float
  store float %f, ptr %at, !tbaa !4
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  %v = load float, ptr %slot
  ret float %v
}

; Only the first four bytes are promised to be writable.
; CHECK: define void @beyond_the_writable_bytes(ptr noalias writable dereferenceable(4) %p) {
; CHECK: entry:
; CHECK:   %far = getelementptr i8, ptr %p, i64 4096
; CHECK:   %far.promoted = load i32, ptr %far, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v = phi i32 [ %w, %write ], [ %far.promoted, %entry ]
; CHECK:   %c = call i1 @again()
; CHECK:   br i1 %c, label %write, label %exit
; CHECK: write:
; CHECK:   %w = add i32 %v, 1
; CHECK:   store i32 %w, ptr %far, align 4
; CHECK:   br label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @beyond_the_writable_bytes(ptr noalias writable dereferenceable(4) %p) {
entry:
  %far = getelementptr i8, ptr %p, i64 4096
  br label %loop
loop:
  %v = load i32, ptr %far
  %c = call i1 @again()
  br i1 %c, label %write, label %exit
write:
  %w = add i32 %v, 1
  store i32 %w, ptr %far
  br label %loop
exit:
  ret void
}

; Memory that never changes can still be freed.
; CHECK: define i32 @invariant_until_freed(ptr %list) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %p = load volatile ptr, ptr %list, align 8
; CHECK:   %v = load i32, ptr %p, align 4, !invariant.load !5
; CHECK:   call void @free(ptr %p)
; CHECK:   %c = call i1 @again()
; CHECK:   br i1 %c, label %loop, label %exit
; CHECK: exit:
; CHECK:   %v.lcssa = phi i32 [ %v, %loop ]
; CHECK:   ret i32 %v.lcssa
; CHECK: }
define i32 @invariant_until_freed(ptr %list) {
entry:
  br label %loop
loop:
  %p = load volatile ptr, ptr %list
  %v = load i32, ptr %p, !invariant.load !{}
  call void @free(ptr %p)
  %c = call i1 @again()
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %v
}

; The inner loop may run for ever, and the division never.
; CHECK: define void @endless_on_purpose(i32 %a, i32 %b) #2 {
; CHECK: entry:
; CHECK:   %zero = icmp eq i32 %b, 0
; CHECK:   br label %outer
; CHECK: outer:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   br label %inner
; CHECK: inner:
; CHECK:   call void @llvm.sideeffect()
; CHECK:   br i1 %zero, label %inner, label %latch
; CHECK: latch:
; CHECK:   %q = udiv i32 %a, %b
; CHECK:   %next = add i32 %i, %q
; CHECK:   %more = icmp ult i32 %next, 100
; CHECK:   br i1 %more, label %outer, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @endless_on_purpose(i32 %a, i32 %b) mustprogress {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  call void @llvm.sideeffect()
  %zero = icmp eq i32 %b, 0
  br i1 %zero, label %inner, label %latch
latch:
  %q = udiv i32 %a, %b
  %next = add i32 %i, %q
  %more = icmp ult i32 %next, 100
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

; %p is poison, although its offsets add up to none.
; CHECK: define void @out_of_bounds_and_back(ptr align 4 dereferenceable(4) %base) {
; CHECK: entry:
; CHECK:   %far = getelementptr inbounds i8, ptr %base, i64 4096
; CHECK:   %p = getelementptr inbounds i8, ptr %far, i64 -4096
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %c = call i1 @again()
; CHECK:   br i1 %c, label %read, label %exit
; CHECK: read:
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   call void @note(i32 %v)
; CHECK:   br label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @out_of_bounds_and_back(ptr align 4 dereferenceable(4) %base) {
entry:
  %far = getelementptr inbounds i8, ptr %base, i64 4096
  %p = getelementptr inbounds i8, ptr %far, i64 -4096
  br label %loop
loop:
  %c = call i1 @again()
  br i1 %c, label %read, label %exit
read:
  %v = load i32, ptr %p
  call void @note(i32 %v)
  br label %loop
exit:
  ret void
}

; Once the coroutine is suspended, another thread may destroy its frame.
; CHECK: define void @suspended() #3 {
; CHECK: entry:
; CHECK:   %slot = alloca i32, align 4
; CHECK:   store i32 0, ptr %slot, align 4
; CHECK:   %slot.promoted = load i32, ptr %slot, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v = phi i32 [ %w, %loop ], [ %slot.promoted, %entry ]
; CHECK:   %w = add i32 %v, 1
; CHECK:   store i32 %w, ptr %slot, align 4
; CHECK:   call void @use(i32 %w)
; CHECK:   %how = call i8 @llvm.coro.suspend(token none, i1 false)
; CHECK:   switch i8 %how, label %suspend [
; CHECK:     i8 0, label %loop
; CHECK:   ]
; CHECK: suspend:
; CHECK:   ret void
; CHECK: }
define void @suspended() presplitcoroutine {
entry:
  %slot = alloca i32
  store i32 0, ptr %slot
  br label %loop
loop:
  %v = load i32, ptr %slot
  %w = add i32 %v, 1
  store i32 %w, ptr %slot
  call void @use(i32 %w)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %suspend [ i8 0, label %loop ]
suspend:
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

; CHECK: attributes #0 = { memory(inaccessiblemem: readwrite) }
; CHECK: attributes #1 = { nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #2 = { mustprogress }
; CHECK: attributes #3 = { presplitcoroutine }
; CHECK: attributes #4 = { nounwind }
; CHECK: attributes #5 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: !0 = !{!1, !1, i64 0}
; CHECK: !1 = !{!"float", !2}
; CHECK: !2 = !{!"root"}
; CHECK: !3 = !{!4, !4, i64 0}
; CHECK: !4 = !{!"int", !2}
; CHECK: !5 = !{}
