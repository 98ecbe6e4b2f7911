; RUN: -passes=loop-idiom

target triple = "x86_64-pc-linux-gnu"

@first = global [8 x i32] zeroinitializer
@second = global [8 x i32] zeroinitializer

; Each end of the copy is null or an object of its own.
; CHECK: define void @copy(i1 %is_empty) {
; CHECK: entry:
; CHECK:   %from = select i1 %is_empty, ptr null, ptr @first
; CHECK:   %to = select i1 %is_empty, ptr null, ptr @second
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 32, i1 false)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %more = icmp ne i64 %next, 8
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @copy(i1 %is_empty) {
entry:
  %from = select i1 %is_empty, ptr null, ptr @first
  %to = select i1 %is_empty, ptr null, ptr @second
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  %v = load i32, ptr %source
  store i32 %v, ptr %target
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: @first = global [8 x i32] zeroinitializer
; CHECK: @second = global [8 x i32] zeroinitializer
; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
