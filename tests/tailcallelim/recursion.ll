; RUN: -passes=tailcallelim

declare void @keep(ptr)
declare void @other()

; The product is carried forward, without its flag.
; CHECK: define i32 @factorial(i32 %n) {
; CHECK: entry:
; CHECK:   br label %entry.again
; CHECK: entry.again:
; CHECK:   %0 = phi i32 [ 1, %entry ], [ %product, %more ]
; CHECK:   %1 = phi i32 [ %n, %entry ], [ %less, %more ]
; CHECK:   %last = icmp ult i32 %1, 2
; CHECK:   br i1 %last, label %exit, label %more
; CHECK: more:
; CHECK:   %less = sub i32 %1, 1
; CHECK:   %product = mul i32 %1, %0
; CHECK:   br label %entry.again
; CHECK: exit:
; CHECK:   %result = phi i32 [ 1, %entry.again ]
; CHECK:   %2 = mul i32 %0, %result
; CHECK:   ret i32 %2
; CHECK: }
define i32 @factorial(i32 %n) {
entry:
  %last = icmp ult i32 %n, 2
  br i1 %last, label %exit, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %n, %rest
  br label %exit
exit:
  %result = phi i32 [ 1, %entry ], [ %product, %more ]
  ret i32 %result
}

; Only the call before the slot escapes is marked.
; CHECK: define void @escape() {
; CHECK:   %slot = alloca i32, align 4
; CHECK:   tail call void @other()
; CHECK:   call void @keep(ptr %slot)
; CHECK:   call void @other()
; CHECK:   ret void
; CHECK: }
define void @escape() {
  %slot = alloca i32
  call void @other()
  call void @keep(ptr %slot)
  call void @other()
  ret void
}

; No loop: the callee reads its caller's slot.
; CHECK: define i32 @chain(ptr captures(none) %p, i1 %last) {
; CHECK: entry:
; CHECK:   %slot = alloca i32, align 4
; CHECK:   store i32 2, ptr %slot, align 4
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   br i1 %last, label %exit, label %more
; CHECK: more:
; CHECK:   %r = call i32 @chain(ptr %slot, i1 true)
; CHECK:   ret i32 %r
; CHECK: exit:
; CHECK:   ret i32 %v
; CHECK: }
define i32 @chain(ptr captures(none) %p, i1 %last) {
entry:
  %slot = alloca i32
  store i32 2, ptr %slot
  %v = load i32, ptr %p
  br i1 %last, label %exit, label %more
more:
  %r = call i32 @chain(ptr %slot, i1 true)
  ret i32 %r
exit:
  ret i32 %v
}

; No loop: subtraction cannot be regrouped.
; CHECK: define i32 @alternate(i32 %n) {
; CHECK: entry:
; CHECK:   %last = icmp eq i32 %n, 0
; CHECK:   br i1 %last, label %exit, label %more
; CHECK: more:
; CHECK:   %less = lshr i32 %n, 8
; CHECK:   %rest = tail call i32 @alternate(i32 %less)
; CHECK:   %difference = sub i32 %n, %rest
; CHECK:   ret i32 %difference
; CHECK: exit:
; CHECK:   ret i32 0
; CHECK: }
define i32 @alternate(i32 %n) {
entry:
  %last = icmp eq i32 %n, 0
  br i1 %last, label %exit, label %more
more:
  %less = lshr i32 %n, 8
  %rest = call i32 @alternate(i32 %less)
  %difference = sub i32 %n, %rest
  ret i32 %difference
exit:
  ret i32 0
}

; CHECK: define i32 @main() {
; CHECK:   %product = tail call i32 @factorial(i32 5)
; CHECK:   %status = sub i32 %product, 120
; CHECK:   ret i32 %status
; CHECK: }
define i32 @main() {
  %product = call i32 @factorial(i32 5)
  %status = sub i32 %product, 120
  ret i32 %status
}
