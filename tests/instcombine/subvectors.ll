; RUN: -passes=instcombine
; UNJUDGED @part_comes_back @only_vscale: neither judge models scalable vectors
; UNJUDGED @shift_by_a_constant @upper_lane_is_idle: the test `vendor_intrinsics` runs these on the processor

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK: define <4 x i8> @upper_half_replaced(<4 x i8> %v, <8 x i8> %w) {
; CHECK:   %1 = shufflevector <8 x i8> %w, <8 x i8> poison, <4 x i32> <i32 4, i32 5, i32 poison, i32 poison>
; CHECK:   %r = shufflevector <4 x i8> %v, <4 x i8> %1, <4 x i32> <i32 0, i32 1, i32 4, i32 5>
; CHECK:   ret <4 x i8> %r
; CHECK: }
define <4 x i8> @upper_half_replaced(<4 x i8> %v, <8 x i8> %w) {
  %part = call <2 x i8> @llvm.vector.extract.v2i8.v8i8(<8 x i8> %w, i64 4)
  %r = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> %v, <2 x i8> %part, i64 2)
  ret <4 x i8> %r
}

; CHECK: define <2 x i8> @part_comes_back(<vscale x 4 x i8> %v, <2 x i8> %part) {
; CHECK:   ret <2 x i8> %part
; CHECK: }
define <2 x i8> @part_comes_back(<vscale x 4 x i8> %v, <2 x i8> %part) {
  %whole = call <vscale x 4 x i8> @llvm.vector.insert.nxv4i8.v2i8(<vscale x 4 x i8> %v, <2 x i8> %part, i64 2)
  %r = call <2 x i8> @llvm.vector.extract.v2i8.nxv4i8(<vscale x 4 x i8> %whole, i64 2)
  ret <2 x i8> %r
}

; CHECK: define i32 @only_vscale() #0 {
; CHECK:   ret i32 4
; CHECK: }
define i32 @only_vscale() vscale_range(4,4) {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}

; CHECK: define <4 x i8> @lanes_of_a_shorter_vector(<4 x i8> %v, <2 x i8> %w) {
; CHECK:   %1 = shufflevector <2 x i8> %w, <2 x i8> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
; CHECK:   %r = shufflevector <4 x i8> %1, <4 x i8> %v, <4 x i32> <i32 1, i32 5, i32 6, i32 0>
; CHECK:   ret <4 x i8> %r
; CHECK: }
define <4 x i8> @lanes_of_a_shorter_vector(<4 x i8> %v, <2 x i8> %w) {
  %x = extractelement <2 x i8> %w, i64 1
  %y = extractelement <2 x i8> %w, i64 0
  %half = insertelement <4 x i8> %v, i8 %x, i64 0
  %r = insertelement <4 x i8> %half, i8 %y, i64 3
  ret <4 x i8> %r
}

; CHECK: define <4 x i16> @swapped_in_two_widths(<2 x i32> %v) {
; CHECK:   %r = bitcast <2 x i32> %v to <4 x i16>
; CHECK:   ret <4 x i16> %r
; CHECK: }
define <4 x i16> @swapped_in_two_widths(<2 x i32> %v) {
  %s = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %halves = bitcast <2 x i32> %s to <4 x i16>
  %r = shufflevector <4 x i16> %halves, <4 x i16> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  ret <4 x i16> %r
}

; CHECK: define <4 x i16> @wide_lanes_are_split(<2 x i32> %v) {
; CHECK:   %s = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
; CHECK:   %halves = bitcast <2 x i32> %s to <4 x i16>
; CHECK:   %r = shufflevector <4 x i16> %halves, <4 x i16> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
; CHECK:   ret <4 x i16> %r
; CHECK: }
define <4 x i16> @wide_lanes_are_split(<2 x i32> %v) {
  %s = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %halves = bitcast <2 x i32> %s to <4 x i16>
  %r = shufflevector <4 x i16> %halves, <4 x i16> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  ret <4 x i16> %r
}

; CHECK: define i16 @run_of_lanes(<8 x i8> %v) {
; CHECK:   %1 = bitcast <8 x i8> %v to <4 x i16>
; CHECK:   %r = extractelement <4 x i16> %1, i64 2
; CHECK:   ret i16 %r
; CHECK: }
define i16 @run_of_lanes(<8 x i8> %v) {
  %run = shufflevector <8 x i8> %v, <8 x i8> poison, <2 x i32> <i32 4, i32 5>
  %r = bitcast <2 x i8> %run to i16
  ret i16 %r
}

; CHECK: define <4 x i8> @logic_before_bitcast(<2 x i16> %v, <2 x i16> %w) {
; CHECK:   %1 = and <2 x i16> %v, %w
; CHECK:   %r = bitcast <2 x i16> %1 to <4 x i8>
; CHECK:   ret <4 x i8> %r
; CHECK: }
define <4 x i8> @logic_before_bitcast(<2 x i16> %v, <2 x i16> %w) {
  %a = bitcast <2 x i16> %v to <4 x i8>
  %b = bitcast <2 x i16> %w to <4 x i8>
  %r = and <4 x i8> %a, %b
  ret <4 x i8> %r
}

