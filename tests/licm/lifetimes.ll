; RUN: -passes=licm

; A store that the loop may never make can wait for the exit only if its slot is alive there.

; CHECK: define void @alive(i1 %c, i32 %n) {
; CHECK: entry:
; CHECK:   %slot = alloca i32, align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK:   br label %head
; CHECK: head:
; CHECK:   %slot.promoted = load i32, ptr %slot, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %0 = phi i32 [ %1, %latch ], [ %slot.promoted, %head ]
; CHECK:   %i = phi i32 [ 0, %head ], [ %next, %latch ]
; CHECK:   br i1 %c, label %write, label %latch
; CHECK: write:
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %1 = phi i32 [ %i, %write ], [ %0, %loop ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %again = icmp ult i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   %2 = phi i32 [ %1, %latch ]
; CHECK:   store i32 %2, ptr %slot, align 4
; CHECK:   ret void
; CHECK: }
define void @alive(i1 %c, i32 %n) {
entry:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %head
head:
  br label %loop
loop:
  %i = phi i32 [ 0, %head ], [ %next, %latch ]
  br i1 %c, label %write, label %latch
write:
  store i32 %i, ptr %slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @may_not_have_started(i1 %c, i32 %n) {
; CHECK: entry:
; CHECK:   %slot = alloca i32, align 4
; CHECK:   br i1 %c, label %start, label %head
; CHECK: start:
; CHECK:   call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK:   br label %head
; CHECK: head:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %head ], [ %next, %latch ]
; CHECK:   br i1 %c, label %write, label %latch
; CHECK: write:
; CHECK:   store i32 %i, ptr %slot, align 4
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = add i32 %i, 1
; CHECK:   %again = icmp ult i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_not_have_started(i1 %c, i32 %n) {
entry:
  %slot = alloca i32
  br i1 %c, label %start, label %head
start:
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %head
head:
  br label %loop
loop:
  %i = phi i32 [ 0, %head ], [ %next, %latch ]
  br i1 %c, label %write, label %latch
write:
  store i32 %i, ptr %slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @may_have_ended(i1 %c, i32 %n) {
; CHECK: entry:
; CHECK:   %slot = alloca i32, align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK:   br i1 %c, label %head, label %end
; CHECK: end:
; CHECK:   call void @llvm.lifetime.end.p0(ptr %slot)
; CHECK:   br label %head
; CHECK: head:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %head ], [ %next, %latch ]
; CHECK:   br i1 %c, label %write, label %latch
; CHECK: write:
; CHECK:   store i32 %i, ptr %slot, align 4
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %next = add i32 %i, 1
; CHECK:   %again = icmp ult i32 %next, %n
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @may_have_ended(i1 %c, i32 %n) {
entry:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  br i1 %c, label %head, label %end
end:
  call void @llvm.lifetime.end.p0(ptr %slot)
  br label %head
head:
  br label %loop
loop:
  %i = phi i32 [ 0, %head ], [ %next, %latch ]
  br i1 %c, label %write, label %latch
write:
  store i32 %i, ptr %slot
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
