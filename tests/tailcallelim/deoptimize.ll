; RUN: -passes=tailcallelim
; UNJUDGED @sum: neither judge models deoptimization

declare i32 @llvm.experimental.deoptimize.i32(...)

; CHECK: define i32 @sum(i32 %n) {
; CHECK:   %c = icmp eq i32 %n, 0
; CHECK:   br i1 %c, label %z, label %m
; CHECK: z:
; CHECK:   %r = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
; CHECK:   ret i32 %r
; CHECK: m:
; CHECK:   %k = sub i32 %n, 1
; CHECK:   %s = tail call i32 @sum(i32 %k)
; CHECK:   %t = add i32 %s, %n
; CHECK:   ret i32 %t
; CHECK: }
define i32 @sum(i32 %n) {
  %c = icmp eq i32 %n, 0
  br i1 %c, label %z, label %m
z:
  %r = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %r
m:
  %k = sub i32 %n, 1
  %s = call i32 @sum(i32 %k)
  %t = add i32 %s, %n
  ret i32 %t
}