; CHECK: define i1 @all_lanes_equal(<4 x i8> %v, <4 x i8> %w) {
; CHECK:   %1 = bitcast <4 x i8> %v to i32
; CHECK:   %2 = bitcast <4 x i8> %w to i32
; CHECK:   %r = icmp eq i32 %1, %2
; CHECK:   ret i1 %r
; CHECK: }
define i1 @all_lanes_equal(<4 x i8> %v, <4 x i8> %w) {
  %same = icmp eq <4 x i8> %v, %w
  %r = call i1 @llvm.vector.reduce.and.v4i1(<4 x i1> %same)
  ret i1 %r
}

; CHECK: define i1 @no_lane_equal(<4 x i8> %v, <4 x i8> %w) {
; CHECK:   %same = icmp eq <4 x i8> %v, %w
; CHECK:   %bits = bitcast <4 x i1> %same to i4
; CHECK:   %r = icmp eq i4 %bits, 0
; CHECK:   ret i1 %r
; CHECK: }
define i1 @no_lane_equal(<4 x i8> %v, <4 x i8> %w) {
  %same = icmp eq <4 x i8> %v, %w
  %bits = bitcast <4 x i1> %same to i4
  %r = icmp eq i4 %bits, 0
  ret i1 %r
}

; CHECK: define <2 x i8> @shared_lane_needs_no_select(<2 x i1> %c, <2 x i8> %v, <2 x i8> %w) {
; CHECK:   %1 = select <2 x i1> %c, <2 x i8> %w, <2 x i8> %v
; CHECK:   %r = shufflevector <2 x i8> %v, <2 x i8> %1, <2 x i32> <i32 0, i32 3>
; CHECK:   ret <2 x i8> %r
; CHECK: }
define <2 x i8> @shared_lane_needs_no_select(<2 x i1> %c, <2 x i8> %v, <2 x i8> %w) {
  %blend = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 3>
  %r = select <2 x i1> %c, <2 x i8> %blend, <2 x i8> %v
  ret <2 x i8> %r
}

; CHECK: define i8 @difference_of_sums(<4 x i8> %v, <4 x i8> %w) {
; CHECK:   %1 = sub <4 x i8> %v, %w
; CHECK:   %r = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %1)
; CHECK:   ret i8 %r
; CHECK: }
define i8 @difference_of_sums(<4 x i8> %v, <4 x i8> %w) {
  %a = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %v)
  %b = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %w)
  %r = sub nuw i8 %a, %b
  ret i8 %r
}

declare <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32>, i32) nounwind willreturn memory(none)
declare i32 @llvm.x86.sse2.cvtsd2si(<2 x double>) nounwind willreturn memory(none)

; CHECK: define <4 x i32> @shift_by_a_constant(<4 x i32> %v) {
; CHECK:   %r = ashr <4 x i32> %v, splat (i32 31)
; CHECK:   ret <4 x i32> %r
; CHECK: }
define <4 x i32> @shift_by_a_constant(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %v, i32 40)
  ret <4 x i32> %r
}

; CHECK: define i32 @upper_lane_is_idle(<2 x double> %v, double %x) {
; CHECK:   %r = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> %v)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @upper_lane_is_idle(<2 x double> %v, double %x) {
  %w = insertelement <2 x double> %v, double %x, i64 1
  %r = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> %w)
  ret i32 %r
}

; CHECK: define i32 @rounding_mode_is_unknown() {
; CHECK:   %r = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> <double 2.500000e+00, double poison>)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @rounding_mode_is_unknown() {
  %r = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> <double 2.5, double poison>)
  ret i32 %r
}


; CHECK: define i8 @lane_is_computed_already(<2 x i8> %v, <2 x i8> %w, ptr %out) {
; CHECK:   %first = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
; CHECK:   %twin = sub <2 x i8> %first, %w
; CHECK:   store <2 x i8> %twin, ptr %out, align 2
; CHECK:   %r = extractelement <2 x i8> %twin, i64 0
; CHECK:   ret i8 %r
; CHECK: }
define i8 @lane_is_computed_already(<2 x i8> %v, <2 x i8> %w, ptr %out) {
  %first = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
  %twin = sub nsw <2 x i8> %first, %w
  store <2 x i8> %twin, ptr %out
  %plain = sub <2 x i8> %v, %w
  %r = extractelement <2 x i8> %plain, i64 0
  ret i8 %r
}

; CHECK: define i8 @other_lane_is_not(<2 x i8> %v, <2 x i8> %w, ptr %out) {
; CHECK:   %first = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
; CHECK:   %twin = sub <2 x i8> %first, %w
; CHECK:   store <2 x i8> %twin, ptr %out, align 2
; CHECK:   %plain = sub <2 x i8> %v, %w
; CHECK:   %r = extractelement <2 x i8> %plain, i64 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @other_lane_is_not(<2 x i8> %v, <2 x i8> %w, ptr %out) {
  %first = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
  %twin = sub <2 x i8> %first, %w
  store <2 x i8> %twin, ptr %out
  %plain = sub <2 x i8> %v, %w
  %r = extractelement <2 x i8> %plain, i64 1
  ret i8 %r
}


; CHECK: define <2 x i8> @fixed_part_comes_back(<2 x i8> %v, <2 x i8> %part) {
; CHECK:   ret <2 x i8> %part
; CHECK: }
define <2 x i8> @fixed_part_comes_back(<2 x i8> %v, <2 x i8> %part) {
  %r = call <2 x i8> @llvm.vector.insert.v2i8.v2i8(<2 x i8> %v, <2 x i8> %part, i64 0)
  ret <2 x i8> %r
}

; CHECK: attributes #0 = { vscale_range(4,4) }
; CHECK: attributes #1 = { nounwind willreturn memory(none) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
