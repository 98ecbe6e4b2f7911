; RUN: -passes='simplifycfg<sink-common-insts>'

declare void @fail(i32, i32 noundef) noreturn
declare void @clean_up()
declare i32 @personality(...)

; CHECK: define void @stores_to_one_field(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   br i1 %c, label %left, label %join
; CHECK: left:
; CHECK:   call void @clean_up()
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %0 = phi i32 [ 2, %entry ], [ 1, %left ]
; CHECK:   %b = getelementptr i8, ptr %p, i64 4
; CHECK:   store i32 %0, ptr %b, align 4
; CHECK:   ret void
; CHECK: }
define void @stores_to_one_field(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @clean_up()
  %a = getelementptr inbounds i8, ptr %p, i64 4
  store i32 1, ptr %a
  br label %join
right:
  %b = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %b
  br label %join
join:
  ret void
}

; This would take two phis.
; CHECK: define void @stores_to_other_fields(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK:   %a = getelementptr inbounds i8, ptr %p, i64 4
; CHECK:   store i32 1, ptr %a, align 4
; CHECK:   br label %join
; CHECK: right:
; CHECK:   %b = getelementptr inbounds i8, ptr %p, i64 8
; CHECK:   store i32 2, ptr %b, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret void
; CHECK: }
define void @stores_to_other_fields(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = getelementptr inbounds i8, ptr %p, i64 4
  store i32 1, ptr %a
  br label %join
right:
  %b = getelementptr inbounds i8, ptr %p, i64 8
  store i32 2, ptr %b
  br label %join
join:
  ret void
}

; The merged invoke promises of its argument only what both did.
; CHECK: define void @failures_with_other_arguments(i32 %x, i32 %y) personality ptr @personality {
; CHECK: entry:
; CHECK:   %is_small = icmp ult i32 %x, 8
; CHECK:   br i1 %is_small, label %next, label %0
; CHECK: next:
; CHECK:   call void @clean_up()
; CHECK:   %is_same = icmp eq i32 %x, %y
; CHECK:   br i1 %is_same, label %done, label %0
; CHECK: 0:
; CHECK:   %1 = phi i32 [ %y, %next ], [ %x, %entry ]
; CHECK:   invoke void @fail(i32 %1, i32 8)
; CHECK:           to label %dead unwind label %pad
; CHECK: dead:
; CHECK:   unreachable
; CHECK: pad:
; CHECK:   %exception = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:   call void @clean_up()
; CHECK:   resume { ptr, i32 } %exception
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @failures_with_other_arguments(i32 %x, i32 %y) personality ptr @personality {
entry:
  %is_small = icmp ult i32 %x, 8
  br i1 %is_small, label %next, label %first
next:
  call void @clean_up()
  %is_same = icmp eq i32 %x, %y
  br i1 %is_same, label %done, label %second
first:
  invoke void @fail(i32 range(i32 8, 0) %x, i32 8) to label %dead unwind label %pad
second:
  invoke void @fail(i32 %y, i32 8) to label %dead unwind label %pad
dead:
  unreachable
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @clean_up()
  resume { ptr, i32 } %exception
done:
  ret void
}

; CHECK: attributes #0 = { noreturn }
