; RUN: -passes='gvn'
target datalayout = "e-i64:64-n8:16:32:64"

declare void @use(i32)
declare i32 @peek(ptr) memory(argmem: read) nounwind willreturn

; Operands commute, and the survivor keeps only the common flags.
; CHECK: define i32 @commuted(i32 %a, i32 %b) {
; CHECK:   %x = add nuw i32 %a, %b
; CHECK:   call void @use(i32 %x)
; CHECK:   ret i32 %x
; CHECK: }
define i32 @commuted(i32 %a, i32 %b) {
  %x = add nsw nuw i32 %a, %b
  call void @use(i32 %x)
  %y = add nuw i32 %b, %a
  ret i32 %y
}

; The survivor of two calls loses a range that only it promised.
; CHECK: define i8 @merged_range(i8 %a) {
; CHECK:   %x = call i8 @llvm.ctlz.i8(i8 %a, i1 false)
; CHECK:   ret i8 %x
; CHECK: }
define i8 @merged_range(i8 %a) {
  %x = call range(i8 0, 8) i8 @llvm.ctlz.i8(i8 %a, i1 false)
  %y = call i8 @llvm.ctlz.i8(i8 %a, i1 false)
  %zero = icmp eq i8 %a, 0
  %r = select i1 %zero, i8 %y, i8 %x
  ret i8 %r
}

; Both halves of a conjunction hold in its true successor, and neither is known in the other.
; CHECK: define i32 @conjunction(i32 %a, i32 %b, i1 %c) {
; CHECK:   %seven = icmp eq i32 %a, 7
; CHECK:   %both = select i1 %seven, i1 %c, i1 false
; CHECK:   br i1 %both, label %yes, label %no
; CHECK: yes:
; CHECK:   ret i32 7
; CHECK: no:
; CHECK:   %n = select i1 %c, i32 %a, i32 %b
; CHECK:   ret i32 %n
; CHECK: }
define i32 @conjunction(i32 %a, i32 %b, i1 %c) {
  %seven = icmp eq i32 %a, 7
  %both = select i1 %seven, i1 %c, i1 false
  br i1 %both, label %yes, label %no
yes:
  %y = select i1 %c, i32 %a, i32 %b
  ret i32 %y
no:
  %n = select i1 %c, i32 %a, i32 %b
  ret i32 %n
}

; A case tells the value, unless its target has another edge.
; CHECK: define i32 @cases(i32 %a) {
; CHECK:   switch i32 %a, label %other [
; CHECK:     i32 1, label %one
; CHECK:     i32 2, label %shared
; CHECK:     i32 3, label %shared
; CHECK:   ]
; CHECK: one:
; CHECK:   ret i32 1
; CHECK: shared:
; CHECK:   ret i32 %a
; CHECK: other:
; CHECK:   ret i32 0
; CHECK: }
define i32 @cases(i32 %a) {
  switch i32 %a, label %other [ i32 1, label %one i32 2, label %shared i32 3, label %shared ]
one:
  ret i32 %a
shared:
  ret i32 %a
other:
  ret i32 0
}

; An assumption holds from its place on.
; CHECK: define i32 @assumed(i32 %a) {
; CHECK:   call void @use(i32 %a)
; CHECK:   %c = icmp eq i32 %a, 3
; CHECK:   call void @llvm.assume(i1 %c)
; CHECK:   ret i32 3
; CHECK: }
define i32 @assumed(i32 %a) {
  call void @use(i32 %a)
  %c = icmp eq i32 %a, 3
  call void @llvm.assume(i1 %c)
  ret i32 %a
}

; An equal pointer may have other rights: no change.
; CHECK: define void @equal_pointers(ptr %a, ptr %b) {
; CHECK:   %c = icmp eq ptr %a, %b
; CHECK:   br i1 %c, label %same, label %end
; CHECK: same:
; CHECK:   store i8 1, ptr %b, align 1
; CHECK:   br label %end
; CHECK: end:
; CHECK:   ret void
; CHECK: }
define void @equal_pointers(ptr %a, ptr %b) {
  %c = icmp eq ptr %a, %b
  br i1 %c, label %same, label %end
same:
  store i8 1, ptr %b
  br label %end
end:
  ret void
}

