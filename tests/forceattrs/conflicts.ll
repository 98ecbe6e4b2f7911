; RUN: -passes=forceattrs<add=opened:alwaysinline;add=closed:optnone;add=ns::f:cold;add=absent:hot;add=uwtable;remove=freed:noinline;remove=memory>
; CHECK: define void @opened() #0 {
; CHECK:   call void @llvm.trap()
; CHECK:   ret void
; CHECK: }
define void @opened() noinline optnone {
  call void @llvm.trap()
  ret void
}

; CHECK: define void @closed() #1 {
; CHECK:   ret void
; CHECK: }
define void @closed() alwaysinline minsize optsize {
  ret void
}

; CHECK: define void @freed() #2 {
; CHECK:   ret void
; CHECK: }
define void @freed() noinline optnone memory(none) "key"="value" {
  ret void
}

; CHECK: define void @"ns::f"() #3 {
; CHECK:   ret void
; CHECK: }
define void @"ns::f"() {
  ret void
}

declare void @llvm.trap()

; CHECK: attributes #0 = { alwaysinline uwtable }
; CHECK: attributes #1 = { noinline optnone uwtable }
; CHECK: attributes #2 = { uwtable "key"="value" }
; CHECK: attributes #3 = { cold uwtable }
; CHECK: attributes #4 = { cold noreturn nounwind memory(inaccessiblemem: write) }
