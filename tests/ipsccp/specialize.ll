; RUN: -passes='ipsccp<func-spec>'

; CHECK: define range(i8 0, -1) i8 @double(i8 %x) {
; CHECK:   %y = shl i8 %x, 1
; CHECK:   ret i8 %y
; CHECK: }
define i8 @double(i8 %x) {
  %y = shl i8 %x, 1
  ret i8 %y
}

; CHECK: define i8 @negate(i8 %x) {
; CHECK:   %y = sub i8 0, %x
; CHECK:   ret i8 %y
; CHECK: }
define i8 @negate(i8 %x) {
  %y = sub i8 0, %x
  ret i8 %y
}

; CHECK: define internal i8 @repeat(ptr nonnull %step, i8 %x, i2 %n) {
; CHECK: entry:
; CHECK:   %done = icmp eq i2 %n, 0
; CHECK:   br i1 %done, label %stop, label %more
; CHECK: more:
; CHECK:   %y = call i8 %step(i8 %x)
; CHECK:   %fewer = sub nuw i2 %n, 1
; CHECK:   %result = call i8 @repeat(ptr %step, i8 %y, i2 %fewer)
; CHECK:   ret i8 %result
; CHECK: stop:
; CHECK:   ret i8 %x
; CHECK: }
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

; CHECK: define internal i8 @hands_on(ptr nonnull %step, i8 %x, i2 %n) #0 {
; CHECK:   %result = call i8 @repeat(ptr %step, i8 %x, i2 %n)
; CHECK:   ret i8 %result
; CHECK: }
define internal i8 @hands_on(ptr %step, i8 %x, i2 %n) noinline {
  %result = call i8 @repeat(ptr %step, i8 %x, i2 %n)
  ret i8 %result
}

; A constant saves nothing here.
; CHECK: define internal i8 @adds(i8 %x, i8 range(i8 1, 3) %k) #0 {
; CHECK:   %y = add i8 %x, %k
; CHECK:   ret i8 %y
; CHECK: }
define internal i8 @adds(i8 %x, i8 %k) noinline {
  %y = add i8 %x, %k
  ret i8 %y
}

; CHECK: define weak i8 @interposable(ptr %step, i8 %x) #0 {
; CHECK:   %y = call i8 %step(i8 %x)
; CHECK:   ret i8 %y
; CHECK: }
define weak i8 @interposable(ptr %step, i8 %x) noinline {
  %y = call i8 %step(i8 %x)
  ret i8 %y
}

; CHECK: define i8 @calls(i8 %x, i2 %n) {
; CHECK:   %a = call i8 @repeat.specialized(ptr @double, i8 %x, i2 %n)
; CHECK:   %b = call i8 @hands_on.specialized(ptr @negate, i8 %a, i2 %n)
; CHECK:   %c = call i8 @adds(i8 %b, i8 1)
; CHECK:   %d = call i8 @adds(i8 %c, i8 2)
; CHECK:   %e = call i8 @interposable(ptr @double, i8 %d)
; CHECK:   ret i8 %e
; CHECK: }
define i8 @calls(i8 %x, i2 %n) {
  %a = call i8 @repeat(ptr @double, i8 %x, i2 %n)
  %b = call i8 @hands_on(ptr @negate, i8 %a, i2 %n)
  %c = call i8 @adds(i8 %b, i8 1)
  %d = call i8 @adds(i8 %c, i8 2)
  %e = call i8 @interposable(ptr @double, i8 %d)
  ret i8 %e
}

; CHECK: define i8 @small_caller(i8 %x, i2 %n) #1 {
; CHECK:   %a = call i8 @hands_on(ptr @double, i8 %x, i2 %n)
; CHECK:   ret i8 %a
; CHECK: }
define i8 @small_caller(i8 %x, i2 %n) optsize {
  %a = call i8 @hands_on(ptr @double, i8 %x, i2 %n)
  ret i8 %a
}

; CHECK: define internal i8 @repeat.specialized(ptr nonnull %step, i8 %x, i2 %n) unnamed_addr {
; CHECK: entry:
; CHECK:   %done = icmp eq i2 %n, 0
; CHECK:   br i1 %done, label %stop, label %more
; CHECK: more:
; CHECK:   %y = call i8 @double(i8 %x)
; CHECK:   %fewer = sub nuw i2 %n, 1
; CHECK:   %result = call i8 @repeat.specialized(ptr @double, i8 %y, i2 %fewer)
; CHECK:   ret i8 %result
; CHECK: stop:
; CHECK:   ret i8 %x
; CHECK: }
; CHECK: define internal i8 @hands_on.specialized(ptr nonnull %step, i8 %x, i2 %n) unnamed_addr #0 {
; CHECK:   %result = call i8 @repeat.specialized.11(ptr @negate, i8 %x, i2 %n)
; CHECK:   ret i8 %result
; CHECK: }
; CHECK: define internal i8 @repeat.specialized.11(ptr nonnull %step, i8 %x, i2 %n) unnamed_addr {
; CHECK: entry:
; CHECK:   %done = icmp eq i2 %n, 0
; CHECK:   br i1 %done, label %stop, label %more
; CHECK: more:
; CHECK:   %y = call i8 @negate(i8 %x)
; CHECK:   %fewer = sub nuw i2 %n, 1
; CHECK:   %result = call i8 @repeat.specialized.11(ptr @negate, i8 %y, i2 %fewer)
; CHECK:   ret i8 %result
; CHECK: stop:
; CHECK:   ret i8 %x
; CHECK: }
; CHECK: attributes #0 = { noinline }
; CHECK: attributes #1 = { optsize }
