; RUN: -passes=globalopt
@state = internal global { i32, i32, i32 } { i32 1, i32 2, i32 3 }
@indexed = internal global [2 x i32] zeroinitializer
@overlapping = internal global [2 x i32] zeroinitializer
@hook = internal global ptr null
@two_hooks = internal global ptr null
declare void @log()
declare void @trace()

; One field changes, one is only read, and one is only written.
; CHECK: define i32 @fields(i32 %x) {
; CHECK:   %old = load i32, ptr @state.0, align 4
; CHECK:   store i32 %x, ptr @state.0, align 4
; CHECK:   %fixed = load i32, ptr @state.4, align 4
; CHECK:   %sum = add i32 %old, %fixed
; CHECK:   ret i32 %sum
; CHECK: }
define i32 @fields(i32 %x) {
  %old = load i32, ptr @state
  store i32 %x, ptr @state
  %fixed = load i32, ptr getelementptr (i8, ptr @state, i64 4)
  store i32 %x, ptr getelementptr (i8, ptr @state, i64 8)
  %sum = add i32 %old, %fixed
  ret i32 %sum
}

; CHECK: define i32 @stay_whole(i1 %i) {
; CHECK:   %index = zext i1 %i to i64
; CHECK:   %address = getelementptr i32, ptr @indexed, i64 %index
; CHECK:   store i32 1, ptr %address, align 4
; CHECK:   %a = load i32, ptr @indexed, align 4
; CHECK:   store i64 -1, ptr @overlapping, align 4
; CHECK:   %b = load i32, ptr getelementptr (i8, ptr @overlapping, i64 4), align 4
; CHECK:   %sum = add i32 %a, %b
; CHECK:   ret i32 %sum
; CHECK: }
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

; CHECK: define void @hooks(i1 %c) {
; CHECK: entry:
; CHECK:   store ptr @trace, ptr @two_hooks, align 8
; CHECK:   br i1 %c, label %install, label %test
; CHECK: install:
; CHECK:   store ptr @log, ptr @hook, align 8
; CHECK:   store ptr @log, ptr @two_hooks, align 8
; CHECK:   br label %test
; CHECK: test:
; CHECK:   %hook = load ptr, ptr @hook, align 8
; CHECK:   %is_unset = icmp eq ptr %hook, null
; CHECK:   br i1 %is_unset, label %done, label %call
; CHECK: call:
; CHECK:   call void @log()
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %either = load ptr, ptr @two_hooks, align 8
; CHECK:   call void %either()
; CHECK:   ret void
; CHECK: }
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

; CHECK: @indexed = internal unnamed_addr global [2 x i32] zeroinitializer
; CHECK: @overlapping = internal unnamed_addr global [2 x i32] zeroinitializer
; CHECK: @hook = internal unnamed_addr global ptr null
; CHECK: @two_hooks = internal unnamed_addr global ptr null
; CHECK: @state.0 = internal unnamed_addr global i32 1, align 4
; CHECK: @state.4 = internal unnamed_addr constant i32 2, align 4
; CHECK: @state.8 = internal unnamed_addr constant i32 3, align 4
