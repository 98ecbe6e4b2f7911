; RUN: -passes=codegenprepare
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(i8)
declare void @rare(ptr) cold

; CHECK: define void @remainder(i8 %n) {
; CHECK: entry:
; CHECK:   %0 = freeze i8 %n
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %r = phi i8 [ 0, %entry ], [ %3, %loop ]
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i8 %r)
; CHECK:   %1 = add i8 %r, 1
; CHECK:   %2 = icmp eq i8 %1, %0
; CHECK:   %3 = select i1 %2, i8 0, i8 %1
; CHECK:   %next = add nuw i8 %i, 1
; CHECK:   %more = icmp ult i8 %next, 9
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @remainder(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %r = urem i8 %i, %n
  call void @use(i8 %r)
  %next = add nuw i8 %i, 1
  %more = icmp ult i8 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Where the counter wraps, its remainder jumps.
; CHECK: define void @counter_may_wrap(i8 %n, i8 %end) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %r = urem i8 %i, %n
; CHECK:   call void @use(i8 %r)
; CHECK:   %next = add i8 %i, 1
; CHECK:   %more = icmp ne i8 %next, %end
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @counter_may_wrap(i8 %n, i8 %end) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %r = urem i8 %i, %n
  call void @use(i8 %r)
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define i32 @masked_after_join(ptr %p, ptr %q, i1 %c) {
; CHECK: entry:
; CHECK:   %a = load i32, ptr %p, align 4
; CHECK:   %0 = and i32 %a, 255
; CHECK:   br i1 %c, label %other, label %join
; CHECK: other:
; CHECK:   %b = load volatile i32, ptr %q, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %v = phi i32 [ %0, %entry ], [ %b, %other ]
; CHECK:   %low = and i32 %v, 255
; CHECK:   ret i32 %low
; CHECK: }
define i32 @masked_after_join(ptr %p, ptr %q, i1 %c) {
entry:
  %a = load i32, ptr %p
  br i1 %c, label %other, label %join
other:
  %b = load volatile i32, ptr %q
  br label %join
join:
  %v = phi i32 [ %a, %entry ], [ %b, %other ]
  %low = and i32 %v, 255
  ret i32 %low
}

; CHECK: define i32 @address_of_rare_call(ptr %p, i1 %c, i1 %d) {
; CHECK: entry:
; CHECK:   br i1 %c, label %read, label %done
; CHECK: read:
; CHECK:   %field.sunk = getelementptr inbounds i8, ptr %p, i64 4
; CHECK:   %v = load i32, ptr %field.sunk, align 4
; CHECK:   br i1 %d, label %slow, label %done
; CHECK: slow:
; CHECK:   %field.sunk1 = getelementptr inbounds i8, ptr %p, i64 4
; CHECK:   call void @rare(ptr %field.sunk1)
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %r = phi i32 [ 0, %entry ], [ %v, %read ], [ 1, %slow ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @address_of_rare_call(ptr %p, i1 %c, i1 %d) {
entry:
  %field = getelementptr inbounds i8, ptr %p, i64 4
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %field
  br i1 %d, label %slow, label %done
slow:
  call void @rare(ptr %field)
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %v, %read ], [ 1, %slow ]
  ret i32 %r
}

; CHECK: attributes #0 = { cold }
