; RUN: -passes=instsimplify

; That this iteration's factor is not zero says nothing of the earlier ones, which made both products zero.
; CHECK: define i1 @equal_after_a_zero_factor(i1 noundef %start_with_one) {
; CHECK: entry:
; CHECK:   %first = zext i1 %start_with_one to i32
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %a = phi i32 [ 1, %entry ], [ %a.next, %latch ]
; CHECK:   %b = phi i32 [ 2, %entry ], [ %b.next, %latch ]
; CHECK:   %count = phi i32 [ %first, %entry ], [ 3, %latch ]
; CHECK:   %is_zero = icmp eq i32 %count, 0
; CHECK:   br i1 %is_zero, label %latch, label %done
; CHECK: latch:
; CHECK:   %a.next = mul nuw i32 %a, %count
; CHECK:   %b.next = mul nuw i32 %b, %count
; CHECK:   br label %loop
; CHECK: done:
; CHECK:   %same = icmp eq i32 %a, %b
; CHECK:   ret i1 %same
; CHECK: }
define i1 @equal_after_a_zero_factor(i1 noundef %start_with_one) {
entry:
  %first = zext i1 %start_with_one to i32
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %a.next, %latch ]
  %b = phi i32 [ 2, %entry ], [ %b.next, %latch ]
  %count = phi i32 [ %first, %entry ], [ 3, %latch ]
  %factor = freeze i32 %count
  %is_zero = icmp eq i32 %factor, 0
  br i1 %is_zero, label %latch, label %done
latch:
  %a.next = mul nuw i32 %a, %factor
  %b.next = mul nuw i32 %b, %factor
  br label %loop
done:
  %same = icmp eq i32 %a, %b
  ret i1 %same
}
