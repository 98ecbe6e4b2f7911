; RUN: -passes=constraint-elimination

declare void @use(i1)

; CHECK: define i1 @chain(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %a = icmp ult i8 %i, %n
; CHECK:   %b = icmp ule i8 %n, %len
; CHECK:   %both = select i1 %a, i1 %b, i1 false
; CHECK:   br i1 %both, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @chain(i8 %i, i8 %n, i8 %len) {
entry:
  %a = icmp ult i8 %i, %n
  %b = icmp ule i8 %n, %len
  %both = select i1 %a, i1 %b, i1 false
  br i1 %both, label %then, label %else
then:
  %next = add i8 %i, 1
  %ok = icmp ule i8 %next, %len
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @one_too_far(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %a = icmp ult i8 %i, %n
; CHECK:   %b = icmp ule i8 %n, %len
; CHECK:   %both = select i1 %a, i1 %b, i1 false
; CHECK:   br i1 %both, label %then, label %else
; CHECK: then:
; CHECK:   %next = add i8 %i, 1
; CHECK:   %ok = icmp ult i8 %next, %len
; CHECK:   ret i1 %ok
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @one_too_far(i8 %i, i8 %n, i8 %len) {
entry:
  %a = icmp ult i8 %i, %n
  %b = icmp ule i8 %n, %len
  %both = select i1 %a, i1 %b, i1 false
  br i1 %both, label %then, label %else
then:
  %next = add i8 %i, 1
  %ok = icmp ult i8 %next, %len
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @either(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %a = icmp ult i8 %i, %n
; CHECK:   %b = icmp ule i8 %n, %len
; CHECK:   %one = or i1 %a, %b
; CHECK:   br i1 %one, label %then, label %else
; CHECK: then:
; CHECK:   %ok = icmp ult i8 %i, %len
; CHECK:   ret i1 %ok
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @either(i8 %i, i8 %n, i8 %len) {
entry:
  %a = icmp ult i8 %i, %n
  %b = icmp ule i8 %n, %len
  %one = or i1 %a, %b
  br i1 %one, label %then, label %else
then:
  %ok = icmp ult i8 %i, %len
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @signed_to_unsigned(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %a = icmp sge i8 %i, 0
; CHECK:   %b = icmp slt i8 %i, %n
; CHECK:   %both = and i1 %a, %b
; CHECK:   br i1 %both, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 false
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @signed_to_unsigned(i8 %i, i8 %n, i8 %len) {
entry:
  %a = icmp sge i8 %i, 0
  %b = icmp slt i8 %i, %n
  %both = and i1 %a, %b
  br i1 %both, label %then, label %else
then:
  %out = icmp uge i8 %i, %n
  ret i1 %out
else:
  ret i1 false
}

; CHECK: define i1 @may_be_negative(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %b = icmp slt i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %out = icmp uge i8 %i, %n
; CHECK:   ret i1 %out
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @may_be_negative(i8 %i, i8 %n, i8 %len) {
entry:
  %b = icmp slt i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %out = icmp uge i8 %i, %n
  ret i1 %out
else:
  ret i1 false
}

; CHECK: define i1 @sum_without_wrap(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %end = add nuw i8 %i, %n
; CHECK:   %b = icmp ule i8 %end, %len
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @sum_without_wrap(i8 %i, i8 %n, i8 %len) {
entry:
  %end = add nuw i8 %i, %n
  %b = icmp ule i8 %end, %len
  br i1 %b, label %then, label %else
then:
  %ok = icmp ule i8 %i, %len
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @sum_may_wrap(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %end = add i8 %i, %n
; CHECK:   %b = icmp ule i8 %end, %len
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %ok = icmp ule i8 %i, %len
; CHECK:   ret i1 %ok
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @sum_may_wrap(i8 %i, i8 %n, i8 %len) {
entry:
  %end = add i8 %i, %n
  %b = icmp ule i8 %end, %len
  br i1 %b, label %then, label %else
then:
  %ok = icmp ule i8 %i, %len
  ret i1 %ok
else:
  ret i1 false
}

; Nothing depends on %poison, so its flag says nothing of %i.
; CHECK: define i1 @unused_flag(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %poison = add nuw i8 %i, -56
; CHECK:   %b = icmp ule i8 %n, %i
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %ok = icmp ult i8 %n, 56
; CHECK:   ret i1 %ok
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @unused_flag(i8 %i, i8 %n, i8 %len) {
entry:
  %poison = add nuw i8 %i, 200
  %b = icmp ule i8 %n, %i
  br i1 %b, label %then, label %else
then:
  %ok = icmp ult i8 %n, 56
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @midpoint(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %b = icmp ult i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @midpoint(i8 %i, i8 %n, i8 %len) {
entry:
  %b = icmp ult i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %span = sub i8 %n, %i
  %half = lshr i8 %span, 1
  %mid = add i8 %i, %half
  %ok = icmp ult i8 %mid, %n
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @unequal(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %a = icmp ule i8 %i, %n
; CHECK:   %b = icmp ne i8 %i, %n
; CHECK:   %both = and i1 %a, %b
; CHECK:   br i1 %both, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @unequal(i8 %i, i8 %n, i8 %len) {
entry:
  %a = icmp ule i8 %i, %n
  %b = icmp ne i8 %i, %n
  %both = and i1 %a, %b
  br i1 %both, label %then, label %else
then:
  %wide = zext i8 %i to i32
  %bound = zext i8 %n to i32
  %ok = icmp slt i32 %wide, %bound
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @address(ptr %p, i64 %i, i64 %n) {
; CHECK: entry:
; CHECK:   %b = icmp ult i64 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @address(ptr %p, i64 %i, i64 %n) {
entry:
  %b = icmp ult i64 %i, %n
  br i1 %b, label %then, label %else
then:
  %at = getelementptr nuw i32, ptr %p, i64 %i
  %end = getelementptr nuw i32, ptr %p, i64 %n
  %ok = icmp ult ptr %at, %end
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @address_may_go_back(ptr %p, i64 %i, i64 %n) {
; CHECK: entry:
; CHECK:   %b = icmp ult i64 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %at = getelementptr inbounds i32, ptr %p, i64 %i
; CHECK:   %end = getelementptr inbounds i32, ptr %p, i64 %n
; CHECK:   %ok = icmp ult ptr %at, %end
; CHECK:   ret i1 %ok
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @address_may_go_back(ptr %p, i64 %i, i64 %n) {
entry:
  %b = icmp ult i64 %i, %n
  br i1 %b, label %then, label %else
then:
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %end = getelementptr inbounds i32, ptr %p, i64 %n
  %ok = icmp ult ptr %at, %end
  ret i1 %ok
else:
  ret i1 false
}

; The first use comes before the assumption, and @use may not return.
; CHECK: define i1 @assumed(i8 %i, i8 %n, i8 %len) {
; CHECK:   %early = icmp ule i8 %i, %n
; CHECK:   call void @use(i1 %early)
; CHECK:   %b = icmp ult i8 %i, %n
; CHECK:   call void @llvm.assume(i1 %b)
; CHECK:   ret i1 true
; CHECK: }
define i1 @assumed(i8 %i, i8 %n, i8 %len) {
  %early = icmp ule i8 %i, %n
  call void @use(i1 %early)
  %b = icmp ult i8 %i, %n
  call void @llvm.assume(i1 %b)
  ret i1 %early
}

; CHECK: define i1 @implied_operand(i8 %i, i8 %n) {
; CHECK:   %strong = icmp ult i8 %i, %n
; CHECK:   %both = and i1 true, %strong
; CHECK:   ret i1 %both
; CHECK: }
define i1 @implied_operand(i8 %i, i8 %n) {
  %weak = icmp ule i8 %i, %n
  %strong = icmp ult i8 %i, %n
  %both = and i1 %weak, %strong
  ret i1 %both
}

; CHECK: define i1 @implied_by_each_other(i8 %i, i8 %n) {
; CHECK:   %a = icmp ugt i8 %n, %i
; CHECK:   %both = and i1 %a, true
; CHECK:   ret i1 %both
; CHECK: }
define i1 @implied_by_each_other(i8 %i, i8 %n) {
  %a = icmp ugt i8 %n, %i
  %b = icmp ult i8 %i, %n
  %both = and i1 %a, %b
  ret i1 %both
}

; %weak keeps the poison of %next out of the result.
; CHECK: define i1 @guard_of_poison(i8 %i, i8 %n) {
; CHECK:   %weak = icmp ult i8 %i, %n
; CHECK:   %next = add nuw i8 %i, 1
; CHECK:   %strong = icmp ult i8 %next, %n
; CHECK:   %both = select i1 %weak, i1 %strong, i1 false
; CHECK:   ret i1 %both
; CHECK: }
define i1 @guard_of_poison(i8 %i, i8 %n) {
  %weak = icmp ult i8 %i, %n
  %next = add nuw i8 %i, 1
  %strong = icmp ult i8 %next, %n
  %both = select i1 %weak, i1 %strong, i1 false
  ret i1 %both
}

; CHECK: define i1 @cases(i8 %x, i8 %n) {
; CHECK: entry:
; CHECK:   %below = icmp ult i8 %n, %x
; CHECK:   br i1 %below, label %choose, label %other
; CHECK: choose:
; CHECK:   switch i8 %x, label %other [
; CHECK:     i8 3, label %three
; CHECK:     i8 4, label %shared
; CHECK:     i8 9, label %shared
; CHECK:   ]
; CHECK: three:
; CHECK:   ret i1 true
; CHECK: shared:
; CHECK:   %open = icmp ult i8 %n, 4
; CHECK:   ret i1 %open
; CHECK: other:
; CHECK:   ret i1 false
; CHECK: }
define i1 @cases(i8 %x, i8 %n) {
entry:
  %below = icmp ult i8 %n, %x
  br i1 %below, label %choose, label %other
choose:
  switch i8 %x, label %other [ i8 3, label %three
                               i8 4, label %shared
                               i8 9, label %shared ]
three:
  %known = icmp ult i8 %n, 3
  ret i1 %known
shared:
  %open = icmp ult i8 %n, 4
  ret i1 %open
other:
  ret i1 false
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
