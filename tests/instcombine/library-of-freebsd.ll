; RUN: -passes=instcombine
; UNJUDGED @last_set @last_set_of_long @last_set_of_long_long @constants: neither judge models fls

target triple = "x86_64-unknown-freebsd14"

declare i32 @fls(i32)
declare i32 @flsl(i64)
declare i32 @flsll(i64)
declare void @use(i32, i32, i32, i32)

; Zero has an answer, so the count must be defined for it.
; CHECK: define i32 @last_set(i32 %x) {
; CHECK:   %1 = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
; CHECK:   %r = sub nuw nsw i32 32, %1
; CHECK:   ret i32 %r
; CHECK: }
define i32 @last_set(i32 %x) {
  %r = call i32 @fls(i32 %x)
  ret i32 %r
}

; CHECK: define i32 @last_set_of_long(i64 %x) {
; CHECK:   %1 = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
; CHECK:   %2 = trunc nuw nsw i64 %1 to i32
; CHECK:   %r = sub nuw nsw i32 64, %2
; CHECK:   ret i32 %r
; CHECK: }
define i32 @last_set_of_long(i64 %x) {
  %r = call i32 @flsl(i64 %x)
  ret i32 %r
}

; CHECK: define i32 @last_set_of_long_long(i64 %x) {
; CHECK:   %1 = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
; CHECK:   %2 = trunc nuw nsw i64 %1 to i32
; CHECK:   %r = sub nuw nsw i32 64, %2
; CHECK:   ret i32 %r
; CHECK: }
define i32 @last_set_of_long_long(i64 %x) {
  %r = call i32 @flsll(i64 %x)
  ret i32 %r
}

; Bits are numbered from one.
; CHECK: define void @constants() {
; CHECK:   call void @use(i32 0, i32 1, i32 32, i32 33)
; CHECK:   ret void
; CHECK: }
define void @constants() {
  %none = call i32 @fls(i32 0)
  %lowest = call i32 @fls(i32 1)
  %sign = call i32 @fls(i32 -1)
  %high = call i32 @flsll(i64 4294967296)
  call void @use(i32 %none, i32 %lowest, i32 %sign, i32 %high)
  ret void
}

; CHECK: define i32 @no_builtin(i32 %x) {
; CHECK:   %r = call i32 @fls(i32 %x) #1
; CHECK:   ret i32 %r
; CHECK: }
define i32 @no_builtin(i32 %x) {
  %r = call i32 @fls(i32 %x) nobuiltin
  ret i32 %r
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nobuiltin }
