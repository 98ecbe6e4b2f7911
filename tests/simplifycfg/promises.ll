; RUN: -passes=simplifycfg
; What runs only under a test may promise more than it can once it always runs.

; CHECK: define i32 @result_of_call(i32 %x) {
; CHECK: entry:
; CHECK:   %is_zero = icmp eq i32 %x, 0
; CHECK:   %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
; CHECK:   %0 = select i1 %is_zero, i32 7, i32 %zeros
; CHECK:   ret i32 %0
; CHECK: }
define i32 @result_of_call(i32 %x) {
entry:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %join, label %count
count:
  %zeros = call noundef i32 @llvm.ctlz.i32(i32 %x, i1 true)
  br label %join
join:
  %result = phi i32 [ 7, %entry ], [ %zeros, %count ]
  ret i32 %result
}

; CHECK: define i8 @loaded(i1 %is_set, ptr dereferenceable(1) %p) {
; CHECK: entry:
; CHECK:   %byte = load i8, ptr %p, align 1, !range !0
; CHECK:   %0 = select i1 %is_set, i8 %byte, i8 7
; CHECK:   ret i8 %0
; CHECK: }
define i8 @loaded(i1 %is_set, ptr dereferenceable(1) %p) {
entry:
  br i1 %is_set, label %read, label %join
read:
  %byte = load i8, ptr %p, !range !0, !noundef !{}
  br label %join
join:
  %result = phi i8 [ 7, %entry ], [ %byte, %read ]
  ret i8 %result
}

!0 = !{i8 0, i8 2}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: !0 = !{i8 0, i8 2}
