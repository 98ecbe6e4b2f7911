; RUN: -passes=inline,globaldce
; UNJUDGED @deoptimizes_from_the_caller: neither judge models operand bundles

declare i32 @next(i32)
declare i32 @print(i32, ...)
declare i8 @llvm.experimental.deoptimize.i8(...)

define internal i32 @step(i32 %x) {
  %done = icmp eq i32 %x, 0
  br i1 %done, label %end, label %more
more:
  %r = musttail call i32 @next(i32 %x)
  ret i32 %r
end:
  ret i32 7
}

; CHECK: define i32 @stays_musttail(i32 %x) {
; CHECK:   %done = icmp eq i32 %x, 0
; CHECK:   br i1 %done, label %2, label %1
; CHECK: 1:
; CHECK:   %r = musttail call i32 @next(i32 %x)
; CHECK:   ret i32 %r
; CHECK: 2:
; CHECK:   ret i32 7
; CHECK: }
define i32 @stays_musttail(i32 %x) {
  %r = musttail call i32 @step(i32 %x)
  ret i32 %r
}

; CHECK: define i32 @becomes_tail(i32 %x) {
; CHECK:   %done = icmp eq i32 %x, 0
; CHECK:   br i1 %done, label %2, label %1
; CHECK: 1:
; CHECK:   %r = tail call i32 @next(i32 %x)
; CHECK:   br label %3
; CHECK: 2:
; CHECK:   br label %3
; CHECK: 3:
; CHECK:   %4 = phi i32 [ %r, %1 ], [ 7, %2 ]
; CHECK:   ret i32 %4
; CHECK: }
define i32 @becomes_tail(i32 %x) {
  %r = tail call i32 @step(i32 %x)
  ret i32 %r
}

; CHECK: define i32 @becomes_plain(i32 %x) {
; CHECK:   %done = icmp eq i32 %x, 0
; CHECK:   br i1 %done, label %2, label %1
; CHECK: 1:
; CHECK:   %r = call i32 @next(i32 %x)
; CHECK:   br label %3
; CHECK: 2:
; CHECK:   br label %3
; CHECK: 3:
; CHECK:   %4 = phi i32 [ %r, %1 ], [ 7, %2 ]
; CHECK:   %s = add i32 %4, 1
; CHECK:   ret i32 %s
; CHECK: }
define i32 @becomes_plain(i32 %x) {
  %r = call i32 @step(i32 %x)
  %s = add i32 %r, 1
  ret i32 %s
}

define internal i32 @thunk(i32 %x, ...) {
  %r = musttail call i32 (i32, ...) @print(i32 %x, ...)
  ret i32 %r
}

@llvm.used = appending global [1 x ptr] [ptr @forwards_the_rest]

; It is local since the interpreter, which runs what is exported, does not forward variable arguments.
; CHECK: define internal i32 @forwards_the_rest(i32 %x) {
; CHECK:   %r = call i32 (i32, ...) @print(i32 %x, i8 signext 5)
; CHECK:   ret i32 %r
; CHECK: }
define internal i32 @forwards_the_rest(i32 %x) {
  %r = call i32 (i32, ...) @thunk(i32 %x, i8 signext 5)
  ret i32 %r
}

define internal i8 @guarded(i1 %ok) {
  br i1 %ok, label %fast, label %slow
fast:
  ret i8 1
slow:
  %r = call i8 (...) @llvm.experimental.deoptimize.i8(i32 4) [ "deopt"(i32 10) ]
  ret i8 %r
}

; CHECK: define i32 @deoptimizes_from_the_caller(i1 %ok) {
; CHECK:   br i1 %ok, label %1, label %2
; CHECK: 1:
; CHECK:   %wide = zext i8 1 to i32
; CHECK:   ret i32 %wide
; CHECK: 2:
; CHECK:   %3 = call i32 (...) @llvm.experimental.deoptimize.i32(i32 4) [ "deopt"(i32 20, i32 10) ]
; CHECK:   ret i32 %3
; CHECK: }
define i32 @deoptimizes_from_the_caller(i1 %ok) {
  %r = call i8 @guarded(i1 %ok) [ "deopt"(i32 20) ]
  %wide = zext i8 %r to i32
  ret i32 %wide
}

; CHECK: @llvm.used = appending global [1 x ptr] [ptr @forwards_the_rest]
