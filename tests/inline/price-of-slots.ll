; RUN: -passes='inline<threshold=10>'

declare void @look(ptr)

; Copies between its own slots will vanish.
; CHECK: define void @shuffles(ptr %to, ptr %from) {
; CHECK:   %a = alloca [8 x i8], align 1
; CHECK:   %b = alloca [8 x i8], align 1
; CHECK:   %c = alloca [8 x i8], align 1
; CHECK:   %d = alloca [8 x i8], align 1
; CHECK:   %e = alloca [8 x i8], align 1
; CHECK:   %f = alloca [8 x i8], align 1
; CHECK:   %g = alloca [8 x i8], align 1
; CHECK:   %h = alloca [8 x i8], align 1
; CHECK:   %i = alloca [8 x i8], align 1
; CHECK:   %j = alloca [8 x i8], align 1
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %c, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %e, ptr %d, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %f, ptr %e, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %g, ptr %f, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %h, ptr %g, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %i, ptr %h, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %j, ptr %i, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %j, i64 8, i1 false)
; CHECK:   ret void
; CHECK: }
define void @shuffles(ptr %to, ptr %from) {
  %a = alloca [8 x i8]
  %b = alloca [8 x i8]
  %c = alloca [8 x i8]
  %d = alloca [8 x i8]
  %e = alloca [8 x i8]
  %f = alloca [8 x i8]
  %g = alloca [8 x i8]
  %h = alloca [8 x i8]
  %i = alloca [8 x i8]
  %j = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %c, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %e, ptr %d, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %f, ptr %e, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %g, ptr %f, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %h, ptr %g, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %i, ptr %h, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %j, ptr %i, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %j, i64 8, i1 false)
  ret void
}

; Only the slot that a call sees stays in memory.
; CHECK: define void @fills_and_shows(ptr %filled, ptr %shown) {
; CHECK:   store i8 1, ptr %filled, align 1
; CHECK:   store i8 2, ptr %filled, align 1
; CHECK:   store i8 3, ptr %filled, align 1
; CHECK:   store i8 4, ptr %filled, align 1
; CHECK:   store i8 5, ptr %filled, align 1
; CHECK:   call void @look(ptr %shown)
; CHECK:   ret void
; CHECK: }
define void @fills_and_shows(ptr %filled, ptr %shown) {
  store i8 1, ptr %filled
  store i8 2, ptr %filled
  store i8 3, ptr %filled
  store i8 4, ptr %filled
  store i8 5, ptr %filled
  call void @look(ptr %shown)
  ret void
}

; CHECK: define i8 @caller(ptr %to, ptr %from) {
; CHECK:   %a = alloca [8 x i8], align 1
; CHECK:   %b = alloca [8 x i8], align 1
; CHECK:   %c = alloca [8 x i8], align 1
; CHECK:   %d = alloca [8 x i8], align 1
; CHECK:   %e = alloca [8 x i8], align 1
; CHECK:   %f = alloca [8 x i8], align 1
; CHECK:   %g = alloca [8 x i8], align 1
; CHECK:   %h = alloca [8 x i8], align 1
; CHECK:   %i = alloca [8 x i8], align 1
; CHECK:   %j = alloca [8 x i8], align 1
; CHECK:   %filled = alloca i8, align 1
; CHECK:   %shown = alloca i8, align 1
; CHECK:   call void @llvm.lifetime.start.p0(ptr %a)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %b)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %c)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %d)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %e)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %f)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %g)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %h)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %i)
; CHECK:   call void @llvm.lifetime.start.p0(ptr %j)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %c, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %e, ptr %d, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %f, ptr %e, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %g, ptr %f, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %h, ptr %g, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %i, ptr %h, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %j, ptr %i, i64 8, i1 false)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %j, i64 8, i1 false)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %a)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %b)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %c)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %d)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %e)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %f)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %g)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %h)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %i)
; CHECK:   call void @llvm.lifetime.end.p0(ptr %j)
; CHECK:   store i8 1, ptr %filled, align 1
; CHECK:   store i8 2, ptr %filled, align 1
; CHECK:   store i8 3, ptr %filled, align 1
; CHECK:   store i8 4, ptr %filled, align 1
; CHECK:   store i8 5, ptr %filled, align 1
; CHECK:   call void @look(ptr %shown)
; CHECK:   %v = load i8, ptr %filled, align 1
; CHECK:   ret i8 %v
; CHECK: }
define i8 @caller(ptr %to, ptr %from) {
  %filled = alloca i8
  %shown = alloca i8
  call void @shuffles(ptr %to, ptr %from)
  call void @fills_and_shows(ptr %filled, ptr %shown)
  %v = load i8, ptr %filled
  ret i8 %v
}

; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
