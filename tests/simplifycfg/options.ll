; RUN: -passes='simplifycfg<switch-to-lookup;switch-range-to-icmp;forward-switch-cond;hoist-common-insts;sink-common-insts;no-keep-loops>'

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
declare void @a()
declare void @b()
declare void @use(i32)

; CHECK: define i32 @linear(i32 %x) {
; CHECK: entry:
; CHECK:   %0 = sub i32 %x, 2
; CHECK:   %1 = icmp ule i32 %0, 2
; CHECK:   %2 = mul i32 %0, 3
; CHECK:   %3 = add i32 %2, 10
; CHECK:   %4 = select i1 %1, i32 %3, i32 0
; CHECK:   ret i32 %4
; CHECK: }
define i32 @linear(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 2, label %p i32 3, label %q i32 4, label %r ]
p:
  br label %join
q:
  br label %join
r:
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ 10, %p ], [ 13, %q ], [ 16, %r ]
  ret i32 %v
}

; CHECK: define i8 @bit_field(i32 %x) {
; CHECK: entry:
; CHECK:   %0 = sub i32 %x, 2
; CHECK:   %1 = icmp ule i32 %0, 2
; CHECK:   %2 = trunc i32 %0 to i24
; CHECK:   %3 = mul nuw i24 %2, 8
; CHECK:   %4 = lshr i24 590087, %3
; CHECK:   %5 = trunc i24 %4 to i8
; CHECK:   %6 = select i1 %1, i8 %5, i8 0
; CHECK:   ret i8 %6
; CHECK: }
define i8 @bit_field(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 2, label %p i32 3, label %q i32 4, label %r ]
p:
  br label %join
q:
  br label %join
r:
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ 7, %p ], [ 1, %q ], [ 9, %r ]
  ret i8 %v
}

; CHECK: define double @table(i32 %x) {
; CHECK: entry:
; CHECK:   %0 = sub i32 %x, 2
; CHECK:   %1 = icmp ule i32 %0, 2
; CHECK:   br i1 %1, label %2, label %join
; CHECK: 2:
; CHECK:   %3 = zext i32 %0 to i64
; CHECK:   %4 = getelementptr inbounds nuw double, ptr @switch.table, i64 %3
; CHECK:   %5 = load double, ptr %4, align 8
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %v = phi double [ 0.000000e+00, %entry ], [ %5, %2 ]
; CHECK:   ret double %v
; CHECK: }
define double @table(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 2, label %p i32 3, label %q i32 4, label %r ]
p:
  br label %join
q:
  br label %join
r:
  br label %join
join:
  %v = phi double [ 0.0, %entry ], [ 7.0, %p ], [ 1.0, %q ], [ 9.0, %r ]
  ret double %v
}

; CHECK: define i32 @forwarded(i32 %x) {
; CHECK: entry:
; CHECK:   %0 = add i32 %x, -2
; CHECK:   %1 = icmp ult i32 %0, 3
; CHECK:   %2 = select i1 %1, i32 %x, i32 0
; CHECK:   ret i32 %2
; CHECK: }
define i32 @forwarded(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 2, label %p i32 3, label %q i32 4, label %r ]
p:
  br label %join
q:
  br label %join
r:
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ 2, %p ], [ 3, %q ], [ 4, %r ]
  ret i32 %v
}

; CHECK: define void @range(i8 %x) {
; CHECK: entry:
; CHECK:   %0 = add i8 %x, 1
; CHECK:   %1 = icmp ult i8 %0, 3
; CHECK:   br i1 %1, label %inside, label %exit
; CHECK: inside:
; CHECK:   call void @a()
; CHECK:   br label %exit
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @range(i8 %x) {
entry:
  switch i8 %x, label %exit [ i8 -1, label %inside i8 0, label %inside i8 1, label %inside ]
inside:
  call void @a()
  br label %exit
exit:
  ret void
}

; CHECK: define void @common_ends(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   call void @use(i32 0)
; CHECK:   br i1 %c, label %yes, label %no
; CHECK: yes:
; CHECK:   call void @a()
; CHECK:   br label %0
; CHECK: no:
; CHECK:   call void @b()
; CHECK:   br label %0
; CHECK: 0:
; CHECK:   %1 = phi i32 [ 2, %no ], [ 1, %yes ]
; CHECK:   store i32 %1, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @common_ends(i1 %c, ptr %p) {
entry:
  br i1 %c, label %yes, label %no
yes:
  call void @use(i32 0)
  call void @a()
  store i32 1, ptr %p
  ret void
no:
  call void @use(i32 0)
  call void @b()
  store i32 2, ptr %p
  ret void
}


; CHECK: define i32 @extensions_of_different_types(i1 %c, i8 %x, i16 %y) {
; CHECK: entry:
; CHECK:   br i1 %c, label %yes, label %no
; CHECK: yes:
; CHECK:   call void @a()
; CHECK:   %p = zext i8 %x to i32
; CHECK:   br label %0
; CHECK: no:
; CHECK:   call void @b()
; CHECK:   %q = zext i16 %y to i32
; CHECK:   br label %0
; CHECK: 0:
; CHECK:   %1 = phi i32 [ %p, %yes ], [ %q, %no ]
; CHECK:   ret i32 %1
; CHECK: }
define i32 @extensions_of_different_types(i1 %c, i8 %x, i16 %y) {
entry:
  br i1 %c, label %yes, label %no
yes:
  call void @a()
  %p = zext i8 %x to i32
  ret i32 %p
no:
  call void @b()
  %q = zext i16 %y to i32
  ret i32 %q
}

; CHECK: @switch.table = private unnamed_addr constant [3 x double] [double 7.000000e+00, double 1.000000e+00, double 9.000000e+00], align 8
