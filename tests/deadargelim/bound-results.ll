; RUN: -passes=deadargelim

declare i32 @llvm.experimental.deoptimize.i32(...)

; CHECK: define internal i32 @leaves() {
; CHECK:   %r = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
; CHECK:   ret i32 %r
; CHECK: }
define internal i32 @leaves() {
  %r = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %r
}
declare ptr @make()
declare ptr @objc_retainAutoreleasedReturnValue(ptr)

; CHECK: define internal ptr @object() {
; CHECK:   %r = call ptr @make()
; CHECK:   ret ptr %r
; CHECK: }
define internal ptr @object() {
  %r = call ptr @make()
  ret ptr %r
}

; CHECK: define void @results_are_kept() {
; CHECK:   %1 = call i32 @leaves()
; CHECK:   %2 = call ptr @object() [ "clang.arc.attachedcall"(ptr @objc_retainAutoreleasedReturnValue) ]
; CHECK:   ret void
; CHECK: }
define void @results_are_kept() {
  call i32 @leaves()
  call ptr @object() [ "clang.arc.attachedcall"(ptr @objc_retainAutoreleasedReturnValue) ]
  ret void
}
