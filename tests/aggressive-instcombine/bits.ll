; RUN: -passes=aggressive-instcombine

target datalayout = "n8:16:32"

@natural = constant [11 x i8] [i8 8, i8 0, i8 1, i8 8, i8 2, i8 4, i8 8, i8 7, i8 3, i8 6, i8 5]
@other_for_zero = constant [11 x i8] [i8 -1, i8 0, i8 1, i8 8, i8 2, i8 4, i8 8, i8 7, i8 3, i8 6, i8 5]
@wrong = constant [11 x i8] [i8 8, i8 0, i8 2, i8 8, i8 2, i8 4, i8 8, i8 7, i8 3, i8 6, i8 5]
@writable = global [11 x i8] [i8 8, i8 0, i8 1, i8 8, i8 2, i8 4, i8 8, i8 7, i8 3, i8 6, i8 5]

; CHECK: define i16 @ones_by_product(i16 %x) {
; CHECK:   %1 = call i16 @llvm.ctpop.i16(i16 %x)
; CHECK:   ret i16 %1
; CHECK: }
define i16 @ones_by_product(i16 %x) {
  %a = lshr i16 %x, 1
  %b = and i16 %a, 21845
  %twos = sub i16 %x, %b
  %c = and i16 %twos, 13107
  %d = lshr i16 %twos, 2
  %e = and i16 %d, 13107
  %fours = add i16 %e, %c
  %f = lshr i16 %fours, 4
  %g = add i16 %f, %fours
  %eights = and i16 %g, 3855
  %sum = mul i16 %eights, 257
  %r = lshr i16 %sum, 8
  ret i16 %r
}

; CHECK: define i16 @ones_by_shifts(i16 %x) {
; CHECK:   %1 = call i16 @llvm.ctpop.i16(i16 %x)
; CHECK:   ret i16 %1
; CHECK: }
define i16 @ones_by_shifts(i16 %x) {
  %a = lshr i16 %x, 1
  %b = and i16 %a, 21845
  %twos = sub i16 %x, %b
  %c = and i16 %twos, 13107
  %d = lshr i16 %twos, 2
  %e = and i16 %d, 13107
  %fours = add i16 %e, %c
  %f = lshr i16 %fours, 4
  %g = add i16 %f, %fours
  %eights = and i16 %g, 3855
  %upper = lshr i16 %eights, 8
  %sum = add i16 %eights, %upper
  %r = and i16 %sum, 31
  ret i16 %r
}

; CHECK: define i16 @ones_cut_short(i16 %x) {
; CHECK:   %a = lshr i16 %x, 1
; CHECK:   %b = and i16 %a, 21845
; CHECK:   %twos = sub i16 %x, %b
; CHECK:   %c = and i16 %twos, 13107
; CHECK:   %d = lshr i16 %twos, 2
; CHECK:   %e = and i16 %d, 13107
; CHECK:   %fours = add i16 %e, %c
; CHECK:   %f = lshr i16 %fours, 4
; CHECK:   %g = add i16 %f, %fours
; CHECK:   %eights = and i16 %g, 3855
; CHECK:   %upper = lshr i16 %eights, 8
; CHECK:   %sum = add i16 %eights, %upper
; CHECK:   %r = and i16 %sum, 15
; CHECK:   ret i16 %r
; CHECK: }
define i16 @ones_cut_short(i16 %x) {
  %a = lshr i16 %x, 1
  %b = and i16 %a, 21845
  %twos = sub i16 %x, %b
  %c = and i16 %twos, 13107
  %d = lshr i16 %twos, 2
  %e = and i16 %d, 13107
  %fours = add i16 %e, %c
  %f = lshr i16 %fours, 4
  %g = add i16 %f, %fours
  %eights = and i16 %g, 3855
  %upper = lshr i16 %eights, 8
  %sum = add i16 %eights, %upper
  %r = and i16 %sum, 15
  ret i16 %r
}

; CHECK: define i16 @ones_with_narrow_mask(i16 %x) {
; CHECK:   %a = lshr i16 %x, 1
; CHECK:   %b = and i16 %a, 21845
; CHECK:   %twos = sub i16 %x, %b
; CHECK:   %c = and i16 %twos, 13107
; CHECK:   %d = lshr i16 %twos, 2
; CHECK:   %e = and i16 %d, 13107
; CHECK:   %fours = add i16 %e, %c
; CHECK:   %f = lshr i16 %fours, 4
; CHECK:   %g = add i16 %f, %fours
; CHECK:   %eights = and i16 %g, 1799
; CHECK:   %sum = mul i16 %eights, 257
; CHECK:   %r = lshr i16 %sum, 8
; CHECK:   ret i16 %r
; CHECK: }
define i16 @ones_with_narrow_mask(i16 %x) {
  %a = lshr i16 %x, 1
  %b = and i16 %a, 21845
  %twos = sub i16 %x, %b
  %c = and i16 %twos, 13107
  %d = lshr i16 %twos, 2
  %e = and i16 %d, 13107
  %fours = add i16 %e, %c
  %f = lshr i16 %fours, 4
  %g = add i16 %f, %fours
  %eights = and i16 %g, 1799
  %sum = mul i16 %eights, 257
  %r = lshr i16 %sum, 8
  ret i16 %r
}

