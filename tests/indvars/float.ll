; RUN: -passes=indvars
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(i32)
declare void @usef(float)

; A counter of whole numbers becomes an integer.
; CHECK: define void @whole() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.int = phi i32 [ 1, %entry ], [ %next.int, %loop ]
; CHECK:   %i = sitofp i32 %i.int to float
; CHECK:   call void @usef(float %i)
; CHECK:   %next.int = add nuw nsw i32 %i.int, 2
; CHECK:   %again = icmp ne i32 %next.int, 9
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @whole() {
entry:
  br label %loop
loop:
  %i = phi float [ 1.0, %entry ], [ %next, %loop ]
  call void @usef(float %i)
  %next = fadd float %i, 2.0
  %again = fcmp olt float %next, 9.0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Past 2^24 multiples of four are still exact.
; CHECK: define void @coarse() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.int = phi i32 [ 16777216, %entry ], [ %next.int, %loop ]
; CHECK:   %i = sitofp i32 %i.int to float
; CHECK:   call void @usef(float %i)
; CHECK:   %next.int = add nuw nsw i32 %i.int, 4
; CHECK:   %again = icmp ne i32 %next.int, 16777264
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @coarse() {
entry:
  br label %loop
loop:
  %i = phi float [ 16777216.0, %entry ], [ %next, %loop ]
  call void @usef(float %i)
  %next = fadd float %i, 4.0
  %again = fcmp olt float %next, 16777264.0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Past 2^24 a step of three rounds, so this stays.
; CHECK: define void @rounds() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi float [ 0x4170000000000000, %entry ], [ %next, %loop ]
; CHECK:   call void @usef(float %i)
; CHECK:   %next = fadd float %i, 3.000000e+00
; CHECK:   %again = fcmp olt float %next, 0x4170000300000000
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @rounds() {
entry:
  br label %loop
loop:
  %i = phi float [ 16777216.0, %entry ], [ %next, %loop ]
  call void @usef(float %i)
  %next = fadd float %i, 3.0
  %again = fcmp olt float %next, 16777264.0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A fraction stays.
; CHECK: define void @fraction() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi float [ 0.000000e+00, %entry ], [ %next, %loop ]
; CHECK:   call void @usef(float %i)
; CHECK:   %next = fadd float %i, 5.000000e-01
; CHECK:   %again = fcmp olt float %next, 4.000000e+00
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @fraction() {
entry:
  br label %loop
loop:
  %i = phi float [ 0.0, %entry ], [ %next, %loop ]
  call void @usef(float %i)
  %next = fadd float %i, 0.5
  %again = fcmp olt float %next, 4.0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; No integer converts to a negative zero.
; CHECK: define void @negative_zero() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi float [ -0.000000e+00, %entry ], [ %next, %loop ]
; CHECK:   call void @usef(float %i)
; CHECK:   %next = fadd float %i, 1.000000e+00
; CHECK:   %again = fcmp olt float %next, 4.000000e+00
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @negative_zero() {
entry:
  br label %loop
loop:
  %i = phi float [ -0.0, %entry ], [ %next, %loop ]
  call void @usef(float %i)
  %next = fadd float %i, 1.0
  %again = fcmp olt float %next, 4.0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Every value fits the significand.
; CHECK: define void @round_trip() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 16777212, %entry ], [ %next, %loop ]
; CHECK:   call void @use(i32 %i)
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %again = icmp ne i32 %next, 16777217
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @round_trip() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 16777212, %entry ], [ %next, %loop ]
  %f = sitofp i32 %i to float
  %back = fptosi float %f to i32
  call void @use(i32 %back)
  %next = add nsw i32 %i, 1
  %again = icmp sle i32 %next, 16777216
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The last value does not.
; CHECK: define void @lossy_round_trip() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 16777213, %entry ], [ %next, %loop ]
; CHECK:   %f = sitofp i32 %i to float
; CHECK:   %back = fptosi float %f to i32
; CHECK:   call void @use(i32 %back)
; CHECK:   %next = add nuw nsw i32 %i, 1
; CHECK:   %again = icmp ne i32 %next, 16777218
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @lossy_round_trip() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 16777213, %entry ], [ %next, %loop ]
  %f = sitofp i32 %i to float
  %back = fptosi float %f to i32
  call void @use(i32 %back)
  %next = add nsw i32 %i, 1
  %again = icmp sle i32 %next, 16777217
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
