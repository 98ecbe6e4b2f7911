; RUN: -passes=dce

declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_loop(i32) nounwind memory(none)
declare ptr @malloc(i64)
declare void @free(ptr)

; CHECK: define void @trees_go(i32 %x, ptr %p) {
; CHECK:   ret void
; CHECK: }
define void @trees_go(i32 %x, ptr %p) {
  %a = add i32 %x, 1
  %b = call i32 @pure(i32 %a)
  %c = load i32, ptr %p
  %d = udiv i32 %b, %c
  %m = call ptr @malloc(i64 8)
  call void @free(ptr null)
  call void @llvm.assume(i1 true)
  ret void
}

; CHECK: define void @effects_stay(i32 %x, ptr %p) {
; CHECK:   %a = call i32 @may_loop(i32 %x)
; CHECK:   %b = load volatile i32, ptr %p, align 4
; CHECK:   %c = load atomic i32, ptr %p acquire, align 4
; CHECK:   %m = call ptr @malloc(i64 8) #3
; CHECK:   ret void
; CHECK: }
define void @effects_stay(i32 %x, ptr %p) {
  %a = call i32 @may_loop(i32 %x)
  %b = load volatile i32, ptr %p
  %c = load atomic i32, ptr %p acquire, align 4
  %m = call ptr @malloc(i64 8) nobuiltin
  ret void
}

; CHECK: attributes #0 = { nounwind willreturn memory(none) }
; CHECK: attributes #1 = { nounwind memory(none) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
; CHECK: attributes #3 = { nobuiltin }
