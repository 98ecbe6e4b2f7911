; RUN: -passes=slp-vectorizer
target triple = "x86_64-unknown-linux-gnu"

; Only the flags of all lanes stay.
; CHECK: define void @commuted(ptr noalias %a, ptr noalias %b) {
; CHECK:   %px0 = getelementptr inbounds i64, ptr %b, i64 0
; CHECK:   %1 = load <2 x i64>, ptr %px0, align 8
; CHECK:   %py0 = getelementptr inbounds i64, ptr %a, i64 0
; CHECK:   %2 = load <2 x i64>, ptr %py0, align 8
; CHECK:   %3 = add nsw <2 x i64> %1, %2
; CHECK:   %to0 = getelementptr inbounds i64, ptr %a, i64 0
; CHECK:   store <2 x i64> %3, ptr %to0, align 8
; CHECK:   ret void
; CHECK: }
define void @commuted(ptr noalias %a, ptr noalias %b) {
  %px0 = getelementptr inbounds i64, ptr %b, i64 0
  %x0 = load i64, ptr %px0
  %px1 = getelementptr inbounds i64, ptr %b, i64 1
  %x1 = load i64, ptr %px1
  %py0 = getelementptr inbounds i64, ptr %a, i64 0
  %y0 = load i64, ptr %py0
  %py1 = getelementptr inbounds i64, ptr %a, i64 1
  %y1 = load i64, ptr %py1
  %z0 = add nsw nuw i64 %x0, %y0
  %z1 = add nsw i64 %y1, %x1
  %to0 = getelementptr inbounds i64, ptr %a, i64 0
  store i64 %z0, ptr %to0
  %to1 = getelementptr inbounds i64, ptr %a, i64 1
  store i64 %z1, ptr %to1
  ret void
}

; CHECK: define void @reversed(ptr noalias %a, ptr noalias %b) {
; CHECK:   %px3 = getelementptr inbounds i32, ptr %b, i64 0
; CHECK:   %1 = load <4 x i32>, ptr %px3, align 4
; CHECK:   %to0 = getelementptr inbounds i32, ptr %a, i64 0
; CHECK:   %2 = shufflevector <4 x i32> %1, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
; CHECK:   store <4 x i32> %2, ptr %to0, align 4
; CHECK:   ret void
; CHECK: }
define void @reversed(ptr noalias %a, ptr noalias %b) {
  %px0 = getelementptr inbounds i32, ptr %b, i64 3
  %x0 = load i32, ptr %px0
  %px1 = getelementptr inbounds i32, ptr %b, i64 2
  %x1 = load i32, ptr %px1
  %px2 = getelementptr inbounds i32, ptr %b, i64 1
  %x2 = load i32, ptr %px2
  %px3 = getelementptr inbounds i32, ptr %b, i64 0
  %x3 = load i32, ptr %px3
  %to0 = getelementptr inbounds i32, ptr %a, i64 0
  store i32 %x0, ptr %to0
  %to1 = getelementptr inbounds i32, ptr %a, i64 1
  store i32 %x1, ptr %to1
  %to2 = getelementptr inbounds i32, ptr %a, i64 2
  store i32 %x2, ptr %to2
  %to3 = getelementptr inbounds i32, ptr %a, i64 3
  store i32 %x3, ptr %to3
  ret void
}

; CHECK: define void @alternating(ptr noalias %a, ptr noalias %b) {
; CHECK:   %px0 = getelementptr inbounds float, ptr %b, i64 0
; CHECK:   %1 = load <4 x float>, ptr %px0, align 4
; CHECK:   %py0 = getelementptr inbounds float, ptr %a, i64 0
; CHECK:   %2 = load <4 x float>, ptr %py0, align 4
; CHECK:   %3 = fsub <4 x float> %1, %2
; CHECK:   %4 = fadd <4 x float> %1, %2
; CHECK:   %5 = shufflevector <4 x float> %3, <4 x float> %4, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
; CHECK:   %to0 = getelementptr inbounds float, ptr %a, i64 0
; CHECK:   store <4 x float> %5, ptr %to0, align 4
; CHECK:   ret void
; CHECK: }
define void @alternating(ptr noalias %a, ptr noalias %b) {
  %px0 = getelementptr inbounds float, ptr %b, i64 0
  %x0 = load float, ptr %px0
  %px1 = getelementptr inbounds float, ptr %b, i64 1
  %x1 = load float, ptr %px1
  %px2 = getelementptr inbounds float, ptr %b, i64 2
  %x2 = load float, ptr %px2
  %px3 = getelementptr inbounds float, ptr %b, i64 3
  %x3 = load float, ptr %px3
  %py0 = getelementptr inbounds float, ptr %a, i64 0
  %y0 = load float, ptr %py0
  %py1 = getelementptr inbounds float, ptr %a, i64 1
  %y1 = load float, ptr %py1
  %py2 = getelementptr inbounds float, ptr %a, i64 2
  %y2 = load float, ptr %py2
  %py3 = getelementptr inbounds float, ptr %a, i64 3
  %y3 = load float, ptr %py3
  %z0 = fsub float %x0, %y0
  %z1 = fadd float %x1, %y1
  %z2 = fsub float %x2, %y2
  %z3 = fadd float %x3, %y3
  %to0 = getelementptr inbounds float, ptr %a, i64 0
  store float %z0, ptr %to0
  %to1 = getelementptr inbounds float, ptr %a, i64 1
  store float %z1, ptr %to1
  %to2 = getelementptr inbounds float, ptr %a, i64 2
  store float %z2, ptr %to2
  %to3 = getelementptr inbounds float, ptr %a, i64 3
  store float %z3, ptr %to3
  ret void
}

