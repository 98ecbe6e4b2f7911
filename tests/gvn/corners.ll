; RUN: -passes=gvn
target datalayout = "e-i64:64-n32:64"

@table = constant [3 x i32] [i32 5, i32 6, i32 7]

declare void @keep(ptr)
declare void @other()
declare i32 @pure(i32) memory(none)
declare void @use(ptr)

; The store covers the first address whole, or not at all.
; CHECK: define i32 @past_a_copy(ptr %a, ptr %b) {
; CHECK:   %v = load i32, ptr %a, align 4
; CHECK:   store i32 %v, ptr %b, align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @past_a_copy(ptr %a, ptr %b) {
  %v = load i32, ptr %a, align 4
  store i32 %v, ptr %b, align 4
  %w = load i32, ptr %a, align 4
  ret i32 %w
}

; CHECK: define i32 @copy_may_overlap(ptr %a, ptr %b) {
; CHECK:   %v = load i32, ptr %a, align 4
; CHECK:   store i32 %v, ptr %b, align 2
; CHECK:   %w = load i32, ptr %a, align 4
; CHECK:   ret i32 %w
; CHECK: }
define i32 @copy_may_overlap(ptr %a, ptr %b) {
  %v = load i32, ptr %a, align 4
  store i32 %v, ptr %b, align 2
  %w = load i32, ptr %a, align 4
  ret i32 %w
}

; CHECK: define i32 @copy_is_stale(ptr %a, ptr %b, ptr %c) {
; CHECK:   %v = load i32, ptr %a, align 4
; CHECK:   store i32 9, ptr %c, align 4
; CHECK:   store i32 %v, ptr %b, align 4
; CHECK:   %w = load i32, ptr %a, align 4
; CHECK:   ret i32 %w
; CHECK: }
define i32 @copy_is_stale(ptr %a, ptr %b, ptr %c) {
  %v = load i32, ptr %a, align 4
  store i32 9, ptr %c, align 4
  store i32 %v, ptr %b, align 4
  %w = load i32, ptr %a, align 4
  ret i32 %w
}

; CHECK: define i32 @kept_for_reading() {
; CHECK:   %slot = alloca i32, align 4
; CHECK:   store i32 0, ptr %slot, align 4
; CHECK:   call void @keep(ptr captures(address, read_provenance) %slot)
; CHECK:   %first = load i32, ptr %slot, align 4
; CHECK:   store i32 3, ptr %slot, align 4
; CHECK:   call void @other()
; CHECK:   %sum = add i32 %first, 3
; CHECK:   ret i32 %sum
; CHECK: }
define i32 @kept_for_reading() {
  %slot = alloca i32
  store i32 0, ptr %slot
  call void @keep(ptr captures(address, read_provenance) %slot)
  %first = load i32, ptr %slot
  store i32 3, ptr %slot
  call void @other()
  %second = load i32, ptr %slot
  %sum = add i32 %first, %second
  ret i32 %sum
}

; Only the call that gets the pointer is bound by `readonly`.
; CHECK: define i32 @read_at_first() {
; CHECK:   %slot = alloca i32, align 4
; CHECK:   store i32 4, ptr %slot, align 4
; CHECK:   call void @keep(ptr readonly %slot)
; CHECK:   call void @keep(ptr readonly %slot)
; CHECK:   %second = load i32, ptr %slot, align 4
; CHECK:   %sum = add i32 4, %second
; CHECK:   ret i32 %sum
; CHECK: }
define i32 @read_at_first() {
  %slot = alloca i32
  store i32 4, ptr %slot
  call void @keep(ptr readonly %slot)
  %first = load i32, ptr %slot
  call void @keep(ptr readonly %slot)
  %second = load i32, ptr %slot
  %sum = add i32 %first, %second
  ret i32 %sum
}

; CHECK: define void @same_offset(ptr %p, i64 %i) {
; CHECK:   %a = getelementptr i64, ptr %p, i64 %i
; CHECK:   call void @use(ptr %a)
; CHECK:   call void @use(ptr %a)
; CHECK:   %far = getelementptr inbounds [16 x i8], ptr %p, i64 1, i64 -12
; CHECK:   %near = getelementptr inbounds i32, ptr %p, i64 1
; CHECK:   call void @use(ptr %far)
; CHECK:   call void @use(ptr %near)
; CHECK:   ret void
; CHECK: }
define void @same_offset(ptr %p, i64 %i) {
  %a = getelementptr inbounds i64, ptr %p, i64 %i
  %b = getelementptr { float, float }, ptr %p, i64 %i
  call void @use(ptr %a)
  call void @use(ptr %b)
  ; The first passes through %p + 16, and the second does not.
  %far = getelementptr inbounds [16 x i8], ptr %p, i64 1, i64 -12
  %near = getelementptr inbounds i32, ptr %p, i64 1
  call void @use(ptr %far)
  call void @use(ptr %near)
  ret void
}

; CHECK: define i32 @entry_of_known_table(ptr %p) {
; CHECK: entry:
; CHECK:   %same = icmp eq ptr %p, @table
; CHECK:   br i1 %same, label %known, label %unknown
; CHECK: known:
; CHECK:   ret i32 7
; CHECK: unknown:
; CHECK:   ret i32 0
; CHECK: }
define i32 @entry_of_known_table(ptr %p) {
entry:
  %same = icmp eq ptr %p, @table
  br i1 %same, label %known, label %unknown
known:
  %inside = getelementptr i32, ptr %p, i64 2
  %v = load i32, ptr %inside
  ret i32 %v
unknown:
  ret i32 0
}

; %p may be the end of another object.
; CHECK: define i32 @entry_before_known_table(ptr %p) {
; CHECK: entry:
; CHECK:   %same = icmp eq ptr %p, @table
; CHECK:   br i1 %same, label %known, label %unknown
; CHECK: known:
; CHECK:   %before = getelementptr i32, ptr %p, i64 -1
; CHECK:   %v = load i32, ptr %before, align 4
; CHECK:   ret i32 %v
; CHECK: unknown:
; CHECK:   ret i32 0
; CHECK: }
define i32 @entry_before_known_table(ptr %p) {
entry:
  %same = icmp eq ptr %p, @table
  br i1 %same, label %known, label %unknown
known:
  %before = getelementptr i32, ptr %p, i64 -1
  %v = load i32, ptr %before
  ret i32 %v
unknown:
  ret i32 0
}

; CHECK: define i32 @constant_on_its_edge(i32 %x) {
; CHECK: entry:
; CHECK:   %is_seven = icmp eq i32 %x, 7
; CHECK:   br i1 %is_seven, label %seven, label %join
; CHECK: seven:
; CHECK:   call void @other()
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i32 %x
; CHECK: }
define i32 @constant_on_its_edge(i32 %x) {
entry:
  %is_seven = icmp eq i32 %x, 7
  br i1 %is_seven, label %seven, label %join
seven:
  call void @other()
  br label %join
join:
  %r = phi i32 [ 7, %seven ], [ %x, %entry ]
  ret i32 %r
}

; The call may not return, so the load moves only to where it is known to be valid.
; CHECK: define i32 @valid_behind_the_test(ptr align 4 dereferenceable_or_null(4) %p) #1 {
; CHECK: entry:
; CHECK:   %is_null = icmp eq ptr %p, null
; CHECK:   br i1 %is_null, label %done, label %0
; CHECK: 0:
; CHECK:   %old.pre = load i32, ptr %p, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %old.phi = phi i32 [ %old.pre, %0 ], [ %new, %loop ]
; CHECK:   %i = phi i32 [ %next, %loop ], [ 0, %0 ]
; CHECK:   %more = call i32 @pure(i32 %i)
; CHECK:   %new = add i32 %old.phi, %more
; CHECK:   store i32 %new, ptr %p, align 4
; CHECK:   %next = add i32 %i, 1
; CHECK:   %again = icmp ult i32 %next, 3
; CHECK:   br i1 %again, label %loop, label %done
; CHECK: done:
; CHECK:   ret i32 0
; CHECK: }
define i32 @valid_behind_the_test(ptr align 4 dereferenceable_or_null(4) %p) nofree nosync {
entry:
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %more = call i32 @pure(i32 %i)
  %old = load i32, ptr %p
  %new = add i32 %old, %more
  store i32 %new, ptr %p
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret i32 0
}


