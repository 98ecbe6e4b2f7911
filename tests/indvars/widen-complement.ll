; RUN: -passes=indvars

target datalayout = "n32:64"

declare void @use(i64)

; CHECK: define void @backwards(i8 %n) {
; CHECK: entry:
; CHECK:   %count = zext i8 %n to i32
; CHECK:   %0 = zext i32 %count to i64
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.wide = phi i64 [ 0, %entry ], [ %next.wide, %loop ]
; CHECK:   %unsigned = xor i64 %i.wide, 4294967295
; CHECK:   %signed = xor i64 %i.wide, -1
; CHECK:   call void @use(i64 %signed)
; CHECK:   call void @use(i64 %unsigned)
; CHECK:   %next.wide = add nuw nsw i64 %i.wide, 1
; CHECK:   %more = icmp ult i64 %next.wide, %0
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @backwards(i8 %n) {
entry:
  %count = zext i8 %n to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %complement = xor i32 %i, -1
  %signed = sext i32 %complement to i64
  call void @use(i64 %signed)
  %unsigned = zext i32 %complement to i64
  call void @use(i64 %unsigned)
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
