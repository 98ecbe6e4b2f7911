; RUN: -passes=instcombine

declare void @work()

; Only one of the two counts is promised to be small.
; CHECK: define i32 @repeat_with_a_range(i1 %c, i1 %d, i32 %x) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   call void @work()
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %p = phi i32 [ 1, %entry ], [ %x, %side ]
; CHECK:   br i1 %d, label %plain, label %promised
; CHECK: plain:
; CHECK:   %any = call i32 @llvm.ctpop.i32(i32 %p)
; CHECK:   ret i32 %any
; CHECK: promised:
; CHECK:   %few = call i32 @llvm.ctpop.i32(i32 %p), !range !0
; CHECK:   call void @work()
; CHECK:   ret i32 %few
; CHECK: }
define i32 @repeat_with_a_range(i1 %c, i1 %d, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @work()
  br label %join
join:
  %p = phi i32 [ 1, %entry ], [ %x, %side ]
  br i1 %d, label %plain, label %promised
plain:
  %any = call i32 @llvm.ctpop.i32(i32 %p)
  ret i32 %any
promised:
  %few = call i32 @llvm.ctpop.i32(i32 %p), !range !0
  call void @work()
  ret i32 %few
}

!0 = !{i32 0, i32 4}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: !0 = !{i32 0, i32 4}
