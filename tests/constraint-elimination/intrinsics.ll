; RUN: -passes=constraint-elimination

declare void @use(i1)

; CHECK: define i8 @minimum(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %b = icmp ult i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %next = add i8 %i, 1
; CHECK:   ret i8 %next
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @minimum(i8 noundef %i, i8 noundef %n) {
entry:
  %b = icmp ult i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %next = add i8 %i, 1
  %m = call i8 @llvm.umin.i8(i8 %n, i8 %next)
  ret i8 %m
else:
  ret i8 0
}

; CHECK: define i8 @minimum_in_other_order(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %b = icmp ult i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %m = call i8 @llvm.smin.i8(i8 %n, i8 %i)
; CHECK:   ret i8 %m
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @minimum_in_other_order(i8 noundef %i, i8 noundef %n) {
entry:
  %b = icmp ult i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %m = call i8 @llvm.smin.i8(i8 %n, i8 %i)
  ret i8 %m
else:
  ret i8 0
}

; If %x is undef, %zero can be anything.
; CHECK: define i8 @undef_used_twice(i8 %x) {
; CHECK:   %zero = sub i8 %x, %x
; CHECK:   %m = call i8 @llvm.umin.i8(i8 %zero, i8 5)
; CHECK:   ret i8 %m
; CHECK: }
define i8 @undef_used_twice(i8 %x) {
  %zero = sub i8 %x, %x
  %m = call i8 @llvm.umin.i8(i8 %zero, i8 5)
  ret i8 %m
}

; CHECK: define i1 @below_minimum(i8 %i, i8 %n, i8 %len) {
; CHECK: entry:
; CHECK:   %m = call i8 @llvm.umin.i8(i8 %n, i8 %len)
; CHECK:   %b = icmp ult i8 %i, %m
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @below_minimum(i8 %i, i8 %n, i8 %len) {
entry:
  %m = call i8 @llvm.umin.i8(i8 %n, i8 %len)
  %b = icmp ult i8 %i, %m
  br i1 %b, label %then, label %else
then:
  %ok = icmp ult i8 %i, %len
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i8 @three_way(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %b = icmp sgt i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   ret i8 -1
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @three_way(i8 noundef %i, i8 noundef %n) {
entry:
  %b = icmp sgt i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %order = call i8 @llvm.scmp.i8.i8(i8 %n, i8 %i)
  ret i8 %order
else:
  ret i8 0
}

; CHECK: define i8 @three_way_open(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %b = icmp sge i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %order = call i8 @llvm.scmp.i8.i8(i8 %n, i8 %i)
; CHECK:   ret i8 %order
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @three_way_open(i8 noundef %i, i8 noundef %n) {
entry:
  %b = icmp sge i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %order = call i8 @llvm.scmp.i8.i8(i8 %n, i8 %i)
  ret i8 %order
else:
  ret i8 0
}

; CHECK: define i8 @saturation(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %b = icmp ult i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %left = sub nuw i8 %n, %i
; CHECK:   ret i8 %left
; CHECK: else:
; CHECK:   ret i8 0
; CHECK: }
define i8 @saturation(i8 noundef %i, i8 noundef %n) {
entry:
  %b = icmp ult i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %left = call i8 @llvm.usub.sat.i8(i8 %n, i8 %i)
  ret i8 %left
else:
  ret i8 0
}

; CHECK: define i1 @checked(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %b = icmp slt i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %0 = add nsw i8 %i, 1
; CHECK:   ret i1 false
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @checked(i8 noundef %i, i8 noundef %n) {
entry:
  %b = icmp slt i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %i, i8 1)
  %over = extractvalue { i8, i1 } %pair, 1
  ret i1 %over
else:
  ret i1 false
}

; CHECK: define i1 @checked_may_overflow(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %b = icmp slt i8 %i, %n
; CHECK:   br i1 %b, label %then, label %else
; CHECK: then:
; CHECK:   %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %n, i8 %i)
; CHECK:   %over = extractvalue { i8, i1 } %pair, 1
; CHECK:   ret i1 %over
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @checked_may_overflow(i8 noundef %i, i8 noundef %n) {
entry:
  %b = icmp slt i8 %i, %n
  br i1 %b, label %then, label %else
then:
  %pair = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %n, i8 %i)
  %over = extractvalue { i8, i1 } %pair, 1
  ret i1 %over
else:
  ret i1 false
}

; CHECK: define i1 @passed_check(i8 noundef %i, i8 noundef %n) {
; CHECK: entry:
; CHECK:   %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %i, i8 %n)
; CHECK:   %over = extractvalue { i8, i1 } %pair, 1
; CHECK:   %fits = xor i1 %over, true
; CHECK:   br i1 %fits, label %then, label %else
; CHECK: then:
; CHECK:   ret i1 true
; CHECK: else:
; CHECK:   ret i1 false
; CHECK: }
define i1 @passed_check(i8 noundef %i, i8 noundef %n) {
entry:
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %i, i8 %n)
  %over = extractvalue { i8, i1 } %pair, 1
  %fits = xor i1 %over, true
  br i1 %fits, label %then, label %else
then:
  %sum = extractvalue { i8, i1 } %pair, 0
  %ok = icmp uge i8 %sum, %i
  ret i1 %ok
else:
  ret i1 false
}

; CHECK: define i1 @magnitude(i8 %x) {
; CHECK:   %m = call i8 @llvm.abs.i8(i8 %x, i1 false)
; CHECK:   call void @use(i1 true)
; CHECK:   %positive = icmp sge i8 %m, 0
; CHECK:   ret i1 %positive
; CHECK: }
define i1 @magnitude(i8 %x) {
  %m = call i8 @llvm.abs.i8(i8 %x, i1 false)
  %above = icmp sge i8 %m, %x
  call void @use(i1 %above)
  %positive = icmp sge i8 %m, 0
  ret i1 %positive
}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
