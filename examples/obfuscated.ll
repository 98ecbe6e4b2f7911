; Each function is one operation in disguise. mba.rules finds them all.

define i32 @sum(i32 %x, i32 %y) {
  %differing = xor i32 %x, %y
  %shared = and i32 %x, %y
  %carries = mul i32 %shared, 2
  %result = add i32 %differing, %carries
  ret i32 %result
}

define i32 @other_sum(i32 %x, i32 %y) {
  %either = or i32 %x, %y
  %twice = mul i32 %either, 2
  %differing = xor i32 %x, %y
  %result = sub i32 %twice, %differing
  ret i32 %result
}

define i32 @difference(i32 %x, i32 %y) {
  %differing = xor i32 %x, %y
  %not_x = xor i32 %x, -1
  %only_y = and i32 %not_x, %y
  %borrows = mul i32 %only_y, 2
  %result = sub i32 %differing, %borrows
  ret i32 %result
}

define i32 @exclusive_or(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %shared = and i32 %x, %y
  %carries = mul i32 %shared, 2
  %result = sub i32 %sum, %carries
  ret i32 %result
}

define i32 @product(i32 %x, i32 %y) {
  %shared = and i32 %x, %y
  %either = or i32 %x, %y
  %not_x = xor i32 %x, -1
  %not_y = xor i32 %y, -1
  %only_x = and i32 %x, %not_y
  %only_y = and i32 %not_x, %y
  %first = mul i32 %shared, %either
  %second = mul i32 %only_x, %only_y
  %result = add i32 %first, %second
  ret i32 %result
}
