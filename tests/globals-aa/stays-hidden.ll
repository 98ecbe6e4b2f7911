; RUN: -passes='recompute-globalsaa,function(simplifycfg<switch-to-lookup>,memcpyopt,gvn)'
target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"
@a = internal global i32 0
@b = internal global i32 0
@c = internal global i32 0
@d = internal global i32 0
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; A pointer from a table would seem not to lead to @a.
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

define i32 @reads(ptr noalias readonly captures(none) %p) memory(argmem: read) {
  %value = load i32, ptr %p
  ret i32 %value
}

define i32 @keeps_copy() {
  %copy = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 @b, i64 4, i1 false)
  %value = call i32 @reads(ptr %copy)
  ret i32 %value
}
