; RUN: -passes=deadargelim

define internal ptr @chains(i8 %unused, ptr returned %p) {
  store i8 1, ptr %p
  ret ptr %p
}

define void @ignores_result(ptr %p) {
  %same = call ptr @chains(i8 0, ptr returned %p)
  ret void
}
