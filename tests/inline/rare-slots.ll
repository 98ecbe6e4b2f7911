; RUN: -passes=inline,globaldce

define internal <2 x i1> @are_null(ptr %p) {
  %g = getelementptr i8, ptr %p, <2 x i64> <i64 0, i64 1>
  %c = icmp eq <2 x ptr> %g, zeroinitializer
  ret <2 x i1> %c
}

; CHECK: define <2 x i1> @vector_of_addresses() {
; CHECK:   %a = alloca i32, align 4
; CHECK:   %g = getelementptr i8, ptr %a, <2 x i64> <i64 0, i64 1>
; CHECK:   %c = icmp eq <2 x ptr> %g, zeroinitializer
; CHECK:   ret <2 x i1> %c
; CHECK: }
define <2 x i1> @vector_of_addresses() {
  %a = alloca i32
  %r = call <2 x i1> @are_null(ptr %a)
  ret <2 x i1> %r
}

declare swiftcc void @throws(ptr swifterror)

define internal void @catches() {
  %e = alloca swifterror ptr
  call swiftcc void @throws(ptr swifterror %e)
  ret void
}

; CHECK: define void @swifterror_slot() {
; CHECK:   %1 = alloca swifterror ptr, align 8
; CHECK:   call swiftcc void @throws(ptr swifterror %1)
; CHECK:   ret void
; CHECK: }
define void @swifterror_slot() {
  call void @catches()
  ret void
}
