; RUN: -passes=globalopt
@state = internal global { i32, i32, i32 } { i32 1, i32 2, i32 3 }
@indexed = internal global [2 x i32] zeroinitializer
@overlapping = internal global [2 x i32] zeroinitializer
@hook = internal global ptr null
@two_hooks = internal global ptr null
declare void @log()
declare void @trace()

; One field changes, one is only read, and one is only written.
define i32 @fields(i32 %x) {
  %old = load i32, ptr @state
  store i32 %x, ptr @state
  %fixed = load i32, ptr getelementptr (i8, ptr @state, i64 4)
  store i32 %x, ptr getelementptr (i8, ptr @state, i64 8)
  %sum = add i32 %old, %fixed
  ret i32 %sum
}

define i32 @stay_whole(i1 %i) {
  %index = zext i1 %i to i64
  %address = getelementptr i32, ptr @indexed, i64 %index
  store i32 1, ptr %address
  %a = load i32, ptr @indexed
  store i64 -1, ptr @overlapping, align 4
  %b = load i32, ptr getelementptr (i8, ptr @overlapping, i64 4)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @hooks(i1 %c) {
entry:
  store ptr @trace, ptr @two_hooks
  br i1 %c, label %install, label %test
install:
  store ptr @log, ptr @hook
  store ptr @log, ptr @two_hooks
  br label %test
test:
  %hook = load ptr, ptr @hook
  %is_unset = icmp eq ptr %hook, null
  br i1 %is_unset, label %done, label %call
call:
  call void %hook()
  br label %done
done:
  %either = load ptr, ptr @two_hooks
  call void %either()
  ret void
}
