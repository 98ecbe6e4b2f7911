; RUN: -passes=licm
@slots = global [16 x i32] zeroinitializer
@flag = global i32 0
@latest = global ptr null

declare noalias ptr @malloc(i64) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @unlock(ptr writeonly captures(none)) nounwind willreturn memory(argmem: readwrite)
declare void @count(ptr captures(none)) nosync nounwind willreturn memory(argmem: readwrite)
declare i32 @peek(ptr captures(none)) nosync nounwind willreturn memory(argmem: read)

; CHECK: define i32 @load_stays_above_release() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %place = getelementptr i32, ptr @slots, i64 %i
; CHECK:   %item = load i32, ptr %place, align 4
; CHECK:   store atomic i32 1, ptr @flag release, align 4
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %item.lcssa = phi i32 [ %item, %loop ]
; CHECK:   ret i32 %item.lcssa
; CHECK: }
define i32 @load_stays_above_release() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr @slots, i64 %i
  %item = load i32, ptr %place
  store atomic i32 1, ptr @flag release, align 4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

; CHECK: define i32 @load_sinks_below_relaxed_store() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   store atomic i32 1, ptr @flag monotonic, align 4
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %0 = phi i64 [ %i, %loop ]
; CHECK:   %place.sunk = getelementptr i32, ptr @slots, i64 %0
; CHECK:   %item.sunk = load i32, ptr %place.sunk, align 4
; CHECK:   ret i32 %item.sunk
; CHECK: }
define i32 @load_sinks_below_relaxed_store() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr @slots, i64 %i
  %item = load i32, ptr %place
  store atomic i32 1, ptr @flag monotonic, align 4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

; CHECK: define i32 @load_rises_above_release() {
; CHECK: entry:
; CHECK:   %item = load i32, ptr @slots, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   store atomic i32 %item, ptr @flag release, align 4
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %next.lcssa = phi i32 [ %next, %loop ]
; CHECK:   ret i32 %next.lcssa
; CHECK: }
define i32 @load_rises_above_release() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %item = load i32, ptr @slots
  store atomic i32 %item, ptr @flag release, align 4
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; CHECK: define i32 @reading_call_stays_above_fence() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %place = getelementptr i32, ptr @slots, i64 %i
; CHECK:   %item = call i32 @peek(ptr %place)
; CHECK:   fence release
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %item.lcssa = phi i32 [ %item, %loop ]
; CHECK:   ret i32 %item.lcssa
; CHECK: }
define i32 @reading_call_stays_above_fence() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr @slots, i64 %i
  %item = call i32 @peek(ptr %place)
  fence release
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

; CHECK: define i32 @load_stays_above_call_that_may_release() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %place = getelementptr i32, ptr @slots, i64 %i
; CHECK:   %item = load i32, ptr %place, align 4
; CHECK:   call void @unlock(ptr @flag)
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %item.lcssa = phi i32 [ %item, %loop ]
; CHECK:   ret i32 %item.lcssa
; CHECK: }
define i32 @load_stays_above_call_that_may_release() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr @slots, i64 %i
  %item = load i32, ptr %place
  call void @unlock(ptr @flag)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

; CHECK: define i32 @load_sinks_below_nosync_call() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @count(ptr @flag)
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %0 = phi i64 [ %i, %loop ]
; CHECK:   %place.sunk = getelementptr i32, ptr @slots, i64 %0
; CHECK:   %item.sunk = load i32, ptr %place.sunk, align 4
; CHECK:   ret i32 %item.sunk
; CHECK: }
define i32 @load_sinks_below_nosync_call() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr @slots, i64 %i
  %item = load i32, ptr %place
  call void @count(ptr @flag)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

; CHECK: define void @store_stays_above_fence_if_published_later() {
; CHECK: entry:
; CHECK:   %cell = call ptr @malloc(i64 8)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   store i64 %i, ptr %cell, align 4
; CHECK:   fence release
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   store atomic ptr %cell, ptr @latest monotonic, align 8
; CHECK:   ret void
; CHECK: }
define void @store_stays_above_fence_if_published_later() {
entry:
  %cell = call ptr @malloc(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %cell
  fence release
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  store atomic ptr %cell, ptr @latest monotonic, align 8
  ret void
}

; CHECK: define ptr @store_stays_above_call_if_returned() {
; CHECK: entry:
; CHECK:   %cell = call ptr @malloc(i64 8)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   store i64 %i, ptr %cell, align 4
; CHECK:   call void @unlock(ptr @flag)
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret ptr %cell
; CHECK: }
define ptr @store_stays_above_call_if_returned() {
entry:
  %cell = call ptr @malloc(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %cell
  call void @unlock(ptr @flag)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret ptr %cell
}

; CHECK: define i64 @private_store_sinks_below_fence() {
; CHECK: entry:
; CHECK:   %cell = alloca i64, align 8
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   fence release
; CHECK:   %next = add i64 %i, 1
; CHECK:   %more = icmp ult i64 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %i.lcssa = phi i64 [ %i, %loop ]
; CHECK:   store i64 %i.lcssa, ptr %cell, align 4
; CHECK:   %last = load i64, ptr %cell, align 4
; CHECK:   ret i64 %last
; CHECK: }
define i64 @private_store_sinks_below_fence() {
entry:
  %cell = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %cell
  fence release
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  %last = load i64, ptr %cell
  ret i64 %last
}

; CHECK: @slots = global [16 x i32] zeroinitializer
; CHECK: @flag = global i32 0
; CHECK: @latest = global ptr null
; CHECK: attributes #0 = { nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #1 = { nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #2 = { nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #3 = { nosync nounwind willreturn memory(argmem: read) }
