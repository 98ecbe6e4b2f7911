; RUN: -passes=inline,globaldce

target triple = "aarch64-unknown-linux-gnu"
declare void @effect()

define internal void @smaller_probes.callee() "stack-probe-size"="1024" "probe-stack"="a" {
  call void @effect()
  ret void
}

; CHECK: define void @smaller_probes() #0 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define void @smaller_probes() "stack-probe-size"="8192" "probe-stack"="b" {
  call void @smaller_probes.callee()
  ret void
}

define internal void @wider_vectors.callee() "min-legal-vector-width"="512" sspreq {
  call void @effect()
  ret void
}

; CHECK: define void @wider_vectors() #1 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define void @wider_vectors() "min-legal-vector-width"="0" ssp {
  call void @wider_vectors.callee()
  ret void
}

define internal void @any_vectors.callee() "no-jump-tables"="true" noredzone {
  call void @effect()
  ret void
}

; CHECK: define void @any_vectors() #2 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define void @any_vectors() "min-legal-vector-width"="0" "no-jump-tables"="false" {
  call void @any_vectors.callee()
  ret void
}

define internal void @exact_products.callee() {
  call void @effect()
  ret void
}

; CHECK: define void @exact_products() {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define void @exact_products() "less-precise-fpmad"="true" {
  call void @exact_products.callee()
  ret void
}

define internal void @either_mode.callee() "aarch64_pstate_sm_compatible" "aarch64_inout_za" {
  call void @effect()
  ret void
}

; CHECK: define void @either_mode() #3 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define void @either_mode() "aarch64_pstate_sm_enabled" "aarch64_new_za" {
  call void @either_mode.callee()
  ret void
}

define internal void @feature_off_in_callee.callee() "target-features"="+neon,-sve" {
  call void @effect()
  ret void
}

; CHECK: define void @feature_off_in_callee() #4 {
; CHECK:   call void @effect()
; CHECK:   ret void
; CHECK: }
define void @feature_off_in_callee() "target-features"="+neon,+sve" {
  call void @feature_off_in_callee.callee()
  ret void
}

; CHECK: attributes #0 = { "probe-stack"="b" "stack-probe-size"="1024" }
; CHECK: attributes #1 = { sspreq "min-legal-vector-width"="512" }
; CHECK: attributes #2 = { noredzone "no-jump-tables"="true" }
; CHECK: attributes #3 = { "aarch64_new_za" "aarch64_pstate_sm_enabled" }
; CHECK: attributes #4 = { "target-features"="+neon,+sve" }
