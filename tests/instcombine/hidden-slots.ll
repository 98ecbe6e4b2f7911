; RUN: -passes=instcombine
; CHECK: define i1 @within_bounds(ptr %other) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @within_bounds(ptr %other) {
  %slot = alloca [8 x i8]
  %inside = getelementptr i8, ptr %slot, i64 4
  %same = icmp eq ptr %inside, %other
  ret i1 %same
}

; CHECK: define i1 @any_distance(ptr %other, i64 %offset) {
; CHECK:   %slot = alloca [8 x i8], align 1
; CHECK:   %anywhere = getelementptr i8, ptr %slot, i64 %offset
; CHECK:   %same = icmp eq ptr %anywhere, %other
; CHECK:   ret i1 %same
; CHECK: }
define i1 @any_distance(ptr %other, i64 %offset) {
  %slot = alloca [8 x i8]
  %anywhere = getelementptr i8, ptr %slot, i64 %offset
  %same = icmp eq ptr %anywhere, %other
  ret i1 %same
}

; CHECK: define i1 @every_address_is_tried(ptr %start) {
; CHECK: entry:
; CHECK:   %slot = alloca i8, align 1
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %candidate = getelementptr i8, ptr %start, i64 %i
; CHECK:   %same = icmp eq ptr %slot, %candidate
; CHECK:   %next = add i64 %i, 1
; CHECK:   br i1 %same, label %done, label %loop
; CHECK: done:
; CHECK:   ret i1 true
; CHECK: }
define i1 @every_address_is_tried(ptr %start) {
entry:
  %slot = alloca i8
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %candidate = getelementptr i8, ptr %start, i64 %i
  %same = icmp eq ptr %slot, %candidate
  %next = add i64 %i, 1
  br i1 %same, label %done, label %loop
done:
  ret i1 true
}
