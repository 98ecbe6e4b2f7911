; RUN: -passes='gvn<no-pre>'

; What holds on one path, or in one round, says nothing of another.

declare void @use(i32) memory(inaccessiblemem: readwrite)
declare void @keep(ptr) memory(inaccessiblemem: readwrite)

; The load in %other is of %p, while the path through %other wants %q.
; CHECK: define i32 @branch_is_asked_for_two_addresses(ptr %p, ptr noalias %q, i1 %c) {
; CHECK: entry:
; CHECK:   store i32 7, ptr %q, align 4
; CHECK:   br i1 %c, label %other, label %join
; CHECK: other:
; CHECK:   %twin = load i32, ptr %p, align 4
; CHECK:   call void @use(i32 %twin)
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi ptr [ %q, %other ], [ %p, %entry ]
; CHECK:   %v = load i32, ptr %r, align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @branch_is_asked_for_two_addresses(ptr %p, ptr noalias %q, i1 %c) {
entry:
  store i32 7, ptr %q
  br i1 %c, label %other, label %join
other:
  %twin = load i32, ptr %p
  call void @use(i32 %twin)
  br label %join
join:
  %r = phi ptr [ %q, %other ], [ %p, %entry ]
  %v = load i32, ptr %r
  ret i32 %v
}

; In a round that skips the load, %q may be %p.
; CHECK: define void @scope_of_an_earlier_round(ptr %p, ptr %start) {
; CHECK: entry:
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %q = phi ptr [ %start, %entry ], [ %next, %latch ]
; CHECK:   call void @llvm.experimental.noalias.scope.decl(metadata !0)
; CHECK:   store i32 2, ptr %q, align 4, !noalias !0
; CHECK:   %apart = icmp ne ptr %q, %p
; CHECK:   br i1 %apart, label %read, label %latch
; CHECK: read:
; CHECK:   %v = load i32, ptr %p, align 4, !alias.scope !0
; CHECK:   call void @use(i32 %v)
; CHECK:   ret void
; CHECK: latch:
; CHECK:   %next = getelementptr i32, ptr %q, i64 1
; CHECK:   br label %loop
; CHECK: }
define void @scope_of_an_earlier_round(ptr %p, ptr %start) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %q = phi ptr [ %start, %entry ], [ %next, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 2, ptr %q, !noalias !0
  %apart = icmp ne ptr %q, %p
  br i1 %apart, label %read, label %latch
read:
  %v = load i32, ptr %p, !alias.scope !0
  call void @use(i32 %v)
  ret void
latch:
  %next = getelementptr i32, ptr %q, i64 1
  br label %loop
}

; The same, with the store above a join.
; CHECK: define void @scope_above_a_join(ptr %p, ptr %start, i1 %c) {
; CHECK: entry:
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %q = phi ptr [ %start, %entry ], [ %next, %latch ]
; CHECK:   call void @llvm.experimental.noalias.scope.decl(metadata !0)
; CHECK:   br i1 %c, label %write, label %join
; CHECK: write:
; CHECK:   store i32 2, ptr %q, align 4, !noalias !0
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %apart = icmp ne ptr %q, %p
; CHECK:   br i1 %apart, label %read, label %latch
; CHECK: read:
; CHECK:   %v = load i32, ptr %p, align 4, !alias.scope !0
; CHECK:   call void @use(i32 %v)
; CHECK:   ret void
; CHECK: latch:
; CHECK:   %next = getelementptr i32, ptr %q, i64 1
; CHECK:   br label %loop
; CHECK: }
define void @scope_above_a_join(ptr %p, ptr %start, i1 %c) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %q = phi ptr [ %start, %entry ], [ %next, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br i1 %c, label %write, label %join
write:
  store i32 2, ptr %q, !noalias !0
  br label %join
join:
  %apart = icmp ne ptr %q, %p
  br i1 %apart, label %read, label %latch
read:
  %v = load i32, ptr %p, !alias.scope !0
  call void @use(i32 %v)
  ret void
latch:
  %next = getelementptr i32, ptr %q, i64 1
  br label %loop
}

; %unused is poison if %x is negative, and the load then reads far from the store.
; CHECK: define i8 @twin_with_more_flags(ptr %p, i8 %x, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   %narrow = zext nneg i8 %x to i64
; CHECK:   %unused = getelementptr i8, ptr %p, i64 %narrow
; CHECK:   call void @keep(ptr %unused)
; CHECK:   %signed = sext i8 %x to i64
; CHECK:   %at = getelementptr i8, ptr %p, i64 %signed
; CHECK:   store i8 1, ptr %at, align 1
; CHECK:   %wide.pre = zext i8 %x to i64
; CHECK:   %q.pre = getelementptr i8, ptr %p, i64 %wide.pre
; CHECK:   %v.pre = load i8, ptr %q.pre, align 1
; CHECK:   br label %join
; CHECK: right:
; CHECK:   store i8 2, ptr %p, align 1
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %v.phi = phi i8 [ 2, %right ], [ %v.pre, %left ]
; CHECK:   ret i8 %v.phi
; CHECK: }
define i8 @twin_with_more_flags(ptr %p, i8 %x, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %narrow = zext nneg i8 %x to i64
  %unused = getelementptr i8, ptr %p, i64 %narrow
  call void @keep(ptr %unused)
  %signed = sext i8 %x to i64
  %at = getelementptr i8, ptr %p, i64 %signed
  store i8 1, ptr %at
  br label %join
right:
  store i8 2, ptr %p
  br label %join
join:
  %i = phi i8 [ %x, %left ], [ 0, %right ]
  %wide = zext i8 %i to i64
  %q = getelementptr i8, ptr %p, i64 %wide
  %v = load i8, ptr %q
  ret i8 %v
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

; CHECK: attributes #0 = { memory(inaccessiblemem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: !0 = !{!1}
; CHECK: !1 = distinct !{!1, !2}
; CHECK: !2 = distinct !{!2}
