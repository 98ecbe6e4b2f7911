; RUN: -passes=break-crit-edges
declare void @work(i32)
declare i32 @may_throw(i32)
declare i32 @personality(...)

; CHECK: define i32 @triangle(i1 %c, i32 %x) {
; CHECK: entry:
; CHECK:   br i1 %c, label %entry.join_crit_edge, label %side
; CHECK: entry.join_crit_edge:
; CHECK:   br label %join
; CHECK: side:
; CHECK:   call void @work(i32 %x)
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i32 [ 1, %entry.join_crit_edge ], [ 2, %side ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @triangle(i1 %c, i32 %x) {
entry:
  br i1 %c, label %join, label %side
side:
  call void @work(i32 %x)
  br label %join
join:
  %r = phi i32 [ 1, %entry ], [ 2, %side ]
  ret i32 %r
}

; Each of several edges between two blocks gets its own.
; CHECK: define i32 @cases(i2 %x) {
; CHECK: entry:
; CHECK:   switch i2 %x, label %other [
; CHECK:     i2 0, label %entry.join_crit_edge
; CHECK:     i2 1, label %entry.join_crit_edge1
; CHECK:   ]
; CHECK: entry.join_crit_edge:
; CHECK:   br label %join
; CHECK: entry.join_crit_edge1:
; CHECK:   br label %join
; CHECK: other:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i32 [ 7, %entry.join_crit_edge ], [ 7, %entry.join_crit_edge1 ], [ 8, %other ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @cases(i2 %x) {
entry:
  switch i2 %x, label %other [ i2 0, label %join
                               i2 1, label %join ]
other:
  br label %join
join:
  %r = phi i32 [ 7, %entry ], [ 7, %entry ], [ 8, %other ]
  ret i32 %r
}

; The new latch takes over the properties of the loop.
; CHECK: define void @loop() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop.loop_crit_edge ]
; CHECK:   call void @work(i32 %i)
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 3
; CHECK:   br i1 %more, label %loop.loop_crit_edge, label %done
; CHECK: loop.loop_crit_edge:
; CHECK:   br label %loop, !llvm.loop !0
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @loop() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; The edges to the pad stay.
; CHECK: define i32 @invokes(i1 %c) personality ptr @personality {
; CHECK: entry:
; CHECK:   br i1 %c, label %first, label %second
; CHECK: first:
; CHECK:   %a = invoke i32 @may_throw(i32 1)
; CHECK:           to label %first.join_crit_edge unwind label %pad
; CHECK: first.join_crit_edge:
; CHECK:   br label %join
; CHECK: second:
; CHECK:   %b = invoke i32 @may_throw(i32 2)
; CHECK:           to label %second.join_crit_edge unwind label %pad
; CHECK: second.join_crit_edge:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i32 [ %a, %first.join_crit_edge ], [ %b, %second.join_crit_edge ]
; CHECK:   ret i32 %r
; CHECK: pad:
; CHECK:   %e = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:   ret i32 0
; CHECK: }
define i32 @invokes(i1 %c) personality ptr @personality {
entry:
  br i1 %c, label %first, label %second
first:
  %a = invoke i32 @may_throw(i32 1) to label %join unwind label %pad
second:
  %b = invoke i32 @may_throw(i32 2) to label %join unwind label %pad
join:
  %r = phi i32 [ %a, %first ], [ %b, %second ]
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 0
}

; CHECK: define void @computed(ptr %to) {
; CHECK: entry:
; CHECK:   indirectbr ptr %to, [label %a, label %b]
; CHECK: a:
; CHECK:   br label %b
; CHECK: b:
; CHECK:   ret void
; CHECK: }
define void @computed(ptr %to) {
entry:
  indirectbr ptr %to, [label %a, label %b]
a:
  br label %b
b:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; CHECK: !0 = distinct !{!0, !1}
; CHECK: !1 = !{!"llvm.loop.unroll.disable"}
