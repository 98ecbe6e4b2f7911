; RUN: -passes=rpo-function-attrs
declare void @unknown()

; CHECK: define internal void @below_one_root() #0 {
; CHECK:   call void @further_below()
; CHECK:   ret void
; CHECK: }
define internal void @below_one_root() {
  call void @further_below()
  ret void
}

; CHECK: define internal void @further_below() #0 {
; CHECK:   call void @unknown()
; CHECK:   ret void
; CHECK: }
define internal void @further_below() {
  call void @unknown()
  ret void
}

; Below @first, @unknown may call @second.
; CHECK: define internal void @below_two_roots() {
; CHECK:   call void @unknown()
; CHECK:   ret void
; CHECK: }
define internal void @below_two_roots() {
  call void @unknown()
  ret void
}

; CHECK: define internal void @in_cycle(i1 %again) {
; CHECK: entry:
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   call void @in_cycle(i1 false)
; CHECK:   br label %stop
; CHECK: stop:
; CHECK:   ret void
; CHECK: }
define internal void @in_cycle(i1 %again) {
entry:
  br i1 %again, label %more, label %stop
more:
  call void @in_cycle(i1 false)
  br label %stop
stop:
  ret void
}

; CHECK: define void @exported() {
; CHECK:   call void @unknown()
; CHECK:   ret void
; CHECK: }
define void @exported() {
  call void @unknown()
  ret void
}

; CHECK: define void @first() #0 {
; CHECK:   call void @below_one_root()
; CHECK:   call void @further_below()
; CHECK:   call void @below_two_roots()
; CHECK:   call void @in_cycle(i1 true)
; CHECK:   call void @exported()
; CHECK:   ret void
; CHECK: }
define void @first() norecurse {
  call void @below_one_root()
  call void @further_below()
  call void @below_two_roots()
  call void @in_cycle(i1 true)
  call void @exported()
  ret void
}

; CHECK: define void @second() #0 {
; CHECK:   call void @below_two_roots()
; CHECK:   ret void
; CHECK: }
define void @second() norecurse {
  call void @below_two_roots()
  ret void
}

; CHECK: attributes #0 = { norecurse }
