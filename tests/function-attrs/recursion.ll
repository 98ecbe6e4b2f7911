; RUN: -passes=function-attrs
@total = global i32 0
@kept = global ptr null
declare void @unknown()

; CHECK: define i32 @sum(ptr readonly captures(none) %p, i2 %n) #0 {
; CHECK: entry:
; CHECK:   %done = icmp eq i2 %n, 0
; CHECK:   br i1 %done, label %stop, label %more
; CHECK: more:
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   %next = getelementptr i8, ptr %p, i64 1
; CHECK:   %fewer = sub i2 %n, 1
; CHECK:   %rest = call i32 @sum(ptr %next, i2 %fewer)
; CHECK:   %wide = zext i8 %value to i32
; CHECK:   %all = add i32 %rest, %wide
; CHECK:   ret i32 %all
; CHECK: stop:
; CHECK:   ret i32 0
; CHECK: }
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
; CHECK: define void @passes_variable(ptr writeonly captures(none) %p, i1 %again) #1 {
; CHECK: entry:
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   call void @passes_variable(ptr @total, i1 false)
; CHECK:   br label %stop
; CHECK: stop:
; CHECK:   ret void
; CHECK: }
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
; CHECK: define void @swaps(ptr captures(none) %read, ptr captures(none) %written, i1 %again) #2 {
; CHECK: entry:
; CHECK:   %value = load i8, ptr %read, align 1
; CHECK:   store i8 %value, ptr %written, align 1
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   call void @swaps(ptr %written, ptr %read, i1 false)
; CHECK:   br label %stop
; CHECK: stop:
; CHECK:   ret void
; CHECK: }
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

; CHECK: define i8 @even(ptr readonly captures(none) %p, i2 %n) #0 {
; CHECK: entry:
; CHECK:   %done = icmp eq i2 %n, 0
; CHECK:   br i1 %done, label %stop, label %more
; CHECK: more:
; CHECK:   %fewer = sub i2 %n, 1
; CHECK:   %result = call i8 @odd(ptr %p, i2 %fewer)
; CHECK:   ret i8 %result
; CHECK: stop:
; CHECK:   %value = load i8, ptr %p, align 1
; CHECK:   ret i8 %value
; CHECK: }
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

; CHECK: define i8 @odd(ptr readonly captures(none) %p, i2 %n) #0 {
; CHECK:   %result = call i8 @even(ptr %p, i2 %n)
; CHECK:   ret i8 %result
; CHECK: }
define i8 @odd(ptr %p, i2 %n) {
  %result = call i8 @even(ptr %p, i2 %n)
  ret i8 %result
}

; CHECK: define i8 @above_the_cycle(ptr readonly captures(none) %p) #0 {
; CHECK:   %result = call i8 @odd(ptr %p, i2 -2)
; CHECK:   ret i8 %result
; CHECK: }
define i8 @above_the_cycle(ptr %p) {
  %result = call i8 @odd(ptr %p, i2 2)
  ret i8 %result
}

; CHECK: define void @hands_on(ptr %p, i1 %again) {
; CHECK:   call void @keeps(ptr %p, i1 %again)
; CHECK:   ret void
; CHECK: }
define void @hands_on(ptr %p, i1 %again) {
  call void @keeps(ptr %p, i1 %again)
  ret void
}

; CHECK: define void @keeps(ptr %p, i1 %again) {
; CHECK: entry:
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   call void @hands_on(ptr %p, i1 false)
; CHECK:   ret void
; CHECK: stop:
; CHECK:   store ptr %p, ptr @kept, align 8
; CHECK:   call void @unknown()
; CHECK:   ret void
; CHECK: }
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
; CHECK: define ptr @returns_it(ptr %p, i1 %again) #1 {
; CHECK: entry:
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   %same = call ptr @returns_it(ptr %p, i1 false)
; CHECK:   store i8 0, ptr %same, align 1
; CHECK:   ret ptr null
; CHECK: stop:
; CHECK:   ret ptr %p
; CHECK: }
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

; CHECK: define void @calls_replaceable(i1 %again) {
; CHECK:   call void @replaceable(i1 %again)
; CHECK:   ret void
; CHECK: }
define void @calls_replaceable(i1 %again) {
  call void @replaceable(i1 %again)
  ret void
}

; CHECK: define linkonce_odr void @replaceable(i1 %again) {
; CHECK: entry:
; CHECK:   br i1 %again, label %more, label %stop
; CHECK: more:
; CHECK:   call void @calls_replaceable(i1 false)
; CHECK:   br label %stop
; CHECK: stop:
; CHECK:   ret void
; CHECK: }
define linkonce_odr void @replaceable(i1 %again) {
entry:
  br i1 %again, label %more, label %stop
more:
  call void @calls_replaceable(i1 false)
  br label %stop
stop:
  ret void
}

; CHECK: @total = global i32 0
; CHECK: @kept = global ptr null
; CHECK: attributes #0 = { nofree nosync nounwind memory(argmem: read) }
; CHECK: attributes #1 = { nofree nosync nounwind memory(write, inaccessiblemem: none, target_mem0: none, target_mem1: none) }
; CHECK: attributes #2 = { nofree nosync nounwind memory(argmem: readwrite) }
