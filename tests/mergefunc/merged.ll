; RUN: -passes=mergefunc
@table = global [2 x ptr] [ptr @unnamed, ptr @compared]

define internal i8 @local(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

define dso_local i8 @exported(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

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

define internal i8 @compared(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

define weak i8 @interposable(i8 %x) {
  %a = mul i8 %x, 3
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

; The same once their callees are merged.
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

define weak_odr i8 @other_template(i8 %x) {
  %a = mul i8 %x, 5
  %b = xor i8 %a, %x
  %c = add i8 %b, 1
  ret i8 %c
}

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

define i8 @calls(i8 %x) {
  %a = call i8 @outer(i8 %x)
  %b = call i8 @other_outer(i8 %a)
  %c = call i8 @interposable(i8 %b)
  %d = call i8 @template(i8 %c)
  ret i8 %d
}
