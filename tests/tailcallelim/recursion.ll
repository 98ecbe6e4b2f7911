; RUN: -passes=tailcallelim

declare void @keep(ptr)
declare void @other()

; The product is carried forward, without its flag.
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
define void @escape() {
  %slot = alloca i32
  call void @other()
  call void @keep(ptr %slot)
  call void @other()
  ret void
}

; No loop: the callee reads its caller's slot.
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

define i32 @main() {
  %product = call i32 @factorial(i32 5)
  %status = sub i32 %product, 120
  ret i32 %status
}
