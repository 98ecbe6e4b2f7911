; RUN: -passes=lower-switch,mergereturn,instnamer
define i32 @f(i32 %0, i1 %1) {
  switch i32 %0, label %other [ i32 7, label %seven  i32 -1, label %loop  i32 3, label %seven ]
seven:
  ret i32 7
loop:
  %a = phi i32 [ 1, %2 ], [ %b, %loop ]
  %b = phi i32 [ 2, %2 ], [ %a, %loop ]
  %again = icmp eq i32 %a, 1
  br i1 %again, label %loop, label %other
other:
  %r = phi i32 [ %0, %2 ], [ %b, %loop ]
  ret i32 %r
}
