; RUN: -passes=lower-expect

; An expected `a && b` weighs both branches.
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
define i1 @arm(i1 %c, i1 %x) {
  %hint = call i1 @llvm.expect.i1(i1 %x, i1 true)
  %result = select i1 %c, i1 %hint, i1 false
  ret i1 %result
}
