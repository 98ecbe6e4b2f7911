; RUN: -passes=scalarizer
declare <2 x i8> @make()
declare i32 @personality(...)

; CHECK: define i8 @chain(<2 x i8> %a, <2 x i8> %b) {
; CHECK:   %b.i0 = extractelement <2 x i8> %b, i64 0
; CHECK:   %a.i0 = extractelement <2 x i8> %a, i64 0
; CHECK:   %sum.i0 = add nsw i8 %a.i0, %b.i0
; CHECK:   %less.i0 = icmp ult i8 %sum.i0, 3
; CHECK:   %wide.i0 = zext i1 %less.i0 to i8
; CHECK:   %chosen.i0 = select i1 %less.i0, i8 %wide.i0, i8 %b.i0
; CHECK:   ret i8 %chosen.i0
; CHECK: }
define i8 @chain(<2 x i8> %a, <2 x i8> %b) {
  %sum = add nsw <2 x i8> %a, %b
  %less = icmp ult <2 x i8> %sum, <i8 3, i8 poison>
  %wide = zext <2 x i1> %less to <2 x i8>
  %chosen = select <2 x i1> %less, <2 x i8> %wide, <2 x i8> %b
  %first = extractelement <2 x i8> %chosen, i32 0
  ret i8 %first
}

; One condition chooses all lanes, even if it is undef.
; CHECK: define <2 x i8> @one_condition(i1 %c, i1 noundef %defined, <2 x i8> %a, <2 x i8> %b) {
; CHECK:   %b.i0 = extractelement <2 x i8> %b, i64 0
; CHECK:   %b.i1 = extractelement <2 x i8> %b, i64 1
; CHECK:   %a.i0 = extractelement <2 x i8> %a, i64 0
; CHECK:   %a.i1 = extractelement <2 x i8> %a, i64 1
; CHECK:   %1 = freeze i1 %c
; CHECK:   %x.i0 = select i1 %1, i8 %a.i0, i8 %b.i0
; CHECK:   %x.i1 = select i1 %1, i8 %a.i1, i8 %b.i1
; CHECK:   %y.i0 = select i1 %defined, i8 %x.i0, i8 0
; CHECK:   %y.i1 = select i1 %defined, i8 %x.i1, i8 0
; CHECK:   %2 = insertelement <2 x i8> poison, i8 %y.i0, i64 0
; CHECK:   %y = insertelement <2 x i8> %2, i8 %y.i1, i64 1
; CHECK:   ret <2 x i8> %y
; CHECK: }
define <2 x i8> @one_condition(i1 %c, i1 noundef %defined, <2 x i8> %a, <2 x i8> %b) {
  %x = select i1 %c, <2 x i8> %a, <2 x i8> %b
  %y = select i1 %defined, <2 x i8> %x, <2 x i8> zeroinitializer
  ret <2 x i8> %y
}

; CHECK: define <3 x i8> @shuffles(i8 %x, <2 x i8> %b) {
; CHECK:   %s.i0 = freeze i8 %x
; CHECK:   %r.i0 = udiv exact i8 %s.i0, 1
; CHECK:   %r.i1 = udiv exact i8 %s.i0, 2
; CHECK:   %1 = insertelement <3 x i8> poison, i8 %r.i0, i64 0
; CHECK:   %2 = insertelement <3 x i8> %1, i8 %r.i1, i64 1
; CHECK:   %r = insertelement <3 x i8> %2, i8 poison, i64 2
; CHECK:   ret <3 x i8> %r
; CHECK: }
define <3 x i8> @shuffles(i8 %x, <2 x i8> %b) {
  %a = insertelement <2 x i8> poison, i8 %x, i64 1
  %s = shufflevector <2 x i8> %a, <2 x i8> %b, <3 x i32> <i32 1, i32 1, i32 poison>
  %r = udiv exact <3 x i8> %s, <i8 1, i8 2, i8 4>
  ret <3 x i8> %r
}