; The opposite test says nothing of one whose flag may make it poison.
; CHECK: define i1 @opposite_may_be_poison(i8 %a, i8 %b) {
; CHECK: entry:
; CHECK:   %less = icmp samesign ult i8 %a, %b
; CHECK:   %not_less = icmp uge i8 %a, %b
; CHECK:   br i1 %not_less, label %join, label %below
; CHECK: below:
; CHECK:   call void @other()
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i1 [ false, %entry ], [ %less, %below ]
; CHECK:   ret i1 %r
; CHECK: }
define i1 @opposite_may_be_poison(i8 %a, i8 %b) {
entry:
  %less = icmp samesign ult i8 %a, %b
  %not_less = icmp uge i8 %a, %b
  br i1 %not_less, label %join, label %below
below:
  call void @other()
  br label %join
join:
  %r = phi i1 [ false, %entry ], [ %less, %below ]
  ret i1 %r
}

; CHECK: define float @opposite_excludes_nan(float %a, ptr %p) {
; CHECK: entry:
; CHECK:   %same = fcmp nnan ueq float %a, 1.000000e+00
; CHECK:   store i1 %same, ptr %p, align 1
; CHECK:   %differs = fcmp one float %a, 1.000000e+00
; CHECK:   br i1 %differs, label %other, label %one_or_nan
; CHECK: other:
; CHECK:   ret float 0.000000e+00
; CHECK: one_or_nan:
; CHECK:   ret float %a
; CHECK: }
define float @opposite_excludes_nan(float %a, ptr %p) {
entry:
  %same = fcmp nnan ueq float %a, 1.0
  store i1 %same, ptr %p
  %differs = fcmp one float %a, 1.0
  br i1 %differs, label %other, label %one_or_nan
other:
  ret float 0.0
one_or_nan:
  ret float %a
}

; CHECK: @table = constant [3 x i32] [i32 5, i32 6, i32 7]
; CHECK: attributes #0 = { memory(none) }
; CHECK: attributes #1 = { nofree nosync }
