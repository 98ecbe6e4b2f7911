; RUN: -passes=lower-constant-intrinsics

; What is no constant by now never will be, and its branch goes.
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
define i64 @unknown(ptr %p) {
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %most
}
