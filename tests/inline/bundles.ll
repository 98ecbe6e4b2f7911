; RUN: -passes=inline,globaldce
; UNJUDGED @composes_states @passes_token @still_retains: neither judge models operand bundles

declare void @effect()
declare void @together() convergent
declare ptr @make()
declare ptr @objc_retainAutoreleasedReturnValue(ptr)

; CHECK: define internal void @states() {
; CHECK:   call void @effect()
; CHECK:   call void @effect() [ "other"(i8 1), "deopt"(i32 10) ]
; CHECK:   ret void
; CHECK: }
define internal void @states() {
  call void @effect()
  call void @effect() [ "other"(i8 1), "deopt"(i32 10) ]
  ret void
}

; CHECK: define void @composes_states() {
; CHECK:   call void @effect()
; CHECK:   call void @effect() [ "other"(i8 1), "deopt"(i32 20, i32 10) ]
; CHECK:   ret void
; CHECK: }
define void @composes_states() {
  call void @states() [ "deopt"(i32 20), "kcfi"(i32 5) ]
  ret void
}

; CHECK: define void @unknown_bundle() {
; CHECK:   call void @states() [ "other"(i8 2) ]
; CHECK:   ret void
; CHECK: }
define void @unknown_bundle() {
  call void @states() [ "other"(i8 2) ]
  ret void
}

; CHECK: define internal void @controlled() #0 {
; CHECK:   %entry = call token @llvm.experimental.convergence.entry()
; CHECK:   call void @together() [ "convergencectrl"(token %entry) ]
; CHECK:   ret void
; CHECK: }
define internal void @controlled() convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  call void @together() [ "convergencectrl"(token %entry) ]
  ret void
}

; CHECK: define void @passes_token() #0 {
; CHECK:   %anchor = call token @llvm.experimental.convergence.anchor()
; CHECK:   call void @together() [ "convergencectrl"(token %anchor) ]
; CHECK:   ret void
; CHECK: }
define void @passes_token() convergent {
  %anchor = call token @llvm.experimental.convergence.anchor()
  call void @controlled() [ "convergencectrl"(token %anchor) ]
  ret void
}

; CHECK: define void @has_no_token() #0 {
; CHECK:   call void @controlled()
; CHECK:   ret void
; CHECK: }
define void @has_no_token() convergent {
  call void @controlled()
  ret void
}

define internal ptr @getter() {
  %object = call ptr @make()
  ret ptr %object
}

; CHECK: define ptr @still_retains() {
; CHECK:   %object = call ptr @make()
; CHECK:   %1 = call ptr @objc_retainAutoreleasedReturnValue(ptr %object) #2
; CHECK:   ret ptr %object
; CHECK: }
define ptr @still_retains() {
  %object = call ptr @getter() [ "clang.arc.attachedcall"(ptr @objc_retainAutoreleasedReturnValue) ]
  ret ptr %object
}

; CHECK: attributes #0 = { convergent }
; CHECK: attributes #1 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
; CHECK: attributes #2 = { nounwind }
