; RUN: -passes=instcombine
; UNJUDGED @part_comes_back @only_vscale: neither judge models scalable vectors
; UNJUDGED @upper_half_replaced: neither judge models `llvm.vector.extract`
; UNJUDGED @shift_by_a_constant @upper_lane_is_idle: the test `vendor_intrinsics` runs these on the processor

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

define <4 x i8> @upper_half_replaced(<4 x i8> %v, <8 x i8> %w) {
  %part = call <2 x i8> @llvm.vector.extract.v2i8.v8i8(<8 x i8> %w, i64 4)
  %r = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> %v, <2 x i8> %part, i64 2)
  ret <4 x i8> %r
}

define <2 x i8> @part_comes_back(<vscale x 4 x i8> %v, <2 x i8> %part) {
  %whole = call <vscale x 4 x i8> @llvm.vector.insert.nxv4i8.v2i8(<vscale x 4 x i8> %v, <2 x i8> %part, i64 2)
  %r = call <2 x i8> @llvm.vector.extract.v2i8.nxv4i8(<vscale x 4 x i8> %whole, i64 2)
  ret <2 x i8> %r
}

define i32 @only_vscale() vscale_range(4,4) {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}

define <4 x i8> @lanes_of_a_shorter_vector(<4 x i8> %v, <2 x i8> %w) {
  %x = extractelement <2 x i8> %w, i64 1
  %y = extractelement <2 x i8> %w, i64 0
  %half = insertelement <4 x i8> %v, i8 %x, i64 0
  %r = insertelement <4 x i8> %half, i8 %y, i64 3
  ret <4 x i8> %r
}

define <4 x i16> @swapped_in_two_widths(<2 x i32> %v) {
  %s = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %halves = bitcast <2 x i32> %s to <4 x i16>
  %r = shufflevector <4 x i16> %halves, <4 x i16> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  ret <4 x i16> %r
}

define <4 x i16> @wide_lanes_are_split(<2 x i32> %v) {
  %s = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %halves = bitcast <2 x i32> %s to <4 x i16>
  %r = shufflevector <4 x i16> %halves, <4 x i16> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  ret <4 x i16> %r
}

define i16 @run_of_lanes(<8 x i8> %v) {
  %run = shufflevector <8 x i8> %v, <8 x i8> poison, <2 x i32> <i32 4, i32 5>
  %r = bitcast <2 x i8> %run to i16
  ret i16 %r
}

define <4 x i8> @logic_before_bitcast(<2 x i16> %v, <2 x i16> %w) {
  %a = bitcast <2 x i16> %v to <4 x i8>
  %b = bitcast <2 x i16> %w to <4 x i8>
  %r = and <4 x i8> %a, %b
  ret <4 x i8> %r
}

define i1 @all_lanes_equal(<4 x i8> %v, <4 x i8> %w) {
  %same = icmp eq <4 x i8> %v, %w
  %r = call i1 @llvm.vector.reduce.and.v4i1(<4 x i1> %same)
  ret i1 %r
}

define i1 @no_lane_equal(<4 x i8> %v, <4 x i8> %w) {
  %same = icmp eq <4 x i8> %v, %w
  %bits = bitcast <4 x i1> %same to i4
  %r = icmp eq i4 %bits, 0
  ret i1 %r
}

define <2 x i8> @shared_lane_needs_no_select(<2 x i1> %c, <2 x i8> %v, <2 x i8> %w) {
  %blend = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 3>
  %r = select <2 x i1> %c, <2 x i8> %blend, <2 x i8> %v
  ret <2 x i8> %r
}

define i8 @difference_of_sums(<4 x i8> %v, <4 x i8> %w) {
  %a = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %v)
  %b = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %w)
  %r = sub nuw i8 %a, %b
  ret i8 %r
}

declare <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32>, i32) nounwind willreturn memory(none)
declare i32 @llvm.x86.sse2.cvtsd2si(<2 x double>) nounwind willreturn memory(none)

define <4 x i32> @shift_by_a_constant(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %v, i32 40)
  ret <4 x i32> %r
}

define i32 @upper_lane_is_idle(<2 x double> %v, double %x) {
  %w = insertelement <2 x double> %v, double %x, i64 1
  %r = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> %w)
  ret i32 %r
}

define i32 @rounding_mode_is_unknown() {
  %r = call i32 @llvm.x86.sse2.cvtsd2si(<2 x double> <double 2.5, double poison>)
  ret i32 %r
}
