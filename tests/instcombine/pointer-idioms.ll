; RUN: -passes=instcombine
; UNJUDGED @scalable_step: neither judge models scalable vectors
; UNJUDGED @masked_address: neither judge models `llvm.ptrmask`
; UNJUDGED @signed_and_checked @checked_with_another_key @resigned_and_checked: neither judge models signed pointers

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

@weights = constant [4 x float] [float 1.0, float -2.0, float -3.0, float 4.0]
@one = constant i32 12
@two = constant [2 x i32] [i32 5, i32 6]
@far = addrspace(1) constant [4 x i8] c"hone"

define i1 @round_trip_compared(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %back = inttoptr i64 %a to ptr
  %r = icmp ult ptr %back, %q
  ret i1 %r
}

define i1 @round_trip_loses_bits(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i16
  %back = inttoptr i16 %a to ptr
  %r = icmp eq ptr %back, %q
  ret i1 %r
}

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

define i64 @base_cancels(ptr %p, i64 %x) {
  %a = ptrtoint ptr %p to i64
  %d = sub i64 %x, %a
  %q = getelementptr i8, ptr %p, i64 %d
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}

define i64 @wide_distance(ptr addrspace(1) %p, i32 %i) {
  %q = getelementptr nuw i8, ptr addrspace(1) %p, i32 %i
  %a = ptrtoint ptr addrspace(1) %q to i64
  %b = ptrtoint ptr addrspace(1) %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

define i64 @wide_distance_may_wrap(ptr addrspace(1) %p, i32 %i) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 %i
  %a = ptrtoint ptr addrspace(1) %q to i64
  %b = ptrtoint ptr addrspace(1) %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

define i1 @float_table(i64 %x) {
  %i = and i64 %x, 3
  %p = getelementptr inbounds float, ptr @weights, i64 %i
  %w = load float, ptr %p
  %r = fcmp olt float %w, 0.0
  ret i1 %r
}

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

define i32 @only_element(i1 %c) {
  %i = zext i1 %c to i64
  %p = getelementptr inbounds i32, ptr @one, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @one_of_two_elements(i64 %x) {
  %i = and i64 %x, 1
  %p = getelementptr inbounds i32, ptr @two, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}

define i8 @copy_from_another_space(i64 %x) {
  %slot = alloca [4 x i8], align 1
  call void @llvm.memcpy.p0.p1.i64(ptr %slot, ptr addrspace(1) @far, i64 4, i1 false)
  %i = and i64 %x, 3
  %p = getelementptr inbounds i8, ptr %slot, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}

define i32 @copy_written_through_select(i1 %c, ptr %other) {
  %slot = alloca [2 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @two, i64 8, i1 false)
  %p = select i1 %c, ptr %slot, ptr %other
  store i32 1, ptr %p
  %r = load i32, ptr %slot
  ret i32 %r
}

define i64 @masked_address(ptr %p, i64 %m) {
  %q = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 %m)
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}

define ptr @scalable_step(ptr %p, i64 %i) {
  %r = getelementptr <vscale x 2 x i32>, ptr %p, i64 %i
  ret ptr %r
}

define i64 @signed_and_checked(i64 %p, i64 %d) {
  %s = call i64 @llvm.ptrauth.sign(i64 %p, i32 2, i64 %d)
  %r = call i64 @llvm.ptrauth.auth(i64 %s, i32 2, i64 %d)
  ret i64 %r
}

define i64 @checked_with_another_key(i64 %p, i64 %d) {
  %s = call i64 @llvm.ptrauth.sign(i64 %p, i32 2, i64 %d)
  %r = call i64 @llvm.ptrauth.auth(i64 %s, i32 3, i64 %d)
  ret i64 %r
}

define i64 @resigned_and_checked(i64 %p, i64 %d) {
  %s = call i64 @llvm.ptrauth.resign(i64 %p, i32 0, i64 7, i32 2, i64 %d)
  %r = call i64 @llvm.ptrauth.auth(i64 %s, i32 2, i64 %d)
  ret i64 %r
}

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
