; RUN: -passes=constmerge,globaldce

@first = private unnamed_addr constant i32 7
@named_by_an_argument = private unnamed_addr constant i32 7

define i1 @tests(ptr %p) {
  store ptr @first, ptr %p
  %r = call i1 @llvm.type.test(ptr %p, metadata ptr @named_by_an_argument)
  ret i1 %r
}
