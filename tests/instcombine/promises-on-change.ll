; RUN: -passes=instcombine
declare i32 @sum(ptr byval(i32)) nounwind willreturn memory(none)

; CHECK: define i32 @untouched_call_keeps_promises(i32 %x, i32 %y) {
; CHECK:   %least = call i32 @llvm.umin.i32(i32 noundef range(i32 1, 9) %x, i32 %y)
; CHECK:   ret i32 %least
; CHECK: }
define i32 @untouched_call_keeps_promises(i32 %x, i32 %y) {
  %least = call i32 @llvm.umin.i32(i32 noundef range(i32 1, 9) %x, i32 %y)
  ret i32 %least
}

; CHECK: define i32 @promises_follow_commuted_arguments(i32 %x) {
; CHECK:   %least = call i32 @llvm.umin.i32(i32 noundef %x, i32 range(i32 7, 8) 7)
; CHECK:   ret i32 %least
; CHECK: }
define i32 @promises_follow_commuted_arguments(i32 %x) {
  %least = call i32 @llvm.umin.i32(i32 range(i32 7, 8) 7, i32 noundef %x)
  ret i32 %least
}

; CHECK: define i8 @changed_argument_loses_its_range(i16 %hi, i16 %lo) {
; CHECK:   %window = call i16 @llvm.fshl.i16(i16 %hi, i16 %lo, i16 4)
; CHECK:   %byte = trunc i16 %window to i8
; CHECK:   ret i8 %byte
; CHECK: }
define i8 @changed_argument_loses_its_range(i16 %hi, i16 %lo) {
  %payload = and i16 %hi, 255
  %marked = or i16 %payload, 256
  %window = call range(i16 4096, 8192) i16 @llvm.fshl.i16(i16 range(i16 256, 512) %marked, i16 %lo, i16 4)
  %byte = trunc i16 %window to i8
  ret i8 %byte
}

; CHECK: define i32 @poison_lanes_lose_noundef(<2 x i32> %v, i32 %x) {
; CHECK:   %both = insertelement <2 x i32> <i32 poison, i32 2>, i32 %x, i64 0
; CHECK:   %most = call <2 x i32> @llvm.umax.v2i32(<2 x i32> noundef %both, <2 x i32> %v)
; CHECK:   %turned = shufflevector <2 x i32> %most, <2 x i32> poison, <2 x i32> zeroinitializer
; CHECK:   %total = call i32 @llvm.vector.reduce.mul.v2i32(<2 x i32> %turned)
; CHECK:   ret i32 %total
; CHECK: }
define i32 @poison_lanes_lose_noundef(<2 x i32> %v, i32 %x) {
  %both = insertelement <2 x i32> <i32 1, i32 2>, i32 %x, i64 0
  %most = call <2 x i32> @llvm.umax.v2i32(<2 x i32> noundef %both, <2 x i32> %v)
  %turned = shufflevector <2 x i32> %most, <2 x i32> poison, <2 x i32> zeroinitializer
  %total = call i32 @llvm.vector.reduce.mul.v2i32(<2 x i32> %turned)
  ret i32 %total
}

; CHECK: define i32 @copied_argument_is_read_before_store(ptr %p, i1 %c) {
; CHECK: entry:
; CHECK:   %total = call i32 @sum(ptr byval(i32) %p)
; CHECK:   store i32 0, ptr %p, align 4
; CHECK:   br i1 %c, label %use, label %skip
; CHECK: use:
; CHECK:   ret i32 %total
; CHECK: skip:
; CHECK:   ret i32 0
; CHECK: }
define i32 @copied_argument_is_read_before_store(ptr %p, i1 %c) {
entry:
  %total = call i32 @sum(ptr byval(i32) %p)
  store i32 0, ptr %p
  br i1 %c, label %use, label %skip
use:
  ret i32 %total
skip:
  ret i32 0
}

; CHECK: define void @undef_covers_poison(ptr %p) {
; CHECK:   store i32 undef, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @undef_covers_poison(ptr %p) {
  store i32 undef, ptr %p
  ret void
}

; CHECK: define i32 @small_copy_keeps_its_good_half(i32 %good, ptr %to) {
; CHECK:   %pair = alloca [2 x i32], align 4
; CHECK:   %bad = shl i32 %good, %good
; CHECK:   store i32 %bad, ptr %pair, align 4
; CHECK:   %second = getelementptr inbounds nuw i8, ptr %pair, i64 4
; CHECK:   store i32 %good, ptr %second, align 4
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr align 4 %pair, i64 8, i1 false)
; CHECK:   %to.second = getelementptr i8, ptr %to, i64 4
; CHECK:   %back = load i32, ptr %to.second, align 4
; CHECK:   ret i32 %back
; CHECK: }
define i32 @small_copy_keeps_its_good_half(i32 %good, ptr %to) {
  %pair = alloca [2 x i32]
  %bad = shl i32 %good, %good
  store i32 %bad, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %good, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %pair, i64 8, i1 false)
  %to.second = getelementptr i8, ptr %to, i64 4
  %back = load i32, ptr %to.second
  ret i32 %back
}


; CHECK: define i32 @wide_load_supplies_no_lanes(ptr %p, ptr noalias %out) {
; CHECK:   %whole = load i64, ptr %p, align 4
; CHECK:   %lanes = load <2 x i32>, ptr %p, align 8
; CHECK:   store i64 %whole, ptr %out, align 4
; CHECK:   %second = extractelement <2 x i32> %lanes, i64 1
; CHECK:   ret i32 %second
; CHECK: }
define i32 @wide_load_supplies_no_lanes(ptr %p, ptr noalias %out) {
  %whole = load i64, ptr %p
  %lanes = load <2 x i32>, ptr %p
  store i64 %whole, ptr %out
  %second = extractelement <2 x i32> %lanes, i64 1
  ret i32 %second
}


declare i32 @pure(i32) nounwind willreturn memory(none)
declare void @work(i32)
declare i32 @__CxxFrameHandler3(...)

; CHECK: define void @call_stays_out_of_funclet(i32 %x) personality ptr @__CxxFrameHandler3 {
; CHECK: entry:
; CHECK:   %result = call i32 @pure(i32 %x)
; CHECK:   invoke void @work(i32 0)
; CHECK:           to label %done unwind label %cleanup
; CHECK: cleanup:
; CHECK:   %pad = cleanuppad within none []
; CHECK:   br label %rest
; CHECK: rest:
; CHECK:   call void @work(i32 %result) [ "funclet"(token %pad) ]
; CHECK:   cleanupret from %pad unwind to caller
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @call_stays_out_of_funclet(i32 %x) personality ptr @__CxxFrameHandler3 {
entry:
  %result = call i32 @pure(i32 %x)
  invoke void @work(i32 0) to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  br label %rest
rest:
  call void @work(i32 %result) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}

; CHECK: attributes #0 = { nounwind willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
