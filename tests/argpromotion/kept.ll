; RUN: -passes=argpromotion
declare void @may_exit() memory(inaccessiblemem: write)

; CHECK: define internal i8 @may_be_written(ptr %p, ptr %q) {
; CHECK:   store i8 1, ptr %q, align 1
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @may_be_written(ptr %p, ptr %q) {
  store i8 1, ptr %q
  %value = load i8, ptr %p
  ret i8 %value
}

; CHECK: define internal i8 @written_in_an_earlier_round(ptr dereferenceable(1) %p, ptr %q) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   store i8 0, ptr %q, align 1
; CHECK:   %done = icmp eq i8 %value, 0
; CHECK:   br i1 %done, label %stop, label %loop
; CHECK: stop:
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @written_in_an_earlier_round(ptr dereferenceable(1) %p, ptr %q) {
entry:
  br label %loop
loop:
  %value = load i8, ptr %p
  store i8 0, ptr %q
  %done = icmp eq i8 %value, 0
  br i1 %done, label %stop, label %loop
stop:
  ret i8 %value
}

; CHECK: define internal i8 @may_not_load(ptr %p) {
; CHECK:   call void @may_exit()
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @may_not_load(ptr %p) {
  call void @may_exit()
  %value = load i8, ptr %p
  ret i8 %value
}

; CHECK: define internal i32 @may_be_misaligned(ptr dereferenceable(4) %p, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %load, label %skip
; CHECK: load:
; CHECK:   %value = load i32, ptr %p, align 4
; CHECK:   ret i32 %value
; CHECK: skip:
; CHECK:   ret i32 0
; CHECK: }
define internal i32 @may_be_misaligned(ptr dereferenceable(4) %p, i1 %c) {
entry:
  br i1 %c, label %load, label %skip
load:
  %value = load i32, ptr %p, align 4
  ret i32 %value
skip:
  ret i32 0
}

; CHECK: define internal i8 @acquires_first(ptr dereferenceable(1) %p) {
; CHECK:   fence acquire
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @acquires_first(ptr dereferenceable(1) %p) {
  fence acquire
  %value = load i8, ptr %p
  ret i8 %value
}

; CHECK: define internal i8 @volatile(ptr %p) {
; CHECK:   %value = load volatile i8, ptr %p, align 1
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @volatile(ptr %p) {
  %value = load volatile i8, ptr %p
  ret i8 %value
}

; CHECK: define internal i8 @overlapping(ptr %p) {
; CHECK:   %wide = load i16, ptr %p, align 2
; CHECK:   %address = getelementptr i8, ptr %p, i64 1
; CHECK:   %value = load i8, ptr %address, align 1
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @overlapping(ptr %p) {
  %wide = load i16, ptr %p
  %address = getelementptr i8, ptr %p, i64 1
  %value = load i8, ptr %address
  ret i8 %value
}

; CHECK: define internal float @other_features(ptr %p) #1 {
; CHECK:   %vector = load <4 x float>, ptr %p, align 16
; CHECK:   %lane = extractelement <4 x float> %vector, i32 0
; CHECK:   ret float %lane
; CHECK: }
define internal float @other_features(ptr %p) "target-features"="+avx" {
  %vector = load <4 x float>, ptr %p
  %lane = extractelement <4 x float> %vector, i32 0
  ret float %lane
}

; CHECK: define internal i8 @variadic(ptr %p, ...) {
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @variadic(ptr %p, ...) {
  %value = load i8, ptr %p
  ret i8 %value
}

; CHECK: define internal i8 @tail_called(ptr %p) {
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   ret i8 %value
; CHECK: }
define internal i8 @tail_called(ptr %p) {
  %value = load i8, ptr %p
  ret i8 %value
}

; CHECK: define i8 @must_tail(ptr %p) {
; CHECK:   %value = musttail call i8 @tail_called(ptr %p)
; CHECK:   ret i8 %value
; CHECK: }
define i8 @must_tail(ptr %p) {
  %value = musttail call i8 @tail_called(ptr %p)
  ret i8 %value
}

; CHECK: define void @calls(ptr %p, ptr %q, i1 %c) {
; CHECK:   %1 = call i8 @may_be_written(ptr %p, ptr %q)
; CHECK:   %2 = call i8 @written_in_an_earlier_round(ptr %p, ptr %q)
; CHECK:   %3 = call i8 @may_not_load(ptr %p)
; CHECK:   %4 = call i32 @may_be_misaligned(ptr %p, i1 %c)
; CHECK:   %5 = call i8 @acquires_first(ptr %p)
; CHECK:   %6 = call i8 @volatile(ptr %p)
; CHECK:   %7 = call i8 @overlapping(ptr %p)
; CHECK:   %8 = call float @other_features(ptr %p)
; CHECK:   %9 = call i8 (ptr, ...) @variadic(ptr %p)
; CHECK:   ret void
; CHECK: }
define void @calls(ptr %p, ptr %q, i1 %c) {
  call i8 @may_be_written(ptr %p, ptr %q)
  call i8 @written_in_an_earlier_round(ptr %p, ptr %q)
  call i8 @may_not_load(ptr %p)
  call i32 @may_be_misaligned(ptr %p, i1 %c)
  call i8 @acquires_first(ptr %p)
  call i8 @volatile(ptr %p)
  call i8 @overlapping(ptr %p)
  call float @other_features(ptr %p)
  call i8 (ptr, ...) @variadic(ptr %p)
  ret void
}

; CHECK: attributes #0 = { memory(inaccessiblemem: write) }
; CHECK: attributes #1 = { "target-features"="+avx" }