; CHECK: define void @one_lane_does_nothing(ptr noalias %a, ptr noalias %b) {
; CHECK:   %px0 = getelementptr inbounds i32, ptr %b, i64 0
; CHECK:   %1 = load <4 x i32>, ptr %px0, align 4
; CHECK:   %2 = add <4 x i32> %1, <i32 1, i32 -2, i32 3, i32 0>
; CHECK:   %to0 = getelementptr inbounds i32, ptr %a, i64 0
; CHECK:   store <4 x i32> %2, ptr %to0, align 4
; CHECK:   ret void
; CHECK: }
define void @one_lane_does_nothing(ptr noalias %a, ptr noalias %b) {
  %px0 = getelementptr inbounds i32, ptr %b, i64 0
  %x0 = load i32, ptr %px0
  %px1 = getelementptr inbounds i32, ptr %b, i64 1
  %x1 = load i32, ptr %px1
  %px2 = getelementptr inbounds i32, ptr %b, i64 2
  %x2 = load i32, ptr %px2
  %px3 = getelementptr inbounds i32, ptr %b, i64 3
  %x3 = load i32, ptr %px3
  %z0 = add i32 %x0, 1
  %z1 = sub i32 %x1, 2
  %z2 = add i32 %x2, 3
  %to0 = getelementptr inbounds i32, ptr %a, i64 0
  store i32 %z0, ptr %to0
  %to1 = getelementptr inbounds i32, ptr %a, i64 1
  store i32 %z1, ptr %to1
  %to2 = getelementptr inbounds i32, ptr %a, i64 2
  store i32 %z2, ptr %to2
  %to3 = getelementptr inbounds i32, ptr %a, i64 3
  store i32 %x3, ptr %to3
  ret void
}

; CHECK: define i32 @has_another_user(ptr noalias %a, ptr noalias %b) {
; CHECK:   %px0 = getelementptr inbounds i32, ptr %b, i64 0
; CHECK:   %1 = load <4 x i32>, ptr %px0, align 4
; CHECK:   %2 = xor <4 x i32> %1, splat (i32 5)
; CHECK:   %3 = extractelement <4 x i32> %2, i64 2
; CHECK:   %to0 = getelementptr inbounds i32, ptr %a, i64 0
; CHECK:   store <4 x i32> %2, ptr %to0, align 4
; CHECK:   ret i32 %3
; CHECK: }
define i32 @has_another_user(ptr noalias %a, ptr noalias %b) {
  %px0 = getelementptr inbounds i32, ptr %b, i64 0
  %x0 = load i32, ptr %px0
  %px1 = getelementptr inbounds i32, ptr %b, i64 1
  %x1 = load i32, ptr %px1
  %px2 = getelementptr inbounds i32, ptr %b, i64 2
  %x2 = load i32, ptr %px2
  %px3 = getelementptr inbounds i32, ptr %b, i64 3
  %x3 = load i32, ptr %px3
  %z0 = xor i32 %x0, 5
  %z1 = xor i32 %x1, 5
  %z2 = xor i32 %x2, 5
  %z3 = xor i32 %x3, 5
  %to0 = getelementptr inbounds i32, ptr %a, i64 0
  store i32 %z0, ptr %to0
  %to1 = getelementptr inbounds i32, ptr %a, i64 1
  store i32 %z1, ptr %to1
  %to2 = getelementptr inbounds i32, ptr %a, i64 2
  store i32 %z2, ptr %to2
  %to3 = getelementptr inbounds i32, ptr %a, i64 3
  store i32 %z3, ptr %to3
  ret i32 %z2
}

