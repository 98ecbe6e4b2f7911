; RUN: -passes=mem2reg,sroa,tailcallelim
; UNJUDGED @set_on_entry: neither judge models target types
declare void @use(target("dx.RawBuffer", i32, 1, 0))

; CHECK: define void @needs_a_phi(i1 %c, target("dx.RawBuffer", i32, 1, 0) %a, target("dx.RawBuffer", i32, 1, 0) %b) #0 {
; CHECK: entry:
; CHECK:   %slot = alloca target("dx.RawBuffer", i32, 1, 0), align 8
; CHECK:   store target("dx.RawBuffer", i32, 1, 0) %a, ptr %slot, align 8
; CHECK:   br i1 %c, label %other, label %done
; CHECK: other:
; CHECK:   store target("dx.RawBuffer", i32, 1, 0) %b, ptr %slot, align 8
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %handle = load target("dx.RawBuffer", i32, 1, 0), ptr %slot, align 8
; CHECK:   call void @use(target("dx.RawBuffer", i32, 1, 0) %handle)
; CHECK:   ret void
; CHECK: }
define void @needs_a_phi(i1 %c, target("dx.RawBuffer", i32, 1, 0) %a, target("dx.RawBuffer", i32, 1, 0) %b) "disable-tail-calls"="true" {
entry:
  %slot = alloca target("dx.RawBuffer", i32, 1, 0)
  store target("dx.RawBuffer", i32, 1, 0) %a, ptr %slot
  br i1 %c, label %other, label %done
other:
  store target("dx.RawBuffer", i32, 1, 0) %b, ptr %slot
  br label %done
done:
  %handle = load target("dx.RawBuffer", i32, 1, 0), ptr %slot
  call void @use(target("dx.RawBuffer", i32, 1, 0) %handle)
  ret void
}

; CHECK: define void @set_on_entry(target("dx.RawBuffer", i32, 1, 0) %a, target("dx.RawBuffer", i32, 1, 0) %b) {
; CHECK: entry:
; CHECK:   br label %done
; CHECK: done:
; CHECK:   tail call void @set_on_entry(target("dx.RawBuffer", i32, 1, 0) %b, target("dx.RawBuffer", i32, 1, 0) %a)
; CHECK:   ret void
; CHECK: }
define void @set_on_entry(target("dx.RawBuffer", i32, 1, 0) %a, target("dx.RawBuffer", i32, 1, 0) %b) {
entry:
  %slot = alloca target("dx.RawBuffer", i32, 1, 0)
  store target("dx.RawBuffer", i32, 1, 0) %a, ptr %slot
  br label %done
done:
  %handle = load target("dx.RawBuffer", i32, 1, 0), ptr %slot
  call void @set_on_entry(target("dx.RawBuffer", i32, 1, 0) %b, target("dx.RawBuffer", i32, 1, 0) %handle)
  ret void
}

; CHECK: attributes #0 = { "disable-tail-calls"="true" }
