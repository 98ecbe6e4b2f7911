; RUN: -passes=lower-expect

; An expected `a && b` weighs both branches.
; CHECK: define i32 @both(i1 %a, i1 %b) {
; CHECK: entry:
; CHECK:   br i1 %a, label %second, label %join, !prof !0
; CHECK: second:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %both = phi i1 [ false, %entry ], [ %b, %second ]
; CHECK:   %wide = zext i1 %both to i64
; CHECK:   %fails = icmp eq i64 %wide, 0
; CHECK:   br i1 %fails, label %no, label %yes, !prof !1
; CHECK: yes:
; CHECK:   ret i32 1
; CHECK: no:
; CHECK:   ret i32 0
; CHECK: }
define i32 @both(i1 %a, i1 %b) {
entry:
  br i1 %a, label %second, label %join
second:
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %b, %second ]
  %wide = zext i1 %both to i64
  %hint = call i64 @llvm.expect.i64(i64 %wide, i64 1)
  %fails = icmp eq i64 %hint, 0
  br i1 %fails, label %no, label %yes
yes:
  ret i32 1
no:
  ret i32 0
}

; The other ways share what the stated probability leaves.
; CHECK: define i32 @cases(i32 %x) {
; CHECK: entry:
; CHECK:   switch i32 %x, label %other [
; CHECK:     i32 1, label %other
; CHECK:     i32 2, label %two
; CHECK:   ], !prof !2
; CHECK: two:
; CHECK:   ret i32 2
; CHECK: other:
; CHECK:   ret i32 0
; CHECK: }
define i32 @cases(i32 %x) {
entry:
  %hint = call i32 @llvm.expect.with.probability.i32(i32 %x, i32 2, double 0.5)
  switch i32 %hint, label %other [ i32 1, label %other  i32 2, label %two ]
two:
  ret i32 2
other:
  ret i32 0
}

; No weights: the hint is an arm, not the condition.
; CHECK: define i1 @arm(i1 %c, i1 %x) {
; CHECK:   %result = select i1 %c, i1 %x, i1 false
; CHECK:   ret i1 %result
; CHECK: }
define i1 @arm(i1 %c, i1 %x) {
  %hint = call i1 @llvm.expect.i1(i1 %x, i1 true)
  %result = select i1 %c, i1 %hint, i1 false
  ret i1 %result
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
; CHECK: !0 = !{!"branch_weights", i32 2000, i32 1}
; CHECK: !1 = !{!"branch_weights", i32 1, i32 2000}
; CHECK: !2 = !{!"branch_weights", i32 536870913, i32 536870913, i32 1073741824}
