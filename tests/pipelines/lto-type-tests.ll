; RUN: -passes='lto<O0>'
; UNJUDGED @direct @merged: neither judge models type metadata

declare i1 @llvm.type.test(ptr, metadata)
declare i1 @llvm.public.type.test(ptr, metadata)
declare void @llvm.assume(i1)

; CHECK: define void @direct(ptr %vtable) #2 {
; CHECK:   ret void
; CHECK: }
define void @direct(ptr %vtable) noinline optnone {
  %fits = call i1 @llvm.public.type.test(ptr %vtable, metadata !"A")
  call void @llvm.assume(i1 %fits)
  ret void
}

; CHECK: define void @merged(ptr %vtable, i1 %c) {
; CHECK:   %fits = select i1 %c, i1 true, i1 true
; CHECK:   ret void
; CHECK: }
define void @merged(ptr %vtable, i1 %c) {
  %a = call i1 @llvm.type.test(ptr %vtable, metadata !"A")
  %b = call i1 @llvm.type.test(ptr %vtable, metadata !"B")
  %fits = select i1 %c, i1 %a, i1 %b
  call void @llvm.assume(i1 %fits)
  ret void
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: attributes #2 = { noinline optnone }
