; RUN: -passes=indvars

target datalayout = "e-n8:16:32:64"

@cells = global [16 x i32] zeroinitializer

; The falling counter is widened in the order of its flag, so the two are compared without an extension.
; CHECK: define void @meet(i32 %last) {
; CHECK: entry:
; CHECK:   %start = and i32 %last, 15
; CHECK:   %is_long = icmp sgt i32 %start, 0
; CHECK:   br i1 %is_long, label %loop.preheader, label %done
; CHECK: loop.preheader:
; CHECK:   %0 = sext i32 %start to i64
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i.wide = phi i64 [ 0, %loop.preheader ], [ %i.next.wide, %loop ]
; CHECK:   %j.wide = phi i64 [ %0, %loop.preheader ], [ %j.next.wide, %loop ]
; CHECK:   %low = getelementptr inbounds i32, ptr @cells, i64 %i.wide
; CHECK:   %high = getelementptr inbounds i32, ptr @cells, i64 %j.wide
; CHECK:   %a = load i32, ptr %low, align 4
; CHECK:   %b = load i32, ptr %high, align 4
; CHECK:   store i32 %b, ptr %low, align 4
; CHECK:   store i32 %a, ptr %high, align 4
; CHECK:   %i.next.wide = add nuw nsw i64 %i.wide, 1
; CHECK:   %j.next.wide = add nsw i64 %j.wide, -1
; CHECK:   %apart = icmp slt i64 %i.next.wide, %j.next.wide
; CHECK:   br i1 %apart, label %loop, label %done.exit
; CHECK: done.exit:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @meet(i32 %last) {
entry:
  %start = and i32 %last, 15
  %is_long = icmp sgt i32 %start, 0
  br i1 %is_long, label %loop, label %done
loop:
  %j = phi i32 [ %start, %entry ], [ %j.next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %i.wide = zext nneg i32 %i to i64
  %j.wide = zext nneg i32 %j to i64
  %low = getelementptr inbounds i32, ptr @cells, i64 %i.wide
  %high = getelementptr inbounds i32, ptr @cells, i64 %j.wide
  %a = load i32, ptr %low
  %b = load i32, ptr %high
  store i32 %b, ptr %low
  store i32 %a, ptr %high
  %i.next = add nsw i32 %i, 1
  %j.next = add nsw i32 %j, -1
  %apart = icmp slt i32 %i.next, %j.next
  br i1 %apart, label %loop, label %done
done:
  ret void
}

; Nothing wants an integer of %weight, so it goes on being added as a float.
; CHECK: define void @float_beside_the_counter(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
; CHECK:   %weight = phi float [ 0.000000e+00, %entry ], [ %weight.next, %loop ]
; CHECK:   %weight.next = fadd float %weight, 2.000000e+00
; CHECK:   %cell = getelementptr inbounds float, ptr %p, i64 %i
; CHECK:   store float %weight.next, ptr %cell, align 4
; CHECK:   %i.next = add nuw nsw i64 %i, 1
; CHECK:   %more = icmp ne i64 %i.next, 8
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @float_beside_the_counter(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %weight = phi float [ 0.0, %entry ], [ %weight.next, %loop ]
  %weight.next = fadd float %weight, 2.0
  %cell = getelementptr inbounds float, ptr %p, i64 %i
  store float %weight.next, ptr %cell
  %i.next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %i.next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: @cells = global [16 x i32] zeroinitializer
