; RUN: -passes=simplifycfg

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
declare void @a()
declare void @b()
declare void @use(i32)


; CHECK: define void @ladder(i32 %x) {
; CHECK: entry:
; CHECK:   switch i32 %x, label %exit [
; CHECK:     i32 1, label %one
; CHECK:     i32 5, label %five
; CHECK:     i32 9, label %one
; CHECK:   ]
; CHECK: one:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: five:
; CHECK:   call void @b()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @ladder(i32 %x) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %one, label %second
second:
  %not5 = icmp ne i32 %x, 5
  br i1 %not5, label %third, label %five
third:
  switch i32 %x, label %exit [ i32 1, label %five i32 9, label %one ]
one:
  call void @a()
  br label %exit
five:
  call void @b()
  br label %exit
exit:
  ret void
}

; CHECK: define void @chain_with_another_test(i8 %x, i1 %other) {
; CHECK: entry:
; CHECK:   %0 = freeze i1 %other
; CHECK:   br i1 %0, label %yes, label %1
; CHECK: 1:
; CHECK:   switch i8 %x, label %exit [
; CHECK:     i8 10, label %yes
; CHECK:     i8 32, label %yes
; CHECK:   ]
; CHECK: yes:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @chain_with_another_test(i8 %x, i1 %other) {
entry:
  %p = icmp eq i8 %x, 10
  %q = icmp eq i8 %x, 32
  %either = or i1 %p, %q
  %any = select i1 %either, i1 true, i1 %other
  br i1 %any, label %yes, label %exit
yes:
  call void @a()
  br label %exit
exit:
  ret void
}

; CHECK: define void @impossible_cases(i32 %x) {
; CHECK: entry:
; CHECK:   %bit = and i32 %x, 4
; CHECK:   switch i32 %bit, label %0 [
; CHECK:     i32 0, label %zero
; CHECK:     i32 4, label %four
; CHECK:   ]
; CHECK: zero:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: four:
; CHECK:   call void @b()
; CHECK:   br label %exit
; CHECK: 0:
; CHECK:   unreachable
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @impossible_cases(i32 %x) {
entry:
  %bit = and i32 %x, 4
  switch i32 %bit, label %exit [ i32 0, label %zero i32 4, label %four i32 5, label %zero ]
zero:
  call void @a()
  br label %exit
four:
  call void @b()
  br label %exit
exit:
  ret void
}

; CHECK: define i32 @two_results(i32 %x) {
; CHECK: entry:
; CHECK:   %0 = icmp eq i32 %x, 8
; CHECK:   %1 = select i1 %0, i32 80, i32 0
; CHECK:   %2 = icmp eq i32 %x, 3
; CHECK:   %3 = select i1 %2, i32 30, i32 %1
; CHECK:   ret i32 %3
; CHECK: }
define i32 @two_results(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 3, label %three i32 8, label %eight ]
three:
  br label %join
eight:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 30, %three ], [ 80, %eight ]
  ret i32 %r
}

; CHECK: define void @three_way(i32 %x, i32 %y) {
; CHECK: entry:
; CHECK:   %0 = icmp slt i32 %x, %y
; CHECK:   br i1 %0, label %exit, label %rest
; CHECK: rest:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @three_way(i32 %x, i32 %y) {
entry:
  %order = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
  switch i8 %order, label %exit [ i8 0, label %rest i8 1, label %rest ]
rest:
  call void @a()
  br label %exit
exit:
  ret void
}

; CHECK: define void @spread_cases(i32 %x) {
; CHECK: entry:
; CHECK:   %0 = sub i32 %x, -64
; CHECK:   %1 = call i32 @llvm.fshl.i32(i32 %0, i32 %0, i32 26)
; CHECK:   switch i32 %1, label %exit [
; CHECK:     i32 0, label %p
; CHECK:     i32 1, label %q
; CHECK:     i32 2, label %p
; CHECK:     i32 4, label %q
; CHECK:   ]
; CHECK: p:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: q:
; CHECK:   call void @b()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @spread_cases(i32 %x) {
entry:
  switch i32 %x, label %exit [ i32 -64, label %p i32 0, label %q i32 64, label %p i32 192, label %q ]
p:
  call void @a()
  br label %exit
q:
  call void @b()
  br label %exit
exit:
  ret void
}

; CHECK: attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
