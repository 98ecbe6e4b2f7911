; RUN: -passes=instcombine
; UNJUDGED @scalable_step: neither judge models scalable vectors

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

@weights = constant [4 x float] [float 1.0, float -2.0, float -3.0, float 4.0]
@one = constant i32 12
@two = constant [2 x i32] [i32 5, i32 6]
@far = addrspace(1) constant [4 x i8] c"hone"

; CHECK: define i1 @round_trip_compared(ptr %p, ptr %q) {
; CHECK:   %r = icmp ult ptr %p, %q
; CHECK:   ret i1 %r
; CHECK: }
define i1 @round_trip_compared(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %back = inttoptr i64 %a to ptr
  %r = icmp ult ptr %back, %q
  ret i1 %r
}

; CHECK: define i1 @round_trip_loses_bits(ptr %p, ptr %q) {
; CHECK:   %1 = ptrtoint ptr %p to i64
; CHECK:   %2 = and i64 %1, 65535
; CHECK:   %back = inttoptr i64 %2 to ptr
; CHECK:   %r = icmp eq ptr %q, %back
; CHECK:   ret i1 %r
; CHECK: }
define i1 @round_trip_loses_bits(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i16
  %back = inttoptr i16 %a to ptr
  %r = icmp eq ptr %back, %q
  ret i1 %r
}

; CHECK: define i64 @round_trip_into_phi(i1 %c, ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %either = phi ptr [ %p, %side ], [ %q, %entry ]
; CHECK:   %r = ptrtoint ptr %either to i64
; CHECK:   ret i64 %r
; CHECK: }
define i64 @round_trip_into_phi(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %side, label %join
side:
  %a = ptrtoint ptr %p to i64
  %back = inttoptr i64 %a to ptr
  br label %join
join:
  %either = phi ptr [ %back, %side ], [ %q, %entry ]
  %r = ptrtoint ptr %either to i64
  ret i64 %r
}

; CHECK: define i64 @base_cancels(ptr %p, i64 %x) {
; CHECK:   ret i64 %x
; CHECK: }
define i64 @base_cancels(ptr %p, i64 %x) {
  %a = ptrtoint ptr %p to i64
  %d = sub i64 %x, %a
  %q = getelementptr i8, ptr %p, i64 %d
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}

