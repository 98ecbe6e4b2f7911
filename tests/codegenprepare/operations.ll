; RUN: -passes=codegenprepare
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i32 @other(i32)

; The mask and its test move to the branch; the assumption and the empty block go.
; CHECK: define i32 @tested(i32 %x, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %exit
; CHECK: then:
; CHECK:   %bits.sunk = and i32 %x, 12
; CHECK:   %none.sunk = icmp eq i32 %bits.sunk, 0
; CHECK:   br i1 %none.sunk, label %exit, label %call
; CHECK: call:
; CHECK:   %r = tail call i32 @other(i32 %x)
; CHECK:   ret i32 %r
; CHECK: exit:
; CHECK:   %result = phi i32 [ 0, %entry ], [ 1, %then ]
; CHECK:   ret i32 %result
; CHECK: }
define i32 @tested(i32 %x, i1 %c) {
entry:
  %bits = and i32 %x, 12
  %none = icmp eq i32 %bits, 0
  %small = icmp ult i32 %x, 1000
  call void @llvm.assume(i1 %small)
  br i1 %c, label %then, label %exit
then:
  br i1 %none, label %empty, label %call
empty:
  br label %exit
call:
  %r = tail call i32 @other(i32 %x)
  br label %exit
exit:
  %result = phi i32 [ 0, %entry ], [ 1, %empty ], [ %r, %call ]
  ret i32 %result
}

; The sum and its carry are one instruction.
; CHECK: define i64 @carry(i64 %a, i64 %b) {
; CHECK:   %1 = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
; CHECK:   %sum = extractvalue { i64, i1 } %1, 0
; CHECK:   %wrapped = extractvalue { i64, i1 } %1, 1
; CHECK:   %result = select i1 %wrapped, i64 -1, i64 %sum
; CHECK:   ret i64 %result
; CHECK: }
define i64 @carry(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %wrapped = icmp ult i64 %sum, %a
  %result = select i1 %wrapped, i64 -1, i64 %sum
  ret i64 %result
}

; Unchanged: this is no carry.
; CHECK: define i64 @signed(i64 %a, i64 %b) {
; CHECK:   %sum = add i64 %a, %b
; CHECK:   %less = icmp slt i64 %sum, %a
; CHECK:   %result = select i1 %less, i64 -1, i64 %sum
; CHECK:   ret i64 %result
; CHECK: }
define i64 @signed(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %less = icmp slt i64 %sum, %a
  %result = select i1 %less, i64 -1, i64 %sum
  ret i64 %result
}

; The load extends, and the mask follows.
; CHECK: define i32 @extended(ptr %p, i1 %c) {
; CHECK: entry:
; CHECK:   %byte = load i8, ptr %p, align 1
; CHECK:   %0 = zext i8 %byte to i32
; CHECK:   %wide = and i32 %0, 15
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   ret i32 %wide
; CHECK: else:
; CHECK:   ret i32 0
; CHECK: }
define i32 @extended(ptr %p, i1 %c) {
entry:
  %byte = load i8, ptr %p
  %low = and i8 %byte, 15
  br i1 %c, label %then, label %else
then:
  %wide = zext i8 %low to i32
  ret i32 %wide
else:
  ret i32 0
}

; The division runs only when it is needed, under a frozen condition.
; CHECK: define float @costly(float %a, float %b, i32 %n) {
; CHECK:   %1 = freeze i32 %n
; CHECK:   %wanted = icmp sgt i32 %1, 0
; CHECK:   br i1 %wanted, label %2, label %3
; CHECK: 2:
; CHECK:   %quotient = fdiv float %a, %b
; CHECK:   br label %3
; CHECK: 3:
; CHECK:   %result = phi float [ %quotient, %2 ], [ 0.000000e+00, %0 ]
; CHECK:   ret float %result
; CHECK: }
define float @costly(float %a, float %b, i32 %n) {
  %quotient = fdiv float %a, %b
  %wanted = icmp sgt i32 %n, 0
  %result = select i1 %wanted, float %quotient, float 0.0
  ret float %result
}

; The operand is extended as the caller did, and stands for the constant of its case.
; CHECK: define i32 @cases(i8 signext %x) {
; CHECK: entry:
; CHECK:   %0 = sext i8 %x to i32
; CHECK:   switch i32 %0, label %other [
; CHECK:     i32 -1, label %exit
; CHECK:   ]
; CHECK: other:
; CHECK:   %r = call i32 @other(i32 0)
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   %result = phi i32 [ %0, %entry ], [ %r, %other ]
; CHECK:   ret i32 %result
; CHECK: }
define i32 @cases(i8 signext %x) {
entry:
  switch i8 %x, label %other [ i8 -1, label %exit ]
other:
  %r = call i32 @other(i32 0)
  br label %exit
exit:
  %result = phi i32 [ -1, %entry ], [ %r, %other ]
  ret i32 %result
}

