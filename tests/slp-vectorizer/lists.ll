; RUN: -passes=slp-vectorizer
target triple = "x86_64-unknown-linux-gnu"

; CHECK: define i32 @sum(ptr %b, i32 %start) {
; CHECK:   %px0 = getelementptr inbounds i32, ptr %b, i64 0
; CHECK:   %1 = load <8 x i32>, ptr %px0, align 4
; CHECK:   %2 = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %1)
; CHECK:   %3 = add i32 %2, %start
; CHECK:   ret i32 %3
; CHECK: }
define i32 @sum(ptr %b, i32 %start) {
  %px0 = getelementptr inbounds i32, ptr %b, i64 0
  %x0 = load i32, ptr %px0
  %px1 = getelementptr inbounds i32, ptr %b, i64 1
  %x1 = load i32, ptr %px1
  %px2 = getelementptr inbounds i32, ptr %b, i64 2
  %x2 = load i32, ptr %px2
  %px3 = getelementptr inbounds i32, ptr %b, i64 3
  %x3 = load i32, ptr %px3
  %px4 = getelementptr inbounds i32, ptr %b, i64 4
  %x4 = load i32, ptr %px4
  %px5 = getelementptr inbounds i32, ptr %b, i64 5
  %x5 = load i32, ptr %px5
  %px6 = getelementptr inbounds i32, ptr %b, i64 6
  %x6 = load i32, ptr %px6
  %px7 = getelementptr inbounds i32, ptr %b, i64 7
  %x7 = load i32, ptr %px7
  %s0 = add nsw i32 %start, %x0
  %s1 = add nsw i32 %s0, %x1
  %s2 = add nsw i32 %s1, %x2
  %s3 = add nsw i32 %s2, %x3
  %s4 = add nsw i32 %s3, %x4
  %s5 = add nsw i32 %s4, %x5
  %s6 = add nsw i32 %s5, %x6
  %s7 = add nsw i32 %s6, %x7
  ret i32 %s7
}

; A later test may be poison once an earlier one has failed.
; CHECK: define i1 @all_positive(ptr %b) {
; CHECK:   %px0 = getelementptr inbounds i32, ptr %b, i64 0
; CHECK:   %1 = load <4 x i32>, ptr %px0, align 4
; CHECK:   %2 = icmp sgt <4 x i32> %1, zeroinitializer
; CHECK:   %3 = freeze <4 x i1> %2
; CHECK:   %4 = call i1 @llvm.vector.reduce.and.v4i1(<4 x i1> %3)
; CHECK:   ret i1 %4
; CHECK: }
define i1 @all_positive(ptr %b) {
  %px0 = getelementptr inbounds i32, ptr %b, i64 0
  %x0 = load i32, ptr %px0
  %px1 = getelementptr inbounds i32, ptr %b, i64 1
  %x1 = load i32, ptr %px1
  %px2 = getelementptr inbounds i32, ptr %b, i64 2
  %x2 = load i32, ptr %px2
  %px3 = getelementptr inbounds i32, ptr %b, i64 3
  %x3 = load i32, ptr %px3
  %c0 = icmp sgt i32 %x0, 0
  %c1 = icmp sgt i32 %x1, 0
  %c2 = icmp sgt i32 %x2, 0
  %c3 = icmp sgt i32 %x3, 0
  %s1 = select i1 %c0, i1 %c1, i1 false
  %s2 = select i1 %s1, i1 %c2, i1 false
  %s3 = select i1 %s2, i1 %c3, i1 false
  ret i1 %s3
}

; CHECK: define float @ordered_floats(ptr %b) {
; CHECK:   %px0 = getelementptr inbounds float, ptr %b, i64 0
; CHECK:   %x0 = load float, ptr %px0, align 4
; CHECK:   %px1 = getelementptr inbounds float, ptr %b, i64 1
; CHECK:   %x1 = load float, ptr %px1, align 4
; CHECK:   %px2 = getelementptr inbounds float, ptr %b, i64 2
; CHECK:   %x2 = load float, ptr %px2, align 4
; CHECK:   %px3 = getelementptr inbounds float, ptr %b, i64 3
; CHECK:   %x3 = load float, ptr %px3, align 4
; CHECK:   %s1 = fadd float %x0, %x1
; CHECK:   %s2 = fadd float %s1, %x2
; CHECK:   %s3 = fadd float %s2, %x3
; CHECK:   ret float %s3
; CHECK: }
define float @ordered_floats(ptr %b) {
  %px0 = getelementptr inbounds float, ptr %b, i64 0
  %x0 = load float, ptr %px0
  %px1 = getelementptr inbounds float, ptr %b, i64 1
  %x1 = load float, ptr %px1
  %px2 = getelementptr inbounds float, ptr %b, i64 2
  %x2 = load float, ptr %px2
  %px3 = getelementptr inbounds float, ptr %b, i64 3
  %x3 = load float, ptr %px3
  %s1 = fadd float %x0, %x1
  %s2 = fadd float %s1, %x2
  %s3 = fadd float %s2, %x3
  ret float %s3
}

; CHECK: define <2 x double> @built_vector(ptr %b) {
; CHECK:   %px0 = getelementptr inbounds double, ptr %b, i64 0
; CHECK:   %1 = load <2 x double>, ptr %px0, align 8
; CHECK:   %2 = fmul <2 x double> %1, <double 2.000000e+00, double 3.000000e+00>
; CHECK:   ret <2 x double> %2
; CHECK: }
define <2 x double> @built_vector(ptr %b) {
  %px0 = getelementptr inbounds double, ptr %b, i64 0
  %x0 = load double, ptr %px0
  %px1 = getelementptr inbounds double, ptr %b, i64 1
  %x1 = load double, ptr %px1
  %z0 = fmul double %x0, 2.0
  %z1 = fmul double %x1, 3.0
  %v0 = insertelement <2 x double> poison, double %z0, i64 0
  %v1 = insertelement <2 x double> %v0, double %z1, i64 1
  ret <2 x double> %v1
}

; CHECK: define double @phis(ptr %b) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %0 = phi <2 x double> [ <double 0.000000e+00, double 1.000000e+00>, %entry ], [ %2, %loop ]
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %j = shl i64 %i, 1
; CHECK:   %px = getelementptr inbounds double, ptr %b, i64 %j
; CHECK:   %1 = load <2 x double>, ptr %px, align 8
; CHECK:   %2 = fadd <2 x double> %0, %1
; CHECK:   %3 = extractelement <2 x double> %2, i64 0
; CHECK:   %4 = extractelement <2 x double> %2, i64 1
; CHECK:   %next = add nuw nsw i64 %i, 1
; CHECK:   %done = icmp eq i64 %next, 3
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %ratio = fdiv double %3, %4
; CHECK:   ret double %ratio
; CHECK: }
define double @phis(ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %re = phi double [ 0.0, %entry ], [ %re1, %loop ]
  %im = phi double [ 1.0, %entry ], [ %im1, %loop ]
  %j = shl i64 %i, 1
  %k = or disjoint i64 %j, 1
  %px = getelementptr inbounds double, ptr %b, i64 %j
  %x = load double, ptr %px
  %py = getelementptr inbounds double, ptr %b, i64 %k
  %y = load double, ptr %py
  %re1 = fadd double %re, %x
  %im1 = fadd double %im, %y
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  %ratio = fdiv double %re1, %im1
  ret double %ratio
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
