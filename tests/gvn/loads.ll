; RUN: -passes='gvn'
target datalayout = "e-i64:64-n8:16:32:64"

@table = constant [2 x i32] [i32 11, i32 22]
declare void @opaque()
declare noalias ptr @calloc(i64, i64)

; Part of a stored integer.
; CHECK: define i16 @from_wider_store(ptr %p, i64 %v) {
; CHECK:   store i64 %v, ptr %p, align 8
; CHECK:   %1 = lshr i64 %v, 16
; CHECK:   %2 = trunc i64 %1 to i16
; CHECK:   ret i16 %2
; CHECK: }
define i16 @from_wider_store(ptr %p, i64 %v) {
  store i64 %v, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  %r = load i16, ptr %q
  ret i16 %r
}

; One lane, so that poison in the other does not spread.
; CHECK: define i32 @from_vector(ptr %p, <2 x i32> %v) {
; CHECK:   store <2 x i32> %v, ptr %p, align 8
; CHECK:   %1 = extractelement <2 x i32> %v, i64 1
; CHECK:   ret i32 %1
; CHECK: }
define i32 @from_vector(ptr %p, <2 x i32> %v) {
  store <2 x i32> %v, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  %r = load i32, ptr %q
  ret i32 %r
}

; A wider load supplies a narrower one only if it cannot be poison.
; CHECK: define i8 @from_wider_loads(ptr %p, ptr %q, ptr noalias %out) {
; CHECK:   %a = load i32, ptr %p, align 4, !noundef !0
; CHECK:   %b = load i32, ptr %q, align 4
; CHECK:   %sum = add i32 %a, %b
; CHECK:   store i32 %sum, ptr %out, align 4
; CHECK:   %1 = trunc i32 %a to i8
; CHECK:   %y = load i8, ptr %q, align 1
; CHECK:   %r = add i8 %1, %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @from_wider_loads(ptr %p, ptr %q, ptr noalias %out) {
  %a = load i32, ptr %p, !noundef !0
  %b = load i32, ptr %q
  %sum = add i32 %a, %b
  store i32 %sum, ptr %out
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %r = add i8 %x, %y
  ret i8 %r
}

; A repeated byte.
; CHECK: define i32 @from_fill(ptr %p, i8 %b) {
; CHECK:   call void @llvm.memset.p0.i64(ptr %p, i8 %b, i64 8, i1 false)
; CHECK:   %1 = zext i8 %b to i32
; CHECK:   %2 = mul nuw i32 %1, 16843009
; CHECK:   ret i32 %2
; CHECK: }
define i32 @from_fill(ptr %p, i8 %b) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %b, i64 8, i1 false)
  %r = load i32, ptr %p
  ret i32 %r
}

; A copy of a constant.
; CHECK: define i32 @from_copy(ptr %p) {
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @table, i64 8, i1 false)
; CHECK:   ret i32 22
; CHECK: }
define i32 @from_copy(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @table, i64 8, i1 false)
  %q = getelementptr i8, ptr %p, i64 4
  %r = load i32, ptr %q
  ret i32 %r
}

; Fresh memory that has not escaped is still zero after a call.
; CHECK: define i32 @fresh() {
; CHECK:   call void @opaque()
; CHECK:   ret i32 0
; CHECK: }
define i32 @fresh() {
  %p = call ptr @calloc(i64 1, i64 4)
  call void @opaque()
  %r = load i32, ptr %p
  ret i32 %r
}

; The address is translated through a phi.
; CHECK: define i32 @translated(i1 %c, ptr %a, ptr %b) {
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   store i32 1, ptr %a, align 4
; CHECK:   br label %join
; CHECK: right:
; CHECK:   store i32 2, ptr %b, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r.phi = phi i32 [ 2, %right ], [ 1, %left ]
; CHECK:   ret i32 %r.phi
; CHECK: }
define i32 @translated(i1 %c, ptr %a, ptr %b) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %a
  br label %join
right:
  store i32 2, ptr %b
  br label %join
join:
  %p = phi ptr [ %a, %left ], [ %b, %right ]
  %r = load i32, ptr %p
  ret i32 %r
}

; The edge that lacks the value is split and gets the load.
; CHECK: define i32 @partial(i1 %c, ptr %p) {
; CHECK:   br i1 %c, label %then, label %1
; CHECK: then:
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   br label %join
; CHECK: 1:
; CHECK:   %r.pre = load i32, ptr %p, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r.phi = phi i32 [ %r.pre, %1 ], [ 1, %then ]
; CHECK:   ret i32 %r.phi
; CHECK: }
define i32 @partial(i1 %c, ptr %p) {
  br i1 %c, label %then, label %join
then:
  store i32 1, ptr %p
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; The load stays behind a call that may not return.
; CHECK: define i32 @partial_after_call(i1 %c, ptr %p) {
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   call void @opaque() #2
; CHECK:   %r = load i32, ptr %p, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @partial_after_call(i1 %c, ptr %p) {
  br i1 %c, label %then, label %join
then:
  store i32 1, ptr %p
  br label %join
join:
  call void @opaque() memory(none)
  %r = load i32, ptr %p
  ret i32 %r
}

; Each round reads what the one before stored.
; CHECK: define void @carried(ptr %p) {
; CHECK: entry:
; CHECK:   %v.pre = load i8, ptr %p, align 1
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v.phi = phi i8 [ %w, %loop ], [ %v.pre, %entry ]
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %w = add i8 %v.phi, 3
; CHECK:   %next = add i64 %i, 1
; CHECK:   %to = getelementptr i8, ptr %p, i64 %next
; CHECK:   store i8 %w, ptr %to, align 1
; CHECK:   %more = icmp ult i64 %next, 4
; CHECK:   br i1 %more, label %loop, label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @carried(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr %p, i64 %i
  %v = load i8, ptr %from
  %w = add i8 %v, 3
  %next = add i64 %i, 1
  %to = getelementptr i8, ptr %p, i64 %next
  store i8 %w, ptr %to
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A select of two addresses that were both read.
; CHECK: define i32 @selected(ptr %a, ptr %b) {
; CHECK:   %x = load i32, ptr %a, align 4
; CHECK:   %y = load i32, ptr %b, align 4
; CHECK:   %c = icmp slt i32 %x, %y
; CHECK:   %1 = select i1 %c, i32 %x, i32 %y
; CHECK:   ret i32 %1
; CHECK: }
define i32 @selected(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %c = icmp slt i32 %x, %y
  %p = select i1 %c, ptr %a, ptr %b
  %r = load i32, ptr %p
  ret i32 %r
}
!0 = !{}

; CHECK: @table = constant [2 x i32] [i32 11, i32 22]
; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
; CHECK: attributes #2 = { memory(none) }
; CHECK: !0 = !{}
