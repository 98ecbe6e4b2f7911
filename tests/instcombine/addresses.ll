; RUN: -passes=instcombine
; UNJUDGED @aligned_already: neither judge models ptrmask

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

%record = type { i32, [4 x i16] }
@table = constant [6 x i8] c"\01\00\00\00\07\09"

; CHECK: define ptr @one_index_each(ptr %p, i64 %i, i32 %j) {
; CHECK:   %1 = getelementptr inbounds %record, ptr %p, i64 %i
; CHECK:   %2 = getelementptr inbounds nuw i8, ptr %1, i64 4
; CHECK:   %3 = sext i32 %j to i64
; CHECK:   %q = getelementptr inbounds i16, ptr %2, i64 %3
; CHECK:   ret ptr %q
; CHECK: }
define ptr @one_index_each(ptr %p, i64 %i, i32 %j) {
  %q = getelementptr inbounds %record, ptr %p, i64 %i, i32 1, i32 %j
  ret ptr %q
}

; CHECK: define ptr @constants_gather(ptr %p) {
; CHECK:   %r = getelementptr i8, ptr %p, i64 10
; CHECK:   ret ptr %r
; CHECK: }
define ptr @constants_gather(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i64 3
  %r = getelementptr i16, ptr %q, i64 -1
  ret ptr %r
}

; CHECK: define ptr @sum_as_index(ptr %p, i32 %i) {
; CHECK:   %1 = sext i32 %i to i64
; CHECK:   %2 = getelementptr i32, ptr %p, i64 %1
; CHECK:   %q = getelementptr i8, ptr %2, i64 8
; CHECK:   ret ptr %q
; CHECK: }
define ptr @sum_as_index(ptr %p, i32 %i) {
  %next = add nsw i32 %i, 2
  %q = getelementptr inbounds i32, ptr %p, i32 %next
  ret ptr %q
}

; CHECK: define i1 @order_of_indices(ptr %p, i64 %i, i64 %j) {
; CHECK:   %r = icmp slt i64 %i, %j
; CHECK:   ret i1 %r
; CHECK: }
define i1 @order_of_indices(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %r = icmp ult ptr %a, %b
  ret i1 %r
}

; CHECK: define i1 @order_is_unknown_if_addresses_wrap(ptr %p, i64 %i) {
; CHECK:   %a = getelementptr i8, ptr %p, i64 %i
; CHECK:   %r = icmp ult ptr %a, %p
; CHECK:   ret i1 %r
; CHECK: }
define i1 @order_is_unknown_if_addresses_wrap(ptr %p, i64 %i) {
  %a = getelementptr i8, ptr %p, i64 %i
  %r = icmp ult ptr %a, %p
  ret i1 %r
}

; CHECK: define i64 @difference(ptr %p, i64 %i) {
; CHECK:   %r = shl nsw i64 %i, 2
; CHECK:   ret i64 %r
; CHECK: }
define i64 @difference(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %b = ptrtoint ptr %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

; The result has the address of %q but the provenance of %p.
; CHECK: define ptr @rebased(ptr %p, ptr %q) {
; CHECK:   %a = ptrtoint ptr %q to i64
; CHECK:   %b = ptrtoint ptr %p to i64
; CHECK:   %d = sub i64 %a, %b
; CHECK:   %r = getelementptr i8, ptr %p, i64 %d
; CHECK:   ret ptr %r
; CHECK: }
define ptr @rebased(ptr %p, ptr %q) {
  %a = ptrtoint ptr %q to i64
  %b = ptrtoint ptr %p to i64
  %d = sub i64 %a, %b
  %r = getelementptr i8, ptr %p, i64 %d
  ret ptr %r
}

; CHECK: define i1 @entry_of_a_table(i64 %i) {
; CHECK:   %1 = add i64 %i, -1
; CHECK:   %r = icmp ult i64 %1, 3
; CHECK:   ret i1 %r
; CHECK: }
define i1 @entry_of_a_table(i64 %i) {
  %p = getelementptr inbounds i8, ptr @table, i64 %i
  %entry = load i8, ptr %p
  %r = icmp eq i8 %entry, 0
  ret i1 %r
}

; CHECK: define i1 @hidden_slot(ptr %p) {
; CHECK:   ret i1 false
; CHECK: }
define i1 @hidden_slot(ptr %p) {
  %a = alloca i32
  %r = icmp eq ptr %a, %p
  ret i1 %r
}

; CHECK: define ptr @aligned_already(ptr align 16 %p) {
; CHECK:   %r = getelementptr i8, ptr %p, i64 16
; CHECK:   ret ptr %r
; CHECK: }
define ptr @aligned_already(ptr align 16 %p) {
  %q = getelementptr i8, ptr %p, i64 21
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %q, i64 -8)
  ret ptr %r
}

; CHECK: %record = type { i32, [4 x i16] }
; CHECK: @table = constant [6 x i8] c"\01\00\00\00\07\09"
; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
