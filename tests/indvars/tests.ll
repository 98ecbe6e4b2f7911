; RUN: -passes=indvars
target datalayout = "e-i64:64-n8:16:32:64"

declare void @use(i64)

; The pointer takes over from the counter.
; CHECK: define void @count_with_pointer(ptr %start) {
; CHECK: entry:
; CHECK:   %0 = getelementptr i8, ptr %start, i64 8
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %p = phi ptr [ %start, %entry ], [ %q, %loop ]
; CHECK:   store i16 1, ptr %p, align 2
; CHECK:   %q = getelementptr inbounds i16, ptr %p, i64 1
; CHECK:   %more = icmp ne ptr %p, %0
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @count_with_pointer(ptr %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ %start, %entry ], [ %q, %loop ]
  store i16 1, ptr %p
  %q = getelementptr inbounds i16, ptr %p, i64 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Nothing shows that this one is not poison.
; CHECK: define void @pointer_is_not_accessed(ptr %start, i1 %c) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %p = phi ptr [ %start, %entry ], [ %q, %latch ]
; CHECK:   br i1 %c, label %write, label %latch
; CHECK: write:
; CHECK:   store i16 1, ptr %p, align 2
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %q = getelementptr inbounds i16, ptr %p, i64 1
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %more = icmp ne i32 %next, 5
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @pointer_is_not_accessed(ptr %start, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %p = phi ptr [ %start, %entry ], [ %q, %latch ]
  br i1 %c, label %write, label %latch
write:
  store i16 1, ptr %p
  br label %latch
latch:
  %q = getelementptr inbounds i16, ptr %p, i64 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The guard says that one step before the first test is within the bound, so the count needs no maximum.
; CHECK: define i8 @rotated_by_three(i8 %start) {
; CHECK: entry:
; CHECK:   %enters = icmp ult i8 %start, 50
; CHECK:   br i1 %enters, label %loop.preheader, label %done
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 false, label %loop, label %done.exit
; CHECK: done.exit:
; CHECK:   %0 = sub i8 49, %start
; CHECK:   %1 = udiv i8 %0, 3
; CHECK:   %2 = mul i8 %1, 3
; CHECK:   %3 = add i8 %2, %start
; CHECK:   %next.lcssa = add i8 %3, 3
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %last = phi i8 [ 0, %entry ], [ %next.lcssa, %done.exit ]
; CHECK:   ret i8 %last
; CHECK: }
define i8 @rotated_by_three(i8 %start) {
entry:
  %enters = icmp ult i8 %start, 50
  br i1 %enters, label %loop, label %done
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %next = add i8 %i, 3
  %more = icmp ult i8 %next, 50
  br i1 %more, label %loop, label %done
done:
  %last = phi i8 [ 0, %entry ], [ %next, %loop ]
  ret i8 %last
}

; CHECK: define i8 @unequal_ends(i8 %from, i8 %to) {
; CHECK: entry:
; CHECK:   %length = sub i8 %to, %from
; CHECK:   %is_empty = icmp eq i8 %from, %to
; CHECK:   br i1 %is_empty, label %done, label %loop.preheader
; CHECK: loop.preheader:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 false, label %loop, label %done.exit
; CHECK: done.exit:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %last = phi i8 [ 0, %entry ], [ %length, %done.exit ]
; CHECK:   ret i8 %last
; CHECK: }
define i8 @unequal_ends(i8 %from, i8 %to) {
entry:
  %length = sub i8 %to, %from
  %is_empty = icmp eq i8 %from, %to
  br i1 %is_empty, label %done, label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %length
  br i1 %more, label %loop, label %done
done:
  %last = phi i8 [ 0, %entry ], [ %next, %loop ]
  ret i8 %last
}

; CHECK: define void @narrow_test(i8 %start, i32 %any) {
; CHECK: entry:
; CHECK:   %limit = and i32 %any, 255
; CHECK:   %0 = trunc i32 %limit to i8
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %x = phi i8 [ %start, %entry ], [ %half, %loop ]
; CHECK:   %half = lshr i8 %x, 1
; CHECK:   %more = icmp ugt i8 %half, %0
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @narrow_test(i8 %start, i32 %any) {
entry:
  %limit = and i32 %any, 255
  br label %loop
loop:
  %x = phi i8 [ %start, %entry ], [ %half, %loop ]
  %half = lshr i8 %x, 1
  %wide = zext i8 %half to i32
  %more = icmp slt i32 %limit, %wide
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @bound_is_too_wide(i8 %start, i32 %any) {
; CHECK: entry:
; CHECK:   %limit = and i32 %any, 256
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %x = phi i8 [ %start, %entry ], [ %half, %loop ]
; CHECK:   %half = lshr i8 %x, 1
; CHECK:   %wide = zext i8 %half to i32
; CHECK:   %more = icmp slt i32 %limit, %wide
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @bound_is_too_wide(i8 %start, i32 %any) {
entry:
  %limit = and i32 %any, 256
  br label %loop
loop:
  %x = phi i8 [ %start, %entry ], [ %half, %loop ]
  %half = lshr i8 %x, 1
  %wide = zext i8 %half to i32
  %more = icmp slt i32 %limit, %wide
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The first exit is never taken, so the second decides.
; CHECK: define i32 @dead_exit(i8 %x) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br i1 true, label %latch, label %never
; CHECK: latch:
; CHECK:   br i1 false, label %loop, label %done
; CHECK: never:
; CHECK:   ret i32 1
; CHECK: done:
; CHECK:   ret i32 2
; CHECK: }
define i32 @dead_exit(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %a = shl i8 %x, 2
  %b = mul i8 %x, 4
  %same = icmp eq i8 %a, %b
  br i1 %same, label %latch, label %never
latch:
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 9
  br i1 %more, label %loop, label %done
never:
  ret i32 1
done:
  ret i32 2
}

; Behind a `select`, the second bound may be poison where the first ends the loop.
; CHECK: define i8 @two_bounds(i8 %m, i8 %n) {
; CHECK: entry:
; CHECK:   br label %eager
; CHECK: eager:
; CHECK:   br i1 false, label %eager, label %done
; CHECK: done:
; CHECK:   %i.lcssa = call i8 @llvm.umin.i8(i8 %m, i8 %n)
; CHECK:   ret i8 %i.lcssa
; CHECK: }
define i8 @two_bounds(i8 %m, i8 %n) {
entry:
  br label %eager
eager:
  %i = phi i8 [ 0, %entry ], [ %i.next, %eager ]
  %i.next = add i8 %i, 1
  %i.m = icmp ult i8 %i, %m
  %i.n = icmp ult i8 %i, %n
  %i.more = and i1 %i.m, %i.n
  br i1 %i.more, label %eager, label %done
done:
  ret i8 %i
}

; CHECK: define i8 @two_lazy_bounds(i8 %m, i8 %n) {
; CHECK: entry:
; CHECK:   br label %lazy
; CHECK: lazy:
; CHECK:   br i1 false, label %lazy, label %done
; CHECK: done:
; CHECK:   %0 = freeze i8 %n
; CHECK:   %i.lcssa = call i8 @llvm.umin.i8(i8 %m, i8 %0)
; CHECK:   ret i8 %i.lcssa
; CHECK: }
define i8 @two_lazy_bounds(i8 %m, i8 %n) {
entry:
  br label %lazy
lazy:
  %i = phi i8 [ 0, %entry ], [ %i.next, %lazy ]
  %i.next = add i8 %i, 1
  %i.m = icmp ult i8 %i, %m
  %i.n = icmp ult i8 %i, %n
  %i.more = select i1 %i.m, i1 %i.n, i1 false
  br i1 %i.more, label %lazy, label %done
done:
  ret i8 %i
}

; CHECK: define void @remainder_is_constant() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %scaled = mul i64 %i, 12
; CHECK:   %varies = urem i64 %scaled, 8
; CHECK:   call void @use(i64 0)
; CHECK:   call void @use(i64 %varies)
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %more = icmp ne i64 %next, 4
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @remainder_is_constant() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %scaled = mul i64 %i, 12
  %low = urem i64 %scaled, 4
  %varies = urem i64 %scaled, 8
  call void @use(i64 %low)
  call void @use(i64 %varies)
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}


; The limit of the second loop cannot use %sum, which the first computes.
; CHECK: define void @after_a_loop(i32 noundef %a, i32 %b, ptr %p) {
; CHECK: entry:
; CHECK:   %count = and i32 %b, 3
; CHECK:   br label %first
; CHECK: first:
; CHECK:   %v = phi i32 [ -1, %entry ], [ %half, %first ]
; CHECK:   %half = lshr i32 %v, 8
; CHECK:   %sum = add i32 %a, %count
; CHECK:   %is_low = icmp ule i32 %v, %sum
; CHECK:   br i1 %is_low, label %between, label %first
; CHECK: between:
; CHECK:   %0 = add i32 %count, %a
; CHECK:   br label %second
; CHECK: second:
; CHECK:   %j = phi i32 [ %a, %between ], [ %up, %second ]
; CHECK:   store volatile i32 %j, ptr %p, align 4
; CHECK:   %up = add i32 %j, 1
; CHECK:   %more = icmp ne i32 %up, %0
; CHECK:   br i1 %more, label %second, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @after_a_loop(i32 noundef %a, i32 %b, ptr %p) {
entry:
  %count = and i32 %b, 3
  br label %first
first:
  %v = phi i32 [ -1, %entry ], [ %half, %first ]
  %half = lshr i32 %v, 8
  %sum = add i32 %a, %count
  %is_low = icmp ule i32 %v, %sum
  br i1 %is_low, label %between, label %first
between:
  br label %second
second:
  %i = phi i32 [ 0, %between ], [ %next, %second ]
  %j = phi i32 [ %a, %between ], [ %up, %second ]
  store volatile i32 %j, ptr %p
  %next = add i32 %i, 1
  %up = add i32 %j, 1
  %more = icmp ne i32 %next, %count
  br i1 %more, label %second, label %done
done:
  ret void
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