; The first store may change what the second load reads.
; CHECK: define void @may_overlap(ptr %a, ptr %b) {
; CHECK:   %px0 = getelementptr inbounds i64, ptr %b, i64 0
; CHECK:   %x0 = load i64, ptr %px0, align 8
; CHECK:   %to0 = getelementptr inbounds i64, ptr %a, i64 0
; CHECK:   store i64 %x0, ptr %to0, align 8
; CHECK:   %px1 = getelementptr inbounds i64, ptr %b, i64 1
; CHECK:   %x1 = load i64, ptr %px1, align 8
; CHECK:   %to1 = getelementptr inbounds i64, ptr %a, i64 1
; CHECK:   store i64 %x1, ptr %to1, align 8
; CHECK:   ret void
; CHECK: }
define void @may_overlap(ptr %a, ptr %b) {
  %px0 = getelementptr inbounds i64, ptr %b, i64 0
  %x0 = load i64, ptr %px0
  %to0 = getelementptr inbounds i64, ptr %a, i64 0
  store i64 %x0, ptr %to0
  %px1 = getelementptr inbounds i64, ptr %b, i64 1
  %x1 = load i64, ptr %px1
  %to1 = getelementptr inbounds i64, ptr %a, i64 1
  store i64 %x1, ptr %to1
  ret void
}

declare void @may_halt() memory(none) nounwind

; CHECK: define void @may_stop_between(ptr %a) {
; CHECK:   %to0 = getelementptr inbounds i64, ptr %a, i64 0
; CHECK:   store i64 1, ptr %to0, align 8
; CHECK:   call void @may_halt()
; CHECK:   %to1 = getelementptr inbounds i64, ptr %a, i64 1
; CHECK:   store i64 2, ptr %to1, align 8
; CHECK:   ret void
; CHECK: }
define void @may_stop_between(ptr %a) {
  %to0 = getelementptr inbounds i64, ptr %a, i64 0
  store i64 1, ptr %to0
  call void @may_halt()
  %to1 = getelementptr inbounds i64, ptr %a, i64 1
  store i64 2, ptr %to1
  ret void
}

; The scalar that the call needs early could round otherwise than its lane.
; CHECK: define void @not_computed_twice(ptr %a, double %x0, double %x1) {
; CHECK:   %z0 = fdiv fast double %x0, 3.000000e+00
; CHECK:   call void @use(double %z0)
; CHECK:   %z1 = fdiv fast double %x1, 3.000000e+00
; CHECK:   %to0 = getelementptr inbounds double, ptr %a, i64 0
; CHECK:   store double %z0, ptr %to0, align 8
; CHECK:   %to1 = getelementptr inbounds double, ptr %a, i64 1
; CHECK:   store double %z1, ptr %to1, align 8
; CHECK:   ret void
; CHECK: }
define void @not_computed_twice(ptr %a, double %x0, double %x1) {
  %z0 = fdiv fast double %x0, 3.0
  call void @use(double %z0)
  %z1 = fdiv fast double %x1, 3.0
  %to0 = getelementptr inbounds double, ptr %a, i64 0
  store double %z0, ptr %to0
  %to1 = getelementptr inbounds double, ptr %a, i64 1
  store double %z1, ptr %to1
  ret void
}

declare void @use(double) memory(inaccessiblemem: write) nounwind willreturn

; The first load must not follow the second past the stores.
; CHECK: define void @loads_by_way_of_a_phi(ptr %a) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %w0 = phi i64 [ 10, %entry ], [ %x0, %loop ]
; CHECK:   %w1 = phi i64 [ 20, %entry ], [ %x1, %loop ]
; CHECK:   %x0 = load i64, ptr %a, align 8
; CHECK:   %to0 = getelementptr inbounds i64, ptr %a, i64 0
; CHECK:   store i64 %w0, ptr %to0, align 8
; CHECK:   %to1 = getelementptr inbounds i64, ptr %a, i64 1
; CHECK:   store i64 %w1, ptr %to1, align 8
; CHECK:   %x1 = load i64, ptr %to1, align 8
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 2
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @loads_by_way_of_a_phi(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %w0 = phi i64 [ 10, %entry ], [ %x0, %loop ]
  %w1 = phi i64 [ 20, %entry ], [ %x1, %loop ]
  %x0 = load i64, ptr %a
  %to0 = getelementptr inbounds i64, ptr %a, i64 0
  store i64 %w0, ptr %to0
  %to1 = getelementptr inbounds i64, ptr %a, i64 1
  store i64 %w1, ptr %to1
  %x1 = load i64, ptr %to1
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: define void @only_scalars(ptr %a, i64 %x0, i64 %x1) {
; CHECK:   %to0 = getelementptr inbounds i64, ptr %a, i64 0
; CHECK:   store i64 %x0, ptr %to0, align 8
; CHECK:   %to1 = getelementptr inbounds i64, ptr %a, i64 1
; CHECK:   store i64 %x1, ptr %to1, align 8
; CHECK:   ret void
; CHECK: }
define void @only_scalars(ptr %a, i64 %x0, i64 %x1) {
  %to0 = getelementptr inbounds i64, ptr %a, i64 0
  store i64 %x0, ptr %to0
  %to1 = getelementptr inbounds i64, ptr %a, i64 1
  store i64 %x1, ptr %to1
  ret void
}

; CHECK: attributes #0 = { nounwind memory(none) }
; CHECK: attributes #1 = { nounwind willreturn memory(inaccessiblemem: write) }
