; RUN: -passes=function-attrs
@total = global i32 0
@kept = global ptr null
declare void @unknown()

define i32 @sum(ptr %p, i2 %n) {
entry:
  %done = icmp eq i2 %n, 0
  br i1 %done, label %stop, label %more
more:
  %value = load i8, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  %fewer = sub i2 %n, 1
  %rest = call i32 @sum(ptr %next, i2 %fewer)
  %wide = zext i8 %value to i32
  %all = add i32 %rest, %wide
  ret i32 %all
stop:
  ret i32 0
}

; It writes only through its parameter, but that may be the variable.
define void @passes_variable(ptr %p, i1 %again) {
entry:
  store i32 1, ptr %p
  br i1 %again, label %more, label %stop
more:
  call void @passes_variable(ptr @total, i1 false)
  br label %stop
stop:
  ret void
}

; Each parameter comes to stand in the other's place.
define void @swaps(ptr %read, ptr %written, i1 %again) {
entry:
  %value = load i8, ptr %read
  store i8 %value, ptr %written
  br i1 %again, label %more, label %stop
more:
  call void @swaps(ptr %written, ptr %read, i1 false)
  br label %stop
stop:
  ret void
}

define i8 @even(ptr %p, i2 %n) {
entry:
  %done = icmp eq i2 %n, 0
  br i1 %done, label %stop, label %more
more:
  %fewer = sub i2 %n, 1
  %result = call i8 @odd(ptr %p, i2 %fewer)
  ret i8 %result
stop:
  %value = load i8, ptr %p
  ret i8 %value
}

define i8 @odd(ptr %p, i2 %n) {
  %result = call i8 @even(ptr %p, i2 %n)
  ret i8 %result
}

define i8 @above_the_cycle(ptr %p) {
  %result = call i8 @odd(ptr %p, i2 2)
  ret i8 %result
}

define void @hands_on(ptr %p, i1 %again) {
  call void @keeps(ptr %p, i1 %again)
  ret void
}

define void @keeps(ptr %p, i1 %again) {
entry:
  br i1 %again, label %more, label %stop
more:
  call void @hands_on(ptr %p, i1 false)
  ret void
stop:
  store ptr %p, ptr @kept
  call void @unknown()
  ret void
}

; What the inner call returns is written through.
define ptr @returns_it(ptr %p, i1 %again) {
entry:
  br i1 %again, label %more, label %stop
more:
  %same = call ptr @returns_it(ptr %p, i1 false)
  store i8 0, ptr %same
  ret ptr null
stop:
  ret ptr %p
}

define void @calls_replaceable(i1 %again) {
  call void @replaceable(i1 %again)
  ret void
}

define linkonce_odr void @replaceable(i1 %again) {
entry:
  br i1 %again, label %more, label %stop
more:
  call void @calls_replaceable(i1 false)
  br label %stop
stop:
  ret void
}
