; RUN: -passes=mergefunc
@table = global [2 x ptr] [ptr @unnamed, ptr @compared]

define internal i8 @local(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define dso_local i8 @exported(i8 %x) {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
define dso_local i8 @exported(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @also_exported(i8 %0) {
; CHECK:   %2 = tail call i8 @exported(i8 %0)
; CHECK:   ret i8 %2
; CHECK: }
define i8 @also_exported(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

define private i8 @unnamed(i8 %x) unnamed_addr {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define internal i8 @compared(i8 %0) {
; CHECK:   %2 = tail call i8 @exported(i8 %0)
; CHECK:   ret i8 %2
; CHECK: }
define internal i8 @compared(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define weak i8 @interposable(i8 %0) {
; CHECK:   %2 = tail call i8 @exported(i8 %0)
; CHECK:   ret i8 %2
; CHECK: }
define weak i8 @interposable(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; The same once their callees are merged.
; CHECK: define internal i8 @outer(i8 %x) {
; CHECK:   %a = mul i8 %x, 3
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = call i8 @exported(i8 %b)
; CHECK:   ret i8 %c
; CHECK: }
define internal i8 @outer(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = call i8 @local(i8 %b)
  ret i8 %c
}

define internal i8 @other_outer(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = call i8 @compared(i8 %b)
  ret i8 %c
}

; The linker may replace either.
define linkonce_odr i8 @template(i8 %x) {
  %a = mul i8 %x, 5
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define weak_odr i8 @other_template(i8 %0) {
; CHECK:   %2 = tail call i8 @template.merged(i8 %0)
; CHECK:   ret i8 %2
; CHECK: }
define weak_odr i8 @other_template(i8 %x) {
  %a = mul i8 %x, 5
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; CHECK: define i8 @counts(i2 %n) {
; CHECK: entry:
; CHECK:   %done = icmp eq i2 %n, 0
; CHECK:   br i1 %done, label %stop, label %more
; CHECK: more:
; CHECK:   %fewer = sub i2 %n, 1
; CHECK:   %rest = call i8 @counts(i2 %fewer)
; CHECK:   %all = add i8 %rest, 1
; CHECK:   ret i8 %all
; CHECK: stop:
; CHECK:   ret i8 0
; CHECK: }
define i8 @counts(i2 %n) {
entry:
  %done = icmp eq i2 %n, 0
  br i1 %done, label %stop, label %more
more:
  %fewer = sub i2 %n, 1
  %rest = call i8 @counts(i2 %fewer)
  %all = add i8 %rest, 1
  ret i8 %all
stop:
  ret i8 0
}

; CHECK: define i8 @also_counts(i2 %0) {
; CHECK:   %2 = tail call i8 @counts(i2 %0)
; CHECK:   ret i8 %2
; CHECK: }
define i8 @also_counts(i2 %n) {
entry:
  %done = icmp eq i2 %n, 0
  br i1 %done, label %stop, label %more
more:
  %fewer = sub i2 %n, 1
  %rest = call i8 @also_counts(i2 %fewer)
  %all = add i8 %rest, 1
  ret i8 %all
stop:
  ret i8 0
}

; CHECK: define i8 @calls(i8 %x) {
; CHECK:   %a = call i8 @outer(i8 %x)
; CHECK:   %b = call i8 @outer(i8 %a)
; CHECK:   %c = call i8 @interposable(i8 %b)
; CHECK:   %d = call i8 @template.merged(i8 %c)
; CHECK:   ret i8 %d
; CHECK: }
define i8 @calls(i8 %x) {
  %a = call i8 @outer(i8 %x)
  %b = call i8 @other_outer(i8 %a)
  %c = call i8 @interposable(i8 %b)
  %d = call i8 @template(i8 %c)
  ret i8 %d
}

; CHECK: @table = global [2 x ptr] [ptr @exported, ptr @compared]
; CHECK: define internal i8 @template.merged(i8 %x) unnamed_addr {
; CHECK:   %a = mul i8 %x, 5
; CHECK:   %b = xor i8 %a, %x
; CHECK:   %c = add i8 %b, 1
; CHECK:   ret i8 %c
; CHECK: }