; CHECK: define i64 @wide_distance(ptr addrspace(1) %p, i32 %i) {
; CHECK:   %1 = zext i32 %i to i64
; CHECK:   ret i64 %1
; CHECK: }
define i64 @wide_distance(ptr addrspace(1) %p, i32 %i) {
  %q = getelementptr nuw i8, ptr addrspace(1) %p, i32 %i
  %a = ptrtoint ptr addrspace(1) %q to i64
  %b = ptrtoint ptr addrspace(1) %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

; CHECK: define i64 @wide_distance_may_wrap(ptr addrspace(1) %p, i32 %i) {
; CHECK:   %q = getelementptr i8, ptr addrspace(1) %p, i32 %i
; CHECK:   %1 = ptrtoint ptr addrspace(1) %q to i32
; CHECK:   %a = zext i32 %1 to i64
; CHECK:   %2 = ptrtoint ptr addrspace(1) %p to i32
; CHECK:   %b = zext i32 %2 to i64
; CHECK:   %r = sub nsw i64 %a, %b
; CHECK:   ret i64 %r
; CHECK: }
define i64 @wide_distance_may_wrap(ptr addrspace(1) %p, i32 %i) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 %i
  %a = ptrtoint ptr addrspace(1) %q to i64
  %b = ptrtoint ptr addrspace(1) %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

; CHECK: define i1 @float_table(i64 %x) {
; CHECK:   %i = and i64 %x, 3
; CHECK:   %1 = add nsw i64 %i, -1
; CHECK:   %r = icmp ult i64 %1, 2
; CHECK:   ret i1 %r
; CHECK: }
define i1 @float_table(i64 %x) {
  %i = and i64 %x, 3
  %p = getelementptr inbounds float, ptr @weights, i64 %i
  %w = load float, ptr %p
  %r = fcmp olt float %w, 0.0
  ret i1 %r
}

; CHECK: define ptr @steps_meet_before_phi(i1 %c, ptr %p, ptr %q) {
; CHECK: entry:
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   %0 = getelementptr i8, ptr %p, i64 5
; CHECK:   br label %join
; CHECK: right:
; CHECK:   %1 = getelementptr i8, ptr %q, i64 9
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi ptr [ %0, %left ], [ %1, %right ]
; CHECK:   ret ptr %r
; CHECK: }
define ptr @steps_meet_before_phi(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = getelementptr i8, ptr %p, i64 4
  br label %join
right:
  %b = getelementptr i8, ptr %q, i64 8
  br label %join
join:
  %either = phi ptr [ %a, %left ], [ %b, %right ]
  %r = getelementptr i8, ptr %either, i64 1
  ret ptr %r
}

; CHECK: define ptr @pointer_only_counts(ptr %base, i1 %skips) {
; CHECK: entry:
; CHECK:   %i = zext i1 %skips to i64
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %0 = phi i64 [ %i, %entry ], [ %1, %loop ]
; CHECK:   %1 = add nuw nsw i64 %0, 1
; CHECK:   %more = icmp samesign ult i64 %0, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %2 = getelementptr inbounds nuw i8, ptr %base, i64 %0
; CHECK:   ret ptr %2
; CHECK: }
define ptr @pointer_only_counts(ptr %base, i1 %skips) {
entry:
  %i = zext i1 %skips to i64
  %start = getelementptr inbounds i8, ptr %base, i64 %i
  %end = getelementptr inbounds i8, ptr %base, i64 3
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %more = icmp ult ptr %p, %end
  br i1 %more, label %loop, label %done
done:
  ret ptr %p
}

; CHECK: define i32 @only_element(i1 %c) {
; CHECK:   ret i32 12
; CHECK: }
define i32 @only_element(i1 %c) {
  %i = zext i1 %c to i64
  %p = getelementptr inbounds i32, ptr @one, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define i32 @one_of_two_elements(i64 %x) {
; CHECK:   %i = and i64 %x, 1
; CHECK:   %p = getelementptr inbounds nuw i32, ptr @two, i64 %i
; CHECK:   %r = load i32, ptr %p, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @one_of_two_elements(i64 %x) {
  %i = and i64 %x, 1
  %p = getelementptr inbounds i32, ptr @two, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK: define i8 @copy_from_another_space(i64 %x) {
; CHECK:   %1 = trunc i64 %x to i32
; CHECK:   %2 = and i32 %1, 3
; CHECK:   %3 = getelementptr inbounds nuw i8, ptr addrspace(1) @far, i32 %2
; CHECK:   %r = load i8, ptr addrspace(1) %3, align 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @copy_from_another_space(i64 %x) {
  %slot = alloca [4 x i8], align 1
  call void @llvm.memcpy.p0.p1.i64(ptr %slot, ptr addrspace(1) @far, i64 4, i1 false)
  %i = and i64 %x, 3
  %p = getelementptr inbounds i8, ptr %slot, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK: define i32 @copy_written_through_select(i1 %c, ptr %other) {
; CHECK:   %slot = alloca [2 x i32], align 4
; CHECK:   store i64 25769803781, ptr %slot, align 4
; CHECK:   %p = select i1 %c, ptr %slot, ptr %other
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   %r = load i32, ptr %slot, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @copy_written_through_select(i1 %c, ptr %other) {
  %slot = alloca [2 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @two, i64 8, i1 false)
  %p = select i1 %c, ptr %slot, ptr %other
  store i32 1, ptr %p
  %r = load i32, ptr %slot
  ret i32 %r
}

; CHECK: define i64 @masked_address(ptr %p, i64 %m) {
; CHECK:   %1 = ptrtoint ptr %p to i64
; CHECK:   %r = and i64 %1, %m
; CHECK:   ret i64 %r
; CHECK: }
define i64 @masked_address(ptr %p, i64 %m) {
  %q = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 %m)
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}

; CHECK: define ptr @scalable_step(ptr %p, i64 %i) {
; CHECK:   %1 = call i64 @llvm.vscale.i64()
; CHECK:   %2 = shl nuw i64 %1, 3
; CHECK:   %3 = mul i64 %i, %2
; CHECK:   %r = getelementptr i8, ptr %p, i64 %3
; CHECK:   ret ptr %r
; CHECK: }
define ptr @scalable_step(ptr %p, i64 %i) {
  %r = getelementptr <vscale x 2 x i32>, ptr %p, i64 %i
  ret ptr %r
}

; CHECK: define { i8, i8 } @one_way_builds_the_pair(i1 %c, { i8, i8 } %pair, i8 %x, i8 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   br label %join
; CHECK: right:
; CHECK:   %0 = insertvalue { i8, i8 } poison, i8 %x, 0
; CHECK:   %1 = insertvalue { i8, i8 } %0, i8 %y, 1
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi { i8, i8 } [ %pair, %left ], [ %1, %right ]
; CHECK:   ret { i8, i8 } %r
; CHECK: }
define { i8, i8 } @one_way_builds_the_pair(i1 %c, { i8, i8 } %pair, i8 %x, i8 %y) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = extractvalue { i8, i8 } %pair, 0
  %b = extractvalue { i8, i8 } %pair, 1
  br label %join
right:
  br label %join
join:
  %first = phi i8 [ %a, %left ], [ %x, %right ]
  %second = phi i8 [ %b, %left ], [ %y, %right ]
  %half = insertvalue { i8, i8 } poison, i8 %first, 0
  %r = insertvalue { i8, i8 } %half, i8 %second, 1
  ret { i8, i8 } %r
}

; CHECK: @weights = constant [4 x float] [float 1.000000e+00, float -2.000000e+00, float -3.000000e+00, float 4.000000e+00]
; CHECK: @one = constant i32 12
; CHECK: @two = constant [2 x i32] [i32 5, i32 6]
; CHECK: @far = addrspace(1) constant [4 x i8] c"hone"
; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
