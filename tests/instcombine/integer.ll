; RUN: -passes=instcombine
; UNJUDGED @rule_on_scalable_splat: neither judge models scalable vectors

declare void @use(...)

; CHECK: define <2 x i8> @rule_lane_by_lane(<2 x i8> %x) {
; CHECK:   %r = shl nuw <2 x i8> %x, <i8 4, i8 5>
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @rule_lane_by_lane(<2 x i8> %x) {
  %a = shl nuw <2 x i8> %x, <i8 1, i8 2>
  %r = shl nuw nsw <2 x i8> %a, <i8 3, i8 poison>
  ret <2 x i8> %r
}

; CHECK: define <vscale x 2 x i8> @rule_on_scalable_splat(<vscale x 2 x i8> %x) {
; CHECK:   %r = shl <vscale x 2 x i8> %x, splat (i8 3)
; CHECK:   ret <vscale x 2 x i8> %r
; CHECK: }
define <vscale x 2 x i8> @rule_on_scalable_splat(<vscale x 2 x i8> %x) {
  %r = mul <vscale x 2 x i8> %x, splat (i8 8)
  ret <vscale x 2 x i8> %r
}

; CHECK: define i200 @rule_on_wide_type(i200 %x) {
; CHECK:   %r = lshr i200 %x, 100
; CHECK:   ret i200 %r
; CHECK: }
define i200 @rule_on_wide_type(i200 %x) {
  %r = udiv i200 %x, 1267650600228229401496703205376
  ret i200 %r
}

; A zext of the scalar condition would have the wrong shape.
; CHECK: define <2 x i8> @scalar_condition_of_vectors(i1 %c) {
; CHECK:   %r = select i1 %c, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @scalar_condition_of_vectors(i1 %c) {
  %r = select i1 %c, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer
  ret <2 x i8> %r
}

; CHECK: define i8 @no_growth_when_source_lives_on(i8 %x, i8 %y, i8 %z) {
; CHECK:   %a = and i8 %x, %y
; CHECK:   %b = and i8 %x, %z
; CHECK:   call void (...) @use(i8 %a, i8 %b)
; CHECK:   %r = or i8 %a, %b
; CHECK:   ret i8 %r
; CHECK: }
define i8 @no_growth_when_source_lives_on(i8 %x, i8 %y, i8 %z) {
  %a = and i8 %x, %y
  %b = and i8 %x, %z
  call void (...) @use(i8 %a, i8 %b)
  %r = or i8 %a, %b
  ret i8 %r
}

; CHECK: define i8 @minimal_logic(i8 %a, i8 %b, i8 %c) {
; CHECK:   %1 = xor i8 %b, %c
; CHECK:   %2 = xor i8 %a, -1
; CHECK:   %r = and i8 %1, %2
; CHECK:   ret i8 %r
; CHECK: }
define i8 @minimal_logic(i8 %a, i8 %b, i8 %c) {
  %ab = or i8 %a, %b
  %nab = xor i8 %ab, -1
  %l = and i8 %nab, %c
  %ac = or i8 %a, %c
  %nac = xor i8 %ac, -1
  %m = and i8 %nac, %b
  %r = or i8 %l, %m
  ret i8 %r
}

; CHECK: define i1 @logic_keeps_poison_guards(i1 %a, i1 %b, i1 %c) {
; CHECK:   %1 = select i1 %a, i1 true, i1 %b
; CHECK:   %r = select i1 %c, i1 %1, i1 false
; CHECK:   ret i1 %r
; CHECK: }
define i1 @logic_keeps_poison_guards(i1 %a, i1 %b, i1 %c) {
  %l = select i1 %c, i1 %a, i1 false
  %m = select i1 %c, i1 %b, i1 false
  %r = select i1 %l, i1 true, i1 %m
  ret i1 %r
}

; CHECK: define i8 @collect_sum(i8 %x, i8 %y) {
; CHECK:   %1 = shl i8 %x, 3
; CHECK:   %r = sub i8 %1, %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @collect_sum(i8 %x, i8 %y) {
  %a = mul i8 %x, 7
  %b = sub i8 %a, %y
  %r = add i8 %b, %x
  ret i8 %r
}

; CHECK: define i8 @free_complement(i8 %x, i8 %y) {
; CHECK:   %1 = call i8 @llvm.smin.i8(i8 %x, i8 -6)
; CHECK:   %r = sub i8 %1, %y
; CHECK:   ret i8 %r
; CHECK: }
define i8 @free_complement(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  %m = call i8 @llvm.smax.i8(i8 %n, i8 5)
  %a = add i8 %m, %y
  %r = xor i8 %a, -1
  ret i8 %r
}

; CHECK: define i8 @free_negation(i1 %c, i8 %x, i8 %y) {
; CHECK:   %1 = sub i8 %y, %x
; CHECK:   %r = select i1 %c, i8 %1, i8 -4
; CHECK:   ret i8 %r
; CHECK: }
define i8 @free_negation(i1 %c, i8 %x, i8 %y) {
  %d = sub i8 %x, %y
  %s = select i1 %c, i8 %d, i8 4
  %r = sub i8 0, %s
  ret i8 %r
}

; CHECK: define i8 @weights_follow_inverted_condition(i8 %x, i8 %y, i8 %a, i8 %b) {
; CHECK:   %c = icmp eq i8 %x, %y
; CHECK:   %r = select i1 %c, i8 %b, i8 %a, !prof !0
; CHECK:   ret i8 %r
; CHECK: }
define i8 @weights_follow_inverted_condition(i8 %x, i8 %y, i8 %a, i8 %b) {
  %c = icmp ne i8 %x, %y
  %r = select i1 %c, i8 %a, i8 %b, !prof !0
  ret i8 %r
}

; CHECK: define i8 @three_way(i32 %x, i32 %y) {
; CHECK:   %r = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @three_way(i32 %x, i32 %y) {
  %gt = icmp sgt i32 %x, %y
  %lt = icmp slt i32 %x, %y
  %a = zext i1 %gt to i8
  %b = zext i1 %lt to i8
  %r = sub i8 %a, %b
  ret i8 %r
}

; CHECK: define i32 @byte_swap(i32 %x) {
; CHECK:   %1 = call i32 @llvm.bswap.i32(i32 %x)
; CHECK:   ret i32 %1
; CHECK: }
define i32 @byte_swap(i32 %x) {
  %a = shl i32 %x, 24
  %b = shl i32 %x, 8
  %b1 = and i32 %b, 16711680
  %c = lshr i32 %x, 8
  %c1 = and i32 %c, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b1
  %abc = or i32 %ab, %c1
  %r = or i32 %abc, %d
  ret i32 %r
}

; CHECK: define i8 @divisor_is_a_tree_of_powers(i8 %x, i8 %n, i1 %c) {
; CHECK:   %1 = add i8 %n, 2
; CHECK:   %2 = select i1 %c, i8 %1, i8 4
; CHECK:   %r = lshr i8 %x, %2
; CHECK:   ret i8 %r
; CHECK: }
define i8 @divisor_is_a_tree_of_powers(i8 %x, i8 %n, i1 %c) {
  %p = shl i8 4, %n
  %d = select i1 %c, i8 %p, i8 16
  %r = udiv i8 %x, %d
  ret i8 %r
}

; CHECK: define i8 @divisions_need_a_frozen_condition(i1 %c, i8 %x, i8 %y, i8 %z) {
; CHECK:   %1 = freeze i1 %c
; CHECK:   %2 = select i1 %1, i8 %y, i8 %z
; CHECK:   %r = udiv i8 %x, %2
; CHECK:   ret i8 %r
; CHECK: }
define i8 @divisions_need_a_frozen_condition(i1 %c, i8 %x, i8 %y, i8 %z) {
  %a = udiv i8 %x, %y
  %b = udiv i8 %x, %z
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

; CHECK: define i32 @amounts_add_up(i32 %x, i32 %n) {
; CHECK:   %r = lshr i32 %x, 20
; CHECK:   ret i32 %r
; CHECK: }
define i32 @amounts_add_up(i32 %x, i32 %n) {
  %a = sub i32 20, %n
  %s = lshr i32 %x, %a
  %r = lshr i32 %s, %n
  ret i32 %r
}

; CHECK: define i32 @mask_is_shifted_out(i32 %x, i32 %n) {
; CHECK:   %r = shl i32 %x, %n
; CHECK:   ret i32 %r
; CHECK: }
define i32 @mask_is_shifted_out(i32 %x, i32 %n) {
  %m = lshr i32 -1, %n
  %a = and i32 %x, %m
  %r = shl i32 %a, %n
  ret i32 %r
}

; CHECK: define i1 @only_the_overflow_is_used(i8 %x) {
; CHECK:   %r = icmp ugt i8 %x, 25
; CHECK:   ret i1 %r
; CHECK: }
define i1 @only_the_overflow_is_used(i8 %x) {
  %p = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 10)
  %r = extractvalue { i8, i1 } %p, 1
  ret i1 %r
}

; CHECK: define i8 @dead_edge_gives_poison(i8 %x) {
; CHECK: entry:
; CHECK:   br i1 false, label %dead, label %join
; CHECK: dead:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i8 %x
; CHECK: }
define i8 @dead_edge_gives_poison(i8 %x) {
entry:
  %c = and i1 true, false
  br i1 %c, label %dead, label %join
dead:
  call void (...) @use()
  br label %join
join:
  %p = phi i8 [ 1, %dead ], [ %x, %entry ]
  ret i8 %p
}

!0 = !{!"branch_weights", i32 1, i32 99}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: !0 = !{!"branch_weights", i32 99, i32 1}