; The splat moves to the shift, but not where AVX2 shifts each lane by itself.
; CHECK: define <4 x i32> @shift(<4 x i32> %x, <4 x i32> %by, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %splat.sunk = shufflevector <4 x i32> %by, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   %moved = shl <4 x i32> %x, %splat.sunk
; CHECK:   ret <4 x i32> %moved
; CHECK: else:
; CHECK:   ret <4 x i32> %x
; CHECK: }
define <4 x i32> @shift(<4 x i32> %x, <4 x i32> %by, i1 %c) {
entry:
  %splat = shufflevector <4 x i32> %by, <4 x i32> poison, <4 x i32> zeroinitializer
  br i1 %c, label %then, label %else
then:
  %moved = shl <4 x i32> %x, %splat
  ret <4 x i32> %moved
else:
  ret <4 x i32> %x
}

; CHECK: define <4 x i32> @shift_avx2(<4 x i32> %x, <4 x i32> %by, i1 %c) #0 {
; CHECK: entry:
; CHECK:   %splat = shufflevector <4 x i32> %by, <4 x i32> poison, <4 x i32> zeroinitializer
; CHECK:   br i1 %c, label %then, label %else
; CHECK: then:
; CHECK:   %moved = shl <4 x i32> %x, %splat
; CHECK:   ret <4 x i32> %moved
; CHECK: else:
; CHECK:   ret <4 x i32> %x
; CHECK: }
define <4 x i32> @shift_avx2(<4 x i32> %x, <4 x i32> %by, i1 %c) "target-cpu"="haswell" {
entry:
  %splat = shufflevector <4 x i32> %by, <4 x i32> poison, <4 x i32> zeroinitializer
  br i1 %c, label %then, label %else
then:
  %moved = shl <4 x i32> %x, %splat
  ret <4 x i32> %moved
else:
  ret <4 x i32> %x
}

@targets = constant [2 x ptr] [ptr blockaddress(@indirect, %loop), ptr blockaddress(@indirect, %exit)]

; The indirect edge gets a block of its own.
; CHECK: define i64 @indirect() {
; CHECK: entry:
; CHECK:   br label %0
; CHECK: loop:
; CHECK:   br label %0
; CHECK: 0:
; CHECK:   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add i64 %i, 1
; CHECK:   %slot = getelementptr ptr, ptr @targets, i64 %i
; CHECK:   %target = load ptr, ptr %slot, align 8
; CHECK:   indirectbr ptr %target, [label %loop, label %exit]
; CHECK: exit:
; CHECK:   ret i64 %next
; CHECK: }
define i64 @indirect() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %slot = getelementptr ptr, ptr @targets, i64 %i
  %target = load ptr, ptr %slot
  indirectbr ptr %target, [label %loop, label %exit]
exit:
  ret i64 %next
}

; Without `popcnt`, neither test counts; the first must tell zero from one bit.
; CHECK: define i1 @one_bit(i8 noundef %x, i8 %y) {
; CHECK:   %1 = add i8 %x, -1
; CHECK:   %2 = xor i8 %x, %1
; CHECK:   %one = icmp ugt i8 %2, %1
; CHECK:   %3 = freeze i8 %y
; CHECK:   %4 = add i8 %3, -1
; CHECK:   %5 = and i8 %3, %4
; CHECK:   %several = icmp ne i8 %5, 0
; CHECK:   %result = xor i1 %one, %several
; CHECK:   ret i1 %result
; CHECK: }
define i1 @one_bit(i8 noundef %x, i8 %y) {
  %ones = call i8 @llvm.ctpop.i8(i8 %x)
  %one = icmp eq i8 %ones, 1
  %others = call i8 @llvm.ctpop.i8(i8 %y)
  %several = icmp ugt i8 %others, 1
  %result = xor i1 %one, %several
  ret i1 %result
}

; These intrinsics must stay in the entry block, so no branch may come before them.
; CHECK: define i32 @escapes_its_frame(i32 %a, i32 %b, i1 %c) {
; CHECK:   %slot = alloca i32, align 4
; CHECK:   %r = select i1 %c, i32 %a, i32 %b, !prof !0
; CHECK:   call void (...) @llvm.localescape(ptr %slot)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @escapes_its_frame(i32 %a, i32 %b, i1 %c) {
  %slot = alloca i32
  %r = select i1 %c, i32 %a, i32 %b, !prof !{!"branch_weights", i32 100000, i32 1}
  call void (...) @llvm.localescape(ptr %slot)
  ret i32 %r
}

; CHECK: define i32 @converges(i32 %a, i32 %b, i1 %c) #1 {
; CHECK:   %r = select i1 %c, i32 %a, i32 %b, !prof !0
; CHECK:   %token = call token @llvm.experimental.convergence.entry()
; CHECK:   ret i32 %r
; CHECK: }
define i32 @converges(i32 %a, i32 %b, i1 %c) convergent {
  %r = select i1 %c, i32 %a, i32 %b, !prof !{!"branch_weights", i32 100000, i32 1}
  %token = call token @llvm.experimental.convergence.entry()
  ret i32 %r
}

; CHECK: @targets = constant [2 x ptr] [ptr blockaddress(@indirect, %loop), ptr blockaddress(@indirect, %exit)]
; CHECK: attributes #0 = { "target-cpu"="haswell" }
; CHECK: attributes #1 = { convergent }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #4 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
; CHECK: attributes #5 = { nocallback nofree nosync nounwind willreturn }
; CHECK: !0 = !{!"branch_weights", i32 100000, i32 1}
