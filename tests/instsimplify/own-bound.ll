; RUN: -passes=instsimplify

; In code that cannot be reached, a select may be the bound in its own condition.
; CHECK: define i1 @own_bound(i32 noundef %x, i32 %y) {
; CHECK: entry:
; CHECK:   br label %join
; CHECK: dead:                                             ; No predecessors!
; CHECK:   %below = icmp ult i32 %x, %chosen
; CHECK:   %chosen = select i1 %below, i32 %x, i32 3
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %p = phi i32 [ 1, %entry ], [ %chosen, %dead ]
; CHECK:   %r = icmp ult i32 %p, %y
; CHECK:   ret i1 %r
; CHECK: }
define i1 @own_bound(i32 noundef %x, i32 %y) {
entry:
  br label %join
dead:
  %below = icmp ult i32 %x, %chosen
  %chosen = select i1 %below, i32 %x, i32 3
  br label %join
join:
  %p = phi i32 [ 1, %entry ], [ %chosen, %dead ]
  %r = icmp ult i32 %p, %y
  ret i1 %r
}
