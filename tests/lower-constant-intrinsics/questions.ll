; RUN: -passes=lower-constant-intrinsics
; UNJUDGED @variable @either @unknown: the answers are the optimizer's choice

; What is no constant by now never will be, and its branch goes.
; CHECK: define i32 @variable(i32 %x) {
; CHECK: entry:
; CHECK:   br label %no
; CHECK: no:
; CHECK:   ret i32 %x
; CHECK: }
define i32 @variable(i32 %x) {
entry:
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %known, label %yes, label %no
yes:
  ret i32 %x
no:
  ret i32 %x
}

; The greatest size is 14, the least 2.
; CHECK: define [2 x i64] @either(i1 %c) {
; CHECK: entry:
; CHECK:   %small = alloca [4 x i8], align 1
; CHECK:   %large = alloca [16 x i8], align 1
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %object = phi ptr [ %small, %entry ], [ %large, %side ]
; CHECK:   %p = getelementptr i8, ptr %object, i64 2
; CHECK:   ret [2 x i64] [i64 14, i64 2]
; CHECK: }
define [2 x i64] @either(i1 %c) {
entry:
  %small = alloca [4 x i8]
  %large = alloca [16 x i8]
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %object = phi ptr [ %small, %entry ], [ %large, %side ]
  %p = getelementptr i8, ptr %object, i64 2
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  %first = insertvalue [2 x i64] poison, i64 %most, 0
  %both = insertvalue [2 x i64] %first, i64 %least, 1
  ret [2 x i64] %both
}

; An unknown object has no bound.
; CHECK: define i64 @unknown(ptr %p) {
; CHECK:   ret i64 -1
; CHECK: }
define i64 @unknown(ptr %p) {
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %most
}

; CHECK: attributes #0 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
