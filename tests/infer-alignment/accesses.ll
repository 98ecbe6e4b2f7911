; RUN: -passes=infer-alignment

declare void @may_leave()

; CHECK: define i8 @of_object(ptr align 16 %p) {
; CHECK:   %a = getelementptr i8, ptr %p, i64 8
; CHECK:   store i8 1, ptr %a, align 8
; CHECK:   %b = getelementptr i8, ptr %p, i64 3
; CHECK:   %r = load i8, ptr %b, align 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @of_object(ptr align 16 %p) {
  %a = getelementptr i8, ptr %p, i64 8
  store i8 1, ptr %a, align 1
  %b = getelementptr i8, ptr %p, i64 3
  %r = load i8, ptr %b, align 1
  ret i8 %r
}

; CHECK: define i8 @of_index(ptr align 16 %p, i64 %i) {
; CHECK:   %even = and i64 %i, 6
; CHECK:   %a = getelementptr i8, ptr %p, i64 %even
; CHECK:   %r = load i8, ptr %a, align 2
; CHECK:   ret i8 %r
; CHECK: }
define i8 @of_index(ptr align 16 %p, i64 %i) {
  %even = and i64 %i, 6
  %a = getelementptr i8, ptr %p, i64 %even
  %r = load i8, ptr %a, align 1
  ret i8 %r
}

; CHECK: define i8 @of_earlier_access(ptr %p) {
; CHECK:   %a = getelementptr i8, ptr %p, i64 4
; CHECK:   store i8 1, ptr %a, align 8
; CHECK:   %r = load i8, ptr %p, align 4
; CHECK:   ret i8 %r
; CHECK: }
define i8 @of_earlier_access(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 4
  store i8 1, ptr %a, align 8
  %r = load i8, ptr %p, align 1
  ret i8 %r
}

; CHECK: define i8 @of_later_access(ptr %p) {
; CHECK:   %r = load i8, ptr %p, align 1
; CHECK:   call void @may_leave()
; CHECK:   store i8 1, ptr %p, align 8
; CHECK:   ret i8 %r
; CHECK: }
define i8 @of_later_access(ptr %p) {
  %r = load i8, ptr %p, align 1
  call void @may_leave()
  store i8 1, ptr %p, align 8
  ret i8 %r
}
