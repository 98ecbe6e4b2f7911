; RUN:
; Typed pointers, old attributes, old intrinsics, and constant expressions that are now instructions.

%node = type { %node*, [2 x %node]*, void (%node)*, i32 }

@head = global %node zeroinitializer
@bytes = global i8* bitcast (%node* @head to i8*)
@folded = global i64 mul (i64 zext (i8 -1 to i64), i64 2)

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture) argmemonly
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>*, i32, <2 x i1>, <2 x i32>)
declare <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32>)
declare i8* @llvm.stacksave()

; CHECK: define <2 x i32> @intrinsics(ptr captures(none) %p, ptr %v, <2 x i1> %mask) #0 {
; CHECK:   %slot = alloca i32, align 4
; CHECK:   %raw = bitcast ptr %slot to ptr
; CHECK:   call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %raw, ptr %p, i64 4, i1 false)
; CHECK:   %stack = call ptr @llvm.stacksave.p0()
; CHECK:   %loaded = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %v, <2 x i1> %mask, <2 x i32> undef)
; CHECK:   %reversed = call <2 x i32> @llvm.vector.reverse.v2i32(<2 x i32> %loaded)
; CHECK:   ret <2 x i32> %reversed
; CHECK: }
define <2 x i32> @intrinsics(i8* nocapture %p, <2 x i32>* %v, <2 x i1> %mask) argmemonly readonly {
  %slot = alloca i32
  %raw = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %raw)
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %raw, i8* %p, i64 4, i1 false)
  %stack = call i8* @llvm.stacksave()
  %loaded = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %v, i32 8, <2 x i1> %mask, <2 x i32> undef)
  %reversed = call <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32> %loaded)
  ret <2 x i32> %reversed
}

; CHECK: define { i64, i1 } @expressions(i1 %c) {
; CHECK: entry:
; CHECK:   %0 = and i64 ptrtoint (ptr @head to i64), 255
; CHECK:   br i1 %c, label %join, label %join
; CHECK: join:
; CHECK:   %low = phi i64 [ %0, %entry ], [ %0, %entry ]
; CHECK:   %1 = icmp ult ptr @bytes, @folded
; CHECK:   %2 = insertvalue { i64, i1 } poison, i64 1, 0
; CHECK:   %3 = insertvalue { i64, i1 } %2, i1 %1, 1
; CHECK:   ret { i64, i1 } %3
; CHECK: }
define { i64, i1 } @expressions(i1 %c) {
entry:
  br i1 %c, label %join, label %join
join:
  %low = phi i64 [ and (i64 ptrtoint (%node* @head to i64), i64 255), %entry ], [ and (i64 ptrtoint (%node* @head to i64), i64 255), %entry ]
  ret { i64, i1 } { i64 1, i1 icmp ult (i8** @bytes, i8** bitcast (i64* @folded to i8**)) }
}

; CHECK: %node = type { ptr, ptr, ptr, i32 }
; CHECK: @head = global %node zeroinitializer
; CHECK: @bytes = global ptr @head
; CHECK: @folded = global i64 510
; CHECK: attributes #0 = { memory(argmem: read) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
; CHECK: attributes #4 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes #5 = { nocallback nofree nosync nounwind willreturn }
