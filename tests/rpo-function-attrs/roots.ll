; RUN: -passes=rpo-function-attrs
declare void @unknown()

define internal void @below_one_root() {
  call void @further_below()
  ret void
}

define internal void @further_below() {
  call void @unknown()
  ret void
}

; Below @first, @unknown may call @second.
define internal void @below_two_roots() {
  call void @unknown()
  ret void
}

define internal void @in_cycle(i1 %again) {
entry:
  br i1 %again, label %more, label %stop
more:
  call void @in_cycle(i1 false)
  br label %stop
stop:
  ret void
}

define void @exported() {
  call void @unknown()
  ret void
}

define void @first() norecurse {
  call void @below_one_root()
  call void @further_below()
  call void @below_two_roots()
  call void @in_cycle(i1 true)
  call void @exported()
  ret void
}

define void @second() norecurse {
  call void @below_two_roots()
  ret void
}
