; RUN: -O2
target datalayout = "e-i64:64-n32:64"

; The counter of an iterator lies in a slot whose address goes through an aggregate. It must be in a register before the
; loop passes, or the test for a negative index stays.
; CHECK: define void @fill(ptr %p, i64 %n) #0 {
; CHECK: entry:
; CHECK:   %length = and i64 %n, 15
; CHECK:   %more.copy = icmp eq i64 %length, 0
; CHECK:   br i1 %more.copy, label %done, label %body
; CHECK: body:
; CHECK:   %counter.phi.rotated = phi i64 [ %next, %body ], [ 0, %entry ]
; CHECK:   %next = add nuw nsw i64 %counter.phi.rotated, 1
; CHECK:   %0 = getelementptr i64, ptr %p, i64 %counter.phi.rotated
; CHECK:   store volatile i64 %counter.phi.rotated, ptr %0, align 8
; CHECK:   %more = icmp eq i64 %next, %length
; CHECK:   br i1 %more, label %done, label %body
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @fill(ptr %p, i64 %n) optsize {
entry:
  %counter = alloca i64
  store i64 0, ptr %counter
  %iterator = insertvalue { ptr, i64 } poison, ptr %counter, 0
  %length = and i64 %n, 15
  br label %test
test:
  %left = phi i64 [ %length, %entry ], [ %less, %body ]
  %more = icmp sgt i64 %left, 0
  br i1 %more, label %body, label %done
body:
  %place = extractvalue { ptr, i64 } %iterator, 0
  %i = load i64, ptr %place
  %next = add i64 %i, 1
  store i64 %next, ptr %place
  %is_negative = icmp slt i64 %i, 0
  %from_end = add i64 %i, %length
  %index = select i1 %is_negative, i64 %from_end, i64 %i
  %element = getelementptr i64, ptr %p, i64 %index
  store volatile i64 %i, ptr %element
  %less = add nsw i64 %left, -1
  br label %test
done:
  ret void
}

; CHECK: attributes #0 = { nofree norecurse nounwind optsize }
