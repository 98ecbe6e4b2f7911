; RUN: -passes=always-inline
; UNJUDGED @asm_goto @array_under_invoke: neither judge models `callbr` or a saved stack
; UNJUDGED @strict_caller @strict_callee: neither judge models constrained operations
; What keeps a callee from being inlined by choice does not stop `alwaysinline`.

target triple = "x86_64-unknown-linux-gnu"
declare void @effect(i32)
declare void @barrier() noduplicate
declare void @fill(ptr)
declare i32 @personality(...)

define internal i32 @jumps() alwaysinline {
  callbr void asm sideeffect "", "!i"() to label %no [label %yes]
no:
  ret i32 0
yes:
  ret i32 1
}

; CHECK: define i32 @asm_goto() {
; CHECK:   callbr void asm sideeffect "", "!i"()
; CHECK:           to label %1 [label %2]
; CHECK: 1:
; CHECK:   br label %3
; CHECK: 2:
; CHECK:   br label %3
; CHECK: 3:
; CHECK:   %4 = phi i32 [ 1, %2 ], [ 0, %1 ]
; CHECK:   ret i32 %4
; CHECK: }
define i32 @asm_goto() {
  %r = call i32 @jumps()
  ret i32 %r
}

define internal void @particular() alwaysinline null_pointer_is_valid "target-features"="-avx2" "no-builtins" {
  call void @barrier()
  ret void
}

; CHECK: define void @other_settings() #1 {
; CHECK:   call void @barrier()
; CHECK:   ret void
; CHECK: }
define void @other_settings() "target-features"="+avx2" {
  call void @particular()
  ret void
}

; CHECK: define void @large() #2 {
; CHECK:   call void @effect(i32 1)
; CHECK:   ret void
; CHECK: }
define void @large() noinline {
  call void @effect(i32 1)
  ret void
}

; CHECK: define void @asked_by_the_call() {
; CHECK:   call void @effect(i32 1)
; CHECK:   call void @large()
; CHECK:   ret void
; CHECK: }
define void @asked_by_the_call() {
  call void @large() alwaysinline
  call void @large()
  ret void
}

; The branch on %c cuts off the edge by which the walk would have come to %left first.
define internal void @irreducible(i1 %c, i1 %d) alwaysinline {
  br i1 %c, label %left, label %right
left:
  call void @effect(i32 2)
  br label %right
right:
  br i1 %d, label %left, label %end
end:
  ret void
}

; CHECK: define void @enters_at_the_side(i1 %d) {
; CHECK:   br i1 false, label %1, label %2
; CHECK: 1:
; CHECK:   call void @effect(i32 2)
; CHECK:   br label %2
; CHECK: 2:
; CHECK:   br i1 %d, label %1, label %3
; CHECK: 3:
; CHECK:   ret void
; CHECK: }
define void @enters_at_the_side(i1 %d) {
  call void @irreducible(i1 false, i1 %d)
  ret void
}

define internal void @array(i8 %n) alwaysinline {
  %bytes = alloca i8, i8 %n
  call void @fill(ptr %bytes)
  ret void
}

; The array is freed on both ways out.
; CHECK: define i32 @array_under_invoke(i8 %n) personality ptr @personality {
; CHECK:   %1 = call ptr @llvm.stacksave.p0()
; CHECK:   %bytes = alloca i8, i8 %n, align 1
; CHECK:   invoke void @fill(ptr %bytes)
; CHECK:           to label %2 unwind label %3
; CHECK: 2:
; CHECK:   call void @llvm.stackrestore.p0(ptr %1)
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret i32 0
; CHECK: 3:
; CHECK:   %4 = landingpad { ptr, i32 }
; CHECK:           cleanup
; CHECK:           catch ptr null
; CHECK:   call void @llvm.stackrestore.p0(ptr %1)
; CHECK:   br label %5
; CHECK: 5:
; CHECK:   %6 = phi { ptr, i32 } [ %4, %3 ]
; CHECK:   ret i32 1
; CHECK: }
define i32 @array_under_invoke(i8 %n) personality ptr @personality {
  invoke void @array(i8 %n) to label %done unwind label %caught
done:
  ret i32 0
caught:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

define internal double @loose(double %x, i32 %n) alwaysinline {
  %f = sitofp i32 %n to double
  %sum = fadd nnan double %x, %f
  %root = call double @llvm.sqrt.f64(double %sum)
  %less = fcmp olt double %root, %x
  %whole = fptosi double %root to i32
  call void @effect(i32 %whole)
  %r = select i1 %less, double %root, double %x
  ret double %r
}

; CHECK: define double @strict_caller(double %x, i32 %n) #3 {
; CHECK:   %f = call double @llvm.experimental.constrained.sitofp.f64.i32(i32 %n, metadata !"round.dynamic", metadata !"fpexcept.ignore") #3
; CHECK:   %sum = call nnan double @llvm.experimental.constrained.fadd.f64(double %x, double %f, metadata !"round.dynamic", metadata !"fpexcept.ignore") #3
; CHECK:   %root = call double @llvm.experimental.constrained.sqrt.f64(double %sum, metadata !"round.dynamic", metadata !"fpexcept.ignore") #3
; CHECK:   %less = call i1 @llvm.experimental.constrained.fcmp.f64(double %root, double %x, metadata !"olt", metadata !"fpexcept.ignore") #3
; CHECK:   %whole = call i32 @llvm.experimental.constrained.fptosi.i32.f64(double %root, metadata !"fpexcept.ignore") #3
; CHECK:   call void @effect(i32 %whole) #3
; CHECK:   %r = select i1 %less, double %root, double %x
; CHECK:   ret double %r
; CHECK: }
define double @strict_caller(double %x, i32 %n) strictfp {
  %r = call double @loose(double %x, i32 %n) strictfp
  ret double %r
}

define internal void @strict() alwaysinline strictfp {
  call void @effect(i32 3) strictfp
  ret void
}

; The product must not move past a change of the rounding mode.
; CHECK: define double @strict_callee(double %x) #3 {
; CHECK:   %square = call double @llvm.experimental.constrained.fmul.f64(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") #3
; CHECK:   call void @effect(i32 3) #3
; CHECK:   ret double %square
; CHECK: }
define double @strict_callee(double %x) {
  %square = fmul double %x, %x
  call void @strict()
  ret double %square
}

; CHECK: attributes #0 = { noduplicate }
; CHECK: attributes #1 = { null_pointer_is_valid "no-builtins" "target-features"="+avx2" }
; CHECK: attributes #2 = { noinline }
; CHECK: attributes #3 = { strictfp }
; CHECK: attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #5 = { nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite) }
; CHECK: attributes #6 = { nocallback nofree nosync nounwind willreturn }
