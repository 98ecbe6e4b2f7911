; RUN: -passes=sroa
; Eight copied bytes become a vector. Seven stay in memory, since a back end would take their vector apart.

target triple = "x86_64-unknown-linux-gnu"

; CHECK: define void @seven_and_eight(ptr %from, ptr %to, i1 %changes, i56 %seven, i64 %eight) {
; CHECK: entry:
; CHECK:   %slot.0 = alloca [7 x i8], align 1
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 1 %slot.0, ptr align 1 %from, i64 7, i1 false)
; CHECK:   %0 = getelementptr inbounds i8, ptr %from, i64 7
; CHECK:   %1 = load <8 x i8>, ptr %0, align 1
; CHECK:   br i1 %changes, label %change, label %done
; CHECK: change:
; CHECK:   store i56 %seven, ptr %slot.0, align 1
; CHECK:   %2 = bitcast i64 %eight to <8 x i8>
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %slot.7.0.phi = phi <8 x i8> [ %1, %entry ], [ %2, %change ]
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 1 %to, ptr align 1 %slot.0, i64 7, i1 false)
; CHECK:   %3 = getelementptr inbounds i8, ptr %to, i64 7
; CHECK:   store <8 x i8> %slot.7.0.phi, ptr %3, align 1
; CHECK:   ret void
; CHECK: }
define void @seven_and_eight(ptr %from, ptr %to, i1 %changes, i56 %seven, i64 %eight) {
entry:
  %slot = alloca [15 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 15, i1 false)
  br i1 %changes, label %change, label %done
change:
  %rest = getelementptr i8, ptr %slot, i64 7
  store i56 %seven, ptr %slot
  store i64 %eight, ptr %rest
  br label %done
done:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 15, i1 false)
  ret void
}

; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
