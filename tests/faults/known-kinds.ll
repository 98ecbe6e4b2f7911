; RUN: -passes=instcombine,gvn,indvars,indvars,codegenprepare
; Kinds of fault that optimizers have had. The interpreter judges each function against its source.
target triple = "x86_64-unknown-linux-gnu"
@word = global i32 0
@sink = global i8 0

; An offset from null can reach a global, if the elements are bytes.
; CHECK: define i1 @offset_from_null() {
; CHECK:   %bytes = icmp eq ptr getelementptr (i8, ptr null, i64 ptrtoint (ptr @word to i64)), @word
; CHECK:   %pairs = icmp eq ptr getelementptr (i16, ptr null, i64 ptrtoint (ptr @word to i64)), @word
; CHECK:   %r = xor i1 %bytes, %pairs
; CHECK:   ret i1 %r
; CHECK: }
define i1 @offset_from_null() {
  %bytes = icmp eq ptr getelementptr (i8, ptr null, i64 ptrtoint (ptr @word to i64)), @word
  %pairs = icmp eq ptr getelementptr (i16, ptr null, i64 ptrtoint (ptr @word to i64)), @word
  %r = xor i1 %bytes, %pairs
  ret i1 %r
}

; The bit that nothing demands is what makes the range true.
; CHECK: define i8 @range_rests_on_an_undemanded_bit(i32 %x) {
; CHECK:   %turned = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 2)
; CHECK:   %r = trunc i32 %turned to i8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @range_rests_on_an_undemanded_bit(i32 %x) {
  %small = and i32 %x, 65535
  %tagged = or i32 %small, 65536
  %turned = call range(i32 262144, 524288) i32 @llvm.fshl.i32(i32 %tagged, i32 %x, i32 2)
  %r = trunc i32 %turned to i8
  ret i8 %r
}

; Amounts count modulo 6, which a difference of amounts does not.
; CHECK: define i1 @rotations_at_an_odd_width(i6 %a, i6 %m, i6 %n) {
; CHECK:   %left = call i6 @llvm.fshr.i6(i6 %a, i6 %a, i6 %m)
; CHECK:   %right = call i6 @llvm.fshr.i6(i6 %a, i6 %a, i6 %n)
; CHECK:   %r = icmp ne i6 %left, %right
; CHECK:   ret i1 %r
; CHECK: }
define i1 @rotations_at_an_odd_width(i6 %a, i6 %m, i6 %n) {
  %left = call i6 @llvm.fshr.i6(i6 %a, i6 %a, i6 %m)
  %right = call i6 @llvm.fshr.i6(i6 %a, i6 %a, i6 %n)
  %r = icmp ne i6 %left, %right
  ret i1 %r
}

; The write may not move to the pointer that is only for reading.
; CHECK: define void @equal_pointers_differ_in_rights(ptr readonly %view, ptr %handle) {
; CHECK:   %same = icmp eq ptr %handle, %view
; CHECK:   br i1 %same, label %write, label %done
; CHECK: write:
; CHECK:   store i8 1, ptr %handle, align 1
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @equal_pointers_differ_in_rights(ptr readonly %view, ptr %handle) {
  %same = icmp eq ptr %handle, %view
  br i1 %same, label %write, label %done
write:
  store i8 1, ptr %handle
  br label %done
done:
  ret void
}

; The surviving call cannot keep what only the first one promised.
; CHECK: define i8 @merged_calls(i8 %x) {
; CHECK:   %first = call i8 @llvm.ctpop.i8(i8 %x)
; CHECK:   store i8 %first, ptr @sink, align 1
; CHECK:   ret i8 %first
; CHECK: }
define i8 @merged_calls(i8 %x) {
  %first = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
  store i8 %first, ptr @sink
  %second = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %second
}

; The spare counter turns to poison before the loop ends, so the exit may not test it as it is.
; CHECK: define void @spare_counter_overflows(i1 %shows) {
; CHECK: entry:
; CHECK:   br label %head
; CHECK: head:
; CHECK:   %spare.wide = phi i32 [ 0, %entry ], [ %spare.next.wide, %latch ]
; CHECK:   %main.wide = phi i8 [ -7, %entry ], [ %main.next.wide, %latch ]
; CHECK:   store volatile i8 %main.wide, ptr @sink, align 1
; CHECK:   %more = icmp eq i8 %main.wide, 6
; CHECK:   br i1 %more, label %done, label %body
; CHECK: body:
; CHECK:   br i1 %shows, label %show, label %latch
; CHECK: show:
; CHECK:   store i32 %spare.wide, ptr @word, align 4
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %main.next.wide = add nsw i8 %main.wide, 1
; CHECK:   %spare.next.wide = add nuw nsw i32 %spare.wide, 1
; CHECK:   br label %head
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @spare_counter_overflows(i1 %shows) {
entry:
  br label %head
head:
  %main = phi i4 [ -7, %entry ], [ %main.next, %latch ]
  %spare = phi i4 [ 0, %entry ], [ %spare.next, %latch ]
  %wide = sext i4 %main to i8
  store volatile i8 %wide, ptr @sink
  %more = icmp slt i4 %main, 6
  br i1 %more, label %body, label %done
body:
  br i1 %shows, label %show, label %latch
show:
  %shown = zext i4 %spare to i32
  store i32 %shown, ptr @word
  br label %latch
latch:
  %main.next = add nsw i4 %main, 1
  %spare.next = add nuw nsw i4 %spare, 1
  br label %head
done:
  ret void
}

; Above 2048 a half has no odd values, so the steps are not all 3.
; CHECK: define i32 @float_counter_rounds() {
; CHECK: entry:
; CHECK:   ret i32 16
; CHECK: }
define i32 @float_counter_rounds() {
entry:
  br label %again
again:
  %mark = phi half [ 2040.0, %entry ], [ %mark.next, %again ]
  %laps = phi i32 [ 1, %entry ], [ %laps.next, %again ]
  %laps.next = add i32 %laps, 1
  %mark.next = fadd half %mark, 3.0
  %more = fcmp olt half %mark.next, 2100.0
  br i1 %more, label %again, label %done
done:
  ret i32 %laps
}

; An address that is rebuilt from a later one has a negative offset, which `nuw` would make poison.
; CHECK: define i32 @rebased_address(ptr %p, i1 %c) {
; CHECK:   %target = select i1 %c, ptr blockaddress(@rebased_address, %both), ptr blockaddress(@rebased_address, %none)
; CHECK:   indirectbr ptr %target, [label %both, label %none]
; CHECK: both:
; CHECK:   %late = getelementptr i8, ptr %p, i64 24
; CHECK:   %early = getelementptr nuw i8, ptr %p, i64 8
; CHECK:   %a = load i32, ptr %early, align 4
; CHECK:   %b = load i32, ptr %late, align 4
; CHECK:   %r = sub i32 %a, %b
; CHECK:   ret i32 %r
; CHECK: none:
; CHECK:   ret i32 0
; CHECK: }
define i32 @rebased_address(ptr %p, i1 %c) {
  %late = getelementptr i8, ptr %p, i64 24
  %target = select i1 %c, ptr blockaddress(@rebased_address, %both), ptr blockaddress(@rebased_address, %none)
  indirectbr ptr %target, [label %both, label %none]
both:
  %early = getelementptr nuw i8, ptr %p, i64 8
  %a = load i32, ptr %early
  %b = load i32, ptr %late
  %r = sub i32 %a, %b
  ret i32 %r
none:
  ret i32 0
}

; CHECK: @word = global i32 0
; CHECK: @sink = global i8 0
; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
