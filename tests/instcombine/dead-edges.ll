; RUN: -passes=instcombine<verify-fixpoint>

; Once the first edge is dead, the phi is small, and so is all that is computed from it.
; CHECK: define i1 @decides_far_below_a_thinned_phi(i32 %x, i32 %y, i1 %k, i8 %s, ptr %p) {
; CHECK: entry:
; CHECK:   br i1 true, label %live, label %join
; CHECK: live:
; CHECK:   %zs = zext i8 %s to i32
; CHECK:   store i32 %zs, ptr %p, align 4
; CHECK:   br i1 %k, label %more, label %join
; CHECK: more:
; CHECK:   %zu = call i32 @g(), !range !0
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i1 true
; CHECK: }
define i1 @decides_far_below_a_thinned_phi(i32 %x, i32 %y, i1 %k, i8 %s, ptr %p) {
entry:
  %d = sub i32 %x, %x
  %c = icmp eq i32 %d, 0
  br i1 %c, label %live, label %join
live:
  %zs = zext i8 %s to i32
  store i32 %zs, ptr %p
  br i1 %k, label %more, label %join
more:
  %zu = call i32 @g(), !range !0
  br label %join
join:
  %v = phi i32 [%y, %entry], [%zs, %live], [%zu, %more]
  %a = lshr i32 %v, 1
  %b = xor i32 %a, 5
  %e = urem i32 %b, 1000
  %r = icmp ult i32 %e, 500
  ret i1 %r
}
declare i32 @g()
!0 = !{i32 0, i32 100}

; CHECK: !0 = !{i32 0, i32 100}
