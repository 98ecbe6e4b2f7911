; RUN: -passes=instsimplify

declare void @use(...)
declare void @may_not_return()

; CHECK: define void @branch_governs_only_its_side(i8 %x) {
; CHECK: entry:
; CHECK:   %small = icmp ult i8 %x, 10
; CHECK:   br i1 %small, label %then, label %join
; CHECK: then:
; CHECK:   call void (...) @use(i1 true)
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %unknown = icmp ult i8 %x, 20
; CHECK:   call void (...) @use(i1 %unknown)
; CHECK:   ret void
; CHECK: }
define void @branch_governs_only_its_side(i8 %x) {
entry:
  %small = icmp ult i8 %x, 10
  br i1 %small, label %then, label %join
then:
  %known = icmp ult i8 %x, 20
  call void (...) @use(i1 %known)
  br label %join
join:
  %unknown = icmp ult i8 %x, 20
  call void (...) @use(i1 %unknown)
  ret void
}

; CHECK: define void @assumption_holds_once_it_is_sure_to_run(i8 %x) {
; CHECK:   %before = icmp slt i8 %x, 0
; CHECK:   call void (...) @use(i1 %before)
; CHECK:   call void @may_not_return()
; CHECK:   %stated = icmp sgt i8 %x, 5
; CHECK:   call void @llvm.assume(i1 %stated)
; CHECK:   call void (...) @use(i1 false)
; CHECK:   ret void
; CHECK: }
define void @assumption_holds_once_it_is_sure_to_run(i8 %x) {
  %before = icmp slt i8 %x, 0
  call void (...) @use(i1 %before)
  call void @may_not_return()
  %stated = icmp sgt i8 %x, 5
  call void @llvm.assume(i1 %stated)
  %after = icmp slt i8 %x, 0
  call void (...) @use(i1 %after)
  ret void
}

; The condition speaks of this trip's %next, and the phi holds the last trip's.
; CHECK: define void @condition_is_not_of_an_earlier_trip(ptr %p) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %previous = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = load volatile i8, ptr %p, align 1
; CHECK:   %done = icmp eq i8 %next, 0
; CHECK:   br i1 %done, label %exit, label %loop
; CHECK: exit:
; CHECK:   %unknown = icmp eq i8 %previous, 0
; CHECK:   call void (...) @use(i1 %unknown)
; CHECK:   ret void
; CHECK: }
define void @condition_is_not_of_an_earlier_trip(ptr %p) {
entry:
  br label %loop
loop:
  %previous = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = load volatile i8, ptr %p
  %done = icmp eq i8 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  %unknown = icmp eq i8 %previous, 0
  call void (...) @use(i1 %unknown)
  ret void
}

; CHECK: define void @counter_keeps_its_sign_and_stride(i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   call void (...) @use(i1 false, i1 false)
; CHECK:   %next = add nsw i32 %i, 4
; CHECK:   %more = icmp ne i32 %next, %n
; CHECK:   br i1 %more, label %loop, label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @counter_keeps_its_sign_and_stride(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %negative = icmp slt i32 %i, 0
  %odd = icmp eq i32 %i, 6
  call void (...) @use(i1 %negative, i1 %odd)
  %next = add nsw i32 %i, 4
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: define void @declared(i8 range(i8 1, 9) %x, ptr %p, float nofpclass(nan) %f) {
; CHECK:   %q = load ptr, ptr %p, align 8, !nonnull !0
; CHECK:   call void (...) @use(ptr %q, i1 true, i1 false, i1 false, i1 false)
; CHECK:   ret void
; CHECK: }
define void @declared(i8 range(i8 1, 9) %x, ptr %p, float nofpclass(nan) %f) {
  %in_range = icmp ult i8 %x, 9
  %q = load ptr, ptr %p, !nonnull !{}
  %null = icmp eq ptr %q, null
  %accessed = icmp eq ptr %p, null
  %nan = fcmp uno float %f, 0.0
  call void (...) @use(ptr %q, i1 %in_range, i1 %null, i1 %accessed, i1 %nan)
  ret void
}

; CHECK: define i1 @null_may_be_accessed(ptr %p) #0 {
; CHECK:   store i8 0, ptr %p, align 1
; CHECK:   %r = icmp eq ptr %p, null
; CHECK:   ret i1 %r
; CHECK: }
define i1 @null_may_be_accessed(ptr %p) null_pointer_is_valid {
  store i8 0, ptr %p
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; CHECK: define void @order_from_operands(i8 %x, i8 %y) {
; CHECK:   %lower = lshr i8 %x, %y
; CHECK:   %higher = or i8 %x, %y
; CHECK:   %not_if_signed = icmp sle i8 %lower, %higher
; CHECK:   call void (...) @use(i1 true, i1 %not_if_signed)
; CHECK:   ret void
; CHECK: }
define void @order_from_operands(i8 %x, i8 %y) {
  %lower = lshr i8 %x, %y
  %higher = or i8 %x, %y
  %ordered = icmp ule i8 %lower, %higher
  %not_if_signed = icmp sle i8 %lower, %higher
  call void (...) @use(i1 %ordered, i1 %not_if_signed)
  ret void
}

; CHECK: define i1 @one_comparison_implies_the_other(i8 %i, i8 %n) {
; CHECK:   %next = add nuw i8 %i, 1
; CHECK:   %strong = icmp ult i8 %next, %n
; CHECK:   ret i1 %strong
; CHECK: }
define i1 @one_comparison_implies_the_other(i8 %i, i8 %n) {
  %next = add nuw i8 %i, 1
  %strong = icmp ult i8 %next, %n
  %weak = icmp ult i8 %i, %n
  %r = and i1 %weak, %strong
  ret i1 %r
}

; CHECK: define void @float_classes(i8 %n, float %x) {
; CHECK:   %magnitude = call float @llvm.fabs.f32(float %x)
; CHECK:   %unless_nan = fcmp oge float %magnitude, 0.000000e+00
; CHECK:   call void (...) @use(i1 false, i1 %unless_nan)
; CHECK:   ret void
; CHECK: }
define void @float_classes(i8 %n, float %x) {
  %converted = uitofp i8 %n to float
  %root = call float @llvm.sqrt.f32(float %converted)
  %never = fcmp ult float %root, 0.0
  %magnitude = call float @llvm.fabs.f32(float %x)
  %unless_nan = fcmp oge float %magnitude, 0.0
  call void (...) @use(i1 %never, i1 %unless_nan)
  ret void
}

; CHECK: define float @negation_written_as_a_difference(float %x) {
; CHECK:   %negated = fsub nnan float -0.000000e+00, %x
; CHECK:   %r = fneg float %negated
; CHECK:   ret float %r
; CHECK: }
define float @negation_written_as_a_difference(float %x) {
  %negated = fsub nnan float -0.0, %x
  %r = fneg float %negated
  ret float %r
}

; CHECK: attributes #0 = { null_pointer_is_valid }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: !0 = !{}
