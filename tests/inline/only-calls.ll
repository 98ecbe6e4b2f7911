; RUN: -passes='inline<threshold=40>'

declare void @work(i32)

; CHECK: define internal void @large(i32 %x) {
; CHECK:   call void @work(i32 %x)
; CHECK:   call void @work(i32 1)
; CHECK:   call void @work(i32 2)
; CHECK:   call void @work(i32 3)
; CHECK:   ret void
; CHECK: }
define internal void @large(i32 %x) {
  call void @work(i32 %x)
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  ret void
}

; Its call of @large is not the last one, since it is itself copied twice.
define internal void @template(i32 %x) alwaysinline {
  call void @large(i32 %x)
  ret void
}

; CHECK: define void @two_instances(i32 %x, i32 %y) {
; CHECK:   call void @large(i32 %x)
; CHECK:   call void @large(i32 %y)
; CHECK:   ret void
; CHECK: }
define void @two_instances(i32 %x, i32 %y) {
  call void @template(i32 %x)
  call void @template(i32 %y)
  ret void
}

; Of two alike, the one that then goes from the module is inlined.
; CHECK: define linkonce_odr void @called_once(i32 %x) {
; CHECK:   call void @work(i32 %x)
; CHECK:   call void @work(i32 4)
; CHECK:   call void @work(i32 5)
; CHECK:   ret void
; CHECK: }
define linkonce_odr void @called_once(i32 %x) {
  call void @work(i32 %x)
  call void @work(i32 4)
  call void @work(i32 5)
  ret void
}

; CHECK: define linkonce_odr void @called_twice(i32 %x) {
; CHECK:   call void @work(i32 %x)
; CHECK:   call void @work(i32 4)
; CHECK:   call void @work(i32 5)
; CHECK:   ret void
; CHECK: }
define linkonce_odr void @called_twice(i32 %x) {
  call void @work(i32 %x)
  call void @work(i32 4)
  call void @work(i32 5)
  ret void
}

; CHECK: define void @caller(i32 %x) {
; CHECK:   call void @work(i32 %x)
; CHECK:   call void @work(i32 4)
; CHECK:   call void @work(i32 5)
; CHECK:   call void @called_twice(i32 %x)
; CHECK:   call void @called_twice(i32 %x)
; CHECK:   ret void
; CHECK: }
define void @caller(i32 %x) {
  call void @called_once(i32 %x)
  call void @called_twice(i32 %x)
  call void @called_twice(i32 %x)
  ret void
}