; CHECK: define i8 @zeros_natural(i8 %x) {
; CHECK:   %1 = call i8 @llvm.cttz.i8(i8 %x, i1 false)
; CHECK:   ret i8 %1
; CHECK: }
define i8 @zeros_natural(i8 %x) {
  %neg = sub i8 0, %x
  %lowest = and i8 %neg, %x
  %hash = urem i8 %lowest, 11
  %index = zext i8 %hash to i64
  %at = getelementptr i8, ptr @natural, i64 %index
  %r = load i8, ptr %at
  ret i8 %r
}

; CHECK: define i8 @zeros_other_for_zero(i8 %x) {
; CHECK:   %1 = freeze i8 %x
; CHECK:   %2 = call i8 @llvm.cttz.i8(i8 %1, i1 true)
; CHECK:   %3 = icmp eq i8 %1, 0
; CHECK:   %4 = select i1 %3, i8 -1, i8 %2
; CHECK:   ret i8 %4
; CHECK: }
define i8 @zeros_other_for_zero(i8 %x) {
  %neg = sub i8 0, %x
  %lowest = and i8 %neg, %x
  %hash = urem i8 %lowest, 11
  %index = zext i8 %hash to i64
  %at = getelementptr i8, ptr @other_for_zero, i64 %index
  %r = load i8, ptr %at
  ret i8 %r
}

