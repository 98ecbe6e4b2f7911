; RUN: -passes='function(sroa<keep-copies>),cgscc(inline),function(sroa)'
target datalayout = "e-i64:64-n8:16:32:64"

; CHECK: define void @assign(ptr %to, ptr %from) {
; CHECK:   %1 = load <8 x i8>, ptr %from, align 1
; CHECK:   store <8 x i8> %1, ptr %to, align 1
; CHECK:   ret void
; CHECK: }
define void @assign(ptr %to, ptr %from) {
  %staged = alloca [8 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %staged, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %staged, i64 8, i1 false)
  ret void
}

; CHECK: define i32 @second_of_copy(i32 %good, i32 %amount) {
; CHECK:   %bad = shl i32 %good, %amount
; CHECK:   ret i32 %good
; CHECK: }
define i32 @second_of_copy(i32 %good, i32 %amount) {
  %pair = alloca [2 x i32]
  %copy = alloca [2 x i32]
  %pair.1 = getelementptr inbounds i8, ptr %pair, i64 4
  %copy.1 = getelementptr inbounds i8, ptr %copy, i64 4
  %bad = shl i32 %good, %amount
  store i32 %bad, ptr %pair
  store i32 %good, ptr %pair.1
  call void @assign(ptr %copy, ptr %pair)
  %back = load i32, ptr %copy.1
  ret i32 %back
}

; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
