; RUN: -passes=inline
; Every call stays.

target triple = "aarch64-unknown-linux-gnu"
declare void @effect()
declare void @fill(ptr)

; CHECK: define internal void @new_za.callee() #0 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @new_za.callee() alwaysinline "aarch64_new_za" {
  call void @effect()
  ret void
}

; CHECK: define void @new_za() {
; CHECK:   call void @new_za.callee()
; CHECK:   ret void
; CHECK: }
define void @new_za() {
  call void @new_za.callee()
  ret void
}

; CHECK: define internal void @private_za.callee() {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @private_za.callee() {
  call void @effect()
  ret void
}

; CHECK: define void @private_za() #1 {
; CHECK:   call void @private_za.callee()
; CHECK:   ret void
; CHECK: }
define void @private_za() "aarch64_inout_za" {
  call void @private_za.callee()
  ret void
}

; CHECK: define internal void @private_zt0.callee() #2 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @private_zt0.callee() "aarch64_in_za" {
  call void @effect()
  ret void
}

; CHECK: define void @private_zt0() #3 {
; CHECK:   call void @private_zt0.callee()
; CHECK:   ret void
; CHECK: }
define void @private_zt0() "aarch64_in_za" "aarch64_in_zt0" {
  call void @private_zt0.callee()
  ret void
}

; CHECK: define internal void @not_streaming.callee() {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @not_streaming.callee() {
  call void @effect()
  ret void
}

; CHECK: define void @not_streaming() #4 {
; CHECK:   call void @not_streaming.callee()
; CHECK:   ret void
; CHECK: }
define void @not_streaming() "aarch64_pstate_sm_compatible" {
  call void @not_streaming.callee()
  ret void
}

; CHECK: define internal void @streaming.callee() #5 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @streaming.callee() "aarch64_pstate_sm_body" {
  call void @effect()
  ret void
}

; CHECK: define void @streaming() {
; CHECK:   call void @streaming.callee()
; CHECK:   ret void
; CHECK: }
define void @streaming() {
  call void @streaming.callee()
  ret void
}

; CHECK: define internal void @other_key.callee() #6 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @other_key.callee() "sign-return-address"="all" "sign-return-address-key"="b_key" {
  call void @effect()
  ret void
}

; CHECK: define void @other_key() #7 {
; CHECK:   call void @other_key.callee()
; CHECK:   ret void
; CHECK: }
define void @other_key() "sign-return-address"="all" "sign-return-address-key"="a_key" {
  call void @other_key.callee()
  ret void
}

; CHECK: define internal void @signs_returns.callee() #8 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @signs_returns.callee() "ptrauth-returns" {
  call void @effect()
  ret void
}

; CHECK: define void @signs_returns() {
; CHECK:   call void @signs_returns.callee()
; CHECK:   ret void
; CHECK: }
define void @signs_returns() {
  call void @signs_returns.callee()
  ret void
}

; CHECK: define internal void @feature_off_in_caller.callee() {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @feature_off_in_caller.callee() {
  call void @effect()
  ret void
}

; CHECK: define void @feature_off_in_caller() #9 {
; CHECK:   call void @feature_off_in_caller.callee()
; CHECK:   ret void
; CHECK: }
define void @feature_off_in_caller() "target-features"="+neon,-neon" {
  call void @feature_off_in_caller.callee()
  ret void
}

; CHECK: define internal void @realtime.callee() #10 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @realtime.callee() sanitize_realtime {
  call void @effect()
  ret void
}

; CHECK: define void @realtime() {
; CHECK:   call void @realtime.callee()
; CHECK:   ret void
; CHECK: }
define void @realtime() {
  call void @realtime.callee()
  ret void
}

; CHECK: define internal void @replaceable.callee() #11 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define internal void @replaceable.callee() "loader-replaceable" {
  call void @effect()
  ret void
}

; CHECK: define void @replaceable() {
; CHECK:   call void @replaceable.callee()
; CHECK:   ret void
; CHECK: }
define void @replaceable() {
  call void @replaceable.callee()
  ret void
}

; CHECK: define internal void @protected.callee() #12 {
; CHECK:   %buffer = alloca [16 x i8], align 4
; CHECK:   call void @fill(ptr %buffer)
; CHECK:   ret void
; CHECK: }
define internal void @protected.callee() sspstrong {
  %buffer = alloca [16 x i8]
  call void @fill(ptr %buffer)
  ret void
}

; CHECK: define void @protected() {
; CHECK:   call void @protected.callee()
; CHECK:   ret void
; CHECK: }
define void @protected() {
  call void @protected.callee()
  ret void
}

; CHECK: define internal void @returns_twice.callee() {
; CHECK:   %buffer = alloca [5 x ptr], align 8
; CHECK:   %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
; CHECK:   ret void
; CHECK: }
define internal void @returns_twice.callee() {
  %buffer = alloca [5 x ptr]
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  ret void
}

; CHECK: define void @returns_twice() {
; CHECK:   call void @returns_twice.callee()
; CHECK:   ret void
; CHECK: }
define void @returns_twice() {
  call void @returns_twice.callee()
  ret void
}

; CHECK: attributes #0 = { alwaysinline "aarch64_new_za" }
; CHECK: attributes #1 = { "aarch64_inout_za" }
; CHECK: attributes #2 = { "aarch64_in_za" }
; CHECK: attributes #3 = { "aarch64_in_za" "aarch64_in_zt0" }
; CHECK: attributes #4 = { "aarch64_pstate_sm_compatible" }
; CHECK: attributes #5 = { "aarch64_pstate_sm_body" }
; CHECK: attributes #6 = { "sign-return-address"="all" "sign-return-address-key"="b_key" }
; CHECK: attributes #7 = { "sign-return-address"="all" "sign-return-address-key"="a_key" }
; CHECK: attributes #8 = { "ptrauth-returns" }
; CHECK: attributes #9 = { "target-features"="+neon,-neon" }
; CHECK: attributes #10 = { sanitize_realtime }
; CHECK: attributes #11 = { "loader-replaceable" }
; CHECK: attributes #12 = { sspstrong }
; CHECK: attributes #13 = { nounwind }
