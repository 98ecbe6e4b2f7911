; RUN: -passes=function-attrs
@last = global ptr null
declare noalias ptr @malloc(i64)

define ptr @make(i1 %wanted) {
entry:
  br i1 %wanted, label %allocate, label %done
allocate:
  %new = call ptr @malloc(i64 8)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %done, label %fill
fill:
  store i8 1, ptr %new
  br label %done
done:
  %result = phi ptr [ null, %entry ], [ null, %allocate ], [ %new, %fill ]
  ret ptr %result
}

define ptr @make_and_keep() {
  %new = call ptr @malloc(i64 8)
  store ptr %new, ptr @last
  ret ptr %new
}

define ptr @new_or_given(ptr %given, i1 %c) {
  %new = call ptr @malloc(i64 8)
  %result = select i1 %c, ptr %new, ptr %given
  ret ptr %result
}

define ptr @chains(ptr %stream) {
  store i8 0, ptr %stream
  ret ptr %stream
}

define i8 @defined(i8 noundef %x) {
  %y = add i8 %x, 1
  ret i8 %y
}

define i8 @may_overflow(i8 noundef %x) {
  %y = add nsw i8 %x, 1
  ret i8 %y
}

define range(i8 0, 4) i8 @may_be_out_of_range(i8 noundef %x) {
  %y = add i8 %x, 1
  ret i8 %y
}

define i1 @compares(ptr %a, ptr %b) {
  %same = icmp eq ptr %a, %b
  ret i1 %same
}
