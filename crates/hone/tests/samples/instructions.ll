; Every instruction.
target triple = "x86_64-unknown-linux-gnu"

@table = constant [2 x ptr] [ptr blockaddress(@control, %next), ptr blockaddress(@control, %0)]

declare i32 @personality(...)
declare i32 @callee(i32, ...)
declare fastcc float @approximate(float)

define i64 @arithmetic(i32 %a, i32 %"b c", float %x, <2 x double> %v, ptr %p) {
  %1 = add nuw nsw i32 %a, %"b c"
  %2 = sdiv exact i32 %1, -3
  %3 = or disjoint i32 %2, 1073741824
  %4 = trunc nuw i32 %3 to i7
  %5 = zext nneg i7 %4 to i64
  %6 = fneg fast float %x
  %7 = frem nnan nsz float %6, 2.5
  %8 = fpext contract float %7 to double
  %9 = insertelement <2 x double> %v, double %8, i64 %5
  %10 = shufflevector <2 x double> %9, <2 x double> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %11 = extractelement <3 x double> %10, i32 2
  %12 = fcmp reassoc ule double %11, -0.0
  %13 = select ninf i1 %12, float %x, float %7
  %14 = tail call afn fastcc float @approximate(float %13), !fpmath !0
  %15 = icmp samesign ult i32 %1, %3
  %16 = insertvalue { i1, [2 x i64] } undef, i64 %5, 1, 1
  %17 = extractvalue { i1, [2 x i64] } %16, 1, 0
  %18 = freeze i64 %17
  %19 = ptrtoaddr ptr %p to i64
  %20 = call i64 @llvm.umax.i64(i64 %18, i64 %19)
  ret i64 %20
}

define void @memory(ptr %p, i32 %n, <2 x i64> %indices) {
  %slot = alloca [4 x i32], i32 %n, align 64
  %field = getelementptr inbounds nuw [4 x i32], ptr %slot, i64 0, i32 %n
  %many = getelementptr nusw i8, ptr %p, <2 x i64> %indices
  %value = load volatile i32, ptr %field, align 4, !range !1, !tbaa !2
  store atomic i32 %value, ptr %p syncscope("agent") release, align 4
  %pair = cmpxchg weak volatile ptr %p, i32 0, i32 %value syncscope("singlethread") acq_rel monotonic, align 8
  %old = atomicrmw fmax ptr %p, float 1.0 seq_cst, align 4
  fence acquire
  %next = va_arg ptr %p, i16
  call void asm sideeffect inteldialect "mov $0, $1", "=*m,r,~{memory}"(ptr elementtype(i32) %p, i32 %n)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16), "nonnull"(ptr %p) ]
  ret void
}

define i32 @control(i32 %n, ptr %target) {
entry:
  switch i32 %n, label %loop [
    i32 1, label %next
    i32 -2, label %next
  ], !prof !5
tail:
  %late = mul i32 %step, 3
  ret i32 %late
loop:
  %count = phi i32 [ 0, %entry ], [ %step, %loop ]
  %step = add i32 %count, 1
  %done = icmp eq i32 %step, %n
  br i1 %done, label %tail, label %loop, !llvm.loop !6
next:
  indirectbr ptr %target, [label %next, label %0]
0:
  callbr void asm "", "!i"() to label %end [label %next]
end:
  unreachable
}

define i32 @forward(i32 %n, ...) {
  %result = musttail call i32 (i32, ...) @callee(i32 %n, ...)
  ret i32 %result
}

define void @landing() personality ptr @personality {
  %result = invoke i32 (i32, ...) @callee(i32 1, double 2.0) cold [ "deopt"(i32 5) ] to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @table filter [1 x ptr] [ptr null]
  resume { ptr, i32 } %exception
}

define void @funclets() personality ptr @personality {
  invoke void @landing() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call void @landing() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}

!0 = !{float 2.5}
!1 = !{i32 0, i32 10, i32 20, i32 30}
!2 = !{!3, !3, i64 0}
!3 = !{!"int", !4, i64 0}
!4 = !{!"root"}
!5 = !{!"branch_weights", i32 1, i32 2, i32 3}
!6 = distinct !{!6, !{!"llvm.loop.mustprogress"}}
