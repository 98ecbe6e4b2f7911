; RUN: -passes='ipsccp<func-spec>'

define i8 @double(i8 %x) {
  %y = shl i8 %x, 1
  ret i8 %y
}

define i8 @negate(i8 %x) {
  %y = sub i8 0, %x
  ret i8 %y
}

define internal i8 @repeat(ptr %step, i8 %x, i2 %n) {
entry:
  %done = icmp eq i2 %n, 0
  br i1 %done, label %stop, label %more
more:
  %y = call i8 %step(i8 %x)
  %fewer = sub i2 %n, 1
  %result = call i8 @repeat(ptr %step, i8 %y, i2 %fewer)
  ret i8 %result
stop:
  ret i8 %x
}

define internal i8 @hands_on(ptr %step, i8 %x, i2 %n) noinline {
  %result = call i8 @repeat(ptr %step, i8 %x, i2 %n)
  ret i8 %result
}

; A constant saves nothing here.
define internal i8 @adds(i8 %x, i8 %k) noinline {
  %y = add i8 %x, %k
  ret i8 %y
}

define weak i8 @interposable(ptr %step, i8 %x) noinline {
  %y = call i8 %step(i8 %x)
  ret i8 %y
}

define i8 @calls(i8 %x, i2 %n) {
  %a = call i8 @repeat(ptr @double, i8 %x, i2 %n)
  %b = call i8 @hands_on(ptr @negate, i8 %a, i2 %n)
  %c = call i8 @adds(i8 %b, i8 1)
  %d = call i8 @adds(i8 %c, i8 2)
  %e = call i8 @interposable(ptr @double, i8 %d)
  ret i8 %e
}

define i8 @small_caller(i8 %x, i2 %n) optsize {
  %a = call i8 @hands_on(ptr @double, i8 %x, i2 %n)
  ret i8 %a
}