; CHECK: define <2 x i8> @intrinsics(<2 x i8> %a) {
; CHECK:   %a.i0 = extractelement <2 x i8> %a, i64 0
; CHECK:   %a.i1 = extractelement <2 x i8> %a, i64 1
; CHECK:   %r.i0 = call i8 @llvm.abs.i8(i8 %a.i0, i1 true)
; CHECK:   %r.i1 = call i8 @llvm.abs.i8(i8 %a.i1, i1 true)
; CHECK:   %1 = insertelement <2 x i8> poison, i8 %r.i0, i64 0
; CHECK:   %r = insertelement <2 x i8> %1, i8 %r.i1, i64 1
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @intrinsics(<2 x i8> %a) {
  %r = call <2 x i8> @llvm.abs.v2i8(<2 x i8> %a, i1 true)
  ret <2 x i8> %r
}

; CHECK: define <2 x float> @floats(<2 x float> %a) {
; CHECK:   %a.i0 = extractelement <2 x float> %a, i64 0
; CHECK:   %a.i1 = extractelement <2 x float> %a, i64 1
; CHECK:   %n.i0 = fneg nnan float %a.i0
; CHECK:   %n.i1 = fneg nnan float %a.i1
; CHECK:   %r.i0 = fdiv nsz float %n.i0, %a.i0, !fpmath !0
; CHECK:   %r.i1 = fdiv nsz float %n.i1, %a.i1, !fpmath !0
; CHECK:   %1 = insertelement <2 x float> poison, float %r.i0, i64 0
; CHECK:   %r = insertelement <2 x float> %1, float %r.i1, i64 1
; CHECK:   ret <2 x float> %r
; CHECK: }
define <2 x float> @floats(<2 x float> %a) {
  %n = fneg nnan <2 x float> %a
  %r = fdiv nsz <2 x float> %n, %a, !fpmath !0
  ret <2 x float> %r
}

; CHECK: define <2 x ptr> @addresses(ptr noundef %p, <2 x i64> %i) {
; CHECK:   %i.i0 = extractelement <2 x i64> %i, i64 0
; CHECK:   %i.i1 = extractelement <2 x i64> %i, i64 1
; CHECK:   %r.i0 = getelementptr inbounds { i8, i32 }, ptr %p, i64 %i.i0, i32 1
; CHECK:   %r.i1 = getelementptr inbounds { i8, i32 }, ptr %p, i64 %i.i1, i32 1
; CHECK:   %1 = insertelement <2 x ptr> poison, ptr %r.i0, i64 0
; CHECK:   %r = insertelement <2 x ptr> %1, ptr %r.i1, i64 1
; CHECK:   ret <2 x ptr> %r
; CHECK: }
define <2 x ptr> @addresses(ptr noundef %p, <2 x i64> %i) {
  %r = getelementptr inbounds { i8, i32 }, ptr %p, <2 x i64> %i, <2 x i32> splat (i32 1)
  ret <2 x ptr> %r
}

; An `i1` cannot name the third lane.
; CHECK: define i8 @variable_indices(<3 x i8> %a, i8 %x, i1 %i, i2 %j) {
; CHECK:   %a.i0 = extractelement <3 x i8> %a, i64 0
; CHECK:   %a.i1 = extractelement <3 x i8> %a, i64 1
; CHECK:   %a.i2 = extractelement <3 x i8> %a, i64 2
; CHECK:   %1 = freeze i1 %i
; CHECK:   %2 = icmp eq i1 %1, false
; CHECK:   %3 = icmp eq i1 %1, true
; CHECK:   %b.i0 = select i1 %2, i8 %x, i8 %a.i0
; CHECK:   %b.i1 = select i1 %3, i8 %x, i8 %a.i1
; CHECK:   %4 = freeze i2 %j
; CHECK:   %5 = icmp eq i2 %4, 1
; CHECK:   %6 = icmp eq i2 %4, -2
; CHECK:   %7 = select i1 %5, i8 %b.i1, i8 %b.i0
; CHECK:   %8 = select i1 %6, i8 %a.i2, i8 %7
; CHECK:   ret i8 %8
; CHECK: }
define i8 @variable_indices(<3 x i8> %a, i8 %x, i1 %i, i2 %j) {
  %b = insertelement <3 x i8> %a, i8 %x, i1 %i
  %r = extractelement <3 x i8> %b, i2 %j
  ret i8 %r
}

; CHECK: define <2 x i8> @loop(<2 x i8> %start) {
; CHECK: entry:
; CHECK:   %start.i0 = extractelement <2 x i8> %start, i64 0
; CHECK:   %start.i1 = extractelement <2 x i8> %start, i64 1
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %v.i0 = phi i8 [ %start.i0, %entry ], [ %sum.i1, %loop ]
; CHECK:   %v.i1 = phi i8 [ %start.i1, %entry ], [ %sum.i0, %loop ]
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %0 = insertelement <2 x i8> poison, i8 %v.i0, i64 0
; CHECK:   %v = insertelement <2 x i8> %0, i8 %v.i1, i64 1
; CHECK:   %sum.i0 = add i8 %v.i0, 1
; CHECK:   %sum.i1 = add i8 %v.i1, 2
; CHECK:   %next = add i8 %i, 1
; CHECK:   %more = icmp ult i8 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret <2 x i8> %v
; CHECK: }
define <2 x i8> @loop(<2 x i8> %start) {
entry:
  br label %loop
loop:
  %v = phi <2 x i8> [ %start, %entry ], [ %swapped, %loop ]
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = add <2 x i8> %v, <i8 1, i8 2>
  %swapped = shufflevector <2 x i8> %sum, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret <2 x i8> %v
}

; Nothing can stand between the `invoke` and the phi.
; CHECK: define <2 x i8> @invoked(i1 %c) personality ptr @personality {
; CHECK: entry:
; CHECK:   br i1 %c, label %call, label %join
; CHECK: call:
; CHECK:   %made = invoke <2 x i8> @make()
; CHECK:           to label %join unwind label %pad
; CHECK: join:
; CHECK:   %v = phi <2 x i8> [ %made, %call ], [ zeroinitializer, %entry ]
; CHECK:   %v.i0 = extractelement <2 x i8> %v, i64 0
; CHECK:   %v.i1 = extractelement <2 x i8> %v, i64 1
; CHECK:   %r.i0 = xor i8 %v.i0, 1
; CHECK:   %r.i1 = xor i8 %v.i1, 1
; CHECK:   %0 = insertelement <2 x i8> poison, i8 %r.i0, i64 0
; CHECK:   %r = insertelement <2 x i8> %0, i8 %r.i1, i64 1
; CHECK:   ret <2 x i8> %r
; CHECK: pad:
; CHECK:   %e = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:   ret <2 x i8> zeroinitializer
; CHECK: }
define <2 x i8> @invoked(i1 %c) personality ptr @personality {
entry:
  br i1 %c, label %call, label %join
call:
  %made = invoke <2 x i8> @make() to label %join unwind label %pad
join:
  %v = phi <2 x i8> [ %made, %call ], [ zeroinitializer, %entry ]
  %r = xor <2 x i8> %v, splat (i8 1)
  ret <2 x i8> %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret <2 x i8> zeroinitializer
}

; CHECK: define <2 x i16> @untouched(ptr %p, <vscale x 2 x i8> %s) {
; CHECK:   %bytes = load <4 x i8>, ptr %p, align 4
; CHECK:   %r = bitcast <4 x i8> %bytes to <2 x i16>
; CHECK:   %scalable = add <vscale x 2 x i8> %s, %s
; CHECK:   ret <2 x i16> %r
; CHECK: }
define <2 x i16> @untouched(ptr %p, <vscale x 2 x i8> %s) {
  %bytes = load <4 x i8>, ptr %p
  %r = bitcast <4 x i8> %bytes to <2 x i16>
  %scalable = add <vscale x 2 x i8> %s, %s
  ret <2 x i16> %r
}

!0 = !{float 2.5}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: !0 = !{float 2.500000e+00}