; A float that equals two is two, but one that equals zero may be negative.
; CHECK: define float @equal_floats(float %a) {
; CHECK:   %two = fcmp oeq float %a, 2.000000e+00
; CHECK:   br i1 %two, label %is.two, label %next
; CHECK: is.two:
; CHECK:   ret float 2.000000e+00
; CHECK: next:
; CHECK:   %zero = fcmp oeq float %a, 0.000000e+00
; CHECK:   br i1 %zero, label %is.zero, label %end
; CHECK: is.zero:
; CHECK:   ret float %a
; CHECK: end:
; CHECK:   ret float 1.000000e+00
; CHECK: }
define float @equal_floats(float %a) {
  %two = fcmp oeq float %a, 2.0
  br i1 %two, label %is.two, label %next
is.two:
  ret float %a
next:
  %zero = fcmp oeq float %a, 0.0
  br i1 %zero, label %is.zero, label %end
is.zero:
  ret float %a
end:
  ret float 1.0
}

; A decided branch takes its edge out of the phi, which decides the next.
; CHECK: define i32 @decided(i32 %a) {
; CHECK: entry:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   br label %end
; CHECK: end:
; CHECK:   ret i32 %a
; CHECK: }
define i32 @decided(i32 %a) {
entry:
  %c = icmp eq i32 %a, %a
  br i1 %c, label %join, label %dead
dead:
  br label %join
join:
  %d = phi i1 [ false, %entry ], [ true, %dead ]
  br i1 %d, label %never, label %end
never:
  ret i32 0
end:
  ret i32 %a
}

; A product that one arm has is made in the other, and not again.
; CHECK: define i32 @partial(i1 %c, i32 %a, i32 %b) {
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   %x = mul i32 %a, 3
; CHECK:   call void @use(i32 %x)
; CHECK:   br label %join
; CHECK: right:
; CHECK:   %y.pre = mul i32 %b, 3
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %y = phi i32 [ %x, %left ], [ %y.pre, %right ]
; CHECK:   ret i32 %y
; CHECK: }
define i32 @partial(i1 %c, i32 %a, i32 %b) {
  br i1 %c, label %left, label %right
left:
  %x = mul i32 %a, 3
  call void @use(i32 %x)
  br label %join
right:
  br label %join
join:
  %p = phi i32 [ %a, %left ], [ %b, %right ]
  %y = mul i32 %p, 3
  ret i32 %y
}

; A division stays behind a call that may not return.
; CHECK: define i32 @partial_division(i1 %c, i32 %a, i32 %b) {
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   %x = udiv i32 %a, %b
; CHECK:   call void @use(i32 %x)
; CHECK:   br label %join
; CHECK: right:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   call void @use(i32 0)
; CHECK:   %y = udiv i32 %a, %b
; CHECK:   ret i32 %y
; CHECK: }
define i32 @partial_division(i1 %c, i32 %a, i32 %b) {
  br i1 %c, label %left, label %right
left:
  %x = udiv i32 %a, %b
  call void @use(i32 %x)
  br label %join
right:
  br label %join
join:
  call void @use(i32 0)
  %y = udiv i32 %a, %b
  ret i32 %y
}

; A call that only reads is repeated only after a write that it can see.
; CHECK: define i32 @reading_calls(ptr noalias %p, ptr %q) {
; CHECK:   %x = call i32 @peek(ptr %p)
; CHECK:   store i32 1, ptr %q, align 4
; CHECK:   store i32 %x, ptr %p, align 4
; CHECK:   %z = call i32 @peek(ptr %p)
; CHECK:   %r = add i32 %x, %z
; CHECK:   ret i32 %r
; CHECK: }
define i32 @reading_calls(ptr noalias %p, ptr %q) {
  %x = call i32 @peek(ptr %p)
  store i32 1, ptr %q
  %y = call i32 @peek(ptr %p)
  store i32 %y, ptr %p
  %z = call i32 @peek(ptr %p)
  %r = add i32 %x, %z
  ret i32 %r
}

; CHECK: attributes #0 = { nounwind willreturn memory(argmem: read) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
