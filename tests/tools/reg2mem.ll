; RUN: -passes=reg2mem
; CHECK: define i32 @f(i32 %0, i1 %1) {
; CHECK:   %3 = alloca i32, align 4
; CHECK:   %4 = alloca i32, align 4
; CHECK:   %5 = alloca i32, align 4
; CHECK:   %6 = alloca i32, align 4
; CHECK:   %7 = alloca i32, align 4
; CHECK:   store i32 1, ptr %5, align 4
; CHECK:   store i32 2, ptr %4, align 4
; CHECK:   store i32 %0, ptr %3, align 4
; CHECK:   switch i32 %0, label %other [
; CHECK:     i32 7, label %seven
; CHECK:     i32 -1, label %loop
; CHECK:     i32 3, label %seven
; CHECK:   ]
; CHECK: seven:
; CHECK:   ret i32 7
; CHECK: loop:
; CHECK:   %b = load i32, ptr %4, align 4
; CHECK:   %a = load i32, ptr %5, align 4
; CHECK:   store i32 %b, ptr %6, align 4
; CHECK:   store i32 %a, ptr %7, align 4
; CHECK:   %again = icmp eq i32 %a, 1
; CHECK:   %8 = load i32, ptr %7, align 4
; CHECK:   %9 = load i32, ptr %6, align 4
; CHECK:   store i32 %9, ptr %5, align 4
; CHECK:   store i32 %8, ptr %4, align 4
; CHECK:   store i32 %9, ptr %3, align 4
; CHECK:   br i1 %again, label %loop, label %other
; CHECK: other:
; CHECK:   %r = load i32, ptr %3, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @f(i32 %0, i1 %1) {
  switch i32 %0, label %other [ i32 7, label %seven  i32 -1, label %loop  i32 3, label %seven ]
seven:
  ret i32 7
loop:
  %a = phi i32 [ 1, %2 ], [ %b, %loop ]
  %b = phi i32 [ 2, %2 ], [ %a, %loop ]
  %again = icmp eq i32 %a, 1
  br i1 %again, label %loop, label %other
other:
  %r = phi i32 [ %0, %2 ], [ %b, %loop ]
  ret i32 %r
}