; CHECK: define i8 @zeros_wrong(i8 %x) {
; CHECK:   %neg = sub i8 0, %x
; CHECK:   %lowest = and i8 %neg, %x
; CHECK:   %hash = urem i8 %lowest, 11
; CHECK:   %index = zext i8 %hash to i64
; CHECK:   %at = getelementptr i8, ptr @wrong, i64 %index
; CHECK:   %r = load i8, ptr %at, align 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @zeros_wrong(i8 %x) {
  %neg = sub i8 0, %x
  %lowest = and i8 %neg, %x
  %hash = urem i8 %lowest, 11
  %index = zext i8 %hash to i64
  %at = getelementptr i8, ptr @wrong, i64 %index
  %r = load i8, ptr %at
  ret i8 %r
}

; CHECK: define i8 @zeros_writable(i8 %x) {
; CHECK:   %neg = sub i8 0, %x
; CHECK:   %lowest = and i8 %neg, %x
; CHECK:   %hash = urem i8 %lowest, 11
; CHECK:   %index = zext i8 %hash to i64
; CHECK:   %at = getelementptr i8, ptr @writable, i64 %index
; CHECK:   %r = load i8, ptr %at, align 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @zeros_writable(i8 %x) {
  %neg = sub i8 0, %x
  %lowest = and i8 %neg, %x
  %hash = urem i8 %lowest, 11
  %index = zext i8 %hash to i64
  %at = getelementptr i8, ptr @writable, i64 %index
  %r = load i8, ptr %at
  ret i8 %r
}

; CHECK: define i8 @rotate(i8 %x, i8 %y, i8 %n) {
; CHECK: entry:
; CHECK:   %skip = icmp eq i8 %n, 0
; CHECK:   br i1 %skip, label %join, label %shift
; CHECK: shift:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %0 = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 %n)
; CHECK:   ret i8 %0
; CHECK: }
define i8 @rotate(i8 %x, i8 %y, i8 %n) {
entry:
  %skip = icmp eq i8 %n, 0
  br i1 %skip, label %join, label %shift
shift:
  %rest = sub i8 8, %n
  %high = shl i8 %x, %n
  %low = lshr i8 %x, %rest
  %both = or i8 %low, %high
  br label %join
join:
  %r = phi i8 [ %x, %entry ], [ %both, %shift ]
  ret i8 %r
}

; CHECK: define i8 @funnel(i8 %x, i8 %y, i8 %n) {
; CHECK: entry:
; CHECK:   %skip = icmp eq i8 %n, 0
; CHECK:   br i1 %skip, label %join, label %shift
; CHECK: shift:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %0 = freeze i8 %y
; CHECK:   %1 = call i8 @llvm.fshl.i8(i8 %x, i8 %0, i8 %n)
; CHECK:   ret i8 %1
; CHECK: }
define i8 @funnel(i8 %x, i8 %y, i8 %n) {
entry:
  %skip = icmp eq i8 %n, 0
  br i1 %skip, label %join, label %shift
shift:
  %rest = sub i8 8, %n
  %high = shl i8 %x, %n
  %low = lshr i8 %y, %rest
  %both = or i8 %low, %high
  br label %join
join:
  %r = phi i8 [ %x, %entry ], [ %both, %shift ]
  ret i8 %r
}

; CHECK: define i8 @other_guard(i8 %x, i8 %y, i8 %n) {
; CHECK: entry:
; CHECK:   %skip = icmp eq i8 %n, 1
; CHECK:   br i1 %skip, label %join, label %shift
; CHECK: shift:
; CHECK:   %rest = sub i8 8, %n
; CHECK:   %high = shl i8 %x, %n
; CHECK:   %low = lshr i8 %x, %rest
; CHECK:   %both = or i8 %low, %high
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %r = phi i8 [ %x, %entry ], [ %both, %shift ]
; CHECK:   ret i8 %r
; CHECK: }
define i8 @other_guard(i8 %x, i8 %y, i8 %n) {
entry:
  %skip = icmp eq i8 %n, 1
  br i1 %skip, label %join, label %shift
shift:
  %rest = sub i8 8, %n
  %high = shl i8 %x, %n
  %low = lshr i8 %x, %rest
  %both = or i8 %low, %high
  br label %join
join:
  %r = phi i8 [ %x, %entry ], [ %both, %shift ]
  ret i8 %r
}

; CHECK: define i8 @any_bit(i8 %x) {
; CHECK:   %1 = and i8 %x, 41
; CHECK:   %2 = icmp ne i8 %1, 0
; CHECK:   %3 = zext i1 %2 to i8
; CHECK:   ret i8 %3
; CHECK: }
define i8 @any_bit(i8 %x) {
  %a = lshr i8 %x, 3
  %b = lshr i8 %x, 5
  %c = or i8 %a, %b
  %d = or i8 %c, %x
  %r = and i8 %d, 1
  ret i8 %r
}

; CHECK: define i8 @all_bits(i8 %x) {
; CHECK:   %1 = and i8 %x, 40
; CHECK:   %2 = icmp eq i8 %1, 40
; CHECK:   %3 = zext i1 %2 to i8
; CHECK:   ret i8 %3
; CHECK: }
define i8 @all_bits(i8 %x) {
  %a = lshr i8 %x, 3
  %b = lshr i8 %x, 5
  %c = and i8 %a, 1
  %r = and i8 %c, %b
  ret i8 %r
}

; CHECK: define i8 @bits_of_two(i8 %x, i8 %y) {
; CHECK:   %a = lshr i8 %x, 3
; CHECK:   %b = lshr i8 %y, 5
; CHECK:   %c = or i8 %a, %b
; CHECK:   %r = and i8 %c, 1
; CHECK:   ret i8 %r
; CHECK: }
define i8 @bits_of_two(i8 %x, i8 %y) {
  %a = lshr i8 %x, 3
  %b = lshr i8 %y, 5
  %c = or i8 %a, %b
  %r = and i8 %c, 1
  ret i8 %r
}

; CHECK: define i16 @narrow_square(i16 %x) {
; CHECK:   %1 = add i16 %x, 9
; CHECK:   %2 = mul i16 %1, %1
; CHECK:   ret i16 %2
; CHECK: }
define i16 @narrow_square(i16 %x) {
  %wide = zext i16 %x to i32
  %s = add nuw i32 %wide, 9
  %square = mul i32 %s, %s
  %r = trunc i32 %square to i16
  ret i16 %r
}

; CHECK: define i16 @square_of_what_stays(i16 %x, ptr %p) {
; CHECK:   %wide = zext i16 %x to i32
; CHECK:   %s = add nuw i32 %wide, 9
; CHECK:   store i32 %s, ptr %p, align 4
; CHECK:   %square = mul i32 %s, %s
; CHECK:   %r = trunc i32 %square to i16
; CHECK:   ret i16 %r
; CHECK: }
define i16 @square_of_what_stays(i16 %x, ptr %p) {
  %wide = zext i16 %x to i32
  %s = add nuw i32 %wide, 9
  store i32 %s, ptr %p
  %square = mul i32 %s, %s
  %r = trunc i32 %square to i16
  ret i16 %r
}

; CHECK: @natural = constant [11 x i8] c"\08\00\01\08\02\04\08\07\03\06\05"
; CHECK: @other_for_zero = constant [11 x i8] c"\FF\00\01\08\02\04\08\07\03\06\05"
; CHECK: @wrong = constant [11 x i8] c"\08\00\02\08\02\04\08\07\03\06\05"
; CHECK: @writable = global [11 x i8] c"\08\00\01\08\02\04\08\07\03\06\05"
; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
