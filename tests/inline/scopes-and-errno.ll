; RUN: -passes=inline,gvn,globaldce

declare ptr @duplicate(ptr captures(none)) memory(argmem: read, inaccessiblemem: readwrite, errnomem: write)
declare i32 @count() nounwind willreturn memory(inaccessiblemem: read)

define internal i32 @callee(ptr noalias %text, ptr %errno) {
  store i32 0, ptr %errno
  %before = call i32 @count()
  %copy = call ptr @duplicate(ptr %text)
  %after = call i32 @count()
  %error = load i32, ptr %errno
  %more = sub i32 %after, %before
  %sum = add i32 %more, %error
  ret i32 %sum
}

; CHECK: define i32 @error_is_read_again(ptr %text, ptr %errno) {
; CHECK:   call void @llvm.experimental.noalias.scope.decl(metadata !0)
; CHECK:   store i32 0, ptr %errno, align 4, !noalias !0
; CHECK:   %before = call i32 @count(), !noalias !0
; CHECK:   %copy = call ptr @duplicate(ptr %text)
; CHECK:   %after = call i32 @count(), !noalias !0
; CHECK:   %error = load i32, ptr %errno, align 4, !noalias !0
; CHECK:   %more = sub i32 %after, %before
; CHECK:   %sum = add i32 %more, %error
; CHECK:   ret i32 %sum
; CHECK: }
define i32 @error_is_read_again(ptr %text, ptr %errno) {
  %r = call i32 @callee(ptr %text, ptr %errno)
  ret i32 %r
}

; CHECK: attributes #0 = { memory(argmem: read, inaccessiblemem: readwrite, errnomem: write) }
; CHECK: attributes #1 = { nounwind willreturn memory(inaccessiblemem: read) }
; CHECK: attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
; CHECK: !0 = !{!1}
; CHECK: !1 = distinct !{!1, !2}
; CHECK: !2 = distinct !{!2}
