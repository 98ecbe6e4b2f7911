; int clamp(int x) { if (x < 0) x = 0; if (x > 255) x = 255; return x * 4 * 2; }, as a front end writes it.
define i32 @clamp(i32 %x) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  %first = load i32, ptr %slot
  %negative = icmp slt i32 %first, 0
  br i1 %negative, label %raise, label %middle

raise:
  store i32 0, ptr %slot
  br label %middle

middle:
  %second = load i32, ptr %slot
  %large = icmp sgt i32 %second, 255
  br i1 %large, label %lower, label %end

lower:
  store i32 255, ptr %slot
  br label %end

end:
  %third = load i32, ptr %slot
  %times4 = mul nsw i32 %third, 4
  %times8 = mul nsw i32 %times4, 2
  ret i32 %times8
}
