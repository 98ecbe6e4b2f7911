; RUN: -passes=instcombine,sroa,instcombine<incremental>

; The second run starts from the users of the load that sroa replaced, and goes on from there.
; CHECK: define i32 @resumes(i32 %x, i32 %y, i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %left, label %join
; CHECK: left:
; CHECK:   call void @opaque()
; CHECK:   br label %join
; CHECK: join:
; CHECK:   ret i32 %x
; CHECK: }
define i32 @resumes(i32 %x, i32 %y, i1 %c) {
entry:
  %slot = alloca i32
  %doubled = shl i32 %x, 1
  store i32 %doubled, ptr %slot
  br i1 %c, label %left, label %join
left:
  call void @opaque()
  br label %join
join:
  %value = load i32, ptr %slot
  %low = and i32 %value, 1
  %scaled = mul i32 %low, %y
  %r = add i32 %scaled, %x
  ret i32 %r
}

declare void @opaque()
