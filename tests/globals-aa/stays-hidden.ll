; RUN: -passes='recompute-globalsaa,function(simplifycfg<switch-to-lookup>,memcpyopt,gvn)'
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"
@a = internal global i32 0
@b = internal global i32 0
@c = internal global i32 0
@d = internal global i32 0
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; A pointer from a table would seem not to lead to @a.
; CHECK: define i32 @no_table(i8 %which) {
; CHECK: entry:
; CHECK:   %low = and i8 %which, 3
; CHECK:   switch i8 %low, label %last [
; CHECK:     i8 0, label %first
; CHECK:     i8 1, label %second
; CHECK:     i8 2, label %join
; CHECK:   ]
; CHECK: first:
; CHECK:   br label %join
; CHECK: second:
; CHECK:   br label %join
; CHECK: last:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %chosen = phi ptr [ @a, %first ], [ @b, %second ], [ @c, %entry ], [ @d, %last ]
; CHECK:   store i32 1, ptr @a, align 4
; CHECK:   store i32 2, ptr %chosen, align 4
; CHECK:   %value = load i32, ptr @a, align 4
; CHECK:   ret i32 %value
; CHECK: }
define i32 @no_table(i8 %which) {
entry:
  %low = and i8 %which, 3
  switch i8 %low, label %last [ i8 0, label %first  i8 1, label %second  i8 2, label %third ]
first:
  br label %join
second:
  br label %join
third:
  br label %join
last:
  br label %join
join:
  %chosen = phi ptr [ @a, %first ], [ @b, %second ], [ @c, %third ], [ @d, %last ]
  store i32 1, ptr @a
  store i32 2, ptr %chosen
  %value = load i32, ptr @a
  ret i32 %value
}

; CHECK: define i32 @reads(ptr noalias readonly captures(none) %p) #1 {
; CHECK:   %value = load i32, ptr %p, align 4
; CHECK:   ret i32 %value
; CHECK: }
define i32 @reads(ptr noalias readonly captures(none) %p) memory(argmem: read) {
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK: define i32 @keeps_copy() {
; CHECK:   %copy = alloca i32, align 4
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 @b, i64 4, i1 false)
; CHECK:   %value = call i32 @reads(ptr %copy)
; CHECK:   ret i32 %value
; CHECK: }
define i32 @keeps_copy() {
  %copy = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 @b, i64 4, i1 false)
  %value = call i32 @reads(ptr %copy)
  ret i32 %value
}

; CHECK: @a = internal global i32 0
; CHECK: @b = internal global i32 0
; CHECK: @c = internal global i32 0
; CHECK: @d = internal global i32 0
; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { memory(argmem: read) }
