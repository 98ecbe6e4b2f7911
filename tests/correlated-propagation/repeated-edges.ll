; RUN: -passes=correlated-propagation

; CHECK: define i32 @select_on_many_edges(i1 %c, i32 %a, i32 %b, i32 %x) {
; CHECK: entry:
; CHECK:   br i1 %c, label %choose, label %other
; CHECK: choose:
; CHECK:   switch i32 %x, label %other [
; CHECK:     i32 0, label %join
; CHECK:     i32 1, label %join
; CHECK:     i32 2, label %join
; CHECK:     i32 3, label %join
; CHECK:     i32 4, label %join
; CHECK:     i32 5, label %join
; CHECK:     i32 6, label %join
; CHECK:     i32 7, label %join
; CHECK:     i32 8, label %join
; CHECK:   ]
; CHECK: other:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %p = phi i32 [ 0, %other ], [ %a, %choose ], [ %a, %choose ], [ %a, %choose ], [ %a, %choose ], [ %a, %choose ], [ %a, %choose ], [ %a, %choose ], [ %a, %choose ], [ %a, %choose ]
; CHECK:   ret i32 %p
; CHECK: }
define i32 @select_on_many_edges(i1 %c, i32 %a, i32 %b, i32 %x) {
entry:
  %s = select i1 %c, i32 %a, i32 %b
  br i1 %c, label %choose, label %other
choose:
  switch i32 %x, label %other [
    i32 0, label %join
    i32 1, label %join
    i32 2, label %join
    i32 3, label %join
    i32 4, label %join
    i32 5, label %join
    i32 6, label %join
    i32 7, label %join
    i32 8, label %join ]
other:
  br label %join
join:
  %p = phi i32 [0, %other], [%s, %choose], [%s, %choose], [%s, %choose], [%s, %choose], [%s, %choose], [%s, %choose], [%s, %choose], [%s, %choose], [%s, %choose]
  ret i32 %p
}
