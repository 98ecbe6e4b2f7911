; RUN: -passes=instcombine

target datalayout = "e-n8:16:32:64"

; The guard before the `trunc` speaks of this iteration's %x, and %previous comes from the one before.
; CHECK: define i8 @from_an_earlier_iteration(i16 noundef %first, i8 noundef %second) {
; CHECK: entry:
; CHECK:   %0 = and i8 %second, 127
; CHECK:   %masked = zext nneg i8 %0 to i16
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %x = phi i16 [ %first, %entry ], [ %masked, %latch ]
; CHECK:   %previous = phi i32 [ 0, %entry ], [ %shifted, %latch ]
; CHECK:   %small = icmp ult i16 %x, 200
; CHECK:   br i1 %small, label %done, label %latch
; CHECK: latch:
; CHECK:   %wide = zext i16 %x to i32
; CHECK:   %sum = add nuw nsw i32 %wide, 1
; CHECK:   %shifted = lshr i32 %sum, 4
; CHECK:   br label %loop
; CHECK: done:
; CHECK:   %result = trunc i32 %previous to i8
; CHECK:   ret i8 %result
; CHECK: }
define i8 @from_an_earlier_iteration(i16 noundef %first, i8 noundef %second) {
entry:
  %later = zext i8 %second to i16
  %masked = and i16 %later, 127
  br label %loop
loop:
  %x = phi i16 [ %first, %entry ], [ %masked, %latch ]
  %previous = phi i32 [ 0, %entry ], [ %shifted, %latch ]
  %small = icmp ult i16 %x, 200
  br i1 %small, label %done, label %latch
latch:
  %wide = zext i16 %x to i32
  %sum = add i32 %wide, 1
  %shifted = lshr i32 %sum, 4
  br label %loop
done:
  %result = trunc i32 %previous to i8
  ret i8 %result
}
