; RUN: -passes=sroa

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

%pair = type { ptr, float }
declare void @look(ptr readonly captures(none))
declare void @take(ptr)

; CHECK: define float @copied_struct(ptr %from, ptr %to) {
; CHECK:   %1 = load <8 x i8>, ptr %from, align 8
; CHECK:   %2 = getelementptr inbounds i8, ptr %from, i64 8
; CHECK:   %3 = load float, ptr %2, align 8
; CHECK:   %4 = getelementptr inbounds i8, ptr %from, i64 8
; CHECK:   %5 = load <4 x i8>, ptr %4, align 8
; CHECK:   store <8 x i8> %1, ptr %to, align 8
; CHECK:   %6 = getelementptr inbounds i8, ptr %to, i64 8
; CHECK:   store <4 x i8> %5, ptr %6, align 8
; CHECK:   ret float %3
; CHECK: }
define float @copied_struct(ptr %from, ptr %to) {
  %a = alloca %pair
  %b = alloca %pair
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr align 8 %from, i64 12, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 12, i1 false)
  %field = getelementptr %pair, ptr %b, i64 0, i32 1
  %r = load float, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr %b, i64 12, i1 false)
  ret float %r
}

; CHECK: define i16 @union(double %x) {
; CHECK:   %1 = bitcast double %x to i64
; CHECK:   %2 = lshr i64 %1, 48
; CHECK:   %3 = trunc i64 %2 to i16
; CHECK:   ret i16 %3
; CHECK: }
define i16 @union(double %x) {
  %u = alloca double
  store double %x, ptr %u
  %top = getelementptr i8, ptr %u, i64 6
  %r = load i16, ptr %top
  ret i16 %r
}

; CHECK: define i64 @two_fields_as_one_integer(i32 %x, i32 %y) {
; CHECK:   %1 = zext i32 %x to i64
; CHECK:   %2 = zext i32 %y to i64
; CHECK:   %3 = shl i64 %2, 32
; CHECK:   %4 = or i64 %1, %3
; CHECK:   ret i64 %4
; CHECK: }
define i64 @two_fields_as_one_integer(i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  store i32 %x, ptr %a
  %second = getelementptr i32, ptr %a, i64 1
  store i32 %y, ptr %second
  %r = load i64, ptr %a
  ret i64 %r
}

; CHECK: define <4 x float> @lanes(<4 x float> %v, <2 x float> %half) {
; CHECK:   %1 = shufflevector <2 x float> %half, <2 x float> poison, <4 x i32> <i32 poison, i32 0, i32 1, i32 poison>
; CHECK:   %2 = shufflevector <4 x float> %v, <4 x float> %1, <4 x i32> <i32 0, i32 5, i32 6, i32 3>
; CHECK:   ret <4 x float> %2
; CHECK: }
define <4 x float> @lanes(<4 x float> %v, <2 x float> %half) {
  %a = alloca <4 x float>
  store <4 x float> %v, ptr %a
  %middle = getelementptr i8, ptr %a, i64 4
  store <2 x float> %half, ptr %middle
  %r = load <4 x float>, ptr %a
  ret <4 x float> %r
}

; As one integer, a poison value would spoil the lanes around it.
; CHECK: define <2 x i64> @store_across_lanes(i64 %x) {
; CHECK:   %1 = insertelement <8 x i16> zeroinitializer, i16 7, i64 1
; CHECK:   %2 = bitcast <8 x i16> %1 to <2 x i64>
; CHECK:   ret <2 x i64> %2
; CHECK: }
define <2 x i64> @store_across_lanes(i64 %x) {
  %a = alloca <2 x i64>
  store <2 x i64> zeroinitializer, ptr %a
  %middle = getelementptr i8, ptr %a, i64 2
  store i16 7, ptr %middle
  %r = load <2 x i64>, ptr %a
  ret <2 x i64> %r
}

; CHECK: define i32 @filled(i8 %byte) {
; CHECK:   %1 = zext i8 %byte to i32
; CHECK:   %2 = mul i32 %1, 16843009
; CHECK:   ret i32 %2
; CHECK: }
define i32 @filled(i8 %byte) {
  %a = alloca [100 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 %byte, i64 400, i1 false)
  %p = getelementptr i32, ptr %a, i64 17
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define i8 @aggregate({ i8, i32 } %v) {
; CHECK:   %1 = extractvalue { i8, i32 } %v, 0
; CHECK:   %2 = extractvalue { i8, i32 } %v, 1
; CHECK:   ret i8 %1
; CHECK: }
define i8 @aggregate({ i8, i32 } %v) {
  %a = alloca { i8, i32 }
  store { i8, i32 } %v, ptr %a
  %r = load i8, ptr %a
  ret i8 %r
}

; CHECK: define i32 @volatile_part_stays(i32 %x) {
; CHECK:   %a.4 = alloca i32, align 4
; CHECK:   store volatile i32 1, ptr %a.4, align 4
; CHECK:   ret i32 %x
; CHECK: }
define i32 @volatile_part_stays(i32 %x) {
  %a = alloca [2 x i32]
  store i32 %x, ptr %a
  %second = getelementptr i32, ptr %a, i64 1
  store volatile i32 1, ptr %second
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK: define i32 @lent_to_a_reader(i32 %x) {
; CHECK:   %a = alloca i32, align 4
; CHECK:   store i32 %x, ptr %a, align 4
; CHECK:   call void @look(ptr %a)
; CHECK:   ret i32 %x
; CHECK: }
define i32 @lent_to_a_reader(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @look(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK: define i32 @escaped(i32 %x) {
; CHECK:   %a = alloca i32, align 4
; CHECK:   store i32 %x, ptr %a, align 4
; CHECK:   call void @take(ptr %a)
; CHECK:   %r = load i32, ptr %a, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @escaped(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @take(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK: define i32 @select_of_slots(i1 %c, i32 %x, i32 %y) {
; CHECK:   %r = select i1 %c, i32 %x, i32 %y
; CHECK:   ret i32 %r
; CHECK: }
define i32 @select_of_slots(i1 %c, i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define i32 @select_with_unknown_pointer(i1 %c, ptr %other) {
; CHECK:   br i1 %c, label %1, label %2
; CHECK: 1:
; CHECK:   br label %4
; CHECK: 2:
; CHECK:   %3 = load i32, ptr %other, align 4
; CHECK:   br label %4
; CHECK: 4:
; CHECK:   %5 = phi i32 [ 3, %1 ], [ %3, %2 ]
; CHECK:   ret i32 %5
; CHECK: }
define i32 @select_with_unknown_pointer(i1 %c, ptr %other) {
  %a = alloca i32
  store i32 3, ptr %a
  %p = select i1 %c, ptr %a, ptr %other
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define i32 @phi_of_slots(i1 %c, ptr %other) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   %0 = load i32, ptr %other, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i32 [ 5, %entry ], [ %0, %side ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @phi_of_slots(i1 %c, ptr %other) {
entry:
  %a = alloca [2 x i32]
  %second = getelementptr i32, ptr %a, i64 1
  store i32 5, ptr %second
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi ptr [ %second, %entry ], [ %other, %side ]
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
