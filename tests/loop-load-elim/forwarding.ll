; RUN: -passes=loop-load-elim

declare void @other()

; CHECK: define void @hands_on(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   %0 = load i16, ptr %a, align 2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %old = phi i16 [ %0, %entry ], [ %new, %loop ]
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @hands_on(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The other store comes after the load, and writes what the next one does not read.
; CHECK: define void @also_clears_behind(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   %0 = load i16, ptr %a, align 2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %old = phi i16 [ %0, %entry ], [ %new, %loop ]
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   store i16 0, ptr %here, align 2
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @also_clears_behind(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  store i16 0, ptr %here
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Not here: the other store comes first.
; CHECK: define void @clears_before_reading(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   store i8 1, ptr %here, align 1
; CHECK:   %old = load i16, ptr %here, align 2
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @clears_before_reading(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  store i8 1, ptr %here
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Nor here: half of the value is overwritten.
; CHECK: define void @overwrites_ahead(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %old = load i16, ptr %here, align 2
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   store i8 1, ptr %ahead, align 1
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @overwrites_ahead(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  store i8 1, ptr %ahead
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @may_overlap(ptr %a, ptr %b, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %old = load i16, ptr %here, align 2
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   store i16 5, ptr %b, align 2
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @may_overlap(ptr %a, ptr %b, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  store i16 5, ptr %b
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @cannot_overlap(ptr %a, ptr noalias %b, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   %0 = load i16, ptr %a, align 2
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %old = phi i16 [ %0, %entry ], [ %new, %loop ]
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   store i16 5, ptr %b, align 2
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @cannot_overlap(ptr %a, ptr noalias %b, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  store i16 5, ptr %b
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @two_ahead(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %old = load i16, ptr %here, align 2
; CHECK:   %new = mul i16 %old, 3
; CHECK:   %far = getelementptr inbounds i16, ptr %ahead, i64 1
; CHECK:   store i16 %new, ptr %far, align 2
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @two_ahead(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  %far = getelementptr inbounds i16, ptr %ahead, i64 1
  store i16 %new, ptr %far
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @calls(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %old = load i16, ptr %here, align 2
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   call void @other()
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @calls(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  call void @other()
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @is_volatile(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   %old = load volatile i16, ptr %here, align 2
; CHECK:   %new = mul i16 %old, 3
; CHECK:   store i16 %new, ptr %ahead, align 2
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @is_volatile(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  %old = load volatile i16, ptr %here
  %new = mul i16 %old, 3
  store i16 %new, ptr %ahead
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @stores_only_sometimes(ptr %a, i64 %n) {
; CHECK: entry:
; CHECK:   %m = and i64 %n, 3
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %here = getelementptr inbounds i16, ptr %a, i64 %i
; CHECK:   %old = load i16, ptr %here, align 2
; CHECK:   %is_small = icmp ult i16 %old, 100
; CHECK:   br i1 %is_small, label %write, label %latch
; CHECK: write:
; CHECK:   %ahead = getelementptr inbounds i16, ptr %a, i64 %next
; CHECK:   store i16 %old, ptr %ahead, align 2
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %more = icmp ult i64 %next, %m
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @stores_only_sometimes(ptr %a, i64 %n) {
entry:
  %m = and i64 %n, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i16, ptr %a, i64 %i
  %old = load i16, ptr %here
  %is_small = icmp ult i16 %old, 100
  br i1 %is_small, label %write, label %latch
write:
  %ahead = getelementptr inbounds i16, ptr %a, i64 %next
  store i16 %old, ptr %ahead
  br label %latch
latch:
  %more = icmp ult i64 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @stores_to_another_segment(i64 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add i64 %i, 1
; CHECK:   %here = getelementptr i16, ptr addrspace(256) null, i64 %i
; CHECK:   %ahead = getelementptr i16, ptr addrspace(257) null, i64 %next
; CHECK:   %old = load i16, ptr addrspace(256) %here, align 2
; CHECK:   store i16 %old, ptr addrspace(257) %ahead, align 2
; CHECK:   %more = icmp ne i64 %next, %n
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @stores_to_another_segment(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %here = getelementptr i16, ptr addrspace(256) null, i64 %i
  %ahead = getelementptr i16, ptr addrspace(257) null, i64 %next
  %old = load i16, ptr addrspace(256) %here
  store i16 %old, ptr addrspace(257) %ahead
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
