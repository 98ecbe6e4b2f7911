; RUN: -passes=argpromotion
declare void @may_exit() memory(inaccessiblemem: write)

define internal i8 @may_be_written(ptr %p, ptr %q) {
  store i8 1, ptr %q
  %value = load i8, ptr %p
  ret i8 %value
}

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

define internal i8 @may_not_load(ptr %p) {
  call void @may_exit()
  %value = load i8, ptr %p
  ret i8 %value
}

define internal i32 @may_be_misaligned(ptr dereferenceable(4) %p, i1 %c) {
entry:
  br i1 %c, label %load, label %skip
load:
  %value = load i32, ptr %p, align 4
  ret i32 %value
skip:
  ret i32 0
}

define internal i8 @acquires_first(ptr dereferenceable(1) %p) {
  fence acquire
  %value = load i8, ptr %p
  ret i8 %value
}

define internal i8 @volatile(ptr %p) {
  %value = load volatile i8, ptr %p
  ret i8 %value
}

define internal i8 @overlapping(ptr %p) {
  %wide = load i16, ptr %p
  %address = getelementptr i8, ptr %p, i64 1
  %value = load i8, ptr %address
  ret i8 %value
}

define internal float @other_features(ptr %p) "target-features"="+avx" {
  %vector = load <4 x float>, ptr %p
  %lane = extractelement <4 x float> %vector, i32 0
  ret float %lane
}

define internal i8 @variadic(ptr %p, ...) {
  %value = load i8, ptr %p
  ret i8 %value
}

define internal i8 @tail_called(ptr %p) {
  %value = load i8, ptr %p
  ret i8 %value
}

define i8 @must_tail(ptr %p) {
  %value = musttail call i8 @tail_called(ptr %p)
  ret i8 %value
}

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
